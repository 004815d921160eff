"""Step 1: imaginary rows, by Jeffreys' rule.

A few labels on which the AI happens to be right would give an interval of no width. So each kind of
row is also imagined with a low label and a high one. For a yes/no label and a yes/no AI, that is
Jeffreys' prior among the rows with each answer.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from aiprior.designs.base import Columns
from aiprior.estimands import Estimand
from aiprior.numerics.algebra import least_squares, whitening
from aiprior.numerics.rows import Array, Rows, distinct, slice_size, slices, stack, systematic
from aiprior.samples.sample import Sample

SPREAD = 8  # real rows over which one imaginary row is spread, so that no single one decides it
ROUNDS = 3  # of refitting the curvature, each from the last one's imaginary rows
GOLDEN = (1 + np.sqrt(5)) / 2  # its multiples fill the unit interval most evenly


@dataclass(frozen=True)
class Imaginary:
    """Rows with labels that nobody gave, and how many real rows each is worth."""

    at: Array  # the table's rows that lend them their scores and weights
    rows: Rows
    mass: Array


def imaginary_rows(sample: Sample, estimand: Estimand, known: Array) -> Imaginary:
    """Rows of the whole table, by their leverage in a regression on ``known`` and the score."""
    columns = known if sample.score is None else np.column_stack([known, sample.score.values])
    theta = _pilot(sample, estimand, known) if estimand.has_curvature else None
    return _by_leverage(sample, estimand, columns, theta)


def _pilot(sample: Sample, estimand: Estimand, known: Array) -> Array | None:
    """Firth's fit to the human labels: imaginary rows keep it finite, and it says where they go."""
    labelled, theta = sample.only_labelled(), None
    for _ in range(ROUNDS):
        imagined = _by_leverage(labelled, estimand, known[sample.labelled], theta)
        mass = np.append(np.ones(len(labelled.human)), imagined.mass)
        theta = estimand.fit_once([(stack([labelled.human, imagined.rows]), mass)], theta)
        if np.isnan(theta).any():
            return None
    return theta


def _by_leverage(
    sample: Sample, estimand: Estimand, columns: Array, theta: Array | None
) -> Imaginary:
    weight = sample.weight * (1 if theta is None else estimand.curvature(theta, sample.X))
    parts = list(slices(len(columns), slice_size(columns.shape[1])))
    Z = _standardised(columns, weight, parts)
    leverage = weight * np.concatenate([np.square(Z(part)).sum(axis=1) for part in parts])

    # Jeffreys gives half a row to each possible label in each dimension. But a question with few
    # terms must not pay for many dimensions.
    dimensions = Z(slice(0)).shape[1] + (len(sample.ai_terms) if sample.score is None else 0)
    labels = max(2, *(scale.columns for scale in sample.scales))
    total = min(dimensions * labels / 2, len(estimand.terms) + 1)
    order = _order([sample.stands_for(np.s_[:]), *sample.known_covariates().T, *columns.T])
    at = order[systematic(leverage[order], SPREAD * int(max(total, dimensions)))]

    # Yes and no alike pull every slope towards 0. If the score is just as unrelated to the
    # covariates, raking takes back as much of that pull as the AI explains of the labels.
    is_shuffled = sample.score and sample.scales[0].is_yes_no and estimand.has_gradient
    covariates_at = at[np.argsort(np.arange(len(at)) * GOLDEN % 1)] if is_shuffled else at

    judged = np.concatenate(_low_and_high(sample, estimand, theta, at, columns, Z))
    at, rows = np.tile(at, 2), sample.rows(np.tile(covariates_at, 2))
    rows = replace(sample.with_labels(rows, judged), weight=sample.weight[at])
    first, _, copies = distinct([rows.X, judged, columns[at], sample.stands_for(at)])
    return Imaginary(at[first], rows[first], total * copies / len(at))


def _standardised(columns: Array, weight: Array, parts: list[slice]) -> Columns:
    """A constant and the columns, combined to be uncorrelated and to have a mean square of 1."""
    share = weight / weight.sum()
    mean = share @ columns
    centred = ((columns[part] - mean) * np.sqrt(share[part, None]) for part in parts)
    few = np.vstack([np.linalg.qr(rows, "r") for rows in centred])  # with the same products
    axes = whitening(few, size=np.sum(few**2, axis=0) + mean**2)
    return lambda at: np.vstack([np.ones_like(share[at]), axes.T @ (columns[at] - mean).T]).T


def _order(columns: list[Array]) -> Array:
    """The rows in order of their last column, mostly, and never of their place in the file."""
    key = np.zeros(len(columns[0]))
    for column in columns:
        if spread := column.max() - (least := column.min()):
            key /= np.pi
            key += (column - least) / spread
    return np.argsort(key)


def _low_and_high(
    sample: Sample, estimand: Estimand, theta: Array | None, at: Array, columns: Array, Z: Columns
) -> Array:
    """Two sets of labels for the rows at these positions: (2, rows, labelled columns).

    ``columns`` are the known covariates and then the score, and Z is their standardised form.
    """
    turn, seen, given = np.arange(len(at)), sample.labelled_at, sample.labels(sample.human)
    real, imagined = np.empty((len(seen), 0)), np.empty((2, len(at), 0))
    # The outcome comes last, since it is predicted from any covariates that people label.
    for j, (scale, y) in reversed(list(enumerate(sample.by_scale(given)))):
        if scale.columns > 1:
            low, high = _two_classes(sample, j, at)
        elif scale.is_yes_no:
            low, high = np.reshape(scale.ends, (2, 1, 1))
        else:  # those covariates then take their scores' place
            used = columns.shape[1] - (len(sample.ai_terms) if j == 0 and sample.score else 0)
            here = np.hstack([columns[seen, :used], real])
            there = np.dstack([[columns[at, :used]] * 2, imagined])
            variances = np.ones(len(seen)), np.ones(len(at))
            if j == 0 and theta is not None:  # a count's mean and variance follow its model
                moments = (estimand.moments(theta, X) for X in (sample.human.X, sample.X[at]))
                means, variances = zip(*moments, strict=True)
                here, there = np.column_stack([here, means[0]]), np.dstack([there, [means[1]] * 2])
            weight = sample.stands_for(seen) / variances[0]
            predicted, errors = _regression(y[:, 0], here, there, weight)
            dispersion = weight @ errors**2 / (weight @ variances[0])
            dispersion = dispersion if np.ptp(y) or scale.values is not None else scale.spread**2
            distance = _distance(Z(at), Z(seen), sample.stands_for(seen))
            error = np.sqrt(dispersion * variances[1] * distance)
            low, high = np.array(scale.around(predicted, error))[..., None]
        # With several labelled columns, one's low label must meet another's high label as often.
        is_high = (np.bitwise_count(turn & j) + np.arange(2)[:, None]) % 2 == 1
        imagined = np.dstack([np.where(is_high[..., None], high, low), imagined])
        real = np.hstack([y, real])
    return imagined


def _two_classes(sample: Sample, j: int, at: Array) -> Array:
    """Each of the other classes in turn, and the predicted one."""
    count, turn = sample.scales[j].columns, np.arange(len(at))
    likeliest = turn
    if sample.score and sample.outcome is None:
        likeliest = sample.by_scale(sample.score.values[at])[j][1].argmax(axis=1)
    return np.eye(count)[np.array([likeliest + 1 + turn % (count - 1), likeliest]) % count]


def _regression(y: Array, here: Array, there: Array, weight: Array) -> tuple[Array, Array]:
    """Fitted to the rows ``here``: its predictions ``there``, and its residuals."""
    centre, level = (np.average(each, axis=0, weights=weight) for each in (here, y))
    here = np.where(np.ptp(here, axis=0), here - centre, 0)
    slopes = least_squares(here, y - level, weight)
    return level + (there - centre) @ slopes, y - level - here @ slopes


def _distance(Z: Array, seen: Array, weight: Array) -> Array:
    """From the labelled rows, squared and per covariate. A prediction's error grows with it."""
    n, k = seen.shape
    # One more row from the whole table keeps it finite where no label lies.
    gram = (seen.T * weight) @ seen / weight.sum() + np.eye(k) / n
    return np.vecdot(Z @ np.linalg.inv(gram), Z) / max(k - 1, 1)
