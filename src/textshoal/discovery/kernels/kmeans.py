"""Spherical k-means, one text at a time."""

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.runtime.jit import kernel, uint64

TINY = np.float32(1e-12)
MARGIN = np.float32(1e-6)  # a move must gain more than rounding error, or ties would never settle


@kernel
def add_rows(rows: tuple[Array, Array, Array], labels: Array, weights: Array, sums: Array, squares: Array) -> None:
    """Add each weighted CSR row to its label's column of `sums` (features, clusters); -1 adds nothing.

    `squares` (clusters,) grows to match, so that it stays the squared length of each column.
    """
    indptr, indices, data = rows
    for row in range(len(labels)):
        label = labels[row]
        if label >= 0:
            for at in range(uint64(indptr[row]), uint64(indptr[row + 1])):
                old, value = sums[indices[at], label], data[at] * weights[row]
                squares[label] += value * (2 * old + value)
                sums[indices[at], label] = old + value


@kernel
def reassign(
    rows: tuple[Array, Array, Array],
    visit: Array,
    labels: Array,
    weights: Array,
    sums: Array,
    squares: Array,
    sizes: Array,
    by_gain: bool,
) -> int:
    """Move each row in `visit` to its best cluster, updating the clusters at once. Returns how many moved.

    With x the weighted row and S_k the sum of the other rows of cluster k, the best cluster has the largest

        |S_k + x| - |S_k|   if `by_gain`: the exact change in the objective sum_k |S_k| (Hartigan's rule);
        x . S_k / |S_k|     otherwise: the cosine, which does not favour small clusters.

    Leaving x out matters for sparse texts, which otherwise stay wherever their own rare words put them.
    A row labelled -1 joins its best cluster, and a cluster's last row stays.

    rows: CSR (indptr, indices, data). sums (features, clusters) holds the S_k, and squares (clusters,) their
    squared lengths. Changes labels, sums, squares and sizes (clusters,).
    """
    indptr, indices, data = rows
    n_clusters = len(sizes)
    dots = np.empty(n_clusters, np.float32)
    scores = np.empty(n_clusters, np.float32)
    norms = np.empty(n_clusters, np.float32)
    for k in range(n_clusters):
        norms[k] = np.sqrt(max(squares[k], 0.0))
    score_bits = scores.view(np.int32)
    moved = 0
    for row in visit:
        own = labels[row]
        weight = weights[row]
        if own >= 0 and sizes[own] == 1:
            continue
        first, end = uint64(indptr[row]), uint64(indptr[row + 1])
        for k in range(n_clusters):
            dots[k] = 0
        own_square = np.float32(0)
        for at in range(first, end):
            feature, value = indices[at], data[at] * weight
            own_square += value * value
            for k in range(n_clusters):
                dots[k] += value * sums[feature, k]
        if own >= 0:
            dots[own] -= own_square
            squares_without = squares[own] - 2 * dots[own] - own_square
            norm_with = norms[own]
            norms[own] = np.sqrt(max(squares_without, 0.0))

        # The weight is added to make every score positive: positive floats sort as their bits do, and an integer
        # maximum vectorises.
        if by_gain:
            for k in range(n_clusters):
                rise = dots[k] + dots[k] + own_square
                grown = np.sqrt(max(norms[k] * norms[k] + rise, TINY))
                scores[k] = weight + rise / (grown + norms[k])
        else:
            for k in range(n_clusters):
                scores[k] = weight + dots[k] / (norms[k] + TINY)
        top = np.int32(0)
        for k in range(n_clusters):
            top = max(top, score_bits[k])
        if own >= 0 and np.int32(top).view(np.float32) <= scores[own] + MARGIN * weight:
            norms[own] = norm_with
            continue

        best = 0
        while best < n_clusters - 1 and score_bits[best] != top:
            best += 1
        for at in range(first, end):
            sums[indices[at], best] += data[at] * weight
            if own >= 0:
                sums[indices[at], own] -= data[at] * weight
        if own >= 0:
            squares[own] = squares_without
            sizes[own] -= 1
        squares[best] += 2 * dots[best] + own_square
        norms[best] = np.sqrt(max(squares[best], 0.0))
        sizes[best] += 1
        labels[row] = best
        moved += 1
    return moved
