"""Finding a project's rows, and marking the words that earned their themes."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from textshoal.app.work import Work
from textshoal.runtime.arrays import Array, mix_bits
from textshoal.study.project_state import State
from textshoal.text.analyser import CONTENT, NEGATED
from textshoal.text.non_answers import FLAGS, WEAK
from textshoal.text.search import spans_of
from textshoal.text.tokens import as_string
from textshoal.themes.pairs import SOURCES

PAGE_ROWS = 40
LONGEST_SHOWN = 20_000
DOUBTFUL = 0.5
MARKED_KEYWORDS = 12
PLAIN, EARNED, FOUND = range(3)


@dataclass(frozen=True)
class Filter:
    theme: int | None = None
    search: str = ""
    show: Literal["all", "doubtful", "none", "coded", "moved", "sample"] = "all"
    column: str | None = None
    segment: str | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    least: float | None = None
    most: float | None = None
    file: str | None = None


def select_rows(work: Work, state: State, wanted: Filter) -> Array:
    """In random order, so that any page is a fair spread; but the most doubtful first, and a sample as it was drawn."""
    pairs, codings, texts = work.pairs, work.codings, work.texts
    pairs = pairs if wanted.theme is None else pairs[work.frame.theme_of[pairs.subcluster] == wanted.theme]
    confidence, rows = np.full(len(texts), np.inf), np.arange(len(texts))
    np.minimum.at(confidence, pairs.row, pairs.confidence.astype(np.float64))
    kept = np.isfinite(confidence) | (wanted.theme is None)
    if wanted.show == "doubtful":
        kept &= ((confidence < DOUBTFUL) | (codings.flags == WEAK)) & ~codings.is_given
    elif wanted.show == "none":
        kept = ~np.isin(rows, work.pairs.row)
    elif wanted.show != "all":
        kept &= codings.is_given if wanted.show == "coded" else np.isin(rows, [*getattr(state, wanted.show)])
    if wanted.search.strip():
        kept &= texts.index.holding(wanted.search)
    kept &= _by_columns(work, wanted)
    if wanted.show == "sample":
        return np.array([row for row in state.sample if kept[row]], np.int64)
    rows = rows[kept]
    return rows[np.argsort(confidence[rows] if wanted.show == "doubtful" else mix_bits(rows.astype(np.uint64)))]


def page(work: Work, state: State, wanted: Filter, start: int, n_rows: int = PAGE_ROWS) -> dict[str, Any]:
    rows, theme_of = select_rows(work, state, wanted), work.frame.theme_of
    anywhere = rows if wanted.theme is None else select_rows(work, state, replace(wanted, theme=None))
    themes, counts = np.unique(theme_of[work.pairs.subcluster[np.isin(work.pairs.row, anywhere)]], return_counts=True)
    shown = rows[start : start + n_rows].tolist()
    earning = {
        theme: _earning_terms(work, theme)
        for theme in {*theme_of[work.pairs.subcluster[np.isin(work.pairs.row, shown)]].tolist()}
    }
    return {
        "total": len(rows),
        "counts": dict(zip(themes.tolist(), counts.tolist(), strict=True)),
        "rows": [_row(work, state, row, wanted, earning) for row in shown],
    }


def _by_columns(work: Work, wanted: Filter) -> Array:
    kept, texts = np.ones(len(work.texts), bool), work.texts
    if wanted.column in texts.segments and wanted.segment is not None:
        names, segment_of = texts.segments[wanted.column]
        kept &= segment_of == (names.index(wanted.segment) if wanted.segment in names else -1)
    if (wanted.since or wanted.until) and (days := texts.columns.days) is not None:
        kept &= ((wanted.since or datetime.date.min).toordinal() <= days) & (
            days <= (wanted.until or datetime.date.max).toordinal()
        )
    if (scores := texts.columns.scores) is not None:
        kept &= True if wanted.least is None else scores >= wanted.least
        kept &= True if wanted.most is None else scores <= wanted.most
    return kept if wanted.file is None else kept & (np.array(texts.chunk.sources, object) == wanted.file)


def _earning_terms(work: Work, theme: int) -> set[str]:
    """The theme's best words, and those of its rules."""
    frame, vocabulary = work.frame, work.model.classifier.vocabulary
    scores = frame.top_word_scores[[int(np.searchsorted(frame.ids, theme))]]
    best = scores.indices[np.argsort(-scores.data)][
        scores.data[np.argsort(-scores.data)] > 0.02 * scores.data.max(initial=0)
    ]
    terms = [vocabulary.terms[one].removeprefix(NEGATED) for one in best[vocabulary.kinds[best] == CONTENT]]
    rules = vocabulary.analyser.tokenise(frame.definitions[theme].keywords if theme in frame.definitions else []).forms
    return {*terms[:MARKED_KEYWORDS], *(term for kind, term in vocabulary.analyser.terms(rules) if kind == CONTENT)}


def _row(work: Work, state: State, row: int, wanted: Filter, earning: dict[int, set[str]]) -> dict[str, Any]:
    text, theme_of, columns = work.texts.chunk.texts[row][:LONGEST_SHOWN], work.frame.theme_of, work.texts.columns
    pairs, analyser = (
        work.pairs[slice(*np.searchsorted(work.pairs.row, [row, row + 1]))],
        work.model.classifier.vocabulary.analyser,
    )
    marks, themes = np.zeros(len(text), np.int8), theme_of[pairs.subcluster].tolist()
    quotes = [as_string(work.units.units[at]) for at in pairs.clause.tolist()]
    for theme, quote in zip(themes, quotes, strict=True):
        forms = analyser.tokenise([quote]).forms if wanted.theme in (None, theme) else []
        words = [form for form, (_, term) in zip(forms, analyser.terms(forms), strict=True) if term in earning[theme]]
        at = text.find(quote)
        for start, end in spans_of(text if at < 0 else quote, words):
            marks[max(at, 0) + start : max(at, 0) + end] = EARNED
    for start, end in work.texts.index.spans_in(text, wanted.search):
        marks[start:end] = FOUND
    day, score = (None if column is None else column[row] for column in (columns.days, columns.scores))
    facts = [datetime.date.fromordinal(day).isoformat()] if day else []
    facts += [f"score {score:g}"] if score is not None and score == score else []
    return {
        "row": row,
        "parts": _parts(text, marks),
        "themes": themes,
        "quotes": [quote[:200] for quote in quotes] if work.frame.multi else [],
        "sources": [SOURCES[source] for source in pairs.source.tolist()],
        "is_coded": bool(work.codings.is_given[row]),
        "flag": FLAGS[work.codings.flags[row]],
        "facts": facts + [cells[row][:40] for cells in columns.segments.values() if cells[row]],
        "before": sorted({*theme_of[state.moved[row]].tolist()} - {-1}) if row in state.moved else None,
    }


def _parts(text: str, marks: Array) -> Sequence[tuple[str, int]]:
    starts = np.flatnonzero(np.diff(marks, prepend=-1)).tolist()
    return [(text[start:end], int(marks[start])) for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]
