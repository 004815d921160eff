"""Match a user's features and labels to a `Knowledge`, and turn both into numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_array

from aiprior.classifiers.reading import complete_numbers, refuse_missing
from aiprior.inputs import caller
from aiprior.inputs.codes import blank_minus_one
from aiprior.inputs.columns import categories, is_text, key, positions
from aiprior.numerics.rows import Array
from aiprior.support.checks import listing
from aiprior.support.frames import to_pandas

MOST_LEVELS = 30  # text with more values than this is prose, unless it is declared categorical
AS_NUMBERS = "The knowledge has numbers for this feature: write it so too."


def as_table(X: Any) -> pd.DataFrame:
    """X as a DataFrame, whose columns are 0, 1, ... if it came without names."""
    X = to_pandas(X)
    if type(X) is dict:  # not a subclass: one kind of sparse matrix is one
        X = pd.DataFrame(X)
    elif not isinstance(X, pd.DataFrame):
        dtype = object if isinstance(X, list | tuple) else None
        masked = np.where(X.mask, None, X.data) if np.ma.is_masked(X) else X
        X = pd.DataFrame(check_array(masked, dtype=dtype, ensure_all_finite=False))
    if len(X) == 0:
        raise ValueError("X has no rows. Give at least one.")
    for name, column in X.items():
        if column.dtype == object and not column.map(pd.api.types.is_scalar).all():
            raise TypeError(
                f"Each value in the X argument must be a string or a number, but column {name!r} "
                "holds other objects. Unpack or drop it."
            )
    return X


def has_names(table: pd.DataFrame) -> bool:
    """Whether the columns are called anything but 0, 1, ..."""
    return list(table.columns) != list(range(table.shape[1]))


def named(table: pd.DataFrame, names: list[Any]) -> pd.DataFrame:
    """The table with its columns spelled as in `names`. If it has no names, it takes these."""
    if not has_names(table):
        if table.shape[1] != len(names):
            raise ValueError(
                f"X has {table.shape[1]} features, but LLMPriorClassifier is expecting {len(names)}"
                f" features as input: {listing(names)}. Give those, in that order or by name."
            )
        return table.set_axis(names, axis=1)

    spelling = {key(name): name for name in names} | {name: name for name in names}

    def spelled(name: Any) -> Any:
        without_step = str(name).rpartition("__")[2]  # a ColumnTransformer's "scaler__age"
        tried = (name, key(name), key(without_step))
        return next((spelling[each] for each in tried if each in spelling), name)

    found = pd.Index([spelled(name) for name in table.columns])
    if len(repeated := found[found.duplicated()]):
        raise ValueError(f"X has several columns for {listing(repeated)}. Keep one.")
    missing = [name for name in names if name not in found]
    extra = [name for name in found if name not in names]
    if missing or extra:
        problems = [f"X lacks {listing(missing)}"] * bool(missing)
        problems += [f"the knowledge lacks {listing(extra)}"] * bool(extra)
        raise ValueError(
            f"X and the knowledge must have the same features, but {', and '.join(problems)}. "
            "Rename or drop columns so that they agree."
        )
    return table.set_axis(found, axis=1)


def with_pipeline_names(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the names that earlier steps dropped, if it is fitted within a Pipeline.

    An array's columns would otherwise be taken for the knowledge's, in whatever order they came.
    """
    steps: list[Any] = []
    for frame in [] if has_names(table) else caller.frames():
        pipeline, given = frame.f_locals.get("self"), frame.f_locals.get("X")
        if not isinstance(pipeline, Pipeline):
            continue
        steps = [step for step in pipeline.steps[:-1] if step not in steps] + steps
        headers = list(getattr(given, "columns", []))
        if not (steps and headers and all(isinstance(name, str) for name in headers)):
            continue
        try:
            return table.set_axis(Pipeline(steps).get_feature_names_out(headers), axis=1)
        except (AttributeError, ValueError) as error:
            raise ValueError(
                "A step of the Pipeline drops X's column names, so they can't be matched with the "
                "knowledge's. Keep them with pipeline.set_output(transform='pandas')."
            ) from error
    return table


class Encoder:
    """Numbers standardised by one table's own means and sds, and a 0/1 column for each level.

    The imagined rows decide which features are categorical, their levels, and their order.
    """

    def __init__(self, imagined: pd.DataFrame, table: pd.DataFrame) -> None:
        self.names, self.terms, self.levels, self.scales = list(imagined), [], {}, {}
        for name, column in imagined.items():
            if column.dtype == "category" or is_text(column):
                self.levels[name] = _levels(column)
                self.terms += [f"{name}[{level}]" for level in self.levels[name]]
            else:
                self.scales[name] = _mean_and_sd(complete_numbers(table[name], AS_NUMBERS))
                self.terms.append(name)

    def design(self, table: pd.DataFrame) -> Array:
        """A column of ones, then a column for each term."""
        return np.column_stack([np.ones(len(table)), *(self._encode(table[n]) for n in self.names)])

    def _encode(self, column: pd.Series) -> Array:
        if column.name in self.scales:
            mean, sd = self.scales[column.name]
            return (complete_numbers(column, AS_NUMBERS) - mean) / sd
        levels = self.levels[column.name]
        advice = "Respell them, or add them to that column's categories in the knowledge."
        codes = _codes(column, levels, f"Column {column.name!r}", advice)
        refuse_missing(column, codes < 0)
        return np.eye(len(levels))[codes]


def _mean_and_sd(values: Array) -> tuple[float, float]:
    # A constant has no scale to standardise by. Dividing by 1 instead would let its units
    # decide the predictions, so it counts as 0 in every row.
    is_constant = np.ptp(values) <= 1e-14 * np.abs(values).max()
    return values.mean(), np.inf if is_constant else values.std()


def _levels(column: pd.Series) -> list[Any]:
    declared = column.dtype == "category"
    values = pd.Series(column.cat.categories, dtype=column.dtype) if declared else column
    levels = list(categories(values)[0].categories)
    if len(levels) > MOST_LEVELS and not declared:
        raise ValueError(
            f"Column {column.name!r} holds {len(levels)} different texts, and a regression "
            "can't read prose. Drop it, or give it the dtype 'category' in the knowledge."
        )
    return levels


def class_codes(y: pd.Series, classes: Sequence[Any]) -> Array:
    """Each label's position among the classes, and -1 where there is none."""
    keys = {key(name) for name in classes}
    if len(keys) < len(classes):
        raise ValueError(
            f"The knowledge's classes {listing(classes)} differ only in case or spacing. "
            "Rename or merge them."
        )
    advice = (
        "Classes are matched by name, so rename the labels or the columns of the knowledge's "
        "probabilities. (Some of scikit-learn's tools recode the sorted labels as 0, 1, ...)"
    )
    return _codes(y if "-1" in keys else blank_minus_one(y), classes, "y", advice)


def _codes(column: pd.Series, known: Sequence[Any], what: str, advice: str) -> Array:
    """Where each value stands among the known ones, and -1 where it is missing."""
    codes, unknown = positions(column, known)
    if unknown:
        raise ValueError(
            f"{what} holds {listing(unknown)}, but the knowledge has {listing(known)}. {advice}"
        )
    return codes
