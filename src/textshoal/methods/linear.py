"""Sparse linear algebra shared by the methods, on the compiled kernels."""

import numpy as np

from textshoal.common.arrays import Array, Matrix, document_frequency, scale_columns, unit_rows, with_data
from textshoal.kernels import products


def kernel_arrays(matrix: Matrix) -> tuple[Array, Array, Array]:
    """A CSR matrix in the one set of types that the kernels are compiled for."""
    indices = np.require(matrix.indices, np.int32, "CW").view(np.uint32)
    return np.require(matrix.indptr, np.int64, "CW"), indices, np.require(matrix.data, np.float32, "CW")


def by_feature(matrix: Matrix) -> tuple[Array, Array, Array]:
    """The transpose of a matrix, ready to be the right side of many calls of `dot`."""
    return kernel_arrays(matrix.T.tocsr())


def dot(rows: Matrix, columns: tuple[Array, Array, Array], n_columns: int) -> Array:
    """The dense (rows, n_columns) dot products. Each row's result depends on that row alone."""
    out = np.zeros((rows.shape[0], n_columns), np.float32)
    products.dense_product(kernel_arrays(rows), columns, out)
    return out


def dot_rows(rows: Matrix, others: Matrix) -> Array:
    """rows @ others.T, dense."""
    return dot(rows, by_feature(others), others.shape[0])


def top(scores: Array, n: int) -> tuple[Array, Array]:
    """The columns and the values of each row's n largest scores, best first."""
    columns, values = np.empty((len(scores), n), np.int32), np.empty((len(scores), n), np.float32)
    products.top_entries(np.ascontiguousarray(scores, np.float32), columns, values)
    return columns, values


def inverse_document_frequency(frequency: Array, n_texts: int) -> Array:
    return np.log((n_texts + 1) / (frequency + 0.5))


def damped(counts: Matrix) -> Matrix:
    """1 + ln(count): the tenth copy of a word says less than the first."""
    data = counts.data.astype(np.float32)
    return with_data(counts, np.where(data > 1, 1 + np.log(np.maximum(data, 1)), data))


def tfidf(counts: Matrix) -> Matrix:
    """Unit rows of damped counts times inverse document frequency."""
    idf = inverse_document_frequency(document_frequency(counts), counts.shape[0])
    return unit_rows(scale_columns(damped(counts), idf))
