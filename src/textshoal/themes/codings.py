"""Codings: each row's themes, as a table of pairs. Every output reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.runtime.arrays import Array, offsets, sorted_distinct
from textshoal.text.non_answers import NO_KNOWN_WORDS, ORDINARY
from textshoal.text.tokens import as_string

Entry = TypeVar("Entry")

# A keyword is outside the message if it stands in a signature, or another block that was set aside.
MODEL, KEYWORD, KEYWORD_OUTSIDE, LABEL, LLM = range(5)
SOURCES = ("model", "keyword", "keyword", "label", "llm")
# The scores of the classifier's votes. Only what people have taught can stand between them, or above.
VOTE, LEFTOVER_VOTE = 10.0, 1e-6
LONGEST_CLAUSE = 2000  # characters, as it is quoted
GENERAL_VOTE = 15.0  # for a text with no subject, which is sure of its theme without a cluster


@dataclass(frozen=True)
class Pairs:
    """A pair gives a row a theme. Each field is an array with an entry for each pair."""

    row: Array
    clause: Array  # the one that earned it; with one theme a text, the text is its only clause
    theme: Array
    subcluster: Array  # the theme's nearest to the clause; or the nearest of all, if the theme has none
    fit: Array  # how near that is
    score: Array  # above 0 if the theme passes its threshold
    confidence: Array
    source: Array

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, wanted: Any) -> "Pairs":
        """Take some of the pairs. The result may share its arrays with these."""
        is_a_mask = isinstance(wanted, np.ndarray) and wanted.dtype == bool and len(wanted) == len(self)
        if is_a_mask:  # most keep nearly every pair, or all
            if wanted.all():
                return self
            wanted = np.flatnonzero(wanted)
        return Pairs(*(getattr(self, column.name)[wanted] for column in fields(self)))

    @classmethod
    def joined(cls, parts: list["Pairs"]) -> "Pairs":
        return cls(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)))

    @property
    def keys(self) -> Array:
        return pair_keys(self.row, self.theme)

    @property
    def is_leftover(self) -> Array:
        """Say which pairs are votes for a cluster that only takes what the given themes leave."""
        return np.equal(self.score, np.float32(LEFTOVER_VOTE))

    @property
    def is_vote(self) -> Array:
        """Say which pairs the classifier's vote alone decided."""
        return (self.source == MODEL) & ((self.score == VOTE) | self.is_leftover)

    def ranked(self) -> "Pairs":
        """Sort the pairs by row, and within a row the surest first, but a general theme after any subject."""
        if (np.diff(self.row) > 0).all():
            return self
        has_no_subject = self.score == GENERAL_VOTE
        keys = self.theme, self.subcluster, -self.fit, -self.confidence, -self.source, has_no_subject, self.row
        return self[np.lexsort(keys)]

    def places(self) -> Array:
        """Return each ranked pair's place within its row, from 0."""
        return np.arange(len(self)) - np.searchsorted(self.row, self.row)


@dataclass(frozen=True)
class Codings:
    """The codings of some rows hold a pair for each row and theme, and a few facts about each row."""

    multi: bool
    pairs: Pairs  # ranked
    repeats: Pairs  # where more clauses earn a row the same theme; with them, a theme can be split without its rows
    second: Array  # with one theme a text, the runner-up where it is close; otherwise -1
    flags: Array
    is_labelled: Array  # by a person

    def __len__(self) -> int:
        return len(self.flags)

    @classmethod
    def of(cls, multi: bool, pairs: Pairs, second: Array, flags: Array, is_labelled: Array) -> "Codings":
        """Make codings from pairs in any order, of which several may give a row the same theme."""
        pairs = pairs[pairs.theme >= 0].ranked()
        if not multi:
            return cls(multi, pairs, pairs[:0], second, flags, is_labelled)
        is_first = np.zeros(len(pairs), bool)
        is_first[np.unique(pairs.keys, return_index=True)[1]] = True
        return cls(multi, pairs[is_first], pairs[~is_first], second, flags, is_labelled)

    @classmethod
    def joined(cls, parts: list["Codings"], first_clauses: list[int]) -> "Codings":
        """Join the codings of consecutive blocks of rows, whose clauses start at `first_clauses`."""
        first_rows = offsets(np.array([len(part) for part in parts]))[:-1].tolist()

        def joined_pairs(own: list[Pairs]) -> Pairs:
            starts = zip(own, first_rows, first_clauses, strict=True)
            return Pairs.joined([replace(one, row=one.row + row, clause=one.clause + at) for one, row, at in starts])

        return cls(
            parts[0].multi,
            joined_pairs([part.pairs for part in parts]),
            joined_pairs([part.repeats for part in parts]),
            np.concatenate([part.second for part in parts]),
            np.concatenate([part.flags for part in parts]),
            np.concatenate([part.is_labelled for part in parts]),
        )

    @property
    def has_a_theme(self) -> Array:
        return np.bincount(self.pairs.row, minlength=len(self)) > 0

    @property
    def is_counted(self) -> Array:
        """Say which rows could have a theme. With several themes a text, those are the base of the shares."""
        says_something = self.flags == ORDINARY
        if self.multi:
            says_something |= self.flags == NO_KNOWN_WORDS
        return says_something | self.has_a_theme

    @property
    def is_in_base(self) -> Array:
        """Say which rows the shares are of."""
        return self.is_counted if self.multi else self.has_a_theme

    def by_row(self, entries: Sequence[Entry]) -> list[list[Entry]]:
        """Divide a list with an entry for each pair among the rows."""
        rows: list[list[Entry]] = [[] for _ in range(len(self))]
        for row, entry in zip(self.pairs.row.tolist(), entries, strict=True):
            rows[row].append(entry)
        return rows

    def themes_of(self, rows: Array | list[int]) -> list[list[int]]:
        """Return each of these rows' themes, the surest first."""
        starts = np.searchsorted(self.pairs.row, rows, "left").tolist()
        ends = np.searchsorted(self.pairs.row, rows, "right").tolist()
        return [self.pairs.theme[start:end].tolist() for start, end in zip(starts, ends, strict=True)]


def pair_keys(rows: Array, themes: Array) -> Array:
    """Make one number of each row and theme."""
    return (rows.astype(np.int64) << 32) + themes + 1


def quotes_of(pairs: Pairs, batch: Batch) -> list[str]:
    """Return the words that earned each pair."""
    units = batch.units
    entries = zip(pairs.row.tolist(), pairs.clause.tolist(), (pairs.source == KEYWORD_OUTSIDE).tolist(), strict=True)
    return [_quote(as_string(batch.texts[row] if is_outside else units[at])) for row, at, is_outside in entries]


def _quote(clause: str) -> str:
    if len(clause) > LONGEST_CLAUSE:  # the end of a very long text is one clause, which may earn every theme
        return clause[:LONGEST_CLAUSE].strip() + "…"
    return clause.strip()


def moved_rows(before: Codings, after: Codings) -> Array:
    """Return the rows whose themes changed, though nobody coded them."""
    changed = sorted_distinct(np.setxor1d(before.pairs.keys, after.pairs.keys, assume_unique=True) >> 32)
    return changed[~after.is_labelled[changed]]


def best_of_each(groups: Array, merits: Array) -> Array:
    """Return where each group's highest merit is, in the order of the groups. A tie goes to the earlier entry."""
    order = np.lexsort((-merits, groups))
    return order[np.unique(groups[order], return_index=True)[1]]
