"""The tables that a command writes."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from textshoal.coding.codings import Codings
from textshoal.jobs.corpus import Corpus
from textshoal.jobs.requests import Request
from textshoal.model.model import Model, Naming
from textshoal.model.pipeline import Coded
from textshoal.tables.cells import Chunk, unused_name
from textshoal.tables.sources import ASSIGNMENTS
from textshoal.tables.workbook import write_workbook
from textshoal.tables.write import render, write_table

_TYPES = {"cluster": "int64", "second_cluster": "int64", "group": "int64", "row": "int64", "mixed": "bool"}
_TYPES |= dict.fromkeys(("confidence", "share", "stability", "size", "added"), "float64")


@dataclass(frozen=True)
class _Form:
    """How a part's rows are laid out and rendered."""

    inputs: dict[str, str]  # each input column's name in the output
    own: list[str]
    types: dict[str, Any]
    naming: Naming
    file_format: str
    escape: bool

    @property
    def names(self) -> list[str]:
        return [*self.inputs.values(), *self.own]


def write_tables(folder: Path, corpus: Corpus, coded: Coded, request: Request, *, suggest: bool) -> None:
    form, workers = _form(corpus, coded.model, request), corpus.workers
    summaries = dict(_summaries(coded.model, suggest))
    if request.format == "xlsx":
        rows = workers.fetch(_render_part, corpus.chunks, coded.codings, form=form)
        sheets = {name: [chunk] for name, chunk in summaries.items()}
        write_workbook(folder / f"{ASSIGNMENTS}.xlsx", {"clusters": sheets["clusters"], ASSIGNMENTS: rows, **sheets})
        return
    if request.scheduler:
        (folder / ASSIGNMENTS).mkdir()
        paths = [
            str(folder.resolve() / ASSIGNMENTS / f"part-{number:05}.{request.format}")
            for number in range(len(corpus.chunks))
        ]
        list(workers.fetch(_write_part, corpus.chunks, coded.codings, paths, form=form))
    else:
        rows = workers.fetch(_render_part, corpus.chunks, coded.codings, form=form)
        write_table(folder / f"{ASSIGNMENTS}.{request.format}", form.names, rows, request.escape)
    for name, chunk in summaries.items():
        pieces = [render(chunk, request.format, request.escape)]
        write_table(folder / f"{name}.{request.format}", list(chunk.columns), pieces, request.escape)


def _form(corpus: Corpus, model: Model, request: Request) -> _Form:
    own = ["cluster", "cluster_name", "confidence", "flag", "second_cluster"] + ["source_file"] * (
        len(corpus.sources) > 1
    )
    inputs: dict[str, str] = {}
    for name in corpus.columns:
        inputs[name] = unused_name(f"{name}_input", {*corpus.columns, *inputs.values()}) if name in own else name
    types = {inputs[name]: kind for name, kind in corpus.types.items()} | {name: _TYPES.get(name) for name in own}
    return _Form(inputs, own, types, model.naming, request.format, request.escape)


def _render_part(chunk: Chunk, codings: Codings, *, form: _Form) -> Any:
    rows = form.naming.assignments(codings)
    second = np.where(rows.second < 0, None, rows.second)  # type: ignore[call-overload]
    own = [column.tolist() for column in (rows.labels, rows.names, rows.confidence.round(4), rows.flags, second)]
    columns = dict(zip(form.names, [*map(chunk.column, form.inputs), *own, chunk.sources], strict=False))
    return render(Chunk(columns, chunk.n_rows, types=form.types), form.file_format, form.escape)


def _write_part(chunk: Chunk, codings: Codings, path: str, *, form: _Form) -> None:
    write_table(Path(path), form.names, [_render_part(chunk, codings, form=form)], form.escape)


def _summaries(model: Model, suggest: bool) -> Iterator[tuple[str, Chunk]]:
    frame, update, rows = model.codeframe, model.details.update, [asdict(cluster) for cluster in model.clusters]
    for row in rows:
        row["share"], row["keywords"] = round(row["share"], 6), ", ".join(word[:100] for word in row["keywords"])
        row["examples"] = "\n".join(" ".join(example.splitlines()) for example in row["examples"])
        if model.is_guided:
            row["promoted_words"] = ", ".join(model.details.promoted_words.get(row["cluster"], []))
        if update:
            count = float(update.added.get(row["cluster"], 0))
            row["added"] = int(count) if count.is_integer() else count
            row["status"] = "new" if row["cluster"] in update.new else "grew" if count else "unchanged"
        row["mixed"] = row.pop("mixed")  # last, so that the other columns keep their places
    yield "clusters", _chunk(list(rows[0]), [list(row.values()) for row in rows])
    if suggest and model.details.selected:
        yield "terms", _chunk(["term"], [[term] for term in model.details.selected.terms])
    if suggest and model.is_guided:
        doubtful = [
            [one.row + 1, one.text, frame.names[int(frame.theme_of[one.subcluster])], one.confidence]
            for one in model.rows_to_label()
        ]
        yield "label_next", _chunk(["row", "text", "cluster_name", "confidence"], doubtful)


def _chunk(names: list[str], rows: Sequence[Sequence[Any]]) -> Chunk:
    return Chunk({name: [row[at] for row in rows] for at, name in enumerate(names)}, len(rows), types=_TYPES)
