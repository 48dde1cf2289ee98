"""The XDMF file beside a result, as VTK's own reader sees it."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from harness import ROOT, read, save


def load(path):
    """Debian's VTK has no XDMF reader, so another interpreter reads it."""
    python = os.environ.get("HALOGRID_VTK_PYTHON") or pytest.skip("no HALOGRID_VTK_PYTHON")
    return json.loads(subprocess.check_output([python, ROOT / "tests/e2e/vtk_cells.py", path]))


def assert_shows(block, name, expected, dx=1.0, dy=1.0):
    """Each of VTK's cells must lie where the cell of its value does."""
    row, column = np.indices(expected.shape).reshape(2, -1)
    bounds = [column * dx, (column + 1) * dx, row * dy, (row + 1) * dy, 0 * row, 0 * row]
    np.testing.assert_allclose(block["bounds"], np.transpose(bounds))
    np.testing.assert_array_equal(block[name], expected.ravel())


@pytest.mark.parametrize("shape", [(7, 12), (12, 7), (1, 5), (5, 1)])
def test_orientation_spacing_and_obstacles(cpu, shape):
    active = np.ones(shape, bool)
    active[-1, -1] = False
    conductivity = np.random.default_rng(0).lognormal(size=shape)
    save(cpu.folder / "in.h5", dict(conductivity=conductivity, active=active, source=1.0 * active))
    options = "--dx 0.5 --dy 3 --west dirichlet:1 --sides neumann:0"
    solve = cpu.result("solve --input in.h5", options, ranks=2)["solve"]
    (grid,) = load(cpu.folder / "result.xdmf")
    assert_shows(grid, "solution", solve["solution"], 0.5, 3)
    assert_shows(grid, "active", active, 0.5, 3)


def test_each_field_is_a_block_of_its_own_type(cpu):
    result = cpu.result("jacobi --nx 6 --ny 4 --precision f32 axpby --size 8 stencil --nx 5 --ny 9")
    first, second = load(cpu.folder / "result.xdmf")
    assert_shows(first, "solution", result["jacobi"]["solution"])
    assert_shows(second, "grid", result["stencil"]["grid"])


@pytest.mark.parametrize("name", ["a b & <c> 'd\".h5", " ü.h5", "run.hdf5", "run"])
def test_any_name_opens_also_after_a_move(cpu, name):
    folder = cpu.folder / "made"
    folder.mkdir()
    cpu.run("solve --nx 6 --ny 4 -o", folder / name)
    moved = folder.rename(cpu.folder / "moved")
    (grid,) = load(moved / f"{name.removesuffix('.h5')}.xdmf")
    assert_shows(grid, "solution", read(moved / name)["solve"]["solution"])


def test_a_stopped_run_has_one(cpu):
    jacobi = cpu.result("jacobi --nx 6 --ny 4 --sweeps 1e13 --time-limit 2s", code=4)["jacobi"]
    assert_shows(load(cpu.folder / "result.xdmf")[0], "solution", jacobi["solution"])


def test_the_longest_side(cpu):
    save(cpu.folder / "in.h5", dict(conductivity=1.0, source=1.0))
    job = "jacobi --input in.h5 --ny 1 --dx 1.23456789012345e-11 --sides dirichlet:0 --sweeps 1"
    jacobi = cpu.result(job, "--nx 400000")["jacobi"]
    assert_shows(load(cpu.folder / "result.xdmf")[0], "solution", jacobi["solution"], jacobi["dx"])
    done = cpu.run(job, "--nx 400001 -o result.h5 --overwrite")
    assert "no XDMF" in done.stderr
    assert cpu.files() == ["in.h5", "result.h5"]


def test_goes_with_the_field(cpu):
    cpu.result("solve --nx 4")
    cpu.result("solve --nx 4 --summary-only")
    assert cpu.files() == ["result.h5"]


def test_leaves_a_users_own_file_alone(cpu):
    own = shutil.copy(__file__, cpu.folder / "run.xdmf")
    before = own.read_bytes()
    assert "left alone" in cpu.run("solve --nx 4 -o run.h5").stderr
    cpu.run("axpby --size 8 -o run.h5 --overwrite")
    assert own.read_bytes() == before


def test_leaves_that_of_another_result_alone(cpu):
    cpu.run("solve --nx 4 -o run.h5")
    cpu.run("axpby --size 8 -o run")
    assert cpu.files() == ["run", "run.h5", "run.xdmf"]
