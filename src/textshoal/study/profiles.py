"""What the themes' texts are about: their top words, how stable they are, and whether they are mixed."""

from dataclasses import dataclass

import numpy as np

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.names.cohesion import find_mixed
from textshoal.discovery.names.top_words import TopWord, top_word_scores, top_words_of
from textshoal.runtime.arrays import Array, Matrix
from textshoal.themes.votes import columns_of


@dataclass(frozen=True)
class Profiles:
    """Profiles describe some themes. Every field has an entry for each, in the order of the ids."""

    ids: Array
    sums: Sums
    word_scores: Matrix
    top_words: list[list[TopWord]]
    stability: Array
    is_loose: Array

    def place(self, theme: int) -> int:
        return int(np.searchsorted(self.ids, theme))


def found_sums(classifier: Classifier, theme_of: Array) -> tuple[Array, Sums]:
    """Return the ids of the themes that have subclusters, and what those add up to."""
    ids = np.unique(theme_of[theme_of >= 0])
    places = columns_of(theme_of, ids)
    by_cluster = places[np.searchsorted(classifier.cluster_of, np.arange(classifier.n_clusters))]
    if np.array_equal(by_cluster[classifier.cluster_of], places) and np.sum(by_cluster >= 0) == len(ids):
        clusters = np.flatnonzero(by_cluster >= 0)  # each theme is one whole cluster, which is summed already
        return ids, classifier.cluster_sums.take(clusters[np.argsort(by_cluster[clusters])])
    return ids, classifier.sums.grouped(places, len(ids))


def found_profiles(classifier: Classifier, theme_of: Array, stability: Array) -> Profiles:
    """Describe the themes that have subclusters, by those. So no keyword or label changes what is said of them."""
    ids, sums = found_sums(classifier, theme_of)
    places = columns_of(theme_of, ids)
    if not len(ids):
        return Profiles(ids, sums, sums.features, [], np.empty(0), np.empty(0, bool))
    scores = top_word_scores(sums, classifier.vocabulary)
    weights = classifier.sums.totals + 1e-9
    stability = np.bincount(places + 1, stability * weights)[1:] / np.bincount(places + 1, weights)[1:]
    top_words = top_words_of(sums, classifier.vocabulary, scores)
    return Profiles(ids, sums, scores, top_words, stability, find_mixed(sums, classifier, stability))


def made_profiles(classifier: Classifier, ids: Array, sums: Sums) -> Profiles:
    """Describe the themes that a person made, by the summed words of their texts beside those of the whole corpus."""
    if not sums.features.nnz:
        return Profiles(ids, sums, sums.features, [[] for _ in ids], np.ones(len(ids)), np.zeros(len(ids), bool))
    corpus = classifier.sums.grouped(np.zeros(len(classifier.sums), np.int32))
    together = Sums.stacked([sums, corpus])
    sums = together.take(slice(len(ids)))
    scores = top_word_scores(together, classifier.vocabulary, shows_idle=True)[: len(ids)]
    top_words = top_words_of(sums, classifier.vocabulary, scores)
    return Profiles(ids, sums, scores, top_words, np.ones(len(ids)), np.zeros(len(ids), bool))
