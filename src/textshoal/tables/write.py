"""Writing chunks as CSV, JSON Lines or Parquet. `render` does the slow part, and may run on any worker."""

import codecs
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from textshoal.runtime.arrays import Array, offsets
from textshoal.tables.cells import FORMULA_STARTS, Categorical, Chunk, WrittenNumber, as_strings, as_text, escaped
from textshoal.tables.csv_kernel import write_lines
from textshoal.tables.parquet import arrow
from textshoal.text.packed import PackedTexts

UNSOUND_TEXT = "backslashreplace"  # JSON input can hold half of a surrogate pair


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
            {name: _arrow_column(list(cells), chunk.types.get(name)) for name, cells in chunk.columns.items()}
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
    """Write some columns as the csv module would, which would take a tenth of a large run."""
    packed = [_csv_texts(column, escape) for column in columns]
    if not packed:
        return b""
    first_texts = offsets(np.array([len(texts) for texts, _ in packed]))
    cells = np.column_stack([numbers for _, numbers in packed]) + first_texts[:-1]
    lengths = np.concatenate([np.diff(texts.starts) for texts, _ in packed])
    data = np.concatenate([texts.codes for texts, _ in packed])
    out = np.empty(2 * lengths[cells].sum() + 2 * cells.size, np.uint8)
    return out[: write_lines(data, offsets(lengths), cells, out)].tobytes()


def _csv_texts(cells: Sequence[Any], escape: bool) -> tuple[PackedTexts, Array]:
    """Return the texts that a column's cells are written as, and the number of each cell's text."""
    if isinstance(cells, Categorical):
        texts, _ = _csv_texts(cells.values, escape)
        return texts, cells.numbers
    texts = cells if isinstance(cells, PackedTexts) else PackedTexts.of(as_strings(cells), UNSOUND_TEXT)
    if escape:
        rows = np.flatnonzero(texts.start_with_any(FORMULA_STARTS.encode())).tolist()
        texts = texts.with_changes(dict(zip(rows, escaped([texts[row] for row in rows]), strict=True)))
    return texts, np.arange(len(texts))


def _encoded(text: str) -> bytes:
    return text.encode(errors=UNSOUND_TEXT)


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
