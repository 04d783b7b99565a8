"""The default method: what many quick clusterings agree on. docs/methods.md walks through it."""

from dataclasses import dataclass, replace

import numpy as np

from textshoal.common.arrays import (
    Array,
    Matrix,
    join_columns,
    membership,
    row_norms,
    scale_rows,
    sum_by_label,
    unit_rows,
)
from textshoal.common.progress import Sweep, log, report_sweep
from textshoal.common.threads import thread_map
from textshoal.methods import agreement
from textshoal.methods.cluster_count import candidate_counts, cut_merits
from textshoal.methods.diffuse import find_diffuse, is_diffuse
from textshoal.methods.linear import shared_columns
from textshoal.methods.mixture import quick_chains
from textshoal.methods.neighbours import smooth_embeddings
from textshoal.methods.partition import Partition, at_least
from textshoal.methods.soft import has_enough_to_polish, polish
from textshoal.methods.space import Outcome, Space, memberships
from textshoal.methods.tree import EVEN_POWER, build_tree, cut_tree, profile_gram

CHAINS = 8
RUNS = 6
COUNTING_TREES = 4
MEMBERSHIP_WEIGHT = 0.55
FINE_PER_CLUSTER = 2.5
MOST_AUTO_CLUSTERS = 500
CRISP_POWER = 0.1
EMBEDDED_POWER = 0.85
CRISP_SHRINKAGE = 0.8
KMEANS_WORK = 1e8  # multiplications in one sweep of all the k-means members
MOST_KMEANS = 48
DENSE_CELLS = 25_000_000  # features x clusters in one table


@dataclass(frozen=True)
class _View:
    """The texts as one round sees them: their features joined with their memberships in earlier clusterings."""

    space: Space
    smoothed: Array | None
    words: Matrix
    rows: Matrix

    @classmethod
    def of(cls, space: Space, earlier: Matrix, smoothed: Array | None) -> "_View":
        words = unit_rows(join_columns([space.rows, MEMBERSHIP_WEIGHT * earlier]))
        return cls(space, smoothed, words, _with_embeddings(words, smoothed))

    def tree(self, start: Array, n_fine: int, crispness: float, rng: np.random.Generator) -> tuple[Array, Array]:
        """Fine clusters refined from `start`, and their merges."""
        weights, fine = self.space.weights, at_least(start, n_fine, rng)
        n_fine = fine.max() + 1
        fine = Partition(self.rows, fine, n_fine, weights).refine(3).labels
        vector_sums = None if self.smoothed is None else membership(fine, n_fine, weights).T @ self.smoothed
        sizes = np.bincount(fine, weights)
        gram = profile_gram(sum_by_label(self.words, fine, n_fine, weights), vector_sums, sizes)
        vague_power = EVEN_POWER if self.smoothed is None else EMBEDDED_POWER
        return fine, build_tree(gram, sizes, vague_power + (CRISP_POWER - vague_power) * crispness)

    def cluster(self, start: Array, k: int, crispness: float, rng: np.random.Generator) -> Array:
        fine, merges = self.tree(start, int(np.ceil(k * FINE_PER_CLUSTER)), crispness, rng)
        return self.settle(cut_tree(merges, k)[fine], crispness, rng)[0]

    def settle(self, labels: Array, crispness: float, rng: np.random.Generator) -> tuple[Array, list[Sweep]]:
        k = labels.max() + 1
        partition = Partition(self.rows, labels, k, self.space.weights)
        if not has_enough_to_polish(self.space, k):
            return partition.refine(10, by_gain=crispness < 0.5).labels, partition.history
        labels = partition.refine(3, by_gain=False).labels
        return polish(self.space, labels, 5, rng, shrinkage=CRISP_SHRINKAGE * crispness)


def find_consensus(space: Space, n_clusters: int | None, rng: np.random.Generator, n_jobs: int | None) -> Outcome:
    """Exactly `n_clusters` clusters, or as many as suit the texts."""
    chains = quick_chains(space.counts, n_clusters, rng.spawn(2), n_jobs)
    if is_diffuse(space, chains):
        return find_diffuse(space, chains, n_clusters, rng, n_jobs)
    chains += quick_chains(space.counts, n_clusters, rng.spawn(CHAINS - 2), n_jobs)
    space = for_fitting(space, n_clusters)
    smoothed = smoothed_vectors(space, chains, n_clusters or agreement.natural_count(chains), n_jobs)
    k = n_clusters or _choose_count(_View.of(space, memberships(chains), smoothed), chains, rng, n_jobs)
    crispness = agreement.crispness(chains, k)

    log.debug("Comparing ways to make %d clusters", k)
    view = _View.of(space, _first_round(space, chains, smoothed, k, crispness, rng, n_jobs), smoothed)
    tasks = zip(chains, rng.spawn(RUNS), strict=False)
    runs = thread_map(lambda task: view.cluster(task[0], k, crispness, task[1]), tasks, n_jobs)

    view = _View.of(space, memberships(runs), smoothed)
    labels, history = view.settle(runs[agreement.most_typical(runs)], crispness, rng)
    for number, sweep in enumerate(history, 1):
        report_sweep("Refining", number, sweep)
    return Outcome(labels, runs, history, shrinkage=CRISP_SHRINKAGE * crispness)


def for_fitting(space: Space, n_clusters: int | None) -> Space:
    """The texts without the features that only one of them has."""
    most = DENSE_CELLS // max(int(FINE_PER_CLUSTER * (n_clusters or 0)), MOST_AUTO_CLUSTERS)
    rows = shared_columns(space.rows, most)
    # A text with only a scrap left is not stretched to full length, or that scrap would decide where it goes.
    return replace(space, rows=scale_rows(rows, 1 / np.maximum(row_norms(rows), 0.5)))


def smoothed_vectors(space: Space, chains: list[Array], n_clusters: int, n_jobs: int | None) -> Array | None:
    if space.vectors is None:
        return None
    log.debug("Smoothing the embeddings")
    return smooth_embeddings(space.vectors, _View.of(space, memberships(chains), None).rows, n_clusters, n_jobs)


def _with_embeddings(rows: Matrix, smoothed: Array | None) -> Matrix:
    return rows if smoothed is None else unit_rows(join_columns([rows, smoothed]))


def _first_round(
    space: Space,
    chains: list[Array],
    smoothed: Array | None,
    k: int,
    crispness: float,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Matrix:
    """Memberships in the chains and in k-means runs, which count for most on small corpora with vague themes."""
    rows = _with_embeddings(space.rows, smoothed)
    n_tries = 2 * int(np.clip(KMEANS_WORK / (rows.nnz * (k + 16) + 1) / 2, 1, MOST_KMEANS / 2))

    def attempt(rng: np.random.Generator) -> tuple[float, Array]:
        partition = Partition.random(rows, k, rng, space.weights).refine(8)
        return partition.objective, partition.labels

    tries = thread_map(attempt, rng.spawn(n_tries), n_jobs)
    if n_tries == MOST_KMEANS:  # with so many, the poorer ones would only repeat their mistakes
        tries = sorted(tries, key=lambda one: -one[0])[: n_tries // 4]
    means, n_means = [labels for _, labels in tries], len(tries)
    share = 1.1 * (1 - 0.9 * crispness) * n_tries / (n_tries + CHAINS)
    return memberships(chains + means, np.repeat([(1 - share) / CHAINS, share / n_means], [CHAINS, n_means]))


def _choose_count(view: _View, chains: list[Array], rng: np.random.Generator, n_jobs: int | None) -> int:
    n_texts, natural = len(view.space), agreement.natural_count(chains)
    if n_texts <= 2:
        return n_texts
    log.debug("Choosing the number of clusters")
    n_fine = min(max(3 * natural, int(np.sqrt(n_texts))), max(n_texts // 2, 2), MOST_AUTO_CLUSTERS)
    counts = candidate_counts(min(n_fine, int(2.5 * np.sqrt(n_texts))))
    crispness = agreement.crispness(chains, natural)

    def score(task: tuple[Array, np.random.Generator]) -> Array:
        return cut_merits(view.rows, view.space.rows, *view.tree(task[0], n_fine, crispness, task[1]), counts)

    merits = thread_map(score, zip(chains, rng.spawn(COUNTING_TREES), strict=False), n_jobs)
    # Given enough texts, polishing tells apart some vague themes that the tree still lumps together.
    allowance = 1 + 0.15 * (1 - crispness) * (n_texts > 2500)
    return int(counts[np.argmax(np.mean(merits, axis=0))] * allowance)
