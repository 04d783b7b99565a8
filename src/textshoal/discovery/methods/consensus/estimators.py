"""The consensus method and its merge tree, as estimators on matrices."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_array, check_is_fitted

from textshoal.discovery.methods.agreement import stability
from textshoal.discovery.methods.checks import check_cluster_count, check_integer
from textshoal.discovery.methods.consensus.fit import find_consensus
from textshoal.discovery.methods.dataset import Dataset, generator
from textshoal.discovery.methods.estimator import MatrixEstimator
from textshoal.discovery.methods.labels import encode_labels
from textshoal.discovery.methods.linear import damped, dot_rows, inverse_document_frequency, root_centroids
from textshoal.discovery.methods.tree import EVEN_POWER, build_tree, cut_tree, gram_matrix
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import (
    Array,
    document_frequency,
    largest_first,
    scale_columns,
    sum_by_label,
    unit_rows,
    unit_vectors,
)
from textshoal.runtime.threads import serial_blas

MOST_FINE = 5000


class ConsensusClustering(ClusterMixin, MatrixEstimator):
    """The default method, on a document-term count matrix.

    `fit` also takes `embeddings`, an array with a row for each text; `predict` uses the counts alone.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        Exactly this many clusters, or as many as suit the texts.
    random_state : int, RandomState, Generator or None, default=0
        The same seed gives the same result.
    n_jobs : int, optional
        Threads to use; all cores by default, and -2 for all but one. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_texts,)
        Each row's cluster, from 0.
    n_clusters_ : int
    stability_ : ndarray of shape (n_clusters,)
        Each cluster's mean overlap with its best match in other runs.
    history_ : list
        Each last sweep's `clusters` and `moved`.

    References
    ----------
    .. [1] docs/methods.md, "Consensus, the default".

    Examples
    --------
    >>> counts = [[2, 1, 0, 0], [1, 2, 0, 0], [0, 0, 2, 1], [0, 0, 1, 2]]
    >>> np.bincount(ConsensusClustering(2).fit_predict(counts)).tolist()
    [2, 2]
    """

    def __init__(self, n_clusters: int | str = "auto", random_state: Any = 0, *, n_jobs: int | None = None) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, embeddings: Any = None) -> Self:
        """Learn from `X`.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)
        y : ignored
        embeddings : array of shape (n_texts, n_dimensions), optional

        Returns
        -------
        self
        """
        counts = self._rows(X, fitting=True)
        n_texts = counts.shape[0]
        vectors = None
        n_clusters = check_cluster_count(self.n_clusters, n_texts)
        if counts.nnz == 0:
            raise TextshoalError("The vocabulary is empty: every count is zero; keep more words when tokenising.")
        if embeddings is not None:
            vectors = unit_vectors(check_array(embeddings))
            if len(vectors) != n_texts:
                raise TextshoalError(f"There are {n_texts} rows and {len(vectors)} embeddings; give one for each row.")
            vectors = unit_vectors(vectors - vectors.mean(axis=0))
        self._idf = inverse_document_frequency(document_frequency(counts), n_texts)
        data = Dataset(counts, unit_rows(scale_columns(damped(counts), self._idf)), np.ones(n_texts), vectors)
        with serial_blas():
            outcome = find_consensus(data, n_clusters, generator(self.random_state), self.n_jobs)
        self.labels_ = largest_first(outcome.labels)
        self.history_ = outcome.history
        self.n_clusters_ = int(self.labels_.max()) + 1
        self.stability_ = stability(self.labels_, outcome.runs)
        sums = sum_by_label(data.rows, self.labels_, self.n_clusters_)
        self._centroids = root_centroids(sums, outcome.shrinkage * sums.sum() / self.n_clusters_)
        return self

    def predict(self, X: Any) -> Array:
        """Give each row the nearest centre's cluster.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)

        Returns
        -------
        ndarray of shape (n_texts,)
        """
        rows = scale_columns(damped(self._rows(X, fitting=False)), self._idf)
        return dot_rows(rows, self._centroids).argmax(axis=1).astype(np.int32)


class MergeTree(ClusterMixin, MatrixEstimator):
    """Merge the fine clusters `y`, or single rows without it, into a tree.

    Parameters
    ----------
    n_clusters : int, default=2
        Where `labels_` cuts the tree; `cut` gives any other level.
    power : float, default=0.55
        A merge costs (1 - cosine) * (m1 m2 / (m1 + m2))^power, where m is a size. Near 0 suits clusters of very
        different sizes; a larger power evens them out.

    Attributes
    ----------
    labels_ : ndarray of shape (n_texts,)
        Each row's cluster, from 0.
    merges_ : ndarray of shape (n_fine - 1, 2)
        At each step, the cluster that is kept and the one that it takes in.

    References
    ----------
    .. [1] Ward, "Hierarchical Grouping to Optimize an Objective Function", 1963, whose cost has the power 1.

    Examples
    --------
    >>> counts = [[2, 1, 0, 0], [1, 2, 0, 0], [0, 0, 2, 1], [0, 0, 1, 2]]
    >>> MergeTree(2).fit_predict(counts).tolist()
    [0, 0, 1, 1]
    """

    _positive_only = False

    def __init__(self, n_clusters: int = 2, power: float = EVEN_POWER) -> None:
        self.n_clusters = n_clusters
        self.power = power

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from `X`.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)
        y : sequence, optional
            Each row's fine cluster.

        Returns
        -------
        self
        """
        rows = unit_rows(self._rows(X, fitting=True))
        self._fine = np.arange(rows.shape[0]) if y is None else encode_labels(y, rows.shape[0])[1]
        if self._fine.min() < 0 or self._fine.max() >= MOST_FINE:
            raise TextshoalError(f"y must put every row in one of at most {MOST_FINE:,} fine clusters.")
        sizes = np.bincount(self._fine)
        self.merges_ = build_tree(gram_matrix(sum_by_label(rows, self._fine, len(sizes))), sizes, self.power)
        self.labels_ = self.cut(self.n_clusters)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Array:
        """Learn from `X` as `fit` does, and return `labels_`."""
        return self.fit(X, y).labels_

    def cut(self, n_clusters: int) -> Array:
        """Return the labels at `n_clusters` clusters, or at fewer if there were fewer fine ones."""
        check_is_fitted(self, "merges_")
        return largest_first(cut_tree(self.merges_, check_integer("n_clusters", n_clusters))[self._fine])
