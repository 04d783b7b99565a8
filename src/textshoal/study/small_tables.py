"""Reading a few whole columns into memory."""

import tempfile
from pathlib import Path
from typing import Any

from textshoal.study.corpus import sources_of
from textshoal.tables.cells import as_strings
from textshoal.tables.columns import find_column
from textshoal.tables.read import ReadOptions, read_sources


def read_columns(
    file: str, wanted: dict[str, list[str]], reading: dict[str, Any], optional: str | None = None
) -> list[list[str]]:
    """The cells of the wanted columns, in order. They are listed under the option that an error should name.

    An `optional` column comes last, and is blank if the table lacks it.
    """
    names = [(option, name) for option, own in wanted.items() for name in own]
    options = ReadOptions(**reading, wanted=[name for _, name in names])
    columns: list[list[str]] = [[] for _ in names]
    extra: list[str] = []
    with tempfile.TemporaryDirectory(prefix="textshoal-") as folder:
        for source, chunk in read_sources(sources_of([file], Path(folder)), options):
            for cells, (option, name) in zip(columns, names, strict=True):
                cells += as_strings(chunk.columns[find_column(name, chunk.columns, source.name, option)])
            if optional:
                extra += as_strings(chunk.column(optional))
    return [*columns, extra] if optional else columns
