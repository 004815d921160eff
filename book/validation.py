# %% [markdown]
# # How well the default covers
#
# [The default](method.md) is an approximate posterior, so it must be judged by its intervals. This page
# reports two studies of its 90% intervals, and [their shortfalls](#known-shortfalls).
# [Chapter 13](../notebooks/13_debiasing.ipynb) derives the method.
#
# ## The coverage study
#
# We draw $n$ labelled rows and a pool of 5,000 from each real table, with replacement, so that the
# table's own value is the truth. (The median's pool is 2,000, since ppi-python is slow there.) The two
# census tables are [stand-ins](../data/README.md) for the paper's. Other cases are simulated. Some of
# the cases were used in developing the default.
#
# Each cell has 400 repetitions of an interval from 1,000 draws, or 200 at $n = 1000$, for a Monte Carlo
# error of 0.015 or 0.021. The Dirichlet process and `ppboot` have 60. A sample that a method refuses is
# counted apart, and not as a miss. `make reproduce STUDY=coverage` reruns the study.
#
# Each entry is the default's coverage, and then PPI++'s. For the median of gene expression the rival is
# plain PPI. ppi-python takes no AI-labelled covariate. Nor does it take clusters, so that row shows the
# cost of ignoring them, and is no contest.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import aiprior as ap
from aiprior.plots import COLOURS
from aiprior.plots.page import setup, show

setup()
study = ap.studies.load("coverage").replace({"method": {"PPI": "PPI++"}})
titles = study.sort_values("real", ascending=False, kind="stable")["title"].unique()
cells = study.pivot(index="title", columns=["method", "n"]).loc[titles]
cells = cells.rename_axis(None)


def written(table):
    return table.map("{:.2f}".format, na_action="ignore").fillna("–")


coverage = cells["coverage"].astype(float)
written(coverage["Debiased"]) + " / " + written(coverage["PPI++"])

# %% [markdown]
# The first thirteen cases are real. Here is the default's median width, over PPI++'s on the same samples.
# For the 2% event with 20 labels, PPI++'s median interval is a single point.

# %% tags=["remove-input"]
width = cells["median_width"].astype(float)
rival = width["PPI++"].mask(np.isclose(width["PPI++"], 0))
written(width["Debiased"] / rival).drop("An AI-labelled covariate")

# %% [markdown]
# ## Where the gain comes from
#
# Coverage alone can be bought with width. The *interval score*
# ([Gneiting and Raftery, 2007](references.md#gneiting-raftery-2007)) charges for both: at 90%, it is the
# width plus 20 times the distance of any miss. Lower is better.
#
# The table is for the real shares, where the rivals are strongest. There are seven, from six tables,
# since the galaxies' predictions serve both as probabilities and as yes or no. Coverage is the mean over
# the seven. Widths and interval scores are divided by PPI++'s, and their geometric mean is shown.
#
# *Jeffreys* uses no AI. `ppboot` is ppi-python's bootstrap, with 500 resamples. *PPI++ with pseudo-rows*
# is PPI++'s own formula, after our four imaginary half-rows have joined the labelled ones.

# %% tags=["remove-input"]
rivals = ["Debiased", "PPI++ with pseudo-rows", "PPI++", "ppboot", "Jeffreys"]
shares = study.query("real and kind == 'proportion' and n <= 200")
shares = shares.set_index(["method", "case", "n"])
ratio = shares["width"] / shares["width"]["PPI++"]
by = ["n", "method"]
summary = {
    "coverage": shares["coverage"].groupby(by).mean(),
    "width": ratio.groupby(by).agg(stats.gmean),
    "interval score": shares["score_ratio"].groupby(by).agg(stats.gmean),
}
order = pd.MultiIndex.from_product([[20, 50, 200], rivals], names=["n", None])
written(pd.DataFrame(summary).reindex(order))

# %% [markdown]
# **The gain over PPI++ comes from the imaginary rows.** With 20 labels the default's interval score is
# 0.74 of PPI++'s, and PPI++ with the same half-rows reaches 0.76. With 200 labels both are at 0.99, so
# nothing is left to gain. The AI's own contribution shows against Jeffreys' interval, whose interval
# score at 200 labels is 1.23 times PPI++'s.
#
# So for one share, four half-rows added to PPI++ would serve about as well. The posterior carries the
# same caution to regressions, and to any function of the answer. To need *fewer labels* than PPI++ takes
# more information, such as [better-chosen rows](../notebooks/17_which_rows_to_label.ipynb) or
# [related groups](../notebooks/18_many_small_groups.ipynb).
#
# ## The stress study
#
# Cases that an author chooses are the cases that the author thought of. So a second study draws its
# cases at random: the question, the design, the number of labels, classes, groups and AIs, the AIs'
# quality and how they fail, the event's rarity, and the formula. Each has a known truth, and at
# least 50 labels. In each we judge a few *targets* that a reader might quote, such as a rare class, the
# average over groups, or a contrast. We call a target's intervals too narrow if they cover under
# 0.85, and too wide if they cover over 0.97. `make reproduce STUDY=stress` reruns the study.

# %% tags=["remove-input"]
stress = ap.studies.load("stress").query("method == 'Debiased'")
first = stress.query("stage == 'first'")
figure, axes = plt.subplots(figsize=(6, 2.8))
edges = np.arange(0.7825, 1.01, 0.01)
axes.hist(first["coverage"], edges, color=COLOURS["Debiased"])
axes.axvline(0.9, color=COLOURS["Truth"], linewidth=1, linestyle="--")
axes.set(xlabel="Coverage of 90% intervals", ylabel="Targets")
show(
    figure,
    caption=f"{len(first)} targets in {first['scenario'].nunique()} random "
    "cases, with 200 repetitions of 300 draws. The median is "
    f"{first['coverage'].median():.2f}, and chance alone scatters a coverage "
    "by 0.02. The default refused, or nobody had labelled the class asked "
    f"about, in {first['refused'].mean():.1%} of the samples.",
    alt="A histogram from 0.79 to 1. Few targets lie below 0.85, and most "
    "are spread between 0.88 and 1, so that its bulk is to the right of 0.9.",
)

# %% [markdown]
# The default errs far more often on the wide side. The last column is the factor on the width that would
# have given the median target its level.

# %% tags=["remove-input"]
verdicts = first.groupby("verdict")["width_needed"]
table = {
    "targets": verdicts.size(),
    "share": (verdicts.size() / len(first)).map("{:.0%}".format),
    "width needed": verdicts.median().map("{:.2f}".format),
}
order = ["too narrow", "about right", "too wide"]
pd.DataFrame(table).loc[order].rename_axis(None)

# %% [markdown]
# Here is the share of targets that are too wide, by the kind of target and the AI's quality.

# %% tags=["remove-input"]
kind = np.select(
    [first["target"] == "average of groups", first["rarity"] < 0.1],
    ["an average of groups", "a rare event"],
    "any other",
)
is_wide = first["verdict"] == "too wide"
by_quality = is_wide.groupby([kind, first["quality"].to_numpy()]).mean()
written(by_quality.unstack()[["useless", "moderate", "good", "near-perfect"]])

# %% [markdown]
# A low figure may be luck, so each case with a target that was too narrow ran again on 400 fresh samples.
# These targets were too narrow in that run. All are shares of several classes in groups, with few labels
# in each group.

# %% tags=["remove-input"]
again = stress.query("stage == 'again' and verdict == 'too narrow'")
again = again.sort_values("coverage").replace({"first": "one share"})
errors = again["coverage_se"].map(" ± {:.3f}".format)
again["coverage"] = again["coverage"].map("{:.3f}".format) + errors
again = again.replace({"label_prob": "unequal chances"}).set_index("target")
sizes = again[["n", "classes", "groups"]].astype(int)
pd.concat([again["coverage"], sizes, again["design"]], axis=1).rename_axis(None)

# %% [markdown]
# ## Known shortfalls
#
# **Too narrow: very few labels, and a long tail.** In the coverage study, the cells under
# 0.85 are all from the census. With 20 labels, the slope of income covers 0.73 and its mean 0.81. The
# healthcare regression covers 0.84 with 20 labels, and 0.83 with 50. A small sample often holds none of the
# rare rows that matter, and then nothing can show their size.
#
# **Too narrow: few labels in each group.** The stress study's last table shows this for classes. With a
# handful of long-tailed measurements in each group, use
# [`Pooled`](../notebooks/18_many_small_groups.ipynb).
#
# **Too wide: an average over many small groups.** Every group has its own imaginary rows, and the
# average's interval covers only by being wide. For the overall share, leave out `by=`.
#
# **Too wide: a contrast of groups that share their clusters.** What the groups share cancels in the real
# rows, but not in each group's imaginary ones. `ols("y ~ group")` with `cluster=` is narrower.
#
# **Too wide: an AI that makes hardly any errors, or a rare event.** A small sample may show no error, or
# no event, and the imaginary rows then cost width. Here is the 99% accurate AI with 20 labels, where
# PPI++ covers too little but has the lower interval score.

# %% tags=["remove-input"]
perfect = study.query("case == 'near_perfect' and n == 20").set_index("method")
names = {
    "coverage": "coverage",
    "width": "mean width",
    "score_ratio": "interval score ÷ PPI++'s",
    "score_ratio_se": "its error",
}
table = perfect.loc[["Debiased", "PPI++"], list(names)].rename(columns=names)
written(table).rename_axis(None)
