"""The quick answers of `predict` and `predict_proba`. Both agree with the codings."""

import numpy as np

from textshoal.discovery.encoding import Encoded
from textshoal.discovery.scores import Scores, map_scores
from textshoal.runtime.arrays import Array
from textshoal.text.non_answers import ORDINARY
from textshoal.themes.codings import Codings
from textshoal.themes.deciding import Coder


def voted_themes(texts: Encoded, *, coder: Coder) -> Array:
    """Return each text's theme, for a coder that only votes. A subcluster matters only where a cluster is split."""
    classifier, theme_of = coder.classifier, coder.theme_of
    first_subclusters = np.searchsorted(classifier.cluster_of, np.arange(classifier.n_clusters))
    is_split = (theme_of != theme_of[first_subclusters][classifier.cluster_of]).any()

    def themes(scores: Scores) -> Array:
        subclusters = scores.placement[0] if is_split else first_subclusters[scores.cluster]
        return np.where(scores.flags == ORDINARY, theme_of[subclusters], coder.taker_of[scores.flags])

    return np.concatenate(map_scores(themes, classifier, texts))


def theme_chances(texts: Encoded, codings: Codings, *, coder: Coder, ids: Array) -> Array:
    """Return each text's chance of each theme. The chances add up to 1, except with several themes a text."""
    pairs = codings.pairs
    columns = np.searchsorted(ids, pairs.theme)
    chances = np.zeros((len(codings), len(ids)))
    if coder.multi:
        chances[pairs.row, columns] = pairs.confidence
        return chances

    voted = np.unique(coder.theme_of)
    by_vote = np.vstack(map_scores(lambda scores: scores.probabilities(coder.theme_of), coder.classifier, texts))
    chances[:, np.searchsorted(ids, voted[voted >= 0])] = by_vote[:, voted >= 0]
    chances[(texts.flags != ORDINARY) | ~chances.any(axis=1)] = 1
    chances /= chances.sum(axis=1, keepdims=True)

    # Where something else than the vote decided, the other themes share what its confidence leaves.
    is_overruled = ~pairs.is_vote
    pairs, columns = pairs[is_overruled], columns[is_overruled]
    chances[pairs.row] *= 1 - pairs.confidence[:, None].astype(np.float64)
    chances[pairs.row, columns] += pairs.confidence
    return chances
