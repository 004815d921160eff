"""Each quick path gives the answer of the exact one."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import aiprior as ap
from aiprior import rows
from aiprior.designs import clusters
from aiprior.estimands import Linear, Logistic, Poisson, interpolation, secant
from aiprior.inputs.plain_spec import PlainSpec
from aiprior.priors.debiased import corrected, expansion


def refits_and_shortcut(monkeypatch, call):
    """The draws by each path, and whether the default took the shortcut."""
    batches, run = [], corrected.in_batches
    monkeypatch.setattr(corrected, "in_batches", lambda *a: batches.append(a) or run(*a))
    quick, took_it = call(), not batches
    monkeypatch.setattr(expansion, "FEWEST_UNITS", np.inf)
    return call(), quick, took_it


@pytest.fixture(scope="module")
def df():
    rng = np.random.default_rng(0)
    x, z, noise, error = rng.standard_normal((4, 6000))
    y = x / 2 + noise * (1 + z**2 / 4)
    labels = {"y": y, "yes": 1.0 * (y > 0.3), "count": rng.poisson(np.exp(x / 2 + noise / 3))}
    hidden = pd.DataFrame(labels).iloc[:1200].reindex(range(6000))
    return hidden.assign(x=x, z=z, f=y + error, cluster=np.arange(6000) // 2)


@pytest.mark.parametrize(
    ("call", "label", "options"),
    [(ap.ols, "y", {"cluster": "cluster"}), (ap.logistic, "yes", {}), (ap.poisson, "count", {})],
)
def test_the_expansion_gives_the_refits_interval(monkeypatch, df, call, label, options):
    exact, quick, took_it = refits_and_shortcut(
        monkeypatch,
        lambda: call(f"{label} ~ x + z", df, {label: "f"}, draws=4000, rng=0, **options),
    )
    assert took_it
    # The difference of two ends has a Monte Carlo error of 1.6% of the width.
    width = np.diff(exact.interval(0.9))
    assert (np.abs(quick.interval(0.9) - exact.interval(0.9)) < 0.065 * width).all(axis=None)


def test_the_expansion_and_the_refits_agree_with_many_terms(monkeypatch):
    rng = np.random.default_rng(4)
    X = pd.DataFrame(rng.standard_normal((2400, 40))).add_prefix("x")
    yes = X @ np.linspace(-0.8, 0.8, 40) + rng.logistic(size=len(X)) > 0
    formula, table = "yes ~ " + " + ".join(X), X.assign(yes=yes)
    exact, quick, took_it = refits_and_shortcut(
        monkeypatch, lambda: ap.logistic(formula, table, draws=600, rng=0).draws
    )
    assert took_it
    # Monte Carlo error is 0.07 sd in a mean, and 4% in an sd.
    outwards = np.sign(exact.mean()) * (quick.mean() - exact.mean()) / exact.std()
    assert abs(outwards.mean()) < 0.05 and (outwards.abs() < 0.25).all()
    assert (quick.std() / exact.std()).mean() == pytest.approx(1, abs=0.03)


def test_a_term_that_rests_on_a_few_events_is_refitted(monkeypatch, df):
    df = df.assign(rare=df.index % 300 == 7)
    *_, took_it = refits_and_shortcut(
        monkeypatch, lambda: ap.logistic("yes ~ x + rare", df, {"yes": "f"}, draws=40, rng=0)
    )
    assert not took_it


def test_clusters_dealt_into_lots_give_the_same_interval(monkeypatch):
    rng = np.random.default_rng(1)
    pairs = np.sort(5 * rng.standard_normal((5000, 1)), axis=0) + rng.standard_normal((5000, 2))
    assert len(pairs) > clusters.MOST_LOTS
    post = ap.mean(pairs.ravel(), by=["a", "b"] * 5000, cluster=np.arange(10_000) // 2, rng=0)
    # The lots and the draws each measure an sd to 1.6%.
    assert post.draws["a"].std() == pytest.approx(stats.sem(pairs[:, 0]), rel=0.09)
    paired = post.contrast("a", "b").draws.std().item()
    assert paired == pytest.approx(stats.sem(pairs[:, 0] - pairs[:, 1]), rel=0.09)


@pytest.mark.parametrize("family", [Linear, Logistic, Poisson])
def test_secant_steps_reach_newtons_minimiser(monkeypatch, family):
    rng, n, p = np.random.default_rng(2), 900, secant.FEWEST_TERMS
    X = rng.standard_normal((n, p)) * np.geomspace(1e-3, 1e3, p)
    X[:, -1] = np.arange(n) < 6  # a rare category, whose curvature differs from draw to draw
    y = np.append([0.0, 1.0] * 3, rng.random(n - 6) < 0.4)
    weights = rng.standard_exponential((8, n))
    weights[0, 1:6:2] = 0  # here its labels are all 0, and only least squares has a minimum
    model, table = family(list(range(p))), rows.Rows(y, X, np.ones(n))
    start = model.fit_once([(table, np.ones(n))])

    settled, descend = [], secant.descend

    def noting(*arguments):
        found = descend(*arguments)
        settled.extend(np.isfinite(found[:, 0]))
        return found

    monkeypatch.setattr(secant, "descend", noting)
    quick = model.fit([(table, weights)], start)
    monkeypatch.setattr(secant, "FEWEST_TERMS", np.inf)
    exact = model.fit([(table, weights)], start)
    assert sum(settled) >= 6 and np.isnan(exact[0, 0]) == (family is not Linear)
    spread = np.nanstd(exact, axis=0)
    np.testing.assert_allclose(quick / spread, exact / spread, atol=1e-4)


def test_checking_the_expansion_in_batches_gives_the_same_interval(monkeypatch, df):
    whole = ap.mean("y", "f", data=df, rng=0).interval(0.9)
    monkeypatch.setattr(corrected, "slice_size", lambda width: 5)
    exact, quick, took_it = refits_and_shortcut(
        monkeypatch, lambda: ap.mean("y", "f", data=df, rng=0).interval(0.9)
    )
    assert took_it
    for other in (whole, exact):  # four Monte Carlo errors
        np.testing.assert_allclose(quick, other, atol=0.09 * np.diff(whole).item())


@pytest.fixture(scope="module")
def topics():
    rng, size = np.random.default_rng(3), 140_000  # a float16 can't count so many rows
    truth = rng.integers(3, size=size)
    words, luck = np.array(["art", "law", "war", None], object), rng.random((2, size))
    good = np.select([luck[0] < 0.7, luck[0] < 0.98], [truth, rng.permutation(truth)], 3)
    muddled = np.where(luck[1] < 0.6, truth, (truth + 1) % 3)
    table = pd.DataFrame({"f": words[good], "g": words[muddled], "code": 10 + muddled})
    return table.assign(y=pd.Series(words[truth[:400]]), source=np.arange(size) % 2)


@pytest.mark.parametrize(
    ("ai", "options"),
    [
        (["f", "g"], {}),
        ("code", {"by": "source"}),
        ("f", {"by": "source", "prior": ap.Pooled()}),
        ("g", {"prior": ap.DirichletProcess(50)}),
    ],
)
def test_a_compact_table_of_classes_gives_the_same_answer(monkeypatch, topics, ai, options):
    def summary():
        post = ap.mean("y", ai, data=topics, draws=400, rng=0, **options)
        return post.draws.agg(["mean", "std"])

    full = summary()
    monkeypatch.setattr(rows, "HUGE", 0)
    assert ((summary() - full).abs() < 0.25 * full.loc["std"]).all(axis=None)  # 3.5 errors


@pytest.mark.parametrize(
    ("formula", "is_plain"),
    [
        ("y ~ z + x + z", True),
        ("y ~ 0 + x + `a b` + `1`", True),
        ("y ~ x + count + 1", True),
        ("y ~ 1", True),
        ("y ~ x | unit", True),
        ("y ~ x * z", False),
        ("y ~ x + offset(z)", False),
        ("y ~ x + unit", False),
    ],
)
def test_plain_columns_give_formulaics_matrix(monkeypatch, df, formula, is_plain):
    more = {"a b": df["z"], "1": df["z"] ** 2, "unit": np.tile(list("abc"), 2000)}
    df = df.assign(**more)[1100:1500]
    ai = {"y": "f"} | ({"count": "f"} if "count" in formula else {})
    quick = ap.ols(formula, df, ai, draws=20, rng=0)
    assert isinstance(quick.model.coding.spec, PlainSpec) == is_plain
    monkeypatch.setattr(PlainSpec, "of", lambda *arguments: None)
    exact = ap.ols(formula, df, ai, draws=20, rng=0)
    pd.testing.assert_frame_equal(quick.draws, exact.draws)
    if "|" not in formula:
        pd.testing.assert_series_equal(quick.predict(df[:5]), exact.predict(df[:5]))


def f1(w):
    return 2 * w[:, :1] / (2 * w[:, :1] + w[:, 1:2] + w[:, 2:3])


@pytest.mark.parametrize(
    ("function", "counts", "is_quick"),
    [
        (f1, [300, 40, 60, 600], True),
        (f1, [9, 0.5, 0.5, 20], False),  # next to the end of its range
        (lambda w: 1.0 * (f1(w) > 0.89), [300, 40, 60, 600], False),  # true in a few draws
        (lambda w: np.maximum(f1(w), 0.857), [300, 40, 60, 600], False),  # a kink
    ],
)
def test_a_quadratic_stands_in_for_a_statistic_only_where_it_is_as_good(function, counts, is_quick):
    weights, calls = np.random.default_rng(0).gamma(counts, size=(500, 4)), []
    found = interpolation.at_every_draw(lambda w: calls.append(len(w)) or function(w), weights)
    exact = function(weights)
    assert sum(calls) < 80 if is_quick else sum(calls) == 500
    assert np.abs(found - exact).max() <= 0.05 * exact.std()
    assert exact.min() <= found.min() and found.max() <= exact.max()
