"""Themes by day, week, month or year, for a chart."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from textshoal.findings.observations import Observations
from textshoal.runtime.arrays import Array

ENOUGH_TEXTS = 20  # in a period, for its shares to be worth drawing
LEAST_PERIODS = 6
_UNITS = {"day": 100, "week": 550, "month": 2200, "year": 10**6}  # each with its longest span in days


@dataclass(frozen=True)
class Timeline:
    unit: str
    periods: list[str]  # each one's first day
    counts: Array  # (periods, themes)
    totals: Array
    is_thin: Array
    n_undated: int


def timeline(rows: Observations) -> Timeline | None:
    if not len(days := rows.days[rows.days > 0]):
        return None
    unit = _unit_for(np.unique(days).tolist(), len(days))
    starts = _starts(days.min(), days.max(), unit)
    counts = rows.counts(np.searchsorted(starts, rows.days, "right") - 1, len(starts))
    n_texts = counts.totals[:, 0] ** 2 / np.maximum(counts.total_squares[:, 0], 1e-300)
    is_thin = n_texts < min(ENOUGH_TEXTS, np.median(n_texts[n_texts > 0]) / 2)
    periods = [date.fromordinal(start).isoformat() for start in starts]
    n_undated = int(np.count_nonzero(rows.in_base & (rows.weights > 0))) - len(days)
    return Timeline(unit, periods, counts.themes, counts.totals[:, 0], is_thin, n_undated)


def _unit_for(days: list[int], n_texts: int) -> str:
    """The shortest that suits the span and holds enough texts; never shorter than the dates' own, as in 2025-03."""
    suited = [unit for unit, longest in _UNITS.items() if days[-1] - days[0] <= longest]
    own = [unit for unit in ("month", "year") if len(days) > 1 and all(_start(day, unit) == day for day in days)]
    suited = suited[suited.index(own[-1]) :] if own and own[-1] in suited else suited
    n_periods = [len(_starts(days[0], days[-1], unit)) for unit in suited]
    is_final = (
        n_texts >= ENOUGH_TEXTS * n or coarser < LEAST_PERIODS
        for n, coarser in zip(n_periods, [*n_periods[1:], 0], strict=True)
    )
    return next(unit for unit, final in zip(suited, is_final, strict=True) if final)


def _starts(first: int, last: int, unit: str) -> list[int]:
    return sorted({_start(day, unit) for day in range(first, last + 1)})


def _start(ordinal: int, unit: str) -> int:
    day = date.fromordinal(ordinal)
    if unit in ("day", "week"):
        return ordinal - day.weekday() * (unit == "week")
    return date(day.year, day.month if unit == "month" else 1, 1).toordinal()
