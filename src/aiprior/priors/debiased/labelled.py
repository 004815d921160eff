"""One group's labelled rows, and the random weights that each draw gives them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from aiprior.designs import Design
from aiprior.estimands import Estimand
from aiprior.estimands.pseudo import AllLabels, PseudoRows, Seen
from aiprior.rows import Array, Rows, distinct
from aiprior.sample import Sample
from aiprior.sampling.dirichlet import gamma_weights
from aiprior.scores import Score

FEW_CHANCES = 20  # different declared chances of a label: with more, they vary smoothly


@dataclass(frozen=True)
class Group:
    """What the default knows of one group."""

    sample: Sample
    u: Array  # 1/π on each labelled row
    score: Score | None
    all_labels: AllLabels
    shares_doubt: bool  # whether there are other groups

    def without_nuisance(self, estimand: Estimand) -> Group:
        """With the rows that the estimand fits, if it must first remove such as fixed effects."""
        if not estimand.has_nuisance:
            return self
        sample, score = self.sample, self.score
        human, rows = estimand.without_nuisance(
            sample.human, sample.labelled, self.u, score.rows if score else None
        )
        score = replace(score, rows=rows) if score and rows else None
        sample = replace(sample, human=human)
        return replace(self, sample=sample, score=score, all_labels=AllLabels(human.y))


@dataclass(frozen=True)
class Labelled:
    """The distinct labelled rows, in an order that doesn't depend on the input's."""

    group: Group
    at: Array  # their positions among all rows
    counts: Array  # how many copies each has
    human: Rows  # weighted by the population weight times u
    design: Design

    @classmethod
    def of(cls, group: Group) -> Labelled:
        sample, at = group.sample, np.flatnonzero(group.sample.labelled)
        weight = sample.human.weight * group.u
        human = replace(sample.human, weight=weight / weight.mean())
        scores = [sample.judged(group.score.rows[at])] if group.score else []
        columns = [human.X, human.y, *scores, sample.human.weight, group.u]
        first, _, counts = distinct(columns + sample.design[at].identifiers())
        return cls(group, at[first], counts.astype(float), human[first], sample.design[at[first]])

    def scored(self, pool: Rows) -> Rows:
        """The same rows and weights, with the score in place of the human label."""
        return replace(pool[self.at], weight=self.human.weight)

    def seen(self, pool: Rows | None) -> Seen:
        """What an estimand needs to make its pseudo-rows."""
        sample = self.group.sample
        return Seen(
            human=self.human,
            counts=self.counts,
            scored=None if pool is None else self.scored(pool),
            pool=pool,
            all_labels=self.group.all_labels,
            two_values=sample.two_values,
            ai_outcome=sample.ai_outcome,
            ai_terms=sample.ai_terms,
        )

    def totals(self, values: Array) -> tuple[Array, Array]:
        """Values of rows, weighted and summed over each independent unit; and its copies."""
        return self.design.totals(values * self.human.weight[:, None], self.counts)

    def design_effect(self, psi: Array) -> float:
        """How many rows are worth one independent row."""
        totals, copies = self.totals(psi)
        as_if_independent = self.counts @ (psi * self.human.weight[:, None]) ** 2
        return float(max(np.mean(copies @ totals**2 / as_if_independent.clip(min=1e-300)), 1))

    def typical_weight(self, pool: Rows | None, pseudo: PseudoRows) -> Array:
        """For each pseudo-row, the weight of the real rows that are like it.

        Rows with a high score may have been labelled far more often than the rest, and rows with
        a rare label may stand for more of the population.
        """
        weight, mass = self.human.weight, self.counts * self.human.weight
        overall = np.full(len(pseudo.mass), mass @ weight / mass.sum())
        if not np.ptp(weight):
            return overall
        by_label = _heights(self.human, pseudo.human, self.human)
        if pool is None or pseudo.scored is None:
            return np.maximum(overall, _average_alike(weight, mass, *by_label))
        if "label_prob" in self.design.keywords() and len(np.unique(self.group.u)) > FEW_CHANCES:
            return overall  # there are no strata to serve, and uneven corners would only pull
        by_score = _heights(pool[self.at], pseudo.scored, pool)
        survey = self.group.sample.weight[self.at]
        excess = _average_alike(survey, mass, *by_label) / _average_alike(survey, mass, *by_score)
        return _average_alike(weight, mass, *by_score) * excess.clip(min=1)


def _heights(real: Rows, pseudo: Rows, among: Rows) -> list[Array]:
    """Where each label stands, from 0 at the least of those ``among`` to 1 at the greatest."""
    least, span = among.label_columns.min(axis=0), np.ptp(among.label_columns, axis=0)
    per_span = 1 / np.where(span, span, np.inf)
    return [(rows.label_columns - least).clip(0, span) * per_span for rows in (real, pseudo)]


def _average_alike(values: Array, mass: Array, real: Array, pseudo: Array) -> Array:
    """For each pseudo-row, the average of the real rows' values at about its own height."""
    overall = mass @ values / mass.sum()
    low, high = (
        ((mass * values) @ near + 1e-9 * overall) / (mass @ near + 1e-9)
        for near in (1 - real, real)
    )
    return np.nanmean((1 - pseudo) * low + pseudo * high, axis=1)


@dataclass(frozen=True)
class Weights:
    """The Bayesian bootstrap's weights for the labelled rows, followed by the pseudo-rows'."""

    labelled: Labelled
    pseudo_mass: Array
    scale: Array  # each row's weight, before the random one
    shared: Array | None  # pseudo-rows' weights that every group uses

    @classmethod
    def of(
        cls, labelled: Labelled, pseudo_mass: Array, pseudo_weight: Array, draws: int, terms: int
    ) -> Weights:
        # An average over groups must keep the doubt that goes with the pseudo-rows' pull.
        # moved_together sees to that along one direction, which is all that one term has. For
        # several terms, the groups also share their pseudo-rows' weights in half of the draws.
        common = np.random.default_rng([labelled.design.seed, 3])
        is_shared = labelled.group.shares_doubt and terms > 1
        shared = gamma_weights(pseudo_mass, draws, common) if is_shared else None
        return cls(labelled, pseudo_mass, np.append(labelled.human.weight, pseudo_weight), shared)

    @property
    def cost(self) -> int:
        """How many numbers one draw holds."""
        return len(self.scale)

    @property
    def expected(self) -> Array:
        """The weights' mean."""
        return np.append(self.labelled.counts, self.pseudo_mass) * self.scale

    def draw(self, numbers: range, rng: np.random.Generator) -> tuple[Array, Array]:
        """These draws' weights, and by how much each independent unit's exceeds its mean."""
        real, excess = self.labelled.design.weights(self.labelled.counts, numbers, rng)
        pseudo = gamma_weights(self.pseudo_mass, len(numbers), rng)
        if self.shared is not None:
            is_even = np.array(numbers) % 2 == 0
            pseudo[is_even] = self.shared[numbers][is_even]
        w = np.hstack([real, pseudo])
        w *= self.scale
        return w, excess
