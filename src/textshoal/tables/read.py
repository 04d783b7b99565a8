"""Any supported file, or several, as chunks of rows."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from textshoal.common.progress import log
from textshoal.common.workers import PART_ROWS
from textshoal.errors import TextshoalError, TextshoalWarning
from textshoal.tables import binary, delimited, records
from textshoal.tables.cells import LONGEST_CELL, Chunk, chunks_of, name_key, too_long_error, unescaped
from textshoal.tables.header import split_header
from textshoal.tables.streams import check_gzip, lines_of, open_bytes, open_text

TEXT_SUFFIXES = (".txt", ".text", ".md")
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".json", ".xlsx")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OUR_HEADERS = ({"cluster", "cluster_name", "confidence", "flag"}, {"cluster", "name", "keywords"})


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    usual_sheet: str = "assignments"  # read, if the workbook has it, when no sheet is named
    quotes: bool = True
    escape: bool = True  # undo the formula escape in a CSV file that textshoal wrote
    wanted: Sequence[str] = ()  # names that the header is known to hold


@dataclass(frozen=True)
class Source:
    path: Path
    name: str  # for messages

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix


def find_sources(source: Source) -> list[Source]:
    """The file itself; a folder of text files as one source; or each table in a folder of tables."""
    if not source.path.exists():
        raise TextshoalError(f"There is no file {source.name}; check the path.")
    if not source.path.is_dir():
        return [source]
    texts, tables = (_files_in(source.path, suffixes) for suffixes in (TEXT_SUFFIXES, TABLE_SUFFIXES))
    if len(texts) > len(tables):
        return [source]
    if tables:
        if texts:
            log.info("%s: reading %d tables, and leaving %d text file(s) alone.", source.name, len(tables), len(texts))
        return tables
    raise TextshoalError(f"The folder {source.name} holds no .txt files and no tables; give a file instead.")


def read_sources(sources: Sequence[Source], options: ReadOptions) -> Iterator[tuple[Source, Chunk]]:
    """Columns whose names differ between files only in case or spaces take the first file's spelling."""
    spellings: dict[str, str] = {}
    for source in sources:
        for chunk in _read(source, options):
            names = [
                name if name in spellings.values() else spellings.get(name_key(name), name) for name in chunk.columns
            ]
            if len(set(names)) == len(names):
                chunk = replace(chunk, columns=dict(zip(names, chunk.columns.values(), strict=True)))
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


def _files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Source]:
    visible = (
        path for path in sorted(folder.rglob("*")) if not any(part[0] == "." for part in path.relative_to(folder).parts)
    )
    return [source for path in visible if (source := Source(path, str(path))).suffix in suffixes and path.is_file()]


def _read(source: Source, options: ReadOptions) -> Iterator[Chunk]:
    path, name = source.path, source.name
    if path.is_dir():
        return chunks_of(["file", "text"], _folder_rows(path, options.encoding), name)
    check_gzip(path, name)
    with open_bytes(path, name) as file:
        start = file.read(4)
    if start == b"PAR1" and source.suffix not in (".csv", ".tsv", ".txt"):
        return binary.read_parquet(path, name)
    if start in _WORKBOOK_STARTS:
        return _table(binary.read_sheet(path, name, options.sheet, options.usual_sheet), name, options)
    if start and source.suffix in (".xlsx", ".parquet"):
        raise TextshoalError(f"{name} is not a real {source.suffix} file; export it again, or rename it to .csv.")
    return _read_text(source, options)


def _folder_rows(folder: Path, encoding: str | None) -> Iterator[list[str]]:
    files = _files_in(folder, TEXT_SUFFIXES)
    if others := sum(path.is_file() and path.name[0] != "." for path in folder.rglob("*")) - len(files):
        log.info("%s: reading %d text files, and leaving %d other file(s) alone.", folder, len(files), others)
    for source in files:
        with open_text(source.path, source.name, encoding) as file:
            if len(text := file.read(LONGEST_CELL + 1)) > LONGEST_CELL:
                raise too_long_error(source.name)
        yield [source.path.relative_to(folder).as_posix(), text.rstrip("\r\n")]


def _read_text(source: Source, options: ReadOptions) -> Iterator[Chunk]:
    name, suffix = source.name, source.suffix
    delimiter = options.delimiter and delimited.delimiter_named(options.delimiter)
    with open_text(source.path, name, options.encoding) as text:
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
            warnings.warn(
                f"Some rows of {source} have more cells than its header has names; they are kept from {extra} on. If "
                f"they are the rest of a text, quote that text or add --text {extra}.",
                TextshoalWarning,
                stacklevel=2,
            )
        yield chunk
