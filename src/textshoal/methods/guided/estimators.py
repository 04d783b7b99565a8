"""Spherical k-means, seeded or not, and the centroid classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, ClusterMixin
from sklearn.utils import Tags

from textshoal.common.arrays import Array, Matrix, sum_by_label, unit_rows, unit_vectors
from textshoal.errors import TextshoalError
from textshoal.methods.checks import check_cluster_count, check_integer
from textshoal.methods.dataset import generator
from textshoal.methods.estimator import MatrixEstimator
from textshoal.methods.labels import encode_labels
from textshoal.methods.linear import dense_by_feature, dot
from textshoal.methods.partition import Partition, best_of_restarts
from textshoal.methods.polish import restore_lost


class _Centroids(MatrixEstimator):
    _positive_only = False
    cluster_centers_: Array

    def _nearest(self, rows: Matrix) -> Array:
        centres = self.cluster_centers_
        return dot(rows, dense_by_feature(centres.T), len(centres)).argmax(axis=1).astype(np.int32)


class CentroidClassifier(ClassifierMixin, _Centroids):
    """Gives a row the class whose centroid has the highest cosine with it. Unlabelled rows are ignored."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on points in a plane, where directions say little
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        rows = unit_rows(self._rows(X, fitting=True))
        self.classes_, codes = encode_labels(y, rows.shape[0])
        self.cluster_centers_ = unit_vectors(sum_by_label(rows, codes, len(self.classes_)).toarray())
        return self

    def predict(self, X: Any) -> Array:
        nearest = self._nearest(self._rows(X, fitting=False))
        return self.classes_[nearest]


class SphericalKMeans(ClusterMixin, _Centroids):
    """k-means by cosine. Of `n_init` restarts, the one with the highest `objective_` is kept.

    With `seeded=True`, the labelled rows of `y` start one cluster for each class, cluster i being `classes_[i]`,
    and every row may then move; `n_clusters` and `n_init` are not used.

    Fitted: `labels_`, `cluster_centers_`, `objective_`, `n_iter_`.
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
        rows = unit_rows(self._rows(X, fitting=True))
        max_iter = check_integer("max_iter", self.max_iter)
        if self.seeded:
            return self._fit_seeded(rows, y, max_iter)
        n_clusters = check_cluster_count(self.n_clusters, rows.shape[0])
        if n_clusters is None:
            raise TextshoalError("k-means needs a number of clusters; ConsensusClustering can choose one.")
        rngs = generator(self.random_state).spawn(check_integer("n_init", self.n_init))
        best = best_of_restarts(rows, n_clusters, rngs, max_iter, self.n_jobs)
        self.labels_, self.cluster_centers_ = best.labels, unit_vectors(best.sums)
        self.objective_, self.n_iter_ = best.objective, len(best.history)
        return self

    def _fit_seeded(self, rows: Matrix, y: Any, max_iter: int) -> Self:
        """All rows move at once, as in the paper. One at a time, they would wander further from the classes."""
        self.classes_, codes = encode_labels(y, rows.shape[0])
        self.labels_, self.n_iter_, moved = codes, 0, True
        while True:
            sums = Partition(rows, self.labels_, len(self.classes_)).sums
            self.cluster_centers_, self.objective_ = unit_vectors(sums), float(np.linalg.norm(sums, axis=1).sum())
            if not moved or self.n_iter_ == max_iter:
                return self
            labels = restore_lost(self._nearest(rows), codes)
            self.labels_, self.n_iter_, moved = labels, self.n_iter_ + 1, not np.array_equal(labels, self.labels_)

    def fit_predict(self, X: Any, y: Any = None) -> Array:
        return self.fit(X, y).labels_

    def predict(self, X: Any) -> Array:
        return self._nearest(self._rows(X, fitting=False))
