"""One run of spherical k-means: the layer between the estimators and the kernel."""

import numpy as np

from textshoal.discovery.kernels import kmeans
from textshoal.discovery.methods.linear import kernel_arrays
from textshoal.runtime.arrays import Array, Matrix, compact, offsets
from textshoal.runtime.progress import Sweep
from textshoal.runtime.threads import stream_map

SWEEPS = 5  # of each refinement inside a fit; more gain nothing
SETTLED_SHARE = 0.002  # of the rows; a sweep that moves fewer is the last


class Partition:
    """A partition puts unit rows in clusters, and keeps the clusters' summed vectors up to date.

    The label -1 marks a row that is in no cluster yet.
    """

    def __init__(self, rows: Matrix, labels: Array, n_clusters: int, weights: Array | None = None) -> None:
        self._rows = kernel_arrays(rows)
        self.labels = labels.astype(np.int32)
        self._weights = np.ones(len(labels), np.float32) if weights is None else weights.astype(np.float32)
        self._sums = np.zeros((rows.shape[1], n_clusters), np.float32)
        self._squares = np.zeros(n_clusters)
        self._sizes = np.bincount(self.labels[self.labels >= 0], minlength=n_clusters)
        kmeans.add_rows(self._rows, self.labels, self._weights, self._sums, self._squares)
        self.history: list[Sweep] = []

    @classmethod
    def random(
        cls, rows: Matrix, n_clusters: int, rng: np.random.Generator, weights: Array | None = None
    ) -> "Partition":
        """Random rows found the clusters, and the others join in random order."""
        return cls.in_order(rows, n_clusters, rng.permutation(rows.shape[0]), weights)

    @classmethod
    def in_order(cls, rows: Matrix, n_clusters: int, order: Array, weights: Array | None) -> "Partition":
        """The first rows of `order` found the clusters, and the others join in that order."""
        labels = np.full(len(order), -1)
        labels[order[:n_clusters]] = np.arange(n_clusters)
        partition = cls(rows, labels, n_clusters, weights)
        partition.refine(1, visit=order[n_clusters:])
        return partition

    @property
    def objective(self) -> float:
        """Return the summed cosine of the rows with their centroids."""
        return float(np.sqrt(np.maximum(self._squares, 0)).sum())

    @property
    def sums(self) -> Array:
        """Return the clusters' summed vectors, with the shape (clusters, features)."""
        return self._sums.T

    def refine(self, n_sweeps: int, *, by_gain: bool = True, visit: Array | None = None) -> "Partition":
        """Sweep over the rows, or only those in `visit`, until almost none moves."""
        visit = np.arange(len(self.labels)) if visit is None else np.ascontiguousarray(visit, np.int64)
        state = (self.labels, self._weights, self._sums, self._squares, self._sizes)
        for _ in range(n_sweeps):
            moved = kmeans.reassign(self._rows, visit, *state, by_gain)
            self.history.append(Sweep(int(np.count_nonzero(self._sizes)), moved))
            if moved <= SETTLED_SHARE * len(visit):
                break
        return self


def best_of_restarts(
    rows: Matrix, n_clusters: int, rngs: list[np.random.Generator], n_sweeps: int, n_jobs: int | None
) -> Partition:
    """Run k-means once for each generator, and return the run with the highest objective."""
    runs = stream_map(lambda rng: Partition.random(rows, n_clusters, rng).refine(n_sweeps), rngs, n_jobs)
    return max(runs, key=lambda run: run.objective)


def at_least(labels: Array, n_clusters: int, rng: np.random.Generator) -> Array:
    """Divide the largest clusters at random until there are enough, for k-means to sort out afterwards."""
    labels = compact(labels)
    sizes = np.bincount(labels)
    parts = np.ones(len(sizes), np.int64)
    for _ in range(min(n_clusters, len(labels)) - len(sizes)):
        parts[np.argmax(sizes / parts)] += 1
    order = np.lexsort((rng.random(len(labels)), labels))
    place = np.argsort(order) - offsets(sizes)[labels]
    return (offsets(parts)[labels] + place % parts[labels]).astype(np.int32)
