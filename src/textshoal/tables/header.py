"""Finding the row of column names, below any title and above a survey tool's extra rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import median
from typing import Any

from textshoal.common.progress import log
from textshoal.errors import TextshoalError
from textshoal.tables.cells import as_text, name_key

TEXT_NAMES = frozenset(
    """text texts comment comments message messages body description response responses answer answers feedback review
    reviews abstract title headline subject content tweet post summary verbatim question query utterance sentence
    ticket note notes kommentar antwort nachricht beschreibung texte commentaire réponse texto comentario respuesta
    mensaje comentário resposta testo commento tekst opmerking текст комментарий отзыв 文本 内容 评论 标题 テキスト
    コメント ข้อความ""".split()
)
LOOK_AHEAD = 200
TITLE_ROWS = 30
_VALUE = re.compile(r"[-+$€£#]?\d[\d\s.,:/TZ+%-]*(?: ?[AP]M)?")  # a number, a date or a time
_SURVEY_CELLS = ("open-ended response", "response")
Row = Sequence[Any]


def split_header(
    rows: Iterator[Row], source: str, header_row: int | None, wanted: Sequence[str]
) -> tuple[Row, Iterator[Row]]:
    """The header and the rows of data. `header_row` counts from 1, and 0 means that there is none."""
    top = list(islice(rows, LOOK_AHEAD + (header_row or 0)))
    cells = [[as_text(cell).strip() for cell in row] for row in top]
    if not any(map(any, cells)):
        raise TextshoalError(f"{source} is empty; give a file with a text on each row.")
    if header_row is not None and not 0 <= header_row <= len(top):
        raise TextshoalError(f"{source} has no row {header_row}; --header-row counts from 1, and 0 means no header.")
    at = _find(cells, wanted) if header_row is None else header_row - 1
    if at < 0:
        if header_row is None:
            log.info("%s seems to have no header, so every row is data; --header-row 1 says otherwise.", source)
        width = max(map(len, top))
        return ["text"] if width == 1 else [""] * width, chain(top, rows)
    if header_row is None and any(map(any, cells[:at])):
        log.info(
            "%s: the header is row %d, and the rows above it are taken as a title; see --header-row.", source, at + 1
        )
    if extra := _extra_header_rows(cells[at], cells[at + 1 :]):
        log.info("%s: skipped %d more header row(s) of a survey export, below the names.", source, extra)
    return top[at], chain(top[at + 1 + extra :], rows)


def has_known_name(row: Sequence[str], wanted: Sequence[str]) -> bool:
    return any(key in TEXT_NAMES or key in map(name_key, wanted) for key in map(name_key, row))


def _find(rows: list[list[str]], wanted: Sequence[str]) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    top = [at for at in range(len(rows)) if filled[at]][:TITLE_ROWS]
    keys = set(map(name_key, wanted))
    typical = median(
        count for count in filled[len(filled) // 3 :] + [1] * (not any(filled[len(filled) // 3 :])) if count
    )
    if max(filled) == 1 and len({at for row in rows for at, cell in enumerate(row) if cell}) == 1:
        return _find_in_one_column(["".join(row) for row in rows], top, wanted)

    def is_wide(at: int) -> bool:
        """A title has a cell or two, at the left. A header may lack some names."""
        lacks_first = not rows[at][0] and filled[at] >= typical - 1
        return (
            filled[at] >= max(2, 0.6 * typical)
            or lacks_first
            or (has_known_name(rows[at], wanted) and filled[at] >= typical / 2)
        )

    wide = [at for at in top if is_wide(at)] or top
    for at in top:
        if keys and keys <= set(map(name_key, rows[at])):
            return at
    # "Exported, 1 May" above a narrow table is as wide as its header; a blank row or a known name tells them apart.
    for at in wide[1:5]:
        after_title = not filled[at - 1] or all(
            _has_values(rows[above]) or rows[above][0].endswith(":") for above in wide[: wide.index(at)]
        )
        named = has_known_name(rows[at], wanted) and not any(
            has_known_name(rows[above], wanted) for above in wide[: wide.index(at)]
        )
        if (
            after_title
            and not _has_values(rows[at])
            and (named or (not filled[at - 1] and filled[at] > filled[wide[0]]))
        ):
            return at
    first = wide[0]
    return first if has_known_name(rows[first], wanted) or not _is_like_the_rest(rows[first], rows[first + 1 :]) else -1


def _find_in_one_column(cells: list[str], top: list[int], wanted: Sequence[str]) -> int:
    for at in top[:5]:
        if has_known_name([cells[at]], wanted) and (at == top[0] or not cells[at - 1] or wanted or at == top[1]):
            return at
    first, others = cells[top[0]], [cell for cell in cells[top[0] + 1 :] if cell]
    asks = first.endswith(("?", ":")) and sum(cell.endswith(first[-1]) for cell in others) <= len(others) / 10
    short = len(first.split()) <= 3 and len(first) < 0.6 * median(map(len, others or [first * 2]))
    return top[0] if (asks or short or re.fullmatch(r"[A-Za-z]\w*[_\d]\w*", first)) and first not in others else -1


def _has_values(row: list[str]) -> bool:
    return any(_VALUE.fullmatch(cell) for cell in row)


def _value_columns(rows: list[list[str]]) -> list[int]:
    """The columns that hold only numbers or dates."""
    columns = ([row[at] for row in rows if len(row) > at and row[at]] for at in range(max(map(len, rows), default=0)))
    return [at for at, cells in enumerate(columns) if len(cells) >= 2 and all(map(_VALUE.fullmatch, cells))]


def _is_like_the_rest(row: list[str], rest: list[list[str]]) -> bool:
    columns = [at for at in _value_columns(rest[2:]) if at < len(row)]
    is_numbering = row == [str(at) for at in range(len(row))]
    return (
        bool(columns)
        and all(_VALUE.fullmatch(row[at]) for at in columns)
        and not is_numbering
        and any(" " in cell for cell in row)
    )


def _extra_header_rows(header: list[str], rows: list[list[str]]) -> int:
    for at, row in enumerate(rows[:2]):
        if any(cell.startswith('{"ImportId"') for cell in row):
            return at + 1
    if len(rows) < 3 or len(header) < 2:
        return 0
    row, below = rows[0], rows[1:]
    values = [row[at] for at in _value_columns(below) if at < len(row)]
    if any(map(_VALUE.fullmatch, values)):
        return 0
    is_marked = any(cell.casefold() == _SURVEY_CELLS[0] for cell in row) or (
        (not row[:1] or not row[0]) and _SURVEY_CELLS[1] in map(str.casefold, row)
    )
    echoes = sum(bool(cell) and _letters(cell) == _letters(name) for cell, name in zip(row, header, strict=False))
    words = [cell for cell in values if len(cell) > 4]
    return int(is_marked or (bool(words) and (echoes > 0 or len(set(words)) >= 2)))


def _letters(cell: str) -> str:
    return "".join(filter(str.isalnum, cell)).casefold()
