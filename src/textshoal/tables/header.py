"""Finding the row of column names, below any title and above a survey tool's extra rows."""

import re
from collections import Counter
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
NONE = -1
_VALUE = re.compile(r"[-+$€£#]?\d[\d\s.,:/TZ+%-]*(?: ?[AP]M)?")  # a number, a date or a time
Row = Sequence[Any]


def split_header(
    rows: Iterator[Row], source: str, header_row: int | None, wanted: Sequence[str]
) -> tuple[Row, Iterator[Row]]:
    """The header and the rows of data. `header_row` counts from 1, and 0 means that there is none."""
    top = list(islice(rows, LOOK_AHEAD + max(header_row or 0, 0)))
    cells = [[as_text(cell).strip() for cell in row] for row in top]
    if not any(map(any, cells)):
        raise TextshoalError(f"{source} is empty; give a file with a text on each row.")
    if header_row is not None and not 0 <= header_row <= len(top):
        raise TextshoalError(f"{source} has no row {header_row}; --header-row counts from 1, and 0 means no header.")
    guessing = header_row is None
    at = _find(cells, wanted) if header_row is None else header_row - 1
    if at == NONE:
        if guessing:
            log.info("%s seems to have no header, so every row is data; --header-row 1 says otherwise.", source)
        width = max(map(len, top))
        return ["text"] if width == 1 else [""] * width, chain(top, rows)
    if guessing and any(map(any, cells[:at])):
        log.info(
            "%s: the header is row %d, and the rows above it are taken as a title; see --header-row.", source, at + 1
        )
    elif guessing and sum(map(bool, cells[at])) == 1 and not has_known_name(cells[at], wanted):
        log.info("%s: the first row is taken as a header; --header-row 0 says that it is a text.", source)
    below = cells[at + 1 :]
    if extra := _marked_header_rows(below) or int(guessing and _is_second_header(cells[at], below)):
        log.info("%s: skipped %d more header row(s) of a survey export, below the names.", source, extra)
    return top[at], chain(top[at + 1 + extra :], rows)


def has_known_name(row: Sequence[str], wanted: Sequence[str]) -> bool:
    return any(key in TEXT_NAMES or key in map(name_key, wanted) for key in map(name_key, row))


def _find(rows: list[list[str]], wanted: Sequence[str]) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    used = [at for at, count in enumerate(filled) if count]
    top, typical = used[:TITLE_ROWS], median(filled[at] for at in used[len(used) // 3 :])
    for at in top:
        if wanted and set(map(name_key, wanted)) <= set(map(name_key, rows[at])):
            return at
    named = {at for at in top if has_known_name(rows[at], wanted)}
    if typical == 1 and filled[top[0]] == 1 and not any(filled[at] > 1 for at in named):
        ((column, _),) = Counter(at for row in rows for at, cell in enumerate(row) if cell).most_common(1)
        return _find_in_one_column(["".join(row[column : column + 1]) for row in rows], top, named)

    def is_wide(at: int) -> bool:
        """A title has a cell or two, at the left. A header may lack some names."""
        lacks_first = not rows[at][0] and filled[at] >= typical - 1
        return filled[at] >= max(2, 0.6 * typical) or lacks_first or (at in named and filled[at] >= typical / 2)

    wide = [at for at in top if is_wide(at)] or top
    # "Exported, 1 May" above a narrow table is as wide as its header; a blank row or a known name tells them apart.
    for place, at in enumerate(wide[1:5], 1):
        above, after_gap = wide[:place], not filled[at - 1]
        after_title = after_gap or all(_has_values(rows[row]) or rows[row][0].endswith(":") for row in above)
        signs = (at in named, after_gap and filled[at] > filled[wide[0]])
        stands_out = any(signs) if named.isdisjoint(above) else all(signs)
        if after_title and stands_out and not _has_values(rows[at]):
            return at
    return NONE if wide[0] not in named and _is_like_the_rest(rows[wide[0]], rows[wide[0] + 1 :]) else wide[0]


def _find_in_one_column(cells: list[str], top: list[int], named: set[int]) -> int:
    """When in doubt there is no header: a header taken for a text does less harm than a text taken for a header."""
    for at in top[:5]:
        if at in named and (at in top[:2] or not cells[at - 1]):
            return at
    first, others = cells[top[0]], [cell for cell in cells[top[0] + 1 :] if cell]
    words = name_key(first).split()
    asks = first.endswith(("?", ":")) and sum(cell.endswith(first[-1]) for cell in others) <= len(others) / 10
    is_short = len(first) < 0.6 * median(map(len, others or [first * 2]))
    is_name = (len(words) == 1 and is_short) or (len(words) <= 3 and not TEXT_NAMES.isdisjoint(words))
    is_code = re.fullmatch(r"[A-Za-z]\w*[_\d]\w*", first)
    return top[0] if (asks or is_name or is_code) and first not in others else NONE


def _has_values(row: list[str]) -> bool:
    return any(_VALUE.fullmatch(cell) for cell in row)


def _value_columns(rows: list[list[str]]) -> list[int]:
    """The columns that hold only numbers or dates."""
    columns = ([row[at] for row in rows if len(row) > at and row[at]] for at in range(max(map(len, rows), default=0)))
    return [at for at, cells in enumerate(columns) if len(cells) >= 2 and all(map(_VALUE.fullmatch, cells))]


def _is_like_the_rest(row: list[str], rest: list[list[str]]) -> bool:
    """It holds a text, and has numbers where they do, or a value that they repeat."""
    values = [row[at] for at in _value_columns(rest[2:]) if at < len(row)]
    recurs = any(cell and sum(other[at : at + 1] == [cell] for other in rest[2:]) >= 2 for at, cell in enumerate(row))
    return any(" " in cell for cell in row) and (all(map(_VALUE.fullmatch, values)) if values else recurs)


def _marked_header_rows(rows: list[list[str]]) -> int:
    """Qualtrics ends its header with a row of import ids, and SurveyMonkey with the kinds of answer."""
    for at, row in enumerate(rows[:2]):
        if any(cell.startswith('{"ImportId"') for cell in row):
            return at + 1
    first = rows[0] if rows else []
    return int(len(first) > 1 and ("Open-Ended Response" in first or (not first[0] and "Response" in first)))


def _is_second_header(header: list[str], rows: list[list[str]]) -> bool:
    """Words over columns of numbers, which repeat those columns' names or stand beside a question."""
    if len(rows) < 3:
        return False
    columns = [at for at in _value_columns(rows[1:]) if at < min(len(header), len(rows[0]))]
    cells = [rows[0][at] for at in columns]
    if not any(cells) or any(map(_VALUE.fullmatch, cells)):
        return False
    echoes = any(len(_letters(header[at])) > 1 and _letters(header[at]) in _letters(rows[0][at]) for at in columns)
    return echoes or (all(" " in cell for cell in cells) and any(cell.endswith("?") for cell in rows[0]))


def _letters(cell: str) -> str:
    return "".join(filter(str.isalnum, cell)).casefold()
