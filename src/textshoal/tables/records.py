"""JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.runtime.workers import PART_ROWS
from textshoal.tables.cells import (
    CHUNK_CELLS,
    LONGEST_CELL,
    Chunk,
    WrittenNumber,
    check_width,
    column_names,
    too_long_error,
)

MOST_DEPTH = 100
LARGEST_DOCUMENT = 1 << 30


def _number(written: str) -> float:
    return float(written) if repr(float(written)) == written else WrittenNumber(written)


_DECODER = json.JSONDecoder(parse_float=_number, strict=False)


def is_json_lines(lines: list[str]) -> bool:
    """Whether the first two lines that hold anything are each a whole JSON object or string."""
    filled = [line for line in lines if line.strip()][:2]
    try:
        return len(filled) == 2 and all(isinstance(_DECODER.decode(line), dict | str) for line in filled)
    except (ValueError, RecursionError):
        return False


def read_json_lines(lines: Iterable[str], source: str) -> Iterator[Chunk]:
    return _chunks((_parse(line, source, number) for number, line in enumerate(lines) if line.strip()), source)


def read_json(text: str, source: str) -> Iterator[Chunk]:
    """A list of objects or strings, which may be inside an object; or an object of columns."""
    if len(text) > LARGEST_DOCUMENT:
        raise TextshoalError(f"{source} is a JSON document of over 1 GB, which is the limit; save it as JSON Lines.")
    return _chunks(iter(_records(_parse(text, source, 0), source)), source)


def _records(document: Any, source: str) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    tables = [key for key, value in lists.items() if isinstance(value[0], dict)]
    values = list(document.values())
    if len(tables) > 1:
        raise TextshoalError(f"{source} holds several lists of records ({', '.join(tables)}); save one on its own.")
    if tables:
        return lists[tables[0]]
    if {"columns", "data"} <= set(lists) and all(isinstance(row, list) for row in lists["data"]):
        return [dict(zip(column_names(lists["columns"]), row, strict=False)) for row in lists["data"]]
    if len(values) > 1 and all(
        isinstance(value, str) and any(map(str.isdigit, key)) for key, value in document.items()
    ):
        return [{"key": key, "text": text} for key, text in document.items()]
    if lists and len(lists) == len(document) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if all(key.isdigit() for key in values[0]):  # pandas's default: column, then row
            return [{name: column.get(row) for name, column in document.items()} for row in values[0]]
        return (
            _records(values[0], source) if len(values) == 1 else [{"key": key} | row for key, row in document.items()]
        )
    return next(iter(lists.values())) if len(lists) == 1 else [document]


def _parse(text: str, source: str, lines_before: int) -> Any:
    too_deep = TextshoalError(f"{source} nests JSON over {MOST_DEPTH} levels deep, which is the limit; flatten it.")
    try:
        level = [document := _DECODER.decode(text)]
    except RecursionError as error:
        raise too_deep from error
    except ValueError as error:
        line = lines_before + getattr(error, "lineno", 1) if not lines_before else lines_before + 1
        raise TextshoalError(
            f"{source} is not valid JSON on line {line} ({getattr(error, 'msg', 'a huge number')}); mend it."
        ) from error
    for _ in range(MOST_DEPTH + 1 if text.count("[") + text.count("{") > MOST_DEPTH else 0):
        inner = (
            value.values() if isinstance(value, dict) else value for value in level if isinstance(value, dict | list)
        )
        if not (level := list(chain.from_iterable(inner))):
            break
    else:
        if level and level[0] is not document:
            raise too_deep
    return document


def _chunks(records: Iterator[Any], source: str) -> Iterator[Chunk]:
    names: dict[str, None] = {}
    while rows := [
        row if isinstance(row, dict) else {"text": row}
        for row in islice(records, min(PART_ROWS, CHUNK_CELLS // max(len(names), 40)))
    ]:
        names |= dict.fromkeys(chain.from_iterable(rows))
        check_width(len(names), source)
        if any(isinstance(cell, str) and len(cell) > LONGEST_CELL for row in rows for cell in row.values()):
            raise too_long_error(source)
        yield Chunk({name: [row.get(name) for row in rows] for name in names}, len(rows))
