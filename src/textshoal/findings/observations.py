"""The coded rows with their dates, segments, scores and sentiment: all that the findings are computed from."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from textshoal.findings.sentiment import Sentiments
from textshoal.runtime.arrays import Array, Matrix, inverse, membership, row_of_entries, stack_rows, with_data
from textshoal.themes.codings import Codings

_PLACEHOLDERS = (date(1900, 1, 1).toordinal(), date(1970, 1, 1).toordinal())  # what programs write for no date


@dataclass(frozen=True)
class Columns:
    """Each has an entry for each row."""

    days: Array | None = None  # ordinals; 0 for no date
    scores: Array | None = None  # NaN for none
    segments: dict[str, Array] = field(default_factory=dict)  # strings, by the column's name
    waves: Array | None = None  # strings
    ranks: dict[str, dict[str, float]] = field(default_factory=dict)  # the numbers behind an SPSS column's labels

    def take(self, rows: slice | Array) -> "Columns":
        days, scores, waves = (None if own is None else own[rows] for own in (self.days, self.scores, self.waves))
        return Columns(days, scores, {name: cells[rows] for name, cells in self.segments.items()}, waves, self.ranks)


@dataclass(frozen=True)
class Counts:
    """Weighted counts, with a row for each period or segment."""

    themes: Array  # (groups, themes)
    totals: Array  # (groups, 1): the texts that shares are of
    theme_squares: Array  # the same sums of squared weights
    total_squares: Array

    def __getitem__(self, groups: Array | slice) -> "Counts":
        return Counts(self.themes[groups], self.totals[groups], self.theme_squares[groups], self.total_squares[groups])

    def __sub__(self, other: "Counts") -> "Counts":
        own, others = vars(self).values(), vars(other).values()
        return Counts(*((sums - less).round(9).clip(0) for sums, less in zip(own, others, strict=True)))

    @property
    def shares(self) -> Array:
        return self.themes * inverse(self.totals)

    @property
    def effective(self) -> Array:
        """Return Kish's effective bases: how many rows of equal weight would say as much."""
        return self.totals**2 * inverse(self.total_squares)

    def of_theme(self, place: int) -> "Counts":
        return Counts(self.themes[:, [place]], self.totals, self.theme_squares[:, [place]], self.total_squares)


@dataclass(frozen=True)
class Observations:
    themes: Matrix  # (rows, themes): 1 where the row has the theme
    in_base: Array
    weights: Array
    squares: Array  # of survey weights; weights that count identical rows are their own
    columns: Columns
    sentiment: Array | None = None  # of each row; NaN where it cannot be judged
    theme_sentiment: Array | None = None  # of the words behind each entry of `themes`
    tones: Array | None = None  # the tones that go with those two
    theme_tones: Array | None = None
    n_foreign: int = 0

    @classmethod
    def of(
        cls,
        codings: Codings,
        weights: Array,
        columns: Columns,
        sentiments: Sentiments | None,
        *,
        ids: Array,
        weight_kind: str,
    ) -> "Observations":
        """Observe one part's rows. The themes' columns are in the order of the `ids`."""
        order = np.argsort(codings.pairs.keys)
        pairs = codings.pairs[order]
        starts = np.searchsorted(pairs.row, np.arange(len(codings) + 1))
        entries = np.ones(len(pairs)), np.searchsorted(ids, pairs.theme), starts
        return cls(
            themes=sparse.csr_array(entries, (len(codings), len(ids))),
            in_base=codings.is_in_base,
            weights=weights,
            squares=weights**2 if weight_kind == "survey" else weights,
            columns=columns,
            sentiment=sentiments.rows if sentiments else None,
            theme_sentiment=sentiments.pairs[order] if sentiments else None,
            tones=sentiments.row_tones if sentiments else None,
            theme_tones=sentiments.pair_tones[order] if sentiments else None,
            n_foreign=sentiments.n_foreign if sentiments else 0,
        )

    @classmethod
    def joined(cls, parts: Sequence["Observations"]) -> "Observations":
        def join(owners: Sequence[object], name: str) -> Any:
            own = [getattr(owner, name) for owner in owners]
            return own[0] if own[0] is None else np.concatenate(own)

        columns = [part.columns for part in parts]
        segments = {name: np.concatenate([one.segments[name] for one in columns]) for name in columns[0].segments}
        ranks = {name: dict(ChainMap(*(one.ranks[name] for one in columns))) for name in columns[0].ranks}
        return cls(
            stack_rows([part.themes for part in parts]),
            join(parts, "in_base"),
            join(parts, "weights"),
            join(parts, "squares"),
            Columns(join(columns, "days"), join(columns, "scores"), segments, join(columns, "waves"), ranks),
            join(parts, "sentiment"),
            join(parts, "theme_sentiment"),
            join(parts, "tones"),
            join(parts, "theme_tones"),
            sum(part.n_foreign for part in parts),
        )

    @cached_property
    def days(self) -> Array:
        """Return the days, with 0 for a row that has no date, or is not in the base."""
        days = self.in_base * (self.weights > 0) * (0 if self.columns.days is None else self.columns.days)
        first = days[~np.isin(days, (0, *_PLACEHOLDERS))].min(initial=date.max.toordinal())
        return np.where(np.isin(days, _PLACEHOLDERS) & (days < first - 3660) & (first < date.max.toordinal()), 0, days)

    def of_nets(self, places: Sequence[Sequence[int]]) -> "Observations":
        """Return the same rows with nets in the place of the themes. Each net is given as its themes' columns."""
        joins = np.zeros((self.themes.shape[1], len(places)))
        for net, own in enumerate(places):
            joins[list(own), net] = 1
        nets = (self.themes @ sparse.csr_array(joins)).sign()
        return replace(self, themes=nets, theme_sentiment=None, theme_tones=None)

    def counts(self, groups: Array, n_groups: int) -> Counts:
        """Count the themes by each row's group, with -1 for none."""
        return self.counts_in(membership(groups, n_groups))

    def counts_in(self, members: Matrix) -> Counts:
        """Count the themes in some groups, which may overlap. `members` is (rows, groups)."""
        owners, sums = row_of_entries(members.indptr), []
        for weights in (self.weights, self.squares):
            weighted = with_data(members, (weights * self.in_base)[owners]).T
            sums += [(weighted @ self.themes).toarray(), np.asarray(weighted.sum(axis=1))[:, None]]
        return Counts(*sums)
