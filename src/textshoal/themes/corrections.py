"""The themes that people gave to particular texts. A text is known by a hash, so that the model need not hold it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from textshoal.discovery.encoding import label_key
from textshoal.runtime.arrays import Array, hash_strings, spans
from textshoal.text.tokens import Text, as_string


def keys_of(texts: Sequence[Text]) -> Array:
    """Texts that differ only in case or spaces are one text."""
    return hash_strings(label_key(as_string(text)) for text in texts)


@dataclass(frozen=True)
class Corrections:
    """An entry for each text and theme, in order of key; -1 says that the text has none.

    A model stores a subcluster in the theme's place, so that the corrections outlast any edit.
    """

    keys: Array = field(default_factory=lambda: np.empty(0, np.uint64))
    themes: Array = field(default_factory=lambda: np.empty(0, np.int64))

    def __or__(self, newer: "Corrections") -> "Corrections":
        kept = ~np.isin(self.keys, newer.keys)
        keys, themes = np.append(self.keys[kept], newer.keys), np.append(self.themes[kept], newer.themes)
        order = np.lexsort((themes, keys))
        return Corrections(keys[order], themes[order])

    def find(self, keys: Array) -> tuple[Array, Array]:
        """Pairs of a place in `keys` and a theme."""
        places, entries = spans(np.searchsorted(self.keys, keys), np.searchsorted(self.keys, keys, "right"))
        return places, self.themes[entries]

    def as_themes(self, theme_of: Array) -> "Corrections":
        """From stored ones."""
        return Corrections(self.keys, np.append(theme_of, -1)[self.themes].astype(np.int64))
