"""Finding the columns that the user means."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.tables.cells import VALUE, Chunk, as_strings, as_text, code_key, name_key
from textshoal.tables.header import TEXT_NAMES
from textshoal.text.words import is_unspaced

Entry = TypeVar("Entry")

NO_ANSWER = "n/a"
SAMPLE_ROWS = 1000
CLEAR_LEAD = 3  # how many times wordier than the next column the text column must be
MOST_LISTED, MOST_OFFERED = 30, 10
LEAST_PROSE_WORDS = 3
REPLY_MERIT = 0.01  # a company's replies are often longer than what they answer

_LAST_NUMBER = re.compile(r"[ _.]?\d+$")
_ID = re.compile(r"[A-Za-z_-]*\d[\w-]*")
_REPLY = re.compile(
    r"\breply\b|\b(?:developer|owner|agent|company|business|staff|management|seller|host|our) (?:response|answer)"
    r"|\bresponse from\b",
    re.IGNORECASE,
)


def find_column(name: str, columns: Iterable[str], source: str, option: str) -> str:
    """Find the column of this name, whatever its case and spaces."""
    columns = list(columns)
    matches = [name] if name in columns else [column for column in columns if name_key(column) == name_key(name)]
    if not matches:
        raise TextshoalError(f"{source} has no column {name!r}; give {option} one of: {_listed(columns)}.")
    return matches[0]


def find_columns(names: Iterable[str], columns: Iterable[str], source: str, option: str) -> list[str]:
    """Find several columns. A name that ends in a star, and is no column's, stands for all that start so."""
    columns, found = list(columns), []
    for name in names:
        is_pattern = name.endswith("*") and name_key(name) not in map(name_key, columns)
        alike = [column for column in columns if is_pattern and name_key(column).startswith(name_key(name[:-1]))]
        found += alike or [find_column(name, columns, source, option)]
    return list(dict.fromkeys(found))


def unread_twins(chosen: Sequence[str], chunk: Chunk) -> list[str]:
    """List the filled columns that are named as one of these but for a number, as Comment_2 or Code 3 are."""
    stems = {_LAST_NUMBER.sub("", name_key(name)) for name in chosen}
    twins = (name for name in chunk.columns if name not in chosen and _LAST_NUMBER.sub("", name_key(name)) in stems)
    return [name for name in twins if any(map(str.strip, as_strings(chunk.columns[name])))]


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


def wordiest_first(chunk: Chunk, taken: Iterable[str | None] = ()) -> dict[str, float]:
    """Rate each column and field as the home of the texts, the likeliest first."""
    step, taken = max(chunk.n_rows // SAMPLE_ROWS, 1), set(taken)
    merits = {}
    for name in fields_of(chunk):
        if name not in taken:
            words = 0 if name == "cluster_name" else wordiness(chunk.column(name)[::step])
            if _is_a_reply(name):
                words *= REPLY_MERIT
            merits[name] = 2 * words if name_key(name) in TEXT_NAMES else words
    return dict(sorted(merits.items(), key=lambda entry: -entry[1]))


def guess_text_column(chunk: Chunk, source: str, taken: Iterable[str | None]) -> str:
    """Choose the column named "text", or the one that holds far more distinct words than any other."""
    taken = set(taken)
    columns = [name for name in chunk.columns if name not in taken]
    if (len(columns) == 1 or "text" in columns) and _holds_text(chunk, columns[0] if len(columns) == 1 else "text"):
        return columns[0] if len(columns) == 1 else "text"  # the usual case needs no count of words
    merits = {name: merit for name, merit in wordiest_first(chunk, taken).items() if merit}
    for name in merits:
        if name_key(name) == "text":
            return name
    check_for_text(chunk, merits, source)
    best, *others = sorted(merits, key=lambda name: name not in chunk.columns)
    rivals = [name for name in others if name in chunk.columns and not re.fullmatch(rf"{re.escape(best)}_\d+", name)]
    has_a_lead = all(merits[best] > CLEAR_LEAD * merits[name] for name in rivals)
    if best in chunk.columns and has_a_lead and not (rivals and _is_a_reply(best)):
        return best
    raise TextshoalError(
        f"It is not clear which column of {source} holds the texts; give --text one of these, which have the most "
        f"words: {_listed(list(merits)[:MOST_OFFERED])}."
    )


def check_for_text(chunk: Chunk, merits: Mapping[str, float], source: str) -> None:
    """Refuse a table with no words, or whose comments are blank beside columns of names or choices."""
    wordy = [name for name, merit in merits.items() if merit]
    blank = [name for name in chunk.columns if _is_named_for_text(name) and not _holds_text(chunk, name)]
    if wordy and (not blank or any(_is_named_for_text(name) or _is_prose(chunk, name) for name in wordy)):
        return
    cause = f"{blank[0][:60]!r} has no words in it" if blank else "it has only numbers, dates and ids"
    raise TextshoalError(
        f"No column holds text in {source}: {cause}; check that it is the right file and sheet, or give --text."
    )


def _is_a_reply(name: str) -> bool:
    return _REPLY.search(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", name)) is not None


def _is_named_for_text(name: str) -> bool:
    return not TEXT_NAMES.isdisjoint(re.split(r"[\W_]+", name_key(name))[-1:])


def _holds_text(chunk: Chunk, name: str) -> bool:
    cells = (_words(cell).strip() for cell in chunk.column(name))
    return any(cell and not VALUE.fullmatch(cell) and not _ID.fullmatch(cell) for cell in cells)


def _is_prose(chunk: Chunk, name: str) -> bool:
    """Say whether a column's cells are mostly different, and longer than people's names."""
    cells = [cell for cell in map(_words, chunk.column(name)[:SAMPLE_ROWS]) if cell.strip()]
    return wordiness(cells) >= LEAST_PROSE_WORDS * len(cells) / 2 and wordiness(cells) > 2 * len(set(cells))


def texts_of(chunk: Chunk, paths: Iterable[Sequence[str]], missing: Collection[str] = ()) -> list[str]:
    """Join the cells of these columns or fields, row by row. No phrase runs from one column into the next."""
    columns = [
        [cell if type(cell) is str and not inner else _words(cell, inner) for cell in chunk.column(name)]
        for name, *inner in paths
    ]
    if len(columns) == 1:
        return with_non_answers(columns[0], missing)
    return [_joined(cells, missing) for cells in zip(*columns, strict=True)]


def with_non_answers(texts: list[Entry], missing: Collection[str]) -> list[Entry | str]:
    """Put a plain non-answer in the place of each text that is one of the `missing` codes."""
    if not missing:
        return list(texts)
    codes = {code_key(code) for code in missing}
    return [NO_ANSWER if isinstance(text, str) and code_key(text) in codes else text for text in texts]


def _joined(cells: Sequence[str], missing: Collection[str]) -> str:
    filled = [cell for cell in cells if cell.strip()]
    answers = [cell for cell, read in zip(filled, with_non_answers(filled, missing), strict=True) if cell is read]
    return NO_ANSWER if filled and not answers else " | ".join(answers)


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
