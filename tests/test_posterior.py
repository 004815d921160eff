import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import aiprior as ap


@pytest.fixture(scope="module")
def df():
    rng = np.random.default_rng(0)
    topic = rng.choice(["<b>art</b>", r"$\frac$"], 6000)
    truth = rng.random(6000) < np.where(topic == "<b>art</b>", 0.3, 0.6)
    ai = truth | (rng.random(6000) < 0.2)
    y = np.where(np.arange(6000) < 300, truth, np.nan)
    return pd.DataFrame({"y": y, "ai": ai, "topic": topic, "truth": truth})


@pytest.fixture(scope="module")
def post(df):
    return ap.mean("y", "ai", data=df, by="topic", rng=0)


def test_summary_holds_the_plain_answers_and_survives_a_csv(df, post):
    table, means = post.summary(), df.groupby("topic")[["y", "ai"]].mean()
    np.testing.assert_allclose(table[["human_only", "ai_only"]], means)
    np.testing.assert_allclose(table["ai_bias"], means["ai"] - table["estimate"])
    assert type(table) is pd.DataFrame
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(table.to_csv()), index_col=0), table)


def test_effective_labels_is_what_the_precision_would_cost(post):
    table = post.summary()
    cost = table["human_only"] * (1 - table["human_only"]) / table["sd"] ** 2
    np.testing.assert_allclose(table["effective_labels"], cost, rtol=0.15)


def test_contrast_and_apply_transform_the_draws_and_the_baselines(post):
    a, b = post.draws
    difference = post.contrast(a, b)
    np.testing.assert_array_equal(difference.draws.iloc[:, 0], post.draws[a] - post.draws[b])
    row, terms = difference.summary().iloc[0], post.summary()
    assert row["prob_positive"] == (post.draws[a] > post.draws[b]).mean()
    assert row["ai_only"] == pytest.approx(terms["ai_only"][a] - terms["ai_only"][b])
    np.testing.assert_allclose(post.apply(np.log).interval(), np.log(post.interval()), rtol=1e-4)


def test_misuse_is_refused_with_its_cause(post):
    with pytest.raises(ValueError, match="no term 'music'"):
        post.contrast("music", "<b>art</b>")
    with pytest.raises(ValueError, match="a value for each of the 2,000 draws"):
        post.apply(lambda draws: draws.mean())
    with pytest.raises(ValueError, match="level must lie between 0 and 1"):
        post.interval(95)
    with pytest.raises(ValueError, match="predict needs"):
        post.predict({"x": [1]})


@pytest.mark.parametrize("prior", [None, ap.DirichletProcess(5)], ids=str)
def test_predict_uses_the_defaults_estimates_and_any_other_priors_draws(df, prior):
    post = ap.logistic("y ~ topic", df, ai={"y": "ai"}, prior=prior, rng=0)
    thetas = post.draws if prior else post.summary()[["estimate"]].T
    new = pd.DataFrame({"topic": ["<B>art</b> ", r"$\frac$"]}, index=[5, 9])
    logits = np.column_stack([thetas.sum(axis=1), thetas["Intercept"]])
    expected = pd.Series((1 / (1 + np.exp(-logits))).mean(axis=0), [5, 9], name="predicted")
    pd.testing.assert_series_equal(post.predict(new), expected)
    with pytest.raises(ValueError, match="not seen before: 'music'"):
        post.predict({"topic": ["music"]})


def test_users_text_stays_text_in_a_page(post):
    assert "<b>" not in post._repr_html_()
    assert "<b>art</b>" in repr(post)


def test_an_unbounded_interval_prints_and_plots():
    post = ap.quantile([1.0, 2.0, 3.0], q=0.9, rng=0)
    assert "inf]" in repr(post)
    plt.close(post.plot())


def test_a_plan_from_a_pilot_reaches_the_wanted_width(df):
    plan = ap.labels_needed(ap.mean("y", "ai", data=df, rng=0), width=0.04).iloc[0]
    y = df["truth"].astype(float).where(df.index < plan["labels"])
    assert np.diff(ap.mean(y, df["ai"], rng=0).interval()).item() == pytest.approx(0.04, rel=0.12)
    variance = df["truth"].var()
    assert plan["human_only"] == pytest.approx(variance * (2 * 1.96 / 0.04) ** 2, rel=0.15)
    assert plan["narrowest"] == pytest.approx(2 * 1.96 * np.sqrt(variance / 6000), rel=0.08)


def test_a_plan_says_when_these_rows_cannot_give_the_width(df, post):
    assert np.isinf(ap.labels_needed(post, width=0.01)["labels"]).all()
    with pytest.raises(ValueError, match="default prior"):
        ap.labels_needed(ap.mean("y", "ai", data=df, prior=ap.DirichletProcess(9)), 0.1)
