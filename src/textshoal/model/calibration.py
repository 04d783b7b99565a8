"""The last step of a fit: no cluster is left empty, and confidence and weakness get their scales."""

from dataclasses import replace

import numpy as np

from textshoal.common.arrays import Array
from textshoal.common.threads import blocks, thread_map
from textshoal.errors import TextshoalError
from textshoal.model.parts import Counted
from textshoal.model.scorer import Scorer

BLOCK_ROWS = 2048
TEMPERATURE_TEXTS = 2000  # enough for one number
WEAKNESS_TEXTS = 30_000  # enough for a median in each of hundreds of clusters
TEMPERATURES = np.geomspace(0.1, 1, 13)  # as shares of the typical best score; any lower, and most rows tie at 1
WEAK_SHARE = 0.062  # of the fitted texts; so about 8% of ordinary new ones, and most on a new subject, are weak
WEAK_FIT = 0.5  # of a cluster's typical fit; a corpus that fits well throughout has no weak rows


def best_bases(scorer: Scorer, texts: Counted, barred: Array | None = None, n_jobs: int | None = 1) -> Array:
    """Each text's base: its given label, or its best score."""

    def best(block: slice) -> Array:
        scores = _scores(scorer, texts.take(block))
        if barred is not None:
            scores[:, barred] = -np.inf
        return scores.argmax(axis=1)

    found = thread_map(best, blocks(len(texts), BLOCK_ROWS) or [slice(0, 0)], n_jobs)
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


def calibrate(scorer: Scorer, texts: Counted, votes: Array, n_jobs: int | None) -> Scorer:
    """`votes` (runs, texts) are the other runs' clusters."""
    some = texts.take(slice(None, None, -(-len(texts) // WEAKNESS_TEXTS)))
    bases = best_bases(scorer, some, n_jobs=n_jobs)
    if len(np.unique(bases)) < scorer.n_bases:
        scorer = fill_empty_bases(scorer, texts)
        bases = best_bases(scorer, some, n_jobs=n_jobs)
    few = slice(None, None, -(-len(texts) // TEMPERATURE_TEXTS))
    weak_below = _weakness_limits(fits(scorer, some, bases), bases, scorer.n_bases)
    temperature = _temperature(scorer, texts.take(few), votes[:, few], n_jobs)
    return replace(scorer, weak_below=weak_below, temperature=temperature)


def fits(scorer: Scorer, texts: Counted, bases: Array) -> Array:
    rows, coverage = scorer.rows(texts)
    return scorer.place(rows, bases)[1] * coverage


def _weakness_limits(fit: Array, bases: Array, n_bases: int) -> Array:
    """One share of each base's typical fit: a tight cluster asks more of a text than a loose one does."""
    overall = np.median(fit)
    if overall <= 0:  # so few texts that none has anything in common with its cluster
        return np.zeros(n_bases)
    typical = np.maximum(
        [np.median(fit[bases == base]) if base in bases else 0 for base in range(n_bases)], overall / 2
    )
    return typical * np.clip(np.quantile(fit / typical[bases], WEAK_SHARE), 0.02, WEAK_FIT)


def _temperature(scorer: Scorer, texts: Counted, votes: Array, n_jobs: int | None) -> float:
    """The one at which the scorer's probabilities best predict where the other runs put the texts."""
    rows, coverage = scorer.rows(texts)
    scores = scorer.base_scores(rows)
    scale = max(float(np.median(scores.max(axis=1) * coverage)), 1e-3)

    def likelihood(temperature: float) -> float:
        probabilities = replace(scorer, temperature=temperature).probabilities(scores, coverage)
        return sum(np.log(probabilities[np.arange(len(texts)), run] + 1e-3).sum() for run in votes)

    return float(scale * TEMPERATURES[np.argmax(thread_map(likelihood, scale * TEMPERATURES, n_jobs))])


def _scores(scorer: Scorer, texts: Counted) -> Array:
    return scorer.base_scores(scorer.rows(texts)[0])
