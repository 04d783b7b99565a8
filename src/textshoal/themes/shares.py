"""A theme's share of the uncoded rows, from a random sample of coded ones and the model's scores for both."""

import numpy as np

from textshoal.runtime.arrays import Array, inverse

Z = 1.645  # for intervals of 90%


def estimate_shares(truth: Array, scores: Array, weights: Array, others: Array, other_weights: Array) -> Array:
    """(3, themes): each share and the ends of its interval.

    The regression estimator of survey sampling, mean(y) + b (mean of the others' scores - mean(scores)), corrects the
    sample by how far its scores are from everyone's. The `scores` must be held out. The interval is Wilson's, with the
    sample's size raised by the variance that the scores explain.
    """
    if not other_weights.any() or not weights.any():
        return np.zeros((3, truth.shape[1]))
    shares, mean_scores = np.average(truth, 0, weights), np.average(scores, 0, weights)
    y, x, n = truth - shares, scores - mean_scores, _effective_size(weights)
    covariance, variance = np.average(x * y, 0, weights), np.average(x * x, 0, weights)
    slope = np.clip(covariance * inverse(variance), 0, 1)
    explained = (2 * slope * covariance - slope**2 * variance) * inverse(shares * (1 - shares))
    cases = n * np.minimum(shares, 1 - shares)
    explained *= cases / (cases + 5)  # a few cases may all be easy ones
    shares = np.clip(shares + slope * (np.average(others, 0, other_weights) - mean_scores), 0, 1)
    n = 1 / ((1 / n + 1 / _effective_size(other_weights)) * np.maximum(1 - explained, 1e-3))
    return np.array([shares, *wilson(shares, n)])


def wilson(shares: Array, n: Array | float) -> tuple[Array, Array]:
    middle, half = shares + Z**2 / (2 * n), Z * np.sqrt(shares * (1 - shares) / n + (Z / (2 * n)) ** 2)
    return np.maximum(middle - half, 0) / (1 + Z**2 / n), np.minimum((middle + half) / (1 + Z**2 / n), 1)


def _effective_size(weights: Array) -> float:
    """Kish's: unequal weights make a sample worth fewer rows."""
    return float(weights.sum() ** 2 / (weights @ weights))
