"""Writing the tables. Each format has one writer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from textshoal.outputs.banner_sheet import add_banner
from textshoal.outputs.respondents import respondents_table
from textshoal.outputs.results import Delivery
from textshoal.outputs.row_tables import RowTable, row_tables
from textshoal.outputs.spss_file import write_sav
from textshoal.outputs.summary_sheet import SUMMARY, add_summary
from textshoal.outputs.theme_tables import joint_tables, theme_tables
from textshoal.runtime.dask_cluster import DaskWorkers
from textshoal.tables.cells import Chunk
from textshoal.tables.sources import ASSIGNMENTS, BANNER, QUESTIONS, RESPONDENTS
from textshoal.tables.workbook import Sheet, check_fits_workbook, write_workbook
from textshoal.tables.write import render, write_table
from textshoal.themes.codings import Codings


def write_files(folder: Path, delivery: Delivery, file_format: str) -> None:
    """Write a file for each table. A survey's questions each have a folder."""
    for place, results in enumerate(delivery.results):
        own = folder / QUESTIONS / str(place + 1) if delivery.is_survey else folder
        own.mkdir(parents=True, exist_ok=True)
        for name, table in row_tables(results, for_workbook=False).items():
            _write_rows(own / f"{name}.{file_format}", table, delivery)
        for name, chunk in theme_tables(results).items():
            write_chunk(own / f"{name}.{file_format}", chunk, delivery.escape)
    if delivery.is_survey:
        _write_rows(folder / f"{RESPONDENTS}.{file_format}", respondents_table(delivery), delivery)
    for name, chunk in joint_tables(delivery).items():
        write_chunk(folder / f"{name}.{file_format}", chunk, delivery.escape)


def write_one_workbook(folder: Path, delivery: Delivery) -> None:
    """Write a workbook with a sheet for each table, a summary with charts, and the banner laid out for reading."""
    pages: dict[str, Sheet] = {SUMMARY: partial(add_summary, delivery=delivery)}
    joint = joint_tables(delivery)
    if BANNER in joint:
        pages[BANNER] = partial(add_banner, delivery=delivery)
    tables: dict[str, Sheet] = {}
    if delivery.is_survey:
        tables[RESPONDENTS] = _rendered(respondents_table(delivery), delivery, "xlsx")
    for place, results in enumerate(delivery.results):
        check_fits_workbook(sum(results.corpus.workers.fetch(_count_pairs, results.study.codings)), 0)
        by_row = {
            name: _rendered(own, delivery, "xlsx") for name, own in row_tables(results, for_workbook=True).items()
        }
        by_theme = {name: [chunk] for name, chunk in theme_tables(results).items()}
        own = {"clusters": by_theme["clusters"], **by_row, **by_theme}
        tables |= {f"{name} {place + 1}" if delivery.is_survey else name: sheet for name, sheet in own.items()}
    tables |= {f"{name}_data" if name == BANNER else name: [chunk] for name, chunk in joint.items()}
    write_workbook(folder / f"{ASSIGNMENTS}.xlsx", pages | tables if delivery.is_survey else tables | pages)


def write_for_spss(folder: Path, delivery: Delivery) -> None:
    """Write the rows as an SPSS file, beside all the tables as CSV."""
    write_files(folder, delivery, "csv")
    write_sav(folder / f"{RESPONDENTS if delivery.is_survey else ASSIGNMENTS}.sav", delivery)


WRITERS: dict[str, Callable[[Path, Delivery], None]] = {
    "csv": partial(write_files, file_format="csv"),
    "jsonl": partial(write_files, file_format="jsonl"),
    "parquet": partial(write_files, file_format="parquet"),
    "xlsx": write_one_workbook,
    "sav": write_for_spss,
}


def write_chunk(path: Path, chunk: Chunk, escape: bool) -> None:
    """Write one table, in the format of the file's suffix."""
    write_table(path, list(chunk.columns), [render(chunk, path.suffix.removeprefix("."), escape)], escape)


def _write_rows(path: Path, table: RowTable, delivery: Delivery) -> None:
    """Write a table that is made part by part. Dask's workers each write their own part of the assignments."""
    workers, escape = delivery.corpus.workers, delivery.escape
    if isinstance(workers, DaskWorkers) and path.stem == ASSIGNMENTS:
        parts = path.resolve().with_suffix("")
        parts.mkdir()
        paths = [str(parts / f"part-{number:05}{path.suffix}") for number in range(len(table.parts[0]))]
        list(workers.fetch(_write_part, paths, *table.parts, make=table.make, escape=escape))
    else:
        write_table(path, table.names, _rendered(table, delivery, path.suffix.removeprefix(".")), escape)


def _rendered(table: RowTable, delivery: Delivery, file_format: str) -> Any:
    workers = delivery.corpus.workers
    return workers.fetch(_render, *table.parts, make=table.make, file_format=file_format, escape=delivery.escape)


def _render(*parts: Any, make: Callable[..., Chunk], file_format: str, escape: bool) -> Any:
    return render(make(*parts), file_format, escape)


def _write_part(path: str, *parts: Any, make: Callable[..., Chunk], escape: bool) -> None:
    write_chunk(Path(path), make(*parts), escape)


def _count_pairs(codings: Codings) -> int:
    return len(codings.pairs)
