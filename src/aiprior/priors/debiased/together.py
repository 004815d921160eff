"""Pseudo-rows pull every group the same way. That must not add up in their average."""

import numpy as np
from scipy.special import ndtri

from aiprior.rows import Array

# A loading of l takes an average's 5% quantile 1.6 l standard deviations down, if the draws are
# normal. A rare event's are skewed, and need a loading of 1 as soon as the pull is 0.4 of one.
REACH = 2.5
TAIL = 1 / 8  # of the draws: enough for any level from 75% up, and few enough to spare a contrast
NEGLIGIBLE = 0.05  # a loading


def moved_together(values: Array, pull: Array, seed: int) -> Array:
    """One group's draws in another order, so that all groups fall back from their pull at once.

    Order changes nothing for this group. But in an average over groups the noise cancels and the
    pull does not. So where a factor common to all of them is low, each group is low along its own
    pull, and the average's interval reaches back to where no pseudo-row would have left it.
    """
    variance = values.var(axis=0)
    direction = np.nan_to_num(pull / np.where(variance > 0, variance, np.inf))
    along = values @ direction
    loading = np.minimum(REACH * (pull @ direction) / (along.std() or np.inf), 1)
    if not loading > NEGLIGIBLE:
        return values

    order = np.argsort(along, kind="stable")
    own = ndtri((np.argsort(order) + 0.5) / len(values))  # each draw's normal score
    common = np.random.default_rng([seed, 7]).standard_normal(len(values))
    wanted_rank = np.argsort(np.argsort(np.sqrt(1 - loading**2) * own + loading * common))

    tail = np.flatnonzero(common < ndtri(TAIL))
    taken, source = order[wanted_rank[tail]], np.arange(len(values))
    source[tail] = taken
    source[np.setdiff1d(taken, tail)] = np.setdiff1d(tail, taken)  # the rest stay where they were
    return values[source]
