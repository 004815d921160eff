"""What is worked out once for the whole table: the labelling chances, and the score."""

from collections.abc import Callable

from aiprior.estimands.pseudo import AllLabels
from aiprior.priors.chances import inverse_chances, without_unheard
from aiprior.priors.debiased.labelled import Group
from aiprior.rows import Array
from aiprior.sample import Sample
from aiprior.scores import score


def prepare(sample: Sample) -> tuple[Callable[[Array], Group], list[str]]:
    """What makes a group from its rows' positions, and notes on what was found."""
    sample, unheard = without_unheard(sample)
    u, notes = inverse_chances(sample)
    scores, labels = score(sample, u[sample.labelled]), AllLabels(sample.human.y)

    def group(at: Array) -> Group:  # one at a time, so that the table is not held twice
        if sample.groups is None:
            return Group(sample, u[sample.labelled], scores, labels, shares_doubt=False)
        own = sample.subset(at)
        return Group(own, u[at][own.labelled], scores and scores[at], labels, shares_doubt=True)

    return group, notes + unheard
