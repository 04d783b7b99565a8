"""Sparse linear algebra shared by the methods, on the compiled kernels."""

import numpy as np

from textshoal.discovery.kernels import products
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    document_frequency,
    inverse,
    offsets,
    row_of_entries,
    scale_columns,
    scale_rows,
    unit_rows,
    with_data,
)

PADDED_ONE_IN = 6  # a feature is filled out if one row in so many holds it
LEAST_EXPONENT = -60  # smaller powers of e are slow to work with


def kernel_arrays(matrix: Matrix) -> tuple[Array, Array, Array]:
    """Return a CSR matrix's arrays in the one set of types that the kernels are compiled for."""
    indptr = np.require(matrix.indptr, np.int64, ["C", "W"])
    indices = np.require(matrix.indices, np.int32, ["C", "W"]).view(np.uint32)
    data = np.require(matrix.data, np.float32, ["C", "W"])
    return indptr, indices, data


def by_feature(matrix: Matrix) -> tuple[Array, Array, Array]:
    """Transpose a matrix, ready to be the right side of many calls of `dot`."""
    return kernel_arrays(matrix.T.tocsr())


def padded_by_feature(matrix: Matrix) -> tuple[Array, Array, Array]:
    """Do as `by_feature`, but fill out with zeros a feature that many rows hold, because a full row is faster."""
    columns = matrix.T.tocsr()
    width = matrix.shape[0]
    lengths = np.diff(columns.indptr)
    padded = lengths * PADDED_ONE_IN >= width
    indptr = offsets(np.where(padded, width, lengths))
    feature = row_of_entries(columns.indptr)
    places = indptr[feature] + np.where(
        padded[feature], columns.indices, np.arange(columns.nnz) - columns.indptr[feature]
    )
    indices = np.zeros(indptr[-1], np.uint32)
    data = np.zeros(indptr[-1], np.float32)
    indices[places], data[places] = columns.indices, columns.data
    return indptr, indices, data


def dense_by_feature(table: Array) -> tuple[Array, Array, Array]:
    """Put a dense (features, columns) table in the form of `by_feature`. Full rows need no indices."""
    indptr = np.arange(len(table) + 1, dtype=np.int64) * table.shape[1]
    return indptr, np.empty(0, np.uint32), np.ascontiguousarray(table, np.float32).ravel()


def dot(rows: Matrix, columns: tuple[Array, Array, Array], n_columns: int) -> Array:
    """Return the dense (rows, n_columns) dot products. Each row's result depends on that row alone."""
    out = np.empty((rows.shape[0], n_columns), np.float32)
    products.dense_product(kernel_arrays(rows), columns, out)
    return out


def dot_rows(rows: Matrix, others: Matrix) -> Array:
    """Return rows @ others.T as a dense array."""
    return dot(rows, by_feature(others), others.shape[0])


def top(scores: Array, n: int) -> tuple[Array, Array]:
    """Return the columns and the values of each row's n largest scores, best first."""
    columns = np.empty((len(scores), n), np.int32)
    values = np.empty((len(scores), n), np.float32)
    products.top_entries(np.ascontiguousarray(scores, np.float32), columns, values)
    return columns, values


def softmax(scores: Array, sharpness: Array) -> Array:
    """Return the softmax of each row of scores, after multiplying the row by its own sharpness."""
    powers = scores.astype(np.float32)
    powers -= powers.max(axis=1, keepdims=True)
    powers *= sharpness.astype(np.float32)[:, None]
    np.maximum(powers, LEAST_EXPONENT, out=powers)
    np.exp(powers, out=powers)
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def inverse_document_frequency(frequency: Array, n_texts: int) -> Array:
    return np.log((n_texts + 1) / (frequency + 0.5))


def damped(counts: Matrix) -> Matrix:
    """Replace each count by 1 + ln(count), because the tenth copy of a word says less than the first."""
    data = counts.data.astype(np.float32)
    repeated = np.flatnonzero(data > 1)
    data[repeated] = 1 + np.log(data[repeated])
    return with_data(counts, data)


def tfidf(counts: Matrix) -> Matrix:
    """Return unit rows of damped counts times inverse document frequency."""
    idf = inverse_document_frequency(document_frequency(counts), counts.shape[0])
    return unit_rows(scale_columns(damped(counts), idf))


def root_centroids(sums: Matrix, shrinkage: float | Array = 0) -> Matrix:
    """Turn each row S into sqrt(S_f) / sqrt(sum_f S_f + shrinkage), which is a unit vector unless it is shrunk.

    The root lets a cluster's rarer words count beside its commonest. Shrinkage holds small clusters back.
    """
    totals = np.asarray(sums.sum(axis=1), np.float64)
    return scale_rows(with_data(sums, np.sqrt(sums.data)), inverse(np.sqrt(totals + shrinkage)))


def shared_columns(rows: Matrix, most: int | None = None, weights: Array | None = None) -> Matrix:
    """Keep only the commonest `most` of the columns that two rows or more hold. Others cannot join any texts.

    A row of a weight above 1 has copies, and shares its columns with them.
    """
    frequency = document_frequency(rows)
    if weights is not None:
        frequency = frequency + (document_frequency(rows[weights > 1]) > 0)
    shared = np.flatnonzero(frequency >= 2)
    if most is not None and len(shared) > most:
        shared = np.sort(np.argsort(-frequency, kind="stable")[:most])
    return rows[:, shared] if len(shared) else rows
