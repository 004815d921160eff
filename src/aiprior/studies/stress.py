"""A hunt for faults: the default's 90% intervals on random combinations of question and design.

Whatever covers least is run again on fresh samples, so that a low figure is not mere luck.
"""

from dataclasses import asdict

import numpy as np
import pandas as pd

from aiprior.posterior import limits
from aiprior.rows import Array
from aiprior.studies._intervals import summarise_intervals
from aiprior.studies._scenarios import Scenario

LEVEL, DRAWS = 0.9, 300
REPETITIONS, CONFIRMING = 200, 400
DOUBTFUL = 0.85
FIRST = 2000  # the lower numbers are for trying out changes
GRID = [{"scenario": number} for number in range(FIRST, FIRST + 200)]
CHECKED = GRID[:1]
METHODS = ("Debiased", "Human only")


def cell(rng: np.random.Generator, scenario: int) -> pd.DataFrame:
    """A row for each method and target, and again with more samples if any covered too little."""
    spec = Scenario.random(scenario)
    population = spec.population(rng)
    table = assess(spec, population, REPETITIONS, rng).assign(stage="first")
    if (table.query("method == 'Debiased'")["coverage"] < DOUBTFUL).any():
        table = pd.concat([table, assess(spec, population, CONFIRMING, rng).assign(stage="again")])
    return table.assign(**asdict(spec))


def assess(
    spec: Scenario, population: pd.DataFrame, repetitions: int, rng: np.random.Generator
) -> pd.DataFrame:
    """The coverage of each target, by the posterior and by the "Human only" beside it."""
    truth = spec.truth(population)
    targets = pd.DataFrame(spec.targets(list(truth.index)))
    ends = np.array([intervals(spec, population, targets, rng) for _ in range(repetitions)])
    return pd.DataFrame(
        {"method": method, "target": name}
        | summarise_intervals(ends[:, m, t], truth @ targets[name], LEVEL, rival=ends[:, 1, t])
        for m, method in enumerate(METHODS)
        for t, name in enumerate(targets)
    )


def intervals(
    spec: Scenario, population: pd.DataFrame, targets: pd.DataFrame, rng: np.random.Generator
) -> Array:
    """(methods, targets, 2) from one sample. NaN for a refusal, or a class that nobody saw."""
    rows = spec.sample(population, rng)
    try:
        post = spec.posterior(rows, draws=DRAWS, rng=rng.integers(2**63))
    except ValueError:
        return np.full((len(METHODS), targets.shape[1], 2), np.nan)
    names = [str(term).replace(" ", "") for term in post.draws]
    position = [0] if len(targets) == 1 else pd.Index(names).get_indexer(targets.index)

    def combined(draws: pd.DataFrame) -> pd.DataFrame:
        values = np.column_stack([draws, np.full(len(draws), np.nan)])[:, position]
        with np.errstate(invalid="ignore"):  # a quantile's draws may be infinite
            columns = [values[:, w != 0] @ w[w != 0] for w in targets.to_numpy().T]
        return pd.DataFrame(np.transpose(columns))

    return np.array(
        [limits(combined(d), LEVEL) for d in (post.draws, post.baselines["Human only"])]
    )
