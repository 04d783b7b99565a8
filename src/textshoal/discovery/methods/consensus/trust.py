"""How much a text's embedding should count beside its words, learnt without labels."""

import numpy as np
from scipy.special import log_softmax

from textshoal.discovery.methods.dataset import USUAL_EMBEDDING_WEIGHT, Dataset
from textshoal.discovery.methods.linear import dot_rows, root_centroids
from textshoal.runtime.arrays import Array, membership, sum_by_label, unit_vectors

FOLDS, ENOUGH_TEXTS = 10, 1500
WEIGHTS = USUAL_EMBEDDING_WEIGHT * 2.0 ** np.arange(-3, 0.6, 0.5)
OWN_PART = 0.06  # embeddings helped to make those clusters, and so predict them a little even where they mislead
LEAST_WEIGHT = 0.1  # a text with few known words still needs its embedding
SHARPNESSES = np.geomspace(3, 400, 12)


def embedding_weight(data: Dataset, labels: Array) -> float:
    """The one with which held-out texts' scores best predict their first clusters, by a softmax.

    The words of large clusters leave little for embeddings to add, and those of small ones much. A prior on the usual
    weight decides where texts are few.
    """
    if data.vectors is None:
        return USUAL_EMBEDDING_WEIGHT
    if data.is_multilingual:  # words would predict a division by language best
        return float(WEIGHTS[-1])
    k, folds, parts = labels.max() + 1, np.arange(len(data)) % FOLDS, []
    for fold in range(min(FOLDS, len(data), -(-ENOUGH_TEXTS * FOLDS // len(data)))):
        held, others = np.flatnonzero(folds == fold)[:ENOUGH_TEXTS], np.where(folds == fold, -1, labels)
        by_words = dot_rows(data.rows[held], root_centroids(sum_by_label(data.rows, others, k)))
        parts.append(
            (by_words, data.vectors[held] @ unit_vectors(membership(others, k).T @ data.vectors).T, labels[held])
        )
    by_words, by_vectors, own = map(np.concatenate, zip(*parts, strict=True))

    def likelihood(weight: float) -> float:
        scores = (by_words + weight * by_vectors).astype(np.float32)
        return max(log_softmax(float(one) * scores, axis=1)[np.arange(len(own)), own].sum() for one in SHARPNESSES)

    best = max(WEIGHTS, key=lambda weight: likelihood(weight) - np.log(weight / USUAL_EMBEDDING_WEIGHT) ** 2)
    return max(float(best) - OWN_PART, LEAST_WEIGHT)
