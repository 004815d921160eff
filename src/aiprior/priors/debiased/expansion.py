"""A draw's first-order part, Σ w (ψ_y − Ω ψ_f) + Ω θ_all.

It gives a variance that holds no Monte Carlo error. With many labels it gives the draws too.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aiprior.designs.base import Spread
from aiprior.priors.debiased.labelled import Weights
from aiprior.rows import Array
from aiprior.sampling.dirichlet import gamma_weights
from aiprior.sampling.normal import normal_draws

FEWEST_UNITS, FEWEST_PER_TERM = 500, 40  # below these a refit is cheap, and may well differ
CHECKED_DRAWS = 32  # they measure the refits' shift to within the Monte Carlo error of a quantile
# How far a refit may stray from its expansion, in standard deviations, beyond the √(p/n) that
# comes from refitting the other terms. The stray part then holds a tenth of the variance at most.
STRAY = 0.25
# With more terms, overfitting shifts all the refits alike. That drift is dealt with afterwards,
# so only their spread around it counts. With fewer, a shift is the sign of a skewed term.
FEW_TERMS = 20
HEAVIEST = 32  # units that keep their own Gamma weight, and with it the posterior's skew


@dataclass(frozen=True)
class Expansion:
    """The sum over independent units of (weight − mass) × psi, plus a normal rest."""

    psi: Array  # (units, terms)
    mass: Array  # of each unit's Gamma weight
    rest: Array  # a covariance

    @classmethod
    def of(cls, weights: Weights, residual: Array, omega: Array, pool: Spread | None) -> Expansion:
        labelled, n = weights.labelled, len(weights.labelled.at)
        units, copies = labelled.totals(residual[:n])
        rest = np.zeros((len(omega), len(omega)))
        if pool is not None:
            units = units + omega * pool.psi[pool.labelled_units]  # their weights move θ_all too
            others = np.delete(pool.psi, pool.labelled_units, axis=0)
            rest = (others.T @ others + pool.rest) * np.outer(omega, omega)
        pseudo = weights.scale[n:, None] * residual[n:]
        return cls(np.vstack([units, pseudo]), np.append(copies, weights.pseudo_mass), rest)

    @property
    def variance(self) -> Array:
        return self.mass @ self.psi**2 + np.diag(self.rest)

    def deviations(self, draws: int, rng: np.random.Generator) -> Array:
        """Draws of the sum. All but the heaviest units add up to a normal."""
        say = (self.psi**2 / self.variance.clip(min=1e-300)).max(axis=1)
        heavy, light = np.split(np.argsort(-say, kind="stable"), [HEAVIEST])
        heavy.sort()
        covariance = self.rest + (self.psi[light].T * self.mass[light]) @ self.psi[light]
        excess = gamma_weights(self.mass[heavy], draws, rng) - self.mass[heavy]
        return excess @ self.psi[heavy] + normal_draws(covariance, draws, rng)

    def is_worth_checking(self, weights: Weights) -> bool:
        """Whether it might stand in for the refits. Groups need each unit's own weight."""
        units = len(self.mass) - len(weights.pseudo_mass)
        is_large = units >= max(FEWEST_UNITS, FEWEST_PER_TERM * self.psi.shape[1])
        return is_large and not weights.labelled.group.shares_doubt

    def allows(self, strays: Array) -> bool:
        """Whether refits that differ by this much from the expansion are close, in every term."""
        allowed = STRAY + np.sqrt(self.psi.shape[1] / self.mass.sum())
        if self.psi.shape[1] > FEW_TERMS:
            strays = strays - strays.mean(axis=0)
        return bool((np.mean(strays**2, axis=0) <= allowed**2 * self.variance).all())
