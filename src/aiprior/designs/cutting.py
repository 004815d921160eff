"""Cut rows into strata by their raw columns. No human label has a say, so the strata never move."""

import numpy as np

from aiprior.numerics.rows import Array, Predictor, add_up_to_one

MOST_STRATA = 8  # beyond this the gain is small, and a pilot is spread too thin
FEWEST_ROWS = 20  # in a stratum, which will cost two labels however small it is
MINOR = 0.05  # a stratum with a smaller share of the rows is cut no further, and is not counted
CELLS = 100  # of the histogram in which a number's cuts are found


def cut(columns: list[Predictor], groups: Array) -> Array:
    """Each row's stratum, from 0: by its group, then the AIs' answer, then each feature in turn."""
    answers = [column for column in columns if column.is_ai]
    features = [column for column in columns if not column.is_ai]
    strata = groups
    for column in _consensus(answers) + features:
        is_major = np.bincount(strata) >= MINOR * len(strata)
        parts = MOST_STRATA // max(is_major.sum(), groups.max() + 1)
        if parts < 2:
            break
        bins = np.zeros(len(strata), np.intp)
        for stratum in np.flatnonzero(is_major):
            inside = strata == stratum
            bins[inside] = _without_slivers(_bins(column[inside], parts))
        strata = np.unique(strata * (bins.max() + 1) + bins, return_inverse=True)[1]
    return strata


def _consensus(answers: list[Predictor]) -> list[Predictor]:
    """Several AIs as the first one's word, how many agree with it, and the numbers' mean."""
    words = [each for each in answers if each.levels is not None]
    numbers = [each.values for each in answers if each.levels is None and not each.blank.all()]
    found = words[:1]
    if len(words) > 1:
        first, *others = (np.array([*(each.levels or ()), None])[each.values] for each in words)
        found.append(Predictor("agreement", np.sum([first == other for other in others], 0, float)))
    if add_up_to_one(numbers):  # their mean would be the same on every row
        table = np.nan_to_num(np.column_stack(numbers))
        likeliest = Predictor("class", table.argmax(axis=1), range(len(numbers)))
        found += [likeliest] * (len(numbers) > 2)
        numbers = [table.max(axis=1) if len(numbers) > 2 else numbers[1]]
    if len(numbers) > 1:  # each from 0 to 1, so that votes stay votes; a blank is the mean
        scaled = [(x - np.nanmin(x)) / (np.nanmax(x) - np.nanmin(x) or 1) for x in numbers]
        numbers = [np.mean([np.nan_to_num(x, nan=np.nanmean(x)) for x in scaled], axis=0)]
    return found + [Predictor("mean", x) for x in numbers]


def _bins(column: Predictor, parts: int) -> Array:
    """The commonest categories, or ranges of a number. A blank is a value of its own."""
    if column.levels is not None:
        counts = np.bincount(column.values + 1)
        rank = np.argsort(np.argsort(-counts, kind="stable"))
        return rank[column.values + 1].clip(max=parts - 1)
    given = ~column.blank
    bins = np.zeros(len(given), np.intp)
    if given.sum() >= 2 * FEWEST_ROWS:
        bins[given] = 1 + _ranges(column.values[given], parts)
    return bins


def _ranges(x: Array, parts: int) -> Array:
    """Equal steps in the cumulative root of the histogram: finer where the rows are sparse."""
    x = x.clip(*np.sort(x)[[FEWEST_ROWS - 1, -FEWEST_ROWS]])  # so that one wild value sets no scale
    values, position = np.unique(x, return_inverse=True)
    if len(values) <= parts:
        return position
    # The middle of a cell lies on each round number, so that a last digit can't move a row.
    cell = np.rint(CELLS * (x - values[0]) / np.ptp(values) + 1e-6).astype(np.intp)
    roots = np.sqrt(np.bincount(cell))
    middles = (roots.cumsum() - roots / 2) / roots.sum()
    return (parts * middles).astype(np.intp)[cell]


def _without_slivers(bins: Array) -> Array:
    """Each bin with too few rows joins the large one before it, or else the first large one."""
    is_large = np.bincount(bins) >= FEWEST_ROWS
    return (is_large.cumsum() - 1).clip(min=0)[bins]
