"""The coarse level: a few groups of related clusters."""

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.methods.partition import best_of_restarts
from textshoal.discovery.methods.tree import gram_matrix, profile_gram
from textshoal.runtime.arrays import Array, compact, membership, unit_rows, unit_vectors

FEW_CLUSTERS = 6  # so few need no grouping
RELATED = 0.08  # by how much the cosine between related clusters exceeds that between any two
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


def relatedness(clusters: Sums, classifier: Classifier) -> Array:
    """Return by how much each two clusters' cosine exceeds the usual one. Their commonest words count most in it."""
    words = unit_rows(classifier.vocabulary.content(classifier.weighted(clusters)))
    cosines = gram_matrix(words)
    if clusters.vectors.any():
        vectors = unit_vectors(clusters.vectors)
        cosines = (cosines + vectors @ vectors.T) / 2
    if len(cosines) < 2:
        return cosines
    return cosines - max(np.median(cosines[np.triu_indices(len(cosines), 1)]), 0)


def group_clusters(clusters: Sums, classifier: Classifier) -> Array:
    """Group the clusters that are clearly related, and leave any other in a group of its own."""
    if len(clusters) <= FEW_CLUSTERS:
        return np.arange(len(clusters))
    groups = _rough_groups(similarities(clusters, classifier))
    excess = relatedness(clusters, classifier)
    related = np.arange(len(clusters))
    for group in np.flatnonzero(np.bincount(groups) > 1):
        members = np.flatnonzero(groups == group)
        related[members] = members[_by_average_linkage(excess[np.ix_(members, members)])]
    return compact(related)


def _by_average_linkage(excess: Array) -> Array:
    """Join the two most related parts while they are related enough. SciPy's would add a twentieth to a short run."""
    means, parts = excess.copy(), np.arange(len(excess))
    np.fill_diagonal(means, -np.inf)
    while means.max() >= RELATED:
        pair = list(np.unravel_index(means.argmax(), means.shape))
        kept, absorbed = pair
        means[kept] = means[:, kept] = np.average(means[pair], axis=0, weights=np.bincount(parts)[pair])
        means[absorbed] = means[:, absorbed] = -np.inf
        parts[parts == absorbed] = kept
    return parts


def _rough_groups(cosines: Array) -> Array:
    """Group all the clusters by k-means, into the number of groups with the best silhouette."""
    n = len(cosines)
    centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1, keepdims=True) + cosines.mean()
    values, axes = np.linalg.eigh(centred)
    points = unit_vectors((axes * np.sqrt(np.maximum(values, 0)))[:, -DIMENSIONS:])
    rows = sparse.csr_array(points)
    rng = np.random.default_rng(0)
    counts = range(LEAST_GROUPS, min(MOST_GROUPS, n // 2) + 1)
    options = [best_of_restarts(rows, count, rng.spawn(RESTARTS), SWEEPS, n_jobs=1).labels for count in counts]
    return max(options, key=lambda groups: _margin(points @ points.T, groups))


def _margin(cosines: Array, groups: Array) -> float:
    """Measure how much nearer a cluster is, on average, to the rest of its group than to the nearest other group."""
    members = membership(groups, groups.max() + 1).toarray()
    with_others = cosines - np.diag(np.diagonal(cosines))
    means = with_others @ members / np.maximum(members.sum(axis=0) - members, 1)
    clusters = np.arange(len(groups))
    inside = means[clusters, groups]
    means[clusters, groups] = -1
    return float(np.mean(inside - means.max(axis=1)))
