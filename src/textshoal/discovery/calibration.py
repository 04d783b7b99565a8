"""The last step of a fit: no cluster is left empty, and confidence and weakness get their scales."""

from dataclasses import replace
from functools import partial

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.linear import softmax
from textshoal.discovery.scores import Scores, best_clusters, map_scores, place, score
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.runtime.threads import thread_map

TEMPERATURE_TEXTS = 2000  # enough for one number
WEAKNESS_TEXTS = 30_000  # enough for a median in each of hundreds of clusters
TEMPERATURES = np.geomspace(0.1, 1, 13)  # as shares of the typical best score; any lower, and most rows tie at 1
WEAK_SHARE = 0.062  # of the fitted texts; so about 8% of ordinary new ones, and most on a new subject, are weak
WEAK_FIT = 0.5  # of a cluster's typical fit; a corpus that fits well throughout has no weak rows


def fill_empty_clusters(classifier: Classifier, texts: Encoded) -> Classifier:
    """Raise the gain of any cluster that wins no text, until it wins the one that it is nearest to winning."""
    for _ in range(50):
        labels = best_clusters(classifier, texts)
        sizes = np.bincount(labels, minlength=classifier.n_clusters)
        if sizes.all():
            return classifier
        empty = np.flatnonzero(sizes == 0)
        nearness = np.vstack(map_scores(partial(_share_of_best, clusters=empty), classifier, texts))
        gains, spare = classifier.gains.copy(), texts.codes < 0
        for cluster, ratio in zip(empty, nearness.T, strict=True):
            usable = np.where(spare & (sizes[labels] > 1), ratio, 0)
            text = usable.argmax()
            gains[cluster] *= 1.0001 / max(usable[text] or ratio.max(), 0.1)
            spare[text] = False
            sizes[labels[text]] -= 1
        classifier = replace(classifier, gains=gains)
    raise TextshoalError(f"The texts are too much alike to fill {classifier.n_clusters} clusters; ask for fewer.")


def calibrate(classifier: Classifier, texts: Encoded, labels: Array, votes: Array, n_jobs: int | None) -> Classifier:
    """`labels` are the fit's clusters, and `votes` (runs, texts) the other runs'."""
    firsts = np.unique(labels, return_index=True)[1]  # so that even a cluster of one text is seen
    some = texts.take(np.union1d(np.arange(0, len(texts), -(-len(texts) // WEAKNESS_TEXTS)), firsts))
    subcluster, fit = place(classifier, some, n_jobs)
    if len(np.unique(classifier.cluster_of[subcluster])) < classifier.n_clusters:
        classifier = fill_empty_clusters(classifier, texts)
        subcluster, fit = place(classifier, some, n_jobs)
    few = slice(None, None, -(-len(texts) // TEMPERATURE_TEXTS))
    weak_below = _weakness_limits(fit, classifier.cluster_of[subcluster], classifier.n_clusters)
    temperature = _temperature(classifier, texts.take(few), votes[:, few], n_jobs)
    return classifier.keeping_tables(weak_below=weak_below, temperature=temperature)


def _weakness_limits(fit: Array, clusters: Array, n_clusters: int) -> Array:
    """One share of each cluster's typical fit: a tight cluster asks more of a text than a loose one does."""
    overall = np.median(fit)
    if overall <= 0:  # so few texts that none has anything in common with its cluster
        return np.zeros(n_clusters)
    typical = np.maximum(
        [np.median(fit[clusters == cluster]) if cluster in clusters else 0 for cluster in range(n_clusters)],
        overall / 2,
    )
    return typical * np.clip(np.quantile(fit / typical[clusters], WEAK_SHARE), 0.02, WEAK_FIT)


def _temperature(classifier: Classifier, texts: Encoded, votes: Array, n_jobs: int | None) -> float:
    """The one at which the classifier's probabilities best predict where the other runs put the texts."""
    scores = score(classifier, texts)
    scale = max(float(np.median(scores.by_cluster.max(axis=1) * scores.coverage)), 1e-3)

    def likelihood(temperature: float) -> float:
        probabilities = softmax(scores.by_cluster, scores.coverage / temperature)
        return sum(np.log(probabilities[np.arange(len(texts)), run] + 1e-3).sum() for run in votes)

    return float(scale * TEMPERATURES[np.argmax(thread_map(likelihood, scale * TEMPERATURES, n_jobs))])


def _share_of_best(scores: Scores, clusters: Array) -> Array:
    return scores.by_cluster[:, clusters] / np.maximum(scores.by_cluster.max(axis=1, keepdims=True), 1e-9)
