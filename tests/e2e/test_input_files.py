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
        stored(dtype="f4", chunks=(7, 9)),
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


def test_plain_arrays_behind_a_user_block_or_a_link_or_never_written(cpu):
    with h5py.File(cpu.folder / "data.h5", "w", userblock_size=1024) as file:
        file["values"] = RHS.astype("f4")
    with h5py.File(cpu.folder / "in.h5", "w", userblock_size=512) as file:
        file["rhs"] = h5py.ExternalLink("data.h5", "values")
        file.create_dataset("center", SHAPE, "f4", fillvalue=OTHERS["center"])
        for name in OTHERS.keys() - {"center"}:
            file[name] = np.full(SHAPE, OTHERS[name], "f8")
    assert_right(cpu)


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("shape", [(611, 997), (3, 300_007)])
def test_pieces_and_threads_give_the_bits_of_hdf5s_own_reading(halogrid, shape, precision):
    system = oracle.random_system("diagonals", shape, np.random.default_rng(1))

    def outcome(dtype, threads):
        save(
            halogrid.folder / "in.h5", {k: v.astype("f4").astype(dtype) for k, v in system.items()}
        )
        result = halogrid.result(JOB, "--precision", precision, env={"OMP_NUM_THREADS": threads})
        return result["jacobi"]["solution"], result["jacobi"]["history"]["residual_norm"]

    converted = outcome(">f8", "1")
    for dtype, threads in [("f4", "1"), ("f4", "4"), ("f8", "4")]:
        np.testing.assert_equal(outcome(dtype, threads), converted)


@pytest.mark.parametrize("row", [0, 45, 610])
def test_every_thread_finds_bad_values_and_leaks(cpu, row):
    system, _ = oracle.builtin("dipole", (611, 997))
    system["center"][row, 996] += 1
    save(cpu.folder / "in.h5", system)
    assert cpu.result(JOB)["jacobi"]["omega"] == 1
    system["rhs"][row, 996] = system["rhs"][610, 996] = np.nan
    save(cpu.folder / "in.h5", system)
    assert f"'rhs' is NaN at row {row}, column 996" in cpu.refusal(JOB)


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
