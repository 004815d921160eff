"""`leaderboard` against statsmodels, and ranks that hold together."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

import aiprior as ap
from aiprior.results.ranks import _largest_falls, _spreads_of_falls, rank_intervals

STRENGTHS = pd.Series({"ann": 1.2, "bo": 0.3, "cy": 0.2, "di": -0.5, "Tiefighter": -1.2})


def matches(rows=4000, n=400):
    """A judge who mostly agrees with people, but too often picks cy."""
    rng, players = np.random.default_rng(0), STRENGTHS.index.to_numpy()
    first = rng.integers(5, size=rows)
    left, right = players[first], players[(first + rng.integers(1, 5, rows)) % 5]
    chance = expit(STRENGTHS[left].to_numpy() - STRENGTHS[right].to_numpy())
    luck = rng.random(rows)

    def votes(chance):
        return np.select([luck < chance - 0.05, luck > chance + 0.05], ["left", "right"], "tie")

    favour = 0.2 * ((left == "cy") * 1.0 - (right == "cy"))
    judge = votes(chance + favour + 0.05 * rng.normal(size=rows))
    table = pd.DataFrame({"left": left, "right": right, "human": votes(chance), "judge": judge})
    return table.assign(human=table["human"][:n])


def run(table, ai="judge", draws=400, **options):
    between = ("left", "right")
    return ap.leaderboard("human", ai, data=table, between=between, draws=draws, rng=0, **options)


def by_name(table, name):
    is_left, is_right = table[name] == "left", table[name] == "right"
    return table[name].mask(is_left, table["left"]).mask(is_right, table["right"])


def test_with_every_row_labelled_it_agrees_with_statsmodels():
    table = matches(n=4000)
    X = pd.get_dummies(table["left"], dtype=float) - pd.get_dummies(table["right"], dtype=float)
    y = table["human"].map({"left": 1, "tie": 0.5, "right": 0})
    fit = sm.GLM(y, X.iloc[:, 1:], sm.families.Binomial()).fit(cov_type="HC0")
    centring = (np.eye(5) - 1 / 5)[:, 1:]
    post = run(table, draws=2000)
    found = post.summary().loc[X.columns]
    np.testing.assert_allclose(found["human_only"], centring @ fit.params, atol=1e-6)
    np.testing.assert_allclose(found["estimate"], centring @ fit.params, atol=0.01)
    variance = np.diag(centring @ fit.cov_params().to_numpy() @ centring.T)
    np.testing.assert_allclose(found["sd"], np.sqrt(variance), rtol=0.07)
    np.testing.assert_allclose(post.draws.sum(axis=1), 0, atol=1e-12)


def test_the_judge_narrows_the_intervals_and_lends_no_bias():
    found = run(matches()).summary().loc[STRENGTHS.index]
    assert (abs(found["estimate"] - STRENGTHS) < 3 * found["sd"]).all()
    assert found["effective_labels"].mean() > 2 * 400
    assert found["ai_bias"].idxmax() == "cy"
    assert found.loc["cy", "ai_bias"] > 4 * found.loc["cy", "sd"]


def test_a_label_may_name_the_player_or_the_column_and_a_tie_may_have_a_reason():
    table = matches()
    named = table.assign(human=by_name(table, "human"), judge=by_name(table, "judge").str.upper())
    named.loc[::2, "human"] = named["human"][::2].replace("tie", "Tie (both bad)")
    pd.testing.assert_frame_equal(run(named).draws, run(table).draws)


def test_numbered_players():
    table, numbers = matches(), {name: j for j, name in enumerate(sorted(STRENGTHS.index))}
    table = table[(table["human"] != "tie") & (table["judge"] != "tie")]
    named = table.assign(human=by_name(table, "human"), judge=by_name(table, "judge"))
    found = run(named.apply(lambda column: column.map(numbers))).fits
    np.testing.assert_allclose(found, run(table).fits[list(numbers)], atol=1e-6)


@pytest.mark.parametrize("ai", ["other_words", "failing", "chance", ["noise", "judge"]])
def test_judges_as_they_come(ai):
    table = matches()
    table["other_words"] = table["judge"].map({"left": "[[A]]", "right": "[[B]]", "tie": "[[C]]"})
    table["failing"] = table["judge"].mask(table.index % 20 == 0, "error: timeout")
    table["chance"] = table["judge"].map({"left": 0.9, "right": 0.1, "tie": 0.5})
    table["noise"] = np.random.default_rng(1).choice(["left", "right"], len(table))
    found, clean = run(table, ai).summary(), run(table).summary()
    assert (abs(found["estimate"] - clean["estimate"]) < clean["sd"]).all()
    assert (found["effective_labels"] > 0.75 * clean["effective_labels"]).all()


def test_a_player_who_always_wins_comes_first():
    table = matches()
    for name in ("human", "judge"):
        for side in ("left", "right"):
            table.loc[(table[side] == "di") & table[name].notna(), name] = side
    post = run(table)
    assert np.isfinite(post.draws).all(axis=None)
    assert post.ranks().loc["di"].tolist() == [1, 1]
    plt.close(post.plot())


@pytest.mark.parametrize("prior", [ap.DirichletProcess(1), ap.Catalytic(1), ap.Gibbs(1)])
def test_the_papers_priors_with_no_weight_give_the_human_answer(prior):
    post = run(matches(), prior=prior)
    found = post.summary()
    assert (abs(found["estimate"] - found["human_only"]) < 0.4 * found["sd"]).all()
    np.testing.assert_allclose(found["sd"], post.baselines["Human only"].std(), rtol=0.25)


def test_copies_in_a_cluster_and_rows_of_no_weight_add_nothing():
    table = matches().assign(voter=range(4000), weight=1)
    padded = pd.concat([table, table, table[:50].assign(weight=0)], ignore_index=True)
    found = run(padded, cluster="voter", weights="weight", draws=1000).summary()
    np.testing.assert_allclose(found["sd"], run(table, draws=1000).summary()["sd"], rtol=0.15)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.assign(human=d.human.mask((d.left == "di") | (d.right == "di"))), "'di' to"),
        (lambda d: d.assign(human=d.human.replace("tie", "draw")), "holds 'draw' for a match"),
        (lambda d: d.assign(human=d.human.replace("tie", "Tiefighter")), "holds 'Tiefighter'"),
        (lambda d: d.assign(left=d.left.mask(d.index == 3)), "names no player on 1 of"),
        (lambda d: d.replace("cy", "left"), "could mean either"),
    ],
)
def test_refusals_name_the_cause(change, message):
    with pytest.raises(ValueError, match=message):
        run(change(matches()))


def test_the_plot_lists_the_players_best_first_with_their_ranks():
    post = run(matches().replace("ann", r"$\ann$"))
    figure = post.apply(lambda draws: 1000 + 400 * draws).plot()
    figure.canvas.draw()
    ax = figure.axes[0]
    order = post.summary()["estimate"].sort_values(ascending=False).index
    assert [label.get_text() for label in ax.get_yticklabels()] == list(order)
    assert ax.child_axes[0].get_yticklabels()[0].get_text() == "1"
    plt.close(figure)


def test_the_plot_shows_every_baseline():
    post = run(matches(), prior=ap.Catalytic(20))
    figure = post.plot()
    shown = [text.get_text() for text in figure.legends[0].texts]
    assert shown == ["Catalytic", "Human only", "AI only", "Prior only"]
    plt.close(figure)


def test_ranks_hold_together_even_when_the_terms_are_all_but_tied():
    """The hardest case, where they should hold no more often than they promise."""
    rng, sd, truth = np.random.default_rng(0), np.linspace(1, 3, 8), np.arange(1, 9)
    errors = sd * rng.standard_normal((2000, 8))

    def holds(centre):
        ranks = rank_intervals(pd.DataFrame(centre + errors), 0.8)
        return (ranks["best"] == 1).all() and (ranks["worst"] == 8).all(), ranks

    found = [holds(sd * rng.standard_normal(8) - 1e-9 * truth) for _ in range(400)]
    assert np.mean([none_apart for none_apart, _ in found]) == pytest.approx(0.8, abs=0.065)
    assert np.mean([((r["best"] <= truth) & (truth <= r["worst"])).all() for _, r in found]) > 0.8


@pytest.mark.parametrize("shared", [0, 3])
def test_the_largest_fall_is_that_of_a_search_through_all_pairs(shared):
    rng = np.random.default_rng(0)
    values = rng.gamma(rng.uniform(0.5, 9, 60), size=(500, 60)) * rng.choice([-1, 0, 1, 5], 60)
    values += shared * rng.standard_normal((500, 3))[:, np.arange(60) % 3]
    errors = values - np.median(values, axis=0)
    sd = _spreads_of_falls(errors)
    falls = (errors[:, None, :] - errors[:, :, None]) / np.where(sd > 1e-6, sd, np.inf)
    np.testing.assert_allclose(_largest_falls(errors, sd), falls.max(axis=(1, 2)), rtol=1e-4)


def test_ranks_use_the_terms_dependence_and_pass_over_the_unbounded():
    shared = np.random.default_rng(0).normal(size=(500, 1)) * 10
    draws = pd.DataFrame(shared + np.array([0, 1, 1, 2]), columns=list("abcd"))
    draws["e"] = np.where(draws.index == 0, np.inf, 100)
    expected = {"best": [4, 2, 2, 1, 1], "worst": [5, 4, 4, 2, 5]}
    assert rank_intervals(draws, 0.9).to_dict("list") == expected


def test_a_judges_zeros_and_ones_are_results_even_if_two_players_have_those_numbers():
    rng = np.random.default_rng(0)
    first = rng.integers(3, size=600)
    second, wins = (first + rng.integers(1, 3, 600)) % 3, rng.integers(2, size=600)
    human = pd.Series(np.where(wins, "a", "b")).where(np.arange(600) < 150)
    df = pd.DataFrame({"a": first, "b": second, "judge": wins, "human": human})
    zero, ten = (
        ap.leaderboard("human", "judge", data=table, between=("a", "b"), draws=50, rng=0).fits
        for table in (df, df.assign(a=first + 10, b=second + 10))
    )
    np.testing.assert_allclose(zero.loc["AI only"], ten.loc["AI only"].dropna())
