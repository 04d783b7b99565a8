"""Which texts a model has counted, so that correcting them does not count them again."""

from dataclasses import dataclass, field

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.runtime.arrays import Array, sorted_distinct
from textshoal.themes.corrections import keys_of

MOST_KEYS = 150_000


@dataclass(frozen=True)
class Seen:
    """The least of their keys, in order. Where there were more, those are a random sample."""

    keys: Array = field(default_factory=lambda: np.empty(0, np.uint64))

    def __add__(self, other: "Seen") -> "Seen":
        return Seen(sorted_distinct(np.append(self.keys, other.keys))[:MOST_KEYS])

    @classmethod
    def of(cls, batch: Batch) -> "Seen":
        return cls(sorted_distinct(keys_of(batch.texts)))

    def may_hold(self, keys: Array) -> Array:
        return np.isin(keys, self.keys) | self._is_beyond(keys)

    def holds_most_of(self, other: "Seen") -> bool:
        """Any new file repeats a few short texts of an old one."""
        known = other.keys[~self._is_beyond(other.keys)]
        return bool(np.isin(known, self.keys).sum() >= min(len(known), len(self.keys) or np.inf) / 2)

    def _is_beyond(self, keys: Array) -> Array:
        return keys > (self.keys[-1] if len(self.keys) >= MOST_KEYS else np.iinfo(np.uint64).max)
