"""The polishing step: each text is scored against clusters that leave it out."""

import numpy as np

from textshoal.discovery.kernels.polish import polish_sweep
from textshoal.discovery.methods.dataset import Dataset
from textshoal.discovery.methods.linear import kernel_arrays
from textshoal.discovery.methods.partition import SETTLED_SHARE
from textshoal.runtime.arrays import Array, Matrix, membership, row_of_entries, sum_by_label
from textshoal.runtime.progress import Sweep

LEAST_SIZE = 20  # of the mean cluster; in smaller ones, a text has too few mates to be judged or smoothed by


def has_enough_to_polish(data: Dataset, n_clusters: int) -> bool:
    """Tell whether the clusters are large enough to polish.

    With few or long texts, leaving a text out favours whichever cluster has seen the most words.
    """
    return bool(len(data) / n_clusters >= max(LEAST_SIZE, data.counts.nnz / len(data)))


def polish(
    data: Dataset,
    labels: Array,
    n_sweeps: int,
    rng: np.random.Generator,
    *,
    shrinkage: float = 0,
    movable: Array | None = None,
) -> tuple[Array, list[Sweep]]:
    """Sweep over the texts, or the `movable` ones, and move each to its best cluster. No cluster ends empty."""
    n_clusters = int(labels.max()) + 1
    weights = data.weights.astype(np.float32)
    sums = sum_by_label(data.rows, labels, n_clusters, weights)
    totals = np.asarray(sums.sum(axis=1), np.float64)
    roots = np.sqrt(sums.T.toarray(order="C"), dtype=np.float32)
    polished = labels.astype(np.int32)
    rows = kernel_arrays(data.rows)
    visit = rng.permutation(np.arange(len(labels)) if movable is None else movable)
    prior = float(shrinkage * totals.mean() + 1e-3)
    squares = np.empty(0) if data.vectors is None else np.square(data.vectors).sum(axis=1)
    history = []
    for _ in range(n_sweeps):
        bonus: Array = np.empty((0, 0), np.float32)
        if data.vectors is not None:
            held = membership(polished, n_clusters, weights)
            bonus = data.embedding_weight * _cosines_without_self(data.vectors, squares, held)
        moved = polish_sweep(rows, visit, weights, polished, roots, totals, prior, bonus)
        history.append(Sweep(len(np.unique(polished)), moved))
        if moved <= SETTLED_SHARE * len(visit):
            break
    return restore_lost(polished, labels), history


def restore_lost(labels: Array, earlier: Array) -> Array:
    """Give each cluster that has died its earlier texts back, in place."""
    n_clusters = int(earlier.max()) + 1
    while True:
        lost = np.bincount(labels[labels >= 0], minlength=n_clusters) == 0
        if not lost.any():
            return labels
        returning = (earlier >= 0) & lost[earlier]
        labels[returning] = earlier[returning]


def _cosines_without_self(vectors: Array, squares: Array, held: Matrix) -> Array:
    """Return each text's cosine with each cluster's summed vectors, with the text left out of its own cluster.

    `squares` holds the vectors' squared lengths, and `held` each text's weight under its cluster.
    """
    sums = held.T @ vectors
    sum_squares = np.square(sums).sum(axis=1)
    dots = vectors @ sums.T
    cosines = dots / np.sqrt(np.maximum(sum_squares, 1e-3))

    texts, clusters, own = row_of_entries(held.indptr), held.indices, held.data
    dots, squares = dots[texts, clusters], squares[texts]
    lengths = np.sqrt(np.maximum(sum_squares[clusters] - 2 * own * dots + own * own * squares, 1e-3))
    cosines[texts, clusters] = (dots - own * squares) / lengths
    return np.ascontiguousarray(cosines, np.float32)
