"""The learnt layer: one linear model that revises the classifier's votes by what people have taught."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.linear import damped, dot, padded_by_feature
from textshoal.runtime.arrays import Array, Matrix, inverse, row_norms, scale_columns, scale_rows
from textshoal.themes.votes import Block

# Content words, function words, pairs, pieces. There is no IDF: people's themes turn on common words.
KIND_WEIGHTS = np.array([1.0, 0.5, 0.3, 0.3])
UNSEEN_WORDS = 4  # are added to every text's length, so that a clause of two words does not outweigh a sentence
HALFWAY = 0.5  # between the targets of a text that lacks a theme and one that has it


@dataclass(frozen=True, eq=False)
class Linear:
    """A linear model gives each text a score in each of its columns, from the text's words and its embedding."""

    words: Matrix  # (features, columns)
    vectors: Array  # (dimensions, columns)
    intercepts: Array

    def scores(self, texts: Encoded, classifier: Classifier, rows: Matrix | None = None) -> Array:
        """Score the texts. Their `rows` spare the work of `word_rows`."""
        if rows is None:
            rows = word_rows(texts, classifier.vocabulary.kinds)
        scores = dot(rows, self._table, len(self.intercepts)) + self.intercepts
        vectors = texts.centred(classifier.embedder).vectors
        if vectors is not None:
            scores += np.einsum("td,dk->tk", vectors, self.vectors)  # BLAS would round by the batch
        return scores.astype(np.float32)

    def widened(self, n_features: int) -> "Linear":
        words = self.words.copy()
        words.resize((n_features, words.shape[1]))
        return replace(self, words=words)

    @cached_property
    def _table(self) -> tuple[Array, Array, Array]:
        return padded_by_feature(self.words.T)


@dataclass(frozen=True, eq=False)
class Learnt:
    """The learnt layer has a column for each theme that was taught, in which a clause scores

    linear(clause) + vote weight * (1 if the classifier votes for the theme, else 0).
    """

    themes: Array  # each column's theme; -1 is for texts that should have none
    linear: Linear
    vote_weights: Array
    thresholds: Array
    is_sampled: Array  # whether a random sample set the column's threshold; otherwise a few examples did
    taught_keys: Array  # of the texts that it learnt from, sorted
    held_out: Array  # (those texts, columns): each one's scores, had it been left out

    def scores(self, block: Block, held_out_keys: Array | None = None) -> Array:
        """Score the block's clauses. With the texts' keys, any that it learnt from gets its held-out scores."""
        texts, classifier = block.scores.texts, block.scores.classifier
        memo = block.scores.memo
        rows = memo.get("word rows", None, lambda: word_rows(texts, classifier.vocabulary.kinds))
        by_text = memo.get("linear scores", self.linear, lambda: self.linear.scores(texts, classifier, rows))
        scores = by_text + (self.vote_weights * block.vote_table(self.themes)).astype(np.float32)
        if held_out_keys is not None:
            keys = held_out_keys[block.owners]
            was_taught = np.isin(keys, self.taught_keys)
            scores[was_taught] = self.held_out[np.searchsorted(self.taught_keys, keys[was_taught])]
        return scores

    def widened(self, n_features: int) -> "Learnt":
        """Add coefficients of 0 for the words that the vocabulary has gained."""
        return replace(self, linear=self.linear.widened(n_features))

    def recognises(self, texts: Encoded, classifier: Classifier) -> Array:
        """Say which texts are so like a person's examples that they need no vote to have a theme."""
        return self.linear.scores(texts, classifier).max(axis=1) > HALFWAY


def word_rows(texts: Encoded, kinds: Array) -> Matrix:
    """Return the texts' weighted word counts, each row a little shorter than 1. Unknown words count in its length."""
    rows = scale_columns(damped(texts.features), KIND_WEIGHTS[kinds])
    return scale_rows(rows, inverse(np.sqrt(row_norms(rows) ** 2 + texts.unknown + UNSEEN_WORDS)))
