"""Carrying a fit from its sample to every row. Only sums come back from the parts."""

from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from textshoal.common.arrays import Array
from textshoal.common.workers import Handle, Workers
from textshoal.model.calibration import best_bases
from textshoal.model.embedding import Embedder
from textshoal.model.learn import Lesson
from textshoal.model.parts import Counted
from textshoal.model.sampling import Sampling
from textshoal.model.scorer import Leaves, Scorer
from textshoal.text.non_answers import ORDINARY

SAMPLE_WEIGHT = 0.01  # the sample's rows are counted again with the rest; this much only keeps every leaf alive


def extend_to_all_rows(
    workers: Workers, counted: list[Handle], keys: list[Handle], lesson: Lesson, sampling: Sampling
) -> Lesson:
    scorer, old = lesson.scorer, lesson.scorer.leaves
    sums = workers.fetch(sum_leaves, counted, keys, scorer=scorer, embedder=lesson.embedder, sampling=sampling)
    start = Leaves(old.base, *(SAMPLE_WEIGHT * total for total in old.totals))
    leaves = reduce(add, sums, start).rounded()
    shrinkage = scorer.shrinkage * leaves.volume.sum() / old.volume.sum()
    return replace(lesson, scorer=replace(scorer, leaves=leaves, shrinkage=float(shrinkage)))


def sum_leaves(
    texts: Counted,
    keys: Array,
    bases: Array | None = None,
    *,
    scorer: Scorer,
    embedder: Embedder | None,
    sampling: Sampling,
) -> Leaves:
    """A part's sums under the given bases, or under the scorer's own. Repeats are damped, as in the sample."""
    texts, repeats = texts.centred(embedder), sampling.repeats_of(keys)
    usable = (texts.flags == ORDINARY) | (texts.codes >= 0)
    bases = best_bases(scorer, texts) if bases is None else bases
    leaf = np.where(usable & (bases >= 0), scorer.place(scorer.rows(texts)[0], np.maximum(bases, 0))[0], -1)
    counts_for = (1 + np.log(repeats)) / repeats
    return Leaves.of(texts.features, texts.vectors, scorer.weights, leaf, counts_for, scorer.leaves.base)
