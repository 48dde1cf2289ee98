"""Solutions by SciPy's direct solver, refined with residuals in long double."""

import math

import material_oracle
import numpy as np
import oracle
import scipy.sparse
import scipy.sparse.csgraph
import scipy.sparse.linalg


def widened(terms):
    return {name: np.asarray(values, np.longdouble) for name, values in terms.items()}


def sealed_regions(matrix):
    """A label for each cell, and for each label whether its level is free."""
    matrix = matrix.tocsr()
    matrix.eliminate_zeros()
    _, labels = scipy.sparse.csgraph.connected_components(matrix, directed=False)
    leaks = np.abs(matrix @ np.ones(matrix.shape[0])) > 1e-14 * np.abs(matrix.diagonal())
    return labels, np.bincount(labels, leaks) == 0


def refined(terms, periodic, residual):
    """Solves for the x at which `residual(x)` vanishes. Sealed regions get the mean 0."""
    matrix = material_oracle.matrix(terms, periodic)
    labels, free = sealed_regions(matrix)
    pins = np.zeros(len(labels))
    pins[np.unique(labels, return_index=True)[1][free]] = 1
    factors = scipy.sparse.linalg.splu(
        (matrix + scipy.sparse.diags(pins * matrix.diagonal())).tocsc()
    )
    x = np.zeros(terms["center"].shape, np.longdouble)
    for _ in range(8):
        x += factors.solve(residual(x).astype(float).ravel()).reshape(x.shape)
    means = np.bincount(labels, x.astype(float).ravel()) / np.bincount(labels)
    return x - (means * free)[labels].reshape(x.shape)


def solve(system, periodic=""):
    """Its residual is a sum of differences, so that a large level of x costs no digits."""
    terms = np.broadcast_arrays(*(system[name] for name in ("center", *oracle.NEIGHBOURS)))
    row_sums = np.apply_along_axis(math.fsum, 0, terms)

    def residual(x):
        flows = (
            system[side] * (oracle.neighbour(x, side, periodic) - x) for side in oracle.NEIGHBOURS
        )
        return system["rhs"] - row_sums * x - sum(flows)

    return refined(system, periodic, residual)


def relative_residual(system, x, periodic=""):
    exact = widened(system)
    rhs = np.broadcast_to(exact["rhs"], x.shape)
    return float(oracle.norm(oracle.residual(exact, x, periodic)) / oracle.norm(rhs))


def solve_material(material, sides):
    """Its residual is a sum of flows: a rounded center would let the cells leak."""
    source = material.get("source", 0.0) * material.get("dx", 1.0) * material.get("dy", 1.0)
    return refined(
        material_oracle.system(material, sides),
        material_oracle.periodic_axes(sides),
        lambda u: (
            source
            + sum(material_oracle.flows(material, sides, u, side) for side in oracle.NEIGHBOURS)
        ),
    )
