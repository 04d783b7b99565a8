"""Teaching a model its tones by a column of scores."""

from dataclasses import replace

import numpy as np

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.findings.observations import Columns
from textshoal.runtime.arrays import Array, mix_bits, row_of_entries
from textshoal.runtime.progress import note, warn
from textshoal.runtime.workers import Handle
from textshoal.study.study import Study
from textshoal.themes.opinions import FromScores, learn_from_scores

LEAST_SCORED_ROWS = 30
MOST_SCORED_ROWS = 20_000
LEAST_CORRELATION = 0.2  # with the word list; scores that are surely below it are about something else
SURE_Z = 2


def taught_by_scores(study: Study, columns: list[Handle], valences: list[Handle], best: str) -> Study:
    """Learn from the scores of the rows in hand, unless the model has learnt from as many already.

    Scores that do not go with the texts' words of feeling teach nothing.
    """
    rows, known = study.rows_in_hand, study.model.from_scores
    scores = np.concatenate(list(rows.workers.fetch(_scores, columns)))
    scored = np.flatnonzero(np.isfinite(scores))
    # They are chosen and ordered by their texts, so the result does not depend on the order of the rows.
    chosen = scored[np.lexsort((scores[scored], mix_bits(rows.keys[scored])))][:MOST_SCORED_ROWS]
    if len(chosen) < LEAST_SCORED_ROWS or (known and known.best == best and known.n_rows >= len(chosen)):
        return study
    units, _ = study.parts
    feelings = np.concatenate(list(rows.workers.fetch(_feelings, units, valences)))
    if not _go_together(feelings[chosen], scores[chosen], best):
        return study

    def learn() -> FromScores | None:
        is_chosen = np.zeros(len(rows), bool)
        is_chosen[chosen] = True
        texts = Encoded.joined(list(rows.workers.fetch(_texts, *study.parts, rows.by_part(is_chosen))))
        texts = texts.take(np.searchsorted(np.sort(chosen), chosen))
        return learn_from_scores(texts, scores[chosen], study.model.classifier, best)

    learnt = rows.memo.get("from scores", (study.model.classifier, scores.tobytes(), best), learn)
    return replace(study, model=replace(study.model, from_scores=learnt or known))


def _go_together(feelings: Array, scores: Array, best: str) -> bool:
    """Say whether better scores may go with kinder words, and warn if they surely go with harsher ones."""
    is_known = np.nan_to_num(feelings) != 0
    feelings, scores = feelings[is_known], scores[is_known] * (1 if best == "high" else -1)
    if len(scores) < LEAST_SCORED_ROWS or not (np.ptp(feelings) and np.ptp(scores)):
        return True
    most = np.corrcoef(feelings, scores)[0, 1] + SURE_Z / np.sqrt(len(scores))
    if most < -LEAST_CORRELATION / 2:
        other = "lowest" if best == "high" else "highest"
        warn(
            f"The texts with the {other} scores have the kindest words, so the scores teach no tones; if the {other} "
            "score is the best, say so with `score_best`."
        )
    elif most < LEAST_CORRELATION:
        note("The scores hardly go with these texts' words of feeling, so they teach no tones.")
    return bool(most >= LEAST_CORRELATION)


def _feelings(batch: Batch, valences: Array) -> Array:
    return np.sign(np.bincount(row_of_entries(batch.starts), valences, len(batch.starts) - 1))


def _scores(columns: Columns) -> Array:
    return np.empty(0) if columns.scores is None else columns.scores


def _texts(batch: Batch, units: Encoded, is_chosen: Array) -> Encoded:
    return units.summed(batch.starts).take(np.flatnonzero(is_chosen))
