"""The XDMF file beside a result, as VTK's own reader sees it."""

import shutil

import numpy as np
import pytest
from harness import need_viewer, read, save

xdmf = need_viewer("vtkmodules.vtkIOXdmf2")
to_numpy = need_viewer("vtkmodules.util.numpy_support").vtk_to_numpy
need_viewer("vtkmodules.vtkCommonDataModel")


def load(path):
    reader = xdmf.vtkXdmfReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutputDataObject(0)


def assert_shows(grid, name, expected, dx=1.0, dy=1.0):
    """Each of VTK's cells must lie where the cell of its value does."""
    ny, nx = expected.shape
    assert grid.GetBounds() == pytest.approx((0, nx * dx, 0, ny * dy, 0, 0))
    values = to_numpy(grid.GetCellData().GetArray(name))
    assert len(values) == nx * ny
    for cell, value in enumerate(values):
        west, east, south, north = grid.GetCell(cell).GetBounds()[:4]
        assert (east - west, north - south) == pytest.approx((dx, dy))
        assert value == expected[round(south / dy), round(west / dx)]


@pytest.mark.parametrize("shape", [(7, 12), (12, 7), (1, 5), (5, 1)])
def test_orientation_spacing_and_obstacles(cpu, shape):
    active = np.ones(shape, bool)
    active[-1, -1] = False
    conductivity = np.random.default_rng(0).lognormal(size=shape)
    save(cpu.folder / "in.h5", dict(conductivity=conductivity, active=active, source=1.0 * active))
    options = "--dx 0.5 --dy 3 --west dirichlet:1 --sides neumann:0"
    solve = cpu.result("solve --input in.h5", options, ranks=2)["solve"]
    grid = load(cpu.folder / "result.xdmf")
    assert_shows(grid, "solution", solve["solution"], 0.5, 3)
    assert_shows(grid, "active", active, 0.5, 3)


def test_each_field_is_a_block_of_its_own_type(cpu):
    result = cpu.result("jacobi --nx 6 --ny 4 --precision f32 axpby --size 8 stencil --nx 5 --ny 9")
    blocks = load(cpu.folder / "result.xdmf")
    assert blocks.GetNumberOfBlocks() == 2
    assert_shows(blocks.GetBlock(0), "solution", result["jacobi"]["solution"])
    assert_shows(blocks.GetBlock(1), "grid", result["stencil"]["grid"])


@pytest.mark.parametrize("name", ["a b & <c> 'd\".h5", " ü.h5", "run.hdf5", "run"])
def test_any_name_opens_also_after_a_move(cpu, name):
    folder = cpu.folder / "made"
    folder.mkdir()
    cpu.run("solve --nx 6 --ny 4 -o", folder / name)
    moved = folder.rename(cpu.folder / "moved")
    grid = load(moved / f"{name.removesuffix('.h5')}.xdmf")
    assert_shows(grid, "solution", read(moved / name)["solve"]["solution"])


def test_a_stopped_run_has_one(cpu):
    jacobi = cpu.result("jacobi --nx 6 --ny 4 --sweeps 1e13 --time-limit 2s", code=4)["jacobi"]
    assert_shows(load(cpu.folder / "result.xdmf"), "solution", jacobi["solution"])


def test_the_longest_side(cpu):
    cpu.result("jacobi --nx 400000 --ny 1 --sweeps 1")
    assert load(cpu.folder / "result.xdmf").GetNumberOfCells() == 400_000
    done = cpu.run("jacobi --nx 400001 --ny 1 --sweeps 1 -o result.h5 --overwrite")
    assert "no XDMF" in done.stderr
    assert cpu.files() == ["result.h5"]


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
