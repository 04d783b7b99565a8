"""Clusters for themes that are given by a few texts each, and for the texts that fit none of them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.consensus.fit import find_consensus
from textshoal.discovery.methods.consensus.repeats import unite_alike
from textshoal.discovery.methods.dataset import Clustering, Dataset
from textshoal.discovery.methods.linear import dot_rows
from textshoal.discovery.methods.partition import SWEEPS, Partition
from textshoal.discovery.methods.registry import Method
from textshoal.runtime.arrays import Array, Matrix, compact, membership, unit_rows, unit_vectors

NEIGHBOURS = 80  # a name moves towards so many of its nearest texts, and so learns how people put it
LEAST_COSINE = 0.1  # unrelated short texts stay below it
FIT_SHARE = 0.35  # of its neighbours' cosine, that a theme asks of a text
MOST_SUGGESTED = 12
SAME_SUBJECT = 0.5  # the cosine of two clusters; large ones on different subjects reach .4 through common words
ROUGH_CLUSTERS = 32
ROUGH_METHOD = Method("rough", f"{__name__}:rough_clusters", takes_embeddings=True)
LEAST_LEFT = 5  # texts that are worth offering as a theme


@dataclass(frozen=True)
class GivenThemes:
    """Cluster i is theme i, whose seeds are the texts with the code i. The clusters after those are the rest."""

    n_themes: int
    n_others: int | None  # None for as many as suit the rest; with 0 the rest is one cluster

    def run(
        self, data: Dataset, texts: Encoded, kinds: Array, rng: np.random.Generator, n_jobs: int | None
    ) -> Clustering:
        first, labels = _nearest_themes(data, self.n_themes)
        labels = np.where(data.codes >= 0, data.codes, labels)
        left = np.flatnonzero(labels < 0)
        if len(left) < max(LEAST_LEFT, self.n_others or 0) or not data.counts[left].nnz:
            labels[left] = _cosines(data, *_centroids(data, labels, self.n_themes))[left].argmax(axis=1)
        else:
            labels[left] = self.n_themes + self._others(data.take(left), rng, n_jobs)
        return Clustering(labels, [np.where(first < 0, labels, first)], [])

    def _others(self, data: Dataset, rng: np.random.Generator, n_jobs: int | None) -> Array:
        if self.n_others in (0, 1):
            return np.zeros(len(data), np.int32)
        labels = find_consensus(replace(data, most_clusters=MOST_SUGGESTED), self.n_others, rng, n_jobs).labels
        # The consensus always finds two clusters or more, even in one theme.
        return labels if self.n_others else unite_alike(data.rows, data.weights, labels, SAME_SUBJECT)


def rough_clusters(
    data: Dataset, n_clusters: int | None, _: Any, rng: np.random.Generator, n_jobs: int | None
) -> Clustering:
    """Run k-means once. Where every theme is learnt from labels, clusters only say which words go together."""
    count = min(ROUGH_CLUSTERS, math.isqrt(len(data)))
    labels = compact(Partition.random(data.rows, count, rng, data.weights).refine(SWEEPS).labels)
    return Clustering(labels, [labels], [])


def _nearest_themes(data: Dataset, n_themes: int) -> tuple[Array, Array]:
    """Return each text's theme or -1: by the seeds alone, and after one step of Rocchio's feedback."""
    words, vectors = _centroids(data, data.codes, n_themes)
    cosines = _cosines(data, words, vectors)
    first = np.where((cosines.max(axis=1) > LEAST_COSINE) & (data.codes < 0), cosines.argmax(axis=1), -1)
    order = np.lexsort((-cosines.max(axis=1), first))
    near = np.full(len(data), -1)
    near[order] = np.where(
        np.arange(len(order)) - np.searchsorted(first[order], first[order]) < NEIGHBOURS, first[order], -1
    )
    near_words, near_vectors = _centroids(data, near, n_themes)
    cosines = _cosines(data, unit_rows(words + near_words), unit_vectors(vectors + near_vectors))
    best, labels, member = cosines.max(axis=1), cosines.argmax(axis=1), near >= 0
    usual = np.bincount(near[member], best[member], n_themes) / np.maximum(np.bincount(near[member], None, n_themes), 1)
    return first, np.where(best > np.maximum(LEAST_COSINE, FIT_SHARE * usual[labels]), labels, -1)


def _centroids(data: Dataset, labels: Array, n_themes: int) -> tuple[Matrix, Array]:
    join = membership(labels, n_themes).T.tocsr()
    vectors = np.zeros((n_themes, 0)) if data.vectors is None else join @ data.vectors
    return unit_rows(join @ data.rows), unit_vectors(vectors)


def _cosines(data: Dataset, words: Matrix, vectors: Array) -> Array:
    cosines = dot_rows(data.rows, words)
    return cosines if data.vectors is None or not vectors.any() else (cosines + data.vectors @ vectors.T) / 2
