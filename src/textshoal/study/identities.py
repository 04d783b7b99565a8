"""Knowing a row that comes again: by its id, and in a panel by its id and its wave."""

from dataclasses import dataclass, field

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, hash_strings, mix_bits
from textshoal.tables.cells import Chunk, as_strings, code_key, name_key
from textshoal.themes.labels import keys_of

NO_ID = 0


@dataclass(frozen=True)
class Identities:
    """Identities are the hashes of some rows' ids, and of each id together with its text."""

    ids: Array = field(default_factory=lambda: np.empty(0, np.uint64))
    with_texts: Array = field(default_factory=lambda: np.empty(0, np.uint64))

    def __len__(self) -> int:
        return len(self.ids)

    def __add__(self, other: "Identities") -> "Identities":
        return Identities(np.append(self.ids, other.ids), np.append(self.with_texts, other.with_texts))

    def __getitem__(self, rows: Array) -> "Identities":
        return Identities(self.ids[rows], self.with_texts[rows])

    @classmethod
    def of(cls, chunk: Chunk, *, column: str, wave: str | None) -> "Identities":
        """Hash a chunk's ids. A blank one is nobody's."""
        cells = [code_key(cell) for cell in as_strings(chunk.column(column))]
        waves = as_strings(chunk.column(wave)) if wave else [""] * chunk.n_rows
        ids = hash_strings(f"{cell}\0{name_key(own)}" for cell, own in zip(cells, waves, strict=True)).copy()
        ids[np.array([not cell for cell in cells], bool)] = NO_ID
        return cls(ids, mix_bits(ids + keys_of(chunk.texts)))

    def among(self, earlier: "Identities", texts_are_blank: Array) -> Array:
        """Say which of these rows came before. Ids that mostly come with other texts are refused."""
        has_the_same_text = copies_among(self.with_texts, earlier.with_texts) & (self.ids != NO_ID)
        # The rows with the same text are matched first, since one id may have several rows.
        order = np.argsort(~has_the_same_text, kind="stable")
        came = np.empty(len(self), bool)
        came[order] = copies_among(self.ids[order], earlier.ids)
        came &= self.ids != NO_ID
        n_changed, n_compared = (np.count_nonzero(own & ~texts_are_blank) for own in (came & ~has_the_same_text, came))
        if n_changed > max(n_compared / 2, 2):
            raise TextshoalError(
                f"{n_changed:,} of the {n_compared:,} ids that came before now have another text, so they do not name "
                "the same rows; give `id` another column, or if the same people answered again give `wave` too."
            )
        return came


def copies_among(keys: Array, earlier: Array) -> Array:
    """Say which keys are among the earlier ones. A key that came three times matches its first three copies."""
    earlier = np.sort(earlier)
    order = np.argsort(keys, kind="stable")
    in_order = keys[order]
    n_earlier_copies = np.arange(len(keys)) - np.searchsorted(in_order, in_order)
    n_seen = np.searchsorted(earlier, in_order, "right") - np.searchsorted(earlier, in_order)
    is_seen = np.empty(len(keys), bool)
    is_seen[order] = n_earlier_copies < n_seen
    return is_seen
