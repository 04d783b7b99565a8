"""Products of sparse rows, and the best entries of the result."""

import numpy as np
from numba import uint64

from textshoal.common.arrays import Array
from textshoal.kernels.jit import kernel


@kernel
def dense_product(left: tuple[Array, Array, Array], right: tuple[Array, Array, Array], out: Array) -> None:
    """out += left @ right, for CSR matrices (rows, features) and (features, columns) and a dense `out`."""
    indptr, indices, data = left
    right_indptr, right_indices, right_data = right
    n_columns = out.shape[1]
    for row in range(len(out)):
        for at in range(uint64(indptr[row]), uint64(indptr[row + 1])):
            feature, value = indices[at], data[at]
            first, end = uint64(right_indptr[feature]), uint64(right_indptr[feature + 1])
            if end - first == n_columns:  # a full row with sorted columns needs no indices, and so vectorises
                for column in range(uint64(n_columns)):
                    out[row, column] += value * right_data[first + column]
            else:
                for other in range(first, end):
                    out[row, right_indices[other]] += value * right_data[other]


@kernel
def top_entries(scores: Array, columns: Array, values: Array) -> None:
    """Write each row's n largest scores to `values` (rows, n), best first, and their places to `columns`.

    Of equal scores the first wins. Where a row has fewer than n scores above -inf, the rest are (-1, -inf).
    """
    n = columns.shape[1]
    for row in range(len(scores)):
        for place in range(n):
            columns[row, place], values[row, place] = -1, -np.inf
        least = values[row, n - 1]
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if score > least:
                place = n - 1
                while place > 0 and values[row, place - 1] < score:
                    columns[row, place], values[row, place] = columns[row, place - 1], values[row, place - 1]
                    place -= 1
                columns[row, place], values[row, place] = column, score
                least = values[row, n - 1]
