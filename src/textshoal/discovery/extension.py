"""Extending a classifier: to the rows beyond its sample, and to the words of later texts."""

from dataclasses import replace
from itertools import islice

import numpy as np

from textshoal.discovery.classifier import IDLE_WEIGHT, Classifier, Sums
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.linear import inverse_document_frequency
from textshoal.discovery.sample import Sample
from textshoal.discovery.sampling import Drawn, Sampling
from textshoal.discovery.scores import place
from textshoal.runtime.arrays import Array, document_frequency, widened
from textshoal.runtime.workers import Handle, Workers
from textshoal.text.non_answers import ORDINARY
from textshoal.text.vocabulary import Vocabulary

PARTS_AT_ONCE = 10


def extend_to_all_rows(workers: Workers, drawn: Drawn, encoded: list[Handle], classifier: Classifier) -> Classifier:
    """Add each row beyond the sample to the sums of its subcluster. Only sums come back from the parts."""
    threads = workers.in_this_process()
    classifier.make_tables(workers.n_jobs)
    parts = threads.fetch(_sum_part, encoded, drawn.keys, classifier=classifier, sampling=drawn.sampling)
    sums = classifier.sums
    while some := list(islice(parts, PARTS_AT_ONCE)):  # one product is much quicker than a sum for each part
        sums = Sums.stacked([sums, *some]).grouped(np.tile(np.arange(len(sums)), 1 + len(some)))
    sums = sums.rounded()
    shrinkage = classifier.shrinkage * sums.totals.sum() / classifier.sums.totals.sum()
    return replace(classifier, sums=sums, shrinkage=float(shrinkage))


def with_new_features(sample: Sample, *, classifier: Classifier, vocabulary: Vocabulary) -> Classifier:
    """Give the classifier a weight for each new feature of `vocabulary`, which is its own with more at the end."""
    n_old = len(classifier.weights)
    frequency = np.maximum(document_frequency(sample.texts.features)[n_old:], 1)
    idf = inverse_document_frequency(frequency, classifier.n_texts + len(sample.texts))
    idf[vocabulary.is_idle[n_old:]] *= IDLE_WEIGHT
    weights = np.append(classifier.weights, idf * classifier.kind_weights[vocabulary.kinds[n_old:]]).astype(np.float32)
    sums = replace(classifier.sums, features=widened(classifier.sums.features, len(weights)))
    coefficients = np.insert(classifier.coefficients, [n_old] * len(idf), 0, axis=1)
    return replace(classifier, vocabulary=vocabulary, weights=weights, sums=sums, coefficients=coefficients)


def _sum_part(texts: Encoded, keys: Array, *, classifier: Classifier, sampling: Sampling) -> Sums:
    usable = (texts.flags == ORDINARY) | (texts.codes >= 0)
    rows = np.flatnonzero(usable & ~sampling.holds(keys))
    texts = texts.take(rows)
    labels, _ = place(classifier, texts)
    repeats = sampling.repeats_of(keys[rows])
    text_weights = (1 + np.log(repeats)) / repeats  # repeats are damped, as in the sample
    return Sums.of(texts.centred(classifier.embedder), classifier.weights, labels, text_weights, len(classifier.sums))
