"""Workbooks and Parquet files."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from textshoal.common.progress import log
from textshoal.common.workers import PART_ROWS
from textshoal.errors import TextshoalError, TextshoalWarning, missing_extra
from textshoal.tables.cells import CHUNK_CELLS, LONGEST_CELL, Chunk, check_width, column_names, name_key, too_long_error
from textshoal.tables.streams import check_expansion

MOST_SHEET_CELLS = 200_000_000
_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_sheet(path: Path, source: str, sheet: str | None, usual_sheet: str) -> Iterator[Sequence[Any]]:
    """The rows of the named sheet, or else of the usual one, or else of the one with the most rows."""
    try:
        if zipfile.is_zipfile(path):
            _check_size(path, source)
            _warn_of_error_cells(path, source)
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        names = workbook.sheet_names
        if sheet is None:
            name = (
                max(names, key=lambda name: (name_key(name) == usual_sheet, workbook.get_sheet_by_name(name).height))
                if len(names) > 1
                else names[0]
            )
            if len(names) > 1 and name_key(name) != usual_sheet:
                log.info("%s: reading the sheet %r; --sheet chooses another.", source, name)
        else:
            name = _sheet_named(names, sheet, source)
        rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, IndexError) as error:
        raise TextshoalError(
            f"{source} is not a readable workbook; save it again as .xlsx, with no password."
        ) from error
    while rows and all(cell == "" for cell in rows[-1]):
        rows.pop()
    margin = min((next(at for at, cell in enumerate([*row, 0]) if cell != "") for row in rows), default=0)
    # A workbook holds every number as a float.
    return (
        [int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e21 else cell for cell in row[margin:]]
        for row in rows
    )


def _sheet_named(names: list[str], sheet: str, source: str) -> str:
    options = {str(number): name for number, name in enumerate(names, 1)} | {name_key(name): name for name in names}
    if name_key(sheet) not in options:
        raise TextshoalError(f"{source} has no sheet {sheet!r}; give --sheet one of: {', '.join(names)}.")
    return options[name_key(sheet)]


def _check_size(path: Path, source: str) -> None:
    with zipfile.ZipFile(path) as archive:
        check_expansion(sum(entry.file_size for entry in archive.infolist()), path, source)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and (extent := _EXTENT.search(archive.open(name).read(4096))):
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(extent[1])))
                if width * int(extent[2]) > MOST_SHEET_CELLS:
                    raise TextshoalError(
                        f"A sheet of {source} spans over {MOST_SHEET_CELLS:,} cells, which is the limit; delete any "
                        "stray cells far from the table, or save it as CSV."
                    )


def _warn_of_error_cells(path: Path, source: str) -> None:
    """The reader gives them as blanks, with no way to tell."""
    with zipfile.ZipFile(path) as archive:
        sheets = (archive.open(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
        if any(b' t="e"' in block for sheet in sheets for block in iter(partial(sheet.read, 1 << 24), b"")):
            warnings.warn(
                f"{source} holds error cells, such as #N/A or #NAME?, which are read as blank; to keep them, save the "
                "sheet as CSV.",
                TextshoalWarning,
                stacklevel=2,
            )


def arrow() -> Any:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise missing_extra("Parquet", "parquet") from error
    return pyarrow


def _cells(column: Any) -> list[Any]:
    try:
        return list(column.to_pylist())
    except (ValueError, OverflowError):  # times that Python cannot hold; `_arrow_column` turns them back
        return list(column.cast("string").to_pylist())


def read_parquet(path: Path, source: str) -> Iterator[Chunk]:
    pyarrow = arrow()
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            names = column_names(file.schema_arrow.names)
            check_width(len(names), source)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_expansion(sum(group.total_byte_size for group in groups), path, source)
            types = dict(zip(names, file.schema_arrow.types, strict=True))
            for batch in file.iter_batches(min(PART_ROWS, CHUNK_CELLS // max(len(names), 1))):
                columns = list(map(_cells, batch.columns))
                if batch.nbytes > LONGEST_CELL and any(
                    type(cell) is str and len(cell) > LONGEST_CELL for column in columns for cell in column
                ):
                    raise too_long_error(source)
                yield Chunk(dict(zip(names, columns, strict=True)), batch.num_rows, types=types)
    except (pyarrow.ArrowException, OSError) as error:
        raise TextshoalError(f"{source} is not a readable Parquet file; export it again.") from error
