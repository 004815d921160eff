"""Rows of numbers, as every estimand reads them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aiprior.support.progress import track

SLICE = 2**15  # rows worked on at once, so that a pass over the pool needs little memory
SLICE_NUMBERS = 2**21  # the most in such a slice, however wide its rows

Array = NDArray[Any]
TwoValues = tuple[float, float] | None  # those of a yes/no label; None for any other label


@dataclass(frozen=True)
class Rows:
    """Labels, covariates and population weights of m rows.

    Rows that differ from draw to draw have one more axis in front, for the draw.
    """

    y: Array  # (m,), or (m, classes) for class shares
    X: Array  # (m, p); a mean or a quantile has p = 0
    weight: Array  # (m,)

    def __len__(self) -> int:
        return self.weight.shape[-1]

    def __getitem__(self, index: Any) -> Rows:
        return Rows(rows_of(self.y, index), self.X[index], self.weight[index])

    @property
    def shared(self) -> bool:
        """Whether every draw has these same rows."""
        return self.weight.ndim == 1

    @property
    def label_columns(self) -> Array:
        """The labels, with a last axis even if there is one column."""
        return self.y if self.y.ndim > self.weight.ndim else self.y[..., None]

    def chunks(self, size: int | None = None) -> Iterator[tuple[slice, Rows]]:
        """Shared rows a slice at a time."""
        width = self.label_columns.shape[1] + self.X.shape[1]
        for part in slices(len(self), size or slice_size(width)):
            yield part, self[part]

    def take(self, index: Array) -> Rows:
        """``self[index]`` for shared rows, but quicker, and with each column of X in one piece."""
        X = np.empty((self.X.shape[1], *index.shape))
        for column, taken in zip(self.X.T, X, strict=True):
            column.take(index, out=taken, mode="wrap")  # the default mode makes a second copy
        is_one_number = self.weight.strides == (0,) and len(self)
        weight = (
            np.broadcast_to(self.weight[0], index.shape) if is_one_number else self.weight[index]
        )
        return Rows(self.y.take(index, axis=0), np.moveaxis(X, 0, -1), weight)

    def order(self) -> Array:
        """An order that depends on neither the input's order nor its units."""
        key = np.zeros(len(self))
        for j, column in enumerate(self._columns()):
            if spread := column.max() - (least := column.min()):
                key += (column - least) * (np.log(2 + np.pi * j) / spread)
        return np.argsort(key)

    def merge(self, mass: Array, *, overwrite: bool = False) -> tuple[Rows, Array]:
        """The distinct rows, each with the total mass of its copies. Overwriting saves memory."""
        is_one_column = self.y.ndim == 1 and not self.X.size and not np.ptp(self.weight)
        if is_one_column and (mass == 1).all():  # sorting values is far quicker than ranking them
            y, copies = np.unique(self.y, return_counts=True)
            return replace(self[: len(y)], y=y), copies.astype(float)
        order, is_new = self.order(), np.arange(len(self)) == 0
        rows = self if overwrite else self.take(order)
        for column in rows._columns():
            if overwrite and column.strides != (0,):
                column[:] = column[order]
            is_new[1:] |= column[1:] != column[:-1]
        if is_new.all():
            return rows, mass[order]
        firsts = np.flatnonzero(is_new)
        return rows.take(firsts), np.add.reduceat(mass[order], firsts)

    def _columns(self) -> list[Array]:
        return [*self.y.reshape(len(self), -1).T, *self.X.T, self.weight]


# Rows, and the mass that each draw gives them: (draws, m). A row counts mass × rows.weight.
Block = tuple[Rows, Array]


@dataclass(frozen=True)
class Predictor:
    """A raw column that is known on every row: an AI's answers, or a feature."""

    name: str
    values: Array  # numbers, NaN for none; or positions in ``levels``, −1 for none
    levels: Sequence[Any] | None = None  # its categories, unless it holds numbers
    is_ai: bool = True

    def __getitem__(self, index: Any) -> Predictor:
        return replace(self, values=self.values[index])

    @property
    def blank(self) -> Array:
        """Which rows have no value."""
        return np.isnan(self.values) if self.levels is None else self.values < 0


def stack(parts: Sequence[Rows]) -> Rows:
    """Shared rows, one set after another."""
    return Rows(
        np.concatenate([part.y for part in parts]),
        np.concatenate([part.X for part in parts]),
        np.concatenate([part.weight for part in parts]),
    )


def slices(length: int, size: int = SLICE) -> Iterable[slice]:
    """Consecutive slices that cover this many rows."""
    starts = range(0, length, size)
    return track((slice(start, start + size) for start in starts), len(starts), "rows")


def slice_size(width: int) -> int:
    """How many rows of this many numbers to work on at once."""
    return min(max(SLICE_NUMBERS // max(width, 1), 1), SLICE)


def compact(table: Array) -> Array:
    """One column, if the table only shows it many times, as a score that stands by every class."""
    return table[:, :1] if table.ndim == 2 and table.strides[1] == 0 else table


def rows_of(table: Array, index: Any) -> Array:
    """``table[index]``, with no copies made of a column that it only shows many times."""
    if (column := compact(table)) is table:
        return table[index]
    return np.broadcast_to(taken := column[index], (*taken.shape[:-1], table.shape[1]))


def distinct(columns: Sequence[Array]) -> tuple[Array, Array, Array]:
    """One position for each distinct row, in sorted order; which each row is; and their copies."""
    table = np.column_stack(columns)
    table = table[:, (table != table[:1]).any(axis=0).argmax() :]  # from the first that varies
    order = np.argsort(table[:, 0])
    is_new = np.append(True, table[order[1:], 0] != table[order[:-1], 0])
    # Only the rows that tie on that column need the others.
    tied = np.flatnonzero(~(is_new & np.append(is_new[1:], True)))
    rows = np.sort(order[tied])
    order[tied] = rows[np.lexsort(table[rows].T[::-1])]
    among = table[order[tied]]
    is_new[tied[1:]] = (among[1:] != among[:-1]).any(axis=1)
    position = np.empty(len(table), np.intp)
    position[order] = np.cumsum(is_new) - 1
    return order[is_new], position, np.bincount(position)


def add_up_to_one(columns: Sequence[Array]) -> bool:
    """Whether they do on most rows, but for rounding, as one AI's chances of the classes would."""
    return len(columns) > 1 and bool(np.mean(np.abs(np.sum(columns, axis=0) - 1) < 0.01) > 1 / 2)


def sums(codes: Array, values: Array, count: int = 0) -> Array:
    """The total of each column over the rows with each code."""
    return np.column_stack([np.bincount(codes, column, count) for column in values.T])


def systematic(weight: Array, size: int) -> Array:
    """A systematic sample: the rows at even steps through the cumulative weight."""
    start = np.pi / 6  # near ½, but no simple fraction, so that rounding breaks no tie
    return np.searchsorted(np.cumsum(weight), (np.arange(size) + start) * (weight.sum() / size))
