"""The user's files, opened as parts on some workers."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from copy import copy
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain, groupby, islice
from operator import add
from pathlib import Path
from typing import Any

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.errors import TextshoalError
from textshoal.findings.variables import Variables
from textshoal.runtime.ahead import Step
from textshoal.runtime.arrays import Array
from textshoal.runtime.dask_cluster import DaskWorkers, connect
from textshoal.runtime.disk import DiskWorkers
from textshoal.runtime.processes import spare_processes
from textshoal.runtime.progress import log, note, warn
from textshoal.runtime.scratch import scratch_folder
from textshoal.runtime.threads import thread_count
from textshoal.runtime.workers import Handle, Workers
from textshoal.study.identities import NO_ID, Identities
from textshoal.study.layout import SOURCE_FILE, Layout, layout_of, settled
from textshoal.study.model import Details
from textshoal.study.requests import STANDARD_INPUT, Request
from textshoal.study.rows import Rows
from textshoal.tables import dates, ratings, workbook
from textshoal.tables.cells import Chunk, common_types, name_key
from textshoal.tables.columns import fields_of, find_column, guess_text_column, texts_of, weights_of
from textshoal.tables.read import ReadOptions, coalesced, read_sources
from textshoal.tables.sources import Source, find_sources

ROWS_FOR_PROCESSES = 5000  # in a part; smaller ones are done before another process has started


@dataclass(frozen=True)
class Corpus:
    """A corpus holds every column of the files in chunks, and their texts and weights as rows."""

    workers: Workers
    sources: list[Source]
    layout: Layout
    n_rows: int
    columns: list[str]
    types: dict[str, Any]
    chunks: list[Handle]
    rows: Rows
    titles: dict[str, str]  # the wording of each column's question, where the file gives one

    @property
    def title(self) -> str:
        """Return what the texts answer: their question's wording, or else the name of their column."""
        return ", ".join(self.titles.get(name, name) for name in self.layout.text)

    def of_question(self, question: str) -> "Corpus":
        """Return the same corpus with another of its questions for the texts."""
        layout = replace(self.layout, text=[question])
        if layout.text == self.layout.text:
            return self
        chunks = self.workers.keep(_with_texts, self.chunks, layout=layout, is_given=True)
        rows = _rows(self.workers, chunks, layout)
        rows.keeps_scores = self.rows.keeps_scores
        return replace(self, layout=layout, chunks=chunks, rows=rows)


@contextmanager
def open_corpus(request: Request, usual: Details, likely_steps: Sequence[Step] = ()) -> Iterator[Corpus]:
    """Read every row before anything is fitted. `usual` names the columns to use if the files have them.

    `likely_steps` are those that each batch is expected to go through, which can start while the files are read.
    """
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder())
        sources = request.sources or sources_of(request.files, folder)
        options = ReadOptions(
            **request.reading,
            escape=request.escape,
            keep_formats=request.format == "xlsx",
            wanted=request.text or request.questions or usual.questions or usual.text_columns,
        )
        log.debug("Reading")
        if request.scheduler:
            if STANDARD_INPUT in request.files:
                raise TextshoalError("Workers cannot read standard input; give --scheduler files that they can open.")
            workers: Workers = DaskWorkers(stack.enter_context(connect(request.scheduler)))
            paths = [replace(source, path=source.path.resolve()) for source in sources]
            chunks = workers.keep(_read_whole, [[source] for source in paths], options=options)
            layout = workers.call(layout_of, chunks[0], request=request, sources=sources, usual=usual)
            chunks = workers.keep(_with_texts, chunks, layout=layout, is_given=bool(request.text))
        else:
            # After an error the files are closed first, since Windows removes no open file.
            found = stack.enter_context(closing(read_sources(sources, options)))
            layout, parts = _in_parts((chunk for _, chunk in found), sources, request, usual)
            steps = [partial(_batch, weight=layout.weight), *likely_steps]
            workers, chunks = _held(parts, steps, request.n_jobs, folder, stack)
        yield _checked(workers, sources, layout, chunks, request)


def corpus_of(chunk: Chunk, name: str, request: Request, usual: Details) -> Corpus:
    """Make a corpus of a table that is already in memory."""
    sources = [Source(Path(os.devnull), name)]
    chunk = replace(chunk, sources=[name] * chunk.n_rows, numbers=range(1, chunk.n_rows + 1))
    layout = layout_of(chunk, request=request, sources=sources, usual=usual)
    chunks = [_with_texts(chunk, layout=layout, is_given=bool(request.text))]
    return _checked(Workers(request.n_jobs), sources, layout, chunks, request)


def in_memory(corpus: Corpus, n_jobs: int | None) -> Corpus:
    """Return a corpus as a single part in memory, which outlives its files and remembers its scores."""
    chunk = Chunk.joined(list(corpus.workers.fetch(copy, corpus.chunks)))
    workers, batch = Workers(n_jobs), _batch(chunk, weight=corpus.layout.weight)
    rows = Rows(workers, [batch], corpus.rows.identities, keeps_scores=True)
    return replace(corpus, workers=workers, chunks=[chunk], rows=rows)


def sources_of(files: Sequence[str], folder: Path) -> list[Source]:
    """Standard input and pipes are copied into `folder`, because a file is read more than once."""
    if not files:
        raise TextshoalError('No file was given; name one, or "-" for standard input.')
    sources = []
    for number, name in enumerate(files):
        path = Path(name)
        if name != STANDARD_INPUT and not (path.is_fifo() or path.is_char_device()):
            sources += find_sources(Source(path, name))
            continue
        with ExitStack() as stack:
            stream = sys.stdin.buffer if name == STANDARD_INPUT else stack.enter_context(path.open("rb"))
            shutil.copyfileobj(stream, stack.enter_context((folder / f"input{number}").open("wb")))
        sources.append(Source(folder / f"input{number}", name))
    return sources


def _in_parts(
    found: Iterator[Chunk], sources: list[Source], request: Request, usual: Details
) -> tuple[Layout, Iterator[Chunk]]:
    """Settle the layout by the first rows, and return it with at least one part. The rest are read when asked for."""
    first = next(found, None)
    if first is None:
        raise TextshoalError(f"{sources[0].name} has no rows; give a file with a text on each row.")
    layout = layout_of(first, request=request, sources=sources, usual=usual)
    parts = coalesced(_all_with_texts(chain([first], found), layout, bool(request.text)))
    return layout, chain([next(parts, first)], parts)


def _held(
    parts: Iterator[Chunk], likely_steps: Sequence[Step], n_jobs: int | None, folder: Path, stack: ExitStack
) -> tuple[Workers, list[Handle]]:
    """Keep a single part in memory, and put more than one in the folder."""
    start = list(islice(parts, 2))
    if len(start) == 1:
        return Workers(n_jobs), [*start]
    processes = None
    if thread_count(n_jobs) > 1 and start[0].n_rows >= ROWS_FOR_PROCESSES:
        processes = stack.enter_context(spare_processes(n_jobs, "textshoal.discovery.messages"))
    workers = DiskWorkers(folder, n_jobs, processes)
    return workers, workers.hold(map(Chunk.packed, chain(start, parts)), likely_steps)


def _read_whole(sources: list[Source], *, options: ReadOptions) -> Chunk:
    find_sources(sources[0])  # a worker may not see the files that the client sees
    return Chunk.joined([chunk for _, chunk in read_sources(sources, options)] or [Chunk({}, 0)])


def _all_with_texts(chunks: Iterator[Chunk], layout: Layout, is_given: bool) -> Iterator[Chunk]:
    """A file's first rows settle its text columns."""
    for _, own in groupby((chunk for chunk in chunks if chunk.n_rows), key=lambda chunk: chunk.sources[0]):
        first = next(own)
        paths = _text_paths(first, layout, is_given)
        yield from (replace(chunk, texts=texts_of(chunk, paths, layout.missing)) for chunk in chain([first], own))


def _with_texts(chunk: Chunk, *, layout: Layout, is_given: bool) -> Chunk:
    return next(_all_with_texts(iter([chunk]), layout, is_given), chunk)


def _text_paths(chunk: Chunk, layout: Layout, is_given: bool) -> list[tuple[str, ...]]:
    """Return the text columns that this file has. If it has none, and the user named none, its own is guessed."""
    fields, source = fields_of(chunk), chunk.sources[0]
    present = {name_key(name) for name in fields}
    names = [name for name in layout.text if name_key(name) in present]
    if not names and layout.questions:  # a question may have been asked in only some waves
        return [(layout.text[0],)]
    if not names and is_given:
        names = layout.text
    elif not names:
        names = [guess_text_column(chunk, source, layout.others)]
        note(f"The texts of {source} are taken from its column {names[0][:80]!r}; --text chooses another.")
    return [fields[find_column(name, fields, source, "--text")] for name in names]


@dataclass(frozen=True)
class _Facts:
    """What must be known of every part before anything is fitted."""

    columns: list[str]
    types: dict[str, Any]
    n_rows: int
    longest_cell: int
    dates: Counter[str]
    scores: Counter[str]
    titles: dict[str, str]


def _checked(workers: Workers, sources: list[Source], layout: Layout, chunks: list[Handle], request: Request) -> Corpus:
    if layout.id and len(sources) > 1 and not request.sources:  # those have settled their own repeats
        chunks = _without_repeats(workers, chunks, layout)
    for_workbook = request.format == "xlsx"
    facts = list(workers.fetch(_facts, chunks, variables=layout.variables, for_workbook=for_workbook))
    n_rows = sum(part.n_rows for part in facts)
    if for_workbook:
        workbook.check_fits_workbook(n_rows, max(part.longest_cell for part in facts))
    layout = settled(
        layout, request, reduce(add, (one.dates for one in facts)), reduce(add, (one.scores for one in facts))
    )
    names = list(dict.fromkeys(name for part in facts for name in part.columns))
    for name in (
        [] if layout.questions else layout.text
    ):  # each file may lack some, but a name that all of them lack is mistyped
        if not any(name_key(name).startswith(f"{name_key(column)}.") for column in names):
            find_column(name, names, "The input", "--text")
    rows = _rows(workers, chunks, layout)
    if rows.identities:
        _warn_of_shared_ids(rows.identities, layout)
    return Corpus(
        workers=workers,
        sources=sources,
        layout=layout,
        n_rows=n_rows,
        columns=names,
        types=common_types([part.types for part in facts]),
        chunks=chunks,
        rows=rows,
        titles={name: title for part in reversed(facts) for name, title in part.titles.items()},
    )


def _facts(chunk: Chunk, *, variables: Variables, for_workbook: bool) -> _Facts:
    return _Facts(
        columns=list(chunk.columns),
        types=chunk.types,
        n_rows=chunk.n_rows,
        longest_cell=workbook.longest_cell(chunk) if for_workbook else 0,
        dates=dates.count_dates(chunk.column(variables.date) if variables.date else []),
        scores=ratings.count_scores(chunk.column(variables.score) if variables.score else []),
        titles=chunk.titles,
    )


def _rows(workers: Workers, chunks: list[Handle], layout: Layout) -> Rows:
    identities = None
    if layout.id:
        identities = reduce(add, workers.fetch(Identities.of, chunks, column=layout.id, wave=layout.variables.wave))
    return Rows(workers, workers.keep(_batch, chunks, weight=layout.weight), identities)


def _batch(chunk: Chunk, *, weight: str | None) -> Batch:
    return Batch(chunk.texts, weights=weights_of(chunk, weight) if weight else None)


def _without_repeats(workers: Workers, chunks: list[Handle], layout: Layout) -> list[Handle]:
    """Leave out the rows whose ids an earlier file has."""
    if layout.variables.wave == SOURCE_FILE:
        return chunks
    rows = _rows(workers, chunks, layout)
    assert rows.identities is not None
    files = np.concatenate(list(workers.fetch(_files, chunks)))
    is_kept = np.ones(len(rows), bool)
    for name in dict.fromkeys(files.tolist()):
        own = np.flatnonzero(files == name)
        earlier = rows.identities[np.flatnonzero(is_kept[: own[0]])]
        is_kept[own] = ~rows.identities[own].among(earlier, rows.are_blank[own])
    if is_kept.all():
        return chunks
    note(f"Rows whose ids are in an earlier file, and which are left out: {np.count_nonzero(~is_kept):,}.")
    return workers.keep(Chunk.take, chunks, rows.by_part(is_kept))


def _files(chunk: Chunk) -> Array:
    return np.array(chunk.sources, object)


def _warn_of_shared_ids(identities: Identities, layout: Layout) -> None:
    ids = identities.ids[identities.ids != NO_ID]
    n_repeats = len(ids) - len(np.unique(ids))
    if n_repeats and layout.variables.wave != SOURCE_FILE:
        warn(f"{n_repeats:,} rows have the same {layout.id!r} as another row, and each of them is counted.")
