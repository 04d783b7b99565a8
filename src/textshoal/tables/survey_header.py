"""The rows that survey tools write between the columns' names and the answers. Each is known only by a sure sign."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from textshoal.tables.cells import VALUE, filled_cells, value_columns

Rows = list[list[str]]

_KINDS_OF_ANSWER = ("Open-Ended Response", "Response")
_QUALTRICS_FIELDS = """responseid finished progress durationinseconds ipaddress userlanguage distributionchannel
    locationlatitude locationlongitude""".split()
_QUESTION_CODE = re.compile(r"Q(?:ID)?\d+[\w.#]*", re.IGNORECASE)
_QUESTION = re.compile(r"[?？]|:$| - Selected Choice$|^(?:Please|Tell us|On a scale|In your own words)\b")
_TAG = re.compile(r"#[a-z]\w*(?: ?\+[a-z]\w*)*", re.IGNORECASE)
MOST_CHOICES = 12  # in a closed question


@dataclass(frozen=True)
class ExtraRows:
    count: int = 0
    sign: str = ""  # by which they are known, for a message
    wordings: Sequence[str] = ()


def extra_rows(header: list[str], rows: Rows, guessing: bool) -> ExtraRows:
    """Find the rows below the names that are no data. The weaker signs count only while the header is a guess."""
    if not rows:
        return ExtraRows()
    for at, row in enumerate(rows[:2]):
        if any(cell.startswith('{"ImportId"') for cell in row):
            return ExtraRows(at + 1, "Qualtrics's import ids", rows[0] if at else ())
    if _has_kinds_of_answer(header, rows) or has_choices_below(header, rows):
        return ExtraRows(1, "SurveyMonkey's kinds of answer", _with_choices(header, rows[0]))
    if _has_tags(rows):
        return ExtraRows(1, "its #tags")
    if guessing and _repeats_the_names(header, rows):
        return ExtraRows(1, "its repeating the columns' names", rows[0])
    if guessing and _words_the_questions(header, rows):
        return ExtraRows(1, "its questions below their codes", rows[0])
    return ExtraRows()


def may_hold_questions(header: list[str], rows: Rows) -> bool:
    """Say whether the first row could be a survey's questions, though no sign is sure."""
    if not rows or not any(_QUESTION.search(cell) for cell in rows[0]):
        return False
    return bool(_words_over_numbers(rows)) or any(map(_QUESTION_CODE.fullmatch, header))


def has_choices_below(header: list[str], rows: Rows) -> bool:
    """Say whether the first row names a tick list's choices, under one question that spans their columns.

    A respondent who ticked every choice would look the same, but for having an id or a date.
    """
    if len(rows) < 2 or not header[:1] or not header[0] or len(rows[0]) < 3 or rows[0][0]:
        return False
    first, *others = rows
    names = [*header, *[""] * (len(first) - len(header))]
    unnamed = [at for at, cell in enumerate(first) if not names[at] and (cell or filled_cells(others, at))]
    names_each = bool(unnamed) and all(first[at] for at in unnamed) and not any(map(VALUE.fullmatch, first))
    return names_each and all(row[0] for row in others if any(row)) and any(map(any, others))


def _has_kinds_of_answer(header: list[str], rows: Rows) -> bool:
    first, *others = rows
    kinds = {at: cell for at, cell in enumerate(first) if cell in _KINDS_OF_ANSWER}
    recurs = any(filled_cells(others, at).count(cell) >= 2 for at, cell in kinds.items())
    if len(first) < 2 or not kinds or recurs:
        return False
    if "Open-Ended Response" in first:
        return True
    # Its other cells are a question's choices, which share one name between several columns.
    has_strays = any(cell and at not in kinds and all(header[at : at + 2]) for at, cell in enumerate(first))
    return not first[0] and value_columns(others)[:1] == [0] and not has_strays


def _with_choices(header: list[str], choices: list[str]) -> list[str]:
    wordings, question = [], ""
    for name, choice in zip_longest(header, choices, fillvalue=""):
        question = name or question
        wordings.append(f"{question} {choice}" if choice and choice not in _KINDS_OF_ANSWER else question)
    return wordings


def _has_tags(rows: Rows) -> bool:
    """Say whether the first row holds only tags of the Humanitarian Exchange Language, as KoboToolbox writes them."""
    first, *others = rows
    tagged = [at for at, cell in enumerate(first) if cell]
    if not tagged or not all(_TAG.fullmatch(first[at]) for at in tagged):
        return False
    if any(_TAG.fullmatch(cell) for at in tagged for cell in filled_cells(others, at)):
        return False
    lacks_an_id = any(at not in tagged and len(filled_cells(others, at)) == len(others) for at in value_columns(others))
    return len(tagged) > 1 or "+" in first[tagged[0]] or lacks_an_id


def _words_the_questions(header: list[str], rows: Rows) -> bool:
    """Say whether the first row asks what codes such as Q1 stand for. One open answer may be a question too."""
    first, *others = rows
    coded = [at for at, name in enumerate(header) if _QUESTION_CODE.fullmatch(name)]
    if not coded or len(first) <= coded[-1] or not others:
        return False
    if any(not first[at] or VALUE.fullmatch(first[at]) or first[at] in filled_cells(others, at) for at in coded):
        return False
    asking = [at for at in coded if _QUESTION.search(first[at]) and not _are_often_questions(filled_cells(others, at))]
    is_over_choices = any(_is_closed(filled_cells(others, at)) for at in asking)
    return is_over_choices or len(asking) >= max(2, len(coded) / 2)


def _are_often_questions(cells: list[str]) -> bool:
    return sum(bool(_QUESTION.search(cell)) for cell in cells) > len(cells) / 4


def _is_closed(cells: list[str]) -> bool:
    if len(cells) < 2:
        return False
    return all(map(VALUE.fullmatch, cells)) or len(set(cells)) <= min(MOST_CHOICES, len(cells) / 4)


def _repeats_the_names(header: list[str], rows: Rows) -> bool:
    """Say whether the first row has "Start Date" under StartDate, or the like.

    A row of data may say "not closed" under closed, but not for its id too.
    """
    first, *others = rows
    if any(_letters(name) == _letters(cell) in _QUALTRICS_FIELDS for name, cell in zip(header, first, strict=False)):
        return True
    if header[:1] == ["V1"] and first[:1] == ["ResponseID"]:
        return True
    pairs = [(header[at], first[at]) for at in _words_over_numbers(rows) if at < len(header)]
    if any(" " in cell and " " not in name and _letters(cell) == _letters(name) for name, cell in pairs):
        return True
    echoes = all(len(_letters(name)) > 1 and _letters(name) in _letters(cell) for name, cell in pairs)
    ids = filled_cells(others, 0)
    has_id = _letters("".join(header[:1])).endswith("id") and len(set(ids)) == len(ids)
    return echoes and len(pairs) > 1 and pairs[0][0] == header[0] and has_id


def _words_over_numbers(rows: Rows) -> list[int]:
    """List the columns that hold numbers or dates below the first row, if that row has words in every one."""
    first, *others = rows
    columns = value_columns(others)
    if all(at < len(first) and _letters(first[at]) and not VALUE.fullmatch(first[at]) for at in columns):
        return columns
    return []


def _letters(cell: str) -> str:
    return "".join(filter(str.isalnum, cell)).casefold()
