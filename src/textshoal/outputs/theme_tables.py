"""The small tables: those that have a row for each theme, finding or drawn text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from textshoal.findings.banner import banner_columns
from textshoal.findings.waves import WaveScore
from textshoal.outputs.results import Delivery, Results
from textshoal.outputs.row_tables import TYPES
from textshoal.runtime.arrays import plain_count
from textshoal.runtime.frames import as_columns
from textshoal.study import coded_samples
from textshoal.study.analysing import Analysed
from textshoal.study.drawing import draw_more
from textshoal.study.study import Study
from textshoal.study.summaries import LONGEST_TOP_WORD, definitions_of, rows_to_label
from textshoal.tables.cells import Chunk
from textshoal.tables.sources import BANNER, CODEFRAME, LABEL_SAMPLE
from textshoal.themes.results import Cluster
from textshoal.themes.tones import TONES

_SCORE_COLUMNS = ("mean_score", "impact", "impact_low", "impact_high", "n_scored")
_FINDING_TYPES = {
    **dict.fromkeys(("cluster", "group", "n_scored", "base_unweighted"), "int64"),
    **dict.fromkeys(("date", "until"), "date32"),
    **dict.fromkeys(("question", "column", "segment", "letter", "kind", "name", "higher_than", "differs")),
    **dict.fromkeys(("cluster_name", "group_name", "explained_by", "wave", "wave_before")),
    "is_small_base": "bool",
}


def theme_tables(results: Results) -> dict[str, Chunk]:
    study, analysed = results.study, results.analysed
    rows = [_counted(study, one) | _found(analysed, one) | _marked(study, one) for one in study.clusters]
    tables = {
        "clusters": _chunk(list(rows[0]), [list(row.values()) for row in rows]),
        CODEFRAME: codeframe_table(study),
    }
    found, variables = analysed.findings._tables(), analysed.variables
    asked = [
        name
        for name, column in (("changes", variables.date), ("segments", variables.by), ("waves", variables.wave))
        if column
    ]
    tables |= {name: _typed(found[name]) for name in asked}
    tables["groups"] = groups_table(study)
    if any(len(net.clusters) > 1 for net in study.nets):
        tables |= {f"group_{name}": _typed(found[f"group_{name}"]) for name in asked}
    selected = study.model.details.selected
    if results.is_first_fit and selected:
        tables["terms"] = _chunk(["term"], [[term] for term in selected.terms])
    if results.is_first_fit and study.model.is_guided:
        names = study.codeframe.names
        doubtful = [[one.row + 1, one.text, names[one.theme], one.confidence] for one in rows_to_label(study)]
        tables["label_next"] = _chunk(["row", "text", "cluster_name", "confidence"], doubtful)
    if study.settings.draw:
        tables[LABEL_SAMPLE] = _chunk(coded_samples.COLUMNS, [[row + 1, text, ""] for row, text in draw_more(study)])
    return tables


def joint_tables(delivery: Delivery) -> dict[str, Chunk]:
    """Return the small tables that are one for all the questions."""
    variables, tables = delivery.corpus.layout.variables, {}
    if variables.by or variables.wave:
        parts = []
        for results in delivery.results:
            columns = banner_columns(results.analysed.findings._banner)
            parts.append(
                _typed({"question": [", ".join(results.corpus.layout.text)] * len(columns["name"]), **columns})
            )
        tables[BANNER] = Chunk.joined(parts)
    if variables.wave and variables.score:
        tables["wave_scores"] = _typed(as_columns(WaveScore, delivery.results[0].analysed.findings.wave_scores))
    return tables


def groups_table(study: Study) -> Chunk:
    names = ["group", "group_name", "size", "share", "n_themes"]
    rows = [[net.group, net.group_name, net.size, round(net.share, 6), len(net.clusters)] for net in study.nets]
    if not study.estimates:
        return _chunk(names, rows)
    rows = [[*row, net.size_low, net.size_high] for row, net in zip(rows, study.nets, strict=True)]
    return _chunk([*names, "size_low", "size_high"], rows)


def codeframe_rows(study: Study) -> list[dict[str, Any]]:
    """Return the codeframe's rows. In a survey they name their question, so that they come back to no other."""
    details = study.model.details
    question = {"question": details.text_columns[0]} if len(details.questions) > 1 else {}
    return [row.as_row() | question for row in definitions_of(study)]


def codeframe_table(study: Study) -> Chunk:
    rows = codeframe_rows(study)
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


def _typed(columns: Mapping[str, list[Any]]) -> Chunk:
    """Make a chunk of some findings' columns. Any that has no other type holds numbers."""
    types = {name: _FINDING_TYPES.get(name, "float64") for name in columns}
    rows = [
        [plain_count(cell) if type(cell) is float else cell for cell in row]
        for row in zip(*columns.values(), strict=True)
    ]
    return _chunk(list(columns), rows, types)


def _chunk(names: Sequence[str], rows: Sequence[Sequence[Any]], types: Mapping[str, Any] = TYPES) -> Chunk:
    return Chunk({name: [row[at] for row in rows] for at, name in enumerate(names)}, len(rows), types=dict(types))
