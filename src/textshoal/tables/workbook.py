"""Writing an Excel workbook, in which every text is a string cell."""

import datetime
import math
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import xlsxwriter

from textshoal.errors import TextshoalError
from textshoal.tables.cells import Chunk, as_strings, as_text

MOST_ROWS = 1_048_575  # below the header
LONGEST_CELL = 32_767
_FORMATS: dict[Any, dict[str, Any]] = {
    "header": {"bold": True, "bg_color": "#E8EEF2", "bottom": 1},
    "lines": {"text_wrap": True},
    "share": {"num_format": "0.0%"},
    datetime.datetime: {"num_format": "yyyy-mm-dd hh:mm:ss"},
    datetime.date: {"num_format": "yyyy-mm-dd"},
    datetime.time: {"num_format": "hh:mm:ss"},
    int: {"num_format": "0"},
}


def longest_cell(chunk: Chunk) -> int:
    return max((len(cell) for name, column in chunk.columns.items() for cell in [name, *as_strings(column)]), default=0)


def check_fits_workbook(n_rows: int, longest: int) -> None:
    if n_rows > MOST_ROWS:
        raise TextshoalError(f"A workbook holds {MOST_ROWS:,} rows and there are {n_rows:,}; use --format csv.")
    if longest > LONGEST_CELL:
        raise TextshoalError(
            f"A workbook's cell holds {LONGEST_CELL:,} characters and one has {longest:,}; use --format csv."
        )


def write_workbook(path: Path, sheets: dict[str, Iterable[Chunk]]) -> None:
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as workbook:
            workbook.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same input gives the same bytes
            formats = {kind: workbook.add_format(style | {"valign": "top"}) for kind, style in _FORMATS.items()}
            for name, chunks in sheets.items():
                _write_sheet(workbook.add_worksheet(name), chunks, formats, summary=name == "clusters")
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error


def _write_sheet(sheet: Any, chunks: Iterable[Chunk], formats: dict[Any, Any], summary: bool) -> None:
    row, styles = 0, list[Any]()
    for chunk in chunks:
        if not styles:
            for column, (name, cells) in enumerate(chunk.columns.items()):
                lengths = sorted(len(cell) for cell in as_strings(cells[:500])) or [0]
                sheet.set_column(column, column, min(max(len(name) + 4, lengths[len(lengths) * 9 // 10] + 2), 70))
                _write_cell(sheet, 0, column, name, formats["header"], formats)
                styles.append(formats["share" if name == "share" else "lines"] if summary else None)
        for cells in zip(*chunk.columns.values(), strict=True):
            row += 1
            for column, cell in enumerate(cells):
                _write_cell(sheet, row, column, cell, styles[column], formats)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row, len(styles) - 1)


def _write_cell(sheet: Any, row: int, column: int, cell: Any, style: Any, formats: dict[Any, Any]) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif _is_exact_in_excel(cell):
        sheet.write_number(row, column, cell, style or formats.get(type(cell)))
    elif (
        type(cell) in formats
        and type(cell) is not int
        and getattr(cell, "tzinfo", None) is None
        and getattr(cell, "year", 1901) > 1900
    ):
        sheet.write_datetime(row, column, cell, formats[type(cell)])
    elif text := as_text(cell).encode(errors="backslashreplace").decode():
        if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would take this for its own markup
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text, style)


def _is_exact_in_excel(cell: Any) -> bool:
    """Excel keeps 15 digits."""
    if type(cell) is int:
        return abs(cell) < 10**15
    if isinstance(cell, float | Decimal) and math.isfinite(cell):
        return type(cell) is float or Decimal(f"{float(cell):.15g}") == Decimal(as_text(cell))
    return False
