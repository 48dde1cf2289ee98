"""The built-in problems, and answers that others have published."""

import os

import h5py
import numpy as np
import oracle
import pytest
from harness import group_name, save

# NVIDIA's multi-GPU Jacobi sample at 16384 x 16384, from openhackathons-org/nways_multi_gpu.
NVIDIA_NORMS = [
    31.999022, 0.897983, 0.535684, 0.395651, 0.319039,
    0.269961, 0.235509, 0.209829, 0.189854, 0.173818,
]  # fmt: skip


@pytest.mark.parametrize("ranks", [1, 2, 4])
@pytest.mark.large
def test_nvidia_norms(halogrid, ranks):
    # In 900 sweeps nothing from one end of a row meets the other's, so on a CPU 1024 columns give
    # the norms of 16382 to all digits.
    nx = 16382 if "gpu" in halogrid.options else 1024
    job = f"jacobi --problem laplace --nx {nx} --ny 16382 --sweeps 900 --precision f32"
    history = halogrid.result(job, "--summary-only", ranks=ranks)["jacobi"]["history"]
    assert history["iteration"].tolist() == list(range(0, 901, 100))
    assert history["residual_norm"] / 4 == pytest.approx(NVIDIA_NORMS, abs=1.5e-6)


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_hypre_regression_and_exact_integers(halogrid, ranks):
    result = halogrid.result(
        "jacobi --problem poisson --nx 5 --ny 5 --tolerance 1e-6 --check-every 1",
        "jacobi --problem ones --nx 8 --ny 8 --sweeps 4",
        "jacobi --problem ones --nx 8 --ny 8 --sweeps 4 --precision f32",
        ranks=ranks,
    )
    # From hypre's neighborpart.saved.
    assert result["jacobi"]["iterations"] == 96
    assert f"{result['jacobi']['relative_residual']:.6e}" == "9.348679e-07"
    assert result["jacobi"]["converged"]

    x = np.ones((8, 8), dtype=np.int64)
    for _ in range(4):
        x = 1 - sum(oracle.neighbour(x, side, "") for side in oracle.NEIGHBOURS)
    assert np.array_equal(result["jacobi_2"]["solution"], x)
    assert np.array_equal(result["jacobi_3"]["solution"], x)


@pytest.mark.parametrize("name", ["poisson", "laplace", "dipole", "ones"])
def test_builtin_problems_follow_their_definitions(halogrid, name):
    shapes = [(19, 34), (1, 9), (9, 1), (2, 2), (3, 2)]
    jobs = [f"jacobi --problem {name} --ny {ny} --nx {nx} --sweeps 25" for ny, nx in shapes]
    result = halogrid.result(*jobs, ranks=3)
    for number, shape in enumerate(shapes):
        group = result[group_name("jacobi", number)]
        system, periodic = oracle.builtin(name, shape)
        omega = 0.9 if name == "dipole" else 1
        x, norms = oracle.jacobi(system, shape, 25, omega, periodic)
        assert group["omega"] == omega
        assert group["solution"] == pytest.approx(x, rel=1e-12, abs=1e-14)
        assert group["history"]["residual_norm"] == pytest.approx(
            norms[[0, 25]], abs=1e-13, rel=1e-11
        )


@pytest.mark.parametrize("name", ["poisson", "laplace", "dipole"])
def test_a_builtin_problem_from_a_file_gets_the_same_kernel(cpu, name):
    shape = (21, 13)
    system, periodic = oracle.builtin(name, shape)
    for side in oracle.NEIGHBOURS:
        # Coefficients that point beyond the grid are 0 in most users' files.
        system[side] = system[side] * oracle.neighbour(np.ones(shape), side, periodic)
    save(cpu.folder / "in.h5", system)
    result = cpu.result(
        f"jacobi --problem {name} --ny 21 --nx 13 --sweeps 30",
        f"jacobi --input in.h5 --periodic {periodic or 'none'} --sweeps 30",
    )
    assert result["jacobi_2"]["kernel"] == result["jacobi"]["kernel"]
    assert result["jacobi_2"]["omega"] == result["jacobi"]["omega"]
    assert result["jacobi_2"]["solution"] == pytest.approx(result["jacobi"]["solution"], abs=1e-14)


def test_flow_through_spe10_layer_85(halogrid):
    folder = os.environ.get("HALOGRID_SPE10")
    if not folder:
        pytest.skip("HALOGRID_SPE10 does not name the folder with spe10-layer85.h5")
    with h5py.File(f"{folder}/spe10-layer85.h5") as file:
        k, aspect = file["conductivity"][:], file.attrs["dy"] / file.attrs["dx"]
    system = {}
    for side in oracle.NEIGHBOURS:
        other = oracle.neighbour(k, side, "")
        system[side] = (
            -2 * k * other / (k + other) * (aspect if side in ("west", "east") else 1 / aspect)
        )
    system["center"] = -sum(system.values())
    system["center"][:, [0, -1]] += 2 * aspect * k[:, [0, -1]]
    system["rhs"] = np.zeros(k.shape)
    system["rhs"][:, 0] = 2 * aspect * k[:, 0]
    save(halogrid.folder / "rock.h5", system)

    result = halogrid.result("axpby --size 1MiB jacobi --input rock.h5 --sweeps 1000", ranks=4)
    x, _ = oracle.jacobi(system, k.shape, 1000)
    assert result["jacobi"]["solution"] == pytest.approx(x, abs=1e-12)


@pytest.mark.gpu
def test_a_grid_of_more_than_2_to_the_31_cells(gpu, cpu):
    """Until the two ends of a row meet, the norms do not depend on its length. Needs 18 GB."""
    job = "--summary-only jacobi --problem laplace --ny 47017 --sweeps 140 --precision f32 --nx"
    wide, narrow = gpu.result(job, "46021")["jacobi"], cpu.result(job, "400")["jacobi"]
    assert wide["nx"] * wide["ny"] > 2**31
    assert wide["history"]["residual_norm"] == pytest.approx(
        narrow["history"]["residual_norm"], rel=1e-12
    )
