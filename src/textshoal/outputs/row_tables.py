"""The tables that have a row for each text, or for each text and theme. They are written part by part."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.findings.sentiment import Sentiments, tone_names
from textshoal.outputs.results import Results
from textshoal.runtime.arrays import Array
from textshoal.runtime.workers import Handle
from textshoal.study.layout import SOURCE_FILE
from textshoal.tables.cells import Categorical, Chunk, unused_name
from textshoal.tables.sources import ASSIGNMENTS, CODINGS, MOVED
from textshoal.text.privacy import Privacy
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.codings import LLM, Codings, moved_rows
from textshoal.themes.results import ROW_FLAGS, Coding, Naming, row_flags

TYPES = {
    **dict.fromkeys(
        ("cluster", "second_cluster", "group", "row", "size_low", "size_high", "n_scored", "n_themes"), "int64"
    ),
    **dict.fromkeys(("confidence", "share", "stability", "size", "added", "precision", "recall"), "float64"),
    **dict.fromkeys(("base", "group_size", "sentiment", "positive", "neutral", "negative"), "float64"),
    **dict.fromkeys(("mean_score", "impact", "impact_low", "impact_high", "nps"), "float64"),
    **dict.fromkeys(("mixed", "suggested", "size_is_current"), "bool"),
}


@dataclass(frozen=True)
class RowTable:
    names: list[str]
    make: Callable[..., Chunk]  # from a part of each of the columns
    parts: tuple[list[Handle], ...]


def row_tables(results: Results, *, for_workbook: bool) -> dict[str, RowTable]:
    study, chunks, sentiments = results.study, results.corpus.chunks, results.analysed.sentiments
    first_rows = study.rows_in_hand.first_rows
    assignments = _Assignments.of(results, for_workbook)
    tables = {ASSIGNMENTS: RowTable(assignments.names, assignments, (chunks, study.codings, sentiments))}
    codes = _codes(study.codeframe)
    quoting = _Quoting(study.naming, study.privacy, codes)
    if study.model.multi:
        names = [field.name for field in fields(Coding)]
        if results.analysed.variables.sentiment:
            names += ["sentiment", "tone"]
        if codes:
            names.append("code")
        units, _ = study.parts
        tables[CODINGS] = RowTable(names, quoting.codings, (units, study.codings, first_rows, sentiments))
    if study.before:
        parts = chunks, study.before, study.codings, first_rows
        tables[MOVED] = RowTable(["row", "text", "before", "after"], quoting.moved, parts)
    return tables


def input_names(columns: list[str], own: list[str]) -> dict[str, str]:
    """Return each input column's name in a table that adds our `own` columns."""
    names: dict[str, str] = {}
    for name in columns:
        names[name] = unused_name(f"{name}_input", {*columns, *names.values()}) if name in own else name
    return names


@dataclass(frozen=True)
class _Assignments:
    inputs: dict[str, str]  # each input column's name in the output
    own: list[str]
    marks: dict[int, str]  # the name of each theme's 0/1 column
    types: dict[str, Any]
    naming: Naming
    codes: Naming | None

    @classmethod
    def of(cls, results: Results, for_workbook: bool) -> "_Assignments":
        corpus, study = results.corpus, results.study
        own = ["cluster", "cluster_name", "confidence", "flag", "second_cluster"]
        if len(corpus.sources) > 1:
            own.append(SOURCE_FILE)
        if study.model.multi:
            own.append("themes")
        if results.analysed.variables.sentiment:
            own += ["sentiment", "tone"]
        if study.model.decisions.all_llm_labels:
            own.append("coded_by")
        if study.codeframe.has_codes:
            own.append("theme_codes")
        inputs = input_names(corpus.columns, own)
        marks: dict[int, str] = {}
        if study.model.multi and for_workbook:
            for theme in study.codeframe.themes:
                marks[theme.id] = unused_name(theme.name, {*inputs.values(), *own, *marks.values()})
        types = {inputs[name]: kind for name, kind in corpus.types.items()} | {name: TYPES.get(name) for name in own}
        return cls(inputs, own, marks, types, study.naming, _codes(study.codeframe))

    @property
    def names(self) -> list[str]:
        return [*self.inputs.values(), *self.own, *self.marks.values()]

    def __call__(self, chunk: Chunk, codings: Codings, judged: Sentiments | None) -> Chunk:
        rows = self.naming.assignments(codings)
        themes, seconds = Categorical.of(rows.labels), Categorical.of(rows.second)
        columns: dict[str, Any] = {name: chunk.column(original) for original, name in self.inputs.items()}
        columns |= {
            "cluster": themes,
            "cluster_name": Categorical(self.naming.names[themes.values].tolist(), themes.numbers),
            "confidence": Categorical.of(rows.confidence.round(4)),
            "flag": Categorical(list(ROW_FLAGS), row_flags(codings)),
            "second_cluster": Categorical([None if one < 0 else one for one in seconds.values], seconds.numbers),
        }
        if SOURCE_FILE in self.own:
            columns[SOURCE_FILE] = chunk.sources
        if "themes" in self.own:
            columns["themes"] = ["|".join(names) for names in self.naming.names_by_row(codings)]
        if judged:
            columns["sentiment"] = _or_blank(judged.rows)
            columns["tone"] = tone_names(judged.row_tones)
        pairs = codings.pairs
        if "coded_by" in self.own:
            columns["coded_by"] = _coders(codings)
        if self.codes:
            columns["theme_codes"] = ["|".join(filter(None, own)) for own in self.codes.names_by_row(codings)]
        for theme, name in self.marks.items():
            columns[name] = np.bincount(pairs.row[pairs.theme == theme], minlength=len(rows)).tolist()
        return Chunk(columns, chunk.n_rows, types=self.types)


@dataclass(frozen=True)
class _Quoting:
    naming: Naming
    privacy: Privacy
    codes: Naming | None

    def codings(self, batch: Batch, codings: Codings, first_row: int, judged: Sentiments | None) -> Chunk:
        columns = self.naming.table(batch, codings, first_row + 1)
        columns["quote"] = self._as_allowed(columns["quote"])
        if judged:
            columns["sentiment"] = _or_blank(judged.pairs)
            columns["tone"] = tone_names(judged.pair_tones)
        if self.codes:
            columns["code"] = self.codes.names[codings.pairs.theme].tolist()
        return Chunk({**columns}, len(codings.pairs), types=TYPES)

    def moved(self, chunk: Chunk, before: Codings, after: Codings, first_row: int) -> Chunk:
        rows = moved_rows(before, after)
        columns = {
            "row": (rows + first_row + 1).tolist(),
            "text": self._as_allowed([chunk.texts[row] for row in rows]),
            "before": ["|".join(self.naming.names[themes]) for themes in before.themes_of(rows)],
            "after": ["|".join(self.naming.names[themes]) for themes in after.themes_of(rows)],
        }
        return Chunk(columns, len(rows), types=TYPES)

    def _as_allowed(self, texts: list[str]) -> list[str]:
        return [self.privacy.shown(text) or "" for text in texts]


def _codes(codeframe: Codeframe) -> Naming | None:
    """Return a naming that gives each theme its code, if the codeframe has any."""
    return Naming.of({theme.id: theme.code for theme in codeframe.themes}) if codeframe.has_codes else None


def _coders(codings: Codings) -> list[str]:
    """Say who gave each row its themes: a person's label, a language model, or our own model."""
    by_llm = np.bincount(codings.pairs.row[codings.pairs.source == LLM], minlength=len(codings)) > 0
    return list(np.select([codings.is_labelled, by_llm], ["label", "llm"], "model").tolist())


def _or_blank(values: Array) -> list[float | None]:
    """Turn NaN into a blank. Adding 0 turns -0.0 into 0.0."""
    return [None if np.isnan(value) else value for value in (values + 0).tolist()]
