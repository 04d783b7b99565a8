"""Thresholds that give each theme as many texts as a random sample says that it has."""

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.themes.learnt import HALFWAY

CLEARANCE = 0.1  # by which a threshold stands above every score, or below
ROUNDS = 8
LEAST_FOR_A_GAP = 5  # coded rows; fewer stand apart from the rest by chance
ALWAYS_PASSES = -2  # a margin that every text's best theme is above


def threshold(scores: Array, weights: Array, wanted: float) -> float:
    """Find the score above which the texts weigh as near to `wanted` as they can."""
    negated, kind = np.unique(-scores, return_inverse=True)
    if not len(negated):
        return HALFWAY
    values = -negated.astype(np.float64)
    bounds = np.concatenate([[max(HALFWAY, values[0]) + CLEARANCE], values, [values[-1] - CLEARANCE]])
    at = np.abs(np.append(0, np.bincount(kind, weights).cumsum()) - wanted).argmin()
    return float(bounds[at] + bounds[at + 1]) / 2


def rival_thresholds(scores: Array, weights: Array, wanted: Array, *, may_have_none: bool) -> Array:
    """Find every theme's threshold, where a text has only the theme that is furthest above its own.

    Each theme's threshold is set in turn, with the others held, for a few rounds.
    """
    floor = 0 if may_have_none else ALWAYS_PASSES
    if not may_have_none:
        wanted = wanted * weights.sum() / max(wanted.sum(), 1e-9)
    thresholds = np.zeros(len(wanted))
    margins = scores.T.copy()
    for _ in range(ROUNDS):
        for theme, own in enumerate(scores.T):
            margins[theme] = floor
            thresholds[theme] = threshold(own - margins.max(axis=0), weights, wanted[theme])
            margins[theme] = own - thresholds[theme]
    return thresholds + floor


def in_any_gap(thresholds: Array, scores: Array, truth: Array) -> Array:
    """Where the sample's scores part a theme cleanly from the rest, put its threshold in the middle of the gap.

    A threshold that only matched an estimated count would there shut out the theme's shorter texts for no reason.
    """
    lowest_with = np.where(truth, scores, np.inf).min(axis=0)
    highest_without = np.where(truth, -np.inf, scores).max(axis=0)
    has_a_gap = (truth.sum(axis=0) >= LEAST_FOR_A_GAP) & ~truth.all(axis=0) & (lowest_with > highest_without)
    thresholds = thresholds.copy()
    thresholds[has_a_gap] = (lowest_with[has_a_gap] + highest_without[has_a_gap]) / 2
    return thresholds


def only_the_best(allowed: Array, scores: Array) -> Array:
    """Of the themes that each text is allowed, keep only the one with the best score."""
    best = np.where(allowed, scores, -np.inf).argmax(axis=1, keepdims=True)
    return allowed & (np.arange(scores.shape[1]) == best)
