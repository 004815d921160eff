"""Normal draws, and Student's."""

import numpy as np

from aiprior.rows import Array


def normal_draws(covariance: Array, draws: int, rng: np.random.Generator) -> Array:
    """Centred normal draws. The covariance may be singular, and its units change nothing."""
    if not np.isfinite(covariance).all():
        return np.full((draws, len(covariance)), np.nan)
    sd = np.sqrt(np.diag(covariance))
    unit = np.where(sd > 0, sd, 1)
    values, vectors = np.linalg.eigh(covariance / np.outer(unit, unit))
    root = (vectors * np.sqrt(np.where(values > 1e-14, values, 0))) @ vectors.T
    return rng.standard_normal((draws, len(sd))) @ root * sd


def normal_like(values: Array, draws: int, rng: np.random.Generator) -> Array:
    """Normal draws with the mean and the covariance of a few rows of values."""
    centred = values - values.mean(axis=0)
    return values.mean(axis=0) + normal_draws(centred.T @ centred / len(values), draws, rng)


def student_draws(freedom: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Student's t as a radius times a cosine, which is several times quicker than NumPy's own."""
    radius = np.sqrt(freedom * np.expm1(rng.standard_exponential(shape) * (2 / freedom)))
    return radius * np.cos(np.pi * rng.random(shape, np.float32))
