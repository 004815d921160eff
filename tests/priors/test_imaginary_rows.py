"""The papers' priors, where groups, weights, coders and a base of one's own meet."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import aiprior as ap


@pytest.fixture
def df():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=400), "state": ["big", "small"] * 200})
    y = table["x"] + rng.normal(size=400)
    table = table.assign(y=y[:120], f=y + 2, yes=1.0 * (y[:120] > 1), yes_ai=1.0 * (y > 0.8))
    return table.assign(w=np.where(table["state"] == "big", 50, 1), y2=y[:120], y3=y[:120])


@pytest.mark.parametrize("kind", [ap.DirichletProcess, ap.Gibbs])
@pytest.mark.parametrize(("y", "ai"), [("y", "f"), ("yes", "yes_ai")])
@pytest.mark.parametrize("has_table", [False, True])
def test_a_groups_overall_weight_changes_nothing(df, kind, y, ai, has_table):
    prior = kind(10, base=df[[ai]] if has_table else "pool")
    plain, weighted = (
        ap.mean(y, ai, data=df, by="state", weights=w, prior=prior, draws=50, rng=0)
        for w in (None, "w")
    )
    np.testing.assert_allclose(weighted.draws, plain.draws, rtol=1e-8)


def test_coders_who_agree_leave_the_concentration_alone(df):
    prior = ap.DirichletProcess(120, base="labelled")
    one, three = (
        ap.quantile(y, "f", data=df, prior=prior, rng=0) for y in ("y", ["y", "y2", "y3"])
    )
    assert one.details["centre"].item() == three.details["centre"].item()
    assert one.details["centre"].item() > df["y"].median() + 0.5


def test_row_weights_follow_a_tables_rows_into_their_groups(df):
    base, kept = df[["f", "state"]], df["x"] > 0

    def fit(**prior):
        return ap.mean("y", "f", data=df, by="state", prior=ap.Power(**prior), rng=0).draws

    np.testing.assert_allclose(fit(base=base, row_weights=1.0 * kept), fit(base=base[kept]))
    with pytest.raises(ValueError, match="needs base to be a table"):
        fit(row_weights=np.ones(280))
    with pytest.raises(ValueError, match="have the by= column"):
        fit(base=lambda size, rng: base.sample(size, random_state=rng))


def test_an_imaginary_label_off_the_scale_is_refused():
    counts, prior = [0, 1, 0] * 10, ap.Power(base=pd.DataFrame({"y": [0, 1, 2, 3, 5, 1] * 5}))
    with pytest.raises(ValueError, match=r"imaginary one is 2.*scale="):
        ap.mean(counts, prior=prior)
    with pytest.raises(ValueError, match=r"5 is outside scale=\(0, 4\)"):
        ap.mean(counts, scale=(0, 4), prior=prior)
    draws = ap.mean(counts, scale=(0, None), prior=prior, rng=0).draws["mean"]
    assert draws.mean() == pytest.approx((10 + 60) / 60, abs=4 * draws.sem())


def test_gibbs_learns_the_same_rate_from_two_players_as_from_their_log_odds(df):
    votes = df.assign(a="ann", b="bo", winner=df["yes"].map({1: "a", 0: "b"}))
    options = {"prior": ap.Gibbs(0), "draws": 50, "rng": 0}
    board = ap.leaderboard("winner", data=votes, between=("a", "b"), **options)
    odds = ap.logistic("yes ~ 1", df, **options)
    assert board.details["learning_rate"] == pytest.approx(odds.details["learning_rate"])


def test_overdispersed_counts_conflict_with_a_wrong_ai_alone():
    def conflicts(seed, factor):
        rng = np.random.default_rng(seed)
        f = rng.negative_binomial(1, 1 / 11, 1100)
        table = pd.DataFrame({"f": factor * f}).assign(y=pd.Series(f[:100]))
        post = ap.poisson("y ~ 1", table, "f", prior=ap.DirichletProcess(100), draws=2, rng=0)
        return post.details["conflict"]

    assert sum(conflicts(seed, 1) for seed in range(30)) <= stats.binom(30, 1 / 20).ppf(0.99)
    assert conflicts(0, 3)


def test_the_prior_alone_includes_the_working_prior():
    prior = ap.Catalytic(5, base=pd.DataFrame({"y": [1, 0, 0, 0, 0]}), working=stats.beta(30, 10))
    shown = ap.mean([1, 0] * 15, prior=prior, rng=0).compare().loc["mean", "Prior only"]
    exact = stats.beta(31, 14)
    np.testing.assert_allclose(shown, exact.ppf([0.5, 0.025, 0.975]), atol=0.25 * exact.std())


def test_under_auto_the_prior_alone_takes_no_noise_from_the_imaginary_rows(df):
    def sd(noise):
        base = df[["x"]].assign(y=df["x"] + noise * (-1.0) ** df.index)
        post = ap.ols("y ~ x", df, prior=ap.Power("auto", base=base), rng=0)
        return post.baselines["Prior only"]["x"].std()

    assert sd(0) == pytest.approx(sd(5), rel=0.01)


def test_the_methods_name_a_donor(df):
    prior = ap.Catalytic(10, donor=["Intercept"])
    text = ap.ols("y ~ x", df, "f", prior=prior, draws=50, rng=0).methods()
    assert "made from rows that a simpler regression labelled" in text


@pytest.mark.parametrize(
    ("call", "formula", "belief", "term"),
    [
        (ap.ols, "y ~ C(state)", "state[Small vs Big]", "C(state)[T.small]"),
        (ap.ols, "y ~ C(state, contr.treatment('small'))", "state[big vs small]", None),
        (ap.multinomial, "yes ~ state", "1: state[small vs big]", "1: state[T.small]"),
    ],
)
def test_a_comparison_finds_its_term(df, call, formula, belief, term):
    prior = ap.Stated(pd.DataFrame({"mean": 3, "sd": 0.001}, [belief]), strength=1)
    draws = call(formula, df, prior=prior, draws=50, rng=0).draws
    np.testing.assert_allclose(draws[term or draws.columns[-1]], 3, atol=0.01)


def test_a_comparison_is_not_taken_for_another_columns(df):
    table = df.assign(home_state=np.resize(["medium", "medium", "small"], len(df)))
    prior = ap.Stated(pd.DataFrame({"mean": 3, "sd": 1}, ["home_state[small vs big]"]))
    with pytest.raises(ValueError, match="reference level"):
        ap.ols("y ~ state + home_state", table, prior=prior)


def test_the_chance_of_no_is_not_taken_for_a_second_ai(df):
    chance = 0.1 + 0.8 * df["yes_ai"]
    table = pd.DataFrame({"yes": chance, "no": 1 - chance})
    with pytest.raises(ValueError, match="can't use 'no'"):
        ap.mean(df["yes"], table, prior=ap.Power(10))
    both, one = (ap.mean(df["yes"], ai, rng=0).summary() for ai in (table, chance))
    np.testing.assert_allclose(both[["estimate", "ai_only"]], one[["estimate", "ai_only"]])


def test_a_base_names_its_groups_in_a_column_or_its_index(df):
    def draws(base):
        return ap.mean("y", data=df, by="state", prior=ap.Catalytic(50, base=base), rng=0).draws

    base = df[["state", "f"]].rename(columns={"f": "y"})
    pd.testing.assert_frame_equal(draws(base.set_index("state")), draws(base))
    with pytest.raises(ValueError, match="has no column 'state'"):
        draws(base.rename(columns={"state": "region"}))


def test_a_bases_rows_keep_their_weights(df):
    df["w"] = np.exp(df["x"])
    pool, table = (
        ap.mean("y", "f", data=df, weights="w", prior=ap.DirichletProcess(1e4, base=base), draws=2)
        for base in ("pool", df.loc[120:, ["f", "w"]])
    )
    assert table.details["centre"].item() == pytest.approx(pool.details["centre"].item(), abs=0.01)


def test_a_bases_slips_are_refused(df):
    base = df[["x", "f"]].rename(columns={"f": "y"})
    with pytest.raises(ValueError, match="same index in different orders"):
        ap.ols("y ~ x", df, prior=ap.Power(base=base[::-1], row_weights=df["w"]))
    base.loc[:3, "x"] = -999
    with pytest.raises(ValueError, match="holds -999"):
        ap.ols("y ~ x", df, prior=ap.Power(base=base))


def test_a_belief_names_its_group_in_any_spelling(df):
    def draws(name):
        beliefs = pd.DataFrame({"mean": [5.0], "sd": [0.1]}, [name])
        return ap.mean("y", data=df, by="state", prior=ap.Stated(beliefs, 1), rng=0).draws

    pd.testing.assert_frame_equal(draws("Big"), draws("big"))
