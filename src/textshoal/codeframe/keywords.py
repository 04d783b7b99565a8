"""Keywords and names: the words and phrases that set a cluster apart."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from textshoal.common.arrays import Array, inverse, scale_rows
from textshoal.scoring.classifier import Classifier, Sums
from textshoal.text.analyser import CONTENT, FUNCTION, PAIR
from textshoal.text.stop_words import VAGUE_WORDS
from textshoal.text.vocabulary import Vocabulary
from textshoal.text.words import is_unspaced

KEYWORDS = 10
CANDIDATES = 50
LEAST_SHARE = 0.003  # of a cluster's texts
PHRASE_SHARE = 0.4  # of the texts that hold its rarer word
CLEAR_PHRASE = 0.2  # no phrase holds a vague word or a bare number
NAME_PARTS = 3
NAME_WORDS = 4
NAME_SCORE = 0.2  # of the best keyword's
PARTICLES = ("up", "out", "off", "down")  # "top up" is a phrase; "card is" is not


@dataclass(frozen=True)
class Keyword:
    text: str
    words: tuple[str, ...]
    score: float


def keywords_of(clusters: Sums, vocabulary: Vocabulary, boost: Array | None = None) -> list[list[Keyword]]:
    """A feature scores p ln(p / q), where p is the share of the cluster's texts that hold it and q the others'."""
    shares = scale_rows(clusters.features, inverse(clusters.totals))
    # Most features are too rare to be keywords.
    shares.data[shares.data < LEAST_SHARE] = 0
    shares = shares.copy()
    shares.eliminate_zeros()
    totals, showable = np.asarray(clusters.features.sum(axis=0)), _showable(vocabulary)
    share_of, keywords = np.zeros(len(vocabulary) + 1), []
    for cluster, total in enumerate(clusters.totals):
        entries = slice(shares.indptr[cluster], shares.indptr[cluster + 1])
        features, inside = shares.indices[entries], shares.data[entries]
        outside = np.maximum(totals[features] - inside * total, 0) / max(clusters.totals.sum() - total, 1e-9)
        scores = inside * np.log((inside + 0.005) / (outside + 0.005)) * showable[features]
        scores = np.maximum(scores if boost is None else scores * boost[features], 1e-6 * inside * showable[features])
        share_of[features] = inside
        halves = vocabulary.halves[features]
        words_shares = np.where(vocabulary.kinds[halves] == CONTENT, share_of[halves], np.inf)
        scores[(halves[:, 0] >= 0) & (inside < PHRASE_SHARE * words_shares.min(axis=1))] = 0
        scores[(halves[:, 0] >= 0) & (showable[features] < CLEAR_PHRASE)] = 0
        best = np.flatnonzero(scores >= np.sort(scores)[-CANDIDATES:][:1].sum())
        best = best[np.argsort(-scores[best], kind="stable")[:CANDIDATES]]
        best = best[scores[best] > 0]
        keywords.append(
            _choose(dict(zip(features[best].tolist(), scores[best].tolist(), strict=True)), share_of, vocabulary)
        )
        share_of[features] = 0
    return keywords


def promoted_words(classifier: Classifier, emphasis: Array) -> list[list[str]]:
    """For each cluster, its words whose weight the labels raised most."""
    clusters, raised = classifier.sums.grouped(classifier.cluster_of), np.maximum(np.log(emphasis), 0)
    keywords = keywords_of(clusters, classifier.vocabulary, boost=raised**2)
    return [[word.text for word in own if word.score > 1e-6] for own in keywords]


def name_clusters(keywords: list[list[Keyword]], taken: Iterable[str] = ()) -> list[str]:
    """A short name for each, with more keywords where it would otherwise repeat an earlier name."""
    used, names = {name.casefold() for name in taken}, []
    for own in keywords:
        parts: list[Keyword] = []
        for keyword in own:
            if not any(word in part.words for part in parts for word in keyword.words):
                parts.append(keyword)
        lengths = np.cumsum([len(part.words) for part in parts])
        fitting = [
            part.score >= NAME_SCORE * parts[0].score and n <= NAME_WORDS
            for part, n in zip(parts, lengths, strict=True)
        ]
        shortest = min([*fitting, False].index(False), NAME_PARTS)
        options = [", ".join(part.text for part in parts[:count]) for count in range(shortest, len(parts) + 1)]
        options = [option or "other" for option in options]
        options += (
            [f"{options[0]} ({number})" for number in range(2, len(used) + 3)] if options[-1].casefold() in used else []
        )
        names.append(next(option for option in options if option.casefold() not in used))
        used.add(names[-1].casefold())
    return names


def _showable(vocabulary: Vocabulary) -> Array:
    """1 for content words and phrases, less for vague ones, and 0 for the rest."""
    words, particles = np.zeros((2, len(vocabulary)))
    content = np.flatnonzero(vocabulary.kinds == CONTENT)
    words[content] = [_clarity(vocabulary.shown[word]) for word in content.tolist()]
    particles[
        [number for word in PARTICLES if (number := vocabulary.word_numbers.get((FUNCTION, word))) is not None]
    ] = 1
    first, second = vocabulary.halves.T
    return np.where(
        vocabulary.kinds == PAIR, words[first] * np.maximum(words[second], particles[second]) * (first != second), words
    )


def _clarity(word: str) -> float:
    if word.isdigit():
        return 0.01
    if len(word) == 1 and is_unspaced(word):
        return 0.45
    return 0.1 if word in VAGUE_WORDS else 1.0


def _choose(scores: dict[int, float], share_of: Array, vocabulary: Vocabulary) -> list[Keyword]:
    """Best first. A word gives way to a phrase that it mostly stands in."""
    phrases = {feature: vocabulary.halves[feature].tolist() for feature in scores if vocabulary.kinds[feature] == PAIR}
    usual: dict[int, int] = {}
    for pair, halves in phrases.items():
        for half in halves:
            if share_of[pair] >= 0.5 * share_of[half]:
                usual.setdefault(half, pair)
    chosen: list[Keyword] = []
    covered: dict[str, list[str]] = defaultdict(list)  # by first letters, which words that are alike share
    for feature, score in scores.items():
        feature = usual.get(feature, feature)
        words = tuple(vocabulary.shown[word] for word in phrases.get(feature, [feature]))
        if not all(any(_alike(word, other) for other in covered[word[:4]]) for word in words):
            chosen.append(Keyword(vocabulary.shown[feature], words, score))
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
