"""Materials against an independent assembly, and against flows that are known exactly."""

import json
import re
import runpy
import shutil

import h5py
import material_oracle
import numpy as np
import oracle
import pytest
from hard_problems import CLOSED, FLOW
from harness import ROOT, load, save
from material_oracle import EDGES, random_material, random_sides
from numpy.testing import assert_allclose, assert_array_equal

SHAPE = (11, 17)


def run(runner, material, sides, options, **how):
    stated = material_oracle.write(runner.folder / "in.h5", material, sides)
    return runner.result("jacobi --input in.h5", stated, options, **how)["jacobi"]


def inflows_of(result):
    return {side: result[f"inflow_{side}"] for side in EDGES}


def assert_sweeps_match(result, material, sides, tolerance=1e-12):
    shape = material_oracle.shape_of(material)
    system = material_oracle.system(material, sides)
    periodic = material_oracle.periodic_axes(sides)
    u, norms = oracle.jacobi(system, shape, result["iterations"], result["omega"], periodic)
    assert_allclose(result["solution"], u, rtol=tolerance, atol=tolerance)
    assert_allclose(result["history"]["residual_norm"][0], norms[0], rtol=tolerance)
    assert_array_equal(result["active"], material_oracle.active(material))
    assert not result["solution"][~result["active"]].any()

    saved = result["solution"].astype(float)
    assert inflows_of(result) == pytest.approx(material_oracle.inflows(material, sides, saved))
    for name, flux in material_oracle.fluxes(material, sides, saved).items():
        assert_allclose(result[name], flux, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("kinds", ["dnnd", "nddn", "ppdn", "ndpp", "pppp"])
def test_sweeps_and_flows_have_the_same_bits_on_any_ranks(halogrid, kinds):
    rng = np.random.default_rng(1)
    material, sides = random_material(SHAPE, rng), random_sides(SHAPE, rng, kinds)
    one, three = (
        run(halogrid, material, sides, "--sweeps 7 --save-fluxes", ranks=ranks) for ranks in (1, 3)
    )
    assert_sweeps_match(one, material, sides)
    for name in ["solution", "active", "flux_x", "flux_y", *(f"inflow_{side}" for side in EDGES)]:
        assert_array_equal(one[name], three[name])
    if kinds == "pppp":
        assert_array_equal(one["flux_x"][:, 0], one["flux_x"][:, -1])
        assert_array_equal(one["flux_y"][0], one["flux_y"][-1])


@pytest.mark.parametrize(
    ("shape", "kinds"),
    [
        ((1, 1), "dndn"),
        ((1, 9), "dnpp"),
        ((9, 1), "ppnd"),
        ((2, 2), "pppp"),
        ((700, 900), "pppp"),
        ((2, 2**18), "ppdn"),
        ((2, 2**18 + 5), "nddn"),
    ],
)
def test_thin_grids_and_grids_of_many_slabs(cpu, shape, kinds):
    rng = np.random.default_rng(2)
    material, sides = random_material(shape, rng), random_sides(shape, rng, kinds)
    result = run(cpu, material, sides, "--sweeps 2 --save-fluxes", ranks=3 if shape[0] < 99 else 1)
    assert_sweeps_match(result, material, sides)


def test_tall_chunks_are_read_and_written_in_panels(cpu):
    shape = (2100, 2050)
    material = {"conductivity": np.add.outer(np.arange(1.0, 2101), np.arange(2050) % 7), "x0": 1}
    sides = {"south": ("dirichlet", np.arange(2050.0)), "north": ("neumann", 2)}
    stated = material_oracle.write(cpu.folder / "in.h5", {"x0": 1}, sides)
    with h5py.File(cpu.folder / "in.h5", "a") as file:
        file.create_dataset("conductivity", data=material["conductivity"], chunks=(shape[0], 32))
    result = cpu.result("jacobi --input in.h5 --sweeps 1 --save-fluxes", stated)["jacobi"]
    assert_sweeps_match(result, material, sides)


def test_single_precision(halogrid):
    rng = np.random.default_rng(3)
    material, sides = random_material(SHAPE, rng), random_sides(SHAPE, rng, "dnpp")
    result = run(halogrid, material, sides, "--sweeps 7 --save-fluxes --precision f32", ranks=3)
    assert_sweeps_match(result, material, sides, tolerance=1e-5)


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_converged_flow_is_that_of_a_direct_solve_and_balances(halogrid, ranks):
    rng = np.random.default_rng(4)
    material, sides = random_material(SHAPE, rng), random_sides(SHAPE, rng, "dnpp")
    result = run(halogrid, material, sides, "--tolerance 1e-11", ranks=ranks)
    u = material_oracle.solution(material, sides)
    assert_allclose(result["solution"], u, atol=1e-7)
    assert inflows_of(result) == pytest.approx(material_oracle.inflows(material, sides, u))
    produced = material["source"].sum() * material["dx"] * material["dy"]
    assert sum(inflows_of(result).values()) == pytest.approx(-produced)


@pytest.mark.parametrize("scale", [1, 1e-250, 1e250])
def test_layers_in_series_at_any_scale(cpu, scale):
    layers = np.array([1, 4, 0.5, 2, 8]) * scale
    material = {"conductivity": np.tile(layers, (3, 1)), "dx": 2, "dy": 5}
    result = run(cpu, material, FLOW, "--tolerance 1e-12")
    flow = 3 * 5 / np.sum(2 / layers)
    expected = dict(west=flow, east=-flow, south=0, north=0)
    assert inflows_of(result) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("kinds", ["dnnd", "ppdn", "pppp"])
def test_a_file_of_scalars(cpu, kinds):
    material = {"conductivity_x": 2, "conductivity_y": 0.3, "source": 1.5, "active": True}
    sides = random_sides(SHAPE, np.random.default_rng(5), kinds)
    result = run(cpu, material, sides, "--nx 17 --ny 11 --sweeps 5 --save-fluxes", ranks=3)
    assert_sweeps_match(result, material | {"x0": np.zeros(SHAPE)}, sides)


def test_what_an_obstacle_holds_does_not_matter(cpu):
    active = np.ones(SHAPE, bool)
    active[2:6, 0] = active[7, 3:9] = False
    material = {
        "conductivity": np.where(active, 2.0, np.nan),
        "x0": np.where(active, 3.0, np.nan),
        "active": active,
    }
    material["conductivity"][7, 4] = -9999
    sides = FLOW | {"west": ("neumann", 0.5)}
    result = run(cpu, material, sides, "--sweeps 3 --omega 0.5 --save-fluxes", ranks=3)
    assert_sweeps_match(result, material, sides)
    assert result["active"].dtype == bool
    assert result["inflow_west"] == 0.5 * (11 - 4)


def test_a_cell_with_no_open_face_is_active_and_zero(cpu):
    k = np.ones(SHAPE)
    k[4:7, 4:7] = 0
    k[5, 5] = 1
    result = run(cpu, {"conductivity": k, "x0": 7}, FLOW, "--sweeps 1 --omega 0.5")
    assert (result["active"][5, 5], result["solution"][5, 5]) == (True, 0)


def test_a_closed_box_is_the_dipole(cpu):
    source = oracle.builtin("dipole", SHAPE)[0]["rhs"]
    result = run(cpu, {"conductivity": 1, "source": source}, CLOSED, "--sweeps 30")
    dipole = cpu.result("jacobi --problem dipole --nx 17 --ny 11 --sweeps 30")["jacobi"]
    assert result["omega"] == 0.9
    assert_array_equal(result["solution"], dipole["solution"])
    assert not {"active", "inflow_west", "dx"} & set(dipole)


def test_options_win_over_attributes_and_sides_sets_the_rest(cpu):
    material = {"conductivity": np.ones(SHAPE), "dx": 0.25, "dy": 3}
    with h5py.File(save(cpu.folder / "in.h5", {"CONDUCTIVITY": np.ones(SHAPE)}), "a") as file:
        file.attrs.update(dx=-1, DY=[3])
        file["west"] = np.arange(11)
    options = "--dx 0.25 --west dirichlet:west --sides neumann:-2 --sweeps 3 --save-fluxes"
    result = cpu.result("jacobi --input in.h5", options)["jacobi"]
    sides = dict.fromkeys(EDGES, ("neumann", -2)) | {"west": ("dirichlet", np.arange(11))}
    assert (result["dx"], result["dy"]) == (0.25, 3)
    assert_sweeps_match(result, material, sides)


def test_the_summary_and_the_units(cpu):
    stated = material_oracle.write(cpu.folder / "in.h5", {"conductivity": 2}, FLOW)
    job = f"jacobi --input in.h5 --nx 4 --ny 3 --tolerance 1e-12 {stated}"
    printed = cpu.run(job, "--save-fluxes -o full.h5").stdout
    assert "inflow: west 1.5, east -1.5, south 0, north 0\n" in printed
    with h5py.File(cpu.folder / "full.h5") as file:
        assert file["jacobi/flux_x"].attrs["units"] == file["jacobi"].attrs["inflow_units"]
        assert file["jacobi/active"].attrs["units"] == "none"
    summary = json.loads(cpu.run(job, "--summary-only --json -o brief.h5").stdout)
    assert summary["jacobi"]["inflow_west"] == pytest.approx(1.5)
    with h5py.File(cpu.folder / "brief.h5") as file:
        assert "active" not in file["jacobi"]


def write_config(folder):
    save(folder / "in.h5", {"conductivity": np.ones(SHAPE), "river": np.arange(17.0)})
    (folder / "job.toml").write_text(
        '[jacobi]\ninput = "in.h5"\nsweeps = 4\ndx = 0.1\nsave_fluxes = true\n'
        'south = "dirichlet:river"\nnorth = "dirichlet:1"\nsides = "neumann:1e-3"\n'
    )


def test_a_config_and_the_stored_one(cpu):
    write_config(cpu.folder)
    first = cpu.result("--config job.toml")
    sides = dict.fromkeys(EDGES, ("neumann", 1e-3))
    sides |= {"south": ("dirichlet", np.arange(17.0)), "north": ("dirichlet", 1)}
    assert_sweeps_match(first["jacobi"], {"conductivity": np.ones(SHAPE), "dx": 0.1}, sides)
    assert 'east = "neumann:1e-3"\n' in first["config"]
    assert "dx = 0.1\ndy = 1\n" in first["config"]
    (cpu.folder / "again.toml").write_text(first["config"])
    assert_array_equal(
        cpu.result("--config again.toml")["jacobi"]["flux_y"], first["jacobi"]["flux_y"]
    )


@pytest.mark.parametrize(
    ("options", "conditions"),
    [
        ("--periodic x", ["south", "north"]),
        ("--periodic y", ["west", "east"]),
        ("--west dirichlet:1 --east dirichlet:0", list(EDGES)),
        ("--problem ones --nx 3", []),
    ],
)
def test_the_command_line_displaces_conditions(cpu, options, conditions):
    write_config(cpu.folder)
    config = cpu.result("--config job.toml jacobi", options)["config"]
    assert re.findall(r'(\w+) = "\w+:', config) == conditions


def test_the_recipe_in_the_manual(cpu, monkeypatch):
    section = (ROOT / "docs/problems.md").read_text().split("## Materials")[1]
    recipe, command = re.search(
        r"```python\n(.*?)```\s+```sh\nhalogrid (.*?)\n```", section, re.S
    ).groups()
    monkeypatch.chdir(cpu.folder)
    exec(recipe, {})
    cpu.run(command.replace("\\\n", ""))
    with h5py.File("rock-result.h5") as file:
        (group,) = (load(file[name]) for name in file if name != "ranks")
    assert group["converged"]
    assert sum(inflows_of(group).values()) == pytest.approx(0.5, rel=1e-4)


def test_the_inputs_of_the_shipped_configs_are_what_their_script_writes(tmp_path):
    runpy.run_path(shutil.copy(ROOT / "configs/make_inputs.py", tmp_path), run_name="__main__")
    written = sorted(tmp_path.glob("*.h5"))
    assert [path.name for path in written] == ["plate.h5", "seepage.h5"]
    for path in written:
        with h5py.File(path) as fresh, h5py.File(ROOT / "configs" / path.name) as shipped:
            np.testing.assert_equal(load(shipped), load(fresh))
