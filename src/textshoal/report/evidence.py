"""What the report needs from the rows themselves, gathered part by part."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textshoal.coding.codings import Codings
from textshoal.common.arrays import Array, inverse
from textshoal.scoring.classifier import Classifier
from textshoal.scoring.encoding import Batch, Encoded
from textshoal.scoring.scores import score, softmax
from textshoal.text.privacy import masked
from textshoal.text.tokens import as_string

MOST_TEXTS = 25_000
MOST_POINTS = 4000
LONGEST_TEXT = 320
SKETCH_DIMENSIONS = 24
MAP_TEMPERATURE = 0.07  # of a text's best score: only close rivals draw it away from its cluster


@dataclass(frozen=True)
class Point:
    """A text on the map."""

    text: int  # its place in `Evidence.texts`
    anchor: Array  # the clusters' centres, averaged by how well it scores with each
    sketch: Array  # a random projection of its own vector


@dataclass(frozen=True)
class Evidence:
    texts: list[tuple[str, int, int]]  # a sample of (text, cluster, flag)
    points: list[Point]
    by_day: Counter[tuple[int, int]]  # rows by (day's ordinal or 0, cluster)
    by_segment: Counter[tuple[str, int]]

    def __add__(self, other: "Evidence") -> "Evidence":
        later = [replace(point, text=point.text + len(self.texts)) for point in other.points]
        self.by_day.update(other.by_day)
        self.by_segment.update(other.by_segment)
        return Evidence(self.texts + other.texts, self.points + later, self.by_day, self.by_segment)


def gather_evidence(
    batch: Batch,
    encoded: Encoded,
    codings: Codings,
    days: Array | None,
    segments: list[str] | None,
    *,
    classifier: Classifier,
    theme_of: Array,
    centres: Array,
    keep_texts: bool,
    n_rows: int,
) -> Evidence:
    labels, mask = np.append(theme_of, -1)[codings.subcluster], classifier.vocabulary.analyser.mask
    share = len(labels) / max(n_rows, 1)
    rows = np.sort(np.random.default_rng(0).permutation(len(labels))[: int(np.ceil(MOST_TEXTS * share))])
    texts = [_shown(as_string(batch.texts[row]), mask) if keep_texts else "" for row in rows.tolist()]
    placed = np.flatnonzero(labels[rows] >= 0)
    placed = np.sort(np.random.default_rng(1).permutation(placed)[: int(np.ceil(MOST_POINTS * share))])
    anchors, sketches = _positions(encoded.take(rows[placed]), classifier, theme_of, centres)
    if segments is not None and mask:
        segments = [masked(segment) for segment in segments]
    return Evidence(
        list(zip(texts, labels[rows].tolist(), codings.flags[rows].tolist(), strict=True)),
        [Point(*point) for point in zip(placed.tolist(), anchors, sketches, strict=True)],
        _totals(None if days is None else days.tolist(), labels, batch.weights),
        _totals(segments, labels, batch.weights),
    )


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _shown(text: str, mask: bool) -> str:
    return clipped(masked(text) if mask else text, LONGEST_TEXT)


def _positions(texts: Encoded, classifier: Classifier, theme_of: Array, centres: Array) -> tuple[Array, Array]:
    scores = score(classifier, texts)
    by_theme = scores.by_theme(theme_of)
    chances = softmax(by_theme, inverse(MAP_TEMPERATURE * by_theme.max(axis=1).clip(0)))
    projection = np.random.default_rng(0).standard_normal((scores.rows.shape[1], SKETCH_DIMENSIONS), np.float32)
    return chances @ centres, scores.rows @ projection


def _totals(keys: list[Any] | None, labels: Array, weights: Array | None) -> Counter[Any]:
    if keys is None:
        return Counter()
    pairs = zip(keys, labels.tolist(), strict=True)
    if weights is None:
        return Counter(pairs)
    totals: Counter[Any] = Counter()
    for pair, weight in zip(pairs, weights.tolist(), strict=True):
        totals[pair] += weight
    return totals
