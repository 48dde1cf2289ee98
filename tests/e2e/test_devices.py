import json
import os
import shlex

import numpy as np
import oracle
import pytest
from harness import save

NO_GPUS = {"CUDA_VISIBLE_DEVICES": ""}


def test_help_has_examples_and_is_printed_once(bare):
    assert bare.run("--help", ranks=2).stdout.count("Examples:") == 1
    assert "--check-every" in bare.run("jacobi --help").stdout
    assert bare.run("--version").stdout.startswith("halogrid 0.")


def test_devices_lists_every_rank_and_writes_no_file(halogrid):
    lines = halogrid.run("devices", ranks=3).stdout.splitlines()
    assert [line.split(" on ")[0] for line in lines[::2]] == ["rank 0", "rank 1", "rank 2"]
    assert halogrid.snapshot() == {}


def test_without_a_gpu_auto_takes_the_cpu_and_says_so_once(bare):
    assert bare.run("axpby --size 64", ranks=2, env=NO_GPUS).stderr.count("running on the CPU") == 1


def test_without_a_gpu_asking_for_one_is_an_error(bare):
    assert "--device gpu" in bare.refusal("axpby --device gpu", ranks=2, env=NO_GPUS)


@pytest.mark.parametrize("ranks", [None, 2, 3])
def test_threads_never_outnumber_cores(cpu, ranks):
    done = cpu.run("devices --json", ranks=ranks, env={"OMP_NUM_THREADS": "4096"})
    threads = [rank["threads"] for rank in json.loads(done.stdout)["ranks"]]
    assert sum(threads) <= max(len(os.sched_getaffinity(0)), len(threads))


def test_pinned_threads_still_use_every_core(cpu):
    done = cpu.run("devices --json", env={"OMP_PROC_BIND": "true", "OMP_NUM_THREADS": "4096"})
    assert json.loads(done.stdout)["ranks"][0]["threads"] == len(os.sched_getaffinity(0))


@pytest.mark.large
def test_every_workload_runs_with_no_options(halogrid):
    result = halogrid.result("axpby jacobi stencil")
    assert (
        result["axpby"]["status"]
        == result["jacobi"]["status"]
        == result["stencil"]["status"]
        == "ok"
    )


@pytest.mark.parametrize(
    ("kind", "precision", "bytes_per_cell"),
    [
        ("equal-sides", "f32", 2 * 4),
        ("equal", "f64", 2 * 8),
        ("rhs", "f32", 2 * 4 + 8),
        ("diagonals", "f32", 2 * 4 + 6 * 8),
        ("diagonals", "f64", 2 * 8 + 6 * 8),
    ],
)
def test_memory_is_two_iterates_and_the_system(halogrid, kind, precision, bytes_per_cell):
    save(
        halogrid.folder / "in.h5", oracle.random_system(kind, (2003, 499), np.random.default_rng(0))
    )
    result = halogrid.result(f"jacobi --input in.h5 --sweeps 40 --precision {precision}", ranks=2)
    assert 1 <= result["jacobi"]["device_bytes"].sum() / (2003 * 499 * bytes_per_cell) <= 1.1


@pytest.mark.gpu
@pytest.mark.usefixtures("need_gpu")
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "ranks 0, 1 on"),
        ("--gpu-map 0,0", "would share GPU 0"),
        ("--gpu-map 0", "rank 1 gets no GPU"),
        ("--gpu-map 0,3", "GPU 3 to rank 1"),
    ],
)
def test_bad_maps(bare, options, cause):
    assert cause in bare.refusal("devices", options, ranks=2, env={"CUDA_VISIBLE_DEVICES": "0"})


@pytest.mark.gpu
def test_a_stale_local_id_from_slurm_does_not_matter(gpu):
    result = gpu.result("devices --gpu-map 0,0", ranks=2, env={"SLURM_LOCALID": "7"})
    assert result["ranks"]["gpu_index"].tolist() == [0, 0]


@pytest.mark.gpu
def test_gpus_on_some_ranks_only(gpu):
    blind = gpu.command("devices")
    message = gpu.refusal("devices : -np 1 env CUDA_VISIBLE_DEVICES=", shlex.join(blind), ranks=1)
    assert "1 of 2 ranks see no GPU, the first being rank 1" in message
