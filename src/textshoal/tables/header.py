"""Finding the row of column names, below any title and above a survey tool's extra rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import median
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note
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
            note(f"{source} seems to have no header, so every row is data; --header-row 1 says otherwise.")
        width = max(map(len, top))
        return ["text"] if width == 1 else [""] * width, chain(top, rows)
    if guessing and any(map(any, cells[:at])):
        title = next(filter(None, chain.from_iterable(cells)))[:60]
        note(
            f"{source}: row {at + 1} holds the column names, so what is above it ({title!r}) is skipped as a title; "
            "--header-row says otherwise."
        )
    elif guessing and not has_known_name(cells[at], wanted) and _could_be_data(cells[at]):
        note(f"{source}: row {at + 1} is taken as the header; --header-row 0 says that it is data.")
    below = cells[at + 1 :]
    extra, sign = _survey_header_rows(cells[at], below, guessing)
    if extra:
        skipped = f"row {at + 2} is" if extra == 1 else f"rows {at + 2} and {at + 3} are"
        note(f"{source}: {skipped} skipped as more of a survey tool's header, by {sign}.")
    elif guessing and _words_over_numbers(below) and any(cell.endswith("?") for cell in below[0]):
        note(f"{source}: row {at + 2} is kept as data; if it holds a survey's questions, give --header-row {at + 2}.")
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
    return any(_VALUE.fullmatch(cell) for cell in row)


def _value_columns(rows: list[list[str]]) -> list[int]:
    """The columns that hold only numbers or dates."""
    columns = ([row[at] for row in rows if len(row) > at and row[at]] for at in range(max(map(len, rows), default=0)))
    return [at for at, cells in enumerate(columns) if len(cells) >= 2 and all(map(_VALUE.fullmatch, cells))]


def _recurs(row: list[str], rest: list[list[str]]) -> bool:
    """Whether other rows repeat one of its cells. Joined exports repeat their whole header, which says nothing."""
    others = [other for other in rest if other != row] if has_known_name(row, ()) else rest
    return any(cell and sum(other[at : at + 1] == [cell] for other in others) >= 2 for at, cell in enumerate(row))


def _is_like_the_rest(row: list[str], rest: list[list[str]], is_named: bool) -> bool:
    """It has numbers where they do, or a value that they repeat. Years can be names, so one sign is not enough."""
    values = [row[at] for at in _value_columns(rest[2:]) if at < len(row) and row[at]]
    has_text, recurs = any(" " in cell for cell in row), _recurs(row, rest[2:])
    if not values:
        return recurs and has_text and not is_named
    return (
        all(map(_VALUE.fullmatch, values))
        and (recurs or not is_named)
        and (has_text or not all(len(cell) == 4 for cell in values))
    )


def _survey_header_rows(header: list[str], rows: list[list[str]], guessing: bool) -> tuple[int, str]:
    """How many rows below the names are no data, and the sure sign of that."""
    for at, row in enumerate(rows[:2]):
        if any(cell.startswith('{"ImportId"') for cell in row):
            return at + 1, "Qualtrics's import ids"
    first = rows[0] if rows else []
    kinds = [cell if cell in ("Open-Ended Response", "Response") else "" for cell in first]
    # Its other cells are a question's choices, which share one name between several columns.
    strays = (cell and not kinds[at] and all(header[at : at + 2]) for at, cell in enumerate(first))
    is_marked = "Open-Ended Response" in kinds or (
        any(kinds) and not first[0] and _value_columns(rows[1:])[:1] == [0] and not any(strays)
    )
    if len(first) > 1 and is_marked and not _recurs(kinds, rows[1:]):
        return 1, "SurveyMonkey's kinds of answer"
    return int(guessing and _repeats_the_names(header, rows)), "its repeating the columns' names"


def _words_over_numbers(rows: list[list[str]]) -> list[int]:
    """The columns that hold numbers or dates below the first row, if that row has words in every one."""
    columns = _value_columns(rows[1:])
    return (
        columns
        if all(at < len(rows[0]) and _letters(rows[0][at]) and not _VALUE.fullmatch(rows[0][at]) for at in columns)
        else []
    )


def _repeats_the_names(header: list[str], rows: list[list[str]]) -> bool:
    """As "Start Date" under StartDate. A row of data may say "not closed" under closed, but not for its id too."""
    pairs = [(header[at], rows[0][at]) for at in _words_over_numbers(rows) if at < len(header)]
    if any(" " in cell and " " not in name and _letters(cell) == _letters(name) for name, cell in pairs):
        return True
    echoes = all(len(_letters(name)) > 1 and _letters(name) in _letters(cell) for name, cell in pairs)
    ids = [row[0] for row in rows[1:] if row and row[0]]
    has_id = _letters("".join(header[:1])).endswith("id") and len(set(ids)) == len(ids)
    return (echoes and len(pairs) > 1 and pairs[0][0] == header[0] and has_id) or (
        header[:1],
        rows[:1] and rows[0][:1],
    ) == (
        ["V1"],
        ["ResponseID"],
    )


def _letters(cell: str) -> str:
    return "".join(filter(str.isalnum, cell)).casefold()
