"""The draws, and their one shortcut: to first order, a draw is a weighted sum of influence values.

Exact draws are regressed on their first-order values. If that explains a share R² of their
variance, only a share 1 − R² of the draws need be exact, and the regression gives them all. An
interval's end then has about 1.5 times the Monte Carlo error that exact draws would leave.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aiprior.designs.base import HEAVIEST
from aiprior.numerics.rows import Array
from aiprior.priors.base import converged, stand_ins
from aiprior.priors.debiased.question import ADVICE
from aiprior.priors.debiased.recipe import Recipe
from aiprior.sampling.batches import in_batches

FEWEST = 32  # exact draws, which measure a standard deviation to an eighth
# Strays of s standard deviations are not independent noise, and to treat them so moves an
# interval's end by about s²/2. Up to here that is under a tenth of a standard deviation.
STRAY = 0.4


@dataclass(frozen=True)
class Expansion:
    """Each term's exact draws, as a quadratic in their standardised first-order values."""

    exact: Array
    z: Array

    def __call__(self, z: Array) -> Array:
        a, b, c = self.coefficients
        return a + z * (b + z * c)

    @cached_property
    def coefficients(self) -> Array:
        powers = np.stack([np.ones_like(self.z.T), self.z.T, self.z.T**2], axis=-1)
        return (np.linalg.pinv(powers) @ self.exact.T[..., None])[..., 0].T

    @cached_property
    def strays(self) -> Array:
        return self.exact - self(self.z)

    def extended(self, recipe: Recipe, count: int, rng: np.random.Generator) -> Expansion:
        """With more exact draws, up to this many."""
        done, estimand = len(self.exact), recipe.estimand

        def batch(numbers: range, rng: np.random.Generator) -> Array:
            weights, noise = recipe.random(range(done + numbers.start, done + numbers.stop), rng)
            return np.hstack([recipe.fit(weights, noise), recipe.first_order(weights, noise)])

        more = in_batches(batch, count - done, recipe.cost, rng, estimand.n_jobs, estimand.is_quick)
        return Expansion(*np.hsplit(np.vstack([np.hstack([self.exact, self.z]), more]), 2))


def draws_of(
    recipe: Recipe, draws: int, rng: np.random.Generator
) -> tuple[Array, Array, list[str]]:
    """The draws, the exact ones behind them, and a note on any that had no fit."""
    expansion, notes = _enough(recipe, max(draws, FEWEST), rng), list[str]()
    if len(expansion.exact) < draws:
        first_order = recipe.first_order_draws(draws, rng)
        values = expansion(first_order) + rng.choice(expansion.strays, draws)
    else:
        good, notes = converged(expansion.exact, ADVICE)
        expansion = Expansion(expansion.exact[stand_ins(good)], expansion.z[stand_ins(good)])
        values = expansion.exact[:draws]
    if recipe.estimand.keeps_imaginary_rows:
        # Each refit of log odds overfits afresh, and so undoes what Firth's rows corrected. A draw
        # that doesn't move a term to first order should leave it at the centre.
        values = values + recipe.centre - expansion(np.zeros(1))
    return values, expansion.exact, notes


def _enough(recipe: Recipe, draws: int, rng: np.random.Generator) -> Expansion:
    """As many exact draws as seem needed, and then more if they prove to be under half of that."""
    fit, expansion = recipe.fits[0], Expansion(*np.empty((2, 0, len(recipe.variance))))
    # The shortcut would draw all of so few rows' weights, and save nothing.
    is_cheap = recipe.estimand.is_quick and max(len(each.rows) for each in recipe.fits) <= HEAVIEST
    # 1 − R² is about the rows' leverage on the terms and controls, which is high at twice its mean.
    share = 1 if is_cheap else 2 * (fit.psi.shape[1] + fit.c.shape[1]) / fit.labels
    while True:
        expansion = expansion.extended(recipe, min(max(round(share * draws), FEWEST), draws), rng)
        if len(expansion.exact) == draws:
            return expansion
        if (share := _unexplained(expansion, recipe)) < min(2 * len(expansion.exact) / draws, 1):
            return expansion


def _unexplained(expansion: Expansion, recipe: Recipe) -> float:
    """The largest 1 − R² of any term; or 1, if the regression can't be trusted."""
    exact = expansion.exact
    if not (np.isfinite(exact).all() and np.ptp(exact, axis=0).all() and recipe.variance.min() > 0):
        return 1
    stray = expansion.strays.std(axis=0, ddof=len(expansion.coefficients)) / exact.std(axis=0)
    # A term that rests on a few rows has long tails, which a few draws say little about. And a
    # quantile's strays are steps, which don't average out at an end.
    kurtosis = 6 * recipe.mass @ np.square(recipe.linear[0] ** 2 / recipe.variance)
    allowed = (STRAY if recipe.estimand.is_smooth else STRAY / 2) / (1 + kurtosis)
    return stray.max() ** 2 if (stray < allowed).all() else 1
