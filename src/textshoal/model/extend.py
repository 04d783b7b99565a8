"""Carrying a fit from its sample to every row. Only sums come back from the parts."""

from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from textshoal.common.arrays import Array, Matrix, row_hashes
from textshoal.common.workers import Handle, Workers
from textshoal.methods.chain import count_words
from textshoal.methods.space import Teacher
from textshoal.model.calibration import best_bases
from textshoal.model.embedding import Embedder
from textshoal.model.learn import Lesson
from textshoal.model.parts import Counted
from textshoal.model.scorer import Leaves, Scorer
from textshoal.text.non_answers import ORDINARY
from textshoal.text.vocabulary import Vocabulary

SAMPLE_WEIGHT = 0.01  # the sample's rows are counted again with the rest; this much only keeps every leaf alive


def extend_to_all_rows(workers: Workers, counted: list[Handle], lesson: Lesson, vocabulary: Vocabulary) -> Lesson:
    scorer, teacher = lesson.scorer, lesson.outcome.teacher
    bases: list[Handle] = [None] * len(counted)
    for number in range(teacher.rounds if teacher else 0):
        if teacher and number:
            totals = workers.fetch(_word_counts, counted, bases, vocabulary=vocabulary, n_bases=scorer.n_bases)
            teacher = teacher.after_round(*reduce(lambda left, right: tuple(map(add, left, right)), totals))
        seeds = [(scorer.n_texts, number, part) for part in range(len(counted))]
        bases = workers.keep(_teach, counted, bases, seeds, teacher=teacher, vocabulary=vocabulary)
    total = reduce(add, workers.fetch(sum_leaves, counted, bases, scorer=scorer, embedder=lesson.embedder))
    old = scorer.leaves
    leaves = total + Leaves(old.base, *(SAMPLE_WEIGHT * sums for sums in (old.mass, old.volume, old.vectors)))
    shrinkage = scorer.shrinkage * leaves.volume.sum() / old.volume.sum()
    return replace(lesson, scorer=replace(scorer, leaves=leaves, shrinkage=float(shrinkage)))


def sum_leaves(texts: Counted, bases: Array | None, *, scorer: Scorer, embedder: Embedder | None) -> Leaves:
    """A part's sums under the given bases, or under the scorer's own. Repeats are damped, as in the sample."""
    texts = texts.centred(embedder)
    usable = (texts.flags == ORDINARY) | (texts.codes >= 0)
    bases = best_bases(scorer, texts) if bases is None else bases
    leaf = scorer.place(scorer.rows(texts)[0], np.maximum(bases, 0))[0]
    _, kind, repeats = np.unique(row_hashes(texts.features), return_inverse=True, return_counts=True)
    leaf, counts_for = np.where(usable & (bases >= 0), leaf, -1), ((1 + np.log(repeats)) / repeats)[kind]
    return Leaves.of(texts.features, texts.vectors, scorer.weights, leaf, counts_for, scorer.leaves.base)


def _teach(
    texts: Counted, earlier: Array | None, seed: tuple[int, ...], *, teacher: Teacher, vocabulary: Vocabulary
) -> Array:
    usable, bases = np.flatnonzero(texts.flags == ORDINARY), np.full(len(texts), -1)
    if len(usable):
        counts = vocabulary.content(texts.features[usable])
        bases[usable] = teacher.label(counts, None if earlier is None else earlier[usable], np.random.default_rng(seed))
    return bases


def _word_counts(texts: Counted, bases: Array, *, vocabulary: Vocabulary, n_bases: int) -> tuple[Matrix, Array]:
    return count_words(vocabulary.content(texts.features), bases, n_bases), np.bincount(
        bases[bases >= 0], minlength=n_bases
    )
