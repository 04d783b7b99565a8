"""How often the model errs on the random sample, and what that says of other rows if it errs there alike."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from textshoal.runtime.arrays import Array
from textshoal.themes.shares import Z

SHARES = np.linspace(0, 1, 2001) ** 2  # the true shares that are tried, the most finely where they are small
CHECK_CHANCE = 0.05  # that a check fails though the model errs as it did
LEAST_CHECKED = 30  # rows


def carried_shares(truth: Array, found: Array, shares: Array, n_rows: float) -> tuple[Array, Array]:
    """Return the ends of a 90% interval for each true share, among `n_rows` in which the model finds these `shares`.

    `truth` and `found` are the sample's, as (rows, themes). If the model finds a share t of a theme's texts and gives
    it to a share f of the others, a true share p leads it to find p t + (1 - p) f. The interval holds every p for which
    that is near enough to what it did find, allowing for the doubt in t and f.
    """
    n_with, n_without = truth.sum(axis=0), (~truth).sum(axis=0)
    n_hits, n_strays = (truth & found).sum(axis=0), (~truth & found).sum(axis=0)
    t, f = n_hits / np.maximum(n_with, 1), n_strays / np.maximum(n_without, 1)
    spread_t, spread_f = _spread(n_hits, n_with), _spread(n_strays, n_without)

    p = SHARES[:, None]
    variance = p**2 * spread_t / np.maximum(n_with, 1) + (1 - p) ** 2 * spread_f / np.maximum(n_without, 1)
    variance = variance + (p * spread_t + (1 - p) * spread_f) / max(n_rows, 1)
    distance = np.abs(p * t + (1 - p) * f - shares) / np.sqrt(variance)
    is_near = distance <= Z + np.where(distance.min(axis=0) > Z, distance.min(axis=0), 0)
    return np.where(is_near, p, 1).min(axis=0), np.where(is_near, p, 0).max(axis=0)


@dataclass(frozen=True)
class Mistakes:
    """These are the model's mistakes on some coded rows. Each array has an entry for each row."""

    n_given: Array  # the themes that the person gave
    n_missed: Array
    n_strays: Array  # the themes that the model gave and the person did not

    @classmethod
    def of(cls, truth: Array, found: Array) -> "Mistakes":
        return cls(truth.sum(axis=1), (truth & ~found).sum(axis=1), (found & ~truth).sum(axis=1))

    @property
    def recall(self) -> float:
        return float(1 - self.n_missed.sum() / max(self.n_given.sum(), 1))

    @property
    def strays(self) -> float:
        return float(self.n_strays.mean())


@dataclass(frozen=True)
class Check:
    """A check compares the model's mistakes on a few rows of a later file with those on the sample."""

    then: Mistakes
    now: Mistakes

    @property
    def n_rows(self) -> int:
        return len(self.now.n_given)

    @property
    def has_failed(self) -> bool:
        """Say whether the model now misses themes, or gives wrong ones, at another rate beyond chance."""
        if self.n_rows < LEAST_CHECKED:
            return False
        misses = _z((self.then.n_missed, self.then.n_given), (self.now.n_missed, self.now.n_given))
        strays = _z(*((one.n_strays, np.ones(len(one.n_strays))) for one in (self.then, self.now)))
        return bool(max(misses, strays) > -ndtri(CHECK_CHANCE / 4))

    @property
    def verdict(self) -> str:
        if self.n_rows < LEAST_CHECKED:
            return f"A check of the carried intervals needs {LEAST_CHECKED} coded rows, and has {self.n_rows}."
        figures = (
            f"On {self.n_rows:,} new rows the model found {self.now.recall:.0%} of the coder's themes and gave "
            f"{self.now.strays:.2f} wrong ones a row, against {self.then.recall:.0%} and {self.then.strays:.2f} on the "
            "sample."
        )
        if self.has_failed:
            return f"{figures} That differs beyond chance, so no interval is carried over; code a new sample."
        return f"{figures} That is within chance, so the carried intervals stand."


def _spread(n_cases: Array, n_rows: Array) -> Array:
    """Return a rate's variance for one row, with a case of each kind added so that it is never 0."""
    rate = (n_cases + 1) / (n_rows + 2)
    return rate * (1 - rate)


def _z(*sides: tuple[Array, Array]) -> float:
    """Measure how far apart two ratios of sums over rows are, in standard errors under their pooled ratio."""
    tops, bottoms = (np.concatenate(own) for own in zip(*sides, strict=True))
    variance = np.mean(np.square(tops - bottoms * tops.sum() / max(bottoms.sum(), 1)))
    first, second = (top.sum() / max(bottom.sum(), 1) for top, bottom in sides)
    error = np.sqrt(variance * sum(len(bottom) / max(bottom.sum(), 1) ** 2 for _, bottom in sides))
    return float(abs(first - second) / max(error, 1e-9))
