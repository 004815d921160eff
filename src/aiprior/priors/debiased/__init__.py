"""The debiased posterior, the default: the human labels set the centre, and the AI the width."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aiprior.estimands import Estimand
from aiprior.priors.base import Draws, JointPrior, for_each_group, refuse_bare_groups
from aiprior.priors.debiased.corrected import corrected_draws
from aiprior.priors.debiased.groups import prepare
from aiprior.priors.debiased.labelled import Group, Labelled
from aiprior.priors.debiased.reweighted import reweighted_draws
from aiprior.priors.debiased.tilted import tilted_draws
from aiprior.priors.debiased.together import moved_together
from aiprior.sample import Sample


@dataclass(frozen=True)
class Debiased(JointPrior):
    """Use the AI's labels only as far as the human labels show them to be of use.

    The AI's answers and any ``features`` become one *score*, a prediction of the human label.
    Each draw is θ_y + Ω (θ_all − θ_f). θ_y and θ_f are Bayesian-bootstrap fits to the human
    labels and the scores of the same rows, θ_all is the fit to every row's score, and Ω is the
    slope of the one's influence values on the other's. A few sceptical pseudo-rows allow for
    errors that the labelled rows happen not to show.

    This is a calibrated approximate posterior, not Bayes' rule under one model. The labelled
    rows must be a random sample, or be picked by a column of the call, within ``strata``, or
    with known ``label_prob``. Nothing can repair rows picked by their true label.

    Examples
    --------
    >>> import aiprior as ap
    >>> human, ai = [1, 0] * 50 + [None] * 900, [90, 60] * 500  # any scale will do
    >>> post = ap.mean(human, ai, prior=ap.Debiased(), rng=0)
    >>> post.summary()["estimate"].round(1).item()
    0.5
    """

    is_calibrated = True
    removes_nuisance = True

    def draw_groups(
        self, sample: Sample, estimand: Estimand, draws: int, rng: np.random.Generator
    ) -> dict[Any, Draws]:
        refuse_bare_groups(sample)
        group_at, notes = prepare(sample)
        aside = np.random.default_rng([sample.design.seed, 4])  # the same, whatever the AI said

        def draw(group: Group) -> Draws:
            scored, bare = group.without_nuisance(estimand), replace(group, score=None)
            bare = bare.without_nuisance(estimand) if group.score else scored
            result = _posterior(scored, estimand, draws, rng) if group.score else None
            human_only = _human_only(bare, estimand, draws, aside, is_needed=result is None)
            if result is None:
                result = human_only
            elif not result.details and not group.sample.labelled.all():
                result = result.with_more(
                    ["The AI was not used: its score is constant, or can't be fitted."]
                )
            return replace(result, human_only=human_only, remarks=notes)

        return for_each_group(sample.members(), lambda at: draw(group_at(at)))


def _posterior(group: Group, estimand: Estimand, draws: int, rng: np.random.Generator) -> Draws:
    sample = group.sample
    if estimand.has_gradient:
        route = corrected_draws if estimand.is_smooth else reweighted_draws
        result = route(Labelled.of(group), estimand, draws, rng)
        values = estimand.confine(result.values, sample.human, sample.two_values)
    else:
        result = tilted_draws(group, estimand, draws, rng)
        values = result.values
    if group.shares_doubt and result.pull is not None and np.isfinite(values).all():
        pull = result.pull + np.mean(values - result.values, axis=0)  # less what confine took back
        values = moved_together(values, pull, sample.design.seed)
    return replace(result, values=values)


def _human_only(
    group: Group, estimand: Estimand, draws: int, rng: np.random.Generator, is_needed: bool
) -> Draws:
    """The same method with no score. As a mere baseline, it may be missing."""
    human = group.sample.human
    fit = estimand.fit_once([(human, group.u / group.u.mean())])
    try:
        return replace(_posterior(group, estimand, draws, rng), fit=fit)
    except ValueError:
        if is_needed:
            raise
        return Draws(np.full((draws, len(fit)), np.nan), fit=fit)
