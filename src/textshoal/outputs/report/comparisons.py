"""A segment column, laid out for reading."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from textshoal.findings.segments import Segment
from textshoal.findings.sentences import differences

MOST_SHOWN = 10  # segments in a table
MOST_CELLS = 6000  # in all the tables; beyond that a table has fewer segments


@dataclass(frozen=True)
class Comparison:
    column: str
    differences: list[Segment]
    n_segments: int
    table: list[list[Segment]]  # a row for each theme, the largest differences first; the largest segments


def comparisons(segments: Sequence[Segment], columns: Sequence[str]) -> list[Comparison]:
    found = []
    for column in columns:
        by_theme = defaultdict[int, list[Segment]](list)
        for one in (one for one in segments if one.column == column):
            by_theme[one.cluster].append(one)
        rows = sorted(by_theme.values(), key=_rank)
        if rows:
            n_shown = min(MOST_SHOWN, max(MOST_CELLS // len(columns) // len(rows), 2))
            higher = [one for one in differences(segments, column) if len(rows[0]) > 2 or one.differs == "higher"]
            found.append(Comparison(column, higher, len(rows[0]), [row[:n_shown] for row in rows]))
    return found


def _rank(row: list[Segment]) -> tuple[float, float]:
    return -max(one.gap * bool(one.differs) for one in row), -sum(one.size for one in row)
