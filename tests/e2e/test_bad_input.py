"""Each of these must give one message that names the cause, exit 2, and leave every file alone."""

import os
import resource
import subprocess

import h5py
import numpy as np
import oracle
import pytest
from harness import caps_address_space, environment, save

SHAPE = (6, 9)
# If this ran before the check, it would print a summary, which `refusal` rejects.
FIRST = "axpby --size 64"


def good_system():
    return oracle.random_system("diagonals", SHAPE, np.random.default_rng(0))


def with_value(name, value):
    values = good_system()[name]
    values[5, 7] = value
    return {name: values}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name a command"),
        ("jacobbi", "did you mean 'jacobi'"),
        ("jacobi --sweep 5", "did you mean '--sweeps'"),
        ("jacobi axpby --sweeps 5", "option of jacobi"),
        ("jacobi --sweeps", "--sweeps"),
        ("jacobi -o --json", "--output needs a value"),
        ("--output= axpby jacobi", "--output= needs a value"),
        ("jacobi -o=run.h5", "write -o FILE"),
        ("jacobi --sweeps 5 --sweeps 6", "more than once"),
        ("jacobi --sweeps -1", "--sweeps: '-1' is not a count"),
        ("jacobi --sweeps 1.5", "'1.5' is not a count"),
        ("jacobi --nx 0", "--nx: 0 is too small"),
        ("jacobi --nx 2^40", "--nx: 2^40 is too large"),
        ("jacobi --nx 2^27 --ny 2^30", "too large"),
        ("jacobi --check-every 0", "--check-every"),
        ("jacobi --omega 2", "--omega"),
        ("jacobi --tolerance nan", "--tolerance"),
        ("jacobi --tolerance 0", "--tolerance"),
        ("jacobi --problem heat", "poisson, laplace, dipole, ones"),
        ("jacobi --problem dipole --nx 1", "'center' is 0"),
        ("jacobi --problem poisson --input in.h5 --sweeps 1", "--problem cannot go with --input"),
        ("jacobi --periodic x", "--periodic needs --input"),
        ("jacobi --input in.h5", "needs --sweeps or --tolerance"),
        ("jacobi --precision f16", "f64, f32"),
        ("jacobi --transport nccl", "needs GPUs"),
        ("jacobi --gpu-map 0,,1", "--gpu-map"),
        ("jacobi --gpu-map 0,1,", "--gpu-map"),
        ("jacobi --gpu-map 0", "--device cpu"),
        ("jacobi --timeout soon", "--timeout"),
        ("jacobi --time-limit 1:30", "--time-limit"),
        ("jacobi --checkpoint-every 0", "--checkpoint-every"),
        ("jacobi --sweeps 1e9 --check-every 10", "a history is limited to 10000000"),
        ("jacobi --overwrite", "no effect without -o"),
        ("jacobi --share-gpus", "no effect with --device cpu"),
        ("jacobi --no-telemetry", "no effect with --device cpu"),
        ("solve --precision f32", "solve always works in f64"),
        ("stencil --precision f64", "this is for jacobi and axpby"),
        ("--precision f32 jacobi --precision f64", "every workload sets its own"),
        ("devices --time-limit 1h", "no effect on devices alone"),
        ("axpby --checkpoint-every 1m", "option of jacobi or solve or stencil"),
        ("axpby --size 12", "8 bytes"),
        ("axpby --size 4G", "512MiB or 4GB"),
        ("axpby --repetitions 0", "--repetitions"),
        ("axpby --alpha 1e300 --precision f32", "range of f32"),
        ("axpby --save-vectors --summary-only", "--summary-only"),
    ],
)
def test_bad_options(cpu, arguments, cause):
    assert cause in cpu.refusal(arguments)


def test_one_message_for_many_ranks(cpu):
    assert "unknown option '--bogus'" in cpu.refusal("jacobi --bogus", ranks=4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"north": None}, "no dataset 'north'"),
        ({"rhs": np.ones((9, 6))}, "'rhs' has shape (9, 6), but 'center' has shape (6, 9)"),
        ({"x0": np.ones(54)}, "'x0' has shape (54)"),
        ({"west": "text"}, "'west' must hold real numbers"),
        ({"east": np.ones(SHAPE, complex)}, "'east' must hold real numbers"),
        ({"east": h5py.SoftLink("/nowhere")}, "'east' cannot be opened"),
        (with_value("rhs", np.nan), "'rhs' is NaN at row 5, column 7"),
        (with_value("x0", -np.inf), "'x0' is -inf at row 5, column 7"),
        (with_value("center", 0), "'center' is 0 at row 5, column 7"),
        ({"RHS": 1.0}, "both 'RHS' and 'rhs'"),
        ({"south": np.nan}, "'south' is NaN"),
        (with_value("center", 1e-320), "out of the range of f64"),
        (dict.fromkeys(good_system(), 1.0), "--nx and --ny must give the size"),
        (dict.fromkeys(good_system(), np.ones((0, 4))), "no cells"),
    ],
)
def test_bad_systems(cpu, change, cause):
    system = {name: v for name, v in (good_system() | change).items() if v is not None}
    save(cpu.folder / "in.h5", system)
    assert cause in cpu.refusal(FIRST, "jacobi --input in.h5 --sweeps 1", ranks=3)


@pytest.mark.parametrize("scale", [1e60, 1e-60])
def test_a_system_beyond_f32(cpu, scale):
    save(cpu.folder / "in.h5", good_system() | {"rhs": scale})
    assert "use --precision f64" in cpu.refusal("jacobi --input in.h5 --sweeps 1 --precision f32")


def test_inputs_that_are_not_hdf5(cpu):
    whole = save(cpu.folder / "whole.h5", good_system()).read_bytes()
    (cpu.folder / "cut.h5").write_bytes(whole[: len(whole) // 2])
    (cpu.folder / "text.h5").write_text("center,west\n")
    os.mkfifo(cpu.folder / "pipe.h5")
    causes = {
        "absent.h5": "No such file",
        "cut.h5": "truncated",
        "text.h5": "not a readable HDF5 file",
        "pipe.h5": "not a file",
    }
    for name, cause in causes.items():
        message = cpu.refusal(FIRST, f"jacobi --input {name} --sweeps 1", ranks=2)
        assert name in message
        assert cause in message


def test_a_size_that_contradicts_the_file(cpu):
    save(cpu.folder / "in.h5", good_system())
    assert "nx = 9 and ny = 6" in cpu.refusal("jacobi --input in.h5 --sweeps 1 --nx 6")


@pytest.mark.parametrize(
    "job", ["jacobi --nx 2e6 --ny 2e6", "axpby --size 2TiB", "jacobi --input huge.h5 --sweeps 1"]
)
def test_too_large_for_memory(halogrid, job):
    with h5py.File(
        save(halogrid.folder / "huge.h5", dict.fromkeys(oracle.NEIGHBOURS, -1)), "a"
    ) as file:
        for name in ("center", "rhs"):
            file.create_dataset(name, (3_000_000, 2_000_000), "f8", chunks=(100, 100))
    assert "too large for memory" in halogrid.refusal(FIRST, job, ranks=2)


@caps_address_space
def test_too_large_for_a_memory_cap(cpu):
    done = subprocess.run(
        cpu.command("jacobi --nx 20000"),
        cwd=cpu.folder,
        env=environment(),
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
    )
    assert done.returncode == 2
    assert "too large for memory" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o old.h5", "--overwrite"),
        ("-o nowhere/run.h5", "No such file"),
        ("-o old.h5/run.h5", "Not a directory"),
        ("-o /proc/run.h5", "cannot write the output /proc/run.h5"),
        ("-o folder --overwrite", "not a regular file"),
        ("-o " + "x" * 300, "too long"),
        ("jacobi --input old.h5 --sweeps 1 -o folder/../old.h5 --overwrite", "also the input"),
    ],
)
def test_bad_outputs(cpu, arguments, cause):
    save(cpu.folder / "old.h5", good_system())
    (cpu.folder / "folder").mkdir()
    assert cause in cpu.refusal(FIRST, arguments, ranks=2)


def test_tasks_that_are_not_one_mpi_job(cpu):
    slurm = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    assert "--mpi=pmix" in cpu.refusal(FIRST, env=slurm)
    assert cpu.run(FIRST, env=slurm | {"SLURM_PROCID": "1"}, code=2).stderr == ""
    cpu.run(FIRST, env=slurm, ranks=1)
