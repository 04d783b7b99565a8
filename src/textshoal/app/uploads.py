"""A project's files, read as the command reads them."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import holding_messages
from textshoal.runtime.workers import Workers
from textshoal.study.corpus import Corpus, open_corpus
from textshoal.study.model import Details
from textshoal.study.project_state import Reading, Setup, State
from textshoal.study.requests import Request
from textshoal.tables.cells import as_strings
from textshoal.tables.columns import fields_of
from textshoal.tables.guesses import guess_columns
from textshoal.tables.read import ReadOptions, read_sources
from textshoal.tables.sources import Source

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_CHARACTERS = 6, 200, 200
_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,8}(?:\.gz)?\Z")


@contextmanager
def request_for(read: Callable[[str], bytes], state: State) -> Iterator[Request]:
    """With the files in a temporary folder. Of a name that the user gave, only a plain suffix reaches the disk."""
    setup, names = state.setup or Setup(), {}
    with tempfile.TemporaryDirectory(prefix="textshoal-") as folder:
        for number, upload in enumerate(state.files):
            path = Path(folder, f"{number}{''.join(_SUFFIX.findall(upload.name))}")
            path.write_bytes(read(upload.key))
            names[str(path)] = upload.name
        columns = {
            name: getattr(setup, name) for name in ("weight", "weight_kind", "date", "date_order", "by", "score")
        }
        columns |= {"score_best": setup.score and setup.score_best, "sentiment": setup.sentiment}
        # A later file may name its text otherwise, so then the model's own column is only preferred.
        text = setup.text if len(names) == 1 else []
        yield Request([*names], Path(folder, "out"), text, reading=asdict(setup.reading), names=names, **columns)


def read_corpus(read: Callable[[str], bytes], state: State) -> Corpus:
    """In memory."""
    usual = Details("", [], text_columns=state.setup.text if state.setup else [])
    with request_for(read, state) as request, open_corpus(replace(request, n_jobs=1), usual) as corpus:
        chunks, batches = ([*corpus.workers.fetch(copy, parts)] for parts in (corpus.chunks, corpus.batches))
        return replace(corpus, workers=Workers(), chunks=chunks, batches=batches)


def preview(read: Callable[[str], bytes], state: State, reading: Reading) -> dict[str, Any]:
    """The first rows of the first file, and the columns that look like the texts, dates, scores and segments."""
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
        "guesses": guess_columns(chunk),
        "messages": [message for message, _ in messages],
    }
