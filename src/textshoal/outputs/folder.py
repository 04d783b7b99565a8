"""Filling the output folder, all at once, and keeping the user's files safe there."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from textshoal.errors import TextshoalError
from textshoal.outputs.deck.writing import check_template, write_deck
from textshoal.outputs.report.writing import write_report
from textshoal.outputs.results import Delivery
from textshoal.outputs.tables import WRITERS
from textshoal.runtime.dask_cluster import DaskWorkers
from textshoal.runtime.files import refuse_open_files, staged
from textshoal.runtime.progress import log, warn
from textshoal.runtime.threads import in_background
from textshoal.study.corpus import Corpus
from textshoal.study.model_file.survey import write_studies
from textshoal.study.requests import Request
from textshoal.tables import sources
from textshoal.tables.parquet import arrow
from textshoal.tables.sources import ASSIGNMENTS, EARLIER, LABEL_SAMPLE, QUESTIONS, is_our_result
from textshoal.tables.spss import readstat


def check_writers(request: Request) -> None:
    """Refuse at once what could not be written at the end."""
    if request.format not in WRITERS:
        raise TextshoalError(f"`format` must be one of {', '.join(WRITERS)}, not {request.format!r}.")
    if request.format == "parquet":
        arrow()
    if request.format == "sav":
        readstat()
    if request.deck:
        check_template(request.deck_template)


def check_folder(output: Path) -> None:
    """Refuse a folder that cannot be written before any file is read, and leave nothing behind."""
    nearest = next(path for path in [output, *output.resolve().parents] if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise TextshoalError(f"The folder {output} cannot be written; give -o another place.")


def deliver(
    request: Request, corpus: Corpus, work: Callable[[], Delivery], inputs: list[Path], *, saves: bool, draws: bool
) -> tuple[Delivery, list[Path]]:
    """Do the work, and put its results in the output folder. None of the `inputs` is overwritten or moved."""
    output = request.output
    with staged(output, merged=[QUESTIONS]) as staging:
        names = _names(request, corpus, saves=saves, draws=draws)
        refuse_to_overwrite(inputs, [output / name for name in names])
        for name in names:
            if name.name == ASSIGNMENTS:
                _refuse_to_replace(output / name)
        if request.format != "xlsx":
            corpus.workers.check_can_write(staging.resolve())
        found = [*output.iterdir(), *output.glob(f"{QUESTIONS}/*/*")]
        earlier = [
            path for path in found if is_our_result(path) and path.name != EARLIER and not _holds_any(path, inputs)
        ]
        refuse_open_files(earlier)

        delivery = work()
        _write(staging, delivery, request, saves=saves)
        paths = [output / name for name in names if (staging / name).exists()]
        _move_aside([path for path in paths if path.stem == LABEL_SAMPLE and path.exists()], output)  # it may be coded
    _move_aside([path for path in earlier if path not in paths and path.exists()], output)
    return delivery, paths


def _names(request: Request, corpus: Corpus, *, saves: bool, draws: bool) -> list[Path]:
    """List what the run may write, within the output folder."""
    layout, variables = corpus.layout, corpus.layout.variables
    needs = {
        LABEL_SAMPLE: draws,
        sources.RESPONDENTS: layout.questions,
        sources.BANNER: variables.by or variables.wave,
        "waves": variables.wave,
        "wave_scores": variables.wave,
    }
    suffixes = ["sav", "csv"] if request.format == "sav" else [request.format]
    tables = [f"{name}.{suffix}" for name in sources.OUR_TABLES if needs.get(name, True) for suffix in suffixes]
    if isinstance(corpus.workers, DaskWorkers):
        tables.append(ASSIGNMENTS)
    names = [Path(QUESTIONS, str(place + 1), name) for place in range(len(layout.questions)) for name in tables]
    names += map(Path, [*tables, sources.REPORT_FILE])
    if request.deck:
        names.append(Path(sources.DECK_FILE))
    if saves:
        names.append(Path(sources.MODEL_FILE))
    return names


def _write(folder: Path, delivery: Delivery, request: Request, *, saves: bool) -> None:
    log.debug("Writing the results")
    for results in delivery.results:
        _ = results.study.clusters  # every writer needs these, so they are found before the writers start
    # Other processes make the rows of the report and then those of the tables, while this one does all the rest.
    with in_background(lambda: delivery.evidence, request.n_jobs) as wait_for_evidence:
        for results in delivery.results:
            _ = results.theme_map  # the report and the model both need it
        if saves:
            _save(folder / sources.MODEL_FILE, delivery)
        wait_for_evidence()
    with in_background(partial(WRITERS[request.format], folder, delivery), request.n_jobs) as wait_for_tables:
        write_report(folder / sources.REPORT_FILE, delivery)
        if request.deck:
            write_deck(folder / sources.DECK_FILE, delivery, request.deck_template)
        wait_for_tables()


def _save(path: Path, delivery: Delivery) -> None:
    with path.open("wb") as file:
        write_studies(file, delivery.to_save)


def refuse_to_overwrite(inputs: Iterable[Path], outputs: Sequence[Path]) -> None:
    existing = [output for output in outputs if output.exists()]
    for path in inputs:
        if any(path.samefile(output) or output.resolve() in path.resolve().parents for output in existing):
            raise TextshoalError(f"The input {path} would be overwritten; give -o another place.")


def _refuse_to_replace(parts: Path) -> None:
    if parts.exists() and not (parts.is_dir() and all(path.name.startswith("part-") for path in parts.iterdir())):
        raise TextshoalError(f"{parts} holds files that are not earlier results; give -o another place.")


def _holds_any(path: Path, files: list[Path]) -> bool:
    return any(file.resolve().is_relative_to(path.resolve()) for file in files)


def _move_aside(stale: list[Path], folder: Path) -> None:
    """Move earlier results away. They would not match the new ones, and may hold what those were told to hide."""
    if not stale:
        return
    aside = next(path for number in count(1) if not (path := folder / EARLIER / str(number)).exists())
    names = ", ".join(sorted(path.relative_to(folder).as_posix() for path in stale))
    try:
        for path in stale:
            target = aside / path.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.rename(target)
    except OSError as error:
        warn(f"{folder} still holds {names} from an earlier run, which could not be moved ({error.strerror}).")
    else:
        warn(f"Moved {names} from an earlier run to {aside}.")
