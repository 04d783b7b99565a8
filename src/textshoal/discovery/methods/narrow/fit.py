"""The narrow-domain paper's k-means, whose k grows, and the consensus of many of its runs."""

import numpy as np

from textshoal.discovery.methods.dataset import Clustering, Dataset, SelectedTerms, memberships
from textshoal.discovery.methods.narrow.method import SelectionSettings
from textshoal.discovery.methods.narrow.term_selection import select_terms
from textshoal.discovery.methods.partition import best_of_restarts
from textshoal.runtime.arrays import Array, compact, join_columns, unit_rows
from textshoal.runtime.progress import Sweep

THRESHOLD_RANGE = 3
OUTLYING_SHARE = 7 / 48
MOST_STEPS = 100
RUNS = 120
RESTARTS = 8
SWEEPS = 20
OTHER_WORDS_WEIGHT = 0.1
FEW_TEXTS = 200  # beyond this, a third of the runs and half the restarts do as well
CONSENSUSES = 4  # of a quarter of the runs each, to show how stable the result is


def find_narrow(
    data: Dataset, n_clusters: int | None, settings: SelectionSettings, rng: np.random.Generator, n_jobs: int | None
) -> Clustering:
    """Select terms, cluster the texts by them many times, and return what the runs agree on."""
    assert data.words is not None
    selection = select_terms(data.words, settings, rng)
    vectors = (data.counts[:, selection.terms].toarray() > 0).astype(np.float64)
    n_runs, n_restarts = (RUNS, RESTARTS) if len(data) <= FEW_TEXTS else (RUNS // 3, RESTARTS // 2)
    runs = [grow_clusters(vectors, n_clusters, None, rng)[0] for _ in range(n_runs)]
    k = n_clusters or int(np.median([run.max() + 1 for run in runs]))

    def agree(members: list[Array], n_tries: int) -> tuple[Array, list[Sweep]]:
        # The other words count a little, to place the texts that the selected terms cannot tell apart.
        rows = unit_rows(join_columns(memberships(members), OTHER_WORDS_WEIGHT * data.rows))
        best = best_of_restarts(rows, k, rng.spawn(n_tries), SWEEPS, n_jobs)
        return best.labels, best.history

    labels, history = agree(runs, n_restarts)
    others = [agree(runs[part::CONSENSUSES], n_restarts // 2)[0] for part in range(CONSENSUSES)]
    used = {"J": selection.j, "a": selection.a, "b": selection.b}
    return Clustering(
        labels, others, history, selected=SelectedTerms([data.words.forms[at] for at in selection.terms], used)
    )


def choose_threshold(distances: Array) -> float:
    """Choose the lowest λ within 3 of the largest distance that leaves at most 7 texts in 48 beyond it."""
    options = distances.max() - np.arange(THRESHOLD_RANGE, 0, -1)
    fitting = [limit for limit in options if limit > 0 and np.mean(distances > limit) <= OUTLYING_SHARE]
    return float(fitting[0] if fitting else max(options[-1], distances.max() / 2))


def grow_clusters(
    vectors: Array, n_clusters: int | None, threshold: float | None, rng: np.random.Generator
) -> tuple[Array, Array, float]:
    """Run the growing k-means once, and return the labels, the centres and λ.

    Seeds are added at the farthest text while it lies beyond λ or, with `n_clusters`, until there are that many.
    The run must end, because it takes a bounded number of k-means steps and adds at most one seed for each text.
    """
    if threshold is None:
        threshold = choose_threshold(squared_distances(vectors, vectors[[rng.integers(len(vectors))]]).ravel())
    centres = vectors[[rng.integers(len(vectors))]]
    seeds_left = len(vectors)
    labels = np.zeros(len(vectors), np.int32)
    for _ in range(MOST_STEPS):
        distances = squared_distances(vectors, centres)
        found = distances.argmin(axis=1)
        nearest = distances[np.arange(len(found)), found]
        while seeds_left and _needs_seed(nearest.max(), len(centres), n_clusters, threshold):
            centres = np.vstack([centres, vectors[nearest.argmax()]])
            seeds_left -= 1
            to_seed = squared_distances(vectors, centres[-1:]).ravel()
            found = np.where(to_seed < nearest, len(centres) - 1, found)
            nearest = np.minimum(nearest, to_seed)
        labels = compact(found)
        earlier = centres
        members = np.eye(labels.max() + 1)[labels].T
        centres = members @ vectors / np.bincount(labels)[:, None]
        if np.array_equal(centres, earlier):
            break
    return labels, centres, threshold


def _needs_seed(farthest: float, n_centres: int, n_clusters: int | None, threshold: float) -> bool:
    """Tell whether the text that is farthest from any centre should found a cluster."""
    if n_clusters is None:
        return farthest > threshold + 1e-9
    return n_centres < n_clusters and farthest > 1e-9


def squared_distances(vectors: Array, centres: Array) -> Array:
    """Return the squared Euclidean distance from each binary vector to each centre."""
    return vectors @ (1 - 2 * centres.T) + np.square(centres).sum(axis=1)
