"""The tables that have a row for each text, or for each text and theme. They are written part by part."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from textshoal.findings.sentiment import Sentiments
from textshoal.runtime.arrays import Array
from textshoal.runtime.workers import Handle
from textshoal.study.analysing import Analysed
from textshoal.study.corpus import Corpus
from textshoal.study.correcting import moved_rows
from textshoal.study.model import Coding, Model, Naming
from textshoal.study.pipeline import Coded
from textshoal.tables.cells import Chunk, unused_name
from textshoal.tables.sources import ASSIGNMENTS, CODINGS, MOVED
from textshoal.text.privacy import masked
from textshoal.themes.codings import Codings
from textshoal.themes.drawing import first_rows

TYPES = dict.fromkeys(("cluster", "second_cluster", "group", "row", "size_low", "size_high"), "int64")
TYPES |= dict.fromkeys(("confidence", "share", "stability", "size", "added", "precision", "recall"), "float64")
TYPES |= {"mixed": "bool", "suggested": "bool", "base": "float64", "group_size": "float64"}
TYPES |= dict.fromkeys(("sentiment", "mean_score", "impact", "impact_low", "impact_high", "nps"), "float64")
TYPES |= {"n_scored": "int64"}


@dataclass(frozen=True)
class RowTable:
    names: list[str]
    make: Callable[..., Chunk]  # from a part of each of the columns
    parts: tuple[list[Handle], ...]


def row_tables(
    corpus: Corpus, coded: Coded, analysed: Analysed, *, keep_texts: bool, for_workbook: bool
) -> dict[str, RowTable]:
    model, firsts = coded.model, first_rows(corpus.workers, coded.batches)
    assignments = _Assignments.of(corpus, model, for_workbook)
    tables = {
        ASSIGNMENTS: RowTable(assignments.names, assignments, (corpus.chunks, coded.codings, analysed.sentiments))
    }
    quoting = _Quoting(model.naming, keep_texts, model.classifier.vocabulary.analyser.mask)
    if model.codeframe.multi:
        names = [*Coding.__dataclass_fields__] + ["sentiment"] * analysed.questions.sentiment
        tables[CODINGS] = RowTable(names, quoting.codings, (coded.codings, firsts, analysed.sentiments))
    if coded.before:
        parts = corpus.chunks, coded.before, coded.codings, firsts
        tables[MOVED] = RowTable(["row", "text", "before", "after"], quoting.moved, parts)
    return tables


@dataclass(frozen=True)
class _Assignments:
    inputs: dict[str, str]  # each input column's name in the output
    own: list[str]
    marks: dict[int, str]  # the name of each theme's 0/1 column
    types: dict[str, Any]
    naming: Naming

    @classmethod
    def of(cls, corpus: Corpus, model: Model, for_workbook: bool) -> "_Assignments":
        own, multi = ["cluster", "cluster_name", "confidence", "flag", "second_cluster"], model.codeframe.multi
        own += ["source_file"] * (len(corpus.sources) > 1) + ["themes"] * multi
        own += ["sentiment"] * corpus.layout.questions.sentiment
        inputs, marks = dict[str, str](), dict[int, str]()
        for name in corpus.columns:
            inputs[name] = unused_name(f"{name}_input", {*corpus.columns, *inputs.values()}) if name in own else name
        for one in model.clusters if multi and for_workbook else ():
            marks[one.cluster] = unused_name(one.name, {*inputs.values(), *own, *marks.values()})
        types = {inputs[name]: kind for name, kind in corpus.types.items()} | {name: TYPES.get(name) for name in own}
        return cls(inputs, own, marks, types, model.naming)

    @property
    def names(self) -> list[str]:
        return [*self.inputs.values(), *self.own, *self.marks.values()]

    def __call__(self, chunk: Chunk, codings: Codings, judged: Sentiments | None) -> Chunk:
        rows = self.naming.assignments(codings)
        second = np.where(rows.second < 0, None, rows.second)  # type: ignore[call-overload]
        own = [column.tolist() for column in (rows.labels, rows.names, rows.confidence.round(4), rows.flags, second)]
        own += [chunk.sources] * ("source_file" in self.own)
        if "themes" in self.own:
            own.append([*map("|".join, self.naming.names_by_row(codings))])
        own += [_or_blank(judged.rows)] if judged else []
        themes = self.naming.clusters[codings.pairs.subcluster]
        own += [
            np.bincount(codings.pairs.row, themes == one, len(rows)).astype(bool).astype(int).tolist()
            for one in self.marks
        ]
        columns = dict(zip(self.names, [*map(chunk.column, self.inputs), *own], strict=True))
        return Chunk(columns, chunk.n_rows, types=self.types)


@dataclass(frozen=True)
class _Quoting:
    naming: Naming
    keep_texts: bool
    mask: bool

    def codings(self, codings: Codings, first_row: int, judged: Sentiments | None) -> Chunk:
        columns = self.naming.table(codings)
        if judged:
            columns["sentiment"] = _or_blank(judged.pairs[codings.by_theme(self.naming.clusters).clause])
        columns |= {"row": [row + first_row + 1 for row in columns["row"]], "quote": self._shown(columns["quote"])}
        return Chunk({**columns}, len(columns["row"]), types=TYPES)

    def moved(self, chunk: Chunk, before: Codings, after: Codings, first_row: int) -> Chunk:
        rows = moved_rows(before, after, theme_of=self.naming.clusters)
        old, new = (["|".join(names[row]) for row in rows] for names in map(self.naming.names_by_row, (before, after)))
        texts = self._shown([chunk.texts[row] for row in rows])
        columns = {"row": (rows + first_row + 1).tolist(), "text": texts, "before": old, "after": new}
        return Chunk(columns, len(rows), types=TYPES)

    def _shown(self, texts: list[str]) -> list[str]:
        return [(masked(text) if self.mask else text) if self.keep_texts else "" for text in texts]


def _or_blank(values: Array) -> list[float | None]:
    return [None if value != value else value for value in (values + 0).tolist()]
