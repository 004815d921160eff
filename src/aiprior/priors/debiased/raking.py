"""Raking: the least change to some weights that gives their rows the right means."""

import numpy as np
from scipy import sparse

from aiprior.numerics.algebra import weighted_gram
from aiprior.numerics.rows import Array

# A last step that changes the log weights by less than this is taken as 1 + t in place of exp(t).
# That meets the target exactly, and leaves each weight within half a per cent.
SMALL = 0.1
MAX_STEPS = 100
# One covariance of q controls costs as much as q/4 products with it, and conjugate gradients need
# about eight of those.
MANY = 32
SOLVED = 1e-3  # the share of the gap that conjugate gradients may leave


def rake(w: Array, c: Array, target: Array, ridge: float) -> Array:
    """w exp(λ'c), with each draw's λ such that the weighted mean of c is its target.

    λ minimises log Σ w exp(λ'(c − target)) + ridge ‖λ‖²/2, which is convex, and Newton's method
    finds it. With any ridge at all, a target beyond every row's reach is merely approached.
    Each draw is a row of ``w``, and keeps its total.
    """
    if not c.size:
        return w
    total = w.sum(axis=1, keepdims=True)
    raked, going = _long_way(w) / total, np.arange(len(w))
    shares, c = raked, np.asfortranarray(c)
    for _ in range(MAX_STEPS):
        mean = shares @ c
        step = _newton_step(shares, c, mean, ridge, target - mean)
        tilt = np.dot(c, step.T).T if len(step) > len(c) else np.dot(step, c.T)  # the long way
        tilt -= np.vecdot(step, mean)[:, None]
        reach = tilt.max(axis=1) - tilt.min(axis=1)
        if reach.max() > 1:  # a step within 1, or shortened to log(1 + reach), is sure to help
            length = np.log1p(reach).clip(min=1)[:, None] / reach.clip(min=1)[:, None]
            step *= length
            tilt *= length
        target, is_far = target - ridge * step, reach > SMALL
        if 2 * np.count_nonzero(is_far) < len(going):  # go on with only the draws that need it
            left, target = _long_way(shares[is_far]), target[is_far]
            shares += shares * tilt
            raked[going] = shares
            going, shares, tilt = going[is_far], left, _long_way(tilt[is_far])
        if not len(going):
            break
        shares *= np.exp(tilt, out=tilt)
        shares *= 1 / shares.sum(axis=1, keepdims=True)
    raked[going] = shares
    return raked * total


def _long_way(table: Array) -> Array:
    """With its longer axis in one piece, along which NumPy is then quick."""
    return np.asarray(table, order="F" if len(table) > table.shape[1] else "C")


def _newton_step(shares: Array, c: Array, mean: Array, ridge: float, gap: Array) -> Array:
    """(Cov c + ridge)⁻¹ gap, under each draw's shares."""

    def times(flat: Array) -> Array:
        v = flat.reshape(gap.shape)
        return (shares * (v @ c.T)) @ c - mean * np.vecdot(mean, v)[:, None] + ridge * v

    if (q := c.shape[1]) > MANY:  # all the draws' equations, as one block-diagonal system
        system = sparse.linalg.LinearOperator((gap.size, gap.size), times, dtype=float)
        step, failed = sparse.linalg.cg(system, gap.ravel(), rtol=SOLVED, maxiter=q // 4)
        if not failed:
            return step.reshape(gap.shape)
    if q == 1:  # the usual case, where LAPACK would take most of the time
        return gap / (shares @ c**2 - mean**2 + ridge)
    matrices = weighted_gram(shares, c) - mean[:, :, None] * mean[:, None, :] + ridge * np.eye(q)
    return np.linalg.solve(matrices, gap[..., None])[..., 0]
