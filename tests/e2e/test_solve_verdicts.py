"""What `solve` says of its own result."""

import re

import direct_oracle
import h5py
import hard_problems
import material_oracle
import numpy as np
import oracle
import pytest
from hard_problems import CLOSED, FLOW
from harness import Runner, caps_address_space, load, save

SHAPE = (90, 140)
POISSON = f"solve --problem poisson --ny {SHAPE[0]} --nx {SHAPE[1]}"


def failure(runner, *arguments, **how):
    """The output and the stored group of a run that must exit 3."""
    done = runner.run(*arguments, "-o result.h5", code=3, **how)
    with h5py.File(runner.folder / "result.h5") as file:
        result = load(file["solve"])
    assert not result["converged"]
    return done.stdout, result


def test_the_record_of_a_good_run(cpu):
    result = cpu.result(POISSON)["solve"]
    system, _ = oracle.builtin("poisson", SHAPE)
    norms = result["history"]["residual_norm"]
    assert result["status"] == "ok"
    assert result["tolerance"] == 1e-8
    assert result["solution"].dtype == np.float64
    assert list(result["history"]["iteration"]) == list(range(result["iterations"] + 1))
    assert norms[0] == pytest.approx(oracle.norm(system["rhs"]))
    assert norms[-1] == pytest.approx(
        oracle.norm(oracle.residual(system, result["solution"])), rel=1e-3
    )
    assert result["setup_seconds"] > 0
    assert result["solve_seconds"] > 0
    assert result["seconds"] == pytest.approx(result["setup_seconds"] + result["solve_seconds"])


def test_a_tolerance_is_met_and_a_loose_one_saves_iterations(cpu):
    result = cpu.result(POISSON, "--tolerance 1e-3", POISSON, "--tolerance 1e-12")
    system, _ = oracle.builtin("poisson", SHAPE)
    assert direct_oracle.relative_residual(system, result["solve"]["solution"]) <= 1e-3
    assert direct_oracle.relative_residual(system, result["solve_2"]["solution"]) <= 1e-12
    assert result["solve"]["iterations"] < result["solve_2"]["iterations"] / 2


def test_a_tolerance_beyond_the_precision(halogrid):
    output, result = failure(halogrid, POISSON, "--tolerance 1e-16")
    system, _ = oracle.builtin("poisson", SHAPE)
    assert "rounding to f64 allows no less" in output
    assert result["iterations"] < 30
    assert result["relative_residual"] == pytest.approx(
        direct_oracle.relative_residual(system, result["solution"]), rel=0.01, abs=0
    )


def test_the_default_tolerance_rises_to_the_level_of_rounding(cpu):
    rng = np.random.default_rng(1)
    material = hard_problems.MATERIALS["islands"](rng, SHAPE) | {"source": 1.0}
    options = material_oracle.write(
        cpu.folder / "in.h5", material, FLOW | {"west": ("dirichlet", 0)}
    )
    assert "the level that rounding allows" in cpu.run("solve --input in.h5", options).stdout
    result = cpu.result("solve --input in.h5", options)["solve"]
    assert 1e-8 < result["relative_residual"] <= result["tolerance"]
    assert result["inflow_west"] + result["inflow_east"] == pytest.approx(-np.prod(SHAPE), rel=1e-5)


def test_too_few_iterations(cpu):
    output, result = failure(cpu, POISSON, "--max-iterations 2")
    assert "after the last iteration" in output
    assert (result["status"], result["iterations"]) == ("not_converged", 2)


def test_a_small_residual_alone_is_not_convergence(cpu):
    k = np.ones(SHAPE)
    k[:, 70] = 1e-8
    no_flow = np.broadcast_to(np.arange(SHAPE[1]) < 70, SHAPE) + 0.5 * (k < 1)
    options = material_oracle.write(cpu.folder / "in.h5", {"conductivity": k, "x0": no_flow}, FLOW)
    output, result = failure(cpu, "solve --input in.h5 --max-iterations 0", options)
    assert result["relative_residual"] < 1e-8
    assert "has not settled" in output


@pytest.mark.parametrize("center", [3.99, 3.5, 1])
@pytest.mark.parametrize("west", [-1, -1.01])
def test_an_indefinite_system_stops_early(cpu, center, west):
    save(
        cpu.folder / "in.h5",
        dict.fromkeys(oracle.NEIGHBOURS, -1)
        | {"center": center, "west": west, "rhs": np.ones((200, 300))},
    )
    output, result = failure(cpu, "solve --input in.h5")
    assert "indefinite" in output
    assert result["iterations"] < 200


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_source_in_a_pocket_cannot_balance(halogrid, ranks):
    k = np.ones(SHAPE)
    k[20:71, 30:41] = 0
    k[21:70, 31:40] = 1
    source = np.zeros(SHAPE)
    source[60, 35] = 1e-9
    options = material_oracle.write(
        halogrid.folder / "in.h5", {"conductivity": k, "source": source}, FLOW
    )
    output, result = failure(halogrid, "solve --input in.h5", options, ranks=ranks)
    assert "cannot balance" in output
    assert "441 cells connected with row 21, column 31" in output
    assert "leave 1e-09 over" in output
    assert result["status"] == "unbalanced"


def test_inflow_into_a_closed_box_cannot_balance(cpu):
    options = material_oracle.write(
        cpu.folder / "in.h5", {"conductivity": np.ones(SHAPE)}, CLOSED | {"west": ("neumann", 2)}
    )
    assert "leave 180 over" in failure(cpu, "solve --input in.h5", options)[0]


def test_a_closed_box_that_was_saved_in_f32_is_named(cpu):
    system, _ = oracle.builtin("dipole", SHAPE)
    save(
        cpu.folder / "in.h5",
        system | {"center": np.nextafter(np.float32(system["center"]), np.float32(0))},
    )
    assert "if a sealed region was rounded to f32" in failure(cpu, "solve --input in.h5")[0]


def test_a_start_that_would_overflow_is_refused(cpu):
    save(cpu.folder / "in.h5", oracle.builtin("poisson", SHAPE)[0] | {"x0": 1e300})
    assert "'x0' is over 1e100" in cpu.refusal("solve --input in.h5")


def drifting_box(rng):
    """Singular and not symmetric: its rows add up to 0, and its columns do not."""
    system = hard_problems.upwind(SHAPE, 0.02, False, rng)
    for side, edge in material_oracle.EDGES.items():
        system["center"][edge] += system[side][edge]
    return system


def test_a_singular_system_that_is_not_symmetric(cpu):
    rng = np.random.default_rng(2)
    system = drifting_box(rng)
    exact = rng.normal(size=SHAPE)
    save(cpu.folder / "in.h5", system | {"rhs": -oracle.residual(system | {"rhs": 0}, exact)})
    assert cpu.result("solve --input in.h5")["solve"]["solution"] == pytest.approx(
        exact - exact.mean(), abs=1e-5
    )


def test_its_sources_may_not_balance_either(cpu):
    save(cpu.folder / "in.h5", drifting_box(np.random.default_rng(2)))
    assert "cannot balance" in failure(cpu, "solve --input in.h5")[0]


def test_a_start_at_the_solution_needs_no_iteration(cpu):
    system, _ = oracle.builtin("poisson", SHAPE)
    save(cpu.folder / "in.h5", system | {"x0": direct_oracle.solve(system).astype(float)})
    assert cpu.result("solve --input in.h5")["solve"]["iterations"] == 0


@pytest.mark.parametrize("start", [0, 5])
def test_no_rhs_gives_zero(cpu, start):
    save(cpu.folder / "in.h5", oracle.builtin("poisson", SHAPE)[0] | {"rhs": 0, "x0": start})
    assert np.max(np.abs(cpu.result("solve --input in.h5")["solve"]["solution"])) <= 1e-6 * start


@caps_address_space
def test_memory_that_would_do_only_for_a_symmetric_system(cpu):
    # Otherwise MPI's threads take a varying amount of address space for heaps of their own.
    wrapper = ("env", "MALLOC_ARENA_MAX=1", "prlimit", f"--as={1 << 30}")
    capped = Runner(cpu.folder, cpu.options, wrapper=wrapper)
    free = re.search(r"has ([\d.]+) MiB", capped.refusal("solve --nx 1e5"))
    side = int((float(free[1]) * 2**20 / 170) ** 0.5)
    # This needs the cycle in f64, and levels that halve only one axis.
    terms = {"west": -1e-9, "east": -1, "south": -1e4, "north": -1e4, "center": 20002, "rhs": 1}
    save(cpu.folder / "in.h5", terms)
    output, result = failure(capped, f"--summary-only solve --input in.h5 --nx {side} --ny {side}")
    assert "need more memory" in output
    assert (result["status"], result["iterations"]) == ("out_of_memory", 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--tolerance 0", "not above 0"),
        ("--max-iterations -1", "--max-iterations"),
        ("--nx 1e7", "too large for memory"),
    ],
)
def test_bad_options(cpu, options, cause):
    assert cause in cpu.refusal("solve", options)
