"""Reading a workbook's sheet."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note, warn
from textshoal.tables.cells import Formatted, name_key
from textshoal.tables.xlsx import DAMAGE, cell_address, survey_sheets

TITLE_ROWS = 5


def read_sheet(
    path: Path, source: str, sheet: str | None, usual_sheet: str, keep_formats: bool
) -> Iterator[Sequence[Any]]:
    """The rows of the named sheet, or else of the usual one, or else of the visible one with the most rows."""
    try:
        surveys = survey_sheets(path, source) if zipfile.is_zipfile(path) else {}
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        if sheet is None:
            name = _fullest_sheet(workbook, {name: one.n_rows for name, one in surveys.items()}, usual_sheet)
            if len(workbook.sheet_names) > 1 and name_key(name) != usual_sheet:
                note(f"{source}: reading the sheet {name!r}; --sheet chooses another.")
        else:
            name = _sheet_named(workbook.sheet_names, sheet, source)
        if name in surveys:
            surveys[name].check(source)
        cells, merged = _with_merged_cells(workbook, name)
        # A workbook holds every number as a float.
        rows: list[list[Any]] = [
            [int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e21 else cell for cell in row]
            for row in cells.to_python(skip_empty_area=False)
        ]
        while rows and all(cell == "" for cell in rows[-1]):
            rows.pop()
        _warn_of_merged_cells(merged, rows, source)
        if keep_formats and name in surveys and rows:
            try:
                _add_number_formats(rows, path, name)
            except Exception:  # this reader is stricter than the first, and its errors share no base class
                warn(f"The number formats of {source} cannot be read, so its numbers and dates are written plainly.")
    except TextshoalError:
        raise
    except (CalamineError, OverflowError, *DAMAGE) as error:
        raise TextshoalError(
            f"{source} is not a readable workbook; save it again as .xlsx, with no password."
        ) from error
    margin = min((next(at for at, cell in enumerate([*row, 0]) if cell != "") for row in rows), default=0)
    return (row[margin:] for row in rows)


def sheet_names(path: Path) -> list[str]:
    """List a workbook's sheets. Any other file has none."""
    try:
        with path.open("rb") as file:
            return list(CalamineWorkbook.from_filelike(file).sheet_names)
    except (CalamineError, OSError, *DAMAGE):
        return []


def _with_merged_cells(workbook: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[Any]]:
    try:
        cells = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in OpenDocument
        return workbook.get_sheet_by_name(name, load_merged_cells=False), []
    return cells, cells.merged_cell_ranges


def _fullest_sheet(workbook: CalamineWorkbook, heights: dict[str, int], usual_sheet: str) -> str:
    sheets = [one for one in workbook.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
    names = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible] or [one.name for one in sheets]
    if len(names) == 1:
        return names[0]
    heights = heights or {name: workbook.get_sheet_by_name(name, load_merged_cells=False).height for name in names}
    return max(names, key=lambda name: (name_key(name) == usual_sheet, heights.get(name, 0)))


def _sheet_named(names: list[str], sheet: str, source: str) -> str:
    options = {str(number): name for number, name in enumerate(names, 1)} | {name_key(name): name for name in names}
    if name_key(sheet) not in options:
        raise TextshoalError(f"{source} has no sheet {sheet!r}; give --sheet one of: {', '.join(names)}.")
    return options[name_key(sheet)]


def _warn_of_merged_cells(ranges: list[Any], rows: list[list[Any]], source: str) -> None:
    """A title that is merged across the top blanks no data."""
    titles = next((at for at, row in enumerate(rows[:TITLE_ROWS]) if sum(cell != "" for cell in row) > 1), 0)
    if merged := sorted((first, last) for first, last in ranges if last[0] >= titles and first[0] < len(rows)):
        first = ":".join(cell_address(*corner) for corner in merged[0])
        warn(
            f"{source} has merged cells, such as {first}, of which only the first holds the value and the rest are "
            "read as blank; to repeat the value, unmerge and fill them."
        )


def _add_number_formats(rows: list[list[Any]], path: Path, name: str) -> None:
    """By a second, slower reader, since the first gives values only."""
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # of features that it would not keep
        sheet = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)[name]
        for row, cells in zip(rows, sheet.iter_rows(1, len(rows), 1, len(rows[0])), strict=False):
            for at, cell in enumerate(cells):
                if type(row[at]) not in (str, bool) and cell.number_format not in (None, "General"):
                    row[at] = Formatted(row[at], cell.number_format)
