"""Many texts in one buffer of bytes, which is quick to store, to search and to hand to a kernel."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar, cast, overload

import numpy as np

from textshoal.runtime.arrays import Array, offsets

Cell = TypeVar("Cell")

END = b"\0"


@dataclass(frozen=True, eq=False)
class PackedTexts(Sequence[str]):
    """Packed texts read as a list of strings does. A string is made only when it is asked for."""

    data: bytes  # UTF-8, with END after each text
    starts: Array  # each text's first byte, and then the number of bytes

    @classmethod
    def of(cls, texts: Iterable[str], errors: str = "strict") -> "PackedTexts":
        """Pack some strings. `errors` says what becomes of half a surrogate pair, as in `str.encode`."""
        texts = list(texts)
        data = "\0".join([*texts, ""]).encode("utf-8", errors)
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 0) + 1
        if len(ends) == len(texts):
            return cls(data, np.append(0, ends))
        lengths = np.array([len(text.encode("utf-8", errors)) for text in texts])  # some text holds a zero itself
        return cls(data, offsets(lengths + 1))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, row: int) -> str: ...

    @overload
    def __getitem__(self, row: slice) -> list[str]: ...

    def __getitem__(self, row: int | slice) -> str | list[str]:
        if isinstance(row, slice):
            return [self[one] for one in range(len(self))[row]]
        if row < 0:
            row = range(len(self))[row]
        return self.data[self.starts.item(row) : self.starts.item(row + 1) - 1].decode()

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, self.encoded())

    def encoded(self) -> list[bytes]:
        """Return each text's bytes."""
        if self.data.count(END) == len(self):
            return self.data.split(END)[:-1]
        return [self.data[start : end - 1] for start, end in pairwise(self.starts.tolist())]

    @property
    def codes(self) -> Array:
        """Return the bytes as an array, which cannot be changed."""
        return np.frombuffer(self.data, np.uint8)

    def lengths(self) -> Array:
        """Count each text's characters."""
        continues_a_character = self.codes.view(np.int8) < -64
        return np.diff(self.starts) - 1 - self._count_by_text(continues_a_character)

    def count_any(self, characters: bytes) -> Array:
        """Count these ASCII characters in each text."""
        is_wanted = np.zeros(len(self.data), bool)
        for character in characters:
            is_wanted |= self.codes == character
        is_wanted[self.starts[1:] - 1] = False
        return self._count_by_text(is_wanted)

    def hold_other_than(self, characters: bytes) -> Array:
        """Mark the texts that hold anything but these ASCII characters."""
        marks = bytes(byte not in characters + END for byte in range(256))
        return self._count_by_text(np.frombuffer(self.data.translate(marks), bool)) > 0

    def have_spare_spaces(self) -> Array:
        """Mark the texts that start or end with a space, or have two in a row."""
        is_space = self.codes == ord(" ")
        is_gap = is_space | (self.codes == 0)
        is_beside_a_gap = np.roll(is_gap, 1) | np.roll(is_gap, -1)
        return self._count_by_text(is_space & is_beside_a_gap) > 0

    def start_with_any(self, characters: bytes) -> Array:
        """Mark the texts that start with one of these ASCII characters."""
        return np.isin(self.codes[self.starts[:-1]], list(characters))

    def take(self, is_wanted: Array) -> "PackedTexts":
        lengths = np.diff(self.starts)
        return PackedTexts(self.codes[np.repeat(is_wanted, lengths)].tobytes(), offsets(lengths[is_wanted]))

    def with_changes(self, changes: Mapping[int, str]) -> "PackedTexts":
        """Return the same texts, but for some rows, which are given in rising order."""
        if not changes:
            return self
        lengths = np.diff(self.starts)
        pieces = []
        done = 0
        for row, text in changes.items():
            encoded = text.encode()
            pieces += [self.data[done : self.starts.item(row)], encoded]
            done = self.starts.item(row + 1) - 1
            lengths[row] = len(encoded) + 1
        return PackedTexts(b"".join([*pieces, self.data[done:]]), offsets(lengths))

    def _count_by_text(self, is_marked: Array) -> Array:
        rows = np.searchsorted(self.starts, np.flatnonzero(is_marked), "right") - 1
        return np.bincount(rows, minlength=len(self))


def packed_if_possible(cells: Sequence[Cell]) -> Sequence[Cell]:
    """Pack a column if it holds only sound strings, and otherwise return it as it is."""
    try:
        return cast(Sequence[Cell], PackedTexts.of(cast(Sequence[str], cells)))
    except (TypeError, UnicodeEncodeError):
        return cells
