"""For a fit that jumps, such as a quantile: split the rows in two by their score, and give each
side its share of the pool. This is equation (5) of the chapter "Debiasing the AI prior".
"""

from dataclasses import replace

import numpy as np

from aiprior.estimands import Estimand, Mean
from aiprior.estimands.sandwich import bread, influence
from aiprior.priors.base import Draws
from aiprior.priors.debiased.expansion import Expansion
from aiprior.priors.debiased.fits import Pool, Slope
from aiprior.priors.debiased.labelled import Labelled, Weights
from aiprior.priors.debiased.precision import variance_floor
from aiprior.priors.debiased.stretch import Stretch
from aiprior.rows import Array, Rows, distinct, stack
from aiprior.sampling.batches import in_batches

FEWEST_TO_CONDENSE = 50  # effective labels on each side: with fewer, a draw may reach any label


def reweighted_draws(
    labelled: Labelled, estimand: Estimand, draws: int, rng: np.random.Generator
) -> Draws:
    """The fit to the human labels, under weights that are matched to the pool."""
    blocks = [(labelled.human, labelled.counts)]
    theta = estimand.fit_once(blocks)
    inverse = bread(estimand, theta, blocks)
    sides = _sides(labelled, estimand, influence(estimand, theta, labelled.human, inverse))
    labelled = _condensed(labelled, estimand, sides)

    pseudo = estimand.pseudo_rows(labelled.seen(sides))
    rows, n = stack([labelled.human, pseudo.human]), len(labelled.at)
    psi = influence(estimand, theta, rows, inverse)
    typical = np.maximum(labelled.typical_weight(sides, pseudo), _weight_alike(labelled, psi))
    pseudo_weight = typical * labelled.design_effect(psi[:n])
    weights = Weights.of(labelled, pseudo.mass, pseudo_weight, draws, len(estimand.terms))
    unweighted = replace(rows, weight=np.ones(len(rows)))

    pool = None if sides is None else Pool.of(labelled, Mean(), sides)
    omega, residual = np.zeros(len(theta)), psi
    if pool and sides and pseudo.scored:
        is_high = np.append(sides.y[labelled.at], pseudo.scored.y)
        side = np.array([1 - is_high, is_high])
        psi_f = (is_high[:, None] - pool.theta) / weights.expected.sum()
        omega = Slope(psi, psi_f.repeat(len(theta), 1), np.array(False))(weights.expected[None])[0]
        residual = psi - omega * psi_f

    def draw(numbers: range, rng: np.random.Generator) -> Array:
        w, excess = weights.draw(numbers, rng)
        if pool:
            high_share = pool.draw(excess, rng).clip(0, 1)
            wanted, held = np.hstack([1 - high_share, high_share]), w @ side.T
            w *= (wanted / held) @ side  # each row is scaled by its own side's factor
        return estimand.fit([(unweighted, w)])

    values = in_batches(draw, draws, weights.cost, rng, estimand.n_jobs)
    stretch = Stretch.of(labelled, estimand, residual[:n])
    variance = Expansion.of(weights, residual, omega, pool.spread if pool else None).variance
    return Draws(
        values=stretch.apply(values, labelled.design.stretch_rng(rng)),
        details={"slope": omega[:, None]} if pool else {},
        variance=variance * stretch.variance_factor,
        floor=variance_floor(labelled, psi[:n]),
    )


def _weight_alike(labelled: Labelled, psi: Array) -> Array:
    """For each pseudo-row, the weight of the real rows that pull the fit the same way."""
    real, pseudo = np.split(psi[:, 0] > 0, [len(labelled.at)])
    weight = labelled.human.weight
    mass = labelled.counts * weight * (real == pseudo[:, None])
    return mass @ weight / mass.sum(axis=1).clip(min=1e-300)


def _sides(labelled: Labelled, estimand: Estimand, psi: Array) -> Rows | None:
    score = labelled.group.score
    if score is None or labelled.group.sample.labelled.all():
        return None
    mass = labelled.counts * labelled.human.weight
    ranks = np.unique(score.rows.y[labelled.at], return_inverse=True)[1]
    runs_backwards = (mass * (ranks - np.average(ranks, weights=mass))) @ psi[:, 0] < 0
    if not runs_backwards:
        return estimand.sides(score.rows)
    # A learnt score can only seem to, through the trace of leaving each row out.
    return None if score.is_learnt.any() else estimand.sides(replace(score.rows, y=-score.rows.y))


def _condensed(labelled: Labelled, estimand: Estimand, sides: Rows | None) -> Labelled:
    """Merge the rows that differ in nothing that a draw could feel."""
    human, mass = labelled.human, labelled.counts * labelled.human.weight
    is_high = np.zeros(len(human)) if sides is None else sides.y[labelled.at]
    share = 0.0 if sides is None else np.average(sides.y, weights=sides.weight)
    wanted = np.array([1 - share, share])
    by_side = (mass * np.array([1 - is_high, is_high]))[wanted > 0]
    held = by_side.sum(axis=1)
    n = np.min(held**2 / (by_side @ human.weight).clip(min=1e-300))
    if n < FEWEST_TO_CONDENSE or labelled.design.has_dependence:
        return labelled
    matched = (wanted[wanted > 0] / held) @ by_side
    human = estimand.condensed(human, np.array([mass, matched]), n)
    first, position, _ = distinct([human.X, human.y, is_high, human.weight])
    counts = np.bincount(position, labelled.counts)
    return Labelled(
        labelled.group, labelled.at[first], counts, human[first], labelled.design[first]
    )
