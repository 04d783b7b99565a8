"""The cluster, assign and update commands."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from pathlib import Path
from typing import Any

from textshoal.cli.output_folder import holds_any, move_aside, refuse_to_overwrite, refuse_to_replace
from textshoal.discovery.embedder import choose_embedder
from textshoal.discovery.messages import describe_boilerplate
from textshoal.discovery.settings import DEFAULTS, Settings, warn_of_unused
from textshoal.errors import TextshoalError
from textshoal.findings.findings import Findings
from textshoal.outputs.report.writing import report
from textshoal.outputs.tables import write_tables
from textshoal.runtime.files import staged
from textshoal.runtime.progress import log, note
from textshoal.runtime.threads import thread_count, thread_map
from textshoal.study import pipeline
from textshoal.study.analysing import analyse_corpus
from textshoal.study.coded_samples import with_coded_samples
from textshoal.study.corpus import Corpus, open_corpus
from textshoal.study.correcting import correct
from textshoal.study.model import Details, Model, Questions
from textshoal.study.model_file import read_model, write_model
from textshoal.study.requests import Request
from textshoal.tables.cells import name_key
from textshoal.tables.parquet import arrow
from textshoal.tables.sources import (
    ASSIGNMENTS,
    EARLIER,
    LABEL_SAMPLE,
    MODEL_FILE,
    OUR_TABLES,
    REPORT_FILE,
    is_our_result,
)
from textshoal.tables.streams import open_text
from textshoal.themes.definitions import read_codeframe


@dataclass(frozen=True)
class Finished:
    model: Model
    paths: list[Path]
    reject_weak: bool = False
    findings: Findings | None = None


def cluster_files(request: Request, parameters: dict[str, Any]) -> Finished:
    """`parameters` are those of `TextClusterer`, but each stop word may be a list with commas, or a file."""
    stop_words = [word for entry in parameters["stop_words"] for word in _stop_words(entry)]
    parameters = DEFAULTS | parameters | {"stop_words": stop_words or None}
    parameters |= {"n_jobs": request.n_jobs, "reject_weak": request.reject_weak, **request.parameters}
    codeframe = read_codeframe(parameters["codeframe"]) if parameters["codeframe"] else []
    embedder = choose_embedder(
        parameters["embed"], parameters["embed_model"], request.n_jobs, parameters["embed_backend"]
    )
    settings = Settings.of(parameters, labelled=request.has_labels or bool(codeframe), embedded=embedder is not None)
    warn_of_unused(parameters, settings.method)

    def fit(corpus: Corpus) -> pipeline.Coded:
        coded = pipeline.fit(corpus.workers, corpus.batches, settings, embedder, codeframe, request.has_labels)
        details = replace(coded.model.details, text_columns=corpus.layout.text)
        return replace(coded, model=replace(coded.model, details=details))

    return _run(request, parameters, settings, fit, None, Details(settings.method.name, []), save=True)


def apply_model(request: Request, model_path: Path, *, update: bool, min_size: int | None = None) -> Finished:
    model, parameters = read_model(model_path)
    parameters |= {"n_jobs": request.n_jobs, "reject_weak": parameters["reject_weak"] or request.reject_weak}
    parameters |= request.parameters
    settings = model.settings(parameters | {"min_size": min_size or parameters["min_size"]})
    work = correct if request.has_labels else pipeline.update if update else pipeline.assign

    def apply(corpus: Corpus) -> pipeline.Coded:
        return work(corpus.workers, corpus.batches, model, settings)

    return _run(request, parameters, settings, apply, model_path, model.details, save=update)


def _stop_words(entry: str) -> list[str]:
    if os.path.isfile(entry):
        with open_text(Path(entry), entry, None) as file:
            entry = file.read()
    elif entry.lower().endswith((".txt", ".csv")):
        raise TextshoalError(f"There is no file {entry}; give --stop-words a file, or words with commas between.")
    return entry.replace(",", " ").split()


def _run(
    request: Request,
    parameters: dict[str, Any],
    settings: Settings,
    work: Callable[[Corpus], pipeline.Coded],
    model_path: Path | None,
    usual: Details,
    *,
    save: bool,
) -> Finished:
    if request.format == "parquet":
        arrow()
    if request.label_kind == "random" and not request.has_labels:
        raise TextshoalError("--label-kind says how the labelled rows were chosen; give --labels too.")
    names = (
        [f"{table}.{request.format}" for table in OUR_TABLES]
        + [REPORT_FILE]
        + [MODEL_FILE] * save
        + [ASSIGNMENTS] * bool(request.scheduler)
    )
    with staged(request.output) as folder, open_corpus(request, usual) as corpus:
        inputs = [source.path for source in corpus.sources] + ([model_path] if model_path else [])
        inputs += [Path(name) for name in (parameters["codeframe"], *request.coded) if name and os.path.exists(name)]
        sample = request.output / f"{LABEL_SAMPLE}.{request.format}"
        written = [request.output / name for name in names if settings.draw or name != sample.name]
        refuse_to_overwrite(inputs, written)
        if request.scheduler:
            refuse_to_replace(request.output / ASSIGNMENTS)
        if request.format != "xlsx":
            corpus.workers.check_can_write(folder.resolve())
        earlier = [path for path in request.output.iterdir() if is_our_result(path) and path.name != EARLIER]
        coded = work(with_coded_samples(corpus, request.coded) if request.coded else corpus)
        if boilerplate := describe_boilerplate(corpus.workers, coded.batches):
            note(boilerplate + " --keep-boilerplate reads them too." * (model_path is None))
        analysed = analyse_corpus(corpus, coded, request.weight_kind)
        coded = replace(coded, model=_remembering(coded.model, analysed.questions))
        log.debug("Writing the results")
        writers = [
            partial(report, folder / REPORT_FILE, corpus, coded, analysed, parameters, boilerplate),
            partial(write_tables, folder, corpus, coded, analysed, request, settings, suggest=model_path is None),
            *[partial(_save, folder / MODEL_FILE, coded.model, parameters)] * save,
        ]
        thread_map(call, writers, len(writers) if thread_count(request.n_jobs) > 1 else 1)
        if settings.draw and sample.exists():  # someone may have coded it
            move_aside([sample], request.output)
        paths = [request.output / name for name in names if (folder / name).exists()]
    move_aside([path for path in earlier if path not in paths and not holds_any(path, inputs)], request.output)
    return Finished(coded.model, paths, parameters["reject_weak"], analysed.findings)


def _remembering(model: Model, asked: Questions) -> Model:
    """A column that this file lacks is kept for the next."""
    usual = model.details.questions
    dates, scores = (asked if column else usual for column in (asked.date, asked.score))
    by = asked.by if {*map(name_key, asked.by)} - {*map(name_key, usual.by)} else usual.by
    questions = Questions(dates.date, dates.date_order, by, scores.score, scores.score_best, asked.sentiment)
    return replace(model, details=replace(model.details, questions=questions))


def _save(path: Path, model: Model, parameters: dict[str, Any]) -> None:
    with path.open("wb") as file:
        write_model(file, model, parameters)
