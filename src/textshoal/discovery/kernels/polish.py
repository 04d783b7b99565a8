"""Leave-one-out reassignment against square-root centroids."""

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.runtime.jit import kernel, uint64

ZERO = np.float32(0)


@kernel
def polish_sweep(
    rows: tuple[Array, Array, Array],
    visit: Array,
    weights: Array,
    labels: Array,
    roots: Array,
    totals: Array,
    shrinkage: float,
    bonus: Array,
) -> int:
    """Move each row in `visit` to its best cluster, updating the clusters at once. Returns how many moved.

    With S_k the sum of the other rows of cluster k, each times its weight, a row x scores

        s_k = sum_f x_f sqrt(S_kf) / sqrt(sum_f S_kf + shrinkage) + bonus_k.

    A row with no positive score stays.

    rows: CSR (indptr, indices, data), not negative. bonus: (rows, clusters), or empty.
    roots (features, clusters): sqrt(S_kf), and totals (clusters,): sum_f S_kf, both with every row counted.
    Changes labels, roots and totals.
    """
    indptr, indices, data = rows
    n_clusters = len(totals)
    moved = 0
    scores = np.empty(n_clusters, np.float32)
    scales = np.empty(n_clusters, np.float32)
    for k in range(n_clusters):
        scales[k] = 1 / np.sqrt(max(totals[k], 0.0) + shrinkage)
    for row in visit:
        first = uint64(indptr[row])
        end = uint64(indptr[row + 1])
        weight = weights[row]
        own = labels[row]
        for k in range(n_clusters):
            scores[k] = 0
        length = ZERO
        own_score = ZERO
        for at in range(first, end):
            feature, value = indices[at], data[at]
            length += value
            left = roots[feature, own] ** 2 - weight * value
            own_score += value * np.sqrt(left if left > np.float32(1e-5) else ZERO)  # less is rounding error
            for k in range(n_clusters):
                scores[k] += value * roots[feature, k]
        for k in range(n_clusters):
            scores[k] *= scales[k]
        scores[own] = own_score / np.sqrt(max(totals[own] - weight * length, 0.0) + shrinkage)
        if len(bonus):
            for k in range(n_clusters):
                scores[k] += bonus[row, k]

        best = own
        for k in range(n_clusters):
            if scores[k] > scores[best]:
                best = k
        if best == own or scores[best] <= 0:
            continue
        labels[row] = best
        moved += 1
        for side in range(2):
            k, change = (best, weight) if side else (own, -weight)
            for at in range(first, end):
                roots[indices[at], k] = np.sqrt(max(roots[indices[at], k] ** 2 + change * data[at], ZERO))
            totals[k] += change * length
            scales[k] = 1 / np.sqrt(max(totals[k], 0.0) + shrinkage)
    return moved
