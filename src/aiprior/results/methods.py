"""The methods paragraph: what was asked, of which data, under which prior, and what came of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from aiprior.estimands import BradleyTerry, Estimand, Mean, Quantile, Regression, Statistic
from aiprior.inputs.agreement import agreement
from aiprior.inputs.assembly import Reading
from aiprior.inputs.guesses import Guess
from aiprior.inputs.labels import Encoding, Labels
from aiprior.numerics.rows import Array
from aiprior.results.markup import places_for, written
from aiprior.samples.scale import POINTS

if TYPE_CHECKING:
    from aiprior.priors import Prior
    from aiprior.results.posterior import Posterior

MOST_TERMS = 8  # that a sentence can list; more belong in a table

BIAS = " (O'Hagan and Ročková 2025), and inherits their bias as far as they have weight"
BOOTSTRAP = "is a Bayesian bootstrap (Rubin 1981) of the labelled rows and a few imaginary ones"

# What each prior does, by its name. {rows} is the AI's labels, or the user's imaginary rows.
PRIORS = {
    "Debiased": BOOTSTRAP + ". As far as {rows} were found to predict the human labels, each "
    "draw's weights were calibrated to the whole table on that prediction (Deville and Särndal "
    "1992), which corrects its bias as prediction-powered inference does (Angelopoulos et al. "
    "2023)",
    "Pooled": "comes from a hierarchical model that shrinks each group towards a fit to all the "
    "groups (Fay and Herriot 1979), so the intervals' level holds on average over the groups, and "
    "not in each",
    "SharedErrors": "assumes that the AI's error rates for each true class are the same in the "
    "labelled rows as in the others, and corrects for them by Bayes' rule (Rogan and Gladen 1978)",
    "Stated": "rests on a prior made from stated means and standard deviations (normal, or for "
    "shares a Beta or Dirichlet), raised to the power of its strength, and on a working prior for "
    "any other term. It uses no AI's labels",
    "Power": "rests on a power prior (Ibrahim and Chen 2000) made from {rows}{bias}",
    "Catalytic": "rests on a catalytic prior (Huang et al. 2020) made from {rows}{bias}",
    "ExpectedPosterior": "rests on an expected-posterior prior (Pérez and Berger 2002) made from "
    "{rows}{bias}",
    "Gibbs": "is a Gibbs posterior (Bissiri et al. 2016), with a prior made from {rows}{bias}",
    "DirichletProcess": "is a posterior bootstrap (Fong et al. 2019) under a Dirichlet process "
    "prior centred on {rows}{bias}",
}
LEARNT = (
    "Its strength was unknown, and the posterior was averaged over a grid of strengths by their "
    "marginal likelihoods, as in the normalised power prior (Duan et al. 2006)"
)

WORKS = {
    "Angelopoulos et al. 2023": "Prediction-powered inference. Science 382, 669–674",
    "Bissiri et al. 2016": "A general framework for updating belief distributions. Journal of the "
    "Royal Statistical Society B 78, 1103–1130",
    "Deville and Särndal 1992": "Calibration estimators in survey sampling. Journal of the "
    "American Statistical Association 87, 376–382",
    "Duan et al. 2006": "Evaluating water quality using power priors to incorporate historical "
    "information. Environmetrics 17, 95–106",
    "Fay and Herriot 1979": "Estimates of income for small places. Journal of the American "
    "Statistical Association 74, 269–277",
    "Fong et al. 2019": "Scalable nonparametric sampling from multimodal posteriors with the "
    "posterior bootstrap. International Conference on Machine Learning 36, 1952–1962",
    "Huang et al. 2020": "Catalytic prior distributions with application to generalized linear "
    "models. Proceedings of the National Academy of Sciences 117, 12004–12010",
    "Ibrahim and Chen 2000": "Power prior distributions for regression models. Statistical "
    "Science 15, 46–60",
    "O'Hagan and Ročková 2025": "AI-powered Bayesian inference. arXiv:2502.19231",
    "Pérez and Berger 2002": "Expected-posterior prior distributions for model selection. "
    "Biometrika 89, 491–512",
    "Rogan and Gladen 1978": "Estimating prevalence from the results of a screening test. "
    "American Journal of Epidemiology 107, 71–76",
    "Rubin 1981": "The Bayesian bootstrap. The Annals of Statistics 9, 130–134",
}


@dataclass(frozen=True)
class Study:
    """What a result remembers of its data, in words."""

    question: str
    data: list[str]  # sentences on the design, the coders and the AIs
    features: list[str]
    own_rows: str  # what the prior's imaginary rows are, unless they are the AI's labels

    @classmethod
    def of(
        cls, read: Reading, by: pd.DataFrame | None, estimand: Estimand, title: str, prior: Prior
    ) -> Study:
        """From the sample as the call gave it. ``by`` has the groups that the result is about."""
        sample, at, is_transfer = read.sample, read.survey.labelled, prior.is_about_unlabelled
        question = _question(read, estimand, title) + ", among the unlabelled rows" * is_transfer
        if by is not None:
            question += f", in each of {len(by):,} groups by {_names(by.columns)}"
        data = _design(read, may_go_by_class=is_transfer)
        weight = sample.stands_for(sample.labelled_at)
        for name, labels in read.labels.items():
            where = f" in {name!r}" * (len(read.labels) > 1)
            data += _coding(labels, at, where, question)
            data += [_accuracy(labels, guess, at, weight, where) for guess in labels.guesses]
        features = [each.name for each in sample.predictors if not each.is_ai]
        own_rows = "" if isinstance(getattr(prior, "base", ""), str) else "imaginary rows"
        if getattr(prior, "donor", None) is not None:
            own_rows = "rows that a simpler regression labelled"
        return cls(question, data, features, own_rows)

    def derived(self, words: str) -> Study:
        """The same study, of something worked out from its terms."""
        return replace(self, question=f"{words} {self.question}")


def paragraph(post: Posterior, level: float) -> str:
    """See ``Posterior.methods``."""
    from importlib.metadata import version

    study, rows = post.later["study"], post.labelled + post.unlabelled
    share = f"{post.labelled:,} of the" if post.unlabelled else "all"
    sentences = [f"We estimated {study.question}", f"People labelled {share} {rows:,} rows"]
    sentences += [*study.data, _prior(post, study), _results(post, level)]
    sentences += [f"We made {len(post.draws):,} draws with aiprior {version('aiprior')}"]
    text = ". ".join(sentences) + "."
    cited = [f"{key[:-5]} ({key[-4:]}). {work}." for key, work in WORKS.items() if key in text]
    return "\n\n".join([text, "\n".join(cited)]).strip()


def _question(read: Reading, estimand: Estimand, title: str) -> str:
    if isinstance(estimand, BradleyTerry):
        return f"the Bradley–Terry strengths of {len(estimand.terms):,} players"
    if isinstance(estimand, Regression):
        return f"the coefficients of a {title[0].lower()}{title[1:]}"
    if not isinstance(estimand, Mean | Quantile):
        what = "a statistic of" if isinstance(estimand, Statistic) else "the minimiser of a loss in"
        return f"{what} the human labels in {_names(read.labels)}"
    ((name, labels),) = read.labels.items()
    column, encoding = f" in {name!r}" * (len(labels.votes.coders) == 1), labels.encoding
    if isinstance(estimand, Quantile):
        what = "median" if estimand.q == 0.5 else f"{estimand.q:g} quantile"
        order = ""
        if encoding.classes and not encoding.positive:
            order = f", with {_names(encoding.classes)} counted as 0, 1 and so on"
        return f"the {what} of the human label{column}{order}"
    if len(estimand.terms) > 1:
        return f"the share of rows that people would put in each class{column}"
    if read.sample.two_values == (0, 1):
        return f"the share of rows that people would label {_positive(encoding) or 1}{column}"
    return f"the mean of the human label{column}"


def _design(read: Reading, may_go_by_class: bool) -> list[str]:
    sample, design, sentences = read.sample, read.sample.design, []
    if left_out := (~read.survey.keep).sum():
        sentences += [f"A further {left_out:,} were left out, for a blank or a zero weight"]
    if (chances := read.survey.chances) is not None:
        how = "at random within strata" if design.stratified else "with known chances"
        ends = sorted({f"{end(chances):.2g}" for end in (np.min, np.max)}, key=float)
        sentences += [
            f"The labelled rows were picked {how}, and each was weighted by the inverse of its "
            f"chance ({' to '.join(ends)})"
        ]
    elif may_go_by_class:
        sentences += ["The labelled rows were treated as a random sample of each true class"]
    elif not sample.labelled.all():
        within = " of each group" * (sample.groups is not None)
        sentences += [f"The labelled rows were treated as a random sample{within}"]
    if design.weighted:
        sentences += ["All rows were weighted to the target population"]
    if design.has_dependence:
        count, labelled = (each.facts()["Clusters"] for each in (design, design[sample.labelled]))
        sentences += [
            f"The independent units were {count} clusters of rows, {labelled} of them with a label"
        ]
    return sentences


def _coding(labels: Labels, at: Array, where: str, question: str) -> list[str]:
    """What counted as 1, and how well the coders agreed on the rows ``at``."""
    sentences, votes, positive = [], labels.votes.values[at], _positive(labels.encoding)
    if positive and f"would label {positive}" not in question:
        sentences += [f"The label {positive}{where} counted as 1, and any other as 0"]
    if (coders := (~np.isnan(votes)).any(axis=0).sum()) < 2:
        return sentences
    sentences += [
        f"There were {coders} coders{where}, and a row's labels shared its weight equally"
    ]
    rows, unanimous, alpha = agreement(votes, nominal=bool(labels.encoding.classes))
    if not rows:
        return [*sentences, "No row had two, so their agreement is unknown"]
    kind = "nominal" if labels.encoding.classes else "interval"
    return [
        *sentences,
        f"They were unanimous on {_percent(unanimous)} of the {rows:,} rows with two or "
        "more" + f" (Krippendorff's {kind} alpha {alpha:z.2f})" * bool(np.isfinite(alpha)),
    ]


def _accuracy(labels: Labels, guess: Guess, at: Array, weight: Array, where: str) -> str:
    """Agreement for an AI that gives the coders' labels, and correlation for one with numbers."""
    name, column, label = guess.name, guess.column[at], labels.encoding
    votes = labels.votes.values[at]
    cast = ~np.isnan(votes) & ~column.blank[:, None]
    row, human = np.nonzero(cast)[0], votes[cast]
    ai, mass = guess.label[at][row], weight[row] / cast.sum(axis=1)[row]
    if not len(row):
        return f"The AI ({name!r}) answered none of the labelled rows"
    rows = "the labelled rows"
    if column.blank.any():
        rows = f"the {len(np.unique(row)):,} labelled rows that it answered"
    rows += ", weighted as in the analysis" * bool(np.ptp(weight))

    values = np.unique(human)
    is_in_kind = len(values) <= POINTS and np.isin(ai, [*values, 0, 1]).all()
    if np.isfinite(ai).any() if label.classes else is_in_kind:
        if label.positive:
            human, ai = np.isin(human, label.positive), np.isin(ai, label.positive)
        share = _percent(np.average(ai == human, weights=mass))
        return f"The AI ({name!r}) agreed with the human label{where} on {share} of {rows}"

    target, has_numbers = f"the human label{where}", column.levels is None and not label.classes
    if label.classes and (label.positive or len(label.classes) == 2):  # beside a probability
        one = replace(label, positive=label.positive or (1,))
        human, ai = 1.0 * np.isin(human, one.positive), column.values[row]
        target, has_numbers = f"the label {_positive(one)}{where}", column.levels is None
    if not (has_numbers and np.ptp(human) > 0 and np.ptp(ai) > 0):
        return f"The accuracy of the AI ({name!r}) could not be measured on these labels"
    (a, c), (_, b) = np.cov(human, ai, aweights=mass, ddof=0)
    r = c / np.sqrt(a * b)
    return f"The AI ({name!r}) had a correlation of {r:z.2f} with {target} on {rows}"


def _prior(post: Posterior, study: Study) -> str:
    account = PRIORS.get(post.prior)
    if account is None:
        return f"The prior was {post.settings}"
    sources = ["the AI's labels"] * post.has_ai + [_names(study.features)] * bool(study.features)
    if post.prior == "Debiased" and not (sources and post.unlabelled):
        return f"No AI was used. The posterior {BOOTSTRAP}"
    rows = study.own_rows or " and ".join(sources) or "imaginary rows"
    if not post.has_ai and post.prior == "Debiased":
        rows = f"the values of {rows}"
    text = f"The prior was {post.settings}. The posterior {account.format(rows=rows, bias=BIAS)}"
    details = [post.details, *(each for each in post.details.values() if isinstance(each, dict))]
    if any(each.get("is_learnt") for each in details):
        text += ". " + LEARNT
    if any(each.get("conflict") for each in details):
        text += ". The labelled rows conflicted with the prior, by a Bayes factor of over 20"
    return text


def _results(post: Posterior, level: float) -> str:
    numbers = np.column_stack([post.point, post.interval(level)[["lower", "upper"]]])
    point = "estimate" if post.estimates is not None else "posterior median"
    interval = f"central {100 * level:g}% credible interval"
    if len(numbers) > MOST_TERMS:
        return f"For each of the {len(numbers):,} terms we report the {point} and the {interval}"
    cells = [[written(value, places_for(each[None])) for value in each] for each in numbers]
    if len(cells) == 1:
        estimate, lower, upper = cells[0]
        return f"The {point} was {estimate}, with a {interval} from {lower} to {upper}"
    terms = zip(post.draws.columns, cells, strict=True)
    listed = _joined([f"{mid} ({low} to {high}) for '{term}'" for term, (mid, low, high) in terms])
    return f"The {point}s, with {interval}s, were {listed}"


def _positive(label: Encoding) -> str:
    return _names([(label.classes or [])[j] for j in label.positive], "or")


def _names(names: Iterable[Any], word: str = "and") -> str:
    return _joined([f"{n:g}" if isinstance(n, float) else f"'{n}'" for n in names], word)


def _joined(parts: list[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _percent(share: Any) -> str:
    """To a whole per cent, which is 100% only if there is no exception."""
    return f"{share:.0%}" if share < 0.995 or share == 1 else "over 99%"
