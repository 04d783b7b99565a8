"""Finding new themes among the texts that a model fits poorly."""

from dataclasses import replace

import numpy as np

from textshoal.common.arrays import Array, compact, stack_rows, sum_by_label, unit_rows
from textshoal.common.threads import serial_blas
from textshoal.methods import agreement
from textshoal.methods.consensus import find_consensus
from textshoal.methods.linear import dot_rows
from textshoal.methods.space import Space
from textshoal.model.calibration import best_bases, fits
from textshoal.model.embedding import Embedder
from textshoal.model.learn import LEAVES_PER_CLUSTER, deal_leaves
from textshoal.model.sample import Sample
from textshoal.model.scorer import Leaves, Scorer
from textshoal.text.vocabulary import Vocabulary

POOR_FIT = 1.5  # times the fit below which a text is weak
BETTER_FIT = 1.7  # how many times better a new cluster must fit its texts than the old ones do
SAME_THEME = 0.25  # the cosine above which two new clusters are one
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
    themes = np.full(len(old_fit), -1)
    with serial_blas():
        space = sample.take(poor).space(vocabulary, scorer.weights)
        outcome = find_consensus(space, None if len(poor) > 2 else 1, rng, n_jobs)
        themes[poor] = _unite_alike(space, outcome.labels)
        for _ in range(ROUNDS):
            wider = _with_bases(scorer, sample, themes, vocabulary, rng)
            found = best_bases(wider, sample.texts)
            themes = _worthy(found - scorer.n_bases, fits(wider, sample.texts, found), old_fit, sample, least, scorer)
        if themes.max() < 0:
            return scorer, np.empty(0)
        labels = np.where(themes[poor] < 0, themes.max() + 1, themes[poor])
        stability = agreement.stability(labels, [_unite_alike(space, run) for run in outcome.runs])
        return _with_bases(scorer, sample, themes, vocabulary, rng), np.resize(stability, themes.max() + 1)


def _unite_alike(space: Space, labels: Array) -> Array:
    """The consensus always finds two clusters or more, even in one theme."""
    while labels.max() > 0:
        centroids = unit_rows(sum_by_label(space.rows, labels, labels.max() + 1, space.weights))
        cosines = np.triu(dot_rows(centroids, centroids), 1)
        if cosines.max() < SAME_THEME:
            break
        kept, absorbed = np.unravel_index(cosines.argmax(), cosines.shape)
        labels = compact(np.where(labels == absorbed, kept, labels))
    return labels


def _worthy(themes: Array, fit: Array, old_fit: Array, sample: Sample, least: int, scorer: Scorer) -> Array:
    """Renumber the themes that are large enough and fit their texts well. All other texts get -1."""
    worthy = np.full(len(themes), -1)
    for theme in np.unique(themes[themes >= 0]):
        texts = (themes == theme) & (fit > old_fit)
        needed = max(BETTER_FIT * np.median(old_fit[themes == theme]), POOR_FIT * np.median(scorer.weak_below))
        if sample.repeats[texts].sum() >= least and np.median(fit[themes == theme]) > needed:
            worthy[texts] = worthy.max() + 1
    return worthy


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
    )
    gains, weak_below = (
        np.pad(scorer.gains, (0, n_new), constant_values=1),
        np.pad(scorer.weak_below, (0, n_new), "median"),
    )
    return replace(scorer, leaves=leaves, gains=gains, weak_below=weak_below)
