"""Finding a project's rows, and marking the words that earned their themes."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from textshoal.app.answers import Page, Text
from textshoal.app.step import Step
from textshoal.app.table import Table
from textshoal.findings.sentiment import tone_names
from textshoal.runtime.arrays import Array, mix_bits
from textshoal.study.study import Study
from textshoal.study.teaching import followers
from textshoal.tables.cells import as_text
from textshoal.text.analyser import CONTENT, NEGATED
from textshoal.text.markup import readable
from textshoal.text.non_answers import FLAGS, WEAK
from textshoal.text.queries import found_in, spans_of
from textshoal.themes.codings import SOURCES, Pairs, quotes_of
from textshoal.themes.tones import ToneName

PAGE_ROWS = 40
LONGEST_SHOWN, LONGEST_QUOTE, LONGEST_FACT = 20_000, 200, 40  # characters
DOUBTFUL = 0.5
MARKED_WORDS = 12
LEAST_MARKED_SCORE = 0.02  # of the theme's best word's
PLAIN, EARNED, FOUND = range(3)


@dataclass(frozen=True)
class Filter:
    """A filter says which rows are wanted. With `following`, they are those that would follow a new theme."""

    theme: int | None = None
    search: str = ""
    show: Literal["all", "doubtful", "none", "coded", "moved", "sample", "again", "skipped", "following"] = "all"
    column: str | None = None
    segment: str | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    least: float | None = None
    most: float | None = None
    file: str | None = None
    tone: ToneName | None = None  # in the chosen theme, or else in any
    group: int | None = None


def select_rows(step: Step, wanted: Filter) -> Array:
    """Return the wanted rows in random order, so that any page is a fair spread.

    Doubtful rows come worst first, and a sample comes as it was drawn.
    """
    table = step.table
    themes = _themes(step, wanted)
    pairs = _pairs(step, themes, None)
    confidence = np.full(len(table), np.inf)
    np.minimum.at(confidence, pairs.row, pairs.confidence.astype(np.float64))
    is_kept = _are_of_the_kind(step, wanted, confidence) & _by_columns(table, wanted)
    if themes is not None and wanted.show not in ("none", "following"):
        is_kept &= np.isfinite(confidence)
    if wanted.tone:
        is_kept &= np.isin(np.arange(len(table)), _pairs(step, themes, wanted.tone).row)
    if wanted.search.strip():
        is_kept &= table.index.holding(wanted.search)

    if wanted.show in ("sample", "again", "skipped"):
        return np.array([row for row in step.work.sample if is_kept[row]], np.int64)
    rows = np.flatnonzero(is_kept)
    return rows[np.argsort(confidence[rows] if wanted.show == "doubtful" else mix_bits(rows.astype(np.uint64)))]


def page(step: Step, wanted: Filter, start: int, n_rows: int = PAGE_ROWS) -> Page:
    """Return some of the wanted rows, and how many of the rows that pass the rest of the filter each theme has."""
    rows, pairs = select_rows(step, wanted), _pairs(step, None, wanted.tone)
    anywhere = rows
    if _themes(step, wanted) is not None and wanted.show != "following":
        anywhere = select_rows(step, replace(wanted, theme=None, group=None))
    themes, counts = np.unique(pairs.theme[np.isin(pairs.row, anywhere)], return_counts=True)
    shown = rows[start : start + n_rows].tolist()
    earning = {theme: _earning_terms(step.study, theme) for own in step.codings.themes_of(shown) for theme in own}
    by_theme = dict(zip(themes.tolist(), counts.tolist(), strict=True))
    quotes = {row: _quotes(step, row) for row in shown}
    terms = _terms_in(step.study, [quote for own in quotes.values() for quote in own])
    return Page(len(rows), by_theme, [_row(step, row, wanted, quotes[row], terms, earning) for row in shown])


def _themes(step: Step, wanted: Filter) -> Sequence[int] | None:
    """Return the chosen theme, or those of the chosen group."""
    if wanted.theme is not None:
        return [wanted.theme]
    if wanted.group is not None:
        return step.study.codeframe.members.get(wanted.group, ())
    return None


def _pairs(step: Step, themes: Sequence[int] | None, tone: ToneName | None) -> Pairs:
    """Return the codings' pairs that have one of these themes and this tone."""
    pairs = step.codings.pairs
    if tone and step.tones is not None:
        pairs = pairs[np.array(tone_names(step.tones)) == tone]
    return pairs if themes is None else pairs[np.isin(pairs.theme, themes)]


def _are_of_the_kind(step: Step, wanted: Filter, confidence: Array) -> Array:
    """Say which rows are of the kind that the filter shows."""
    codings = step.codings
    if wanted.show == "all":
        return np.ones(len(codings), bool)
    if wanted.show == "doubtful":
        return ((confidence < DOUBTFUL) | (codings.flags == WEAK)) & ~codings.is_labelled
    if wanted.show == "none":
        return ~codings.has_a_theme
    if wanted.show == "coded":
        return codings.is_labelled
    listed: Sequence[int] | Array = []
    if wanted.show == "moved":
        listed = list(step.work.moved_from)
    elif wanted.show == "sample":
        listed = step.work.sample
    elif wanted.show == "again":
        listed = step.to_code_again
    elif wanted.show == "skipped":
        listed = step.skipped
    elif wanted.theme is not None and wanted.theme in step.study.codeframe:
        listed = followers(step.study, wanted.theme)
    return np.isin(np.arange(len(codings)), listed)


def _by_columns(table: Table, wanted: Filter) -> Array:
    is_kept, columns = np.ones(len(table), bool), table.columns
    if wanted.column in table.segments and wanted.segment is not None:
        is_kept &= table.segments[wanted.column].rows_in(wanted.segment)
    if columns.days is not None and (wanted.since or wanted.until):
        is_kept &= columns.days >= (wanted.since or datetime.date.min).toordinal()
        is_kept &= columns.days <= (wanted.until or datetime.date.max).toordinal()
    if columns.scores is not None and wanted.least is not None:
        is_kept &= columns.scores >= wanted.least
    if columns.scores is not None and wanted.most is not None:
        is_kept &= columns.scores <= wanted.most
    if wanted.file is not None:
        is_kept &= np.array(table.chunk.sources, object) == wanted.file
    return is_kept


def _earning_terms(study: Study, theme: int) -> set[str]:
    """Return the terms of the theme's top words and of its keywords."""
    vocabulary, profiles = study.model.classifier.vocabulary, study.profiles_of(theme)
    own = slice(*profiles.word_scores.indptr[profiles.place(theme) :][:2])
    features, scores = profiles.word_scores.indices[own], profiles.word_scores.data[own]
    order = np.argsort(-scores)
    best = features[order][scores[order] > LEAST_MARKED_SCORE * scores.max(initial=0)]
    terms = {
        vocabulary.terms[one].removeprefix(NEGATED) for one in best[vocabulary.kinds[best] == CONTENT][:MARKED_WORDS]
    }
    if keywords := study.codeframe[theme].keywords:
        forms = vocabulary.analyser.tokenise(keywords).forms
        terms |= {term for kind, term in vocabulary.analyser.terms(forms) if kind == CONTENT}
    return terms


def _own_pairs(step: Step, row: int) -> slice:
    """Return the places of one row's pairs."""
    rows = step.codings.pairs.row
    return slice(*np.searchsorted(rows, np.array([row, row + 1], rows.dtype)))


def _quotes(step: Step, row: int) -> list[str]:
    """Return the words that earned each of a row's themes."""
    (batch,), _ = step.study.parts
    return [readable(quote[:LONGEST_SHOWN]) for quote in quotes_of(step.codings.pairs[_own_pairs(step, row)], batch)]


def _terms_in(study: Study, quotes: list[str]) -> dict[str, dict[str, str]]:
    """Return, for each quote, the term of each of its words. One call is much quicker than one for each."""
    analyser = study.model.classifier.vocabulary.analyser
    tokens = analyser.tokenise(quotes)
    entries = [(form, term) for form, (_, term) in zip(tokens.forms, analyser.terms(tokens.forms), strict=True)]
    by_quote = zip(quotes, np.split(tokens.ids, tokens.indptr[1:-1]), strict=False)
    return {quote: dict(entries[form] for form in forms.tolist()) for quote, forms in by_quote}


def _row(
    step: Step,
    row: int,
    wanted: Filter,
    quotes: list[str],
    terms: dict[str, dict[str, str]],
    earning: dict[int, set[str]],
) -> Text:
    """Describe one row. The `terms` are those of each quote, and `earning` holds those of each theme."""
    study, codings = step.study, step.codings
    text = readable(step.table.chunk.texts[row][:LONGEST_SHOWN])
    own = _own_pairs(step, row)
    pairs = codings.pairs[own]
    themes = pairs.theme.tolist()

    marks = np.zeros(len(text), np.int8)
    for theme, quote in zip(themes, quotes, strict=True):
        if wanted.theme not in (None, theme):
            continue
        words = [form for form, term in terms[quote].items() if term in earning[theme]]
        at = text.find(quote)
        for start, end in spans_of(text if at < 0 else quote, words):
            marks[max(at, 0) + start : max(at, 0) + end] = EARNED
    for start, end in found_in(text, wanted.search):
        marks[start:end] = FOUND

    before = None
    if row in step.work.moved_from:
        heirs = study.codeframe.heirs
        before = sorted({heirs[theme] for theme in step.work.moved_from[row] if theme in heirs})
    return Text(
        row=row,
        number=step.table.chunk.numbers[row],
        parts=_parts(text, marks),
        themes=themes,
        quotes=[quote[:LONGEST_QUOTE] for quote in quotes] if study.model.multi else [],
        sources=[SOURCES[source] for source in pairs.source.tolist()],
        tones=[] if step.tones is None else tone_names(step.tones[own]),
        is_coded=bool(codings.is_labelled[row]),
        code_again=row in step.to_code_again,
        flag=FLAGS[codings.flags[row]],
        facts=_facts(step.table, row),
        before=before,
    )


def _facts(table: Table, row: int) -> list[str]:
    """Return the row's date, score, wave, segments, id and file, as they are shown beside it."""
    columns, layout, facts = table.columns, table.corpus.layout, []
    if columns.days is not None and columns.days[row]:
        facts.append(datetime.date.fromordinal(columns.days[row]).isoformat())
    if columns.scores is not None and not np.isnan(columns.scores[row]):
        facts.append(f"score {columns.scores[row]:g}")
    if columns.waves is not None:
        facts.append(columns.waves[row])
    facts += [cells[row] for cells in columns.segments.values()]
    if layout.id in table.chunk.columns:
        facts.append(f"{layout.id} {as_text(table.chunk.columns[layout.id][row])}")
    if len(table.corpus.sources) > 1:
        facts.append(table.chunk.sources[row])
    return list(dict.fromkeys(fact[:LONGEST_FACT] for fact in facts if fact))


def _parts(text: str, marks: Array) -> list[tuple[str, int]]:
    """Cut the text into runs that have one mark each."""
    starts = np.flatnonzero(np.diff(marks, prepend=-1)).tolist()
    return [(text[start:end], int(marks[start])) for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]
