"""Dividing clusters into subclusters, which let a model be split later without its texts."""

import numpy as np
from scipy import sparse

from textshoal.discovery.methods.dataset import Dataset
from textshoal.discovery.methods.partition import SWEEPS, Partition
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    offsets,
    sorted_distinct,
    unit_rows,
    with_dense_columns,
)
from textshoal.runtime.threads import thread_map

# These set how finely a model can be cut. They move no text.
PARTS_PER_CLUSTER = 4  # on average
LEAST_PARTS = 100  # in the whole model
LEAST_PARTS_OF_ONE = 3
MOST_PARTS_OF_ONE = 24


def divide(
    data: Dataset, labels: Array, rng: np.random.Generator, n_parts: int, n_jobs: int | None = 1
) -> tuple[Array, Array]:
    """Divide the clusters into about `n_parts` subclusters by k-means, a large cluster into more of them.

    Returns each text's subcluster and each subcluster's cluster.
    """
    order = np.argsort(labels, kind="stable")
    sizes = np.bincount(labels)
    starts = offsets(sizes)
    rows = data.rows if data.vectors is None else unit_rows(with_dense_columns(data.rows, data.vectors))
    rows = rows[order]

    wanted = np.clip(np.round(n_parts * sizes / len(labels)), LEAST_PARTS_OF_ONE, MOST_PARTS_OF_ONE)
    # A part should have two texts, but any cluster of two or more must be divisible.
    possible = np.maximum(sizes // 2, sizes.clip(0, 2))
    counts = np.minimum(wanted, possible).astype(int)

    first_part = offsets(counts)
    turns = [rng.permutation(size) for size in sizes.tolist()]  # drawn first, so that no thread draws

    def parts_of(cluster: int) -> Array:
        start, end = starts[cluster], starts[cluster + 1]
        own, weights = _with_used_columns(rows, start, end), data.weights[order[start:end]]
        partition = Partition.in_order(own, counts[cluster], turns[cluster], weights)
        return first_part[cluster] + partition.refine(SWEEPS).labels

    parts = np.empty(len(labels), np.int32)
    parts[order] = np.concatenate(thread_map(parts_of, range(len(sizes)), n_jobs))
    return parts, np.repeat(np.arange(len(sizes), dtype=np.int32), counts)


def _with_used_columns(rows: Matrix, start: int, end: int) -> Matrix:
    """Return the rows from `start` up to `end`, with only the columns that they use and one empty column."""
    indptr = rows.indptr[start : end + 1]
    entries = slice(indptr[0], indptr[-1])
    used = sorted_distinct(rows.indices[entries])
    numbers = np.empty(rows.shape[1], np.int32)
    numbers[used] = np.arange(len(used))
    columns = numbers[rows.indices[entries]]
    return sparse.csr_array((rows.data[entries], columns, indptr - indptr[0]), shape=(end - start, len(used) + 1))
