"""The default method: what many quick clusterings agree on. docs/methods.md walks through it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from textshoal.discovery.methods import agreement
from textshoal.discovery.methods.consensus.cluster_count import (
    MOST_AUTO_CLUSTERS,
    choose_count,
    count_fine_clusters,
    measure_cuts,
)
from textshoal.discovery.methods.consensus.neighbours import smooth_embeddings
from textshoal.discovery.methods.consensus.trust import embedding_weight
from textshoal.discovery.methods.consensus.word_vectors import find_diffuse, has_giants, is_broad, text_vectors
from textshoal.discovery.methods.dataset import Clustering, Dataset, memberships
from textshoal.discovery.methods.gsdmm.fit import quick_chains
from textshoal.discovery.methods.linear import shared_columns
from textshoal.discovery.methods.partition import SWEEPS, Partition, at_least
from textshoal.discovery.methods.polish import has_enough_to_polish, polish
from textshoal.discovery.methods.tree import EVEN_POWER, build_tree, cut_tree, profile_gram
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    join_columns,
    membership,
    row_norms,
    scale_rows,
    sum_by_label,
    unit_rows,
    with_dense_columns,
)
from textshoal.runtime.progress import Sweep, log, report_sweep
from textshoal.runtime.threads import in_background, thread_map

RUNS = 6  # chains and trees; more cost time and gain nothing
MEMBERSHIP_WEIGHT = 0.5  # beside the words' 1: enough to join texts that share no word, too little to overrule them
FINE_PER_CLUSTER = 2  # a theme may start in several pieces, but two themes in one piece cannot be parted
CRISP_POWER = 0.1  # at 0, stray small clusters never merge, and take the places of real themes
EMBEDDED_POWER = 0.85  # embeddings make related themes look alike, so sizes must count for more
CRISP_DISCOUNT = 0.5  # on embeddings, which blur stories that words tell apart
KMEANS_SHARE = 0.25  # k-means runs for each chain; with none, subjects that one word marks are lost
FEW_TEXTS = 1000  # with fewer, the chains have too few counts to go by, and k-means leads
DENSE_CELLS = 25_000_000  # features x clusters in one table, which bounds the memory
LEAST_DOUBT = 0.1  # on a few texts any chains agree, so k-means always gets some say
SCRAP_LENGTH = 0.5  # of a unit row, once its unshared features are gone


@dataclass(frozen=True)
class _View:
    """A view is the texts as one round sees them: their features joined with their places in earlier clusterings."""

    data: Dataset
    smoothed: Array | None
    words: Matrix
    rows: Matrix

    @classmethod
    def of(cls, data: Dataset, earlier: Matrix, smoothed: Array | None) -> "_View":
        words = unit_rows(join_columns(data.rows, MEMBERSHIP_WEIGHT * earlier))
        return cls(data, smoothed, words, _with_embeddings(words, smoothed))

    def tree(self, start: Array, n_fine: int, crispness: float, rng: np.random.Generator) -> tuple[Array, Array]:
        """Refine `start` into fine clusters, and return those and their merges."""
        weights = self.data.weights
        fine = at_least(start, n_fine, rng)
        n_fine = fine.max() + 1
        fine = Partition(self.rows, fine, n_fine, weights).refine(SWEEPS).labels
        vector_sums = None if self.smoothed is None else membership(fine, n_fine, weights).T @ self.smoothed
        sizes = np.bincount(fine, weights)
        gram = profile_gram(
            sum_by_label(self.words, fine, n_fine, weights), vector_sums, sizes, _embedding_share(self.data, crispness)
        )
        vague_power = EVEN_POWER if self.smoothed is None else EMBEDDED_POWER
        return fine, build_tree(gram, sizes, vague_power + (CRISP_POWER - vague_power) * crispness)

    def cut(self, start: Array, k: int, crispness: float, rng: np.random.Generator) -> Array:
        """Build a tree from `start`, and cut it into `k` clusters."""
        fine, merges = self.tree(start, k * FINE_PER_CLUSTER, crispness, rng)
        return cut_tree(merges, k)[fine]

    def settle(self, labels: Array, crispness: float, rng: np.random.Generator) -> tuple[Array, list[Sweep]]:
        """Let texts move between the clusters: by polishing if there are enough texts, and otherwise by k-means."""
        k = labels.max() + 1
        if has_enough_to_polish(self.data, k):
            return polish(self.data, labels, SWEEPS, rng, shrinkage=crispness)
        partition = Partition(self.rows, labels, k, self.data.weights).refine(SWEEPS)
        return partition.labels, partition.history


def find_consensus(data: Dataset, n_clusters: int | None, rng: np.random.Generator, n_jobs: int | None) -> Clustering:
    """Find exactly `n_clusters` clusters or, if that is None, as many as suit the texts."""
    chains: list[Array] = []
    if is_broad(data):
        with in_background(partial(text_vectors, data.counts), n_jobs) as vectors:
            chains = quick_chains(data.counts, n_clusters, rng.spawn(1), n_jobs)
            if has_giants(chains[0]):
                return find_diffuse(data, chains[0], vectors(), n_clusters, rng, n_jobs)
    chains += quick_chains(data.counts, n_clusters, rng.spawn(RUNS - len(chains)), n_jobs)
    data = for_fitting(data, n_clusters)
    smoothed = smoothed_vectors(data, chains, n_clusters or agreement.natural_count(chains), n_jobs)
    k, n_spare = n_clusters, 0
    if k is None:
        k, n_spare = _automatic_count(_View.of(data, memberships(chains), smoothed), chains, rng, n_jobs)
    crispness = agreement.crispness(chains, k)
    if smoothed is not None:
        smoothed = smoothed * _embedding_share(data, crispness)

    log.debug("Comparing ways to make %d clusters", k)
    view = _View.of(data, _first_round(data, chains, smoothed, k, crispness, rng, n_jobs), smoothed)
    rngs = rng.spawn(RUNS)
    cuts = thread_map(lambda run: view.cut(chains[run], k, crispness, rngs[run]), range(RUNS), n_jobs)
    data = replace(data, embedding_weight=embedding_weight(data, cuts[0]))
    view = replace(view, data=data)
    runs = thread_map(lambda run: view.settle(cuts[run], crispness, rngs[run])[0], range(RUNS), n_jobs)

    # Letting the runs vote once more makes two seeds agree better.
    view = _View.of(data, memberships(runs), smoothed)
    voted = Partition(view.rows, runs[agreement.most_typical(runs)], k, data.weights).refine(SWEEPS, by_gain=False)
    labels, history = view.settle(voted.labels, crispness, rng)
    for number, sweep in enumerate(history, 1):
        report_sweep("Refining", number, sweep)
    return Clustering(
        labels, runs, history, shrinkage=crispness, n_spare=n_spare, embedding_weight=data.embedding_weight
    )


def for_fitting(data: Dataset, n_clusters: int | None) -> Dataset:
    """Return the texts without the features that only one of them has."""
    most = DENSE_CELLS // max(FINE_PER_CLUSTER * (n_clusters or 0), MOST_AUTO_CLUSTERS)
    rows = shared_columns(data.rows, most, data.weights)
    # A text with only a scrap left is not stretched to full length, or that scrap would decide where it goes.
    return replace(data, rows=scale_rows(rows, 1 / np.maximum(row_norms(rows), SCRAP_LENGTH)))


def smoothed_vectors(data: Dataset, chains: list[Array], n_clusters: int, n_jobs: int | None) -> Array | None:
    if data.vectors is None:
        return None
    log.debug("Smoothing the embeddings")
    return smooth_embeddings(data.vectors, _View.of(data, memberships(chains), None).rows, n_clusters, n_jobs)


def _embedding_share(data: Dataset, crispness: float) -> float:
    return 1 - CRISP_DISCOUNT * crispness * min(len(data) / FEW_TEXTS, 1)  # on a few texts, any chains agree


def _with_embeddings(rows: Matrix, smoothed: Array | None) -> Matrix:
    return rows if smoothed is None else unit_rows(with_dense_columns(rows, smoothed))


def _first_round(
    data: Dataset,
    chains: list[Array],
    smoothed: Array | None,
    k: int,
    crispness: float,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Matrix:
    """Return memberships in the chains and in k-means runs, of which few texts and vague themes get most."""
    rows = _with_embeddings(data.rows, smoothed)
    doubt = max(1 - crispness, LEAST_DOUBT)
    per_chain = doubt * (KMEANS_SHARE + FEW_TEXTS / len(data))
    rngs = rng.spawn(round(RUNS * min(per_chain, RUNS)))
    means = thread_map(lambda rng: Partition.random(rows, k, rng, data.weights).refine(SWEEPS), rngs, n_jobs)
    best = sorted(means, key=lambda run: -run.objective)[: 2 * RUNS]  # more would only repeat their mistakes
    return memberships(chains + [run.labels for run in best])


def _automatic_count(view: _View, chains: list[Array], rng: np.random.Generator, n_jobs: int | None) -> tuple[int, int]:
    """Choose the number of clusters, from the cuts of a tree for each chain. Also say how many of them are spare."""
    data = view.data
    if len(data) <= 2:
        return len(data), 0
    log.debug("Choosing the number of clusters")
    n_fine = count_fine_clusters(data, chains)
    crispness = agreement.crispness(chains, agreement.natural_count(chains))

    def measure(task: tuple[Array, np.random.Generator]) -> Array:
        chain, own_rng = task
        fine, merges = view.tree(chain, n_fine, crispness, own_rng)
        return measure_cuts(data, view.rows, fine, merges, n_fine)

    measures = np.mean(thread_map(measure, zip(chains, rng.spawn(RUNS), strict=True), n_jobs), axis=0)
    count, is_clean = choose_count(data, chains, crispness, measures)
    most = data.most_clusters or len(data)
    if is_clean and count <= most:
        return count, 0
    count = min(count, most)
    n_spare = min(round(data.spare_clusters * count), len(data) - count)
    return count + n_spare, n_spare
