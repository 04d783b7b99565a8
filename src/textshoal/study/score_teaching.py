"""Teaching a model its tones by a column of scores, and checking that the scores go with the words."""

from dataclasses import replace

import numpy as np

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.findings.observations import Columns
from textshoal.runtime.arrays import Array, mix_bits
from textshoal.runtime.progress import note, warn
from textshoal.runtime.workers import Handle
from textshoal.study.study import Study
from textshoal.text.tokens import as_string
from textshoal.text.valence import valences
from textshoal.themes.opinions import FromScores, learn_from_scores

LEAST_SCORED_ROWS, MOST_SCORED_ROWS = 30, 20_000
CHECKED_ROWS, CHECKED_CHARACTERS = 2000, 1000
LEAST_CORRELATION = 0.2  # with the word list; scores that are surely below it are about something else
SURE_Z = 2


def with_scores(study: Study, columns: list[Handle], best: str, *, wants_tones: bool) -> Study:
    """Warn if the scale of the rows in hand seems to be reversed. For tones, learn from scores that go with the words.

    A model that has learnt from as many scores already keeps what it has.
    """
    rows, known = study.rows_in_hand, study.model.from_scores
    scores = np.concatenate(list(rows.workers.fetch(_scores, columns)))
    scored = np.flatnonzero(np.isfinite(scores))
    if len(scored) < LEAST_SCORED_ROWS:
        return study
    # They are chosen and ordered by their texts, so the result does not depend on the order of the rows.
    chosen = scored[np.lexsort((scores[scored], mix_bits(rows.keys[scored])))][:MOST_SCORED_ROWS]
    checked = np.sort(chosen[:CHECKED_ROWS])
    feelings = rows.memo.get("feelings", checked.tobytes(), lambda: _feelings(study, checked))
    most = _most_correlation(feelings, scores[checked] if best == "high" else -scores[checked])
    if most < -LEAST_CORRELATION / 2:
        other = "lowest" if best == "high" else "highest"
        warn(
            f"The texts with the {other} scores have the kindest words. If the {other} score is the best, the findings "
            "on the score are the wrong way round; set `score_best`."
        )
    elif most < LEAST_CORRELATION and wants_tones:
        note("The scores hardly go with the words of these texts, so tones are judged without them.")
    has_learnt = known and known.best == best and known.n_rows >= len(chosen)
    if not wants_tones or most < LEAST_CORRELATION or has_learnt:
        return study

    def learn() -> FromScores | None:
        is_chosen = np.zeros(len(rows), bool)
        is_chosen[chosen] = True
        texts = Encoded.joined(list(rows.workers.fetch(_texts, *study.parts, rows.by_part(is_chosen))))
        texts = texts.take(np.searchsorted(np.sort(chosen), chosen))
        return learn_from_scores(texts, scores[chosen], study.model.classifier, best)

    learnt = rows.memo.get("from scores", (study.model.classifier, scores.tobytes(), best), learn)
    return replace(study, model=replace(study.model, from_scores=learnt or known))


def _feelings(study: Study, rows: Array) -> Array:
    """Return 1 for each of these texts that the word list finds kind, -1 for a harsh one, and otherwise 0."""
    texts = [as_string(text)[:CHECKED_CHARACTERS] for text in study.rows_in_hand.texts_at(rows.tolist())]
    languages = study.model.classifier.vocabulary.analyser.languages
    return np.sign(np.nan_to_num(valences(texts, np.arange(len(texts) + 1), languages)))


def _most_correlation(feelings: Array, scores: Array) -> float:
    """Return the highest correlation between feeling and score that these texts leave plausible."""
    feelings, scores = feelings[feelings != 0], scores[feelings != 0]
    if len(scores) < LEAST_SCORED_ROWS or not (np.ptp(feelings) and np.ptp(scores)):
        return 1
    return float(np.corrcoef(feelings, scores)[0, 1] + SURE_Z / np.sqrt(len(scores)))


def _scores(columns: Columns) -> Array:
    return np.empty(0) if columns.scores is None else columns.scores


def _texts(batch: Batch, units: Encoded, is_chosen: Array) -> Encoded:
    return units.summed(batch.starts).take(np.flatnonzero(is_chosen))
