"""The classifier that every method ends in.

It has the clusters that a fit or an update found, each divided into a few subclusters. A theme that was found is a
set of subclusters, so merging, splitting and cutting never change a text's subcluster. No edit or label changes the
classifier, and an update only adds words and clusters to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from textshoal.discovery.embedder import Embedder
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.dataset import USUAL_EMBEDDING_WEIGHT
from textshoal.discovery.methods.linear import by_feature, damped, dense_by_feature, padded_by_feature, root_centroids
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    inverse,
    membership,
    row_norms,
    scale_columns,
    scale_rows,
    stack_rows,
    unit_vectors,
    widened,
    with_dense_columns,
)
from textshoal.runtime.shelf import Shared
from textshoal.runtime.threads import in_background
from textshoal.text.vocabulary import Vocabulary

KernelArrays = tuple[Array, Array, Array]
IDLE_WEIGHT = 0.4  # a factor on words of tone and filler, the same as function words have
ANCHOR_SHARE = 0.5  # of a word's uses that are in its cluster; so no word anchors two
ANCHOR_DOUBT = 5  # uses elsewhere that every word is credited with, since a rare word is in one cluster by chance


@dataclass(frozen=True)
class Sums:
    """What the texts of each subcluster, cluster or theme add up to."""

    features: Matrix  # the sum of damped counts, each text's divided by the length of its weighted row
    totals: Array  # the same sum for a feature that every text holds once
    vectors: Array  # the sum of embeddings; it has no columns in a model without them
    counts: Array  # the number of texts, with repeats damped

    def __len__(self) -> int:
        return len(self.totals)

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.features + other.features,
            self.totals + other.totals,
            self.vectors + other.vectors,
            self.counts + other.counts,
        )

    def take(self, rows: Array | slice) -> "Sums":
        return Sums(self.features[rows], self.totals[rows], self.vectors[rows], self.counts[rows])

    @classmethod
    def stacked(cls, parts: Sequence["Sums"]) -> "Sums":
        """Put the parts' rows one below another. Older parts may have fewer features."""
        width = max(part.features.shape[1] for part in parts)
        return cls(
            stack_rows([widened(part.features, width) for part in parts]),
            np.concatenate([part.totals for part in parts]),
            np.concatenate([part.vectors for part in parts]),
            np.concatenate([part.counts for part in parts]),
        )

    @classmethod
    def of(cls, texts: Encoded, weights: Array, labels: Array, text_weights: Array, n_labels: int) -> "Sums":
        """Add up the texts under each label; -1 is none. Double precision lets `rounded` hide the order of adding."""
        amounts = text_weights * inverse(row_norms(weighted(texts.features, weights)))
        vectors = np.zeros((len(labels), 0), np.float32) if texts.vectors is None else texts.vectors
        totals, counts = (
            np.bincount(labels[labels >= 0], one[labels >= 0], n_labels) for one in (amounts, text_weights)
        )
        features = membership(labels, n_labels, amounts).T.tocsr().astype(np.float64) @ damped(texts.features)
        return cls(features, totals, membership(labels, n_labels, text_weights).T.astype(np.float64) @ vectors, counts)

    def rounded(self) -> "Sums":
        totals, counts = (sums.astype(np.float32).astype(np.float64) for sums in (self.totals, self.counts))
        return Sums(self.features.astype(np.float32).sorted_indices(), totals, self.vectors.astype(np.float32), counts)

    def grouped(self, labels: Array, n_labels: int | None = None) -> "Sums":
        """Add up the rows under each label. Labels run from 0, and -1 is left out."""
        join = membership(labels, labels.max() + 1 if n_labels is None else n_labels).T.tocsr()
        return Sums(join @ self.features, join @ self.totals, join @ self.vectors, join @ self.counts)


def weighted(features: Matrix, weights: Array) -> Matrix:
    rows = scale_columns(damped(features), weights)
    return rows if weights.all() else _without_zeros(rows)


def _without_zeros(scaled: Matrix) -> Matrix:
    """Drop the zeros of a matrix that has just been scaled, and so shares its indices but not its values."""
    rows = sparse.csr_array((scaled.data, scaled.indices.copy(), scaled.indptr.copy()), scaled.shape)
    rows.eliminate_zeros()
    return rows


@dataclass(frozen=True, eq=False)
class Classifier(Shared):
    """A classifier scores texts against clusters, by their words and embeddings."""

    vocabulary: Vocabulary
    embedder: Embedder | None
    weights: Array  # of each feature
    kind_weights: Array  # of each kind of feature, for those that an update adds
    n_texts: int  # distinct texts behind the weights
    sums: Sums  # of each subcluster
    cluster_of: Array  # each subcluster's cluster, in rising order
    gains: Array  # a factor on each cluster's score
    shrinkage: float
    coefficients: Array  # (the first few clusters, features + dimensions + 1): a guided fit's linear model, if any
    weak_below: Array  # for each cluster, the fit below which a text is weak
    floors: Array  # for each cluster, the score below which a text cannot join it; above 0 only for a repeated text
    temperature: float = 0.02
    n_given: int = 0  # how many of the first clusters grew from a codeframe's words
    n_leftover: int = 0  # how many of the next clusters are only for the texts that no given theme takes
    n_added: int = 0  # how many of the last clusters were added by updates
    embedding_weight: float = USUAL_EMBEDDING_WEIGHT

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves out the cached tables, which are larger than the classifier and quick to make again."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def n_clusters(self) -> int:
        return len(self.gains)

    @property
    def n_fitted(self) -> int:
        """Count the clusters of the first fit."""
        return self.n_clusters - self.n_added

    @property
    def dimensions(self) -> int:
        """Count the embeddings' dimensions, of which a model of words alone has none."""
        return int(self.sums.vectors.shape[1])

    def is_leftover(self, subclusters: Array) -> Array:
        clusters = self.cluster_of[subclusters]
        return (self.n_given <= clusters) & (clusters < self.n_given + self.n_leftover)

    def keeping_tables(self, **changes: Any) -> "Classifier":
        """Replace some fields that the cached tables do not depend on, and keep those tables."""
        changed = replace(self, **changes)
        vars(changed).update(vars(self) | changes)
        return changed

    def with_gains(self, gains: Array) -> "Classifier":
        """Return the classifier with other gains, and with the cached tables that do not depend on them."""
        changed = self.keeping_tables(gains=gains)
        for table in ("centroid_table", "anchors"):
            vars(changed).pop(table, None)
        return changed

    def make_tables(self, n_jobs: int | None) -> None:
        """Make the two large tables side by side. Otherwise every scoring thread waits for each in turn."""
        _ = self._cluster_rows
        with in_background(lambda: self.subcluster_table, n_jobs) as wait:
            _ = self.centroid_table
            wait()

    def weighted(self, sums: Sums) -> Matrix:
        """Return the summed unit rows behind `sums`, without the embeddings."""
        return _without_zeros(scale_columns(sums.features, self.weights))

    def without_embeddings(self) -> "Classifier":
        """Return the same clusters, scored by their words alone."""
        sums = replace(self.sums, vectors=self.sums.vectors[:, :0])
        return replace(self, embedder=None, sums=sums, coefficients=self.coefficients[:0, : len(self.weights) + 1])

    @cached_property
    def cluster_sums(self) -> Sums:
        return self.sums.grouped(self.cluster_of)

    @cached_property
    def corpus_sums(self) -> Sums:
        return self.sums.grouped(np.zeros(len(self.sums), np.int32))

    @cached_property
    def _cluster_rows(self) -> Matrix:
        return self.weighted(self.cluster_sums)

    @cached_property
    def centroid_table(self) -> KernelArrays:
        clusters = self.cluster_sums
        words = root_centroids(self._cluster_rows, self.shrinkage * (self.floors == 0))
        centroids = _joined(words, self.embedding_weight * unit_vectors(clusters.vectors))
        return padded_by_feature(scale_rows(centroids, self.gains))

    @cached_property
    def anchors(self) -> tuple[Array, Array]:
        """Return for each feature the cluster that it is an anchor word of, or -1; and P(cluster | feature).

        The first fit's clusters keep their anchors, so that an update moves no text between them.
        """
        cluster = np.full(len(self.weights), -1)
        chance = np.zeros(len(self.weights))
        for n_clusters in sorted({self.n_fitted, self.n_clusters}):
            sums = self.cluster_sums.take(slice(n_clusters))
            uses = scale_rows(sums.features, self.gains[:n_clusters] > 0).tocoo()
            one_use = sums.totals.sum() / max(sums.counts.sum(), 1e-9)
            all_uses = np.bincount(uses.col, uses.data, len(self.weights)) + ANCHOR_DOUBT * one_use
            shares = uses.data / all_uses[uses.col]
            found = (shares > ANCHOR_SHARE) & self.vocabulary.telling[uses.col] & (cluster[uses.col] < 0)
            if n_clusters > self.n_fitted:
                found &= uses.row >= self.n_fitted
            cluster[uses.col[found]] = uses.row[found]
            chance[uses.col[found]] = shares[found]
        return cluster, chance

    @cached_property
    def coefficient_table(self) -> KernelArrays:
        return dense_by_feature(self.coefficients[:, :-1].T)

    @cached_property
    def subcluster_table(self) -> tuple[KernelArrays, Array, Array]:
        """Return the subclusters' summed rows, and the inverses of their lengths and of their clusters'."""
        rows = _joined(self.weighted(self.sums), self.sums.vectors)
        cluster_lengths = row_norms(_joined(self._cluster_rows, self.cluster_sums.vectors))
        return by_feature(rows), inverse(row_norms(rows)).astype(np.float32), inverse(cluster_lengths)


def _joined(words: Matrix, vectors: Array) -> Matrix:
    return with_dense_columns(words, vectors) if vectors.size else words
