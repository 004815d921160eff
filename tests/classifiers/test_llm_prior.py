import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.special import gammaln, softmax
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.multiclass import type_of_target

import aiprior as ap
from aiprior.classifiers.gouk_gao import evidence
from benchmarks.llm_prior import pymc_model

CLASSES = ["high", "low", "mid"]


def world(size, seed):
    """Rows, and the true probabilities of their classes."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"age": rng.integers(20, 80, size) * 1.0, "dose": rng.normal(5, 2, size)})
    score = (X["age"] - 50) / 10 + (X["dose"] - 5) / 4
    return X, pd.DataFrame(softmax(np.outer(score, [1, -1, 0]), axis=1), columns=CLASSES)


def labelled(size, seed):
    X, p = world(size, seed)
    rng = np.random.default_rng(seed + 1)
    return X, pd.Series([rng.choice(CLASSES, p=row) for row in p.to_numpy()])


FEATURES, TRUTH = world(12, 0)
KNOWLEDGE = ap.Knowledge(FEATURES, (10 * TRUTH + 0.5) / 11.5)
X, y = labelled(10, 1)
NEW, NEW_Y = labelled(60, 3)


def model(knowledge=KNOWLEDGE, delta=1, draws=500, **settings):
    return ap.LLMPriorClassifier(knowledge, delta, draws=draws, random_state=0, **settings)


@pytest.fixture(scope="module")
def clean():
    return model().fit(X, y).predict_proba(NEW)


# It is the paper's posterior.


def standardised(table, by):
    return np.column_stack([np.ones(len(table)), (table - by.mean()) / by.std(ddof=0)])


FEW = X[:4]  # with more labels, too few of the brute force's draws would carry weight


@pytest.fixture(scope="module")
def brute_force():
    """Importance sampling from the normal prior: by δ, the evidence and the two predictives."""
    theta = np.random.default_rng(0).standard_normal((200_000, 3, 3))
    real, imagined, new = (
        softmax(theta @ standardised(table, by).T, axis=1)
        for table, by in [(FEW, FEW), (FEATURES, FEATURES), (NEW[:8], FEW)]
    )
    likelihood = real[:, pd.Index(CLASSES).get_indexer(y[:4]), range(4)].prod(axis=1)
    found = {}
    for delta in (0, 0.5, 2):
        a = 0.5 + delta * imagined
        prior = softmax((a * np.log(KNOWLEDGE.probabilities.to_numpy().T) - gammaln(a)).sum((1, 2)))
        predictives = [np.average(new, 0, weights).T for weights in (prior, prior * likelihood)]
        found[delta] = prior @ likelihood, *predictives
    return found


def test_posterior_and_weights_match_brute_force(brute_force):
    fitted = model(delta=[0, 0.5, 2], draws=8000).fit(FEW, y[:4])
    marginal, _, posterior = map(np.array, zip(*brute_force.values(), strict=True))
    np.testing.assert_allclose(fitted.delta_weights_, marginal / marginal.sum(), atol=0.02)
    by_delta = list(fitted.predict_proba_by_delta(NEW[:8]).values())
    np.testing.assert_allclose(by_delta, posterior, atol=0.02)
    mixed = np.average(posterior, 0, marginal)
    np.testing.assert_allclose(fitted.predict_proba(NEW[:8]), mixed, atol=0.015)
    # With the prior switched off, every δ would give the answer of δ = 0, and fail by far.
    assert all(np.abs(by_delta[0] - trusting).max() > 10 * 0.02 for trusting in posterior[1:])


def test_prior_alone_matches_brute_force(brute_force):
    prior = model(delta=[0, 2], draws=8000).fit_prior(FEW)
    assert prior.delta_weights_.tolist() == [0.5, 0.5]
    mixed = (brute_force[0][1] + brute_force[2][1]) / 2
    np.testing.assert_allclose(prior.predict_proba(NEW[:8]), mixed, atol=0.015)


def test_samples_the_density_that_pymc_does(monkeypatch):
    """The benchmark compares the draws too, which takes minutes of compiling and sampling."""
    pytest.importorskip("pymc")
    sampled, fit = [], evidence.fit
    monkeypatch.setattr(evidence, "fit", lambda m, *rest: sampled.append(m) or fit(m, *rest))
    model(delta=2).fit(X, y)
    logp = pymc_model(X, y, KNOWLEDGE, 2).compile_logp(mode="FAST_COMPILE")
    theta = np.random.default_rng(0).standard_normal((5, 3, 3))
    theirs = [logp({"alpha": point[:, 0], "beta": point[:, 1:].T}) for point in theta]
    assert np.ptp(sampled[0].log_density(theta.reshape(5, 9))[0] - theirs) < 1e-8


def test_without_labels_or_trust_the_coefficients_are_standard_normal():
    prior = model(delta=0, draws=8000).fit_prior(X)
    draws = np.hstack([prior.intercept_draws_, prior.coef_draws_])
    np.testing.assert_allclose(draws.T @ draws / len(draws), np.eye(9), atol=0.08)


def test_coefficient_draws_give_the_predictions():
    fitted = model(delta=[0, 2], draws=4000).fit(X, y)
    z = (NEW - X.mean()) / X.std(ddof=0)
    eta = [(z @ fitted.coef_draws_[c].T + fitted.intercept_draws_[c]).to_numpy() for c in CLASSES]
    error = 0.0017  # the largest standard deviation of an entry, over seeds
    np.testing.assert_allclose(softmax(eta, 0).mean(2).T, fitted.predict_proba(NEW), atol=4 * error)


def test_auto_trusts_good_knowledge_and_drops_reversed():
    features, truth = world(60, 5)
    votes, data = (10 * truth + 0.5) / 11.5, labelled(25, 6)
    right, wrong = (
        model(ap.Knowledge(features, votes.set_axis(names, axis=1)), "auto").fit(*data)
        for names in (CLASSES, ["low", "high", "mid"])
    )
    assert right.delta_weights_.index.tolist() == [0, 0.125, 0.25, 0.5, 1, 2]
    assert right.delta_weights_[0] < 0.1 and wrong.delta_weights_[0] > 0.7
    assert (right.diagnostics_["rhat"] < 1.05).all()


def test_remembering_the_priors_constant_changes_nothing():
    evidence.log_prior_integral.cache_clear()
    first, second = (model(delta=[0, 1]).fit(X, y).predict_proba(NEW) for _ in range(2))
    assert evidence.log_prior_integral.cache_info().hits == 2
    np.testing.assert_array_equal(first, second)


# Awkward samples.


@pytest.mark.parametrize("rows", [1, 5])
def test_classes_absent_from_training_are_predicted(rows):
    fitted = model().fit(X[:rows], ["mid"] * rows)
    assert fitted.classes_.tolist() == CLASSES
    assert fitted.predict_proba(NEW).shape == (len(NEW), 3)
    assert rows == 1 or set(fitted.predict(NEW)) == set(CLASSES)


def test_constant_column_is_ignored_whatever_its_units():
    fitted = model().fit(X.assign(dose=[0.1 + 0.2] + [0.3] * 9), y)
    np.testing.assert_array_equal(
        fitted.predict_proba(NEW), fitted.predict_proba(NEW.assign(dose=NEW["dose"] * 1000))
    )
    assert model(ap.Knowledge(FEATURES.assign(dose=1), TRUTH)).fit(X, y).score(NEW, NEW_Y) > 0.5


def test_a_share_of_zero_is_no_different_from_a_tiny_one():
    hard = TRUTH.eq(TRUTH.max(axis=1), axis=0) * 1.0
    zero, tiny = (model(ap.Knowledge(FEATURES, hard + e)).fit(X, y) for e in (0, 1e-200))
    np.testing.assert_array_equal(zero.predict_proba(NEW), tiny.predict_proba(NEW))
    assert zero.score(NEW, NEW_Y) > 0.5


@pytest.mark.parametrize(("delta", "gamma"), [(100, 0.1), (100, 100), (1e-9, 0.1)])
def test_the_ends_of_the_settings_converge(delta, gamma):
    assert model(delta=delta, gamma=gamma, draws=200).fit(X, y).score(NEW, NEW_Y) > 0.5


@pytest.mark.parametrize("blank", [None, np.nan, "", " "])
def test_unlabelled_rows_only_set_the_scale(blank, clean):
    twice = model().fit(pd.concat([X, X]), [*y, *[blank] * len(y)])
    np.testing.assert_allclose(twice.predict_proba(NEW), clean, atol=0.005)


# Data as people save it.

SAVED = {
    "columns in another order": lambda t: t[["dose", "age"]],
    "names in capitals, padded": lambda t: t.set_axis([" Age", "DOSE "], axis=1),
    "other units": lambda t: t.assign(age=1990 + 12 * t["age"], dose=t["dose"] / 1e6),
    "numbers as text": lambda t: t.map(" {!r}".format),
    "nullable dtypes": lambda t: t.convert_dtypes(),
    "polars, in another order": lambda t: pl.from_pandas(t[["dose", "age"]]),
    "an array": lambda t: t.to_numpy(),
    "a dictionary": lambda t: t.to_dict("list"),
    "lists": lambda t: t.to_numpy().tolist(),
    "a table without names": lambda t: pd.DataFrame(t.to_numpy()),
    "through a CSV file": lambda t: pd.read_csv(io.StringIO(t.to_csv(index=False))),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_features_as_saved(save, clean):
    np.testing.assert_allclose(model().fit(save(X), y).predict_proba(save(NEW)), clean, atol=0.005)


def test_an_array_at_prediction_is_in_the_order_of_fit(clean):
    fitted = model().fit(X[["dose", "age"]], y)
    assert fitted.feature_names_in_.tolist() == ["dose", "age"]
    np.testing.assert_array_equal(fitted.predict_proba(NEW[["dose", "age"]].to_numpy()), clean)
    np.testing.assert_array_equal(fitted.predict_proba(NEW), clean)


def test_order_of_the_knowledges_classes_changes_nothing(clean):
    turned = ap.Knowledge(FEATURES, KNOWLEDGE.probabilities[["mid", "high", "low"]])
    np.testing.assert_allclose(model(turned).fit(X, y).predict_proba(NEW), clean, atol=0.005)


@pytest.mark.parametrize(
    "save",
    [list, np.array, pd.Categorical, pd.Series.to_frame, lambda s: s.str.upper() + " "],
)
def test_labels_as_saved(save, clean):
    fitted = model().fit(X, save(y))
    np.testing.assert_array_equal(fitted.predict_proba(NEW), clean)
    assert fitted.score(NEW, save(NEW_Y)) == np.mean(np.take(CLASSES, clean.argmax(1)) == NEW_Y)


@pytest.mark.parametrize(
    ("known", "label", "classes"),
    [
        (["10", "2"], 2, [2, 10]),
        ([1, 0], "1", ["0", "1"]),
        (["True", "False"], True, [False, True]),
    ],
)
def test_classes_take_the_labels_type_even_when_absent(known, label, classes):
    votes = pd.DataFrame([[0.5, 0.5]] * len(FEATURES), columns=known)
    fitted = model(ap.Knowledge(FEATURES, votes), 0).fit(X, [label] * len(X))
    assert repr(fitted.classes_.tolist()) == repr(classes)
    assert fitted.predict(X).tolist() == [label] * len(X)


def test_rows_in_another_order_than_their_labels_are_refused():
    with pytest.raises(ValueError, match="y has the rows of X in another order"):
        model().fit(X.sort_values("age"), y)


def smokers(levels):
    habit = pd.Categorical(["never", "daily"] * 10, levels)
    ill = np.where(habit == "daily", 0.95, 0.05)
    return ap.Knowledge(pd.DataFrame({"habit": habit}), pd.DataFrame({"ill": ill, "well": 1 - ill}))


def test_a_level_that_only_the_knowledge_has_seen():
    fitted = model(smokers(["never", "daily", "weekly"]), 2)
    fitted.fit(pd.DataFrame({"habit": ["Never", "never "]}), ["well", "well"])
    never, daily, weekly = fitted.predict_proba([["never"], ["DAILY"], ["weekly"]])[:, 0]
    assert never < 0.2 < weekly < 0.8 < daily
    assert list(fitted.coef_draws_["ill"]) == ["habit[never]", "habit[daily]", "habit[weekly]"]
    with pytest.raises(ValueError, match=r"'habit' holds 'often'.*'never', 'daily', 'weekly'"):
        fitted.predict([["often"]])
    with pytest.raises(ValueError, match="'habit' is missing"):
        fitted.predict([[None]])


def test_text_and_true_or_false_features():
    ill = np.tile([0.9, 0.5, 0.5, 0.1], 10)
    features = pd.DataFrame({"sex": ["f", "f", "m", "m"] * 10, "fever": [True, False] * 20})
    knowledge = ap.Knowledge(features, pd.DataFrame({"ill": ill, "well": 1 - ill}))
    typed = pd.DataFrame({"sex": ["F", "F", "M", "M"], "fever": ["TRUE", "FALSE", "1", "0"]})
    prior = model(knowledge, 10).fit_prior(typed)
    np.testing.assert_allclose(prior.predict_proba(typed)[:, 0], ill[:4], atol=0.07)


# Refusals.


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (X.rename(columns={"age": "years"}), y, "X lacks 'age', and the knowledge lacks 'years'"),
        (X.assign(id=1), y, "the knowledge lacks 'id'"),
        (X.assign(Age=1), y, "several columns for 'age'"),
        (X.to_numpy()[:, :1], y, "X has 1 features.*'age', 'dose'"),
        (X.assign(age=X["age"].mask(X.index == 3)), y, "'age' is missing.*first at 3"),
        (X.assign(dose="1,5"), y, "'dose' holds '1,5'"),
        (X.assign(dose=np.inf), y, "'dose' holds an infinite"),
        (X[:0], y[:0], "no rows"),
        (X, y.mask(y.index == 0, "medium"), "y holds 'medium', but the knowledge has 'high'"),
        (X, np.arange(10) % 3, "matched by name"),
        (X, y[:4], "y has 4 rows and X has 10"),
        (X, [None] * 10, "fit_prior"),
        (X, None, "fit_prior"),
    ],
)
def test_bad_data_is_refused(X, y, message):
    with pytest.raises(ValueError, match=message):
        model().fit(X, y)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("delta", value) for value in (-1, 101, np.nan, "Auto", "1", None, [], True)],
        *[("gamma", value) for value in (0, 0.01, 101, "0.5")],
        *[("draws", value) for value in (10, 500.5, 10**9)],
        ("knowledge", FEATURES),
    ],
)
def test_bad_settings_are_refused(name, value):
    with pytest.raises(ValueError, match=name):
        model().set_params(**{name: value}).fit(X, y)


def test_chains_that_do_not_converge_name_the_delta(monkeypatch):
    monkeypatch.setattr("aiprior.sampling.smooth.MAX_RHAT", 0.5)
    with pytest.raises(ValueError, match=r"With δ = 1, .* smaller delta"):
        model(draws=200).fit(X, y)


def test_what_a_regression_cannot_take_is_refused():
    _, votes = world(40, 0)
    prose = pd.DataFrame({"note": [f"patient {i} is well" for i in range(40)]})
    wide = pd.DataFrame(np.eye(40, 200))
    for features, message in [(prose, "'note' holds 40 different texts"), (wide, "603 coeff")]:
        with pytest.raises(ValueError, match=message):
            model(ap.Knowledge(features, votes)).fit_prior(features)
    with pytest.raises(ValueError, match="differ only in case"):
        model(ap.Knowledge(FEATURES, TRUTH.set_axis(["a", "A", "b"], axis=1))).fit_prior(X)
    with pytest.raises(TypeError, match="Sparse"):
        model().fit(sparse.csr_array(X), y)


# scikit-learn's conventions.


def test_clone_pickle_and_pipeline(clean):
    copy = pickle.loads(pickle.dumps(clone(model()).fit(X, y)))
    np.testing.assert_array_equal(copy.predict_proba(NEW), clean)
    steps = make_pipeline(SimpleImputer(), StandardScaler(), model()).set_output(transform="pandas")
    steps.fit(X[["dose", "age"]], y)
    np.testing.assert_allclose(steps.predict_proba(NEW[["dose", "age"]]), clean, atol=0.005)


@pytest.mark.parametrize(
    "step", [StandardScaler(), make_column_transformer((StandardScaler(), ["dose", "age"]))]
)
def test_names_are_followed_through_a_step_that_drops_them(step, clean):
    steps = make_pipeline(step, model()).fit(X[["dose", "age"]], y)
    np.testing.assert_allclose(steps.predict_proba(NEW[["dose", "age"]]), clean, atol=0.005)


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda: make_pipeline(StandardScaler(), model()),
        lambda: GridSearchCV(model(), {"gamma": [0.5]}, cv=[(range(len(y)), range(len(y)))]),
    ],
    ids=["pipeline", "search"],
)
def test_names_are_followed_through_a_wrapper(wrapped, clean):
    steps = make_pipeline(SimpleImputer(), wrapped()).fit(X[["dose", "age"]], y)
    np.testing.assert_allclose(steps.predict_proba(NEW[["dose", "age"]]), clean, atol=0.005)


def test_a_step_that_cannot_name_its_columns_is_refused():
    with pytest.raises(ValueError, match="drops X's column names"):
        make_pipeline(FunctionTransformer(np.asarray), model()).fit(X[["dose", "age"]], y)


def test_minus_one_marks_a_row_without_a_label():
    marked = model().fit(X, y.astype(object).mask(y.index > 6, -1))
    blank = model().fit(X, y.mask(y.index > 6))
    np.testing.assert_array_equal(marked.predict_proba(NEW), blank.predict_proba(NEW))


def test_cross_validation_and_search():
    loss = -cross_val_score(model(), NEW, NEW_Y, cv=3, scoring="neg_log_loss")
    assert loss.mean() < np.log(3) - 0.2
    search = GridSearchCV(model(), {"delta": [0, 1]}, cv=2, scoring="accuracy").fit(NEW, NEW_Y)
    assert search.best_score_ > 0.5


class KnowsNothing(ap.LLMPriorClassifier):
    """scikit-learn's checks bring their own data, so make up knowledge of its shape."""

    def _fit(self, table, labels):
        labels = labels.infer_objects()
        if type_of_target(labels, raise_unknown=True) == "continuous":
            raise ValueError("Unknown label type: continuous")
        classes = [*np.unique(labels), 99][: max(labels.nunique(), 2)]
        votes = pd.DataFrame([[1 / len(classes)] * len(classes)], columns=classes)
        self.knowledge = ap.Knowledge(pd.DataFrame(0.0, [0], table.columns), votes)
        try:
            return super()._fit(table, labels)
        finally:
            self.knowledge = None


@parametrize_with_checks([KnowsNothing(None, 0, draws=200)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
