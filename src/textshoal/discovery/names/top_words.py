"""Keywords: the words and phrases that set a cluster apart."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.runtime.arrays import Array, Matrix, best_in_groups, inverse, row_of_entries, scale_rows, values_at
from textshoal.text.analyser import CONTENT, FUNCTION, NEGATED, PAIR
from textshoal.text.stop_words import VAGUE_WORDS, all_stop_words, stop_words
from textshoal.text.vocabulary import Vocabulary

KEYWORDS = 10
CANDIDATES = 50
LEAST_SHARE = 0.003  # of a cluster's texts
PHRASE_SHARE = 0.4  # of the texts that hold its rarer word
CLEAR_PHRASE = 0.2  # no phrase holds a vague word or a bare number
ONE_OFF, FEW_TEXTS = 1.5, 8  # a word with fewer uses is no keyword, except among so few texts
_ID = re.compile(r"\d\w\w|\w\w\d")
PARTICLES = ("up", "out", "off", "down")  # "top up" is a phrase; "card is" is not


@dataclass(frozen=True)
class TopWord:
    text: str
    words: tuple[str, ...]
    score: float
    share: float  # of the cluster's texts, about


def top_word_scores(clusters: Sums, vocabulary: Vocabulary, boost: Array | None = None) -> Matrix:
    """(clusters, features): the scores of each cluster's best features.

    A feature scores p ln(p / q), where p is the share of the cluster's texts that hold it and q the others'.
    """
    shares = scale_rows(clusters.features, inverse(clusters.totals)).copy()
    # Most features are too rare to be keywords.
    least = np.maximum(LEAST_SHARE, ONE_OFF * inverse(clusters.counts) * (clusters.counts >= FEW_TEXTS))
    shares.data *= shares.data >= np.repeat(least, np.diff(shares.indptr))
    shares.eliminate_zeros()
    shares.sort_indices()
    owners, features, inside = row_of_entries(shares.indptr), shares.indices, shares.data
    total, showable = clusters.totals[owners], _showable(vocabulary, features)
    outside = np.maximum(np.asarray(clusters.features.sum(axis=0))[features] - inside * total, 0)
    outside /= np.maximum(clusters.totals.sum() - total, 1e-9)
    scores = inside * np.log((inside + 0.005) / (outside + 0.005)) * (1 if boost is None else boost[features])
    scores = np.maximum(scores, 1e-6 * inside) * showable
    if len(pairs := np.flatnonzero((vocabulary.kinds[features] == PAIR) & (showable > 0))):
        halves = vocabulary.halves[features[pairs]].T
        rarer = np.min(
            [np.where(vocabulary.kinds[one] == CONTENT, values_at(shares, owners[pairs], one), 9) for one in halves], 0
        )
        scores[pairs] *= (inside[pairs] >= PHRASE_SHARE * rarer) & (showable[pairs] >= CLEAR_PHRASE)
    best = best_in_groups(owners, scores, CANDIDATES)
    uses = inside[best] * clusters.counts[owners[best]]
    best = best[~_are_noise(owners[best], features[best], uses, vocabulary)]
    return sparse.csr_array((scores[best], (owners[best], features[best])), shape=shares.shape)


def top_words_of(clusters: Sums, vocabulary: Vocabulary, scores: Matrix | None = None) -> list[list[TopWord]]:
    scores, sums = top_word_scores(clusters, vocabulary) if scores is None else scores, clusters.features
    uses, keywords = np.zeros(len(vocabulary)), []
    for cluster in range(len(clusters)):
        own, held = (slice(*matrix.indptr[cluster : cluster + 2]) for matrix in (scores, sums))
        uses[sums.indices[held]] = sums.data[held] / clusters.totals[cluster]
        ranked = sorted(zip(scores.indices[own].tolist(), scores.data[own].tolist(), strict=True), key=lambda x: -x[1])
        keywords.append(_choose(dict(ranked), uses, vocabulary))
        uses[sums.indices[held]] = 0
    return keywords


def promoted_words(classifier: Classifier, emphasis: Array) -> list[list[str]]:
    """For each cluster, its words whose weight the labels raised most."""
    clusters, raised = classifier.cluster_sums, np.maximum(np.log(emphasis), 0)
    keywords = top_words_of(
        clusters, classifier.vocabulary, top_word_scores(clusters, classifier.vocabulary, raised**2)
    )
    return [[word.text for word in own if word.score > 1e-6] for own in keywords]


def _showable(vocabulary: Vocabulary, features: Array) -> Array:
    """1 for content words and phrases, less for vague ones, and 0 for the rest."""
    words, particles, unnegated = np.zeros((3, len(vocabulary)))
    first, second = vocabulary.halves[features].T
    is_used = np.bincount(np.concatenate([features, first, second]) + 1, minlength=len(vocabulary) + 1)[1:] > 0
    content = np.flatnonzero(is_used & (vocabulary.kinds == CONTENT)).tolist()
    words[content] = [_clarity(vocabulary.shown[word]) for word in content]
    unnegated[content] = [not vocabulary.terms[word].startswith(NEGATED) for word in content]  # or it shows two words
    particles[
        [number for word in PARTICLES if (number := vocabulary.word_numbers.get((FUNCTION, word))) is not None]
    ] = 1
    as_pair = words[first] * np.maximum(words * unnegated, particles)[second] * (first != second)
    return np.where(vocabulary.kinds[features] == PAIR, as_pair, words[features])


def _clarity(word: str) -> float:
    if word.isdigit():  # a longer number is a code, unless it is round
        return 1.0 if len(word) > 2 and not word.endswith("000") else 0.01
    if len(word) == 1 and word.isalpha():
        return 0.45
    return 0.1 if word in VAGUE_WORDS else 1.0


def _are_noise(owners: Array, features: Array, uses: Array, vocabulary: Vocabulary) -> Array:
    """Of clusters' best features: the ids, and the function words that the fit did not know for such.

    A cluster is partly in a language if several of its best words are that language's function words.
    """
    distinct, place = np.unique(features, return_inverse=True)
    shown, analyser = [vocabulary.shown[feature] for feature in distinct.tolist()], vocabulary.analyser
    noise = np.array([bool(_ID.search(text)) for text in shown], bool)[place] & (uses < 2 * ONE_OFF)
    if not analyser.function_words and any(map(stop_words, analyser.languages)):  # the user asked to keep them
        return noise
    is_word, holders = vocabulary.kinds[features] == CONTENT, dict[int, int](zip(distinct.tolist(), count()))
    enough = np.clip(np.bincount(owners, is_word) / 5, 2, 4)
    halves = np.array([holders.get(half, -1) for half in vocabulary.halves[distinct].ravel().tolist()], int)
    is_letter = np.array([len(text) == 1 and text.isascii() for text in shown], bool)[place]
    numbers = dict(zip(shown, count()))
    for language, words in all_stop_words().items():
        if found := [numbers[word] for word in numbers.keys() & words]:
            listed = np.bincount(found, minlength=len(shown) + 1) > 0
            is_used = np.bincount(owners, listed[place] & is_word & ~is_letter) >= enough
            listed = listed[:-1] | listed[halves].reshape(-1, 2).any(axis=1)
            noise |= listed[place] & (is_used[owners] | (language in analyser.languages))
    return noise


def _choose(scores: dict[int, float], uses: Array, vocabulary: Vocabulary) -> list[TopWord]:
    """Best first. A word gives way to a phrase that it mostly stands in."""
    phrases = {feature: vocabulary.halves[feature].tolist() for feature in scores if vocabulary.kinds[feature] == PAIR}
    usual: dict[int, int] = {}
    for pair, halves in phrases.items():
        for half in halves:
            if uses[pair] >= 0.5 * uses[half]:
                usual.setdefault(half, pair)
    chosen: list[TopWord] = []
    covered: dict[str, list[str]] = defaultdict(list)  # by first letters, which words that are alike share
    for feature, score in scores.items():
        share, feature = uses[feature], usual.get(feature, feature)
        words = tuple(vocabulary.shown[word] for word in phrases.get(feature, [feature]))
        if not all(any(_alike(word, other) for other in covered[word[:4]]) for word in words):
            chosen.append(TopWord(vocabulary.shown[feature], words, score, share))
            for word in words:
                covered[word[:4]].append(word)
        if len(chosen) == KEYWORDS:
            break
    return chosen


def _alike(first: str, second: str) -> bool:
    """The same word, or two forms of it that no stemmer has joined."""
    if first[:4] != second[:4] or len(first) < 4 or any(map(str.isdigit, first)):
        return first == second
    shared = next(
        (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )
    return shared >= max(min(len(first), len(second)) - 1, 4) and max(len(first), len(second)) - shared <= 3
