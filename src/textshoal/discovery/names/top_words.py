"""Top words: the words and phrases that set a cluster apart."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.runtime.arrays import Array, Matrix, best_in_groups, inverse, row_of_entries, scale_rows, values_at
from textshoal.text.analyser import CONTENT, FUNCTION, NEGATED, PAIR
from textshoal.text.stop_words import VAGUE_WORDS, all_stop_words, stop_words
from textshoal.text.vocabulary import Vocabulary

TOP_WORDS = 10
CANDIDATES = 50
LEAST_SHARE = 0.003  # of a cluster's texts
PHRASE_SHARE = 0.4  # of the texts that hold its rarer word
CLEAR_PHRASE = 0.2  # no phrase holds a vague word or a bare number
ONE_OFF = 1.5  # a word with fewer uses is no top word
FEW_TEXTS = 8  # except in a cluster with fewer texts than this
SMOOTHING = 0.005  # added to both shares, so that a word that no other cluster has gets a finite score
LEAST_SCORE = 1e-6  # times its share, for a word that is no commoner in the cluster than outside it
USUAL_PHRASE = 0.5  # of a word's uses; a phrase with so many takes the word's place
_ABOVE_ANY_SHARE = 9

# Factors on the scores of words that say little.
NUMBER_CLARITY = 0.01
VAGUE_CLARITY = 0.1
IDLE_CLARITY = 0.001
LETTER_CLARITY = 0.45
LEAST_CODE_DIGITS = 3  # so long a number is a code, unless it is round

# A cluster is partly in a language if one in so many of its best words is a function word there, within these limits.
WORDS_PER_FUNCTION_WORD = 5
FUNCTION_WORDS_NEEDED = (2, 4)

# Two forms of one word share their first letters, and differ only in a short ending.
STEM_LETTERS = 4
ENDING_LETTERS = 3

_ID = re.compile(r"\d\w\w|\w\w\d")
PARTICLES = ("up", "out", "off", "down")  # "top up" is a phrase; "card is" is not


@dataclass(frozen=True)
class TopWord:
    """A top word is a word, or a pair of words, that sets a cluster apart."""

    text: str
    words: tuple[str, ...]
    score: float
    share: float  # of the cluster's texts, about


def top_word_scores(
    clusters: Sums,
    vocabulary: Vocabulary,
    boost: Array | None = None,
    *,
    shows_idle: bool = False,
    among: Sums | None = None,
) -> Matrix:
    """Score each cluster's best features, in a (clusters, features) matrix.

    A feature scores p ln(p / q), where p is the share of the cluster's texts that hold it and q the others'. The
    clusters may be only some of those that they are `among`.
    """
    if among is None:
        among = clusters
    shares = _common_shares(clusters)
    owners = row_of_entries(shares.indptr)
    features = shares.indices
    inside = shares.data
    total = clusters.totals[owners]
    outside = np.maximum(np.asarray(among.features.sum(axis=0))[features] - inside * total, 0)
    outside /= np.maximum(among.totals.sum() - total, 1e-9)

    scores = inside * np.log((inside + SMOOTHING) / (outside + SMOOTHING))
    if boost is not None:
        scores = scores * boost[features]
    showable = _showable(vocabulary, features, shows_idle)
    scores = np.maximum(scores, LEAST_SCORE * inside) * showable

    pairs = np.flatnonzero((vocabulary.kinds[features] == PAIR) & (showable > 0))
    if len(pairs):
        rarer = _share_of_rarer_word(shares, owners[pairs], features[pairs], vocabulary)
        scores[pairs] *= (inside[pairs] >= PHRASE_SHARE * rarer) & (showable[pairs] >= CLEAR_PHRASE)

    best = best_in_groups(owners, scores, CANDIDATES)
    uses = inside[best] * clusters.counts[owners[best]]
    best = best[~_are_noise(owners[best], features[best], uses, vocabulary)]
    return sparse.csr_array((scores[best], (owners[best], features[best])), shape=shares.shape)


def _common_shares(clusters: Sums) -> Matrix:
    """Return the share of each cluster's texts that hold each feature, without those too rare to be top words."""
    shares = scale_rows(clusters.features, inverse(clusters.totals)).copy()
    one_off_share = np.where(clusters.counts >= FEW_TEXTS, ONE_OFF * inverse(clusters.counts), 0)
    least = np.maximum(LEAST_SHARE, one_off_share)
    shares.data *= shares.data >= np.repeat(least, np.diff(shares.indptr))
    shares.eliminate_zeros()
    shares.sort_indices()
    return shares


def _share_of_rarer_word(shares: Matrix, owners: Array, pairs: Array, vocabulary: Vocabulary) -> Array:
    """Return, for each pair, the share of its cluster's texts that hold its rarer content word."""

    def share_of(words: Array) -> Array:
        return np.where(vocabulary.kinds[words] == CONTENT, values_at(shares, owners, words), _ABOVE_ANY_SHARE)

    first, second = vocabulary.halves[pairs].T
    return np.minimum(share_of(first), share_of(second))


def top_words_of(clusters: Sums, vocabulary: Vocabulary, scores: Matrix | None = None) -> list[list[TopWord]]:
    """List each cluster's top words, the best first. `scores` saves the work of `top_word_scores`, or replaces it."""
    if scores is None:
        scores = top_word_scores(clusters, vocabulary)
    sums = clusters.features
    shares = np.zeros(len(vocabulary))  # of one cluster at a time
    top_words = []
    for cluster in range(len(clusters)):
        held = slice(sums.indptr[cluster], sums.indptr[cluster + 1])
        shares[sums.indices[held]] = sums.data[held] / clusters.totals[cluster]
        scored = slice(scores.indptr[cluster], scores.indptr[cluster + 1])
        entries = zip(scores.indices[scored].tolist(), scores.data[scored].tolist(), strict=True)
        best_first = dict(sorted(entries, key=lambda entry: -entry[1]))
        top_words.append(_choose(best_first, shares, vocabulary))
        shares[sums.indices[held]] = 0
    return top_words


def promoted_words(classifier: Classifier, emphasis: Array) -> list[list[str]]:
    """List, for each cluster, its words whose weight the labels raised most."""
    clusters = classifier.cluster_sums
    raised = np.maximum(np.log(emphasis), 0)
    scores = top_word_scores(clusters, classifier.vocabulary, boost=raised**2)
    top_words = top_words_of(clusters, classifier.vocabulary, scores)
    return [[word.text for word in own if word.score > LEAST_SCORE] for own in top_words]


def _showable(vocabulary: Vocabulary, features: Array, shows_idle: bool) -> Array:
    """Return a factor for each feature: 1 for content words and phrases, less for vague ones, and 0 for the rest."""
    first, second = vocabulary.halves[features].T
    # A feature that is no pair has the halves -1, so all are shifted by one to be counted.
    is_used = np.bincount(np.concatenate([features, first, second]) + 1, minlength=len(vocabulary) + 1)[1:] > 0
    content = np.flatnonzero(is_used & (vocabulary.kinds == CONTENT)).tolist()
    clarity = np.zeros(len(vocabulary))
    clarity[content] = [_clarity(vocabulary.shown[word]) for word in content]
    if not shows_idle:
        clarity[vocabulary.is_idle] *= IDLE_CLARITY

    # A negated word is shown as two words already, so it ends no pair. A particle may end one.
    as_second = clarity.copy()
    negated = [word for word in content if vocabulary.terms[word].startswith(NEGATED)]
    as_second[negated] = 0
    for particle in PARTICLES:
        number = vocabulary.word_numbers.get((FUNCTION, particle))
        if number is not None:
            as_second[number] = 1

    as_pair = clarity[first] * as_second[second] * (first != second)
    return np.where(vocabulary.kinds[features] == PAIR, as_pair, clarity[features])


def _clarity(word: str) -> float:
    """Rate how much a word tells a reader, from 0 to 1."""
    if word.isdigit():
        is_code = len(word) >= LEAST_CODE_DIGITS and not word.endswith("000")
        return 1.0 if is_code else NUMBER_CLARITY
    if len(word) == 1 and word.isalpha():
        return LETTER_CLARITY
    return VAGUE_CLARITY if word in VAGUE_WORDS else 1.0


def _are_noise(owners: Array, features: Array, uses: Array, vocabulary: Vocabulary) -> Array:
    """Mark the ids among the clusters' best features, and the function words that the fit did not know for such.

    A cluster is partly in a language if several of its best words are that language's function words.
    """
    analyser = vocabulary.analyser
    distinct, place = np.unique(features, return_inverse=True)
    shown = [vocabulary.shown[feature] for feature in distinct.tolist()]
    looks_like_id = np.array([bool(_ID.search(text)) for text in shown], bool)[place]
    noise = looks_like_id & (uses < 2 * ONE_OFF)
    if not analyser.function_words and any(map(stop_words, analyser.languages)):  # the user asked to keep them
        return noise

    is_word = vocabulary.kinds[features] == CONTENT
    is_letter = np.array([len(text) == 1 and text.isascii() for text in shown], bool)[place]
    enough = np.clip(np.bincount(owners, is_word) / WORDS_PER_FUNCTION_WORD, *FUNCTION_WORDS_NEEDED)
    place_of_text = {text: at for at, text in enumerate(shown)}
    place_of_feature = {feature: at for at, feature in enumerate(distinct.tolist())}
    halves = vocabulary.halves[distinct].ravel().tolist()
    half_places = np.array([place_of_feature.get(half, -1) for half in halves], int).reshape(-1, 2)
    for language, words in all_stop_words().items():
        found = [place_of_text[word] for word in place_of_text.keys() & words]
        if not found:
            continue
        is_listed = np.zeros(len(shown) + 1, bool)  # the last stays False, for the place -1
        is_listed[found] = True
        is_in_language = np.bincount(owners, is_listed[place] & is_word & ~is_letter) >= enough
        has_listed_word = is_listed[:-1] | is_listed[half_places].any(axis=1)
        noise |= has_listed_word[place] & (is_in_language[owners] | (language in analyser.languages))
    return noise


def _choose(scores: dict[int, float], shares: Array, vocabulary: Vocabulary) -> list[TopWord]:
    """Choose one cluster's top words from its features' `scores`, which come best first.

    A word gives way to a phrase that it mostly stands in, and what only repeats earlier words is left out.
    """
    phrases = {feature: vocabulary.halves[feature].tolist() for feature in scores if vocabulary.kinds[feature] == PAIR}
    usual_phrase: dict[int, int] = {}
    for pair, halves in phrases.items():
        for half in halves:
            if shares[pair] >= USUAL_PHRASE * shares[half]:
                usual_phrase.setdefault(half, pair)
    chosen: list[TopWord] = []
    covered: dict[str, list[str]] = defaultdict(list)  # by first letters, which words that are alike share

    def is_covered(word: str) -> bool:
        return any(_alike(word, other) for other in covered[word[:STEM_LETTERS]])

    for feature, score in scores.items():
        shown_as = usual_phrase.get(feature, feature)
        words = tuple(vocabulary.shown[word] for word in phrases.get(shown_as, [shown_as]))
        if all(is_covered(word) for word in words):
            continue
        chosen.append(TopWord(vocabulary.shown[shown_as], words, score, shares[feature]))
        for word in words:
            covered[word[:STEM_LETTERS]].append(word)
        if len(chosen) == TOP_WORDS:
            break
    return chosen


def _alike(first: str, second: str) -> bool:
    """Tell whether these are the same word, or two forms of it that no stemmer has joined."""
    if first[:STEM_LETTERS] != second[:STEM_LETTERS] or len(first) < STEM_LETTERS or any(map(str.isdigit, first)):
        return first == second
    shorter, longer = sorted([len(first), len(second)])
    shared = STEM_LETTERS
    while shared < shorter and first[shared] == second[shared]:
        shared += 1
    return shared >= shorter - 1 and longer - shared <= ENDING_LETTERS
