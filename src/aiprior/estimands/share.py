"""The share of a yes/no label, or of each of several classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from aiprior.estimands import pseudo
from aiprior.estimands.base import Estimand
from aiprior.estimands.mean import Mean
from aiprior.estimands.pseudo import AI_HIGH, HUMAN_HIGH, PseudoRows, Seen
from aiprior.rows import Array, Block, Rows, TwoValues
from aiprior.sampling import exact

MOST_WIDENING = 1.5  # a share that is nearly always at zero has no spread to scale up


class Share(Mean):
    """The mean of indicators, with a Bernoulli or categorical likelihood."""

    def __init__(self, two_values: tuple[float, float], classes: list[Any] | None = None) -> None:
        self.label_range, self.terms = two_values, classes or ["mean"]

    def parts(self) -> dict[str, list[Any]]:
        return {"class": self.terms} if len(self.terms) > 1 else {}

    def fit(self, blocks: Sequence[Block], start: Array | None = None) -> Array:
        (rows, mass), *others = blocks
        if others or not np.isnan(rows.y).any():
            return super().fit(blocks)
        # A pseudo-row speaks of one class, and has NaN for the rest.
        w = mass * rows.weight
        return (w @ np.nan_to_num(rows.y)) / (w @ ~np.isnan(rows.y))

    def gradient(self, theta: Array, rows: Rows) -> Array:
        gradient = super().gradient(theta, rows)
        return np.where(np.isnan(gradient), 0, gradient)

    def hessian(self, theta: Array, rows: Rows, mass: Array) -> Array:
        w = mass * rows.weight
        return np.diag(sum(w[part] @ ~np.isnan(each.label_columns) for part, each in rows.chunks()))

    def admissible(self, score: Rows, human: Rows) -> Rows:
        if len(self.terms) != 2:
            return score
        return replace(score, y=np.column_stack([score.y[:, 0], 1 - score.y[:, 0]]))

    def pseudo_rows(self, seen: Seen) -> PseudoRows:
        """Each class has four corners against all the others, which pull no other class."""
        K = len(self.terms)
        if K == 1:
            return pseudo.yes_no_corners(seen, pseudo.ANY_ROW, self.label_range, 1)

        def rows(ends: Array, is_high: Array) -> Rows:
            if K == 2:  # the second class is the first one's mirror image
                y = np.column_stack([ends[is_high, 0], ends[1 - is_high, 1]])
            else:
                y = np.where(np.eye(K).repeat(4, axis=0), np.tile(ends[is_high], (K, 1)), np.nan)
            return Rows(y, np.empty((len(y), 0)), np.ones(len(y)))

        human = rows(np.tile([[0.0], [1.0]], K), HUMAN_HIGH)
        if seen.pool is None:
            return PseudoRows(human, None, np.full(len(human), 1 / 4))
        scored = rows(pseudo.score_range(seen.pool), AI_HIGH)
        return PseudoRows(human, scored, np.full(len(human), 1 / 2))

    def parameters_per_label(self) -> int:
        return 1

    def confine(self, draws: Array, human: Rows, two_values: TwoValues) -> Array:
        """Shares must also add up to one, though the pseudo-rows pull all the small ones up."""
        draws = draws.clip(*self.label_range)
        if len(self.terms) == 1:
            return draws
        # That moves each share, and takes some of its spread. The move is in doubt by its own size.
        settled = _adding_to_one(draws)
        centre = settled.mean(axis=0)
        wanted = np.hypot(draws.std(axis=0), centre - draws.mean(axis=0))
        widening = (wanted / settled.std(axis=0).clip(min=1e-12)).clip(1, MOST_WIDENING)
        return _adding_to_one((centre + widening * (settled - centre)).clip(0, 1))

    likelihood_rate = Estimand.likelihood_rate  # there is no σ

    def matched_rate(self, blocks: Sequence[Block]) -> float:
        """Pearson's dispersion, with one more row in each class so that none is empty."""
        y = np.vstack([exact.indicators(rows, self.label_range) for rows, _ in blocks])
        classes = y.shape[1]
        y = np.vstack([y, np.eye(classes)])
        mass = np.concatenate([*(mass for _, mass in blocks), np.ones(classes)])
        weight = np.concatenate([*(rows.weight for rows, _ in blocks), np.ones(classes)])
        share = np.average(y, axis=0, weights=mass * weight)
        pearson = ((y - share) ** 2 / share).sum(axis=1)
        return float((classes - 1) * (mass @ weight) / (mass * weight**2 @ pearson))

    def exact_draws(
        self, blocks: Sequence[Block], rate: Any, working: Any, draws: int, rng: np.random.Generator
    ) -> Array:
        shares = exact.shares(blocks, self.label_range, rate, working, draws, rng)
        return shares[:, : len(self.terms)]


def _adding_to_one(draws: Array) -> Array:
    """Each draw's shares, less their excess over one.

    Who should give it up is in doubt too. In half of the draws every share moves by the same number
    of its own sd. In the rest, each gives up what its pseudo-rows added.
    """
    # The pull is each draw's own: a shift common to them all would add noise, and no spread.
    pull = (1 - 2 * draws).clip(min=0)  # a majority is pulled down already, and gives nothing
    is_even = np.arange(len(draws))[:, None] % 2 == 0
    readiness = np.where(is_even, draws.std(axis=0) * (pull > 0), pull) + 1e-12
    for _ in draws.T:  # each round settles the sum, or stops another share at zero
        excess = draws.sum(axis=1, keepdims=True) - 1
        if np.abs(excess).max() < 1e-12:
            break
        give = readiness * ((draws > 0) | (excess < 0))
        draws = (draws - excess * give / give.sum(axis=1, keepdims=True)).clip(min=0)
    return draws.clip(max=1)
