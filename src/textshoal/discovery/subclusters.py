"""Dividing clusters into subclusters, which let a model be split later without its texts."""

import numpy as np
from scipy import sparse

from textshoal.discovery.methods.dataset import Dataset
from textshoal.discovery.methods.partition import SWEEPS, Partition
from textshoal.runtime.arrays import Array, join_columns, offsets, unit_rows

PARTS_PER_CLUSTER, LEAST_PARTS = 4, 100  # how finely a model can be cut; they move no text


def divide(data: Dataset, labels: Array, rng: np.random.Generator, n_parts: int) -> tuple[Array, Array]:
    """By k-means, a large cluster into more parts. Gives each text's subcluster and each subcluster's cluster."""
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    rows = data.rows if data.vectors is None else unit_rows(join_columns([data.rows, data.vectors]))
    rows, starts = rows[order], offsets(sizes)
    wanted = np.clip(np.round(n_parts * sizes / len(labels)), 3, 24)
    wanted = np.minimum(wanted, np.maximum(sizes // 2, sizes.clip(0, 2))).astype(int)
    first, parts = offsets(wanted), np.empty(len(labels), np.int32)
    for at, count in enumerate(wanted.tolist()):
        indptr, texts = rows.indptr[starts[at] : starts[at + 1] + 1], order[starts[at] : starts[at + 1]]
        entries = slice(indptr[0], indptr[-1])
        used, columns = np.unique(rows.indices[entries], return_inverse=True)
        own = sparse.csr_array((rows.data[entries], columns, indptr - indptr[0]), shape=(len(texts), len(used) + 1))
        parts[texts] = first[at] + Partition.random(own, count, rng, data.weights[texts]).refine(SWEEPS).labels
    return parts, np.repeat(np.arange(len(sizes), dtype=np.int32), wanted)
