"""Pairs of a text and a subcluster: the table of codings that each step of the coding revises."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textshoal.runtime.arrays import Array

SOURCES = ("model", "keyword", "label")
MODEL, KEYWORD, LABEL = range(len(SOURCES))


@dataclass(frozen=True)
class Pairs:
    row: Array
    subcluster: Array
    confidence: Array
    fit: Array
    source: Array
    clause: Array  # the one that earned it; with one theme a text, the text is its only clause

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, wanted: Any) -> "Pairs":
        return Pairs(*(column[wanted] for column in vars(self).values()))

    @classmethod
    def joined(cls, parts: list["Pairs"]) -> "Pairs":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def ranked(self) -> "Pairs":
        """By row, and within a row the surest first."""
        if (np.diff(self.row) > 0).all():
            return self
        return self[np.lexsort((self.subcluster, -self.fit, -self.confidence, -self.source, self.row))]

    def one_each(self, theme_of: Array) -> "Pairs":
        """Of ranked pairs, the first for each row and theme. Dropped themes are left out."""
        themes = theme_of[self.subcluster].astype(np.int64)
        first = np.sort(np.unique((self.row.astype(np.int64) << 32) + themes + 1, return_index=True)[1])
        return self[first[themes[first] >= 0]]

    def places(self) -> Array:
        """Of ranked pairs, each one's place within its row, from 0."""
        return np.arange(len(self)) - np.searchsorted(self.row, self.row)
