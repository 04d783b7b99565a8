"""A theme's share of the uncoded rows, from a random sample of coded ones and the model's scores for both."""

from dataclasses import dataclass

import numpy as np

from textshoal.runtime.arrays import Array, inverse

Z = 1.645  # for intervals of 90%
DOUBTFUL_CASES = 5  # with only so many cases, half of what the scores explain is put down to their being easy ones


@dataclass(frozen=True)
class Uncoded:
    """What the rows outside a sample add up to. Those of parts add up."""

    score_sums: Array  # for each theme, weighted
    weight: float
    squared_weight: float

    @classmethod
    def of(cls, scores: Array, weights: Array) -> "Uncoded":
        return cls(weights @ scores, float(weights.sum()), float(weights @ weights))

    def __add__(self, other: "Uncoded") -> "Uncoded":
        return Uncoded(
            self.score_sums + other.score_sums, self.weight + other.weight, self.squared_weight + other.squared_weight
        )


@dataclass(frozen=True)
class Shares:
    """Each theme's estimated share, with the ends of its 90% interval."""

    estimate: Array
    low: Array
    high: Array


def estimate_shares(truth: Array, scores: Array, weights: Array, uncoded: Uncoded) -> Shares:
    """Estimate each theme's share of the uncoded rows. The sample's `truth` and `scores` are (rows, themes).

    The regression estimator of survey sampling, mean(y) + b (mean of the others' scores - mean(scores)), corrects the
    sample by how far its scores are from everyone's. The `scores` must be held out. The interval is Wilson's, with the
    sample's size raised by the variance that the scores explain.
    """
    if not uncoded.weight or not weights.any():
        nothing = np.zeros(truth.shape[1])
        return Shares(nothing, nothing, nothing)
    shares = np.average(truth, 0, weights)
    mean_scores = np.average(scores, 0, weights)
    covariance = np.average((scores - mean_scores) * (truth - shares), 0, weights)
    variance = np.average(np.square(scores - mean_scores), 0, weights)
    slope = np.clip(covariance * inverse(variance), 0, 1)

    # Kish's effective size: unequal weights make a sample worth fewer rows.
    n_coded = weights.sum() ** 2 / (weights @ weights)
    n_uncoded = uncoded.weight**2 / uncoded.squared_weight
    cases = n_coded * np.minimum(shares, 1 - shares)
    explained = (2 * slope * covariance - slope**2 * variance) * inverse(shares * (1 - shares))
    explained *= cases / (cases + DOUBTFUL_CASES)
    size = 1 / ((1 / n_coded + 1 / n_uncoded) * np.maximum(1 - explained, 1e-3))

    estimate = np.clip(shares + slope * (uncoded.score_sums / uncoded.weight - mean_scores), 0, 1)
    return Shares(estimate, *wilson(estimate, size))


def wilson(shares: Array, n: Array | float) -> tuple[Array, Array]:
    """Return the ends of Wilson's 90% interval for shares of `n` rows."""
    middle = shares + Z**2 / (2 * n)
    half = Z * np.sqrt(shares * (1 - shares) / n + (Z / (2 * n)) ** 2)
    return np.maximum(middle - half, 0) / (1 + Z**2 / n), np.minimum((middle + half) / (1 + Z**2 / n), 1)
