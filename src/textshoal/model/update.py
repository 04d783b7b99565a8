"""New texts into a fitted model: assigning them, or learning from them too."""

from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from textshoal.common.arrays import Array, compact, document_frequency, rank_by_size, widened
from textshoal.common.progress import log
from textshoal.common.threads import serial_blas
from textshoal.common.workers import Handle, Workers
from textshoal.methods.linear import inverse_document_frequency
from textshoal.model.edit import with_new_names
from textshoal.model.extend import sum_leaves
from textshoal.model.fit import Scored, judge_parts, tally_parts
from textshoal.model.groups import similarities
from textshoal.model.novelty import find_new_themes
from textshoal.model.parts import count_batch, count_part, prepare
from textshoal.model.sample import Sample, distinct_sample, distinct_tokens, sampled_counts, sampled_tokens
from textshoal.model.sampling import choose_sampling, look_over, text_keys, total_overview
from textshoal.model.scorer import Leaves, Scorer
from textshoal.model.settings import Settings
from textshoal.model.themes import Themes
from textshoal.model.verdicts import Tally, Verdicts
from textshoal.text.census import Census
from textshoal.text.non_answers import ORDINARY
from textshoal.text.selection import extend_vocabulary
from textshoal.text.vocabulary import Vocabulary

LEAST_NEW_THEME = 5


def assign_parts(workers: Workers, batches: list[Handle], themes: Themes, settings: Settings) -> Scored:
    """The result's sizes and examples are those of these texts alone."""
    log.debug("Assigning")
    counted = workers.keep(count_batch, batches, vocabulary=themes.vocabulary, embedder=themes.embedder)
    verdicts = judge_parts(workers, counted, themes.scorer, themes.embedder, themes.owner, settings.reject_weak)
    tally = tally_parts(workers, batches, counted, verdicts, themes.scorer, settings)
    findings = {name: value for name, value in themes.findings.items() if name != "update"}
    return Scored(replace(themes, tally=tally, findings=findings), counted, verdicts)


def update_parts(workers: Workers, batches: list[Handle], themes: Themes, settings: Settings) -> Scored:
    log.debug("Counting words")
    analyser, embedder = themes.vocabulary.analyser, themes.embedder
    parts = workers.keep(prepare, batches, pretokenized=analyser.pretokenized)
    keys = workers.keep(text_keys, parts, *[batches] * bool(embedder))
    overview = total_overview(workers.fetch(look_over, parts, keys))
    sampling = choose_sampling(overview, settings.sample_size, settings.seed)
    tokens = workers.gather(distinct_tokens, workers.keep(sampled_tokens, parts, keys, sampling=sampling))
    census = workers.call(Census.take, tokens, repeats=sampling.repeats_of(sampling.keys), analyser=analyser)
    vocabulary = extend_vocabulary(themes.vocabulary, census, settings.text.min_df)
    counted = workers.keep(count_part, parts, batches, vocabulary=vocabulary, embedder=embedder)
    drawn = workers.keep(sampled_counts, counted, keys, sampling=sampling)
    sample = workers.gather(distinct_sample, drawn, sampling=sampling)

    log.debug("Looking for new themes")
    old = workers.call(_with_new_features, sample, scorer=themes.scorer, vocabulary=vocabulary)
    how = {"least": max(settings.min_size, LEAST_NEW_THEME), "seed": settings.seed, "n_jobs": settings.n_jobs}
    scorer, stability = workers.call(
        find_new_themes, sample, scorer=old, vocabulary=vocabulary, embedder=embedder, **how
    )
    new_base = scorer.leaves.base[len(old.leaves) :] - old.n_bases
    owner = np.concatenate([themes.owner, themes.next_id + new_base])
    verdicts = judge_parts(workers, counted, scorer, embedder, owner, reject_weak=False)
    fitting = workers.keep(_old_bases_that_fit, verdicts, base=scorer.leaves.base, n_old=old.n_bases)
    sums = workers.fetch(sum_leaves, counted, keys, fitting, scorer=scorer, embedder=embedder, sampling=sampling)
    scorer = replace(scorer, leaves=reduce(add, sums, scorer.leaves).rounded())

    log.debug("Assigning")
    verdicts = judge_parts(workers, counted, scorer, embedder, owner, settings.reject_weak)
    tally = tally_parts(workers, batches, counted, verdicts, scorer, settings)
    return Scored(_grown(replace(themes, vocabulary=vocabulary), scorer, new_base, stability, tally), counted, verdicts)


def _with_new_features(sample: Sample, *, scorer: Scorer, vocabulary: Vocabulary) -> Scorer:
    n_old, n_texts = len(scorer.weights), scorer.n_texts + len(sample.texts)
    idf = inverse_document_frequency(np.maximum(document_frequency(sample.texts.features)[n_old:], 1), n_texts)
    weights = np.concatenate([scorer.weights, idf * scorer.kind_weights[vocabulary.kinds[n_old:]]], dtype=np.float32)
    leaves = replace(scorer.leaves, mass=widened(scorer.leaves.mass, len(weights)))
    steer = np.insert(scorer.steer, [n_old] * len(idf), 0, axis=1)
    return replace(scorer, weights=weights, n_texts=n_texts, leaves=leaves, steer=steer)


def _old_bases_that_fit(verdicts: Verdicts, *, base: Array, n_old: int) -> Array:
    """Weak texts teach the old clusters nothing, or those would drift towards whatever comes."""
    bases = base[verdicts.leaf]
    return np.where((verdicts.flags == ORDINARY) & (bases < n_old), bases, -1)


def _grown(themes: Themes, scorer: Scorer, new_base: Array, stability: Array, tally: Tally) -> Themes:
    """New clusters get the next ids, largest first, and the group of the old cluster that they are most like."""
    n_old_leaves, n_old = len(themes.owner), len(themes.ids)
    new_ids = themes.next_id + rank_by_size(np.bincount(new_base, tally.sizes[n_old_leaves:]))
    owner = np.concatenate([themes.owner, new_ids[new_base]])
    clusters: Leaves = scorer.leaves.grouped(compact(owner))
    with serial_blas():
        nearest = similarities(clusters, scorer, themes.vocabulary)[n_old:, :n_old].argmax(axis=1)
    old_groups = themes.leaf_groups[np.unique(themes.owner, return_index=True)[1]]
    added = np.bincount(compact(owner), tally.sizes).tolist()
    update = {"new": sorted(new_ids.tolist()), "added": [*zip(np.unique(owner).tolist(), added, strict=True)]}
    grown = replace(
        themes,
        scorer=scorer,
        owner=owner,
        leaf_groups=np.concatenate([themes.leaf_groups, old_groups[nearest][new_ids[new_base] - themes.next_id]]),
        leaf_stability=np.concatenate([themes.leaf_stability, stability[new_base]]),
        tally=themes.tally + tally,
        next_id=themes.next_id + len(new_ids),
        findings=themes.findings | {"update": update},
    )
    return with_new_names(grown)
