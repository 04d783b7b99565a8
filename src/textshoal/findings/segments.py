"""Themes by segment, and the segments that differ beyond chance."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from textshoal.findings.observations import Observations
from textshoal.findings.segmentation import Segmentation
from textshoal.findings.significance import SEGMENT_CHANCE, z_scores
from textshoal.runtime.arrays import inverse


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
        Among the rows that are not in the segment.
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


def compare_segments(
    rows: Observations, names: Mapping[int, str], columns: Mapping[str, Segmentation], n_themes: int
) -> list[Segment]:
    """Compare each theme's share in each segment with its share among the other rows.

    `names` has the themes in order, and `n_themes` is how many are tested in all.
    """
    whole = rows.counts(np.zeros(len(rows.weights), np.int32), 1)
    found = []
    for column, segmentation in columns.items():
        segments = segmentation.names
        if not segments:
            continue
        counts = rows.counts_in(segmentation.members)
        are_two_halves = len(segments) <= 2 and not segmentation.overlaps  # then they are compared only once
        n_tests = len(columns) * n_themes * (1 if are_two_halves else len(segments))
        least_z = -ndtri(SEGMENT_CHANCE / n_tests / 2)
        z = z_scores(counts, whole)
        directions = np.where(z > 0, "higher", "lower")
        marks = np.where(np.abs(z) < least_z, "", directions).tolist()

        sizes = counts.themes.round(6).tolist()
        bases = counts.totals[:, 0].round(6).tolist()
        shares = (counts.themes * inverse(counts.totals)).round(6).tolist()
        bases_elsewhere = (whole.totals - counts.totals).round(6)
        shares_elsewhere = ((whole.themes - counts.themes) * inverse(bases_elsewhere)).clip(0, 1).round(6).tolist()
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
