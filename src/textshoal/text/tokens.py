"""Texts as runs of word numbers."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any, TypeAlias

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, hash_rows, hash_strings, number_distinct, offsets, row_of_entries
from textshoal.text import capitals, splitter
from textshoal.text.packed import PackedTexts
from textshoal.text.runs import copy_runs
from textshoal.text.words import RULES, plain_text, split_hashtags, split_words

Text: TypeAlias = str | list[str]

# Most pieces hold only these, and `split_words` would simply cut them at the last two.
_PLAIN = b"abcdefghijklmnopqrstuvwxyz0123456789-/"
_DIVIDERS_TO_SPACES = bytes.maketrans(b"-/", b"  ")
WORD_LENGTH = 6  # characters, with the space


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
        rows = np.require(rows, np.int32, ["C", "W"])
        ids, indptr = np.empty(np.diff(self.indptr)[rows].sum(), np.int32), np.empty(len(rows) + 1, np.int64)
        copy_runs(self.ids, self.indptr, rows, ids, indptr)
        return Tokens(self.forms, ids, indptr)

    def keep(self, wanted: Array) -> "Tokens":
        """Only the tokens where `wanted` is true."""
        return Tokens(self.forms, self.ids[wanted], offsets(wanted)[self.indptr])

    def forms_among(self, words: Container[str]) -> Array:
        """Mark the forms that are one of these words."""
        return np.fromiter(map(words.__contains__, self.forms), bool, len(self.forms))

    def are_among(self, words: Container[str]) -> Array:
        """Mark the tokens that are one of these words."""
        return self.forms_among(words)[self.ids]

    def hashes(self) -> Array:
        """A 64-bit hash of each text's tokens and their places."""
        places = np.arange(len(self.ids)) - np.repeat(self.indptr[:-1], np.diff(self.indptr))
        return hash_rows(hash_strings(self.forms)[self.ids] + places.astype(np.uint64), self.indptr)

    def trimmed(self) -> "Tokens":
        """Without the forms that no text holds."""
        used = np.bincount(self.ids, minlength=len(self.forms)) > 0
        ids = (np.cumsum(used, dtype=np.int32) - 1)[self.ids]
        return Tokens(list(compress(self.forms, used.tolist())), ids, self.indptr)

    @classmethod
    def joined(cls, parts: Sequence["Tokens"]) -> "Tokens":
        """The texts of all the parts, with the forms in sorted order."""
        distinct, places = number_distinct(chain.from_iterable(part.forms for part in parts))
        order = sorted(range(len(distinct)), key=distinct.__getitem__)
        forms, numbers = [distinct[at] for at in order], np.argsort(order).astype(np.int32)[places]
        starts = offsets(np.array([len(part.forms) for part in parts]))
        ids = [numbers[start:][part.ids] for start, part in zip(starts, parts, strict=False)]
        return cls(forms, np.concatenate(ids), offsets(np.concatenate([np.diff(part.indptr) for part in parts])))

    def adjacent(self, gap: int = 1) -> Array:
        """The positions of the tokens that have another token of their text `gap` places later."""
        rows = self.rows()
        return np.flatnonzero(rows[gap:] == rows[:-gap])


def as_texts(texts: Iterable[Any]) -> list[Text]:
    """Any column as a list of strings or token lists. Missing values become empty strings."""
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable) or _is_table(texts):
        raise TextshoalError(f"The texts must be a list or a single column, not a {type(texts).__name__}.")
    if isinstance(texts, np.ndarray) and texts.shape[1:] == (1,):
        texts = texts[:, 0]
    values = texts.to_list() if hasattr(texts, "to_list") else texts
    return [value if type(value) is str else _as_text(value) for value in values]


def as_string(text: Text) -> str:
    return text if isinstance(text, str) else " ".join(text)


def lengths_of(texts: Sequence[Text]) -> Array:
    """Return each text's length in characters. A list of tokens is taken to have usual words."""
    if isinstance(texts, PackedTexts):
        return texts.lengths()
    return np.array([len(text) if type(text) is str else WORD_LENGTH * len(text) for text in texts], np.int64)


def is_missing(value: Any) -> bool:
    """None, NaN, and pandas's NA and NaT."""
    is_nan = isinstance(value, float | np.floating) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def tokenise(texts: Sequence[Text], pretokenized: bool, rules: int = RULES) -> Tokens:
    """Split at white space, then cut each distinct piece into words once, however often it occurs."""
    if pretokenized:
        return Tokens(*_number_lists(text.split() if isinstance(text, str) else text for text in texts))
    pieces, piece_ids, piece_indptr = _number_pieces(_prepared(texts, rules), len(texts))
    spelt_out, places = _as_words(pieces, rules)
    forms, ids, indptr = _number_pieces(spelt_out, len(pieces))
    by_piece = Tokens(forms.data.decode().split("\0")[:-1], ids, indptr).take(places[piece_ids])
    return Tokens(by_piece.forms, by_piece.ids, by_piece.indptr[piece_indptr])


def _prepared(texts: Sequence[Text], rules: int) -> bytes:
    """Return the texts' bytes as `PackedTexts` holds them, without HTML, and with their ASCII letters in lower case."""
    packed = texts if isinstance(texts, PackedTexts) else PackedTexts.of(map(as_string, texts), "replace")
    to_clean = np.flatnonzero(packed.count_any(b"&<#\0")).tolist()
    joined = packed.with_changes({row: _cleaned(packed[row], rules) for row in to_clean}).data
    return (capitals.marked(joined) if rules > 1 else joined).lower()


def _number_pieces(texts: bytes, n_texts: int) -> tuple[PackedTexts, Array, Array]:
    """Return the distinct pieces between spaces, and each text's run of their numbers. Each text ends with a zero."""
    data = np.frombuffer(texts, np.uint8)
    n_pieces = int(np.count_nonzero(data <= splitter.SPACE))
    slots = np.zeros(1 << (n_pieces + n_pieces // 4).bit_length(), np.int32)
    ids, indptr = np.empty(3 * n_pieces, np.int32), np.zeros(n_texts + 1, np.int64)
    distinct, starts = np.empty(len(data) + 2, np.uint8), np.zeros(n_pieces + 2, np.int64)
    n_distinct = splitter.number_pieces(data, slots, ids, indptr, distinct, starts)
    pieces = PackedTexts(distinct[: starts[n_distinct]].tobytes(), starts[: n_distinct + 1])
    return pieces, ids[: indptr[-1]], indptr


def _as_words(pieces: PackedTexts, rules: int) -> tuple[bytes, Array]:
    """Spell each piece as its words with spaces between, in another order. Also return the place that each is at."""
    needs_reading = pieces.hold_other_than(_PLAIN)
    plain = pieces.take(~needs_reading).data.translate(_DIVIDERS_TO_SPACES)
    others = pieces.take(needs_reading).data.decode().lower().split("\0")[:-1]
    read = "".join([" ".join(map(capitals.restored, split_words(piece, rules))) + "\0" for piece in others])
    places = np.where(needs_reading, len(pieces) - len(others) + np.cumsum(needs_reading), np.cumsum(~needs_reading))
    return plain + read.encode(), places - 1


def _cleaned(text: str, rules: int) -> str:
    text = plain_text(text).replace("\0", " ")
    return split_hashtags(text) if rules > 1 and "#" in text else text


def _number_lists(lists: Iterable[Sequence[str]]) -> tuple[list[str], Array, Array]:
    words, ends = list[str](), [0]
    for some in lists:  # flattened as they come: many small lists would keep the garbage collector busy
        words += some
        ends.append(len(words))
    return *number_distinct(words), np.array(ends, np.int64)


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
