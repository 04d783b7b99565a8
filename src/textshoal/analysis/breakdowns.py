"""Themes over time and by segment."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np

from textshoal.common.arrays import Array

BASE = -1  # in place of a theme: the texts that shares are of
MOST_SEGMENTS = 10
MOST_MOVERS = 6
LEAST_Z = 3.0  # standard errors; many themes are compared at once, so 2 would cry wolf
_UNITS = (("day", 45), ("week", 370), ("month", 2200), ("year", 10**6))  # each with its longest span in days
_PLACEHOLDERS = {date(1900, 1, 1).toordinal(), date(1970, 1, 1).toordinal()}  # what programs write for no date


@dataclass(frozen=True)
class Mover:
    cluster: int
    before: float
    after: float


@dataclass(frozen=True)
class Timeline:
    unit: str
    periods: list[str]  # each one's first day
    counts: Array  # (periods, clusters)
    totals: Array
    recent_from: str
    rising: list[Mover]
    falling: list[Mover]
    undated: float


@dataclass(frozen=True)
class Segments:
    names: list[str]
    totals: Array
    shares: Array  # (segments, clusters), of each segment's texts
    unusual: Array  # 1 or -1 where a share is clearly above or below that of the other segments


def timeline(by_day: Counter[tuple[int, int]], ids: Array) -> Timeline | None:
    first = min({day for day, _ in by_day} - {0, *_PLACEHOLDERS}, default=1)
    no_date = {0, *(day for day in _PLACEHOLDERS if day < first - 3660)}
    entries = [(day, cluster, count) for (day, cluster), count in by_day.items() if day not in no_date]
    if not entries:
        return None
    days, clusters, amounts = map(np.array, zip(*entries, strict=True))
    unit = _unit_for(np.unique(days).tolist())
    starts = np.unique([_period_start(day, unit) for day in range(days.min(), days.max() + 1)])
    counts = np.zeros((len(starts), 1 + len(ids)))
    np.add.at(counts, (np.searchsorted(starts, days, "right") - 1, np.searchsorted(ids, clusters, "right")), amounts)

    # The recent stretch is the last periods that together hold a quarter of the texts.
    recent = max(int(np.searchsorted(np.cumsum(counts[:, 0]), 0.75 * counts[:, 0].sum(), "right")), 1)
    before, after = counts[:recent].sum(axis=0), counts[recent:].sum(axis=0)
    z = _z_scores(after, before)
    movers = [
        Mover(int(ids[at]), before[at + 1] / max(before[0], 1e-9), after[at + 1] / max(after[0], 1e-9))
        for at in np.argsort(-z)
    ]
    rising, falling = movers[: np.count_nonzero(z > LEAST_Z)], movers[::-1][: np.count_nonzero(z < -LEAST_Z)]
    periods = [date.fromordinal(start).isoformat() for start in starts.tolist()]
    undated = sum(count for (day, cluster), count in by_day.items() if day in no_date and cluster == BASE)
    return Timeline(
        unit,
        periods,
        counts[:, 1:],
        counts[:, 0],
        periods[min(recent, len(periods) - 1)],
        rising[:MOST_MOVERS],
        falling[:MOST_MOVERS],
        undated,
    )


def segments(by_segment: Counter[tuple[str, int]], ids: Array) -> Segments | None:
    """Values that differ only in case or spaces are one segment. The smallest are shown together."""
    entries = [(" ".join(name.split()) or "(blank)", cluster, count) for (name, cluster), count in by_segment.items()]
    if not entries:
        return None
    totals, spellings = Counter[str](), dict[str, str]()
    for name, cluster, count in sorted(entries, key=lambda entry: -entry[2]):
        totals[spellings.setdefault(name.casefold(), name)] += count * (cluster == BASE)
    names = [name for name, _ in totals.most_common(MOST_SEGMENTS)]
    places = {name.casefold(): place for place, name in enumerate(names)}
    names += [f"({len(totals) - len(names):,} others)"] * (len(totals) > len(names))
    counts = np.zeros((len(names), 1 + len(ids)))
    rows, clusters, amounts = zip(*((places.get(name.casefold(), -1), *rest) for name, *rest in entries), strict=True)
    np.add.at(counts, (np.array(rows), np.searchsorted(ids, clusters, "right")), amounts)
    z = np.array([_z_scores(row, counts.sum(axis=0) - row) for row in counts])
    sizes = counts[:, 0]
    return Segments(names, sizes, counts[:, 1:] / np.maximum(sizes, 1e-9)[:, None], np.sign(z) * (np.abs(z) > LEAST_Z))


def _unit_for(days: list[int]) -> str:
    """The shortest that suits the span, but never shorter than the dates' own: 2025-03 names a month."""
    own = [unit for unit in ("month", "year") if len(days) > 1 and all(_period_start(day, unit) == day for day in days)]
    suited = [unit for unit, longest in _UNITS if days[-1] - days[0] <= longest]
    return own[-1] if own and own[-1] in suited else suited[0]


def _period_start(ordinal: int, unit: str) -> int:
    day = date.fromordinal(ordinal)
    if unit in ("day", "week"):
        return ordinal - day.weekday() * (unit == "week")
    return date(day.year, day.month if unit == "month" else 1, 1).toordinal()


def _z_scores(counts: Array, others: Array) -> Array:
    """The two-proportion z statistic of each cluster's share in `counts` against its share in `others`.

    The first entry of each is the base.
    """
    n, m, counts, others = counts[0], others[0], counts[1:], others[1:]
    if min(n, m) <= 0:
        return np.zeros(len(counts))
    pooled = (counts + others) / (n + m)
    return (counts / n - others / m) / np.sqrt(np.maximum(pooled * (1 - pooled), 1e-12) * (1 / n + 1 / m))
