"""Cells that hold several values: as JSON, or joined by a mark."""

import ast
import json
import warnings
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from typing import Any

from textshoal.tables.cells import as_text, name_key

LONGEST_LIST = 10_000  # characters
MOST_MARKS_IN_A_NAME = 5
_LIST_KEYS = ("choices", "labels", "label", "tags", "taxonomy", "name", "value")  # under which tools keep them


def items_in(cell: str) -> list[str] | None:
    """Return the values of a list as JSON or Python writes one, or None if the cell is no such list."""
    cell = cell.strip()
    if cell[:1] + cell[-1:] not in ("[]", "{}") or len(cell) > LONGEST_LIST:
        return None
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of backslashes in what is not Python
            return [item.strip() for item in _items(parse(cell)) if item.strip()]
    return None


def is_list_mark(mark: str, cells: Iterable[str], key: Callable[[str], str] = name_key) -> bool:
    """Say whether a mark divides these cells into lists, and is not just part of values such as "Paris, France".

    The items of lists also stand alone, or in other places.
    """
    places = defaultdict[str, set[int]](set)
    for cell in set(cells):
        pieces = split_at(mark, cell)
        for place, piece in enumerate(pieces):
            places[key(piece)].add(place if len(pieces) > 1 else -1)
    joined = [own for own in places.values() if own != {-1}]
    n_moving = sum(len(own) > 1 for own in joined)
    return n_moving >= max(2, len(joined) / 2)


def split_at(mark: str, cell: str, known: Container[str] = (), key: Callable[[str], str] = name_key) -> list[str]:
    """Divide a cell at a mark, but not inside a `known` value, nor where a phrase goes on: "Cost, fees and tax"."""
    pieces, items = cell.split(mark), []
    while pieces:
        lengths = range(min(len(pieces), MOST_MARKS_IN_A_NAME + 1), 0, -1)
        length = next((length for length in lengths if key(mark.join(pieces[:length])) in known), None)
        if length is None:
            length = 1
            while mark == "," and length < len(pieces) and _goes_on(pieces[0], pieces[length]):
                length += 1
        items.append(mark.join(pieces[:length]).strip())
        del pieces[:length]
    return [item for item in items if item]


def _goes_on(first: str, piece: str) -> bool:
    return first.strip()[:1].isupper() and piece[:1] == " " and piece.split()[:1] != [] and piece.split()[0].islower()


def _items(value: Any) -> list[str]:
    if isinstance(value, list | tuple | set):
        return [item for one in value for item in _items(one)]
    if not isinstance(value, dict):
        return [as_text(value)]
    for key in _LIST_KEYS:
        if key in value:
            return _items(value[key])
    raise ValueError("an object that holds no list")
