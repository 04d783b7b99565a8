"""Which texts a model has counted, so that it does not count them again."""

from dataclasses import dataclass, field

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.study.identities import Identities, copies_among


@dataclass(frozen=True)
class Seen:
    """The seen texts are known by their keys, in order, with an entry for each row; and some rows by their ids."""

    keys: Array = field(default_factory=lambda: np.empty(0, np.uint64))
    identities: Identities = field(default_factory=Identities)

    def with_rows(self, keys: Array, identities: Identities | None = None) -> "Seen":
        return Seen(np.sort(np.append(self.keys, keys)), self.identities + (identities or Identities()))

    def matches(self, keys: Array) -> Array:
        return copies_among(keys, self.keys)
