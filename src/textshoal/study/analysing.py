"""From a study and its rows' other columns to findings."""

from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from textshoal.findings.findings import Findings, find
from textshoal.findings.observations import Columns, Observations
from textshoal.findings.questions import Questions
from textshoal.findings.sentiment import judge, valences_in
from textshoal.runtime.arrays import number_distinct
from textshoal.runtime.workers import Handle
from textshoal.study.corpus import Corpus
from textshoal.study.layout import SOURCE_FILE
from textshoal.study.score_teaching import taught_by_scores
from textshoal.study.study import Study
from textshoal.study.tone_quotes import ToneQuotes, best_by_tone, candidates_in
from textshoal.tables.cells import Chunk, as_strings
from textshoal.tables.dates import days_of
from textshoal.tables.ratings import scores_of
from textshoal.text.privacy import masked
from textshoal.themes.opinions import FromScores


@dataclass(frozen=True)
class Analysed:
    findings: Findings
    questions: Questions
    sentiments: list[Handle]  # of each part, or None for each
    from_scores: FromScores | None = None  # what the model should keep, to judge later files as it did this one
    tone_quotes: ToneQuotes = field(default_factory=dict)


def analyse_corpus(study: Study, corpus: Corpus) -> Analysed:
    """Answer the questions that the corpus was opened with. Its rows are those that the study has in hand."""
    questions = corpus.layout.questions
    if not questions.need_rows:
        return Analysed(find(study.overview, None, questions), questions, [None] * len(corpus.chunks))
    columns = corpus.workers.keep(columns_of, corpus.chunks, questions=questions, mask=study.privacy.mask)
    return analyse_rows(study, columns, questions, corpus.layout.weight_kind)


def analyse_rows(study: Study, columns: list[Handle], questions: Questions, weight_kind: str) -> Analysed:
    """Answer the questions about the rows in hand, from each part's other columns."""
    rows = study.rows_in_hand
    sentiments: list[Handle] = [None] * len(columns)
    taught, agreement, quotes = study, None, {}
    if questions.sentiment:
        taught = taught_by_scores(study, columns, questions.score_best)
        decisions, tone_judge = study.model.decisions, taught.tone_judge
        judged = *study.parts, study.codings, _valences(study), rows.by_part(rows.keys), rows.first_rows
        sentiments = rows.workers.keep(judge, *judged, by=tone_judge, labels=decisions.index)
        quotes = _tone_quotes(study, sentiments)
        if decisions.sampled_rows == rows.fingerprint and not decisions.pending:
            agreement = tone_judge.agreement
    parts = study.codings, rows.by_part(rows.weights), columns, sentiments
    observed = rows.workers.fetch(Observations.of, *parts, ids=study.codeframe.ids, weight_kind=weight_kind)
    findings = find(study.overview, Observations.joined(list(observed)), questions, agreement)
    return Analysed(findings, questions, sentiments, taught.model.from_scores, quotes)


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


def columns_of(chunk: Chunk, *, questions: Questions, mask: bool) -> Columns:
    segments = {}
    for name in questions.by:
        is_file = name == SOURCE_FILE and name not in chunk.columns
        values, places = number_distinct(chunk.sources if is_file else as_strings(chunk.column(name)))
        if mask:
            values = [masked(value) for value in values]
        segments[name] = np.array(values, object)[places]
    days = days_of(chunk.column(questions.date), questions.date_order or "dmy") if questions.date else None
    scores = scores_of(chunk.column(questions.score)) if questions.score else None
    return Columns(days, scores, segments)
