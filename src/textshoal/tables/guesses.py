"""Which columns look like the texts, the dates, the scores and the segments, for a user to confirm."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.tables.cells import Chunk, as_strings
from textshoal.tables.columns import check_for_text, guess_text_column, wordiest_first
from textshoal.tables.dates import are_dates
from textshoal.tables.ratings import number_in

SAMPLE_ROWS, MOST_COLUMNS, MOST_SEGMENTS = 200, 200, 12
MOSTLY = 0.8
OTHER_TEXT = 0.2  # of the text column's words
_SCORE_NAME = re.compile("rat|score|nps", re.IGNORECASE)
_WAVE_NAME = re.compile(r"(?:survey[ _]?)?wave", re.IGNORECASE)
_WEIGHT_NAME = re.compile(r"(?:survey[ _]?)?(?:weights?|wgt|wt)", re.IGNORECASE)
_ID_NAME = re.compile(r"(?:^|[\W_])(?i:id|key)$|[a-z]I[dD]$")


def guess_columns(chunk: Chunk, source: str) -> dict[str, Any]:
    merits = wordiest_first(chunk)
    check_for_text(chunk, merits, source)
    text = next(iter(merits))
    with suppress(TextshoalError):  # two open questions are as wordy as each other
        text = guess_text_column(chunk, source, ())
    step = max(chunk.n_rows // SAMPLE_ROWS, 1)
    columns = {name: as_strings(cells[::step]) for name, cells in [*chunk.columns.items()][:MOST_COLUMNS]}
    filled = {name: own for name, cells in columns.items() if name != text and (own := [*filter(str.strip, cells)])}
    date = next((name for name, cells in filled.items() if are_dates(cells)), None)
    scores = [name for name, cells in filled.items() if name != date and _are_scores(cells)]
    score = min(scores, key=lambda name: not _SCORE_NAME.search(name), default=None)
    others = {name: cells for name, cells in filled.items() if name not in (date, *scores)}
    by = [name for name, cells in others.items() if 2 <= len(set(cells)) <= min(MOST_SEGMENTS, len(cells) / 3)]
    ids = (name for name in filled if _ID_NAME.search(name) and _are_distinct(as_strings(chunk.columns[name])))
    wave = next((name for name, cells in filled.items() if _WAVE_NAME.fullmatch(name) and _are_few(cells)), None)
    weight = next(
        (name for name, cells in filled.items() if _WEIGHT_NAME.fullmatch(name) and _are_weights(cells)), None
    )
    by = [name for name in by if name not in (wave, weight)]
    return {
        "text": [text],
        "date": None if date == wave else date,
        "score": None if score in (wave, weight) else score,
        "by": by[:1],
        "id": next(ids, None),
        "wave": wave,
        "weight": weight,
        "other_texts": [name for name in merits if name != text and merits[name] > merits[text] * OTHER_TEXT],
    }


def _are_few(cells: list[str]) -> bool:
    return len(set(cells)) <= len(cells) / 3


def _are_weights(cells: list[str]) -> bool:
    """Say whether these are numbers with a mean near 1, as a survey's weights are and a parcel's are not."""
    weights = np.array([number_in(cell) for cell in cells])
    return bool((weights >= 0).all() and 0.7 < weights.mean() < 1.4)


def _are_scores(cells: list[str]) -> bool:
    scores = np.array([number_in(cell) if cell.strip()[0] in "0123456789★⭐" else np.nan for cell in cells])
    is_score = np.isin(scores, np.arange(11))
    return bool(is_score.mean() > MOSTLY and 3 <= len(set(scores[is_score])) < len(cells) / 2)


def _are_distinct(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    return len(set(filled)) == len(filled) > MOSTLY * len(cells)
