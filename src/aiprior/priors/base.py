"""What a prior is, and what it hands back."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from aiprior.estimands import Estimand
from aiprior.numerics.rows import Array
from aiprior.samples.sample import Sample
from aiprior.sampling.evidence import Drawer
from aiprior.support.checks import listing
from aiprior.support.progress import track

T = TypeVar("T")
R = TypeVar("R")
PriorOnly = tuple[Array | None, Drawer]  # its centre, unless that is their median; and its draws

ALWAYS_SHOWN = ("delta", "strength")  # settings that a reader needs, even at their defaults


@dataclass(frozen=True)
class Draws:
    """Posterior draws, (draws, p), with what the prior found on the way."""

    values: Array
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)  # notes on the whole table, not this group
    variance: Array | None = None  # of each term, free of Monte Carlo error, if that is known
    estimate: Array | None = None  # if the prior has a better one than the draws' median
    is_human_only: bool = False  # whether these are also the draws of that baseline
    columns: dict[str, Array] = field(default_factory=dict)  # for the summary, a value a term
    prior_only: PriorOnly | None = None  # if the prior is proper
    strengths: Sequence[tuple[float, float, Drawer]] | None = None  # with probability and posterior

    def with_more(self, notes: list[str], **details: Any) -> "Draws":
        """The same draws, with these notes and details added."""
        return replace(self, notes=self.notes + notes, details=self.details | details)


class Prior(ABC):
    """How far to trust the AI."""

    is_calibrated = False  # whether its intervals keep their level however biased the AI is
    needs_resemblance = False  # whether the labelled rows are checked to resemble the rest
    is_about_unlabelled = False  # whether its result leaves the labelled rows out
    removes_nuisance = False  # whether it can answer an estimand that ``has_nuisance``

    @property
    def name(self) -> str:
        """What results and messages call it."""
        return type(self).__name__

    @property
    def settings(self) -> str:
        """Its name, with each number or word that differs from the default."""
        own: tuple[Any, ...] = fields(self) if is_dataclass(self) else ()
        given: dict[str, Any] = {each.name: each.default for each in own}
        values = {name: getattr(self, name) for name in given}
        plain = {name: v for name, v in values.items() if isinstance(v, Real | str)}
        shown = [
            f"{name}={v!r}" for name, v in plain.items() if v != given[name] or name in ALWAYS_SHOWN
        ]
        return f"{self.name}({', '.join(shown)})" if shown else self.name

    def determining(self, sample: Sample) -> Array | None:
        """The covariates that must determine a regression's terms. A proper prior needs none."""
        return sample.human.X

    @abstractmethod
    def draw(
        self, sample: Sample, estimand: Estimand, draws: int, rng: np.random.Generator
    ) -> Draws:
        """Sample the estimand's posterior, for one group."""

    def draw_groups(
        self, sample: Sample, estimand: Estimand, draws: int, rng: np.random.Generator
    ) -> dict[Any, Draws]:
        """Each group's draws. Unless a prior says otherwise, each has that prior on its own."""
        refuse_bare_groups(sample, estimand)
        members = sample.members()
        values = [{}] if sample.by is None else sample.by.to_dict("records")

        def draw(group: tuple[Array, dict[Any, Any]]) -> Draws:
            at, own = group
            return self.draw(sample.subset(at).on_its_own(own), estimand, draws, rng)

        groups = zip(members.values(), values, strict=True)
        return for_each_group(dict(zip(members, groups, strict=True)), draw)


class JointPrior(Prior):
    """A prior that sees all the groups at once. A table with no groups is one group."""

    def draw(
        self, sample: Sample, estimand: Estimand, draws: int, rng: np.random.Generator
    ) -> Draws:
        return self.draw_groups(replace(sample, groups=None), estimand, draws, rng)[None]

    @abstractmethod
    def draw_groups(
        self, sample: Sample, estimand: Estimand, draws: int, rng: np.random.Generator
    ) -> dict[Any, Draws]:
        """Each group's draws."""


def refuse_bare_groups(sample: Sample, estimand: Estimand) -> None:
    """Refuse groups with no human label."""
    if sample.groups is None:
        return
    names = sample.groups.categories
    bare = names[np.bincount(sample.groups.codes[sample.labelled], minlength=len(names)) == 0]
    if len(bare):
        pool = " Or let the groups borrow from one another, with prior=ap.Pooled()."
        can_pool = estimand.is_average and len(names) - len(bare) > 1
        raise ValueError(
            f"by: no human label in the group {listing(bare)}, so nothing shows what people would "
            "say there. Label some of its rows, merge it with another group, or leave it out."
            + (pool if can_pool else "")
        )


def for_each_group(samples: dict[Any, T], draw: Callable[[T], R]) -> dict[Any, R]:
    """``draw`` on each group. A refusal names its group."""
    results = {}
    for name, sample in track(samples.items(), len(samples), "groups"):
        try:
            results[name] = draw(sample)
        except ValueError as error:
            error.args = (f"{in_group(name)}{error}",)
            raise
    return results


def side_by_side(parts: Iterable[Array | None], *shape: int) -> Array:
    """The groups' tables as one. A group that has none gets NaNs of this shape."""
    return np.hstack([np.full(shape, np.nan) if each is None else each for each in parts])


def term_name(group: Any, term: Any, estimand: Estimand) -> Any:
    """What a result calls one group's term."""
    if group is None:
        return term
    return group if len(estimand.terms) == 1 else f"{group}: {term}"


def in_group(name: Any) -> str:
    """The opening of a message about one group."""
    return "" if name is None else f"In the group {name!r}: "


def refuse_unsupported(prior: Prior, sample: Sample, *, weights: bool) -> None:
    """Refuse what a prior that takes the AI's labels as imaginary data can't honour."""
    problems = sample.design.keywords()
    if any(not predictor.is_ai for predictor in sample.predictors):
        problems.append("features")
    if unread := listing(ai.name for ai in sample.ai if not ai.readable):
        problems.append(f"{unread}, which is on another scale, or in other words, than the labels")
    if problems:
        raise ValueError(
            f"{prior.name} can't use {problems[0]}. prior=Debiased(), the default, can."
        )
    if sample.design.weighted and not weights:
        raise ValueError(
            f"{prior.name} can't use weights. Debiased, DirichletProcess and Gibbs can: choose "
            "one with prior=."
        )


def converged(values: Array, advice: str) -> tuple[Array, list[str]]:
    """Which draws have a minimiser. A few failures are reported; more than 1% are refused."""
    good: Any = ~np.isnan(values).any(axis=1)
    if good.all():
        return good, []
    message = f"{int((~good).sum()):,} of {len(good):,} draws did not converge"
    if good.mean() < 0.99:
        raise ValueError(
            f"{message}: the loss has no finite minimum, as under perfect separation. {advice}"
        )
    message += ", and copies of other draws stand in for them; the far tails are too short."
    warnings.warn(message, RuntimeWarning, stacklevel=2)
    return good, [message]


def stand_ins(good: Array) -> Array:
    """Each draw's own position, or a converged draw's where it failed."""
    positions = np.arange(len(good))
    positions[~good] = positions[good][: int((~good).sum())]
    return positions
