"""Themes by segment, and the segments that differ beyond chance."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from textshoal.findings.observations import Observations
from textshoal.findings.significance import SEGMENT_CHANCE, z_scores
from textshoal.runtime.arrays import Array, inverse, number_distinct

MOST_SEGMENTS = 200  # of a column; the rest are taken together


@dataclass(frozen=True)
class Segment:
    """One theme in one segment: a row of segments.csv.

    Attributes
    ----------
    column, segment : str
    cluster : int
    size, share : float
        The theme's texts in the segment, and their share of its `base`.
    differs : {"higher", "lower", ""}
        Whether the share differs from `share_elsewhere` beyond chance.
    cluster_name : str
    base : float
    share_elsewhere : float
        In the column's other segments together.
    """

    column: str
    segment: str
    cluster: int
    size: float
    share: float
    differs: str
    cluster_name: str
    base: float
    share_elsewhere: float

    @property
    def gap(self) -> float:
        return abs(self.share - self.share_elsewhere)


def number_segments(cells: Array, weights: Array) -> tuple[list[str], Array]:
    """The segments, largest first, and each row's. Values that differ only in case or spaces are one."""
    values, value_of = number_distinct(cells.tolist())
    names, sizes = [" ".join(value.split()) or "(blank)" for value in values], np.bincount(value_of, weights)
    totals, spellings = Counter[str](), dict[str, str]()
    for size, name in sorted(zip((-sizes).tolist(), names, strict=True)):
        totals[spellings.setdefault(name.casefold(), name)] -= size
    kept = [name for name, size in totals.most_common(MOST_SEGMENTS) if size]
    places = {name.casefold(): place for place, name in enumerate(kept)}
    others = [f"({len(+totals) - len(kept):,} others)"] * (len(+totals) > len(kept))
    numbers = np.array([places.get(name.casefold(), len(kept) if others else 0) for name in names])
    return kept + others, numbers[value_of]


def compare_segments(
    rows: Observations, names: Mapping[int, str], columns: Mapping[str, tuple[list[str], Array]]
) -> list[Segment]:
    found = []
    for column, (segments, segment_of) in columns.items():
        if not segments:
            continue
        counts = rows.counts(segment_of, len(segments))
        n_tests = len(columns) * len(names) * (len(segments) if len(segments) > 2 else 1)
        z = z_scores(counts, counts)
        marks = np.where(np.abs(z) < -ndtri(SEGMENT_CHANCE / n_tests / 2), "", np.where(z > 0, "higher", "lower"))
        elsewhere = (counts.themes.sum(axis=0) - counts.themes) * inverse(counts.totals.sum() - counts.totals)
        sizes, shares, others = (
            one.round(6).tolist() for one in (counts.themes, counts.themes * inverse(counts.totals), elsewhere)
        )
        for at, (segment, base) in enumerate(zip(segments, counts.totals[:, 0].round(6).tolist(), strict=True)):
            by_theme = zip(names.items(), sizes[at], shares[at], marks[at].tolist(), others[at], strict=True)
            found += [
                Segment(column, segment, theme, size, share, mark, name, base, other)
                for (theme, name), size, share, mark, other in by_theme
            ]
    return found
