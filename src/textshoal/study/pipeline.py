"""The whole of a fit, an update and an assignment, on any workers. docs/development.md follows a text through it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add

import numpy as np

from textshoal.discovery.calibration import calibrate
from textshoal.discovery.classifier import Classifier
from textshoal.discovery.detectors import Detectors
from textshoal.discovery.embedder import Embedder
from textshoal.discovery.encoding import Batch, encode, encode_batch, label_key
from textshoal.discovery.extension import add_to_old_clusters, extend_to_all_rows, with_new_features
from textshoal.discovery.given_themes import GivenThemes
from textshoal.discovery.messages import as_units, learn_blocks
from textshoal.discovery.methods import agreement
from textshoal.discovery.methods.dataset import Clustering
from textshoal.discovery.names.top_words import promoted_words
from textshoal.discovery.new_clusters import find_new_clusters
from textshoal.discovery.sample import Sample, gather_sample, with_words_in_order
from textshoal.discovery.sampling import Drawn, draw_sample
from textshoal.discovery.settings import Settings
from textshoal.discovery.training import train
from textshoal.runtime.progress import log, warn
from textshoal.runtime.threads import in_background
from textshoal.runtime.workers import Handle, Workers
from textshoal.study.llm_names import with_llm_names
from textshoal.study.model import Details, Model, Update
from textshoal.study.seen import Seen
from textshoal.text.analyser import Analyser
from textshoal.text.selection import build_vocabulary, extend_vocabulary
from textshoal.text.vocabulary import Vocabulary
from textshoal.text.word_counts import WordCounts
from textshoal.themes.codeframe import Codeframe, Estimate, first_codeframe, with_new_clusters
from textshoal.themes.codings import Coder, code
from textshoal.themes.definitions import Definition
from textshoal.themes.drawing import count_rows, first_rows
from textshoal.themes.labels import Labels, as_stored
from textshoal.themes.members import phrases_in
from textshoal.themes.plan import Plan, seed_batch
from textshoal.themes.rows import Rows, rows_of
from textshoal.themes.summary import Summary, best_examples, summarise
from textshoal.themes.teaching import first_detectors, listed, warn_of_estimates

GIANT_SHARE = 0.5
_Parts = tuple[list[Handle], list[Handle], list[Handle]]  # batches, encoded units and codings


@dataclass(frozen=True)
class Coded:
    """A model, and each part's texts, encoded units and codings, which stay with the workers."""

    model: Model
    batches: list[Handle]
    encoded: list[Handle]
    codings: list[Handle]
    before: list[Handle] | None = None  # the codings before a correction


def fit(
    workers: Workers,
    batches: list[Handle],
    settings: Settings,
    embedder: Embedder | None,
    codeframe: Sequence[Definition],
    labelled: bool,
) -> Coded:
    log.debug("Tokenising")
    blocks = learn_blocks(workers, batches, None if settings.keep_boilerplate or settings.text.pretokenized else [])
    batches = as_units(workers, batches, blocks, settings.multi)
    labels = read_labels(workers, batches, [one.name for one in codeframe]) if labelled else None
    plan, seeds = Plan.of(codeframe, labels, settings), []
    if plan.themes and not plan.is_guided:
        seeds = [seed_batch({one.name: one.seeds for one in plan.themes}, workers.call(_own_dimensions, batches[0]))]
    parts = [*batches, *seeds]
    drawn = draw_sample(
        workers, parts, settings, Analyser(pretokenized=settings.text.pretokenized), embedded=bool(embedder)
    )

    log.debug("Counting words")
    with in_background(partial(_seen, workers.aside(), batches), settings.n_jobs) as find_seen:
        vocabulary = workers.call(build_vocabulary, drawn.tokens, repeats=drawn.repeats, options=settings.text)
        vocabulary, seen = vocabulary.with_blocks(blocks), find_seen()
    if embedder:
        embedder = embedder.for_languages(vocabulary.analyser.languages).identified()
    # Embedding every row of a large corpus would take hours, so there the embeddings only shape the sample's clusters.
    sample_only = bool(embedder and embedder.encoder and not drawn.sampling.is_whole)
    how = {"vocabulary": vocabulary, "names": plan.classes, "embedder": None if sample_only else embedder}
    encoded = workers.keep(encode, drawn.parts, *[parts] * bool(embedder and not sample_only), **how)
    sample = gather_sample(workers, drawn, encoded, *[parts] * sample_only, embedder=embedder)
    if settings.method.needs_word_order:
        (sample,) = workers.keep(with_words_in_order, [sample], [drawn.tokens], vocabulary=vocabulary)
    drawn = replace(drawn, parts=[], tokens=None)  # frees their memory

    detectors, estimates = _learn(workers, parts, encoded, plan, vocabulary, settings) if seeds else (None, [])
    how = {
        "vocabulary": vocabulary,
        "settings": replace(settings, n_clusters=settings.n_clusters and settings.n_clusters + plan.n_hidden),
        "least_rows": settings.min_size * drawn.sampling.share,
        "given": GivenThemes(len(plan.themes), plan.n_others, detectors) if seeds else None,
    }
    classifier, found = workers.call(train, sample, embedder=embedder, **how)
    if not drawn.sampling.is_whole:
        log.debug("Extending the fit from the sample to every row")
        classifier = classifier.without_embeddings() if sample_only else classifier
        classifier = extend_to_all_rows(workers, drawn, encoded, classifier)
    classifier = workers.call(_calibrate, sample, classifier=classifier, found=found, n_jobs=settings.n_jobs)
    classifier = classifier.keeping_tables(detectors=(detectors,) if detectors else (), n_given=len(codeframe))
    encoded = encoded[: len(batches)]

    coder = plan.coder(classifier, settings)
    codings = _code(workers, batches, encoded, coder)
    corrections = as_stored(coder.rules.corrections, workers, batches, codings, coder.theme_of)
    frame, summary = _name(workers.aside(), (batches, encoded, codings), coder, plan, found, settings)
    frame = plan.completed(frame, corrections, estimates, settings.multi)
    _warn_of_sizes(frame)
    promoted = [] if found.emphasis is None else promoted_words(classifier, found.emphasis)
    details = Details(
        settings.method.name,
        found.history,
        None if drawn.sampling.is_whole else classifier.n_texts,
        dict(zip(frame.definitions, promoted, strict=False)),
        found.selected,
        n_picked=plan.labels.n_picked,
        n_random=plan.labels.n_random,
        n_examples=settings.n_examples,
    )
    model = Model(frame, summary.flags, summary.examples, details, seen)
    return Coded(with_llm_names(model, frame.names.keys(), settings), batches, encoded, codings)


def assign(workers: Workers, batches: list[Handle], model: Model, settings: Settings) -> Coded:
    """The result's sizes and examples are those of these texts alone."""
    batches, encoded = encode_texts(workers, batches, model.codeframe)
    codings, summary = code_all(workers, batches, encoded, Coder.of(model.codeframe, settings.reject_weak), settings)
    frame = model.codeframe.keeping_keywords(tally=summary.tally)
    if not (np.array_equal(summary.flags, model.flag_counts) and np.allclose(frame.sizes, model.codeframe.sizes)):
        frame = frame.keeping_keywords(estimates={})  # they are about other rows
    details = replace(model.details, update=None, n_picked=0, n_random=0, n_examples=settings.n_examples)
    return Coded(Model(frame, summary.flags, summary.examples, details, model.seen), batches, encoded, codings)


def update(workers: Workers, batches: list[Handle], model: Model, settings: Settings) -> Coded:
    old, vocabulary = model.codeframe, model.classifier.vocabulary
    blocks = learn_blocks(workers, batches, vocabulary.analyser.blocks)
    batches = as_units(workers, batches, blocks, old.multi)
    classifier = replace(old.classifier, vocabulary=vocabulary.with_blocks(blocks))
    drawn, encoded, sample, classifier = learn_new_words(workers, batches, classifier, settings)

    log.debug("Looking for new themes")
    classifier, stability = workers.call(find_new_clusters, sample, classifier=classifier, settings=settings)
    classifier = add_to_old_clusters(workers, drawn, encoded, classifier, old.classifier.n_clusters)

    new = old.next_id + classifier.cluster_of[len(old.theme_of) :] - old.classifier.n_clusters
    coder = replace(Coder.of(old, settings.reject_weak), classifier=classifier, theme_of=np.append(old.theme_of, new))
    coder = replace(coder, suggested=old.suggested.union(new.tolist() * old.is_listed))
    codings, summary = code_all(workers, batches, encoded, coder, settings)
    phrases = phrases_in(workers, batches, encoded, codings, classifier, settings, first_part=len(old.theme_of))
    frame = with_new_clusters(old, classifier, summary.tally, stability, phrases)
    added = dict(zip(frame.ids.tolist(), summary.tally.sizes(frame.place_of, len(frame.ids)).tolist(), strict=True))
    ids = [*range(old.next_id, frame.next_id)]
    details = replace(model.details, update=Update(ids, added), n_picked=0, n_random=0, n_examples=settings.n_examples)
    seen = model.seen + _seen(workers, batches)
    examples = best_examples(model.examples + summary.examples, settings.n_examples)
    model = Model(frame, model.flag_counts + summary.flags, examples, details, seen)
    return Coded(with_llm_names(model, ids, settings), batches, encoded, codings)


def read_labels(workers: Workers, batches: list[Handle], names: Sequence[str]) -> Labels:
    return reduce(add, workers.fetch(Labels.of, batches, known={*map(label_key, names)}))


def encode_texts(workers: Workers, batches: list[Handle], frame: Codeframe) -> tuple[list[Handle], list[Handle]]:
    classifier = frame.classifier
    batches = as_units(workers, batches, classifier.vocabulary.analyser.blocks, frame.multi)
    return batches, workers.keep(encode_batch, batches, vocabulary=classifier.vocabulary, embedder=classifier.embedder)


def learn_new_words(
    workers: Workers, batches: list[Handle], old: Classifier, settings: Settings
) -> tuple[Drawn, list[Handle], Handle, Classifier]:
    """The texts' sampling, their encoded parts and their sample, and the classifier with their words."""
    log.debug("Counting words")
    analyser = old.vocabulary.analyser
    drawn = draw_sample(workers, batches, settings, analyser, embedded=bool(old.embedder))
    counts = workers.call(WordCounts.take, drawn.tokens, repeats=drawn.repeats, analyser=analyser)
    vocabulary = extend_vocabulary(old.vocabulary, counts, settings.text.min_df)
    encoded = workers.keep(encode, drawn.parts, batches, vocabulary=vocabulary, embedder=old.embedder)
    sample = gather_sample(workers, drawn, encoded)
    return drawn, encoded, sample, workers.call(with_new_features, sample, classifier=old, vocabulary=vocabulary)


def code_all(
    workers: Workers, batches: list[Handle], encoded: list[Handle], coder: Coder, settings: Settings
) -> tuple[list[Handle], Summary]:
    codings = _code(workers, batches, encoded, coder)
    return codings, _summarise(workers, (batches, encoded, codings), coder, settings)


def _code(workers: Workers, batches: list[Handle], encoded: list[Handle], coder: Coder) -> list[Handle]:
    log.debug("Assigning")
    return workers.keep(code, batches, encoded, coder=coder, n_jobs=workers.n_jobs if len(encoded) == 1 else 1)


def _summarise(workers: Workers, parts: _Parts, coder: Coder, settings: Settings) -> Summary:
    how = {
        "n_parts": len(coder.theme_of),
        "n_examples": settings.n_examples * settings.keep_texts,
        "mask": settings.text.mask,
    }
    return reduce(add, workers.fetch(summarise, *parts, first_rows(workers, parts[0]), **how))


def _name(
    workers: Workers, parts: _Parts, coder: Coder, plan: Plan, found: Clustering, settings: Settings
) -> tuple[Codeframe, Summary]:
    log.debug("Naming")
    classifier, stability = coder.classifier, agreement.stability(found.labels, found.runs)
    with in_background(partial(phrases_in, workers, *parts, classifier, settings), settings.n_jobs) as phrases:
        summary, shown = _summarise(workers, parts, coder, settings), plan.shown(classifier.n_clusters)
        return first_codeframe(classifier, summary.tally, stability, plan.stored(settings), shown, phrases), summary


def _seen(workers: Workers, batches: list[Handle]) -> Seen:
    return reduce(add, workers.fetch(Seen.of, batches))


def _learn(
    workers: Workers, parts: list[Handle], encoded: list[Handle], plan: Plan, vocabulary: Vocabulary, settings: Settings
) -> tuple[Detectors | None, list[Estimate]]:
    """The last part holds the seeds. With one theme a text, picked rows are only more seeds."""
    if not plan.labels.n_random and not (settings.multi and plan.labels.names):
        return None, []
    log.debug("Learning from the coded rows")
    sizes = [sum(workers.fetch(count_rows, parts[:-1]))] * len(parts[:-1]) + [0]
    how = {"rules": plan.rules, "analyser": vocabulary.analyser, "ids": np.arange(len(plan.themes))}
    rows = workers.gather(Rows.joined, workers.keep(rows_of, parts, encoded, sizes, **how))
    return workers.call(first_detectors, rows, kinds=vocabulary.kinds, multi=settings.multi, seed=settings.seed)


def _own_dimensions(batch: Batch) -> int:
    return 0 if batch.embeddings is None else batch.embeddings.shape[1]


def _calibrate(sample: Sample, *, classifier: Classifier, found: Clustering, n_jobs: int | None) -> Classifier:
    return calibrate(classifier, sample.texts, found.labels, agreement.votes(found.labels, found.runs), n_jobs)


def _warn_of_sizes(frame: Codeframe) -> None:
    warn_of_estimates(frame)
    unsampled = frame.definitions.keys() - frame.estimates.keys()  # the others are empty because the sample says so
    if empty := [theme for theme in frame.ids[frame.sizes == 0].tolist() if theme in unsampled]:
        warn(f"No text matches {listed(frame, empty)}; add keywords or examples in the texts' own words, or `embed`.")
    share = frame.sizes.max() / max(frame.base, 1e-9)
    is_known = frame.multi or frame.is_listed or frame.estimates
    if len(frame.ids) > 1 and share > max(GIANT_SHARE, 1.6 / len(frame.ids)) and not is_known:
        warn(
            f"One cluster holds {share:.0%} of the texts; try a larger `n_clusters`, `stop_words` for words that most "
            "texts share, `embed`, or splitting that cluster."
        )
