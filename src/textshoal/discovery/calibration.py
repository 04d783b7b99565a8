"""The last step of a fit: no cluster is left empty, and confidence and weakness get their scales."""

from functools import partial

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.linear import softmax
from textshoal.discovery.scores import Scores, best_clusters, map_scores, place, score
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, offsets, step_for_at_most
from textshoal.runtime.threads import thread_map

TEMPERATURE_TEXTS = 2000  # enough for one number
WEAKNESS_TEXTS = 30_000  # enough for a median in each of hundreds of clusters
TEMPERATURES = np.geomspace(0.1, 1, 13)  # as shares of the typical best score; any lower, and most rows tie at 1
WEAK_SHARE = 0.062  # of the fitted texts; so about 8% of ordinary new ones, and most on a new subject, are weak
WEAK_FIT = 0.5  # of a cluster's typical fit; a corpus that fits well throughout has no weak rows
LEAST_WEAK_FIT = 0.02  # of a cluster's typical fit
FILL_ATTEMPTS = 50
WINNING_MARGIN = 1.0001  # so that the raised cluster wins the text, and does not tie for it
LEAST_NEARNESS = 0.1  # so that one attempt raises a gain about tenfold at most
LEAST_SCALE = 1e-3  # so that no temperature is 0
LEAST_PROBABILITY = 1e-3  # added to each probability, so that its logarithm is finite


def fill_empty_clusters(classifier: Classifier, texts: Encoded, n_jobs: int | None = 1) -> Classifier:
    """Raise the gain of any cluster that wins no text, until it wins the one that it is nearest to winning."""
    for _ in range(FILL_ATTEMPTS):
        labels = best_clusters(classifier, texts, n_jobs)
        sizes = np.bincount(labels, minlength=classifier.n_clusters)
        if sizes.all():
            return classifier
        empty = np.flatnonzero(sizes == 0)
        nearness = np.vstack(map_scores(partial(_share_of_best, clusters=empty), classifier, texts, n_jobs))
        gains = classifier.gains.copy()
        spare = texts.codes < 0
        for cluster, ratio in zip(empty, nearness.T, strict=True):
            usable = np.where(spare & (sizes[labels] > 1), ratio, 0)
            text = usable.argmax()
            nearest = usable[text] or ratio.max()
            gains[cluster] *= WINNING_MARGIN / max(nearest, LEAST_NEARNESS)
            spare[text] = False
            sizes[labels[text]] -= 1
        classifier = classifier.with_gains(gains)
    raise TextshoalError(f"The texts are too much alike to fill {classifier.n_clusters} clusters; ask for fewer.")


def calibrate(classifier: Classifier, texts: Encoded, labels: Array, votes: Array, n_jobs: int | None) -> Classifier:
    """Fill the classifier's empty clusters, and set its limits of weakness and its temperature.

    `labels` holds the fit's clusters, and `votes` (runs, texts) those of the other runs.
    """
    firsts = np.unique(labels, return_index=True)[1]  # so that even a cluster of one text is seen
    evenly_spaced = np.arange(0, len(texts), step_for_at_most(WEAKNESS_TEXTS, len(texts)))
    some = texts.take(np.union1d(evenly_spaced, firsts))
    classifier.make_tables(n_jobs)
    subcluster, fit = place(classifier, some, n_jobs)
    if len(np.unique(classifier.cluster_of[subcluster])) < classifier.n_clusters:
        classifier = fill_empty_clusters(classifier, texts, n_jobs)
        subcluster, fit = place(classifier, some, n_jobs)
    few = slice(None, None, step_for_at_most(TEMPERATURE_TEXTS, len(texts)))
    weak_below = _weakness_limits(fit, classifier.cluster_of[subcluster], classifier.n_clusters)
    temperature = _temperature(classifier, texts.take(few), votes[:, few], n_jobs)
    return classifier.keeping_tables(weak_below=weak_below, temperature=temperature)


def _weakness_limits(fit: Array, clusters: Array, n_clusters: int) -> Array:
    """Return, for each cluster, the fit below which a text is weak.

    Every limit is the same share of its cluster's typical fit, so a tight cluster asks more of a text than a loose one.
    """
    overall = np.median(fit)
    if overall <= 0:  # so few texts that none has anything in common with its cluster
        return np.zeros(n_clusters)
    by_cluster = np.split(fit[np.argsort(clusters)], offsets(np.bincount(clusters, minlength=n_clusters))[1:-1])
    medians = [np.median(own) if len(own) else 0 for own in by_cluster]
    typical = np.maximum(medians, overall / 2)
    share = np.quantile(fit / typical[clusters], WEAK_SHARE)
    return typical * np.clip(share, LEAST_WEAK_FIT, WEAK_FIT)


def _temperature(classifier: Classifier, texts: Encoded, votes: Array, n_jobs: int | None) -> float:
    """Find the temperature at which the probabilities best predict where the other runs put the texts."""
    scores = score(classifier, texts)
    scale = max(float(np.median(scores.by_cluster.max(axis=1) * scores.coverage)), LEAST_SCALE)

    def likelihood(temperature: float) -> float:
        probabilities = softmax(scores.by_cluster, scores.coverage / temperature)
        return sum(np.log(probabilities[np.arange(len(texts)), run] + LEAST_PROBABILITY).sum() for run in votes)

    likelihoods = thread_map(likelihood, scale * TEMPERATURES, n_jobs)
    return float(scale * TEMPERATURES[np.argmax(likelihoods)])


def _share_of_best(scores: Scores, clusters: Array) -> Array:
    """Return each text's scores for `clusters`, as shares of its best score."""
    return scores.by_cluster[:, clusters] / np.maximum(scores.by_cluster.max(axis=1, keepdims=True), 1e-9)
