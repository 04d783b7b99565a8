"""What the estimators on matrices share."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from textshoal.runtime.arrays import Matrix


class MatrixEstimator(BaseEstimator):
    """An estimator that takes dense or sparse rows."""

    _positive_only = True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = self._positive_only
        return tags

    def _rows(self, X: Any, *, fitting: bool) -> Matrix:
        """Check X, and return it as a CSR copy with no duplicate entries or stored zeros."""
        if not fitting:
            check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=fitting)
        if self._positive_only:
            check_non_negative(X, type(self).__name__)
        rows = sparse.csr_array(X, copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        return rows


def whole_counts(rows: Matrix) -> Matrix:
    """Fractions are rounded up, so that a word that is present is never lost."""
    return sparse.csr_array((np.ceil(rows.data).astype(np.int64), rows.indices, rows.indptr), shape=rows.shape)
