"""How many of each theme's texts praise it, and how many complain of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textshoal.findings.observations import Observations
from textshoal.runtime.arrays import Array, plain_count, row_of_entries


@dataclass(frozen=True)
class ThemeTones:
    """A theme's texts by their tone. The three counts add up to its size, less any that could not be judged.

    Attributes
    ----------
    positive, neutral, negative : float
        Whole numbers, unless the rows had fractional weights.
    """

    positive: float
    neutral: float
    negative: float

    @property
    def total(self) -> float:
        return self.positive + self.neutral + self.negative


def count_tones(rows: Observations, ids: Sequence[int]) -> dict[int, ThemeTones]:
    """Count the tones of each theme that has any. The `ids` are those of the columns of `rows.themes`."""
    if rows.theme_tones is None:
        return {}
    counts = np.column_stack([_by_theme(rows, rows.theme_tones == tone, len(ids)) for tone in (1, 0, -1)])
    return {
        theme: ThemeTones(*map(plain_count, own)) for theme, own in zip(ids, counts.tolist(), strict=True) if any(own)
    }


def mean_sentiments(rows: Observations, ids: Sequence[int]) -> dict[int, float]:
    if rows.theme_sentiment is None:
        return {}
    totals = _by_theme(rows, np.nan_to_num(rows.theme_sentiment), len(ids))
    sizes = _by_theme(rows, np.isfinite(rows.theme_sentiment), len(ids))
    return {theme: round(float(total / size), 3) for theme, total, size in zip(ids, totals, sizes, strict=True) if size}


def _by_theme(rows: Observations, values: Array, n_themes: int) -> Array:
    """Add up a value for each coding, with its row's weight."""
    weights = rows.weights[row_of_entries(rows.themes.indptr)]
    return np.bincount(rows.themes.indices, weights * values, n_themes)
