"""Step 3: rake the weights to the whole table, and fit the estimand to the human labels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from aiprior.estimands import Estimand
from aiprior.numerics.algebra import whitening
from aiprior.numerics.rows import Array, Rows, distinct
from aiprior.priors.debiased.question import Question
from aiprior.priors.debiased.raking import rake

HARDLY = 0.01  # of the imaginary rows' mass: enough to be raked up, too little to pull a fit
SLACK = 1e-6  # the least ridge


@dataclass(frozen=True)
class RakedFit:
    """One question's answer, as a function of the units' weights and of the controls' means."""

    estimand: Estimand
    rows: Rows  # the distinct ones
    loading: sparse.csr_array  # (rows, units): the weight that each unit gives each row
    real: Array  # each row's mean weight from real units
    imaginary: Array  # and from imaginary ones
    plausible: Array  # the same, as far as the estimate may count them
    c: Array  # the controls, uncorrelated with variance 1, and with mean 0 in the whole table
    axes: Array  # from the raw controls to those
    psi: Array
    start: Array
    labels: int

    @classmethod
    def of(cls, question: Question, means: Array, unit: Array, mass: Array) -> RakedFit:
        """The table has these ``means`` of the controls, and each row lies in this ``unit``."""
        rows, raw, n = question.rows, question.controls.own, len(question.controls.human)
        w, c = question.mass * rows.weight, raw - means
        axes = whitening(c * np.sqrt(w / w.sum())[:, None], size=w @ raw**2 / w.sum())
        if question.is_learnt:
            axes = _agreeing(axes, raw[:n], question.controls.human, w[:n])
        first, row, _ = distinct([rows.X, rows.y, raw])
        return cls(
            estimand=question.estimand,
            rows=replace(rows[first], weight=np.ones(len(first))),
            loading=sparse.csr_array((w / mass[unit], (row, unit)), (len(first), len(mass))),
            real=np.bincount(row[:n], w[:n], len(first)),
            imaginary=np.bincount(row[n:], w[n:], len(first)),
            plausible=np.bincount(row[n:], w[n:] * question.lean, len(first)),
            c=c[first] @ axes,
            axes=axes,
            psi=question.psi[first],
            start=question.theta,
            labels=n,
        )

    def fit(self, unit_weights: Array, shift: Array) -> Array:
        """Under each row of weights, when the table's means of the raw controls shift this far."""
        w = rake((self.loading @ unit_weights.T).T, self.c, shift @ self.axes, self.ridge)
        return self.estimand.fit([(self.rows, w)], self.start)

    @cached_property
    def ridge(self) -> float:
        """Each further control costs 1/n of the variance, so weak ones are raked only part way.

        This is the Bayes ridge if the q slopes are a priori alike, and together explain R².
        """
        w, q = self.real + self.imaginary, self.c.shape[1]
        if q < 2 or np.isnan(self.psi).any():
            return SLACK
        psi = self.psi - w @ self.psi / w.sum()
        left = w @ self._regression(psi, w, SLACK)[1] ** 2 / (w @ psi**2 + np.finfo(float).tiny)
        unexplained = left.mean() * self.labels / max(self.labels - q, 1)
        return SLACK + (q - 1) / self.labels * unexplained / max(1 - unexplained, SLACK)

    @cached_property
    def raked(self) -> Array:
        """The weights with no randomness."""
        return self._raked(self.real + self.imaginary)

    @cached_property
    def centre(self) -> Array:
        return self.estimand.fit_once([(self.rows, self.raked)], self.start)

    @cached_property
    def estimate(self) -> Array:
        """The raked fit to the real rows, with imaginary ones only where no real row will do."""
        if self.estimand.keeps_imaginary_rows:
            w = self.real + self.plausible
        else:
            w = self.real + HARDLY * self.plausible
            is_needed = (self.real == 0) & (self._raked(w) > np.sqrt(HARDLY) * self.plausible)
            w = np.where(is_needed, w, self.real)
        w = self._raked(w)
        plain = self.estimand.fit_once([(self.rows[w > 0], w[w > 0])], self.start)
        return np.where(np.isfinite(plain), plain, self.centre)

    def linear(self) -> tuple[Array, Array]:
        """The fit's slopes in each unit's weight, and in each raw control's mean."""
        w, psi = self.raked, self.psi
        if self.c.size and self.estimand.has_gradient:
            psi = self.estimand.influence(self.centre, self.rows, w)
        slopes, residual = self._regression(psi, w, self.ridge)
        by_unit = self.loading.T @ (residual * (w / (self.real + self.imaginary))[:, None])
        return by_unit, w.sum() * self.axes @ slopes

    def _raked(self, w: Array) -> Array:
        return rake(w[None], self.c, np.zeros((1, self.c.shape[1])), self.ridge)[0]

    def _regression(self, psi: Array, w: Array, ridge: float) -> tuple[Array, Array]:
        """Of the influence values on the controls: the slopes and the residuals."""
        c, psi = (each - w @ each / w.sum() for each in (self.c, psi))
        gram = (c.T * w) @ c + ridge * w.sum() * np.eye(c.shape[1])
        slopes = np.linalg.solve(gram, (c.T * w) @ psi)
        return slopes, psi - c @ slopes


def _agreeing(axes: Array, c: Array, human: Array, w: Array) -> Array:
    """The directions in which a learnt score's controls go with the human labels' own.

    Leaving a row out of the score leaves a trace that runs against the row's label. Where the score
    varies in nothing else, as within a group that it has learnt, raking would find the label there.
    """
    c, human = ((each - w @ each / w.sum()) @ axes for each in (c, human))
    covariance = (c.T * w) @ human / w.sum()
    agreement, directions = np.linalg.eigh(covariance + covariance.T)
    return axes @ directions[:, agreement > -1e-9] if agreement.min(initial=0) < -1e-9 else axes
