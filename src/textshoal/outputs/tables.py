"""The tables that a command writes."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from textshoal.discovery.settings import Settings
from textshoal.findings.changes import Change
from textshoal.findings.segments import Segment
from textshoal.outputs.row_tables import TYPES, row_tables
from textshoal.outputs.summary_sheet import add_summary
from textshoal.study import coded_samples
from textshoal.study.analysing import Analysed
from textshoal.study.corpus import Corpus
from textshoal.study.model import Model
from textshoal.study.pipeline import Coded
from textshoal.study.requests import Request
from textshoal.tables.cells import Chunk
from textshoal.tables.sources import ASSIGNMENTS, CODEFRAME, LABEL_SAMPLE
from textshoal.tables.workbook import check_fits_workbook, write_workbook
from textshoal.tables.write import render, write_table
from textshoal.themes.codings import Codings
from textshoal.themes.definitions import COLUMNS
from textshoal.themes.drawing import draw_rows

_SCORES = ["mean_score", "impact", "impact_low", "impact_high", "n_scored"]
_ESTIMATES = ("size_low", "size_high", "precision", "recall")


def write_tables(
    folder: Path,
    corpus: Corpus,
    coded: Coded,
    analysed: Analysed,
    request: Request,
    settings: Settings,
    *,
    suggest: bool,
) -> None:
    workers, how = corpus.workers, {"file_format": request.format, "escape": request.escape}
    by_row = row_tables(corpus, coded, analysed, keep_texts=settings.keep_texts, for_workbook=request.format == "xlsx")
    summaries = dict(_summaries(coded.model, analysed, suggest))
    if settings.draw:
        drawn = draw_rows(workers, coded.batches, settings)
        summaries[LABEL_SAMPLE] = _chunk(coded_samples.COLUMNS, [[row + 1, text, ""] for row, text in drawn])
    if request.format == "xlsx":
        check_fits_workbook(sum(workers.fetch(_count_pairs, coded.codings)), 0)
        sheets = {name: workers.fetch(_render, *one.parts, make=one.make, **how) for name, one in by_row.items()}
        others = {name: [chunk] for name, chunk in summaries.items()}
        draw = partial(add_summary, model=coded.model, findings=analysed.findings, questions=analysed.questions)
        write_workbook(folder / f"{ASSIGNMENTS}.xlsx", {"clusters": others["clusters"], **sheets, **others}, draw)
        return
    for name, table in by_row.items():
        if request.scheduler and name == ASSIGNMENTS:
            (parts := folder.resolve() / name).mkdir()
            paths = [str(parts / f"part-{number:05}.{request.format}") for number in range(len(corpus.chunks))]
            list(workers.fetch(_write_part, paths, *table.parts, make=table.make, **how))
        else:
            pieces = workers.fetch(_render, *table.parts, make=table.make, **how)
            write_table(folder / f"{name}.{request.format}", table.names, pieces, request.escape)
    for name, chunk in summaries.items():
        path = folder / f"{name}.{request.format}"
        write_table(path, list(chunk.columns), [render(chunk, request.format, request.escape)], request.escape)


def _count_pairs(codings: Codings) -> int:
    return len(codings.pairs)


def _render(*parts: Any, make: Callable[..., Chunk], file_format: str, escape: bool) -> Any:
    return render(make(*parts), file_format, escape)


def _write_part(path: str, *parts: Any, make: Callable[..., Chunk], file_format: str, escape: bool) -> None:
    chunk = make(*parts)
    write_table(Path(path), list(chunk.columns), [render(chunk, file_format, escape)], escape)


def _summaries(model: Model, analysed: Analysed, suggest: bool) -> Iterator[tuple[str, Chunk]]:
    frame, rows = model.codeframe, [*_cluster_rows(model)]
    for row, more in zip(rows, _findings_by_theme(model, analysed), strict=True):
        row |= more
    yield "clusters", _chunk(list(rows[0]), [list(row.values()) for row in rows])
    yield CODEFRAME, _chunk(COLUMNS, [list(one.as_row().values()) for one in model.definitions])
    if analysed.questions.date:
        yield "changes", _table_of(Change, analysed.findings.changes)
    if analysed.questions.by:
        yield "segments", _table_of(Segment, analysed.findings.segments)
    if suggest and model.details.selected:
        yield "terms", _chunk(["term"], [[term] for term in model.details.selected.terms])
    if suggest and model.is_guided:
        doubtful = [
            [one.row + 1, one.text, frame.names[int(frame.theme_of[one.subcluster])], one.confidence]
            for one in model.rows_to_label()
        ]
        yield "label_next", _chunk(["row", "text", "cluster_name", "confidence"], doubtful)


def _cluster_rows(model: Model) -> Iterator[dict[str, Any]]:
    frame, update = model.codeframe, model.details.update
    for row in map(asdict, model.clusters):
        # These come last, so that the other columns keep their places.
        marks, estimates = ({name: row.pop(name) for name in names} for names in (("mixed", "suggested"), _ESTIMATES))
        description = {"description": row["description"]} if frame.descriptions else {}
        del row["description"]
        row["share"], row["keywords"] = round(row["share"], 6), ", ".join(word[:100] for word in row["keywords"])
        row["examples"] = "\n".join(" ".join(example.splitlines()) for example in row["examples"])
        if model.details.promoted_words:
            row["promoted_words"] = ", ".join(model.details.promoted_words.get(row["cluster"], []))
        if update:
            row["added"] = count = _count(update.added.get(row["cluster"], 0))
            change = "grew" if count > 0 else "shrank" if count else "unchanged"
            row["status"] = "new" if row["cluster"] in update.new else change
        row |= marks | (estimates if frame.estimates else {}) | description
        yield (
            row | {"base": _count(frame.base), "group_size": _count(frame.group_sizes[row["group"]])}
            if frame.multi
            else row
        )


def _findings_by_theme(model: Model, analysed: Analysed) -> Iterator[dict[str, Any]]:
    findings, questions = analysed.findings, analysed.questions
    scored = {one.cluster: vars(one) for one in findings.scores.themes} if findings.scores else {}
    names = _SCORES + ["nps"] * bool(findings.scores and findings.scores.nps is not None) if questions.score else []
    for one in model.clusters:
        row = {name: scored.get(one.cluster, {}).get(name) for name in names}
        yield row | ({"sentiment": findings.theme_sentiment.get(one.cluster)} if questions.sentiment else {})


def _table_of(kind: type, entries: Sequence[Any]) -> Chunk:
    names = {field.name: field.type for field in fields(kind)}
    rows = [[_count(cell) if type(cell) is float else cell for cell in vars(one).values()] for one in entries]
    types = {name: {int: "int64", float: "float64", datetime.date: "date32"}.get(own) for name, own in names.items()}  # type: ignore[arg-type]
    return replace(_chunk([*names], rows), types=types)


def _count(size: float) -> float:
    size = round(float(size), 6)
    return int(size) if size.is_integer() else size


def _chunk(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Chunk:
    types = TYPES | ({"group": None} if names is COLUMNS else {})  # a codeframe's group is a name
    return Chunk({name: [row[at] for row in rows] for at, name in enumerate(names)}, len(rows), types=types)
