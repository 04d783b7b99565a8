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
    """List a column's segments, the largest first, and give each row's segment as a number.

    Values that differ only in case or spaces are one segment, under their commonest spelling.
    """
    values, value_of = number_distinct(cells.tolist())
    names = [" ".join(value.split()) or "(blank)" for value in values]
    sizes = np.bincount(value_of, weights).tolist()
    totals = Counter[str]()
    spellings: dict[str, str] = {}
    for size, name in sorted(zip(sizes, names, strict=True), key=lambda entry: (-entry[0], entry[1])):
        spelling = spellings.setdefault(name.casefold(), name)
        totals[spelling] += size

    segments = [name for name, size in totals.most_common(MOST_SEGMENTS) if size]
    places = {name.casefold(): place for place, name in enumerate(segments)}
    n_others = sum(size > 0 for size in totals.values()) - len(segments)
    if n_others > 0:
        place_of_others = len(segments)
        segments.append(f"({n_others:,} others)")
    else:
        place_of_others = 0  # only rows of no weight are left, and they add nothing to any segment
    numbers = np.array([places.get(name.casefold(), place_of_others) for name in names])
    return segments, numbers[value_of]


def compare_segments(
    rows: Observations, names: Mapping[int, str], columns: Mapping[str, tuple[list[str], Array]]
) -> list[Segment]:
    """Compare each theme's share in each segment with its share in the column's other segments.

    `names` has the themes in order, and `columns` has what `number_segments` gave for each column.
    """
    found = []
    for column, (segments, segment_of) in columns.items():
        if not segments:
            continue
        counts = rows.counts(segment_of, len(segments))
        n_comparisons = len(segments) if len(segments) > 2 else 1  # two segments are compared only with each other
        n_tests = len(columns) * len(names) * n_comparisons
        least_z = -ndtri(SEGMENT_CHANCE / n_tests / 2)
        z = z_scores(counts, counts)
        directions = np.where(z > 0, "higher", "lower")
        marks = np.where(np.abs(z) < least_z, "", directions).tolist()

        sizes = counts.themes.round(6).tolist()
        bases = counts.totals[:, 0].round(6).tolist()
        shares = (counts.themes * inverse(counts.totals)).round(6).tolist()
        sizes_elsewhere = counts.themes.sum(axis=0) - counts.themes
        bases_elsewhere = counts.totals.sum() - counts.totals
        shares_elsewhere = (sizes_elsewhere * inverse(bases_elsewhere)).round(6).tolist()
        for at, segment in enumerate(segments):
            for place, (theme, name) in enumerate(names.items()):
                one = Segment(
                    column=column,
                    segment=segment,
                    cluster=theme,
                    size=sizes[at][place],
                    share=shares[at][place],
                    differs=marks[at][place],
                    cluster_name=name,
                    base=bases[at],
                    share_elsewhere=shares_elsewhere[at][place],
                )
                found.append(one)
    return found
