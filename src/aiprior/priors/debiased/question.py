"""One question's real and imaginary rows, with the controls that they are raked on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from aiprior.estimands import Estimand, Share
from aiprior.numerics.rows import Array, Rows, stack
from aiprior.priors.debiased.imaginary import Imaginary, imaginary_rows
from aiprior.samples.sample import Sample
from aiprior.samples.scale import Scale
from aiprior.scores import predicted_influence
from aiprior.support.checks import check_size

ADVICE = "Drop a term, or label more rows."


@dataclass(frozen=True)
class Controls:
    """Each row's pull on the fit, if its score were its label."""

    own: Array  # of the question's rows
    of_table: Callable[[slice | Array], Array]  # of the table's rows at these positions
    human: Array  # of the labelled rows, with their human labels in the score's place


@dataclass(frozen=True)
class Question:
    """The labelled rows, and then the imaginary ones."""

    estimand: Estimand
    rows: Rows  # each weighs what it stands for in the population; a real one, 1 on average
    mass: Array  # the mean of its random weight
    theta: Array  # the fit at those means, unraked
    psi: Array  # each row's influence on that fit
    controls: Controls
    is_learnt: bool  # whether the score was fitted to the human labels
    lean: Array | float  # the share of each imaginary row that the estimate may count

    @classmethod
    def of(cls, sample: Sample, estimand: Estimand) -> Question:
        n, p = len(sample.human), len(estimand.terms)
        check_size(n * p, f"the influence of {n:,} labels on {p:,} terms")
        imaginary = imaginary_rows(sample, estimand, estimand.known(sample))

        at = np.append(sample.labelled_at, imaginary.at)
        weight = sample.stands_for(at)
        rows = replace(stack([sample.human, imaginary.rows]), weight=weight / weight[:n].mean())
        mass = np.append(np.ones(n), imaginary.mass)
        theta = estimand.fit_once([(rows, mass)])
        if np.isnan(theta).any():
            raise ValueError(f"The loss has no finite minimum, as under separation. {ADVICE}")
        psi = estimand.influence(theta, rows, mass)
        is_firths = estimand.keeps_imaginary_rows
        lean = _no_heavier_than_real(rows, n) if is_firths else _plausible(sample, imaginary)
        # An imaginary row weighs as much as one independent label.
        rows.weight[n:] *= sample.design[sample.labelled].effect(psi[:n] * rows.weight[:n, None])

        no_controls = Controls(rows.X[:, :0], lambda at: sample.X[at, :0], rows.X[:n, :0])
        is_learnt = sample.score is not None and any(sample.score.is_learnt)
        question = cls(estimand, rows, mass, theta, psi, no_controls, is_learnt, lean)
        if sample.score is None:
            return question
        return replace(question, controls=_controls(sample, question, sample.score.values, at))


def by_class(sample: Sample, estimand: Estimand) -> list[tuple[Sample, Estimand]]:
    """A question for each of three or more classes' shares. Anything else is one question.

    One prior on all the classes would take half a row from the commonest for each rare one.
    """
    if not (estimand.is_average and len(estimand.terms) > 2):
        return [(sample, estimand)]

    def one(k: int) -> Sample:
        score = sample.score and sample.score.column(k)
        human = replace(sample.human, y=sample.human.y[:, k])
        return replace(sample, human=human, scales=[Scale.points((0, 1))], score=score)

    return [(one(k), Share((0, 1))) for k in range(len(estimand.terms))]


def _plausible(sample: Sample, imaginary: Imaginary) -> Array | float:
    """How likely the labels of all the groups make each imaginary row's own."""
    if sample.score is None or sample.score.line is None:
        return 1.0
    (intercept, slope), ends = sample.score.line, sample.scales[0].ends
    predicted = (intercept + slope * sample.score.values[imaginary.at]).clip(*ends)
    return 1 - np.abs(imaginary.rows.label_columns - predicted).max(axis=1) / np.ptp(ends)


def _no_heavier_than_real(rows: Rows, n: int) -> Array:
    """The log of a weighted count Σwy is unbiased if it gains half a row of the weight Σw²y/Σwy.

    So for Firth's correction, an imaginary label weighs no more than the real ones like it.
    """
    w, y = rows.weight, rows.y if rows.y.ndim > 1 else np.column_stack([rows.y, 1 - rows.y])
    count = w[:n] @ y[:n]
    typical = np.divide(
        w[:n] ** 2 @ y[:n], count, out=np.full(len(count), w.max()), where=count > 0
    )
    return np.minimum(y[n:] @ typical / w[n:], 1)


def _controls(sample: Sample, question: Question, score: Array, at: Array) -> Controls:
    """The question's rows take their scores from the table's rows ``at`` these positions."""
    estimand, rows, n = question.estimand, question.rows, len(sample.human)
    labels = sample.judged(sample.human)
    if not estimand.has_gradient:  # so the pull is predicted, as the label itself was
        covariates = estimand.covariates(sample.X)
        predicted, psi = predicted_influence(sample, covariates, question.psi[:n])
        both = np.hstack([score, predicted])
        return Controls(both[at], both.__getitem__, np.hstack([labels, psi]))
    if not sample.X.size:  # a mean's estimating function is the label itself, less a constant
        return Controls(score[at], score.__getitem__, labels)

    table = sample.with_judged(sample.rows(np.s_[:]), score)
    blocks = [(table, np.broadcast_to(1.0, len(table)))]
    if estimand.has_curvature:  # the imaginary rows keep the score from separating this fit
        blocks.append((rows[n:], question.mass[n:]))
    theta = estimand.fit_once(blocks, question.theta)
    theta = question.theta if np.isnan(theta).any() else theta
    return Controls(
        own=estimand.gradient(theta, sample.with_judged(rows, score[at])),
        of_table=lambda at: estimand.gradient(theta, table[at]),
        human=estimand.gradient(question.theta, sample.human),
    )
