"""Measures of a clustering. Labels may be of any type; unassigned rows (-1) count as one more cluster."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, inverse, sum_by_label, unit_rows

__all__ = [
    "accuracy",
    "ari",
    "evaluate",
    "f_measure",
    "geometric_mean",
    "inter_similarity",
    "intra_similarity",
    "macro_purity",
    "nmi",
    "purity",
]


def accuracy(truth: Any, predicted: Any) -> float:
    """ACC: the share of rows that are right under the best one-to-one map from clusters to classes.

    Parameters
    ----------
    truth, predicted : sequences of labels
        One of each for every row.

    Returns
    -------
    float

    Examples
    --------
    >>> round(accuracy(["a", "a", "b", "b"], [0, 0, 0, 1]), 2)
    0.75
    """
    table = _table(truth, predicted)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / table.sum())


def nmi(truth: Any, predicted: Any) -> float:
    """Mutual information, divided by the arithmetic mean of the two entropies.

    Parameters
    ----------
    truth, predicted : sequences of labels
        One of each for every row.

    Returns
    -------
    float

    Examples
    --------
    >>> round(nmi(["a", "a", "b", "b"], [0, 0, 0, 1]), 2)
    0.34
    """
    return float(normalized_mutual_info_score(*_pair(truth, predicted)))


def ari(truth: Any, predicted: Any) -> float:
    """The adjusted Rand index.

    Parameters
    ----------
    truth, predicted : sequences of labels
        One of each for every row.

    Returns
    -------
    float

    Examples
    --------
    >>> round(ari(["a", "a", "b", "b"], [0, 0, 0, 1]), 2)
    0.0
    """
    return float(adjusted_rand_score(*_pair(truth, predicted)))


def purity(truth: Any, predicted: Any) -> float:
    """The share of rows that belong to their cluster's commonest class.

    Parameters
    ----------
    truth, predicted : sequences of labels
        One of each for every row.

    Returns
    -------
    float

    Examples
    --------
    >>> round(purity(["a", "a", "b", "b"], [0, 0, 0, 1]), 2)
    0.75
    """
    table = _table(truth, predicted)
    return float(table.max(axis=0).sum() / table.sum())


def macro_purity(truth: Any, predicted: Any) -> float:
    """The mean over clusters of the share of their commonest class.

    Parameters
    ----------
    truth, predicted : sequences of labels
        One of each for every row.

    Returns
    -------
    float

    References
    ----------
    .. [1] "Document Clustering Using K-Means with Term Weighting as Similarity-Based Constraints", Eq. 15.

    Examples
    --------
    >>> round(macro_purity(["a", "a", "b", "b"], [0, 0, 0, 1]), 2)
    0.83
    """
    table = _table(truth, predicted)
    return float((table.max(axis=0) / table.sum(axis=0)).mean())


def geometric_mean(truth: Any, predicted: Any) -> float:
    """GM: sqrt(accuracy * macro F1), from 0 to 1, after a greedy map from clusters to classes.

    The map takes the largest cells of the table first, one to one. A cluster left over takes its commonest class.

    Parameters
    ----------
    truth, predicted : sequences of labels
        One of each for every row.

    Returns
    -------
    float

    References
    ----------
    .. [1] "Document Clustering Using K-Means with Term Weighting as Similarity-Based Constraints", Eq. 14.

    Examples
    --------
    >>> round(geometric_mean(["a", "a", "b", "b"], [0, 0, 0, 1]), 2)
    0.74
    """
    table = _table(truth, predicted)
    class_of = table.argmax(axis=0)
    free = table.copy()
    for _ in range(min(table.shape)):
        row, column = np.unravel_index(free.argmax(), free.shape)
        if free[row, column] <= 0:
            break
        class_of[column] = row
        free[row, :] = free[:, column] = -1
    right = np.bincount(class_of, table[class_of, np.arange(table.shape[1])], len(table))
    claimed = np.bincount(class_of, table.sum(axis=0), len(table))
    macro_f1 = (2 * right / (claimed + table.sum(axis=1))).mean()
    return float(np.sqrt(right.sum() / table.sum() * macro_f1))


def f_measure(truth: Any, predicted: Any, *, over: str = "classes") -> float:
    """FM: each class's best F1 with any cluster, weighted by the class's size.

    Parameters
    ----------
    truth, predicted : sequences of labels
        One of each for every row.
    over : {"classes", "clusters"}, default="classes"
        "clusters" swaps the roles, as the narrow-domain paper prints the formula.

    Returns
    -------
    float

    Examples
    --------
    >>> round(f_measure(["a", "a", "b", "b"], [0, 0, 0, 1]), 2)
    0.73
    """
    if over not in ("classes", "clusters"):
        raise TextshoalError(f'over must be "classes" or "clusters", not {over!r}.')
    table = _table(truth, predicted) if over == "classes" else _table(predicted, truth)
    sizes = table.sum(axis=1)
    f1 = 2 * table / (sizes[:, None] + table.sum(axis=0))
    return float(sizes @ f1.max(axis=1) / table.sum())


def intra_similarity(vectors: Any, labels: Any) -> float:
    """The mean cosine between two rows of one cluster, averaged over the clusters of two or more rows.

    Parameters
    ----------
    vectors : array or sparse matrix of shape (n_rows, n_features)
    labels : sequence
        Each row's cluster.

    Returns
    -------
    float

    References
    ----------
    .. [1] "Document Clustering Using K-Means with Term Weighting as Similarity-Based Constraints", Eq. 16.

    Examples
    --------
    >>> round(intra_similarity([[1, 0], [1, 1], [0, 1]], [0, 0, 1]), 2)
    0.71
    """
    sums, sizes, self_similarity = _cluster_sums(vectors, labels)
    pair_means = ((sums * sums).sum(axis=1) - self_similarity) * inverse(sizes * (sizes - 1))
    return float(pair_means[sizes > 1].mean()) if (sizes > 1).any() else 0.0


def inter_similarity(vectors: Any, labels: Any) -> float:
    """The mean cosine between rows of two different clusters, averaged over the pairs of clusters.

    Parameters
    ----------
    vectors : array or sparse matrix of shape (n_rows, n_features)
    labels : sequence
        Each row's cluster.

    Returns
    -------
    float

    References
    ----------
    .. [1] "Document Clustering Using K-Means with Term Weighting as Similarity-Based Constraints", Eq. 17.

    Examples
    --------
    >>> round(inter_similarity([[1, 0], [1, 1], [0, 1]], [0, 0, 1]), 2)
    0.35
    """
    sums, sizes, _ = _cluster_sums(vectors, labels)
    means = sparse.diags_array(1 / sizes) @ sums
    total = means.sum(axis=0)
    n = len(sizes)
    return float((total @ total - (means * means).sum()) / (n * (n - 1))) if n > 1 else 0.0


def evaluate(truth: Any, predicted: Any) -> dict[str, float]:
    """Every measure that needs only the two labellings.

    Parameters
    ----------
    truth, predicted : sequences of labels
        One of each for every row.

    Returns
    -------
    dict of str to float

    Examples
    --------
    >>> round(evaluate(["a", "a", "b", "b"], [0, 0, 0, 1])["acc"], 2)
    0.75
    """
    truth, predicted = _pair(truth, predicted)
    return {
        "acc": accuracy(truth, predicted),
        "nmi": nmi(truth, predicted),
        "ari": ari(truth, predicted),
        "purity": purity(truth, predicted),
        "macro_purity": macro_purity(truth, predicted),
        "gm": geometric_mean(truth, predicted),
        "fm": f_measure(truth, predicted),
        "fm_clusters": f_measure(truth, predicted, over="clusters"),
    }


def _codes(labels: Any) -> Array:
    if isinstance(labels, np.ndarray) and labels.dtype != object:
        return np.unique(labels, return_inverse=True)[1]
    return np.unique([str(label) for label in labels], return_inverse=True)[1]


def _pair(truth: Any, predicted: Any) -> tuple[Array, Array]:
    if len(truth) != len(predicted) or len(truth) == 0:
        raise TextshoalError(
            f"There are {len(truth)} true labels and {len(predicted)} predicted ones; give one of each for every row."
        )
    return _codes(truth), _codes(predicted)


def _table(truth: Any, predicted: Any) -> Array:
    """Row counts, (classes, clusters)."""
    classes, clusters = _pair(truth, predicted)
    return sparse.coo_array((np.ones(len(classes)), (classes, clusters))).toarray()


def _cluster_sums(vectors: Any, labels: Any) -> tuple[sparse.csr_array, Array, Array]:
    rows, codes = unit_rows(sparse.csr_array(vectors, dtype=np.float64)), _codes(labels)
    if rows.shape[0] != len(codes):
        raise TextshoalError(f"There are {rows.shape[0]} vectors and {len(codes)} labels; give one of each for a row.")
    sizes = np.bincount(codes).astype(np.float64)
    return sum_by_label(rows, codes, len(sizes)), sizes, np.bincount(codes, (rows * rows).sum(axis=1))
