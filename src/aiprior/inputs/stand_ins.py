"""An AI's answers in the place of the human labels, and whether they mean the same there."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aiprior.inputs.columns import key
from aiprior.inputs.guesses import Guess, bins
from aiprior.inputs.labels import Encoding, Labels
from aiprior.inputs.votes import Votes
from aiprior.numerics.rows import Array, compact
from aiprior.samples.sample import Answers
from aiprior.support.checks import listing

NOTICEABLE = 0.05  # a share of the rows
OTHER_UNITS = 4  # times the range of the human labels; a noisy AI's answers spread less
FEWEST = 10  # labelled rows that can show a scale
FEWEST_MEETINGS = 5  # with fewer, a translation would mostly repeat a row's own label
BINS = 10


@dataclass(frozen=True)
class StandIn:
    """One AI's answers for one variable."""

    name: str
    values: Array  # NaN where it has none
    readable: bool


def for_outcome(labels: Labels, guess: Guess) -> StandIn:
    """On the labels' scale. Answers in other words have no place there, and are left to a score."""
    votes, encoding, column = labels.votes, labels.encoding, guess.column
    if encoding.classes is None:
        readable = not column.levels and _has_their_scale(guess.label, labels)
        # {"fail": true} and {"pass": true} both give 1, and only the labels can tell them apart.
        is_misread = guess.may_be_reversed and not _goes_with(guess.label, labels)
        return StandIn(guess.name, guess.label, readable and not is_misread)
    if guess.chances is not None and not encoding.is_ordinal:
        return StandIn(guess.name, _class_chances(guess.chances, encoding), True)
    if column.levels is None and guess.chances is None:
        f = column.values
        readable = bool(encoding.positive) and _has_their_scale(f, labels) and _goes_with(f, labels)
        return StandIn(guess.name, _for_each_term(f, encoding), readable)

    in_other_words = _uses_other_words(guess, votes)
    if encoding.positive:
        words = [key(encoding.classes[j]) for j in encoding.positive]
        is_positive = np.any([guess.says(word) for word in words], axis=0)
        # If it has the word for the positive class, its words for the rest need not match.
        if is_positive.any() and (in_other_words or len(encoding.classes) == 1):
            return StandIn(guess.name, np.where(column.blank, np.nan, is_positive), True)
        if not in_other_words:
            return StandIn(guess.name, np.where(is_positive, 1, encoding.place(guess.label)), True)
    elif not in_other_words:
        # This table has a 0 or a 1 for every row and class, so it takes half the usual room.
        return StandIn(guess.name, encoding.place(guess.label, np.float32), True)
    return StandIn(guess.name, _for_each_term(guess.numbers, encoding), False)


def for_covariate(labels: Labels, guess: Guess) -> StandIn:
    """As Votes holds a label. Other words are translated, since a formula needs a value."""
    votes = labels.votes
    if votes.classes is None and guess.column.levels is None:
        return for_outcome(labels, guess)
    if votes.classes is not None and not _uses_other_words(guess, votes):
        return StandIn(guess.name, guess.label, True)

    answer = bins(guess.column, BINS)
    met, label = answer[votes.labelled], votes.first[votes.labelled]
    meetings = np.bincount(met, minlength=answer.max() + 1)
    if votes.classes is None:
        meaning = np.bincount(met, label, len(meetings)) / meetings.clip(min=1)
    else:
        table = np.zeros((len(meetings), len(votes.classes)))
        np.add.at(table, (met, label.astype(int)), 1)
        meaning = table.argmax(axis=1)
    is_known = (meetings[answer] >= FEWEST_MEETINGS) & (answer > 0)
    return StandIn(guess.name, np.where(is_known, meaning[answer], np.nan), False)


def fill(values: Array) -> tuple[Array, Array]:
    """AI labels with their mean in the gaps, a rule that ignores y; and the rows with none."""
    answered = np.asarray(np.isfinite(values.reshape(len(values), -1)).all(axis=1))
    if answered.all():
        return values, answered
    filled = compact(values).copy(order="K")
    filled[~answered] = 0
    filled[~answered] = filled.sum(axis=0, dtype=float) / max(answered.sum(), 1)
    is_whole = filled.shape == values.shape
    return (filled if is_whole else np.broadcast_to(filled, values.shape)), answered


def within(f: Array, limits: tuple[float, float] | None) -> bool:
    """Whether every AI label lies in this range, but for rounding."""
    return limits is None or bool(f.min() >= limits[0] - 1e-9 and f.max() <= limits[1] + 1e-9)


def describe_unread(ai: list[Answers]) -> list[str]:
    """Notes on the replies that could not be read as labels."""
    answered = [each.answered for each in ai if each.readable or each.answered.any()]
    count = int((~np.all(answered, axis=0)).sum()) if answered else 0
    notes = [f"Rows with an unreadable or missing AI label: {count:,}."] if count else []
    if unread := [each.name for each in ai if not (each.readable or each.answered.any())]:
        notes.append(
            f"The AI's replies in {listing(unread)} can't be read as labels. They count only as "
            "far as the human labels show what they mean."
        )
    return notes


def _for_each_term(score: Array, encoding: Encoding) -> Array:
    """A score that belongs to no known class stands beside each of them."""
    return (
        np.broadcast_to(score[:, None], (len(score), len(encoding.terms)))
        if encoding.terms
        else score
    )


def _class_chances(table: pd.DataFrame, encoding: Encoding) -> Array:
    """The table's columns for the humans' classes."""
    keys = [key(name) for name in encoding.classes or []]
    chances = table.reindex(columns=keys, fill_value=0).to_numpy()
    if encoding.positive:
        return chances[:, list(encoding.positive)].sum(axis=1)
    total = chances.sum(axis=1, keepdims=True)
    return chances / np.where(total > 0, total, np.nan)


def _uses_other_words(guess: Guess, votes: Votes) -> bool:
    """Whether the AI lacks some of the humans' words, and has others of its own instead.

    If it has all of theirs, its other answers are failures.
    """
    is_matched = ~np.isnan(guess.label)
    has_answer = ~guess.column.blank
    if not is_matched.any():
        return bool(has_answer.any())
    given = np.flatnonzero(np.bincount(guess.label[is_matched].astype(int)))
    lacked = ~np.isin(votes.first[votes.labelled], given)
    return bool(min(lacked.mean(), (has_answer & ~is_matched).mean()) > NOTICEABLE)


def _goes_with(f: Array, labels: Labels) -> bool:
    """Whether numbers rise with the labels, and so are not the chance of some other class."""
    rows = labels.votes.labelled & ~np.isnan(f)
    if not rows.any():
        return True
    y, score = labels.encoding.place(labels.votes.first[rows]), f[rows]
    if np.ptp(y) and np.ptp(score):
        return bool(np.cov(y, score)[0, 1] >= 0)
    return bool(np.ptp(y) or np.mean(abs(y - score)) <= 0.5)


def _has_their_scale(f: Array, labels: Labels) -> bool:
    """Whether numbers could be a biased or noisy version of the labels, and not in other units."""
    if labels.scale.two_values == (0, 1) or (
        labels.declared.scale and labels.scale.values is not None
    ):
        low, high = labels.scale.ends
        return bool(np.mean((f < low - 0.5) | (f > high + 0.5)) <= 2 * NOTICEABLE)
    rows = labels.votes.labelled & ~np.isnan(f)
    y, score = labels.votes.first[rows], np.sort(f[rows])
    if len(y) < FEWEST or not np.ptp(y):
        return True
    tenth = len(score) // 10
    is_wider = score[-1 - tenth] - score[tenth] > OTHER_UNITS * np.ptp(y)
    are_chances = 0 <= score[0] < score[-1] <= 1 and y.min() >= 0 and np.mean(y > 1) > 0.5
    return not (is_wider or are_chances)
