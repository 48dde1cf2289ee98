"""The job scripts on a real SLURM, which .ci/slurm starts."""

import re
import shlex
import subprocess
import time

import numpy as np
import pytest
from harness import PROGRAM, ROOT, Runner, environment, read, wait_until

SMALL = "--ntasks-per-node=3 --gpus-per-node=3 --cpus-per-task=1"
ENDLESS = "jacobi --nx 300 --sweeps 1e12 --checkpoint-every 0.5s"
LAUNCHERS = ["", "mpirun --bind-to none"]
FINAL_STATES = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL", "OUT_OF_MEMORY"}


class Job:
    def __init__(self, folder, script, arguments, options=SMALL, **variables):
        self.folder = folder
        script = ROOT / "jobscripts" / f"{script}.sbatch"
        self.id = subprocess.check_output(
            ["sbatch", "--parsable", *options.split(), script, *shlex.split(arguments)],
            cwd=folder,
            # SLURM believes that there are more cores than there are.
            env=environment(HALOGRID=PROGRAM, OMPI_MCA_mpi_yield_when_idle="1", **variables),
            text=True,
        ).strip()

    def __getitem__(self, field):
        text = subprocess.check_output(["scontrol", "show", "job", self.id], text=True)
        return re.search(rf"\b{field}=(\S+)", text)[1]

    def log(self):
        return (self.folder / f"halogrid-{self.id}.log").read_text()

    def wait(self, code):
        wait_until(lambda: self["JobState"] in FINAL_STATES, 240)
        assert self["ExitCode"] == f"{code}:0", self.log()
        return read(self.folder / "run.h5")


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_the_general_script(tmp_path, launcher):
    work = "--device cpu axpby --size 1KiB jacobi --nx 50 --ny 40"
    job = Job(tmp_path, "halogrid", f"{work} -o run.h5", LAUNCHER=launcher)
    result = job.wait(0)
    assert (result["job_id"], len(result["ranks"]), result["complete"]) == (job.id, 3, True)
    alone = Runner(tmp_path, []).result(work)
    assert np.array_equal(result["jacobi"]["solution"], alone["jacobi"]["solution"])


@pytest.mark.parametrize(("site", "ranks"), [("karolina", 8), ("perlmutter", 4), ("leonardo", 4)])
def test_slurm_accepts_the_sites_scripts(tmp_path, site, ranks):
    job = Job(tmp_path, site, "--device cpu stencil --nx 9 --steps 1 -o run.h5", options="")
    assert len(job.wait(0)["ranks"]) == ranks


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_the_warning_signal_reaches_the_ranks(tmp_path, launcher):
    job = Job(tmp_path, "halogrid", f"--device cpu {ENDLESS} -o run.h5", LAUNCHER=launcher)
    wait_until((tmp_path / "run.h5").exists)
    subprocess.run(["scancel", "--batch", "--signal=USR1", job.id], check=True)
    assert job.wait(4)["jacobi"]["status"] == "stopped"
    assert "stopped by SIGUSR1" in job.log()


def test_it_stops_before_the_allocation_ends(tmp_path):
    start = time.monotonic()
    # A signal that does nothing takes the place of the script's warning.
    options = f"{SMALL} --time=1 --signal=B:CONT@1"
    job = Job(tmp_path, "halogrid", "--device cpu jacobi --nx 99 --sweeps 1e12 -o run.h5", options)
    assert job.wait(4)["jacobi"]["status"] == "stopped"
    assert time.monotonic() - start > 45
    assert job["RunTime"] <= "00:01:00"
    assert "stopped by the end of the allocation" in job.log()


def test_the_requeuing_script_goes_on_until_it_is_done(tmp_path):
    cpu = Runner(tmp_path, ["--device", "cpu"])
    sweeps = cpu.result("jacobi --nx 300 --sweeps 1e12 --time-limit 6s", ranks=3, code=4)
    work = f"axpby --size 1KiB jacobi --nx 300 --sweeps {sweeps['jacobi']['iterations']}"
    job = Job(tmp_path, "requeue", f"run.h5 --device cpu --time-limit 3s {work}")
    result = job.wait(0)
    assert int(job["Restarts"]) >= 1
    assert result["complete"]
    assert job.log().count("every value verified") == 1
    np.testing.assert_equal(result["jacobi"]["solution"], sweeps["jacobi"]["solution"])
    np.testing.assert_equal(result["jacobi"]["history"], sweeps["jacobi"]["history"])


@pytest.mark.parametrize(("work", "most"), [(ENDLESS, "1"), ("axpby --size 8 --duration 1h", "9")])
def test_requeuing_has_an_end(tmp_path, work, most):
    job = Job(
        tmp_path, "requeue", f"run.h5 --device cpu --time-limit 3s {work}", MOST_REQUEUES=most
    )
    assert not job.wait(4)["complete"]
    assert job["Restarts"] == "1"


def test_a_cancelled_job_saves_and_is_not_requeued(tmp_path):
    job = Job(tmp_path, "requeue", f"run.h5 --device cpu {ENDLESS}")
    wait_until((tmp_path / "run.h5").exists)
    subprocess.run(["scancel", job.id], check=True)
    wait_until(lambda: job["JobState"] == "CANCELLED")
    assert read(tmp_path / "run.h5")["jacobi"]["status"] == "stopped"
    assert job["Restarts"] == "0"
