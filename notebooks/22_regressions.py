# %% [markdown]
# # Regressions for a paper
#
# Are [sentences from the news](../data/media-bias.md) more often biased when they name Trump? GPT-4 has
# judged all but 30 of 3,021, and we keep 500 random human labels. This guide takes
# [the debiased posterior](13_debiasing.ipynb) from that question to a table for a paper.

# %%
import numpy as np
import pandas as pd

import aiprior as ap

rng = np.random.default_rng(0)
news = ap.datasets.media_bias()
news["biased"] = news["human"].where(rng.permutation(len(news)) < 500)
news["words"] = news["text"].str.split().str.len()
news["trump"] = news["text"].str.contains("Trump").astype(int)
ai = {"biased": "ai"}

# %% [markdown]
# ## Fixed effects
#
# Let us compare sentences within one outlet and one topic. Columns after the bar `|` are *absorbed*:
# each value, or *unit*, gets an intercept of its own, which is not reported. Those are the *fixed
# effects*. An outlet's sentences are alike, so we also pass it as the cluster.

# %%
formula = "biased ~ trump + np.log(words) | outlet + topic"
within = ap.ols(formula, news, ai, cluster="outlet", rng=0)
within

# %% [markdown]
# The effective labels are fewer than our 500, so here the AI gains nothing. Clustering leaves only as
# many independent pieces of evidence as there are outlets, and no AI can add to those.
#
# The target is the fit that a human label on every row would give. The covariates are known on every
# row, so the effects are taken out of them there, which leaves $\tilde x$. The slopes $\beta$ then solve
#
# $$\sum_i \tilde x_i \, (y_i - a_i - \tilde x_i^\top \beta) = 0 \tag{1}$$
#
# for *any* $a$ that is a sum of the effects, because $\tilde x$ is orthogonal to all such sums. So
# a poor $a$ costs width, and not coverage, and a unit may have one label or none. Our $a$ comes from the
# AI's labels on a unit's rows, and from whatever human labels it has.
#
# With every row labelled, the fit and its standard errors are those of the package pyfixest. Only `ols`
# absorbs, under the
# default prior, and with covariates that need no label. Elsewhere write `C(unit)`, which needs a human
# label in every unit. If units differ far more than their rows, and the AI can't see it, label whole
# units and pass `cluster=`. If people labelled a fixed number of rows in each, pass `strata=`.
#
# ## Marginal effects and predictions
#
# Log odds are hard to read, and harder with an interaction. `effects()` gives the average change in
# the chance itself. Each variable moves on every row, and whatever the formula makes of it follows.

# %%
odds = ap.logistic("biased ~ trump * np.log(words)", news, ai, rng=0)
effects = odds.effects()
effects.tidy()[["variable", "change", "estimate", "lower", "upper"]].round(3)

# %% [markdown]
# The interval includes the sampling error of the rows that are averaged over, so it can be a little
# wider than statsmodels'. It takes that error to be independent of the coefficients', as it is when
# the formula is right. If people labelled a covariate, it averages over their rows alone.
#
# `predict` gives the chance of bias at rows that you pick.

# %%
new = {"trump": [0, 1], "words": [30, 30]}
odds.predict(new, level=0.95).round(2)

# %% [markdown]
# ## Counts and classes
#
# An *offset* is a term whose coefficient is 1, and turns a model of a count into one of a rate.
# `multinomial` compares each of several classes with a reference, and has `effects()` too.
#
# ```python
# ap.poisson("slurs ~ site + offset(np.log(words))", df, ai={"slurs": "gpt"})
# ap.multinomial("stance ~ year", df, ai={"stance": "gpt"}, reference="neutral")
# ```
#
# ## A document's share as a covariate
#
# Do articles with a larger share of biased sentences draw more comments? The unit is now the article, and
# its share is known only if people read **all** its sentences. We simulate 1,000 articles with a slope
# of 2, and let `ap.choose` pick whole ones.

# %%
article = np.arange(1000).repeat(10)
is_biased = rng.random(10_000) < rng.beta(2, 3, 1000)[article]
flagged = rng.random(10_000) < np.where(is_biased, 0.9, 0.15)
text = pd.DataFrame({"article": article, "share": is_biased, "gpt": flagged})
comments = rng.normal(2 * text.groupby("article")["share"].mean(), 0.5)


def slope(is_read):
    labelled = text.assign(share=np.where(is_read, is_biased, np.nan))
    articles = labelled.groupby("article").mean().assign(comments=comments)
    post = ap.ols("comments ~ share", articles, ai={"share": "gpt"}, rng=0)
    return post.summary(0.9).loc["share", ["estimate", "lower", "upper"]]


plan = ap.choose(None, "gpt", 600, data=text, cluster="article", rng=0)
designs = {
    "whole articles": slope(plan["chosen"]),
    "random sentences": slope(rng.permutation(10_000) < 600),
}
pd.DataFrame(designs).T.round(2)

# %% [markdown]
# Both designs cost 600 labels, but the second is confidently wrong. It mistakes the share in one or two
# sentences for the whole article's, and noise in a covariate pulls its slope towards 0. The library
# sees only the articles'
# table, so it can't warn you. Leave the share blank for any article that was not read through.
#
# ## A table, and files
#
# `ap.table` sets results side by side. Its `to_latex()`, `to_markdown()` and `to_html()` escape
# your text, and the LaTeX needs the package `booktabs`.

# %%
ap.table(
    {"Within": within, "Logistic, effects": effects},
    terms={"trump": "Names Trump", "np.log(words)": "Length (log)"},
)

# %% [markdown]
# To keep a result, write its table and its draws in formats that outlive this library:
#
# ```python
# within.tidy().to_csv("within.csv", index=False)
# within.to_arviz().to_netcdf("within.nc")  # needs the extra "arviz"
# ```
#
# ## Do the intervals cover?
#
# A stored study simulates 400 tables for each model, with 100 to 600 labels and an AI whose errors move
# with the covariate. Each entry is the coverage of the slope's 90% interval, with a Monte Carlo error under
# 0.02, and then its mean width.

# %% tags=["hide-input"]
study = ap.studies.load("regressions").query("repetitions == 400")
study = study[study["term"].isin(["x", "1: x"])].set_index(["case", "method"])
cells = study.apply("{0.coverage:.2f} ({0.width:.2f})".format, axis=1)
methods = ["Debiased", "Human only", "Labelled rows alone"]
table = cells.unstack(fill_value="").loc[study.index.unique("case"), methods]
table.rename_axis(index=None, columns=None)

# %% [markdown]
# The fixed effects cover 0.90 to 0.93, one-way or two-way. The last column absorbs them within the labelled
# rows alone. That loses each unit with one label, and answers another question when slopes differ among
# units, so it covers as little as 0.82. Our multinomial intervals are wider than they need be,
# though shorter than those with no AI.
#
# ## Recap
#
# - Effects after a bar are absorbed on all the rows, so a unit needs no label of its own.
# - `effects()`, `predict` and `ap.table` turn coefficients into what a reader wants.
# - A document's share can be a covariate only if people labelled whole documents.
#
# ## Further reading
#
# [Kluger et al. (2025)](../book/references.md#kluger-2025) treat covariates that an AI imputes, with
# clustered and unequal sampling.
#
# ## Exercises
#
# ### Exercise 1: odds and chances
#
# Fit `biased ~ trump` by `ols` and by `logistic`. Should the first's slope equal the second's marginal
# effect?

# %% [markdown] tags=["solution", "hide-cell"]
# **Solution.**
# Yes, nearly. With one yes/no covariate, both models fit the two groups' shares, and both
# numbers are the difference between those shares.

# %% tags=["solution", "hide-cell"]
linear = ap.ols("biased ~ trump", news, ai, rng=0)
chances = ap.logistic("biased ~ trump", news, ai, rng=0).effects()
ap.table({"Linear": linear, "Logistic, effects": chances})

# %% [markdown]
# ### Exercise 2: trusting the AI
#
# In the simulated articles, regress the comments on the AI's share. Which way does it err?

# %% [markdown] tags=["solution", "hide-cell"]
# **Solution.**
# Two errors compete. The AI squeezes the shares together, which steepens the slope, and it
# adds noise, which flattens it. Here they nearly cancel, but only human labels could tell you so.

# %% tags=["solution", "hide-cell"]
shares = text.groupby("article").mean()
print(f"Slope: {np.polyfit(shares['gpt'], comments, 1)[0]:.2f}")

# %% [markdown]
# ### Problem: a few sentences from each article
#
# Each article has $m$ sentences. People read $k$ of them at random, and you regress on the share among those.
#
# 1. Let $s$ be an article's true share. Show that the sampled share errs with the variance
#    $s (1 - s) (m - k) / (k (m - 1))$. *(3 marks)*
# 2. Find the factor by which the slope shrinks, in terms of that and the variance of $s$. *(3 marks)*
# 3. Check it on this chapter's simulation, for $k = 1$, 2, 5 and 10. Would more articles help? *(4 marks)*
