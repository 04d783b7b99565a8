"""Keywords and labels, as pairs of a text and a theme."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from textshoal.discovery.encoding import Batch, label_key, names_in
from textshoal.runtime.arrays import Array, row_of_entries
from textshoal.text.analyser import Analyser
from textshoal.text.search import find_phrases
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.corrections import Corrections, keys_of


@dataclass(frozen=True)
class Rules:
    """What people decided, which overrules the classifier."""

    keywords: Mapping[int, list[str]] = field(default_factory=dict)
    corrections: Corrections = field(default_factory=Corrections)
    label_ids: Mapping[str, int] = field(default_factory=dict)  # the theme of each label's key

    @classmethod
    def of(cls, frame: Codeframe) -> "Rules":
        keywords = {theme: one.keywords for theme, one in frame.definitions.items() if one.keywords}
        return cls(keywords, frame.corrections.as_themes(frame.theme_of))

    def keyword_hits(self, batch: Batch, analyser: Analyser) -> tuple[Array, Array]:
        """Pairs of a clause and a theme whose keyword it holds."""
        if not self.keywords:
            return np.empty(0, np.int64), np.empty(0, np.int64)
        themes, keywords = zip(*((theme, one) for theme, own in self.keywords.items() for one in own), strict=True)
        found = [*find_phrases(batch.units, row_of_entries(batch.starts), keywords, analyser)]
        return np.concatenate(found).astype(np.int64), np.repeat(themes, [*map(len, found)])

    def labelled(self, batch: Batch) -> tuple[Array, Array]:
        """Pairs of a row and a theme that its own label names; -1 is none."""
        ids = self.label_ids
        cells = [(row, cell) for row, cell in enumerate(batch.labels or ()) if cell and ids]
        pairs = {(row, ids[label_key(name)]) for row, cell in cells for name in names_in(cell, batch.multi, ids)}
        rows, themes = np.array(sorted(pairs), np.int64).reshape(-1, 2).T
        return rows, themes

    def given(self, batch: Batch) -> tuple[Array, Array]:
        """As `labelled`, with what a person gave the same text for a row that has no label."""
        rows, themes = self.labelled(batch)
        if not len(self.corrections.keys):
            return rows, themes
        others, theirs = self.corrections.find(keys_of(batch.texts) if batch.keys is None else batch.keys)
        unlabelled = ~np.isin(others, rows)
        rows, themes = np.unique([np.append(rows, others[unlabelled]), np.append(themes, theirs[unlabelled])], axis=1)
        return rows, themes
