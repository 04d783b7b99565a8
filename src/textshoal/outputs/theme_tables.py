"""The small tables: those that have a row for each theme, finding or drawn text."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from textshoal.findings.changes import Change
from textshoal.findings.segments import Segment
from textshoal.outputs.results import Results
from textshoal.outputs.row_tables import TYPES
from textshoal.runtime.arrays import plain_count
from textshoal.study import coded_samples
from textshoal.study.analysing import Analysed
from textshoal.study.drawing import draw_more
from textshoal.study.study import LONGEST_TOP_WORD, Study
from textshoal.tables.cells import Chunk
from textshoal.tables.sources import CODEFRAME, LABEL_SAMPLE
from textshoal.themes.results import Cluster
from textshoal.themes.tones import TONES

_SCORE_COLUMNS = ("mean_score", "impact", "impact_low", "impact_high", "n_scored")
_FIELD_TYPES: dict[object, str] = {int: "int64", float: "float64", datetime.date: "date32"}


def theme_tables(results: Results) -> dict[str, Chunk]:
    study, analysed = results.study, results.analysed
    rows = [_counted(study, one) | _found(analysed, one) | _marked(study, one) for one in study.clusters]
    tables = {
        "clusters": _chunk(list(rows[0]), [list(row.values()) for row in rows]),
        CODEFRAME: codeframe_table(study),
    }
    if analysed.variables.date:
        tables["changes"] = _table_of(Change, analysed.findings.changes)
    if analysed.variables.by:
        tables["segments"] = _table_of(Segment, analysed.findings.segments)
    selected = study.model.details.selected
    if results.is_first_fit and selected:
        tables["terms"] = _chunk(["term"], [[term] for term in selected.terms])
    if results.is_first_fit and study.model.is_guided:
        names = study.codeframe.names
        doubtful = [[one.row + 1, one.text, names[one.theme], one.confidence] for one in study.rows_to_label()]
        tables["label_next"] = _chunk(["row", "text", "cluster_name", "confidence"], doubtful)
    if study.settings.draw:
        tables[LABEL_SAMPLE] = _chunk(coded_samples.COLUMNS, [[row + 1, text, ""] for row, text in draw_more(study)])
    return tables


def codeframe_table(study: Study) -> Chunk:
    rows = [row.as_row() for row in study.definitions]
    return _chunk(list(rows[0]), [list(row.values()) for row in rows], types={})


def _counted(study: Study, one: Cluster) -> dict[str, Any]:
    """Return the first cells of a theme's row. A column that a release has written keeps its place."""
    details = study.model.details
    row: dict[str, Any] = {
        "cluster": one.cluster,
        "name": one.name,
        "size": one.size,
        "share": round(one.share, 6),
        "keywords": ", ".join(word[:LONGEST_TOP_WORD] for word in one.keywords),
        "examples": _lines(one.examples),
        "group": one.group,
        "stability": one.stability,
        "group_name": one.group_name,
    }
    if details.promoted_words:
        row["promoted_words"] = ", ".join(details.promoted_words.get(one.cluster, []))
    if details.update:
        row["added"] = plain_count(details.update.added.get(one.cluster, 0))
        row["status"] = "new" if one.cluster in details.update.new else _direction(row["added"])
    row |= {"mixed": one.mixed, "suggested": one.suggested}
    if study.estimates:
        row |= {"size_low": one.size_low, "size_high": one.size_high, "precision": one.precision, "recall": one.recall}
    if study.settings.llm.drafts or any(theme.llm_description for theme in study.codeframe.themes):
        row["description"] = one.description
    if study.model.multi:
        row |= {"base": plain_count(study.base), "group_size": plain_count(study.group_sizes[one.group])}
    return row


def _found(analysed: Analysed, one: Cluster) -> dict[str, Any]:
    findings, variables = analysed.findings, analysed.variables
    row: dict[str, Any] = {}
    if variables.score:
        scores = findings.scores
        own = next((theme for theme in scores.themes if theme.cluster == one.cluster), None) if scores else None
        columns = (*_SCORE_COLUMNS, "nps") if scores and scores.nps is not None else _SCORE_COLUMNS
        row |= {column: getattr(own, column, None) for column in columns}
    if variables.sentiment:
        row["sentiment"] = findings.theme_sentiment.get(one.cluster)
        counts, quotes = findings.theme_tones.get(one.cluster), analysed.tone_quotes.get(one.cluster, {})
        row |= {tone: getattr(counts, tone, 0) for tone in TONES.values()}
        row |= {f"{tone}_examples": _lines(quote.text for quote in quotes.get(tone, [])) for tone in TONES.values()}
    return row


def _marked(study: Study, one: Cluster) -> dict[str, Any]:
    """Return the last cells of a theme's row: whether its figures are of the present state, and its code."""
    row: dict[str, Any] = {}
    if one.estimate:
        row["estimate"] = one.estimate
    if not study.sizes_are_current:
        row["size_is_current"] = False
    if study.codeframe.has_codes:
        row["code"] = one.code
    return row


def _lines(texts: Iterable[str]) -> str:
    return "\n".join(" ".join(text.splitlines()) for text in texts)


def _direction(added: float) -> str:
    if added == 0:
        return "unchanged"
    return "grew" if added > 0 else "shrank"


def _table_of(kind: type, entries: Sequence[Any]) -> Chunk:
    types = {field.name: _FIELD_TYPES.get(field.type) for field in fields(kind)}
    cells = [[getattr(one, name) for name in types] for one in entries]
    rows = [[plain_count(cell) if type(cell) is float else cell for cell in row] for row in cells]
    return _chunk(list(types), rows, types)


def _chunk(names: Sequence[str], rows: Sequence[Sequence[Any]], types: Mapping[str, Any] = TYPES) -> Chunk:
    return Chunk({name: [row[at] for row in rows] for at, name in enumerate(names)}, len(rows), types=dict(types))
