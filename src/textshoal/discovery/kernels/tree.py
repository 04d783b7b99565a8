"""Agglomerative merging of clusters by the cosine of their summed vectors."""

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.runtime.jit import helper, kernel

ACROSS_FAMILIES = 1e12
UNKNOWN = -1  # in place of a partner that must be found
ABSORBED = -2


@helper
def _cost(gram: Array, sizes: Array, families: Array, power: float, a: int, b: int) -> float:
    cosine = gram[a, b] / np.sqrt(max(gram[a, a] * gram[b, b], 1e-300))
    cost = max(1.0 - cosine, 0.0) * (sizes[a] * sizes[b] / (sizes[a] + sizes[b])) ** power
    return cost if families[a] == families[b] else (1.0 + cost) * ACROSS_FAMILIES


@kernel
def merge_all(gram: Array, sizes: Array, families: Array, power: float, merges: Array) -> None:
    """Merge the cheapest pair until one cluster is left, at cost (1 - cosine) * (m_a m_b / (m_a + m_b))^power.

    gram (n, n): dot products of the clusters' summed vectors. sizes (n,): their m. Both are used up.
    families (n,): clusters of different families merge only after every family is whole.
    merges (n - 1, 2) receives (a, b) for each step: b is absorbed, and a < b stands for the union from then on.
    """
    n = len(sizes)
    costs = np.empty((n, n))
    partner = np.empty(n, np.int64)  # the cheapest later cluster, or UNKNOWN or ABSORBED
    for a in range(n):
        partner[a] = UNKNOWN
        costs[a, a] = np.inf
        for b in range(a + 1, n):
            costs[a, b] = _cost(gram, sizes, families, power, a, b)
    for step in range(n - 1):
        a, cheapest = 0, np.inf
        for row in range(n):
            if partner[row] == UNKNOWN:
                partner[row] = row
                for column in range(row + 1, n):
                    if partner[column] != ABSORBED and costs[row, column] < costs[row, partner[row]]:
                        partner[row] = column
            if partner[row] >= 0 and costs[row, partner[row]] < cheapest:
                a, cheapest = row, costs[row, partner[row]]
        b = partner[a]
        merges[step, 0], merges[step, 1] = a, b
        own_square = gram[a, a] + gram[b, b] + 2 * gram[a, b]
        for other in range(n):
            gram[a, other] += gram[b, other]
            gram[other, a] = gram[a, other]
        gram[a, a] = own_square
        sizes[a] += sizes[b]
        partner[a], partner[b] = UNKNOWN, ABSORBED
        for other in range(n):
            if other != a and partner[other] != ABSORBED:
                cost = _cost(gram, sizes, families, power, a, other)
                costs[min(a, other), max(a, other)] = cost
                if partner[other] == a or partner[other] == b:
                    partner[other] = UNKNOWN
                elif other < a and partner[other] >= 0 and cost < costs[other, partner[other]]:
                    partner[other] = a
