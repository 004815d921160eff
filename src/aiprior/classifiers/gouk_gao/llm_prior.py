"""Bayesian logistic regression whose prior comes from a language model (Gouk and Gao, 2024)."""

from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from aiprior.classifiers import reading
from aiprior.classifiers.gouk_gao import evidence, matching
from aiprior.classifiers.gouk_gao.softmax import SoftmaxModel, predictive
from aiprior.elicit.knowledge import Knowledge
from aiprior.numerics.rows import Array
from aiprior.priors import strength

DELTAS = (0.0, 0.125, 0.25, 0.5, 1.0, 2.0)
SMALLEST_SHARE = 0.02  # of an even split: 0.01 for two classes
MOST_COEFFICIENTS, MOST_VOTES = 500, 100


class LLMPriorClassifier(ClassifierMixin, BaseEstimator):
    """Multinomial logistic regression that starts from what a language model believes.

    Every coefficient has a standard normal prior. Each of the model's imagined rows then counts
    as an observation: its vote shares are Dirichlet(γ + δσ), where σ holds the regression's class
    probabilities for that row. Predictions are averaged over draws from the posterior.

    Parameters
    ----------
    knowledge : Knowledge
        Imagined rows and their class probabilities, from ``LLM.knowledge``.
    delta : "auto", float or list of float
        How far to trust the model, from 0 (not at all) to 100. Several values are averaged over,
        each by the probability that it gave the real labels. "auto" is 0, 1/8, 1/4, 1/2, 1 and 2.
    gamma : float
        The votes that every class gets whatever the row, from 0.1 to 100.
    draws : int
        Posterior draws for each δ, from 200 to 100,000.
    random_state : int, Generator or RandomState, optional
        Makes the draws repeatable.

    Attributes
    ----------
    classes_ : ndarray
        All of the knowledge's classes, sorted, and spelled as in `y`.
    delta_weights_ : Series
        The posterior probability of each δ: how far the model was trusted.
    coef_draws_ : DataFrame
        A row for each draw, and a column for each class and standardised feature.
    intercept_draws_ : DataFrame
        A row for each draw, and a column for each class.
    diagnostics_ : DataFrame
        The sampler's effective sample size, R-hat and share of divergences, for each δ.

    Notes
    -----
    Features are matched by name when X has names, also through a Pipeline's earlier steps, and
    otherwise by position. Use no step that mixes or bends the features: the knowledge does not
    pass through it.

    Real and imagined numbers are standardised separately, so their units need not agree. A number
    that is constant in X has no scale, and plays no part in predictions. A feature that is text or
    categorical in the knowledge gets a 0/1 column for each level. There may be 500 coefficients.

    A share of zero has no Dirichlet density, so shares are raised to at least 0.02 / classes.

    Examples
    --------
    >>> import pandas as pd
    >>> import aiprior as ap
    >>> knowledge = ap.Knowledge(
    ...     pd.DataFrame({"petal_cm": [1.2, 1.5, 1.7, 4.9, 5.5, 6.1]}),
    ...     pd.DataFrame({"setosa": [0.9] * 3 + [0.1] * 3, "virginica": [0.1] * 3 + [0.9] * 3}),
    ... )
    >>> X, y = pd.DataFrame({"petal_cm": [1.4, 5.1]}), ["setosa", "virginica"]
    >>> model = ap.LLMPriorClassifier(knowledge, random_state=0).fit(X, y)
    >>> model.predict(pd.DataFrame({"petal_cm": [1.0, 6.0]})).tolist()
    ['setosa', 'virginica']
    >>> float(model.delta_weights_.idxmax())
    2.0
    """

    def __init__(
        self,
        knowledge: Knowledge,
        delta: Any = "auto",
        *,
        gamma: float = 0.5,
        draws: int = 2000,
        random_state: Any = None,
    ) -> None:
        self.knowledge = knowledge
        self.delta = delta
        self.gamma = gamma
        self.draws = draws
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Sample the posterior. A row whose label is missing only helps to standardise X."""
        reading.check_aligned(X=X, y=y)
        table = matching.as_table(X)
        return self._fit(table, reading.read_labels(y, len(table)))

    def fit_prior(self, X: Any) -> Self:
        """Sample the prior alone. X needs no labels: it only sets the features' scales."""
        return self._fit(matching.as_table(X), None)

    def predict_proba_by_delta(self, X: Any) -> dict[float, Array]:
        """What `predict_proba` would be with δ fixed at each of its values."""
        check_is_fitted(self)
        rows = self._encoder.design(matching.named(matching.as_table(X), self._order))
        return {delta: predictive(theta, rows) for delta, theta in self._theta.items()}

    def predict_proba(self, X: Any) -> Array:
        """The posterior predictive probability of each class in `classes_`, for each row."""
        by_delta = self.predict_proba_by_delta(X)
        return np.average(list(by_delta.values()), axis=0, weights=self.delta_weights_)

    def predict(self, X: Any) -> Array:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the rows that have a label, however the label is spelled."""
        reading.check_aligned(X=X, y=y)
        best = self.predict_proba(X).argmax(axis=1)
        truth = matching.class_codes(reading.read_labels(y, len(best)), list(self.classes_))
        return reading.accuracy(best == truth, truth >= 0, sample_weight)

    def _fit(self, table: pd.DataFrame, labels: pd.Series | None) -> Self:
        check = partial(reading.check_setting, self)
        check(
            "knowledge",
            isinstance(self.knowledge, Knowledge),
            "a Knowledge, as LLM.knowledge gives",
        )
        check("gamma", reading.lies_in(self.gamma, 0.1, MOST_VOTES), f"from 0.1 to {MOST_VOTES}")
        is_count = reading.lies_in(self.draws, 200, 100_000, Integral)
        check("draws", is_count, "a whole number from 200 to 100,000")
        deltas, imagined = _checked_deltas(self.delta), self.knowledge.features
        classes, y, shares = self._classes(labels, len(table))
        named = matching.named(matching.with_pipeline_names(table), list(imagined))
        encoder = matching.Encoder(imagined, named)
        if (size := len(classes) * (len(encoder.terms) + 1)) > MOST_COEFFICIENTS:
            raise ValueError(
                f"These features and classes make {size:,} coefficients, and the limit is "
                f"{MOST_COEFFICIENTS}. Drop features, or merge classes or levels."
            )
        labelled = y.any(axis=0)
        data = encoder.design(named)[labelled], y[:, labelled]
        knowledge = matching.Encoder(imagined, imagined).design(imagined), np.log(shares)

        seed = self.random_state
        seed = seed.randint(2**31) if isinstance(seed, np.random.RandomState) else seed
        rng = np.random.default_rng(seed)
        models = [SoftmaxModel(*data, *knowledge, float(self.gamma), delta) for delta in deltas]
        fits = [evidence.fit(model, self.draws, rng) for model in models]
        scores = map(evidence.log_marginal_likelihood, models, fits)
        weights = strength.probabilities(list(scores)) if len(deltas) > 1 else [1.0]

        self.classes_, self.n_features_in_ = classes, table.shape[1]
        if all(isinstance(name, str) for name in table.columns):
            self.feature_names_in_ = table.columns.to_numpy(object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        self._order, self._encoder = list(named), encoder
        self._theta = {delta: fit.theta for delta, fit in zip(deltas, fits, strict=True)}
        index = pd.Index(deltas, name="delta")
        self.delta_weights_ = pd.Series(weights, index, name="weight")
        self.diagnostics_ = pd.DataFrame([vars(fit.diagnostics) for fit in fits], index)
        self._mix_draws(encoder.terms, rng)
        return self

    def _mix_draws(self, terms: list[Any], rng: np.random.Generator) -> None:
        """Each draw picks a δ by its weight, and takes θ from that δ's posterior."""
        theta, weights = list(self._theta.values()), self.delta_weights_.to_numpy()
        mixed = strength.mixture(weights, lambda k, at: theta[k][at], self.draws, rng)
        mixed = mixed.reshape(self.draws, len(self.classes_), -1)
        columns = pd.MultiIndex.from_product([self.classes_, terms], names=["class", "feature"])
        self.intercept_draws_ = pd.DataFrame(mixed[:, :, 0], columns=self.classes_)
        self.coef_draws_ = pd.DataFrame(mixed[:, :, 1:].reshape(self.draws, -1), columns=columns)

    def _classes(self, labels: pd.Series | None, n: int) -> tuple[Array, Array, Array]:
        """The sorted classes, then a row for each: the real labels as 0/1, and the vote shares."""
        if self.knowledge.probabilities is None:
            raise ValueError(
                "knowledge has a numeric target, and no classes. Pass it as base= to ap.Catalytic."
            )
        y = pd.Series([None] * n) if labels is None else labels
        known = list(self.knowledge.probabilities.columns)
        codes, classes = matching.class_codes(y, known), reading.spelled_as(y, known)
        if labels is not None and (codes < 0).all():
            raise ValueError("y is missing (NaN or blank) in every row. Call fit_prior instead.")
        order = np.argsort(classes)
        shares = self.knowledge.probabilities.to_numpy().T[order].clip(SMALLEST_SHARE / len(known))
        return classes[order], (codes == order[:, np.newaxis]) * 1.0, shares / shares.sum(axis=0)


def _checked_deltas(delta: Any) -> list[float]:
    """The values of δ that a setting stands for."""
    deltas = np.ravel(DELTAS if isinstance(delta, str) and delta == "auto" else delta)
    numeric = deltas.size > 0 and deltas.dtype.kind in "iuf"
    if not (numeric and ((deltas >= 0) & (deltas <= MOST_VOTES)).all()):
        raise ValueError(
            f"delta must be 'auto', a number from 0 to {MOST_VOTES}, or a list of such numbers, "
            f"not {delta!r}."
        )
    return np.unique(deltas.astype(float)).tolist()
