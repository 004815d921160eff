# %% [markdown]
# # Debiasing the AI prior
#
# A model has labelled 20,000 texts, and people have labelled 100 of them, picked at random. You
# want the share of positive texts, with an interval to publish. The model is fairly accurate, but
# it leans towards "yes". Can it shorten your interval without moving it?
#
# Here the true share is 30%, and we repeat the whole study thirty times.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import aiprior as ap
from aiprior.plots import COLOURS
from aiprior.plots.coverage import plot_coverage
from aiprior.plots.page import say, setup, show

setup()
rng = np.random.default_rng(0)


def simulate(n, rows=20_000, share=0.3, hits=0.95, false_alarms=0.15):
    """Human labels on the first n rows, and the AI's on all."""
    truth = rng.random(rows) < share
    f = rng.random(rows) < np.where(truth, hits, false_alarms)
    return np.where(np.arange(rows) < n, truth, np.nan), f.astype(float)


def interval(post):
    return post.interval(0.9).to_numpy()[0]


# %%
priors = {
    "Human only": ap.DirichletProcess(0),
    "Dirichlet process": ap.DirichletProcess(100),
    "Debiased": ap.Debiased(),
}
samples = [simulate(100) for _ in range(30)]
intervals = {
    name: [interval(ap.mean(y, f, prior=prior, rng=rng)) for y, f in samples]
    for name, prior in priors.items()
}

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 3, sharex=True, sharey=True, figsize=(6.4, 3.6))
for ax, (name, found) in zip(axes, intervals.items(), strict=True):
    ends = np.array(found)
    missed = np.flatnonzero((ends[:, 0] > 0.3) | (ends[:, 1] < 0.3))
    ax.hlines(range(30), *ends.T, color=COLOURS[name])
    ax.plot(ends[missed].mean(axis=1), missed, "x", color=COLOURS["Truth"])
    ax.axvline(0.3, color=COLOURS["Truth"], linewidth=1, linestyle="--")
    title = f"{name}\nwidth {np.diff(ends).mean():.2f}"
    ax.set(title=title, xlabel="Share", yticks=[])
axes[0].set_ylabel("Repetition")
show(
    fig,
    caption="Thirty 90% intervals by each method. The dashed line is the "
    "truth, and a cross marks a miss.",
    alt="Three panels of intervals. The human-only ones are long and centred "
    "on the truth. The Dirichlet-process ones are short but lie to its right. "
    "The debiased ones are short and centred.",
)

# %% [markdown]
# This chapter derives the third method, the library's default, in three steps: as a *control
# variate*, then as Bayes' rule for two kinds of row, and then for any question.
#
# ## Why the raw prior fails
#
# [The Dirichlet-process prior](06_posterior_bootstrap.ipynb) counts the model's labels as $\alpha$
# more rows. If their mean is too high by $b$, the posterior's centre is too high by
# $\alpha b/(n+\alpha)$. Its standard deviation is about $\sigma/\sqrt{n+\alpha}$, where $\sigma$
# is that of one label. So the error, in standard deviations, is
#
# $$ \frac{\alpha}{\sqrt{n+\alpha}}\,\frac{b}{\sigma}. \tag{1} $$
#
# To halve the variance you need $\alpha = n$, and then (1) is $\sqrt{n/2}\,b/\sigma$. It *grows*
# with the number of labels. No concentration gives both a real gain and a small error, unless the
# model is nearly unbiased.
#
# The prior leaves some evidence unused. On $n$ rows we have both labels, so we can *measure* the
# model's bias.
#
# ## Step 1: a control variate
#
# A *control variate* is a quantity whose expectation we know, and whose noise moves with the noise
# of our estimate. Subtracting some of it removes noise, and adds no bias.
#
# Write $\bar y$ and $\bar f$ for the means of the two labels on the labelled rows, and
# $\bar f_{\text{all}}$ for the AI's mean on all rows. The labelled rows are a random sample, so the
# gap $\bar f_{\text{all}} - \bar f$ has expectation zero, *whatever the AI's bias*. For any number
# $\Omega$, then,
#
# $$ \hat\theta = \bar y + \Omega \, (\bar f_{\text{all}} - \bar f) \tag{2} $$
#
# is unbiased. Suppose that the pool is so large that $\bar f_{\text{all}}$ has no noise. What
# varies in (2) is the mean of $y - \Omega f$ over $n$ rows, and one such row has the variance
#
# $$ \sigma_y^2 - 2 \, \Omega \operatorname{Cov}(y, f) + \Omega^2 \sigma_f^2. $$
#
# That is a parabola in $\Omega$. Set its derivative to zero, and the best $\Omega$ is the slope of
# a regression of $y$ on $f$:
#
# $$ \Omega = \operatorname{Cov}(y, f) \, / \, \sigma_f^2. \tag{3} $$
#
# Put (3) back into the parabola. Its last two terms add up to $-\rho^2 \sigma_y^2$, where $\rho$
# is the correlation of the two labels, so
#
# $$ \operatorname{Var}(\hat\theta) = (1 - \rho^2) \, \sigma_y^2 / n. \tag{4} $$
#
# We pay only for the part of $y$ that the AI can't predict. A useless AI has $\Omega = 0$, and
# drops out. This much is [PPI++](01_first_steps.ipynb), and survey statisticians know it as the
# regression estimator.
#
# Its trouble is that $\Omega$ and $\rho$ come from the same few rows. If the AI happens to be right
# on all twenty, they are both 1, and (4) is zero. The interval has no width, though twenty
# successes hardly prove an AI perfect. We need to carry our doubt about the AI's quality, and
# carrying doubt is what Bayes' rule is for.
#
# ## Step 2: Bayes' rule for two strata
#
# Let both labels be 0 or 1. The AI then sorts the rows into two *strata*: those that it flags, a
# share $\pi$, and the rest. Let $p_1$ and $p_0$ be the shares of true positives in each. Then
#
# $$ \theta = \pi \, p_1 + (1 - \pi) \, p_0. \tag{5} $$
#
# That is three plain shares, and [chapter 1](01_first_steps.ipynb) showed how to learn a share. All
# the rows tell us of $\pi$. The labelled rows in each stratum tell us of its $p$, to which we give
# the Beta(½, ½) prior of [Jeffreys (1946)](../book/references.md#jeffreys-1946). This is the
# chain-rule estimate of [Hofer et al. (2024)](../book/references.md#hofer-2024).


# %%
def two_strata(y, f, draws=4000):
    def share_given(answer):
        labels = y[(f == answer) & ~np.isnan(y)]
        return rng.beta(0.5 + labels.sum(), 0.5 + (1 - labels).sum(), draws)

    pi = rng.beta(f.sum(), (1 - f).sum(), draws)
    return pi * share_given(1) + (1 - pi) * share_given(0)  # equation (5)


# %% [markdown]
# Twenty successes no longer end our doubt, since each stratum keeps half an imaginary row on which
# the AI is wrong.
#
# Now for the link with step 1. A regression line on a 0/1 variable passes through the two strata's
# means, so its slope is $\Omega = p_1 - p_0$, and its height at any $f$ is $p_0 + \Omega f$. At
# $\bar f$ that height is $\bar y$. At $\pi$ it is $\theta$. Subtract the one from the other:
#
# $$ \theta - \bar y = \Omega \, (\pi - \bar f). $$
#
# This is (2). **Bayes' rule for two strata is the control variate, with every part of it drawn from
# a posterior.**
#
# ## Step 3: any question
#
# A Beta draw is a draw of the Bayesian bootstrap: give each row an exponential weight, and take the
# weighted share. Jeffreys' priors are then four *pseudo-rows*, one at each corner
# $(y, f) \in \{0, 1\}^2$, each with a Gamma(½) weight. They are sceptical: they say that the AI may
# be wrong in either direction.
#
# Said like that, nothing needs the labels to be 0 or 1, or the question to be a mean. Draw weights
# $w$. Fit the estimand to the human labels, which gives $\theta_y$. Fit it with the *same* weights
# to the AI's labels on the same rows, which gives $\theta_f$, and to the AI's labels on all rows,
# which gives $\theta_{\text{all}}$. One draw is
#
# $$ \theta = \theta_y + \Omega(w) \, (\theta_{\text{all}} - \theta_f). \tag{6} $$
#
# To first order, any fit is the mean of its rows' *influence values* $\psi$, which say how far each
# row pulls it ([chapter 5](05_gibbs_prior.ipynb)). So (3) holds with $\psi_y$ and $\psi_f$ in place
# of the labels, a slope for each coefficient:
#
# $$ \Omega(w) = \frac{\operatorname{Cov}_w(\psi_y, \psi_f)}{\operatorname{Var}_w(\psi_f)}. \tag{7} $$
#
# For a mean, $\psi$ is just the label less its average. Here is all of it, for a share.


# %%
def debiased(y, f, draws=4000):
    seen = ~np.isnan(y)
    ys, fs = np.append(y[seen], [0, 0, 1, 1]), np.append(f[seen], [0, 1, 0, 1])
    mass = np.append(np.ones(seen.sum()), [0.5] * 4)
    w = rng.gamma(mass, size=(draws, len(ys)))
    w /= w.sum(axis=1, keepdims=True)

    theta_y, theta_f = w @ ys, w @ fs
    theta_all = rng.beta(f.sum(), (1 - f).sum(), draws)
    covariance = w @ (ys * fs) - theta_y * theta_f
    omega = covariance / (w @ fs**2 - theta_f**2)  # equation (7)
    return theta_y + omega * (theta_all - theta_f)  # equation (6)


y, f = simulate(100)
post = ap.mean(y, f, draws=4000, rng=rng)
three = {
    "two strata, (5)": two_strata(y, f),
    "by hand, (6)": debiased(y, f),
    "library": post.draws["mean"],
}
pd.DataFrame(three).quantile([0.05, 0.5, 0.95]).T.round(3)

# %% [markdown]
# The three agree, up to Monte Carlo error. The library's `priors/debiased/corrected.py` is the same
# recipe, and cites these equations. Its result shows each kind of label alone beside the estimate:

# %%
post

# %% [markdown]
# ## The limit
#
# As $n$ grows, four half-rows stop mattering, and $\Omega(w)$ settles at (3). Write each weight as
# $(1 + e_i) / n$, where $e_i$ has mean 0 and variance 1. To first order, (6) then differs from its
# centre by
#
# $$ \frac1n \sum_i e_i \, (\psi_{y,i} - \Omega \, \psi_{f,i}), $$
#
# and by the small noise of $\theta_{\text{all}}$. A sum of many independent terms is normal, and
# this one has the variance (4). The centre itself is (2), which over repeated samples is normal
# about the truth with that same variance. So the posterior's spread *is* its centre's error, and
# its intervals cover. Unlike (1), no term holds the AI's bias.
#
# With many labels, then, the default and PPI++ agree. Between two strata and the limit, (6) is an
# approximation, not Bayes' rule under one model, and must earn its place by its coverage.
#
# ## Two more ideas
#
# **The AI's answers are predictors.** Step 1 never asked $f$ to be a label. Any function of what is
# known on every row has a gap with expectation zero. So the library puts a *score* in the place of
# $f$: a prediction of the human label from every AI column and any `features`. An answer in other
# words, on another scale, or missing altogether is just one more value to predict from. A labelled
# row's score is made without its own label, or it would look better than it is.

# %%
words = np.where(f == 1, "Label: B", "Label: A")
words[::50] = "Sorry, I can't help with that."
pd.DataFrame(
    {"0 and 1": interval(post), "words": interval(ap.mean(y, words, rng=rng))},
    index=["lower", "upper"],
).T.round(3)

# %% [markdown]
# **Few measurements leave their own spread in doubt.** A share's variance follows from the share. A
# continuous label's must be estimated, and the bootstrap is then too narrow, for the reason that we
# use Student's $t$. So with $p$ coefficients each draw is moved from the median by the factor
#
# $$ \sqrt{\frac{n+1}{n-p-1}\cdot\frac{\nu}{\chi^2_\nu}}. \tag{8} $$
#
# Here $\chi^2_\nu$ is a fresh chi-squared number with $\nu$ degrees of freedom. For normal labels
# $\nu$ is about $n - p - 1$, and heavy tails lower it.
#
# [The appendix](../book/method.md) states exactly what the code does: the score, each question's
# pseudo-rows, quantiles, groups, clusters, and the check that the labelled rows look random.
#
# ## Whose idea is this?
#
# Little of it is new. Equation (5) is Hofer et al.'s. Equation (6), under the ordinary bootstrap,
# is *predict, then debias*: [Kluger et al. (2025)](../book/references.md#kluger-2025) have a slope
# for each coefficient, clusters, unequal chances and imputed covariates.
# [O'Hagan and Ročková (2025)](../book/references.md#ohagan-rockova-2025) name debiasing as the next
# step, and [Choi and O'Hagan (2026)](../book/references.md#choi-ohagan-2026) take it, by correcting
# the AI's labels before they become the prior. We add the pseudo-rows for any question, a slope
# that is drawn afresh each time, and the stretch (8).
#
# ## Does it cover?
#
# We draw $n$ labelled rows and a pool of 5,000 from each real table, with replacement, so that the
# table's own value is the truth. (The median's pool is 2,000, since ppi-python is slow there.)
# Other cases are simulated. Each cell has 400 repetitions of a 90% interval from 1000 draws, or 200
# at $n = 1000$, for a Monte Carlo error of 0.015 or 0.021. The Dirichlet process and `ppboot` have
# 60. A sample that a method refuses is counted apart, and not as a miss. The two census tables are
# [stand-ins](../data/README.md) for the paper's. `make reproduce STUDY=coverage` reruns it all.

# %% tags=["hide-input"]
study = ap.studies.load("coverage")
show(
    plot_coverage(study[study["real"]]),
    caption="Coverage on the real tables, a dot for each. The Dirichlet "
    "process uses our corrected matching rule; chapter 9 has the paper's own "
    "rules. For the median, PPI++ is plain PPI.",
    alt="Coverage against n. The debiased posterior's dots lie near 90% at "
    "every n. PPI++'s lie lower at n = 20 and 50. Some of the Dirichlet "
    "process's lie below at every n.",
)

# %% [markdown]
# Here is the default's coverage in every case. Those marked *new* played no part in its design.

# %% tags=["hide-input"]
ours = study[study["method"] == "Debiased"]
names = ours["title"] + np.where(ours["unseen"], " (new)", "")
cells = ours.assign(title=names).pivot(index="title", columns="n")["coverage"]
cells.loc[names.unique()].rename_axis(None).round(2)

# %% [markdown]
# ## Where does the gain come from?
#
# Coverage alone can be bought with width. The *interval score*
# ([Gneiting and Raftery, 2007](../book/references.md#gneiting-raftery-2007)) charges for both: at
# 90%, it is the width plus 20 times the distance of any miss. Lower is better. We divide each
# method's mean score by PPI++'s on the same samples.
#
# The table is for the real shares, where the rivals are strongest. *Jeffreys* uses no AI. `ppboot`
# is ppi-python's bootstrap, with 500 resamples. *PPI++ with pseudo-rows* is PPI++'s own formula,
# after our four half-rows have joined the labelled ones.

# %% tags=["hide-input"]
rivals = ["Debiased", "PPI++ with pseudo-rows", "PPI++", "ppboot", "Jeffreys"]
shares = study[study["real"] & (study["kind"] == "proportion")]
by_method = shares[shares["n"] <= 200].groupby(["method", "n"])
summary = {
    "mean coverage": by_method["coverage"].mean(),
    "score ÷ PPI++'s": by_method["score_ratio"].agg(stats.gmean),
}
pd.DataFrame(summary).unstack().loc[rivals].rename_axis(None).round(2)

# %% tags=["remove-input"]
ratio = summary["score ÷ PPI++'s"]
patched = ratio["PPI++ with pseudo-rows"]
fits = ours[(ours["kind"] == "regression") & (ours["n"] >= 50)]
say(f"""
    The scores are geometric means over {shares["case"].nunique()} tables.
    **Our gain over PPI++ comes from the pseudo-rows.** With 20 labels our
    score is {ratio["Debiased", 20]:.2f} of PPI++'s, and PPI++ with the same
    half-rows reaches {patched[20]:.2f}. With 200 labels the figures are
    {ratio["Debiased", 200]:.2f} and {patched[200]:.2f}: as the limit
    promised, nothing is left to gain. What the AI itself is worth shows in
    the last row. Jeffreys' interval is safe, and at 200 labels its score is
    {ratio["Jeffreys", 200]:.2f} times PPI++'s.

    So for one share, four half-rows added to PPI++ would serve you about as
    well. The posterior earns its keep elsewhere. It carries the same caution
    to regressions, where for $n \\ge 50$ it covers at least
    {fits["coverage"].min():.2f}, and to any function of the answer. To need
    *fewer labels* than PPI++ takes more information: see
    [chapter 13](13_many_small_groups.ipynb) and
    [chapter 14](14_which_rows_to_label.ipynb).
""")

# %% [markdown]
# ## A hunt for faults
#
# Cases that an author chooses are the cases that the author thought of. So a second study draws its
# cases at random: the question, the design, the number of labels, classes, groups and AIs, the AIs'
# quality and how they fail, the event's rarity, and the formula. Each has a known truth, and at
# least 50 labels. In each we judge a few things that a reader might quote, such as a rare class, the
# average over groups, or a contrast. The method was tuned on other draws of such cases, and on two
# of these, so the test is not wholly independent.

# %% tags=["hide-input"]
stress = ap.studies.load("stress").query("method == 'Debiased'")
first = stress[stress["stage"] == "first"]
fig, ax = plt.subplots(figsize=(6, 2.8))
edges = np.arange(0.7025, 1.01, 0.01)
ax.hist(first["coverage"].clip(lower=0.705), edges, color=COLOURS["Debiased"])
ax.axvline(0.9, color=COLOURS["Truth"], linewidth=1, linestyle="--")
ax.set(xlabel="Coverage of 90% intervals", ylabel="Targets")
show(
    fig,
    caption=f"{len(first)} targets in {first['scenario'].nunique()} random "
    "cases, with 200 repetitions of 300 draws. Chance alone scatters a "
    "coverage by 0.02.",
    alt="A histogram with a hump near 0.9 and a long shoulder up to 1.",
)

# %% tags=["remove-input"]
again = stress[stress["stage"] == "again"]
lowest = again.nsmallest(1, "coverage").iloc[0]
say(f"""
    The median is {first["coverage"].median():.2f}. In
    {again["scenario"].nunique()} cases some target fell under 0.85, and we
    ran those again on {lowest.repetitions:.0f} fresh samples. Then
    {(again["coverage"] < 0.85).sum()} stayed under it, and the lowest was
    {lowest.coverage:.3f} ± {lowest.coverage_se:.3f} ({lowest.estimand},
    {lowest.design}, n = {lowest.n}). The default errs on the wide side:
    {(first["coverage"] > 0.97).mean():.0%} of the targets cover more than
    0.97. It refused, or nobody had labelled the class asked about, in
    {first["refused"].mean():.1%} of the samples.
""")

# %% [markdown]
# ## Where it fails

# %% tags=["remove-input"]
worst = ours.nsmallest(2, "coverage")
listed = " and ".join(
    f"{r.coverage:.2f} ({r.title}, n = {r.n})" for r in worst.itertuples()
)
perfect = study.query("case == 'near_perfect' and n == 20").set_index("method")
we, they = perfect.loc["Debiased"], perfect.loc["PPI++"]
say(f"""
    **Very few labels, or a long tail.** The lowest coverages in the first
    study are {listed}. A small sample often holds none of the rare rows that
    matter, and then nothing can show their size.

    **A nearly perfect AI and very few labels.** The pseudo-rows then cost
    width. With a 99% accurate AI and 20 labels, our interval is
    {we.width / they.width:.1f} times as wide as PPI++'s. It covers
    {we.coverage:.2f} against {they.coverage:.2f}, and its score is
    {we.score_ratio:.2f} ± {we.score_ratio_se:.2f} times PPI++'s. Twenty
    labels can't tell 99% from 90%, and we pay for admitting it.
""")

# %% [markdown]
# **A rare event, averaged over many small groups.** The average's interval covers, but only by being
# wide, and its centre is too high (Exercise 2). For the overall share, leave out `by=`. For the groups,
# see [chapter 13](13_many_small_groups.ipynb).
#
# **Rows picked by their true label.** Suppose that the coders tend to skip negative texts. The
# labelled rows then hold too many positives even among rows with the *same* AI label, and nothing
# in the table can show that.

# %%
truth, f = simulate(20_000)
kept = rng.random(20_000) < np.where(truth == 1, 0.06, 0.02)
ap.mean(np.where(kept, truth, np.nan), f, rng=rng)

# %% [markdown]
# The truth is 0.30. The method noticed that something was wrong and repaired the part that shows
# in $f$, but the interval still misses. Only the way that you sample can prevent this.
#
# **Coders who are wrong.** The human label *defines* the truth here. If the coders are biased, so
# is the answer.
#
# ## Recap
#
# - A prior that counts AI labels as data takes on their bias, and more labels don't cure it.
# - The gap between the AI's answers on all rows and on the labelled ones is a control variate. It
#   cuts the variance by the factor $1 - \rho^2$, and adds no bias.
# - For yes/no labels, drawing it from a posterior is Bayes' rule for two strata. Random weights and
#   a few sceptical pseudo-rows carry that to any question.
# - With many labels it agrees with PPI++. With few, the pseudo-rows keep it honest.
# - It all rests on labelling rows at random, or with known chances.
#
# ## Exercises
#
# ### Exercise 1: the wrong slope
#
# Suppose that you use $c \, \Omega$ in place of the best slope $\Omega$. What is the variance of
# (2)? For which $c$ are you still better off than with no AI? What does that say about estimating
# $\Omega$ from a few rows?

# %% tags=["solution", "hide-cell"]
# The parabola gives the factor 1 − ρ² c (2 − c), which is below 1 for any c
# between 0 and 2. Near c = 1 it is flat: a slope that is 30% off loses only
# 9% of the gain. So a rough slope will do.
y, f = simulate(20_000)
omega, rho = np.cov(y, f)[0, 1] / f.var(), np.corrcoef(y, f)[0, 1]
c = np.array([0, 0.7, 1, 1.3, 2, 2.5])
found = [np.var(y - each * omega * f) / y.var() for each in c]
table = {"simulated": found, "formula": 1 - rho**2 * c * (2 - c)}
pd.DataFrame(table, pd.Index(c, name="c")).round(2)

# %% [markdown]
# ### Exercise 2: pseudo-rows that add up
#
# Twenty groups each have a 5% event and 15 labels. Analyse each group by `two_strata`, and average
# the groups' draws. Why does the interval miss 0.05, though each group's own would cover? Compare
# the library's average.

# %% tags=["solution", "hide-cell"]
# Each group's half-rows pull it towards ½. One group's interval is wide enough
# to hide that. In the average the noise cancels, and the pull doesn't. The
# library lets all the groups fall back from their pull together in some of the
# draws, so that the average is as unsure of the pull as one group is.
y, f = simulate(300, rows=6000, share=0.05)
group = np.arange(6000) % 20
apart = np.mean(
    [two_strata(y[group == g], f[group == g]) for g in range(20)], 0
)
library = ap.mean(y, f, by=group, draws=4000, rng=rng).draws.mean(axis=1)
both = pd.DataFrame({"one by one": apart, "library": library})
both.quantile([0.05, 0.95]).T.round(3)

# %% [markdown]
# ### Exercise 3: no positives at all
#
# An event has a rate of 2%, and none of your 40 labelled rows shows it. What does PPI++ say? Which
# of the three shares in (5) sets the default's upper end?

# %% tags=["solution", "hide-cell"]
# PPI++ sees no variance, and gives the single point 0. In (5) both strata keep
# some doubt. The flagged one is small but hardly labelled, so p₁ could be
# anything. The other is well labelled but large. They contribute about alike.
y, f = simulate(40, share=0.02, hits=0.7, false_alarms=0.02)
y[:40] = 0
flagged, pi = f[:40].sum(), f.mean()
upper = {
    "π p₁": pi * stats.beta(0.5, 0.5 + flagged).ppf(0.95),
    "(1 − π) p₀": (1 - pi) * stats.beta(0.5, 40.5 - flagged).ppf(0.95),
    "θ": interval(ap.mean(y, f, rng=rng))[1],
}
pd.Series(upper, name="95% quantile").to_frame().round(3)

# %% [markdown]
# ### Problem: an AI that may abstain
#
# An AI answers "yes", "no" or "unsure", for 25%, 55% and 20% of the texts. Among those, the true
# shares of positives are 0.9, 0.05 and 0.7. The pool is very large.
#
# 1. Write the analogue of (5), and find $\theta$. *(2 marks)*
# 2. Find the variance of its estimate from $n$ random labels, for large $n$. *(2 marks)*
# 3. Find $\rho^2$ in (4) if "unsure" is coded as 0, as ½, and as 1. Which coding of the three
#    answers is best of all, and why does it match your answer to 2? *(3 marks)*
# 4. Simulate 500 studies with $n = 200$. Compare the coverage and width of your posterior with
#    those of `ap.mean` on the raw words, with Monte Carlo errors. *(3 marks)*
