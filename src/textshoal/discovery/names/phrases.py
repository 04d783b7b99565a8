"""The phrases that could name a theme. A model keeps the best few, so that an edit can name themes without texts."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Sums
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    best_in_groups,
    inverse,
    membership,
    scale_rows,
    stack_rows,
    values_at,
    widened,
)

MOST_WORDS = 5
GOOD_ENOUGH = 0.5  # of the best phrase's score
COMMON_POWER = 0.22  # on a phrase's share of the texts: a little, since there are many ways to say one thing
WORD_COST = 0.9  # a factor for each word after the second
FAIR_SHARE = 0.25  # of the texts; a rarer word makes the name claim what most of them do not say
ONE_WORD = 0.45  # the factor for a single word, which names a thing but seldom what is said of it


@dataclass(frozen=True)
class Phrases:
    texts: list[str] = field(default_factory=list)
    words: Array = field(default_factory=lambda: np.empty((0, MOST_WORDS), np.int32))  # its distinct features; then -1
    lengths: Array = field(default_factory=lambda: np.empty(0, np.int32))  # in words
    # (phrases, subclusters): the share of the subcluster's texts that hold the phrase
    shares: Matrix = field(default_factory=lambda: sparse.csr_array((0, 0), dtype=np.float32))
    are_required: bool = False  # even for a loose theme; so it is with no texts kept, where each is one that many share

    def __add__(self, newer: "Phrases") -> "Phrases":
        n_parts = max(self.shares.shape[1], newer.shares.shape[1])
        shares = stack_rows([widened(one.shares, n_parts) for one in (self, newer)])
        words, lengths = np.vstack([self.words, newer.words]), np.append(self.lengths, newer.lengths)
        return Phrases(self.texts + newer.texts, words, lengths, shares, self.are_required)

    def best(self, labels: Array, parts: Sums, sums: Sums, word_scores: Matrix) -> list[list[str]]:
        """For each set of subclusters, the phrases that are good enough to name it, the best first."""
        sets, phrases, scores = self.ranked(labels, parts, sums, word_scores, len(self.texts))
        good = scores >= GOOD_ENOUGH * scores[np.searchsorted(sets, sets)]
        best = [list[str]() for _ in range(word_scores.shape[0])]
        for at, phrase in zip(sets[good].tolist(), phrases[good].tolist(), strict=True):
            best[at].append(self.texts[phrase])
        return best

    def ranked(
        self, labels: Array, parts: Sums, sums: Sums, word_scores: Matrix, most: int
    ) -> tuple[Array, Array, Array]:
        """For the sets of subclusters that `labels` and `sums` give: (set, phrase, score) for the `most` best of each.

        A phrase scores the sum of its words' keyword scores, times a small power of the share of texts that hold it.
        """
        join = membership(labels, word_scores.shape[0], parts.counts).T.tocsr()
        shares = (
            (scale_rows(join, inverse(join.sum(axis=1))) @ widened(self.shares, len(labels)).T)
            .tocsr()
            .sorted_indices()
            .tocoo()
        )
        sets, phrases, lengths = shares.row, shares.col, self.lengths[shares.col]
        entries, places = np.nonzero(self.words[phrases] >= 0)
        at, rarest = (sets[entries], self.words[phrases[entries], places]), np.ones(len(phrases))
        if not len(entries):
            return sets[:0], phrases[:0], rarest[:0]
        word_shares = values_at(sums.features, *at) / sums.totals[at[0]]
        np.minimum.at(rarest, entries, word_shares / FAIR_SHARE)
        # A negation or a particle beside one word is as much a claim, so the word must often have it.
        alone = self.words[phrases[entries], 1] < 0
        np.minimum.at(rarest, entries[alone], (shares.data[entries] * inverse(word_shares) / FAIR_SHARE)[alone])
        covered, leading = values_at(word_scores, *at), np.zeros(len(phrases))
        np.maximum.at(leading, entries, covered)
        best_words = np.zeros(word_scores.shape[0])
        np.maximum.at(best_words, sets, leading)
        # A phrase that lacks the best keyword names a corner of the theme.
        scores = np.bincount(entries, covered, len(phrases)) * leading * inverse(best_words[sets])
        scores *= shares.data**COMMON_POWER
        scores = (scores * np.where(lengths == 1, ONE_WORD, rarest * WORD_COST ** (lengths - 2.0))).astype(np.float32)
        order = best_in_groups(sets, scores, most)
        return sets[order], phrases[order], scores[order]
