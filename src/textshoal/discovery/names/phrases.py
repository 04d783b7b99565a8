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
    """These are the phrases that could name a theme, with what is needed to rank them for any set of subclusters."""

    texts: list[str] = field(default_factory=list)
    words: Array = field(default_factory=lambda: np.empty((0, MOST_WORDS), np.int32))  # its distinct features; then -1
    lengths: Array = field(default_factory=lambda: np.empty(0, np.int32))  # in words
    # (phrases, subclusters): the share of the subcluster's texts that hold the phrase
    shares: Matrix = field(default_factory=lambda: sparse.csr_array((0, 0), dtype=np.float32))
    are_required: bool = False  # even for a loose theme; so it is with no texts kept, where each is one that many share

    def __add__(self, newer: "Phrases") -> "Phrases":
        n_parts = max(self.shares.shape[1], newer.shares.shape[1])
        return Phrases(
            texts=self.texts + newer.texts,
            words=np.vstack([self.words, newer.words]),
            lengths=np.append(self.lengths, newer.lengths),
            shares=stack_rows([widened(self.shares, n_parts), widened(newer.shares, n_parts)]),
            are_required=self.are_required,
        )

    def best(self, labels: Array, parts: Sums, sums: Sums, word_scores: Matrix) -> list[list[str]]:
        """List, for each set of subclusters, the phrases that are good enough to name it, the best first."""
        sets, phrases, scores = self.ranked(labels, parts, sums, word_scores, len(self.texts))
        best_of_set = scores[np.searchsorted(sets, sets)]
        good = scores >= GOOD_ENOUGH * best_of_set
        best: list[list[str]] = [[] for _ in range(word_scores.shape[0])]
        for at, phrase in zip(sets[good].tolist(), phrases[good].tolist(), strict=True):
            best[at].append(self.texts[phrase])
        return best

    def ranked(
        self, labels: Array, parts: Sums, sums: Sums, word_scores: Matrix, most: int
    ) -> tuple[Array, Array, Array]:
        """Rank the phrases of each set of subclusters, and return the set, phrase and score of its `most` best.

        `labels` gives each subcluster's set. `parts` holds the subclusters' sums, and `sums` those of the sets.
        A phrase scores the sum of its words' top-word scores, times a small power of the share of texts that hold it.
        """
        n_sets = word_scores.shape[0]
        join = membership(labels, n_sets, parts.counts).T.tocsr()
        join = scale_rows(join, inverse(join.sum(axis=1)))
        shares = (join @ widened(self.shares, len(labels)).T).tocsr().sorted_indices().tocoo()

        # A candidate is one phrase in one set.
        sets = shares.row
        phrases = shares.col
        lengths = self.lengths[phrases]

        # An entry is one word of one candidate.
        candidate_of, places = np.nonzero(self.words[phrases] >= 0)
        if not len(candidate_of):
            return sets[:0], phrases[:0], np.empty(0)
        entry_sets = sets[candidate_of]
        entry_words = self.words[phrases[candidate_of], places]

        fairness = np.ones(len(phrases))
        word_shares = values_at(sums.features, entry_sets, entry_words) / sums.totals[entry_sets]
        np.minimum.at(fairness, candidate_of, word_shares / FAIR_SHARE)
        # A negation or a particle beside one word is as much a claim, so the word must often have it.
        is_alone = self.words[phrases[candidate_of], 1] < 0
        share_of_uses = shares.data[candidate_of] * inverse(word_shares)
        np.minimum.at(fairness, candidate_of[is_alone], share_of_uses[is_alone] / FAIR_SHARE)

        entry_scores = values_at(word_scores, entry_sets, entry_words)
        best_in_phrase = np.zeros(len(phrases))
        np.maximum.at(best_in_phrase, candidate_of, entry_scores)
        best_in_set = np.zeros(n_sets)
        np.maximum.at(best_in_set, sets, best_in_phrase)

        # A phrase that lacks the best top word names a corner of the theme.
        scores = np.bincount(candidate_of, entry_scores, len(phrases)) * best_in_phrase * inverse(best_in_set[sets])
        scores *= shares.data**COMMON_POWER
        length_factors = np.where(lengths == 1, ONE_WORD, fairness * WORD_COST ** (lengths - 2.0))
        scores = (scores * length_factors).astype(np.float32)
        order = best_in_groups(sets, scores, most)
        return sets[order], phrases[order], scores[order]
