"""Reading a small table, or a few whole columns, into memory."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.runtime.scratch import scratch_folder
from textshoal.study.corpus import sources_of
from textshoal.tables.cells import Chunk, as_strings
from textshoal.tables.columns import find_column
from textshoal.tables.read import ReadOptions, read_sources


def read_columns(
    file: str, wanted: dict[str, list[str]], reading: dict[str, Any], optional: str | None = None
) -> list[list[str]]:
    """The cells of the wanted columns, in order. They are listed under the option that an error should name.

    An `optional` column comes last, and is blank if the table lacks it.
    """
    names = [(option, name) for option, own in wanted.items() for name in own]
    table = read_whole(file, [name for _, name in names], reading)
    columns = [as_strings(table.columns[find_column(name, table.columns, file, option)]) for option, name in names]
    return [*columns, as_strings(table.column(optional))] if optional else columns


def read_whole(file: str, wanted: Sequence[str], reading: dict[str, Any]) -> Chunk:
    """Read a table whose header is known to hold the `wanted` names."""
    options = ReadOptions(**reading, wanted=wanted)
    with scratch_folder() as folder, closing(read_sources(sources_of([file], folder), options)) as found:
        chunks = [chunk for _, chunk in found]
    if not chunks:
        raise TextshoalError(f"{file} has no rows; give a table.")
    return Chunk.joined(chunks)
