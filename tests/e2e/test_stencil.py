import numpy as np
import pytest
from conftest import BACKENDS
from harness import Runner, group_name


def stencil(shape, steps):
    grid = np.ones(shape, np.uint32)
    for _ in range(steps):
        grid[1:-1, 1:-1] += 1 + grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]
    return grid


def test_one_step_makes_every_inner_cell_6(halogrid):
    grid = halogrid.result("stencil --nx 8 --ny 8 --steps 1")["stencil"]["grid"]
    assert grid.dtype == np.uint32
    assert np.array_equal(grid, np.pad(np.full((6, 6), 6), 1, constant_values=1))


def assert_exact(halogrid, ranks):
    cases = [
        ((1, 1), 3),
        ((2, 9), 3),
        ((9, 2), 3),
        ((3, 3), 0),
        ((3, 40), 50),
        ((37, 1025), 703),
        ((3001, 2753), 43),
    ]
    jobs = [f"stencil --ny {ny} --nx {nx} --steps {steps}" for (ny, nx), steps in cases]
    result = halogrid.result(*jobs, ranks=ranks)
    for number, case in enumerate(cases):
        assert np.array_equal(result[group_name("stencil", number)]["grid"], stencil(*case)), case


@pytest.mark.parametrize("ranks", [1, 2, 4, 5])
def test_exact_against_numpy(halogrid, ranks):
    assert_exact(halogrid, ranks)


@pytest.mark.gpu
@pytest.mark.usefixtures("need_gpu")
@pytest.mark.parametrize(("backend", "ranks"), [("peer", 3), ("gpu-mpi", 2)])
def test_exact_over_the_other_transports(tmp_path, backend, ranks):
    assert_exact(Runner(tmp_path, BACKENDS[backend]), ranks)
