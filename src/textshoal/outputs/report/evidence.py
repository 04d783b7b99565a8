"""The texts that the report holds, and their places on its map, gathered part by part."""

import json
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Batch, Encoded
from textshoal.discovery.methods.linear import softmax
from textshoal.discovery.scores import Scores, score
from textshoal.findings.sentiment import Sentiments
from textshoal.runtime.arrays import Array, inverse
from textshoal.tables.lengths import clipped
from textshoal.text.markup import readable
from textshoal.text.privacy import Privacy
from textshoal.text.tokens import as_string
from textshoal.themes.codings import Codings

TEXT_BYTES = 7_000_000  # Plotly takes 5 MB, and the rest of the page up to 3
SIGNS = {1: "+", 0: "0", -1: "-"}
ROW_BYTES, THEME_BYTES = 19, 6  # in the page, beside a text
OVERRULING_LEAD = 0.1
MOST_TEXTS = 60_000  # the search stays quick
LONGEST_TEXT = 100_000
MOST_POINTS = 4000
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
    # For all rows or a random sample: the text, its themes, its flag, its row from 1, and a sign for each theme's tone.
    texts: list[tuple[str, list[int], int, int, str]]
    points: list[Point]

    def __add__(self, other: "Evidence") -> "Evidence":
        later = [replace(point, text=point.text + len(self.texts)) for point in other.points]
        return Evidence(self.texts + other.texts, self.points + later)


def gather_evidence(
    batch: Batch,
    encoded: Encoded,
    codings: Codings,
    first_row: int,
    judged: Sentiments | None,
    *,
    classifier: Classifier,
    theme_of: Array,
    ids: Array,
    centres: Array,
    privacy: Privacy,
    n_rows: int,
) -> Evidence:
    """Take this part's share of the texts that the page has room for, in random order. It has `n_rows` in all."""
    pairs, share = codings.pairs, len(codings) / max(n_rows, 1)
    starts = np.searchsorted(pairs.row, np.arange(len(codings) + 1))
    themes, bounds, flags = pairs.theme.tolist(), starts.tolist(), codings.flags.tolist()
    signs = "".join(SIGNS.get(tone, " ") for tone in judged.pair_tones.tolist()) if judged else ""
    rows = np.random.default_rng(0).permutation(len(codings))[: int(np.ceil(MOST_TEXTS * share))]
    texts, room = [], TEXT_BYTES * share
    for row in rows.tolist():
        text = clipped(privacy.shown(readable(as_string(batch.texts[row]))) or "", LONGEST_TEXT)
        own = themes[bounds[row] : bounds[row + 1]]
        room -= _size(text) + THEME_BYTES * len(own) + ROW_BYTES
        if room < 0:
            break
        texts.append((text, own, flags[row], first_row + row + 1, signs[bounds[row] : bounds[row + 1]]))
    placed = np.flatnonzero(np.diff(starts)[rows[: len(texts)]])[: int(np.ceil(MOST_POINTS * share))]
    main = pairs[starts[rows[placed]]]
    scores = score(classifier, encoded.take(main.clause))
    anchors = _pulls(scores, main.theme, theme_of, ids) @ centres
    sketches = scores.rows @ _projection(scores.rows.shape[1])
    return Evidence(texts, [Point(*point) for point in zip(placed.tolist(), anchors, sketches, strict=True)])


def as_json(value: Any) -> str:
    """Write JSON with no "<", so that no text can end the script element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _size(text: str) -> int:
    return len(json.encoder.encode_basestring(text).encode(errors="replace")) + 5 * text.count("<")


def _pulls(scores: Scores, themes: Array, theme_of: Array, ids: Array) -> Array:
    """Say how strongly each theme's centre draws each text. Its own theme draws most, even against the scores."""
    voted = np.unique(theme_of)
    by_theme = np.zeros((len(themes), len(ids)), np.float32)
    by_theme[:, np.searchsorted(ids, voted[voted >= 0])] = scores.by_theme(theme_of)[:, voted >= 0]
    own = np.searchsorted(ids, themes)
    lead = np.where(by_theme.argmax(axis=1) == own, 0, OVERRULING_LEAD)
    by_theme[np.arange(len(own)), own] = by_theme.max(axis=1, initial=0) + lead
    return softmax(by_theme, inverse(MAP_TEMPERATURE * by_theme.max(axis=1).clip(0)))


@lru_cache(maxsize=1)
def _projection(n_features: int) -> Array:
    return np.random.default_rng(0).standard_normal((n_features, SKETCH_DIMENSIONS), np.float32)
