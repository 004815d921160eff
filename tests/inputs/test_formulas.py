"""A formula is evaluated once, on all rows, and means what it says or is refused."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

import aiprior as ap
from aiprior.api import regression
from aiprior.estimands import Linear

AT = np.arange(2000)
AI = {"y": "size_ai"}


@pytest.fixture
def df(rows):
    return rows.assign(y=rows["size"].where(rows["seen"]), g=AT % 3, text=rows["stance_ai"] + "!?")


@pytest.mark.parametrize(
    ("term", "made"),
    [
        ("I(x - x.mean())", lambda d: d.x - d.x.mean()),
        ("I(x / x.max())", lambda d: d.x / d.x.max()),
        ("x.rank()", lambda d: d.x.rank()),
        ("center(x)", lambda d: d.x - d.x.mean()),
        (
            "I(x.groupby(g).transform('mean'))",
            lambda d: d.groupby("g").x.transform("mean") + 0 * d.x,
        ),
        ("x.fillna(x.median())", lambda d: d.x.fillna(d.x.median())),
        ("text.str.len()", lambda d: d.text.str.len()),
        ("I(text.str.upper().str.count('A'))", lambda d: d.text.str.count("[aA]")),
    ],
)
@pytest.mark.parametrize("ai", [AI, None])
@pytest.mark.parametrize("gaps", [False, True])
def test_an_expression_equals_a_column_made_beforehand(model, df, term, made, ai, gaps):
    if gaps:
        df["z"], df["x"] = df["z"].mask(df["x"] > 1.5), df["x"].mask(AT % 40 == 0)
    inside = model(f"y ~ {term} + z", df, ai).sample
    before = model("y ~ made + z", df.assign(made=made), ai).sample
    np.testing.assert_allclose(inside.X, before.X, atol=1e-12)
    np.testing.assert_allclose(inside.human.X, before.human.X, atol=1e-12)


@pytest.mark.parametrize(
    "formula",
    [
        "z ~ center(y)",
        "z ~ scale(y):x",
        "z ~ bs(y, df=4)",
        "z ~ poly(y, 2)",
        "z ~ I(y > y.median())",
        "z ~ y.rank()",
        "scale(y) ~ x",
    ],
)
def test_a_statistic_of_a_labelled_column_is_refused_with_the_way_to_write_it(model, df, formula):
    with pytest.raises(ValueError, match="depends on the other rows") as refusal:
        model(formula, df, AI)
    assert model(formula, df.assign(y=df["size"]), AI).sample.labelled.all()
    df["y"] = df["rating"].where(df["seen"])
    for way in re.split(", (?=y )| or ", str(refusal.value).split("as in ")[1].rstrip(".")):
        assert model(f"z ~ {way}", df, {"y": "rating_ai"}).sample.ai_terms


def test_a_function_of_one_rows_label_is_allowed(model, df):
    sample = model("np.exp(y) ~ center(x):I(y > 0) + C(y > 1)", df, AI).sample
    np.testing.assert_allclose(sample.human.y, np.exp(df["y"].dropna()))
    np.testing.assert_allclose(sample.ai[0].rows.y, np.exp(df["size_ai"]))


@pytest.mark.parametrize("positive", ["favor", None])
def test_an_outcome_inside_c_is_refused(model, df, positive):
    df["y"] = df["stance"].where(df["seen"])
    with pytest.raises(ValueError, match=r"C\(y\).*'y ~ \.\.\.'.*positive="):
        model("C(y) ~ x", df, {"y": "stance_ai"}, positive=positive)


@pytest.mark.parametrize(
    "test",
    [
        "I(y == 'yes')",
        "I(y != 'NO')",
        "y.isin(['yes'])",
        "I(y == word_)",
        "y.map({'yes': 1, 'no': 0})",
    ],
)
def test_a_comparison_meets_every_spelling(model, df, test):
    word_ = "yes"  # noqa: F841
    df["y"] = df["word"].mask(AT % 3 > 0, df["word"].str.title()).where(df["seen"])
    sample = model(f"{test} ~ x", df, {"y": df["word_ai"].str.upper()}).sample
    np.testing.assert_array_equal(sample.human.y, df["flag"][df["seen"]])
    np.testing.assert_array_equal(sample.ai[0].rows.y, df["flag_ai"])


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("y ~ x + x**2", "I(x**2)"),
        ("y ~ x + x^3", "I(x**3)"),
        ("y ~ x*x", "I(x**2)"),
        ("y ~ (x - 1)**2", "I((x-1)**2)"),
        ("y ~ np.exp(x)**2", "I(np.exp(x)**2)"),
        ("y ~ I(x^2)", "I(x**2)"),
        ("y ~ C(party.id)", "C(`party.id`)"),
        ("y ~ C(x * 2)", "must have from 1 to 500"),
        ("y ~ .", "Name the covariates"),
        ("y ~ . - x", "Name the covariates"),
        ("y ~ I(word == 'yse')", "'no', 'yes'"),
    ],
)
def test_a_slip_is_refused_with_the_spelling_that_works(model, df, formula, advice):
    df["party.id"] = df["g"]
    with pytest.raises(ValueError, match=re.escape(advice)):
        model(formula, df, AI)
    if advice.endswith(")"):
        assert len(model(f"y ~ {advice}", df, AI).coding.terms) > 1


def test_crossing_several_factors_is_no_slip(model, df):
    assert model("y ~ (x + z)**2", df, AI).coding.terms == ["Intercept", "x", "z", "x:z"]


def halved(values):
    return values / 2


def test_the_callers_names_work_through_a_wrapper(df):
    def wrapper(formula):
        return regression(Linear, "A line", formula, df, AI, draws=20, rng=0)

    shift, outside, scale = 3, df["z"].to_numpy(), 2  # noqa: F841
    post = wrapper("y ~ halved(x + shift) + outside")
    made = df.assign(a=(df["x"] + 3) / 2)
    np.testing.assert_allclose(post.draws, ap.ols("y ~ a + z", made, AI, draws=20, rng=0).draws)
    assert len(ap.ols("y ~ scale(x) + I(z / shift)", df, draws=20).draws.columns) == 3
    new = {"x": [1.0]}
    assert pickle.loads(pickle.dumps(wrapper("y ~ I(x + shift)"))).predict(new).notna().all()


@pytest.mark.parametrize("term", ["C(Q('party id'))", "C(`party id`)", "C(`party id` * 2)"])
def test_an_unseen_level_is_not_predicted(df, term):
    post = ap.ols(f"y ~ {term}", df.assign(**{"party id": df["g"]}), AI, draws=20, rng=0)
    assert post.predict({"party id": [2]}).item() == pytest.approx(post.point @ [1, 0, 1])
    with pytest.raises(ValueError, match="category not seen before"):
        post.predict({"party id": [7]})


def test_new_rows_get_the_tables_centre_or_are_refused(df):
    new = pd.DataFrame({"x": [5.0, 6.0]})
    post = ap.ols("y ~ center(x)", df, AI, draws=20, rng=0)
    level, slope = post.point
    np.testing.assert_allclose(post.predict(new), level + slope * (new.x - df.x.mean()))
    with pytest.raises(ValueError, match=r"depends on the other rows.*center\(\)"):
        ap.ols("y ~ I(x - x.mean())", df, AI, draws=20, rng=0).predict(new)


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (AT % 5 + 1, -99),
        (AT % 5 + 1, 99),
        (AT % 70 + 18, -99),
        (AT % 70 + 18, -1),
        (AT - 990, 9999),
    ],
)
def test_a_code_in_a_covariate_is_refused_unless_it_is_meant(model, df, values, code):
    df["v"] = np.where(AT % 31, values, code)
    for formula in ("y ~ v", "y ~ I(v / 10)"):
        with pytest.raises(ValueError, match=rf"'v' holds {code}.*I\(v\)"):
            model(formula, df, AI)
    np.testing.assert_array_equal(model("y ~ I(v)", df, AI).sample.X[:, 1], df["v"])


@pytest.mark.parametrize(
    "values",
    [
        [-1, 1],
        [-1, 0, 1],
        [-1, 0, 1, 2, 3],
        range(18, 100),
        range(-9, 10),
        [9, 19, 29, 99],
        [1, 50, 99],
    ],
)
def test_a_covariate_may_really_be_minus_one_or_99(model, df, values):
    df["v"] = np.resize(values, 2000)
    np.testing.assert_array_equal(model("y ~ v", df, AI).sample.X[:, 1], df["v"])


def test_a_categorical_of_numbers_is_categories(df, model):
    found = model("y ~ g", df.astype({"g": "category"}), AI)
    assert found.coding.terms == ["Intercept", "g[T.1]", "g[T.2]"]
    np.testing.assert_array_equal(found.sample.X, model("y ~ C(g)", df, AI).sample.X)


def test_another_tables_column_is_matched_by_its_rows(df, model):
    other = df.set_axis(AT[::-1])
    found = model("y ~ I(x + other.x)", other, AI)
    np.testing.assert_allclose(found.sample.X[:, 1], 2 * df["x"])
    with pytest.raises(ValueError, match="same index in different orders"):
        model("y ~ I(other.x)", other.sort_index(), AI)


@pytest.mark.parametrize("formula", ["I(word.eq(gpt)) ~ 1", "I(word == gpt) ~ I(gpt == 'Yes')"])
@pytest.mark.parametrize("ai", [None, {"word": "gpt"}])
def test_two_columns_are_compared_as_labels_are(df, model, formula, ai):
    df = df.assign(word=df["word"].where(df["seen"]), gpt=df["word_ai"].str.title() + ".")
    found = model(formula, df, ai)
    agree = (df["word"] == df["word_ai"])[df["seen"]]
    np.testing.assert_array_equal(found.sample.human.y, agree)
