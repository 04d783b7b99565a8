"""The texts that the report holds, gathered part by part."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.findings.sentiment import Sentiments
from textshoal.tables.lengths import clipped
from textshoal.text.markup import readable
from textshoal.text.privacy import Privacy
from textshoal.text.tokens import as_string
from textshoal.themes.codings import Codings

TEXT_BYTES = 7_000_000  # Plotly takes 5 MB, and the rest of the page up to 3
SIGNS = {1: "+", 0: "0", -1: "-"}
ROW_BYTES, THEME_BYTES = 19, 6  # in the page, beside a text
MOST_TEXTS = 60_000  # the search stays quick
LONGEST_TEXT = 100_000
MOST_POINTS = 4000


@dataclass(frozen=True)
class Evidence:
    # For all rows or a random sample: the text, its themes, its flag, its row from 1, and a sign for each theme's tone.
    texts: list[tuple[str, list[int], int, int, str]]
    points: list[int]  # the places among those of the texts that are on the map
    units: Encoded  # for each point, the clause that earned its main theme

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        texts: list[tuple[str, list[int], int, int, str]] = []
        points = []
        for part in parts:
            points += [len(texts) + point for point in part.points]
            texts += part.texts
        return cls(texts, points, Encoded.joined([part.units for part in parts]))


def gather_evidence(
    batch: Batch,
    encoded: Encoded,
    codings: Codings,
    first_row: int,
    judged: Sentiments | None,
    *,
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
    return Evidence(texts, placed.tolist(), encoded.take(main.clause))


def as_json(value: Any) -> str:
    """Write JSON with no "<", so that no text can end the script element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _size(text: str) -> int:
    return len(json.encoder.encode_basestring(text).encode(errors="replace")) + 5 * text.count("<")
