"""The last step of a fit: no cluster is left empty, and confidence and weakness get their scales."""

from dataclasses import replace

import numpy as np

from textshoal.common.arrays import Array
from textshoal.common.threads import blocks
from textshoal.errors import TextshoalError
from textshoal.model.parts import Counted
from textshoal.model.scorer import Scorer

BLOCK_ROWS = 4096
CALIBRATION_TEXTS = 3000
TEMPERATURES = np.geomspace(0.1, 1, 13)  # as shares of the typical best score; any lower, and most rows tie at 1
WEAK_SHARE = 0.07
WEAK_FIT = 0.5  # of the median fit; a corpus that fits well throughout has no weak rows


def best_bases(scorer: Scorer, texts: Counted, barred: Array | None = None) -> Array:
    """Each text's base: its given label, or its best score."""
    found = [np.empty(0, np.intp)]
    for block in blocks(len(texts), BLOCK_ROWS):
        scores = _scores(scorer, texts.take(block))
        if barred is not None:
            scores[:, barred] = -np.inf
        found.append(scores.argmax(axis=1))
    return np.where(texts.codes >= 0, texts.codes, np.concatenate(found))


def fill_empty_bases(scorer: Scorer, texts: Counted) -> Scorer:
    """Raise the gain of any base that wins no text, until it wins the one that it is nearest to winning."""
    for _ in range(50):
        labels = best_bases(scorer, texts)
        sizes = np.bincount(labels, minlength=scorer.n_bases)
        if sizes.all():
            return scorer
        empty, ratios = np.flatnonzero(sizes == 0), []
        for block in blocks(len(texts), BLOCK_ROWS):
            scores = _scores(scorer, texts.take(block))
            ratios.append(scores[:, empty] / np.maximum(scores.max(axis=1, keepdims=True), 1e-9))
        nearness, gains, spare = np.vstack(ratios), scorer.gains.copy(), texts.codes < 0
        for base, ratio in zip(empty, nearness.T, strict=True):
            usable = np.where(spare & (sizes[labels] > 1), ratio, 0)
            text = usable.argmax()
            gains[base] *= 1.0001 / max(usable[text] or ratio.max(), 0.1)
            spare[text] = False
            sizes[labels[text]] -= 1
        scorer = replace(scorer, gains=gains)
    raise TextshoalError(f"The texts are too much alike to fill {scorer.n_bases} clusters; ask for fewer.")


def calibrate(scorer: Scorer, texts: Counted, votes: Array) -> Scorer:
    """Set the temperature at which the scorer's probabilities best predict the other runs' `votes` (runs, texts)."""
    chosen = np.unique(np.linspace(0, len(texts) - 1, CALIBRATION_TEXTS).astype(int))
    texts = texts.take(chosen)
    rows, coverage = scorer.rows(texts)
    scores = scorer.base_scores(rows)
    fits = scorer.place(rows, scores.argmax(axis=1))[1] * coverage
    weak_below = min(np.quantile(fits, WEAK_SHARE), WEAK_FIT * np.median(fits))
    scale = max(float(np.median(scores.max(axis=1) * coverage)), 1e-3)

    def likelihood(temperature: float) -> float:
        probabilities = replace(scorer, temperature=temperature).probabilities(scores, coverage)
        return sum(np.log(probabilities[np.arange(len(chosen)), run[chosen]] + 1e-3).sum() for run in votes)

    # A text with nothing at all in common with its cluster is weak, unless that is the rule here.
    weak_below = max(weak_below, 1e-9) if np.median(fits) > 0 else 0.0
    return replace(scorer, temperature=float(max(scale * TEMPERATURES, key=likelihood)), weak_below=float(weak_below))


def _scores(scorer: Scorer, texts: Counted) -> Array:
    return scorer.base_scores(scorer.rows(texts)[0])
