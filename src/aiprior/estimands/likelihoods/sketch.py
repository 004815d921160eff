"""Sampling a posterior from a few of its rows.

A *sketch* is the log density of a weighted sample of the rows, stretched and tilted to have the
whole one's height, slope and curvature at the mode. So it errs only in its skew, which matters
less as the rows grow.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from aiprior.estimands.likelihoods.density import Density
from aiprior.estimands.sandwich import NoHessian
from aiprior.numerics.algebra import whitening
from aiprior.numerics.rows import Array, Block, Rows
from aiprior.sampling import smooth
from aiprior.sampling.diagnostics import Diagnostics
from aiprior.sampling.proper import Normal

FEWEST = 32  # draws in a run: fewer chains could not show that they had converged
ROWS_PER_TERM = 32  # in the first sketch; each later one has twice as many
FINER = 16  # a sketch is checked against one with so many times its rows, and a quarter its error
POINTS = 64  # at which the two are compared
TOLERANCE = 0.02  # on the log density's sd: a mean moves less than 2,000 draws' Monte Carlo error


@dataclass(frozen=True)
class Sketch:
    """few(mode + stretch (θ − mode)) + tilt·(θ − mode) + lift."""

    few: Density
    mode: Array
    stretch: Array
    tilt: Array
    lift: float

    def value(self, theta: Array) -> Array:
        move = theta - self.mode
        return self.few.value(self.mode + move @ self.stretch.T) + move @ self.tilt + self.lift

    def gradient(self, theta: Array) -> Array:
        stretched = self.mode + (theta - self.mode) @ self.stretch.T
        return self.few.gradient(stretched) @ self.stretch + self.tilt


def sample(density: Density, draws: int, rng: np.random.Generator) -> tuple[Array, Diagnostics]:
    """Draws from the smallest sketch that a far finer one bears out, or else from all the rows.

    If a block differs by draw, it is kept whole, and each draw has a chain of its own.
    """
    typical = replace(density, blocks=[_averaged(*block) for block in density.blocks])
    mode, root = typical.peak()
    normal = smooth.Laplace(mode, root, typical.value(mode[np.newaxis]).item())
    shared = replace(density, blocks=[block for block in density.blocks if block[1].ndim == 1])
    others = [block for block in density.blocks if block[1].ndim == 2]
    own = [replace(density, blocks=others, prior=Normal.of(None, len(mode)))] if others else []

    def run(*parts: Density | Sketch) -> tuple[Array, Diagnostics]:
        def gradient(theta: Array) -> Array:
            return np.sum([part.gradient(theta) for part in parts], axis=0)

        def log_density(theta: Array) -> tuple[Array, Array]:
            return np.sum([part.value(theta) for part in parts], axis=0), gradient(theta)

        count = max(draws, FEWEST)
        return smooth.sample(
            log_density, normal, count, rng, gradient=gradient, own_targets=bool(own)
        )

    values = None
    for few, finer in _sketches(shared, mode):
        # A trial on normal points, or on the last run's, spares most runs that would be wasted.
        if values is None:
            values = mode + rng.standard_normal((POINTS, len(mode))) @ root.T
        if _agree(few, finer, values[-POINTS:]):
            values, diagnostics = run(few, *own)
            if _agree(few, finer, values[-POINTS:]):
                break
    else:
        values, diagnostics = run(shared, *own)
    return values[-draws:], replace(diagnostics, ess=min(diagnostics.ess, draws))


def _sketches(whole: Density, mode: Array) -> Iterator[tuple[Sketch, Sketch]]:
    """Ever larger ones, each with the one that it is checked against."""
    rows, size = max(len(rows) for rows, _ in whole.blocks), ROWS_PER_TERM * len(mode)

    @cache
    def at_mode(size: int) -> tuple[Density, Array, Array, Array]:
        few = replace(whole, blocks=[thinned(*block, size) for block in whole.blocks])
        return few, few.root(mode), *few(mode[np.newaxis])

    def sketch(size: int) -> Sketch:
        (few, own_root, value, gradient), (_, root, height, slope) = at_mode(size), at_mode(rows)
        stretch = own_root @ np.linalg.inv(root)
        return Sketch(few, mode, stretch, (slope - gradient @ stretch)[0], (height - value).item())

    while rows >= 2 * size:
        with suppress(smooth.SamplingError, NoHessian):  # too few rows may have no peak
            yield sketch(size), sketch(min(FINER * size, rows))
        size *= 2


def _agree(first: Sketch, second: Sketch, theta: Array) -> bool:
    return bool(np.std(first.value(theta) - second.value(theta)) < TOLERANCE)


def thinned(rows: Rows, mass: Array, size: int) -> Block:
    """A systematic sample by leverage, which keeps the rows of a rare category."""
    if len(rows) < 2 * size:
        return rows, mass
    share, table = mass * rows.weight / (mass @ rows.weight), np.column_stack([rows.y, rows.X])
    centred = table - share @ table
    standard = centred @ whitening(centred * np.sqrt(share)[:, None], share @ table**2)
    leverage = share * (1 + np.vecdot(standard, standard))
    chance = np.minimum(size * leverage / leverage.sum(), 1)
    start = np.pi / 6  # no simple fraction, so that rounding breaks no tie
    kept = np.diff(np.floor(chance.cumsum() + start), prepend=0) > 0
    return rows[kept], mass[kept] / chance[kept]


def _averaged(rows: Rows, mass: Array) -> Block:
    """One block that stands for every draw's own."""
    if rows.shared:
        return rows, np.atleast_2d(mass).mean(axis=0)
    rows, mass = rows[:FEWEST], mass[:FEWEST]
    return rows[np.ones(mass.shape, bool)], mass.ravel() / len(mass)
