"""`check`, on healthy ranks and on ranks that really are slowed."""

import json
import os
import signal
import time

import numpy as np
import pytest
from harness import Runner, read

RATES = ["gbytes_per_second", "gcells_per_second", "mhashes_per_second"]


def timed_by_chance(runner, *arguments, ranks):
    """Ranks that share cores or a GPU may well be judged slow."""
    with runner.start(*arguments, "-o result.h5", ranks=ranks) as job:
        messages = job.communicate(timeout=280)[1]
    check = read(runner.folder / "result.h5")["check"]
    assert (job.returncode, check["status"]) in [(0, "ok"), (3, "unhealthy")], messages
    return check


def test_a_healthy_rank_passes(halogrid):
    done = halogrid.run("check --duration 2s --json -o result.h5")
    check = read(halogrid.folder / "result.h5")["check"]
    assert (check["status"], check["findings"], check["finished"]) == ("ok", "", True)
    assert check["seconds"] >= 2
    assert list(check["verdict"]) == [b"ok"]
    assert list(check["link_verdict"]) == [b""]
    assert not check["wrong_values"].any()
    for rate in RATES:
        assert check[rate][0] > 0
        assert json.loads(done.stdout)["check"][rate] == list(check[rate])
        # The CPU has no known peak.
        assert not check[rate][0] > check[f"peak_{rate}"][0]


def test_says_what_it_could_not_judge(cpu):
    assert "not judged: the speed of 1 rank" in cpu.run("check --duration 0.1s").stdout


def test_takes_the_cpu_only_when_told_to(bare):
    message = bare.refusal("axpby check", ranks=2, env={"CUDA_VISIBLE_DEVICES": ""})
    assert "check takes the CPU only with --device cpu" in message


def test_refuses_too_little_memory(halogrid):
    assert "check is too large for memory" in halogrid.refusal("check --device-memory 1MiB")


def assert_links(check, ranks):
    links = ranks if ranks > 2 else 1
    assert list(check["link_kind"]) == [b"within a node"] * links + [b""] * (ranks - links)
    assert list(check["link_gbytes_per_second"] > 0) == [r < links for r in range(ranks)]
    assert not check["link_wrong_values"].any()
    assert not check["wrong_values"].any()


@pytest.mark.parametrize("ranks", [2, 3, 4, 5])
def test_times_and_verifies_every_link(cpu, ranks):
    check = timed_by_chance(cpu, "check --duration 0.2s --device-memory 64MiB", ranks=ranks)
    assert_links(check, ranks)
    assert check["median_gcells_per_second"][0] == np.sort(check["gcells_per_second"])[ranks // 2]


@pytest.mark.gpu
@pytest.mark.parametrize(("transport", "ranks"), [("nccl", 4), ("peer", 3), ("mpi", 2)])
def test_times_and_verifies_every_link_between_gpus(tmp_path, need_gpu, transport, ranks):
    runner = Runner(tmp_path, ["--device", "gpu", "--share-gpus", "--transport", transport])
    assert_links(timed_by_chance(runner, "check --duration 1s", ranks=ranks), ranks)


def test_names_a_rank_that_is_held_up(halogrid):
    with halogrid.start("check --duration 6s --device-memory 3GiB -o result.h5", ranks=2) as job:
        assert job.stderr.readline().startswith("check: ")
        victim = job.rank_pid(1)
        # It runs for a twentieth of the time, in spells that are shorter than a round.
        while not (halogrid.folder / "result.h5").exists():
            os.kill(victim, signal.SIGSTOP)
            time.sleep(0.2)
            os.kill(victim, signal.SIGCONT)
            time.sleep(0.01)
        summary = job.communicate(timeout=120)[0]
    result = read(halogrid.folder / "result.h5")
    rank = result["ranks"][1]
    place = f"PCI {rank['gpu_pci_id'].decode()}" if rank["gpu_pci_id"] else "cores"
    assert job.returncode == 3
    assert result["check"]["status"] == "unhealthy"
    assert result["check"]["verdict"][1] == b"slow"
    assert f"slow: rank 1 on {rank['host'].decode()} ({place}" in summary


@pytest.mark.gpu
def test_names_a_gpu_that_another_job_uses(gpu):
    with gpu.start("axpby --duration 5m -o rival.h5") as rival:
        assert rival.stderr.readline().startswith("axpby: ")
        done = gpu.run("check --duration 2s", code=3)
    assert done.stdout.count("slow: rank 0") == 3
    assert "of its card's peak" in done.stdout


def test_stops_without_a_verdict_and_starts_over(cpu):
    stopped = cpu.result("check --duration 1h --time-limit 3s", code=4)["check"]
    assert (stopped["status"], stopped["finished"]) == ("stopped", False)
    assert "verdict" not in stopped
    assert np.isnan(stopped["mhashes_per_second"]).all()
    cpu.run("--resume result.h5 check --duration 0.1s")
    assert read(cpu.folder / "result.h5")["check"]["status"] == "ok"
