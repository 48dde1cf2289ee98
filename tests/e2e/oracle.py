"""Five-point systems and Jacobi in plain NumPy, written from the manual's definitions."""

import numpy as np

NEIGHBOURS = {"west": (1, 1), "east": (-1, 1), "south": (1, 0), "north": (-1, 0)}


def neighbour(x, side, periodic):
    shift, axis = NEIGHBOURS[side]
    shifted = np.roll(x, shift, axis)
    if "yx"[axis] not in periodic:
        np.moveaxis(shifted, axis, 0)[0 if shift == 1 else -1] = 0
    return shifted


def residual(system, x, periodic=""):
    product = system["center"] * x
    for side in NEIGHBOURS:
        product = product + system[side] * neighbour(x, side, periodic)
    return system["rhs"] - product


def norm(values):
    return np.sqrt(np.sum(np.square(values)))


def jacobi(system, shape, sweeps, omega=1.0, periodic=""):
    """Returns the last iterate, and the residual's norm after 0, 1, ... sweeps."""
    x = np.zeros(shape) + system.get("x0", 0.0)
    norms = []
    for _ in range(sweeps):
        r = residual(system, x, periodic)
        norms.append(norm(r))
        x = x + omega * r / system["center"]
    return x, np.array([*norms, norm(residual(system, x, periodic))])


def builtin(name, shape):
    """Returns the system and its periodic axes."""
    ny, nx = shape
    system = {"center": np.full(shape, 4.0), "rhs": np.zeros(shape)}
    system |= dict.fromkeys(NEIGHBOURS, -1.0)
    if name == "poisson":
        system["rhs"] += 1
    elif name == "laplace":
        wave = np.sin(2 * np.pi * np.arange(1, ny + 1) / (ny + 1))
        system["rhs"][:, 0] += wave
        system["rhs"][:, -1] += wave
    elif name == "dipole":
        system["center"] = sum(neighbour(np.ones(shape), side, "") for side in NEIGHBOURS)
        system["rhs"][ny // 2, nx // 4] += 5
        system["rhs"][ny // 2, 3 * nx // 4] -= 5
    elif name == "ones":
        system = {key: np.ones(shape) for key in [*system, "x0"]}
    return system, "y" if name == "laplace" else ""


KINDS = {
    "equal": "equal coefficients",
    "unequal": "uniform coefficients",
    "equal-sides": "equal coefficients",
    "unequal-sides": "uniform coefficients",
    "rhs": "uniform coefficients with an rhs field",
    "diagonals": "five diagonals",
}


def random_system(kind, shape, rng, periodic=""):
    """Diagonally dominant, with a dense start. Only the `equal` kinds are symmetric."""
    size = shape if kind == "diagonals" else ()
    system = {side: rng.uniform(-1, 0.3, size) for side in NEIGHBOURS}
    if kind.startswith("equal"):
        system = dict.fromkeys(NEIGHBOURS, rng.uniform(-1, -0.5))
    system["center"] = sum(np.abs(a) for a in system.values()) * rng.uniform(1.01, 1.1, size)
    if kind == "diagonals":
        system["center"] *= rng.choice([-1, 1], shape)
    rhs = np.full(shape, rng.normal())
    if kind in ("rhs", "diagonals"):
        rhs = rng.normal(size=shape)
    if kind.endswith("sides") and "x" not in periodic:
        rhs[:, [0, -1]] = rng.normal(size=(shape[0], 2))
    if kind.endswith("sides") and "y" not in periodic:
        rhs[[0, -1]] = rng.normal(size=(2, shape[1]))
    return system | {"rhs": rhs, "x0": rng.normal(size=shape)}
