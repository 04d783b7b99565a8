"""Any supported file, or several, as chunks of rows."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import warn
from textshoal.runtime.workers import PART_ROWS
from textshoal.tables import delimited, parquet, records, sheets, spss
from textshoal.tables.cells import LONGEST_CELL, Chunk, chunks_of, name_key, too_long_error, unescaped, unused_name
from textshoal.tables.columns import fields_of
from textshoal.tables.header import split_header
from textshoal.tables.kinds import kind_of, unzipped
from textshoal.tables.sources import ASSIGNMENTS, TEXT_SUFFIXES, Source, files_in
from textshoal.tables.streams import check_gzip, lines_of, note_encoding, open_text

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


def read_sources(sources: Sequence[Source], options: ReadOptions) -> Generator[tuple[Source, Chunk], None, None]:
    """Read the files in turn. Columns whose names differ only in case or spaces take the first file's spelling."""
    spellings: dict[str, str] = {}
    for source in sources:
        n_before = 0
        for chunk in _read(source, replace(options, **source.reading)):
            chunk = _with_names(_matched(chunk, source.matches), spellings)
            for name, value in source.partitions:
                chunk.columns.setdefault(name, [value] * chunk.n_rows)
            spellings = {name_key(name): name for name in chunk.columns} | spellings
            places = range(n_before, n_before + chunk.n_rows)
            n_before = places.stop
            numbers = chunk.numbers or range(places.start + 1, places.stop + 1)
            chunk = replace(chunk, sources=[source.name] * chunk.n_rows, numbers=numbers)
            yield source, _without(chunk, places, source.skipped)


def _matched(chunk: Chunk, matches: Mapping[str, str]) -> Chunk:
    """Give some columns other names. A column that had such a name, or is matched with "", gets a numbered one."""
    if not matches:
        return chunk
    columns = {name: chunk.column(own) for own, name in matches.items() if name and own in fields_of(chunk)}
    taken = {name_key(name) for name in columns}
    for name, cells in chunk.columns.items():
        if matches.get(name) == "" or (name not in matches and name_key(name) in taken):
            columns[unused_name(name, {name, *chunk.columns, *columns})] = cells
        elif name not in matches:
            columns[name] = cells
    return replace(chunk, columns=columns)


def _with_names(chunk: Chunk, spellings: Mapping[str, str]) -> Chunk:
    known = set(spellings.values())
    names = [name if name in known else spellings.get(name_key(name), name) for name in chunk.columns]
    if len(set(names)) < len(names):
        return chunk
    return replace(chunk, columns=dict(zip(names, chunk.columns.values(), strict=True)))


def _without(chunk: Chunk, places: range, skipped: Sequence[tuple[int, int]]) -> Chunk:
    if not skipped:
        return chunk
    gone = {place for start, end in skipped for place in range(max(start, places.start), min(end, places.stop))}
    return chunk.take([place not in gone for place in places])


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
        yield from chunks_of(["file", "text"], _folder_rows(path, options.encoding), name)
        return
    check_gzip(path, name)
    kind = kind_of(source)
    if kind == "zip":
        with unzipped(source) as inner:
            yield from _read(inner, options)
    elif kind == "parquet":
        yield from parquet.read_parquet(path, name)
    elif kind == "spss":
        yield from spss.read_sav(path, name, options.encoding)
    elif kind == "workbook":
        rows = sheets.read_sheet(path, name, options.sheet, options.usual_sheet, options.keep_formats)
        yield from _table(rows, name, options)
    else:
        yield from _read_text(source, options)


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
    names = header.names
    if may_be_escaped and is_ours(names):
        names, rows = unescaped(names), map(unescaped, rows)
    warned, n_before = False, header.n_rows
    for chunk in chunks_of(names, rows, source):
        if len(chunk.columns) > max(len(names), len(header.wordings)) and not warned:
            warned, extra = True, list(chunk.columns)[len(names)]
            warn(
                f"Some rows of {source} have more cells than its header has names; they are kept from {extra} on. If "
                f"they are the rest of a text, quote that text or add --text {extra}."
            )
        titles = {name: title for name, title in zip(chunk.columns, header.wordings, strict=False) if title}
        yield replace(chunk, numbers=range(n_before + 1, n_before + chunk.n_rows + 1), titles=titles)
        n_before += chunk.n_rows


def is_ours(header: Sequence[Any]) -> bool:
    """Say whether a header is that of a table which textshoal wrote."""
    return any(names <= set(header) for names in _OUR_HEADERS)
