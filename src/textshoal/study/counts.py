"""What some rows' codings add up to. The counts of parts add up too, and follow an edit without the rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.encoding import Encoded
from textshoal.runtime.arrays import Array, Matrix, count_pairs, first_of_each_kind, membership, row_hashes
from textshoal.text.non_answers import FLAGS
from textshoal.themes.codings import Codings, Pairs, pair_keys

Heirs = Callable[[Array, Array], Array]  # from themes and subclusters, to the themes that they are in after an edit


@dataclass(frozen=True)
class Tally:
    """A tally says how many rows have each set of parts, where a part is a theme and a subcluster.

    From that, any union of themes counts a text once.
    """

    sets: Matrix  # (distinct sets, parts); the empty set is for the texts with no theme
    weights: Array
    themes: Array  # of each part
    subclusters: Array

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            sparse.csr_array(sparse.block_diag([self.sets, other.sets], format="csr")),
            np.append(self.weights, other.weights),
            np.append(self.themes, other.themes),
            np.append(self.subclusters, other.subclusters),
        ).merged()

    def __sub__(self, other: "Tally") -> "Tally":
        return self + replace(other, weights=-other.weights)

    @classmethod
    def of(cls, pairs: Pairs, weights: Array) -> "Tally":
        """Tally some pairs, with each row's weight."""
        if (np.diff(pairs.row) > 0).all():  # no row has two parts, so the rows of each part can be added up at once
            firsts, part = first_of_each_kind(pair_keys(pairs.theme, pairs.subcluster))
            set_of_row = np.full(len(weights), len(firsts))
            set_of_row[pairs.row] = part
            sets = membership(np.append(np.arange(len(firsts)), -1), len(firsts))
            totals = np.bincount(set_of_row, weights, len(firsts) + 1)
            return cls(sets, totals, pairs.theme[firsts], pairs.subcluster[firsts]).merged()
        sets = count_pairs(pairs.row, np.arange(len(pairs)), (len(weights), len(pairs)))
        return cls(sets, weights, pairs.theme, pairs.subcluster).merged()

    @classmethod
    def empty(cls) -> "Tally":
        return cls(
            sparse.csr_array((0, 0), dtype=np.float32), np.empty(0), np.empty(0, np.int32), np.empty(0, np.int32)
        )

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    def sizes(self, labels: Array, n_labels: int) -> Array:
        """Count the rows that have any part under each label. Each part has a label, and -1 is none."""
        held = (self.sets @ membership(labels, n_labels)).sign().astype(np.float64)
        return np.maximum(self.weights @ held, 0)

    def merged(self) -> "Tally":
        """List each part and each set once."""
        firsts, part = first_of_each_kind(pair_keys(self.themes, self.subclusters))
        sets = (self.sets @ membership(part, len(firsts))).sign().sorted_indices()
        first, kind = first_of_each_kind(row_hashes(sets))
        weights = np.bincount(kind, self.weights, len(first)).astype(np.float64)
        return Tally(sets[first[weights != 0]], weights[weights != 0], self.themes[firsts], self.subclusters[firsts])


@dataclass(frozen=True)
class Counts:
    tally: Tally
    flags: Array  # the rows with each flag
    # A theme with no subclusters is described by the words of its rows.
    summed_themes: Array
    sums: Sums

    def __add__(self, other: "Counts") -> "Counts":
        themes = np.append(self.summed_themes, other.summed_themes)
        summed = _by_theme(themes, Sums.stacked([self.sums, other.sums]))
        return Counts(self.tally + other.tally, self.flags + other.flags, *summed)

    def __sub__(self, other: "Counts") -> "Counts":
        return replace(self, tally=self.tally - other.tally, flags=np.maximum(self.flags - other.flags, 0))

    @classmethod
    def empty(cls, classifier: Classifier) -> "Counts":
        return cls(Tally.empty(), np.zeros(len(FLAGS), np.int64), np.empty(0, np.int64), classifier.sums.take(slice(0)))

    @property
    def n_rows(self) -> int:
        return int(self.flags.sum())

    def after_edit(self, heirs: Heirs) -> "Counts":
        tally = replace(self.tally, themes=heirs(self.tally.themes, self.tally.subclusters)).merged()
        themes = heirs(self.summed_themes, np.full(len(self.summed_themes), -1))
        return Counts(tally, self.flags, *_by_theme(themes, self.sums))


def count_part(codings: Codings, weights: Array) -> tuple[Tally, Array]:
    """Return a part's tally, and its number of rows with each flag."""
    tally = Tally.of(Pairs.joined([codings.pairs, codings.repeats]), codings.is_counted * weights)
    return tally, np.bincount(codings.flags, minlength=len(FLAGS))


def sum_part(units: Encoded, codings: Codings, *, classifier: Classifier, themes: Array) -> Sums:
    """Add up the words that earned each of these themes, whose ids are in rising order."""
    pairs = codings.pairs[np.isin(codings.pairs.theme, themes)]
    texts = units.take(pairs.clause).centred(classifier.embedder)
    return Sums.of(texts, classifier.weights, np.searchsorted(themes, pairs.theme), np.ones(len(pairs)), len(themes))


def _by_theme(themes: Array, sums: Sums) -> tuple[Array, Sums]:
    """Add up the rows of `sums` that are of one theme, and leave out those of none."""
    ids = np.unique(themes[themes >= 0])
    return ids, sums.grouped(np.where(themes < 0, -1, np.searchsorted(ids, themes)), len(ids))
