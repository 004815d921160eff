"""The columns after a formula's bar, whose fixed effects are absorbed."""

from __future__ import annotations

import numpy as np
import pandas as pd

from aiprior.estimands import Effects
from aiprior.inputs.columns import key
from aiprior.inputs.formulas.evaluation import PlainColumns
from aiprior.inputs.formulas.syntax import Formula
from aiprior.inputs.survey import Survey, identifiers
from aiprior.inputs.tables import Table, column
from aiprior.numerics.rows import Array, Predictor
from aiprior.support.checks import listing


def read_levels(
    formula: Formula | PlainColumns, table: Table, judged: list[str]
) -> tuple[dict[str, Array], list[str]]:
    """Each row's level in each set of effects, or −1 where it is missing; and notes."""
    names = list(dict.fromkeys(name for each in formula.absorbed for name in each))
    if names and (guessed := [name for name in judged if name in formula.covariates + names]):
        raise ValueError(
            f"Fixed effects are absorbed on all the rows, but {listing(guessed)} is known only "
            "on those with a human label. Give each effect a term, as in 'y ~ x + C(unit)'."
        )
    codes, notes = {}, []
    for name in names:
        series = column(table.data, name)
        codes[name] = identifiers(series)
        spellings = series[codes[name] >= 0].groupby(codes[name][codes[name] >= 0]).first()
        if len(alike := spellings[spellings.map(key).duplicated(keep=False)]):
            notes.append(f"In {name!r}, {listing(alike, 4)} count as different values.")
    levels = {":".join(each): _crossed([codes[name] for name in each]) for each in formula.absorbed}
    return levels, notes


def effects_of(levels: dict[str, Array], survey: Survey) -> list[Effects]:
    """On the kept rows. A set that another one subdivides adds nothing, and is left out."""
    levels = {name: pd.factorize(each[survey.keep], sort=True)[0] for name, each in levels.items()}
    for name, level in list(levels.items()):
        if any(lies_within(each, level) for each in levels.values() if each is not level):
            del levels[name]
    cluster = survey.design.unit_of_row
    return [
        Effects(name, level, cluster is not None and lies_within(level, cluster))
        for name, level in levels.items()
    ]


def lies_within(fine: Array, coarse: Array) -> bool:
    """Whether all the rows of each fine level have the same coarse one."""
    one_of_each = np.empty(fine.max() + 1, coarse.dtype)
    one_of_each[fine] = coarse
    return bool((one_of_each[fine] == coarse).all())


def ways_to_pick(effects: list[Effects]) -> list[Predictor]:
    """To check that the labels are a random sample: as many in each unit favours small units."""
    sizes = {each.name: each.totals().astype(float) for each in effects}
    return [Predictor(f"rows in its {name}", size, is_ai=False) for name, size in sizes.items()]


def describe_bare_levels(effects: list[Effects], labelled: Array) -> list[str]:
    """A note on the levels that have no human label."""
    counts = {each.name: np.bincount(each.level, labelled) for each in effects}
    return [
        f"{np.sum(count == 0):,} of the {len(count):,} values of {name!r} have no human label. "
        "The fit speaks for them too, provided that chance alone left them out."
        for name, count in counts.items()
        if not count.all()
    ]


def refuse_a_term_for_each_cluster(name: str, codes: Array, cluster: Array) -> None:
    """Such terms outnumber the clusters, whose totals can then show no spread."""
    if np.ptp(cluster) and lies_within(codes, cluster):
        raise ValueError(
            f"Each value of {name!r} lies within one cluster, so the clusters can't measure the "
            f"doubt about its terms. In ap.ols, absorb them instead: 'y ~ x | {name}'. In other "
            f"regressions, drop {name!r} from the formula."
        )


def _crossed(columns: list[Array]) -> Array:
    codes = np.column_stack(columns)
    level = np.unique(codes, axis=0, return_inverse=True)[1] if len(columns) > 1 else codes
    return np.where((codes >= 0).all(axis=1), level.ravel(), -1)
