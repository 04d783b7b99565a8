"""The cluster, assign and update commands."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from operator import call
from pathlib import Path
from typing import Any

from textshoal.common.files import staged
from textshoal.common.progress import log, warn
from textshoal.common.threads import thread_map
from textshoal.errors import TextshoalError
from textshoal.jobs.corpus import Corpus, open_corpus
from textshoal.jobs.reporting import report
from textshoal.jobs.requests import Request
from textshoal.jobs.results import write_tables
from textshoal.model.clusterer import TextClusterer, embedder_of, load, saved_parameters, settings_of, themes_of
from textshoal.model.fit import Scored, fit_parts
from textshoal.model.settings import Settings
from textshoal.model.storage import write_model
from textshoal.model.themes import Themes
from textshoal.model.update import assign_parts, update_parts
from textshoal.tables.parquet import arrow
from textshoal.tables.sources import ASSIGNMENTS, EARLIER, MODEL_FILE, OUR_TABLES, REPORT_FILE, is_our_result
from textshoal.tables.streams import open_text
from textshoal.text.options import TextOptions


@dataclass(frozen=True)
class Finished:
    themes: Themes
    paths: list[Path]
    reject_weak: bool = False


def cluster_files(request: Request, parameters: dict[str, Any]) -> Finished:
    """`parameters` are those of `TextClusterer`, but each stop word may be a list with commas, or a file."""
    stop_words = [word for entry in parameters["stop_words"] for word in _stop_words(entry)]
    model = TextClusterer(**parameters)
    model.set_params(stop_words=stop_words or None, n_jobs=request.n_jobs, reject_weak=request.reject_weak)
    embedder = embedder_of(model)
    settings = Settings.of(model, TextOptions.of(model), labelled=bool(request.labels), embedded=embedder is not None)

    def fit(corpus: Corpus) -> Scored:
        scored = fit_parts(corpus.workers, corpus.batches, settings, embedder)
        scored.themes.findings["text_columns"] = corpus.layout.text  # a copy would have to find its keywords again
        return scored

    return _run(request, model, fit, None, save=True)


def apply_model(request: Request, model_path: Path, *, update: bool, min_size: int | None = None) -> Finished:
    model = load(model_path)
    model.set_params(n_jobs=request.n_jobs, reject_weak=model.reject_weak or request.reject_weak)
    themes, settings = themes_of(model), settings_of(model)
    settings = replace(settings, min_size=min_size or settings.min_size)
    step = update_parts if update else assign_parts
    return _run(
        request, model, lambda corpus: step(corpus.workers, corpus.batches, themes, settings), model_path, save=update
    )


def refuse_to_overwrite(inputs: Iterable[Path], outputs: Sequence[Path]) -> None:
    existing = [output for output in outputs if output.exists()]
    for path in inputs:
        if any(path.samefile(output) or output.resolve() in path.resolve().parents for output in existing):
            raise TextshoalError(f"The input {path} would be overwritten; give -o another place.")


def _stop_words(entry: str) -> list[str]:
    if os.path.isfile(entry):
        with open_text(Path(entry), entry, None) as file:
            entry = file.read()
    elif entry.lower().endswith((".txt", ".csv")):
        raise TextshoalError(f"There is no file {entry}; give --stop-words a file, or words with commas between.")
    return entry.replace(",", " ").split()


def _run(
    request: Request, model: TextClusterer, score: Callable[[Corpus], Scored], model_path: Path | None, *, save: bool
) -> Finished:
    if request.format == "parquet":
        arrow()
    usual_text = themes_of(model).findings.get("text_columns", []) if model_path else []
    names = (
        [f"{table}.{request.format}" for table in OUR_TABLES]
        + [REPORT_FILE]
        + [MODEL_FILE] * save
        + [ASSIGNMENTS] * bool(request.scheduler)
    )
    with staged(request.output) as folder, open_corpus(request, usual_text) as corpus:
        inputs = [source.path for source in corpus.sources] + ([model_path] if model_path else [])
        refuse_to_overwrite(inputs, [request.output / name for name in names])
        if request.scheduler:
            _refuse_to_replace(request.output / ASSIGNMENTS)
        if request.format != "xlsx":
            corpus.workers.check_can_write(folder.resolve())
        earlier = [path for path in request.output.iterdir() if is_our_result(path) and path.name != EARLIER]
        scored = score(corpus)
        log.debug("Writing the results")
        writers = [
            *[partial(_save, folder / MODEL_FILE, scored.themes, model)] * save,  # first: zlib runs beside the others
            partial(write_tables, folder, corpus, scored, request, suggest=model_path is None),
            partial(report, folder / REPORT_FILE, corpus, scored, model),
        ]
        thread_map(call, writers, request.n_jobs)
        paths = [request.output / name for name in names if (folder / name).exists()]
    _move_aside([path for path in earlier if path not in paths and not _holds_any(path, inputs)], request.output)
    return Finished(scored.themes, paths, model.reject_weak)


def _save(path: Path, themes: Themes, model: TextClusterer) -> None:
    with path.open("wb") as file:
        write_model(file, themes, saved_parameters(model))


def _refuse_to_replace(parts: Path) -> None:
    if parts.exists() and not (parts.is_dir() and all(path.name.startswith("part-") for path in parts.iterdir())):
        raise TextshoalError(f"{parts} holds files that are not earlier results; give -o another place.")


def _holds_any(path: Path, files: list[Path]) -> bool:
    return any(file.resolve().is_relative_to(path.resolve()) for file in files)


def _move_aside(stale: list[Path], folder: Path) -> None:
    """They would not match the new results, and may hold what those were told to hide."""
    if not stale:
        return
    aside = next(path for number in count(1) if not (path := folder / EARLIER / str(number)).exists())
    names = ", ".join(sorted(path.name for path in stale))
    try:
        aside.mkdir(parents=True)
        for path in stale:
            path.rename(aside / path.name)
    except OSError as error:
        warn(f"{folder} still holds {names} from an earlier run, which could not be moved ({error.strerror}).")
    else:
        warn(f"Moved {names} from an earlier run to {aside}.")
