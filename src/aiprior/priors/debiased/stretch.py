"""The bootstrap's spread is too small for few labels. Widen it, as Student's t does."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtr, ndtri, stdtrit

from aiprior.designs.base import Spread
from aiprior.estimands import Estimand
from aiprior.priors.debiased.labelled import Labelled
from aiprior.rows import Array

FEWEST_FREEDOM = 3  # with fewer degrees of freedom the draws would have no variance
NORMAL_SCORES = np.linspace(-5, 5, 81)
MOST_MISSED = 4  # past twice the spread, a score's tail says more of the score than of the labels


@dataclass(frozen=True)
class Stretch:
    """Each draw is moved from its term's median by the factor √(inflation · ν/χ²_ν)."""

    inflation: Array
    nu: Array | None  # None for no stretch at all

    @classmethod
    def of(
        cls,
        labelled: Labelled,
        estimand: Estimand,
        psi: Array,
        reach: Array | None = None,
        missed: Array | float = 1,
    ) -> Stretch:
        """For n units and p terms, the inflation is (n + 1)/(n − p − 1) and ν is n − p − 1.

        Heavy tails in ``psi``, the rows' influence values, lower ν. ``reach`` is each row's
        influence per unit of its label: a term that rests on few rows is stretched as their mean
        would be. ``missed`` multiplies the variance.
        """
        is_continuous = estimand.needs_stretch(labelled.group.sample.two_values)
        if not (is_continuous or labelled.design.has_dependence):
            return cls(np.ones(1), None)
        p = estimand.parameters_per_label()
        sizes, copies = labelled.totals(np.ones((len(psi), 1)))
        if copies.sum() <= p + 1:
            raise ValueError(
                f"{copies.sum():.0f} {labelled.design.unit} with a human label are too few to "
                f"measure their spread: label at least {p + 2}."
            )
        n = effective(sizes, copies)
        nu = n - p - 1
        inflation = (n + 1) / nu.clip(min=1)
        if reach is not None:
            m = effective(*labelled.totals(reach**2 * labelled.human.weight[:, None]))
            inflation = np.maximum(inflation, (m + 1) * (m + 2) / m**2)
        if is_continuous:
            centred = psi - np.average(psi, axis=0, weights=labelled.counts * labelled.human.weight)
            squares = labelled.totals(centred)[0] ** 2
            # Satterthwaite: a variance whose squared coefficient of variation is c has ν = 2/c.
            variation = 1 / effective(squares, copies) - 1 / copies.sum()
            nu = np.minimum(nu, 2 / variation.clip(min=1e-12))
            inflation = inflation * missed
        return cls(inflation, nu.clip(min=FEWEST_FREEDOM))

    @property
    def variance_factor(self) -> Array:
        """What this does to the square of a 90% interval's width."""
        if self.nu is None:
            return self.inflation
        return self.inflation * (stdtrit(self.nu, 0.95) / ndtri(0.95)) ** 2

    def factors(self, draws: int, rng: np.random.Generator) -> Array:
        """Each draw's factor for each term. There must be a stretch."""
        assert self.nu is not None
        # One quantile of χ² serves all the terms. Its logarithm is smooth in the normal score z,
        # and interpolating that is far quicker than inverting the distribution for every draw.
        z = rng.standard_normal(draws)
        logs = np.log(chdtri(self.nu[:, None], ndtr(NORMAL_SCORES)))
        chi_squared = np.exp([np.interp(z, NORMAL_SCORES, each) for each in logs]).T
        return np.sqrt(self.inflation * self.nu / chi_squared)

    def apply(self, values: Array, rng: np.random.Generator) -> Array:
        if self.nu is None:
            return values
        factors = self.factors(len(values), rng)
        middle = np.quantile(values, 0.5, axis=0, method="lower")
        with np.errstate(invalid="ignore"):  # a quantile's draws may be infinite
            distance = values - middle
            return np.where(np.isfinite(distance), middle + distance * factors, values)


def missed_spread(labelled: Labelled, pool: Spread, residual: Array, psi: Array) -> Array:
    """For each term, how much more variance the pool shows than the labelled rows caught.

    A sample that missed a long tail looks precise just when it is most wrong. Its scores give it
    away, as far as they follow the human labels.
    """
    if labelled.design.has_dependence:
        return np.ones(1)
    mass = labelled.counts * labelled.human.weight
    everywhere = pool.variance(labelled.counts) / len(labelled.group.sample.labelled)
    caught = np.average(pool.psi**2, axis=0, weights=mass / pool.share)
    ratio = (everywhere / caught.clip(min=1e-300)).clip(1, MOST_MISSED)
    explained = 1 - (mass @ residual**2) / (mass @ psi**2).clip(min=1e-300)
    return ratio ** (2 * explained).clip(0, 1)


def effective(sizes: Array, copies: Array) -> Array:
    """Kish's effective number of units, for each column."""
    sizes = sizes / sizes.max(axis=0).clip(min=1e-300)
    return ((copies @ sizes) ** 2 / (copies @ sizes**2).clip(min=1)).clip(min=1)
