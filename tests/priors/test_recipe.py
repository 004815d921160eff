"""The default's steps: raking, the estimate, the range, and one answer to one question."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from scipy.special import expit, softmax

import aiprior as ap
from aiprior.priors.debiased import student
from aiprior.priors.debiased.raking import SMALL, rake
from aiprior.priors.debiased.together import adding_to_one

N = 3000
AT = np.arange(N)


def hidden(values, n):
    return pd.Series(values).where(np.arange(len(values)) < n)


def estimates(post):
    return post.summary()["estimate"].to_numpy()


def mean(d, w):
    return w @ d["y"].to_numpy(float)


def table(kind, n, seed=0):
    rng = np.random.default_rng(seed)
    y, other = {
        "yes/no": lambda: 1.0 * (rng.random((2, N)) < 0.2),
        "rare": lambda: 1.0 * (rng.random((2, N)) < 0.03),
        "ratings": lambda: rng.choice([1.0, 2, 3, 4, 5], (2, N), p=[0.02, 0.02, 0.04, 0.12, 0.8]),
        "amounts": lambda: rng.lognormal(0, 1.5, (2, N)),
        "shares": lambda: rng.beta(8, 0.3, (2, N)),
    }[kind]()
    return pd.DataFrame({"y": hidden(y, n), "f": np.where(rng.random(N) < 0.85, y, other)})


def test_raking_meets_its_target_by_an_exponential_factor():
    rng = np.random.default_rng(0)
    w, c, target = rng.exponential(size=(5, 40)), rng.normal(size=(40, 3)), np.full((5, 3), 0.3)
    raked = rake(w, c, target, ridge=1e-9)
    np.testing.assert_allclose(raked.sum(axis=1), w.sum(axis=1))
    np.testing.assert_allclose(raked @ c / raked.sum(axis=1, keepdims=True), target, atol=1e-6)
    misfit = np.linalg.lstsq(np.column_stack([np.ones(40), c]), np.log(raked / w).T)[1]
    assert misfit.max() < 40 * (SMALL**2 / 2) ** 2  # the last step is taken to first order
    assert np.isfinite(rake(w, c, target + 100, ridge=1e-6)).all()  # beyond every row


@pytest.mark.parametrize("rows", [60, 2000])  # on few rows, conjugate gradients don't converge
def test_raking_on_many_controls_minimises_its_objective(rows):
    rng, ridge = np.random.default_rng(0), 0.01
    w, c = rng.exponential(size=(3, rows)), rng.normal(size=(rows, 48))
    target = rng.normal(0, 0.02, (3, 48))
    for own, wanted, raked in zip(w, target, rake(w, c, target, ridge), strict=True):
        lam = optimize.root(
            lambda lam: softmax(np.log(own) + c @ lam) @ c - wanted + ridge * lam,  # noqa: B023
            np.zeros(48),
        ).x
        np.testing.assert_allclose(raked / own.sum(), softmax(np.log(own) + c @ lam), SMALL**2 / 2)


def test_a_control_that_no_row_can_move_leaves_the_weights_alone():
    w = np.random.default_rng(0).exponential(size=(50, 10))
    np.testing.assert_allclose(rake(w, np.full((10, 1), 0.7), np.zeros((50, 1)), 1e-6), w)


def test_the_jackknife_is_the_same_in_batches(monkeypatch):
    df = table("amounts", 60)
    whole = ap.mean("y", "f", data=df, draws=100, rng=0).draws
    monkeypatch.setattr(student, "slice_size", lambda width: 5)
    np.testing.assert_allclose(ap.mean("y", "f", data=df, draws=100, rng=0).draws, whole, rtol=1e-3)


def test_with_a_yes_no_ai_the_estimate_is_post_stratified_under_any_seed():
    df = table("yes/no", 60)
    expected = df.groupby("f")["y"].transform("mean").mean()
    found = {estimates(ap.mean("y", "f", data=df, rng=seed)).item() for seed in range(3)}
    assert len(found) == 1
    assert found.pop() == pytest.approx(expected, abs=1e-5)


def test_an_event_that_nobody_saw_is_estimated_at_zero_and_its_interval_reaches_it():
    found = ap.mean(hidden(np.zeros(N), 80), AT % 20 == 0, rng=0).summary().iloc[0]
    assert found["estimate"] == found["lower"] == 0
    assert found["upper"] > 0.02


def test_with_every_row_labelled_the_estimate_is_the_plain_fit():
    x, noise = np.random.default_rng(1).standard_normal((2, 40))
    df = pd.DataFrame({"x": x, "y": x + noise, "f": noise})
    found = estimates(ap.ols("y ~ x", df, {"y": "f"}, rng=0))
    np.testing.assert_allclose(found, sm.OLS(df["y"], sm.add_constant(x)).fit().params)
    assert estimates(ap.quantile("y", "f", 0.3, data=df, rng=0)) == np.sort(df["y"])[11]


def test_a_logistic_estimate_is_near_firths_even_under_separation():
    x = np.random.default_rng(2).standard_normal(60)
    X, y = sm.add_constant(x), 1.0 * (x + 0.2 * np.cos(np.arange(60)) > 0)

    def penalised(theta):
        p = expit(X @ theta)
        information = (X.T * p * (1 - p)) @ X
        return -stats.bernoulli.logpmf(y, p).sum() - np.linalg.slogdet(information)[1] / 2

    firth = optimize.minimize(penalised, [0, 1], method="Nelder-Mead").x
    found = ap.logistic("y ~ x", {"x": x, "y": y}, rng=0).summary()
    assert (abs(found["estimate"] - firth) < 0.25 * found["sd"]).all()


def test_a_derived_estimate_is_that_function_of_the_estimates():
    post = ap.mean("y", "f", data=table("rare", 300), by=AT % 10, rng=0)
    average = post.apply(lambda draws: draws.mean(axis=1))
    assert estimates(average).item() == pytest.approx(estimates(post).mean())
    assert estimates(post.contrast(0, 1)).item() == pytest.approx(np.subtract(*estimates(post)[:2]))


def test_a_rare_event_averaged_over_groups_is_unbiased():
    def average(seed):
        post = ap.mean("y", "f", data=table("rare", 200, seed), by=AT % 10, draws=2, rng=0)
        return estimates(post).mean()

    found = [average(seed) for seed in range(40)]
    assert abs(np.mean(found) - 0.03) < 3 * stats.sem(found)


@pytest.mark.parametrize("kind", ["yes/no", "rare", "ratings", "amounts"])
@pytest.mark.parametrize("n", [25, 300])
def test_a_mean_is_one_question_by_any_call(kind, n):
    df, options = table(kind, n), {"draws": 2000, "rng": 0}
    first, *others = (
        post.summary(0.9).iloc[0]
        for post in (
            ap.mean("y", "f", data=df, **options),
            ap.ols("y ~ 1", df, {"y": "f"}, **options),
            ap.estimate(mean, df, {"y": "f"}, **options),
        )
    )
    width = first["upper"] - first["lower"]
    for other in others:  # the difference of two ends has an error of up to 3% of the width
        assert other["estimate"] == pytest.approx(first["estimate"], abs=1e-3 * width)
        assert other["lower"] == pytest.approx(first["lower"], abs=0.1 * width)
        assert other["upper"] == pytest.approx(first["upper"], abs=0.1 * width)


@pytest.mark.parametrize(
    ("kind", "low", "high"),
    [("rare", 0, 1), ("ratings", 1, 5), ("amounts", 0, np.inf), ("shares", 0, 1)],
)
@pytest.mark.parametrize("design", [{}, {"cluster": AT // 3}, {"by": AT % 3}], ids=str)
def test_no_draw_leaves_the_labels_range(kind, low, high, design):
    df, options = table(kind, 24), {"draws": 300, "rng": 0, **design}
    for post in ap.mean("y", "f", data=df, **options), ap.estimate(mean, df, {"y": "f"}, **options):
        for draws in post.draws, post.baselines["Human only"]:
            assert low - 1e-12 <= draws.min(axis=None) < draws.max(axis=None) <= high + 1e-12


@pytest.mark.parametrize("n", [12, 150])
def test_a_correlation_and_an_f1_stay_in_their_ranges(n):
    x, noise = np.random.default_rng(3).standard_normal((2, N))
    df = pd.DataFrame({"x": x, "y": hidden(x + noise / 8, n), "f": x + noise / 9})

    def both(d, w):
        y, x = (d[name].to_numpy() for name in "yx")
        f1 = 2 * w @ ((y > 0) & (x > 0)) / (w @ (y > 0) + w @ (x > 0))
        y, x = y - w @ y, x - w @ x
        return {"r": w @ (x * y) / np.sqrt((w @ x**2) * (w @ y**2)), "F1": f1}

    draws = ap.estimate(both, df, {"y": "f"}, rng=0).draws
    assert (draws.max() <= 1 + 1e-12).all() and (draws.std() > 0).all()


@pytest.mark.parametrize("design", [{}, {"cluster": AT // 4}], ids=["rows", "clusters"])
def test_classes_add_up_to_one_in_each_draw_and_in_the_estimate(design):
    rng = np.random.default_rng(4)
    y, other = rng.choice(list("abcde"), (2, N), p=[0.6, 0.25, 0.1, 0.03, 0.02])
    df = pd.DataFrame({"y": hidden(y, 200), "f": np.where(rng.random(N) < 0.7, y, other)})

    def shares(d, w):
        return pd.Series(w).groupby(d["y"]).sum().reindex(list("abcde"), fill_value=0)

    post = ap.mean("y", "f", data=df, rng=0, **design)
    np.testing.assert_allclose(post.draws.sum(axis=1), 1)
    assert estimates(post).sum() == pytest.approx(1) and post.draws.min(axis=None) >= 0
    by_statistic = ap.estimate(shares, df, {"y": "f"}, draws=300, rng=0, **design)
    np.testing.assert_allclose(by_statistic.draws.sum(axis=1), 1)


@pytest.mark.parametrize("stray", [2000, -77_777])
@pytest.mark.parametrize("kind", ["ratings", "amounts"])
def test_a_few_stray_answers_move_nothing(kind, stray):
    df = table(kind, 100)
    clean = ap.mean("y", "f", data=df, rng=0).summary().iloc[0]
    df.loc[N - 10 :, "f"] = stray + np.arange(10)
    found = ap.mean("y", "f", data=df, rng=0).summary().iloc[0]
    assert abs(found["estimate"] - clean["estimate"]) < 0.2 * clean["sd"]
    assert found["sd"] == pytest.approx(clean["sd"], rel=0.2)


def test_amounts_that_are_all_zero_so_far_are_no_yes_no_labels():
    y = np.where((AT >= 60) & (AT % 50 == 49), 400 + AT % 199, 0)
    low, high = ap.mean(hidden(y, 60), y, rng=0).interval().iloc[0]
    assert 0 <= low < y.mean() < high


def test_a_group_whose_amounts_are_all_zero_keeps_its_doubt():
    y = np.where(AT % 8 == 1, 300 + AT % 97, 0.0)  # none on the even rows
    upper = ap.mean(hidden(y, 160), by=AT % 2, rng=0).interval()["upper"]
    assert upper[0] > 1


def test_a_steep_logistic_slope_is_not_flattened():
    def slope(seed):
        rng = np.random.default_rng(seed)
        x = rng.standard_normal(1000)
        y = 1.0 * (rng.random(1000) < expit(8 * x))
        df = {"x": x, "y": hidden(y, 100), "f": abs(y - (rng.random(1000) < 0.1))}
        return estimates(ap.logistic("y ~ x", df, {"y": "f"}, draws=2, rng=0))[1]

    found = [slope(seed) for seed in range(60)]
    assert abs(np.mean(found) - 8) < 3 * stats.sem(found)


def test_a_baseline_is_drawn_only_when_asked_for_and_is_pickled_whole():
    df = table("yes/no", 100)
    early, late = (ap.mean("y", "f", data=df, rng=0) for _ in range(2))
    expected = early.baselines["Human only"]
    df["y"] = 0.0
    pd.testing.assert_frame_equal(
        pickle.loads(pickle.dumps(late)).baselines["Human only"], expected
    )


def test_a_statistics_baseline_is_drawn_before_its_function_can_change():
    wanted = [4]
    post = ap.estimate(lambda d, w: w @ d.y.isin(wanted), table("ratings", 100), {"y": "f"}, rng=0)
    wanted[0] = 5
    assert post.baselines["Human only"].max().item() < 0.5


def test_a_learnt_score_with_few_values_gives_no_label_away_to_a_quantile():
    human, ai = [1, 2, 3, 3, 3, 4, 5] * 9 + [None] * 630, [2, 3, 4, 4, 4, 5, 5] * 99
    post = ap.quantile(human, ai, rng=0)
    assert estimates(post).item() == post.draws["median"].median() == 3


def test_shares_that_all_fell_to_zero_still_add_up_to_one():
    shares = adding_to_one(np.array([[0, 0, 0], [0, 0.2, 0.4]]), sd=np.array([1, 2, 2]))
    np.testing.assert_allclose(shares, [[0.2, 0.4, 0.4], [0, 0.4, 0.6]])
