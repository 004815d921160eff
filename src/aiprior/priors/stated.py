"""A prior that a model, or a person, states term by term."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from aiprior.estimands import Estimand
from aiprior.inputs.columns import key, numbers
from aiprior.priors import strength as strengths
from aiprior.priors.base import Draws, JointPrior, for_each_group, refuse_bare_groups, term_name
from aiprior.priors.ohagan_rockova.tempered import likelihood_of
from aiprior.samples.sample import Sample
from aiprior.sampling.proper import Dirichlet
from aiprior.support.checks import check_number, listing
from aiprior.support.frames import as_frame

UNUSED = "Stated takes its prior from the beliefs alone, so the AI's labels were not used."


@dataclass(frozen=True, eq=False)
class Stated(JointPrior):
    """θ_j ~ N(mean_j, sd_j² / strength) for each term with a belief; for a share, a Beta.

    It serves a mean, shares, ``ols``, ``logistic``, ``poisson`` and ``multinomial``, with the
    likelihoods of `Power`. It needs no AI column and no pool, and the terms may outnumber the rows.
    Beyond shares and Gaussian models, the strengths are weighed by Laplace's method, which leans a
    little towards the stronger ones when there are only a few rows for each term.

    Parameters
    ----------
    beliefs
        A DataFrame indexed by term, with the columns ``mean`` and ``sd``, in the terms' own units.
        A list of them, as `LLM.beliefs` gives, is merged into the normal with their mixture's mean
        and sd. With ``by=``, a belief about "mean" holds for each group that has none of its own.
        A category's term may be named "rock[slate vs chalk]", which is refused unless chalk is
        the reference level.
    strength
        The power that the prior's density is raised to: 1 takes the beliefs at their word. "auto"
        lets the real rows weigh 1, 1/4, …, 1/256 and 0, which leaves only the working prior.
    sigma
        The noise of a Gaussian likelihood. By default it is unknown, with an exponential prior
        whose mean is the labels' sd.
    working
        The prior of a term with no belief, given as for `Power`. The default is weak: uniform for
        shares, and otherwise normal with 2.5 sds of the outcome for one sd of a covariate.

    Examples
    --------
    >>> import aiprior as ap, pandas as pd
    >>> beliefs = pd.DataFrame({"mean": [0.2], "sd": [0.08]}, index=["mean"])
    >>> post = ap.mean([1, 1, 1, 0, 0], prior=ap.Stated(beliefs, strength=1), rng=0)
    >>> round(post.draws["mean"].mean().item(), 1)  # Beta(4.8 + 3, 19.2 + 2)
    0.3
    """

    beliefs: Any = field(repr=False)
    strength: float | str = "auto"
    _: KW_ONLY
    sigma: float | None = None
    working: Any = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "beliefs", merged(self.beliefs))
        strengths.check_strength("strength", self.strength, zero=True)
        if self.sigma is not None:
            check_number("sigma", self.sigma)

    def determining(self, sample: Sample) -> None:
        return None

    def draw_groups(
        self, sample: Sample, estimand: Estimand, draws: int, rng: np.random.Generator
    ) -> dict[Any, Draws]:
        refuse_bare_groups(sample, estimand)
        members, shared = sample.members(), [str(term) for term in estimand.terms]
        own = {g: [str(term_name(g, term, estimand)) for term in estimand.terms] for g in members}
        known = {name: name for names in (shared, *own.values()) for name in names}
        comparisons = {  # a multinomial's terms begin with their class
            name.removesuffix(term) + comparison: name
            for comparison, term in sample.comparisons.items()
            for name in shared
            if name == term or name.endswith(f": {term}")
        }
        spelled = {key(given): name for given, name in [*known.items(), *comparisons.items()]}
        stated = _checked(
            self.beliefs.rename(
                index=lambda name: name if name in known else spelled.get(key(name), name)
            )
        )
        if unknown := [term for term in stated.index if term not in known]:
            compared = f" It compares {listing(comparisons)}." * bool(comparisons)
            raise ValueError(
                f"beliefs names {listing(unknown)}, which the model lacks. Its terms are "
                f"{listing(known, 20)}.{compared} A belief about a category must be set against "
                "the model's reference level, which has no term of its own. Leave out any about a "
                "category that no row has, or give it a term with C(column, levels=[...])."
            )

        def draw(group: Any) -> Draws:
            beliefs = stated.reindex(own[group]).set_axis(shared).fillna(stated)
            return self._draw(beliefs, sample.subset(members[group]), estimand, draws, rng)

        return for_each_group({group: group for group in members}, draw)

    def _draw(
        self, beliefs: pd.DataFrame, sample: Sample, estimand: Estimand, draws: int, rng: Any
    ) -> Draws:
        likelihood = likelihood_of(self, sample, estimand, self.sigma, self.working)
        weak, update = likelihood.weighable(sample.real_rows(), [])
        mean, sd = beliefs["mean"].to_numpy(), beliefs["sd"].to_numpy()
        given = 1.0 if isinstance(self.strength, str) else float(self.strength)
        priors = {
            s: weak.believing(mean, sd, s) if s and np.isfinite(mean).any() else weak
            for s in strengths.grid(given, 1, strengths.WEAKEST)
        }
        weighing = strengths.Weighing({s: update(prior, 0) for s, prior in priors.items()})
        if self.strength == "auto":
            result = weighing.averaged(draws, rng)
        else:
            result = weighing.fixed(given, Draws(weighing.draw(given, draws, rng)), weighing.draw)
        if isinstance(weak, Dirichlet) and len(sd) > 2 and (asked := ~np.isnan(sd)).any():
            used = ", ".join(f"{each:.2g}" for each in weak.believing(mean, sd, 1).sd[asked])
            result = result.with_more([f"A Dirichlet has one spread, so the sds became {used}."])
        prior_only = np.where(np.isnan(mean), np.nan, priors[given].mean), priors[given].draw
        return replace(
            result, prior_only=prior_only, remarks=result.remarks + [UNUSED] * bool(sample.ai)
        )


def merged(beliefs: Any) -> pd.DataFrame:
    """One normal a term: the mean and sd of an equal mixture of the beliefs about it."""
    tables = beliefs if isinstance(beliefs, list | tuple) else [beliefs]
    if not len(tables):
        raise ValueError("beliefs is empty. Give a table with a mean and an sd for some term.")
    stacked = pd.concat(map(_checked, tables))
    means = stacked["mean"].groupby(level=0, sort=False)
    within = (stacked["sd"] ** 2).groupby(level=0, sort=False).mean()
    return pd.DataFrame({"mean": means.mean(), "sd": np.sqrt(within + means.var(ddof=0))})


def _checked(given: Any) -> pd.DataFrame:
    shape = "beliefs must be a DataFrame indexed by term, with the columns 'mean' and 'sd'"
    try:
        table = as_frame(given).rename(columns=lambda name: str(name).strip().casefold())
    except ValueError:
        raise ValueError(f"{shape}, not this {type(given).__name__}.") from None
    if table.empty or not {"mean", "sd"} <= set(table):
        raise ValueError(f"{shape}. It has {len(table)} rows, and {listing(table) or 'no column'}.")
    terms = pd.Index(table.get("term", table.index)).astype(str).str.strip()
    mean, sd = numbers(table["mean"]), numbers(table["sd"])
    faults: Mapping[str, Any] = {
        "more than one row": terms.duplicated(),
        "no finite mean": ~np.isfinite(mean),
        "an sd that is not a finite number above zero": ~(np.isfinite(sd) & (sd > 0)),
    }
    for fault, is_faulty in faults.items():
        if is_faulty.any():
            raise ValueError(f"beliefs has {fault} for {listing(terms[is_faulty])}.")
    return pd.DataFrame({"mean": mean, "sd": sd}, terms.rename("term"))
