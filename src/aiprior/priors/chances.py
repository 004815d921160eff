"""Each row's chance of a human label, for a prior that weights the labelled rows by it."""

from dataclasses import replace

import numpy as np

from aiprior.checks import listing
from aiprior.designs.selection import describe_order, describe_reweighting, estimate_chances
from aiprior.priors.base import for_each_group
from aiprior.rows import Array, Predictor
from aiprior.sample import Sample


def without_unheard(sample: Sample) -> tuple[Sample, list[str]]:
    """Less the predictors that no labelled row has a value of, with a note on them."""
    unheard = [each.name for each in sample.predictors if each.blank[sample.labelled].all()]
    heard = [each for each in sample.predictors if each.name not in unheard]
    note = f"{listing(unheard)} is blank on every row with a human label, so it was not used."
    return replace(sample, predictors=heard), [note] if unheard else []


def inverse_chances(sample: Sample, *, check_each_group: bool = True) -> tuple[Array, list[str]]:
    """u ∝ 1/π on every row, and notes on whatever was not declared."""
    design, labelled, columns = sample.design, sample.labelled, _raw_columns(sample)
    codes = None if sample.groups is None else sample.groups.codes
    whole = estimate_chances(design, labelled, columns, codes)
    chance, matched = np.array(whole.values), list(whole.matched)

    def check_within(at: Array) -> None:
        """Each group's rows may have been picked in their own way."""
        own = [column[at] for column in columns]
        found = estimate_chances(
            design[at], labelled[at], own, known=chance[at], checks=len(members)
        )
        chance[at] = found.values
        matched.extend(name for name in found.matched if name not in matched)

    if check_each_group and codes is not None and design.label_prob is None:
        members = sample.members()
        for_each_group(members, check_within)
    notes = describe_reweighting(matched) + describe_order(design, labelled, sample.predictors)
    return 1 / chance, notes


def _raw_columns(sample: Sample) -> list[Predictor]:
    """Everything in the call by which the rows might have been picked."""
    covariates = [
        Predictor(sample.terms[j], x, is_ai=False)
        for j, x in enumerate(sample.X.T)
        if j not in sample.ai_terms and np.ptp(x)
    ]
    return sample.predictors + covariates + sample.also_checked
