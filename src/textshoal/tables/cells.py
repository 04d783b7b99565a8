"""Cells and chunks of rows. A cell keeps the type that its file gave it."""

import datetime
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice, zip_longest
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.runtime.workers import PART_ROWS
from textshoal.text.packed import packed_if_possible

MOST_COLUMNS = 10_000
LONGEST_CELL = 10_000_000
ROWS_AT_A_TIME = 250
CHUNK_CELLS = 2_000_000
CHUNK_CHARACTERS = 40_000_000

VALUE = re.compile(r"[-+$€£#]?\d[\d\s.,:/TZ+%-]*(?: ?[AP]M)?")  # a number, a date or a time
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
FORMULA_STARTS = "'=+-@\t\r"
_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff]")
_WHOLE_NUMBER = re.compile(r"(-?)0*(\d+)(?:[.,]0{1,2})?")
_NUMBER = re.compile(r"[+-]?(?:\d[\d,.]*|\.\d+)(?:[eE][+-]?\d+)?%?")


class WrittenNumber(float):
    """A JSON number that a float would not write back the same, such as 1.10."""

    written: str

    def __new__(cls, written: str) -> "WrittenNumber":
        number = super().__new__(cls, written)
        number.written = written
        return number

    def __getnewargs__(self) -> tuple[Any]:
        return (self.written,)


@dataclass(frozen=True)
class Formatted:
    """A workbook's number or date, with the format that it is shown in."""

    value: Any
    number_format: str


@dataclass(frozen=True, eq=False)
class Categorical(Sequence[Any]):
    """A categorical column lists each of its values once, so that a writer need format it only once."""

    values: list[Any]
    numbers: Array  # the place of each cell's value

    @classmethod
    def of(cls, cells: Array) -> "Categorical":
        """Make a column of an array of numbers."""
        distinct, numbers = np.unique(cells, return_inverse=True)
        return cls(distinct.tolist(), numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return Categorical(self.values, self.numbers[row])
        return self.values[self.numbers[row]]

    def __iter__(self) -> Iterator[Any]:
        return map(self.values.__getitem__, self.numbers.tolist())


@dataclass
class Chunk:
    """Consecutive rows, held by column."""

    columns: dict[str, Sequence[Any]]
    n_rows: int
    sources: list[str] = field(default_factory=list)  # each row's file
    types: dict[str, Any] = field(default_factory=dict)  # Arrow types, from a Parquet file
    texts: Sequence[str] = ()  # each row's text, once its columns are known
    numbers: Sequence[int] = ()  # each row's number in its file, from 1, as a spreadsheet shows it
    titles: dict[str, str] = field(default_factory=dict)  # a question's wording, where its column's name is a code

    def column(self, name: str) -> Sequence[Any]:
        """Return a column's cells, or those of a nested field such as via.channel. One that is lacking is blank."""
        if name in self.columns:
            return self.columns[name] or [None] * self.n_rows
        for outer, cells in self.columns.items():
            if name.startswith(f"{outer}."):
                return [_nested(cell, name.removeprefix(f"{outer}.")) for cell in cells]
        return [None] * self.n_rows

    def take(self, is_wanted: Iterable[bool]) -> "Chunk":
        is_wanted = list(is_wanted)
        return replace(
            self,
            columns={name: list(compress(cells, is_wanted)) for name, cells in self.columns.items()},
            n_rows=int(sum(is_wanted)),
            sources=list(compress(self.sources, is_wanted)),
            texts=list(compress(self.texts, is_wanted)),
            numbers=list(compress(self.numbers, is_wanted)),
        )

    def packed(self) -> "Chunk":
        """Return the same rows with each column of strings in one buffer, which is quick to store and to write."""
        columns = {name: packed_if_possible(cells) for name, cells in self.columns.items()}
        for name, cells in self.columns.items():
            if cells == self.texts:
                return replace(self, columns=columns, texts=columns[name])
        return replace(self, columns=columns, texts=packed_if_possible(self.texts))

    @classmethod
    def joined(cls, chunks: list["Chunk"]) -> "Chunk":
        if len(chunks) == 1:
            return chunks[0]
        names = dict.fromkeys(name for chunk in chunks for name in chunk.columns)
        columns: dict[str, Sequence[Any]] = {
            name: [cell for chunk in chunks for cell in chunk.column(name)] for name in names
        }
        sources = [source for chunk in chunks for source in chunk.sources]
        texts, types = [text for chunk in chunks for text in chunk.texts], common_types(one.types for one in chunks)
        numbers = [number for chunk in chunks for number in chunk.numbers]
        titles = {name: title for chunk in reversed(chunks) for name, title in chunk.titles.items()}
        return cls(columns, sum(chunk.n_rows for chunk in chunks), sources, types, texts, numbers, titles)


def _nested(cell: Any, path: str) -> Any:
    """Follow a dotted path into a cell. Through lists, it gives one list of all that it finds."""
    if isinstance(cell, list):
        found = (_nested(item, path) for item in cell)
        return [item for own in found for item in (own if isinstance(own, list) else [own]) if item is not None]
    if not isinstance(cell, dict):
        return None
    if path in cell:
        return cell[path]
    key = next((key for key in cell if path.startswith(f"{key}.")), None)
    return None if key is None else _nested(cell[key], path.removeprefix(f"{key}."))


def common_types(types: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """The types on which all agree."""
    first, *others = types
    return {name: kind for name, kind in first.items() if all(other.get(name) == kind for other in others)}


def chunks_of(header: Sequence[Any], rows: Iterable[Sequence[Any]], source: str) -> Iterator[Chunk]:
    """Short rows are padded, and long ones get columns of their own. There is always at least one chunk."""
    check_width(len(header), source)
    rows, columns, n_rows, n_characters, any_given = iter(rows), list[list[Any]](), 0, 0, False
    # Rows become columns a few at a time: many thousands of small lists would keep the garbage collector busy.
    while few := list(islice(rows, ROWS_AT_A_TIME)):
        width = max(len(header), len(columns), *map(len, few))
        check_width(width, source)
        columns += [[""] * n_rows for _ in range(width - len(columns))]
        for column, cells in zip_longest(columns, zip_longest(*few, fillvalue="")):
            column.extend(cells or [""] * len(few))
        n_rows += len(few)
        n_characters += 25 * sum(len(cell) for row in few[::25] for cell in row if type(cell) is str)
        if n_rows >= PART_ROWS or n_rows * width >= CHUNK_CELLS or n_characters >= CHUNK_CHARACTERS:
            yield _chunk(header, columns, n_rows)
            columns, n_rows, n_characters, any_given = [], 0, 0, True
    if n_rows or not any_given:
        yield _chunk(header, columns or [[] for _ in header], n_rows)


def filled_cells(rows: Sequence[Sequence[str]], column: int) -> list[str]:
    return [row[column] for row in rows if len(row) > column and row[column]]


def value_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """List the columns that hold only numbers or dates."""
    columns = (filled_cells(rows, at) for at in range(max(map(len, rows), default=0)))
    return [at for at, cells in enumerate(columns) if len(cells) >= 2 and all(map(VALUE.fullmatch, cells))]


def check_width(n_columns: int, source: str) -> None:
    if n_columns > MOST_COLUMNS:
        raise TextshoalError(f"{source} has over {MOST_COLUMNS:,} columns, which is the limit; check --delimiter.")


def too_long_error(source: str) -> TextshoalError:
    return TextshoalError(
        f"{source} has a cell or line of over {LONGEST_CELL:,} characters, which is the limit; shorten it, or look for "
        "a quotation mark that is never closed."
    )


def column_names(header: Iterable[Any]) -> list[str]:
    """A name for every column: a missing one is numbered, and a repeated one gets a suffix."""
    given = [as_text(name) if as_text(name).strip() else f"column_{at}" for at, name in enumerate(header, 1)]
    used, numbers, names = set(given), dict[str, int](), []
    for name in given:
        number = numbers.get(name, 0) + 1
        while number > 1 and f"{name}_{number}" in used:
            number += 1
        numbers[name] = number
        names.append(f"{name}_{number}" if number > 1 else name)
        used.add(names[-1])
    return names


def unused_name(name: str, used: set[str]) -> str:
    return column_names([*used, name])[-1]


def name_key(name: Any) -> str:
    """Return what is left of a name or a value without its case, its spacing and its Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", as_text(name))).split()).casefold()


def code_key(cell: Any) -> str:
    """Do as `name_key`, for a code or an id that a spreadsheet may have turned into a number: 007, 7 and 7.0."""
    key = name_key(cell).replace("−", "-")
    number = _WHOLE_NUMBER.fullmatch(key)
    return number[1] + number[2] if number else key


def as_text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    if cell is None or cell != cell:
        return ""
    if type(cell) in (int, float):
        return str(cell)
    if isinstance(cell, WrittenNumber):
        return cell.written
    if isinstance(cell, Formatted):
        return as_text(cell.value)
    if isinstance(cell, datetime.timedelta):  # in hours, as a spreadsheet shows it
        days = abs(cell).days
        hours, rest = str(abs(cell) - datetime.timedelta(days)).split(":", 1)
        return f"{'-' * (cell.days < 0)}{24 * days + int(hours)}:{rest}"
    if isinstance(cell, bool | list | dict):
        return json.dumps(cell, ensure_ascii=False, default=as_text)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return cell.isoformat(" ") if isinstance(cell, datetime.datetime) else str(cell)


def as_strings(cells: Iterable[Any]) -> list[str]:
    cells = list(cells)
    return cells if set(map(type, cells)) <= {str} else list(map(as_text, cells))


def escaped(cells: list[str]) -> list[str]:
    """An apostrophe before whatever a spreadsheet would run as a formula. Numbers are left alone."""
    return [f"'{cell}" if _needs_escape(cell) else cell for cell in cells]


def unescaped(cells: Iterable[str]) -> list[str]:
    return [cell[1:] if cell[:1] == "'" and _needs_escape(cell[1:]) else cell for cell in cells]


def _needs_escape(cell: str) -> bool:
    return _FORMULA.match(cell) is not None and _NUMBER.fullmatch(cell) is None


def _chunk(header: Sequence[Any], columns: list[list[Any]], n_rows: int) -> Chunk:
    while len(columns) > len(header) and all(cell == "" for cell in columns[-1]):
        columns.pop()
    names = column_names([*header, *[""] * (len(columns) - len(header))])
    return Chunk(dict(zip(names, columns, strict=True)), n_rows)
