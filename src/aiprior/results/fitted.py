"""What a regression's coefficients say of the label: predictions and average marginal effects."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from aiprior.designs import Design
from aiprior.estimands import Absorbed, Linear, Regression
from aiprior.inputs.formulas.changes import Change, changes, has_effect
from aiprior.inputs.formulas.coding import Coding, refuse_undefined
from aiprior.inputs.formulas.model import Model
from aiprior.inputs.formulas.variables import conform
from aiprior.numerics.rows import Array, slices, systematic
from aiprior.results.intervals import limits, middle
from aiprior.results.posterior import Posterior
from aiprior.samples.sample import Sample
from aiprior.support.checks import check_size, listing
from aiprior.support.progress import track

BATCH_NUMBERS = 2**20  # draws × rows, worked on at once
FEW_ROWS = 1024  # they stand for all the rows in what is left after the linear term
NUDGE = 1e-3  # of a coefficient's spread


@dataclass(frozen=True)
class Population:
    """The rows that an effect is averaged over."""

    covariates: pd.DataFrame
    weight: Array
    design: Design
    notes: list[str]

    @classmethod
    def of(cls, covariates: pd.DataFrame, sample: Sample) -> Population:
        """All of them, unless a covariate is known only where people labelled it."""
        if len(covariates) > len(sample.X):
            sample = sample.by_vote()
        if not sample.ai_terms or sample.labelled.all():
            return cls(covariates, sample.weight, sample.design, [])
        at, note = sample.labelled, "The effects are averaged over the rows with a human label."
        weight = sample.stands_for(np.s_[:])
        return cls(covariates[at], weight[at], sample.design[at], [note])


@dataclass(frozen=True)
class Fitted:
    """A regression apart from its draws."""

    estimand: Regression
    coding: Coding
    population: Population

    @classmethod
    def of(cls, estimand: Regression, model: Model) -> Fitted:
        population = Population.of(model.frame.copy(), model.sample)  # its user may edit the table
        return cls(estimand, model.coding, population)

    def predict(self, post: Posterior, data: pd.DataFrame, level: float | None) -> Any:
        """See ``Posterior.predict``."""
        if self.estimand.has_nuisance:
            raise ValueError(
                "Absorbed fixed effects are not estimated, so there is nothing to predict from. "
                "Give each a term, as in 'y ~ x + C(unit)', or use post.effects()."
            )
        if not len(data):
            raise ValueError("predict was given no rows.")
        like = self.population.covariates[self.coding.formula.covariates]
        X = self.coding.new_matrix(conform(data, like))
        refuse_undefined(X, self.coding.columns)
        thetas, classes = post.draws.to_numpy(), self.estimand.classes
        if level is None and post.estimates is not None:  # no draw is needed
            thetas = post.estimates[None]
        means, ends = [], []
        for part in slices(len(X), 1 + BATCH_NUMBERS // len(thetas) // len(classes or [None])):
            expected = self.estimand.response(thetas, X[part]).reshape(len(thetas), -1)
            if post.estimates is None:
                means.append(expected.mean(axis=0))
            else:
                means.append(self.estimand.response(post.estimates[None], X[part]).ravel())
            if level is not None:
                ends.append(limits(pd.DataFrame(expected), level, means[-1]))
        estimate = np.concatenate(means)
        if level is None and classes:
            return pd.DataFrame(estimate.reshape(len(X), -1), data.index, classes)
        if level is None:
            return pd.Series(estimate, data.index, name="predicted")
        table = pd.concat(ends).set_axis(data.index.repeat(len(estimate) // len(X)))
        table.insert(0, "estimate", estimate)
        if classes:
            return table.set_index(pd.Index(classes * len(X), name="class"), append=True)
        return table

    def effects(self, post: Posterior, variables: Any, rng: Any) -> Posterior:
        """See ``Posterior.effects``."""
        frame, classes = self.population.covariates, self.estimand.classes
        names, notes = self._variables(variables)
        methods = {post.prior: post.draws, **post.baselines}
        averages: dict[str, list[Array]] = {method: [] for method in methods}
        parts: dict[str, dict[str, Any]] = {}
        unbiased = post.later["unbiased"]
        points = np.vstack([post.fits, post.point, post.point if unbiased is None else unbiased])
        fits, by_row = [], []
        for name in track(names, len(names), "variables"):
            for change in changes(name, self.coding, frame):
                # A plot puts the first part on its rows, which must share their units.
                own = {"variable": name, "change": change.description}
                by_class = {f"{k}: {change.term}": {"class": k} | own for k in classes or []}
                parts |= by_class or {change.term: dict(reversed(own.items()))}
                check_size(len(frame) * len(parts), f"{len(parts):,} effects on every row")
                by_row.append(self._by_row(post.point[None], change, slice(None))[0])
                fits.append(self._average(points, change))
                for method, draws in methods.items():
                    averages[method].append(self._quick_average(draws, change))

        terms, errors = list(parts), self._sampling_errors(np.hstack(by_row), len(post.draws), rng)
        tables = {
            m: pd.DataFrame(np.hstack(a) + errors, columns=terms) for m, a in averages.items()
        }
        *plain, estimates, unbiased_effects = np.hstack(fits)
        variances = pd.DataFrame(np.nan, terms, ["posterior", "human_only", "floor"])
        return replace(
            post,
            estimates=None if post.estimates is None else estimates,
            draws=tables.pop(post.prior),
            later={
                "baselines": tables,
                "fits": pd.DataFrame(plain, post.fits.index, terms),
                "counts": post.counts.iloc[[0] * len(terms)].set_axis(terms),
                "variances": variances,
                "unbiased": None if unbiased is None else unbiased_effects,
                "parts": pd.DataFrame(parts.values(), terms),
                "counted": post.later["counted"],
                "study": post.later["study"].derived("the average marginal effects implied by"),
            },
            prior_columns={},
            title=f"Average marginal effects of: {post.title}",
            notes=post.notes + self.population.notes + notes,
            model=None,
        )

    def _variables(self, wanted: Any) -> tuple[list[str], list[str]]:
        """The variables to move, and a note on any that can't be moved."""
        known = self.coding.formula.regressors
        names = known if wanted is None else [wanted] if isinstance(wanted, str) else list(wanted)
        if unknown := [name for name in names if name not in known]:
            raise ValueError(f"The model has no variable {listing(unknown)}, but {listing(known)}.")
        if not names:
            raise ValueError("There is no variable to give an effect for.")
        frame = self.population.covariates
        moved = [name for name in dict.fromkeys(names) if has_effect(name, self.coding, frame)]
        moved = [name for name in moved if not self._is_absorbed(frame[name])]
        if not (left_out := [name for name in names if name not in moved]):
            return moved, []
        reason = (
            f"{listing(left_out)} has no slope: it is no number, has blanks, enters the formula "
            "through a step, or is absorbed by the fixed effects. To get a term's effect, make it "
            "a column before fitting."
        )
        if wanted is not None or not moved:
            raise ValueError(reason)
        return moved, [reason]

    def _is_absorbed(self, series: pd.Series) -> bool:
        """Whether the fixed effects hold its own effect, as units and years hold that of age."""
        if not isinstance(self.estimand, Absorbed):
            return False
        values = series.cat.codes if series.dtype == "category" else series
        return not self.estimand.split(np.nan_to_num(values.to_numpy(float)))[0].any()

    def _by_row(self, thetas: Array, change: Change, at: slice | Array) -> Array:
        """The change in the expected label, per unit: (draws, rows, classes or 1)."""
        with np.errstate(all="ignore"):
            before, after = (
                np.atleast_3d(self.estimand.response(thetas, X[at]))
                for X in (change.before, change.after)
            )
            return (after - before) / change.size[at, None]

    def _average(self, thetas: Array, change: Change) -> Array:
        """Over all the rows, with their weights."""
        share = self.population.weight / self.population.weight.sum()
        if isinstance(self.estimand, Linear):  # its average is its value at the average row
            X = share / change.size @ (change.after - change.before)
            return self.estimand.response(thetas, X[None])
        parts = slices(len(share), 1 + BATCH_NUMBERS // len(thetas))
        return np.sum([share[at] @ self._by_row(thetas, change, at) for at in parts], axis=0)

    def _quick_average(self, draws: pd.DataFrame, change: Change) -> Array:
        """The average over a few rows, plus its gap to all the rows' as a linear function of θ.

        So the rows are read once for each coefficient, and not once for each draw.
        """
        thetas, weight, centre = draws.to_numpy(), self.population.weight, middle(draws)
        is_cheap = len(weight) <= FEW_ROWS or isinstance(self.estimand, Linear)
        if is_cheap or not np.isfinite(thetas).all():
            return self._average(thetas, change)
        order = np.argsort(self._by_row(centre[None], change, slice(None))[0, :, 0])
        few = order[systematic(weight[order], FEW_ROWS)]
        steps = NUDGE * np.median(abs(thetas - centre), axis=0).clip(min=1e-300)
        near = np.vstack([centre, centre + np.diag(steps)])
        gap = self._average(near, change) - self._by_row(near, change, few).mean(axis=1)
        linear_gap = gap[0] + ((thetas - centre) / steps) @ (gap[1:] - gap[0])
        parts = slices(len(thetas), BATCH_NUMBERS // FEW_ROWS)
        of_few = [self._by_row(thetas[part], change, few).mean(axis=1) for part in parts]
        return np.concatenate(of_few) + linear_gap

    def _sampling_errors(self, by_row: Array, draws: int, rng: Any) -> Array:
        """The rows are a sample too: draws of the error in their mean effect."""
        weight, rng = self.population.weight, np.random.default_rng(rng)
        no_row = np.zeros(len(weight), bool)
        design = self.population.design.seeded(int(rng.integers(2**63)), no_row)
        share = weight / weight.sum()
        psi = share[:, None] * (by_row - share @ by_row)
        return design.sampling_errors(psi.__getitem__, len(psi), draws, rng)
