"""Which texts a model has counted, so that labels on them do not count them again."""

from dataclasses import dataclass, field

import numpy as np

from textshoal.runtime.arrays import Array


@dataclass(frozen=True)
class Seen:
    """The seen texts are known by their keys, in order, with an entry for each row."""

    keys: Array = field(default_factory=lambda: np.empty(0, np.uint64))

    def with_rows(self, keys: Array) -> "Seen":
        return Seen(np.sort(np.append(self.keys, keys)))

    def matches(self, keys: Array) -> Array:
        """Say which of these rows were seen. A text that was seen three times matches its first three copies."""
        order = np.argsort(keys, kind="stable")
        in_order = keys[order]
        n_earlier_copies = np.arange(len(keys)) - np.searchsorted(in_order, in_order)
        n_seen = np.searchsorted(self.keys, in_order, "right") - np.searchsorted(self.keys, in_order)
        is_seen = np.empty(len(keys), bool)
        is_seen[order] = n_earlier_copies < n_seen
        return is_seen
