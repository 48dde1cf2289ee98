"""Finite volumes for a material in plain NumPy, written from the manual's definitions.

A material is a dict of its file's datasets, perhaps with the cell sizes `dx` and `dy`. `sides` maps
each side that is not periodic to ("dirichlet" or "neumann", a number or an array).
"""

import h5py
import numpy as np
import oracle
import scipy.sparse
import scipy.sparse.linalg
from harness import save

EDGES = {"west": np.s_[:, 0], "east": np.s_[:, -1], "south": np.s_[0, :], "north": np.s_[-1, :]}


def axis_of(side):
    return "x" if side in ("west", "east") else "y"


def periodic_axes(sides):
    return "".join(axis_of(side) for side in ("west", "south") if side not in sides)


def shape_of(material):
    return np.broadcast_shapes(*(np.shape(values) for values in material.values()))


def conductivity(material, axis):
    k = material.get(f"conductivity_{axis}", material.get("conductivity"))
    return np.where(np.broadcast_to(material.get("active", True), shape_of(material)), k, 0.0)


def active(material):
    return (conductivity(material, "x") > 0) | (conductivity(material, "y") > 0)


def faces(material, sides, side):
    """For every cell's face on `side`: the conductance, the fixed value, and the given inflow."""
    axis = axis_of(side)
    dx, dy = material.get("dx", 1.0), material.get("dy", 1.0)
    length, distance = (dy, dx) if axis == "x" else (dx, dy)
    k = conductivity(material, axis)
    with np.errstate(divide="ignore"):
        own = distance / 2 / k
        resistance = own + distance / 2 / oracle.neighbour(k, side, periodic_axes(sides))
    fixed, given = np.zeros((2, *k.shape))
    edge = EDGES[side]
    kind, value = sides.get(side, ("periodic", None))
    if kind == "dirichlet":
        resistance[edge] = own[edge]
        fixed[edge] = value
    elif kind == "neumann":
        given[edge] = active(material)[edge] * length * value
    elif k.shape["yx".index(axis)] == 1:
        resistance[:] = np.inf
    return length / resistance, fixed, given


def system(material, sides):
    """The five diagonals, rhs and x0. Coefficients that point beyond the grid multiply 0."""
    area = material.get("dx", 1.0) * material.get("dy", 1.0)
    terms = {"center": 0.0, "rhs": material.get("source", 0.0) * area}
    for side in EDGES:
        conductance, fixed, given = faces(material, sides, side)
        terms[side] = -conductance
        terms["center"] = terms["center"] + conductance
        terms["rhs"] = terms["rhs"] + conductance * fixed + given
    shut = terms["center"] == 0
    terms["center"][shut] = 1
    return terms | {"x0": np.where(shut, 0.0, material.get("x0", 0.0))}


def flows(material, sides, u, side):
    """Into every cell through its face on `side`."""
    conductance, fixed, given = faces(material, sides, side)
    return conductance * (oracle.neighbour(u, side, periodic_axes(sides)) + fixed - u) + given


def inflows(material, sides, u):
    return {side: flows(material, sides, u, side)[edge].sum() for side, edge in EDGES.items()}


def fluxes(material, sides, u):
    into = {side: flows(material, sides, u, side) for side in EDGES}
    return {
        "flux_x": np.hstack([into["west"], -into["east"][:, -1:]]),
        "flux_y": np.vstack([into["south"], -into["north"][-1:]]),
    }


def matrix(terms, periodic=""):
    """Of a system whose center is an array, with the cells in row-major order."""
    shape = terms["center"].shape
    cells = np.arange(terms["center"].size).reshape(shape)
    total = scipy.sparse.diags(terms["center"].ravel())
    for side in EDGES:
        others = oracle.neighbour(cells + 1, side, periodic) - 1
        inside = others >= 0
        values = np.broadcast_to(terms[side], shape)[inside]
        total += scipy.sparse.coo_matrix((values, (cells[inside], others[inside])), total.shape)
    return total.tocsc()


def solution(material, sides):
    """By a direct solve. Every open cell must be connected to a fixed value."""
    terms = system(material, sides)
    u = scipy.sparse.linalg.spsolve(matrix(terms, periodic_axes(sides)), terms["rhs"].ravel())
    return u.reshape(terms["rhs"].shape)


def write(path, material, sides):
    """Saves the input, and returns the options that state its sides."""
    sizes = {name: material[name] for name in ("dx", "dy") if name in material}
    datasets = {name: values for name, values in material.items() if name not in sizes}
    options = [f"--periodic {periodic_axes(sides) or 'none'}"]
    for side, (kind, value) in sides.items():
        if np.ndim(value) > 0:
            datasets[f"{side}_values"] = value
        options.append(f"--{side} {kind}:{f'{side}_values' if np.ndim(value) > 0 else value}")
    with h5py.File(save(path, datasets), "a") as file:
        file.attrs.update(sizes)
    return " ".join(options)


def random_material(shape, rng):
    """Anisotropic, with obstacles of both kinds, and sources wherever a neighbour is open."""
    material = {f"conductivity_{axis}": rng.lognormal(size=shape) for axis in "xy"}
    solid = rng.random(shape) < 0.05
    for k in material.values():
        k[solid] = 0
    material |= {"active": rng.random(shape) > 0.05, "dx": 0.7, "dy": 1.9}
    closed_box = dict.fromkeys(EDGES, ("neumann", 0))
    connected = sum(faces(material, closed_box, side)[0] for side in EDGES) > 0
    material["active"] &= connected | solid | (connected.size == 1)
    return material | {"source": rng.normal(size=shape) * connected, "x0": rng.normal(size=shape)}


def random_sides(shape, rng, kinds):
    """`kinds` has a letter for west, east, south and north: dirichlet, neumann or periodic."""
    names = {"d": "dirichlet", "n": "neumann"}
    return {
        side: (names[kind], rng.normal(size=np.empty(shape)[edge].shape))
        for (side, edge), kind in zip(EDGES.items(), kinds, strict=True)
        if kind != "p"
    }
