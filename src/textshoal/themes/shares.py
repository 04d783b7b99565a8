"""A theme's share of the uncoded rows, from a random sample of coded ones and the model's scores for both."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from textshoal.runtime.arrays import Array, inverse

LEVEL = 0.9  # of every interval
Z = round(NormalDist().inv_cdf((1 + LEVEL) / 2), 3)
READING_WEIGHT = 0.7  # of a language model's label, beside our score, in the covariate
UNSEEN_MISTAKES = 0.25  # are added to the sample's squared errors, since it may happen to hold none
MOST_SLOPE = 1.25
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


@dataclass(frozen=True)
class Readings:
    """Readings are a language model's labels as (rows, themes): on the sample, and on other random rows."""

    of_sample: Array
    of_others: Array
    other_scores: Array  # ours for those others, held out
    other_weights: Array


def estimate_shares(
    truth: Array, scores: Array, weights: Array, uncoded: Uncoded, readings: Readings | None = None
) -> Shares:
    """Estimate each theme's share of the uncoded rows. The sample's `truth` and `scores` are (rows, themes).

    The regression estimator of survey sampling, mean(y) + b (mean of the others' scores - mean(scores)), corrects the
    sample by how far its scores are from everyone's. The `scores` must be held out. The interval is Wilson's, with the
    sample's size raised by the variance that the scores explain.
    """
    if not uncoded.weight or not weights.any():
        nothing = np.zeros(truth.shape[1])
        return Shares(nothing, nothing, nothing)
    if readings:
        return _in_two_phases(truth, scores, weights, uncoded, readings)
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


def _in_two_phases(truth: Array, scores: Array, weights: Array, uncoded: Uncoded, readings: Readings) -> Shares:
    """Estimate the shares by double sampling, with a language model's labels as the covariate.

    The first phase estimates the covariate's mean, from all the rows that the model read and our scores. The second
    corrects that by the person's sample, so the model's bias does not enter.
    """
    all_scores = np.vstack([scores, readings.other_scores])
    all_weights = np.append(weights, readings.other_weights)
    covariate = READING_WEIGHT * np.vstack([readings.of_sample, readings.of_others]) + (1 - READING_WEIGHT) * all_scores
    n_uncoded = uncoded.weight**2 / uncoded.squared_weight
    mean, _, variance = _regressed(covariate, all_scores, all_weights, uncoded.score_sums / uncoded.weight)
    n_read, n_coded = (own.sum() ** 2 / (own @ own) for own in (all_weights, weights))
    first_variance = variance * max(1 / n_read - 1 / (n_uncoded + n_coded), 0)

    estimate, slope, variance = _regressed(truth, covariate[: len(truth)], weights, mean)
    variance = (variance + UNSEEN_MISTAKES / n_coded) * (1 / n_coded + 1 / n_uncoded) + slope**2 * first_variance
    estimate = estimate.clip(0, 1)
    alone = 1 / (1 / n_coded + 1 / n_uncoded)
    return Shares(estimate, *wilson(estimate, np.maximum(estimate * (1 - estimate) / variance, alone)))


def _regressed(values: Array, covariate: Array, weights: Array, known_mean: Array) -> tuple[Array, Array, Array]:
    """Return the regression estimate of each column's mean, its slope, and the variance that is left.

    The slope starts from 1, as if from one row's evidence, so a theme that the rows lack follows its covariate.
    """
    mean, own_mean = np.average(values, 0, weights), np.average(covariate, 0, weights)
    covariance = np.average((covariate - own_mean) * (values - mean), 0, weights)
    variance = np.average(np.square(covariate - own_mean), 0, weights)
    slope = np.clip((covariance + 1 / len(weights)) / (variance + 1 / len(weights)), 0, MOST_SLOPE)
    left = np.average(np.square(values - mean - slope * (covariate - own_mean)), 0, weights)
    return mean + slope * (known_mean - own_mean), slope, left


def wilson(shares: Array, n: Array | float) -> tuple[Array, Array]:
    """Return the ends of Wilson's 90% interval for shares of `n` rows."""
    middle = shares + Z**2 / (2 * n)
    half = Z * np.sqrt(shares * (1 - shares) / n + (Z / (2 * n)) ** 2)
    return np.maximum(middle - half, 0) / (1 + Z**2 / n), np.minimum((middle + half) / (1 + Z**2 / n), 1)
