# %% [markdown]
# # Many small groups
#
# On which topics is the news most often worded with bias? We have [3,021 sentences](../data/media-bias.md)
# on 23 topics. GPT-4 has judged all but 30, which we leave out. People have time for 160: eight for each of
# twenty topics, and none for the other three.
#
# [The default](13_debiasing.ipynb) treats each topic as a study of its own. With eight labels it says
# little, and with
# none it refuses. Yet all the topics show how GPT-4's answers relate to people's. This chapter makes
# the AI's answer for each topic into a prior, and lets the data decide how much that prior weighs.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import aiprior as ap
from aiprior.plots import COLOURS
from aiprior.plots.page import setup, show

setup()
rng = np.random.default_rng(0)

news = ap.datasets.media_bias().dropna(subset="ai")[["topic", "human", "ai"]]
news = news.astype({"topic": str, "human": float, "ai": float})
truth = news.groupby("topic")["human"].mean()

unread = rng.choice(truth.index, 3, replace=False)
some = news[~news["topic"].isin(unread)]
read = some.groupby("topic").sample(8, random_state=rng).index
df = news.assign(human=news["human"].where(news.index.isin(read)))

pooling = {"by": "topic", "prior": ap.Pooled(), "rng": 0}
pooled = ap.mean("human", "ai", data=df, **pooling)
alone = ap.mean("human", "ai", data=df.loc[some.index], by="topic", rng=0)

# %% tags=["hide-input"]
order = truth.sort_values().index
height = np.arange(len(order))
figure, ax = plt.subplots(figsize=(6, 6.5))
for post, shift in [(alone, 0.17), (pooled, -0.17)]:
    ends = post.interval(0.9).reindex(order).T.to_numpy()
    ax.hlines(height + shift, *ends, COLOURS[post.prior], label=post.prior)
ax.plot(truth[order], height, "k|", markersize=11, mew=2, label="Truth")
ax.set_yticks(height, order.str[:22], fontsize=9)
ax.set(xlabel="Share of biased sentences", xlim=(0, 1))
figure.legend(loc="outside upper center", ncols=3)
show(
    figure,
    caption="90% intervals by the default, Debiased, and by pooling.",
    alt="The pooled intervals are shorter, and most hold the truth.",
)

# %% [markdown]
# ## Two opinions about each group
#
# Each topic is a *group*. Group $g$ has a true share $\theta_g$, and $n_g$ human labels $y$ with
# mean $\bar y_g$. The AI's labels $f$ have the mean $\bar f_g$ on those same rows, and $F_g$ on
# all of the group's rows.
#
# The first opinion is the group's own. It corrects the human mean for the luck of the draw, as in
# [chapter 13](13_debiasing.ipynb):
#
# $$ d_g = \bar y_g + b \, (F_g - \bar f_g). \tag{1} $$
#
# Here $b$ is the slope of $y$ on $f$, which we take to be the same in every group. This *direct
# estimate* is unbiased, and noisy. Its variance is $\sigma^2 / n_g$, where $\sigma^2$ is the
# variance of $y$ that $f$ leaves unexplained.
#
# The second opinion is the AI's, $F_g$. It has little noise, and an unknown bias. With one group
# we could do no more. With many we can see how the truth goes with $F_g$, and draw a line:
#
# $$ \theta_g \sim N(a + c F_g, \; \tau^2). \tag{2} $$
#
# This prior has unknowns of its own, so it is called *hierarchical*. The intercept $a$ and the slope $c$
# remove the bias that the groups share. The standard deviation $\tau$ says how far a group strays from the
# line. Call its own departure $u_g$. For a single row, with an error $e$ of variance $\sigma^2$, the model
# is
#
# $$ y = a + b f + (c - b) F_g + u_g + e. \tag{3} $$
#
# ## A prior whose weight is learnt
#
# Write $m_g = a + c F_g$ for the prior's mean, and $\alpha = \sigma^2 / \tau^2$. A normal prior and
# a normal estimate give a normal posterior, with variance $\sigma^2 / (\alpha + n_g)$ and mean
#
# $$ \frac{\alpha \, m_g + n_g \, d_g}{\alpha + n_g}. \tag{4} $$
#
# So the AI's opinion counts as $\alpha$ human labels. Its weight $\alpha / (\alpha + n_g)$ is the
# group's *shrinkage*. A group with no label has only the prior.
#
# We have met $\alpha$ before, as the concentration of [chapter 2](02_power_prior.ipynb). One group
# offers only one look at the AI's bias, but here there are twenty.
# Put (1) and (2) together, and the direct estimates scatter about the line like this:
#
# $$ d_g \sim N\Big(m_g, \; \frac{\sigma^2}{\alpha} + \frac{\sigma^2}{n_g}\Big). \tag{5} $$
#
# The second part of that variance is noise of a known size, so the scatter that is left over
# tells us $\alpha$. We
# give $\tau / \sigma$ a *half-Cauchy* prior, with density proportional to $1 / (1 + x^2)$ for
# $x > 0$: nearly flat below 1, with a long tail. The line gets a flat prior.
#
# ## Written out
#
# First the direct estimates, from (1).

# %%
rows = df.dropna()
means = rows.groupby("topic").mean()
within = rows[["human", "ai"]] - means.loc[rows["topic"]].to_numpy()
b = np.polyfit(within["ai"], within["human"], 1)[0]
errors = within["human"] - b * within["ai"]
sigma2 = (errors**2).sum() / (len(rows) - len(means) - 1)

F = df.groupby("topic")["ai"].mean()[means.index]
n, d = 8, means["human"] + b * (F - means["ai"])

# %% [markdown]
# Next we weigh a grid of values of $\alpha$ by (5). With equal $n_g$, the line is fitted by ordinary
# least squares, which uses up two of the groups.

# %%
X = np.column_stack([np.ones(len(F)), F])
line, (scatter,), *_ = np.linalg.lstsq(X, d)

ratios = np.linspace(0.001, 2, 2000)  # τ/σ, which is 1/√α
v = sigma2 * (ratios**2 + 1 / n)  # equation (5)
likelihood = v ** (-(len(d) - 2) / 2) * np.exp(-scatter / (2 * v))
chance = likelihood / (1 + ratios**2)

k = rng.choice(len(ratios), (4000, 1), p=chance / chance.sum())
alpha = ratios[k] ** -2
print("α at 5%, 50% and 95%:", np.quantile(alpha, [0.05, 0.5, 0.95]).round())

# %% [markdown]
# Twenty small groups can't pin $\alpha$ down, so to plug in one value would make the intervals too
# short. Each draw takes its own $\alpha$, then a line, and then each group's share from (4).

# %%
line_error = rng.multivariate_normal([0, 0], np.linalg.inv(X.T @ X), 4000)
m = (line + np.sqrt(v[k]) * line_error) @ X.T
centre = (alpha * m + n * d.to_numpy()) / (alpha + n)  # equation (4)
theta = rng.normal(centre, np.sqrt(sigma2 / (alpha + n)))

by_hand = pd.DataFrame(theta, columns=d.index).agg(["median", "std"]).T
library = pooled.summary()[["estimate", "sd"]]
pd.concat({"by hand": by_hand, "library": library}, axis=1).head().round(2)

# %% [markdown]
# The two are close, except for small topics. That is because `ap.Pooled()` allows for doubt about $F_g$, as
# well as $b$ and $\sigma$. It also lets $\sigma$ and $\tau$ differ between groups. With
# [features](17_which_rows_to_label.ipynb#a-better-prediction), it learns each group's prediction from the
# other groups, so that no label counts twice.
#
# ## Seven real groupings
#
# A stored study splits six real tables into groups, in seven ways, and
# labels 8 of 200 rows in each group, 100 times.
# The table has the coverage of 90% intervals, averaged over the groups, with Monte Carlo
# errors up to 0.02. "No label" is for groups that were stripped of theirs. The width is Pooled's over
# the default's.

# %%
study = ap.studies.load("pooled").query("repetitions == 100")
study = study.rename(columns={"grouping": ""})


def column(name, n=8):
    return study[study["n"] == n].pivot(index="", columns="method")[name]


table = column("coverage")[["Debiased", "Pooled"]]
table["no label"] = column("coverage")["Pooled, no label"]
table["width"] = column("width")["Pooled"] / column("width")["Debiased"]
table["error ÷ PAS"] = 1 / column("error_ratio")["PAS"]
table.rename_axis(columns=None).round(2)

# %% [markdown]
# Pooling shortens the intervals, and still covers more often than it promises. The default
# covers too seldom for incomes and visits, because eight labels rarely show a long tail.
#
# The last column divides our squared error by that of prediction-powered adaptive shrinkage, PAS
# ([Li and Ignatiadis, 2025](../book/references.md#li-ignatiadis-2025)), with Monte Carlo errors up to
# 17%. PAS shrinks each group's PPI++ estimate towards $F_g$ itself, and gives no interval. Pooling wins
# where the AI has a bias for the line to remove. For insurance, income and visits, the AI was trained
# on people much like those it predicts. There PAS is right to assume no bias, and can be far more accurate.
#
# ## Comparing two groups
#
# `post.contrast` gives the difference between two groups. Another study averages its coverage over random
# pairs. In the seven groupings it runs from 0.88 to 0.97, with Monte Carlo errors of about 0.01. Below are
# forty groups simulated from (3), with eight labels each. Their *scatter* is $\tau$ over the direct
# estimate's standard error, and the errors are up to 0.005.

# %%
pairs = ap.studies.load("pooled_contrasts").query("repetitions == 300")
pairs.pivot(index="term", columns="grouping", values="coverage").round(2)

# %% [markdown]
# The coverage moves with $\tau$, although the model is right. Forty noisy groups can hardly tell a scatter
# of 0.7 from none, so the posterior allows for both. Its intervals are then a little too short in the one
# case, and too long in the other. Bayes' rule promises 0.90 only on average over the prior for $\tau$.
#
# ## Whole documents
#
# Suppose that people [labelled whole documents](17_which_rows_to_label.ipynb#whole-documents), and we want
# monthly shares. One document's sentences are alike, so they are not independent. Pass
# `cluster="document"`, and `Pooled` fits (3) to each document's means within each group. A cluster may also
# span the groups, as an author spans months. Its errors then move those groups together, so the draws get a
# common error that borrowing can't remove.
#
# The study simulates 600 documents of about ten sentences, in twelve months, of which one has a tenth
# as many as the others. `ap.choose` picks 300 or 1,000 sentences. Each entry is the coverage of 90%
# intervals and their width, over 150 samples, with Monte Carlo errors up to 0.02.

# %% tags=["hide-input"]
months = ap.studies.load("documents").query("repetitions == 150")
cells = months.apply("{0.coverage:.2f} ({0.width:.2f})".format, axis=1)
cells = cells.mask(months["refused"] > 0.5, "refused")
case = "Spans " + months["span"] + ", " + months["n"].astype(str)
table = cells.groupby([case, months["method"]], sort=False).first().unstack()
table.loc[case.unique()].rename_axis(index=None, columns=None)

# %% [markdown]
# The default needs three labelled documents in every month, so it often refuses. `Pooled` lets the thin
# month borrow, and keeps its level with shorter intervals. Ignoring the clusters would cover as little as
# 0.70.
#
# ## Where it fails
#
# The promise of (2) is about a group drawn at random, so **the level holds on average over groups, and
# not for each**. A group far from the line is pulled towards it in every sample, always the same way.
#
# Is the default any safer? Here is each method's least covered group in the seven groupings, with 8 and
# with 30 labels a group. Each figure has an error of about 0.04, and the least of many is too low by luck.

# %%
worst = {
    f"{n} labels": column("worst", n)[["Debiased", "Pooled"]] for n in (8, 30)
}
pd.concat(worst, axis=1).rename_axis(columns=[None, None]).round(2)

# %% [markdown]
# With eight labels, neither is safe. The default's worst is 0.55, for incomes,
# and Pooled's is 0.65. With 30 labels the default's worst rises to 0.71, while Pooled's
# falls to 0.53: the line is known better, and an exception is still pulled towards it.
#
# If you ask whether the AI wrongs one dialect or one community,
# pooling assumes the answer. Give that group many labels, and use the default. Groups with no label
# must be like the others, and not skipped for being hard.
#
# ## Recap
#
# - A line through the AI's group means gives each group a prior.
# - That prior counts as $\alpha$ labels, and the groups' scatter about the line tells us $\alpha$.
# - The level holds on average over groups. A claim about one named group needs many labels in it.
#
# ## Further reading
#
# The model comes from surveys of small areas
# ([Fay and Herriot, 1979](../book/references.md#fay-herriot-1979)).
# [Battese, Harter and Fuller (1988)](../book/references.md#battese-1988) used the form (3), with
# satellite images where we have an AI.
#
# ## Exercises
#
# ### Exercise 1: an AI that knows nothing
#
# Shuffle GPT-4's labels among the sentences, and pool again. Will the intervals be wrong, or only
# wider?

# %% [markdown] tags=["solution", "hide-cell"]
# **Solution.**
# They will only be wider. The line goes flat, so each topic is shrunk towards the overall
# share, and $\tau$ grows to hold the differences that the AI used to explain.

# %% tags=["solution", "hide-cell"]
useless = df.assign(ai=rng.permutation(df["ai"]))
shuffled = ap.mean("human", "ai", data=useless, **pooling)
posts = {"default": alone, "pooled": pooled, "pooled, shuffled": shuffled}
for name, post in posts.items():
    lower, upper = post.interval(0.9).loc[d.index].T.to_numpy()
    holds = truth[d.index].between(lower, upper).sum()
    print(f"{name}: width {np.mean(upper - lower):.2f}, {holds} of 20 hold")

# %% [markdown]
# ### Exercise 2: the coverage of one group
#
# Suppose that the line, $\sigma$ and $\tau$ are known, and that a group lies $u_g = z \tau$ from
# the line. Find the coverage of its 90% interval as a function of $z$ and the shrinkage $B$. Check
# that its mean over $z \sim N(0, 1)$ is 0.9.

# %% [markdown] tags=["solution", "hide-cell"]
# **Solution.**
# In units of $\tau$, the direct estimate has variance $B / (1 - B)$. By (4) the posterior
# mean errs by $-Bz$ on average, with variance $B (1 - B)$, and the posterior variance is $B$. So the
# error, in posterior standard deviations, is $N(-\sqrt B z, \, 1 - B)$. Over $z$, that is $N(0, 1)$.


# %% tags=["solution", "hide-cell"]
def group_coverage(z, B):
    error = stats.norm(-np.sqrt(B) * z, np.sqrt(1 - B))
    return error.cdf(1.645) - error.cdf(-1.645)


z = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
for B in (0.2, 0.5, 0.9):
    each = group_coverage(np.arange(4), B).round(2)
    print(f"B={B}, z=0–3: {each}, mean {group_coverage(z, B).mean():.2f}")

# %% [markdown]
# ### Problem: more groups, or more labels in each?
#
# There are $G$ groups, and you can pay for $L$ labels. You may give $L / G$ to every group, or
# $kL / G$ to one group in $k$ and none to the rest.
#
# 1. Derive (4) and the posterior variance from (1) and (2). *(3 marks)*
# 2. Let the line, $\sigma$ and $\tau$ be known. Show that $k = 1$ gives the least mean posterior
#    variance over the groups. *(2 marks)*
# 3. Explain why one label in each group can't tell $\tau$ from $\sigma$, for a label that is an
#    amount. *(2 marks)*
# 4. Simulate (3) with $G = L = 120$, $\sigma = 1$ and $\tau = 0.3$. Compare the mean interval score
#    of `ap.Pooled()` for $k = 1$, 2, 4 and 8, with Monte Carlo errors. *(3 marks)*
