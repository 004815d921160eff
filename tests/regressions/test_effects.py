"""Average marginal effects and predictions, against statsmodels and against calculus."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

import aiprior as ap


def test_with_every_label_effects_and_predictions_are_statsmodels(full):
    post = ap.logistic("yes ~ x + flag", full, rng=0)
    fit = smf.logit("yes ~ x + flag", full).fit(disp=False, cov_type="HC0")
    margins, effects = fit.get_margeff(dummy=True), post.effects().summary()
    np.testing.assert_allclose(effects["human_only"], margins.margeff, atol=1e-7)
    np.testing.assert_allclose(effects["sd"], margins.margeff_se, rtol=0.07)
    new = full[5:9]
    theirs = fit.get_prediction(new).summary_frame(alpha=0.1).drop(columns="se")
    ours = post.predict(new, level=0.9)
    assert ours.columns.tolist() == ["estimate", "lower", "upper"]
    assert ours.index.equals(new.index)
    np.testing.assert_allclose(ours, theirs, atol=0.003)


def test_interactions_transformations_categories_and_weights_follow(few):
    formula = "yes ~ x * C(party, Treatment('R')) + I(x**2) + np.log(words)"
    post = ap.logistic(formula, few, {"yes": "yes_ai"}, weights="w", draws=400, rng=0)
    effects = post.effects()
    assert list(effects.draws) == ["x", "party[T.D]", "party[T.I]", "words"]
    assert effects.tidy()["change"].tolist() == ["slope", "R to D", "R to I", "slope"]

    x, words, share = (each.to_numpy() for each in (few.x, few.words, few.w / few.w.sum()))

    def by_hand(b):
        const, slope, d, i, square, log, xd, xi = b.to_numpy().T[..., None]

        def chance(left, independent):
            rest = const + square * x**2 + log * np.log(words)
            return expit(
                rest + d * left + i * independent + (slope + xd * left + xi * independent) * x
            )

        left, independent = (few.party == "D").to_numpy(), (few.party == "I").to_numpy()
        density = chance(left, independent) * (1 - chance(left, independent))
        by_row = [
            density * (slope + 2 * square * x + xd * left + xi * independent),
            chance(1, 0) - chance(0, 0),
            chance(0, 1) - chance(0, 0),
            density * log / words,
        ]
        return np.column_stack([each @ share for each in by_row])

    np.testing.assert_allclose(effects.fits, by_hand(post.fits), rtol=1e-5)
    for ours, draws in [
        (effects.draws, post.draws),
        *zip(effects.baselines.values(), post.baselines.values(), strict=True),
    ]:
        exact = by_hand(draws)
        # What is left is the doubt about the rows, the same in every method.
        doubt = effects.draws.to_numpy() - by_hand(post.draws)
        assert (np.std(ours - exact - doubt, axis=0) < 0.03 * exact.std(axis=0)).all()
        assert (abs(np.mean(ours - exact, axis=0)) < 0.1 * exact.std(axis=0)).all()


@pytest.mark.parametrize("cluster", [None, "band"])
def test_the_rows_own_sampling_error_counts(full, cluster):
    df = full.assign(band=full["x"].rank() // 30)
    post = ap.ols("size ~ x * flag + I(x**2) + np.log(words)", df, cluster=cluster, rng=0)
    b = post.draws
    given_the_rows = b["x"] + b["x:flag"] * df["flag"].mean() + 2 * b["I(x ** 2)"] * df["x"].mean()
    slopes = df["flag"] + 2 * df["x"]
    totals = (slopes - slopes.mean()).groupby(df["band"] if cluster else df.index).sum()
    from_the_rows = np.sum(totals**2) / len(df) ** 2
    assert from_the_rows > 9 * given_the_rows.var()
    variance = post.effects("x").draws["x"].var()
    assert variance == pytest.approx(given_the_rows.var() + from_the_rows, rel=0.12)


def test_an_ai_labelled_covariate_is_averaged_by_its_human_labels(few):
    df = few.assign(flag=few["flag"].where(few.index < 400))
    ai = {"size": "size_ai", "flag": "flag_ai"}
    post = ap.ols("size ~ x * flag + I(x**2) + np.log(words)", df, ai, draws=200, rng=0)
    b = post.fits.loc["Human only"]
    expected = (b["x"] + b["x:flag"] * df["flag"] + 2 * b["I(x ** 2)"] * df["x"]).mean()
    assert post.effects("x").fits.loc["Human only"].item() == pytest.approx(expected)


def test_splines_have_slopes_to_their_ends_and_steps_have_none(few):
    formula = "count ~ bs(x, df=4) + I(author > 50) + I(w // 1) + offset(np.log(words))"
    post = ap.poisson(formula, few, draws=50, rng=0)
    effects = pickle.loads(pickle.dumps(post)).effects()
    assert list(effects.draws) == ["x"]
    assert "'author', 'w' has no slope" in effects.notes[-1]
    with pytest.raises(ValueError, match="'author' has no slope"):
        post.effects("author")
    with pytest.raises(ValueError, match="no variable 'words'"):
        post.effects("words")
    with pytest.raises(ValueError, match="effects needs the posterior of a regression"):
        effects.effects()


def test_each_class_gets_an_interval(few):
    post = ap.multinomial("stance ~ party", few, {"stance": "stance_ai"}, draws=200, rng=0)
    new = pd.DataFrame({"party": ["R", "D"]}, index=["r", "d"])
    table = post.predict(new, 0.5)
    np.testing.assert_allclose(table["estimate"], post.predict(new).stack())
    odds = np.exp(post.draws[["for: Intercept", "none: Intercept"]])
    against = 1 / (1 + odds.sum(axis=1))
    np.testing.assert_allclose(table.loc["d", "against"][1:], against.quantile([0.25, 0.75]))


def test_editing_the_table_after_the_fit_changes_no_effect():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=300)})
    table["y"] = table["x"] > rng.logistic(size=300)
    post = ap.logistic("y ~ x", table, draws=50, rng=0)
    before = post.effects().draws
    table.loc[:, "x"] = 10 * table["x"] + 50
    pd.testing.assert_frame_equal(post.effects().draws, before)


def test_an_effect_counts_every_coders_vote_on_a_covariate():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"z": rng.normal(size=400), "ai": 1.0 * (rng.random(400) < 0.5)})
    table["y"] = table["z"] * (1 + 2 * table["ai"]) + rng.normal(size=400)
    table["ann"] = (table["ai"] * (rng.random(400) < 0.6))[:200]
    table["bo"] = table["ai"][50:200]
    post = ap.ols("y ~ b * z", table, {"b": "ai"}, coders={"b": ["ann", "bo"]}, draws=50, rng=0)
    slopes = pd.Series(post.point, post.draws.columns)
    share = table[["ann", "bo"]].mean(axis=1).mean()
    assert post.effects("z").point.item() == pytest.approx(slopes["z"] + share * slopes["b:z"])


def test_a_prediction_from_a_few_clusters_is_the_estimates_own():
    rng, cluster = np.random.default_rng(0), np.arange(200) // 50
    table = pd.DataFrame({"x": rng.normal(size=200) + cluster, "y": rng.poisson(1 + cluster)})
    post = ap.poisson("y ~ x", table, cluster=cluster, rng=0)
    assert post.predict({"x": [5]}).item() == pytest.approx(np.exp(post.point @ [1, 5]))


def test_a_variable_that_the_fixed_effects_absorb_has_no_effect(few):
    df = few.assign(treated=few["author"] % 2)
    post = ap.ols("size ~ x + x:treated | author", df, {"size": "size_ai"}, draws=50, rng=0)
    assert list(post.effects().draws) == ["x"]
    with pytest.raises(ValueError, match=r"'treated' has no slope.*absorbed"):
        post.effects("treated")
    df["age"] = df["author"] + df["flag"]  # as the year less the year of birth
    post = ap.ols("size ~ x + I(age**2) | author + flag", df, {"size": "size_ai"}, draws=50, rng=0)
    assert list(post.effects().draws) == ["x"]


@pytest.mark.parametrize("term", ["I(words // 100)", "I(words % 100)", "np.trunc(words / 9)"])
def test_whole_division_is_a_step(few, term):
    with pytest.raises(ValueError, match="'words' has no slope"):
        ap.ols(f"size ~ {term}", few, {"size": "size_ai"}, draws=50, rng=0).effects()
