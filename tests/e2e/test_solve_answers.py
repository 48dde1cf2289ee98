"""`solve` on default settings against a refined direct solve, and against known answers."""

import os
from pathlib import Path

import direct_oracle
import h5py
import hard_problems
import material_oracle
import numpy as np
import oracle
import pytest
from hard_problems import CLOSED, FLOW
from harness import save

SHAPE = (131, 173)


def assert_close(found, exact):
    """To 1e-5 of the solution's range."""
    assert np.max(np.abs(found - exact)) <= 1e-5 * np.ptp(exact) + 1e-12 * np.max(np.abs(exact))


def check_system(runner, system, periodic="", **how):
    save(runner.folder / "in.h5", system)
    result = runner.result(f"solve --input in.h5 --periodic {periodic or 'none'}", **how)["solve"]
    assert result["converged"]
    assert_close(result["solution"], direct_oracle.solve(system, periodic))
    residual = direct_oracle.relative_residual(system, result["solution"], periodic)
    assert residual <= result["tolerance"]
    assert result["relative_residual"] == pytest.approx(residual, rel=0.02, abs=1e-15)
    return result


def check_material(runner, material, sides, **how):
    options = material_oracle.write(runner.folder / "in.h5", material, sides)
    result = runner.result("solve --input in.h5", options, **how)["solve"]
    assert result["converged"]
    exact = direct_oracle.solve_material(material, sides)
    assert_close(result["solution"], exact)
    inflows = material_oracle.inflows(material, sides, exact)
    for side in inflows:
        assert result[f"inflow_{side}"] == pytest.approx(float(inflows[side]), rel=1e-5, abs=1e-18)
    return result


@pytest.mark.parametrize("kind", hard_problems.MATERIALS)
def test_hard_material(halogrid, kind):
    material = hard_problems.MATERIALS[kind](np.random.default_rng(1), SHAPE)
    assert check_material(halogrid, material, FLOW)["iterations"] < 100


@pytest.mark.parametrize("kind", hard_problems.MATERIALS)
def test_hard_material_as_diagonals(cpu, kind):
    material = hard_problems.MATERIALS[kind](np.random.default_rng(2), SHAPE)
    assert check_system(cpu, hard_problems.diagonals(material, FLOW))["method"] == "CG"


@pytest.mark.parametrize(
    ("shape", "kinds"),
    [
        ((1, 1), "dndn"),
        ((1, 7919), "ddnn"),
        ((7919, 1), "ppdn"),
        ((2, 6007), "dnpp"),
        ((6007, 3), "ppnd"),
        ((3, 2), "ppdd"),
        ((97, 257), "ppdn"),
        ((257, 129), "ndpp"),
        ((211, 307), "dddd"),
    ],
)
def test_any_size(halogrid, shape, kinds):
    rng = np.random.default_rng(3)
    material = {"conductivity": rng.lognormal(size=shape), "source": rng.normal(size=shape)}
    sides = material_oracle.random_sides(shape, rng, kinds)
    assert check_material(halogrid, material, sides)["iterations"] < 30


@pytest.mark.parametrize("side", [512, 513, 515, 1025])
def test_a_periodic_length_hardly_matters(cpu, side):
    rhs = np.random.default_rng(4).normal(size=(side, side))
    save(
        cpu.folder / "in.h5",
        dict.fromkeys(oracle.NEIGHBOURS, -1) | {"center": 4, "rhs": rhs - rhs.mean()},
    )
    result = cpu.result("solve --input in.h5 --periodic xy")["solve"]
    waves = 2 - 2 * np.cos(2 * np.pi * np.arange(side) / side)
    eigenvalues = waves[:, None] + waves
    eigenvalues[0, 0] = np.inf
    assert_close(result["solution"], np.fft.ifft2(np.fft.fft2(rhs) / eigenvalues).real)
    assert result["iterations"] <= 12


@pytest.mark.parametrize("scale", [-1, 1e-150, -1e150, "rows"])
def test_signs_and_units(cpu, scale):
    rng = np.random.default_rng(5)
    system = hard_problems.diagonals(hard_problems.MATERIALS["lognormal"](rng, SHAPE), FLOW)
    factor = rng.choice([-1, 1], SHAPE) if scale == "rows" else scale
    result = check_system(cpu, {name: factor * terms for name, terms in system.items()})
    assert result["method"] == "CG"


@pytest.mark.parametrize("kind", ["lognormal", "grains", "contrast", "pockets"])
def test_rows_divided_by_their_centers(cpu, kind):
    system = hard_problems.diagonals(
        hard_problems.MATERIALS[kind](np.random.default_rng(6), SHAPE), FLOW
    )
    check_system(cpu, {name: terms / system["center"] for name, terms in system.items()})


@pytest.mark.parametrize(("ranks", "periodic"), [(1, "x"), (3, "y")])
def test_rows_times_any_factors(halogrid, ranks, periodic):
    rng = np.random.default_rng(12)
    material = {"conductivity": 1.0, "active": rng.random(SHAPE) > 0.2}
    sides = material_oracle.random_sides(SHAPE, rng, "ppdd" if periodic == "x" else "ddpp")
    factors = 1e6 ** rng.uniform(-1, 1, SHAPE)
    system = {
        name: factors * terms for name, terms in hard_problems.diagonals(material, sides).items()
    }
    assert check_system(halogrid, system, periodic, ranks=ranks)["iterations"] < 60


def test_fixed_values_as_identity_rows(halogrid):
    rng = np.random.default_rng(7)
    fixed = np.pad(rng.random((SHAPE[0] - 2, SHAPE[1] - 2)) < 0.01, 1, constant_values=True)
    values = rng.normal(size=SHAPE)
    system = hard_problems.diagonals({"conductivity": rng.lognormal(size=SHAPE)}, CLOSED)
    result = check_system(halogrid, hard_problems.with_fixed_cells(system, fixed, values))
    assert np.array_equal(result["solution"][fixed], values[fixed])
    assert result["method"] == "CG"


def test_fixed_values_as_huge_centers(cpu):
    system = hard_problems.diagonals({"conductivity": np.ones(SHAPE)}, CLOSED)
    system["center"][:, [0, -1]] = 1e30
    system["rhs"][:, 0] = 1e30 * np.linspace(1, 2, SHAPE[0])
    check_system(cpu, system)


@pytest.mark.parametrize("swirling", [False, True])
@pytest.mark.parametrize("peclet", [0.1, 3, 1e3])
def test_upwind_convection(halogrid, peclet, swirling):
    system = hard_problems.upwind(SHAPE, peclet, swirling, np.random.default_rng(8))
    assert check_system(halogrid, system)["method"] == "BiCGStab"


@pytest.mark.parametrize("periodic", ["", "xy"])
def test_couplings_of_both_signs(halogrid, periodic):
    check_system(
        halogrid,
        oracle.random_system("diagonals", SHAPE, np.random.default_rng(9), periodic),
        periodic,
    )


def test_a_closed_box_has_the_mean_zero(halogrid):
    system, _ = oracle.builtin("dipole", SHAPE)
    result = halogrid.result(f"solve --problem dipole --ny {SHAPE[0]} --nx {SHAPE[1]}")["solve"]
    assert_close(result["solution"], direct_oracle.solve(system))
    assert abs(result["solution"].mean()) < 1e-14


@pytest.mark.parametrize("ranks", [1, 3])
def test_pockets_with_balanced_sources(halogrid, ranks):
    rng = np.random.default_rng(10)
    material = {"conductivity": rng.lognormal(size=SHAPE), "active": rng.random(SHAPE) > 0.4}
    sides = {"west": ("dirichlet", 3.0), "east": ("neumann", 0)}
    labels, sealed = direct_oracle.sealed_regions(
        material_oracle.matrix(material_oracle.system(material, sides), "y")
    )
    source = rng.normal(size=labels.shape) * (np.bincount(labels) > 1)[labels]
    source -= (np.bincount(labels, source) / np.bincount(labels) * sealed)[labels]
    check_material(halogrid, material | {"source": source.reshape(SHAPE)}, sides, ranks=ranks)


@pytest.mark.parametrize(("seal", "level", "drop"), [(1, 0, 1), (0, 1e7, 100), (1500, 1e7, 100)])
def test_flow_that_a_small_residual_hides(halogrid, seal, level, drop):
    k = np.ones((40, 3001))
    k[:, 700 : 700 + seal] = 1e-8
    sides = CLOSED | {"west": ("dirichlet", level + drop), "east": ("dirichlet", level)}
    options = material_oracle.write(halogrid.folder / "in.h5", {"conductivity": k}, sides)
    result = halogrid.result("solve --input in.h5", options)["solve"]
    resistance = 1 / k[0]
    flow = drop / resistance.sum()
    assert result["inflow_west"] == pytest.approx(len(k) * flow, rel=1e-5, abs=0)
    assert result["inflow_east"] == pytest.approx(-len(k) * flow, rel=1e-5, abs=0)
    assert_close(result["solution"] - level, drop - flow * (resistance.cumsum() - resistance / 2))


def test_a_common_level_in_diagonals(cpu):
    sides = CLOSED | {"west": ("dirichlet", 1e7 + 100), "east": ("dirichlet", 1e7)}
    material = hard_problems.MATERIALS["lognormal"](np.random.default_rng(11), SHAPE)
    check_system(cpu, hard_problems.diagonals(material, sides))


@pytest.mark.parametrize("as_diagonals", [False, True])
@pytest.mark.parametrize("seal", [1, 1e-8])
def test_pockets_at_0_do_not_hide_a_drop_on_a_common_level(cpu, as_diagonals, seal):
    rng = np.random.default_rng(13)
    k = 0.01 ** rng.random(SHAPE) * (rng.random(SHAPE) > 0.25)
    k[:, 90] *= seal
    k[4:11, 4:11] = np.pad(np.ones((5, 5)), 1)
    material = {"conductivity": k, "source": np.zeros(SHAPE)}
    material["source"][[5, 9], [5, 9]] = 1, -1
    sides = CLOSED | {"west": ("dirichlet", 1e7 + 100), "east": ("dirichlet", 1e7)}
    if as_diagonals:
        system = hard_problems.diagonals(material, sides)
        found, exact = check_system(cpu, system), direct_oracle.solve(system)
    else:
        options = material_oracle.write(cpu.folder / "in.h5", material, sides)
        found = cpu.result("solve --input in.h5", options)["solve"]
        exact = direct_oracle.solve_material(material, sides)
    assert np.max(np.abs(found["solution"] - exact)) <= 1e-5 * 100


@pytest.mark.parametrize("ranks", [1, 2])
def test_periodic_inflows_and_fluxes_on_a_common_level(halogrid, ranks):
    material = {"conductivity": 0.1 ** np.random.default_rng(14).random((40, 61))}
    material["conductivity"][:, 30] = 1e-8
    drop = {"west": ("dirichlet", 100.0), "east": ("dirichlet", 0.0)}
    raised = {side: (kind, value + 1e7) for side, (kind, value) in drop.items()}
    options = material_oracle.write(halogrid.folder / "in.h5", material, raised)
    result = halogrid.result("solve --input in.h5 --save-fluxes", options, ranks=ranks)["solve"]
    exact = direct_oracle.solve_material(material, drop)
    for side, inflow in material_oracle.inflows(material, drop, exact).items():
        assert result[f"inflow_{side}"] == pytest.approx(float(inflow), rel=1e-5, abs=0)
    for name, fluxes in material_oracle.fluxes(material, drop, exact).items():
        assert np.max(np.abs(result[name] - fluxes)) <= 1e-5 * np.max(np.abs(fluxes))


def test_obstacles_in_diagonals_that_were_saved_in_f32(cpu):
    rng = np.random.default_rng(15)
    k = rng.lognormal(size=SHAPE) * (rng.random(SHAPE) > 0.3)
    system = hard_problems.diagonals({"conductivity": k}, FLOW)
    check_system(
        cpu, {name: terms.astype(np.float32).astype(float) for name, terms in system.items()}
    )


def test_second_order_on_a_manufactured_solution(halogrid):
    def error(n):
        y, x = (np.mgrid[0:n, 0 : 2 * n] + 0.5) / n
        u = np.sin(np.pi * x / 2) * np.cos(np.pi * y)
        k = np.exp(x)
        source = k * (1.25 * np.pi**2 * u - np.pi / 2 * np.cos(np.pi * x / 2) * np.cos(np.pi * y))
        material = {"conductivity": k, "source": source, "dx": 1 / n, "dy": 1 / n}
        options = material_oracle.write(
            halogrid.folder / "in.h5", material, FLOW | {"west": ("dirichlet", 0)}
        )
        return np.max(
            np.abs(halogrid.result("solve --input in.h5", options)["solve"]["solution"] - u)
        )

    errors = np.array([error(n) for n in (40, 80, 160)])
    assert np.log2(errors[:-1] / errors[1:]) == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize(
    ("name", "eastward", "northward"),
    [
        ("model1", 119.645626, 2.85000822),
        ("layer36", 0.440249839, 0.253334456),
        ("layer85", 79.9991665, 96.8244442),
    ],
)
def test_spe10_permeabilities(halogrid, name, eastward, northward):
    if "HALOGRID_SPE10" not in os.environ:
        pytest.skip("HALOGRID_SPE10 names no folder")
    path = Path(os.environ["HALOGRID_SPE10"]).resolve() / f"spe10-{name}.h5"
    with h5py.File(path) as file:
        height, width = np.multiply(
            file["conductivity"].shape, [file.attrs["dy"], file.attrs["dx"]]
        )
    result = halogrid.result(
        "solve --west dirichlet:1 --east dirichlet:0 --sides neumann:0 --input",
        path,
        "solve --south dirichlet:1 --north dirichlet:0 --sides neumann:0 --input",
        path,
    )
    assert result["solve"]["inflow_west"] * width / height == pytest.approx(eastward, rel=1e-6)
    assert result["solve_2"]["inflow_south"] * height / width == pytest.approx(northward, rel=1e-6)
