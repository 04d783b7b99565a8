"""The whole of a fit, an update and an assignment, on any workers. docs/development.md follows a text through it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from textshoal.codeframe.codeframe import first_codeframe, with_new_clusters
from textshoal.codeframe.keywords import promoted_words
from textshoal.coding.codings import code
from textshoal.coding.summary import Summary, best_examples, summarise
from textshoal.common.arrays import Array, compact, offsets
from textshoal.common.progress import log, warn
from textshoal.fitting.extension import add_to_old_clusters, extend_to_all_rows, with_new_features
from textshoal.fitting.new_clusters import find_new_clusters
from textshoal.fitting.sample import Sample, gather_sample, with_words_in_order
from textshoal.fitting.sampling import draw_sample
from textshoal.fitting.settings import Settings
from textshoal.fitting.training import label_names, train
from textshoal.methods import agreement
from textshoal.model.model import Details, Model, Update
from textshoal.scoring.calibration import calibrate
from textshoal.scoring.classifier import Classifier
from textshoal.scoring.embedder import Embedder
from textshoal.scoring.encoding import encode, encode_batch
from textshoal.text.privacy import masked_names
from textshoal.text.selection import build_vocabulary, extend_vocabulary
from textshoal.text.word_counts import WordCounts
from textshoal.workers.threads import Handle, Workers

GIANT_SHARE = 0.5


@dataclass(frozen=True)
class Coded:
    """A model, and each part's encoded texts and codings, which stay with the workers."""

    model: Model
    encoded: list[Handle]
    codings: list[Handle]


def fit(workers: Workers, batches: list[Handle], settings: Settings, embedder: Embedder | None) -> Coded:
    log.debug("Tokenising")
    drawn = draw_sample(workers, batches, settings, settings.text.pretokenized, embedded=bool(embedder))
    names = label_names(drawn.labels, settings.n_clusters) if settings.method.needs_labels else []

    log.debug("Counting words")
    vocabulary = workers.call(build_vocabulary, drawn.tokens, repeats=drawn.repeats, options=settings.text)
    if embedder:
        embedder.check_languages(vocabulary.analyser.languages)
    # Embedding every row of a large corpus would take hours, so there the embeddings only shape the sample's clusters.
    sample_only = bool(embedder and embedder.encoder and not drawn.sampling.is_whole)
    embed_all = [batches] if embedder and not sample_only else []
    encoded = workers.keep(
        encode, drawn.parts, *embed_all, vocabulary=vocabulary, names=names, embedder=None if sample_only else embedder
    )
    sample = gather_sample(workers, drawn, encoded, *[batches] * sample_only, embedder=embedder)
    if settings.method.needs_word_order:
        (sample,) = workers.keep(with_words_in_order, [sample], [drawn.tokens], vocabulary=vocabulary)
    drawn = replace(drawn, parts=[], tokens=None)  # frees their memory

    how = {"vocabulary": vocabulary, "settings": settings, "least_rows": settings.min_size * drawn.sampling.share}
    classifier, found = workers.call(train, sample, embedder=embedder, **how)
    if not drawn.sampling.is_whole:
        log.debug("Extending the fit from the sample to every row")
        classifier = classifier.without_embeddings() if sample_only else classifier
        classifier = extend_to_all_rows(workers, drawn, encoded, classifier)
    votes = agreement.votes(found.labels, found.runs)
    classifier = workers.call(_calibrate, sample, classifier=classifier, votes=votes, n_jobs=settings.n_jobs)

    codings, summary = _code(workers, batches, encoded, classifier, classifier.cluster_of, settings)
    names = masked_names(names) if settings.text.mask else names
    codeframe = first_codeframe(classifier, summary.sizes, agreement.stability(found.labels, found.runs), names)
    _warn_of_a_giant(codeframe.sizes)
    promoted = [] if found.emphasis is None else promoted_words(classifier, found.emphasis)[: len(names)]
    n_sampled = None if drawn.sampling.is_whole else classifier.n_texts
    details = Details(
        settings.method.name,
        found.history,
        n_sampled,
        dict(zip(codeframe.names, promoted, strict=False)),
        found.selected,
    )
    return Coded(Model(codeframe, summary.flags, summary.examples, details), encoded, codings)


def assign(workers: Workers, batches: list[Handle], model: Model, settings: Settings) -> Coded:
    """The result's sizes and examples are those of these texts alone."""
    encoded = encode_texts(workers, batches, model)
    codings, summary = _code(workers, batches, encoded, model.classifier, model.codeframe.theme_of, settings)
    codeframe, details = replace(model.codeframe, part_sizes=summary.sizes), replace(model.details, update=None)
    return Coded(Model(codeframe, summary.flags, summary.examples, details), encoded, codings)


def update(workers: Workers, batches: list[Handle], model: Model, settings: Settings) -> Coded:
    log.debug("Counting words")
    old, analyser = model.classifier, model.classifier.vocabulary.analyser
    drawn = draw_sample(workers, batches, settings, analyser.pretokenized, embedded=bool(old.embedder))
    counts = workers.call(WordCounts.take, drawn.tokens, repeats=drawn.repeats, analyser=analyser)
    vocabulary = extend_vocabulary(old.vocabulary, counts, settings.text.min_df)
    encoded = workers.keep(encode, drawn.parts, batches, vocabulary=vocabulary, embedder=old.embedder)
    sample = gather_sample(workers, drawn, encoded)

    log.debug("Looking for new themes")
    classifier = workers.call(with_new_features, sample, classifier=old, vocabulary=vocabulary)
    classifier, stability = workers.call(find_new_clusters, sample, classifier=classifier, settings=settings)
    classifier = add_to_old_clusters(workers, drawn, encoded, classifier, old.n_clusters)

    theme_of = np.append(model.codeframe.theme_of, model.codeframe.next_id + classifier.cluster_of[len(old.sums) :])
    codings, summary = _code(workers, batches, encoded, classifier, theme_of, settings)
    codeframe = with_new_clusters(model.codeframe, classifier, summary.sizes, stability)
    added = dict(
        zip(codeframe.ids.tolist(), np.bincount(compact(codeframe.theme_of), summary.sizes).tolist(), strict=True)
    )
    details = replace(model.details, update=Update([*range(model.codeframe.next_id, codeframe.next_id)], added))
    examples = best_examples(model.examples + summary.examples)
    return Coded(Model(codeframe, model.flag_counts + summary.flags, examples, details), encoded, codings)


def encode_texts(workers: Workers, batches: Sequence[Handle], model: Model) -> list[Handle]:
    return workers.keep(
        encode_batch, batches, vocabulary=model.classifier.vocabulary, embedder=model.classifier.embedder
    )


def _calibrate(sample: Sample, *, classifier: Classifier, votes: Array, n_jobs: int | None) -> Classifier:
    return calibrate(classifier, sample.texts, votes, n_jobs)


def _code(
    workers: Workers,
    batches: list[Handle],
    encoded: list[Handle],
    classifier: Classifier,
    theme_of: Array,
    settings: Settings,
) -> tuple[list[Handle], Summary]:
    log.debug("Assigning")
    how = {"reject_weak": settings.reject_weak, "n_jobs": workers.n_jobs if len(encoded) == 1 else 1}
    codings = workers.keep(code, encoded, classifier=classifier, theme_of=theme_of, **how)
    first_rows = offsets(np.array(list(workers.fetch(len, codings))))[:-1].tolist()
    how = {"n_parts": len(theme_of), "keep_texts": settings.keep_texts, "mask": settings.text.mask}
    return codings, reduce(add, workers.fetch(summarise, batches, encoded, codings, first_rows, **how))


def _warn_of_a_giant(sizes: Array) -> None:
    share = sizes.max() / max(sizes.sum(), 1e-9)
    if len(sizes) > 1 and share > max(GIANT_SHARE, 1.6 / len(sizes)):
        warn(
            f"One cluster holds {share:.0%} of the texts; try a larger `n_clusters`, `stop_words` for words that most "
            "texts share, `embed`, or splitting that cluster."
        )
