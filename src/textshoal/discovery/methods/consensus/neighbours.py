"""Embeddings smoothed over each text's nearest neighbours."""

import numpy as np
from scipy import sparse

from textshoal.discovery.methods.linear import by_feature, dot, top
from textshoal.discovery.methods.polish import LEAST_SIZE
from textshoal.runtime.arrays import Array, Matrix, unit_vectors
from textshoal.runtime.threads import blocks, thread_map

NEIGHBOURS = 16  # their mean keeps the subject and loses the phrasing
TEXTS_PER_NEIGHBOUR = 4  # in an average cluster; more neighbours than that would blur small clusters together
WORD_WEIGHT = 0.5  # without the words, names and jargon that the encoder does not know are smoothed away
DIMENSIONS = 96  # further axes cost time and add nothing
SEARCH_DIMENSIONS = 128  # neighbours on so many axes serve as well as on all, and take a third of the time
BLOCK_TEXTS = 512  # are compared with all the others at a time


def smooth_embeddings(vectors: Array, rows: Matrix, n_clusters: int, n_jobs: int | None) -> Array:
    """Give each text the mean embedding of those nearest by embedding and `rows` together, on the main axes."""
    n_texts = len(vectors)
    per_cluster = n_texts // n_clusters
    count = min(per_cluster // TEXTS_PER_NEIGHBOUR, NEIGHBOURS) if per_cluster >= LEAST_SIZE else 1
    columns = by_feature(rows)
    points = _on_main_axes(vectors, SEARCH_DIMENSIONS)

    def nearest(block: slice) -> Array:
        cosines = dot(WORD_WEIGHT * rows[block], columns, n_texts)
        cosines += points[block] @ points.T
        return top(cosines, count)[0]

    found = np.concatenate(thread_map(nearest, blocks(n_texts, BLOCK_TEXTS), n_jobs)).ravel()
    indptr = np.arange(n_texts + 1) * count
    graph = sparse.csr_array((np.ones(len(found), np.float32), found, indptr), (n_texts, n_texts))
    return _on_main_axes(unit_vectors(graph @ vectors), DIMENSIONS)


def _on_main_axes(vectors: Array, n_axes: int) -> Array:
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -n_axes:]
    return unit_vectors(vectors @ axes)
