"""The banner table: nets and themes down, segments across, with letters for the differences beyond chance."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from textshoal.findings.observations import Counts, Observations
from textshoal.findings.ordering import in_natural_order
from textshoal.findings.segmentation import Segmentation
from textshoal.findings.significance import z_between
from textshoal.findings.variables import Overview
from textshoal.runtime.arrays import Array, Matrix, plain_count
from textshoal.themes.results import Cluster, Net, prominence

MOST_SEGMENTS = 60  # of a column; the rest are taken together
SMALL_BASE = 30  # an effective base below it is marked, and not tested
FALSE_DISCOVERIES = 0.05
CSV_COLUMNS = """column segment letter kind name share base base_unweighted base_effective higher_than
    is_small_base""".split()

TEST = (
    "A letter says that the share is higher than in the segment with that letter, under the same heading. The test is "
    "the two-sided G test (likelihood-ratio chi-squared) with Yates's correction, on Kish's effective bases. To allow "
    "for many comparisons, the Benjamini-Hochberg procedure keeps the false discovery rate at {rate:.2g}% over all the "
    f"table's pairs. A segment marked * has an effective base under {SMALL_BASE}, and is not tested."
)
OVERLAP = (
    "A row can be in several segments of {columns}, so two of those are compared on the rows that are in only one."
)


@dataclass(frozen=True)
class BannerColumn:
    column: str
    segment: str
    letter: str
    base: float
    base_unweighted: int
    base_effective: float

    @property
    def is_small(self) -> bool:
        return self.base_effective < SMALL_BASE


@dataclass(frozen=True)
class BannerRow:
    kind: str  # "theme" or "net"
    number: int  # the theme's id, or the net's group
    name: str
    is_in_a_net: bool  # of several themes. A net of one theme only repeats it, and pages leave it out.
    total: float | None
    shares: list[float | None]  # None where nobody in the segment answered
    higher_than: list[str]  # letters, with spaces between

    @property
    def is_shown(self) -> bool:
        return self.kind == "theme" or self.is_in_a_net


@dataclass(frozen=True)
class Banner:
    total: BannerColumn
    columns: list[BannerColumn]
    rows: list[BannerRow]  # each net, and then its themes
    method: str

    @property
    def shown_rows(self) -> list[BannerRow]:
        return [row for row in self.rows if row.is_shown]

    @property
    def headings(self) -> list[tuple[str, int]]:
        """Return each segment column's name, with its number of segments."""
        names = [one.column for one in self.columns]
        return [(name, names.count(name)) for name in dict.fromkeys(names)]


def banner_segments(rows: Observations) -> dict[str, Segmentation]:
    """List the segments of all the rows in their natural order, so that every question has the same letters."""
    found = {}
    for column, cells in rows.columns.segments.items():
        own = Segmentation.of(cells, np.ones(len(cells)), most=MOST_SEGMENTS)
        found[column] = own.in_order(in_natural_order(own.names, rows.columns.ranks.get(column, {})))
    return found


def banner(rows: Observations, overview: Overview, columns: Mapping[str, Segmentation], n_questions: int) -> Banner:
    """Make one question's table. The questions share the rate of false discoveries."""
    places: dict[tuple[int, ...], int] = {(one.cluster,): at for at, one in enumerate(overview.clusters)}
    nets = [tuple(net.clusters) for net in overview.nets if len(net.clusters) > 1]
    places |= {members: at for at, members in enumerate(nets, len(places))}
    rows = rows.of_nets([[places[theme,] for theme in members] for members in places])

    everyone = sparse.csr_array(np.ones((len(rows.weights), 1), np.float32))
    members = sparse.hstack([everyone, *(own.members for own in columns.values())], format="csr")
    counts = rows.counts_in(members)
    names = [("", "Total"), *((column, name) for column, own in columns.items() for name in own.names)]
    total, *heads = _heads(names, counts, rows.in_base.astype(np.int64) @ members)
    letters = _letters(rows, columns, heads, FALSE_DISCOVERIES / n_questions)

    all_shares = counts.shares.round(6).T.tolist()

    def row(kind: str, number: int, name: str, members: tuple[int, ...], is_in_a_net: bool) -> BannerRow:
        shares = all_shares[places[members]]
        whole, *own = (share if base else None for share, base in zip(shares, counts.totals[:, 0], strict=True))
        return BannerRow(kind, number, name, is_in_a_net, whole, own, letters[places[members]])

    table = []
    for net, themes in by_net(overview):
        table.append(row("net", net.group, net.group_name, tuple(net.clusters), len(themes) > 1))
        table += [row("theme", one.cluster, one.name, (one.cluster,), len(themes) > 1) for one in themes]
    method = TEST.format(rate=100 * FALSE_DISCOVERIES / n_questions)
    overlapping = [f"“{column}”" for column, own in columns.items() if own.overlaps]
    if overlapping:
        method += " " + OVERLAP.format(columns=" or ".join(overlapping))
    return Banner(total, heads, table, method)


def banner_columns(table: Banner | None) -> dict[str, list[Any]]:
    """Return the columns of banner.csv, but for the question. A segment in which nobody answered has no rows."""
    cells = []
    for at, head in enumerate(table.columns if table else []):
        bases = head.base, head.base_unweighted, head.base_effective
        for row in table.rows if table and head.base else []:
            place = head.column, head.segment, head.letter, row.kind, row.name
            cells.append((*place, row.shares[at], *bases, row.higher_than[at], head.is_small))
    return {name: [own[at] for own in cells] for at, name in enumerate(CSV_COLUMNS)}


def by_net(overview: Overview) -> list[tuple[Net, list[Cluster]]]:
    """List the nets with their themes, the largest first. Themes that stand alone follow, and the mixed ones last."""
    themes = {one.cluster: one for one in overview.clusters}

    listed = [(net, sorted((themes[theme] for theme in net.clusters), key=prominence)) for net in overview.nets]
    return sorted(listed, key=lambda entry: (len(entry[1]) == 1, *prominence(entry[1][0])[:2], -entry[0].size))


def letter(number: int) -> str:
    """Letter a column from 0 as a spreadsheet does: A to Z, and then AA."""
    before, last = divmod(number, len(ascii_uppercase))
    return (letter(before - 1) if before else "") + ascii_uppercase[last]


def discoveries(chances: Array, rate: float) -> Array:
    """Say which p-values pass Benjamini and Hochberg's procedure."""
    in_order = np.sort(chances)
    passing = in_order[in_order <= rate * np.arange(1, len(chances) + 1) / max(len(chances), 1)]
    return chances <= passing.max(initial=-1)


def _heads(names: list[tuple[str, str]], counts: Counts, n_rows: Array) -> list[BannerColumn]:
    heads = []
    for at, (column, segment) in enumerate(names):
        base, effective = plain_count(counts.totals[at, 0]), plain_count(counts.effective[at, 0])
        heads.append(BannerColumn(column, segment, letter(at - 1) if at else "", base, int(n_rows[at]), effective))
    return heads


def _letters(
    rows: Observations, columns: Mapping[str, Segmentation], heads: list[BannerColumn], rate: float
) -> list[list[str]]:
    """Return the letters of each theme in each segment."""
    n_themes, pairs, z_values, first = rows.themes.shape[1], [], [], 0
    for segmentation in columns.values():
        counts = rows.counts_in(segmentation.members)
        for at in range(len(segmentation.names)):
            own, others = _apart(rows, segmentation, counts, at)
            is_tested = (np.minimum(own.effective, others.effective)[:, 0].round(6) >= SMALL_BASE) & (
                np.arange(len(others.totals)) > at
            )
            z = z_between(own, others)
            z[np.sign(z) != np.sign(counts.shares[at] - counts.shares)] = 0  # a letter never contradicts the shares
            pairs += [(first + at, first + other) for other in np.flatnonzero(is_tested).tolist()]
            z_values.append(z[is_tested])
        first += len(segmentation.names)

    z = np.vstack([np.empty((0, n_themes)), *z_values])
    lower: list[list[list[int]]] = [[[] for _ in heads] for _ in range(n_themes)]
    for pair, theme in np.argwhere(discoveries(2 * ndtr(-np.abs(z)).ravel(), rate).reshape(z.shape)).tolist():
        high, low = pairs[pair] if z[pair, theme] > 0 else reversed(pairs[pair])
        lower[theme][high].append(low)
    return [[" ".join(heads[at].letter for at in sorted(cell)) for cell in row] for row in lower]


def _apart(rows: Observations, segmentation: Segmentation, counts: Counts, at: int) -> tuple[Counts, Counts]:
    """Return one segment's counts beside each segment's, without the rows that are in both."""
    own = counts[np.full(len(segmentation.names), at)]
    if not segmentation.overlaps:
        return own, counts
    in_both: Matrix = sparse.csr_array(segmentation.members.multiply(segmentation.members[:, [at]]))
    shared = rows.counts_in(in_both)
    return own - shared, counts - shared
