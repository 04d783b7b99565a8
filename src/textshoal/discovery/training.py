"""From a sample to a classifier, by any of the methods."""

from dataclasses import replace

import numpy as np

from textshoal.discovery.calibration import fill_empty_clusters
from textshoal.discovery.classifier import IDLE_WEIGHT, Classifier, Sums
from textshoal.discovery.embedder import Embedder
from textshoal.discovery.given_themes import GivenThemes
from textshoal.discovery.methods.consensus.cluster_count import READABLE, working_count
from textshoal.discovery.methods.dataset import Clustering, Dataset
from textshoal.discovery.methods.linear import inverse_document_frequency
from textshoal.discovery.methods.partition import SWEEPS, Partition
from textshoal.discovery.sample import Sample
from textshoal.discovery.scores import Scores, best_clusters, map_scores, score
from textshoal.discovery.settings import Settings
from textshoal.discovery.subclusters import LEAST_PARTS, PARTS_PER_CLUSTER, divide
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, compact, document_frequency
from textshoal.runtime.progress import log
from textshoal.runtime.threads import serial_blas
from textshoal.text.analyser import CONTENT, PIECE
from textshoal.text.options import no_words_error
from textshoal.text.selection import need_for_pieces
from textshoal.text.vocabulary import Vocabulary

# Content words, function words, pairs, pieces. The others far outnumber the words, and must not outweigh them.
KIND_WEIGHTS = (1.0, 0.4, 0.4, 0.25)
SPARE_CLUSTERS = 0.7  # finer clusters of clauses more often have one subject, and a draft keeps the best of them
MIN_SIZE_ATTEMPTS = 30
NEAR_COPY = 0.8  # of a repeated text's own score: a word more or less, but not one word in common
PROVISIONAL_FLOOR = 1e-9  # marks the cluster of a repeated text, until its copies have been scored


def train(
    sample: Sample,
    *,
    vocabulary: Vocabulary,
    settings: Settings,
    embedder: Embedder | None,
    least_rows: float,
    given: GivenThemes | None,
) -> tuple[Classifier, Clustering]:
    """Cluster the sample, and build the classifier that reproduces its clusters.

    `least_rows` is the smallest size of a cluster, in rows of the sample.
    """
    _check_enough_texts(sample, vocabulary, settings.n_clusters or 1)
    if embedder and sample.texts.vectors is not None:
        embedder = replace(embedder, centre=sample.texts.vectors.mean(axis=0))
    n_texts = len(sample.texts)
    n_jobs = settings.n_jobs
    rng = np.random.default_rng(settings.seed)
    kind_weights = np.array(KIND_WEIGHTS)
    kind_weights[PIECE] *= need_for_pieces(n_texts)
    idf = inverse_document_frequency(np.maximum(document_frequency(sample.texts.features), 1), n_texts)
    idf[vocabulary.is_idle] *= IDLE_WEIGHT
    data = sample.dataset(vocabulary, idf * kind_weights[vocabulary.kinds], embedder)
    with serial_blas():
        if settings.multi:  # a clause has so few words that any common one looks like a clean theme
            data = replace(data, most_clusters=max(working_count(data) // 2, READABLE[1]))
            if vocabulary.analyser.general and not given:
                data = replace(data, spare_clusters=SPARE_CLUSTERS)
        if given:
            found = given.run(data, sample.texts, vocabulary.kinds, rng, n_jobs)
        else:
            found = settings.method.run(data, settings.n_clusters, settings.method_settings, rng, n_jobs)
        log.debug("Building the classifier")
        if found.words_only:
            kind_weights = np.zeros(len(KIND_WEIGHTS))
            kind_weights[CONTENT] = 1
        weights = idf * kind_weights[vocabulary.kinds]
        if found.emphasis is not None:
            weights = weights * found.emphasis
        if found.words_only or found.emphasis is not None:
            data = sample.dataset(vocabulary, weights, embedder)
        weights = weights.astype(np.float32)
        keep_count = settings.n_clusters is not None
        for _ in range(MIN_SIZE_ATTEMPTS):
            classifier = _classifier(sample, data, found, vocabulary, embedder, weights, kind_weights, rng, n_jobs)
            labels = _without_tiny(classifier, sample, data, least_rows, keep_count, rng)
            if labels is None:
                return classifier, found
            found = replace(found, labels=labels, n_repeated=0)
    raise TextshoalError(
        f"{classifier.n_clusters} clusters of at least {settings.min_size} texts each were not found; ask for fewer "
        "clusters or a lower `min_size`."
    )


def _check_enough_texts(sample: Sample, vocabulary: Vocabulary, k: int) -> None:
    """Raise an error unless the sample has content words, and enough distinct texts for `k` clusters."""
    if not (vocabulary.kinds[sample.texts.features.indices] == CONTENT).any():
        raise no_words_error()
    codes = sample.texts.codes
    n_names = codes.max() + 1
    most = np.sum(codes < 0) + n_names
    if k > most:
        kind = "names and distinct unlabelled texts" if n_names else "texts that differ in their words"
        raise TextshoalError(f"{k} clusters were asked for, but there are only {most} {kind}; ask for fewer.")


def _classifier(
    sample: Sample,
    data: Dataset,
    found: Clustering,
    vocabulary: Vocabulary,
    embedder: Embedder | None,
    weights: Array,
    kind_weights: Array,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Classifier:
    """Build the classifier that reproduces the clusters that a method found."""
    k = int(found.labels.max()) + 1
    parts, cluster_of = divide(data, found.labels, rng, max(PARTS_PER_CLUSTER * k, LEAST_PARTS), n_jobs)
    sums = Sums.of(sample.texts.centred(embedder), weights, parts, data.weights, len(cluster_of)).rounded()
    coefficients = found.coefficients
    if coefficients is None:
        coefficients = np.zeros((0, len(weights) + sums.vectors.shape[1] + 1), np.float32)
    floors = np.where(np.arange(k) < k - found.n_repeated, 0, PROVISIONAL_FLOOR)
    classifier = Classifier(
        vocabulary=vocabulary,
        embedder=embedder,
        weights=weights,
        kind_weights=kind_weights,
        n_texts=len(data),
        sums=sums,
        cluster_of=cluster_of,
        gains=np.ones(k),
        shrinkage=found.shrinkage * float(np.sum(sums.features @ weights)) / k,
        coefficients=coefficients,
        weak_below=np.zeros(k),
        floors=floors,
        embedding_weight=found.embedding_weight,
    )
    for closed in np.flatnonzero(floors):
        copies = sample.texts.take(np.flatnonzero(found.labels == closed))
        classifier.floors[closed] = NEAR_COPY * score(classifier, copies).by_cluster[:, closed].min()
    return classifier


def _without_tiny(
    classifier: Classifier, sample: Sample, data: Dataset, least_rows: float, keep_count: bool, rng: np.random.Generator
) -> Array | None:
    """Return new labels in which tiny clusters are dissolved, or None if every cluster is large enough.

    With `keep_count`, the largest clusters are split to take their places.
    """
    if least_rows <= 1 or classifier.n_clusters == 1:
        return None
    filled = fill_empty_clusters(classifier, sample.texts) if keep_count else classifier
    labels = best_clusters(filled, sample.texts)
    sizes = np.bincount(labels, sample.repeats, classifier.n_clusters)
    is_unnamed = np.arange(len(sizes)) > data.codes.max()
    tiny = (sizes < least_rows) & is_unnamed
    if not tiny.any():
        return None
    # The smallest half goes first, since their texts may lift the others over the limit.
    smallest_first = np.flatnonzero(tiny)[np.argsort(sizes[tiny], kind="stable")]
    dissolved = smallest_first[: (len(smallest_first) + 1) // 2]

    def best_of_the_rest(scores: Scores) -> Array:
        scores.by_cluster[:, dissolved] = -np.inf
        return scores.cluster

    labels = compact(np.concatenate(map_scores(best_of_the_rest, classifier, sample.texts)))
    while keep_count and labels.max() + 1 < classifier.n_clusters:
        movable = np.where(data.codes < 0, labels, -1)
        largest = np.bincount(movable[movable >= 0]).argmax()
        texts = np.flatnonzero(movable == largest)
        halves = Partition.random(data.rows[texts], min(2, len(texts)), rng).refine(SWEEPS).labels
        labels[texts[halves == halves.max()]] = labels.max() + 1
    return compact(labels)
