"""Finding new themes among the texts that a model fits poorly."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import rel_entr

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods import agreement
from textshoal.discovery.methods.consensus.fit import find_consensus
from textshoal.discovery.methods.consensus.repeats import set_apart, unite_alike
from textshoal.discovery.sample import Sample
from textshoal.discovery.scores import place
from textshoal.discovery.settings import Settings
from textshoal.discovery.subclusters import PARTS_PER_CLUSTER, divide
from textshoal.runtime.arrays import Array, unit_rows
from textshoal.runtime.threads import serial_blas

LEAST_NEW_THEME = 5
POOR_FIT = 1.8  # times the fit below which a text is weak
BETTER_FIT = 1.3  # how many times better a new cluster must fit its texts than the old ones do
NO_FIT = 0.5  # times the fit below which a text is weak
UNKNOWN_SHARE = 0.75  # of its texts that fit nothing; a chance heap of stray texts reaches a half
LEAST_RISE = 1.5  # how many times commoner than before a new theme's words must be
LEAST_SURPRISE = 0.8  # in standard errors beyond that rise
UNSEEN_COUNT = 0.5
MOST_REPEATED = 50  # texts that are tried as themes by themselves
ROUNDS = 3


def find_new_clusters(
    sample: Sample, *, classifier: Classifier, settings: Settings, has_a_theme: Callable[[Encoded], Array]
) -> tuple[Classifier, Array]:
    """Return the classifier with a cluster added for each new subject, and those clusters' stability.

    `has_a_theme` says which texts a person's keywords or labels have already given a place.
    """
    least = max(settings.min_size, LEAST_NEW_THEME)
    rng = np.random.default_rng(settings.seed)
    subcluster, old_fit = place(classifier, sample.texts)
    weak_below = classifier.weak_below[classifier.cluster_of[subcluster]]
    poor = np.flatnonzero((old_fit <= POOR_FIT * weak_below) & ~has_a_theme(sample.texts))
    if sample.repeats[poor].sum() < least:
        return classifier, np.empty(0)
    themes, surprise = np.full(len(old_fit), -1), _surprise(classifier, sample)
    unknown = old_fit < NO_FIT * weak_below
    commonest = np.argsort(-sample.repeats[poor], kind="stable")[:MOST_REPEATED]
    repeated = commonest[sample.repeats[poor][commonest] >= least]
    with serial_blas():
        data = sample.take(poor).dataset(classifier.vocabulary, classifier.weights, classifier.embedder)
        found = find_consensus(data, None if len(poor) > 2 else 1, rng, settings.n_jobs)
        # The consensus always finds two clusters or more, even in one theme.
        themes[poor], *runs = (
            unite_alike(data.rows, data.weights, set_apart(data, labels, repeated))
            for labels in (found.labels, *found.runs)
        )
        for _ in range(ROUNDS):
            wider = with_clusters(classifier, sample, themes, rng)
            subcluster, fit = place(wider, sample.texts)
            themes = _worthy(
                wider.cluster_of[subcluster] - classifier.n_clusters, fit, old_fit, sample, least, classifier
            )
            themes = _unexpected(themes, unknown, surprise, sample, classifier)
        if themes.max() < 0:
            return classifier, np.empty(0)
        labels = np.where(themes[poor] < 0, themes.max() + 1, themes[poor])
        stability = agreement.stability(labels, runs)
        return with_clusters(classifier, sample, themes, rng), np.resize(stability, themes.max() + 1)


def _worthy(themes: Array, fit: Array, old_fit: Array, sample: Sample, least: int, classifier: Classifier) -> Array:
    """Renumber the themes that are large enough and fit their texts well. All other texts get -1."""
    worthy = np.full(len(themes), -1)
    for theme in np.unique(themes[themes >= 0]):
        texts = (themes == theme) & (fit > old_fit)
        needed = max(BETTER_FIT * np.median(old_fit[themes == theme]), POOR_FIT * np.median(classifier.weak_below))
        if sample.repeats[texts].sum() >= least and np.median(fit[themes == theme]) > needed:
            worthy[texts] = worthy.max() + 1
    return worthy


def _surprise(classifier: Classifier, sample: Sample) -> Array:
    """Return by how many standard errors each feature's count exceeds what `LEAST_RISE` times its old rate gives."""
    together = np.zeros(len(sample.texts), np.int32)
    now, before = Sums.of(sample.texts, classifier.weights, together, sample.repeats, 1), classifier.sums
    per_text = now.totals.sum() / sample.repeats.sum()
    count, old_count = now.features.sum(axis=0) / per_text, before.features.sum(axis=0) / per_text + UNSEEN_COUNT
    odds, total = LEAST_RISE * now.totals.sum() / before.totals.sum(), count + old_count
    expected = total * odds / (1 + odds)
    deviance = 2 * (rel_entr(count, expected) + rel_entr(old_count, total - expected))
    return np.sign(count - expected) * np.sqrt(np.maximum(deviance, 0))


def _unexpected(themes: Array, unknown: Array, surprise: Array, sample: Sample, classifier: Classifier) -> Array:
    """Keep the themes whose words have risen, or whose texts fit nothing. The others were always there, as corners
    of broad clusters, and a small cluster always fits its texts better than a broad one."""
    if themes.max() < 0:
        return themes
    sums = classifier.weighted(Sums.of(sample.texts, classifier.weights, themes, sample.text_weights, themes.max() + 1))
    member = themes >= 0
    kept = unit_rows(sums).power(2) @ surprise > LEAST_SURPRISE
    kept |= np.bincount(themes[member], unknown[member]) > UNKNOWN_SHARE * np.bincount(themes[member])
    return np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[themes]


def with_clusters(classifier: Classifier, sample: Sample, themes: Array, rng: np.random.Generator) -> Classifier:
    if themes.max(initial=-1) < 0:
        return classifier
    members, n_new, old = sample.take(np.flatnonzero(themes >= 0)), themes.max() + 1, classifier.sums
    data = members.dataset(classifier.vocabulary, classifier.weights, classifier.embedder)
    parts, cluster_of = divide(data, themes[themes >= 0], rng, PARTS_PER_CLUSTER * n_new)
    new = Sums.of(members.texts.centred(classifier.embedder), classifier.weights, parts, data.weights, len(cluster_of))
    return replace(
        classifier,
        sums=Sums.stacked([old, new]).rounded(),
        n_added=classifier.n_added + int(n_new),
        cluster_of=np.append(classifier.cluster_of, cluster_of + classifier.n_clusters),
        gains=np.pad(classifier.gains, (0, n_new), constant_values=1),
        weak_below=np.pad(classifier.weak_below, (0, n_new), "median"),
        floors=np.pad(classifier.floors, (0, n_new)),
    )
