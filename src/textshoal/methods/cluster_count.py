"""Choosing where to cut a merge tree, without labels."""

import numpy as np

from textshoal.common.arrays import Array, Matrix, row_norms, sum_by_label
from textshoal.methods.linear import dot_rows
from textshoal.methods.tree import gram_matrix

JUDGES = 3000  # texts that score each cut
TINY_CLUSTER_PENALTY = 3.0
OVERLAP_PENALTY = 0.45
LEAST_OVERLAP = 0.02
SMALL_CORPUS = (1000, 2500)  # texts; between these, its penalty fades out


def candidate_counts(most: int) -> Array:
    """From 2 up to `most`, in steps of about 5%."""
    most = max(most, 2)
    return np.unique(np.round(np.geomspace(2, most, 1 + int(20 * np.log(most / 2)))).astype(int))


def cut_merits(joined: Matrix, words: Matrix, fine: Array, merges: Array, counts: Array) -> Array:
    """How good each cut is, as a logarithm: mostly its silhouette in the `joined` space, and its cohesion in `words`.

    Finer cuts always look tighter, and a few texts always look alike, so both are marked down.
    """
    own, other = _similarities(joined, fine, merges, counts)
    silhouette = np.mean((own - other) / np.maximum(1 - np.minimum(own, other), 1e-6), axis=1)
    cohesion, overlap = (side.mean(axis=1) for side in _similarities(words, fine, merges, counts))
    merits = np.log(np.maximum(silhouette, 1e-4)) + 0.5 * np.log(np.maximum(cohesion, 1e-4))
    merits -= np.interp(len(fine), SMALL_CORPUS, [1, 0]) * _small_corpus_penalty(cohesion, overlap, counts, len(fine))
    return merits - 0.1 * np.log(counts) - TINY_CLUSTER_PENALTY * counts / len(fine)


def _small_corpus_penalty(cohesion: Array, overlap: Array, counts: Array, n_texts: int) -> Array:
    """Few texts say little, so neither two clusters nor very many are believed unless the words divide cleanly.

    The chains also mistake ways of phrasing for themes there, so a cut pays for neighbours that share words.
    """
    doubt = (1 - np.clip(np.max(cohesion - overlap), 0, 1)) ** 5
    too_few, too_many = 4.5 / counts, 0.45 * np.log(counts) + 10 * counts / n_texts
    return doubt * (too_few + too_many) + OVERLAP_PENALTY * np.log(np.maximum(overlap, 0) + LEAST_OVERLAP)


def _similarities(rows: Matrix, fine: Array, merges: Array, counts: Array) -> tuple[Array, Array]:
    """(cuts, texts) twice: each text's cosine with the rest of its cluster, and with the nearest other cluster."""
    sums = sum_by_label(rows, fine, len(merges) + 1)
    judges = np.unique(np.linspace(0, len(fine) - 1, JUDGES).astype(int))
    dots, gram = np.ascontiguousarray(dot_rows(rows[judges], sums).T), gram_matrix(sums)
    squares, texts = np.square(row_norms(rows[judges])), np.arange(len(judges))
    own, other = np.empty((2, len(counts), len(judges)))
    owner, done = np.arange(len(gram)), 0
    for cut in reversed(range(len(counts))):
        steps = max(len(gram) - counts[cut], 0)
        for kept, absorbed in merges[done:steps].tolist():
            dots[kept] += dots[absorbed]
            gram[kept] += gram[absorbed]
            gram[:, kept] += gram[:, absorbed]
            owner[owner == absorbed] = kept
        done, (alive, labels) = steps, np.unique(owner, return_inverse=True)
        labels, cut_dots, lengths = labels[fine[judges]], dots[alive], np.diagonal(gram)[alive]
        with_self = cut_dots[labels, texts]
        own[cut] = (with_self - squares) / np.sqrt(np.maximum(lengths[labels] - 2 * with_self + squares, 1e-3))
        cut_dots /= np.sqrt(np.maximum(lengths, 1e-9), dtype=np.float32)[:, None]
        cut_dots[labels, texts] = -1
        other[cut] = cut_dots.max(axis=0)
    return own, other
