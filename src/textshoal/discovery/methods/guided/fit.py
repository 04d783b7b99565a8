"""Clustering led by a few labels.

There are two ways to follow them. Where the labels name the corpus's own themes, they seed clusters that the
unlabelled texts then shape. Where they cut across the themes, that would lead the clusters astray, and a linear model
of the labelled texts alone does better. Cross-validation on the given labels chooses.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge

from textshoal.discovery.methods.consensus.fit import (
    MEMBERSHIP_WEIGHT,
    RUNS,
    find_consensus,
    for_fitting,
    smoothed_vectors,
)
from textshoal.discovery.methods.dataset import Clustering, Dataset, memberships
from textshoal.discovery.methods.gsdmm.fit import quick_chains
from textshoal.discovery.methods.guided.weighting import Deviations, stratified_folds
from textshoal.discovery.methods.linear import dense_by_feature, dot, dot_rows
from textshoal.discovery.methods.partition import Partition
from textshoal.discovery.methods.polish import polish
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    document_frequency,
    join_columns,
    scale_columns,
    step_for_at_most,
    sum_by_label,
    unit_rows,
    with_dense_columns,
)
from textshoal.runtime.progress import Sweep, log
from textshoal.runtime.threads import thread_map

FOLDS = 3
SHRINKAGE = 4.0  # labelled texts that must hold a word before its statistics are half trusted
SEEDED_EMPHASIS = 0.25  # the exponent of ICSD / ACSD when the labels only seed
LABELLED_SHARE = 0.3  # the labelled texts together weigh at least this much, beside the others' 1
RIDGE_EMBEDDING_SCALE = 1.5  # beside the words' 1, among the ridge regression's features
KMEANS_SWEEPS = 6
POLISH_SWEEPS = 4
LEAST_POLISHED_SIZE = 20  # of the mean cluster
RIDGE = 0.5
MOST_RIDGE_TEXTS = 20_000


def emphasis(rows: Matrix, codes: Array) -> Array:
    """Return each feature's shrunk ICSD / ACSD: 1 for a typical feature, and more where it tells the classes apart."""
    evidence = document_frequency(rows[codes >= 0])
    deviations = Deviations.of(rows, codes).shrunk(np.ones(len(evidence)), evidence, SHRINKAGE)
    ratios = deviations.icsd / deviations.acsd
    return ratios / np.median(ratios)


@dataclass(frozen=True)
class _Seeder:
    data: Dataset
    agreed: Matrix
    smoothed: Array | None

    def run(self, codes: Array, extras: Array, rng: np.random.Generator) -> tuple[Array, list[Sweep]]:
        """Grow clusters from the labelled texts, which stay where they are.

        `extras` starts the unnamed clusters, and is -1 elsewhere.
        """
        free = np.flatnonzero(codes < 0)
        start = np.where(codes >= 0, codes, extras)
        rows = unit_rows(scale_columns(self.data.rows, emphasis(self.data.rows, codes) ** SEEDED_EMPHASIS))
        boost = max(1, LABELLED_SHARE * len(free) / (len(codes) - len(free)))
        data = replace(self.data, rows=rows, weights=self.data.weights * np.where(codes >= 0, boost, 1))
        joined = unit_rows(join_columns(rows, MEMBERSHIP_WEIGHT * self.agreed))
        if self.smoothed is not None:
            joined = unit_rows(with_dense_columns(joined, self.smoothed))
        k = start.max() + 1
        nearest = dot_rows(joined, unit_rows(sum_by_label(joined, start, k))).argmax(axis=1)
        partition = Partition(joined, np.where(start >= 0, start, nearest), k, data.weights)
        labels = partition.refine(KMEANS_SWEEPS, by_gain=False, visit=free).labels
        if len(data) < LEAST_POLISHED_SIZE * k:
            return labels, partition.history
        return polish(data, labels, POLISH_SWEEPS, rng, movable=free)


def find_guided(
    data: Dataset, n_clusters: int | None, _: Any, rng: np.random.Generator, n_jobs: int | None
) -> Clustering:
    """Cluster the texts so that cluster i is class i. Any later clusters are themes that the labels do not cover."""
    codes = data.codes
    n_clusters = n_clusters or codes.max() + 1
    chains = quick_chains(data.counts, n_clusters, rng.spawn(RUNS), n_jobs)
    compact = for_fitting(data, n_clusters)
    seeder = _Seeder(compact, memberships(chains), smoothed_vectors(compact, chains, n_clusters, n_jobs))
    extras = _unnamed_themes(data, codes, n_clusters, rng, n_jobs)

    log.debug("Checking the labels against each other")
    folds = stratified_folds(codes, FOLDS, rng)
    folds[np.unique(codes, return_index=True)[1]] = -1  # every class keeps an example in every fold
    trials = [np.where(folds == fold, -1, codes) for fold in range(FOLDS)]
    tasks = zip([codes, *trials], rng.spawn(FOLDS + 1), strict=True)
    (labels, history), *others = thread_map(lambda task: seeder.run(task[0], extras, task[1]), tasks, n_jobs)
    seeded = [run for run, _ in others]
    factors = emphasis(data.rows, codes)
    if extras.max() < 0:
        linear = thread_map(lambda trial: _linear_model(data, trial)[0], trials, n_jobs)
        if _is_clearly_better(linear, seeded, codes, folds):
            labels, coefficients = _linear_model(data, codes)
            return Clustering(labels, linear, [], emphasis=factors, coefficients=coefficients)
    return Clustering(labels, seeded, history, emphasis=factors**SEEDED_EMPHASIS)


def _unnamed_themes(
    data: Dataset, codes: Array, n_clusters: int, rng: np.random.Generator, n_jobs: int | None
) -> Array:
    """Number, after the classes, the consensus clusters that the labels have missed most. Other texts get -1."""
    n_classes = codes.max() + 1
    if n_clusters == n_classes:
        return np.full(len(codes), -1)
    themes = find_consensus(data, n_clusters, rng, n_jobs).labels
    table = np.zeros((n_clusters, n_classes))
    np.add.at(table, (themes[codes >= 0], codes[codes >= 0]), 1)
    claimed = (table / table.sum(axis=0)).sum(axis=1)
    unlabelled = np.bincount(themes[codes < 0], minlength=n_clusters)
    missed = np.lexsort((-unlabelled, claimed, unlabelled == 0))[: n_clusters - n_classes]
    numbers = np.full(n_clusters, -1)
    numbers[missed] = np.arange(n_classes, n_clusters)
    extras = np.where(codes < 0, numbers[themes], -1)
    for empty in numbers[missed[unlabelled[missed] == 0]]:
        sizes = np.append(np.bincount(extras[extras >= 0], minlength=n_clusters), len(codes))
        extras[rng.choice(np.flatnonzero((codes < 0) & (sizes[extras] > 1)))] = empty
    return extras


def _linear_model(data: Dataset, codes: Array) -> tuple[Array, Array]:
    """Fit a ridge regression on the emphasised features. Return each text's class, and the model, intercept last."""
    rows = unit_rows(scale_columns(data.rows, emphasis(data.rows, codes)))
    if data.vectors is not None:
        rows = with_dense_columns(rows, RIDGE_EMBEDDING_SCALE * data.vectors)
    labelled = np.flatnonzero(codes >= 0)
    labelled = labelled[:: step_for_at_most(MOST_RIDGE_TEXTS, len(labelled))]
    training = rows[labelled]
    used = np.flatnonzero(document_frequency(training))
    targets = np.eye(codes.max() + 1, dtype=np.float32)[codes[labelled]]
    model = np.zeros((targets.shape[1], rows.shape[1] + 1), np.float32)
    if len(used):
        ridge = Ridge(RIDGE, solver="sparse_cg", tol=1e-2).fit(training[:, used], targets)
        model[:, used] = ridge.coef_
        model[:, -1] = ridge.intercept_
    scores = dot(rows, dense_by_feature(model[:, :-1].T), len(model)) + model[:, -1]
    model[:, data.rows.shape[1] : -1] *= RIDGE_EMBEDDING_SCALE  # the classifier's embeddings have length 1
    return np.where(codes >= 0, codes, scores.argmax(axis=1)), model


def _is_clearly_better(runs: list[Array], rivals: list[Array], codes: Array, folds: Array) -> bool:
    """Tell whether the runs beat their rivals on the held-out labels by more than one standard error."""
    held_out = np.flatnonzero(folds >= 0)
    right = np.array(runs)[folds[held_out], held_out] == codes[held_out]
    rivals_right = np.array(rivals)[folds[held_out], held_out] == codes[held_out]
    return bool(right.sum() - rivals_right.sum() > np.sqrt(np.sum(right != rivals_right)))
