"""Texts as runs of word numbers."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, TypeAlias

import numpy as np

from textshoal.common.arrays import Array, first_of_each_kind, hash_rows, offsets, row_of_entries
from textshoal.errors import TextshoalError
from textshoal.text.words import plain_text, split_words

Text: TypeAlias = str | list[str]

_END = "\x00"
_TEXTS_PER_BLOCK = 8192


@dataclass(frozen=True)
class Tokens:
    """Text i is `forms[ids[indptr[i]:indptr[i + 1]]]`, in order, function words and BREAK included."""

    forms: list[str]
    ids: Array
    indptr: Array

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def rows(self) -> Array:
        """The text that each token is in."""
        return row_of_entries(self.indptr)

    def take(self, rows: Array) -> "Tokens":
        positions, indptr = _gather(self.indptr, rows)
        return Tokens(self.forms, self.ids[positions], indptr)

    def keep(self, wanted: Array) -> "Tokens":
        """Only the tokens where `wanted` is true."""
        return Tokens(self.forms, self.ids[wanted], offsets(wanted)[self.indptr])

    def distinct(self) -> Array:
        """The first text of each kind, in order. Texts are told apart by a 64-bit hash of their tokens and places."""
        places = np.arange(len(self.ids)) - np.repeat(self.indptr[:-1], np.diff(self.indptr))
        return first_of_each_kind(hash_rows(self.ids, places, self.indptr))[0]

    def adjacent(self, gap: int = 1) -> Array:
        """The positions of the tokens that have another token of their text `gap` places later."""
        rows = self.rows()
        return np.flatnonzero(rows[gap:] == rows[:-gap])


def as_texts(texts: Iterable[Any]) -> list[Text]:
    """Any column as a list of strings or token lists. Missing values become empty strings."""
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable) or _is_table(texts):
        raise TextshoalError(f"The texts must be a list or a single column, not a {type(texts).__name__}.")
    values = texts.to_list() if hasattr(texts, "to_list") else texts
    return [value if type(value) is str else _as_text(value) for value in values]


def as_string(text: Text) -> str:
    return text if isinstance(text, str) else " ".join(text)


def is_missing(value: Any) -> bool:
    """None, NaN, and pandas's NA and NaT."""
    is_nan = isinstance(value, float | np.floating) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def tokenise(texts: Sequence[Text], pretokenized: bool) -> Tokens:
    """Split at white space, then cut each distinct piece into words once, however often it occurs."""
    if pretokenized:
        pieces, ids, indptr = _number_lists([text.split() if isinstance(text, str) else text for text in texts])
        return Tokens(pieces, ids, indptr)
    pieces, piece_ids, piece_indptr = _number_pieces(texts)
    forms, form_ids, form_indptr = _number_lists(list(map(split_words, pieces)))
    positions, token_indptr = _gather(form_indptr, piece_ids)
    return Tokens(forms, form_ids[positions], token_indptr[piece_indptr])


def _number_pieces(texts: Sequence[Text]) -> tuple[list[str], Array, Array]:
    # One split and one dictionary pass for a whole block keep the loop over pieces out of Python.
    numbers: dict[str, int] = defaultdict(count().__next__)
    numbers[_END]
    parts = [np.empty(0, np.int32)]
    for start in range(0, len(texts), _TEXTS_PER_BLOCK):
        block = [plain_text(as_string(text)).replace(_END, " ") for text in texts[start : start + _TEXTS_PER_BLOCK]]
        pieces = f" {_END} ".join([*block, ""]).split()
        parts.append(np.fromiter(map(numbers.__getitem__, pieces), np.int32, len(pieces)))
    ids = np.concatenate(parts)
    ends = np.flatnonzero(ids == 0)
    return list(numbers), ids[ids != 0], np.concatenate([[0], ends - np.arange(len(ends))])


def _number_lists(lists: Sequence[Sequence[str]]) -> tuple[list[str], Array, Array]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    indptr = offsets(np.fromiter(map(len, lists), np.int64, len(lists)))
    ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(lists)), np.int32, indptr[-1])
    return list(numbers), ids, indptr


def _gather(indptr: Array, rows: Array) -> tuple[Array, Array]:
    """The positions of the entries of these rows, and their new index pointer."""
    starts = indptr[rows]
    lengths = indptr[rows + 1] - starts
    gathered = offsets(lengths)
    return np.repeat(starts - gathered[:-1], lengths) + np.arange(gathered[-1]), gathered


def _is_table(texts: Any) -> bool:
    return hasattr(texts, "columns")


def _as_text(value: Any) -> Text:
    if is_missing(value):
        return ""
    if isinstance(value, list | tuple | np.ndarray):
        return [str(token) for token in value if not is_missing(token) and str(token)]
    if isinstance(value, bytes):
        raise TextshoalError("The texts hold bytes; decode them to strings first.")
    return str(value)
