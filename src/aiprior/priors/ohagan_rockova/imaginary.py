"""The imaginary data of the papers' priors: F_AI, from a pool or from a function."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from aiprior.inputs.assembly import LABEL
from aiprior.inputs.codes import missing_codes
from aiprior.inputs.columns import numbers, positions
from aiprior.inputs.tables import reorders
from aiprior.numerics.rows import Array, Block, Rows, stack
from aiprior.samples.sample import Sample
from aiprior.support.checks import check_size
from aiprior.support.frames import to_pandas

Base = Any  # "pool", "labelled", a table, a Knowledge, or a function base(size, rng)


@dataclass(frozen=True)
class Atoms:
    """A finite base measure: distinct atoms, and the probability of each."""

    atoms: Rows
    probability: Array
    count: float = 1.0  # of the rows that it was made from

    @cached_property
    def _cumulative(self) -> Array | None:
        """The chance of each atom or an earlier one, unless all are equally probable."""
        return np.cumsum(self.probability[:-1]) if np.ptp(self.probability) else None

    def fresh(self, draws: int, size: int, rng: np.random.Generator) -> Rows:
        """``size`` independent rows for each draw."""
        if self._cumulative is None:
            return self.atoms.take(rng.integers(len(self.atoms), size=(draws, size)))
        return self.atoms.take(np.searchsorted(self._cumulative, rng.random((draws, size))))

    def thinned(self, size: int) -> "Atoms":
        """At most ``size`` atoms to stand for the pool, by systematic sampling."""
        if len(self.atoms) <= size:
            return self
        hits = np.diff(np.round(np.cumsum(self.probability) * size), prepend=0)
        return Atoms(self.atoms.take(np.flatnonzero(hits)), hits[hits > 0] / size)


@dataclass(frozen=True)
class Simulator:
    """A base measure known only through the user's ``base(size, rng)``."""

    base: Callable[[int, np.random.Generator], Any]
    encode: Callable[[list[Any]], Rows]
    scores: Callable[[Rows], bool]  # whether the labels are probabilities to draw from

    def fresh(self, draws: int, size: int, rng: np.random.Generator) -> Rows:
        """One call of ``base`` for each draw."""
        check_size(8 * size, f"{size:,} imaginary rows in each draw")
        rows = self.encode([self.base(size, rng) for _ in range(draws)])
        if len(rows) != draws * size:
            raise ValueError(f"base(size, rng) must return size rows: it was asked for {size}.")
        if self.scores(rows):
            rows = replace(rows, y=(rng.random(len(rows)) < rows.y).astype(float))
        return rows[np.arange(len(rows)).reshape(draws, size)]


def check_base(base: Base) -> None:
    """Refuse anything that can't give imaginary rows."""
    if callable(base) or (isinstance(base, str) and base in ("pool", "labelled")):
        return
    if not (
        hasattr(base, "probabilities") or isinstance(to_pandas(base), pd.DataFrame | pd.Series)
    ):
        raise ValueError(
            "base must be 'pool', 'labelled', a DataFrame of imagined rows, a Knowledge, or a "
            f"function base(size, rng), not {base!r:.80}."
        )
    if not len(to_pandas(base)):
        raise ValueError("base has no rows.")


def _table_rows(sample: Sample, base: Base, row_weights: Any) -> Block:
    """A table's rows, each with its weight. A Knowledge shares that out among the classes."""
    table = to_pandas(base)
    if isinstance(table, pd.DataFrame | pd.Series):
        table, mass = pd.DataFrame(table), np.ones(len(table))
    elif base.probabilities is None:
        table, mass = base.rows, np.ones(len(base))
    else:
        chance = base.probabilities
        table = base.features.iloc[np.arange(len(chance)).repeat(chance.shape[1])]
        table = table.reset_index(drop=True).assign(**{LABEL: list(chance) * len(chance)})
        mass = chance.to_numpy().ravel()
    count = round(mass.sum())
    if isinstance(row_weights, pd.Series) and reorders(row_weights.index, table.index):
        raise ValueError(
            "row_weights and base have the same index in different orders. Align them."
        )
    mass = mass * _weights(row_weights, count, "rows of base").repeat(len(mass) // count)
    for name, value in sample.group.items():  # rows that name their group speak only for it
        if name in table.index.names and name not in table:
            table = table.reset_index(name)
        if name in table:
            is_own = positions(table[name], [value])[0] == 0
            table, mass = table[is_own].drop(columns=name), mass[is_own]
        elif isinstance(value, str) and table.shape[1] > 1 and table.isin([value]).any(axis=None):
            raise ValueError(
                f"base holds this group's name, but has no column {name!r}. Rename one."
            )
    if not len(table):
        raise ValueError("base has none of this group's rows. Add some, or drop its by= column.")
    rows = sample.encode([table])
    for imagined, real in zip(rows.X.T, sample.X.T, strict=True):
        if len(codes := np.setdiff1d(missing_codes(imagined), real)):
            raise ValueError(
                f"A covariate in base holds {codes[0]:g}, far from its other values, which looks "
                "like a code for a missing value. Drop those rows."
            )
    return rows, mass


def imaginary_rows(sample: Sample, base: Base, row_weights: Any = None) -> Block:
    """A table's rows or the AIs', each AI's after the last, and the mass of each.

    A row has none if ``base`` leaves it out, or if the AI gave it no label.
    """
    if not isinstance(base, str):
        return _table_rows(sample, base, row_weights)
    if row_weights is not None and sample.group:
        raise ValueError(
            "With by=, row_weights needs base to be a table. Give the AI's labels as one, with the "
            "by= column."
        )
    is_own, (item, shares) = base == "labelled", sample.items()
    where, mass = sample.labelled == is_own, np.zeros(len(shares))
    which = f"complete rows {'with' if is_own else 'without'} a human label"
    row = np.cumsum(np.diff(item[where], prepend=-1) > 0) - 1  # a row's votes share its mass
    mass[where] = shares[where] * _weights(row_weights, round(shares[where].sum()), which)[row]
    versions = [ai.rows for ai in sample.ai]
    if sample.item is not None:
        versions = [replace(rows, weight=rows.weight / shares) for rows in versions]
    rows = versions[0] if len(versions) == 1 else stack([sample.human[:0], *versions])
    return rows, np.ravel([mass * ai.answered for ai in sample.ai])


def _weights(given: Any, count: int, which: str) -> Array:
    if given is None:
        return np.ones(count)
    weights = numbers(pd.Series(np.ravel(given), name="row_weights"))
    if len(weights) != count or not (weights >= 0).all():
        raise ValueError(f"row_weights must hold a number ≥ 0 for each of the {count:,} {which}.")
    return weights


def base_measure(
    sample: Sample, base: Base, are_chances: bool, row_weights: Any = None
) -> Atoms | Simulator | None:
    """F_AI, or None if there are no imaginary rows.

    If scores ``are_chances``, then beside 0/1 labels an AI's 0.3 is the label 1 three times in ten.
    """

    def are_scores(y: Array) -> bool:
        return are_chances and sample.two_values == (0, 1) and bool((y % 1).any())

    def encode(parts: list[Any]) -> Rows:
        if sample.group.keys() & set(getattr(to_pandas(parts[0]), "columns", [])):
            raise ValueError(
                "A function gives every group the same prior, but its rows have the by= column. "
                "Drop it, or give base a table of such rows, from which each group takes its own."
            )
        return sample.encode(parts)

    if callable(base):
        return Simulator(base, encode, lambda rows: are_scores(rows.y))
    rows, mass = imaginary_rows(sample, base, row_weights)
    at, mass = np.flatnonzero(mass), mass[mass > 0]
    if not len(at):
        return None
    count = float(mass.sum())
    rows, mass = _split_scores(rows, at, mass) if are_scores(rows.y[at]) else (rows.take(at), mass)
    rows, mass = rows.merge(mass, overwrite=True)
    return Atoms(rows, mass / mass.sum(), count)


def _split_scores(rows: Rows, at: Array, mass: Array) -> tuple[Rows, Array]:
    """These rows once for every label that each may take, with that label's probability."""
    is_binary = rows.y.ndim == 1
    chance = np.column_stack([1 - rows.y[at], rows.y[at]]) if is_binary else rows.y[at]
    labels = np.array([0.0, 1.0]) if is_binary else np.eye(chance.shape[1])
    possible = chance > 0
    rows = rows.take(at.repeat(possible.sum(axis=1)))
    y = np.broadcast_to(labels, (len(at), *labels.shape))[possible]
    return replace(rows, y=y), (mass[:, None] * chance)[possible]
