"""What the themes' texts are about: their top words, how stable they are, and whether they are mixed."""

from dataclasses import dataclass
from threading import Lock

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.names.cohesion import find_mixed
from textshoal.discovery.names.top_words import TopWord, top_word_scores, top_words_of
from textshoal.runtime.arrays import Array, Matrix, stack_rows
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


class Profiler:
    """A profiler describes the themes that have subclusters, by those. So no keyword or label changes what it says.

    It remembers each theme's top words, since an edit leaves most themes as they were.
    """

    def __init__(self, classifier: Classifier, is_kept: Array) -> None:
        self._classifier = classifier
        self._whole = classifier.sums.grouped(np.where(is_kept, 0, -1), 1)
        self._scores = sparse.csr_array((0, len(classifier.vocabulary)))
        self._top_words: list[list[TopWord]] = []
        self._places: dict[tuple[int, ...], int] = {}  # in those two, by a theme's subclusters
        self._lock = Lock()

    def profiles(self, theme_of: Array, stability: Array) -> Profiles:
        classifier = self._classifier
        ids, sums = found_sums(classifier, theme_of)
        if not len(ids):
            return Profiles(ids, sums, sums.features, [], np.empty(0), np.empty(0, bool))
        known = self._places_of([tuple(np.flatnonzero(theme_of == theme).tolist()) for theme in ids], sums)
        top_words = [self._top_words[place] for place in known]

        places = columns_of(theme_of, ids)
        weights = classifier.sums.totals + 1e-9
        stability = np.bincount(places + 1, stability * weights)[1:] / np.bincount(places + 1, weights)[1:]
        return Profiles(ids, sums, self._scores[known], top_words, stability, find_mixed(sums, classifier, stability))

    def _places_of(self, themes: list[tuple[int, ...]], sums: Sums) -> list[int]:
        """Return where each theme's top words are kept, after finding those that are not."""
        vocabulary = self._classifier.vocabulary
        with self._lock:
            new = [at for at, subclusters in enumerate(themes) if subclusters not in self._places]
            if new:
                own = sums.take(np.array(new))
                scores = top_word_scores(own, vocabulary, among=self._whole)
                self._scores = stack_rows([self._scores, scores])
                self._top_words += top_words_of(own, vocabulary, scores)
                for at in new:
                    self._places[themes[at]] = len(self._places)
        return [self._places[subclusters] for subclusters in themes]


def made_profiles(classifier: Classifier, ids: Array, sums: Sums) -> Profiles:
    """Describe the themes that a person made, by the summed words of their texts beside those of the whole corpus."""
    if not sums.features.nnz:
        return Profiles(ids, sums, sums.features, [[] for _ in ids], np.ones(len(ids)), np.zeros(len(ids), bool))
    together = Sums.stacked([sums, classifier.corpus_sums])
    sums = together.take(slice(len(ids)))
    scores = top_word_scores(together, classifier.vocabulary, shows_idle=True)[: len(ids)]
    top_words = top_words_of(sums, classifier.vocabulary, scores)
    return Profiles(ids, sums, scores, top_words, np.ones(len(ids)), np.zeros(len(ids), bool))
