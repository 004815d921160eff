"""Designs and AIs on which a plausible method is confidently wrong."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit

import aiprior as ap
from tests.priors.test_debiased import assert_covers, ends

ROWS = 1500
AT = np.arange(ROWS)
QUICK = {"draws": 300}


def hide(y, seen):
    return pd.Series(y).where(seen)


def some(rng, n, among=AT >= 0):
    return np.isin(AT, rng.choice(AT[among], n, replace=False))


def noisy(rng, y, hits=0.9, false_alarms=0.1):
    return (rng.random(ROWS) < np.where(y, hits, false_alarms)) * 1.0


@pytest.mark.parametrize("positive", ["k0", None])
def test_many_rare_classes_do_not_move_a_common_one(positive):
    shares, names = np.r_[0.6, 0.25, [0.01] * 15], np.array([f"k{k}" for k in range(17)])

    def interval(rng):
        y, other = rng.choice(names, (2, ROWS), p=shares)
        ai = np.where(rng.random(ROWS) < 0.93, y, other)
        post = ap.mean(hide(y, some(rng, 90)), ai, positive=positive, rng=rng, **QUICK)
        return post.interval(0.9).to_numpy()[0]

    assert_covers(interval, 0.6)


def test_each_of_several_classes_has_the_posterior_that_it_has_alone():
    rng = np.random.default_rng(0)
    y, other = rng.choice(list("abcd"), (2, ROWS), p=[0.5, 0.3, 0.15, 0.05])
    y, ai = hide(y, AT < 300), np.where(rng.random(ROWS) < 0.8, y, other)
    together = ap.mean(y, ai, draws=8000, rng=0)
    np.testing.assert_allclose(together.draws.sum(axis=1), 1)
    for name, (low, high) in together.interval(0.9).iterrows():
        alone = ends(ap.mean(y, ai, positive=name, draws=8000, rng=1))
        np.testing.assert_allclose([low, high], alone, atol=0.08 * (high - low))


def test_as_many_labels_in_each_ai_class():
    names = np.array(["for", "neither", "against"])

    def interval(rng):
        y = rng.choice(3, ROWS, p=[0.3, 0.1, 0.6])
        ai = np.where(rng.random(ROWS) < np.array([0.3, 0.1, 0.03])[y], 1, y)
        seen = some(rng, 50, ai == 0) | some(rng, 50, ai == 1) | some(rng, 50, ai == 2)
        y = hide(names[y], seen)
        return ends(ap.mean(y, names[ai], positive="for", strata=ai, rng=rng, **QUICK))

    assert_covers(interval, 0.3)


def test_many_ais_add_no_imaginary_rows_and_leave_human_only_alone():
    def call(rng, /, **options):
        y = rng.random(ROWS) < 0.04
        ais = np.column_stack([noisy(rng, y, 0.8, 0.05) for _ in range(12)])
        return ap.mean(hide(y * 1.0, AT < 50), ais, **options), hide(y * 1.0, AT < 50)

    assert_covers(lambda rng: ends(call(rng, rng=0, **QUICK)[0]), 0.04, widest=3)
    post, y = call(np.random.default_rng(1), rng=0)
    pd.testing.assert_frame_equal(post.baselines["Human only"], ap.mean(y, rng=0).draws)


@pytest.mark.parametrize("hits", [0.85, 0.05], ids=["good", "useless"])
def test_each_group_keeps_the_posterior_that_it_has_alone(hits):
    def call(rng, /, **options):
        y = rng.random(ROWS) < 0.04
        y, ai = hide(y * 1.0, AT < 180), noisy(rng, y, hits, 0.05)
        return ap.mean(y, ai, by=AT % 15, **options), y, ai

    post, y, ai = call(np.random.default_rng(0), rng=0)
    alone = ap.mean(y[AT % 15 == 3], ai[AT % 15 == 3], rng=1).draws["mean"]
    assert stats.ks_2samp(post.draws[3], alone).pvalue > 0.001


def test_groups_labelled_at_different_rates_are_not_taken_for_a_picked_sample():
    rng = np.random.default_rng(2)
    small = AT < 200
    y = rng.random(ROWS) < np.where(small, 0.9, 0.1)
    seen = some(rng, 80, small) | some(rng, 80, ~small)
    assert not ap.mean(hide(y * 1.0, seen), noisy(rng, y), by=small, rng=0).notes


def test_ratings_near_their_ceiling_with_eight_labels_a_group():
    rng = np.random.default_rng(3)
    chances, group = np.array([0.02, 0.03, 0.07, 0.2, 0.68]), np.arange(24_000) % 400
    y = rng.choice(5, 24_000, p=chances) + 1.0
    ai = (y + rng.normal(0, 0.7, 24_000)).round().clip(1, 5)
    post = ap.mean(hide(y, np.arange(24_000) < 3200), ai, by=group, rng=0, **QUICK)
    low, high = post.interval(0.9).to_numpy().T
    truth = chances @ np.arange(1, 6)
    assert np.mean((low <= truth) & (truth <= high)) > 0.9 - 3 * 0.015
    assert np.median(high - low) < 2 * 3.29 * y.std() / np.sqrt(8)


def test_failed_rows_that_nobody_labelled_count_only_if_chance_explains_it():
    rng = np.random.default_rng(4)
    y = rng.random(ROWS) < 0.4
    failed = rng.random(ROWS) < 0.1
    ai = hide(noisy(rng, y), ~failed)
    with pytest.raises(ValueError, match=r"(?s)'ai' is blank.*label some or drop them"):
        ap.mean(hide(y * 1.0, some(rng, 150, ~failed)), ai)
    assert ap.mean(hide(y * 1.0, some(rng, 25, ~failed)), ai, rng=0).unlabelled == ROWS - 25


def test_the_order_of_the_pool_changes_nothing():
    rng = np.random.default_rng(5)
    y = rng.random(ROWS) < 0.4
    table = pd.DataFrame({"y": hide(y * 1.0, AT < 150), "gpt": noisy(rng, y)})
    stacked = pd.concat([table[:150], table[150:].sort_values("gpt")])
    shuffled, ordered = (ap.mean("y", "gpt", data=df, rng=0) for df in (table, stacked))
    np.testing.assert_allclose(ordered.draws, shuffled.draws)


@pytest.fixture(scope="module")
def stratified():
    """As many labels from each source, though the sources differ in size and in their mean."""
    rng = np.random.default_rng(6)
    source = rng.choice(3, ROWS, p=[0.7, 0.2, 0.1])
    y = 3.0 * source + rng.standard_normal(ROWS)
    seen = some(rng, 60, source == 0) | some(rng, 60, source == 1) | some(rng, 60, source == 2)
    f = y + rng.normal(0, 2, ROWS)
    return pd.DataFrame({"y": hide(y, seen), "f": f, "source": source, "truth": y})


def test_strata_give_the_textbook_stratified_interval(stratified):
    strata = stratified.groupby("source")["y"]
    share = strata.size() / ROWS
    mean = share @ strata.mean()
    within = share**2 @ strata.sem() ** 2
    between = share @ (strata.mean() - mean) ** 2 / ROWS  # the rows are a sample too
    expected = stats.norm(mean, np.sqrt(within + between)).interval(0.9)
    found = ends(ap.mean("y", data=stratified, strata="source", draws=8000, rng=0))
    np.testing.assert_allclose(found, expected, atol=0.07 * np.diff(expected).item())


def test_a_stratum_with_no_label_is_named(stratified):
    with pytest.raises(ValueError, match="no human label where 'source' is 7"):
        ap.mean("y", data=pd.concat([stratified, pd.DataFrame({"source": [7]})]), strata="source")


def test_a_feature_that_is_nearly_the_group_gives_no_false_precision():
    """Within a group, a left-out score then only mirrors its own label."""
    rng = np.random.default_rng(7)
    group = AT % 3
    y = hide(4.0 * group + rng.standard_normal(ROWS), AT < 240)
    feature = np.where(AT == ROWS - 1, "odd", np.array(list("abc"))[group])
    for call in (ap.mean, ap.quantile):
        plain, fed = (call(y, by=group, features=f, rng=0).interval(0.9) for f in (None, feature))
        np.testing.assert_allclose(fed, plain, atol=0.2 * np.diff(plain).mean())


def test_the_heading_says_when_no_ai_was_used():
    y, ai = hide(AT % 2.0, AT < 100), AT % 2
    assert "no AI was used" in repr(ap.mean(y, rng=0)).splitlines()[0]
    assert "under Debiased" in repr(ap.mean(y, ai, rng=0)).splitlines()[0]
    assert repr(ap.mean(AT % 2, ai, rng=0)).startswith("Every row counts as labelled")


def test_ai_only_describes_the_closest_ai_in_any_order():
    rng = np.random.default_rng(8)
    y = rng.random(ROWS) < 0.3
    df = pd.DataFrame(
        {"y": hide(y * 1.0, AT < 200), "gpt": noisy(rng, y), "sure": rng.beta(9, 1, ROWS)}
    )
    one, other = (ap.mean("y", ai, data=df, rng=0) for ai in (["gpt", "sure"], ["sure", "gpt"]))
    pd.testing.assert_frame_equal(one.summary(), other.summary())
    assert one.summary()["ai_only"].item() == pytest.approx(df["gpt"].mean())
    assert "describe 'gpt'" in repr(other)


def test_plans_and_ai_only_respect_clusters():
    rng = np.random.default_rng(9)
    cluster = AT % 25
    y = rng.standard_normal(25)[cluster] + rng.standard_normal(ROWS)
    ai = y + rng.standard_normal(ROWS)
    pilot = ap.mean(hide(y, AT < 250), ai, cluster=cluster, draws=4000, rng=0)

    def student(values):
        return stats.ttest_1samp(pd.Series(values).groupby(cluster).mean(), 0).confidence_interval()

    plan = ap.labels_needed(pilot, 0.3).iloc[0]
    assert plan["labels"] == plan["human_only"] == np.inf
    assert plan["narrowest"] == pytest.approx(np.diff(student(y)).item(), rel=0.2)
    found = pilot.compare().loc[("mean", "AI only"), ["lower", "upper"]]
    np.testing.assert_allclose(found, student(ai), atol=0.05 * np.diff(student(ai)).item())


def test_plans_and_effective_labels_do_not_move_with_the_seed():
    rng = np.random.default_rng(10)
    y = rng.random(ROWS) < 0.4
    y, ai = hide(y * 1.0, AT < 300), noisy(rng, y)
    posts = [ap.mean(y, ai, rng=seed) for seed in range(8)]
    assert len({ap.labels_needed(post, 0.07)["labels"].item() for post in posts}) == 1
    odds = [post.apply(lambda draws: draws / (1 - draws)) for post in posts]
    effective = [post.summary()["effective_labels"].item() for post in posts + odds]
    assert max(effective) < 1.01 * min(effective)

    long = ap.mean(y, ai, draws=40_000, rng=0)
    ratio = long.baselines["Human only"].var().item() / long.draws.var().item()
    assert effective[0] == pytest.approx(300 * ratio, rel=0.04)


@pytest.mark.parametrize("noise", [0.5, 50])
def test_labels_of_minus_one_zero_and_one_pass_beside_any_score(noise):
    rng = np.random.default_rng(11)
    for _ in range(10):
        y = rng.integers(-1, 2, ROWS)
        score = stats.norm.cdf((y + noise * rng.standard_normal(ROWS)) / (1 + noise))
        table = ap.mean(hide(y, AT < 60), score, rng=0, **QUICK).summary()
        assert abs(table["estimate"].item()) < 4 * table["sd"].item()


def test_a_score_learnt_for_one_class_leaves_the_others_as_they_were():
    rng = np.random.default_rng(12)
    y = rng.choice(["a", "b", "c"], ROWS, p=[0.1, 0.45, 0.45])
    letters = np.where(y == "a", "X", rng.choice(["Y", "Z"], ROWS))
    post = ap.mean(hide(y, AT < 100), letters, rng=0)
    assert (post.draws.std() < 1.1 * post.baselines["Human only"].std()).all()


def test_one_value_from_a_long_tail_does_not_get_a_random_sample_refused():
    f = np.random.default_rng(13).lognormal(0, 1.5, ROWS)
    order = np.argsort(f)
    seen = np.isin(AT, order[[100, 200, 700, 800, 1000, 1100, 1300, -1]])  # none in one quintile
    assert ap.mean(hide(f + AT % 3, seen), f, rng=0).labelled == 8


def test_many_logistic_terms_are_not_carried_outwards():
    def error(rng):
        X = pd.DataFrame(rng.standard_normal((500, 40))).add_prefix("x")
        table = X.assign(y=2 * X["x0"] + rng.logistic(size=500) > 0)
        slope = ap.logistic("y ~ " + " + ".join(X), table, draws=50, rng=rng).draws["x0"]
        return (slope.mean() - 2) / slope.std()

    errors = [error(np.random.default_rng(seed)) for seed in range(40)]
    assert abs(np.mean(errors)) < 3 / np.sqrt(40)


@pytest.mark.parametrize("design", [{"strata": "s"}, {"label_prob": "p"}], ids=str)
def test_a_design_holds_when_a_covariate_is_known_only_on_the_labelled_rows(design):
    rng = np.random.default_rng(14)
    b = rng.integers(2, size=ROWS)
    df = pd.DataFrame({"y": 1 + b + rng.standard_normal(ROWS), "b": b})
    df["s"] = df["y"] + rng.standard_normal(ROWS) / 2 > 2
    seen = some(rng, 150, df["s"].to_numpy()) | some(rng, 60, ~df["s"].to_numpy())
    df["p"] = pd.Series(seen).groupby(df["s"]).transform("mean")
    expected = smf.wls("y ~ b", df[seen], weights=1 / df["p"][seen]).fit().params
    table = df.assign(y=df["y"].where(seen), b=df["b"].where(seen), f=df["y"] + 1)
    post = ap.ols("y ~ b", table, "f", rng=0, **design)
    np.testing.assert_allclose(post.point, expected)
    assert "inverse of its chance" in post.methods()

    # A labelled row that belongs to no group still counts as picked.
    means = ap.mean("y", "f", data=table, by=table["b"].where(b == 1), rng=0, **design)
    assert means.point.item() == pytest.approx(expected.sum())

    with pytest.raises(ValueError, match=r"leaves out 7.% of the rows, so it is unclear"):
        ap.ols("y ~ b", table.assign(b=df["b"].where(seen | (AT % 8 == 0))), "f", **design)


def test_strata_with_no_group_need_no_label():
    rng = np.random.default_rng(17)
    y = rng.random(ROWS) < 0.3
    df = pd.DataFrame({"f": noisy(rng, y), "g": np.where(AT < 300, AT % 2, np.nan)})
    plan = ap.choose(None, "f", 200, data=df, by="g", rng=0)
    ask = partial(ap.mean, "y", "f", by="g", strata="stratum", rng=0)
    df = df.assign(y=hide(y, plan["chosen"]), stratum=plan["stratum"])
    np.testing.assert_allclose(ask(data=df).draws, ask(data=df[:300]).draws)


def test_a_table_of_labelled_rows_alone_keeps_their_chances():
    rng = np.random.default_rng(15)
    x, noise = rng.standard_normal((2, 400))
    df = pd.DataFrame({"x": x, "z": rng.integers(2, size=400), "unit": np.arange(400) % 10})
    df["y"] = x * (1 + 2 * df["z"]) + noise
    df["p"] = np.where((df["y"] > 1) | (df["z"] == 1), 0.2, 0.02)
    fit = partial(smf.wls, data=df, weights=1 / df["p"])
    absorbed = ap.ols("y ~ x | unit", df, label_prob="p", rng=0)
    assert absorbed.point.item() == pytest.approx(fit("y ~ x + C(unit)").fit().params["x"])
    slopes = fit("y ~ x * z").fit().params
    average = slopes["x"] + slopes["x:z"] * np.average(df["z"], weights=1 / df["p"])
    effect = ap.ols("y ~ x * z", df, label_prob="p", rng=0).effects("x")
    assert effect.point.item() == pytest.approx(average)


def test_a_logistic_estimate_of_a_rare_event_in_strata_is_unbiased():
    def rate(seed):
        rng = np.random.default_rng(seed)
        y = rng.random(ROWS) < 0.02
        f = noisy(rng, y, 0.95, 0.03)
        seen = (f == 1) | some(rng, 40, f == 0)
        post = ap.logistic("y ~ 1", {"y": hide(y, seen), "f": f}, "f", strata="f", draws=2, rng=0)
        return expit(post.point.item())

    found = [rate(seed) for seed in range(60)]
    # Log odds that are unbiased give a rate that is high, by about half a row in the 30 events.
    assert abs(np.mean(found) - 0.02) < 3 * stats.sem(found) + 0.5 / ROWS


def test_answers_in_many_categories_are_learnt_without_bias():
    words = np.array([f"topic{a}{b}" for a in "abcdefghij" for b in "abcdefghijklmno"])

    def estimate(seed):
        rng = np.random.default_rng(seed)
        y = rng.random(ROWS) < 0.15
        topic = np.where(y, rng.integers(75, size=ROWS), rng.integers(50, 150, ROWS))
        return ap.mean(hide(y, AT < 200), words[topic], draws=2, rng=0).point.item() - y.mean()

    errors = [estimate(seed) for seed in range(100)]
    assert abs(np.mean(errors)) < 3 * stats.sem(errors)


def counts(rng, labels, slope, exposure=1.0):
    x = rng.standard_normal(ROWS)
    y = rng.poisson(exposure * np.exp(slope * x) * rng.gamma(2, 1 / 2, ROWS))
    f = rng.binomial(y, 0.7) + rng.poisson(0.3, ROWS)
    return pd.DataFrame({"x": x, "y": hide(y, labels > AT), "f": f, "exposure": exposure})


def test_counts_with_few_values_are_not_taken_for_ratings():
    def interval(rng):
        post = ap.poisson("y ~ x", counts(rng, 60, slope=1), "f", rng=0, **QUICK)
        return ends(post)[1]

    assert_covers(interval, 1)


def test_a_good_ai_narrows_a_rate_when_exposures_are_uneven():
    def gain(rng):
        df = counts(rng, 300, 0.4, rng.lognormal(0, 1.2, ROWS))
        variances = ap.poisson("y ~ x + offset(np.log(exposure))", df, "f", draws=2).variances
        return np.log(variances.loc["x", "human_only"] / variances.loc["x", "posterior"])

    gains = [gain(np.random.default_rng(seed)) for seed in range(30)]
    assert np.mean(gains) > 0


def test_an_uncentred_covariate_loses_none_of_the_ais_help():
    rng = np.random.default_rng(16)
    y, error = rng.standard_normal((2, ROWS))
    df = pd.DataFrame({"y": hide(y, AT < 300), "f": y + error / 2, "year": 2015 + AT % 6})
    raw, centred = (
        ap.ols("y ~ year + I(year**2)", table, "f", rng=0).summary().iloc[-1]
        for table in (df, df.assign(year=df["year"] - 2018))
    )
    assert raw["estimate"] == pytest.approx(centred["estimate"], abs=0.1 * centred["sd"])
    assert raw["effective_labels"] == pytest.approx(centred["effective_labels"], rel=0.1)
