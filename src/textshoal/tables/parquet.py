"""Reading Parquet files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError, missing_extra
from textshoal.runtime.workers import PART_ROWS
from textshoal.tables.cells import CHUNK_CELLS, LONGEST_CELL, Chunk, check_width, column_names, too_long_error
from textshoal.tables.streams import check_expansion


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
