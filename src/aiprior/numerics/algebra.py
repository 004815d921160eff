"""Linear algebra for a batch of draws. X is (m, p) if they share it, or (draws, m, p)."""

from functools import cache

import numpy as np

from aiprior.numerics.rows import Array

TILE = 2**16  # values of x'θ worked on at once: few enough to stay in the processor's cache
_pairs = cache(np.triu_indices)


def linear(theta: Array, X: Array) -> Array:
    """x'θ for each draw and row."""
    return theta @ X.T if X.ndim == 2 else (X @ theta[..., None])[..., 0]


def weighted_sum(weights: Array, X: Array) -> Array:
    """Σ w x for each draw."""
    return weights @ X if X.ndim == 2 else (weights[:, None, :] @ X)[:, 0]


def weighted_gram(weights: Array, X: Array) -> Array:
    """Σ w x x' for each draw. No weight may be negative."""
    p = X.shape[-1]
    gram = np.empty((len(weights), p, p))
    if X.ndim == 2 and len(weights) > p:  # the draws share each pair of columns' product
        (i, j), step = _pairs(p), max(16 * TILE // p**2, 1)
        parts = (np.s_[:, at : at + step] for at in range(0, len(X), step))
        gram[:, i, j] = gram[:, j, i] = sum(
            weights[at] @ (X.T[at][i] * X.T[at][j]).T for at in parts
        )
        return gram
    X, step = np.broadcast_to(X, (*weights.shape, p)), max(TILE // X.shape[-2] // p, 1)
    for at in range(0, len(weights), step):
        x = X[at : at + step].mT * np.sqrt(weights[at : at + step, None])
        gram[at : at + step] = x @ x.mT  # which BLAS knows to be symmetric
    return gram


def leverage(X: Array, weights: Array) -> Array:
    """Each row's say in a linear fit. They add up to p."""
    return (np.linalg.qr(X * np.sqrt(weights)[:, None]).Q ** 2).sum(axis=1)


def solve(hessians: Array, gradients: Array) -> Array:
    """H⁻¹g for each draw, and NaN where H is singular."""
    singular = ~(np.linalg.slogdet(hessians).sign > 0)
    hessians = np.where(singular[:, None, None], np.eye(hessians.shape[-1]), hessians)
    steps = np.linalg.solve(hessians, gradients[..., None])[..., 0]
    steps[singular] = np.nan
    return steps


def weighted_quantile(values: Array, weights: Array, q: float | Array) -> Array:
    """For each row of weights, the least value with a share q of the weight at or below it."""
    if values.ndim == 1 and len(weights) == 1 and (weights == 1).all():  # no need to sort
        ranks = np.ceil(np.ravel(q) * len(values)).astype(int).clip(min=1) - 1
        return np.partition(values, ranks)[ranks]
    order = np.argsort(values, axis=-1)
    if values.ndim == 2:
        weights = np.take_along_axis(weights, order, -1)
    elif (values[1:] < values[:-1]).any():
        weights = weights.take(order, 1)
    below = np.cumsum(weights, axis=-1)
    at = (below >= q * below[:, -1:]).argmax(axis=-1)
    if values.ndim == 1:
        return values[order[at]]
    each = np.arange(len(weights))
    return values[each, order[each, at]]


def whitening(centred: Array, size: Array) -> Array:
    """A that makes these columns orthonormal. It drops what is constant or collinear, in any units.

    ``size`` is each column's sum of squares before it was centred, which says what is rounding.
    """
    squares = np.sum(centred**2, axis=0)
    unit = np.sqrt(np.where(squares > 1e-22 * size, squares, np.inf))
    _, lengths, axes = np.linalg.svd(np.linalg.qr(centred / unit, "r"), full_matrices=False)
    return (axes.T / unit[:, None])[:, lengths > 1e-8] / lengths[lengths > 1e-8]


def least_squares(X: Array, y: Array, weight: Array) -> Array:
    """The weighted regression's coefficients. The columns' units don't decide its rank."""
    root, unit = np.sqrt(weight), np.where(X.any(axis=0), np.abs(X).max(axis=0), 1)
    return (np.linalg.lstsq(X / unit * root[:, None], (y.T * root).T, rcond=1e-7)[0].T / unit).T
