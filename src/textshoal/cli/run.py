"""The cluster, assign and update commands."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from textshoal.discovery.embedder import choose_embedder
from textshoal.discovery.settings import DEFAULTS, Settings, codes_in, warn_of_unused
from textshoal.errors import TextshoalError
from textshoal.findings.findings import Findings
from textshoal.outputs.folder import check_folder, check_writers, deliver
from textshoal.outputs.results import Delivery
from textshoal.runtime.ahead import Step
from textshoal.study.coded_samples import questions_in
from textshoal.study.corpus import open_corpus
from textshoal.study.model import Details
from textshoal.study.model_file.survey import read_studies
from textshoal.study.requests import Request
from textshoal.study.rows import steps_of_a_fit, steps_of_assigning
from textshoal.study.runs import Question, assign_all, fit_all, update_all
from textshoal.study.studies import Studies
from textshoal.tables.streams import open_text
from textshoal.themes import edits
from textshoal.themes.codeframe_reading.reading import read_codeframe


@dataclass(frozen=True)
class Finished:
    studies: Studies
    paths: list[Path]
    findings: list[Findings] = field(default_factory=list)  # of each study


@dataclass(frozen=True)
class _Job:
    """A job is what one of the commands does with its files, once they are open."""

    work: Callable[[list[Question]], Studies]
    usual: Details  # the columns that the model remembers
    parameters: dict[str, Any]
    other_inputs: list[Path]
    saves: bool = True
    is_first_fit: bool = False
    likely_steps: Sequence[Step] = ()  # that each part of the files will go through


def cluster_files(request: Request, parameters: dict[str, Any]) -> Finished:
    """Find the themes. `parameters` are those of `TextClusterer`, but each stop word may be a list, or a file."""
    stop_words = [word for entry in parameters["stop_words"] for word in _stop_words(entry)]
    parameters = DEFAULTS | parameters | request.parameters
    parameters |= {"stop_words": stop_words or None, "n_jobs": request.n_jobs, "reject_weak": request.reject_weak}
    table = read_codeframe(parameters["codeframe"]) if parameters["codeframe"] else []
    embedder = choose_embedder(parameters["embed"], parameters["embed_model"], None, parameters["embed_backend"])
    settings = Settings.of(parameters, labelled=request.has_labels or bool(table), embedded=embedder is not None)
    warn_of_unused(parameters, settings.method)

    def work(questions: list[Question]) -> Studies:
        return fit_all(questions, parameters, table, request.same_themes)

    inputs = [Path(parameters["codeframe"])] if table else []
    job = _Job(work, Details(settings.method.name, []), parameters, inputs)
    return _run(request, replace(job, is_first_fit=True, likely_steps=steps_of_a_fit(settings)))


def assign_files(request: Request, model_path: Path) -> Finished:
    model = _opened(request, model_path)
    first = model.studies[0]
    job = _Job(lambda questions: assign_all(model, questions), first.model.details, {**first.parameters}, [model_path])
    steps = steps_of_assigning(first.model.classifier, first.model.multi)
    return _run(request, replace(job, saves=False, likely_steps=steps))


def update_files(request: Request, model_path: Path, min_size: int | None) -> Finished:
    model = _opened(request, model_path)
    first = model.studies[0]

    def work(questions: list[Question]) -> Studies:
        updated = update_all(_with_parameters(model, {"min_size": min_size or first.parameters["min_size"]}), questions)
        return _with_parameters(updated, {"min_size": first.parameters["min_size"]})

    return _run(request, _Job(work, first.model.details, {**first.parameters}, [model_path]))


def _opened(request: Request, model_path: Path) -> Studies:
    model = read_studies(model_path)
    reject_weak = model.studies[0].parameters["reject_weak"] or request.reject_weak
    model = _with_parameters(model, {**request.parameters, "n_jobs": request.n_jobs, "reject_weak": reject_weak})
    if request.parameters.get("count_non_answers"):
        return replace(model, studies=[study.edited(edits.count_non_answers) for study in model.studies])
    return model


def _with_parameters(model: Studies, changes: dict[str, Any]) -> Studies:
    return replace(model, studies=[study.with_parameters({**study.parameters, **changes}) for study in model.studies])


def _stop_words(entry: str) -> list[str]:
    if os.path.isfile(entry):
        with open_text(Path(entry), entry, None) as file:
            entry = file.read()
    elif entry.lower().endswith((".txt", ".csv")):
        raise TextshoalError(f"There is no file {entry}; give --stop-words a file, or words with commas between.")
    return entry.replace(",", " ").split()


def _run(request: Request, job: _Job) -> Finished:
    check_writers(request)
    check_folder(request.output)
    if request.label_kind == "random" and not request.has_labels:
        raise TextshoalError("--label-kind says how the labelled rows were chosen; give --labels too.")
    request = replace(request, missing=codes_in(job.parameters["missing"]))
    with open_corpus(request, job.usual, job.likely_steps) as corpus:

        def work() -> Delivery:
            questions = questions_in(corpus, request)
            corpora = [one.corpus for one in questions]
            return Delivery.of(job.work(questions), corpora, is_first_fit=job.is_first_fit, escape=request.escape)

        inputs = [source.path for source in corpus.sources] + job.other_inputs
        others = [*request.coded, *request.model_coded, request.deck_template]
        inputs += [Path(name) for name in others if name and os.path.exists(name)]
        draws = bool(job.parameters["draw"])
        delivery, paths = deliver(request, corpus, work, inputs, saves=job.saves, draws=draws)
    return Finished(delivery.studies, paths, [one.analysed.findings for one in delivery.results])
