"""Which columns look like the texts, the dates, the scores and the segments, for a user to confirm."""

from contextlib import suppress
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.tables.cells import Chunk, as_strings
from textshoal.tables.columns import guess_text_column, wordiness
from textshoal.tables.dates import days_of
from textshoal.tables.ratings import scores_of

SAMPLE_ROWS, MOST_COLUMNS, MOST_SEGMENTS = 200, 200, 12
MOSTLY = 0.8


def guess_columns(chunk: Chunk) -> dict[str, Any]:
    step = max(chunk.n_rows // SAMPLE_ROWS, 1)
    columns = {name: as_strings(cells[::step]) for name, cells in [*chunk.columns.items()][:MOST_COLUMNS]}
    text = max(columns, key=lambda name: wordiness(columns[name]))
    with suppress(TextshoalError):  # two open questions are as wordy as each other
        text = guess_text_column(chunk, "", ())
    filled = {name: own for name, cells in columns.items() if name != text and (own := [*filter(str.strip, cells)])}
    date = next((name for name, cells in filled.items() if _are_dates(cells)), None)
    scores = [name for name, cells in filled.items() if name != date and _are_scores(cells)]
    score = min(
        scores, key=lambda name: not any(word in name.lower() for word in ("rat", "score", "nps")), default=None
    )
    others = {name: cells for name, cells in filled.items() if name not in (date, *scores)}
    by = [name for name, cells in others.items() if 2 <= len(set(cells)) <= min(MOST_SEGMENTS, len(cells) / 3)]
    return {"text": [text], "date": date, "score": score, "by": by[:1]}


def _are_dates(cells: list[str]) -> bool:
    """A short number may be a date, but is more often an id."""
    is_date = (days_of(cells, "dmy") > 0) | (days_of(cells, "mdy") > 0)
    return bool(np.mean(is_date & [not cell.strip().isdigit() for cell in cells]) > MOSTLY)


def _are_scores(cells: list[str]) -> bool:
    scores = scores_of([cell if cell.strip()[0] in "0123456789★⭐" else "" for cell in cells])
    is_score = np.isin(scores, np.arange(11))
    return bool(is_score.mean() > MOSTLY and 3 <= len(set(scores[is_score])) < len(cells) / 2)
