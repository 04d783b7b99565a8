"""A whole fit, on any workers: count, learn from a sample, carry that to every row, and describe the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from textshoal.common.arrays import Array, offsets, rank_by_size
from textshoal.common.progress import log, warn
from textshoal.common.threads import serial_blas
from textshoal.common.workers import Handle, Workers
from textshoal.methods import agreement
from textshoal.model.calibration import calibrate
from textshoal.model.embedding import Embedder
from textshoal.model.extend import extend_to_all_rows
from textshoal.model.groups import group_clusters, similarities
from textshoal.model.guidance import label_names, promoted_words
from textshoal.model.keywords import keywords_of, name_clusters
from textshoal.model.learn import Lesson, learn
from textshoal.model.parts import count_part, prepare
from textshoal.model.privacy import masked_names
from textshoal.model.sample import (
    Sample,
    distinct_sample,
    distinct_tokens,
    sampled_counts,
    sampled_tokens,
    with_words_in_order,
)
from textshoal.model.sampling import choose_sampling, look_over, text_keys, total_overview
from textshoal.model.scorer import Scorer
from textshoal.model.settings import Settings, warn_of_unused
from textshoal.model.themes import Themes
from textshoal.model.verdicts import Tally, Verdicts, judge, tally_part
from textshoal.text.selection import build_vocabulary
from textshoal.text.vocabulary import Vocabulary

GIANT_SHARE = 0.5


@dataclass(frozen=True)
class Scored:
    """A model, and for each part its counts and verdicts, which stay with the workers."""

    themes: Themes
    counted: list[Handle]
    verdicts: list[Handle]


def fit_parts(workers: Workers, batches: list[Handle], settings: Settings, embedder: Embedder | None) -> Scored:
    warn_of_unused(settings)
    log.debug("Tokenising")
    parts = workers.keep(prepare, batches, pretokenized=settings.text.pretokenized)
    keys = workers.keep(text_keys, parts, *[batches] * bool(embedder))
    overview = total_overview(workers.fetch(look_over, parts, keys))
    sampling = choose_sampling(overview, settings.sample_size, settings.seed)
    names = label_names(overview.labels, settings.n_clusters) if settings.method == "guided" else []

    log.debug("Counting words")
    tokens = workers.gather(distinct_tokens, workers.keep(sampled_tokens, parts, keys, sampling=sampling))
    vocabulary = workers.call(
        build_vocabulary, tokens, repeats=sampling.repeats_of(sampling.keys), options=settings.text
    )
    if embedder:
        embedder.check_languages(vocabulary.analyser.languages)
    # Embedding every row of a large corpus would take hours, so there the embeddings only shape the sample's clusters.
    embed_all = embedder is not None and (sampling.is_whole or embedder.encoder is None)
    counting = {"vocabulary": vocabulary, "names": names, "embedder": embedder if embed_all else None}
    counted = workers.keep(count_part, parts, *[batches] * embed_all, **counting)
    to_embed = [batches] if embedder and not embed_all else []
    drawn = workers.keep(sampled_counts, counted, keys, *to_embed, sampling=sampling, embedder=embedder)
    sample = workers.gather(distinct_sample, drawn, sampling=sampling)
    if settings.method == "narrow":
        (sample,) = workers.keep(with_words_in_order, [sample], [tokens], vocabulary=vocabulary)
    del parts, drawn, tokens, overview

    least_rows = settings.min_size * sampling.share
    lesson = workers.call(
        learn, sample, vocabulary=vocabulary, settings=settings, embedder=embedder, least_rows=least_rows
    )
    if not sampling.is_whole:
        log.debug("Extending the fit from the sample to every row")
        lesson = lesson if embed_all else lesson.without_embeddings()
        lesson = extend_to_all_rows(workers, counted, keys, lesson, sampling)
    scorer = workers.call(_finish, sample, lesson=lesson, n_jobs=settings.n_jobs)

    log.debug("Assigning")
    verdicts = judge_parts(workers, counted, scorer, lesson.embedder, scorer.leaves.base, settings.reject_weak)
    tally = tally_parts(workers, batches, counted, verdicts, scorer, settings)
    findings = {**lesson.outcome.findings, "method": settings.method}
    if not sampling.is_whole:
        findings["sample"] = scorer.n_texts
    shown_names = masked_names(names) if settings.text.mask else names
    with serial_blas():
        themes = _describe(vocabulary, replace(lesson, scorer=scorer), tally, shown_names, findings)
    _warn_of_a_giant(themes)
    return Scored(themes, counted, verdicts)


def judge_parts(
    workers: Workers, counted: list[Handle], scorer: Scorer, embedder: Embedder | None, owner: Array, reject_weak: bool
) -> list[Handle]:
    n_jobs = workers.n_jobs if len(counted) == 1 else 1
    return workers.keep(
        judge, counted, scorer=scorer, embedder=embedder, owner=owner, reject_weak=reject_weak, n_jobs=n_jobs
    )


def tally_parts(
    workers: Workers,
    batches: list[Handle],
    counted: list[Handle],
    verdicts: list[Handle],
    scorer: Scorer,
    settings: Settings,
) -> Tally:
    first_rows = offsets(np.array(list(workers.fetch(_length, verdicts))))[:-1].tolist()
    how = {"n_leaves": len(scorer.leaves), "keep_texts": settings.keep_texts, "mask": settings.text.mask}
    return reduce(add, workers.fetch(tally_part, batches, counted, verdicts, first_rows, **how))


def _length(verdicts: Verdicts) -> int:
    return len(verdicts.leaf)


def _finish(sample: Sample, *, lesson: Lesson, n_jobs: int | None) -> Scorer:
    texts, outcome = sample.centred(lesson.embedder).texts, lesson.outcome
    return calibrate(lesson.scorer, texts, agreement.votes(outcome.labels, outcome.runs), n_jobs)


def _describe(
    vocabulary: Vocabulary, lesson: Lesson, tally: Tally, given: Sequence[str], findings: dict[str, Any]
) -> Themes:
    scorer, base = lesson.scorer, lesson.scorer.leaves.base
    bases, sizes = scorer.leaves.grouped(base), np.bincount(base, tally.sizes)
    ids, groups = rank_by_size(sizes), group_clusters(similarities(bases, scorer, vocabulary), sizes)
    if lesson.outcome.emphasis is not None:
        findings["promoted_words"] = promoted_words(bases, vocabulary, lesson.outcome.emphasis, given)
    names = dict(zip(ids.tolist(), given, strict=False))
    group_names = name_clusters(keywords_of(bases.grouped(groups), vocabulary))
    of_leaves, history = (ids[base], groups[base], lesson.stability[base]), lesson.outcome.history
    themes = Themes(
        vocabulary, scorer, lesson.embedder, *of_leaves, tally, names, group_names, len(ids), history, findings
    )
    # The names are filled in last, so that the keywords, which are slow to find, are found once.
    unnamed = sorted(ids[len(given) :].tolist())
    names.update(zip(unnamed, name_clusters([themes.keywords[at] for at in unnamed], given), strict=True))
    for group in np.flatnonzero(np.bincount(groups) == 1):
        group_names[group] = names[ids[np.argmax(groups == group)]]
    return themes


def _warn_of_a_giant(themes: Themes) -> None:
    share = themes.sizes.max() / max(themes.sizes.sum(), 1e-9)
    if len(themes.ids) > 1 and share > max(GIANT_SHARE, 1.6 / len(themes.ids)):
        warn(
            f"One cluster holds {share:.0%} of the texts; try a larger `n_clusters`, `stop_words` for words that most "
            "texts share, `embed`, or splitting that cluster."
        )
