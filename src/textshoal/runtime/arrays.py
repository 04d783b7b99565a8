"""Array types, and the few sparse operations that every method needs."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from hashlib import blake2b
from itertools import count, pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = sparse.csr_array
Value = TypeVar("Value", bound=Hashable)


def step_for_at_most(most: int, length: int) -> int:
    """Return the least step with which a slice takes at most `most` of `length` items."""
    return math.ceil(length / most)


def row_of_entries(indptr: Array) -> Array:
    """Return the row that each stored entry of a CSR structure belongs to."""
    return np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))


def offsets(lengths: Array) -> Array:
    """Return the CSR index pointer for rows of these lengths."""
    indptr = np.concatenate([[0], lengths], dtype=np.int64, casting="unsafe")
    return np.cumsum(indptr, out=indptr)


def spans(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Go through every number from each start up to its end, and return the span that it is in and the number."""
    indptr = offsets(ends - starts)
    owners = row_of_entries(indptr)
    return owners, np.arange(indptr[-1]) + (starts - indptr[:-1])[owners]


def with_data(matrix: Matrix, data: Array) -> Matrix:
    """Return a matrix with the same pattern of entries and other values."""
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_norms(matrix: Matrix) -> Array:
    """Return the Euclidean length of each row."""
    return np.sqrt(with_data(matrix, np.square(matrix.data, dtype=np.float64)) @ np.ones(matrix.shape[1]))


def inverse(values: Array) -> Array:
    """Return 1 / values, with 0 where a value is 0."""
    return np.divide(1.0, values, out=np.zeros(np.shape(values)), where=values != 0)


def scale_rows(matrix: Matrix, factors: Array) -> Matrix:
    return with_data(matrix, matrix.data * np.repeat(factors.astype(np.float32), np.diff(matrix.indptr)))


def scale_columns(matrix: Matrix, factors: Array) -> Matrix:
    return with_data(matrix, matrix.data * factors.astype(np.float32)[matrix.indices])


def unit_rows(matrix: Matrix) -> Matrix:
    """Scale each row to length 1. An empty row stays empty."""
    return scale_rows(matrix, inverse(row_norms(matrix)))


def unit_vectors(vectors: Array) -> Array:
    """Scale each row of a dense array to length 1, as float32. A row of zeros stays so."""
    factors = inverse(np.linalg.norm(vectors, axis=1))[:, None]
    return np.multiply(vectors, factors, out=np.empty_like(vectors, np.float32))


def document_frequency(matrix: Matrix) -> Array:
    """Count the rows that hold each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def membership(labels: Array, n_groups: int, weights: Array | None = None) -> Matrix:
    """Make a (rows, groups) matrix with each row's weight under its label. Negative labels give empty rows."""
    member = labels >= 0
    values = np.ones(member.sum(), np.float32) if weights is None else weights[member].astype(np.float32)
    indptr = offsets(member).astype(np.int32)
    return sparse.csr_array((values, labels[member].astype(np.int32), indptr), shape=(len(labels), n_groups))


def sum_by_label(matrix: Matrix, labels: Array, n_groups: int, weights: Array | None = None) -> Matrix:
    """Add up the rows under each label, into a (groups, columns) matrix."""
    return membership(labels, n_groups, weights).T.tocsr() @ matrix


def values_at(matrix: Matrix, rows: Array, columns: Array) -> Array:
    """Return `matrix[rows, columns]` for rising `rows`. SciPy would search each unsorted row from its start."""
    values = np.empty(len(rows), matrix.dtype)
    row = np.zeros(matrix.shape[1], matrix.dtype)  # one row at a time, made dense
    starts = np.searchsorted(rows, np.arange(matrix.shape[0] + 1)).tolist()
    for (first, last), (start, end) in zip(pairwise(matrix.indptr.tolist()), pairwise(starts), strict=True):
        held = matrix.indices[first:last].astype(np.intp)
        row[held] = matrix.data[first:last]
        values[start:end] = row[columns[start:end]]
        row[held] = 0
    return values


def best_in_groups(groups: Array, scores: Array, most: int) -> Array:
    """Find the places of each group's `most` best positive scores.

    They come by group, the best first. A tie goes to the earlier.
    """
    places = np.flatnonzero(scores > 0)
    # Positive floats sort as their bits do, and one key sorts much faster than two.
    keys = (groups[places].astype(np.int64) << 32) - scores[places].astype(np.float32).view(np.int32)
    order = places[np.argsort(keys, kind="stable")]
    rank_in_group = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[rank_in_group < most]


def join_columns(*matrices: Matrix) -> Matrix:
    return sparse.hstack(matrices, format="csr", dtype=np.float32)


def with_dense_columns(left: Matrix, right: Array) -> Matrix:
    """Put the columns of a dense table after those of a matrix."""
    # SciPy would copy the table several times over, so its rows are written straight into their places.
    n_rows, width = right.shape
    indptr = offsets(np.diff(left.indptr) + width)
    of_left = np.arange(left.nnz) + np.int64(width) * row_of_entries(left.indptr)
    is_of_right = np.ones(indptr[-1], bool)
    is_of_right[of_left] = False
    data = np.empty(indptr[-1], np.float32)
    data[of_left] = left.data
    data[is_of_right] = right.ravel()
    indices = np.empty(indptr[-1], np.int32)
    indices[of_left] = left.indices
    indices[is_of_right] = np.tile(np.arange(width, dtype=np.int32) + left.shape[1], n_rows)
    if indptr[-1] < 2**31:  # otherwise SciPy widens the indices to match
        indptr = indptr.astype(np.int32)
    joined = sparse.csr_array((data, indices, indptr), (n_rows, left.shape[1] + width))
    if not data.all():
        joined.eliminate_zeros()
    return joined


def compact(labels: Array) -> Array:
    """Renumber the labels to 0..n-1, in the order of their old numbers."""
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


def sorted_distinct(values: Array) -> Array:
    """Return the sorted distinct values. The hash table of `np.unique` is many times slower on large integers."""
    values = np.sort(values, axis=None)
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    return values[is_new]


def number_distinct(values: Iterable[Value]) -> tuple[list[Value], Array]:
    """Return the distinct values in the order that they first come, and each value's place among them."""
    places: dict[Value, int] = defaultdict(count().__next__)  # a new value gets the next number
    numbers = np.fromiter(map(places.__getitem__, values), np.int32)
    return list(places), numbers


def rank_by_size(sizes: Array) -> Array:
    """Give each group its number when the largest comes first."""
    return np.argsort(np.argsort(-sizes, kind="stable")).astype(np.int32)


def largest_first(labels: Array, weights: Array | None = None) -> Array:
    """Renumber the labels from 0, with the largest group first and no gaps."""
    labels = compact(labels)
    return rank_by_size(np.bincount(labels, weights))[labels]


def mix_bits(values: Array) -> Array:
    """Turn each 64-bit number into one that looks random, by SplitMix64."""
    mixed = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def hash_strings(strings: Iterable[str]) -> Array:
    """Give each string a 64-bit hash, which is the same in every process."""
    return hash_bytes([string.encode("utf-8", "replace") for string in strings])


def hash_bytes(values: Iterable[bytes]) -> Array:
    """Do as `hash_strings`, for strings that are UTF-8 already."""
    fresh = blake2b(digest_size=8).copy  # copying is quicker than setting up
    digests = []
    for value in values:
        digest = fresh()
        digest.update(value)
        digests.append(digest.digest())
    return np.frombuffer(b"".join(digests), "<u8")


def hash_rows(entries: Array, indptr: Array) -> Array:
    """Give each row a 64-bit hash of its 64-bit entries, whatever their order."""
    running_sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(mix_bits(entries))])
    return np.diff(running_sums[indptr])


def first_of_each_kind(values: Array) -> tuple[Array, Array]:
    """Return where each distinct value first occurs, in order, and every value's number in that order."""
    distinct, kind = np.unique(values, return_inverse=True)  # asking it for the first places makes its sort slow
    first = np.full(len(distinct), len(values))
    np.minimum.at(first, kind, np.arange(len(values)))
    return np.sort(first), np.argsort(np.argsort(first))[kind]


def row_hashes(matrix: Matrix) -> Array:
    """Give each row of a matrix a 64-bit hash of its columns and values."""
    values = matrix.data.astype(np.float32).view(np.uint32)
    return hash_rows((matrix.indices.astype(np.uint64) << np.uint64(32)) + values, matrix.indptr)


def count_pairs(rows: Array, columns: Array, shape: tuple[int, int]) -> Matrix:
    """Count how often each (row, column) occurs, in a matrix with sorted indices."""
    places = (rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False))
    # Rows mostly come in order, so going by way of columns is a counting sort.
    return sparse.coo_array((np.ones(len(rows), np.float32), places), shape=shape).tocsc().tocsr()


def widened(matrix: Matrix, n_columns: int) -> Matrix:
    """Add empty columns to a matrix, until it has `n_columns`."""
    return sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), shape=(matrix.shape[0], n_columns))


def stack_rows(matrices: list[Matrix]) -> Matrix:
    return sparse.vstack(matrices, format="csr")


def plain_count(count: float) -> float:
    """Round away the noise in a sum of weights, and give a whole number as an int."""
    count = round(float(count), 6)
    return int(count) if count.is_integer() else count
