"""What the report needs from the rows themselves, gathered part by part."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textshoal.analysis.breakdowns import BASE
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
    texts: list[tuple[str, list[int], int]]  # a sample of (text, themes, flag)
    points: list[Point]
    by_day: Counter[tuple[int, int]]  # rows by (day's ordinal or 0, theme or BASE)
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
    pairs, mask = codings.pairs.one_each(theme_of), classifier.vocabulary.analyser.mask
    labels, starts = theme_of[pairs.subcluster], np.searchsorted(pairs.row, np.arange(len(codings) + 1))
    share = len(codings) / max(n_rows, 1)
    rows = np.sort(np.random.default_rng(0).permutation(len(codings))[: int(np.ceil(MOST_TEXTS * share))])
    texts = [_shown(as_string(batch.texts[row]), mask) if keep_texts else "" for row in rows.tolist()]
    placed = np.flatnonzero(np.diff(starts)[rows])
    placed = np.sort(np.random.default_rng(1).permutation(placed)[: int(np.ceil(MOST_POINTS * share))])
    main = starts[rows[placed]]
    places = np.searchsorted(np.unique(theme_of[theme_of >= 0]), labels[main])
    anchors, sketches = _positions(encoded.take(pairs.clause[main]), places, classifier, theme_of, centres)
    if segments is not None and mask:
        segments = [masked(segment) for segment in segments]
    base = np.flatnonzero(codings.is_counted if batch.multi else np.diff(starts))
    counted = np.append(pairs.row, base), np.append(labels, np.full(len(base), BASE)), batch.weights
    return Evidence(
        list(
            zip(
                texts,
                (labels[starts[row] : starts[row + 1]].tolist() for row in rows),
                codings.flags[rows].tolist(),
                strict=True,
            )
        ),
        [Point(*point) for point in zip(placed.tolist(), anchors, sketches, strict=True)],
        _totals(None if days is None else days.tolist(), *counted),
        _totals(segments, *counted),
    )


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _shown(text: str, mask: bool) -> str:
    return clipped(masked(text) if mask else text, LONGEST_TEXT)


def _positions(
    texts: Encoded, places: Array, classifier: Classifier, theme_of: Array, centres: Array
) -> tuple[Array, Array]:
    scores = score(classifier, texts)
    by_theme = scores.by_theme(theme_of)[:, -len(centres) :]  # without the dropped ones
    # A rule or a detector may have overruled the scores.
    by_theme[np.arange(len(places)), places] = by_theme.max(axis=1, initial=0) + 0.1 * (
        by_theme.argmax(axis=1) != places
    )
    chances = softmax(by_theme, inverse(MAP_TEMPERATURE * by_theme.max(axis=1).clip(0)))
    projection = np.random.default_rng(0).standard_normal((scores.rows.shape[1], SKETCH_DIMENSIONS), np.float32)
    return chances @ centres, scores.rows @ projection


def _totals(keys: list[Any] | None, rows: Array, labels: Array, weights: Array | None) -> Counter[Any]:
    if keys is None:
        return Counter()
    pairs = zip(map(keys.__getitem__, rows.tolist()), labels.tolist(), strict=True)
    if weights is None:
        return Counter(pairs)
    totals: Counter[Any] = Counter()
    for pair, weight in zip(pairs, weights[rows].tolist(), strict=True):
        totals[pair] += weight
    return totals
