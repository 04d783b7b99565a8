"""A text that is repeated often enough is a theme by itself, which clustering the distinct texts cannot see."""

import numpy as np

from textshoal.common.arrays import Array, Matrix, compact, largest_first, sum_by_label, unit_rows
from textshoal.methods.linear import dot_rows
from textshoal.methods.space import Space

SAME_THEME = 0.25  # the cosine above which two clusters are one; unrelated short texts stay far below it
LEAST_COPIES = 10  # fewer may be chance, and change no count by much
MISSPELT = 0.05  # the cosine that a misspelling keeps through its pieces; one piece by chance gives less
SWELLING = 0.1  # the share of a cluster that may be out of place: its unrelated texts, or one text's copies


def repeated_themes(space: Space, labels: Array, repeats: Array) -> Array:
    """Themes for the much repeated texts that their clusters are not about, from 0, largest first; -1 for the rest.

    A cluster is about a text as far as its other rows share a word with it, however spelt. The more copies, the
    more must.
    """
    usual_sizes, strays = (repeats.sum() - repeats) / (labels.max() + 1), []
    tolerances = np.maximum(SWELLING, usual_sizes / (usual_sizes + repeats))
    for text in np.flatnonzero(repeats >= np.maximum(LEAST_COPIES, SWELLING * usual_sizes)):
        others = np.flatnonzero((labels == labels[text]) & (np.arange(len(labels)) != text))
        shared, cosines = (dot_rows(rows[others], rows[[text]]).ravel() for rows in (space.counts, space.rows))
        unrelated = (shared == 0) & (cosines < MISSPELT)
        if repeats[others][unrelated].sum() > tolerances[text] * repeats[others].sum():
            strays.append(text)
    themes = np.full(len(labels), -1)
    if strays:
        united = unite_alike(space.rows[strays], space.weights[strays], np.arange(len(strays)))
        themes[strays] = largest_first(united, repeats[strays])
    return themes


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
