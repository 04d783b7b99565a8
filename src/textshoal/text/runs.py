"""Kernels over runs of word numbers."""

from textshoal.runtime.arrays import Array
from textshoal.runtime.jit import kernel, uint64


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
