"""The result of every call: draws, and what a reader wants to know of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.special import ndtri

from aiprior.numerics.rows import Array
from aiprior.results import display
from aiprior.results.intervals import limits, middle, width
from aiprior.results.methods import paragraph
from aiprior.results.ranks import rank_intervals
from aiprior.support.extras import load
from aiprior.support.frames import as_frame

SHRUNK = 0.01  # of their spread: near enough to a point for any smooth function to be linear


class Model(Protocol):
    """What a regression adds to its posterior."""

    def predict(self, post: Posterior, data: pd.DataFrame, level: float | None) -> Any: ...

    def effects(self, post: Posterior, variables: Any, rng: Any) -> Posterior: ...


@dataclass(frozen=True, repr=False, eq=False)
class Posterior:
    """Draws from the posterior of an estimand.

    To keep a result, write ``post.tidy().to_csv("table.csv", index=False)`` for its table and
    ``post.to_arviz().to_netcdf("draws.nc")`` for its draws. Neither file needs aiprior to be read.

    Attributes
    ----------
    draws
        A row for each draw, and a column for each term.
    facts
        What a table of results should say of the fit, such as its number of clusters.
    notes
        Whatever was done to the data, or found in them, that a reader should know.
    details
        What the prior worked out, such as its concentration; with ``by=``, for each group.

    Examples
    --------
    >>> import aiprior as ap
    >>> human = [1, 0, 1, 1, 0, 1] * 5 + [None] * 300
    >>> post = ap.mean(human, [1, 0, 1, 1, 1, 1] * 55, rng=0)
    >>> post.summary()["estimate"].round(2).item()
    0.67
    >>> odds = post.apply(lambda draws: draws["mean"] / (1 - draws["mean"]))
    """

    draws: pd.DataFrame
    estimates: Array | None  # None stands for the draws' medians
    later: Mapping[str, Any]  # all that is worked out only when it is asked for
    title: str
    prior: str
    settings: str  # the prior's name, with its settings
    labelled: int
    unlabelled: int
    is_calibrated: bool = False
    has_ai: bool = True
    has_predictors: bool = True
    is_ranking: bool = False  # whether the terms are players on one scale
    facts: dict[str, str] = field(default_factory=dict)
    prior_columns: dict[str, Array] = field(default_factory=dict)  # that it sets in the summary
    notes: list[str] = field(default_factory=list)
    details: dict[Any, Any] = field(default_factory=dict)
    model: Model | None = None  # of a regression

    @property
    def point(self) -> Array:
        """Each term's estimate, as ``summary`` gives it.

        :meta private:
        """
        return middle(self.draws) if self.estimates is None else self.estimates

    @property
    def baselines(self) -> Mapping[str, pd.DataFrame]:
        """Draws of the same terms under "Human only" and, where the AI's labels can be read as
        human ones, "AI only". Under every prior, "Human only" is the default with no AI.
        "Prior only" is there if the prior is proper; under "auto" it is at its full strength.
        """
        return self.later["baselines"]

    @property
    def fits(self) -> pd.DataFrame:
        """The plain estimates by those methods, a row each."""
        return self.later["fits"]

    @property
    def counts(self) -> pd.DataFrame:
        """For each term, the ``rows`` behind it and how many have human ``labels``."""
        return self.later["counts"]

    @property
    def parts(self) -> pd.DataFrame:
        """For each term, what its name is made of: each ``by=`` column, the class and so on."""
        return self.later["parts"]

    @property
    def variances(self) -> pd.DataFrame:
        """For each term, the normal variance that has the width of the ``posterior``, of the
        ``human_only`` answer, and of the ``floor``: the answer with a label on every row.

        They hold no Monte Carlo error, and are NaN where the prior can't tell.
        """
        return self.later["variances"]

    def interval(self, level: float = 0.95) -> pd.DataFrame:
        """Each term's central credible interval. Every level comes from the same draws.

        Parameters
        ----------
        level
            The probability that each interval holds.

        Examples
        --------
        >>> import aiprior as ap
        >>> post = ap.mean([1, 0, 1] * 20 + [None] * 300, [1, 1, 1, 1, 0, 1] * 60, rng=0)
        >>> post.interval(0.9).round(1).loc["mean"].to_dict()
        {'lower': 0.6, 'upper': 0.7}
        """
        return limits(self.draws, level, self.estimates)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """A row for each term.

        Parameters
        ----------
        level
            The probability that the term lies between ``lower`` and ``upper``.

        Returns
        -------
        DataFrame
            Under the default, ``estimate`` is the raked fit, which doesn't move with the seed;
            under other priors it is the posterior median. ``sd`` is the draws' standard deviation
            and ``prob_positive`` P(> 0). ``effective_labels`` is the number of human labels that
            this precision would cost with no AI. ``human_only`` and ``ai_only`` are the plain fits
            to each kind of label. ``ai_bias`` is ``ai_only`` less the debiased estimate, which is
            the default's under the papers' priors too. ``Pooled`` adds ``shrinkage``, a proper
            prior its centre ``prior_only``, and "auto" the most probable ``strength``.

        Examples
        --------
        >>> import aiprior as ap
        >>> post = ap.mean([1, 0, 1] * 20 + [None] * 300, [1, 1, 1, 1, 0, 1] * 60, rng=0)
        >>> post.summary().loc["mean", ["estimate", "ai_only"]].round(1).tolist()
        [0.7, 0.8]
        """
        table = self.interval(level)
        table.insert(0, "estimate", self.point)
        with np.errstate(invalid="ignore"):
            table.insert(1, "sd", self.draws.std().fillna(np.inf).to_numpy())
        table["prob_positive"] = (self.draws > 0).mean().to_numpy()
        table["effective_labels"] = self._effective_labels()
        table["human_only"] = self.fits.loc["Human only"].to_numpy()
        table["ai_only"] = self.fits.loc["AI only"].to_numpy()
        if "Prior only" in self.fits.index:
            table["prior_only"] = self.fits.loc["Prior only"].to_numpy()
        unbiased = self.later["unbiased"]
        table["ai_bias"] = table["ai_only"] - (table["estimate"] if unbiased is None else unbiased)
        return table.assign(**self.prior_columns)

    def tidy(self, level: float = 0.95) -> pd.DataFrame:
        """``summary`` with no index: the term, each ``by=`` column and the class are columns.

        A ``by=`` column that has the name of another, such as "term", gets the prefix ``by_``.

        Parameters
        ----------
        level
            The probability that each interval holds.

        Examples
        --------
        >>> import aiprior as ap
        >>> df = {"site": ["a", "b"] * 300, "ai": [1, 0, 1, 0, 0] * 120}
        >>> df["human"] = [1, 0, 1, 1] * 50 + [None] * 400
        >>> post = ap.mean("human", "ai", data=df, by="site", rng=0)
        >>> post.tidy()[["site", "estimate"]].round(1)
          site  estimate
        0    a       1.0
        1    b       0.5
        """
        table = self.summary(level).reset_index()
        parts = self.parts.rename(columns=lambda name: f"by_{name}" if name in table else name)
        return pd.concat([table[["term"]], parts.reset_index(drop=True), table.iloc[:, 1:]], axis=1)

    def methods(self, level: float = 0.95) -> str:
        """A paragraph for a paper, and under it the works that it cites.

        It gives the question, the counts, the design, the coders' agreement, the AI's accuracy,
        the prior, the results and the version. Columns go by their names, so add what only you
        know: what a row is, who the coders were, and which model and prompt gave the AI's labels.

        Parameters
        ----------
        level
            The probability that each interval holds.

        Examples
        --------
        >>> import aiprior as ap
        >>> df = {"polite": [1, 0, 1] * 20 + [None] * 300, "gpt": [1, 1, 1, 1, 0, 1] * 60}
        >>> ap.mean("polite", "gpt", data=df, rng=0).methods().split(". ")[0]
        "We estimated the share of rows that people would label 1 in 'polite'"
        """
        return paragraph(self, level)

    def to_arviz(self) -> Any:
        """The draws for ArviZ, as one chain of the variable ``theta``, by ``term``.

        It needs the extra "arviz". The title, prior, counts and notes go along as attributes.

        Examples
        --------
        >>> import aiprior as ap
        >>> post = ap.mean([1, 0, 1] * 20 + [None] * 300, [1, 1, 1, 1, 0, 1] * 60, rng=0)
        >>> dict(post.to_arviz().posterior["theta"].sizes)
        {'chain': 1, 'draw': 2000, 'term': 1}
        """
        return load("aiprior.results.export", "arviz").to_arviz(
            self.draws,
            title=self.title,
            prior=self.prior,
            labelled=self.labelled,
            unlabelled=self.unlabelled,
            notes="\n".join(self.notes),
        )

    def squared_errors(self) -> pd.DataFrame:
        """``variances``, with the draws' own 90% widths standing in wherever they are unknown.

        Examples
        --------
        >>> import aiprior as ap
        >>> post = ap.mean([1, 0, 1] * 20 + [None] * 300, [1, 1, 1, 1, 0, 1] * 60, rng=0)
        >>> post.squared_errors().columns.tolist()
        ['posterior', 'human_only', 'floor']
        """
        known = self.variances.to_numpy()
        is_known = (np.isfinite(known) & (known > 0)).all(axis=1)
        if is_known.all() and np.isfinite(self.draws).all(axis=None):
            return self.variances.copy()
        unit = 2 * ndtri(0.95)
        ours = (width(self.draws).to_numpy() / unit) ** 2
        human = (width(self.baselines["Human only"]).to_numpy() / unit) ** 2
        floor = human * (self.counts["labels"] / self.counts["rows"]).to_numpy()
        is_known &= np.isfinite(ours + human)
        table = np.where(is_known[:, None], known, np.column_stack([ours, human, floor]))
        return pd.DataFrame(table, self.variances.index, self.variances.columns)

    def compare(self, level: float = 0.95) -> pd.DataFrame:
        """Estimates and intervals for this posterior and its baselines, by term and method.

        Parameters
        ----------
        level
            The probability that each interval holds.

        Examples
        --------
        >>> import aiprior as ap
        >>> post = ap.mean([1, 0, 1] * 20 + [None] * 300, [1, 1, 1, 1, 0, 1] * 60, rng=0)
        >>> post.compare().loc["mean", "estimate"].round(1).to_dict()
        {'Debiased': 0.7, 'Human only': 0.7, 'AI only': 0.8}
        """
        methods = {self.prior: self.draws, **self.baselines}
        fits = {
            self.prior: self.point,
            **{name: fit.to_numpy() for name, fit in self.fits.iterrows()},
        }
        tables = {m: limits(d, level, fits[m]).assign(estimate=fits[m]) for m, d in methods.items()}
        table = pd.concat(tables, names=["method"]).swaplevel()
        order = pd.MultiIndex.from_product([self.draws.columns, methods], names=["term", "method"])
        return table.reindex(order)[["estimate", "lower", "upper"]]

    def sensitivity(self, level: float = 0.95) -> pd.DataFrame:
        """The answer at each strength of the prior, with that strength's posterior probability.

        A strength is the power that a `Stated` prior is raised to, or the number of real rows that
        the imaginary rows of `Power` or `Catalytic` count as. Zero leaves the working prior alone.

        Parameters
        ----------
        level
            The probability that each interval holds.

        Examples
        --------
        >>> import aiprior as ap, pandas as pd
        >>> beliefs = pd.DataFrame({"mean": [0.2], "sd": [0.02]}, index=["mean"])
        >>> post = ap.mean([1, 1, 1, 0] * 10, prior=ap.Stated(beliefs), rng=0)
        >>> post.sensitivity().iloc[[0, -1], :4].round(1)
           strength  probability  term  estimate
        0       1.0          0.0  mean       0.2
        5       0.0          0.6  mean       0.7
        """
        if not (rungs := self.later.get("strengths")):
            raise ValueError(
                "sensitivity needs a posterior as it was fitted, under ap.Stated, or under "
                "ap.Power or ap.Catalytic with some imaginary rows."
            )
        tables = [
            limits(draws, level).assign(strength=s, probability=p, estimate=middle(draws))
            for s, p, draws in rungs
        ]
        order = ["strength", "probability", "term", "estimate", "lower", "upper"]
        return pd.concat(tables).reset_index()[order]

    def plot_sensitivity(self, terms: Any = None, level: float = 0.95) -> Any:
        """A matplotlib figure of ``sensitivity``. It needs the extra "plot".

        Parameters
        ----------
        terms
            The term to show, or a list of them. The default is all.
        level
            The probability that each interval holds.

        Examples
        --------
        >>> import aiprior as ap
        >>> post = ap.mean([1, 0, 1] * 20 + [None] * 300, [1, 0] * 180, prior=ap.Power(), rng=0)
        >>> figure = post.plot_sensitivity()
        """
        table = self.sensitivity(level)
        if terms is not None:
            table = table[table["term"].isin([*map(self._term, pd.Series(terms))])]
        return load("aiprior.plots.sensitivity", "plot").plot_sensitivity(table, level)

    def apply(self, fn: Callable[[pd.DataFrame], Any], name: str = "value") -> Posterior:
        """The posterior of a function of the terms, such as ``np.exp`` or an odds ratio.

        A term with a new name may rest on any group, so its ``effective_labels`` and
        ``labels_needed`` count the whole table's labels.

        Parameters
        ----------
        fn
            It takes the table of draws, and returns a column, a table or a dict of columns.
        name
            The new term's name, if ``fn`` returns one column.

        Examples
        --------
        >>> import aiprior as ap
        >>> post = ap.mean([1, 0, 1] * 20 + [None] * 300, [1, 1, 1, 1, 0, 1] * 60, rng=0)
        >>> odds = post.apply(lambda draws: draws["mean"] / (1 - draws["mean"]), "odds")
        >>> odds.summary()["estimate"].round().to_dict()
        {'odds': 2.0}
        """

        def transform(draws: pd.DataFrame) -> pd.DataFrame:
            with np.errstate(all="ignore"):
                result = fn(draws.copy())
            if isinstance(result, dict | pd.DataFrame):
                result = pd.DataFrame(result)
            elif np.ndim(result):
                same = np.shape(result) == draws.shape
                names = [name] if np.ndim(result) == 1 else draws.columns if same else None
                result = pd.DataFrame(np.asarray(result), columns=names)
            if np.shape(result)[:1] != (len(draws),):
                raise ValueError(f"fn must return a value for each of the {len(draws):,} draws.")
            return result.astype(float)

        draws = transform(self.draws)

        def baseline(table: pd.DataFrame) -> pd.DataFrame:
            return transform(table) if table.notna().any(axis=None) else draws * np.nan

        def at(point: Array) -> Array:
            # fn may count on the number of draws, so the point is repeated to that length.
            repeated = np.tile(point, (len(draws), 1))
            return baseline(
                pd.DataFrame(repeated, self.draws.index, self.draws.columns)
            ).to_numpy()[0]

        estimates, unbiased = self.estimates, self.later["unbiased"]
        if estimates is not None:  # where the function has no finite value, the median stands in
            estimates = np.where(np.isfinite(found := at(estimates)), found, middle(draws))
        everyone = {"labels": self.labelled, "rows": self.labelled + self.unlabelled}
        return replace(
            self,
            draws=draws,
            estimates=estimates,
            later={
                "baselines": {method: baseline(each) for method, each in self.baselines.items()},
                "fits": pd.DataFrame(map(at, self.fits.to_numpy()), self.fits.index, draws.columns),
                "counts": self.counts.reindex(draws.columns).fillna(everyone).astype(int),
                "variances": self._variances_of(transform, draws.columns),
                "unbiased": None if unbiased is None else at(unbiased),
                "parts": self.parts.reindex(draws.columns).dropna(axis=1, how="all"),
                "group": self.later.get("group", {}),
                "counted": self.later["counted"],
                "study": self.later["study"].derived("a function of"),
            },
            prior_columns={},
            title=f"A function of: {self.title}",
            is_ranking=self.is_ranking and bool(draws.columns.isin(self.draws.columns).all()),
            model=None,
        )

    def contrast(self, a: Any, b: Any) -> Posterior:
        """The posterior of term ``a`` minus term ``b``.

        Parameters
        ----------
        a, b
            Two names from ``post.draws.columns``.

        Examples
        --------
        >>> import aiprior as ap
        >>> df = {"site": ["a", "b"] * 300, "ai": [1, 0, 1, 0, 0] * 120}
        >>> df["human"] = [1, 0, 1, 1] * 50 + [None] * 400
        >>> post = ap.mean("human", "ai", data=df, by="site", rng=0)
        >>> post.contrast("a", "b").summary()["estimate"].round(1).to_dict()
        {'a - b': 0.5}
        """
        a, b = self._term(a), self._term(b)
        difference = self.apply(lambda draws: draws[a] - draws[b], f"{a} - {b}")
        group = self.later.get("group", {})
        behind = [a] if group.get(a, a) == group.get(b, b) else [a, b]
        counts = difference.counts.clip(upper=self.counts.loc[behind].sum(), axis=1)
        study = self.later["study"].derived(f"a difference, '{a}' minus '{b}', in")
        later = {**difference.later, "counts": counts, "study": study}
        return replace(difference, later=later, title=f"A contrast of: {self.title}")

    def ranks(self, level: float = 0.95, baseline: str | None = None) -> pd.DataFrame:
        """Each term's ``best`` and ``worst`` rank, where 1 is the largest. All hold at once.

        Parameters
        ----------
        level
            The probability that every term's rank lies in its range.
        baseline
            One of ``baselines``, such as "Human only", for that method's ranks.

        Examples
        --------
        >>> import aiprior as ap
        >>> human = ["cat"] * 45 + ["dog"] * 40 + ["eel"] * 5
        >>> ap.mean(human, rng=0).ranks().to_dict("list")
        {'best': [1, 1, 3], 'worst': [2, 2, 3]}
        """
        if baseline is not None and baseline not in self.baselines:
            raise ValueError(f"baseline must be one of {list(self.baselines)}, not {baseline!r}.")
        return rank_intervals(self.draws if baseline is None else self.baselines[baseline], level)

    def predict(self, data: Any, level: float | None = None) -> Any:
        """The label that a regression expects at each new row.

        Under the default prior it is what the estimates predict, and under any other it is the
        posterior predictive mean.

        Parameters
        ----------
        data
            A table with the formula's covariates.
        level
            If given, the probability for an interval. It is about the expected label, such as a
            chance or a mean count. One row's own label varies more.

        Returns
        -------
        Series or DataFrame
            A Series; for ``multinomial``, a column for each class. With ``level``, the columns
            ``estimate``, ``lower`` and ``upper``; for ``multinomial``, a row for each class.

        Examples
        --------
        >>> import aiprior as ap
        >>> df = ap.datasets.doctor_visits()
        >>> df.loc[500:, "any_visit"] = None
        >>> post = ap.logistic("any_visit ~ diseases", df, ai={"any_visit": "any_visit_ai"}, rng=0)
        >>> post.predict({"diseases": [10]}, level=0.95)["estimate"].round(1).item()
        0.7
        """
        return self._regression("predict").predict(self, as_frame(data), level)

    def effects(self, variables: Any = None, *, rng: Any = 0) -> Posterior:
        """The posterior of a regression's average marginal effects, in the label's units.

        Each variable moves on every row, and its interactions and transformations follow. A number
        gives a slope, and a variable with two values or with categories gives a difference.
        ``tidy()`` says which. The change in the expected label is then averaged over all the rows,
        with their ``weights``. The interval allows for the rows' being a sample too.

        Parameters
        ----------
        variables
            Columns that the formula uses. The default is all.
        rng
            A seed, or a NumPy generator.

        Examples
        --------
        >>> import aiprior as ap
        >>> df = ap.datasets.doctor_visits()
        >>> df.loc[500:, "any_visit"] = None
        >>> post = ap.logistic("any_visit ~ diseases", df, ai={"any_visit": "any_visit_ai"}, rng=0)
        >>> post.effects().summary()["estimate"].round(2).to_dict()
        {'diseases': 0.01}
        """
        return self._regression("effects").effects(self, variables, rng)

    def plot(self, level: float = 0.95) -> Any:
        """A matplotlib figure of each term's interval beside those of the baselines.

        Groups share a panel, with one panel for each class. Each of a regression's variables has
        its own, since their units differ. It needs the extra "plot".

        Parameters
        ----------
        level
            The probability that each interval holds.

        Examples
        --------
        >>> import aiprior as ap
        >>> df = {"site": ["a", "b"] * 300, "ai": [1, 0, 1, 0, 0] * 120}
        >>> df["human"] = [1, 0, 1, 1] * 50 + [None] * 400
        >>> post = ap.mean("human", "ai", data=df, by="site", rng=0)
        >>> figure = post.plot()  # figure.savefig("sites.pdf") keeps it
        """
        if self.is_ranking:
            return load("aiprior.plots.leaderboard", "plot").plot_leaderboard(self, level)
        plots = load("aiprior.plots.intervals", "plot")
        return plots.plot_intervals(self.compare(level), self.parts, level)

    def _effective_labels(self) -> Array:
        if "effective_labels" in self.prior_columns:
            return self.prior_columns["effective_labels"]
        variances = self.squared_errors()
        human, ours = variances["human_only"], variances["posterior"]
        gain = (human / ours).mask(human == ours, 1)
        return gain.to_numpy() * self.counts["labels"].to_numpy()

    def _variances_of(
        self, transform: Callable[[pd.DataFrame], pd.DataFrame], terms: pd.Index
    ) -> pd.DataFrame:
        """The delta method: transform draws that have the known variances, shrunk to a point."""
        table = pd.DataFrame(np.nan, terms, self.variances.columns)
        if self.variances.isna().any(axis=None):
            return table
        human, centre = self.baselines["Human only"], middle(self.draws)
        for name, draws in zip(table, (self.draws, human, human), strict=True):
            values = draws.to_numpy()
            if not np.isfinite(values).all():
                return table
            standard = (values - values.mean(axis=0)) / values.std(axis=0).clip(min=1e-300)
            near = centre + SHRUNK * standard * np.sqrt(self.variances[name].to_numpy())
            moved = transform(pd.DataFrame(near, draws.index, draws.columns)).reindex(columns=terms)
            with np.errstate(invalid="ignore"):
                table[name] = moved.to_numpy().var(axis=0) / SHRUNK**2
        return table

    def _regression(self, method: str) -> Model:
        if self.model is None:
            raise ValueError(f"{method} needs the posterior of a regression, as it was fitted.")
        return self.model

    def _term(self, name: Any) -> Any:
        for term in self.draws.columns:
            if term == name or str(term).casefold() == str(name).strip().casefold():
                return term
        raise ValueError(f"There is no term {name!r}. The terms are {list(self.draws.columns)}.")

    def _counted(self) -> list[str]:
        counted = self.later["counted"]
        if len(counted) == 1:
            return [f"The labels: {text}" for text in counted.values()]
        return [f"The labels in {name!r}: {text}" for name, text in counted.items()]

    def _heading(self) -> list[str]:
        counts = f"{self.labelled:,} rows with a human label and {self.unlabelled:,} without"
        if self.has_ai and not self.unlabelled and self.is_calibrated:
            return [
                "Every row counts as labelled by a person, so no AI was used. If nobody looked at",
                "some, leave their labels blank.",
                self.title,
                counts,
            ]
        if self.has_ai or not self.is_calibrated:
            return [f"{self.title}, under {self.settings}", counts]
        source = "and other columns" if self.has_predictors else "alone"
        return [f"{self.title}, from the human labels {source}: no AI was used", counts]

    def __repr__(self) -> str:
        return display.as_text(self._heading(), self._counted(), self.summary(), self.notes)

    def _repr_html_(self) -> str:
        return display.as_html(self._heading(), self._counted(), self.summary(), self.notes)
