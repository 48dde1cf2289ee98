"""When Jacobi stops, and what it then says."""

import numpy as np
import oracle
import pytest
from harness import save


def test_without_a_tolerance_nothing_is_called_converged(cpu):
    done = cpu.run("jacobi --nx 3 --ny 4 --sweeps 500 -o run.h5")
    assert "no tolerance was asked for" in done.stdout
    group = cpu.result("jacobi --nx 3 --ny 4 --sweeps 500")["jacobi"]
    assert (group["status"], group["converged"], group["iterations"]) == ("ok", False, 500)
    assert np.isnan(group["tolerance"])


def test_stops_at_the_first_check_within_the_tolerance(halogrid):
    system, _ = oracle.builtin("poisson", (30, 20))
    group = halogrid.result("jacobi --ny 30 --nx 20 --tolerance 1e-5 --check-every 70", ranks=2)[
        "jacobi"
    ]
    x, norms = oracle.jacobi(system, (30, 20), group["iterations"])
    assert norms[-1] <= 1e-5 * norms[0] < norms[-71]
    assert group["solution"] == pytest.approx(x, rel=1e-12)
    assert (group["status"], group["converged"], group["tolerance"]) == ("ok", True, 1e-5)


def test_long_stretches_between_checks(halogrid):
    group = halogrid.result("jacobi --nx 90 --ny 70 --sweeps 1501 --check-every 1e9")["jacobi"]
    x, _ = oracle.jacobi(oracle.builtin("poisson", (70, 90))[0], (70, 90), 1501)
    assert group["history"]["iteration"].tolist() == [0, 1501]
    assert group["solution"] == pytest.approx(x, rel=1e-12)


def test_zero_sweeps_save_the_start(halogrid):
    system = oracle.random_system("diagonals", (5, 6), np.random.default_rng(0))
    save(halogrid.folder / "in.h5", system)
    group = halogrid.result("jacobi --input in.h5 --sweeps 0")["jacobi"]
    assert np.array_equal(group["solution"], system["x0"])


@pytest.mark.parametrize(
    ("job", "status"),
    [
        ("--nx 50 --tolerance 1e-9 --sweeps 130", "not_converged"),
        ("--problem ones --nx 8 --tolerance 1e-6", "diverged"),
        ("--problem ones --nx 8 --sweeps 1e9", "diverged"),
        ("--nx 20 --omega 1.5 --sweeps 200", "diverged"),
        ("--nx 20 --omega 1.5 --tolerance 1e-6", "diverged"),
        ("--nx 20 --tolerance 1e-12 --precision f32", "stalled"),
        ("--nx 20 --ny 17 --tolerance 1e-30", "stalled"),
        ("--problem dipole --nx 10 --omega 1 --tolerance 1e-6", "stalled"),
    ],
)
def test_a_bad_verdict_is_exit_3_with_a_result(halogrid, job, status):
    group = halogrid.result("jacobi", job, code=3)["jacobi"]
    assert (group["status"], group["converged"]) == (status, False)
    assert "solution" in group


def test_later_workloads_run_after_a_bad_verdict(cpu):
    result = cpu.result(
        "jacobi --problem ones --nx 8 --tolerance 1e-3 axpby --size 64", code=3, ranks=2
    )
    assert result["axpby"]["status"] == "ok"


def test_a_closed_box_converges_by_default(cpu):
    assert cpu.result("jacobi --problem dipole --nx 10 --tolerance 1e-10")["jacobi"]["converged"]


def test_an_obstacle_leaves_a_box_closed_and_a_fixed_value_does_not(cpu):
    active = np.ones((7, 9))
    active[3, 4] = 0
    for name, reachable in [("obstacle", active), ("fixed", np.ones((7, 9)))]:
        system = {s: -active * oracle.neighbour(reachable, s, "") for s in oracle.NEIGHBOURS}
        system |= {"center": 1 - active - sum(system.values()), "rhs": 0.0}
        save(cpu.folder / f"{name}.h5", system)
    result = cpu.result(
        "jacobi --input obstacle.h5 --sweeps 1 jacobi --input fixed.h5 --sweeps 1", ranks=2
    )
    assert (result["jacobi"]["omega"], result["jacobi_2"]["omega"]) == (0.9, 1)


@pytest.mark.parametrize("precision", ["f64", "f32"])
def test_sources_that_cannot_balance_stall(cpu, precision):
    system, _ = oracle.builtin("dipole", (9, 12))
    system["rhs"][0, 0] = 1
    save(cpu.folder / "in.h5", system)
    group = cpu.result(f"jacobi --input in.h5 --tolerance 1e-6 --precision {precision}", code=3)
    assert group["jacobi"]["status"] == "stalled"


def test_a_residual_that_travels_before_it_falls_has_not_stalled(cpu):
    rhs = np.zeros((1, 3000))
    rhs[0, 0] = 1
    save(cpu.folder / "in.h5", dict(center=1, west=-1, east=0, south=0, north=0, rhs=rhs))
    group = cpu.result("jacobi --input in.h5 --tolerance 1e-9 --check-every 10")["jacobi"]
    assert group["iterations"] == 3000


def test_nor_has_one_that_winds_through_every_cell(cpu):
    system = {name: np.zeros((60, 60)) for name in [*oracle.NEIGHBOURS, "rhs"]}
    system["west"][0::2, 1:] = system["east"][1::2, :-1] = -1
    system["south"][1::2, -1] = system["south"][2::2, 0] = -1
    system["rhs"][0, 0] = 1
    save(cpu.folder / "in.h5", system | {"center": 1})
    assert cpu.result("jacobi --input in.h5 --tolerance 1e-9")["jacobi"]["iterations"] == 3600


@pytest.mark.parametrize(
    "absent", [["east"], ["east", "north"], ["west", "south"], oracle.NEIGHBOURS]
)
def test_uniform_coefficients_may_be_zero(halogrid, absent):
    system = oracle.random_system("unequal-sides", (9, 14), np.random.default_rng(4))
    system |= dict.fromkeys(absent, 0.0)
    save(halogrid.folder / "in.h5", system)
    x = halogrid.result("jacobi --input in.h5 --sweeps 12")["jacobi"]["solution"]
    assert x == pytest.approx(oracle.jacobi(system, (9, 14), 12)[0], abs=1e-13)


@pytest.mark.large
def test_a_rank_without_rows_does_not_time_out(cpu):
    job = "jacobi --nx 3e4 --ny 2 --sweeps 1e5 --check-every 1e9 --timeout 2s"
    assert cpu.result(job, ranks=3)["jacobi"]["iterations"] == 100_000


@pytest.mark.parametrize("kind", oracle.KINDS)
def test_a_stalled_f32_run_reports_its_true_residual(halogrid, kind):
    system = oracle.random_system(kind, (12, 17), np.random.default_rng(5))
    save(halogrid.folder / "in.h5", system)
    group = halogrid.result("jacobi --input in.h5 --precision f32 --tolerance 1e-12", code=3)[
        "jacobi"
    ]
    r = oracle.residual(system, group["solution"].astype(np.float64))
    assert group["relative_residual"] == pytest.approx(
        oracle.norm(r) / oracle.norm(system["rhs"]), rel=1e-5
    )


def test_with_zero_rhs_the_first_residual_is_the_reference(cpu):
    system = oracle.random_system("diagonals", (8, 9), np.random.default_rng(6)) | {"rhs": 0.0}
    save(cpu.folder / "in.h5", system)
    save(cpu.folder / "solved.h5", system | {"x0": 0.0})
    result = cpu.result("jacobi --input in.h5 --sweeps 9 jacobi --input solved.h5 --tolerance 1e-9")
    _, norms = oracle.jacobi(system, (8, 9), 9)
    assert result["jacobi"]["relative_residual"] == pytest.approx(norms[-1] / norms[0])
    assert (result["jacobi_2"]["iterations"], result["jacobi_2"]["relative_residual"]) == (0, 0)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_units_of_the_system_do_not_matter(cpu, scale):
    system = oracle.random_system("diagonals", (8, 9), np.random.default_rng(7))
    save(cpu.folder / "in.h5", {k: v if k == "x0" else v * scale for k, v in system.items()})
    _, norms = oracle.jacobi(system, (8, 9), 6)
    group = cpu.result("jacobi --input in.h5 --sweeps 6")["jacobi"]
    assert group["history"]["residual_norm"] / scale == pytest.approx(norms[[0, 6]])
