"""JSON and JSON Lines."""

import json
import re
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
_SPACE = re.compile(r"[\s,]*")
_PAGING = re.compile(
    r"pag(?:e|in)|cursor|next|prev|count|total|offset|limit|more|links|meta|start|max|after|before|end_|last|^ok$|^object$",
    re.IGNORECASE,
)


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
    documents = (one for at, line in enumerate(lines) if line.strip() for one in _documents(line, source, at))
    return _chunks(chain.from_iterable(map(_on_a_page, documents)), source)


def read_json(text: str, source: str) -> Iterator[Chunk]:
    """Read a list of objects or strings, which may be inside an object; an object of columns; or several pages."""
    if len(text) > LARGEST_DOCUMENT:
        raise TextshoalError(f"{source} is a JSON document of over 1 GB, which is the limit; save it as JSON Lines.")
    documents = _documents(text, source, 0)
    if len(documents) == 1:
        return _chunks(iter(_records(documents[0], source)), source)
    return _chunks(chain.from_iterable(map(_on_a_page, documents)), source)


def _on_a_page(document: Any) -> list[Any]:
    """Return the records on one page of a service's answer. Any other document is a record itself."""
    if isinstance(document, list) and all(isinstance(item, dict) for item in document):
        return document
    if not isinstance(document, dict):
        return [document]
    content = [value for key, value in document.items() if not _is_paging(key, value)]
    if len(content) == 1 and isinstance(content[0], list) and all(isinstance(item, dict) for item in content[0]):
        return content[0]
    return [document]


def _is_paging(key: str, value: Any) -> bool:
    return not (isinstance(value, list) and key != "links") and _PAGING.search(key) is not None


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


def _documents(text: str, source: str, lines_before: int) -> list[Any]:
    """Parse the JSON documents that stand end to end in a text."""
    documents: list[Any] = []
    at = len(text) - len(text.lstrip())
    try:
        while at < len(text) or not documents:
            document, end = _DECODER.raw_decode(text, at)
            documents.append(document)
            at = next(_SPACE.finditer(text, end)).end()
    except RecursionError as error:
        raise _too_deep(source) from error
    except ValueError as error:
        line = lines_before + 1 if lines_before else getattr(error, "lineno", 1)
        raise TextshoalError(
            f"{source} is not valid JSON on line {line} ({getattr(error, 'msg', 'a huge number')}); mend it."
        ) from error
    if text.count("[") + text.count("{") > MOST_DEPTH:
        _check_depth(documents, source)
    return documents


def _check_depth(level: list[Any], source: str) -> None:
    for _ in range(MOST_DEPTH + 1):
        nested = (value for value in level if isinstance(value, dict | list))
        level = list(chain.from_iterable(value.values() if isinstance(value, dict) else value for value in nested))
        if not level:
            return
    raise _too_deep(source)


def _too_deep(source: str) -> TextshoalError:
    return TextshoalError(f"{source} nests JSON over {MOST_DEPTH} levels deep, which is the limit; flatten it.")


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
