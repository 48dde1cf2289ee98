"""`--duration` repeats the work, and leaves the results of a plain run."""

import time

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("job", "made", "dataset"),
    [
        ("fieldmul --count 1000 --save-vectors", "repetitions_made", "product"),
        ("poseidon --arity 2 --hashes 16 --tree-arity 4", "hashes_made", "digests"),
    ],
)
def test_the_work_goes_on_until_the_time_is_up(halogrid, job, made, dataset):
    name = job.split()[0]
    plain = halogrid.result(job, ranks=2)[name]
    start = time.monotonic()
    held = halogrid.result(job, "--duration 1s", ranks=2)[name]
    assert time.monotonic() - start >= 1
    assert held["status"] == "ok"
    assert np.all(held[made] > plain[made])
    assert np.array_equal(held[dataset], plain[dataset])


def test_axpby_saves_the_scalars_that_lead_to_its_y(halogrid):
    group = halogrid.result("axpby --size 800 --duration 0.5s --save-vectors", ranks=2)["axpby"]
    y = group["y_start"]
    for alpha, beta in zip(group["alpha"], group["beta"], strict=True):
        y = alpha * group["x"] + beta * y
    assert group["y"] == pytest.approx(y, abs=1e-14)
    assert group["wrong_checksums"].tolist() == [0, 0]
    assert np.all(group["repetitions_made"] % len(group["alpha"]) == 0)


@pytest.mark.parametrize("command", ["axpby", "fieldmul"])
def test_it_takes_the_place_of_repetitions(cpu, command):
    assert "cannot go with --repetitions" in cpu.refusal(command, "--duration 1s --repetitions 2")


def test_out_of_place_it_names_all_its_commands(cpu):
    assert "axpby or fieldmul or poseidon" in cpu.refusal("--duration 1s fieldmul")
    (cpu.folder / "job.toml").write_text('duration = "1s"\n[poseidon]')
    assert "[axpby] or [fieldmul] or [poseidon]" in cpu.refusal("--config job.toml")


def test_no_repetition_is_claimed_if_the_first_pass_takes_all_the_time(cpu):
    assert "repeated" not in cpu.run("poseidon --hashes 100 --duration 0.000001s").stdout
