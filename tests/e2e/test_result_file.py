import json
import shlex
import shutil
import socket
import subprocess
from datetime import datetime

import h5py
import numpy as np
import pytest
from harness import read

JOB = "axpby --size 1KiB --save-vectors jacobi --nx 11 --ny 7 --sweeps 250"


def test_layout(halogrid):
    result = halogrid.result(JOB, ranks=3, env={"SLURM_JOB_ID": "77"})
    assert result["format_version"] == 1
    assert result["job_id"] == "77"
    assert shlex.split(result["command_line"])[-3:] == ["-o", "result.h5", "--overwrite"]
    assert datetime.strptime(result["start_time"], "%Y-%m-%dT%H:%M:%S%z").year >= 2024
    assert all(result[name] for name in ("version", "commit", "mpi_version", "hdf5_version"))
    assert result["ranks"]["rank"].tolist() == [0, 1, 2]
    assert set(result["ranks"]["host"]) == {socket.gethostname().encode()}
    assert all(result["ranks"]["cores"])
    for column in ("gpu_name", "gpu_uuid", "gpu_pci_id"):
        assert all(result["ranks"][column]) == ("gpu" in halogrid.options)

    jacobi = result["jacobi"]
    assert jacobi["solution"].shape == (7, 11)
    assert jacobi["gcells_per_second"] == pytest.approx(77 * 250 / jacobi["seconds"] / 1e9)
    assert result["axpby"]["gbytes_per_second"].shape == (3,)

    with h5py.File(halogrid.folder / "result.h5") as file:
        names = []
        file.visit(names.append)
        datasets = [file[name] for name in names if isinstance(file[name], h5py.Dataset)]
        assert len(datasets) >= 10
        assert all(dataset.attrs["units"] for dataset in datasets)


@pytest.mark.skipif(not shutil.which("h5dump"), reason="no h5dump")
def test_h5dump_reads_it(cpu):
    cpu.result(JOB, ranks=2)
    dump = subprocess.run(
        ["h5dump", "result.h5"], cwd=cpu.folder, capture_output=True, text=True, check=True
    )
    assert 'DATASET "solution"' in dump.stdout


def test_summary_only(cpu):
    group = cpu.result("jacobi --nx 9 --summary-only")["jacobi"]
    assert "solution" not in group
    assert len(group["history"]["iteration"]) == 11


def test_json_is_one_object_that_matches_the_file(cpu):
    summary = json.loads(cpu.run(JOB, "devices --json -o run.h5", ranks=3).stdout)
    assert summary["output"] == "run.h5"
    assert len(summary["ranks"]) == 3
    with h5py.File(cpu.folder / "run.h5") as file:
        assert summary["jacobi"]["relative_residual"] == file["jacobi"].attrs["relative_residual"]
        assert summary["axpby"]["gbytes_per_second"] == file["axpby/gbytes_per_second"][:].tolist()
    assert summary["jacobi"]["tolerance"] is None


def test_default_names_never_collide(cpu):
    for _ in range(2):
        cpu.run("jacobi --nx 2", env={"SLURM_JOB_ID": "4711"})
    names = [path.name for path in cpu.folder.glob("*.h5")]
    assert len(names) == 2
    assert all(name.startswith("halogrid-4711-") for name in names)


def test_awkward_paths(cpu):
    folder = cpu.folder.joinpath("run 12:30", "é" * 100, "d" * 200)
    folder.mkdir(parents=True)
    cpu.run("jacobi --nx 2 -o", folder / "a:b.h5", ranks=2)
    assert [path.name for path in folder.iterdir()] == ["a:b.h5"]


def test_overwriting_through_a_link_keeps_the_link_and_the_mode(cpu):
    (cpu.folder / "real.h5").write_text("old")
    (cpu.folder / "real.h5").chmod(0o600)
    (cpu.folder / "result.h5").symlink_to("real.h5")
    (cpu.folder / "ahead.h5").symlink_to("new.h5")
    cpu.result("jacobi --nx 2")
    cpu.run("jacobi --nx 2 -o ahead.h5")
    assert h5py.is_hdf5(cpu.folder / "new.h5")
    assert (cpu.folder / "real.h5").stat().st_mode & 0o777 == 0o600
    assert (cpu.folder / "result.h5").is_symlink()
    assert h5py.is_hdf5(cpu.folder / "real.h5")


def test_wide_rows_are_written_in_pieces(halogrid):
    x = halogrid.result("jacobi --nx 600001 --ny 3 --sweeps 2", ranks=2)["jacobi"]["solution"]
    assert np.array_equal(x[:, 1:-1], np.tile([[7 / 16], [8 / 16], [7 / 16]], 599_999))


def test_a_reader_that_leaves_early_does_not_cost_the_result(cpu):
    with cpu.start("axpby --size 8 jacobi --nx 1000 -o run.h5") as job:
        assert job.stdout.readline().startswith("axpby")
        job.stdout.close()
        assert "cannot write to standard output" in job.stderr.read()
        assert job.wait() == 1
    assert read(cpu.folder / "run.h5")["complete"]
