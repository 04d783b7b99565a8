"""Which clusters are leftovers: texts that were put together for want of a better place."""

import numpy as np

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.runtime.arrays import Array, inverse, row_norms

LOOSE_SHARE = 0.5  # of the median cluster's cohesion
# Read on real feedback: a loose cluster that other runs find again has a subject, and one that they do not has none.
STABILITIES = (0.2, 0.5)
LEAST_COHESIONS = (0.17, 0.06)  # at those stabilities


def cohesion(clusters: Sums, classifier: Classifier) -> Array:
    """Return the mean cosine, in words, between each cluster and its texts, less what each text adds itself."""
    lengths = row_norms(classifier.weighted(clusters))
    return (np.square(lengths) - clusters.counts) * inverse(clusters.counts * lengths)


def find_mixed(clusters: Sums, classifier: Classifier, stability: Array) -> Array:
    """Mark the clusters of several texts that are too loose to have one subject."""
    cohesions = cohesion(clusters, classifier)
    has_several = clusters.counts > 1
    typical = np.median(cohesions[has_several]) if has_several.any() else 0
    least = np.maximum(LOOSE_SHARE * typical, np.interp(stability, STABILITIES, LEAST_COHESIONS))
    return has_several & (cohesions < least)
