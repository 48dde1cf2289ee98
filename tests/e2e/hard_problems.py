"""Seeded problems of the kinds that multigrid finds hard. None is square or symmetric in shape."""

import material_oracle
import numpy as np
import oracle

CLOSED = dict.fromkeys(oracle.NEIGHBOURS, ("neumann", 0))
FLOW = CLOSED | {"west": ("dirichlet", 1.0), "east": ("dirichlet", 0.0)}


def blocks(rng, shape, size):
    """Uniform random numbers, each of which fills a square."""
    coarse = rng.random([n // size + 1 for n in shape])
    return coarse.repeat(size, 0).repeat(size, 1)[: shape[0], : shape[1]]


def walls(rng, shape):
    """One cell thick, and open at alternate ends."""
    k = np.ones(shape)
    for number, column in enumerate(
        np.sort(rng.choice(np.arange(2, shape[1] - 2, 3), 12, replace=False))
    ):
        k[np.s_[3:] if number % 2 else np.s_[:-3], column] = 0
    return k


def chambers(rng, shape):
    """Seals of one cell between well conducting rooms."""
    k = np.ones(shape)
    k[rng.choice(shape[0], 6)] = k[:, rng.choice(shape[1], 9)] = 1e-8
    return k


def crossed(rng, shape):
    strong_in_x = blocks(rng, shape, 23) < 0.5
    return {
        "conductivity_x": np.where(strong_in_x, 1e4, 1.0),
        "conductivity_y": np.where(strong_in_x, 1.0, 1e4),
    }


MATERIALS = {
    "lognormal": lambda rng, shape: {"conductivity": rng.lognormal(0, 2, shape)},
    "contrast": lambda rng, shape: {"conductivity": 1e8 ** rng.random(shape)},
    "blocks": lambda rng, shape: {"conductivity": 1e-8 ** blocks(rng, shape, 7)},
    "grains": lambda rng, shape: {"conductivity": np.where(rng.random(shape) < 0.45, 1e8, 1.0)},
    "islands": lambda rng, shape: {"conductivity": np.where(blocks(rng, shape, 5) < 0.2, 1e8, 1.0)},
    "specks": lambda rng, shape: {"conductivity": np.where(rng.random(shape) < 0.05, 1e7, 1.0)},
    "chambers": lambda rng, shape: {"conductivity": chambers(rng, shape)},
    "strong-x": lambda rng, shape: {"conductivity": rng.lognormal(size=shape), "dy": 100.0},
    "strong-y": lambda rng, shape: {"conductivity": rng.lognormal(size=shape), "dx": 100.0},
    "crossed": crossed,
    "walls": lambda rng, shape: {"conductivity": walls(rng, shape)},
    "pockets": lambda rng, shape: {"conductivity": 1.0, "active": rng.random(shape) > 0.3},
}


def diagonals(material, sides):
    terms = material_oracle.system(material, sides)
    return {name: values for name, values in terms.items() if name != "x0"}


def upwind(shape, peclet, swirling, rng):
    """Convection and diffusion with x = 0 beyond the grid. `peclet` is that of a cell."""
    y, x = np.pi * np.mgrid[0 : 1 : shape[0] * 1j, 0 : 1 : shape[1] * 1j]
    u, v = (
        (np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)) if swirling else (0.8 + 0 * x, -0.6 + 0 * y)
    )
    winds = {"west": u, "east": -u, "south": v, "north": -v}
    system = {side: -1 - peclet * np.maximum(wind, 0) for side, wind in winds.items()}
    return system | {"center": -sum(system.values()), "rhs": rng.normal(1, 1, shape)}


def with_fixed_cells(system, fixed, values):
    """Identity rows, to which their neighbours still couple."""
    row = dict.fromkeys(oracle.NEIGHBOURS, 0.0) | {"center": 1.0, "rhs": values}
    return {name: np.where(fixed, row[name], terms) for name, terms in system.items()}
