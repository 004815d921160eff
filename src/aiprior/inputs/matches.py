"""Input for a leaderboard: who met whom, and who won."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from aiprior.inputs.assembly import Reading, read_single
from aiprior.inputs.codes import MARKS
from aiprior.inputs.columns import categories, key, positions, spread
from aiprior.inputs.formulas.coding import MAX_TERMS
from aiprior.inputs.predictors import read_predictor
from aiprior.inputs.stand_ins import within
from aiprior.inputs.tables import Table
from aiprior.numerics.rows import Array, Rows
from aiprior.samples.sample import Answers
from aiprior.samples.scale import Scale
from aiprior.support.checks import check_size, listing


def read_matches(winner: Any, ai: Any, data: Any, between: Any, **sampling: Any) -> Reading:
    """Check the arguments of ``leaderboard``. The players take the place of the classes."""
    for word in ("positive", "classes", "scale"):
        if sampling.get(word) is not None:
            raise ValueError(f"A leaderboard's labels name the winners: leave {word}= out.")
    table = Table(data)
    sides = table.several(between, "between")
    if len(sides) != 2:
        raise ValueError(
            'between must be the two columns of players, such as ("model_a", "model_b").'
        )
    matches = Matches(*sides)
    human = [matches.human_results(series) for series in table.several(winner, "winner")]
    judges = [matches.judged_results(series) for series in table.several(ai, "ai")]
    if not human:
        raise ValueError("winner must be a column name, or hold one value for each row.")

    # The results are one labelled variable: the first player's share of the win.
    keywords: dict[str, Any] = sampling | {"scale": (0, 1)}
    single = read_single(human, judges or None, table.data, None, **keywords)
    sample, keep = single.sample, single.survey.keep
    first, second = matches.first[keep], matches.second[keep]
    _refuse_unconnected(first[sample.labelled], second[sample.labelled], matches.players)
    check_size(len(first) * len(matches.players), f"{len(first):,} matches among the players")
    X = np.zeros((len(first), len(matches.players)))
    X[np.arange(len(X)), first] += 1
    X[np.arange(len(X)), second] -= 1
    sample = replace(
        sample,
        human=replace(sample.human, X=X[sample.labelled]),
        X=X,
        votes=None,
        ai=[_with_players(each, X) for each in sample.ai],
        scales=[Scale.points((0, 1))],
        two_values=(0, 1),
        encode=_refuse_base,
        terms=[str(player) for player in matches.players],
    )
    return replace(single, sample=sample, counted=[], classes=matches.players)


class Matches:
    """The two players of each row."""

    def __init__(self, first: pd.Series, second: pd.Series) -> None:
        sides = categories(first, second)
        for series, side in zip((first, second), sides, strict=True):
            if missing := int(side.isna().sum()):
                raise ValueError(
                    f"Column {series.name!r} names no player on {missing:,} of the rows. Fill "
                    "them in, or leave them out."
                )
        self.players = sides[0].categories.tolist()
        if not 2 <= len(self.players) <= MAX_TERMS:
            raise ValueError(
                f"A leaderboard holds from 2 to {MAX_TERMS} players, and between= names "
                f"{len(self.players):,}: {listing(self.players, 3)}."
            )
        self.first, self.second = (side.codes.astype(np.intp) for side in sides)
        self.columns = [first.name, second.name]
        self.keys = [key(name) for name in (*self.columns, *self.players)]
        if len(set(self.keys)) < len(self.keys):
            raise ValueError(
                f"The columns {listing(self.columns)} need names that differ from each other's "
                "and from every player's, or a label could mean either. Rename them."
            )

    def human_results(self, series: pd.Series) -> pd.Series:
        """People's votes. One that can't be read is refused."""
        labels = categories(series)[0]
        results = self._results(labels.categories.tolist(), labels.codes)
        if len(unread := np.flatnonzero(np.isnan(results) & (labels.codes >= 0))):
            row = unread[0]
            players = [self.players[side[row]] for side in (self.first, self.second)]
            raise ValueError(
                f"Column {series.name!r} holds {listing([labels[row]])} for a match between "
                f"{listing(players)}. A label must name the winner, or its column "
                f"({listing(self.columns)}), or begin with 'tie'. Leave it blank if nobody voted."
            )
        return pd.Series(results, series.index, name=series.name)

    def judged_results(self, series: pd.Series) -> pd.Series:
        """A judge's votes, blank where it failed; or its column as it is, if in other words."""
        column = read_predictor(series, is_ai=True, classes=[*self.keys, "tie"])
        if column.levels is None:  # a score, unless the players are numbered
            labels = categories(series)[0] if _are_among(series, self.players) else None
            if labels is None:
                return series
            words, at = labels.categories.tolist(), labels.codes
        else:
            words, at = list(column.levels), column.values
        results = self._results(words, at)
        is_win, is_unread = np.isin(results, (0, 1)), np.isnan(results) & (at >= 0)
        if is_unread.any() and set(map(key, words)) <= {"0", "1"}:
            return series  # a win or a loss, though two players have those numbers
        unread = [words[i] for i in np.unique(at[is_unread]) if key(words[i]) not in MARKS]
        in_other_words = not is_win.any() or (len(unread) > 1 and is_unread.sum() > is_win.sum())
        return series if in_other_words else pd.Series(results, series.index, name=series.name)

    def _results(self, words: list[Any], at: Array) -> Array:
        """1, 0 or ½ for the first player, from each row's position among the words; else NaN."""
        place = {text: i for i, text in enumerate(self.keys)}
        named = spread([place.get(key(word), -1) for word in words], at, -1)
        is_tie = spread([key(word).startswith("tie") for word in words], at, False) & (named < 0)
        wins = (named == 0) | (named == 2 + self.first)
        loses = (named == 1) | (named == 2 + self.second)
        return np.select([is_tie | (wins & loses), wins, loses], [0.5, 1, 0], np.nan)


def _with_players(ai: Answers, X: Array) -> Answers:
    is_share = within(ai.rows.y, (0, 1))
    return replace(ai, rows=replace(ai.rows, X=X), readable=ai.readable and is_share)


def _are_among(series: pd.Series, players: list[Any]) -> bool:
    """Whether numbers are mostly the names of players."""
    some = series.dropna()[:1000]
    return len(some) > 0 and bool(np.mean(positions(some, players)[0] >= 0) > 0.5)


def _refuse_unconnected(first: Array, second: Array, players: list[Any]) -> None:
    met = sparse.coo_array(
        (np.ones(len(first)), (first, second)), shape=(len(players), len(players))
    )
    league = sparse.csgraph.connected_components(met, directed=False)[1]
    apart = [players[i] for i in np.flatnonzero(league != np.bincount(league).argmax())]
    if apart:
        raise ValueError(
            f"No match with a human label connects {listing(apart)} to the other players, so "
            "nothing shows how people would rank them. Label some such matches, or leave out "
            "these players' rows."
        )


def _refuse_base(parts: list[Any]) -> Rows:
    raise ValueError('A leaderboard takes its imaginary rows from base="pool" or "labelled".')
