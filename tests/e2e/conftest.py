import os
import subprocess

import pytest
from harness import PROGRAM, Runner, environment

BACKENDS = {
    "cpu": ["--device", "cpu"],
    "nccl": ["--device", "gpu", "--share-gpus", "--transport", "nccl"],
    "peer": ["--device", "gpu", "--share-gpus", "--transport", "peer"],
    "gpu-mpi": ["--device", "gpu", "--share-gpus", "--transport", "mpi"],
}


@pytest.fixture(scope="session")
def has_gpu():
    probe = [PROGRAM, "devices", "--device", "gpu"]
    found = subprocess.run(probe, env=environment(), capture_output=True, text=True, check=False)
    # Exit 2 means that there is none. A broken driver must fail the tests, not skip them.
    assert found.returncode in (0, 2), found.stderr
    assert found.returncode == 0 or not os.environ.get("HALOGRID_REQUIRE_GPU"), found.stderr
    return found.returncode == 0


@pytest.fixture(scope="session")
def need_gpu(has_gpu):
    if not has_gpu:
        pytest.skip("no GPU")


@pytest.fixture
def bare(tmp_path):
    """Runs halogrid with no options added."""
    return Runner(tmp_path, [])


@pytest.fixture
def cpu(tmp_path):
    return Runner(tmp_path, BACKENDS["cpu"])


@pytest.fixture
def gpu(tmp_path, need_gpu):
    return Runner(tmp_path, BACKENDS["nccl"])


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def halogrid(request):
    """Runs the test once on each kind of device."""
    return request.getfixturevalue(request.param)
