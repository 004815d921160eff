"""The one assembler: the labelled columns become a Sample, for every kind of question."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from aiprior.inputs.labels import Labels, read_labels
from aiprior.inputs.stand_ins import StandIn, describe_unread, fill, for_outcome, within
from aiprior.inputs.survey import Survey, read_weights
from aiprior.inputs.tables import Table, column
from aiprior.inputs.votes import Declared
from aiprior.numerics.rows import Array, Rows, rows_of, stack
from aiprior.samples.sample import Answers, Sample
from aiprior.samples.scale import Scale
from aiprior.support.checks import listing
from aiprior.support.frames import as_frame, to_pandas

Range = tuple[float, float] | None
LABEL = "(label)"  # in imagined rows, it stands for the outcome's name


@dataclass(frozen=True)
class Reading:
    """A sample, with what a result should say of how it was read."""

    sample: Sample
    survey: Survey
    labels: dict[Any, Labels]  # each column that people labelled
    counted: list[Any]  # those whose labels a printout counts
    classes: list[Any] | None  # if the outcome has a column for each
    notes: list[str]


def read_single(
    y: Any, ai: Any, data: Any, by: Any, *, as_ordinal: bool = False, **keywords: Any
) -> Reading:
    """Check the arguments of ``mean``; or of ``quantile``, which needs its classes in order."""
    table = Table(data)
    coders = table.several(y, "y")
    if not coders:
        raise ValueError("y must be a column name, or hold one value for each row.")
    name = coders[0].name if len(coders) == 1 else ", ".join(str(each.name) for each in coders)
    declared = Declared.for_each([name], name, keywords)[name]
    as_classes = bool(declared.classes) and not as_ordinal
    labels = {name: read_labels(coders, table.several(ai, "ai"), declared, as_classes, as_ordinal)}
    survey = Survey.read(table, keywords | {"by": by}, labels)
    return assemble(Form(survey, labels, [name], np.empty((len(survey.weight), 0)), []))


@dataclass(frozen=True)
class Form:
    """How columns become rows. Here the labelled ones are y, and X is known on every row."""

    survey: Survey
    labels: dict[Any, Labels]  # each column that people labelled
    outcome: list[Any]  # the columns that make y, side by side
    X: Array  # of the kept rows
    terms: list[str]  # the names of its columns
    support: Range = None  # of y

    def voted(self) -> list[Array]:
        """For each coder, which of the table's labelled rows have a vote of theirs."""
        cast = [each.votes.values for each in self.labels.values() if len(each.votes.coders) > 1]
        coders = range(max((each.shape[1] for each in cast), default=0))
        own = [np.hstack([each[:, j : j + 1] for each in cast]) for j in coders]
        labelled = self.survey.labelled
        return [labelled & ~np.isnan(each).all(axis=1) for each in own] or [labelled]

    def of_coder(self, coder: int, voted: Array) -> tuple[Array, Array]:
        """y and X on these of the table's rows, with one coder's labels."""
        y = [self.labels[name].encoded(voted, coder) for name in self.outcome]
        return y[0] if len(y) == 1 else np.column_stack(y), self.X[voted[self.survey.keep]]

    def stand_ins(self) -> dict[Any, list[StandIn]]:
        """For each labelled column, every AI's answers in its place."""
        return {
            name: [for_outcome(labels, guess) for guess in labels.guesses]
            for name, labels in self.labels.items()
        }

    def of_ai(self, said: dict[Any, StandIn]) -> tuple[Array, Array, Array]:
        """y and X on the kept rows with one AI's labels, and whether it answered each."""
        keep, y, answered = self.survey.keep, [], np.ones(len(self.X), bool)
        for name in self.outcome:
            if name in said:
                values, has_answer = fill(
                    rows_of(said[name].values, np.s_[:] if keep.all() else keep)
                )
                answered &= has_answer
            else:  # nothing predicts it
                values = np.zeros((len(self.X), self.labels[name].scale.columns))
            y.append(values)
        return y[0] if len(y) == 1 else np.column_stack(y), self.X, answered

    def scales(self, votes: Rows, voted_on: Array, answers: list[Answers]) -> list[Scale]:
        """What y can be."""
        return [self.labels[name].scale for name in self.outcome]

    def imagined(self, parts: list[Any]) -> Rows:
        """What a prior's ``base`` gave, as rows. It may use the AI's names for the labels."""
        outcome, parts = self.outcome[0], [to_pandas(part) for part in parts]
        if self.covariates or isinstance(parts[0], pd.DataFrame | dict):
            data = pd.concat([as_frame(part) for part in parts], ignore_index=True)
        else:
            data = pd.DataFrame(np.concatenate([np.asarray(part) for part in parts]))
        others = {each.name: name for name in self.labels for each in self.labels[name].guesses}
        others[LABEL] = outcome
        data = data.rename(columns={f: name for f, name in others.items() if name not in data})
        if not self.covariates and data.shape[1] == 1:  # whatever it is called, it is the label
            data = data.set_axis([outcome], axis=1)
        if lacking := [name for name in [outcome, *self.covariates] if name not in data]:
            raise ValueError(
                f"The rows of base lack the column {listing(lacking)}. They have {listing(data)}."
                + " Give one column of labels, under any name." * (not self.covariates)
            )
        try:
            y, X = self.of_new_rows(data)
            if len(unread := data[outcome][~np.isfinite(y).reshape(len(y), -1).all(axis=1)]):
                raise ValueError(
                    f"Column {outcome!r} holds {listing(unread.unique(), 3)}, which is missing or "
                    "no label that people gave. If they might have given it, list it in classes=."
                )
            self.check_support(y)
        except ValueError as error:
            raise ValueError(f"In the rows of base: {error}") from error
        name = self.survey.weighed_by
        weight = read_weights(data[name]) if name in data else np.ones(len(data))
        return Rows(y, X, weight / weight.mean())

    @property
    def covariates(self) -> list[str]:
        """The other columns that a new row needs."""
        return []

    def of_new_rows(self, data: pd.DataFrame) -> tuple[Array, Array]:
        """y and X of rows that were not in the table."""
        labels = self.labels[self.outcome[0]]
        y = labels.encoding.encode(column(data, self.outcome[0]))
        low, high = labels.declared.scale or (-np.inf, np.inf)
        if not labels.encoding.classes and len(outside := y[(y < low) | (y > high)]):
            raise ValueError(f"The label {outside[0]:g} is outside scale=({low:g}, {high:g}).")
        return y, np.empty((len(data), 0))

    def check_support(self, y: Array) -> None:
        """Refuse labels that the model can't have."""
        low, high = self.support or (-np.inf, np.inf)
        if len(outside := y[(y < low) | (y > high)]):
            raise ValueError(
                f"Column {self.outcome[0]!r} holds {outside[0]:g}, but this model needs labels "
                f"from {low} to {high}. Recode them, or name the class 1 with positive=."
            )


def assemble(form: Form) -> Reading:
    """The human labels' rows, and each AI's, with the design that picked them."""
    survey, labels = form.survey, form.labels
    labelled = survey.labelled[survey.keep]
    votes, voted_on = _votes(form)
    answers = _answers(form)
    scales = form.scales(votes, voted_on, answers)
    two_values = scales[0].two_values if len(scales) == 1 else None
    for j, ai in enumerate(answers):
        if ai.answered.any() and not within(ai.rows.y, form.support or two_values):
            answers[j] = replace(ai, readable=False)

    predictors = [p for name in survey.judged for ai in labels[name].guesses for p in ai.columns]
    predictors += survey.features
    predictors = predictors if survey.keep.all() else [each[survey.keep] for each in predictors]
    unheard = [each.name for each in predictors if each[voted_on].blank.all()]
    notes = [note for each in labels.values() for note in each.notes]
    notes += survey.notes + describe_unread(answers)
    if unheard:
        notes.append(
            f"{listing(unheard)} is blank on every row with a human label, so it was not used."
        )

    has_coders = len(votes) > labelled.sum()
    sample = Sample(
        human=_averaged(votes, voted_on) if has_coders else votes,
        labelled=labelled,
        X=answers[0].rows.X if answers else form.X,
        weight=survey.weight,
        ai=answers,
        scales=scales,
        two_values=two_values,
        encode=form.imagined,
        predictors=[each for each in predictors if each.name not in unheard],
        terms=form.terms,
        design=survey.design,
        groups=survey.groups,
        by=survey.by,
        votes=(votes, voted_on) if has_coders else None,
    )
    classes = labels[form.outcome[0]].encoding.terms if form.outcome[0] in labels else None
    return Reading(sample, survey, labels, survey.judged, classes, notes)


def _votes(form: Form) -> tuple[Rows, Array]:
    """A row for each coder's label, and its place among the kept rows."""
    survey, parts, places = form.survey, [], []
    for j, voted in enumerate(form.voted()):
        places.append(np.flatnonzero(voted[survey.keep]))
        parts.append(Rows(*form.of_coder(j, voted), survey.weight[places[-1]]))
    order = np.argsort(np.concatenate(places), kind="stable")
    return stack(parts)[order], np.concatenate(places)[order]


def _averaged(votes: Rows, voted_on: Array) -> Rows:
    """Each row's mean vote."""
    first, counts = np.unique(voted_on, return_index=True, return_counts=True)[1:]
    y, X = ((np.add.reduceat(each, first).T / counts).T for each in (votes.y, votes.X))
    return Rows(y, X, votes.weight[first])


def _answers(form: Form) -> list[Answers]:
    """The rows with each AI's labels. A column with only one AI uses it beside all the others."""
    guessed, answers = {name: ai for name, ai in form.stand_ins().items() if ai}, []
    if len(set(map(len, guessed.values())) - {1}) > 1:
        raise ValueError("ai must give each column one AI label, or the same number of them.")
    for j in range(max(map(len, guessed.values()), default=0)):
        said = {name: ai[min(j, len(ai) - 1)] for name, ai in guessed.items()}
        y, X, answered = form.of_ai(said)
        readable = all(name in said and said[name].readable for name in form.survey.judged)
        name = ", ".join(each.name for each in said.values())
        answers.append(Answers(name, Rows(y, X, form.survey.weight), answered, readable))
    return answers
