"""A text that is repeated often enough is a theme by itself, which clustering the distinct texts cannot see."""

from dataclasses import replace
from typing import Any

import numpy as np

from textshoal.discovery.methods.consensus.fit import find_consensus
from textshoal.discovery.methods.dataset import Clustering, Dataset
from textshoal.discovery.methods.linear import dot_rows
from textshoal.discovery.methods.partition import at_least
from textshoal.discovery.methods.tree import EVEN_POWER, build_tree, cut_tree, profile_gram
from textshoal.runtime.arrays import Array, Matrix, compact, largest_first, sum_by_label, unit_rows

SAME_THEME = 0.25  # the cosine above which two clusters are one; unrelated short texts stay far below it
LEAST_COPIES = 10  # fewer may be chance, and change no count by much
MOST_REPEATED = 8  # themes of one repeated text; with the usual working number, still no more than 40 in all
MISSPELT = 0.05  # the cosine that a misspelling keeps through its pieces; one piece by chance gives less
SWELLING = 0.1  # the share of a cluster that may be out of place: its unrelated texts, or one text's copies


def find_with_repeats_apart(
    data: Dataset, k: int | None, _: Any, rng: np.random.Generator, n_jobs: int | None
) -> Clustering:
    """Find the consensus, and add themes of repeated texts. With a given k they take the place of up to half."""
    if k == 1 or len(data) == 1:
        return Clustering(np.zeros(len(data), np.int32), [], [])
    found = find_consensus(data, k, rng, n_jobs)
    themes = _repeated_themes(data, found.labels, data.repeats)
    most = min(MOST_REPEATED, k // 2) if k else MOST_REPEATED
    themes[themes >= most] = -1
    n_repeated = int(themes.max()) + 1
    rest = np.flatnonzero(themes < 0)
    if not n_repeated or (k and len(rest) < k - n_repeated):
        return found

    def with_themes(labels: Array, n_others: int | None = None) -> Array:
        joined = themes + len(data)
        joined[rest] = _merged(data.take(rest), labels[rest], n_others, rng) if n_others else labels[rest]
        return compact(joined)

    labels = with_themes(found.labels, k - n_repeated if k else None)
    return replace(found, labels=labels, runs=[with_themes(run) for run in found.runs], n_repeated=n_repeated)


def _merged(data: Dataset, labels: Array, k: int, rng: np.random.Generator) -> Array:
    """Merge or divide the clusters until there are `k`."""
    labels = at_least(labels, k, rng)
    sizes = np.bincount(labels, data.weights)
    gram = profile_gram(sum_by_label(data.rows, labels, len(sizes), data.weights), None, sizes)
    return cut_tree(build_tree(gram, sizes, EVEN_POWER), k)[labels]


def _repeated_themes(data: Dataset, labels: Array, repeats: Array) -> Array:
    """Make themes of the much repeated texts that their clusters are not about.

    The themes are numbered from 0, the largest first, and other texts get -1. A cluster is about a text as far as its
    other rows share a word with it, however spelt; or half of its words, if one of them is rare there.
    The more copies, the more rows must.
    """
    usual_sizes = (repeats.sum() - repeats) / (labels.max() + 1)
    strays = []
    tolerances = np.maximum(SWELLING, usual_sizes / (usual_sizes + repeats))
    for text in np.flatnonzero(repeats >= np.maximum(LEAST_COPIES, SWELLING * usual_sizes)):
        others = np.flatnonzero((labels == labels[text]) & (np.arange(len(labels)) != text))
        shared = dot_rows(data.counts[others].sign(), data.counts[[text]].sign()).ravel()
        cosines = dot_rows(data.rows[others], data.rows[[text]]).ravel()
        unrelated = (shared == 0) & (cosines < MISSPELT)
        holders = repeats[others] @ data.counts[others][:, data.counts[[text]].indices].sign()
        if (holders < SWELLING * repeats[others].sum()).any():
            unrelated |= (shared > 0) & (2 * shared < len(holders))
        if repeats[others][unrelated].sum() > tolerances[text] * repeats[others].sum():
            strays.append(text)
    themes = np.full(len(labels), -1)
    if strays:
        united = unite_alike(data.rows[strays], data.weights[strays], np.arange(len(strays)))
        themes[strays] = largest_first(united, repeats[strays])
    return themes


def set_apart(data: Dataset, labels: Array, texts: Array) -> Array:
    """Return the same clusters, but with `texts` in new ones, which those that are alike share."""
    if not len(texts):
        return labels
    labels = labels.copy()
    labels[texts] = labels.max() + 1 + unite_alike(data.rows[texts], data.weights[texts], np.arange(len(texts)))
    return compact(labels)


def unite_alike(rows: Matrix, weights: Array, labels: Array, cosine: float = SAME_THEME) -> Array:
    """Merge the two nearest clusters, again and again, until no two are as near as `cosine`."""
    while labels.max() > 0:
        centroids = unit_rows(sum_by_label(rows, labels, labels.max() + 1, weights))
        cosines = np.triu(dot_rows(centroids, centroids), 1)
        if cosines.max() < cosine:
            break
        kept, absorbed = np.unravel_index(cosines.argmax(), cosines.shape)
        labels = compact(np.where(labels == absorbed, kept, labels))
    return labels
