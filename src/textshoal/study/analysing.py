"""From a study and its rows' other columns to findings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from textshoal.findings.findings import Findings, find
from textshoal.findings.observations import Columns, Observations
from textshoal.findings.sentiment import judge, valences_in
from textshoal.findings.variables import Variables
from textshoal.runtime.arrays import Array, number_distinct
from textshoal.runtime.workers import Handle
from textshoal.study.corpus import Corpus
from textshoal.study.layout import SOURCE_FILE, Layout
from textshoal.study.score_teaching import with_scores
from textshoal.study.study import Study
from textshoal.study.tone_quotes import ToneQuotes, best_by_tone, candidates_in
from textshoal.tables.cells import Chunk, as_strings, code_key
from textshoal.tables.lists import items_in
from textshoal.tables.spss import Labelled
from textshoal.text.privacy import masked
from textshoal.themes.opinions import FromScores

LONGEST_FACT = 50  # characters


@dataclass(frozen=True)
class Analysed:
    findings: Findings
    variables: Variables
    sentiments: list[Handle]  # of each part, or None for each
    from_scores: FromScores | None = None  # what the model should keep, to judge later files as it did this one
    tone_quotes: ToneQuotes = field(default_factory=dict)


def analyse_corpus(study: Study, corpus: Corpus) -> Analysed:
    """Set the themes against the corpus's variables. Its rows are those that the study has in hand."""
    variables = corpus.layout.variables
    if not variables.need_rows:
        return Analysed(find(study.overview, None, variables), variables, [None] * len(corpus.chunks))
    columns = corpus.workers.keep(columns_of, corpus.chunks, layout=corpus.layout, mask=study.privacy.mask)
    return analyse_rows(study, columns, variables, corpus.layout.weight_kind, len(corpus.layout.questions) or 1)


def analyse_rows(
    study: Study, columns: list[Handle], variables: Variables, weight_kind: str, n_questions: int = 1
) -> Analysed:
    """Set the themes of the rows in hand against each part's other columns."""
    rows = study.rows_in_hand
    sentiments: list[Handle] = [None] * len(columns)
    taught = with_scores(study, columns, variables.score_best, wants_tones=variables.sentiment)
    agreement, quotes = None, {}
    if variables.sentiment:
        decisions, tone_judge = study.model.decisions, taught.tone_judge
        judged = *study.parts, study.codings, _valences(study), rows.by_part(rows.keys), rows.first_rows
        sentiments = rows.workers.keep(judge, *judged, by=tone_judge, labels=decisions.index)
        quotes = _tone_quotes(study, sentiments)
        if decisions.sample_source == rows.fingerprint and not decisions.pending:
            agreement = tone_judge.agreement
    parts = study.codings, rows.by_part(rows.weights), columns, sentiments
    observed = rows.workers.fetch(Observations.of, *parts, ids=study.codeframe.ids, weight_kind=weight_kind)
    findings = find(study.overview, Observations.joined(list(observed)), variables, agreement, n_questions)
    return Analysed(findings, variables, sentiments, taught.model.from_scores, quotes)


def with_what_scores_taught(study: Study, analysed: Analysed) -> Study:
    """Return the study as it should be saved, with what this analysis learnt from a column of scores."""
    if analysed.from_scores in (None, study.model.from_scores):
        return study
    return replace(study, model=replace(study.model, from_scores=analysed.from_scores))


def _valences(study: Study) -> list[Handle]:
    """Read each part's units against the word list, which no edit changes."""
    rows, vocabulary = study.rows_in_hand, study.model.classifier.vocabulary
    units, _ = study.parts
    languages = vocabulary.analyser.languages
    return rows.memo.get("valences", vocabulary, lambda: rows.workers.keep(valences_in, units, languages=languages))


def _tone_quotes(study: Study, sentiments: list[Handle]) -> ToneQuotes:
    rows, settings = study.rows_in_hand, study.settings
    if not (settings.keep_texts and settings.n_examples):
        return {}
    columns = *study.parts, study.codings, rows.first_rows, sentiments
    by_part = rows.workers.fetch(candidates_in, *columns, mask=settings.text.mask)
    return best_by_tone(chain.from_iterable(by_part), settings.n_examples)


def columns_of(chunk: Chunk, *, layout: Layout, mask: bool) -> Columns:
    variables = layout.variables
    segments = {name: _segment_cells(chunk, name, layout.missing, mask) for name in variables.by}
    days = layout.dates.days(chunk.column(variables.date)) if variables.date else None
    scores = layout.scale.scores(chunk.column(variables.score)) if variables.score else None
    waves = _segment_cells(chunk, variables.wave, layout.missing, mask) if variables.wave else None
    ranks = {
        name: {str(cell): cell.value for cell in chunk.column(name) if isinstance(cell, Labelled)}
        for name in filter(None, [*variables.by, variables.wave])
    }
    return Columns(days, scores, segments, waves, ranks)


def _segment_cells(chunk: Chunk, name: str, missing: Sequence[str], mask: bool) -> Array:
    is_file = name == SOURCE_FILE and name not in chunk.columns
    values, places = number_distinct(chunk.sources if is_file else as_strings(chunk.column(name)))
    codes = {code_key(code) for code in missing}
    values = ["" if code_key(value) in codes else value for value in values]
    if mask:
        values = [masked(value) for value in values]
    return np.array(values, object)[places]


def describe_rows(corpus: Corpus, rows: list[int], mask: bool) -> list[str]:
    """Say who each of these rows is from: its id, or else its row in the sheet, and then its wave and segments."""
    is_wanted = np.zeros(corpus.n_rows, bool)
    is_wanted[rows] = True
    chunk = Chunk.joined(list(corpus.workers.fetch(Chunk.take, corpus.chunks, corpus.rows.by_part(is_wanted))))
    layout, variables = corpus.layout, corpus.layout.variables
    ids = as_strings(chunk.column(layout.id or ""))
    names = dict.fromkeys(filter(None, [variables.wave, *variables.by]))
    segments = [_segment_cells(chunk, name, layout.missing, mask) for name in names]
    described = []
    for at, own in enumerate(ids):
        who = f"{layout.id} {masked(own) if mask else own}" if own else f"file row {chunk.numbers[at]:,}"
        cells = (", ".join(items_in(cells[at]) or [cells[at]]) for cells in segments)
        described.append(" · ".join(part[:LONGEST_FACT] for part in [who, *cells] if part.strip("[] ")))
    return described
