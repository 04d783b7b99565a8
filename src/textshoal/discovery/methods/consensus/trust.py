"""How much a text's embedding should count beside its words, learnt without labels."""

import math

import numpy as np
from scipy.special import log_softmax

from textshoal.discovery.methods.dataset import USUAL_EMBEDDING_WEIGHT, Dataset
from textshoal.discovery.methods.linear import dot_rows, root_centroids
from textshoal.runtime.arrays import Array, membership, sum_by_label, unit_vectors

FOLDS = 10
ENOUGH_TEXTS = 1500
WEIGHTS = USUAL_EMBEDDING_WEIGHT * 2.0 ** np.arange(-3, 0.6, 0.5)
OWN_PART = 0.06  # embeddings helped to make those clusters, and so predict them a little even where they mislead
LEAST_WEIGHT = 0.1  # a text with few known words still needs its embedding
SHARPNESSES = np.geomspace(3, 400, 12)


def embedding_weight(data: Dataset, labels: Array) -> float:
    """Find the weight with which held-out texts' scores best predict their first clusters, by a softmax.

    The words of large clusters leave little for embeddings to add, and those of small ones much. A prior on the usual
    weight decides where texts are few.
    """
    if data.vectors is None:
        return USUAL_EMBEDDING_WEIGHT
    if data.is_multilingual:  # words would predict a division by language best
        return float(WEIGHTS[-1])
    k = labels.max() + 1
    folds = np.arange(len(data)) % FOLDS
    n_folds = min(FOLDS, len(data), math.ceil(ENOUGH_TEXTS * FOLDS / len(data)))
    word_scores = []
    vector_scores = []
    held_labels = []
    for fold in range(n_folds):
        held = np.flatnonzero(folds == fold)[:ENOUGH_TEXTS]
        others = np.where(folds == fold, -1, labels)
        word_scores.append(dot_rows(data.rows[held], root_centroids(sum_by_label(data.rows, others, k))))
        vector_scores.append(data.vectors[held] @ unit_vectors(membership(others, k).T @ data.vectors).T)
        held_labels.append(labels[held])
    by_words = np.concatenate(word_scores)
    by_vectors = np.concatenate(vector_scores)
    own = np.concatenate(held_labels)

    def likelihood(weight: float) -> float:
        scores = (by_words + weight * by_vectors).astype(np.float32)
        return max(log_softmax(float(one) * scores, axis=1)[np.arange(len(own)), own].sum() for one in SHARPNESSES)

    best = max(WEIGHTS, key=lambda weight: likelihood(weight) - np.log(weight / USUAL_EMBEDDING_WEIGHT) ** 2)
    return max(float(best) - OWN_PART, LEAST_WEIGHT)
