"""The systems on which `solve` is timed, as five diagonals. `scale` multiplies their sides."""

import os
from functools import partial
from pathlib import Path

import h5py
import numpy as np

SIDE = 4096


def poisson(ny, nx, scale):
    ones = np.ones((round(ny * scale), round(nx * scale)))
    return from_faces(ones[:, 1:], ones[1:]) | {"center": 4 * ones, "rhs": ones}


def from_faces(along_x, along_y):
    """The four neighbours' coefficients, from the conductances of the inner faces."""
    return {
        "west": np.pad(-along_x, [(0, 0), (1, 0)]),
        "east": np.pad(-along_x, [(0, 0), (0, 1)]),
        "south": np.pad(-along_y, [(1, 0), (0, 0)]),
        "north": np.pad(-along_y, [(0, 1), (0, 0)]),
    }


def flow(k, aspect=1.0):
    """u is 1 on the west side and 0 on the east one. `aspect` is dy / dx."""
    with np.errstate(divide="ignore"):
        half = 0.5 / k
    terms = from_faces(aspect / (half[:, :-1] + half[:, 1:]), 1 / aspect / (half[:-1] + half[1:]))
    center, rhs = (k == 0) - sum(terms.values()), np.zeros(k.shape)
    rhs[:, 0] = aspect / half[:, 0]
    center[:, [0, -1]] += aspect / half[:, [0, -1]]
    return terms | {"center": center, "rhs": rhs}


def unit_square(scale):
    x = np.linspace(0, 1, round(SIDE * scale))
    return x[:, None], x


def smooth(scale):
    y, x = unit_square(scale)
    return flow(np.exp(3 * np.sin(14 * x + 1) * np.sin(9 * y + 2)))


def discs(inside, scale):
    """A lattice of 13.3 by 11.7 discs in a conductivity of 1."""
    y, x = unit_square(scale)
    return np.where(np.hypot(13.3 * x % 1 - 0.5, 11.7 * y % 1 - 0.5) < 0.3, inside, 1.0)


def maze(scale):
    """The discs are obstacles, and the flow winds around six walls of one cell."""
    k = discs(0.0, scale)
    side = len(k)
    columns = np.rint(np.arange(1, 12, 2) * side / 13.3).astype(int)
    k[side // 10 :, columns[::2]] = k[: -side // 10, columns[1::2]] = 0
    return flow(k)


def spe10(name, refinement, scale):
    with h5py.File(Path(os.environ["HALOGRID_SPE10"], f"{name}.h5")) as file:
        block = np.ones([max(1, round(refinement * scale))] * 2)
        return flow(np.kron(file["conductivity"], block), file.attrs["dy"] / file.attrs["dx"])


def rough(conductivity, scale):
    """Every cell has a random conductivity of its own."""
    return flow(conductivity(np.random.default_rng(1), [round(SIDE * scale)] * 2))


SPE10_REFINEMENTS = {"spe10-layer36": 32, "spe10-layer85": 32, "spe10-model1": 64}

PROBLEMS = {
    "poisson": partial(poisson, SIDE, SIDE),
    "odd": partial(poisson, 3001, 5003),
    "smooth": smooth,
    "islands": lambda scale: flow(discs(1e6, scale)),
    "maze": maze,
} | {
    name: partial(spe10, name, refinement)
    for name, refinement in SPE10_REFINEMENTS.items()
    if "HALOGRID_SPE10" in os.environ
}

# No grid of half as many rows and columns can represent these.
ROUGH_PROBLEMS = {
    "lognormal": partial(rough, lambda rng, shape: rng.lognormal(0, 2, shape)),
    "pores": partial(rough, lambda rng, shape: 1.0 * (rng.random(shape) > 0.3)),
    "grains": partial(rough, lambda rng, shape: np.where(rng.random(shape) < 0.45, 1e6, 1.0)),
}


def convection(speed, contrast, scale):
    """Upwind along x. One weak coupling gives the contrast."""
    west = np.full((int(SIDE * scale),) * 2, -1.0 - speed)
    west[7, 9] /= contrast
    return {"center": 3 - west, "west": west, "east": -1, "south": -1, "north": -1, "rhs": 1}


# These take the most memory.
HUNGRY_PROBLEMS = {
    "slow convection": partial(convection, 0.5, 1),
    "fast convection": partial(convection, 1e4, 1),
    "slow convection, a contrast of 1e9": partial(convection, 0.5, 1e9),
    "fast convection, a contrast of 1e9": partial(convection, 1e4, 1e9),
    "pores": ROUGH_PROBLEMS["pores"],
}


def write(path, terms):
    # A cell that the obstacles have cut off needs an equation too.
    terms["center"][terms["center"] == 0] = 1
    with h5py.File(path, "w") as file:
        file.update(terms)
