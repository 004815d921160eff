"""Poisson regression."""

from dataclasses import replace

import numpy as np

from aiprior.estimands.glm import GLM
from aiprior.numerics.rows import Array
from aiprior.samples.sample import Sample


class Poisson(GLM):
    """ℓ = exp(x'θ) − y x'θ."""

    label_range = (0, np.inf)
    scores_are_chances = False  # a predicted count is none, even if every human count is 0 or 1

    def cumulant(self, eta: Array) -> Array:
        return np.exp(eta)

    def mean(self, eta: Array) -> Array:
        return np.exp(eta)

    def variance(self, mean: Array) -> Array:
        return mean

    def simulate(self, mean: Array, sd: float, rng: np.random.Generator) -> Array:
        return rng.poisson(mean)

    def restated(self, sample: Sample) -> Sample:
        """Counts have no top, even if the labels take as few values as ratings do."""
        scale, *others = sample.scales
        if not scale.is_yes_no:
            scale = replace(scale, low=0, high=np.inf, values=None)
        return super().restated(replace(sample, scales=[scale, *others]))
