"""Each class and each group is drawn on its own. These steps make their draws agree."""

import numpy as np
from scipy.special import ndtri

from aiprior.numerics.rows import Array

# A group with one event has the posterior Gamma(1½), which is pulled by ½, or 1/√6 of its sd. A
# rare event's groups are like that or emptier, and must move wholly together.
FULL_PULL = 1 / np.sqrt(6)
TAIL = 1 / 8  # of the draws: the lower tail of any interval from 75% up


def adding_to_one(shares: Array, sd: Array) -> Array:
    """Each row of shares, moved in proportion to their standard deviations, but not below 0.

    The gap comes from rare and unseen classes, so none moves further than the median class does.
    """
    sd = np.minimum(sd, np.median(sd))
    for _ in sd:  # each round settles the sum, or stops another share at zero
        excess = shares.sum(axis=1, keepdims=True) - 1
        if np.abs(excess).max() < 1e-12:
            break
        movable = sd * ((shares > 0) | (excess == -1))  # if all are at zero, all must rise
        shares = (shares - excess * movable / movable.sum(axis=1, keepdims=True)).clip(min=0)
    return shares.clip(max=1)


def coupled(values: Array, pull: Array, seed: int) -> Array:
    """One group's draws in another order, so that all groups fall back from their pull at once.

    Imaginary rows pull every group the same way, and in an average over groups that doesn't cancel.
    Order changes nothing for this group. But in the draws where a factor common to all groups is
    lowest, each takes a draw that is low along its own pull. The average's interval then reaches
    back to where no imaginary row would have left it.
    """
    variance = values.var(axis=0)
    direction = pull / np.where(variance > 0, variance, np.inf)
    along = values @ direction
    loading = min((pull @ direction) / (along.std() or np.inf) / FULL_PULL, 1)

    order, rank = np.argsort(along), np.empty(len(values))
    rank[order] = np.arange(len(values))
    own = ndtri((rank + 0.5) / len(values))  # each draw's normal score
    common = np.random.default_rng([seed, *b"groups"]).standard_normal(len(values))
    wanted = np.empty_like(order)
    wanted[np.argsort(np.sqrt(1 - loading**2) * own + loading * common)] = order

    # The tail takes the draws that it wants, and those that it gives up fill their places.
    in_tail, source = common < ndtri(TAIL), np.arange(len(values))
    is_taken = np.bincount(wanted[in_tail], minlength=len(values)) > 0
    source[in_tail] = wanted[in_tail]
    source[is_taken & ~in_tail] = np.flatnonzero(in_tail & ~is_taken)
    return values[source]
