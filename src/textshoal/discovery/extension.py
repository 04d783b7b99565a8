"""Letting a classifier learn from rows beyond its sample. Only sums come back from the parts."""

from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.linear import inverse_document_frequency
from textshoal.discovery.sample import Sample
from textshoal.discovery.sampling import Drawn, Sampling
from textshoal.discovery.scores import place
from textshoal.runtime.arrays import Array, document_frequency, widened
from textshoal.runtime.workers import Handle, Workers
from textshoal.text.non_answers import ORDINARY
from textshoal.text.vocabulary import Vocabulary

SAMPLE_WEIGHT = 0.01  # the sample's rows are counted again with the rest; this much only keeps every subcluster alive


def extend_to_all_rows(workers: Workers, drawn: Drawn, encoded: list[Handle], classifier: Classifier) -> Classifier:
    parts = workers.fetch(_sum_part, encoded, drawn.keys, classifier=classifier, sampling=drawn.sampling)
    sums = reduce(add, parts, Sums(*(SAMPLE_WEIGHT * sums for sums in vars(classifier.sums).values()))).rounded()
    shrinkage = classifier.shrinkage * sums.totals.sum() / classifier.sums.totals.sum()
    return replace(classifier, sums=sums, shrinkage=float(shrinkage))


def add_to_old_clusters(
    workers: Workers, drawn: Drawn, encoded: list[Handle], classifier: Classifier, n_old: int
) -> Classifier:
    parts = workers.fetch(_sum_part, encoded, drawn.keys, classifier=classifier, sampling=drawn.sampling, n_old=n_old)
    return replace(classifier, sums=reduce(add, parts, classifier.sums).rounded())


def with_new_features(sample: Sample, *, classifier: Classifier, vocabulary: Vocabulary) -> Classifier:
    """`vocabulary` is the classifier's, with more features at its end."""
    n_old, n_texts = len(classifier.weights), classifier.n_texts + len(sample.texts)
    idf = inverse_document_frequency(np.maximum(document_frequency(sample.texts.features)[n_old:], 1), n_texts)
    weights = np.append(classifier.weights, idf * classifier.kind_weights[vocabulary.kinds[n_old:]]).astype(np.float32)
    sums = replace(classifier.sums, features=widened(classifier.sums.features, len(weights)))
    linear = np.insert(classifier.coefficients, [n_old] * len(idf), 0, axis=1)
    return replace(classifier, vocabulary=vocabulary, weights=weights, n_texts=n_texts, sums=sums, coefficients=linear)


def _sum_part(texts: Encoded, keys: Array, *, classifier: Classifier, sampling: Sampling, n_old: int = 0) -> Sums:
    """Repeats are damped, as in the sample."""
    (subcluster, fit), repeats = place(classifier, texts), sampling.repeats_of(keys)
    usable, cluster = (texts.flags == ORDINARY) | (texts.codes >= 0), classifier.cluster_of[subcluster]
    if n_old:  # weak texts teach the old clusters nothing, or those would drift towards whatever comes
        usable &= (cluster < n_old) & (fit >= classifier.weak_below[cluster])
    labels, text_weights = np.where(usable, subcluster, -1), (1 + np.log(repeats)) / repeats
    return Sums.of(texts.centred(classifier.embedder), classifier.weights, labels, text_weights, len(classifier.sums))
