"""Scoring new texts when only their clusters, or only their probabilities, are wanted."""

import numpy as np

from textshoal.common.arrays import Array, compact
from textshoal.common.threads import blocks
from textshoal.model.calibration import BLOCK_ROWS
from textshoal.model.parts import Counted
from textshoal.model.themes import Themes
from textshoal.text.non_answers import ORDINARY


def predict_part(texts: Counted, *, themes: Themes) -> Array:
    scorer, texts, labels = themes.scorer, texts.centred(themes.embedder), np.empty(len(texts), np.int64)
    first_leaf = np.searchsorted(scorer.leaves.base, np.arange(scorer.n_bases))
    any_split = (themes.owner != themes.owner[first_leaf][scorer.leaves.base]).any()
    all_rows = scorer.rows(texts)[0]
    for block in blocks(len(texts), BLOCK_ROWS):
        rows = all_rows[block]
        bases = scorer.base_scores(rows).argmax(axis=1)
        labels[block] = themes.owner[scorer.place(rows, bases)[0] if any_split else first_leaf[bases]]
    return np.where(texts.flags == ORDINARY, labels, -1)


def probabilities_part(texts: Counted, *, themes: Themes) -> Array:
    scorer, texts = themes.scorer, texts.centred(themes.embedder)
    probabilities = np.empty((len(texts), len(themes.ids)))
    for block in blocks(len(texts), BLOCK_ROWS):
        rows, coverage = scorer.rows(texts.take(block))
        scores = scorer.base_scores(rows)
        leaf, fit = scorer.place(rows, scores.argmax(axis=1))
        scores = scorer.cluster_scores(rows, scores, compact(themes.owner))
        chances = scorer.probabilities(scores, coverage * (texts.flags[block] == ORDINARY))
        probabilities[block] = scorer.discounted(chances, fit * coverage, leaf)
    return probabilities / probabilities.sum(axis=1, keepdims=True)
