"""The labels in a corpus: which names they use, and which texts have which."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from textshoal.discovery.encoding import NO_THEME, Batch, label_key, names_in
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import warn
from textshoal.runtime.workers import Handle, Workers
from textshoal.themes.codings import Codings
from textshoal.themes.corrections import Corrections, keys_of
from textshoal.themes.pairs import LABEL


@dataclass(frozen=True)
class Labels:
    """Those of parts add up."""

    rows: Counter[tuple[int, tuple[str, ...]]] = field(default_factory=Counter)  # by a text's key and its names
    n_random: int = 0

    def __add__(self, other: "Labels") -> "Labels":
        return Labels(self.rows + other.rows, self.n_random + other.n_random)

    @classmethod
    def of(cls, batch: Batch, *, known: Container[str]) -> "Labels":
        cells = [(row, names_in(cell, batch.multi, known)) for row, cell in enumerate(batch.labels or ()) if cell]
        rows = [row for row, names in cells if names]
        keys = keys_of([batch.texts[row] for row in rows]).tolist()
        by_text = Counter(zip(keys, (tuple(names) for _, names in cells if names), strict=True))
        return cls(by_text, 0 if batch.is_random is None else int(batch.is_random[rows].sum()))

    @property
    def names(self) -> list[str]:
        """The distinct names, each as it was typed most often, without the label for no theme."""
        uses = Counter[str]()
        for (_, names), count in self.rows.items():
            uses.update(dict.fromkeys(names, count))
        spellings: dict[str, str] = {}
        for name in sorted(uses, key=lambda name: (-uses[name], name)):
            spellings.setdefault(label_key(name), name)
        return [spellings[key] for key in sorted(spellings) if key != NO_THEME]

    @property
    def n_picked(self) -> int:
        return self.rows.total() - self.n_random

    @property
    def has_none(self) -> bool:
        return any(label_key(name) == NO_THEME for _, names in self.rows for name in names)

    def check(self, new_names: Sequence[str]) -> None:
        if not self.rows:
            raise TextshoalError("No row has a label; fill in a few for each theme, or leave the labels out.")
        if several := [name for name in new_names if len(names_in(name, multi=True)) > 1]:
            warn(f"The label {several[0][:80]!r} is taken as one theme; if it lists several, give `multi`.")

    def corrections(self, ids: Mapping[str, int]) -> Corrections:
        """Where copies of a text were coded differently, the commonest coding stands for the other copies."""
        votes = Counter[tuple[int, tuple[int, ...]]]()
        for (key, names), count in self.rows.items():
            votes[key, tuple(sorted({ids[label_key(name)] for name in names}))] += count
        chosen = dict(sorted(votes, key=lambda vote: (votes[vote], vote[1])))
        keys = np.repeat(np.array([*chosen], np.uint64), [*map(len, chosen.values())])
        return Corrections() | Corrections(keys, np.array([one for own in chosen.values() for one in own], np.int64))


def as_stored(
    corrections: Corrections, workers: Workers, batches: list[Handle], codings: list[Handle], theme_of: Array
) -> Corrections:
    """With the subcluster that each text was put in for each of its themes."""
    if not len(corrections.keys):
        return corrections
    found = sorted(chain.from_iterable(workers.fetch(_labelled_parts, batches, codings)))
    parts = {(key, int(theme_of[part])): part for key, part in found}
    entries = zip(corrections.keys.tolist(), corrections.themes.tolist(), strict=True)
    return Corrections(corrections.keys, np.array([parts.get(entry, -1) for entry in entries], np.int64))


def _labelled_parts(batch: Batch, codings: Codings) -> list[tuple[int, int]]:
    pairs = codings.pairs[codings.pairs.source == LABEL]
    return [*zip(keys_of(batch.take(pairs.row).texts).tolist(), pairs.subcluster.tolist(), strict=True)]
