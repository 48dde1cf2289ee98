"""Inputs as netCDF-4, MATLAB and Fortran programs write them, and names that are nearly right."""

import h5py
import numpy as np
import pytest
from harness import save

NY, NX = 14, 23
RNG = np.random.default_rng(4)
CLEAN = {
    "conductivity": RNG.integers(1, 99, (NY, NX)) / 4,
    "active": np.arange(NY * NX).reshape(NY, NX) % 37 != 30,
    "river": np.arange(NY) / 8,
    "x0": 3.0,
}
CLEAN["source"] = RNG.integers(-3, 3, (NY, NX)) * CLEAN["active"]
JOB = "jacobi --input in.h5 --sweeps 9 --west dirichlet:river --sides neumann:0"


def netcdf(path, how="plain"):
    library = pytest.importorskip("netCDF4")
    with library.Dataset(path, "w") as file:
        file.dx = 0.5
        file.source = "a model"
        for axis, size in [("time", None), ("y", NY), ("x", NX)]:
            file.createDimension(axis, size)
        file.createVariable("x", "f8", "x")[:] = np.arange(NX)
        cells = ("time", "y", "x")
        kind, fill = {"plain": ("f4", None), "masked": ("f4", None), "packed": ("i2", -999)}[how]
        conductivity = file.createVariable("conductivity", kind, cells, zlib=True, fill_value=fill)
        if how == "packed":
            conductivity.scale_factor, conductivity.add_offset = 0.25, 10.0
        conductivity[0] = np.ma.array(
            CLEAN["conductivity"], mask=~CLEAN["active"] & (how != "plain")
        )
        file.createVariable("source", "i4", cells)[0] = CLEAN["source"]
        file.createVariable("active", "i1", ("y", "x"))[:] = CLEAN["active"]
        file.createVariable("river", "f8", ("time", "y"))[0] = CLEAN["river"]
        file.createVariable("x0", "f8")[...] = CLEAN["x0"]


def matlab(path):
    """As `save -v7.3` lays it out: a header, at least two axes, and no root attributes."""
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_group("#refs#")
        for name, values in (CLEAN | {"dx": 0.5}).items():
            kind = "u1" if name == "active" else "f8"
            matrix = np.reshape(values, (NY, 1)) if name == "river" else np.atleast_2d(values)
            dataset = file.create_dataset(name, data=matrix.astype(kind), compression="gzip")
            dataset.attrs["MATLAB_class"] = np.bytes_("logical" if kind == "u1" else "double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def fortran(path):
    """On a big-endian machine, with a(1, nx, ny), and -1 for .true."""
    with h5py.File(path, "w") as file:
        file.attrs["DX"] = np.array([0.5], ">f4")
        for name, values in (CLEAN | {"active": -CLEAN["active"].astype("i4")}).items():
            kind = ">f4" if np.asarray(values).dtype.kind == "f" else ">i4"
            file[name.upper()] = np.asarray(values, kind)[..., np.newaxis]


def with_unit_axes(path):
    save(
        path, {name: np.asarray(values)[None, None] for name, values in CLEAN.items()} | {"dx": 0.5}
    )


@pytest.mark.parametrize(
    "write",
    [
        netcdf,
        lambda path: netcdf(path, "masked"),
        lambda path: netcdf(path, "packed"),
        matlab,
        fortran,
        with_unit_axes,
    ],
)
def test_each_gives_the_clean_files_result(cpu, write):
    save(cpu.folder / "in.h5", CLEAN)
    clean = cpu.result(JOB, "--dx 0.5")["jacobi"]
    write(cpu.folder / "in.h5")
    found = cpu.result(JOB, ranks=2)["jacobi"]
    for name in ("solution", "history", "active", "inflow_west", "problem_hash"):
        np.testing.assert_equal(found[name], clean[name])


@pytest.mark.parametrize("how", ["masked", "packed"])
def test_a_missing_value_is_never_taken_for_a_number(cpu, how):
    netcdf(cpu.folder / "in.h5", how)
    with h5py.File(cpu.folder / "in.h5", "a") as file:
        file["active"][1, 7] = 1
    assert "'conductivity' is NaN at row 1, column 7" in cpu.refusal(JOB)


@pytest.mark.parametrize("kind", ["i1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_netcdfs_default_for_a_missing_value_of_any_type(cpu, kind):
    with pytest.importorskip("netCDF4").Dataset(cpu.folder / "in.h5", "w") as file:
        file.createDimension("n", 3)
        file.createVariable("conductivity", kind, ("n", "n"))[:2] = 1
    assert "is NaN at row 2, column 0" in cpu.refusal("solve --input in.h5 --sides dirichlet:0")


@pytest.mark.parametrize(
    ("values", "attribute", "cause"),
    [
        (np.float32([[1, 1e20]]), {"missing_value": 1e20}, "is NaN at row 0, column 1"),
        (np.int8([[1, -56]]), {"_Unsigned": "true"}, "'_Unsigned'"),
    ],
)
def test_attributes_that_change_a_values_meaning(cpu, values, attribute, cause):
    with h5py.File(save(cpu.folder / "in.h5", {"conductivity": 1, "source": values}), "a") as file:
        file["source"].attrs.update(attribute)
    assert cause in cpu.refusal("solve --input in.h5 --sides dirichlet:0")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("source", "sources"),
        ("source", "Source_Term"),
        ("source", "soruce"),
        ("active", "inactive"),
        ("x0", "x_0"),
        ("conductivity", "conductivty"),
    ],
)
def test_a_misspelt_dataset_is_named(cpu, right, wrong):
    save(cpu.folder / "in.h5", {wrong if name == right else name: v for name, v in CLEAN.items()})
    assert f"'{wrong}' would be ignored; rename it to '{right}'" in cpu.refusal(JOB)


@pytest.mark.parametrize(("right", "wrong"), [("center", "centre"), ("x0", "xo"), ("rhs", "rhs ")])
def test_a_misspelt_diagonal_is_named(cpu, right, wrong):
    terms = dict(center=4, west=-1, east=-1, south=-1, north=-1, rhs=np.ones((2, 3)), x0=1)
    save(cpu.folder / "in.h5", {wrong if name == right else name: v for name, v in terms.items()})
    assert f"'{wrong}' would be ignored" in cpu.refusal("solve --input in.h5")


@pytest.mark.parametrize("name", ["source", "d_x"])
def test_an_attribute_that_would_be_ignored_is_named(cpu, name):
    with h5py.File(
        save(cpu.folder / "in.h5", {"conductivity": CLEAN["conductivity"]}), "a"
    ) as file:
        file.attrs[name] = 1.0
    assert "make it a dataset" in cpu.refusal("solve --input in.h5 --sides dirichlet:0")


def test_other_datasets_may_be_there(cpu):
    others = dict.fromkeys(["x", "y", "porosity", "source_old", "dxy"], np.ones((NY, NX)))
    save(cpu.folder / "in.h5", CLEAN | others)
    assert cpu.result(JOB)["jacobi"]["iterations"] == 9


def test_a_transposed_array_or_several_times_are_named(cpu):
    save(cpu.folder / "in.h5", CLEAN | {"source": CLEAN["source"].T[None]})
    assert "'source' has shape (23, 14), but 'conductivity' has shape (14, 23)" in cpu.refusal(JOB)
    save(cpu.folder / "in.h5", CLEAN | {"source": [CLEAN["source"]] * 2})
    assert "'source' has shape (2, 14, 23)" in cpu.refusal(JOB)
