"""A look through the XML of an .xlsx file, for what its reader would hide or run out of memory on."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree import ElementTree

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import warn
from textshoal.tables.streams import check_expansion

MOST_SHEET_CELLS = 200_000_000
FREE_SHEET_CELLS = 1_000_000  # a sheet that spans more must fill a share of them
LEAST_FILLED = 0.01
BLOCK_BYTES = 1 << 22
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    ElementTree.ParseError,
    LookupError,
    ValueError,
    RuntimeError,
)

# A cell that only has a format closes at once.
_FILLED = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d+)["'][^<>]*(?<!/)>\s*<(?!/)""")
_ERROR = re.compile(rb"""\st=["']e["']""")
_UNSAVED = re.compile(rb"""<c\s(?![^<>]*\bt="str")[^<>]*><f\b(?:[^<>]*/>|[^<>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>""")


@dataclass
class SheetSurvey:
    """Of the cells that hold something. A file's own word on its extent is often wrong."""

    n_cells: int = 0
    n_rows: int = 0
    lowest: tuple[int, int] = (0, 0)  # (row, column), from 0
    rightmost: tuple[int, int] = (0, 0)
    has_errors: bool = False
    has_unsaved_formulas: bool = False

    def add(self, xml: bytes) -> None:
        from xlsxwriter.utility import xl_cell_to_rowcol

        self.has_errors |= bool(_ERROR.search(xml))
        self.has_unsaved_formulas |= b"<f" in xml and bool(_UNSAVED.search(xml))
        if cells := _FILLED.findall(xml):
            by_column, by_row = dict(cells), {row: column for column, row in cells}
            self.n_cells, self.n_rows = self.n_cells + len(cells), self.n_rows + len(by_row)
            row, column = max(by_row, key=int), max(by_column, key=lambda letters: (len(letters), letters))
            self.lowest = max(self.lowest, xl_cell_to_rowcol((by_row[row] + row).decode()))
            rightmost = xl_cell_to_rowcol((column + by_column[column]).decode())
            self.rightmost = max(self.rightmost, rightmost, key=lambda cell: cell[::-1])

    def check(self, source: str) -> None:
        """The reader holds every cell up to the furthest, filled or not, and gives errors as blanks."""
        span = (self.lowest[0] + 1) * (self.rightmost[1] + 1)
        if span > min(MOST_SHEET_CELLS, max(FREE_SHEET_CELLS, self.n_cells / LEAST_FILLED)):
            furthest = " and ".join(dict.fromkeys(cell_address(*cell) for cell in (self.lowest, self.rightmost)))
            raise TextshoalError(
                f"The sheet of {source} reaches to {furthest}, so it spans {span:,} cells and fills {self.n_cells:,}, "
                "which is past the limit; delete any stray cells far from the table, or save the table as CSV."
            )
        if self.has_errors:
            warn(
                f"{source} holds error cells, such as #N/A or #NAME?, which are read as blank; to keep them, save the "
                "sheet as CSV."
            )
        if self.has_unsaved_formulas:
            warn(
                f"{source} holds formulas with no saved value, which are read as blank; open it in a spreadsheet and "
                "save it again."
            )


def cell_address(row: int, column: int) -> str:
    from xlsxwriter.utility import xl_rowcol_to_cell

    return str(xl_rowcol_to_cell(row, column))


def survey_sheets(path: Path, source: str) -> dict[str, SheetSurvey]:
    """By name. There are none in the other kinds of workbook that are zip files."""
    with zipfile.ZipFile(path) as archive:
        check_expansion(sum(entry.file_size for entry in archive.infolist()), path, source)
        surveys = {}
        for name, entry in _sheet_entries(archive):
            surveys[name] = SheetSurvey()
            with archive.open(entry) as file:
                for xml in _whole_rows(file):
                    surveys[name].add(xml)
        return surveys


def _sheet_entries(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    entries = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    if "xl/workbook.xml" not in entries:
        return
    links = ElementTree.fromstring(archive.read(entries["xl/_rels/workbook.xml.rels"]))
    targets = {link.attrib["Id"]: link.attrib["Target"].lower() for link in links}
    for sheet in ElementTree.fromstring(archive.read(entries["xl/workbook.xml"])).iterfind("{*}sheets/{*}sheet"):
        target = next((targets.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
        if entry := entries.get(str(PurePosixPath("/xl", target))[1:]) or entries.get(target):
            yield sheet.attrib["name"], entry


def _whole_rows(file: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := file.read(BLOCK_BYTES):
        rows, _, rest = (rest + block).rpartition(b"row>")
        yield rows
    yield rest
