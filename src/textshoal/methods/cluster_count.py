"""Choosing where to cut a merge tree, without labels."""

import numpy as np

from textshoal.common.arrays import Array, Matrix, membership, row_norms, sum_by_label
from textshoal.methods.linear import dot_rows
from textshoal.methods.tree import cut_tree, gram_matrix

JUDGES = 3000  # texts that score each cut
TINY_CLUSTER_PENALTY = 5.0


def candidate_counts(most: int, least: int = 2) -> Array:
    """From `least` up to `most`, in steps of about 5%."""
    most = max(most, least)
    return np.unique(np.round(np.geomspace(least, most, 1 + int(20 * np.log(most / least)))).astype(int))


def best_count(counts: Array, silhouettes: Array, n_texts: int) -> int:
    """The count with the best silhouette, marked down as clusters shrink, because a few texts always look alike."""
    return int(counts[np.argmax(np.log(np.maximum(silhouettes, 1e-4)) - TINY_CLUSTER_PENALTY * counts / n_texts)])


def cut_silhouettes(rows: Matrix, fine: Array, merges: Array, counts: Array) -> Array:
    """For each cut, the mean of (a - b) / (1 - min(a, b)) over texts.

    a is a text's cosine with the rest of its cluster, and b its cosine with the nearest other cluster.
    """
    sums = sum_by_label(rows, fine, len(merges) + 1)
    judges = np.unique(np.linspace(0, len(fine) - 1, JUDGES).astype(int))
    dots, gram = np.ascontiguousarray(dot_rows(rows[judges], sums).T), gram_matrix(sums)
    squares, texts = np.square(row_norms(rows[judges])), np.arange(len(judges))
    silhouettes = np.empty(len(counts))
    for cut, count in enumerate(counts):
        owner = cut_tree(merges, count)
        join = membership(owner, count).T.tocsr()
        labels, cut_dots, lengths = owner[fine[judges]], join @ dots, np.diagonal(join @ (join @ gram).T)
        with_self = cut_dots[labels, texts]
        own = (with_self - squares) / np.sqrt(np.maximum(lengths[labels] - 2 * with_self + squares, 1e-3))
        cut_dots /= np.sqrt(np.maximum(lengths, 1e-9), dtype=np.float32)[:, None]
        cut_dots[labels, texts] = -1
        other = cut_dots.max(axis=0)
        silhouettes[cut] = np.mean((own - other) / np.maximum(1 - np.minimum(own, other), 1e-6))
    return silhouettes
