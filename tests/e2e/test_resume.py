"""--resume: from a stop, a checkpoint or a finished run, and what it refuses."""

import json
import os
import random
import re
import signal

import h5py
import hard_problems
import material_oracle
import numpy as np
import oracle
import pytest
from conftest import BACKENDS
from harness import Runner, read, save, wait_until

SHAPE = (61, 83)


def write_system(folder, kind="diagonals", **changes):
    system = oracle.random_system(kind, SHAPE, np.random.default_rng(3)) | changes
    save(folder / "in.h5", system)
    return system


def assert_same_run(one, other):
    for name in ("solution", "history", "iterations", "relative_residual", "status"):
        np.testing.assert_equal(one[name], other[name])


def stop_at_a_checkpoint(runner, arguments, ranks):
    """Leaves that checkpoint as early.h5, and the stopped run as run.h5."""
    with runner.start(arguments, "--checkpoint-every 0.01s -o run.h5", ranks=ranks) as job:
        wait_until((runner.folder / "run.h5").exists)
        (runner.folder / "early.h5").write_bytes((runner.folder / "run.h5").read_bytes())
        os.kill(job.rank_pid(0), signal.SIGUSR1)
        job.finish(4)


@pytest.mark.parametrize("check_every", [1, 100, 100_003])
def test_jacobi_has_the_bits_of_an_unbroken_run(halogrid, check_every):
    work = f"jacobi --problem laplace --nx 411 --ny 397 --check-every {check_every}"
    stop_at_a_checkpoint(halogrid, f"{work} --sweeps {10**7 * check_every}", ranks=2)
    total = f"--sweeps {read(halogrid.folder / 'run.h5')['jacobi']['iterations'] + 150}"
    whole = halogrid.result(work, total)["jacobi"]
    for name, ranks in [("early.h5", None), ("run.h5", 3)]:
        resumed = halogrid.result(f"--resume {name} jacobi {total}", ranks=ranks)["jacobi"]
        assert_same_run(resumed, whole)


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("kind", oracle.KINDS)
def test_a_finished_run_goes_on_to_a_new_total(cpu, kind, precision):
    write_system(cpu.folder, kind)
    work = f"jacobi --input in.h5 --check-every 10 --precision {precision}"
    cpu.run(work, "--sweeps 17 -o run.h5", ranks=2)
    cpu.run("--resume run.h5 jacobi --sweeps 45", ranks=3)
    assert_same_run(
        read(cpu.folder / "run.h5")["jacobi"], cpu.result(work, "--sweeps 45")["jacobi"]
    )


@pytest.mark.gpu
def test_from_one_device_to_the_other_and_back(gpu, cpu):
    write_system(cpu.folder)
    work = "jacobi --input in.h5 --check-every 10"
    gpu.run("axpby --size 1KiB", work, "--sweeps 17 -o run.h5", ranks=2)
    cpu.run("--resume run.h5 jacobi --sweeps 33", ranks=3)
    bare = Runner(cpu.folder, [])
    result = bare.result("--resume run.h5 --device gpu jacobi --sweeps 55")
    assert 'transport = "nccl"' in result["config"]
    assert "joules" in result["axpby"]["telemetry"]
    assert_same_run(result["jacobi"], cpu.result(work, "--sweeps 55")["jacobi"])


@pytest.mark.gpu
@pytest.mark.parametrize("backend", ["nccl", "peer", "gpu-mpi"])
def test_checkpoints_amid_overlapped_exchanges_change_nothing(cpu, need_gpu, backend):
    gpu = Runner(cpu.folder, BACKENDS[backend])
    work = "jacobi --problem laplace --nx 3000 --ny 4000 --sweeps 2000 --check-every 777"
    paused = gpu.result(work, "--checkpoint-every 0.001s", ranks=2)["jacobi"]
    assert_same_run(paused, gpu.result(work)["jacobi"])


def test_the_reference_and_the_stall_are_those_of_an_unbroken_run(cpu):
    write_system(cpu.folder, rhs=0.0)
    for work, code in [
        ("jacobi --input in.h5 --check-every 3 --tolerance 1e-9", 0),
        ("jacobi --nx 30 --precision f32 --tolerance 1e-12", 3),
    ]:
        whole = cpu.result(work, code=code)["jacobi"]
        cpu.result(work, f"--sweeps {whole['iterations'] * 9 // 10}", code=3)
        resumed = cpu.result("--resume result.h5 jacobi --sweeps 1e9", code=code)["jacobi"]
        assert_same_run(resumed, whole)


def test_the_stencil_goes_on(halogrid):
    stop_at_a_checkpoint(halogrid, "stencil --nx 411 --ny 397 --steps 1e12", ranks=2)
    total = f"--steps {read(halogrid.folder / 'run.h5')['stencil']['steps'] + 33}"
    whole = halogrid.result("stencil --nx 411 --ny 397", total)["stencil"]["grid"]
    for name in ("early.h5", "run.h5"):
        resumed = halogrid.result(f"--resume {name} stencil {total}", ranks=3)["stencil"]
        assert np.array_equal(resumed["grid"], whole)


@pytest.mark.parametrize("problem", ["poisson", "dipole", "material"])
def test_solve_goes_on_from_the_saved_solution(halogrid, problem):
    work = f"solve --problem {problem} --nx 300 --ny 200"
    if problem == "material":
        material = hard_problems.MATERIALS["grains"](np.random.default_rng(1), SHAPE)
        sides = material_oracle.write(halogrid.folder / "in.h5", material, hard_problems.FLOW)
        work = f"solve --input in.h5 --save-fluxes {sides}"
    whole = halogrid.result(work, "--checkpoint-every 0.0001s")["solve"]
    early = halogrid.result(work, "--max-iterations 3", ranks=2, code=3)["solve"]
    resumed = halogrid.result("--resume result.h5 solve --max-iterations 999", ranks=3)["solve"]
    assert resumed["converged"]
    norms = resumed["history"]["residual_norm"]
    assert norms[:4] == pytest.approx(early["history"]["residual_norm"], rel=1e-6)
    assert resumed["solution"] == pytest.approx(
        whole["solution"], abs=1e-5 * np.ptp(whole["solution"])
    )
    assert resumed.get("inflow_west") == pytest.approx(whole.get("inflow_west"), rel=1e-5)


@pytest.mark.large
def test_solve_stops_and_makes_checkpoints(cpu):
    work = "solve --nx 3000 --summary-only"
    stop_at_a_checkpoint(cpu, work, ranks=2)
    system, _ = oracle.builtin("poisson", (3000, 3000))
    for name in ("early.h5", "run.h5"):
        group = read(cpu.folder / name)["solve"]
        norm = oracle.norm(oracle.residual(system, group["solution"]))
        assert group["relative_residual"] == pytest.approx(norm / 3000, rel=1e-3)
        resumed = cpu.result(f"--resume {name}")["solve"]
        assert resumed["converged"]
        assert "solution" not in resumed


def test_finished_workloads_are_kept_and_need_no_input(cpu):
    write_system(cpu.folder)
    first = cpu.result(
        "axpby --size 1KiB --save-vectors jacobi --input in.h5 --sweeps 1 --tolerance 1e-9",
        "jacobi --nx 99 --sweeps 1e12 stencil --nx 5 --time-limit 4s",
        ranks=2,
        code=4,
    )
    (cpu.folder / "in.h5").unlink()
    config = first["config"].replace("1000000000000", str(first["jacobi_2"]["iterations"]))
    (cpu.folder / "shorter.toml").write_text(config)
    done = cpu.run("--resume result.h5 --config shorter.toml --json", code=3)
    result = read(cpu.folder / "result.h5")
    assert (result["complete"], result["stencil"]["status"]) == (True, "ok")
    for name in ("axpby", "jacobi"):
        assert len(result[name].pop("ranks")) == 2
        np.testing.assert_equal(result[name], first[name])
    rates = json.loads(done.stdout)["axpby"]["gbytes_per_second"]
    assert rates == first["axpby"]["gbytes_per_second"].tolist()


def test_the_same_command_again_has_nothing_to_do(cpu):
    write_system(cpu.folder)
    save(cpu.folder / "rock.h5", {"conductivity": np.ones(SHAPE)})
    work = (
        "axpby --size 1KiB jacobi --input in.h5 --sweeps 1e1 "
        "solve --input rock.h5 --west dirichlet:1 --sides dirichlet:0 --precision f64"
    )
    cpu.run(work, "-o run.h5")
    before = cpu.snapshot()
    assert cpu.run(work, "--resume run.h5").stdout.count("finished earlier") == 3
    assert cpu.snapshot() == before
    cpu.run("--resume run.h5 -o copy.h5 stencil --nx 4")
    assert read(cpu.folder / "copy.h5").keys() >= {"axpby", "jacobi", "solve", "stencil"}
    assert (cpu.folder / "run.h5").read_bytes() == before[cpu.folder / "run.h5"]


def test_a_stop_before_the_work_loses_neither_the_state_nor_the_new_total(cpu):
    cpu.result("jacobi --nx 9 --sweeps 5")
    result = cpu.result("--resume result.h5 jacobi --sweeps 8 --time-limit 0.001s", code=4)
    assert (result["jacobi"]["iterations"], result["complete"]) == (5, False)
    assert cpu.result("--resume result.h5")["jacobi"]["iterations"] == 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("jacobi --problem poisson --nx 83 --ny 61", "another problem"),
        ("jacobi --periodic x", "another problem"),
        ("stencil --nx 6", "another problem"),
        ("jacobi --sweeps 4", "has made 5 sweeps already"),
        ("stencil --steps 4", "has made 1000 steps already"),
        ("--precision f32", "would replace the finished jacobi"),
        ("jacobi --omega 1.9 --sweeps 99", "would replace the finished jacobi"),
        ("--summary-only stencil --steps 2000", "would replace the finished stencil"),
        ("poseidon --offset 7", "would replace the finished poseidon"),
        ("-o in.h5 --overwrite", "also the input"),
    ],
)
def test_other_work_is_refused(cpu, arguments, cause):
    write_system(cpu.folder)
    cpu.run("jacobi --input in.h5 --sweeps 5 stencil --nx 5 poseidon --hashes 2 -o run.h5")
    assert cause in cpu.refusal("--resume run.h5", arguments, ranks=2)


def test_the_hash_follows_the_values_and_not_their_storage(cpu):
    system = write_system(cpu.folder)
    cpu.run("jacobi --input in.h5 --sweeps 5 -o run.h5", ranks=3)
    with h5py.File(cpu.folder / "in.h5", "w") as file:
        for name, values in system.items():
            file.create_dataset(name, data=values, chunks=(9, 7), dtype=">f8")
    cpu.run("--resume run.h5 jacobi --sweeps 6")
    with h5py.File(cpu.folder / "in.h5", "a") as file:
        file["north"][30, 40] = np.nextafter(system["north"][30, 40], 9)
    assert "another problem" in cpu.refusal("--resume run.h5 jacobi --sweeps 7")


def test_files_that_cannot_be_resumed(cpu):
    write_system(cpu.folder)
    cpu.run("jacobi --nx 9 --summary-only -o summary.h5")
    cpu.run("jacobi --nx 9 -o newer.h5")
    (cpu.folder / "cut.h5").write_bytes((cpu.folder / "newer.h5").read_bytes()[:-100])
    with h5py.File(cpu.folder / "newer.h5", "a") as file:
        file.attrs["format_version"] = 2
    causes = {
        "absent.h5": "No such file",
        "in.h5": "not a result of halogrid",
        "cut.h5": "truncated",
        "newer.h5": "has format 2",
        "summary.h5": "--summary-only",
    }
    for name, cause in causes.items():
        assert cause in cpu.refusal(f"--resume {name} jacobi --sweeps 2000", ranks=2)


def test_a_wrong_bit_is_found_anywhere(cpu):
    cpu.run("axpby --size 64KiB --save-vectors jacobi --nx 99 --sweeps 777 -o run.h5")
    whole = (cpu.folder / "run.h5").read_bytes()
    with h5py.File(cpu.folder / "run.h5") as file:
        names = ["jacobi/solution", "jacobi/history/residual_norm", "axpby/y"]
        places = [file[name].id.get_offset() + 16 for name in names]
    # HDF5's heaps of text, and its objects' headers.
    rng = random.Random(1)
    for mark, reach in [(b"GCOL", 400), (b"OHDR", 60)]:
        starts = [found.start() for found in re.finditer(mark, whole)]
        places += [rng.choice(starts) + rng.randrange(reach) for _ in range(12)]
    for place in places:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << rng.randrange(8)
        (cpu.folder / "run.h5").write_bytes(damaged)
        message = cpu.refusal("--resume run.h5 jacobi --sweeps 999")
        assert "run.h5 is damaged" in message or "not a readable HDF5 file" in message


def test_a_users_notes_are_no_damage(cpu):
    cpu.result("stencil --nx 9 jacobi --nx 9 --sweeps 5")
    with h5py.File(cpu.folder / "result.h5", "a") as file:
        file["stencil"].attrs["note"] = "mine"
    assert cpu.result("--resume result.h5 jacobi --sweeps 6")["stencil"]["note"] == "mine"
