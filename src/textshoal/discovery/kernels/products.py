"""Products of sparse rows, and the best entries of the result."""

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.runtime.jit import kernel, prefetch, uint64

# The tables outgrow the processor's nearest caches, so the kernels ask early for what a later step will read.
AHEAD = 3  # steps
LINES_AHEAD = 4  # of the cache; the processor then goes on by itself
LINE = 16  # entries

LEAST_POWER = np.float32(-86)  # smaller numbers are slow to work with
EXP2 = tuple(np.array([0.69315131, 0.24016444, 0.05579991, 0.00901703, 0.00186713], np.float32))  # to within 1e-7


@kernel
def dense_product(left: tuple[Array, Array, Array], right: tuple[Array, Array, Array], out: Array) -> None:
    """Write left @ right to the dense `out` (rows, columns).

    `left` (rows, features) and `right` (features, columns) are CSR (indptr, indices, data).
    """
    indptr, indices, data = left
    right_indptr, right_indices, right_data = right
    n_columns = out.shape[1]
    for row in range(len(out)):
        for column in range(uint64(n_columns)):
            out[row, column] = 0
        for at in range(uint64(indptr[row]), uint64(indptr[row + 1])):
            ahead = right_indptr[indices[min(int(np.int64(at)) + AHEAD, len(indices) - 1)]]
            prefetch(right_indices, ahead)
            for line in range(LINES_AHEAD):
                prefetch(right_data, ahead + LINE * line)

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


@kernel
def own_and_rival_chances(
    scores: Array, sharpness: Array, joins: Array, own: Array, rivals: Array, chances: Array
) -> None:
    """Take each row's softmax over the themes, and keep only its own theme's chance and that of the likeliest other.

    A theme t has the chance exp(sharpness * s_t) / sum_u exp(sharpness * s_u), where s_t is the best score in its
    columns. Numba's exp does not vectorise, so 2^x is taken as 2^floor(x), by its bits, times a polynomial in the rest.

    scores: (rows, columns) and sharpness: (rows,), none negative. Both are float32.
    A theme is known by its first column, and joins (n, 2) holds that and each further one. own: (rows,), such columns.
    rivals (rows,) receives the likeliest other theme, and chances (rows, 2) the two chances; 0 if there is no other.
    """
    n_columns = scores.shape[1]
    bits = scores.view(np.int32)
    single = np.float32
    powers = np.empty(n_columns, np.float32)
    power_bits = powers.view(np.int32)  # positive floats sort as their bits do, and an integer maximum vectorises
    for row in range(len(scores)):
        top = np.int32(-(2**31))
        for column in range(n_columns):  # with the negative ones flipped, all floats sort so
            top = max(top, np.int32(bits[row, column] ^ (bits[row, column] >> 31 & 0x7FFFFFFF)))
        largest = np.int32(top ^ (top >> 31 & 0x7FFFFFFF)).view(np.float32)
        factor = sharpness[row] * single(1 / np.log(2))
        for column in range(n_columns):
            power = (scores[row, column] - largest) * factor
            power = power if power > LEAST_POWER else LEAST_POWER
            whole = np.floor(power)
            x = power - whole
            rest = single(1) + x * (EXP2[0] + x * (EXP2[1] + x * (EXP2[2] + x * (EXP2[3] + x * EXP2[4]))))
            powers[column] = rest * np.int32((np.int32(whole) + 127) << 23).view(np.float32)

        for join in range(len(joins)):
            first, further = joins[join, 0], joins[join, 1]
            power_bits[first] = max(power_bits[first], power_bits[further])
            power_bits[further] = 0
        own_power = powers[own[row]]
        powers[own[row]] = 0
        others, top = single(0), np.int32(0)
        for column in range(n_columns):
            others += powers[column]
            top = max(top, power_bits[column])
        rival = np.int32(n_columns)
        for column in range(n_columns):
            rival = min(rival, np.int32(column if power_bits[column] == top else n_columns))
        rivals[row] = rival
        chances[row, 0] = own_power / (own_power + others)
        chances[row, 1] = powers[rival] / (own_power + others)


@kernel
def best_in_range(
    left: tuple[Array, Array, Array],
    right: tuple[Array, Array, Array],
    starts: Array,
    ends: Array,
    scales: Array,
    best: Array,
    overlaps: Array,
) -> None:
    """Compare each row x of `left` with the columns c of `right` from starts[row] up to ends[row].

    best (rows,) receives the column with the largest scales[c] * sum_f x_f right_fc.
    overlaps (rows,) receives sum_f x_f sign(S_f) max(|S_f| - |x_f|, 0), where S is the sum of those columns: the dot
    product with S, less what x itself could have put there. The indices of `right` must be sorted.
    """
    indptr, indices, data = left
    right_indptr, right_indices, right_data = right
    dots = np.empty(len(scales), np.float32)
    for row in range(len(best)):
        ahead = min(row + AHEAD, len(best) - 1)
        share = starts[ahead] / len(scales)
        for at in range(uint64(indptr[ahead]), uint64(indptr[ahead + 1])):
            first = right_indptr[indices[at]]
            guess = first + int((right_indptr[indices[at] + 1] - first) * share)
            prefetch(right_indices, guess)
            prefetch(right_data, guess)

        start = starts[row]
        share = start / len(scales)
        end = ends[row]
        for column in range(start, end):
            dots[column] = 0
        overlap = 0.0
        for at in range(uint64(indptr[row]), uint64(indptr[row + 1])):
            value = data[at]
            other = right_indptr[indices[at]]
            last = right_indptr[indices[at] + 1]
            # A guess by proportion, then a scan, misses the cache less than a binary search.
            first = other
            other += int((last - first) * share)
            total = 0.0
            while other > first and right_indices[uint64(other - 1)] >= start:
                other -= 1
            while other < last and right_indices[uint64(other)] < end:
                if right_indices[uint64(other)] >= start:
                    dots[right_indices[uint64(other)]] += value * right_data[uint64(other)]
                    total += right_data[uint64(other)]
                other += 1
            overlap += value * (max(total - abs(value), 0.0) + min(total + abs(value), 0.0))
        choice = start
        for column in range(start, end):
            if dots[column] * scales[column] > dots[choice] * scales[choice]:
                choice = column
        best[row] = choice
        overlaps[row] = overlap
