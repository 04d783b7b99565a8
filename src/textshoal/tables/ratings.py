"""Scores as people type them: 4, 4.5, "4/5", "9 - Very likely", four stars, or "Agree".

How a column's cells are to be read is settled once, from all of them.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import note, warn
from textshoal.tables.cells import as_text, code_key, name_key
from textshoal.tables.scale_words import merit_of
from textshoal.tables.spss import Labelled

LONGEST = 100  # characters
USUAL_TOP = 10
MOST_WORDS = 200  # different cells, of a scale in words

_NUMBER = r"([-+]?\d{1,15}(?:[.,]\d{1,20})?)"
_SCORE = re.compile(rf"\D*?(?<![\w.,]){_NUMBER}(?: ?(?:/|out of|of|von|sur|de) ?(\d{{1,3}}))?(?![.,]?\d)\D*")
_MONTH = "jan|feb|fév|mar|mär|mrz|apr|abr|avr|may|mai|jun|jul|aug|ago|sep|oct|okt|nov|dec|dez|dic|ene"
_DATE = re.compile(
    rf"\d\d?(?:-|\. ?|/)(?:{_MONTH})[^\W\d]?\.?(?:-\d+)?|(?:{_MONTH})[^\W\d]?[- ]\d\d?|\d{{4}}-\d\d-\d\d.*"
    r"|\d\d?([/.])\d\d?\1\d{2,4}|\d\d?月\d\d?日",
    re.IGNORECASE,
)
_NO_ANSWER = re.compile(
    r"do(?:n.?t| not) know|not applicable|\bn/a\b|refused|prefer not|no (?:answer|opinion|response)|not asked"
    r"|can.?t say|missing|wei(?:ß|ss) nicht|keine angabe|ne sai[st] pas|no sabe|en osaa sanoa",
    re.IGNORECASE,
)
_HIGH_CODES = (77, 88, 96, 97, 98, 99)
_HIGHEST_CODES = (777, 888, 996, 997, 998, 999, 9998, 9999)


@dataclass(frozen=True)
class Scale:
    """A scale turns a column's cells into scores."""

    missing: frozenset[str] = frozenset()  # the codes that mean no answer, by `code_key`
    thousands: str = ""  # the mark that groups digits
    words: list[str] = field(default_factory=list)  # the answers in words, from the worst

    def scores(self, cells: Sequence[Any]) -> Array:
        """Return the scores, with NaN where a cell is blank, means no answer or holds no single score."""
        texts = [_as_typed(cell) for cell in cells]
        scores = {text: self._score(text) for text in set(texts)}
        return np.array([scores[text] for text in texts], np.float64)

    def _score(self, text: str) -> float:
        if self._is_no_answer(text):
            return math.nan
        if not self.words:
            return self._number(text)
        merit, merits = merit_of(text), [merit_of(word) for word in self.words]
        return merits.index(merit) + 1 if merit in merits else math.nan

    def _number(self, text: str) -> float:
        return number_in(text.replace(self.thousands, "") if self.thousands else text)

    def _is_no_answer(self, text: str) -> bool:
        keys = {code_key(text), f"{self._number(text):g}"}
        return not self.missing.isdisjoint(keys) or _NO_ANSWER.search(text[:LONGEST]) is not None


def count_scores(cells: Sequence[Any]) -> Counter[str]:
    """Count a column's different cells. The counts of its parts add up."""
    return Counter(text for text in map(_as_typed, cells) if text)


def settle_scale(
    counts: Mapping[str, int], column: str, missing: Collection[str] = (), usual_words: Sequence[str] = ()
) -> Scale:
    """Settle how to read a column. Codes for no answer are guessed only if none is given as `missing`.

    The `usual_words` are those of an earlier file, so that a word keeps its score in a file that lacks some other.
    """
    scale = Scale(frozenset(map(code_key, missing)))
    answers = {text: count for text, count in counts.items() if not scale._is_no_answer(text)}
    _refuse_dates(answers, column)
    scale = replace(scale, thousands=_thousands_mark(answers, column))
    numbers = {text: scale._number(text) for text in answers if not math.isnan(scale._number(text))}
    if 2 * sum(answers[text] for text in numbers) < sum(answers.values()) and len(answers) <= MOST_WORDS:
        scale = replace(scale, words=_in_order(answers, usual_words))
    if scale.words:
        order = ", ".join(f"{score} {word}" for score, word in enumerate(scale.words, 1))
        note(f"The words of {column!r} are scored in this order: {order}.")
    elif not numbers:
        raise TextshoalError(f"No cell of the column {column!r} holds a score; give `score` a column of numbers.")
    else:
        _refuse_two_scales(numbers, column)
        if not missing:
            scale = replace(scale, missing=frozenset(f"{code:g}" for code in _codes_among(set(numbers.values()))))
    _say_what_is_left_out(counts, scale, column, is_guessed=not missing)
    return scale


def number_in(text: str) -> float:
    """Return the one score in a cell, or NaN."""
    text = text.strip().replace("−", "-").replace("\ufe0f", "")
    if text and not text.strip("★⭐☆ "):
        return text.count("★") + text.count("⭐")
    match = _SCORE.fullmatch(text) if len(text) <= LONGEST else None
    return float(match[1].replace(",", ".")) if match else math.nan


def _as_typed(cell: Any) -> str:
    if isinstance(cell, Labelled) and cell:  # its label may hold another number
        return f"{cell.value:g} - {cell}" if _NO_ANSWER.search(cell) else f"{cell.value:g}"
    return as_text(cell).strip()


def _refuse_dates(texts: Iterable[str], column: str) -> None:
    for text in texts:
        if _DATE.fullmatch(text):
            raise TextshoalError(
                f"The column {column!r} holds the date {text[:30]!r}, as Excel makes of a score such as 4/5; export "
                "it again and do not save it from Excel, or make that column text first."
            )


def _refuse_two_scales(texts: Iterable[str], column: str) -> None:
    examples = {match[2]: match[0] for match in map(_SCORE.fullmatch, texts) if match and match[2]}
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise TextshoalError(f"The column {column!r} holds both {first!r} and {second!r}; put them on one scale.")


def _thousands_mark(texts: Collection[str], column: str) -> str:
    """Return the mark that groups digits in a column's numbers, if the column shows that one does."""
    has_hundreds = any(re.fullmatch(r"\D*\d{3}(?!\d)\D*", text) for text in texts)
    for mark, other in (",.", ".,"):
        marked = [text for text in texts if re.search(rf"\d[{mark}]\d", text)]
        grouped = re.compile(rf"\D*[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{other}]\d+)?\D*")
        if not marked or not all(map(grouped.fullmatch, marked)):
            continue
        has_decimals = any(re.search(rf"\d[{other}]\d", text) for text in texts)
        if has_hundreds or has_decimals or any(text.count(mark) > 1 for text in marked):
            return mark
        if mark == ",":
            raise TextshoalError(
                f"The column {column!r} holds {marked[0]!r}, whose comma could mark thousands or decimals; save it "
                "with no mark for thousands, or with a decimal point."
            )
    return ""


def _in_order(counts: Mapping[str, int], usual_words: Sequence[str]) -> list[str]:
    """List the answers from the worst, if they are mostly words that have an order."""
    known = sorted((text for text in counts if merit_of(text) is not None), key=lambda text: -counts[text])
    if 2 * sum(counts[text] for text in known) <= sum(counts.values()):
        return []
    by_merit: dict[float, str] = {}
    for text in [*usual_words, *known]:
        by_merit.setdefault(merit_of(text) or 0, text)
    return [by_merit[merit] for merit in sorted(by_merit)]


def _codes_among(values: set[float]) -> set[float]:
    """Pick out the values that surveys use for no answer, where they stand apart from the scale."""
    rest = {value for value in values if value >= 0 and value not in (*_HIGH_CODES, *_HIGHEST_CODES)}
    top = max(rest, default=math.inf)
    codes: set[float] = set()
    if top <= USUAL_TOP:
        codes |= values.intersection(_HIGH_CODES)
    if top <= 100:
        codes |= values.intersection(_HIGHEST_CODES)
        negative = {value for value in values if value < 0}
        is_two_sided = len(negative) > 3 or (negative & {-1, -2} and top <= 3) or {-1, -2, -3} <= negative
        codes |= {value for value in negative if value.is_integer() and not is_two_sided}
        codes |= {value for value in negative if value <= -66 and top <= USUAL_TOP}
    short_scale = rest - {8, 9}
    if 9 in rest and {3, 4, 5} <= short_scale <= {1, 2, 3, 4, 5}:
        codes |= rest & {8, 9}
    elif rest == {1, 2, 3, 4, 5, 6, 7, 9} or rest == {1, 2, 3, 4, 9}:
        codes.add(9)
    return codes


def _say_what_is_left_out(counts: Mapping[str, int], scale: Scale, column: str, *, is_guessed: bool) -> None:
    scores = {text: scale._score(text) for text in counts}
    no_answers = [text for text in counts if scale._is_no_answer(text)]
    unread = [text for text, score in scores.items() if math.isnan(score) and not scale._is_no_answer(text)]
    beyond = [text for text, score in scores.items() if score < 0 or score > USUAL_TOP]

    def total(texts: list[str]) -> int:
        return sum(counts[text] for text in texts)

    if no_answers:
        shown = ", ".join(repr(text[:40]) for text in sorted(no_answers, key=name_key)[:5])
        message = f"{total(no_answers):,} cells of {column!r} are taken for no answer, and are left out: {shown}"
        if is_guessed and scale.missing:
            warn(f"{message}; `missing` says which codes mean that.")
        else:
            note(f"{message}.")
    if unread:
        warn(f"{total(unread):,} cells of {column!r} hold no score, such as {unread[0][:40]!r}, and are left out.")
    if 0 < total(beyond) < sum(counts.values()) / 10:
        warn(
            f"Most of {column!r} is from 0 to 10, but {total(beyond):,} cells are not, such as {beyond[0][:40]!r}; "
            "they count as scores, so give `missing` if they stand for no answer."
        )
