"""Each row's theme, from its scores."""

from dataclasses import dataclass

import numpy as np

from textshoal.common.arrays import Array, compact
from textshoal.methods.linear import top
from textshoal.scoring.classifier import Classifier
from textshoal.scoring.encoding import Encoded
from textshoal.scoring.scores import Scores, map_scores
from textshoal.text.non_answers import ORDINARY, WEAK

CLOSE_SECOND = 0.25  # of the best theme's probability


@dataclass(frozen=True)
class Codings:
    """An entry for each row. They hold subclusters, not themes, and so outlast any edit. -1 is no theme."""

    subcluster: Array
    second: Array  # a subcluster of the second-best theme where that is close, or -1
    confidence: Array
    fit: Array
    flags: Array

    def __len__(self) -> int:
        return len(self.flags)

    @classmethod
    def joined(cls, parts: list["Codings"]) -> "Codings":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__dataclass_fields__))


def code(texts: Encoded, *, classifier: Classifier, theme_of: Array, reject_weak: bool, n_jobs: int | None) -> Codings:
    """`theme_of` is each subcluster's theme."""
    theme_of = compact(theme_of)
    a_part_of = np.append(np.unique(theme_of, return_index=True)[1], -1).astype(np.int32)

    def code_block(scores: Scores) -> Codings:
        (subcluster, fit), given, flags = scores.placement, scores.texts.codes >= 0, scores.texts.flags
        chances, own = scores.probabilities(theme_of), (np.arange(len(fit)), theme_of[subcluster])
        confidence, chances[own] = chances[own], -1
        (rival,), (chance,) = (column.T for column in top(chances, 1))
        weak = (flags == ORDINARY) & (fit < classifier.weak_below[scores.cluster])
        scored = (flags == ORDINARY) & ~given & ~(weak & reject_weak)
        return Codings(
            np.where(scored | given, subcluster, -1),
            a_part_of[np.where(scored & (chance >= CLOSE_SECOND * confidence), rival, -1)],
            np.where(scored, confidence, given).astype(np.float32),
            fit.astype(np.float32),
            np.where(given, ORDINARY, np.where(weak, WEAK, flags)).astype(np.uint8),
        )

    return Codings.joined(map_scores(code_block, classifier, texts, n_jobs))


def theme_ids(texts: Encoded, *, classifier: Classifier, theme_of: Array) -> Array:
    """The themes of `code` alone, which is quicker: a text's subcluster matters only where a cluster is split."""
    first_parts = np.searchsorted(classifier.cluster_of, np.arange(classifier.n_clusters))
    is_split = (theme_of != theme_of[first_parts][classifier.cluster_of]).any()
    parts = map_scores(lambda one: one.placement[0] if is_split else first_parts[one.cluster], classifier, texts)
    return np.where(texts.flags == ORDINARY, theme_of[np.concatenate(parts)], -1).astype(np.int64)


def theme_probabilities(texts: Encoded, *, classifier: Classifier, theme_of: Array) -> Array:
    chances = np.vstack(map_scores(lambda one: one.probabilities(theme_of), classifier, texts), dtype=np.float64)
    chances[texts.flags != ORDINARY] = 1
    return chances / chances.sum(axis=1, keepdims=True)
