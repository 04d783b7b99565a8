"""Dates as people write them."""

import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
from dateutil import parser

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.tables.cells import as_strings

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d{1,2})(?:[-/.月] ?(\d{1,2}))?(?!\d)")
_YEAR_LAST = re.compile(r"(?:[^\W\d]+[.,]* )?(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")
_MONTH_AND_YEAR = re.compile(r"([^\W\d]+)\.?-(\d\d)")  # Jan-25, as Excel shows a month
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_YEARS = range(1900, 2200)
_OTHER_MONTHS = (
    "januar janvier enero janeiro gennaio januari",
    "februar février febrero fevereiro febbraio februari",
    "märz mars marzo março maart",
    "avril abril aprile",
    "mai mayo maio maggio mei",
    "juni juin junio junho giugno",
    "juli juillet julio julho luglio",
    "août agosto augustus",
    "septembre septiembre setembro settembre",
    "oktober octobre octubre outubro ottobre okt",
    "novembre noviembre novembro",
    "dezember décembre diciembre dezembro dicembre dez",
)


class _Months(parser.parserinfo):
    def __init__(self, dayfirst: bool) -> None:
        self.MONTHS = [
            (*own, *others.split()) for own, others in zip(parser.parserinfo.MONTHS, _OTHER_MONTHS, strict=True)
        ]
        self.JUMP = [*parser.parserinfo.JUMP, "de", "er"]
        super().__init__(dayfirst)


def order_evidence(cells: Sequence[Any]) -> dict[str, str]:
    """An example under "dmy" or "mdy" if some date can only be read so, under "either" if one reads both ways, and
    under "date" if any cell is a date at all."""
    evidence = {}
    for cell in dict.fromkeys(as_strings(cells)):
        if "date" not in evidence and (_parse(cell.strip(), "dmy") or _parse(cell.strip(), "mdy")):
            evidence["date"] = cell
        if match := _YEAR_LAST.match(cell.strip()):
            first, second = int(match[1]), int(match[3])
            if first != second and min(first, second) <= 12:
                # Dates with dots put the day first wherever they are used.
                evidence["mdy" if second > 12 else "dmy" if first > 12 or match[2] == "." else "either"] = cell
    return evidence


def settle_order(evidence: Iterable[dict[str, str]], column: str, given: str | None) -> str:
    found = {kind: cell for part in evidence for kind, cell in part.items()}
    if "date" not in found:
        raise TextshoalError(f"No cell of the column {column!r} reads as a date; give --date a column of dates.")
    orders = [order for order in ("dmy", "mdy") if order in found]
    if given or len(orders) == 1 or not (orders or "either" in found):
        return given or [*orders, "dmy"][0]
    example = f"both {found['dmy']!r} and {found['mdy']!r}" if orders else repr(found["either"])
    raise TextshoalError(
        f"The column {column!r} holds {example}, so the day or the month could come first; give --date-order dmy or "
        "--date-order mdy."
    )


def days_of(cells: Sequence[Any], order: str) -> Array:
    """Each date's ordinal, or 0 where a cell is not a date."""
    texts = as_strings(cells)
    days = {text: day.toordinal() if (day := _parse(text.strip(), order)) else 0 for text in set(texts)}
    return np.array([days[text] for text in texts], np.int64)


def _parse(text: str, order: str) -> date | None:
    with suppress(ValueError, ArithmeticError):
        day = _read(text, order)
        return day if day and day.year in _YEARS else None
    return None


def _read(text: str, order: str) -> date | None:
    if match := _YEAR_LAST.match(text):
        day, month = (match[1], match[3]) if order == "dmy" else (match[3], match[1])
        year = int(match[4]) if len(match[4]) == 4 else datetime.strptime(match[4], "%y").year
        return date(year, int(month), int(day))
    if match := _YEAR_FIRST.match(text):
        return date(int(match[1]), int(match[2]), int(match[3] or 1))
    if number := re.fullmatch(r"(\d+)(?:\.\d+)?", text):
        return _from_number(number[1])
    if match := _MONTH_AND_YEAR.fullmatch(text):
        text = f"{match[1]} {datetime.strptime(match[2], '%y').year}"
    if not 5 < len(text) < 60 or not re.search(r"\d\d", text):
        return None
    with warnings.catch_warnings(action="ignore"):  # unknown time zones do not matter to the day
        return parser.parse(text, _Months(dayfirst=order == "dmy"), default=datetime(1, 1, 1), ignoretz=True).date()


def _from_number(digits: str) -> date | None:
    """A year, an Excel day number, YYYYMMDD, or Unix seconds or milliseconds, by the number of digits."""
    if len(digits) in (4, 8):
        return datetime.strptime(digits, "%Y%m%d"[: len(digits) - 2]).date()
    if len(digits) == 5:
        return _EXCEL_DAY_ZERO + timedelta(int(digits))
    return date(1970, 1, 1) + timedelta(int(digits[:10]) // 86400) if len(digits) in (10, 13) else None
