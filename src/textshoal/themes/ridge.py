"""One kernel ridge regression for all themes, on a text's words, its nearness to clusters and its embedding."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from textshoal.discovery.detectors import Detectors, word_rows
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.linear import dot_rows, inverse_document_frequency, root_centroids
from textshoal.discovery.methods.partition import SWEEPS, Partition
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    document_frequency,
    scale_columns,
    stack_rows,
    sum_by_label,
    unit_rows,
)
from textshoal.runtime.threads import thread_map

RIDGE = 1.0
CLUSTERINGS, CLUSTERS = 4, 32  # they tell the regression which words go together, beyond the few that it has seen
CLUSTER_SCALE, EMBEDDING_SCALE = 0.55, 0.9  # beside the words' 1; results are flat around these
NEGLIGIBLE = 0.001  # of a detector's largest coefficient


@dataclass(frozen=True)
class Space:
    """A text is its unit row of words x, joined with (x @ axes.T - means) and its scaled, centred embedding."""

    kinds: Array
    axes: Matrix
    means: Array
    centre: Array
    scale: float

    @classmethod
    def of(cls, texts: Encoded, kinds: Array, rng: np.random.Generator, n_jobs: int | None = 1) -> "Space":
        """From distinct texts, with no labels."""
        words = word_rows(texts.features, kinds)
        idf = inverse_document_frequency(document_frequency(words), len(texts))
        rows, k = unit_rows(scale_columns(words, idf)), min(CLUSTERS, int(np.sqrt(len(texts))))
        runs = thread_map(
            lambda own: Partition.random(rows, k, own).refine(SWEEPS).labels, rng.spawn(CLUSTERINGS), n_jobs
        )
        axes = scale_columns(stack_rows([root_centroids(sum_by_label(rows, run, k)) for run in runs]), idf)
        nearness = dot_rows(words, axes)
        factor = CLUSTER_SCALE / _spread(nearness)
        vectors = np.zeros((len(texts), 0)) if texts.vectors is None else texts.vectors
        scale = EMBEDDING_SCALE / _spread(vectors)
        return cls(kinds, axes * factor, nearness.mean(axis=0) * factor, vectors.mean(axis=0), scale)

    def fit(self, texts: Encoded, targets: Array, weights: Array) -> tuple[Detectors, Array]:
        """Solves (K + RIDGE / weights) a = targets. Also gives each text's scores had it been left out."""
        words = word_rows(texts.features, self.kinds)
        nearness = dot_rows(words, self.axes) - self.means
        vectors = np.zeros((len(texts), 0)) if texts.vectors is None else texts.vectors
        vectors = (vectors - self.centre) * self.scale * vectors.any(axis=1, keepdims=True)
        dense = np.hstack([nearness, vectors, np.ones((len(texts), 1))], dtype=np.float32)
        kernel = dot_rows(words, words) + dense @ dense.T
        kernel[np.diag_indices_from(kernel)] += RIDGE / weights
        inverse = linalg.inv(kernel, overwrite_a=True, check_finite=False)
        duals = inverse @ targets.astype(np.float32)

        by_axis, by_dimension = nearness.T @ duals, (self.scale * vectors.T @ duals).astype(np.float32)
        by_word = words.T @ duals + self.axes.T @ by_axis
        by_word[np.abs(by_word) < NEGLIGIBLE * np.abs(by_word).max(axis=0)] = 0
        intercepts = duals.sum(axis=0) - self.means @ by_axis - self.centre @ by_dimension
        model = sparse.csr_array(by_word, dtype=np.float32), by_dimension, intercepts.astype(np.float64)
        return Detectors(np.arange(targets.shape[1]), *model), targets - duals / np.diagonal(inverse)[:, None]


def _spread(points: Array) -> float:
    """The root of the mean squared distance from the mean."""
    return max(float(np.sqrt(points.var(axis=0).sum())), 1e-3)
