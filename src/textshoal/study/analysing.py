"""From a study and its rows' other columns to findings."""

from dataclasses import dataclass

import numpy as np

from textshoal.findings.findings import Findings, find
from textshoal.findings.observations import Columns, Observations
from textshoal.findings.questions import Questions
from textshoal.findings.sentiment import judge
from textshoal.runtime.arrays import number_distinct
from textshoal.runtime.workers import Handle
from textshoal.study.corpus import Corpus
from textshoal.study.layout import SOURCE_FILE
from textshoal.study.study import Study
from textshoal.tables.cells import Chunk, as_strings
from textshoal.tables.dates import days_of
from textshoal.tables.ratings import scores_of
from textshoal.text.privacy import masked


@dataclass(frozen=True)
class Analysed:
    findings: Findings
    questions: Questions
    sentiments: list[Handle]  # of each part, or None for each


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
    sentiments = [None] * len(columns)
    if questions.sentiment:
        sentiments = rows.workers.keep(judge, *study.parts, study.codings, classifier=study.model.classifier)
    parts = study.codings, rows.by_part(rows.weights), columns, sentiments
    observed = rows.workers.fetch(Observations.of, *parts, ids=study.codeframe.ids, weight_kind=weight_kind)
    return Analysed(find(study.overview, Observations.joined(list(observed)), questions), questions, sentiments)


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
