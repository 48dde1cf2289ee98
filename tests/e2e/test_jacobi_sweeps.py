"""Seeded random systems of every kind and awkward shape, against NumPy and against each other.

All the cases run as workloads of one job, so that MPI and NCCL start once for each set-up.
"""

import itertools
import subprocess
from dataclasses import dataclass

import numpy as np
import oracle
import pytest
from conftest import BACKENDS
from harness import Runner, group_name, save

# Single cells and lines, fewer rows than ranks or than the halo is deep, primes, and grids that
# span several strips and chunks of the kernels.
SHAPES = [(1, 1), (1, 37), (41, 1), (2, 2), (3, 50), (7, 3), (23, 31), (59, 1103), (1301, 389)]
PERIODIC = ["", "x", "y", "xy"]


@dataclass
class Case:
    kind: str
    shape: tuple
    periodic: str
    precision: str
    omega: float
    sweeps: int
    check_every: int
    system: dict

    def __repr__(self):
        return str({key: value for key, value in vars(self).items() if key != "system"})

    def table(self, number):
        return f"""
            [[jacobi]]
            input = "{number}.h5"
            periodic = "{self.periodic or "none"}"
            precision = "{self.precision}"
            omega = {self.omega}
            sweeps = {self.sweeps}
            check-every = {self.check_every}
        """


def make_cases():
    rng = np.random.default_rng(2027)
    cases = []
    grids = itertools.product(oracle.KINDS, SHAPES, ["f64", "f32"])
    for kind, shape, precision in grids:
        for periodic in rng.choice(PERIODIC, 1 if shape[0] > 1000 else 2, replace=False):
            system = oracle.random_system(kind, shape, rng, periodic)
            omega = rng.choice([1, 0.8])
            sweeps = rng.choice([1, 4, 23, 47, 66], p=[0.05, 0.05, 0.3, 0.3, 0.3])
            check_every = rng.choice([1, 7, 33, 100], p=[0.1, 0.1, 0.3, 0.5])
            cases.append(Case(kind, shape, periodic, precision, omega, sweeps, check_every, system))
    return cases


@pytest.fixture(scope="module")
def cases():
    return make_cases()


@pytest.fixture(scope="module")
def run_cases(cases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    for number, case in enumerate(cases):
        save(folder / f"{number}.h5", case.system)
    (folder / "cases.toml").write_text("".join(c.table(n) for n, c in enumerate(cases)))

    def run(backend, ranks, options=""):
        quiet = [] if backend == "cpu" else ["--no-telemetry"]
        runner = Runner(folder, BACKENDS[backend] + quiet)
        result = runner.result("--config cases.toml", options, ranks=ranks)
        return [result[group_name("jacobi", number)] for number in range(len(cases))]

    return run


@pytest.fixture(scope="module")
def reference(run_cases):
    return run_cases("cpu", None)


def test_field_and_history_agree_with_numpy(cases, reference):
    for case, result in zip(cases, reference, strict=True):
        x, norms = oracle.jacobi(case.system, case.shape, case.sweeps, case.omega, case.periodic)
        error = 1e-13 if case.precision == "f64" else 3e-5
        scale = max(np.abs(x).max(), 1)
        checks = sorted({*range(0, case.sweeps, case.check_every), case.sweeps})
        assert result["solution"].dtype == {"f64": np.float64, "f32": np.float32}[case.precision]
        assert result["solution"].shape == case.shape
        assert np.abs(result["solution"] - x).max() <= error * scale, case
        assert result["history"]["iteration"].tolist() == checks, case
        allowed = error * scale * np.sqrt(x.size)
        assert result["history"]["residual_norm"] == pytest.approx(norms[checks], abs=allowed), case


def test_relative_residual_is_that_of_the_saved_solution_in_f64(cases, reference):
    for case, result in zip(cases, reference, strict=True):
        r = oracle.residual(case.system, result["solution"].astype(np.float64), case.periodic)
        expected = oracle.norm(r) / oracle.norm(case.system["rhs"])
        assert result["relative_residual"] == pytest.approx(expected, rel=1e-9, abs=2e-13), case


def test_the_kernel_follows_the_data(cases, reference):
    for case, result in zip(cases, reference, strict=True):
        if min(case.shape) > 3:
            assert result["kernel"] == oracle.KINDS[case.kind], case


def assert_same_bits(cases, results, reference):
    for case, result, expected in zip(cases, results, reference, strict=True):
        assert result["solution"].tobytes() == expected["solution"].tobytes(), case
        assert result["relative_residual"] == expected["relative_residual"], case
        for name, values in expected["history"].items():
            assert result["history"][name].tobytes() == values.tobytes(), case


def assert_jobs_match(jobs, gpu, cpu, ranks=None):
    results = [gpu.result(*jobs, ranks=ranks), cpu.result(*jobs)]
    groups = [[result[group_name("jacobi", i)] for i in range(len(jobs))] for result in results]
    assert_same_bits(jobs, *groups)


@pytest.mark.parametrize("ranks", [1, 2, 3, 4, 5])
def test_same_bits_for_any_rank_count(cases, run_cases, reference, ranks):
    assert_same_bits(cases, run_cases("cpu", ranks), reference)


def test_same_bits_with_halos_looped_through_mpi(cases, run_cases, reference):
    assert_same_bits(cases, run_cases("cpu", None, "--loopback-halos"), reference)


@pytest.mark.gpu
@pytest.mark.usefixtures("need_gpu")
@pytest.mark.parametrize(
    ("backend", "ranks"),
    [*(("nccl", ranks) for ranks in range(1, 6)), ("peer", 2), ("peer", 5), ("gpu-mpi", 3)],
)
def test_same_bits_on_gpus(cases, run_cases, reference, backend, ranks):
    assert_same_bits(cases, run_cases(backend, ranks), reference)


@pytest.mark.gpu
@pytest.mark.usefixtures("need_gpu")
def test_same_bits_with_halos_looped_through_nccl(cases, run_cases, reference):
    assert_same_bits(cases, run_cases("nccl", None, "--loopback-halos"), reference)


@pytest.mark.parametrize("kind", oracle.KINDS)
def test_same_field_for_any_depth_of_pass(halogrid, kind):
    save(halogrid.folder / "in.h5", oracle.random_system(kind, (45, 421), np.random.default_rng(1)))
    depths = range(1, 27)
    result = halogrid.result(
        *(f"jacobi --input in.h5 --sweeps 53 --check-every {d}" for d in depths)
    )
    fields = {result[group_name("jacobi", i)]["solution"].tobytes() for i in range(len(depths))}
    assert len(fields) == 1


@pytest.mark.gpu
@pytest.mark.usefixtures("need_gpu")
@pytest.mark.parametrize(
    ("backend", "ranks"), [("nccl", 1), ("nccl", 2), ("nccl", 4), ("peer", 3), ("gpu-mpi", 2)]
)
def test_large_grids_with_overlapped_exchange_match_the_cpu(cpu, backend, ranks):
    """Tall enough for edges and interior to run apart. In f32, `laplace` has subnormal values."""
    gpu = Runner(cpu.folder, BACKENDS[backend])
    rng = np.random.default_rng(3)
    jobs = ["jacobi --problem laplace --nx 3001 --ny 4099 --sweeps 230 --precision f32"]
    for kind, periodic in [("equal-sides", "y"), ("rhs", "x"), ("diagonals", "xy")]:
        save(gpu.folder / f"{kind}.h5", oracle.random_system(kind, (4099, 1013), rng, periodic))
        jobs.append(f"jacobi --input {kind}.h5 --periodic {periodic} --sweeps 123")
    assert_jobs_match(jobs, gpu, cpu, ranks)


@pytest.mark.gpu
@pytest.mark.parametrize("kind", oracle.KINDS)
def test_every_pipeline_kernel_matches_the_cpu(gpu, cpu, kind):
    """Too large for patches, with passes of many depths."""
    rng = np.random.default_rng(8)
    jobs = []
    for periodic, shape, omega in [
        ("", (3511, 1723), 1),
        ("xy", (70001, 37), 0.7),
        ("x", (23, 110003), 1),
    ]:
        save(gpu.folder / f"in{periodic}.h5", oracle.random_system(kind, shape, rng, periodic))
        jobs += [
            f"jacobi --input in{periodic}.h5 --periodic {periodic or 'none'} --omega {omega} "
            f"--precision {precision} --sweeps {sweeps} --check-every {every}"
            for precision, sweeps, every in [("f32", 69, 38), ("f64", 63, 34)]
        ]
    assert_jobs_match(jobs, gpu, cpu)


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["equal-sides", "unequal"])
def test_large_patches_match_the_cpu(gpu, cpu, kind):
    """On an A100 or H100, each grid fits into the registers at once, but not as small patches."""
    rng = np.random.default_rng(9)
    jobs = []
    for shape, periodic, omega in [
        ((1709, 1723), "", 1),
        ((1500, 1502), "xy", 0.8),
        ((11003, 201), "y", 1),
    ]:
        name = f"{len(jobs)}.h5"
        save(gpu.folder / name, oracle.random_system(kind, shape, rng, periodic))
        jobs.append(
            f"jacobi --input {name} --periodic {periodic or 'none'} --omega {omega} "
            "--precision f32 --sweeps 73 --check-every 40"
        )
    assert_jobs_match(jobs, gpu, cpu)


@pytest.mark.gpu
def test_large_patches_keep_the_rim_of_the_integer_stencil(gpu, cpu):
    job = "stencil --nx 1703 --ny 1801 --steps 43"
    assert np.array_equal(*(runner.result(job)["stencil"]["grid"] for runner in (gpu, cpu)))


@pytest.mark.gpu
def test_a_fixed_column_may_fall_anywhere_in_a_strip(gpu, cpu):
    """Each cell of a lane, and both sides of the first strip's end."""
    jobs = [
        f"jacobi --problem laplace --nx {nx} --ny 25013 --sweeps 35 --precision {precision}"
        for precision, widths in [("f32", range(342, 368, 5)), ("f64", [151, 152, 170, 171, 173])]
        for nx in widths
    ]
    assert_jobs_match(jobs, gpu, cpu)


@pytest.mark.gpu
@pytest.mark.usefixtures("need_gpu")
def test_peer_uses_nccl_between_hosts(cpu):
    if subprocess.run(["unshare", "--uts", "true"], capture_output=True, check=False).returncode:
        pytest.skip("ranks cannot be given host names of their own")
    job = "jacobi --problem laplace --nx 700 --ny 3001 --sweeps 130"
    rename = 'hostname "host-$((OMPI_COMM_WORLD_RANK / 2))" && exec "$@"'
    two_hosts = Runner(cpu.folder, BACKENDS["peer"], ("unshare", "--uts", "sh", "-c", rename, "sh"))
    result = two_hosts.result(job, ranks=4)
    assert result["ranks"]["host"].tolist() == [b"host-0", b"host-0", b"host-1", b"host-1"]
    assert_same_bits([job], [result["jacobi"]], [cpu.result(job)["jacobi"]])


def test_a_thin_grid_gets_a_thin_halo_that_travels_in_pieces(halogrid):
    shape = (5, 1_200_007)
    job = f"--transport mpi jacobi --problem laplace --ny 5 --nx {shape[1]} --sweeps 11"
    halogrid.options = [word for word in halogrid.options if word not in ("--transport", "nccl")]
    group = halogrid.result(job, ranks=2)["jacobi"]
    system, periodic = oracle.builtin("laplace", shape)
    assert (
        np.abs(group["solution"] - oracle.jacobi(system, shape, 11, 1, periodic)[0]).max() < 1e-14
    )
    assert group["sweeps_per_pass"] == 2
