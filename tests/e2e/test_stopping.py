"""Time limits and signals: all ranks stop together, save, and exit 4."""

import json
import os
import signal
import time

import numpy as np
import oracle
import pytest
from harness import read, wait_until

ENDLESS = "jacobi --nx 301 --ny 203 --sweeps 1e12"


def test_the_time_limit_saves_a_true_state(halogrid):
    done = halogrid.run(ENDLESS, "stencil --time-limit 8s --json -o run.h5", ranks=3, code=4)
    assert "stopped by --time-limit; to go on: halogrid --resume" in done.stderr
    assert json.loads(done.stdout)["complete"] is False
    result = read(halogrid.folder / "run.h5")
    group = result["jacobi"]
    assert (group["status"], group["finished"], result["complete"]) == ("stopped", False, False)
    assert "stencil" not in result
    assert group["history"]["iteration"][-1] == group["iterations"] > 0
    system, _ = oracle.builtin("poisson", (203, 301))
    norm = oracle.norm(oracle.residual(system, group["solution"]))
    assert group["history"]["residual_norm"][-1] == pytest.approx(norm, abs=1e-6)
    assert halogrid.files() == ["run.h5", "run.xdmf"]


def test_the_end_of_the_allocation_counts_unless_it_is_past(cpu):
    end = {"SLURM_JOB_END_TIME": str(int(time.time()) + 4)}
    assert (
        "the end of the allocation" in cpu.run(ENDLESS, "--time-limit 1h", env=end, code=4).stderr
    )
    assert cpu.result("jacobi --nx 9", env={"SLURM_JOB_END_TIME": "1700000000"})["complete"]


def test_a_limit_that_leaves_no_time_gives_a_file_that_resumes(cpu):
    assert "jacobi" not in cpu.result("jacobi --nx 9 --time-limit 0.001s", code=4)
    assert cpu.result("--resume result.h5")["jacobi"]["iterations"] == 1000


def test_mpirun_passes_the_warning_on(cpu):
    with cpu.start(ENDLESS, "--checkpoint-every 0.2s -o run.h5", ranks=2) as job:
        wait_until((cpu.folder / "run.h5").exists)
        assert read(cpu.folder / "run.h5")["jacobi"]["status"] == "checkpoint"
        job.send_signal(signal.SIGUSR1)
        assert job.finish(4).count("stopped by SIGUSR1") == 1
    assert read(cpu.folder / "run.h5")["jacobi"]["status"] == "stopped"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_signals_without_a_launcher(cpu, number):
    with cpu.start("axpby --size 8", ENDLESS, "-o run.h5") as job:
        progress = job.stderr.readline()
        # As a terminal does.
        os.killpg(job.pid, number)
        job.finish(4)
    assert read(cpu.folder / "run.h5")["jacobi"]["status"] == "stopped"
    assert cpu.files() == ["run.h5", "run.xdmf"]
    assert "GCell/s" in progress
    assert progress.endswith(" left\n")
    assert "\033" not in progress


def test_when_mpirun_leaves_no_time_a_checkpoint_survives(cpu):
    with cpu.start(ENDLESS, "--checkpoint-every 0.2s -o run.h5", ranks=2) as job:
        wait_until((cpu.folder / "run.h5").exists)
        job.terminate()
        job.communicate(timeout=60)
    sweeps = read(cpu.folder / "run.h5")["jacobi"]["iterations"] + 1
    cpu.run(f"--resume run.h5 jacobi --sweeps {sweeps}")
    assert cpu.files() == ["run.h5", "run.xdmf"]


@pytest.mark.parametrize(
    ("work", "kept"),
    [
        (ENDLESS, "solution"),
        ("stencil --nx 200 --steps 1e12", "grid"),
        ("axpby --size 1MiB --duration 1h", "gbytes_per_second"),
        ("axpby --size 256MiB --repetitions 1e7", None),
        ("fieldmul --count 999 --repetitions 1e12", "gmuls_per_second"),
        ("poseidon --hashes 2^40 --tree-arity 2 --summary-only", None),
        ("poseidon --hashes 99 --duration 1h", "digests"),
    ],
)
def test_a_signal_to_one_rank_stops_all(halogrid, work, kept):
    with halogrid.start(work, "-o run.h5", ranks=3) as job:
        assert "left" in job.stderr.readline()
        os.kill(job.rank_pid(1), signal.SIGUSR1)
        job.finish(4)
    group = read(halogrid.folder / "run.h5")[work.split()[0]]
    assert (group["status"], group["finished"]) == ("stopped", False)
    assert kept in group if kept else np.isnan(group["seconds"])


def test_digests_that_are_not_all_made_are_not_saved(cpu):
    group = cpu.result("poseidon --hashes 2^24 --time-limit 3s", ranks=2, code=4)["poseidon"]
    assert "digests" not in group
    assert (cpu.folder / "result.h5").stat().st_size < 2**20
