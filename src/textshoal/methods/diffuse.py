"""The default method's route for large corpora about everything, where chains put most texts in one cluster.

Two texts on one subject seldom share a word there, so words get vectors from the company that they keep.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import qr

from textshoal.common.arrays import (
    Array,
    Matrix,
    document_frequency,
    inverse,
    membership,
    row_norms,
    row_of_entries,
    scale_columns,
    sum_by_label,
    unit_rows,
    unit_vectors,
    with_data,
)
from textshoal.common.progress import Sweep, log, report_sweep
from textshoal.common.threads import blocks, thread_map
from textshoal.methods.agreement import shared_information
from textshoal.methods.linear import damped, dense_by_feature, dot, inverse_document_frequency, root_centroids
from textshoal.methods.soft import restore_lost
from textshoal.methods.space import Outcome, Space

LEAST_TEXTS = 30_000
GIANT_SHARE = 0.25
POOR_AGREEMENT = 0.55
DIMENSIONS = 96
MOST_WORDS = 20_000
LEAST_TEXTS_PER_WORD = 4
WORDS_PER_TEXT = 30  # longer texts are left out of the pairs, whose number grows with the square
SWEEPS = 10
PARTS = 4
OWN_WORDS_WEIGHT = 3.0
LEAST_SEED = 20


def is_diffuse(space: Space, chains: list[Array]) -> bool:
    if len(space) < LEAST_TEXTS or space.vectors is not None or space.counts.nnz > WORDS_PER_TEXT / 2 * len(space):
        return False
    has_giant = any(np.bincount(labels).max() > GIANT_SHARE * len(space) for labels in chains)
    return has_giant and shared_information(chains[0], chains[1]) < POOR_AGREEMENT


@dataclass(frozen=True)
class WordTable:
    """Scores a text as the sum of its words' rows in a dense (words, clusters) table."""

    columns: Array
    idf: Array
    table: Array
    rounds: int = 1

    def rows(self, counts: Matrix) -> Matrix:
        return unit_rows(scale_columns(damped(counts[:, self.columns]), self.idf))

    def best(self, rows: Matrix) -> Array:
        table, k = dense_by_feature(self.table), self.table.shape[1]
        found = [dot(rows[block], table, k).argmax(axis=1) for block in blocks(rows.shape[0], 2048)]
        return np.where(np.diff(rows.indptr) > 0, np.concatenate(found), -1).astype(np.int32)

    def label(self, counts: Matrix, earlier: Array | None, rng: np.random.Generator) -> Array:
        return self.best(self.rows(counts))

    def after_round(self, word_counts: Matrix, sizes: Array) -> "WordTable":
        return self


def find_diffuse(
    space: Space, chains: list[Array], n_clusters: int | None, rng: np.random.Generator, n_jobs: int | None
) -> Outcome:
    k = n_clusters or round(np.sqrt(len(space)) / 2)  # such a corpus has no natural number of clusters
    frequency = document_frequency(space.counts)
    common = np.argsort(-frequency, kind="stable")[: min(MOST_WORDS, np.sum(frequency >= LEAST_TEXTS_PER_WORD))]
    columns = np.sort(common)
    blank = WordTable(columns, inverse_document_frequency(frequency[columns], len(space)), np.empty((0, k)))
    rows = blank.rows(space.counts)
    log.debug("Learning word vectors")
    vectors = word_vectors(rows, rng, n_jobs)
    points, has_words = dot(rows, dense_by_feature(vectors), vectors.shape[1]), np.diff(rows.indptr) > 0

    def run(task: tuple[Array, np.random.Generator]) -> tuple[Array, WordTable, list[Sweep]]:
        seeds = labels = _seeds(rows, task[0], k, task[1])
        history = []
        for number in range(1, SWEEPS + 1):
            centres = unit_vectors(membership(labels, k).T @ points)
            earlier, labels = labels, labels.copy()
            if number < SWEEPS:  # a part of the texts, a different one each time, is enough to move the centres
                visited = np.flatnonzero(has_words)[number % PARTS :: PARTS]
                for block in blocks(len(visited), 1024):
                    labels[visited[block]] = (points[visited[block]] @ centres.T).argmax(axis=1)
            else:  # any earlier, and texts would cling to the clusters that hold their own words
                own_words = root_centroids(sum_by_label(rows, earlier, k)).T.toarray()
                teacher = replace(blank, table=vectors @ centres.T + OWN_WORDS_WEIGHT * own_words)
                labels = teacher.best(rows)
            history.append(Sweep(k, int(np.sum(restore_lost(labels, seeds) != earlier))))
            report_sweep("Refining", number, history[-1])
        # Texts of rare words only are spread evenly, so that they distort no cluster.
        return np.where(labels < 0, np.arange(len(labels)) % k, labels), teacher, history

    (labels, teacher, history), (other, _, _) = thread_map(run, zip(chains, rng.spawn(2), strict=True), n_jobs)
    return Outcome(labels, [other], history, words_only=True, teacher=teacher)


def word_vectors(rows: Matrix, rng: np.random.Generator, n_jobs: int | None) -> Array:
    """Centred unit vectors from the main axes of the words' positive pointwise mutual information."""
    held = with_data(rows, np.ones(rows.nnz, np.float32))[np.diff(rows.indptr) <= WORDS_PER_TEXT]
    together = held.T.tocsr() @ held
    first = row_of_entries(together.indptr)
    together.data[first == together.indices] = 0
    totals = np.maximum(together.sum(axis=1), 1)
    context = totals**0.75 / np.sum(totals**0.75)
    together.data = np.log(np.maximum(together.data / (totals[first] * context[together.indices]), 1), dtype=np.float32)
    together.eliminate_zeros()
    transposed = together.T.tocsr()

    def times(matrix: Matrix, dense: Array) -> Array:
        right, width = dense_by_feature(dense), dense.shape[1]
        return np.vstack(thread_map(lambda part: dot(matrix[part], right, width), blocks(len(dense), 2048), n_jobs))

    basis = rng.standard_normal((len(totals), min(DIMENSIONS + 16, len(totals))), np.float32)
    for _ in range(3):  # subspace iteration
        basis = qr(times(together, times(transposed, basis)), mode="economic", check_finite=False)[0]
    projected = times(transposed, basis).astype(np.float64)
    squares, axes = np.linalg.eigh(projected.T @ projected)
    vectors = unit_vectors(basis @ (axes * np.maximum(squares, 0) ** 0.25)[:, -DIMENSIONS:])
    mass = np.asarray(rows.sum(axis=0), np.float32)
    return vectors - mass @ vectors / mass.sum()


def _seeds(rows: Matrix, chain: Array, k: int, rng: np.random.Generator) -> Array:
    """The chain's tightest clusters found up to a third of the clusters, so that a small clear theme is not missed.

    Random texts found the rest.
    """
    sizes = np.bincount(chain)
    tightness = (np.square(row_norms(sum_by_label(rows, chain, len(sizes)))) - sizes) * inverse(sizes * (sizes - 1.0))
    eligible = np.flatnonzero((sizes >= LEAST_SEED) & (sizes < len(chain) / k))
    tight = eligible[np.argsort(-tightness[eligible], kind="stable")[: k // 3]]
    numbers = np.full(len(sizes), -1)
    numbers[tight] = np.arange(len(tight))
    labels = numbers[chain]
    free = rng.permutation(np.flatnonzero(labels < 0))
    founders = free[np.argsort(np.diff(rows.indptr)[free] < 2, kind="stable")][: k - len(tight)]
    labels[founders] = np.arange(len(tight), k)
    return labels
