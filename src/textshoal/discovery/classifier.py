"""The classifier that every method ends in.

It has the clusters that a fit or an update found, each divided into a few subclusters. The themes that users see are
sets of subclusters, so merging, splitting and cutting never change a text's subcluster.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from operator import add
from typing import Any

import numpy as np

from textshoal.discovery.detectors import Detectors
from textshoal.discovery.embedder import Embedder
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.dataset import USUAL_EMBEDDING_WEIGHT
from textshoal.discovery.methods.linear import by_feature, damped, dense_by_feature, padded_by_feature, root_centroids
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    inverse,
    join_columns,
    membership,
    row_norms,
    scale_columns,
    scale_rows,
    unit_vectors,
)
from textshoal.text.vocabulary import Vocabulary

KernelArrays = tuple[Array, Array, Array]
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
        return Sums(*map(add, vars(self).values(), vars(other).values()))

    @classmethod
    def of(cls, texts: Encoded, weights: Array, labels: Array, text_weights: Array, n_labels: int) -> "Sums":
        """By `labels`, with -1 for none. In double precision, so that the order of adding is lost in `rounded`."""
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

    def grouped(self, labels: Array) -> "Sums":
        """Added up by `labels`, which run from 0; -1 is left out."""
        join = membership(labels, labels.max() + 1).T.tocsr()
        return Sums(*(join @ sums for sums in vars(self).values()))


def weighted(features: Matrix, weights: Array) -> Matrix:
    rows = scale_columns(damped(features), weights)
    if not weights.all():
        rows = rows.copy()
        rows.eliminate_zeros()
    return rows


@dataclass(frozen=True)
class Classifier:
    vocabulary: Vocabulary
    embedder: Embedder | None
    weights: Array  # of each feature
    kind_weights: Array  # of each kind of feature, for those that an update adds
    n_texts: int  # distinct texts behind the weights
    sums: Sums  # of each subcluster
    cluster_of: Array  # each subcluster's cluster, in rising order
    gains: Array  # a factor on each cluster's score; 0 for one that only detectors and people give
    shrinkage: float
    coefficients: Array  # (the first few clusters, features + dimensions + 1): a guided fit's linear model, if any
    weak_below: Array  # for each cluster, the fit below which a text is weak
    floors: Array  # for each cluster, the score below which a text cannot join it; above 0 only for a repeated text
    temperature: float = 0.02
    detectors: tuple[Detectors, ...] = ()  # in the order that they apply
    n_given: int = 0  # how many of the first clusters grew from a codeframe's words
    embedding_weight: float = USUAL_EMBEDDING_WEIGHT

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached tables, which are larger than the classifier and quick to make again."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def n_clusters(self) -> int:
        return len(self.gains)

    def keeping_tables(self, **changes: Any) -> "Classifier":
        """`replace`, for changes that the cached tables do not depend on."""
        changed = replace(self, **changes)
        vars(changed).update(vars(self) | changes)
        return changed

    def weighted(self, sums: Sums) -> Matrix:
        """The summed unit rows behind `sums`, without the embeddings."""
        rows = scale_columns(sums.features, self.weights).copy()
        rows.eliminate_zeros()
        return rows

    def without_embeddings(self) -> "Classifier":
        """The same clusters, scored by their words alone."""
        sums = replace(self.sums, vectors=self.sums.vectors[:, :0])
        return replace(self, embedder=None, sums=sums, coefficients=self.coefficients[:0, : len(self.weights) + 1])

    @cached_property
    def cluster_sums(self) -> Sums:
        return self.sums.grouped(self.cluster_of)

    @cached_property
    def centroid_table(self) -> KernelArrays:
        clusters = self.cluster_sums
        words = root_centroids(self.weighted(clusters), self.shrinkage * (self.floors == 0))
        centroids = _joined(words, self.embedding_weight * unit_vectors(clusters.vectors))
        return padded_by_feature(scale_rows(centroids, self.gains))

    @cached_property
    def anchors(self) -> tuple[Array, Array]:
        """For each feature, the cluster that it is an anchor word of, or -1; and P(cluster | feature)."""
        clusters = self.cluster_sums
        uses = scale_rows(clusters.features, self.gains > 0).tocoo()
        one_use = clusters.totals.sum() / max(clusters.counts.sum(), 1e-9)
        shares = uses.data / (np.bincount(uses.col, uses.data, len(self.weights)) + ANCHOR_DOUBT * one_use)[uses.col]
        found = (shares > ANCHOR_SHARE) & self.vocabulary.telling[uses.col]
        cluster, chance = np.full(len(self.weights), -1), np.zeros(len(self.weights))
        cluster[uses.col[found]], chance[uses.col[found]] = uses.row[found], shares[found]
        return cluster, chance

    @cached_property
    def coefficient_table(self) -> KernelArrays:
        return dense_by_feature(self.coefficients[:, :-1].T)

    @cached_property
    def subcluster_table(self) -> tuple[KernelArrays, Array, Array]:
        """The subclusters' summed rows, and the inverses of their lengths and of their clusters'."""
        rows = _joined(self.weighted(self.sums), self.sums.vectors)
        cluster_lengths = row_norms(_joined(self.weighted(self.cluster_sums), self.cluster_sums.vectors))
        return by_feature(rows), inverse(row_norms(rows)).astype(np.float32), inverse(cluster_lengths)


def _joined(words: Matrix, vectors: Array) -> Matrix:
    return join_columns([words, vectors]) if vectors.size else words
