"""Scores as people type them: 4, 4.5, "4/5", "9 - Very likely", "Good (4)" or four stars."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import warn
from textshoal.tables.cells import as_strings

_NUMBER = r"([-+]?\d{1,15}(?:[.,]\d{1,20})?)"
_SCORE = re.compile(rf"\D*?(?<![\w.,]){_NUMBER}(?: ?(?:/|out of|of|von|sur|de) ?(\d{{1,3}}))?(?![.,]?\d)\D*")
_LONGEST = 100


def scores_of(cells: Sequence[Any]) -> Array:
    """NaN where a cell is blank or holds no single score."""
    texts = as_strings(cells)
    scores = {text: _read(text)[0] for text in set(texts)}
    return np.array([scores[text] for text in texts], np.float64)


def scale_evidence(cells: Sequence[Any]) -> Counter[tuple[str, str]]:
    """How many cells there are of each kind, under (kind, an example)."""
    evidence, examples = Counter[tuple[str, str]](), dict[str, str]()
    for text, count in Counter(as_strings(cells)).items():
        score, top = _read(text)
        kind = "unread" if math.isnan(score) else f"/{top}" if top else "usual" if 0 <= score <= 10 else "beyond"
        evidence[kind, examples.setdefault(kind, text[:40])] += count * bool(text.strip())
    return +evidence


def check_scale(evidence: Iterable[Counter[tuple[str, str]]], column: str) -> None:
    counts, examples = Counter[str](), dict[str, str]()
    for (kind, example), count in sum(evidence, Counter[tuple[str, str]]()).items():
        counts[kind], examples[kind] = counts[kind] + count, example
    if counts.total() == counts["unread"]:
        raise TextshoalError(f"No cell of the column {column!r} holds a score; give `score` a column of numbers.")
    if len(scales := [example for kind, example in examples.items() if kind[0] == "/"]) > 1:
        raise TextshoalError(
            f"The column {column!r} holds both {scales[0]!r} and {scales[1]!r}; put them on one scale."
        )
    if counts["unread"]:
        warn(
            f"{counts['unread']:,} cells of {column!r} hold no score, such as {examples['unread']!r}, and are left out."
        )
    if 0 < counts["beyond"] < counts.total() / 10:
        warn(
            f"Most of {column!r} is from 0 to 10, but {counts['beyond']:,} cells are not, such as "
            f"{examples['beyond']!r}; they count as scores, so blank them if they stand for no answer."
        )


def _read(text: str) -> tuple[float, str | None]:
    """The score, and the top of its scale if it says."""
    text = text.strip().replace("−", "-").replace("\ufe0f", "")
    if text and not text.strip("★⭐☆ "):
        return text.count("★") + text.count("⭐"), None
    match = _SCORE.fullmatch(text) if len(text) <= _LONGEST else None
    return (float(match[1].replace(",", ".")), match[2]) if match else (math.nan, None)
