"""An AI's answers beside the human labels: its columns as they are, and in the humans' terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from aiprior.inputs.columns import is_text, key, number, spread
from aiprior.inputs.predictors import as_categories, read_predictor, without_failure_codes
from aiprior.inputs.probabilities import rescaled
from aiprior.inputs.votes import Votes
from aiprior.numerics.rows import Array, Predictor, add_up_to_one

MOST_ROWS = 0.8  # must hold probabilities, for several columns to be one AI's table


@dataclass(frozen=True)
class Guess:
    """What one AI said."""

    name: str
    columns: list[Predictor]  # one, unless it gave a table of probabilities
    label: Array  # each answer as Votes would hold it, or NaN if no human gave the like
    chances: pd.DataFrame | None = None  # that table, under the keys of its classes
    may_be_reversed: bool = False  # as a number in prose, or the chance of an unnamed class, may be

    @property
    def column(self) -> Predictor:
        """Its only column."""
        return self.columns[0]

    @cached_property
    def numbers(self) -> Array:
        """Its answers as numbers, NaN wherever they are words."""
        if self.chances is not None:
            return self.chances.to_numpy() @ [number(text) for text in self.chances]
        if self.column.levels is None:
            return self.column.values
        return spread([number(text) for text in self.column.levels], self.column.values, np.nan)

    def has_column(self, text: str) -> bool:
        """Whether it is a table of probabilities with a column for the class of this key."""
        return self.chances is not None and text in self.chances

    def says(self, text: str) -> Array:
        """The rows on which its answer, or its likeliest class, has this key."""
        if self.chances is not None and text in self.chances:
            return (self.chances[text] == self.chances.max(axis=1)).to_numpy()
        levels = list(self.column.levels or [])
        if text in levels:
            return self.column.values == levels.index(text)
        return np.zeros(len(self.label), bool)


def read_guesses(ai: list[pd.Series], votes: Votes, positive: Sequence[str] = ()) -> list[Guess]:
    """One guess for each column, but one in all for columns that are named after the classes.

    The second column of each name belongs to a second table, and so on.
    """
    names = [key(series.name) for series in ai]
    turns = np.array([names[:j].count(name) for j, name in enumerate(names)])
    return [
        _numbered(guess, turn + 1) if turn else guess
        for turn in np.unique(turns)
        for guess in _guesses([ai[j] for j in np.flatnonzero(turns == turn)], votes, positive)
    ]


def _numbered(guess: Guess, number: int) -> Guess:
    """Under names that no earlier AI has."""
    columns = [replace(each, name=f"{each.name} ({number})") for each in guess.columns]
    return replace(guess, name=f"{guess.name} ({number})", columns=columns)


def _guesses(ai: list[pd.Series], votes: Votes, positive: Sequence[str]) -> list[Guess]:
    classes = [*votes.keys, *positive]
    labels = np.array([number(text) for text in classes]) if classes else votes.seen
    labels = np.nan_to_num(labels, nan=0.0)  # a word is no negative number
    columns = [
        without_failure_codes(read_predictor(series, is_ai=True, classes=classes), labels)
        for series in ai
    ]
    named_for_classes = [each for each in columns if key(each.name) in classes]
    table = _table(columns, votes) or _table(named_for_classes, votes)
    in_table = [id(each) for each in table.columns] if table else []
    are_chances = add_up_to_one([each.values for each in columns if each.levels is None])
    others = [
        replace(
            _single(each, votes, positive), may_be_reversed=are_chances or _is_prose(each, series)
        )
        for each, series in zip(columns, ai, strict=True)
        if id(each) not in in_table
    ]
    return [table, *others] if table else others


def _is_prose(column: Predictor, series: pd.Series) -> bool:
    is_parsed = column.levels is None and not pd.api.types.is_numeric_dtype(series)
    return is_parsed and is_text(series.astype("string"))


def _table(columns: list[Predictor], votes: Votes) -> Guess | None:
    """These columns as one AI, if they hold a probability for each class that people gave."""
    if len(columns) < 2 or any(each.levels is not None for each in columns):
        return None
    keys = [key(each.name) for each in columns]
    wanted = [key(votes.written(value)) for value in votes.seen[: len(keys) + 1]]
    if len(set(keys)) < len(keys) or not set(wanted) <= set(keys):
        return None
    given = np.column_stack([each.values for each in columns])
    chances = rescaled(given)
    is_valid = ~np.isnan(chances[:, 0])
    if is_valid.sum() < MOST_ROWS * (~np.isnan(given).all(axis=1)).sum():
        return None
    if votes.classes is None:
        label = chances @ [number(text) for text in keys]
    else:
        likeliest = np.where(is_valid, np.nan_to_num(chances).argmax(axis=1), -1)
        label = _class_positions(keys, likeliest, votes)
    name = ", ".join(each.name for each in columns)
    return Guess(name, columns, label, pd.DataFrame(chances, columns=keys, copy=False))


def _single(column: Predictor, votes: Votes, positive: Sequence[str]) -> Guess:
    if votes.classes is not None and column.levels is None:
        column = _as_codes(column, votes, positive) or column
    if votes.classes is not None and column.levels is not None:
        label = _class_positions(list(column.levels), column.values, votes)
    elif votes.classes is None and column.levels is None:
        label = column.values
    else:  # words beside numbers, or a score beside classes
        label = np.full(len(column.values), np.nan)
    return Guess(column.name, [column], label)


def _as_codes(column: Predictor, votes: Votes, positive: Sequence[str]) -> Predictor | None:
    """Numbers as categories, if they are codes of classes and not a score."""
    coded = as_categories(column)
    if coded is None:
        return None
    levels = list(coded.levels or [])
    values = np.array([number(text) for text in levels])
    is_class = np.array([text in votes.keys for text in levels])
    if is_class.all():
        return coded
    if (values % 1).any():
        return None
    if is_class.any():  # but beside positive=3, a column of 0 and 1 is a score for that class
        return coded if not positive or set(positive) & set(levels) else None
    # With two classes a number serves as well as a code. Codes run on without wide gaps.
    has_many_classes = len(votes.keys) > 2 and len(levels) > 2
    return coded if has_many_classes and np.ptp(values) < 2 * len(votes.keys) else None


def _class_positions(keys: list[str], at: Array, votes: Votes) -> Array:
    place = {text: i for i, text in enumerate(votes.keys)}
    return spread([place.get(text, np.nan) for text in keys], at, np.nan)


def bins(column: Predictor, count: int) -> Array:
    """A predictor as a few categories: its own, or quantile bins. Blanks are the category 0."""
    values = column.values
    if column.levels is not None:
        return values + 1
    given = values[~np.isnan(values)]
    if not len(given):
        return np.zeros(len(values), int)
    edges = np.unique(np.quantile(given, np.arange(1, count) / count, method="lower"))
    # A value that ties with an edge has a bin of its own, so that 0 and 1 never share one.
    place = np.searchsorted(edges, values, "left")
    tied = np.isin(values, edges) & (len(np.unique(given)) <= 2 * count)
    return np.where(np.isnan(values), 0, 1 + 2 * place + tied)
