"""Kills, dead ranks and failing disks: no hang, a clear error, and nothing lost."""

import fcntl
import os
import random
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import oracle
import pytest
from conftest import BACKENDS
from harness import Runner, read, save, wait_until

ENDLESS = "jacobi --nx 300 --sweeps 1e12"


def test_sigkill_at_any_moment_leaves_a_whole_file_or_none(cpu):
    # Mostly writing: a result after each workload, and checkpoints in between.
    work = "stencil --nx 700 --steps 3 jacobi --nx 700 --sweeps 1e12 --checkpoint-every 0.001s"
    system, _ = oracle.builtin("poisson", (700, 700))
    output = cpu.folder / "run.h5"
    rng = random.Random(6)
    drafts_left = new_files = 0
    for trial in range(50):
        if trial % 5 == 0:
            output.unlink(missing_ok=True)
        earlier = output.exists() and output.read_bytes()
        known = set(cpu.files())
        with cpu.start(work, "-o run.h5 --overwrite", ranks=2):
            wait_until(lambda known=known: set(cpu.files()) - known)
            time.sleep(rng.uniform(0, 0.05 if trial % 3 == 0 else 0.4))
        # A claim and two drafts at most, however many were killed before.
        assert len(set(cpu.files()) - {"run.h5", "run.xdmf"}) <= 3
        drafts_left += any(cpu.folder.glob("*.partial"))
        assert output.exists() or not earlier
        if not output.exists() or output.read_bytes() == earlier:
            continue
        new_files += 1
        result = read(output)
        assert result["stencil"]["grid"][350, 350] == 156
        if group := result.get("jacobi"):
            norm = oracle.norm(oracle.residual(system, group["solution"]))
            assert group["history"]["residual_norm"][-1] == pytest.approx(norm)
    assert drafts_left > 0
    assert new_files > 0
    cpu.run("jacobi --nx 2 -o run.h5 --overwrite")
    assert cpu.files() == ["run.h5", "run.xdmf"]


def test_leftovers_from_another_host_go_once_they_are_silent(cpu):
    for tag, age in [("old", 3600), ("new", 60)]:
        claim = cpu.folder / f".halogrid-{tag}.claim"
        claim.write_bytes(b"elsewhere\0run.h5")
        os.utime(claim, (time.time() - age,) * 2)
        (cpu.folder / f".halogrid-{tag}-1.partial").touch()
    cpu.run("jacobi --nx 2 -o run.h5")
    assert cpu.files() == [".halogrid-new-1.partial", ".halogrid-new.claim", "run.h5", "run.xdmf"]


@pytest.fixture(
    params=["cpu", *(pytest.param(name, marks=pytest.mark.gpu) for name in ("nccl", "peer"))]
)
def backend(request, tmp_path):
    if request.param != "cpu":
        request.getfixturevalue("need_gpu")
    return Runner(tmp_path, BACKENDS[request.param])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_rank_ends_the_job_and_earlier_results_are_kept(backend, number):
    with backend.start("axpby --size 1KiB", ENDLESS, "--timeout 8s -o run.h5", ranks=3) as job:
        assert "GCell/s" in job.stderr.readline()
        os.kill(job.rank_pid(1), number)
        message = job.communicate(timeout=60)[1]
    assert job.returncode not in (0, 4)
    assert "rank 1" in message
    assert "frozen or gone" in message or number == signal.SIGKILL
    result = read(backend.folder / "run.h5")
    assert (result["axpby"]["status"], result["complete"]) == ("ok", False)


@pytest.mark.parametrize(
    ("work", "rank"),
    [("axpby --size 1MiB --duration 1h", 0), (f"{ENDLESS} --checkpoint-every 0.0001s", 2)],
)
def test_a_rank_that_freezes_on_its_own_or_in_a_write_is_named(cpu, work, rank):
    with cpu.start(work, "--timeout 3s", ranks=3) as job:
        job.stderr.readline()
        os.kill(job.rank_pid(rank), signal.SIGSTOP)
        assert f"rank {rank} on" in job.finish(1)
    assert not any(cpu.folder.glob("*.partial"))


def test_a_rank_that_fails_alone_is_named(backend):
    save(backend.folder / "in.h5", oracle.random_system("rhs", (99, 99), np.random.default_rng(0)))
    work = "stencil --nx 9 axpby --size 1MiB --duration 2s jacobi --input in.h5 --sweeps 1"
    with backend.start(work, "-o run.h5", ranks=3) as job:
        wait_until((backend.folder / "run.h5").exists)
        with h5py.File(backend.folder / "in.h5", locking=False) as file:
            last_row = file["rhs"].id.get_offset() + 98 * 99 * 8
        os.truncate(backend.folder / "in.h5", last_row)
        message = job.communicate(timeout=60)[1]
    assert job.returncode not in (0, 4)
    assert "error: rank 2 on" in message
    assert "cut short" in message
    assert read(backend.folder / "run.h5").keys() >= {"stencil", "axpby"}
    assert backend.files() == ["in.h5", "run.h5", "run.xdmf"]


def test_ranks_may_wait_longer_than_the_timeout_for_one_that_works(cpu):
    save(cpu.folder / "in.h5", dict.fromkeys("ab", np.array([[2, 0, 0, 0]], np.uint64)))
    result = cpu.result("fieldmul --input in.h5 --duration 5s --timeout 2s", ranks=2)
    assert result["fieldmul"]["repetitions_made"][1] == 0


def test_a_job_that_is_suspended_as_a_whole_goes_on(cpu):
    with cpu.start(ENDLESS, "--timeout 2s", ranks=2) as job:
        job.stderr.readline()
        ranks = [job.rank_pid(rank) for rank in range(2)]
        for number, pause in [(signal.SIGSTOP, 3), (signal.SIGCONT, 1), (signal.SIGUSR1, 0)]:
            for pid in ranks:
                os.kill(pid, number)
            time.sleep(pause)
        job.finish(4)


@pytest.fixture
def small_disk(tmp_path):
    """A folder of 8 MiB, with an earlier result."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True, check=False).returncode != 0:
        pytest.skip("mounting a small disk needs root")
    (tmp_path / "run.h5").write_text("earlier")
    yield Runner(tmp_path, [*BACKENDS["cpu"], "-o", "run.h5", "--overwrite"])
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(folder, spare=0):
    (folder / "ballast").write_bytes(bytes(shutil.disk_usage(folder).free - spare))


def test_a_disk_that_is_too_small_or_full_or_read_only_is_refused(small_disk):
    assert "the output needs 30.52 MiB" in small_disk.refusal("jacobi --nx 2000", ranks=2)
    assert "the output needs 9.766 MiB" in small_disk.refusal("jacobi --nx 800 axpby", ranks=2)
    for spare in (0, 12288, 20480):
        (small_disk.folder / "ballast").unlink(missing_ok=True)
        fill(small_disk.folder, spare)
        message = small_disk.refusal("jacobi --nx 100", ranks=2)
        assert "No space left" in message or "the output needs" in message
    subprocess.run(["mount", "-o", "remount,ro", small_disk.folder], check=True)
    assert "Read-only file system" in small_disk.refusal("jacobi --nx 2", ranks=2)


@pytest.mark.parametrize("spare", [0, 300_000, 700_000])
def test_a_disk_that_fills_up_costs_only_the_last_save(small_disk, spare):
    with small_disk.start(ENDLESS, "--checkpoint-every 1s", ranks=2) as job:
        wait_until(lambda: h5py.is_hdf5(small_disk.folder / "run.h5"))
        time.sleep(0.2)
        fill(small_disk.folder, spare)
        while "making no checkpoints" not in (line := job.stderr.readline()):
            assert line
        checkpoint = (small_disk.folder / "run.h5").read_bytes()
        job.send_signal(signal.SIGUSR1)
        assert "No space left on device" in job.finish(1)
    assert small_disk.files() == ["ballast", "run.h5", "run.xdmf"]
    assert (small_disk.folder / "run.h5").read_bytes() == checkpoint


def test_a_limit_on_file_sizes_is_an_error(tmp_path):
    limited = Runner(tmp_path, BACKENDS["cpu"], ("prlimit", f"--fsize={30 << 20}"))
    done = limited.run("stencil --nx 9 jacobi --nx 2100 --sweeps 1 -o run.h5", ranks=2, code=1)
    assert "File too large" in done.stderr
    assert "stencil" in read(tmp_path / "run.h5")
    assert limited.files() == ["run.h5", "run.xdmf"]


@pytest.mark.large
def test_a_checkpoint_past_a_quota_is_left_out(tmp_path):
    limited = Runner(tmp_path, BACKENDS["cpu"], ("prlimit", f"--fsize={30 << 20}"))
    done = limited.run("--summary-only jacobi --nx 2100 --sweeps 300 --checkpoint-every 0.001s")
    assert done.stderr.count("making no checkpoints") == 1


def test_hdf5_needs_no_locks(cpu):
    save(cpu.folder / "in.h5", oracle.random_system("rhs", (9, 7), np.random.default_rng(0)))
    cpu.result("jacobi --input in.h5 --sweeps 1")
    with (cpu.folder / "in.h5").open() as one, (cpu.folder / "result.h5").open() as other:
        for file in (one, other):
            fcntl.flock(file, fcntl.LOCK_EX)
        assert cpu.result("--resume result.h5 jacobi --sweeps 2", ranks=2)["complete"]


def test_a_second_job_with_the_same_output_is_refused(cpu):
    with cpu.start(ENDLESS, "-o run.h5 --overwrite") as job:
        job.stderr.readline()
        message = cpu.run("jacobi --nx 2 -o ./run.h5 --overwrite", ranks=2, code=2).stderr
        assert "another job" in message
        cpu.run("jacobi --nx 2 -o other.h5")
        job.send_signal(signal.SIGUSR1)
        job.finish(4)
    assert read(cpu.folder / "run.h5")["jacobi"]["nx"] == 300


@pytest.mark.parametrize("overwrite", ["", "--overwrite"])
def test_a_file_that_appears_during_the_run_is_not_replaced(cpu, overwrite):
    with cpu.start(ENDLESS, "-o run.h5", overwrite) as job:
        job.stderr.readline()
        (cpu.folder / "run.h5").write_text("another job's")
        job.send_signal(signal.SIGUSR1)
        message = job.finish(1)
    assert (cpu.folder / "run.h5").read_text() == "another job's"
    cpu.run("jacobi --nx 2 -o next.h5")
    [kept] = cpu.folder.glob("halogrid-*")
    assert kept.name in message
    assert read(kept)["jacobi"]["iterations"] > 0


def test_a_result_may_be_moved_away_during_the_run(cpu):
    with cpu.start("stencil --nx 9", ENDLESS, "-o run.h5") as job:
        job.stderr.readline()
        (cpu.folder / "run.h5").rename(cpu.folder / "moved.h5")
        job.send_signal(signal.SIGUSR1)
        job.finish(4)
    assert read(cpu.folder / "run.h5").keys() >= {"stencil", "jacobi"}


@pytest.mark.large
def test_more_than_2_gib_on_one_rank(cpu):
    """Written, checked, read as a start, carried forward, and read as an input."""
    nx, ny = 20_011, 13_577
    cpu.run(f"jacobi --nx {nx} --ny {ny} --sweeps 1 -o run.h5")
    cpu.run("--resume run.h5 jacobi --sweeps 2 stencil --nx 3")
    terms = dict(center=2, west=0, east=0, south=0, north=0)
    save(cpu.folder / "in.h5", terms | {"rhs": h5py.ExternalLink("run.h5", "jacobi/solution")})
    cpu.run("jacobi --input in.h5 --sweeps 1 -o half.h5")
    with h5py.File(cpu.folder / "half.h5") as file:
        x = file["jacobi/solution"]
        assert x.nbytes > 2**31
        for row, value in [(0, 7 / 32), (ny // 2, 8 / 32), (ny - 2, 8 / 32), (ny - 1, 7 / 32)]:
            assert set(x[row, 1:-1]) == {value}
    for name in cpu.files():
        (cpu.folder / name).unlink()
