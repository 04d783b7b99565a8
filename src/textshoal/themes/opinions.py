"""The first opinion of each clause's sentiment, from -1 to 1, before any label has taught it.

It is the mean of what can be had: the word list, the embeddings, and what a column of scores has taught.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Encoded
from textshoal.runtime.arrays import Array, row_of_entries, scale_rows, with_dense_columns
from textshoal.text.general import COMPLAINT, NOTHING, PRAISE
from textshoal.themes.learnt import Linear, word_rows

HALFWAY = 15  # VADER's constant, which brings a sum of valences between -1 and 1
EMBEDDING_SCALE = 5  # brings the cosines with the direction from blame to praise to about the words' range
CONTEXT = 0.15  # the weight of the clauses beside one; alone, it gives a sign but leaves the tone neutral
PLAIN_STATEMENT = -0.02  # feedback with no word of feeling is more often a complaint, though it counts as neutral
GENERAL_SENTIMENT = {PRAISE: 0.5, COMPLAINT: -0.5, NOTHING: 0.3}
SCORE_RIDGE = 1.0
SCORE_SCALE = 1.5  # a regression shrinks its predictions, and this brings them to the word list's range
SCORE_WEIGHT = 2.0  # beside the others' 1, since it was learnt from these very texts
_PRAISE = (
    "This is excellent, I love it.",
    "Very happy with the service.",
    "Works perfectly every time.",
    "The people were kind and helpful.",
    "Great value, highly recommended.",
    "Quick and easy, thank you.",
    "The best I have tried.",
    "A wonderful experience.",
)
_BLAME = (
    "This is terrible, I hate it.",
    "Very unhappy with the service.",
    "It does not work at all.",
    "The people were rude and unhelpful.",
    "A waste of money, avoid it.",
    "Slow and difficult, please fix it.",
    "The worst I have tried.",
    "An awful experience.",
)


@dataclass(frozen=True, eq=False)
class FromScores:
    """This is what a column of scores has taught: a linear model of how favourable a text's score is."""

    linear: Linear
    n_rows: int  # that it learnt from
    best: str  # the end of the scale that was taken for good


@dataclass(frozen=True)
class Opinions:
    """Opinions are NaN where nothing can judge the language."""

    clauses: Array
    texts: Array


def opinions(
    valences: Array, clauses: Encoded, starts: Array, classifier: Classifier, from_scores: FromScores | None
) -> Opinions:
    """Judge some clauses, and their texts. A text's result does not depend on the other texts."""
    owners, n_texts = row_of_entries(starts), len(starts) - 1
    n_clauses = np.maximum(np.diff(starts), 1)
    by_clause = [_squashed(valences) + PLAIN_STATEMENT]
    by_text = [_squashed(np.bincount(owners, valences, n_texts)) + PLAIN_STATEMENT]
    weights = [1.0]
    embedder = classifier.embedder
    if embedder and embedder.encoder and clauses.vectors is not None:
        direction = embedder.vectors(_PRAISE, None).mean(axis=0) - embedder.vectors(_BLAME, None).mean(axis=0)
        leanings = np.einsum("td,d->t", clauses.vectors, direction * (EMBEDDING_SCALE / np.linalg.norm(direction)))
        leanings = np.where(np.isnan(valences), np.nan, leanings)
        by_clause.append(np.tanh(leanings))
        by_text.append(np.tanh(np.bincount(owners, leanings, n_texts) / n_clauses))
        weights.append(1.0)
    if from_scores:
        by_clause.append(np.tanh(from_scores.linear.scores(clauses, classifier)[:, 0]))
        by_text.append(np.tanh(from_scores.linear.scores(clauses.summed(starts), classifier)[:, 0]))
        weights.append(SCORE_WEIGHT)

    own, texts = _mean_of_known(by_clause, weights), _mean_of_known(by_text, weights)
    for flag, sentiment in GENERAL_SENTIMENT.items():
        own[clauses.flags == flag] = sentiment
    is_alone = n_clauses == 1
    texts[is_alone] = own[starts[:-1][is_alone]]
    return Opinions(own + CONTEXT * (1 - np.abs(own)) * _of_neighbours(own, owners), texts)


def learn_from_scores(texts: Encoded, scores: Array, classifier: Classifier, best: str) -> FromScores | None:
    """Regress the texts' scores on their words and embeddings. The two halves of the scale count alike."""
    from scipy.sparse.linalg import lsqr

    if not len(scores) or scores.min() == scores.max():
        return None
    targets = np.interp(scores, [scores.min(), scores.max()], [-1, 1] if best == "high" else [1, -1])
    sides = np.sign(targets).astype(np.int64) + 1
    is_sided = sides != 1
    weights = np.where(is_sided, is_sided.sum() / 2 / np.maximum(np.bincount(sides)[sides], 1), 1)
    rows = word_rows(texts, classifier.vocabulary.kinds)
    n_words, vectors = rows.shape[1], texts.centred(classifier.embedder).vectors
    if vectors is not None:
        rows = with_dense_columns(rows, vectors)
    roots = np.sqrt(weights)
    solution = lsqr(scale_rows(rows, roots).astype(np.float64), roots * targets, damp=np.sqrt(SCORE_RIDGE))[0]
    coefficients = (SCORE_SCALE * solution[:, None]).astype(np.float32)
    linear = Linear(sparse.csr_array(coefficients[:n_words]), coefficients[n_words:], np.zeros(1, np.float32))
    return FromScores(linear, len(scores), best)


def _squashed(sums: Array) -> Array:
    return sums / np.sqrt(sums**2 + HALFWAY)


def _mean_of_known(columns: list[Array], weights: list[float]) -> Array:
    values = np.column_stack(columns)
    totals = np.isfinite(values) @ np.array(weights)
    return np.where(totals > 0, np.nan_to_num(values) @ np.array(weights) / np.maximum(totals, 1e-9), np.nan)


def _of_neighbours(values: Array, owners: Array) -> Array:
    """Return, for each clause, the mean value of the clauses beside it in its text; or 0."""
    values = np.nan_to_num(values)
    sums, counts = np.zeros(len(values)), np.zeros(len(values))
    first = np.flatnonzero(owners[1:] == owners[:-1])
    for clauses, neighbours in ((first, first + 1), (first + 1, first)):
        sums[clauses] += values[neighbours]
        counts[clauses] += 1
    return sums / np.maximum(counts, 1)
