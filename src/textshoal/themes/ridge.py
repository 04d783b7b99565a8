"""Kernel ridge regression on a text's words, its nearness to the classifier's clusters, and its embedding."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from scipy import linalg, sparse

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.linear import by_feature, dot, dot_rows, root_centroids
from textshoal.runtime.arrays import Array, Matrix, inverse, scale_columns, scale_rows, stack_rows
from textshoal.runtime.memo import Memo
from textshoal.runtime.threads import blocks
from textshoal.themes.learnt import KIND_WEIGHTS, UNSEEN_WORDS, Linear, word_rows

RIDGE = 0.8
NEARNESS_SCALE, EMBEDDING_SCALE = 0.5, 0.9  # beside the words' 1; results are flat around these
MOST_USUAL_TEXTS = 1000  # with more subclusters than this, the clusters stand for the corpus
NEGLIGIBLE = 0.001  # of a column's largest coefficient
KERNEL_ROWS = 1024  # at a time, to bound the memory


@dataclass(frozen=True)
class Points:
    """Points are texts as the regression sees them: words, nearness to each axis, and scaled embeddings."""

    words: Matrix
    nearness: Array
    vectors: Array

    def __len__(self) -> int:
        return len(self.nearness)

    def take(self, rows: slice) -> "Points":
        return Points(self.words[rows], self.nearness[rows], self.vectors[rows])

    def followed_by(self, other: "Points") -> "Points":
        words = stack_rows([self.words, other.words])
        return Points(words, np.vstack([self.nearness, other.nearness]), np.vstack([self.vectors, other.vectors]))

    def kernel(self, other: "Points") -> Array:
        """Return the dot products with the other points."""
        return dot_rows(self.words, other.words) + self.nearness @ other.nearness.T + self.vectors @ other.vectors.T


@dataclass(frozen=True)
class Space:
    """A space turns texts into points. It comes from the first fit's clusters alone, so it needs no rows.

    Its axes tell the regression which words go together, beyond the few that the labelled texts hold.
    """

    classifier: Classifier
    axes: Matrix
    usual: Points  # the mean text of each subcluster
    usual_shares: Array  # of the corpus, that each of those stands for
    memo: Memo = field(default_factory=Memo)

    @classmethod
    @lru_cache(maxsize=1)  # every edit of a taught model learns afresh, in the same space
    def of(cls, classifier: Classifier) -> "Space":
        sums = classifier.cluster_sums.take(slice(classifier.n_fitted))
        levels = [sums]
        n_subclusters = int(np.searchsorted(classifier.cluster_of, classifier.n_fitted))
        if n_subclusters <= MOST_USUAL_TEXTS:
            sums = classifier.sums.take(slice(n_subclusters))
            levels.append(sums)
        centroids = stack_rows([root_centroids(classifier.weighted(level)) for level in levels])
        axes = scale_columns(centroids, classifier.weights)
        words = _mean_word_rows(sums, classifier.vocabulary.kinds)
        shares = sums.counts / max(sums.counts.sum(), 1e-9)
        nearness = dot_rows(words, axes)
        spread = np.sqrt(shares @ np.square(nearness - shares @ nearness).sum(axis=1))
        scale = np.float32(NEARNESS_SCALE / spread if spread > 1e-3 else 0)
        vectors = (EMBEDDING_SCALE * sums.vectors * inverse(sums.counts)[:, None]).astype(np.float32)
        return cls(classifier, axes * scale, Points(words, nearness * scale, vectors), shares)

    @cached_property
    def usual_kernel(self) -> Array:
        return self.usual.kernel(self.usual)

    @cached_property
    def _axes_by_feature(self) -> tuple[Array, Array, Array]:
        return by_feature(self.axes)

    def kernel_with_the_usual(self, points: Points) -> Array:
        """Return the kernel of these points followed by the usual ones, whose own part is worked out only once."""
        across = self.usual.kernel(points).T
        return np.block([[points.kernel(points), across], [across.T, self.usual_kernel]])

    def points(self, texts: Encoded) -> Points:
        words = word_rows(texts, self.classifier.vocabulary.kinds)
        vectors = texts.centred(self.classifier.embedder).vectors
        if vectors is None:
            vectors = np.zeros((len(texts), 0))
        nearness = dot(words, self._axes_by_feature, self.axes.shape[0])
        return Points(words, nearness, (EMBEDDING_SCALE * vectors).astype(np.float32))


class Ridge:
    """A ridge regression solves (K + RIDGE / weights) a = targets, where K is the kernel of the training points.

    With an intercept, 1 is added to every entry of K.
    """

    def __init__(self, space: Space, points: Points, kernel: Array, weights: Array, *, has_intercept: bool) -> None:
        self._space = space
        self._points = points
        self._constant = np.float32(1 if has_intercept else 0)
        kernel = kernel + self._constant
        kernel[np.diag_indices_from(kernel)] += RIDGE / np.maximum(weights, 1e-6)
        self._inverse = linalg.inv(kernel, overwrite_a=True, check_finite=False)

    def solve(self, targets: Array) -> Array:
        """Return the dual coefficients a, with a column for each column of `targets`."""
        return self._inverse @ targets.astype(np.float32)

    def linear(self, duals: Array) -> Linear:
        """Turn dual coefficients into a coefficient for each word and each dimension."""
        points = self._points
        by_word = points.words.T @ duals + self._space.axes.T @ (points.nearness.T @ duals)
        by_word[np.abs(by_word) < NEGLIGIBLE * np.abs(by_word).max(axis=0)] = 0
        by_dimension = (EMBEDDING_SCALE * points.vectors.T @ duals).astype(np.float32)
        return Linear(sparse.csr_array(by_word, dtype=np.float32), by_dimension, self._constant * duals.sum(axis=0))

    def scores(self, duals: Array, clauses: Points, owners: Array) -> tuple[Array, Array]:
        """Score the training texts' clauses: as they are, and had each one's whole text been left out.

        Leaving out text i lowers the score of any point x by (k(x) K⁻¹)ᵢ aᵢ / K⁻¹ᵢᵢ.
        """
        fitted = np.empty((len(clauses), duals.shape[1]), np.float32)
        influence = np.empty(len(clauses), np.float32)
        for some in blocks(len(clauses), KERNEL_ROWS):
            kernel = clauses.take(some).kernel(self._points) + self._constant
            fitted[some] = kernel @ duals
            influence[some] = np.einsum("ij,ij->i", kernel, self._inverse[owners[some]])
        return fitted, fitted - (influence / np.diagonal(self._inverse)[owners])[:, None] * duals[owners]


def _mean_word_rows(sums: Sums, kinds: Array) -> Matrix:
    """Return about the mean of `word_rows` over the texts behind each row of `sums`."""
    shares = scale_rows(sums.features, inverse(sums.totals))
    squared_lengths = shares @ np.square(KIND_WEIGHTS[kinds])
    return scale_rows(scale_columns(shares, KIND_WEIGHTS[kinds]), 1 / np.sqrt(squared_lengths + UNSEEN_WORDS))
