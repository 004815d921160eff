"""What the design matrix becomes when one variable moves, and all that is made of it follows."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from aiprior.inputs.formulas.coding import Coding, refuse_undefined
from aiprior.inputs.formulas.syntax import Factor, names_in
from aiprior.numerics.rows import Array

STEP = 1e-5  # relative: about the cube root of the rounding error, as a central difference wants
NEAR_ZERO = 0.01  # of a typical value: the step shrinks towards 0, as log(x) needs, but no further
JUMPS = {"cut", "digitize", "sign", "isin", "astype", "mod", "remainder", "floor_divide"}
JUMPS |= {"round", "floor", "ceil", "trunc", "rint", "fix"}  # functions that have steps


@dataclass(frozen=True)
class Change:
    """The design matrix of the same rows, before and after a change to one variable."""

    term: str
    description: str
    before: Array
    after: Array
    size: Array  # of the change on each row, in the variable's units


def changes(name: str, coding: Coding, frame: pd.DataFrame) -> Iterator[Change]:
    """From the reference category to each other one; or, for a number, a step up."""

    def matrix(values: Any) -> Array:
        column = pd.Series(values, frame.index, frame[name].dtype)
        X = coding.new_matrix(frame.assign(**{name: column}))
        refuse_undefined(X, coding.columns)
        return X

    ones = np.ones(len(frame))
    if frame[name].dtype == "category":
        reference, *others = _reference_first(name, coding, frame[name].cat.categories.tolist())
        before = matrix(reference)
        for level in others:
            description = f"{reference} to {level}"
            yield Change(f"{name}[T.{level}]", description, before, matrix(level), ones)
    elif frame[name].nunique() == 2:
        low, high = frame[name].min(), frame[name].max()
        size = float(high) - float(low)
        description = f"{low:g} to {high:g}" if size == 1 else f"{low:g} to {high:g}, per unit"
        yield Change(name, description, matrix(low), matrix(high), size * ones)
    else:
        x = frame[name].to_numpy()
        step = STEP * np.minimum(x.std(), abs(x) + NEAR_ZERO * np.median(abs(x[x != 0])))
        low, high = (x - step).clip(min=x.min()), (x + step).clip(max=x.max())  # a spline ends
        yield Change(name, "slope", matrix(low), matrix(high), high - low)


def has_effect(name: str, coding: Coding, frame: pd.DataFrame) -> bool:
    """Whether a variable is categories, has two values, or is a number that enters smoothly."""
    series = frame[name]
    if series.dtype == "category":
        return len(series.cat.categories) > 1
    if series.dtype.kind not in "fb" or series.nunique() <= 2:
        return series.dtype.kind in "fb" and series.nunique() == 2
    factors = [factor for factor in coding.formula.right if name in factor.columns]
    if any(_may_jump(factor, name) for factor in factors):
        return False
    # Any other function that is a staircase shows itself by being flat nearly everywhere.
    few = frame.drop_duplicates(name)[:200]
    if len(few) < 3:
        return False
    change = next(changes(name, coding, few))
    return bool((change.after != change.before).any())


def _may_jump(factor: Factor, name: str) -> bool:
    steps: list[ast.AST] = [call for each in JUMPS for call in factor.calls(each)]
    steps += [n for n in factor.nodes() if isinstance(getattr(n, "op", 0), ast.FloorDiv | ast.Mod)]
    return bool(factor.comparisons(name)) or any(name in names_in(step) for step in steps)


def _reference_first(name: str, coding: Coding, levels: list[Any]) -> list[Any]:
    """The category that the coefficients are measured from has no term of its own."""
    terms = [coding.columns[j] for j in coding.terms_using([name])]
    return sorted(levels, key=lambda level: any(f"[T.{level}]" in term for term in terms))
