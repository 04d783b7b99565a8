"""Spherical k-means, seeded or not, and the centroid classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, ClusterMixin
from sklearn.utils import Tags

from textshoal.discovery.methods.checks import check_cluster_count, check_integer
from textshoal.discovery.methods.dataset import generator
from textshoal.discovery.methods.estimator import MatrixEstimator
from textshoal.discovery.methods.labels import encode_labels
from textshoal.discovery.methods.linear import dense_by_feature, dot
from textshoal.discovery.methods.partition import Partition, best_of_restarts
from textshoal.discovery.methods.polish import restore_lost
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, Matrix, sum_by_label, unit_rows, unit_vectors


class _Centroids(MatrixEstimator):
    _positive_only = False
    cluster_centers_: Array

    def _nearest(self, rows: Matrix) -> Array:
        centres = self.cluster_centers_
        return dot(rows, dense_by_feature(centres.T), len(centres)).argmax(axis=1).astype(np.int32)


class CentroidClassifier(ClassifierMixin, _Centroids):
    """Give a row the class whose centroid has the highest cosine with it. Unlabelled rows are ignored.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        Unit vectors.

    References
    ----------
    .. [1] "Document Clustering Using K-Means with Term Weighting as Similarity-Based Constraints", Eq. 13.

    Examples
    --------
    >>> counts = [[2, 1, 0, 0], [1, 2, 0, 0], [0, 0, 2, 1], [0, 0, 1, 2]]
    >>> CentroidClassifier().fit(counts, ["a", None, "b", None]).predict(counts).tolist()
    ['a', 'a', 'b', 'b']
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on points in a plane, where directions say little
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from `X`.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)
        y : sequence
            A label for some rows, and None for the rest.

        Returns
        -------
        self
        """
        rows = unit_rows(self._rows(X, fitting=True))
        self.classes_, codes = encode_labels(y, rows.shape[0])
        self.cluster_centers_ = unit_vectors(sum_by_label(rows, codes, len(self.classes_)).toarray())
        return self

    def predict(self, X: Any) -> Array:
        """Give each row the nearest centre's class.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)

        Returns
        -------
        ndarray of shape (n_texts,)
        """
        nearest = self._nearest(self._rows(X, fitting=False))
        return self.classes_[nearest]


class SphericalKMeans(ClusterMixin, _Centroids):
    """k-means by cosine, from random starts or from a few labels.

    Parameters
    ----------
    n_clusters : int, default=8
    n_init : int, default=10
        Restarts, of which the one with the highest `objective_` is kept.
    max_iter : int, default=30
        The most sweeps in a run.
    random_state : int, RandomState, Generator or None, default=0
        The same seed gives the same result.
    seeded : bool, default=False
        The labelled rows of `y` start one cluster for each class, and every row may then move. `n_clusters` and
        `n_init` are not used.
    n_jobs : int, optional
        Threads to use; all cores by default, and -2 for all but one. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_texts,)
        Each row's cluster, from 0.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        Unit vectors.
    objective_ : float
        The summed cosine of the rows with their centroids.
    n_iter_ : int
    classes_ : ndarray
        If seeded, the class of each cluster.

    References
    ----------
    .. [1] "Document Clustering Using K-Means with Term Weighting as Similarity-Based Constraints", Algorithm 1
       and Eq. 12 and 13.

    Examples
    --------
    >>> counts = [[2, 1, 0, 0], [1, 2, 0, 0], [0, 0, 2, 1], [0, 0, 1, 2]]
    >>> SphericalKMeans(seeded=True).fit_predict(counts, ["a", None, "b", None]).tolist()
    [0, 0, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        n_init: int = 10,
        max_iter: int = 30,
        random_state: Any = 0,
        *,
        seeded: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.seeded = seeded
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = bool(self.seeded)
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from `X`.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)
        y : sequence, optional
            If seeded, a label for a few rows and None for the rest.

        Returns
        -------
        self
        """
        rows = unit_rows(self._rows(X, fitting=True))
        max_iter = check_integer("max_iter", self.max_iter)
        if self.seeded:
            return self._fit_seeded(rows, y, max_iter)
        n_clusters = check_cluster_count(self.n_clusters, rows.shape[0])
        if n_clusters is None:
            raise TextshoalError("k-means needs a number of clusters; ConsensusClustering can choose one.")
        rngs = generator(self.random_state).spawn(check_integer("n_init", self.n_init))
        best = best_of_restarts(rows, n_clusters, rngs, max_iter, self.n_jobs)
        self.labels_ = best.labels
        self.cluster_centers_ = unit_vectors(best.sums)
        self.objective_ = best.objective
        self.n_iter_ = len(best.history)
        return self

    def _fit_seeded(self, rows: Matrix, y: Any, max_iter: int) -> Self:
        """All rows move at once, as in the paper. One at a time, they would wander further from the classes."""
        self.classes_, codes = encode_labels(y, rows.shape[0])
        self.labels_ = codes
        self.n_iter_ = 0
        moved = True
        while True:
            sums = Partition(rows, self.labels_, len(self.classes_)).sums
            self.cluster_centers_ = unit_vectors(sums)
            self.objective_ = float(np.linalg.norm(sums, axis=1).sum())
            if not moved or self.n_iter_ == max_iter:
                return self
            labels = restore_lost(self._nearest(rows), codes)
            moved = not np.array_equal(labels, self.labels_)
            self.labels_ = labels
            self.n_iter_ += 1

    def fit_predict(self, X: Any, y: Any = None) -> Array:
        """Learn from `X` as `fit` does, and return `labels_`."""
        return self.fit(X, y).labels_

    def predict(self, X: Any) -> Array:
        """Give each row the nearest centre's cluster.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)

        Returns
        -------
        ndarray of shape (n_texts,)
        """
        return self._nearest(self._rows(X, fitting=False))
