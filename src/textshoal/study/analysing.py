"""From coded parts to findings."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.findings.findings import Findings, find
from textshoal.findings.observations import Columns, Observations
from textshoal.findings.sentiment import Sentiments, judge
from textshoal.runtime.arrays import number_distinct
from textshoal.runtime.workers import Handle
from textshoal.study.corpus import SOURCE_FILE, Corpus
from textshoal.study.model import Questions
from textshoal.study.pipeline import Coded
from textshoal.tables.cells import Chunk, as_strings
from textshoal.tables.dates import days_of
from textshoal.tables.ratings import scores_of
from textshoal.text.privacy import masked
from textshoal.themes.codings import Codings


@dataclass(frozen=True)
class Analysed:
    findings: Findings
    questions: Questions
    sentiments: list[Handle]  # of each part, or None for each


def analyse_corpus(corpus: Corpus, coded: Coded, weight_kind: str) -> Analysed:
    workers, questions, model = corpus.workers, corpus.layout.questions, coded.model
    sentiments, rows = [None] * len(coded.batches), None
    if questions.sentiment:
        sentiments = workers.keep(judge, coded.batches, coded.encoded, coded.codings, classifier=model.classifier)
    if questions.date or questions.by or questions.score or questions.sentiment:
        how = {"place_of": model.codeframe.place_of, "weight_kind": weight_kind}
        how |= {"questions": questions, "mask": model.classifier.vocabulary.analyser.mask}
        rows = Observations.joined(
            [*workers.fetch(_observe, corpus.chunks, coded.batches, coded.codings, sentiments, **how)]
        )
    return Analysed(find(model, rows, questions), questions, sentiments)


def columns_of(chunk: Chunk, questions: Questions, mask: bool) -> Columns:
    segments = {}
    for name in questions.by:
        is_file = name == SOURCE_FILE and name not in chunk.columns
        values, places = number_distinct(chunk.sources if is_file else as_strings(chunk.column(name)))
        segments[name] = np.array([*map(masked, values)] if mask else values, object)[places]
    days = days_of(chunk.column(questions.date), questions.date_order or "dmy") if questions.date else None
    return Columns(days, scores_of(chunk.column(questions.score)) if questions.score else None, segments)


def _observe(
    chunk: Chunk,
    batch: Batch,
    codings: Codings,
    judged: Sentiments | None,
    *,
    questions: Questions,
    mask: bool,
    **how: Any,
) -> Observations:
    return Observations.of(codings, batch.weights, columns_of(chunk, questions, mask), judged, **how)
