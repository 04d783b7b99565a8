"""Writing the tables. Each format has one writer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from textshoal.outputs.results import Results
from textshoal.outputs.row_tables import RowTable, row_tables
from textshoal.outputs.summary_sheet import add_summary
from textshoal.outputs.theme_tables import theme_tables
from textshoal.runtime.dask_cluster import DaskWorkers
from textshoal.tables.cells import Chunk
from textshoal.tables.sources import ASSIGNMENTS
from textshoal.tables.workbook import check_fits_workbook, write_workbook
from textshoal.tables.write import render, write_table
from textshoal.themes.codings import Codings


def write_files(folder: Path, results: Results, file_format: str) -> None:
    """Write a file for each table. Dask's workers each write their own part of the assignments."""
    workers, escape = results.corpus.workers, results.escape
    for name, table in row_tables(results, for_workbook=False).items():
        if isinstance(workers, DaskWorkers) and name == ASSIGNMENTS:
            parts = folder.resolve() / name
            parts.mkdir()
            paths = [str(parts / f"part-{number:05}.{file_format}") for number in range(len(results.corpus.chunks))]
            list(workers.fetch(_write_part, paths, *table.parts, make=table.make, escape=escape))
        else:
            write_table(folder / f"{name}.{file_format}", table.names, _rendered(table, results, file_format), escape)
    for name, chunk in theme_tables(results).items():
        write_chunk(folder / f"{name}.{file_format}", chunk, escape)


def write_one_workbook(folder: Path, results: Results) -> None:
    """Write a workbook with a sheet for each table, and a summary with charts."""
    check_fits_workbook(sum(results.corpus.workers.fetch(_count_pairs, results.study.codings)), 0)
    by_row = {name: _rendered(table, results, "xlsx") for name, table in row_tables(results, for_workbook=True).items()}
    by_theme = {name: [chunk] for name, chunk in theme_tables(results).items()}
    analysed = results.analysed
    draw = partial(add_summary, study=results.study, findings=analysed.findings, variables=analysed.variables)
    write_workbook(folder / f"{ASSIGNMENTS}.xlsx", {"clusters": by_theme["clusters"], **by_row, **by_theme}, draw)


WRITERS: dict[str, Callable[[Path, Results], None]] = {
    "csv": partial(write_files, file_format="csv"),
    "jsonl": partial(write_files, file_format="jsonl"),
    "parquet": partial(write_files, file_format="parquet"),
    "xlsx": write_one_workbook,
}


def write_chunk(path: Path, chunk: Chunk, escape: bool) -> None:
    """Write one table, in the format of the file's suffix."""
    write_table(path, list(chunk.columns), [render(chunk, path.suffix.removeprefix("."), escape)], escape)


def _rendered(table: RowTable, results: Results, file_format: str) -> Any:
    workers = results.corpus.workers
    return workers.fetch(_render, *table.parts, make=table.make, file_format=file_format, escape=results.escape)


def _render(*parts: Any, make: Callable[..., Chunk], file_format: str, escape: bool) -> Any:
    return render(make(*parts), file_format, escape)


def _write_part(path: str, *parts: Any, make: Callable[..., Chunk], escape: bool) -> None:
    write_chunk(Path(path), make(*parts), escape)


def _count_pairs(codings: Codings) -> int:
    return len(codings.pairs)
