"""From texts to a calibrated classifier, on any workers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from textshoal.discovery.calibration import calibrate
from textshoal.discovery.classifier import Classifier
from textshoal.discovery.embedder import Embedder
from textshoal.discovery.encoding import encode
from textshoal.discovery.extension import extend_to_all_rows, with_new_features
from textshoal.discovery.general_kinds import for_a_draft
from textshoal.discovery.given_themes import GivenThemes
from textshoal.discovery.methods import agreement
from textshoal.discovery.methods.dataset import Clustering
from textshoal.discovery.sample import Sample, gather_sample, with_words_in_order
from textshoal.discovery.sampling import draw_sample
from textshoal.discovery.settings import Settings
from textshoal.discovery.training import train
from textshoal.runtime.progress import log
from textshoal.runtime.threads import in_background
from textshoal.runtime.workers import Handle, Workers
from textshoal.text.analyser import Analyser
from textshoal.text.general import GeneralWords, Kind
from textshoal.text.selection import build_vocabulary, extend_vocabulary
from textshoal.text.word_counts import WordCounts


@dataclass(frozen=True)
class Discovery:
    classifier: Classifier
    clustering: Clustering
    encoded: list[Handle]  # each part's units
    is_sampled: bool  # the clusters were found in only some of the texts


@dataclass(frozen=True)
class Lead:
    """A lead names the first clusters. A text whose label is one of the names starts in that cluster."""

    names: Sequence[str] = ()
    given: GivenThemes | None = None  # without it, the settings' method follows the labels
    is_draft: bool = False  # nothing is given, and the default method is to find themes that are subjects
    kinds: Sequence[Kind] = ()  # of the texts with no subject, those that given themes are named for


def discover(
    workers: Workers,
    parts: list[Handle],
    blocks: list[int] | None,
    settings: Settings,
    embedder: Embedder | None,
    lead: Lead,
    meanwhile: Callable[[], Any],
) -> Discovery:
    """Find the clusters in some batches of units. `meanwhile` is done while one core builds the vocabulary."""
    analyser = Analyser(pretokenized=settings.text.pretokenized)
    drawn = draw_sample(workers, parts, settings, analyser, embedded=bool(embedder))

    log.debug("Counting words")
    with in_background(meanwhile, settings.n_jobs) as wait:
        vocabulary = workers.call(build_vocabulary, drawn.tokens, repeats=drawn.repeats, options=settings.text)
        wait()
    vocabulary = vocabulary.with_blocks(blocks)
    languages = vocabulary.analyser.languages
    if lead.is_draft:
        general = workers.call(for_a_draft, drawn.tokens, repeats=drawn.repeats, languages=languages, settings=settings)
        vocabulary = vocabulary.with_general(general)
        if settings.n_clusters:
            settings = replace(settings, n_clusters=settings.n_clusters - len(general.kinds))
    elif lead.kinds:
        vocabulary = vocabulary.with_general(replace(GeneralWords.of(languages), kinds=lead.kinds))
    if embedder:
        embedder = embedder.for_languages(languages).identified()

    # Embedding every row of a large corpus would take hours, so there the embeddings only shape the sample's clusters.
    embeds_the_sample_only = bool(embedder and embedder.encoder and not drawn.sampling.is_whole)
    if embedder and not embeds_the_sample_only:
        encoded = workers.keep(encode, drawn.parts, parts, vocabulary=vocabulary, names=lead.names, embedder=embedder)
    else:
        encoded = workers.keep(encode, drawn.parts, vocabulary=vocabulary, names=lead.names)
    if embeds_the_sample_only:
        sample = gather_sample(workers, drawn, encoded, parts, embedder=embedder)
    else:
        sample = gather_sample(workers, drawn, encoded)
    if settings.method.needs_word_order:
        (sample,) = workers.keep(with_words_in_order, [sample], [drawn.tokens], vocabulary=vocabulary)
    drawn = replace(drawn, parts=[], tokens=None)  # frees their memory

    classifier, clustering = workers.call(
        train,
        sample,
        vocabulary=vocabulary,
        settings=settings,
        embedder=embedder,
        least_rows=settings.min_size * drawn.sampling.share,
        given=lead.given,
    )
    if not drawn.sampling.is_whole:
        log.debug("Extending the fit from the sample to every row")
        if embeds_the_sample_only:
            classifier = classifier.without_embeddings()
        classifier = extend_to_all_rows(workers, drawn, encoded, classifier)
    classifier = workers.call(_calibrate, sample, classifier=classifier, clustering=clustering, n_jobs=settings.n_jobs)
    return Discovery(classifier, clustering, encoded, not drawn.sampling.is_whole)


def learn_words(
    workers: Workers, parts: list[Handle], classifier: Classifier, settings: Settings
) -> tuple[Classifier, list[Handle], Handle]:
    """Add the new words of some batches of units to a classifier. Also return the units encoded, and their sample."""
    log.debug("Counting words")
    analyser = classifier.vocabulary.analyser
    drawn = draw_sample(workers, parts, settings, analyser, embedded=bool(classifier.embedder))
    counts = workers.call(WordCounts.take, drawn.tokens, repeats=drawn.repeats, analyser=analyser)
    vocabulary = extend_vocabulary(classifier.vocabulary, counts, settings.text.min_df)
    encoded = workers.keep(encode, drawn.parts, parts, vocabulary=vocabulary, embedder=classifier.embedder)
    sample = gather_sample(workers, drawn, encoded)
    if vocabulary is not classifier.vocabulary:
        classifier = workers.call(with_new_features, sample, classifier=classifier, vocabulary=vocabulary)
    return classifier, encoded, sample


def _calibrate(sample: Sample, *, classifier: Classifier, clustering: Clustering, n_jobs: int | None) -> Classifier:
    votes = agreement.votes(clustering.labels, clustering.runs)
    return calibrate(classifier, sample.texts, clustering.labels, votes, n_jobs)
