"""Checks that the estimators share."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from textshoal.common.arrays import Matrix
from textshoal.errors import TextshoalError


class MatrixEstimator(BaseEstimator):
    """An estimator that takes dense or sparse rows."""

    _positive_only = True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = self._positive_only
        return tags

    def _rows(self, X: Any, *, fitting: bool) -> Matrix:
        """X as a tidy CSR copy."""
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


def check_integer(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise TextshoalError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise TextshoalError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def check_priors(alpha: Any, beta: Any) -> None:
    if not isinstance(alpha, Real) or not 0 <= float(alpha) <= 1e9:
        raise TextshoalError(f"alpha must be 0 or more (up to 1e9), not {alpha!r}; the paper uses 0.1.")
    if not isinstance(beta, Real) or not 1e-100 <= float(beta) <= 1e9:
        raise TextshoalError(
            f"beta must be above 0 (from 1e-100 to 1e9), not {beta!r}, or no text could join a cluster that lacks "
            "one of its words; try 0.1."
        )


def check_cluster_count(n_clusters: Any, n_texts: int) -> int | None:
    """The number asked for, or None for "auto"."""
    if n_clusters is None or (isinstance(n_clusters, str) and n_clusters == "auto"):
        return None
    if isinstance(n_clusters, bool) or not isinstance(n_clusters, Integral) or int(n_clusters) < 1:
        raise TextshoalError(f'The number of clusters must be "auto" or a whole number from 1, not {n_clusters!r}.')
    if int(n_clusters) > n_texts:
        raise TextshoalError(
            f"{n_clusters} clusters were asked for, but there are only {n_texts} texts (n_samples={n_texts}); "
            "ask for fewer."
        )
    return int(n_clusters)


def generator(random_state: Any) -> np.random.Generator:
    """A generator of our own, so that NumPy's global one is never touched."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31))
    if isinstance(random_state, Integral):
        check_integer("The seed", random_state, 0)
    return np.random.default_rng(random_state)
