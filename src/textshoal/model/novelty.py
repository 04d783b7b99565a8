"""Finding new themes among the texts that a model fits poorly."""

from dataclasses import replace

import numpy as np
from scipy.special import rel_entr

from textshoal.common.arrays import Array, stack_rows, unit_rows
from textshoal.common.threads import serial_blas
from textshoal.methods import agreement
from textshoal.methods.consensus import find_consensus
from textshoal.methods.repeats import set_apart, unite_alike
from textshoal.model.calibration import best_bases, fits
from textshoal.model.embedding import Embedder
from textshoal.model.learn import LEAVES_PER_CLUSTER, deal_leaves
from textshoal.model.sample import Sample
from textshoal.model.scorer import Leaves, Scorer
from textshoal.text.vocabulary import Vocabulary

POOR_FIT = 1.8  # times the fit below which a text is weak
BETTER_FIT = 1.3  # how many times better a new cluster must fit its texts than the old ones do
NO_FIT = 0.5  # times the fit below which a text is weak
LEAST_RISE = 1.5  # how many times commoner than before a new theme's words must be
LEAST_SURPRISE = 0.8  # in standard errors beyond that rise
UNSEEN_COUNT = 0.5
MOST_REPEATED = 50  # texts that are tried as themes by themselves
ROUNDS = 3


def find_new_themes(
    sample: Sample,
    *,
    scorer: Scorer,
    vocabulary: Vocabulary,
    embedder: Embedder | None,
    least: int,
    seed: int,
    n_jobs: int | None,
) -> tuple[Scorer, Array]:
    """The scorer with a base added for each new theme of `least` texts or more, and those themes' stability."""
    sample, rng = sample.centred(embedder), np.random.default_rng(seed)
    old_bases = best_bases(scorer, sample.texts)
    old_fit = fits(scorer, sample.texts, old_bases)
    poor = np.flatnonzero(old_fit <= POOR_FIT * scorer.weak_below[old_bases])
    if sample.repeats[poor].sum() < least:
        return scorer, np.empty(0)
    themes, surprise = np.full(len(old_fit), -1), _surprise(scorer, sample)
    unknown = old_fit < NO_FIT * scorer.weak_below[old_bases]
    commonest = np.argsort(-sample.repeats[poor], kind="stable")[:MOST_REPEATED]
    repeated = commonest[sample.repeats[poor][commonest] >= least]
    with serial_blas():
        space = sample.take(poor).space(vocabulary, scorer.weights)
        outcome = find_consensus(space, None if len(poor) > 2 else 1, rng, n_jobs)
        # The consensus always finds two clusters or more, even in one theme.
        themes[poor], *runs = (
            unite_alike(space.rows, space.weights, set_apart(space, labels, repeated))
            for labels in (outcome.labels, *outcome.runs)
        )
        for _ in range(ROUNDS):
            wider = _with_bases(scorer, sample, themes, vocabulary, rng)
            found = best_bases(wider, sample.texts)
            themes = _worthy(found - scorer.n_bases, fits(wider, sample.texts, found), old_fit, sample, least, scorer)
            themes = _unexpected(themes, unknown, surprise, sample, scorer)
        if themes.max() < 0:
            return scorer, np.empty(0)
        labels = np.where(themes[poor] < 0, themes.max() + 1, themes[poor])
        stability = agreement.stability(labels, runs)
        return _with_bases(scorer, sample, themes, vocabulary, rng), np.resize(stability, themes.max() + 1)


def _worthy(themes: Array, fit: Array, old_fit: Array, sample: Sample, least: int, scorer: Scorer) -> Array:
    """Renumber the themes that are large enough and fit their texts well. All other texts get -1."""
    worthy = np.full(len(themes), -1)
    for theme in np.unique(themes[themes >= 0]):
        texts = (themes == theme) & (fit > old_fit)
        needed = max(BETTER_FIT * np.median(old_fit[themes == theme]), POOR_FIT * np.median(scorer.weak_below))
        if sample.repeats[texts].sum() >= least and np.median(fit[themes == theme]) > needed:
            worthy[texts] = worthy.max() + 1
    return worthy


def _surprise(scorer: Scorer, sample: Sample) -> Array:
    """For each feature, by how many standard errors its count exceeds what `LEAST_RISE` times its old rate gives."""
    together = np.zeros(len(sample.texts), np.int32)
    now, before = (
        Leaves.of(sample.texts.features, None, scorer.weights, together, sample.repeats, together[:1]),
        scorer.leaves,
    )
    per_text = now.volume.sum() / sample.repeats.sum()
    count, old_count = now.mass.sum(axis=0) / per_text, before.mass.sum(axis=0) / per_text + UNSEEN_COUNT
    odds, total = LEAST_RISE * now.volume.sum() / before.volume.sum(), count + old_count
    expected = total * odds / (1 + odds)
    deviance = 2 * (rel_entr(count, expected) + rel_entr(old_count, total - expected))
    return np.sign(count - expected) * np.sqrt(np.maximum(deviance, 0))


def _unexpected(themes: Array, unknown: Array, surprise: Array, sample: Sample, scorer: Scorer) -> Array:
    """Keep the themes whose words have risen, or whose texts fit nothing. The others were always there, as corners
    of broad clusters, and a small cluster always fits its texts better than a broad one."""
    if themes.max() < 0:
        return themes
    numbers, member = np.arange(themes.max() + 1), themes >= 0
    sums = scorer.sums(Leaves.of(sample.texts.features, None, scorer.weights, themes, sample.counts_for, numbers))
    kept = unit_rows(sums).power(2) @ surprise > LEAST_SURPRISE
    kept |= np.bincount(themes[member], unknown[member]) > np.bincount(themes[member]) / 2
    return np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[themes]


def _with_bases(
    scorer: Scorer, sample: Sample, themes: Array, vocabulary: Vocabulary, rng: np.random.Generator
) -> Scorer:
    if themes.max(initial=-1) < 0:
        return scorer
    members, n_new = sample.take(np.flatnonzero(themes >= 0)), themes.max() + 1
    space, old = members.space(vocabulary, scorer.weights), scorer.leaves
    leaf, base = deal_leaves(space, themes[themes >= 0], rng, LEAVES_PER_CLUSTER * n_new)
    new = Leaves.of(members.texts.features, space.vectors, scorer.weights, leaf, space.weights, base + scorer.n_bases)
    leaves = Leaves(
        np.concatenate([old.base, new.base]),
        stack_rows([old.mass, new.mass]),
        np.concatenate([old.volume, new.volume]),
        np.vstack([old.vectors, new.vectors]),
        np.concatenate([old.counts, new.counts]),
    )
    leaves = leaves.rounded()
    gains, weak_below = (
        np.pad(scorer.gains, (0, n_new), constant_values=1),
        np.pad(scorer.weak_below, (0, n_new), "median"),
    )
    return replace(scorer, leaves=leaves, gains=gains, weak_below=weak_below, floors=np.pad(scorer.floors, (0, n_new)))
