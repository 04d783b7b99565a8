"""Scoring texts against a classifier. Fitting, assigning, predicting and the report all go through `score`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from textshoal.discovery.classifier import Classifier, weighted
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.kernels.products import best_in_range, own_and_rival_chances
from textshoal.discovery.methods.linear import dot, kernel_arrays, softmax
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    inverse,
    row_norms,
    scale_rows,
    with_dense_columns,
)
from textshoal.runtime.memo import Memo
from textshoal.runtime.threads import blocks, thread_map
from textshoal.text.non_answers import NO_KNOWN_WORDS, ORDINARY

BLOCK_ROWS = 8192
NEVER = -1e6  # a score that wins no text
LINEAR_MODEL_WEIGHT = 4.0  # enough that it leads, and the centroids only settle close calls
Result = TypeVar("Result")


@dataclass
class Scores:
    """What a classifier makes of some texts. Each part is worked out when it is first asked for."""

    classifier: Classifier
    texts: Encoded
    rows: Matrix  # unit rows, joined with their embeddings
    coverage: Array  # how much of each text the vocabulary covers, from 0 to 1
    by_cluster: Array  # (texts, clusters)

    @cached_property
    def cluster(self) -> Array:
        """Return each text's given label, or its best cluster."""
        return np.where(self.texts.codes >= 0, self.texts.codes, self.by_cluster.argmax(axis=1))

    @cached_property
    def flags(self) -> Array:
        """Return the texts' flags. A text that shares nothing with any cluster has no known words."""
        best = self.by_cluster[np.arange(len(self.texts)), self.cluster]
        is_unknown = (best == 0) & (self.texts.flags == ORDINARY) & (len(self.classifier.coefficients) == 0)
        return np.where(is_unknown, NO_KNOWN_WORDS, self.texts.flags).astype(np.uint8)

    @cached_property
    def placement(self) -> tuple[Array, Array]:
        """Return each text's subcluster, and its fit: the cosine with its cluster, less what the text itself could add.

        Discounting every text alike makes a training text's fit comparable with a new one's.
        """
        return self.placed(None, self.cluster)

    @cached_property
    def memo(self) -> Memo:
        """Return a place for what other layers work out from these texts, and need again after an edit."""
        return Memo()

    def among_the_first(self, n_clusters: int) -> "Scores":
        """Return the scores as if the later clusters were not there."""
        by_cluster = self.by_cluster.copy()
        by_cluster[:, n_clusters:] = NEVER
        return Scores(self.classifier, self.texts, self.rows, self.coverage, by_cluster)

    def placed(self, texts: Array | None, clusters: Array) -> tuple[Array, Array]:
        """Return the subcluster and fit of each of these texts in the cluster beside it."""
        rows, coverage = (self.rows, self.coverage) if texts is None else (self.rows[texts], self.coverage[texts])
        bounds = np.searchsorted(self.classifier.cluster_of, np.arange(self.classifier.n_clusters + 1))
        subcluster, overlap = np.empty(len(clusters), np.int32), np.empty(len(clusters))
        table, scales, cluster_scales = self.classifier.subcluster_table
        best_in_range(kernel_arrays(rows), table, bounds[clusters], bounds[clusters + 1], scales, subcluster, overlap)
        return subcluster, overlap * cluster_scales[clusters] * inverse(row_norms(rows)) * coverage

    def by_subcluster(self, texts: Array | slice) -> Array:
        table, scales, _ = self.classifier.subcluster_table
        return dot(self.rows[texts], table, len(scales)) * scales

    def by_theme(self, theme_of: Array) -> Array:
        """Return the scores as (texts, themes), in the order of their ids. A theme scores as its best part."""
        scores, themes = self._by_part(theme_of)
        ids, firsts, further = _first_and_further_columns(themes)
        best = np.take(scores, firsts, axis=1)
        for column, place in zip(further, np.searchsorted(ids, themes[further]), strict=True):
            best[:, place] = np.maximum(best[:, place], scores[:, column])
        return best

    def probabilities(self, theme_of: Array) -> Array:
        """Return each theme's chance. A weak text's are evened out, since the best of poor scores proves little."""
        chances = softmax(self.by_theme(theme_of), self.coverage / self.classifier.temperature)
        return self._evened_out(chances, chances.shape[1])

    def own_and_rival(self, theme_of: Array, own: Array) -> tuple[Array, Array, Array]:
        """Return each text's chance of its `own` theme, the likeliest other theme, and the chance of that.

        The chances are those of `probabilities`, without the table of them all. With no other theme, its chance is -1.
        """
        scores, themes = self._by_part(theme_of)
        ids, firsts, further = _first_and_further_columns(themes)
        first_of = np.zeros(ids.max() + 2, np.uint32)  # by id; -1 takes the last place
        first_of[ids] = firsts
        joins = np.column_stack([first_of[themes[further]], further]).astype(np.uint32)

        sharpness = (self.coverage / self.classifier.temperature).astype(np.float32)
        rivals, chances = np.empty(len(own), np.int32), np.empty((len(own), 2), np.float32)
        own_and_rival_chances(scores, sharpness, joins, first_of[own], rivals, chances)
        own_chances, rival_chances = self._evened_out(chances, len(ids)).T
        if len(ids) == 1:
            rival_chances = np.full(len(own), -1)
        return own_chances, themes[rivals], rival_chances

    def _by_part(self, theme_of: Array) -> tuple[Array, Array]:
        """Return the texts' scores in columns that each lie within one theme, and each column's theme."""
        cluster_of = self.classifier.cluster_of
        firsts = np.searchsorted(cluster_of, np.arange(self.classifier.n_clusters))
        if np.array_equal(theme_of[firsts][cluster_of], theme_of):
            return self.by_cluster, theme_of[firsts]
        # Some cluster is split between themes.
        cosines = self.by_subcluster(slice(None))
        best = np.maximum.reduceat(cosines, firsts, axis=1)
        return np.ascontiguousarray(self.by_cluster[:, cluster_of] + (cosines - best[:, cluster_of])), theme_of

    def _evened_out(self, chances: Array, n_themes: int) -> Array:
        fit, limits = self.placement[1], self.classifier.weak_below[self.cluster]
        weak = np.flatnonzero(fit < limits)
        trust = np.maximum(fit[weak] * inverse(limits[weak]), 0)[:, None]
        chances[weak] = trust * chances[weak] + (1 - trust) / n_themes
        return chances


def _first_and_further_columns(themes: Array) -> tuple[Array, Array, Array]:
    """From each column's theme, return the distinct themes, the first column of each, and all the other columns."""
    ids, firsts = np.unique(themes, return_index=True)
    return ids, firsts, np.setdiff1d(np.arange(len(themes)), firsts)


def score(classifier: Classifier, texts: Encoded) -> Scores:
    """Find each text's cosine with each cluster's square-root centroid. It depends on that text alone."""
    rows, vectors = weighted(texts.features, classifier.weights), texts.centred(classifier.embedder).vectors
    lengths = row_norms(rows)
    rows = scale_rows(rows, inverse(lengths))
    coverage = lengths * inverse(np.sqrt(lengths**2 + texts.unknown * np.log(classifier.n_texts + 1) ** 2))
    if vectors is not None:
        rows, coverage = with_dense_columns(rows, vectors), np.ones(len(lengths))
    scores = dot(rows, classifier.centroid_table, classifier.n_clusters)
    if (closed := np.flatnonzero(classifier.floors)).size:
        scores[:, closed] *= scores[:, closed] >= classifier.floors[closed] * classifier.gains[closed]
    if n_led := len(classifier.coefficients):
        linear = dot(rows, classifier.coefficient_table, n_led) + classifier.coefficients[:, -1]
        scores[:, :n_led] += LINEAR_MODEL_WEIGHT * (linear - linear.max(axis=1, keepdims=True))
    return Scores(classifier, texts, rows, coverage, scores)


def map_scores(
    function: Callable[[Scores], Result], classifier: Classifier, texts: Encoded, n_jobs: int | None = 1
) -> list[Result]:
    """Call `function` on the scores of each block of texts, so that memory holds only a few blocks' scores."""
    parts = blocks(len(texts), BLOCK_ROWS) or [slice(0, 0)]
    return thread_map(lambda block: function(score(classifier, texts.take(block))), parts, n_jobs)


def best_clusters(classifier: Classifier, texts: Encoded, n_jobs: int | None = 1) -> Array:
    return np.concatenate(map_scores(lambda scores: scores.cluster, classifier, texts, n_jobs))


def place(classifier: Classifier, texts: Encoded, n_jobs: int | None = 1) -> tuple[Array, Array]:
    """Return each text's subcluster and fit."""
    subclusters, fits = zip(*map_scores(lambda scores: scores.placement, classifier, texts, n_jobs), strict=True)
    return np.concatenate(subclusters), np.concatenate(fits)
