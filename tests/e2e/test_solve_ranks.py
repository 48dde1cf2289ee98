"""`solve` does the same on any number of ranks, transport and device."""

import hard_problems
import material_oracle
import numpy as np
import pytest
from conftest import BACKENDS
from hard_problems import FLOW
from harness import Runner, group_name, save


def write_job(folder, side):
    """Between them, these reach every kind of level, spread over the ranks and gathered."""
    rng = np.random.default_rng(1)
    shape = (side + 1, side + 30)
    smooth = {
        "conductivity": 10 ** hard_problems.blocks(rng, shape, 40),
        "source": rng.normal(size=shape),
    }
    layered = smooth | {"dx": 10.0}
    rough = hard_problems.MATERIALS["grains"](rng, shape)
    thin = {"conductivity": rng.lognormal(size=(3, 4001)), "source": 1.0}
    materials = [
        (smooth, material_oracle.random_sides(shape, rng, "dnpp")),
        (layered, material_oracle.random_sides(shape, rng, "ppnd")),
        (rough, FLOW),
        (thin, FLOW),
        (hard_problems.MATERIALS["pockets"](rng, (61, 90)), FLOW),
    ]
    job = [
        f"solve --input {number}.h5 {material_oracle.write(folder / f'{number}.h5', *material)}"
        for number, material in enumerate(materials)
    ]
    save(folder / "upwind.h5", hard_problems.upwind(shape, 3, False, rng))
    save(folder / "swirl.h5", hard_problems.upwind((90, 131), 1000, True, rng))
    return [
        *job,
        "solve --input swirl.h5",
        "solve --input upwind.h5",
        f"solve --problem dipole --nx {side} --ny {side - 9}",
        "solve --nx 3 --ny 2",
    ]


def assert_alike(job, found, expected):
    for name in (group_name("solve", index) for index in range(len(job))):
        assert found[name]["converged"]
        assert found[name]["iterations"] == expected[name]["iterations"]
        assert found[name]["algebraic_levels"] == expected[name]["algebraic_levels"]
        solution = expected[name]["solution"]
        assert np.max(np.abs(found[name]["solution"] - solution)) <= 1e-14 * np.ptp(solution), name


@pytest.mark.parametrize("ranks", [2, 3, 5])
def test_cpu_ranks(cpu, ranks):
    job = write_job(cpu.folder, 280)
    assert_alike(job, cpu.result(*job, ranks=ranks), cpu.result(*job))


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("backend", "ranks"), [("nccl", 1), ("nccl", 2), ("nccl", 4), ("gpu-mpi", 3), ("peer", 2)]
)
def test_gpu_ranks(cpu, need_gpu, backend, ranks):
    job = write_job(cpu.folder, 280)
    job.append("solve --problem laplace --nx 1100 --ny 1025")
    assert_alike(
        job, Runner(cpu.folder, BACKENDS[backend]).result(*job, ranks=ranks), cpu.result(*job)
    )


def test_threads_build_the_same_algebraic_levels(cpu):
    material = hard_problems.MATERIALS["grains"](np.random.default_rng(1), (300, 330))
    job = "solve --input in.h5", material_oracle.write(cpu.folder / "in.h5", material, FLOW)
    one, several = (cpu.result(*job, env={"OMP_NUM_THREADS": n})["solve"] for n in "14")
    assert one["algebraic_unknowns"] == several["algebraic_unknowns"] == 300 * 330
    assert one["iterations"] == several["iterations"]
    assert several["solution"] == pytest.approx(one["solution"], abs=1e-9)


@pytest.mark.large
def test_iterations_stay_flat(halogrid):
    result = halogrid.result("--summary-only solve --nx 512 solve --nx 3000")
    assert result["solve_2"]["iterations"] <= result["solve"]["iterations"] + 1 <= 10
