"""The keywords that say how the rows were sampled, and what else is known of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from aiprior.designs import Clusters, Design
from aiprior.inputs.columns import categories, numbers
from aiprior.inputs.labels import Labels
from aiprior.inputs.predictors import read_predictor, without_failure_codes
from aiprior.inputs.repeats import refuse_whole_sets
from aiprior.inputs.tables import Table
from aiprior.inputs.votes import Votes
from aiprior.numerics.rows import Array, Predictor
from aiprior.support.checks import listing

FEWEST = 10  # rows without a label, to show that a feature is never known on such rows


@dataclass(frozen=True)
class Survey:
    """Which of the table's rows are kept and labelled, and how they were picked."""

    keep: Array
    labelled: Array  # whether each is kept, and has a label in every column that is ``judged``
    judged: list[Any]  # the columns that only the labelled rows have
    features: list[Predictor]  # and then the strata
    weight: Array  # of the kept rows in the population, with mean one
    weighed_by: Any  # the name of that column, if there is one
    chances: Array | None  # each kept row's of a label, if they were declared
    design: Design
    groups: pd.Categorical | None  # of the kept rows
    by: pd.DataFrame | None  # what each group is
    notes: list[str]

    @classmethod
    def read(
        cls,
        table: Table,
        keywords: Mapping[str, Any],
        judged: dict[Any, Labels],
        complete: Any = True,
    ) -> Survey:
        """Check each keyword that was given. Rows that are not ``complete`` are left out."""
        has_label = np.all([each.votes.labelled for each in judged.values()], axis=0)
        is_transfer, weights, name = keywords.get("is_about_unlabelled", False), None, None
        if keywords.get("weights") is not None:
            given = table.one(keywords["weights"], "weights")
            weights, name = read_weights(given), given.name
        everyone = np.ones(len(has_label), bool) if weights is None else weights > 0
        keep, groups, by = everyone & complete, None, None
        left_out = {"covariate": np.sum(everyone & ~keep)}
        if columns := table.several(keywords.get("by"), "by"):
            groups, by = read_groups(columns)
            has_group = (groups.codes >= 0) | (has_label & is_transfer)
            keep, left_out["group"] = keep & has_group, np.sum(keep & ~has_group)
        notes = [f"Rows left out for a missing {what}: {n:,}." for what, n in left_out.items() if n]
        if not (labelled := has_label & keep).any():
            raise ValueError(
                f"There are no human labels in {listing(judged)} on rows that are complete, and "
                "have a group and a positive weight."
            )

        features = read_features(table, keywords.get("features"))
        strata = keywords.get("strata")
        strata = None if strata is None else _strata(table.several(strata, "strata"))
        # If people labelled a covariate or a group too, the rows left out still fill the strata.
        is_all_labelled = labelled[keep].all()
        design = _design(table, keywords, strata, everyone if is_all_labelled else keep, has_label)
        if (chances := design.label_prob) is not None:
            _refuse_a_lost_pool(design, everyone & ~keep, keep, has_label)
            if is_all_labelled and np.ptp(chances[keep]):  # those rows alone stand for the table
                weights = (1 if weights is None else weights) / np.where(keep, chances, 1)
                design = replace(design, label_prob=None, weighted=True)
            chances = chances[keep]

        for each in judged.values():
            for feature in features:
                _check_feature(feature, each.votes)
            if not design.has_dependence:
                refuse_whole_sets(table, each.votes, is_transfer)
        if groups is not None:
            groups, by, remarks = _kept_groups(groups[keep], by)
            notes += remarks
        weight = np.broadcast_to(1.0, int(keep.sum()))
        if weights is not None:
            weight = weights[keep] / weights[keep].mean()
        features += [] if strata is None else [strata]
        return cls(
            keep,
            labelled,
            list(judged),
            features,
            weight,
            name,
            chances,
            design[keep],
            groups,
            by,
            notes,
        )


def read_features(table: Table, features: Any) -> list[Predictor]:
    """The columns of ``features=``, with any codes for a missing value made blank."""
    columns = [read_predictor(each, is_ai=False) for each in table.several(features, "features")]
    return [without_failure_codes(each, labels=np.empty(0)) for each in columns]


def _design(
    table: Table,
    keywords: Mapping[str, Any],
    strata: Predictor | None,
    frame: Array,
    has_label: Array,
) -> Design:
    """How the labelled rows were picked from the ``frame``. Chances that differ replace strata."""
    design, labelled = Design(weighted=keywords.get("weights") is not None), has_label & frame
    if keywords.get("label_prob") is not None:
        chances = _chances(table, keywords["label_prob"])
        if np.isnan(chances[labelled]).any():
            raise ValueError("label_prob is missing on a row with a human label: fill it in.")
        if np.ptp(chances) == 0:
            design = replace(design, is_random=True)
        else:
            usual = frame * chances[labelled].mean()
            design = replace(design, label_prob=np.where(np.isnan(chances), usual, chances))
    if strata is not None and design.label_prob is None:
        design = replace(
            design, label_prob=_stratum_chances(strata, frame, labelled), stratified=True
        )
    if keywords.get("cluster") is None:
        return design
    cluster = read_clusters(table, keywords["cluster"])
    return Clusters(cluster, int(cluster.max()) + 1, **vars(design))


def _refuse_a_lost_pool(design: Design, is_lost: Array, keep: Array, has_label: Array) -> None:
    """Blanks may leave most rows out. The rest may then be a picked sample, or the whole frame."""
    chances = design.label_prob
    assert chances is not None
    due, seen = chances @ is_lost / (chances @ (is_lost | keep)), is_lost[has_label].mean()
    is_picked = seen < due / 2 and not has_label[keep].all()
    if due > 1 / 2 and (is_picked or (design.stratified and has_label[is_lost | keep].all())):
        raise ValueError(
            f"A blank covariate or group leaves out {is_lost.mean():.0%} of the rows, so it is "
            f"unclear what {design.keywords()[0]}= describes. If people filled that column in for "
            "the rows that were picked, keep only the rows with every label, and give their "
            "chances as label_prob=. If the other rows could not be picked, drop them."
        )


def _kept_groups(groups: pd.Categorical, by: Any) -> tuple[pd.Categorical, pd.DataFrame, list[str]]:
    """Those that still have a row, their table, and a note on the others."""
    groups = groups.remove_unused_categories()
    is_kept = by.index.isin(groups.categories)
    note = f"Groups left out, as all their weights are 0: {listing(by.index[~is_kept])}."
    return groups, by[is_kept], [] if is_kept.all() else [note]


def read_groups(columns: list[pd.Series]) -> tuple[pd.Categorical, pd.DataFrame]:
    """Each row's combination of these columns, and a table of what each combination is."""
    parts = [categories(series)[0] for series in columns]
    headers = [series.name for series in columns]
    if len(parts) == 1:
        names = parts[0].categories
        return parts[0], pd.DataFrame({headers[0]: names}, index=names)

    table = pd.DataFrame(dict(enumerate(parts)))
    grouped = table.groupby(list(table.columns), observed=True)
    combinations = grouped.size().index.to_frame(index=False).astype(object).infer_objects()
    names = pd.Index([", ".join(map(str, row)) for row in combinations.itertuples(index=False)])
    if names.has_duplicates:
        raise ValueError(
            f"Two groups would both be called {names[names.duplicated()][0]!r}. Rename a value "
            "that has a comma in it."
        )
    codes = grouped.ngroup().fillna(-1).to_numpy(int)
    groups = pd.Categorical.from_codes(codes, names)
    return groups, combinations.set_axis(names).set_axis(headers, axis=1)


def read_weights(series: pd.Series) -> Array:
    """Each row's weight in the population."""
    weights = numbers(series)
    if not (weights >= 0).all():
        raise ValueError("weights must be given, and not negative, on every row.")
    return weights


def _chances(table: Table, label_prob: Any) -> Array:
    if isinstance(label_prob, Real) and table.index is not None:
        label_prob = np.full(len(table.index), label_prob)
    chances = numbers(table.one(label_prob, "label_prob"))
    if ((chances <= 0) | (chances > 1)).any():
        raise ValueError(
            "label_prob must lie above 0 and at most at 1: a row that could never get a "
            "human label can't be corrected. Leave such rows out, or label some."
        )
    return chances


def identifiers(series: pd.Series) -> Array:
    """Each row's number among the column's values, or −1 if it is blank. They keep their case."""
    if not pd.api.types.is_numeric_dtype(series):
        series = series.astype("string").str.strip().replace("", pd.NA)
    return pd.factorize(series, sort=True)[0]


def read_clusters(table: Table, given: Any) -> Array:
    """Each row's cluster, from 0."""
    cluster = identifiers(table.one(given, "cluster"))
    if (cluster < 0).any():
        raise ValueError("cluster is missing on some rows: give each such row its own.")
    return cluster


def _strata(columns: list[pd.Series]) -> Predictor:
    if not columns:
        raise ValueError("strata names no column: give one or more, or leave it out.")
    groups = read_groups(columns)[0]
    name = ", ".join(str(series.name) for series in columns)
    if missing := int((groups.codes < 0).sum()):
        raise ValueError(
            f"strata: {name!r} is missing on {missing:,} of the rows. Fill it in, or give those "
            "rows a stratum of their own."
        )
    return Predictor(name, groups.codes.astype(int), groups.categories.tolist(), is_ai=False)


def _check_feature(feature: Predictor, votes: Votes) -> None:
    """A feature must be known before anybody labels, or it would give the label away."""
    labelled = votes.labelled
    if feature.name in map(str, votes.coders) and (feature.blank == ~labelled).all():
        raise ValueError(
            f"features: {feature.name!r} is the human label itself, which can't help to predict "
            "it. Leave it out."
        )
    values = np.nan_to_num(feature.values, nan=np.inf)  # so that one blank equals another
    pool = values[~labelled]
    if len(pool) < FEWEST:
        return
    is_constant_in_pool = (pool == pool[0]).all()
    is_blank_in_pool = feature.blank[~labelled].all()
    differs = np.mean(values[labelled] != pool[0])
    if is_constant_in_pool and differs > (0 if is_blank_in_pool else 0.5):
        raise ValueError(
            f"features: {feature.name!r} is known only on the rows with a human label, so it "
            "can't predict the others. Leave it out, or fill it in on every row."
        )


def _stratum_chances(strata: Predictor, frame: Array, labelled: Array) -> Array:
    """Each row's chance of a human label: the share of its stratum that has one."""
    names = np.array(strata.levels, object)
    rows = np.bincount(strata.values[frame], minlength=len(names))
    labels = np.bincount(strata.values[labelled], minlength=len(names))
    if (is_bare := (rows > 0) & (labels == 0)).any():
        raise ValueError(
            f"strata: no human label where {strata.name!r} is {listing(names[is_bare])}, so "
            "nothing is known of those rows. Label some, merge the stratum with another, or leave "
            "it out."
        )
    return (labels / rows.clip(min=1))[strata.values]
