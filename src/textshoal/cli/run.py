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
from textshoal.discovery.settings import DEFAULTS, Settings, codes_in, warn_of_unused
from textshoal.errors import TextshoalError
from textshoal.findings.findings import Findings
from textshoal.outputs.report.writing import write_report
from textshoal.outputs.results import Results
from textshoal.outputs.tables import WRITERS
from textshoal.runtime.files import refuse_open_files, staged
from textshoal.runtime.progress import log, note
from textshoal.runtime.threads import thread_count, thread_map
from textshoal.study.analysing import analyse_corpus, with_what_scores_taught
from textshoal.study.assisted import assisted_fit, assisted_update
from textshoal.study.cautions import warn_of_estimates
from textshoal.study.coded_samples import column_labels, labels_in
from textshoal.study.corpus import Corpus, open_corpus
from textshoal.study.given_labels import Given
from textshoal.study.layout import remembered
from textshoal.study.model import Details
from textshoal.study.model_file.reading import read_study
from textshoal.study.model_file.writing import write_study
from textshoal.study.requests import Request
from textshoal.study.study import Study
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
from textshoal.themes import edits
from textshoal.themes.codeframe_reading.reading import read_codeframe


@dataclass(frozen=True)
class Finished:
    study: Study
    paths: list[Path]
    findings: Findings | None = None


@dataclass(frozen=True)
class _Job:
    """A job is what one of the commands does with its files, once they are open."""

    work: Callable[[Corpus], Study]
    usual: Details  # the columns that the model remembers
    other_inputs: list[Path]
    draws: bool
    saves: bool = True
    is_first_fit: bool = False


def cluster_files(request: Request, parameters: dict[str, Any]) -> Finished:
    """Find the themes. `parameters` are those of `TextClusterer`, but each stop word may be a list, or a file."""
    stop_words = [word for entry in parameters["stop_words"] for word in _stop_words(entry)]
    parameters = DEFAULTS | parameters | request.parameters
    parameters |= {"stop_words": stop_words or None, "n_jobs": request.n_jobs, "reject_weak": request.reject_weak}
    table = read_codeframe(parameters["codeframe"]) if parameters["codeframe"] else []
    embedder = choose_embedder(
        parameters["embed"], parameters["embed_model"], request.n_jobs, parameters["embed_backend"]
    )
    settings = Settings.of(parameters, labelled=request.has_labels or bool(table), embedded=embedder is not None)
    warn_of_unused(parameters, settings.method)

    def work(corpus: Corpus) -> Study:
        labels = _labels(request, corpus), labels_in(request.model_coded, corpus, "--model-coded")
        return assisted_fit(corpus.rows, parameters, settings, embedder, table, *labels, tones=request.sentiment)

    inputs = [Path(parameters["codeframe"])] if table else []
    request = replace(request, missing=codes_in(parameters["missing"]))
    return _run(request, _Job(work, Details(settings.method.name, []), inputs, bool(settings.draw), is_first_fit=True))


def assign_files(request: Request, model_path: Path) -> Finished:
    study = _opened(request, model_path)

    def work(corpus: Corpus) -> Study:
        assigned = study.on(corpus.rows)
        warn_of_estimates(assigned)
        return assigned

    request = replace(request, missing=codes_in(study.parameters["missing"]))
    return _run(request, _Job(work, study.model.details, [model_path], bool(study.settings.draw), saves=False))


def update_files(request: Request, model_path: Path, min_size: int | None) -> Finished:
    study = _opened(request, model_path)
    for_this_run = study.with_parameters({**study.parameters, "min_size": min_size or study.parameters["min_size"]})

    def work(corpus: Corpus) -> Study:
        labels = _labels(request, corpus), labels_in(request.model_coded, corpus, "--model-coded")
        updated = assisted_update(for_this_run, corpus.rows, *labels, tones=corpus.layout.variables.sentiment)
        return updated.with_parameters(study.parameters)

    request = replace(request, missing=codes_in(study.parameters["missing"]))
    return _run(request, _Job(work, study.model.details, [model_path], bool(for_this_run.settings.draw)))


def _opened(request: Request, model_path: Path) -> Study:
    study = read_study(model_path)
    reject_weak = study.parameters["reject_weak"] or request.reject_weak
    study = study.with_parameters(
        {**study.parameters, **request.parameters, "n_jobs": request.n_jobs, "reject_weak": reject_weak}
    )
    if request.parameters.get("count_non_answers"):
        return study.edited(edits.count_non_answers)
    return study


def _labels(request: Request, corpus: Corpus) -> dict[int, Given] | None:
    if not request.has_labels:
        return None
    in_columns = column_labels(corpus, corpus.layout.labels, request.label_kind == "random")
    return in_columns | labels_in(request.coded, corpus, "--coded")


def _stop_words(entry: str) -> list[str]:
    if os.path.isfile(entry):
        with open_text(Path(entry), entry, None) as file:
            entry = file.read()
    elif entry.lower().endswith((".txt", ".csv")):
        raise TextshoalError(f"There is no file {entry}; give --stop-words a file, or words with commas between.")
    return entry.replace(",", " ").split()


def _run(request: Request, job: _Job) -> Finished:
    """Do the job, and put its results in the output folder all at once."""
    if request.format == "parquet":
        arrow()
    if request.label_kind == "random" and not request.has_labels:
        raise TextshoalError("--label-kind says how the labelled rows were chosen; give --labels too.")
    names = [*(f"{table}.{request.format}" for table in OUR_TABLES), REPORT_FILE]
    if job.saves:
        names.append(MODEL_FILE)
    if request.scheduler:
        names.append(ASSIGNMENTS)
    sample = request.output / f"{LABEL_SAMPLE}.{request.format}"

    with staged(request.output) as folder, open_corpus(request, job.usual) as corpus:
        inputs = [source.path for source in corpus.sources] + job.other_inputs
        inputs += [Path(name) for name in [*request.coded, *request.model_coded] if os.path.exists(name)]
        refuse_to_overwrite(inputs, [request.output / name for name in names if job.draws or name != sample.name])
        if request.scheduler:
            refuse_to_replace(request.output / ASSIGNMENTS)
        if request.format != "xlsx":
            corpus.workers.check_can_write(folder.resolve())
        earlier = [path for path in request.output.iterdir() if is_our_result(path) and path.name != EARLIER]
        refuse_open_files(path for path in earlier if not holds_any(path, inputs))

        study = job.work(corpus)
        study = study.with_details(remembered(study.model.details, corpus.layout))
        results = Results(study, corpus, analyse_corpus(study, corpus), job.is_first_fit, request.escape)
        _write(folder, results, request, job)
        if job.draws and sample.exists():  # someone may have coded it
            move_aside([sample], request.output)
        paths = [request.output / name for name in names if (folder / name).exists()]
    move_aside([path for path in earlier if path not in paths and not holds_any(path, inputs)], request.output)
    return Finished(study, paths, results.analysed.findings)


def _write(folder: Path, results: Results, request: Request, job: _Job) -> None:
    study = results.study
    units, _ = study.parts
    boilerplate = describe_boilerplate(results.corpus.workers, units)
    if boilerplate:
        note(f"{boilerplate} --keep-boilerplate reads them too." if job.is_first_fit else boilerplate)
    log.debug("Writing the results")
    _ = study.clusters  # every writer needs these, so they are found before the writers start
    writers = [
        partial(write_report, folder / REPORT_FILE, results, boilerplate),
        partial(WRITERS[request.format], folder, results),
    ]
    if job.saves:
        writers.append(partial(_save, folder / MODEL_FILE, with_what_scores_taught(study, results.analysed)))
    thread_map(call, writers, len(writers) if thread_count(request.n_jobs) > 1 else 1)


def _save(path: Path, study: Study) -> None:
    with path.open("wb") as file:
        write_study(file, study)
