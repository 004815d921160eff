"""For a fit with no gradient: columns, known on every row, that move with each term."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement

import numpy as np

from aiprior.checks import check_size
from aiprior.estimands import Estimand
from aiprior.priors.debiased.labelled import Group, Labelled
from aiprior.priors.debiased.stretch import effective
from aiprior.rows import Array, Predictor, Rows, distinct, slice_size, slices, stack
from aiprior.sample import Sample
from aiprior.scores.learning import improved
from aiprior.scores.plain import plain_label

MOST_PROBES = 1000  # distinct rows whose influence is measured, at one fit each
HEAVIEST = 8  # rows for each term that are also left out, as by the jackknife
NEARLY_ALL = 0.99  # of such a row's weight is taken away: a statistic may need some on every row
MOST_LEVERAGE = 2.5
MOST_CROSSED = 5  # columns of each sort whose products are tried
STEPS = 8  # into which a number is cut
MOST_CELLS = 200  # in the cross of two columns of categories
# A learnt control must explain this share of a term's variance. Less may be no more than the trace
# that leaving a row out leaves on its prediction, which follows the label and is no information.
LEAST_EXPLAINED = 0.02
DISTINCT = 1e-3  # of its sd: a plain label leaves no such trace, so it counts in far finer units
UNITS_PER_CONTROL = 10
# Rows that a term must rest on. Two judges may differ on only a few, and if those happen to fall
# one way, a learnt control would take that for a law.
FEWEST_TO_LEARN = 15


@dataclass(frozen=True)
class Influence:
    """How each labelled row moves each term."""

    psi: Array  # (n, terms)
    is_measured: Array  # (n,); psi is 0 elsewhere
    leverage: Array  # (n, terms): how many times more a row's absence moves a term than psi says

    @classmethod
    def of(cls, group: Group, estimand: Estimand) -> Influence:
        """By finite differences. A step as large as the sampling noise moves even a median."""
        human, weight = group.sample.human, group.sample.human.weight * group.u
        n, p = len(human), len(estimand.terms)
        check_size(n * p, f"the influence of {n:,} labels on {p:,} terms")
        first, position, copies = distinct([human.y, human.X])
        scores = group.score.rows if group.score else None
        pseudo = estimand.pseudo_rows(Labelled.of(group).seen(scores))
        rows = stack([replace(human[first], weight=np.ones(len(first))), pseudo.human])
        mass = np.append(np.bincount(position, weight / weight.mean()), pseudo.mass)
        centre = estimand.fit_once([(rows, mass)])

        def slopes(probed: Array, steps: Array) -> Array:
            """Each term's change, for each share of the total weight that a row is given."""
            found = np.zeros((len(first), len(centre)))
            for part in slices(len(probed), slice_size(len(rows))):
                at, step = probed[part], steps[part, None]
                moved = mass + step * (np.arange(len(rows)) == at[:, None])
                found[at] = (estimand.fit([(rows, moved)]) - centre) * (mass.sum() + step) / step
            return np.where(np.isfinite(found), found, 0)

        probed = np.unique(np.linspace(0, len(first) - 1, MOST_PROBES).round().astype(int))
        psi = slopes(probed, np.full(len(probed), np.sqrt(n) / 2))
        leverage = np.ones_like(psi)
        if estimand.needs_stretch(group.sample.two_values):
            heavy = np.unique(np.argsort(-np.abs(psi), axis=0, kind="stable")[:HEAVIEST])
            absent = slopes(heavy, -NEARLY_ALL * mass[heavy] / copies[heavy])
            leverage = np.abs(absent / np.where(psi, psi, np.inf)).clip(1, MOST_LEVERAGE)
        return cls(psi[position], np.isin(position, probed), leverage[position])


@dataclass(frozen=True)
class Controls:
    """The plain AI label, and any prediction of a term's influence that clearly improves on it."""

    rows: Rows  # all of them, with the controls as y
    centre: Array
    axes: Array  # the combinations that are kept, each of variance one

    @classmethod
    def of(cls, group: Group, estimand: Estimand, influence: Influence) -> Controls | None:
        """None if nothing predicts the labels."""
        sample = group.sample
        plain = plain_label(sample)
        plain = np.empty((len(sample.labelled), 0)) if plain is None else plain
        plain = plain[:, np.ptp(plain, axis=0) > 0]
        predictors = sample.predictors + estimand.covariates(sample.X)
        predicted, spread = _learnt(sample, group.u, influence, plain, predictors)
        values = np.hstack([plain, predicted])
        if not values.shape[1]:
            return None

        # In these units the plain label's columns are the first principal axes.
        unit = np.append(DISTINCT * plain.std(axis=0), spread)
        covariance = np.atleast_2d(np.cov(values.T)) / np.outer(unit, unit)
        variances, axes = np.linalg.eigh(covariance)
        units = sample.labelled.sum() / sample.design.rows_per_unit(sample.labelled)
        most = max(int(units / UNITS_PER_CONTROL), 1)
        kept = np.flatnonzero(variances > LEAST_EXPLAINED)[-most:]
        if not len(kept):
            return None
        axes = axes[:, kept] / np.sqrt(variances[kept]) / unit[:, None]
        return cls(Rows(values, sample.X, sample.weight), values.mean(axis=0), axes)

    def standardised(self, rows: Rows) -> Rows:
        """Rows with controls, in the combinations that are kept."""
        return replace(rows, y=(rows.y - self.centre) @ self.axes)


def _learnt(
    sample: Sample, u: Array, influence: Influence, plain: Array, predictors: list[Predictor]
) -> tuple[Array, Array]:
    """For each term that gains by it, the influence that every row is expected to have, and ψ's sd.

    This is the score again, with ψ for a label. It starts from the raw columns: a score that was
    learnt with each row left out would give that row's label away.
    """
    measured = sample.labelled.copy()
    measured[sample.labelled] = influence.is_measured
    psi = influence.psi[influence.is_measured]
    sizes = np.abs(psi - np.median(psi, axis=0))
    psi = psi * (effective(sizes, np.ones(len(psi))) >= FEWEST_TO_LEARN)
    human = Rows(psi, plain[measured], sample.weight[measured])
    problem = replace(sample, human=human, labelled=measured, X=plain, two_values=None)
    problem = replace(problem, predictors=_with_products(predictors))
    predicted, is_learnt = improved(problem, None, u[influence.is_measured])
    if predicted is None:
        return plain[:, :0], np.empty(0)
    return predicted[:, is_learnt], psi.std(axis=0)[is_learnt]


def _with_products(predictors: list[Predictor]) -> list[Predictor]:
    """An influence is seldom additive: a correlation's is a product, and a median's a step.

    The score crosses an AI's categories with every number, and tries an AI's columns before the
    rest. So here all count as an AI's but the steps, which would often dilute them.
    """
    columns = [replace(each, is_ai=True) for each in {p.name: p for p in predictors}.values()]
    columns = [_yes_no_as_categories(each) for each in columns if not each.blank.all()]
    numbers = [each.values - np.nanmean(each.values) for each in columns if each.levels is None]
    categories = [each.values + 1 for each in columns if each.levels is not None]
    for a, b in combinations_with_replacement(numbers[:MOST_CROSSED], 2):
        columns.append(Predictor("product", a * b))
    for a, b in combinations(categories[:MOST_CROSSED], 2):
        if (cells := (a.max() + 1) * (b.max() + 1)) <= MOST_CELLS:
            columns.append(Predictor("cross", a * (b.max() + 1) + b, range(cells)))
    for a in numbers[:MOST_CROSSED]:
        step = np.searchsorted(np.nanquantile(a, np.arange(1, STEPS) / STEPS), a)
        columns.append(Predictor("steps", step, range(STEPS), is_ai=False))
    return columns


def _yes_no_as_categories(column: Predictor) -> Predictor:
    if column.levels is not None:
        return column
    is_low, is_high = (column.values == end(column.values) for end in (np.nanmin, np.nanmax))
    if not (column.blank | is_low | is_high).all():
        return column
    return replace(column, values=np.where(column.blank, -1, is_high), levels=(0, 1))
