"""Dates as people write them. How a column's cells are to be read is settled once, from all of them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from threading import Lock
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import note, warn
from textshoal.tables.cells import as_strings

ORDERS = ("dmy", "mdy", "ymd")
LONGEST_IN_WORDS = 60  # characters
MOST_FAILURES = 10  # of dates in words, before any is read; each failure tries every language
LAST_MONTH = 12
LEAST_SWAPPED = 3  # different days of each kind, to tell that some were swapped
NEAR_DAYS = 31
MOSTLY = 0.8

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d{1,2})(?:[-/.月] ?(\d{1,2}))?(?!\d)")
_THREE_NUMBERS = re.compile(r"(?:[^\W\d]+[.,]* )?(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")
_MONTH_AND_YEAR = re.compile(r"([^\W\d]+)\.?-(\d\d)")  # Jan-25, as Excel shows a month
_TIME = re.compile(r"(?<=[\sT,])\d{1,2}[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp]\.?[Mm]\.?)?(?:\s?[-+]\d\d:?\d\d)?")
_MAY_BE_IN_WORDS = re.compile(r"(?<!\d)(?:19|20|21)\d\d(?!\d)|^\W*(?:[^\W\d]+\W+)?\d\d?\W+(?:[^\W\d]+\W+){0,3}\d\d\b")
_ANY_TIME = "12:00"  # stands for every time of day, so that each day is parsed once
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_YEARS = range(1900, 2200)
_parsing = Lock()


@dataclass(frozen=True)
class DateReading:
    """A reading says how a column's dates are to be taken."""

    order: str = "dmy"
    is_sure: bool = False  # of the order: it was given, or some date can only be read so
    is_swapped: bool = False  # a spreadsheet took the day for the month wherever it could

    def days(self, cells: Sequence[Any]) -> Array:
        """Return each date's ordinal, or 0 where a cell is not a date."""
        texts = _without_times(cells)
        days = self._by_text(texts)
        return np.array([days[text] for text in texts], np.int64)

    def _by_text(self, texts: Iterable[str]) -> dict[str, int]:
        days, n_failures, has_words = {}, 0, False
        for text in dict.fromkeys(texts):
            day = _in_figures(text, self.order)
            if day and self.is_swapped and _could_be_swapped(text, day):
                day = _swapped(day)
            if not day and (has_words or n_failures < MOST_FAILURES) and _may_be_in_words(text):
                day = _in_words(text)
                has_words = has_words or day is not None
                n_failures += day is None
            days[text] = day.toordinal() if day and day.year in _YEARS else 0
        return days


def count_dates(cells: Sequence[Any]) -> Counter[str]:
    """Count a column's different cells, without their times of day. The counts of its parts add up."""
    return Counter(filter(None, _without_times(cells)))


def settle_dates(counts: Mapping[str, int], column: str, given: str | None, usual: str | None = None) -> DateReading:
    """Settle how to read a column. The order that was `given` holds; the `usual` one, where the dates leave it open."""
    order = given or _order_shown(counts, column, usual)
    reading = DateReading(order or "dmy", is_sure=order is not None)
    days = reading._by_text(counts)
    if not any(days.values()):
        raise TextshoalError(f"No cell of the column {column!r} reads as a date; give --date a column of dates.")
    unread = [text for text, day in days.items() if not day]
    if unread:
        warn(
            f"{sum(counts[text] for text in unread):,} cells of {column!r} hold no date that can be read, such as "
            f"{unread[0][:40]!r}, and their rows are undated."
        )
    if not _were_swapped({text: date.fromordinal(day) for text, day in days.items() if day}):
        return reading
    warn(
        f"In {column!r}, the dates up to the 12th of a month have their day and month swapped, as Excel does with "
        "another country's dates, so they are swapped back; to be sure, export the file again."
    )
    return DateReading(reading.order, reading.is_sure, is_swapped=True)


def are_dates(cells: list[str]) -> bool:
    """Say whether these filled cells are mostly dates. A short number may be a date, but is more often an id."""
    texts = [text for text in _without_times(cells) if not text.isdigit()]
    in_figures = sum(any(_in_figures(text, order) for order in ORDERS) for text in texts)
    if in_figures > MOSTLY * len(cells):
        return True
    in_words = [text for text in texts if _may_be_in_words(text)]
    return len(in_words) > MOSTLY * len(cells) and all(map(_in_words, in_words[:3]))


def _without_times(cells: Sequence[Any]) -> list[str]:
    texts = as_strings(cells)
    plain = {text: _TIME.sub(_ANY_TIME, text.strip()) for text in set(texts)}
    return [plain[text] for text in texts]


def _order_shown(texts: Iterable[str], column: str, usual: str | None) -> str | None:
    """Return the order of the dates that are three numbers, or None if it does not matter."""
    matches = [match for match in map(_THREE_NUMBERS.match, texts) if match]
    if _start_with_the_year(matches, column, usual):
        return "ymd"
    examples = {}
    for match in matches:
        first, second = int(match[1]), int(match[3])
        if first == second or min(first, second) > LAST_MONTH:
            continue
        if second > LAST_MONTH:
            examples["mdy"] = match[0]
        elif first > LAST_MONTH or match[2] == ".":  # dates with dots put the day first wherever they are used
            examples["dmy"] = match[0]
        else:
            examples["either"] = match[0]
    orders = [order for order in ("dmy", "mdy") if order in examples]
    if len(orders) == 1:
        return orders[0]
    if not orders and (usual or not examples):
        return usual
    example = f"both {examples['dmy']!r} and {examples['mdy']!r}" if orders else repr(examples["either"])
    raise TextshoalError(
        f"The column {column!r} holds {example}, so the day or the month could come first; give --date-order dmy or "
        "--date-order mdy."
    )


def _start_with_the_year(matches: list[re.Match[str]], column: str, usual: str | None) -> bool:
    """Tell 25-03-17 in 2025 from the same in 2017: a column has many more different days than years."""
    if not matches or not all(len(match[4]) == 2 and _in_figures(match[0], "ymd") for match in matches):
        return False
    n_firsts, n_lasts = (len({int(match[place]) for match in matches}) for place in (1, 4))
    if usual == "ymd" and n_lasts >= n_firsts:
        return True
    if n_lasts > 3 * n_firsts:
        note(f"The dates of {column!r}, such as {matches[0][0]!r}, are read year first; --date-order says otherwise.")
        return True
    if n_lasts > n_firsts and not usual:
        warn(f"Dates such as {matches[0][0]!r} are read year last; if the year is first, give --date-order ymd.")
    return False


def _were_swapped(days: Mapping[str, date]) -> bool:
    """Say whether a spreadsheet made dates of the cells that it could read the wrong way round, and left the rest."""
    doubtful = {day for text, day in days.items() if _could_be_swapped(text, day) and day.day != day.month}
    sure = {text: day for text, day in days.items() if day.day > LAST_MONTH}
    if min(len(doubtful), len(set(sure.values()))) < LEAST_SWAPPED:
        return False
    first, last = min(sure.values()) - timedelta(NEAR_DAYS), max(sure.values()) + timedelta(NEAR_DAYS)
    near_as_read = np.mean([first <= day <= last for day in doubtful])
    near_if_swapped = np.mean([first <= _swapped(day) <= last for day in doubtful])
    left_as_text = [day for text, day in days.items() if _THREE_NUMBERS.match(text)]
    if len(left_as_text) == len(sure) and all(map(_THREE_NUMBERS.match, sure)):
        return bool(near_if_swapped >= near_as_read)
    return bool(near_if_swapped == 1 and near_as_read < MOSTLY)


def _could_be_swapped(text: str, day: date) -> bool:
    whole = _YEAR_FIRST.match(text)
    return day.day <= LAST_MONTH and bool((whole and whole[3]) or re.fullmatch(r"\d{5}(?:\.\d+)?", text))


def _swapped(day: date) -> date:
    return date(day.year, day.day, day.month)


def _in_figures(text: str, order: str) -> date | None:
    with suppress(ValueError, ArithmeticError):
        if match := _THREE_NUMBERS.match(text):
            parts = dict(zip(order, (match[1], match[3], match[4]), strict=True))
            return date(_year(parts["y"]), int(parts["m"]), int(parts["d"]))
        if match := _YEAR_FIRST.match(text):
            return date(int(match[1]), int(match[2]), int(match[3] or 1))
        if match := re.fullmatch(r"(\d+)(?:\.\d+)?", text):
            return _from_number(match[1])
    return None


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else datetime.strptime(digits.zfill(2), "%y").year


def _from_number(digits: str) -> date | None:
    """Read a year, an Excel day number, YYYYMMDD, or Unix seconds or milliseconds, by the number of digits."""
    if len(digits) in (4, 8):
        return datetime.strptime(digits, "%Y%m%d"[: len(digits) - 2]).date()
    if len(digits) == 5:
        return _EXCEL_DAY_ZERO + timedelta(int(digits))
    return date(1970, 1, 1) + timedelta(int(digits[:10]) // 86400) if len(digits) in (10, 13) else None


def _may_be_in_words(text: str) -> bool:
    if len(text) > LONGEST_IN_WORDS or _THREE_NUMBERS.match(text) or _YEAR_FIRST.match(text) or text.isdigit():
        return False
    return bool(_MONTH_AND_YEAR.fullmatch(text) or _MAY_BE_IN_WORDS.search(text))


@lru_cache(maxsize=10_000)
def _in_words(text: str) -> date | None:
    with _parsing, suppress(ValueError, ArithmeticError):
        if match := _MONTH_AND_YEAR.fullmatch(text):
            text = f"{match[1]} {_year(match[2])}"
        is_month_first = re.match(r"\D+\d\d?\W+\d\d\b(?!:)", text) is not None
        found = _parser("MDY" if is_month_first else "DMY").get_date_data(text).date_obj
        return found.date() if found else None
    return None


@cache
def _parser(order: str) -> Any:
    from dateparser.date import DateDataParser  # it is slow to import, and most dates are in figures

    parts = {"REQUIRE_PARTS": ["month", "year"], "PREFER_DAY_OF_MONTH": "first", "DATE_ORDER": order}
    return DateDataParser(settings={"PARSERS": ["absolute-time"], **parts})
