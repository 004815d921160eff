"""For a fit with no gradient: tilt each draw's weights until its rows look like the pool's.

Each draw is then the fit to some real weighted rows, so it stays in range, and the pool is never
fitted. The numbered equations are those of the chapter "Judging models with a model".
"""

from dataclasses import replace

import numpy as np

from aiprior.algebra import solve, weighted_gram
from aiprior.checks import listing
from aiprior.estimands import Estimand, Mean
from aiprior.priors.base import Draws
from aiprior.priors.debiased.controls import MOST_LEVERAGE, Controls, Influence
from aiprior.priors.debiased.fits import Pool
from aiprior.priors.debiased.labelled import Group, Labelled, Weights
from aiprior.priors.debiased.stretch import MOST_MISSED, Stretch
from aiprior.rows import Array, stack
from aiprior.sampling.batches import in_batches
from aiprior.scores import Score

SLACK = 1e-5  # a penalty on λ², so that a target beyond every row's reach is merely approached
TOLERANCE = 1e-3  # on a step's change to the log weights; the error after it is about its square
MAX_STEPS = 50
HARDLY = 1e-3  # of the pseudo-rows' weight: enough for the statistic to have a value
MOST_STRETCH = 4  # a higher power leaves all the weight on one row


def tilted_draws(group: Group, estimand: Estimand, draws: int, rng: np.random.Generator) -> Draws:
    """The fit to the human labels, under weights that match the pool on a few controls."""
    influence = Influence.of(group, estimand)
    controls = Controls.of(group, estimand, influence) if group.score else None
    everywhere = controls.rows if controls else None
    score = Score(everywhere, np.array([False])) if everywhere else None
    labelled = Labelled.of(replace(group, score=score))
    own = np.searchsorted(np.flatnonzero(group.sample.labelled), labelled.at)
    psi = influence.psi[own]

    n = len(labelled.at)
    c = controls.standardised(controls.rows[labelled.at]).y if controls else np.empty((n, 0))
    residual, left_out = _unexplained(psi, psi * influence.leverage[own], c, labelled)
    powers = _powers(labelled, estimand, residual, left_out, draws, rng)

    say = np.sum(residual**2 / np.sum(residual**2, axis=0).clip(min=1e-300), axis=1)
    pseudo = estimand.pseudo_rows(replace(labelled.seen(everywhere), say=say + 1e-12))
    pseudo_weight = labelled.typical_weight(everywhere, pseudo) * labelled.design_effect(psi)
    weights = Weights.of(labelled, pseudo.mass, pseudo_weight, draws, len(estimand.terms))
    rows = stack([labelled.human, pseudo.human])
    rows = replace(rows, weight=np.ones(len(rows)))

    pool = None
    if controls and pseudo.scored:
        pool = Pool.of(labelled, Mean(), controls.standardised(controls.rows))
        c = np.vstack([c, controls.standardised(pseudo.scored).y])

    def draw(numbers: range, rng: np.random.Generator) -> Array:
        w, excess = weights.draw(numbers, rng)
        if powers is not None:
            mean = weights.expected[:n]
            w[:, :n] = mean * (w[:, :n] / mean) ** powers[numbers]
        if pool:
            w = tilt(w, c, pool.draw(excess, rng))
        return estimand.fit([(rows, w)])

    values = in_batches(draw, draws, weights.cost, rng, estimand.n_jobs)
    if (is_undefined := np.isnan(values).any(axis=0)).any():
        raise ValueError(
            f"The statistic is NaN for {listing(np.array(estimand.terms)[is_undefined])} in "
            f"{np.isnan(values).any(axis=1).sum():,} of {draws:,} draws. It must have a value "
            "under any positive weights."
        )
    pull = None
    if group.shares_doubt:
        w = np.tile(weights.expected, (2, 1))
        w[1, n:] *= HARDLY
        w = tilt(w, c, np.tile(pool.theta, (2, 1))) if pool else w
        pull = np.subtract(*estimand.fit([(rows, w)]))
    return Draws(values, details={"controls": c.shape[1]} if pool else {}, pull=pull)


def tilt(w: Array, c: Array, target: Array) -> Array:
    """w exp(λ'c), with each draw's λ such that the weighted mean of c is its target: equation (4).

    λ minimises log Σ w exp(λ'(c − target)), which is convex, and Newton's method finds it.
    """
    lam, tilted = np.zeros_like(target), w / w.sum(axis=1, keepdims=True)
    for _ in range(MAX_STEPS):
        mean = tilted @ c
        covariance = weighted_gram(tilted, c) - mean[:, :, None] * mean[:, None, :]
        step = solve(covariance + SLACK * np.eye(c.shape[1]), target - mean - SLACK * lam)
        change = step @ c.T
        reach = np.ptp(change, axis=1, keepdims=True).clip(min=1e-12)
        damping = np.log1p(reach) / reach  # a step so shortened never overshoots
        lam += damping * step
        tilted *= np.exp(damping * (change - change.max(axis=1, keepdims=True)))
        tilted /= tilted.sum(axis=1, keepdims=True)
        if reach.max() < TOLERANCE:
            break
    return tilted


def _unexplained(psi: Array, absent: Array, c: Array, labelled: Labelled) -> tuple[Array, Array]:
    """What the controls leave of each row's influence: as fitted, and with that row left out."""
    weight = labelled.human.weight
    mass = labelled.counts * weight
    line = np.column_stack([np.ones(len(c)), c])
    inverse = np.linalg.pinv(line.T * mass @ line, hermitian=True)
    fitted = line @ inverse @ (line.T * mass @ psi)
    hat = weight * (np.vecdot(line @ inverse, line) - 1 / mass.sum())  # the controls' part of it
    return psi - fitted, (absent - fitted) / (1 - hat[:, None]).clip(min=1 / MOST_LEVERAGE)


def _powers(
    labelled: Labelled,
    estimand: Estimand,
    residual: Array,
    left_out: Array,
    draws: int,
    rng: np.random.Generator,
) -> Array | None:
    """The stretch for few labels, (draws, 1), or None if there is none.

    To stretch the draws would take them out of range. But weights raised to the power s vary about
    s times as much, and so does the fit. All terms share the weights, so the neediest sets s.
    """
    mass = labelled.counts * labelled.human.weight**2
    # A row that the fit bends towards hides its own error. The jackknife's variance shows it.
    hidden = (mass @ left_out**2) / (mass @ residual**2).clip(min=1e-300)
    stretch = Stretch.of(labelled, estimand, left_out, missed=hidden.clip(1, MOST_MISSED))
    if stretch.nu is None:
        return None
    shared = Stretch(stretch.inflation.max(keepdims=True), stretch.nu.min(keepdims=True))
    return shared.factors(draws, labelled.design.stretch_rng(rng)).clip(max=MOST_STRETCH)
