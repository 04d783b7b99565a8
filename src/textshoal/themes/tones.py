"""A tone for each text and theme: the first opinion, revised by what people's tones have taught, and then their own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import linalg, sparse

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.linear import dot_rows
from textshoal.runtime.arrays import Array, Matrix, join_columns, membership, with_dense_columns
from textshoal.runtime.threads import serial_blas
from textshoal.themes.codings import Pairs
from textshoal.themes.deciding import Coder, labelled_pairs
from textshoal.themes.decisions import Decisions
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.labels import Label
from textshoal.themes.learnt import word_rows
from textshoal.themes.opinions import FromScores, Opinions, opinions
from textshoal.themes.shares import wilson

ToneName = Literal["positive", "neutral", "negative"]
TONES: dict[int, ToneName] = {1: "positive", 0: "neutral", -1: "negative"}
NEUTRAL_BAND = 0.15  # a sentiment nearer to 0 is neutral; one mild word of feeling passes it
RIDGE = 1.0
CAUTION = 6  # over the number of tones, is added to the ridge, so that one correction does not turn a whole theme
TEXT_SCALE, THEME_SCALE = 0.5, 0.3  # beside the clause's 1
MOST_LESSONS = 6000  # the time grows with the cube
ENOUGH_TO_CALIBRATE = 30  # tones in a random sample


@dataclass(frozen=True)
class Agreement:
    """How often the tones agree with those that a person gave to a random sample, each row being left out in turn.

    Attributes
    ----------
    share : float
    low, high : float
        Its 90% interval.
    n_tones : int
        The sample's themes that were given a tone.
    """

    share: float
    low: float
    high: float
    n_tones: int


@dataclass(frozen=True, eq=False)
class ToneJudge:
    """A tone judge holds all that is needed to give a coding its sentiment and its tone."""

    classifier: Classifier
    from_scores: FromScores | None = None
    coefficients: Array | None = None  # for the columns of `_features`, if any label has a tone
    n_themes: int = 0
    centre: float = 0.0  # is taken off every sentiment, so that 0 is midway between praise and complaint
    band: float = NEUTRAL_BAND
    agreement: Agreement | None = None

    def sentiments(self, clauses: Encoded, starts: Array, first: Opinions, pairs: Pairs) -> Array:
        """Return each pair's sentiment, from -1 to 1; or NaN if nothing can judge its language."""
        sentiments = first.clauses[pairs.clause]
        if self.coefficients is None:
            return sentiments.clip(-1, 1)
        features = _features(clauses, starts, first, pairs, self.classifier, self.n_themes)
        return (np.nan_to_num(sentiments) + features @ self.coefficients - self.centre).clip(-1, 1)

    def tones(self, sentiments: Array) -> Array:
        """Turn sentiments into 1, 0, -1 or NaN."""
        return np.where(np.abs(sentiments) <= self.band, 0, np.sign(sentiments))


def learn_tones(decisions: Decisions, kept: KeptTexts, from_scores: FromScores | None, coder: Coder) -> ToneJudge:
    """Learn, afresh, where the first opinion differs from the tones that people gave."""
    judge = ToneJudge(coder.classifier, from_scores)
    lessons = _lessons(decisions, kept)
    if not lessons:
        return judge
    places = kept.places([label.key for label, _, _ in lessons])
    themes = np.array([theme for _, theme, _ in lessons], np.int64)
    tones = np.array([tone for _, _, tone in lessons], np.float64)
    pairs = labelled_pairs(kept.clauses, kept.starts, places, themes, coder)
    first = opinions(kept.valences, kept.clauses, kept.starts, coder.classifier, from_scores)
    n_themes = decisions.codeframe.next_id
    features = _features(kept.clauses, kept.starts, first, pairs, coder.classifier, n_themes)
    errors = tones - np.nan_to_num(first.clauses[pairs.clause])
    ridge = RIDGE + CAUTION / len(tones)
    with serial_blas():
        inverse = linalg.inv(dot_rows(features, features).astype(np.float64) + ridge * np.eye(len(tones)))
        duals = inverse @ errors
        held_out = tones - _left_out_errors(inverse, duals, places)
    judge = replace(judge, coefficients=features.T @ duals, n_themes=n_themes)

    sample = {id(label) for label in decisions.sample}
    is_sampled = np.array([id(label) in sample for label, _, _ in lessons])
    if is_sampled.sum() < ENOUGH_TO_CALIBRATE:
        return judge
    return _calibrated(judge, held_out[is_sampled], tones[is_sampled], len(np.unique(places[is_sampled])))


def _lessons(decisions: Decisions, kept: KeptTexts) -> list[tuple[Label, int, int]]:
    """List each taught tone with its label and its theme. Where there are too many, the sample's come first."""
    keys = set(kept.keys.tolist())
    labels: Sequence[Label] = sorted(decisions.teaching, key=lambda label: (label.giver == "llm", not label.drawn_from))
    return [(label, theme, tone) for label in labels if label.key in keys for theme, tone in label.tones][:MOST_LESSONS]


def _features(
    clauses: Encoded, starts: Array, first: Opinions, pairs: Pairs, classifier: Classifier, n_themes: int
) -> Matrix:
    """Describe each pair by its theme, the first opinions, and the words and embeddings of its clause and its text."""
    kinds = classifier.vocabulary.kinds
    own, whole = clauses.take(pairs.clause), clauses.summed(starts).take(pairs.row)
    judged = np.nan_to_num(np.column_stack([first.clauses[pairs.clause], first.texts[pairs.row]]))
    rows = join_columns(
        word_rows(own, kinds),
        TEXT_SCALE * word_rows(whole, kinds),
        THEME_SCALE * membership(pairs.theme, n_themes),
        sparse.csr_array(np.column_stack([judged, np.full(len(pairs), THEME_SCALE)]).astype(np.float32)),
    )
    for texts, scale in ((own, 1.0), (whole, TEXT_SCALE)):
        vectors = texts.centred(classifier.embedder).vectors
        if vectors is not None:
            rows = with_dense_columns(rows, (scale * vectors).astype(np.float32))
    return rows


def _left_out_errors(inverse: Array, duals: Array, texts: Array) -> Array:
    """Return each lesson's error had all its text's lessons G been left out, which is (K⁻¹ over G)⁻¹ a over G."""
    errors = np.empty(len(duals))
    for text in np.unique(texts):
        own = np.flatnonzero(texts == text)
        errors[own] = np.linalg.solve(inverse[np.ix_(own, own)], duals[own])
    return errors


def _calibrated(judge: ToneJudge, held_out: Array, tones: Array, n_texts: int) -> ToneJudge:
    """Place the neutral band so that each tone is as common as in the random sample, and grade the result."""
    lower, upper = np.quantile(held_out, [np.mean(tones < 0), np.mean(tones <= 0)])
    if tones.min() < 0 < tones.max():  # otherwise the sample does not show where the other side begins
        judge = replace(judge, centre=float(lower + upper) / 2, band=float(upper - lower) / 2)
    share = float(np.mean(judge.tones(held_out - judge.centre) == tones))
    low, high = wilson(np.array(share), n_texts)  # a text's tones go together, so it counts once
    return replace(judge, agreement=Agreement(round(share, 3), round(float(low), 3), round(float(high), 3), len(tones)))
