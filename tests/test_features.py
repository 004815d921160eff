"""What features gain, against the regression that knows the truth."""

import numpy as np
from pytest import approx

import aiprior as ap
from tests.priors.test_debiased import assert_covers, ends


def test_a_confidence_with_a_short_steep_range_is_used_in_full():
    rng, rows, n = np.random.default_rng(0), 20_000, 400
    ai = rng.random(rows) < 0.7
    confidence = np.where(ai, rng.uniform(0.9, 1, rows), rng.uniform(0, 1, rows))
    chance = np.where(ai, 10 * (confidence - 0.9), 0.1)
    human = np.where(np.arange(rows) < n, rng.random(rows) < chance, np.nan)
    post = ap.mean(human, ai, features=confidence, rng=0)
    least = np.mean((human - chance)[:n] ** 2) / n + chance.var() / rows
    assert post.variances["posterior"].item() == approx(least, rel=0.06)


def test_more_useless_features_than_labels_do_not_give_the_labels_away():
    def interval(rng):
        y = rng.random(1000) < 0.4
        human, ai = np.where(np.arange(1000) < 30, y, np.nan), y ^ (rng.random(1000) < 0.25)
        return ends(ap.mean(human, ai, features=rng.normal(size=(1000, 60)), draws=300, rng=0))

    assert_covers(interval, 0.4)
