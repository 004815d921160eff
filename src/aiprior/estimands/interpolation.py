"""A slow function of a few weights, such as scikit-learn's F1, from far fewer calls than draws."""

from collections.abc import Callable

import numpy as np

from aiprior.rows import Array

CALLS_PER_COEFFICIENT = 4
MOST_CALLED = 1 / 3  # of the draws: with more, too little is saved
STRAY = 0.05  # standard deviations: about the Monte Carlo error of a 5% quantile of 2000 draws


def at_every_draw(function: Callable[[Array], Array], weights: Array) -> Array:
    """``function(weights)``, which has a row for each draw, by a quadratic if that is as good.

    The quadratic is fitted to the most extreme draws and some ordinary ones, and must predict each
    of them when it is left out. It never gives a value beyond theirs, so none leaves its range.
    """
    draws, rows = weights.shape
    calls = CALLS_PER_COEFFICIENT * rows * (rows + 1) // 2
    if rows < 2 or calls > MOST_CALLED * draws:
        return function(weights)

    basis = _quadratics(weights / weights.sum(axis=1, keepdims=True))
    is_called = np.arange(draws) < calls // 2
    is_called[np.argsort(-np.vecdot(basis, basis))[: calls // 2]] = True
    known = function(weights[is_called])
    solver = np.linalg.pinv(basis[is_called])
    values = basis @ (solver @ known)

    leverage = np.vecdot(basis[is_called], solver.T)
    left_out = np.abs(known - values[is_called]) / (1 - leverage[:, None]).clip(min=1e-12)
    is_close = np.ptp(known, axis=0).all() and (left_out < STRAY * values.std(axis=0)).all()
    is_inside = ((known.min(axis=0) <= values) & (values <= known.max(axis=0))).all(axis=1)
    values[is_called] = known
    if (in_doubt := ~is_called & ~(is_close & is_inside)).any():
        values[in_doubt] = function(weights[in_doubt])
    return values


def _quadratics(shares: Array) -> Array:
    """An orthonormal basis, over the draws, for the quadratic functions of their shares."""
    z = (shares - shares.mean(axis=0)) / shares.std(axis=0).clip(min=1e-300)
    line = np.column_stack([np.ones(len(z)), z[:, 1:]])  # the shares add up to one
    first, second = np.triu_indices(line.shape[1])
    basis, sizes, _ = np.linalg.svd(line[:, first] * line[:, second], full_matrices=False)
    return basis[:, sizes > 1e-9 * sizes[0]]
