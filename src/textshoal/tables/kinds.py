"""What kind of file this is, whatever its name says, and the one table that a zip may hold."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal

import filetype

from textshoal.errors import TextshoalError
from textshoal.runtime.scratch import scratch_folder
from textshoal.tables.sources import TABLE_SUFFIXES, TEXT_SUFFIXES, Source, is_hidden
from textshoal.tables.streams import check_expansion, open_bytes
from textshoal.tables.xlsx import DAMAGE

Kind = Literal["text", "workbook", "parquet", "spss", "zip"]

START_BYTES = 8192
MOST_ENTRIES = 10_000
_ZIP, _OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_IN_A_WORKBOOK = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")
_DOCUMENTS = {"pdf": "a PDF", "ps": "a PostScript file", "eps": "a PostScript file", "rtf": "a rich-text document"}
_OFFICE_DOCUMENTS = {
    **dict.fromkeys(("doc", "docx"), "a Word document"),
    **dict.fromkeys(("ppt", "pptx"), "a PowerPoint file"),
    **dict.fromkeys(("odt", "odp"), "a LibreOffice document"),
}
_MEDIA = {"image": "a picture", "audio": "a sound recording", "video": "a video"}


def kind_of(source: Source) -> Kind:
    """Tell a file's kind by its first bytes, and refuse one that holds no table."""
    with open_bytes(source.path, source.name) as file:
        start = file.read(START_BYTES)
    if start.startswith(b"PAR1") and source.suffix not in (".csv", ".tsv", ".txt"):
        return "parquet"
    if start.startswith((b"$FL2@(#)", b"$FL3@(#)")):
        return "spss"
    _refuse_other_kinds(start, source)
    if start.startswith(_ZIP) and _is_a_plain_zip(source):
        return "zip"
    if start.startswith((_ZIP, _OFFICE)):
        return "workbook"
    if start and source.suffix in (".xlsx", ".parquet", ".sav"):
        raise TextshoalError(
            f"{source.name} is not a real {source.suffix} file; export it again, or rename it to .csv."
        )
    return "text"


@contextmanager
def unzipped(source: Source) -> Iterator[Source]:
    """Yield the only table in a zip, as a file of its own."""
    with scratch_folder() as folder:
        try:
            with zipfile.ZipFile(source.path) as archive:
                entry = _only_table(archive, source.name)
                check_expansion(entry.file_size, source.path, source.name)
                path = folder / f"table{_suffix(entry)}"
                with archive.open(entry) as packed, path.open("wb") as file:
                    shutil.copyfileobj(packed, file)
        except TextshoalError:
            raise
        except (*DAMAGE, OSError) as error:
            raise TextshoalError(
                f"{source.name} is a zip that cannot be unpacked, since it is damaged, has a password or does not fit "
                "on the disk; unpack it yourself."
            ) from error
        inner = replace(source, path=path)
        with path.open("rb") as file:
            is_packed_again = file.read(2) == b"\x1f\x8b"
        if is_packed_again or kind_of(inner) == "zip":
            raise TextshoalError(f"{source.name} holds another packed file; unpack it yourself.")
        yield inner


def _refuse_other_kinds(start: bytes, source: Source) -> None:
    found = filetype.guess(start) if start else None
    extension, medium = (found.extension, found.mime.partition("/")[0]) if found else ("", "")
    what = _DOCUMENTS.get(extension)
    if start.startswith((_ZIP, _OFFICE)):
        what = _OFFICE_DOCUMENTS.get(extension) or _OFFICE_DOCUMENTS.get(source.suffix.removeprefix("."))
    elif found and not what and b"\0" in start:  # a text may start as some kinds do, but holds no zero
        what = _MEDIA.get(medium, f"a .{extension} file")
    if what:
        raise TextshoalError(
            f"{source.name} is {what}, not a table; put its texts in a spreadsheet, one on each row, and give that."
        )


def _is_a_plain_zip(source: Source) -> bool:
    try:
        with zipfile.ZipFile(source.path) as archive:
            return not any(name.lower().replace("\\", "/") in _IN_A_WORKBOOK for name in archive.namelist())
    except (*DAMAGE, OSError):
        return source.suffix == ".zip"


def _only_table(archive: zipfile.ZipFile, source: str) -> zipfile.ZipInfo:
    entries = archive.infolist()
    if len(entries) > MOST_ENTRIES:
        raise TextshoalError(f"{source} holds over {MOST_ENTRIES:,} files, which is the limit; unpack it yourself.")
    shown = [one for one in entries if not one.is_dir() and not is_hidden(PurePosixPath(one.filename).parts)]
    tables = [one for one in shown if _suffix(one) in TABLE_SUFFIXES]
    tables = tables or [one for one in shown if _suffix(one) in TEXT_SUFFIXES]
    if len(tables) == 1:
        return tables[0]
    if not tables:
        raise TextshoalError(f"{source} is a zip that holds no table; give a spreadsheet, or a zip of one.")
    names = ", ".join(repr(one.filename[:60]) for one in tables[:5])
    raise TextshoalError(f"{source} is a zip of {len(tables):,} files, such as {names}; unpack it, and give those.")


def _suffix(entry: zipfile.ZipInfo) -> str:
    return Path(entry.filename.replace("\0", "")).suffix.lower()
