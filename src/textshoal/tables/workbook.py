"""Writing an Excel workbook, in which every text is a string cell."""

import datetime
import math
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.tables.cells import Chunk, Formatted, as_strings, as_text
from textshoal.tables.lengths import n_lines
from textshoal.tables.sources import ASSIGNMENTS, CODINGS, LABEL_SAMPLE, MOVED, RESPONDENTS

MOST_ROWS = 1_048_575  # below the header
LONGEST_CELL = 32_767
Sheet = Iterable[Chunk] | Callable[[Any, Any], None]

_OF_ROWS = (ASSIGNMENTS, CODINGS, LABEL_SAMPLE, MOVED, RESPONDENTS, "label_next")
_SHARES = ("share", "before", "after", "share_elsewhere", "change", "change_low", "change_high")
LINE_HEIGHT, TALLEST_ROW = 15, 409  # points
A4 = 9  # Excel's number for that size of paper
_HEADER = {"bold": True, "bg_color": "#E8EEF2", "bottom": 1}
_FORMATS: dict[Any, dict[str, Any]] = {
    "header": _HEADER,
    "header of numbers": _HEADER | {"align": "right", "indent": 2},  # clear of its filter button
    "lines": {"text_wrap": True},
    "share": {"num_format": "0.0%"},
    datetime.datetime: {"num_format": "yyyy-mm-dd hh:mm:ss"},
    datetime.date: {"num_format": "yyyy-mm-dd"},
    datetime.time: {"num_format": "hh:mm:ss"},
    datetime.timedelta: {"num_format": "[h]:mm:ss"},
    int: {"num_format": "0"},
}


def longest_cell(chunk: Chunk) -> int:
    """In UTF-16 units, as Excel counts: an emoji is two."""
    cells = (cell for name, column in chunk.columns.items() for cell in [name, *as_strings(column)])
    long = (_writable(cell) for cell in cells if len(cell) > LONGEST_CELL // len(_writable("\ud800")))
    return max((len(cell.encode("utf-16-le")) // 2 for cell in long), default=0)


def _writable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()  # JSON input can hold half of a surrogate pair


def check_fits_workbook(n_rows: int, longest: int) -> None:
    if n_rows > MOST_ROWS:
        raise TextshoalError(f"A workbook holds {MOST_ROWS:,} rows and there are {n_rows:,}; use --format csv.")
    if longest > LONGEST_CELL:
        raise TextshoalError(
            f"A workbook's cell holds {LONGEST_CELL:,} characters, an emoji counting as two, and one has "
            f"{longest:,}; use --format csv."
        )


def write_workbook(path: Path, sheets: Mapping[str, Sheet]) -> None:
    """Write the sheets in order. A function is given the xlsxwriter workbook and its own sheet, to fill."""
    import xlsxwriter

    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as workbook:
            workbook.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same input gives the same bytes
            formats = cache(
                lambda kind: workbook.add_format(_FORMATS.get(kind, {"num_format": kind}) | {"valign": "top"})
            )
            for name, sheet in {name: workbook.add_worksheet(name) for name in sheets}.items():
                content = sheets[name]
                if callable(content):
                    content(workbook, sheet)
                else:
                    _write_sheet(sheet, content, formats, summary=name.split()[0] not in _OF_ROWS)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error


def _write_sheet(sheet: Any, chunks: Iterable[Chunk], formats: Callable[[Any], Any], summary: bool) -> None:
    row, styles, widths = 0, list[Any](), list[int]()
    for chunk in chunks:
        if not styles:
            for column, (name, cells) in enumerate(chunk.columns.items()):
                lengths = sorted(len(cell) for cell in as_strings(cells[:500])) or [0]
                widths.append(min(max(len(name) + 5, lengths[len(lengths) * 9 // 10] + 2), 70))
                sheet.set_column(column, column, widths[-1])
                header = formats("header of numbers" if _are_numbers(cells[:500]) else "header")
                _write_cell(sheet, 0, column, name, header, formats)
                is_a_share = name in _SHARES and "mean" not in chunk.columns  # a score's change is in its own units
                styles.append(formats("share" if is_a_share else "lines") if summary else None)
        for cells in zip(*chunk.columns.values(), strict=True):
            row += 1
            if summary:  # not every program fits a row to its wrapped cells
                sheet.set_row(row, min(LINE_HEIGHT * max(map(_n_lines, cells, widths)), TALLEST_ROW))
            for column, cell in enumerate(cells):
                _write_cell(sheet, row, column, cell, styles[column], formats)
    sheet.freeze_panes(1, 0)
    sheet.set_paper(A4)
    sheet.set_landscape()
    sheet.repeat_rows(0)
    sheet.hide_gridlines(0)  # on paper too, or a number runs into the text beside it
    sheet.fit_to_pages(1, 0)
    sheet.autofilter(0, 0, row, len(styles) - 1)


def _are_numbers(cells: Iterable[Any]) -> bool:
    given = [cell for cell in cells if cell is not None and cell != ""]
    return bool(given) and all(isinstance(cell, int | float) and not isinstance(cell, bool) for cell in given)


def _n_lines(cell: Any, width: int) -> int:
    return sum(n_lines(line, width) for line in cell.split("\n")) if isinstance(cell, str) else 1


def _write_cell(sheet: Any, row: int, column: int, cell: Any, style: Any, formats: Callable[[Any], Any]) -> None:
    if isinstance(cell, Formatted):
        cell, style = cell.value, formats(cell.number_format)
    elif type(cell) in _FORMATS and not (style and type(cell) is int):
        style = formats(type(cell))
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif _is_exact_in_excel(cell):
        sheet.write_number(row, column, cell, style)
    elif _is_time_in_excel(cell):
        sheet.write_datetime(row, column, cell, style)
    else:
        write_text(sheet, row, column, as_text(cell), style)


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    text = _writable(str(text))
    if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would take this for its own markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text, style)


def _is_time_in_excel(cell: Any) -> bool:
    """Excel has no time zones, and no days before 1900."""
    is_time = isinstance(cell, datetime.date | datetime.time | datetime.timedelta)
    return is_time and getattr(cell, "tzinfo", None) is None and getattr(cell, "year", 1901) > 1900


def _is_exact_in_excel(cell: Any) -> bool:
    """Excel keeps 15 digits."""
    if type(cell) is int:
        return abs(cell) < 10**15
    if isinstance(cell, float | Decimal) and math.isfinite(cell):
        return type(cell) is float or Decimal(f"{float(cell):.15g}") == Decimal(as_text(cell))
    return False
