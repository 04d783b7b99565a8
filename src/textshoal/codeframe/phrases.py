"""The phrases that could name a theme. A model keeps the best few, so that an edit can name themes without texts."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from textshoal.common.arrays import Array, Matrix, inverse, membership, scale_rows, stack_rows, widened

MOST_WORDS = 5
GOOD_ENOUGH = 0.5  # of the best phrase's score
COMMON_POWER = 0.22  # on a phrase's share of the texts: a little, since there are many ways to say one thing
WORD_COST = 0.9  # a factor for each word after the second
ONE_WORD = 0.55  # the factor for a single word, which names a thing but seldom what is said of it


@dataclass(frozen=True)
class Phrases:
    texts: list[str] = field(default_factory=list)
    words: Array = field(default_factory=lambda: np.empty((0, MOST_WORDS), np.int32))  # its distinct features; then -1
    lengths: Array = field(default_factory=lambda: np.empty(0, np.int32))  # in words
    # (phrases, subclusters): the share of the subcluster's texts that hold the phrase
    shares: Matrix = field(default_factory=lambda: sparse.csr_array((0, 0), dtype=np.float32))

    def __add__(self, newer: "Phrases") -> "Phrases":
        n_parts = max(self.shares.shape[1], newer.shares.shape[1])
        shares = stack_rows([widened(one.shares, n_parts) for one in (self, newer)])
        words, lengths = np.vstack([self.words, newer.words]), np.append(self.lengths, newer.lengths)
        return Phrases(self.texts + newer.texts, words, lengths, shares)

    def best(self, labels: Array, counts: Array, word_scores: Matrix) -> list[list[str]]:
        """For each set of subclusters, the phrases that are good enough to name it, the best first."""
        sets, phrases, scores = self.ranked(labels, counts, word_scores, len(self.texts))
        good, best = (
            scores >= GOOD_ENOUGH * scores[np.searchsorted(sets, sets)],
            [list[str]() for _ in word_scores.indptr[1:]],
        )
        for at, phrase in zip(sets[good].tolist(), phrases[good].tolist(), strict=True):
            best[at].append(self.texts[phrase])
        return best

    def ranked(self, labels: Array, counts: Array, word_scores: Matrix, most: int) -> tuple[Array, Array, Array]:
        """For the sets of subclusters that `labels` gives: (set, phrase, score) for the `most` best phrases of each.

        A phrase scores the sum of its words' keyword scores, times a small power of the share of texts that hold it.
        """
        join = membership(labels, word_scores.shape[0], counts).T.tocsr()
        shares = (scale_rows(join, inverse(join.sum(axis=1))) @ widened(self.shares, len(labels)).T).tocoo()
        sets, phrases = shares.row, shares.col
        entries, places = np.nonzero(self.words[phrases] >= 0)
        covered = word_scores[sets[entries], self.words[phrases[entries], places]] if len(entries) else np.empty(0)
        lengths = self.lengths[phrases]
        scores = np.bincount(entries, covered, len(phrases)) * shares.data**COMMON_POWER
        scores = (scores * np.where(lengths == 1, ONE_WORD, WORD_COST ** (lengths - 2.0))).astype(np.float32)
        order = np.lexsort((phrases, -scores, sets))
        order = order[(np.arange(len(order)) - np.searchsorted(sets[order], sets[order]) < most) & (scores[order] > 0)]
        return sets[order], phrases[order], scores[order]
