"""A text that is repeated often enough is a theme by itself, which clustering the distinct texts cannot see."""

import numpy as np

from textshoal.common.arrays import Array, Matrix, compact, sum_by_label, unit_rows
from textshoal.methods.linear import dot_rows
from textshoal.methods.space import Space

SAME_THEME = 0.25  # the cosine above which two clusters are one
STRAY_FIT = 0.5  # of the median cosine between a cluster and its texts


def strays_among(space: Space, labels: Array, repeated: Array) -> Array:
    """The `repeated` texts that have little in common with the other texts of their clusters, as row numbers."""
    strays = [np.empty(0, np.int64)]
    for cluster in np.unique(labels[repeated]):
        members = np.flatnonzero(labels == cluster)
        rows, weights, others = space.rows[members], space.weights[members], ~repeated[members]
        if weights[others].sum() > weights[~others].sum():  # or else the cluster is theirs already
            cosines = rows @ (weights * others @ rows)
            strays.append(members[~others & (cosines < STRAY_FIT * np.median(cosines[others]))])
    return np.concatenate(strays)


def set_apart(space: Space, labels: Array, texts: Array) -> Array:
    """The same clusters, but with `texts` in new ones, which those that are alike share."""
    if not len(texts):
        return labels
    labels = labels.copy()
    labels[texts] = labels.max() + 1 + unite_alike(space.rows[texts], space.weights[texts], np.arange(len(texts)))
    return compact(labels)


def unite_alike(rows: Matrix, weights: Array, labels: Array) -> Array:
    while labels.max() > 0:
        centroids = unit_rows(sum_by_label(rows, labels, labels.max() + 1, weights))
        cosines = np.triu(dot_rows(centroids, centroids), 1)
        if cosines.max() < SAME_THEME:
            break
        kept, absorbed = np.unravel_index(cosines.argmax(), cosines.shape)
        labels = compact(np.where(labels == absorbed, kept, labels))
    return labels
