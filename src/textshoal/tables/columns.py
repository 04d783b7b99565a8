"""Finding the columns that the user means."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.tables.cells import Chunk, as_strings, as_text, name_key
from textshoal.tables.header import TEXT_NAMES
from textshoal.text.words import is_unspaced

SAMPLE_ROWS = 1000
CLEAR_LEAD = 3  # how many times wordier than the next column the text column must be
MOST_LISTED = 30


def find_column(name: str, columns: Iterable[str], source: str, option: str) -> str:
    """Case and surrounding spaces do not matter."""
    columns = list(columns)
    matches = [name] if name in columns else [column for column in columns if name_key(column) == name_key(name)]
    if not matches:
        raise TextshoalError(f"{source} has no column {name!r}; give {option} one of: {_listed(columns)}.")
    return matches[0]


def fields_of(chunk: Chunk) -> dict[str, tuple[str, ...]]:
    """The columns, and the fields nested in them by dotted names, each with its path."""
    fields: dict[str, tuple[str, ...]] = {name: (name,) for name in chunk.columns}
    level: list[tuple[tuple[str, ...], Any]] = [
        ((name,), cell) for name, cells in chunk.columns.items() for cell in cells[:SAMPLE_ROWS]
    ]
    while level := [(path, cell) for path, cell in level if isinstance(cell, dict | list)]:
        inner = [(path, item) for path, cell in level if isinstance(cell, list) for item in cell]
        level = inner + [
            ((*path, key), item) for path, cell in level if isinstance(cell, dict) for key, item in cell.items()
        ]
        fields |= {name: path for path, _ in level if (name := ".".join(path)) not in fields}
    return fields


def guess_text_column(chunk: Chunk, source: str, taken: Iterable[str | None]) -> str:
    """The only column, the one named "text", or one that holds far more distinct words than any other."""
    columns = [name for name in chunk.columns if name not in taken]
    if len(columns) == 1:
        return columns[0]
    step = max(chunk.n_rows // SAMPLE_ROWS, 1)
    counts = {name: wordiness(chunk.columns[name][::step]) for name in columns if name != "cluster_name"}
    for name, words in counts.items():
        if name_key(name) == "text" and (words or not any(counts.values())):
            return name
    merits = sorted(
        ((words * (2 if name_key(name) in TEXT_NAMES else 1), name) for name, words in counts.items()), reverse=True
    )
    if merits and merits[0][0] > CLEAR_LEAD * max([merit for merit, _ in merits[1:]], default=0):
        return merits[0][1]
    raise TextshoalError(
        f"It is not clear which column of {source} holds the texts; give --text one of: {_listed([*fields_of(chunk)])}."
    )


def texts_of(chunk: Chunk, paths: Iterable[Sequence[str]]) -> list[str]:
    """The cells of these columns or fields, joined row by row. No phrase runs from one column into the next."""
    columns = [
        [cell if type(cell) is str and not inner else _words(cell, inner) for cell in chunk.column(name)]
        for name, *inner in paths
    ]
    if len(columns) == 1:
        return columns[0]
    return [" | ".join(cell for cell in cells if cell.strip()) for cells in zip(*columns, strict=True)]


def weights_of(chunk: Chunk, name: str) -> Array:
    """A blank weight counts as 1, and a decimal comma is understood."""
    weights = np.ones(chunk.n_rows)
    for row, cell in enumerate(as_strings(chunk.column(name))):
        whole, comma, decimals = cell.strip().partition(",")
        try:
            is_thousands = comma and len(decimals) == 3 and whole != "0"
            weights[row] = np.nan if is_thousands else float(cell.strip().replace(",", ".") or 1)
        except ValueError:
            weights[row] = np.nan
        if not 0 <= weights[row] < 1e15:
            raise TextshoalError(
                f"The weight column {name!r} holds {cell[:40]!r}; write plain numbers from 0, such as 2 or 1.5."
            )
    return weights


def _words(cell: Any, path: Sequence[str] = ()) -> str:
    if isinstance(cell, list):
        return " ".join(_words(item, path) for item in cell)
    if path:
        return _words(cell.get(path[0]), path[1:]) if isinstance(cell, dict) else ""
    return as_text(cell)


def wordiness(cells: Sequence[Any]) -> float:
    """The words in a column's distinct cells. Ids, addresses and numbers are not words."""
    texts = {_words(cell)[:1000] for cell in cells if not isinstance(cell, dict)}
    pieces = (piece.strip(".,;:!?\"'()") for text in texts for piece in text.split())
    return sum(len(piece) / 3 if is_unspaced(piece) else _is_word(piece) for piece in pieces)


def _is_word(piece: str) -> bool:
    return piece[:1].isalpha() and not any(character.isdigit() or character in "@/_" for character in piece)


def _listed(columns: list[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in columns[:MOST_LISTED])
    return shown + (f" and {len(columns) - MOST_LISTED} more" if len(columns) > MOST_LISTED else "")
