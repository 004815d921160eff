"""Any statistic of the weighted rows, such as an F1 or a correlation."""

import itertools
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NoReturn

import numpy as np
import pandas as pd

from aiprior.checks import listing
from aiprior.estimands import pseudo, user_statistic
from aiprior.estimands.base import Estimand
from aiprior.estimands.interpolation import at_every_draw
from aiprior.estimands.layout import Layout
from aiprior.estimands.mean import SCALE_POINTS
from aiprior.estimands.pseudo import PseudoRows, Seen
from aiprior.estimands.sandwich import NoHessian
from aiprior.estimands.user_statistic import StatisticFunction, blank_advice, call
from aiprior.rows import Array, Block, Predictor, Rows, TwoValues, distinct, stack

DONORS = 32  # rows that lend their known columns to the pseudo-rows, for each such column
MOST_KINDS = 50  # of rows, in one column: more would be names or texts
MOST_CROSSED = 16  # kinds of row that several columns make together
MOST_PATTERNS = 64  # of values in the human columns
CHECKED_ROWS = 2000
TOTAL = (
    "The statistic depends on the weights' total, which is 1. So a weighted sum is a mean, and a "
    "penalty is weighed against one row."
)


class Statistic(Estimand):
    """θ = statistic(rows, weights). It has no loss and no gradient, so it can only be called."""

    has_gradient = False

    def __init__(self, function: StatisticFunction, layout: Layout, human: Rows, X: Array) -> None:
        """Learn the terms' names, and refuse a function that can't serve. X is of all the rows."""
        self.function, self.layout, self.terms = function, layout, []
        unscored = Rows(np.zeros(len(X)), X, np.ones(len(X)))
        rows = stack([human, self._pseudo_rows(human, human.weight, unscored).human])
        rows = rows[distinct([rows.y, rows.X])[0]]
        frame = layout.frame(rows)
        with warnings.catch_warnings(action="ignore"):
            values = pd.Series(call(function, frame, np.ones(len(frame))))
            if len(undefined := values.index[~np.isfinite(values)]):
                raise ValueError(
                    f"statistic is NaN or infinite for {listing(undefined)} on the labelled rows, "
                    f"whose weights add up to 1.{blank_advice(frame)}"
                )
            self.terms = list(values.index)
            few = frame[:: 1 + len(frame) // CHECKED_ROWS].reset_index(drop=True)
            self.is_padded = user_statistic.needs_padding(function, few, self.terms)
            self.notes = [TOTAL] if user_statistic.reads_the_total(function, few) else []

    def fit(self, blocks: Sequence[Block], start: Array | None = None) -> Array:
        if not all(rows.shared for rows, _ in blocks):
            each = [
                [(rows if rows.shared else rows[b], mass[b]) for rows, mass in blocks]
                for b in range(len(blocks[0][1]))
            ]
            return np.array([Estimand.fit_once(self, own) for own in each])
        rows = stack([rows for rows, _ in blocks])
        weights = np.hstack([mass for _, mass in blocks]) * rows.weight
        # Equal rows become one, so a call on yes/no labels sees four rows, however many there are.
        first, position, copies = distinct([rows.y, rows.X])
        in_order = weights[:, np.argsort(position, kind="stable")]
        weights = np.add.reduceat(in_order, np.cumsum(copies) - copies, axis=1)
        frame = self.layout.frame(rows[first])
        with warnings.catch_warnings(action="ignore"):
            return at_every_draw(partial(self._call_each, frame), weights)

    def fit_once(self, blocks: Sequence[Block], start: Array | None = None) -> Array:
        """With no pseudo-rows there may be no value, as for an AUC where all the labels agree."""
        try:
            return super().fit_once(blocks)
        except ValueError:
            return np.full(len(self.terms), np.nan)

    def _call_each(self, frame: pd.DataFrame, weights: Array) -> Array:
        if self.is_padded:
            frame, weights = user_statistic.padded(frame, weights)
        return np.array([self._values(frame, w) for w in weights])

    def _values(self, frame: pd.DataFrame, weights: Array) -> list[float]:
        found = call(self.function, frame, weights)
        if found.keys() != set(self.terms):
            raise ValueError(
                f"statistic changed its shape: it gave the terms {listing(self.terms)}, and then "
                f"{listing(found)}. Return the same terms for any rows and weights, as "
                ".reindex(classes, fill_value=0) or scikit-learn's labels= would."
            )
        return [found[term] for term in self.terms]

    def gradient(self, theta: Array, rows: Rows) -> NoReturn:
        raise NoHessian(
            "This prior needs a loss or its gradient, and ap.estimate has neither. Use "
            "prior=Debiased(), the default, or DirichletProcess with a number."
        )

    def covariates(self, X: Array) -> list[Predictor]:
        return self.layout.predictors(X)

    def needs_stretch(self, two_values: TwoValues) -> bool:
        return any(column.is_quantity for column in self.layout.human)

    def parameters_per_label(self) -> int:
        return 1

    def pseudo_rows(self, seen: Seen) -> PseudoRows:
        return self._pseudo_rows(seen.human, seen.counts * seen.human.weight * seen.say, seen.pool)

    def _pseudo_rows(self, real: Rows, weight: Array, pool: Rows | None) -> PseudoRows:
        """Each kind of row, with each label that people could give it.

        A yes/no label beside a yes/no answer gets half a row in each of the four cells.
        """
        if any(column.choices is None for column in self.layout.human):
            return self._with_other_scores(real, weight, pool)
        source = real if pool is None else pool
        kinds = [_kinds(column) for column in self.covariates(source.X)]
        if pool is not None:
            kinds.append(_highest(pool))
        patterns = self._patterns()
        donors, mass = self._donors(source, _crossed(kinds, len(source)), len(patterns))
        if self.needs_stretch(None):
            mass /= 2 * mass.sum()  # half a row: a rating may be far off, and is stretched too
        at = donors.repeat(len(patterns))
        y = np.tile(patterns, (len(donors), 1)).reshape(len(at), *real.y.shape[1:])
        human = Rows(y, source.X[at], np.ones(len(at)))
        scored = None if pool is None else replace(pool[at], weight=human.weight)
        return PseudoRows(human, scored, mass.repeat(len(patterns)) / len(patterns))

    def _with_other_scores(self, real: Rows, weight: Array, pool: Rows | None) -> PseudoRows:
        """A measurement can't be made up, so real rows keep theirs, and take another's score.

        They are picked by their say in the variance. A small sample has too few such rows just
        when it looks most precise, as one that misses the tails does of a standard deviation.
        """
        patterns = self._patterns()
        picks = pseudo.pick(weight, DONORS)
        rows = real[picks.repeat(len(patterns))]
        patterns = np.tile(patterns, (DONORS, 1)).reshape(rows.y.shape)
        human = Rows(np.where(np.isnan(patterns), rows.y, patterns), rows.X, np.ones(len(rows)))
        mass = np.full(len(human), 1 / len(human))
        if pool is None:
            return PseudoRows(human, None, mass)
        donors, _ = self._donors(pool, [_highest(pool)], 1)
        scored = pool[pseudo.shuffled(np.resize(donors, len(human)))]
        return PseudoRows(human, replace(scored, weight=human.weight), mass)

    def _donors(self, rows: Rows, columns: list[Array], patterns: int) -> tuple[Array, Array]:
        """A few rows of each kind in each column, rare kinds as much as common, and their mass."""
        order = rows.order()
        donors, mass = [], []
        for kind in columns:
            kinds = np.flatnonzero(np.bincount(kind))
            # Half a row in each cell, as in Jeffreys' prior. But many cells would pull a term that
            # sums over them too far, so they share two rows, or half a row for each term.
            shared = min(len(kinds) * patterns / 2, 2) / len(columns)
            total = max(shared, min(len(kinds), len(self.terms)) / 2)
            size = -(-DONORS // len(kinds))
            in_order = kind[order]
            for members in (order[in_order == each] for each in kinds):
                donors.append(members[pseudo.pick(rows.weight[members], size)])
                mass.append(np.full(size, total / len(kinds) / size))
        at = np.concatenate(donors)
        first, position, _ = distinct([rows.y[at], rows.X[at]])
        return at[first], np.bincount(position, np.concatenate(mass))

    def _patterns(self) -> Array:
        """Rows of y with the human columns' values in every combination; NaN for a measurement."""
        unknown = np.full((1, 1), np.nan)
        choices = [unknown if each.choices is None else each.choices for each in self.layout.human]
        if np.prod([float(len(each)) for each in choices]) <= MOST_PATTERNS:
            return np.array([np.concatenate(row) for row in itertools.product(*choices)])
        fixed = np.random.default_rng(0)  # too many to list, so each column is dealt out evenly
        return np.hstack([each[fixed.permutation(MOST_PATTERNS) % len(each)] for each in choices])


def _kinds(column: Predictor) -> Array:
    """Each row's category; or, for a number with many values, whether it is blank, low or high."""
    kind, values = pd.factorize(column.values, sort=True, use_na_sentinel=False)
    if column.levels is not None:
        return kind if len(values) <= MOST_KINDS else column.blank.astype(np.intp)
    if len(values) <= SCALE_POINTS:
        return kind
    return np.where(column.blank, 2, column.values > np.nanmean(column.values))


def _crossed(columns: list[Array], rows: int) -> list[Array]:
    """The columns of kinds as one, unless they make too many. Two judges may seldom differ."""
    joint = np.zeros(rows, np.intp)
    for kind in columns:
        joint = pd.factorize(joint * (kind.max() + 1) + kind, sort=True)[0]
        if joint.max() >= MOST_CROSSED:
            return columns
    return [joint]


def _highest(pool: Rows) -> Array:
    """Which of its scores stands highest above its mean in each row, from 1; or 0 for none."""
    scores = pool.label_columns
    heights = (scores - scores.mean(axis=0)) / scores.std(axis=0).clip(min=1e-300)
    return np.where(heights.max(axis=1) > 0, 1 + heights.argmax(axis=1), 0)
