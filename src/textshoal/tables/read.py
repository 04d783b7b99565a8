"""Any supported file, or several, as chunks of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import warn
from textshoal.runtime.workers import PART_ROWS
from textshoal.tables import delimited, parquet, records, sheets
from textshoal.tables.cells import LONGEST_CELL, Chunk, chunks_of, name_key, too_long_error, unescaped
from textshoal.tables.header import split_header
from textshoal.tables.sources import ASSIGNMENTS, TEXT_SUFFIXES, Source, files_in
from textshoal.tables.streams import check_gzip, lines_of, note_encoding, open_bytes, open_text

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OUR_HEADERS: tuple[set[str], ...] = (
    {"cluster", "cluster_name", "confidence", "flag"},
    {"cluster", "name", "keywords"},
)
_OUR_HEADERS += ({"name", "description", "keywords", "examples", "group"}, {"row", "text", "label"})


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    usual_sheet: str = ASSIGNMENTS  # read, if the workbook has it, when no sheet is named
    quotes: bool = True
    escape: bool = True  # undo the formula escape in a CSV file that textshoal wrote
    keep_formats: bool = False  # of a workbook's numbers and dates
    wanted: Sequence[str] = ()  # names that the header is known to hold


def read_sources(sources: Sequence[Source], options: ReadOptions) -> Iterator[tuple[Source, Chunk]]:
    """Columns whose names differ between files only in case or spaces take the first file's spelling."""
    spellings: dict[str, str] = {}
    for source in sources:
        for chunk in _read(source, options):
            known = set(spellings.values())
            names = [name if name in known else spellings.get(name_key(name), name) for name in chunk.columns]
            if len(set(names)) == len(names):
                chunk = replace(chunk, columns=dict(zip(names, chunk.columns.values(), strict=True)))
            for name, value in source.partitions:
                chunk.columns.setdefault(name, [value] * chunk.n_rows)
            spellings = {name_key(name): name for name in chunk.columns} | spellings
            yield source, replace(chunk, sources=[source.name] * chunk.n_rows)


def coalesced(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """The chunks of small files, joined."""
    held: list[Chunk] = []
    for chunk in chunks:
        same_file = held and held[-1].sources[-1:] == chunk.sources[:1]
        if held and (same_file or sum(one.n_rows for one in held) + chunk.n_rows > PART_ROWS):
            yield Chunk.joined(held)
            held = []
        held.append(chunk)
    if held:
        yield Chunk.joined(held)


def _read(source: Source, options: ReadOptions) -> Iterator[Chunk]:
    path, name = source.path, source.name
    if path.is_dir():
        return chunks_of(["file", "text"], _folder_rows(path, options.encoding), name)
    check_gzip(path, name)
    with open_bytes(path, name) as file:
        start = file.read(4)
    if start == b"PAR1" and source.suffix not in (".csv", ".tsv", ".txt"):
        return parquet.read_parquet(path, name)
    if start in _WORKBOOK_STARTS:
        return _table(
            sheets.read_sheet(path, name, options.sheet, options.usual_sheet, options.keep_formats), name, options
        )
    if start and source.suffix in (".xlsx", ".parquet"):
        raise TextshoalError(f"{name} is not a real {source.suffix} file; export it again, or rename it to .csv.")
    return _read_text(source, options)


def _folder_rows(folder: Path, encoding: str | None) -> Iterator[list[str]]:
    noted = set()
    for source in (file for file in files_in(folder) if file.suffix in TEXT_SUFFIXES):
        with open_text(source.path, source.name, encoding) as file:
            if not encoding and file.encoding not in noted:
                noted.add(file.encoding)
                note_encoding(file.encoding, source.name)
            if len(text := file.read(LONGEST_CELL + 1)) > LONGEST_CELL:
                raise too_long_error(source.name)
        yield [source.path.relative_to(folder).as_posix(), text.rstrip("\r\n")]


def _read_text(source: Source, options: ReadOptions) -> Iterator[Chunk]:
    name, suffix = source.name, source.suffix
    delimiter = options.delimiter and delimited.delimiter_named(options.delimiter)
    with open_text(source.path, name, options.encoding) as text:
        if not options.encoding:
            note_encoding(text.encoding, name)
        start = text.read(1 << 20)
        text.seek(0)
        if suffix in (".xls", ".html", ".htm") and start.lstrip().startswith("<"):
            raise TextshoalError(f"{name} is a web page or XML, not a table; open it in Excel and save it as .xlsx.")
        first_lines, lines = start.split("\n", 200)[:200], lines_of(text, name)
        unnamed_json = suffix not in (".csv", ".tsv", *TEXT_SUFFIXES) and start.lstrip()[:40].replace("\n", "").replace(
            " ", ""
        ).startswith(('{"', "[{", '["'))
        if suffix in (".jsonl", ".ndjson") or (
            (suffix == ".json" or unnamed_json) and records.is_json_lines(first_lines)
        ):
            yield from records.read_json_lines(lines, name)
        elif suffix == ".json" or unnamed_json:
            yield from records.read_json(text.read(records.LARGEST_DOCUMENT + 1), name)
        elif (
            suffix in TEXT_SUFFIXES
            and not delimiter
            and not options.header_row
            and not delimited.is_tab_separated(first_lines)
        ):
            yield from chunks_of(["text"], ([line.rstrip("\r\n")] for line in lines), name)
        else:
            rows = delimited.read_rows(lines, name, delimiter, options.quotes, options.wanted)
            yield from _table(rows, name, options, may_be_escaped=options.escape)


def _table(
    rows: Iterator[Sequence[Any]], source: str, options: ReadOptions, may_be_escaped: bool = False
) -> Iterator[Chunk]:
    header, rows = split_header(rows, source, options.header_row, options.wanted)
    if may_be_escaped and any(names <= set(header) for names in _OUR_HEADERS):
        header, rows = unescaped(header), map(unescaped, rows)
    warned = False
    for chunk in chunks_of(header, rows, source):
        if len(chunk.columns) > len(header) and not warned:
            warned, extra = True, list(chunk.columns)[len(header)]
            warn(
                f"Some rows of {source} have more cells than its header has names; they are kept from {extra} on. If "
                f"they are the rest of a text, quote that text or add --text {extra}."
            )
        yield chunk
