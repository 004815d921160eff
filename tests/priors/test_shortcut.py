"""The first-order shortcut gives the answer of the exact path."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import aiprior as ap
from aiprior.designs import clusters
from aiprior.priors.debiased import draws


@pytest.fixture(scope="module")
def df():
    rng = np.random.default_rng(0)
    x, z, noise, error = rng.standard_normal((4, 4000))
    y = x / 2 + noise * (1 + z**2 / 4)
    labels = {"y": y, "yes": 1.0 * (y > 0.3), "count": rng.poisson(np.exp(x / 2 + noise / 3))}
    hidden = pd.DataFrame(labels).iloc[:300].reindex(range(4000))
    return hidden.assign(x=x, z=z, f=y + error)


def auc(d, w):
    y, rank = d["yes"].to_numpy(), np.unique(d["f"], return_inverse=True)[1]
    positive, negative = np.bincount(rank, w * y), np.bincount(rank, w * (1 - y))
    return positive @ (negative.cumsum() - negative / 2) / (positive.sum() * negative.sum())


def f1(d, w):
    y, f = d["yes"].to_numpy(), d["flag"].to_numpy()
    return 2 * w @ (y * f) / (w @ (y + f))


CALLS = {
    "mean": lambda df, **k: ap.mean("y", "f", data=df, **k),
    "share": lambda df, **k: ap.mean("yes", "f", data=df, **k),
    "clustered ols": lambda df, **k: ap.ols(
        "y ~ x + z", df, {"y": "f"}, cluster=df.index // 2, **k
    ),
    "logistic": lambda df, **k: ap.logistic("yes ~ x + z", df, {"yes": "f"}, **k),
    "poisson": lambda df, **k: ap.poisson("count ~ x + z", df, {"count": "f"}, **k),
    "auc": lambda df, **k: ap.estimate(auc, df, {"yes": "f"}, **k),
}


def counting_exact_draws(monkeypatch):
    counts, run = [], draws.in_batches
    monkeypatch.setattr(draws, "in_batches", lambda *a: counts.append(a[1]) or run(*a))
    return counts


@pytest.mark.parametrize("call", CALLS)
def test_the_shortcut_gives_the_exact_interval(monkeypatch, df, call):
    counts = counting_exact_draws(monkeypatch)
    quick = CALLS[call](df, rng=0)
    assert sum(counts) <= 2000 * draws.STRAY**2
    counts.clear()
    monkeypatch.setattr(draws, "STRAY", 0)
    exact = CALLS[call](df, draws=4000, rng=0)
    assert sum(counts) >= 4000
    np.testing.assert_array_equal(quick.estimates, exact.estimates)
    # The difference of two ends has an error of 2% of the width, the shortcut's included.
    width = np.diff(exact.interval(0.9))
    assert (np.abs(quick.interval(0.9) - exact.interval(0.9)) < 0.07 * width).all(axis=None)


@pytest.mark.parametrize("call", ["mean", "clustered ols", "logistic"])
def test_the_shortcut_less_than_doubles_an_ends_monte_carlo_error(df, call):
    posts = [CALLS[call](df, rng=seed) for seed in range(40)]
    ends = np.array([post.interval(0.9).to_numpy() for post in posts])
    sd = np.mean([post.draws.std() for post in posts], axis=0)
    usual = np.sqrt(0.05 * 0.95 / 2000) / stats.norm.pdf(stats.norm.ppf(0.05))
    assert np.sqrt(np.mean(ends.var(axis=0, ddof=1).T / sd**2)) < 2 * usual


def test_a_term_that_rests_on_a_few_events_is_refitted(monkeypatch, df):
    counts = counting_exact_draws(monkeypatch)
    ap.logistic(
        "yes ~ x + rare", df.assign(rare=df.index % 100 == 7), {"yes": "f"}, draws=200, rng=0
    )
    assert sum(counts) == 200


@pytest.mark.parametrize("statistic", [auc, f1])
def test_a_statistic_of_300_labels_is_called_at_most_1000_times(df, statistic):
    calls, ai = [], {"yes": "f" if statistic is auc else "flag"}
    df = df.assign(flag=1.0 * (df["f"] > 0.3))
    post = ap.estimate(lambda d, w: calls.append(1) or statistic(d, w), df, ai, rng=0)
    assert post.compare().notna().all(axis=None)
    assert len(calls) <= 1000


def test_a_term_that_is_the_difference_of_two_others_stays_so(df):
    def three(d, w):
        a, b = w @ d["y"], w @ d["y"] ** 2
        return {"a": a, "b": b, "a - b": a - b}

    found = ap.estimate(three, df, {"y": "f"}, rng=0).draws
    assert np.mean(abs(found["a"] - found["b"] - found["a - b"]) < 1e-9) > 0.99


def test_clusters_dealt_into_lots_give_the_same_interval():
    rng = np.random.default_rng(1)
    pairs = np.sort(5 * rng.standard_normal((5000, 1)), axis=0) + rng.standard_normal((5000, 2))
    assert len(pairs) > clusters.MOST_LOTS
    post = ap.mean(pairs.ravel(), by=["a", "b"] * 5000, cluster=np.arange(10_000) // 2, rng=0)
    # The lots and the draws each measure an sd to 1.6%.
    assert post.draws["a"].std() == pytest.approx(stats.sem(pairs[:, 0]), rel=0.09)
    paired = post.contrast("a", "b").draws.std().item()
    assert paired == pytest.approx(stats.sem(pairs[:, 0] - pairs[:, 1]), rel=0.09)
