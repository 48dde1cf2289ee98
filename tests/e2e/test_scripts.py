"""The job scripts, with stand-ins for the commands that need root, a GPU or SLURM."""

import subprocess

import h5py
import pytest
from harness import PROGRAM, ROOT, environment
from stand_ins import SRUN, put_on_path


def run_with(folder, stand_ins, command, **variables):
    """Returns the calls that the stand-ins got."""
    path = put_on_path(folder, stand_ins)
    env = environment(PATH=path, HALOGRID_BUILD=str(folder), HALOGRID=PROGRAM, **variables)
    subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
    return (folder / "calls").read_text()


def set_up(folder, stand_ins):
    harmless = dict.fromkeys(["apt-get", "curl", "dpkg"], "") | {"sudo": 'exec "$@"'}
    script = f'set -euo pipefail; source "{ROOT}/jobscripts/setup.sh"; set_up_and_build'
    return run_with(folder, harmless | stand_ins, ["bash", "-c", script])


def test_set_up_installs_nothing_where_modules_provide_it_all(tmp_path):
    calls = set_up(tmp_path, {"cmake": "", "nvidia-smi": "echo CUDA Version: 13.0"})
    assert "cmake --build" in calls
    assert "apt-get" not in calls
    assert "sudo" not in calls


@pytest.mark.parametrize(("driver", "release"), [("12.4", "12.9"), ("13.1", "13.0")])
def test_set_up_installs_libraries_and_then_the_cuda_that_fits_the_driver(
    tmp_path, driver, release
):
    stand_ins = {
        "cmake": "grep -q libhdf5 calls || exit 1\n"
        "grep -q libnccl-dev= calls || { echo Could NOT find NCCL; exit 1; }",
        "nvidia-smi": f"echo '| CUDA Version: {driver} |'",
        "apt-cache": "for v in 13.1 13.0 12.9; do echo libnccl-dev '|' 2.28.9-1+cuda$v; done",
    }
    calls = set_up(tmp_path, stand_ins)
    assert f"cuda-nvcc-{release.replace('.', '-')}" in calls
    assert f"libnccl-dev=2.28.9-1+cuda{release}" in calls


def test_set_up_builds_for_the_cpu_where_the_driver_does_not_answer(tmp_path):
    calls = set_up(tmp_path, {"cmake": "echo No nvcc found", "nvidia-smi": "exit 9"})
    assert "cmake --build" in calls
    assert "apt-get" not in calls


def test_the_slurm_script_passes_its_arguments_on(tmp_path):
    command = [
        ROOT / "jobscripts/halogrid.sbatch",
        "jacobi",
        "--nx",
        "5",
        "--device=cpu",
        "-o",
        "a b.h5",
    ]
    calls = run_with(tmp_path, {"srun": SRUN}, command, SLURM_CPUS_PER_TASK="16")
    assert "--gpu-bind=none" in calls
    assert "--cpus-per-task=16" in calls
    with h5py.File(tmp_path / "a b.h5") as file:
        assert len(file["ranks"]) == 2


def test_weak_scaling_keeps_the_cells_per_gpu(tmp_path):
    command = [ROOT / "jobscripts/scaling.sh", "weak", "1", "16", "--", "--account=x"]
    first, second = run_with(tmp_path, {"sbatch": ""}, command, SIDE="1000").splitlines()
    assert "--nodes=1 --ntasks-per-node=1 --gpus-per-node=1 --account=x" in first
    assert "--nx 1000 " in first
    assert "--nodes=4 --ntasks-per-node=4" in second
    assert "--nx 4000 " in second


@pytest.mark.parametrize(("name", "value"), [("SIDE", "2^14"), ("GPUS_PER_NODE", "2^3")])
def test_scaling_refuses_a_count_that_it_would_misread(tmp_path, name, value):
    command = [ROOT / "jobscripts/scaling.sh", "weak", "4"]
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        run_with(tmp_path, {"sbatch": ""}, command, **{name: value})
    assert f"{name} must be a positive count" in refusal.value.stderr.decode()
    assert not (tmp_path / "calls").exists()
