"""The one check of how the rows were picked: do the labelled rows resemble the rest?

Each column is cut into cells. The labelled rows' count in each cell, their count below each cut,
and their mean rank are set against the binomial law that the declared design gives them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from aiprior.numerics.rows import Array, Predictor
from aiprior.support.checks import listing

CUTS = np.array([1, 5, 10, 20, 35, 50, 65, 80, 90, 95, 99]) / 100  # rows are often picked by a tail
ENOUGH = 2000  # rows, to place those cuts: ten or more lie beyond the outermost


@dataclass(frozen=True)
class Difference:
    """Where the labelled rows differ most from the rest, on one column."""

    p_value: float  # allowing for all the places that were tried
    column: Predictor
    inside: Array  # which of the column's cells
    cells: Array  # each row's

    def describe(self, labelled: Array) -> str:
        rows = self.inside[self.cells]
        if not self.inside[:-1].any():
            values = "blank"
        elif self.column.levels is not None:
            values = listing(np.array(self.column.levels, object)[self.inside[:-1]])
        else:
            low, high = self.column.values[rows].min(), self.column.values[rows].max()
            values = f"{low:.3g}" if low == high else f"between {low:.3g} and {high:.3g}"
        return (
            f"{self.column.name} is {values} on {rows[labelled].mean():.0%} of them, and on "
            f"{rows[~labelled].mean():.0%} of the other rows"
        )


def difference(
    column: Predictor,
    picked: Array,
    chance: Array | None = None,
    groups: Array | None = None,
    repeats: float = 1,
) -> Difference:
    """Rows were ``picked`` in proportion to their ``chance``, at each group's own rate.

    Up to ``repeats`` of them may be copies of one another, as in a cluster.
    """
    cells, count = _cells(column)
    rows = 1 if groups is None else groups.max() + 1
    codes = cells if groups is None else groups * count + cells
    seen = np.bincount(codes[picked], minlength=rows * count).reshape(rows, count)
    due = np.bincount(codes, chance, rows * count).reshape(rows, count)
    due = due * seen.sum(axis=1, keepdims=True) / due.sum(axis=1, keepdims=True).clip(min=1e-300)

    scores, shares = _tests(due.sum(axis=0), is_ordered=column.levels is None)
    p = _p_values(seen.sum(axis=0)[None] / repeats, due.sum(axis=0)[None] / repeats, scores)[0]
    if groups is not None:  # each group's rows may have been picked in their own way
        p = 2 * np.minimum(p, rows * _p_values(seen / repeats, due / repeats, scores).min(axis=0))
    p /= shares
    inside = scores[p.argmin()]
    return Difference(
        p.min(), column, inside > 1 / 2 if inside.max() > 1 / 2 else inside == inside.max(), cells
    )


def _tests(due: Array, is_ordered: bool) -> tuple[Array, Array]:
    """Ways to score the cells from 0 to 1, and each one's share of the chance of a false alarm."""
    used = np.flatnonzero(due)
    cell = np.arange(len(due))
    if not is_ordered or len(used) <= 2:
        scores = 1.0 * (cell == used[: 1 if len(used) == 2 else None, None])
        return scores, np.full(len(scores), 1 / len(scores))
    scores = np.concatenate([cell == used[:, None], cell <= used[1:-2, None]])
    rank = np.append((due[:-1].cumsum() - due[:-1] / 2) / due[:-1].sum(), 1 / 2)
    # A shift is the likeliest difference, so the mean rank gets half.
    return np.vstack([scores, rank]), np.append(np.full(len(scores), 1 / len(scores)), 1) / 2


def _cells(column: Predictor) -> tuple[Array, int]:
    """Each row's category, or range of numbers, and how many there are. The last is for blanks."""
    if column.levels is not None:
        return column.values % (len(column.levels) + 1), len(column.levels) + 1
    some = column.values[:: 1 + len(column.values) // ENOUGH]
    some = np.sort(some[~np.isnan(some)])
    cuts = np.unique(some[(CUTS * len(some)).astype(int)]) if len(some) else some
    above = (column.values > cuts[:, None]).view(np.int8)  # quicker than a search, for so few
    cells = above.sum(axis=0, dtype=np.int8)
    cells[column.blank] = len(cuts) + 1
    return cells, len(cuts) + 2


def _p_values(seen: Array, due: Array, scores: Array) -> Array:
    """Two-sided, for each group and score, by the binomial law with that mean and variance."""
    n = seen.sum(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        mean, square = due @ scores.T / n, due @ scores.T**2 / n
        worth = mean * (1 - mean) / (square - mean**2)  # 1 for a count
        k, n = worth * (seen @ scores.T), worth * n
        tails = betainc(k + 1e-9, n - k + 1, mean), betainc(n - k + 1e-9, k + 1, 1 - mean)
    p = 2 * np.minimum(*tails)
    return np.where((mean * (1 - mean) > 1e-12) & ~np.isnan(p), p, 1)
