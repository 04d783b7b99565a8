"""A project's files, read as the command reads them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from textshoal.app.table import Table
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import holding_messages
from textshoal.runtime.scratch import scratch_folder
from textshoal.study.corpus import open_corpus
from textshoal.study.model import Details
from textshoal.study.project_state import Reading, Setup, State, Upload
from textshoal.study.requests import Request
from textshoal.tables.cells import as_strings
from textshoal.tables.columns import fields_of
from textshoal.tables.guesses import guess_columns
from textshoal.tables.read import ReadOptions, read_sources
from textshoal.tables.sources import Source
from textshoal.themes.codeframe_reading.reading import read_codeframe
from textshoal.themes.definitions import Definition

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_CHARACTERS = 6, 200, 200
_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,8}(?:\.gz)?\Z")


@contextmanager
def request_for(read: Callable[[str], bytes], state: State) -> Iterator[Request]:
    """Put the files in a temporary folder. Of a name that the user gave, only a plain suffix reaches the disk."""
    setup = state.setup or Setup()
    names = {}
    with scratch_folder() as folder:
        for number, upload in enumerate(state.files):
            path = Path(folder, f"{number}{''.join(_SUFFIX.findall(upload.name))}")
            path.write_bytes(read(upload.key))
            names[str(path)] = upload.name
        yield Request(
            files=list(names),
            sources=[Source(Path(path), name) for path, name in names.items()],
            output=Path(folder, "out"),
            # A later file may name its text otherwise, so then the project's own column is only preferred.
            text=setup.text if len(names) == 1 else [],
            weight=setup.weight,
            weight_kind=setup.weight_kind,
            date=setup.date,
            date_order=setup.date_order,
            by=setup.by,
            score=setup.score,
            score_best=setup.score_best if setup.score else None,
            sentiment=setup.sentiment,
            reading=asdict(setup.reading),
            n_jobs=1,
        )


def read_table(read: Callable[[str], bytes], state: State, *, for_workbook: bool = False) -> Table:
    """Read all of a project's files into memory. For a workbook, their cells keep their number formats."""
    usual = Details("", [], text_columns=state.setup.text if state.setup else [])
    with (
        request_for(read, state) as request,
        open_corpus(replace(request, format="xlsx" if for_workbook else "csv"), usual) as corpus,
    ):
        return Table(corpus, list(corpus.workers.fetch(copy, corpus.chunks)))


def read_uploaded_codeframe(read: Callable[[str], bytes], upload: Upload) -> list[Definition]:
    with request_for(read, State([upload])) as request:
        return read_codeframe(Path(request.files[0]), upload.name, may_repeat=True)


def preview(read: Callable[[str], bytes], state: State, reading: Reading) -> dict[str, Any]:
    """Return the first rows of the first file, and the columns that look like the texts, dates, scores and segments."""
    with request_for(read, replace(state, files=state.files[:1])) as request, holding_messages() as messages:
        source = Source(Path(request.files[0]), state.files[0].name)
        _, chunk = next(read_sources([source], ReadOptions(**asdict(reading))), (None, None))
        if chunk is None or not chunk.n_rows:
            raise TextshoalError(f"{source.name} has no rows; give a file with a text on each row.")
    shown = [*chunk.columns][:SHOWN_COLUMNS]
    rows = [[cell[:SHOWN_CHARACTERS] for cell in as_strings(chunk.columns[name][:SHOWN_ROWS])] for name in shown]
    return {
        "columns": [*chunk.columns],
        "fields": [*fields_of(chunk)],
        "rows": [*zip(*rows, strict=True)],
        "guesses": guess_columns(chunk, source.name),
        "messages": [message for message, _ in messages],
    }
