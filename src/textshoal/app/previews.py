"""The first rows of a file, as the user sees them before it is used."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from textshoal.app.answers import Guesses, Preview
from textshoal.app.uploads import Files, on_disk
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import holding_messages
from textshoal.study.project_state import Reading, Upload
from textshoal.tables.cells import Chunk, as_strings
from textshoal.tables.columns import fields_of
from textshoal.tables.guesses import guess_columns
from textshoal.tables.read import ReadOptions, read_sources
from textshoal.tables.sheets import sheet_names

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_CHARACTERS = 6, 200, 200


@dataclass(frozen=True)
class Glance:
    """A glance at a file holds its first chunk, and what is known of the rest."""

    name: str
    reading: Reading
    first: Chunk
    n_rows: int
    sheets: list[str]
    messages: list[str]


class UnreadableError(TextshoalError):
    """A file could not be read as it was asked. If it is a workbook, another of its `sheets` may do."""

    def __init__(self, message: str, sheets: list[str]) -> None:
        super().__init__(message)
        self.sheets = sheets


def glance_at(files: Files, upload: Upload, reading: Reading, wanted: Sequence[str] = ()) -> Glance:
    """Read a file through. Its header is likely to hold the `wanted` names."""
    with on_disk(files, [replace(upload, reading=reading)], reading) as sources, holding_messages() as messages:
        sheets, first, n_rows = sheet_names(sources[0].path), None, 0
        try:
            with closing(read_sources(sources, ReadOptions(wanted=wanted))) as chunks:
                for _, chunk in chunks:
                    first = first or chunk
                    n_rows += chunk.n_rows
        except TextshoalError as error:
            raise UnreadableError(str(error), sheets) from error
    if first is None or not n_rows:
        raise UnreadableError(f"{upload.name} has no rows; give a file with a text on each row.", sheets)
    return Glance(upload.name, reading, first, n_rows, sheets, [message for message, _ in messages])


def preview_of(glance: Glance) -> Preview:
    """Show the first rows, and the columns that look like the texts, dates, scores and segments."""
    chunk = glance.first
    shown = [*chunk.columns][:SHOWN_COLUMNS]
    columns = [[cell[:SHOWN_CHARACTERS] for cell in as_strings(chunk.columns[name][:SHOWN_ROWS])] for name in shown]
    try:
        guesses = Guesses(**guess_columns(chunk, glance.name))
    except TextshoalError as error:
        raise UnreadableError(str(error), glance.sheets) from error
    return Preview(
        columns=[*chunk.columns],
        fields=[*fields_of(chunk)],
        titles={name: title[:SHOWN_CHARACTERS] for name, title in chunk.titles.items()},
        rows=[list(row) for row in zip(*columns, strict=True)],
        n_rows=glance.n_rows,
        sheets=glance.sheets,
        guesses=guesses,
        messages=glance.messages,
    )
