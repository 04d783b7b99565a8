"""The user's files, opened as parts on some workers."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.errors import TextshoalError
from textshoal.runtime.dask_cluster import DaskWorkers, connect
from textshoal.runtime.disk import DiskWorkers
from textshoal.runtime.processes import Processes
from textshoal.runtime.progress import log, note, warn
from textshoal.runtime.threads import thread_count
from textshoal.runtime.workers import Handle, Workers
from textshoal.study.model import Details, Questions
from textshoal.study.requests import STANDARD_INPUT, Request
from textshoal.tables import dates, ratings, workbook
from textshoal.tables.cells import Chunk, as_strings, common_types, name_key
from textshoal.tables.columns import fields_of, find_column, guess_text_column, texts_of, weights_of
from textshoal.tables.read import ReadOptions, coalesced, read_sources
from textshoal.tables.sources import Source, find_sources

SOURCE_FILE = "source_file"
ROWS_FOR_PROCESSES = 5000  # in a part; smaller ones are done before another process has started


@dataclass(frozen=True)
class Layout:
    """The columns that the request means, by their names in the files."""

    text: list[str]
    labels: str | None
    weight: str | None
    questions: Questions

    @property
    def others(self) -> list[str | None]:
        """The columns that are not the text."""
        return [self.labels, self.weight, self.questions.date, self.questions.score, *self.questions.by]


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
def open_corpus(request: Request, usual: Details) -> Iterator[Corpus]:
    """Reads every row before anything is fitted. `usual` names the columns to use if the files have them."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="textshoal-")))
        sources = [
            replace(one, name=request.names.get(one.name, one.name)) for one in sources_of(request.files, folder)
        ]
        keeping: dict[str, Any] = {"escape": request.escape, "keep_formats": request.format == "xlsx"}
        options = ReadOptions(**request.reading, **keeping, wanted=request.text or usual.text_columns)
        log.debug("Reading")
        if request.scheduler:
            if STANDARD_INPUT in request.files:
                raise TextshoalError("Workers cannot read standard input; give --scheduler files that they can open.")
            workers: Workers = DaskWorkers(stack.enter_context(connect(request.scheduler)))
            paths = [replace(source, path=source.path.resolve()) for source in sources]
            chunks = workers.keep(_read_whole, [[source] for source in paths], options=options)
            layout = workers.call(_layout, chunks[0], request=request, sources=sources, usual=usual)
            chunks = workers.keep(_with_texts, chunks, layout=layout, is_given=bool(request.text))
        else:
            workers, chunks, layout = _read_here(sources, options, request, usual, folder, stack)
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
    sources: list[Source], options: ReadOptions, request: Request, usual: Details, folder: Path, stack: ExitStack
) -> tuple[Workers, list[Handle], Layout]:
    found = read_sources(sources, options)
    _, first = next(found, (None, None))
    if first is None:
        raise TextshoalError(f"{sources[0].name} has no rows; give a file with a text on each row.")
    layout = _layout(first, request=request, sources=sources, usual=usual)
    chunks = coalesced(_all_with_texts(chain([first], (chunk for _, chunk in found)), layout, bool(request.text)))
    start = list(islice(chunks, 2)) or [first]
    if len(start) == 1:
        return Workers(request.n_jobs), [*start], layout
    processes, spare_cores = None, thread_count(request.n_jobs) - 1
    if spare_cores and start[0].n_rows >= ROWS_FOR_PROCESSES:
        processes = stack.enter_context(closing(Processes(spare_cores, "textshoal.cli.run")))
    workers = DiskWorkers(folder, request.n_jobs, processes)
    return workers, [workers.hold(chunk) for chunk in chain(start, chunks)], layout


def _read_whole(sources: list[Source], *, options: ReadOptions) -> Chunk:
    find_sources(sources[0])  # a worker may not see the files that the client sees
    return Chunk.joined([chunk for _, chunk in read_sources(sources, options)] or [Chunk({}, 0)])


def _layout(first: Chunk, *, request: Request, sources: list[Source], usual: Details) -> Layout:
    source, fields = sources[0].name, fields_of(first)
    labels, weight = (
        name and find_column(name, first.columns, source, option)
        for name, option in ((request.labels, "--labels"), (request.weight, "--weight"))
    )
    layout = Layout([], labels, weight, _questions(request, usual.questions, [*first.columns], sources))
    usual_text = usual.text_columns
    if first.n_rows == 0 and len(request.files) == 1 and not Path(request.files[0]).is_dir():
        raise TextshoalError(f"{source} has a header but no rows; if its one row is a text, give --header-row 0.")
    present = {name_key(name) for name in fields}
    text = [
        name if len(sources) > 1 and name_key(name) not in present else find_column(name, fields, source, "--text")
        for name in request.text
    ]
    if not text:
        text = [find_column(name, fields, source, "--text") for name in usual_text if name_key(name) in present]
        if text and (missing := [name for name in usual_text if name_key(name) not in present]):
            note(f"The model was fitted on the column {missing[0][:80]!r} too, which {source} does not have.")
    if not text:
        text = [guess_text_column(first, source, layout.others)]
        if len(first.columns) > 1:
            note(f"The texts are taken from the column {text[0][:80]!r}; --text chooses another.")
    return replace(layout, text=text)


def _questions(request: Request, usual: Questions, columns: list[str], sources: list[Source]) -> Questions:
    """What the request asks, or else what the model remembers."""
    source, present = sources[0].name, {*map(name_key, columns), SOURCE_FILE}

    def found(given: Sequence[str | None], remembered: Sequence[str | None], option: str) -> list[str]:
        names, choices = (
            [*filter(None, given)],
            columns + [SOURCE_FILE] * (option == "--by" and SOURCE_FILE not in columns),
        )
        for name in () if names else filter(None, remembered):
            if name_key(name) in present and (name != SOURCE_FILE or len(sources) > 1 or name in columns):
                names.append(name)
            else:
                note(f"The model's {option} column {name[:80]!r} is not in {source}, and is skipped.")
        return [
            *dict.fromkeys(
                find_column(name, choices if name == SOURCE_FILE else columns, source, option) for name in names
            )
        ]

    date, score = found([request.date], [usual.date], "--date"), found([request.score], [usual.score], "--score")
    if request.score_best and not (score or usual.score):
        raise TextshoalError("--score-best says which end of a scale is good; give --score too.")
    is_same_scale = name_key(request.score or usual.score) == name_key(usual.score)
    best = request.score_best or (usual.score_best if is_same_scale else "high")
    by, sentiment = found(request.by, usual.by, "--by"), request.sentiment or usual.sentiment
    return Questions(next(iter(date), None), usual.date_order, by, next(iter(score), None), best, sentiment)


def _all_with_texts(chunks: Iterator[Chunk], layout: Layout, is_given: bool) -> Iterator[Chunk]:
    """A file's first rows settle its text columns."""
    for _, own in groupby((chunk for chunk in chunks if chunk.n_rows), key=lambda chunk: chunk.sources[0]):
        paths = _text_paths(first := next(own), layout, is_given)
        yield from (replace(chunk, texts=texts_of(chunk, paths)) for chunk in chain([first], own))


def _with_texts(chunk: Chunk, *, layout: Layout, is_given: bool) -> Chunk:
    return next(_all_with_texts(iter([chunk]), layout, is_given), chunk)


def _text_paths(chunk: Chunk, layout: Layout, is_given: bool) -> list[tuple[str, ...]]:
    """Those of the text columns that this file has. If it has none, and the user named none, its own is guessed."""
    fields, source = fields_of(chunk), chunk.sources[0]
    present = {name_key(name) for name in fields}
    names = [name for name in layout.text if name_key(name) in present] or layout.text * is_given
    if not names:
        names = [guess_text_column(chunk, source, layout.others)]
        note(f"The texts of {source} are taken from its column {names[0][:80]!r}; --text chooses another.")
    return [fields[find_column(name, fields, source, "--text")] for name in names]


def _checked(workers: Workers, sources: list[Source], layout: Layout, chunks: list[Handle], request: Request) -> Corpus:
    facts = workers.fetch(_facts, chunks, questions=layout.questions, for_workbook=request.format == "xlsx")
    columns, types, counts, longest, orders, scales = zip(*facts, strict=True)
    if request.format == "xlsx":
        workbook.check_fits_workbook(sum(counts), max(longest))
    layout = replace(layout, questions=_settled(layout.questions, request, orders, scales))
    names = list(dict.fromkeys(chain.from_iterable(columns)))
    for name in layout.text:  # each file may lack some, but a name that all of them lack is mistyped
        if not any(name_key(name).startswith(f"{name_key(column)}.") for column in names):
            find_column(name, names, "The input", "--text")
    return Corpus(
        workers,
        sources,
        layout,
        sum(counts),
        names,
        common_types(types),
        chunks,
        workers.keep(_batch, chunks, layout=layout, is_random=request.label_kind == "random"),
    )


def _settled(questions: Questions, request: Request, orders: Sequence[Any], scales: Sequence[Any]) -> Questions:
    """A column that only the model asks for is skipped if it cannot be read."""
    if questions.date:
        is_open = not any(order in part for part in orders for order in ("dmy", "mdy"))
        given = request.date_order or (questions.date_order if is_open else None)
        try:
            order = dates.settle_order(orders, questions.date, given)
            is_known = given or not is_open
            questions = replace(questions, date_order=order if is_known else None)
        except TextshoalError as error:
            _skip(error, request.date)
            questions = replace(questions, date=None)
    if questions.score:
        try:
            ratings.check_scale(scales, questions.score)
        except TextshoalError as error:
            _skip(error, request.score)
            questions = replace(questions, score=None)
    return questions


def _skip(error: TextshoalError, given: str | None) -> None:
    if given:
        raise error
    warn(f"{error} It is skipped.")


def _facts(chunk: Chunk, *, questions: Questions, for_workbook: bool) -> tuple[Any, ...]:
    longest = workbook.longest_cell(chunk) if for_workbook else 0
    order = dates.order_evidence(chunk.column(questions.date)) if questions.date else {}
    scale = ratings.scale_evidence(chunk.column(questions.score) if questions.score else [])
    return list(chunk.columns), chunk.types, chunk.n_rows, longest, order, scale


def _batch(chunk: Chunk, *, layout: Layout, is_random: bool) -> Batch:
    labels = as_strings(chunk.column(layout.labels)) if layout.labels else None
    weights = weights_of(chunk, layout.weight) if layout.weight else None
    return Batch(chunk.texts, labels, weights, is_random=np.ones(chunk.n_rows, bool) if is_random else None)
