"""Raw answers and features as columns of numbers, for a regression.

Each is centred on the whole table. Centred on the labelled rows, it would add up to zero there as
the residuals do, and enough such columns would give away the residual of a row that is left out.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from aiprior.numerics.rows import Array, Predictor

MOST_LEVELS = 200  # of one column; the rarer ones share a level
MOST_PRODUCTS = 128  # past this they would drown the columns themselves
PIECES = 5  # into which a number is cut: five remove 90% of a confounder (Cochran, 1968)


@dataclass(frozen=True)
class Numbers:
    """A number, over twice its standard deviation so that it weighs as much as a category."""

    raw: Predictor
    ends: Array  # the second least and second greatest on the labelled rows
    mean: float
    unit: float

    @classmethod
    def of(cls, raw: Predictor, labelled: Array) -> Numbers:
        seen = np.sort(raw.values[labelled])
        seen = seen[~np.isnan(seen)]
        # A row that is left out must be predicted from the others, so none may stand far apart.
        ends = seen[[1, -2]] if len(seen) > 2 else np.zeros(2)
        if not np.ptp(ends):
            return cls(raw, ends, 0, np.inf)
        unit = 2 * np.append(seen, ends).clip(*ends).std()
        return cls(raw, ends, np.nanmean(raw.values.clip(*ends)), unit)

    def __getitem__(self, index: Any) -> Array:
        return np.nan_to_num(
            (self.raw.values[index, None].clip(*self.ends) - self.mean) / self.unit
        )


@dataclass(frozen=True)
class Categories:
    """An indicator for each category, or for each range of a number, less its share."""

    raw: Predictor
    codes: Array  # each row's category. A blank is one too
    kept: Array  # those of the labelled rows' categories that can teach another row
    shares: Array
    varies: bool  # among the labelled rows

    @classmethod
    def of(cls, raw: Predictor, labelled: Array, pieces: int = PIECES) -> Categories:
        codes = raw.values
        if raw.levels is None:
            cuts = _cuts(codes[labelled][~np.isnan(codes[labelled])], pieces)
            codes = np.where(raw.blank, -1, np.searchsorted(cuts, codes))
        # Counted on the whole table, so that a row that is left out has no say in its own column.
        seen = np.unique(codes[labelled])
        counts = np.bincount(codes + 1)[seen + 1]
        commonest = np.argsort(-counts, kind="stable")[: min((counts > 1).sum(), MOST_LEVELS)]
        return cls(raw, codes, seen[commonest], counts[commonest] / len(codes), len(seen) > 1)

    def indicators(self, index: Any) -> Array:
        return self.codes[index, None] == self.kept

    def __getitem__(self, index: Any) -> Array:
        return self.indicators(index) - self.shares


@dataclass(frozen=True)
class Slopes:
    """A number among the rows with each of an AI's answers, and 0 on the others.

    A confidence speaks for the answer that it comes with, so its slope differs by answer. So may
    its range: it is standardised within each, or the penalty would hide a steep, short slope.
    """

    number: Numbers
    answer: Categories
    means: Array
    units: Array

    @classmethod
    def of(cls, number: Numbers, answer: Categories, labelled: Array) -> Slopes:
        x, inside = number[labelled], answer.indicators(labelled)
        own = (x * inside).sum(axis=0) / inside.sum(axis=0)
        sd = np.sqrt(((x - own) ** 2 * inside).sum(axis=0) / inside.sum(axis=0))
        codes = answer.codes + 1
        means = np.bincount(codes, number[:][:, 0]) / np.bincount(codes).clip(min=1)
        return cls(number, answer, means[answer.kept + 1], np.where(sd > 1e-9, 2 * sd, np.inf))

    def __getitem__(self, index: Any) -> Array:
        return self.answer.indicators(index) * (self.number[index] - self.means) / self.units


@dataclass(frozen=True)
class Product:
    """Two numbers multiplied, less their mean product."""

    a: Numbers
    b: Numbers
    mean: float

    def __getitem__(self, index: Any) -> Array:
        return 2 * (self.a[index] * self.b[index] - self.mean)


@dataclass(frozen=True)
class Basis:
    """The columns that predictors give, made for a slice of the rows at a time."""

    columns: list[Numbers | Categories | Slopes | Product]
    rows: int

    @classmethod
    def of(cls, predictors: list[Predictor], labelled: Array, pieces: int = 1) -> Basis:
        """Each predictor and its products with the AI's, whose numbers are cut into pieces."""
        at = np.flatnonzero(labelled)
        categories = [Categories.of(each, at, pieces if each.is_ai else 1) for each in predictors]
        categories = [each for each in categories if each.varies and len(each.kept)]
        numbers = [Numbers.of(each, at) for each in predictors if each.levels is None]
        answers = [each for each in categories if each.raw.is_ai]
        pairs = [
            (a, b)
            for a, b in combinations_with_replacement(numbers, 2)
            if a.raw.is_ai and pieces == 1
        ]
        if len(pairs) + len(numbers) * sum(len(each.kept) for each in answers) > MOST_PRODUCTS:
            answers, pairs = [], []
        slopes = [Slopes.of(number, answer, at) for number in numbers for answer in answers]
        products = [Product(a, b, np.mean(a[:] * b[:])) for a, b in pairs]
        return cls([*numbers, *categories, *slopes, *products], len(labelled))

    @cached_property
    def width(self) -> int:
        """How many columns there are."""
        return self[:0].shape[1]

    def __getitem__(self, index: Any) -> Array:
        nothing = np.empty((self.rows, 0))[index]
        return np.hstack([nothing, *(column[index] for column in self.columns)])


def _cuts(seen: Array, pieces: int) -> Array:
    """Between all the values if most of them recur, as codes and ratings do; else at quantiles."""
    values = np.unique(seen)
    if pieces == 1 or len(values) < 2:
        return values[:0]
    if len(values) > len(seen) / pieces:
        return np.unique(np.quantile(seen, np.arange(1, pieces) / pieces, method="lower"))
    return (values[:-1] + values[1:]) / 2
