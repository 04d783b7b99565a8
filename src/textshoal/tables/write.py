"""Writing chunks as CSV, JSON Lines or Parquet. `render` does the slow part, and may run on any worker."""

import codecs
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from textshoal.tables.cells import Chunk, WrittenNumber, as_strings, as_text, escaped
from textshoal.tables.parquet import arrow

SAMPLE_CELLS = 2000


def render(chunk: Chunk, file_format: str, escape: bool) -> Any:
    """The chunk's rows in the form that `write_table`, or for xlsx `write_workbook`, takes."""
    if file_format == "csv":
        return _csv(chunk.columns.values(), escape)
    if file_format == "jsonl":
        columns = [
            [f"{key}: {_json(cell)}" for cell in column]
            for name, column in chunk.columns.items()
            for key in [_json(name)]
        ]
        return _encoded("".join(f"{{{', '.join(cells)}}}\n" for cells in zip(*columns, strict=True)))
    if file_format == "parquet":
        return arrow().table(
            {name: _arrow_column(cells, chunk.types.get(name)) for name, cells in chunk.columns.items()}
        )
    return chunk


def write_table(path: Path, names: Sequence[str], pieces: Iterable[Any], escape: bool) -> None:
    """The format is that of the path's suffix. There must be at least one piece."""
    if path.suffix == ".parquet":
        first = next(pieces := iter(pieces))
        with arrow().parquet.ParquetWriter(path, first.schema) as writer:
            writer.write_table(first)
            for piece in pieces:
                writer.write_table(piece)
        return
    with path.open("wb") as file:
        if path.suffix == ".csv":  # Excel takes a file for UTF-8 only if it has a byte-order mark
            file.write(codecs.BOM_UTF8 + _csv([[name] for name in names], escape))
        file.writelines(pieces)


def _csv(columns: Iterable[Sequence[Any]], escape: bool) -> bytes:
    """As the csv module writes it, which would take a tenth of a large run."""
    lines = map(",".join, zip(*(_csv_cells(column, escape) for column in columns), strict=True))
    return _encoded("\r\n".join([*(line or '""' for line in lines), ""]))


def _csv_cells(cells: Sequence[Any], escape: bool) -> list[str]:
    """Write a column's cells. Where values recur, as numbers and names do, each is written once."""
    kinds = set(map(type, cells))
    is_of_one_kind = len(kinds - {type(None)}) == 1 and kinds <= {str, int, float, type(None)}
    if is_of_one_kind and len(set(cells[:SAMPLE_CELLS])) < SAMPLE_CELLS * 0.9:
        distinct = list(set(cells))
        written = dict(zip(distinct, _written(as_strings(distinct), escape), strict=True))
        return list(map(written.__getitem__, cells))
    return _written(as_strings(cells), escape)


def _written(strings: list[str], escape: bool) -> list[str]:
    return [
        '"' + cell.replace('"', '""') + '"' if "," in cell or '"' in cell or "\n" in cell or "\r" in cell else cell
        for cell in (escaped(strings) if escape else strings)
    ]


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # JSON input can hold half of a surrogate pair


def _json(cell: Any) -> str:
    if isinstance(cell, WrittenNumber):
        return cell.written
    return (
        "null"
        if isinstance(cell, float) and not math.isfinite(cell)
        else json.dumps(cell, ensure_ascii=False, default=as_text)
    )


def _arrow_column(cells: Sequence[Any], kind: Any) -> Any:
    if kind is not None and any(type(cell) is str for cell in cells):
        return arrow().array(cells).cast(kind)
    if kind is not None:
        return arrow().array(cells, kind)
    return arrow().array([None if cell is None else _encoded(as_text(cell)) for cell in cells], "string")
