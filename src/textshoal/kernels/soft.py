"""Soft reassignment against square-root centroids."""

import numpy as np

from textshoal.common.arrays import Array
from textshoal.common.jit import kernel, uint64

ZERO = np.float32(0)
NEGLIGIBLE = np.float32(1e-3)


@kernel
def soft_sweep(
    rows: tuple[Array, Array, Array],
    visit: Array,
    weights: Array,
    labels: Array,
    shares: Array,
    roots: Array,
    totals: Array,
    shrinkage: float,
    temperature: float,
    bonus: Array,
) -> int:
    """Share each row in `visit` among its best clusters, updating them at once. Returns how many changed their best.

    With S_k the sum of the other rows, each times its weight and its share of k, a row x scores

        s_k = sum_f x_f sqrt(S_kf) / sqrt(sum_f S_kf + shrinkage) + bonus_k,

    and its best few clusters get shares in proportion to exp((s_k / max s - 1) / temperature).
    A row with no positive score is left as it is.

    rows: CSR (indptr, indices, data), not negative. labels and shares: (rows, few), best first.
    roots (features, clusters): sqrt(S_kf), and totals (clusters,): sum_f S_kf, both with every row counted.
    bonus: (rows, clusters), or empty. Changes labels, shares, roots and totals.
    """
    indptr, indices, data = rows
    n_clusters, few = len(totals), labels.shape[1]
    scores, scales = np.empty(n_clusters, np.float32), np.empty(n_clusters, np.float32)
    changes = np.zeros(n_clusters, np.float32)
    old, best = np.empty(few, np.int32), np.empty(few, np.float32)
    for k in range(n_clusters):
        scales[k] = 1 / np.sqrt(max(totals[k], 0.0) + shrinkage)
    moved = 0
    for row in visit:
        first, end, weight = uint64(indptr[row]), uint64(indptr[row + 1]), weights[row]
        for k in range(n_clusters):
            scores[k] = 0
        length = ZERO
        for at in range(first, end):
            feature, value = indices[at], data[at]
            length += value
            for k in range(n_clusters):
                scores[k] += value * roots[feature, k]
        for k in range(n_clusters):
            scores[k] *= scales[k]
        for place in range(few):
            own, held = labels[row, place], shares[row, place] * weight
            if held > 0:
                score = ZERO
                for at in range(first, end):
                    root = roots[indices[at], own]
                    left = root * root - held * data[at]
                    score += data[at] * np.sqrt(left if left > np.float32(1e-5) else ZERO)
                scores[own] = score / np.sqrt(max(totals[own] - held * length, 0.0) + shrinkage)
        if len(bonus):
            for k in range(n_clusters):
                scores[k] += bonus[row, k]

        for place in range(few):
            old[place], best[place] = labels[row, place], 0
        for k in range(n_clusters):
            if scores[k] > best[few - 1]:
                place = few - 1
                while place > 0 and best[place - 1] < scores[k]:
                    labels[row, place], best[place] = labels[row, place - 1], best[place - 1]
                    place -= 1
                labels[row, place], best[place] = k, scores[k]
        top, total = best[0], ZERO
        if top <= 0:
            continue
        moved += labels[row, 0] != old[0]
        for place in range(few):
            share = np.float32(np.exp((best[place] / top - 1) / temperature))
            best[place] = share if share > NEGLIGIBLE and best[place] > 0 else ZERO
            total += best[place]
        for place in range(few):
            changes[old[place]] -= shares[row, place]
            shares[row, place] = best[place] / total
            changes[labels[row, place]] += shares[row, place]
        for place in range(2 * few):
            k = old[place] if place < few else labels[row, place - few]
            change = changes[k] * weight
            if change != 0:
                changes[k] = 0
                for at in range(first, end):
                    root = roots[indices[at], k]
                    roots[indices[at], k] = np.sqrt(max(root * root + change * data[at], ZERO))
                totals[k] += change * length
                scales[k] = 1 / np.sqrt(max(totals[k], 0.0) + shrinkage)
    return moved
