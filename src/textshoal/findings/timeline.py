"""Themes by day, week, month or year, for a chart."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import numpy as np

from textshoal.findings.observations import Observations
from textshoal.runtime.arrays import Array

ENOUGH_TEXTS = 20  # in a period, for its shares to be worth drawing
LEAST_PERIODS = 6
_UNITS = {"day": 100, "week": 550, "month": 2200, "year": 10**6}  # each with its longest span in days


@dataclass(frozen=True)
class Timeline:
    """A timeline holds each theme's count in each period."""

    unit: str
    periods: list[str]  # each one's first day
    counts: Array  # (periods, themes)
    totals: Array
    is_thin: Array  # of each period: whether it has too few texts for its shares to be worth drawing
    n_undated: int


def timeline(rows: Observations) -> Timeline | None:
    """Count the themes in periods of a length that suits the dates, or return None if no row has a date."""
    days = rows.days[rows.days > 0]
    if not len(days):
        return None
    unit = _unit_for(np.unique(days).tolist(), len(days))
    starts = _starts(days.min(), days.max(), unit)
    period_of = np.searchsorted(starts, rows.days, "right") - 1
    counts = rows.counts(period_of, len(starts))
    n_texts = counts.effective[:, 0]
    is_thin = n_texts < min(ENOUGH_TEXTS, np.median(n_texts[n_texts > 0]) / 2)
    periods = [date.fromordinal(start).isoformat() for start in starts]
    n_undated = int(np.count_nonzero(rows.in_base & (rows.weights > 0))) - len(days)
    return Timeline(unit, periods, counts.themes, counts.totals[:, 0], is_thin, n_undated)


def _unit_for(days: list[int], n_texts: int) -> str:
    """Choose the shortest unit that suits the span of the sorted `days` and holds enough texts.

    It is never shorter than the dates' own unit, as in 2025-03.
    """
    first, last = days[0], days[-1]
    suited = [unit for unit, longest in _UNITS.items() if last - first <= longest]
    own = _own_unit(days)
    if own in suited:
        suited = suited[suited.index(own) :]
    n_periods = {unit: len(_starts(first, last, unit)) for unit in suited}
    for unit, coarser in pairwise(suited):
        if n_texts >= ENOUGH_TEXTS * n_periods[unit] or n_periods[coarser] < LEAST_PERIODS:
            return unit
    return suited[-1]


def _own_unit(days: list[int]) -> str:
    """Return "year" or "month" if there are several days and each is the first of one, and otherwise "day"."""
    for unit in ("year", "month"):
        if len(days) > 1 and all(_start(day, unit) == day for day in days):
            return unit
    return "day"


def _starts(first: int, last: int, unit: str) -> list[int]:
    """List the first day of every period from the day `first` to the day `last`."""
    return sorted({_start(day, unit) for day in range(first, last + 1)})


def _start(ordinal: int, unit: str) -> int:
    """Return the first day of the period that holds this day. A week starts on Monday."""
    if unit == "day":
        return ordinal
    day = date.fromordinal(ordinal)
    if unit == "week":
        return ordinal - day.weekday()
    if unit == "month":
        return date(day.year, day.month, 1).toordinal()
    return date(day.year, 1, 1).toordinal()
