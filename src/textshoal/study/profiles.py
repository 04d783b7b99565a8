"""What the themes' texts are about: their top words, how stable they are, and whether they are mixed."""

from dataclasses import dataclass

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
    if not np.array_equal(by_cluster[classifier.cluster_of], places):  # some cluster is split between themes
        return ids, classifier.sums.grouped(places, len(ids))
    if np.sum(by_cluster >= 0) > len(ids):
        return ids, classifier.cluster_sums.grouped(by_cluster, len(ids))
    clusters = np.flatnonzero(by_cluster >= 0)  # each theme is one whole cluster, which is summed already
    return ids, classifier.cluster_sums.take(clusters[np.argsort(by_cluster[clusters])])


@dataclass(frozen=True)
class _KnownWords:
    """These are the top words of some themes, with their scores."""

    places: dict[tuple[int, ...], int]  # of each theme in the other two, by its subclusters
    scores: Matrix
    top_words: list[list[TopWord]]


class Profiler:
    """A profiler describes the themes that have subclusters, by those. So no keyword or label changes what it says.

    It remembers the top words of the last themes, since an edit leaves most of them as they were.
    """

    def __init__(self, classifier: Classifier, is_kept: Array) -> None:
        self._classifier = classifier
        self._all_kept = classifier.sums.grouped(np.where(is_kept, 0, -1), 1)
        self._last = _KnownWords({}, sparse.csr_array((0, len(classifier.vocabulary))), [])

    def profiles(self, theme_of: Array, stability: Array) -> Profiles:
        classifier = self._classifier
        ids, sums = found_sums(classifier, theme_of)
        if not len(ids):
            return Profiles(ids, sums, sums.features, [], np.empty(0), np.empty(0, bool))
        words = self._words_of([tuple(np.flatnonzero(theme_of == theme).tolist()) for theme in ids], sums)
        self._last = words

        places = columns_of(theme_of, ids)
        weights = classifier.sums.totals + 1e-9
        stability = np.bincount(places + 1, stability * weights)[1:] / np.bincount(places + 1, weights)[1:]
        return Profiles(ids, sums, words.scores, words.top_words, stability, find_mixed(sums, classifier, stability))

    def _words_of(self, themes: list[tuple[int, ...]], sums: Sums) -> _KnownWords:
        """Return the top words of these themes, in their order. Only those of a changed theme are found afresh."""
        last, vocabulary = self._last, self._classifier.vocabulary
        places, scores, top_words = dict(last.places), last.scores, last.top_words
        new = [at for at, subclusters in enumerate(themes) if subclusters not in places]
        if new:
            own = sums.take(np.array(new))
            own_scores = top_word_scores(own, vocabulary, among=self._all_kept)
            scores = stack_rows([scores, own_scores])
            top_words = top_words + top_words_of(own, vocabulary, own_scores)
            for at in new:
                places[themes[at]] = len(places)
        order = [places[subclusters] for subclusters in themes]
        new_places = {subclusters: at for at, subclusters in enumerate(themes)}
        return _KnownWords(new_places, scores[order], [top_words[place] for place in order])


def made_profiles(classifier: Classifier, ids: Array, sums: Sums) -> Profiles:
    """Describe the themes that a person made, by the summed words of their texts beside those of the whole corpus."""
    if not sums.features.nnz:
        return Profiles(ids, sums, sums.features, [[] for _ in ids], np.ones(len(ids)), np.zeros(len(ids), bool))
    together = Sums.stacked([sums, classifier.corpus_sums])
    sums = together.take(slice(len(ids)))
    scores = top_word_scores(together, classifier.vocabulary, shows_idle=True)[: len(ids)]
    top_words = top_words_of(sums, classifier.vocabulary, scores)
    return Profiles(ids, sums, scores, top_words, np.ones(len(ids)), np.zeros(len(ids), bool))
