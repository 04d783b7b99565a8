"""Kernels over runs of word numbers."""

from textshoal.runtime.arrays import Array
from textshoal.runtime.jit import kernel, uint64

SHORT_RUN = 40


@kernel
def copy_runs(ids: Array, indptr: Array, rows: Array, copied: Array, ends: Array) -> None:
    """Write the runs of these rows to `copied`, one after another, and their index pointer to `ends` (rows + 1,)."""
    end = ends[0] = 0
    for place in range(len(rows)):
        for at in range(indptr[rows[place]], indptr[rows[place] + 1]):
            copied[end] = ids[at]
            end += 1
        ends[place + 1] = end


@kernel
def find_pairs(ids: Array, indptr: Array, table: tuple[Array, Array, Array], pairs: Array) -> None:
    """Where a token and the next of its text are a pair of the table, write its number to `pairs` (tokens,).

    Negative `ids` are no words. `table` is CSR with sorted indices: a pair's number under its two words.
    """
    starts, seconds, numbers = table
    for text in range(len(indptr) - 1):
        for at in range(indptr[text], indptr[text + 1] - 1):
            first, second = ids[at], ids[at + 1]
            if first < 0 or second < 0:
                continue
            place, span = starts[first], starts[first + 1] - starts[first]
            while span > 1:  # a binary search with no branch to mispredict
                half = span >> 1
                place += half if seconds[uint64(place + half)] <= second else 0
                span -= half
            if span and seconds[place] == second:
                pairs[at] = numbers[place]


@kernel
def count_features(ids: Array, pairs: Array, starts: Array, counts: tuple[Array, Array, Array]) -> None:
    """Count the numbers in each text's run of `ids` and of `pairs`, but for the negative ones.

    starts: (texts + 1,). counts receives CSR (indptr, indices, data) with sorted indices, and has room for them all.
    """
    indptr, indices, data = counts
    end = indptr[0] = 0
    for text in range(len(starts) - 1):
        first = last = end
        for at in range(starts[text], starts[text + 1]):
            indices[last] = ids[at]
            last += ids[at] >= 0
            indices[last] = pairs[at]
            last += pairs[at] >= 0

        gap = last - first
        while gap > 1:  # Shell's sort, which is one sort by insertion for a short text
            gap = 1 if gap < SHORT_RUN else gap // 3 | 1
            for at in range(first + gap, last):
                feature, place = indices[at], at
                while place - gap >= first and indices[uint64(place - gap)] > feature:
                    indices[uint64(place)] = indices[uint64(place - gap)]
                    place -= gap
                indices[uint64(place)] = feature

        for at in range(first, last):
            if end > first and indices[end - 1] == indices[at]:
                data[end - 1] += 1
            else:
                indices[end], data[end] = indices[at], 1
                end += 1
        indptr[text + 1] = end
