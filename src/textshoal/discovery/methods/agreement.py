"""How far clusterings of the same texts agree."""

import numpy as np
from scipy.special import entr

from textshoal.runtime.arrays import Array

CRISP_AGREEMENT = (0.76, 0.86)  # chains agree more on news stories, and less on requests or questions
CRISP_COUNT = (0.3, 0.7)  # of the chains' own number; a coarser cut joins their clusters, and is not crisp itself


def entropy(labels: Array) -> float:
    return float(entr(np.bincount(labels) / len(labels)).sum())


def shared_information(first: Array, second: Array) -> float:
    """Return the normalised mutual information, without the checks that make scikit-learn's slow."""
    both = entropy(first) + entropy(second)
    joint = entr(_table(first, second) / len(first)).sum()
    return float(2 * (both - joint) / both) if both > 0 else 1.0


def natural_count(chains: list[Array]) -> int:
    """Return how many equal clusters would have the chains' entropy."""
    return round(np.mean([np.exp(entropy(labels)) for labels in chains]))


def mean_agreement(chains: list[Array]) -> float:
    return float(np.mean([shared_information(chains[0], other) for other in chains[1:]]))


def crispness(chains: list[Array], n_clusters: int) -> float:
    """Rate the themes from 1, where the chains agree on about `n_clusters`, to 0, where they shade into each other.

    Crisp themes, such as news stories, may differ greatly in size. Vague ones are found best at even sizes.
    """
    agreed = np.interp(mean_agreement(chains), CRISP_AGREEMENT, [0, 1])
    return float(agreed * np.interp(n_clusters / natural_count(chains), CRISP_COUNT, [0, 1]))


def most_typical(runs: list[Array]) -> int:
    """Return the number of the run that agrees most with the others."""
    return int(np.argmax([sum(shared_information(run, other) for other in runs) for run in runs]))


def stability(labels: Array, runs: list[Array]) -> Array:
    """Return each cluster's best Jaccard overlap with a cluster of each other run, averaged over the runs."""
    overlaps = []
    for table in (_table(labels, run) for run in runs):
        union = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
        overlaps.append((table / np.maximum(union, 1)).max(axis=1))
    return np.mean(overlaps, axis=0) if runs else np.ones(labels.max() + 1)


def votes(labels: Array, runs: list[Array]) -> Array:
    """Translate each run's clusters into their commonest `labels`, giving a (runs, texts) array."""
    return np.array([_table(labels, run).argmax(axis=0)[run] for run in runs]).reshape(len(runs), len(labels))


def _table(first: Array, second: Array) -> Array:
    """Count the texts in each pair of a first and a second cluster."""
    shape = (int(first.max()) + 1, int(second.max()) + 1)
    return np.bincount(first.astype(np.int64) * shape[1] + second, minlength=shape[0] * shape[1]).reshape(shape)
