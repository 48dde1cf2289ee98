"""What `solve` takes of a device, and what happens when that is short."""

import hard_problems
import material_oracle
import numpy as np
import pytest
from conftest import BACKENDS
from harness import Runner, save
from material_oracle import EDGES

SHAPE = (400, 601)


@pytest.mark.large
def test_ranks_share_the_memory(cpu):
    arguments = "--summary-only solve --nx 1500"
    alone = cpu.result(arguments)["solve"]["device_bytes"][0]
    assert max(cpu.result(arguments, ranks=4)["solve"]["device_bytes"]) < 0.27 * alone


@pytest.mark.parametrize(
    ("west", "center", "most_bytes"),
    [(-1, 4, 108), (-1.5, 4.5, 128), (-1e4, 10003, 160)],
)
@pytest.mark.large
def test_bytes_per_unknown(halogrid, west, center, most_bytes):
    terms = dict.fromkeys(EDGES, -1) | {"center": center, "west": west, "rhs": 1}
    save(halogrid.folder / "in.h5", terms)
    result = halogrid.result("--summary-only solve --input in.h5 --nx 1500 --ny 1400")["solve"]
    assert result["device_bytes"][0] <= most_bytes * 1500 * 1400


def write_drift(folder):
    """Not symmetric, stronger along one axis, and of a contrast that needs the cycle in f64."""
    west = np.full(SHAPE, -1e4)
    west[7, 9] = -1e-6
    save(folder / "in.h5", dict.fromkeys(EDGES, -1) | {"center": 3 - west, "west": west, "rhs": 1})
    return "solve --input in.h5"


def write_grains(folder):
    """Needs algebraic levels from the finest grid."""
    material = hard_problems.MATERIALS["grains"](np.random.default_rng(1), SHAPE)
    sides = material_oracle.write(folder / "in.h5", material, hard_problems.FLOW)
    return f"solve --input in.h5 --save-fluxes {sides}"


def write_thin(folder):
    """Mostly halo. Its obstacles seal off a pocket."""
    conductivity = np.ones((np.prod(SHAPE) // 3, 3))
    conductivity[[100, 5000]] = 0
    save(folder / "in.h5", {"conductivity": conductivity})
    return "solve --input in.h5 --south dirichlet:1 --north dirichlet:2 --sides neumann:0"


@pytest.mark.gpu
@pytest.mark.parametrize(("backend", "ranks"), [("nccl", 1), ("nccl", 2), ("peer", 2)])
@pytest.mark.parametrize("write", [write_drift, write_grains, write_thin])
def test_no_system_takes_more_than_160_bytes_of_a_gpu(cpu, need_gpu, write, backend, ranks):
    job = write(cpu.folder)
    # A rank may have one row more than its share.
    limit = 160 * (np.prod(SHAPE) // ranks + SHAPE[1])
    gpu = Runner(cpu.folder, BACKENDS[backend])
    short = gpu.result(job, ranks=ranks)["solve"]
    roomy = cpu.result(job)["solve"]
    assert max(short["device_bytes"]) <= limit
    assert min(short["spilled_bytes"]) > 0
    assert short["iterations"] == roomy["iterations"]
    assert short["solution"] == pytest.approx(roomy["solution"], rel=1e-12, abs=1e-14)


@pytest.mark.gpu
def test_a_higher_limit_keeps_it_all_on_the_gpu(gpu):
    result = gpu.result(write_drift(gpu.folder), "--device-memory 1GiB")["solve"]
    assert result["device_bytes"][0] > 160 * np.prod(SHAPE)
    assert result["spilled_bytes"][0] == 0


def test_a_limit_is_kept_or_the_grid_is_refused(halogrid):
    job = "--summary-only solve --nx 500 --ny 400 --device-memory"
    result = halogrid.result(job, 160 * 500 * 400)["solve"]
    assert result["converged"]
    assert result["spilled_bytes"][0] == 0
    assert "has 19.07 MiB" in halogrid.refusal(job, "20MB")
