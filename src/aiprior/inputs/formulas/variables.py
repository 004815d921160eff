"""One column of a model with several: what is known of it, and what each AI says."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from aiprior.inputs.codes import ends_in_total, missing_codes
from aiprior.inputs.columns import categories, is_text, key, numbers, positions
from aiprior.inputs.formulas.syntax import Use
from aiprior.inputs.labels import Labels, read_labels
from aiprior.inputs.stand_ins import StandIn, fill, for_covariate, for_outcome
from aiprior.inputs.tables import column
from aiprior.inputs.votes import Declared
from aiprior.numerics.rows import Array
from aiprior.support.checks import listing

DATE = r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"


@dataclass(frozen=True)
class Variable:
    """A column on all the rows of the table."""

    values: Any  # numbers, a Categorical, or whatever an expression will work on
    ai: list[StandIn] = field(default_factory=list)
    labels: Labels | None = None  # if people labelled it

    @property
    def given(self) -> Array:
        """Whether each row has a value."""
        return (
            np.asarray(~pd.isna(self.values)) if self.labels is None else self.labels.votes.labelled
        )

    def repeated(self, rows: Array, coder: int = 0) -> Any:
        """The labels of these rows, repeated to fill the others, whose own are unknown."""
        assert self.labels is not None
        source = np.resize(np.flatnonzero(rows), len(rows))
        vote = self.labels.votes.of_coder(np.where(rows, np.arange(len(rows)), source), coder)
        if not isinstance(self.values, pd.Categorical):
            return vote
        code = positions(pd.Series(self.labels.votes.classes), self.values.categories.tolist())[0]
        return pd.Categorical.from_codes(code[vote.astype(int)], dtype=self.values.dtype)

    def guessed(self, ai: StandIn, keep: Array) -> tuple[Any, Array]:
        """An AI's values with the gaps filled, and whether each is its own."""
        values = ai.values.copy()
        values[~keep] = np.nan
        if not isinstance(self.values, pd.Categorical):
            return fill(values)
        answered = ~np.isnan(values)
        commonest = np.bincount(values[answered].astype(int), minlength=1).argmax()
        codes = np.where(answered, values, commonest).astype(int)
        return pd.Categorical.from_codes(codes, dtype=self.values.dtype), answered

    def settled(self, name: str, labelled: Array, keep: Array) -> Variable:
        """With only the categories that the labelled rows have. No other can be estimated."""
        codes, levels = self.values.codes, self.values.categories
        seen = codes[labelled] if self.labels is None else self.labels.votes.values[labelled]
        is_seen = np.isin(np.arange(len(levels)), seen)
        is_present = np.bincount(codes[keep & (codes >= 0)], minlength=len(levels)) > 0
        if self.labels is None and (is_present & ~is_seen).any():
            raise ValueError(
                f"Column {name!r}: no human label in the category "
                f"{listing(levels[is_present & ~is_seen])}. Label some of its rows, merge it with "
                f"another category, or leave it out. In ap.ols, 'y ~ x | {name}' needs none."
            )
        new_code = np.append(np.where(is_seen, np.cumsum(is_seen) - 1, np.nan), np.nan)
        ai = [
            replace(each, values=new_code[np.nan_to_num(each.values, nan=-1).astype(int)])
            for each in self.ai
        ]
        return replace(self, values=self.values.remove_categories(levels[~is_seen]), ai=ai)


def read_outcome(
    coders: list[pd.Series], ai: list[pd.Series], declared: Declared, as_classes: bool
) -> Variable:
    """A labelled column that goes to the estimand as it stands, with no expression around it."""
    labels = read_labels(coders, ai, declared, as_classes)
    return Variable(None, [for_outcome(labels, each) for each in labels.guesses], labels)


def read_labelled(
    name: str, coders: list[pd.Series], ai: list[pd.Series], declared: Declared, use: Use
) -> Variable:
    """A column that people labelled, and that the formula goes on to work with."""
    as_classes = use.is_categorical or (use.is_term and any(c.dtype == "category" for c in coders))
    labels = read_labels(coders, ai, declared, as_classes)
    stand_ins, votes = [for_covariate(labels, guess) for guess in labels.guesses], labels.votes
    values: Any = votes.first
    if votes.classes is not None:
        codes = np.nan_to_num(votes.first, nan=-1).astype(int)
        is_ordered = bool(declared.classes) or bool(getattr(coders[0].dtype, "ordered", False))
        values = pd.Categorical.from_codes(codes, _spelled(name, votes.classes, use), is_ordered)
    if use.is_spline:
        stand_ins = [replace(ai, values=ai.values.clip(*votes.seen[[0, -1]])) for ai in stand_ins]
    return Variable(values, stand_ins, labels)


def read_known(name: str, series: pd.Series, use: Use) -> Variable:
    """A covariate that needs no label."""
    if use.is_categorical or (use.is_term and series.dtype == "category"):
        return Variable(_categorical(name, series, use))
    if use.is_term and _holds_dates(series):
        raise ValueError(
            f"Column {name!r} holds dates. For a trend, make it a number, such as the days since "
            f"the first. For an effect of each date, write C({name})."
        )
    if is_text(series) and (use.is_term or use.matched or use.partners):
        return Variable(_categorical(name, series, use))
    if not use.is_term and (series.dtype.kind in "bmM" or _holds_words(series)):
        return Variable(series.array)  # as in text.str.len() or day.dt.year
    values = numbers(series, f"Mend it, or write C({name}) for categories.")
    if not use.is_literal and ends_in_total(values):
        raise ValueError(
            f"The last row of {name!r} holds {values[-1]:g}, the sum of the rows above it. If that "
            f"is a spreadsheet's row of totals, drop it. If it is real, write I({name})."
        )
    if not use.is_literal and len(codes := missing_codes(values)):
        raise ValueError(
            f"Column {name!r} holds {codes[0]:g}, far from its other values, which looks like a "
            "code for a missing value. Make those cells blank; or, if it is a real value, write "
            f"I({name}) in the formula."
        )
    return Variable(values)


def _holds_words(series: pd.Series) -> bool:
    """Whether most cells are no numbers, so that a slip in one is not the cause."""
    if pd.api.types.is_numeric_dtype(series):
        return False
    cells = series.dropna().astype(str)
    return bool(pd.to_numeric(cells[cells.str.strip() != ""], errors="coerce").isna().mean() > 0.5)


def _categorical(name: str, series: pd.Series, use: Use) -> pd.Categorical:
    values, is_ordered = categories(series)[0], bool(getattr(series.dtype, "ordered", False))
    return pd.Categorical.from_codes(
        values.codes, _spelled(name, values.categories, use), is_ordered
    )


def _spelled(name: str, levels: Any, use: Use) -> list[Any]:
    """A column's categories as the formula spells them, so that its tests work."""
    spelling = {key(word): word for word in use.spellings}
    if use.matched and not set(map(key, use.matched)) & set(map(key, levels)):
        raise ValueError(
            f"The formula compares {name!r} with {listing(use.matched)}, but it holds only "
            f"{listing(levels)}. Spell it as the column does; or, for a class that no human has "
            "seen yet, list it in classes=."
        )
    return [spelling.get(key(level), level) for level in levels]


def _holds_dates(series: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(series):
        return False
    cells = series.dropna()[:100].astype(str)
    return len(cells) > 0 and bool(cells.str.match(DATE).all())


def conform(data: pd.DataFrame, like: pd.DataFrame) -> pd.DataFrame:
    """New rows, in the columns and categories of rows that were read before."""
    columns = {}
    for name, known in like.items():
        series = column(data, name)
        if isinstance(known.dtype, pd.CategoricalDtype):
            codes, new = positions(series, known.cat.categories.tolist())
            if new:
                raise ValueError(
                    f"Column {name!r} has a category not seen before: {listing(new)}. The model "
                    "has no term for it, so leave those rows out."
                )
            columns[name] = pd.Categorical.from_codes(codes, dtype=known.dtype)
        else:
            columns[name] = numbers(series) if known.dtype == float else series.array
        if pd.isna(columns[name]).any():
            raise ValueError(f"Column {name!r} has a missing value: fill it in or drop the row.")
    return pd.DataFrame(columns, index=pd.RangeIndex(len(data)))
