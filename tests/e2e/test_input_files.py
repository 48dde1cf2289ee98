"""The same system, stored in the ways that HDF5 allows."""

import h5py
import numpy as np
import oracle
import pytest
from harness import save

SHAPE = (40, 70)
JOB = "jacobi --input in.h5 --sweeps 9"
RHS = np.random.default_rng(0).integers(-9, 9, SHAPE)
OTHERS = dict(center=8, west=-1, east=-2, south=-3, north=-1, x0=5)


def linked(file, folder):
    save(folder / "data.h5", {"values": RHS})
    file["rhs"] = h5py.ExternalLink("data.h5", "values")


def virtual(file, folder):
    save(folder / "data.h5", {"values": RHS})
    layout = h5py.VirtualLayout(SHAPE, RHS.dtype)
    layout[:] = h5py.VirtualSource("data.h5", "values", SHAPE)
    file.create_virtual_dataset("rhs", layout)


def nested(file, folder):
    with h5py.File(folder / "middle.h5", "w") as middle:
        virtual(middle, folder)
    layout = h5py.VirtualLayout(SHAPE, RHS.dtype)
    # As if the folder had been copied here from another machine.
    layout[:] = h5py.VirtualSource("/elsewhere/middle.h5", "rhs", SHAPE)
    file.create_virtual_dataset("rhs", layout)


def raw(file, folder):
    file.create_dataset("rhs", data=RHS, external=str(folder / "data.h5"))


def stored(**how):
    return lambda file, folder: file.create_dataset("rhs", data=RHS, **how)


def write(folder, add_rhs, others=OTHERS):
    with h5py.File(save(folder / "in.h5", others), "a") as file:
        add_rhs(file, folder)


def assert_right(runner):
    x, _ = oracle.jacobi(OTHERS | {"rhs": RHS}, SHAPE, 9)
    assert np.array_equal(runner.result(JOB, ranks=2)["jacobi"]["solution"], x)


@pytest.mark.parametrize(
    "add_rhs",
    [
        stored(dtype="i1"),
        stored(dtype=">f4"),
        stored(chunks=(7, 9), compression="gzip"),
        linked,
        virtual,
        nested,
        raw,
    ],
)
def test_types_and_layouts(cpu, add_rhs):
    write(cpu.folder, add_rhs)
    assert_right(cpu)


def test_scalars_as_matlab_writes_them_and_capital_names(cpu):
    write(cpu.folder, stored(), {name.upper(): [[value]] for name, value in OTHERS.items()})
    assert_right(cpu)


def test_tall_chunks_are_read_in_panels(cpu):
    shape = (3000, 3100)
    rhs = np.add.outer(np.arange(shape[0]), 2.0 * np.arange(shape[1]))
    with h5py.File(save(cpu.folder / "in.h5", OTHERS | {"x0": 0}), "a") as file:
        file.create_dataset("rhs", data=rhs, chunks=(3000, 32), compression=1)
    assert np.array_equal(
        cpu.result("jacobi --input in.h5 --sweeps 1", ranks=2)["jacobi"]["solution"], rhs / 8
    )


def test_a_filter_that_hdf5_lacks_is_named(cpu):
    write(cpu.folder, stored(compression="lzf"))
    assert "filter 'lzf'" in cpu.refusal(JOB, env={"HDF5_PLUGIN_PATH": str(cpu.folder)})


def test_a_raw_file_that_is_cut_short_is_not_zeros(cpu):
    write(cpu.folder, raw)
    (cpu.folder / "data.h5").write_bytes(bytes(100))
    assert "cut short" in cpu.refusal(JOB)


@pytest.mark.parametrize("add_rhs", [virtual, nested])
def test_a_virtual_dataset_without_its_source_is_not_zeros(cpu, add_rhs):
    write(cpu.folder, add_rhs)
    save(cpu.folder / "data.h5", {"other": 1})
    assert "its source 'values' in data.h5 cannot be opened" in cpu.refusal(JOB)
    (cpu.folder / "data.h5").unlink()
    assert "data.h5 is missing" in cpu.refusal(JOB)


@pytest.mark.parametrize("add_rhs", [linked, virtual, nested, raw])
def test_a_file_behind_the_input_is_never_the_output(cpu, add_rhs):
    write(cpu.folder, add_rhs)
    assert "also the input" in cpu.refusal(JOB, "-o data.h5 --overwrite")
