"""A project's files, read as the command reads them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from textshoal.app.table import Table
from textshoal.runtime.scratch import scratch_folder
from textshoal.study.corpus import in_memory, open_corpus
from textshoal.study.model import Details
from textshoal.study.project_state import Reading, Setup, State, Upload
from textshoal.study.requests import Request
from textshoal.tables.sources import Source
from textshoal.themes.codeframe_reading.reading import read_codeframe
from textshoal.themes.definitions import Definition

Files = Callable[[str], bytes]  # gives a stored file by its key

_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,8}(?:\.gz)?\Z")
_SAME_NAMES = "questions same_themes labels label_kind id wave missing weight weight_kind date date_order by score"


@contextmanager
def on_disk(files: Files, uploads: Sequence[Upload], usual: Reading) -> Iterator[list[Source]]:
    """Put the files in a temporary folder. Of a name that the user gave, only a plain suffix reaches the disk."""
    with scratch_folder() as folder:
        sources = []
        for number, upload in enumerate(uploads):
            path = Path(folder, f"{number}{''.join(_SUFFIX.findall(upload.name))}")
            path.write_bytes(files(upload.key))
            reading = asdict(upload.reading or usual)
            sources.append(Source(path, upload.name, reading=reading, matches=upload.matches, skipped=upload.skipped))
        yield sources


def request_of(setup: Setup, sources: Sequence[Source] = ()) -> Request:
    options: dict[str, Any] = {name: getattr(setup, name) for name in _SAME_NAMES.split()}
    return Request(
        files=[],
        sources=list(sources),
        output=Path(),
        # A file that an earlier release added may name its text otherwise, so the project's is only preferred.
        text=setup.text if len(sources) == 1 else [],
        score_best=setup.score_best if setup.score else None,
        sentiment=setup.sentiment,
        n_jobs=1,  # the server starts no processes to read with
        **options,
    )


def read_tables(files: Files, state: State, *, for_workbook: bool = False) -> list[Table]:
    """Read all of a project's files, as a table for each question. For a workbook, cells keep their number formats."""
    setup = state.setup or Setup()
    with on_disk(files, state.files, setup.reading) as sources:
        request = replace(request_of(setup, sources), format="xlsx" if for_workbook else "csv")
        with open_corpus(request, Details("", [], text_columns=setup.text)) as opened:
            corpus = in_memory(opened, n_jobs=None)
    return [Table(corpus.of_question(name)) for name in corpus.layout.questions] or [Table(corpus)]


def read_uploaded_codeframe(files: Files, upload: Upload) -> list[Definition]:
    with on_disk(files, [upload], Reading()) as (source,):
        return read_codeframe(source.path, upload.name, may_repeat=True)
