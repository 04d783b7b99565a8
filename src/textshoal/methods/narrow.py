"""The narrow-domain paper's k-means, whose k grows, and the consensus of many of its runs."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

from textshoal.common.arrays import Array, compact, join_columns, unit_rows
from textshoal.common.progress import Sweep
from textshoal.methods.partition import best_of_restarts
from textshoal.methods.space import Outcome, Space, memberships
from textshoal.methods.term_selection import SelectionSettings, select_terms
from textshoal.methods.validation import MatrixEstimator, check_cluster_count, generator
from textshoal.text.tokens import Tokens

THRESHOLD_RANGE = 3
OUTLYING_SHARE = 7 / 48
MOST_STEPS = 100
RUNS = 120
RESTARTS = 8
FEW_TEXTS = 200  # beyond this, a third of the runs and half the restarts do as well
CONSENSUSES = 4  # of a quarter of the runs each, to show how stable the result is


def find_narrow(
    space: Space,
    words: Tokens,
    n_clusters: int | None,
    settings: SelectionSettings,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Outcome:
    """`words` holds the content words of the texts of `space`, in order."""
    selection = select_terms(words, settings, rng)
    vectors = (space.counts[:, selection.terms].toarray() > 0).astype(np.float64)
    n_runs, n_restarts = (RUNS, RESTARTS) if len(space) <= FEW_TEXTS else (RUNS // 3, RESTARTS // 2)
    runs = [grow_clusters(vectors, n_clusters, None, rng)[0] for _ in range(n_runs)]
    k = n_clusters or int(np.median([run.max() + 1 for run in runs]))

    def agree(members: list[Array], n_tries: int) -> tuple[Array, list[Sweep]]:
        # The other words count a little, to place the texts that the selected terms cannot tell apart.
        rows = unit_rows(join_columns([memberships(members), 0.1 * space.rows]))
        best = best_of_restarts(rows, k, rng.spawn(n_tries), 20, n_jobs)
        return best.labels, best.history

    labels, history = agree(runs, n_restarts)
    others = [agree(runs[part::CONSENSUSES], n_restarts // 2)[0] for part in range(CONSENSUSES)]
    findings = {
        "selected_terms": [words.forms[term] for term in selection.terms],
        "selection": {"J": selection.j, "a": selection.a, "b": selection.b},
    }
    return Outcome(labels, others, history, findings=findings)


def choose_threshold(distances: Array) -> float:
    """The lowest λ within 3 of the largest distance that leaves at most 7 texts in 48 beyond it."""
    options = distances.max() - np.arange(THRESHOLD_RANGE, 0, -1)
    fitting = [limit for limit in options if limit > 0 and np.mean(distances > limit) <= OUTLYING_SHARE]
    return float(fitting[0] if fitting else max(options[-1], distances.max() / 2))


def grow_clusters(
    vectors: Array, n_clusters: int | None, threshold: float | None, rng: np.random.Generator
) -> tuple[Array, Array, float]:
    """One run: the labels, the centres and λ.

    Seeds are added at the farthest text while it lies beyond λ or, with `n_clusters`, until there are that many.
    The run must end, because it takes a bounded number of k-means steps and adds at most one seed for each text.
    """
    if threshold is None:
        threshold = choose_threshold(_distances(vectors, vectors[[rng.integers(len(vectors))]]).ravel())
    centres, seeds_left = vectors[[rng.integers(len(vectors))]], len(vectors)
    labels = np.zeros(len(vectors), np.int32)
    for _ in range(MOST_STEPS):
        distances = _distances(vectors, centres)
        found = distances.argmin(axis=1)
        nearest = distances[np.arange(len(found)), found]
        while seeds_left and (
            nearest.max() > threshold + 1e-9
            if n_clusters is None
            else len(centres) < n_clusters and nearest.max() > 1e-9
        ):
            centres, seeds_left = np.vstack([centres, vectors[nearest.argmax()]]), seeds_left - 1
            to_seed = _distances(vectors, centres[-1:]).ravel()
            found, nearest = np.where(to_seed < nearest, len(centres) - 1, found), np.minimum(nearest, to_seed)
        labels, earlier = compact(found), centres
        members = np.eye(labels.max() + 1)[labels].T
        centres = members @ vectors / np.bincount(labels)[:, None]
        if np.array_equal(centres, earlier):
            break
    return labels, centres, threshold


def _distances(vectors: Array, centres: Array) -> Array:
    """Squared Euclidean distances from binary vectors."""
    return vectors @ (1 - 2 * centres.T) + np.square(centres).sum(axis=1)


class ThresholdKMeans(ClusterMixin, MatrixEstimator):
    """k-means on binary vectors that founds a cluster whenever a row lies farther than λ from every centre.

    Any value above 0 counts as 1, and distances are squared Euclidean. `threshold` is λ, chosen by the paper's rule
    if None. With `n_clusters`, seeds are added at the farthest row until there are that many, or no distinct row is
    left. This is one random run; `TextClusterer(method="narrow")` takes the consensus of many.

    Fitted: `labels_`, `cluster_centers_`, `n_clusters_`, `threshold_`.
    """

    def __init__(self, n_clusters: int | None = None, threshold: float | None = None, random_state: Any = 0) -> None:
        self.n_clusters = n_clusters
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        vectors = (self._rows(X, fitting=True).toarray() > 0).astype(np.float64)
        n_clusters = check_cluster_count(self.n_clusters, len(vectors))
        run = grow_clusters(vectors, n_clusters, self.threshold, generator(self.random_state))
        self.labels_, self.cluster_centers_, self.threshold_ = run
        self.n_clusters_ = len(self.cluster_centers_)
        return self

    def predict(self, X: Any) -> Array:
        vectors = (self._rows(X, fitting=False).toarray() > 0).astype(np.float64)
        return _distances(vectors, self.cluster_centers_).argmin(axis=1).astype(np.int32)
