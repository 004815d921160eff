"""θ = θ_y + Ω (θ_all − θ_f), for an estimand that moves smoothly with the weights.

The numbered equations are those of the chapter "Debiasing the AI prior".
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aiprior.checks import check_size
from aiprior.estimands import Estimand
from aiprior.estimands.pseudo import ROWS_PER_TERM
from aiprior.priors.base import Draws, converged, stand_ins
from aiprior.priors.debiased.expansion import CHECKED_DRAWS, FEW_TERMS, Expansion
from aiprior.priors.debiased.fits import Control, Fit, Slope
from aiprior.priors.debiased.labelled import Labelled, Weights
from aiprior.priors.debiased.precision import variance_floor
from aiprior.priors.debiased.stretch import Stretch, missed_spread
from aiprior.rows import Array, slice_size, slices, stack
from aiprior.sampling.batches import in_batches
from aiprior.sampling.normal import normal_like

ADVICE = "Drop a term, or label more rows."


@dataclass(frozen=True)
class Correction:
    """The fit to the human labels, corrected by the luck that the same rows' scores reveal."""

    weights: Weights
    human: Fit
    control: Control | None  # without a score, this is the Bayesian bootstrap
    slope: Slope | None

    @classmethod
    def of(cls, labelled: Labelled, estimand: Estimand, draws: int) -> Correction:
        n, p = len(labelled.at), len(estimand.terms)
        rows = n + 4 * ROWS_PER_TERM * p  # the slope holds four numbers for each row and term
        check_size(4 * rows * p, f"{n:,} labels and their pseudo-rows, with {p:,} terms,")
        control = Control.of(labelled, estimand)

        # Sceptical pseudo-rows join the labelled ones. They make equation (5) Jeffreys' posterior.
        pseudo = control.pseudo if control else estimand.pseudo_rows(labelled.seen(None))
        mass = np.append(labelled.counts, pseudo.mass)
        human = Fit.of(estimand, stack([labelled.human, pseudo.human]), mass)
        if human is None:
            raise ValueError(f"The loss has no finite minimum, as under separation. {ADVICE}")

        # A pseudo-row weighs as much as one independent label.
        typical = labelled.typical_weight(control.rows if control else None, pseudo)
        pseudo_weight = typical * labelled.design_effect(human.psi[: len(labelled.at)])
        weights = Weights.of(labelled, pseudo.mass, pseudo_weight, draws, len(estimand.terms))

        slope = Slope(human.psi, control.sample.psi, control.is_learnt) if control else None
        return cls(weights, human, control, slope)

    def draw(self, numbers: range, rng: np.random.Generator) -> Array:
        """One batch of draws."""
        return self._refitted(*self._random_parts(numbers, rng))

    def _random_parts(self, numbers: range, rng: np.random.Generator) -> tuple[Array, Array]:
        w, excess = self.weights.draw(numbers, rng)
        return w, self.control.pool.draw(excess, rng) if self.control else np.zeros(0)

    def _refitted(self, w: Array, theta_all: Array) -> Array:
        theta_y = self.human.refit(w)
        if not (self.control and self.slope):
            return theta_y
        theta_f = self.control.sample.refit(w)
        omega = self.slope(w)  # equation (7)
        return theta_y + omega * (theta_all - theta_f)  # equation (6)

    @cached_property
    def omega_and_residual(self) -> tuple[Array, Array]:
        """Ω at the weights' mean, and ψ_y − Ω ψ_f, which sets the width as in equation (4)."""
        if not (self.control and self.slope):
            return np.zeros(len(self.human.theta)), self.human.psi
        omega = self.slope(self.weights.expected[np.newaxis])[0]
        return omega, self.human.psi - omega * self.control.sample.psi

    @property
    def centre(self) -> Array:
        """The draw that the weights' mean would give."""
        theta_all = self.control.pool.theta if self.control else np.zeros(0)
        return self._refitted(self.weights.expected[np.newaxis], theta_all)[0]

    def drift(self, values: Array) -> Array | float:
        """How far overfitting many terms has carried the refits outwards, away from the centre."""
        if len(self.human.theta) <= FEW_TERMS:
            return 0.0
        # Refitted slopes draw the centre inwards, which makes up for about half of it.
        return (values.mean(axis=0) - self.centre) / (2 if self.control else 1)

    def shortcut(self, expansion: Expansion, draws: int, rng: np.random.Generator) -> Array | None:
        """Draws with no refits, if a few refits show that the expansion is as good."""
        if not expansion.is_worth_checking(self.weights):
            return None
        omega, residual = self.omega_and_residual
        mean_w = self.weights.expected[np.newaxis]
        mean_all = self.control.pool.theta if self.control else np.zeros(0)
        centre = self.centre

        def stray(numbers: range) -> Array:
            w, theta_all = self._random_parts(numbers, rng)
            from_pool = omega * (theta_all - mean_all) if self.control else 0
            return self._refitted(w, theta_all) - (centre + (w - mean_w) @ residual + from_pool)

        batches = slices(CHECKED_DRAWS, slice_size(self.weights.cost))
        strays = np.vstack([stray(range(CHECKED_DRAWS)[batch]) for batch in batches])
        if not expansion.allows(strays):
            return None
        return centre + expansion.deviations(draws, rng) + normal_like(strays, draws, rng)


def corrected_draws(
    labelled: Labelled, estimand: Estimand, draws: int, rng: np.random.Generator
) -> Draws:
    """The debiased posterior of one group."""
    correction, n = Correction.of(labelled, estimand, draws), len(labelled.at)
    human, control = correction.human, correction.control
    omega, residual = correction.omega_and_residual
    pool = control.pool.spread if control else None
    expansion = Expansion.of(correction.weights, residual, omega, pool)

    # Few labels leave their own spread in doubt: equation (8).
    missed = missed_spread(labelled, pool, residual[:n], human.psi[:n]) if pool else 1
    reach = estimand.reach(labelled.human, human.inverse)
    stretch = Stretch.of(labelled, estimand, residual[:n], reach, missed)

    values = correction.shortcut(expansion, draws, rng)
    if values is None:
        values = in_batches(correction.draw, draws, correction.weights.cost, rng, estimand.n_jobs)
    good, notes = converged(values, ADVICE)
    values = values[stand_ins(good)]
    values = stretch.apply(values - correction.drift(values), labelled.design.stretch_rng(rng))
    return Draws(
        values=values,
        notes=notes,
        details={"slope": omega[:, None]} if control else {},
        variance=expansion.variance * stretch.variance_factor,
        floor=variance_floor(labelled, human.psi[:n]),
        pull=correction.weights.expected[n:] @ residual[n:],
    )
