"""Teaching a model its tones by a column of scores."""

from dataclasses import replace

import numpy as np

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.findings.observations import Columns
from textshoal.runtime.arrays import Array, mix_bits
from textshoal.runtime.workers import Handle
from textshoal.study.study import Study
from textshoal.themes.opinions import FromScores, learn_from_scores

LEAST_SCORED_ROWS = 30
MOST_SCORED_ROWS = 20_000


def taught_by_scores(study: Study, columns: list[Handle], best: str) -> Study:
    """Learn from the scores of the rows in hand, unless the model has learnt from as many already."""
    rows, known = study.rows_in_hand, study.model.from_scores
    scores = np.concatenate(list(rows.workers.fetch(_scores, columns)))
    scored = np.flatnonzero(np.isfinite(scores))
    # They are chosen and ordered by their texts, so the result does not depend on the order of the rows.
    chosen = scored[np.lexsort((scores[scored], mix_bits(rows.keys[scored])))][:MOST_SCORED_ROWS]
    if len(chosen) < LEAST_SCORED_ROWS or (known and known.best == best and known.n_rows >= len(chosen)):
        return study

    def learn() -> FromScores | None:
        is_chosen = np.zeros(len(rows), bool)
        is_chosen[chosen] = True
        texts = Encoded.joined(list(rows.workers.fetch(_texts, *study.parts, rows.by_part(is_chosen))))
        texts = texts.take(np.searchsorted(np.sort(chosen), chosen))
        return learn_from_scores(texts, scores[chosen], study.model.classifier, best)

    learnt = rows.memo.get("from scores", (study.model.classifier, scores.tobytes(), best), learn)
    return replace(study, model=replace(study.model, from_scores=learnt or known))


def _scores(columns: Columns) -> Array:
    return np.empty(0) if columns.scores is None else columns.scores


def _texts(batch: Batch, units: Encoded, is_chosen: Array) -> Encoded:
    return units.summed(batch.starts).take(np.flatnonzero(is_chosen))
