"""The natural order of waves and segments: W2 before W10, and Dec 2024 before Jan 2025."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import holding_messages
from textshoal.tables.cells import name_key
from textshoal.tables.dates import are_dates, count_dates, settle_dates
from textshoal.tables.scale_words import merit_of

_MONTHS = "january february march april may june july august september october november december".split()
_SEASONS = {"winter": 1, "spring": 4, "summer": 7, "autumn": 10, "fall": 10}  # by their middle months
_STAGES = (
    "pilot",
    "baseline",
    "before",
    "pre",
    "first",
    "midline",
    "mid",
    "second",
    "third",
    "after",
    "post",
    "endline",
)
_LATER_STAGES = ("follow", "final")
_YEAR = re.compile(
    r"(?<!\d)(?:19|20)\d\d(?!\d)|(?:(?<=[fc]y)|(?<='))\d\d(?!\d)|(?<=[qh]\d[ /-])\d\d$|^\d\d(?=[ -]?[qh]\d)"
)
_NO_DATE = re.compile(rf"\b[qhw]\d|wave|week|{'|'.join(_SEASONS)}", re.IGNORECASE)
_BELOW = ("<", "≤", "under", "less", "below", "up to", "younger")

Key = tuple[tuple[float, str], ...]


def in_natural_order(names: Sequence[str], ranks: Mapping[str, float]) -> list[str]:
    """Sort segments by the numbers behind them, as answers on a scale, as periods, or by their words and numbers."""
    merits = {name: merit for name in names if (merit := merit_of(name)) is not None}
    for known in (ranks, merits if len(merits) > 2 else {}, _times(names)):
        if sum(name in known for name in names) > len(names) / 2:
            return sorted(names, key=lambda name: (name not in known, known.get(name, 0), _key(name)))
    return sorted(names, key=_key)


def waves_in_order(names: Sequence[str], ranks: Mapping[str, float], days: Mapping[str, float]) -> list[str]:
    """Sort waves, which come as they first do in the file. `days` has each one's middle date, if the rows have any."""
    stages = {name: stage for name in names if (stage := _stage(name)) is not None}
    are_numbered = len({re.sub(r"[\W\d_]+", "", name_key(name))[:1] for name in names}) == 1
    if all(name in _times(names) for name in names):
        return in_natural_order(names, {})
    if all(name in ranks for name in names) or (are_numbered and all(re.search(r"\d", name) for name in names)):
        return in_natural_order(names, ranks)
    for known in (days, _months(names), stages):
        if all(name in known for name in names):
            return sorted(names, key=lambda name: (known[name], _key(name)))
    numbered = [name for name in names if re.search(r"\d", name)]
    if all(name in stages or name in numbered for name in names):  # Baseline, Wave 2, Final
        middle = _STAGES.index("mid")
        return sorted(names, key=lambda name: (middle if name in numbered else stages[name], _key(name)))
    return list(names)


def _key(name: str) -> Key:
    """Return what sorts "Under 18" before "18-24", "9" before "10", and what is in brackets last."""
    key = name_key(name)
    pieces = re.findall(r"\d{1,15}(?:\.\d{1,9})?|[^\W\d_]+", key)
    place = 1 if key.startswith("(") else 0
    if key.startswith(_BELOW) and re.search(r"\d", key):
        place = -1
    return ((place, ""), *((float(piece), "") if piece[0].isdecimal() else (1e16, piece) for piece in pieces), (0, key))


def _times(names: Sequence[str]) -> dict[str, float]:
    """Return a number that rises with time for each name that is a date, or holds a year."""
    filled = [name for name in names if not name.startswith("(")]
    times = {}
    for name in filled:
        key = name_key(name)
        if year := _YEAR.search(key):
            rest = key[: year.start()] + " " + key[year.end() :]
            numbers = [int(number) for number in re.findall(r"\d{1,3}", rest)]
            month = _month(rest) or next((month for season, month in _SEASONS.items() if season in rest), 0)
            times[name] = (
                int(year[0]) % 100 + 100 * (not year[0].startswith("19")) + month / 20 + sum(numbers[:1]) / 2e4
            )
    if filled and not any(map(_NO_DATE.search, filled)) and are_dates(filled):
        with suppress(TextshoalError), holding_messages():
            days = settle_dates(count_dates(filled), "", None, usual="dmy").days(filled).tolist()
            if all(days):
                return dict(zip(filled, days, strict=True))
    return times


def _month(key: str) -> int:
    words = [word for word in re.findall(r"[a-z]+", key) if len(word) >= 3]
    return next((at for at, month in enumerate(_MONTHS, 1) if any(map(month.startswith, words))), 0)


def _months(names: Sequence[str]) -> dict[str, float]:
    """Number months that have no year, from the end of the longest gap: November and December before January."""
    months = {name: _month(name_key(name)) for name in names}
    used = sorted(set(months.values()))
    if not all(used):
        return {}
    first = max(used, key=lambda month: (month - used[used.index(month) - 1]) % 12)
    return {name: (month - first) % 12 for name, month in months.items()}


def _stage(name: str) -> int | None:
    words = re.findall(r"[a-z]+", name_key(name))
    return next((at for at, stage in enumerate([*_STAGES, *_LATER_STAGES]) if stage in words), None)
