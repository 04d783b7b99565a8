"""The default method's route for corpora about everything, where chains put most texts in a few clusters.

Two texts on one subject seldom share a word there, so words get vectors from the company that they keep.
"""

import numpy as np

from textshoal.discovery.methods.consensus.cluster_count import breadth, working_count
from textshoal.discovery.methods.dataset import Clustering, Dataset
from textshoal.discovery.methods.linear import dense_by_feature, dot, shared_columns, tfidf
from textshoal.discovery.methods.polish import restore_lost
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    document_frequency,
    inverse,
    membership,
    row_norms,
    row_of_entries,
    step_for_at_most,
    sum_by_label,
    unit_vectors,
    with_data,
)
from textshoal.runtime.progress import Sweep, report_sweep
from textshoal.runtime.threads import blocks, thread_map

LEAST_BREADTH = 700  # feedback on one service stays below 500, and titles on any subject above 1,000
GIANTS = 4  # so many hold .6 of titles on any subject, or more; of news, which is as broad, .4 or less
MOST_WORDS = 20_000  # bounds the table of pairs
WORDS_PER_TEXT = 30  # longer texts are left out of the pairs, whose number grows with the square
SHIFT = 3  # a pair counts from so many times chance, as in word2vec's negative sampling (Levy and Goldberg, 2014)
DIMENSIONS = 64  # more gain nothing
SWEEPS = 12
BLOCK_TEXTS = 256  # are compared with the centres at a time
PARTS = 4  # a part of the texts, a different one each sweep, is enough to move the centres
MOST_VISITED = 20_000  # and so are this many
CLOSED_TIGHTNESS = 0.2  # such a seed is a theme by its words, and vectors would only bring it strays
LEAST_SEED = 20  # texts; a smaller cluster of a chain is tight by chance


def is_broad(data: Dataset) -> bool:
    """Tell whether these are short texts on very many subjects, with no embeddings."""
    if data.vectors is not None or data.counts.nnz > WORDS_PER_TEXT / 2 * len(data):
        return False
    # A few unrelated texts are broad too, but have too few shared words to learn from.
    return min(breadth(data.counts), int(np.sum(document_frequency(data.counts) > 1))) > LEAST_BREADTH


def has_giants(chain: Array) -> bool:
    """Tell whether a chain put most texts in a few clusters. Whether that is one or several depends on its seed."""
    return bool(np.sort(np.bincount(chain))[-GIANTS:].sum() > len(chain) / 2)


def text_vectors(counts: Matrix) -> tuple[Matrix, Array]:
    """Return the texts' TF-IDF rows, and the sums of their words' vectors by those weights."""
    rows = tfidf(shared_columns(counts, MOST_WORDS))
    return rows, dot(rows, dense_by_feature(word_vectors(rows)), DIMENSIONS)


def find_diffuse(
    data: Dataset,
    chain: Array,
    vectors: tuple[Matrix, Array],
    n_clusters: int | None,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Clustering:
    """Cluster the texts by k-means on their `text_vectors`, starting from the chain's tightest clusters."""
    k = n_clusters or min(working_count(data), data.most_clusters or len(data))
    rows, points = vectors
    has_words = np.flatnonzero(np.diff(rows.indptr))

    def run(rng: np.random.Generator) -> tuple[Array, list[Sweep]]:
        seeds = _seeds(rows, chain, k, rng)
        labels = seeds
        is_closed = _tightness(rows, seeds) > CLOSED_TIGHTNESS
        history = []
        movable = has_words[~np.append(is_closed, False)[seeds[has_words]]]
        n_parts = max(PARTS, step_for_at_most(MOST_VISITED, len(movable)))
        # A closed cluster's centre is zero, so only the first of them can win a text.
        rivals = np.union1d(np.flatnonzero(~is_closed), np.flatnonzero(is_closed)[:1])
        for number in range(1, SWEEPS + 1):
            centres = (unit_vectors(membership(labels, k).T @ points) * ~is_closed[:, None])[rivals]
            earlier = labels
            labels = labels.copy()
            visited = movable[number % n_parts :: n_parts] if number < SWEEPS else movable
            for block in blocks(len(visited), BLOCK_TEXTS):
                labels[visited[block]] = rivals[(points[visited[block]] @ centres.T).argmax(axis=1)]
            restore_lost(labels, seeds)
            history.append(Sweep(k, int(np.sum(labels != earlier))))
            report_sweep("Refining", number, history[-1])
        # Texts of rare words only are spread evenly over the loose clusters, so that they distort none.
        return np.where(labels < 0, np.resize(np.flatnonzero(~is_closed), len(labels)), labels), history

    (labels, history), (other, _) = thread_map(run, rng.spawn(2), n_jobs)
    # Unshrunk, a small clear theme would draw in texts by the stray words of its own.
    return Clustering(labels, [other], history, shrinkage=1, words_only=True)


def word_vectors(rows: Matrix) -> Array:
    """Make centred unit vectors from the main axes of the words' shifted positive pointwise mutual information."""
    from scipy.sparse.linalg import eigsh

    held = with_data(rows, np.ones(rows.nnz, np.float32))[np.diff(rows.indptr) <= WORDS_PER_TEXT]
    together = held.T.tocsr() @ held
    first = row_of_entries(together.indptr)
    diagonal = first == together.indices
    together.data[diagonal] = 0
    totals = np.maximum(together.sum(axis=1), 1)
    by_chance = totals[first] * totals[together.indices] / totals.sum()
    together.data = np.log(np.maximum(together.data / (SHIFT * by_chance), 1), dtype=np.float32)
    start = np.random.default_rng(0).standard_normal(len(totals), np.float32)
    # Where few words meet, equal eigenvalues would make ARPACK fail, or start again at random.
    together.data[diagonal] = 1e-3 * np.abs(start[first[diagonal]])
    together.eliminate_zeros()
    values, axes = eigsh(together, DIMENSIONS, which="LA", v0=start, tol=0.1)
    vectors = unit_vectors(axes * np.sqrt(np.abs(values)))
    totals = np.asarray(rows.sum(axis=0), np.float32)
    return vectors - totals @ vectors / totals.sum()


def _seeds(rows: Matrix, chain: Array, k: int, rng: np.random.Generator) -> Array:
    """Return the first labels.

    The chain's tightest clusters found up to a third of the clusters, so that a small clear theme is not missed.
    Random texts found the rest.
    """
    sizes = np.bincount(chain)
    tightness = _tightness(rows, chain)
    eligible = np.flatnonzero((sizes >= LEAST_SEED) & (sizes < len(chain) / k))
    tight = eligible[np.argsort(-tightness[eligible], kind="stable")[: k // 3]]
    numbers = np.full(len(sizes), -1)
    numbers[tight] = np.arange(len(tight))
    labels = numbers[chain]
    free = rng.permutation(np.flatnonzero(labels < 0))
    founders = free[np.argsort(np.diff(rows.indptr)[free] < 2, kind="stable")][: k - len(tight)]
    labels[founders] = np.arange(len(tight), k)
    return labels


def _tightness(rows: Matrix, labels: Array) -> Array:
    """Return the mean cosine between two texts of each cluster."""
    sizes = np.bincount(labels[labels >= 0])
    return (np.square(row_norms(sum_by_label(rows, labels, len(sizes)))) - sizes) * inverse(sizes * (sizes - 1.0))
