"""A segment column, laid out for reading."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from textshoal.findings.segments import Segment
from textshoal.findings.sentences import differences

MOST_SHOWN = 10  # segments in a table
LEAST_SHOWN = 2
MOST_CELLS = 6000  # in all the tables; beyond that a table has fewer segments


@dataclass(frozen=True)
class Comparison:
    """A comparison is what the report shows of one segment column."""

    column: str
    differences: list[Segment]
    n_segments: int
    table: list[list[Segment]]  # a row for each theme, the largest differences first; the largest segments


def comparisons(segments: Sequence[Segment], columns: Sequence[str]) -> list[Comparison]:
    """Lay out the comparison of each column that has segments."""
    found = []
    for column in columns:
        by_theme: dict[int, list[Segment]] = defaultdict(list)
        for one in segments:
            if one.column == column:
                by_theme[one.cluster].append(one)
        if not by_theme:
            continue
        rows = sorted(by_theme.values(), key=_rank)
        n_segments = len(rows[0])
        listed = differences(segments, column)
        if n_segments <= 2:  # what is lower in one is higher in the other
            listed = [one for one in listed if one.differs == "higher"]
        n_shown = min(MOST_SHOWN, max(MOST_CELLS // len(columns) // len(rows), LEAST_SHOWN))
        found.append(Comparison(column, listed, n_segments, table=[row[:n_shown] for row in rows]))
    return found


def _rank(row: list[Segment]) -> tuple[float, float]:
    """Return the sort key that puts themes with the widest gaps beyond chance first, and then the largest."""
    widest_gap = max((one.gap for one in row if one.differs), default=0.0)
    size = sum(one.size for one in row)
    return -widest_gap, -size
