"""The coarse level: a few groups of related clusters."""

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.methods.partition import best_of_restarts
from textshoal.discovery.methods.tree import profile_gram
from textshoal.runtime.arrays import Array, largest_first, membership, unit_vectors

FEW_CLUSTERS = 6  # so few need no grouping
LEAST_GROUPS = 3
MOST_GROUPS = 12
DIMENSIONS = 48
RESTARTS = 6  # of k-means, for each number of groups
SWEEPS = 10


def similarities(clusters: Sums, classifier: Classifier) -> Array:
    """Return the cosines between clusters, by their content words and embeddings."""
    words = classifier.vocabulary.content(classifier.weighted(clusters))
    gram = profile_gram(words, clusters.vectors, np.ones(len(clusters)))
    lengths = np.sqrt(np.maximum(np.diagonal(gram), 1e-9))
    return gram / lengths / lengths[:, None]


def group_clusters(cosines: Array, sizes: Array) -> Array:
    """Group the clusters by k-means, into the number of groups with the best silhouette. The largest is group 0."""
    n = len(sizes)
    if n <= FEW_CLUSTERS:
        return largest_first(np.arange(n), sizes)
    centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1, keepdims=True) + cosines.mean()
    values, axes = np.linalg.eigh(centred)
    points = unit_vectors((axes * np.sqrt(np.maximum(values, 0)))[:, -DIMENSIONS:])
    rows = sparse.csr_array(points)
    rng = np.random.default_rng(0)
    counts = range(LEAST_GROUPS, min(MOST_GROUPS, n // 2) + 1)
    options = [best_of_restarts(rows, count, rng.spawn(RESTARTS), SWEEPS, n_jobs=1).labels for count in counts]
    best = max(options, key=lambda groups: _margin(points @ points.T, groups))
    return largest_first(best, sizes)


def _margin(cosines: Array, groups: Array) -> float:
    """Measure how much nearer a cluster is, on average, to the rest of its group than to the nearest other group."""
    members = membership(groups, groups.max() + 1).toarray()
    with_others = cosines - np.diag(np.diagonal(cosines))
    means = with_others @ members / np.maximum(members.sum(axis=0) - members, 1)
    clusters = np.arange(len(groups))
    inside = means[clusters, groups]
    means[clusters, groups] = -1
    return float(np.mean(inside - means.max(axis=1)))
