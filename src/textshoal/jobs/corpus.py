"""The user's files, opened as parts on some workers."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from textshoal.common.dask_workers import DaskWorkers, connect
from textshoal.common.progress import log
from textshoal.common.workers import Handle, Workers
from textshoal.errors import TextshoalError
from textshoal.jobs.requests import STANDARD_INPUT, Request
from textshoal.model.parts import Batch
from textshoal.scale.spool import SpoolWorkers
from textshoal.tables import dates, workbook
from textshoal.tables.cells import Chunk, as_strings, common_types, name_key
from textshoal.tables.columns import find_column, guess_text_column, texts_of, weights_of
from textshoal.tables.read import ReadOptions, Source, coalesced, find_sources, read_sources


@dataclass(frozen=True)
class Layout:
    """The columns that the request means, by their names in the files."""

    text: list[str]
    labels: str | None
    weight: str | None
    date: str | None
    by: str | None
    date_order: str = "dmy"


@dataclass(frozen=True)
class Corpus:
    workers: Workers
    sources: list[Source]
    layout: Layout
    n_rows: int
    columns: list[str]
    types: dict[str, Any]
    chunks: list[Handle]
    batches: list[Handle]


@contextmanager
def open_corpus(request: Request, usual_text: Sequence[str] = ()) -> Iterator[Corpus]:
    """Reads every row before anything is fitted. `usual_text` names the text columns to use if the files have them."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="textshoal-")))
        sources = sources_of(request.files, folder)
        options = ReadOptions(**request.reading, escape=request.escape, wanted=request.text or usual_text)
        log.debug("Reading")
        if request.scheduler:
            if STANDARD_INPUT in request.files:
                raise TextshoalError("Workers cannot read standard input; give --scheduler files that they can open.")
            workers: Workers = DaskWorkers(stack.enter_context(connect(request.scheduler)))
            paths = [replace(source, path=source.path.resolve()) for source in sources]
            chunks = workers.keep(_read_whole, [[source] for source in paths], options=options)
            layout = workers.call(_layout, chunks[0], request=request, source=sources[0].name, usual_text=usual_text)
            chunks = workers.keep(_with_text, chunks, [source.name for source in sources], layout=layout)
        else:
            workers, chunks, layout = _read_here(sources, options, request, usual_text, folder)
        yield _checked(workers, sources, layout, chunks, request)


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


def _read_here(
    sources: list[Source], options: ReadOptions, request: Request, usual_text: Sequence[str], folder: Path
) -> tuple[Workers, list[Handle], Layout]:
    found = read_sources(sources, options)
    source, first = next(found, (sources[0], None))
    if first is None:
        raise TextshoalError(f"{source.name} has no rows; give a file with a text on each row.")
    layout = _layout(first, request=request, source=source.name, usual_text=usual_text)
    everything = chain([(source, first)], found)
    chunks = coalesced(_with_text(chunk, source.name, layout=layout) for source, chunk in everything)
    start = list(islice(chunks, 2))
    if len(start) == 1:
        return Workers(request.n_jobs), [*start], layout
    workers = SpoolWorkers(folder, request.n_jobs)
    return workers, [workers.hold(chunk) for chunk in chain(start, chunks)], layout


def _read_whole(sources: list[Source], *, options: ReadOptions) -> Chunk:
    find_sources(sources[0])  # a worker may not see the files that the client sees
    return Chunk.joined([chunk for _, chunk in read_sources(sources, options)] or [Chunk({}, 0)])


def _layout(first: Chunk, *, request: Request, source: str, usual_text: Sequence[str]) -> Layout:
    named = {
        option: name and find_column(name, first.columns, source, f"--{option}")
        for option in ("labels", "weight", "date", "by")
        for name in [getattr(request, option)]
    }
    if first.n_rows == 0 and len(request.files) == 1 and not Path(request.files[0]).is_dir():
        raise TextshoalError(f"{source} has a header but no rows; if its one row is a text, give --header-row 0.")
    text = [find_column(name, first.columns, source, "--text") for name in request.text]
    missing = [name for name in usual_text if name_key(name) not in map(name_key, first.columns)]
    if not text and missing and len(usual_text) > 1:
        log.info("The model was fitted on the column %r too, which %s does not have.", missing[0][:80], source)
    if not text and not missing:
        text = [find_column(name, first.columns, source, "--text") for name in usual_text]
    if not text:
        text = [guess_text_column(first, source, named.values())]
        if len(first.columns) > 1:
            log.info("The texts are taken from the column %r; --text chooses another.", text[0][:80])
    return Layout(text, named["labels"], named["weight"], named["date"], named["by"])


def _with_text(chunk: Chunk, source: str, *, layout: Layout) -> Chunk:
    for name in layout.text if chunk.n_rows else ():
        spelt = find_column(name, chunk.columns, source, "--text")
        chunk.columns = {name if key == spelt else key: cells for key, cells in chunk.columns.items()}
    return chunk


def _checked(workers: Workers, sources: list[Source], layout: Layout, chunks: list[Handle], request: Request) -> Corpus:
    facts = workers.fetch(_facts, chunks, date=layout.date, for_workbook=request.format == "xlsx")
    columns, types, counts, longest, evidence = zip(*facts, strict=True)
    if request.format == "xlsx":
        workbook.check_fits_workbook(sum(counts), max(longest))
    if layout.date:
        layout = replace(layout, date_order=dates.settle_order(evidence, layout.date, request.date_order))
    names = list(dict.fromkeys(chain.from_iterable(columns)))
    return Corpus(
        workers,
        sources,
        layout,
        sum(counts),
        names,
        common_types(types),
        chunks,
        workers.keep(_batch, chunks, layout=layout),
    )


def _facts(
    chunk: Chunk, *, date: str | None, for_workbook: bool
) -> tuple[list[str], dict[str, Any], int, int, dict[str, str]]:
    longest = workbook.longest_cell(chunk) if for_workbook else 0
    return (
        list(chunk.columns),
        chunk.types,
        chunk.n_rows,
        longest,
        dates.order_evidence(chunk.column(date)) if date else {},
    )


def _batch(chunk: Chunk, *, layout: Layout) -> Batch:
    labels = as_strings(chunk.column(layout.labels)) if layout.labels else None
    return Batch(texts_of(chunk, layout.text), labels, weights_of(chunk, layout.weight) if layout.weight else None)
