"""The arguments of a regression, and of a custom loss."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from aiprior.estimands import Effects
from aiprior.inputs.assembly import Range, Reading, assemble
from aiprior.inputs.columns import MAX_CLASSES
from aiprior.inputs.formulas import fixed_effects
from aiprior.inputs.formulas.evaluation import Evaluation, PlainColumns
from aiprior.inputs.formulas.syntax import Formula, Use
from aiprior.inputs.formulas.variables import Variable, read_known, read_labelled, read_outcome
from aiprior.inputs.survey import Survey
from aiprior.inputs.tables import Table, column
from aiprior.inputs.votes import Declared
from aiprior.samples.scale import Scale
from aiprior.support.checks import listing


@dataclass(frozen=True)
class Model(Reading):
    """A reading with covariates, and the way to code new rows."""

    coding: Any
    frame: pd.DataFrame  # the columns that the coding reads, on the kept rows or their votes
    effects: list[Effects]  # to absorb


def read_formula(
    formula: str, support: Range, data: Any, as_classes: bool = False, **keywords: Any
) -> Model:
    """Check the arguments of a regression, whose outcome must lie in ``support``."""
    table = Table(data)
    if table.data is None:
        raise ValueError("A formula needs its table: pass data=.")
    coded = list(keywords["coders"]) if isinstance(keywords["coders"], Mapping) else []
    parsed = Formula.parse(formula, table, coded)
    if parsed.outside:
        table = Table(table.data.assign(**{name: s.array for name, s in parsed.outside.items()}))
    if as_classes and not (parsed.is_plain and keywords["positive"] is None):
        raise ValueError(
            f"Write '{parsed.outcome[0]} ~ ...', with no positive=: each of its values is a class. "
            "reference= names the one that the others are compared with."
        )
    if not parsed.is_plain and (keywords["positive"] is not None or parsed.left.calls("C")):
        raise ValueError(
            f"The outcome {parsed.left.text} leaves unclear which class counts as 1. Write "
            f"'{parsed.outcome[0]} ~ ...', with no C() around it, and name it with positive=."
        )
    model = _read(parsed, table, support, as_classes, keywords)
    (_require_classes if as_classes else _refuse_classes)(model, parsed.outcome[0])
    return model


def read_table(names: list[str], data: Any, **keywords: Any) -> Model:
    """Check the arguments of a custom loss that reads these columns."""
    ai = {} if keywords["ai"] is None else keywords["ai"]
    if not isinstance(ai, Mapping):
        raise ValueError("ai must be a dict, {human column: AI column}.")
    if not names:
        raise ValueError("The outcome is not a column of data: check its spelling.")
    table = Table(data)
    judged = [name for name in ai if name in names]
    outcome = judged[0] if judged else max(names, key=lambda n: column(table.data, n).isna().sum())
    others = [name for name in names if name != outcome]
    model = _read(PlainColumns([outcome], others), table, None, False, keywords)
    _refuse_classes(model, outcome)
    return model


def _read(
    form: Formula | PlainColumns,
    table: Table,
    support: Range,
    as_classes: bool,
    keywords: dict[str, Any],
) -> Model:
    ai, coders = (_by_column(word, keywords[word], form) for word in ("ai", "coders"))
    used = list(dict.fromkeys(form.outcome + form.covariates))
    judged = [name for name in used if name in ai] or form.outcome
    labelled = [*judged, *(name for name in coders if name not in judged)]
    declared = Declared.for_each(labelled, form.outcome[0], keywords)
    variables: dict[Any, Variable] = {}
    for name in sorted(used, key=lambda name: name not in labelled):
        use = _beside_labels(form.use(name), variables)
        human = table.several(coders.get(name), "coders") or [column(table.data, name)]
        guesses = table.several(ai.get(name), "ai")
        table.used.add(name)
        if name in ai and not guesses:
            raise ValueError(f"ai gives no column for {name!r}: name one, or leave it out of ai.")
        if form.is_plain and name == form.outcome[0]:
            variables[name] = read_outcome(human, guesses, declared[name], as_classes)
        elif name in labelled:
            variables[name] = read_labelled(name, human, guesses, declared[name], use)
        else:
            variables[name] = read_known(name, human[0], use)
    variables = {name: variables[name] for name in used}
    return _assemble(table, form, variables, judged, keywords, support)


def _beside_labels(use: Use, read: dict[Any, Variable]) -> Use:
    """A column that is tested against human labels takes their spelling."""
    partners = [name for name in use.partners if name in read and read[name].labels]
    words = [word for name in partners for word in getattr(read[name].values, "categories", [])]
    return replace(use, partners=tuple(partners), spellings=(*use.spellings, *words))


def _assemble(
    table: Table,
    form: Formula | PlainColumns,
    variables: dict[Any, Variable],
    judged: list[Any],
    keywords: dict[str, Any],
    support: Range,
) -> Model:
    """Only the labelled rows have the ``judged`` variables. One that lacks others is left out."""
    levels, notes = fixed_effects.read_levels(form, table, judged)
    needed = [name for name in variables.keys() - judged if not form.use(name).handles_blanks]
    given = [variables[name].given for name in needed] + [each >= 0 for each in levels.values()]
    labels: dict[Any, Any] = {name: variables[name].labels for name in judged}
    survey = Survey.read(table, keywords, labels, complete=np.all(given, axis=0))
    if isinstance(form, Formula):
        variables = {name: _settled(name, each, form, survey) for name, each in variables.items()}
    evaluation = Evaluation.of(form, variables, survey, support)
    found, coding = assemble(evaluation), evaluation.coding

    sample, ai_terms = found.sample, coding.terms_using(judged)
    votes = sample.votes[0] if sample.votes else sample.human
    effects = fixed_effects.effects_of(levels, survey)
    sample = replace(
        sample,
        scales=sample.scales + [Scale.of(votes.X[:, j]) for j in ai_terms],
        outcome=evaluation.known_outcome,
        ai_terms=ai_terms,
        comparisons=coding.comparisons if isinstance(form, Formula) else {},
        also_checked=fixed_effects.ways_to_pick(effects),
    )
    notes = found.notes + notes + fixed_effects.describe_bare_levels(effects, sample.labelled)
    classes, frame = found.classes if form.is_plain else None, evaluation.as_voted()
    return Model(sample, survey, found.labels, judged, classes, notes, coding, frame, effects)


def _settled(name: str, variable: Variable, formula: Formula, survey: Survey) -> Variable:
    """With only such categories as can have a term."""
    use, cluster = formula.use(name), survey.design.unit_of_row
    if not (isinstance(variable.values, pd.Categorical) and (use.is_term or use.is_categorical)):
        return variable
    if name not in survey.judged and cluster is not None:
        codes = variable.values.codes[survey.keep]
        fixed_effects.refuse_a_term_for_each_cluster(name, codes, cluster)
    return variable.settled(name, survey.labelled, survey.keep)


def _by_column(argument: str, given: Any, formula: Formula | PlainColumns) -> Mapping[str, Any]:
    """``ai`` or ``coders`` as a dict. Anything else is for the outcome."""
    if given is not None and not isinstance(given, Mapping):
        given = {formula.outcome[0]: given}
    used = formula.outcome + formula.covariates
    if unknown := [name for name in given or {} if name not in used]:
        raise ValueError(
            f"{argument} names {listing(unknown)}, but the model uses {listing(used)}. "
            f"Write {argument}={{human column: ...}}."
        )
    return given or {}


def _refuse_classes(model: Model, name: str) -> None:
    if model.classes:
        raise ValueError(
            f"Column {name!r} holds classes ({listing(model.classes)}). Say which one counts as 1 "
            "with positive=, code it as numbers, or use ap.multinomial."
        )


def _require_classes(model: Model, name: str) -> None:
    classes = np.array(model.classes or [None], object)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise ValueError(
            f"The human labels in {name!r} take {len(classes):,} values, and a multinomial "
            f"regression needs from 2 to {MAX_CLASSES} classes. For a measurement, use ap.ols."
        )
    if len(unseen := classes[~model.sample.human.y.any(axis=0)]):
        raise ValueError(
            f"In {name!r}, the class {listing(unseen)} occurs only on rows that were left out, or "
            "on none. Leave it out of the table and of classes=, or fill in those rows' covariates."
        )
