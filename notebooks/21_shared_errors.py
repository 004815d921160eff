# %% [markdown]
# # A calibration that carries over
#
# You label a hundred texts once, and then a model judges every week's traffic. Is the share of polite
# requests falling? The default can't say, for it needs labels from the rows that it is asked about.
# Something must carry over from the old labels to the new weeks. We assume that it is the model's
# **error rates for each true class**.
#
# Here are six weeks made from our real requests, in which the true share falls from 0.6 to 0.1. People
# labelled 50 polite and 50 impolite requests beforehand. We call those rows the *calibration*. GPT-4o
# judged everything.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import aiprior as ap
from aiprior.plots import COLOURS
from aiprior.plots.page import setup, show
from aiprior.studies import with_error

setup()
rng = np.random.default_rng(0)
requests = ap.datasets.politeness()[["human", "ai"]]


def pick(polite, impolite):
    classes = [requests[requests["human"] == k] for k in (1, 0)]
    sizes = zip(classes, (polite, impolite), strict=True)
    return pd.concat(
        c.sample(n, replace=True, random_state=rng) for c, n in sizes
    )


rates = pd.Series([0.6, 0.5, 0.4, 0.3, 0.2, 0.1], list("ABCDEF"))
calibration, weeks = pick(50, 50), []
for week, polite in zip(rates.index, rng.binomial(1000, rates), strict=True):
    weeks.append(pick(polite, 1000 - polite)[["ai"]].assign(week=week))
df = pd.concat([calibration, *weeks], ignore_index=True)

post = ap.mean(
    "human", "ai", data=df, by="week", prior=ap.SharedErrors(), rng=0
)
post

# %% tags=["hide-input"]
found, blue = post.summary(), COLOURS["Debiased"]
figure, axes = plt.subplots()
axes.vlines(rates.index, found["lower"], found["upper"], color=blue)
axes.plot(found["estimate"], "o", color=blue, label="Shared errors")
axes.plot(found["ai_only"], "-.", color=COLOURS["AI only"], label="AI only")
axes.plot(rates, "k:", label="Truth")
axes.set(xlabel="Week", ylabel="Share polite", ylim=(0, 1))
figure.legend(loc="outside upper center", ncols=3)
show(
    figure,
    caption="Each week's estimate and 95% interval, from one calibration.",
    alt="The model's own rate is high and falls slowly. The corrected "
    "intervals are wide, and fall with the truth.",
)

# %% [markdown]
# The model's own rate is too high, and it also hides over half of the fall. The corrected intervals
# follow the truth. They are wide, because GPT-4o is a poor judge of politeness. The labelled rows have no
# week, and need none.
#
# ## The correction
#
# Let $\pi$ be a week's true share. The model says yes to a polite request with the chance $s$, its
# *sensitivity*, and to an impolite one with the chance $c$, its *false-positive rate*. So it says yes
# with the chance
#
# $$ b = \pi s + (1 - \pi) c, \qquad \text{and} \qquad \pi = \frac{b - c}{s - c}. \tag{1} $$
#
# This is the correction of [Rogan and Gladen (1978)](../book/references.md#rogan-gladen-1978) for a
# screening test. The labelled rows of each class estimate $s$ and $c$, and how many of each you
# picked doesn't matter. The week's answers estimate $b$.
#
# Those estimates can put $\pi$ below 0 or above 1. Bayes' rule never does. Suppose that the model
# said yes to $k_1$ of $n_1$ polite requests, $k_0$ of $n_0$ impolite ones, and $k$ of the week's $N$.
# The likelihood is three binomials:
#
# $$ p(\pi, s, c \mid \text{data}) \propto p(\pi) \, p(s) \, p(c) \;
#    s^{k_1} (1 - s)^{n_1 - k_1} \; c^{k_0} (1 - c)^{n_0 - k_0} \; b^{k} (1 - b)^{N - k}. \tag{2} $$
#
# Give each of the three unknowns Jeffreys' prior, $\text{Beta}(\frac12, \frac12)$. Then $s$ and $c$
# have Beta posteriors from the labelled rows, and the last factor weighs each triple.

# %%
m = 400_000
yes = calibration.groupby("human")["ai"].sum()
c, s = (rng.beta(yes[k] + 0.5, 50 - yes[k] + 0.5, m) for k in (0, 1))
pi = rng.beta(0.5, 0.5, m)
b, k = pi * s + (1 - pi) * c, weeks[2]["ai"].sum()
log_weight = k * np.log(b) + (1000 - k) * np.log(1 - b)
weight = np.exp(log_weight - log_weight.max())
by_hand = rng.choice(pi, 4000, p=weight / weight.sum())

both = {"By hand": pd.Series(by_hand), "Library": post.draws["C"]}
pd.DataFrame(both).quantile([0.025, 0.5, 0.975]).T.round(2)

# %% [markdown]
# The library reaches the same posterior with fewer draws. It draws $b$ from the week's counts, solves
# (1), and keeps the solutions that are shares. A weight then moves the prior from $b$ to $\pi$.
#
# Probabilities, ratings and several models' answers are first made into one prediction, as for the
# default. Any function of the answers obeys (1), with its averages in place of the chances.
#
# Every week uses the same draws of $s$ and $c$. If they are off, all the weeks are off together, so a
# change is known better than a level.

# %%
post.contrast("B", "D").summary()[["estimate", "lower", "upper"]].round(2)

# %% [markdown]
# Each week is answered from the calibration and its own rows, so later weeks don't change what you knew
# of earlier ones.
#
# ## Does it cover?
#
# The rival is the bootstrap of [judgy](https://github.com/ai-evals-course/judgy). It resamples the
# labelled rows, applies (1) and clips to $[0, 1]$, with $b$ taken as known. A stored study gives both
# the same 400 samples for each line, with 50 labels of each class and 1,000 rows of traffic. The labels
# and answers are real. Each line's `rate` is its true share. The intervals are 90% ones, and a coverage
# has a Monte Carlo error of about 0.015.

# %%
study = ap.studies.load("shared_errors")
steady = study[study["drift"] == 0]
measures = ["coverage", "width"]
steady.pivot(index=["table", "rate"], columns="method", values=measures).round(
    2
)

# %% [markdown]
# Our intervals cover from 0.87 to 0.99, and the bootstrap's from 0.84 to 0.89. Ours are wider, by up to about a
# quarter. They count the noise in the traffic too, and Jeffreys' prior leaves room for a share near 0 or 1.
# That pays when the share is small. When it is near one half and the judge is poor, as for politeness, the
# bootstrap covers almost as well with less width.
#
# ## More than two classes
#
# With $K$ classes, (1) becomes $b = \pi A$, where row $k$ of $A$ holds the model's average answer to
# class $k$. So $\pi = b A^{-1}$. Column $k$ of $A^{-1}$ gives each answer a score, which averages 1 on
# class $k$ and 0 on every other. That makes a question with two classes, $k$ and the rest, and the
# library finds its posterior as above.
#
# Those $K$ shares add up to too much, because each small one has been kept above 0. So in each draw, all
# their log odds move by the same number of standard deviations, until the sum is one. The small shares
# are the least sure on that scale, and give back the most.
#
# Why not use Bayes' rule on all the shares at once, with the prior Dirichlet$(\frac12, \ldots, \frac12)$?
# A second study compares that exact posterior with ours. One class has the share `rate`, and the others
# divide the rest. The judges are GPT-4o on three stances, and simulated ones that are right on 60%, 45%
# and 25% of four classes. Each line has 200 samples, so a coverage has an error of up to 0.03.

# %%
several = ap.studies.load("shared_classes").query("repetitions == 200")
first = several[several["class"] == "first"].set_index(["judge", "rate"])
exact, ours = (first[first["method"] == m] for m in ("Exact", "SharedErrors"))
both = {"Exact": exact[measures], "Ours": ours[[*measures, "refused"]]}
pd.concat(both, axis=1).round(2)

# %% [markdown]
# With the real judge, the two nearly agree. With a weaker one, the exact posterior falls back on its
# prior, which doesn't expect one class to take nearly everything. It covers a share of 0.85 only 78% of
# the time under the weak judge, and 3% under the useless one. Ours keeps its level, and is wider.
#
# Under the useless judge ours would miss too, for draws that add up to one leave each class little room
# to be large. So the library refuses when more than two classes, and more than half of them, are lost
# in the noise: even for traffic made wholly of such a class, the calibration would leave 0 inside its
# 95% interval. The weak judge is near that limit, and its coverage is over the samples that were answered.
#
# ## Where it fails
#
# **The judge drifts.** A new version of the model, a new prompt or a new kind of text changes the error
# rates. Suppose that the judge now says yes to a share, `drift`, of the texts to which it used to say
# no. The
# true share below is 0.2.

# %%
drifting = study.query("table == 'media_bias' and rate == 0.2")
ours = drifting[drifting["method"] == "SharedErrors"].set_index("drift")
pd.DataFrame(
    {
        "coverage": map(with_error, ours["coverage"], ours["coverage_se"]),
        "refused": ours["refused"],
    },
    ours.index,
)

# %% [markdown]
# The intervals miss, and the library refuses no sample. One number $b$ can't tell a new $c$ from a new
# $\pi$. So pin
# the model's version, and label a few fresh rows now and then. Only a gross change gives itself away,
# when $b$ falls outside the range from $c$ to $s$.

# %%
stricter = pd.concat([calibration, weeks[5].assign(ai=[1, 0, 0, 0, 0] * 200)])
try:
    ap.mean("human", "ai", data=stricter, prior=ap.SharedErrors(), rng=0)
except ValueError as error:
    print(error)

# %% [markdown]
# A share that is truly 0 draws the same refusal by bad luck, about once in a thousand times. With many
# weeks and several empty classes those chances add up, so merge the classes that hardly occur.
#
# **The judge is weak.** Equation (1) divides by $s - c$. A model that can't tell the classes apart
# leaves an interval that runs from nearly 0 to nearly 1, however much traffic it judges. Among several
# classes, two that it can't tell apart widen the others' intervals too, so merge them.
#
# **The judge answers in many words of its own.** What each means is learnt from the same labels, and the
# interval leaves out that doubt, so it is a little short. If you can, merge them into the classes first.
#
# **The labels are noisy.** A coder's mistakes pass for the model's, and those don't carry over to another
# share. So have the coders settle their disagreements first.
#
# **The examples were picked by eye.** Within each class, the labelled rows must be typical. Fifty
# *clear* cases of each make the model look better than it is.
#
# If your labels are a random sample of the rows that you are asking about, use the default. It needs
# no such assumption, and its interval is narrower, because those labels speak of $\pi$ too.
#
# ## Recap
#
# - `ap.SharedErrors()` learns the AI's error rates from labels picked by class, or taken at another time.
# - It gives the shares among the unlabelled rows, by Bayes' rule applied to Rogan and Gladen's equation.
# - Its width is set mostly by the calibration, whose error largely cancels between weeks.
# - The traffic can't show that the judge has drifted. Fresh labels can.
#
# ## Further reading
#
# Epidemiologists know this as estimating a prevalence with an imperfect test.
# [Gelman and Carpenter (2020)](../book/references.md#gelman-carpenter-2020) give (2) a hierarchical
# prior, for error rates that vary between studies. In machine learning the assumption is called *label
# shift* ([Lipton et al., 2018](../book/references.md#lipton-2018)).
#
# ## Exercises
#
# ### Exercise 1: more traffic, or more labels?
#
# For week C, compare the interval's width with ten times the traffic and with four times the labels.

# %% [markdown] tags=["solution", "hide-cell"]
# **Solution.**
# A thousand rows already fix $b$ far better than 50 fix $c$, so more traffic barely helps. Four times the
# labels about halve the width.

# %% tags=["solution", "hide-cell"]
widths = {}
for labels, rows in [(50, 1000), (50, 10_000), (200, 1000)]:
    known = pd.concat([calibration] * (labels // 50))
    data = pd.concat([known, *[weeks[2]] * (rows // 1000)], ignore_index=True)
    fit = ap.mean("human", "ai", data=data, prior=ap.SharedErrors(), rng=0)
    widths[labels, rows] = np.ptp(fit.interval())
pd.Series(widths).rename_axis(["labels a class", "traffic"]).round(2)

# %% [markdown]
# ### Exercise 2: carry the bias over instead
#
# Why not measure the model's bias once, and subtract it every week? Find the bias $b - \pi$ as a
# function of $\pi$.

# %% [markdown] tags=["solution", "hide-cell"]
# **Solution.**
# By (1) it is $c - \pi (1 - s + c)$. It depends on the share, unless the model is perfect. A correction
# that is right in one week is wrong in any week with another share.

# %% tags=["solution", "hide-cell"]
false_yes, true_yes = requests.groupby("human")["ai"].mean()
formula = false_yes - rates * (1 - true_yes + false_yes)
measured = post.summary()["ai_only"] - rates
pd.DataFrame({"formula": formula, "measured": measured}).round(2)

# %% [markdown]
# ### Problem: how to split the labels
#
# A judge has $s = 0.9$ and $c = 0.2$, the true share is near 0.1, and the traffic is very large. You can
# afford 200 labelled rows, and may choose how many come from each class.
#
# 1. Expand (1) to first order in $s$ and $c$, to show that the estimate's variance is about
#    $\big(\pi^2 s (1 - s) / n_1 + (1 - \pi)^2 c (1 - c) / n_0\big) / (s - c)^2$. *(4 marks)*
# 2. Find the split that makes it least. Why does the rare class get so few? *(3 marks)*
# 3. Compare that split with an even one, by the formula and by the posterior's standard deviation.
#    When would you still prefer the even split? *(3 marks)*
