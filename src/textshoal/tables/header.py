"""Finding the row of column names, below any title and above a survey tool's extra rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import median
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note
from textshoal.tables.cells import VALUE, as_text, name_key, value_columns
from textshoal.tables.survey_header import extra_rows, has_choices_below, may_hold_questions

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
Row = Sequence[Any]


@dataclass(frozen=True)
class Header:
    names: Row
    n_rows: int = 0  # above the data, with any title
    wordings: Sequence[str] = ()  # of each column's question, where a survey tool wrote them


def split_header(
    rows: Iterator[Row], source: str, header_row: int | None, wanted: Sequence[str]
) -> tuple[Header, Iterator[Row]]:
    """Return the header and the rows of data. `header_row` counts from 1, and 0 means that there is none."""
    top = list(islice(rows, LOOK_AHEAD + max(header_row or 0, 0)))
    cells = [[as_text(cell).strip() for cell in row] for row in top]
    if not any(map(any, cells)):
        raise TextshoalError(f"{source} is empty; give a file with a text on each row.")
    if header_row is not None and not 0 <= header_row <= len(top):
        raise TextshoalError(f"{source} has no row {header_row}; --header-row counts from 1, and 0 means no header.")
    guessing = header_row is None
    if header_row is not None:
        at = header_row - 1
    elif has_choices_below(cells[0], cells[1:]):  # such a header is mostly blank, and would pass for a title
        at = 0
    else:
        at = _find(cells, wanted)
    if at == NONE:
        if guessing:
            note(f"{source} seems to have no header, so every row is data; --header-row 1 says otherwise.")
        width = max(map(len, top))
        return Header(["text"] if width == 1 else [""] * width), chain(top, rows)
    if guessing and any(map(any, cells[:at])):
        title = next(filter(None, chain.from_iterable(cells)))[:60]
        note(
            f"{source}: row {at + 1} holds the column names, so what is above it ({title!r}) is skipped as a title; "
            "--header-row says otherwise."
        )
    elif guessing and not has_known_name(cells[at], wanted) and _could_be_data(cells[at]):
        note(f"{source}: row {at + 1} is taken as the header; --header-row 0 says that it is data.")
    below = cells[at + 1 :]
    extra = extra_rows(cells[at], below, guessing)
    if extra.count:
        skipped = f"row {at + 2} is" if extra.count == 1 else f"rows {at + 2} and {at + 3} are"
        note(f"{source}: {skipped} skipped as more of a survey tool's header, by {extra.sign}.")
    elif guessing and may_hold_questions(cells[at], below):
        note(f"{source}: row {at + 2} is kept as data; if it holds a survey's questions, give --header-row {at + 2}.")
    n_rows = at + 1 + extra.count
    return Header(top[at], n_rows, extra.wordings), chain(top[n_rows:], rows)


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
        after_title = all(_is_title(rows[row], rows[at], rows[at + 1 :], after_gap) for row in above)
        signs = (at in named, after_gap and filled[at] > filled[wide[0]])
        stands_out = any(signs) if named.isdisjoint(above) else all(signs)
        if after_title and stands_out and not _has_values(rows[at]) and not _recurs(rows[at], rows[at + 1 :]):
            return at
    first, rest = rows[wide[0]], rows[wide[0] + 1 :]
    return NONE if _is_like_the_rest(first, rest, wide[0] in named) else wide[0]


def _is_title(row: list[str], header: list[str], data: list[list[str]], before_gap: bool) -> bool:
    """It is narrower than the header, or a label with its value. A row of data or of names is neither."""
    is_labelled = row[0].endswith(":") or (_has_values(row) and not _is_like_the_rest(row, data, is_named=False))
    return is_labelled or (before_gap and sum(map(bool, row)) < sum(map(bool, header)))


def _find_in_one_column(cells: list[str], top: list[int], named: set[int]) -> int:
    """When in doubt there is no header: a header taken for a text does less harm than a text taken for a header."""
    for at in top[:5]:
        if at in named and (at == top[0] or _follows_a_title(cells, at)):
            return at
    first, others = cells[top[0]], [cell for cell in cells[top[0] + 1 :] if cell]
    words = name_key(first).split()
    asks = first.endswith(("?", ":")) and sum(cell.endswith(first[-1]) for cell in others) <= len(others) / 10
    is_short = len(first) < 0.6 * median(map(len, others or [first * 2]))
    is_name = (len(words) == 1 and is_short) or (len(words) <= 3 and not TEXT_NAMES.isdisjoint(words))
    is_code = re.fullmatch(r"[A-Za-z]\w*[_\d]\w*", first)
    return top[0] if (asks or is_name or is_code) and first not in others else NONE


def _follows_a_title(cells: list[str], at: int) -> bool:
    """An answer may be the one word "feedback" too, so the rows above must look like a title."""
    above, below = cells[:at], cells[at + 1 :]
    is_set_off = not above[-1] or any(
        cell.endswith(":") or re.search(r"\d{4}|(?i:export|report|survey)", cell) for cell in above
    )
    return is_set_off and cells[at] not in below and not any(has_known_name([cell], ()) for cell in above)


def _could_be_data(row: list[str]) -> bool:
    return sum(map(bool, row)) == 1 or any(cell.count(" ") >= 2 for cell in row)


def _has_values(row: list[str]) -> bool:
    return any(VALUE.fullmatch(cell) for cell in row)


def _recurs(row: list[str], rest: list[list[str]]) -> bool:
    """Whether other rows repeat one of its cells. Joined exports repeat their whole header, which says nothing."""
    others = [other for other in rest if other != row] if has_known_name(row, ()) else rest
    return any(cell and sum(other[at : at + 1] == [cell] for other in others) >= 2 for at, cell in enumerate(row))


def _is_like_the_rest(row: list[str], rest: list[list[str]], is_named: bool) -> bool:
    """It has numbers where they do, or a value that they repeat. Years can be names, so one sign is not enough."""
    values = [row[at] for at in value_columns(rest[2:]) if at < len(row) and row[at]]
    has_text, recurs = any(" " in cell for cell in row), _recurs(row, rest[2:])
    if not values:
        return recurs and has_text and not is_named
    return (
        all(map(VALUE.fullmatch, values))
        and (recurs or not is_named)
        and (has_text or not all(len(cell) == 4 for cell in values))
    )
