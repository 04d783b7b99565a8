"""Fitting the learnt layer afresh from the decisions. It needs no rows, so every door gets the same layer.

Only a random sample says how common a theme is. So a theme that the sample was coded for gets a threshold that gives it
its share of the texts, and any other theme takes only the texts that are much like its examples.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textshoal.runtime.arrays import Array, row_of_entries
from textshoal.runtime.threads import serial_blas
from textshoal.themes.deciding import Coder
from textshoal.themes.decisions import Decisions
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.keywords import likely_hits
from textshoal.themes.learnt import HALFWAY, Learnt, Linear
from textshoal.themes.lessons import Lessons, as_table, lessons_of, micro_f1
from textshoal.themes.readings import ReadRows
from textshoal.themes.ridge import Ridge, Space
from textshoal.themes.shares import Readings, Uncoded, estimate_shares
from textshoal.themes.thresholds import in_any_gap, only_the_best, rival_thresholds, threshold

CORPUS_WEIGHT = 80  # in rows, of all the uncoded texts together, which mostly need no correction
PICKED_SHARE = 0.7  # of an example's held-out score, that a text needs to follow; then most of its subject does
SEED_SHARE = 0.3  # of a name's own score, which is what a text scores that holds the name among other words
TRUST_IN_VOTES = 1.0  # in rows: before any is read, the classifier's vote is taken at its word


class _Sample(NamedTuple):
    """The random sample as tables of (rows, themes), with each row's weight."""

    truth: Array
    scores: Array  # held out
    is_ruled: Array
    weights: Array
    readings: Readings | None


def learn(
    decisions: Decisions, kept: KeptTexts, reference: KeptTexts, guides: Mapping[int, int], coder: Coder
) -> Learnt | None:
    """Fit the learnt layer, or return None if the classifier's votes already agree with all that was decided.

    The `reference` texts stand for the rows that the random sample was drawn from. The `coder` has no learnt layer.
    """
    if not len(kept):
        return None
    lessons = lessons_of(decisions, kept, guides, coder)
    with serial_blas():
        sampled = _from_the_sample(lessons, decisions, kept, reference, coder)
        picked = _from_examples(lessons, sampled, coder)
    if sampled and picked:
        return _side_by_side(sampled, picked)
    return sampled or picked


def _errors(lessons: Lessons, sampled: Learnt | None, coder: Coder) -> Array:
    """Return, as (texts, themes), 1 where a vote is missing and -1 where one is wrong, if that is yet to be learnt."""
    errors = lessons.targets - lessons.votes
    is_none = lessons.themes < 0
    if coder.multi:
        errors[:, is_none] = 0  # having no theme follows from lacking each
        errors[lessons.is_seed] = np.maximum(errors[lessons.is_seed], 0)
    else:
        errors = np.maximum(errors, 0)  # a move to another theme already takes a text from the old one
    errors[lessons.has_led] = 0
    has_no_words = np.diff(lessons.texts.whole.features.indptr) == 0
    errors[has_no_words] = 0

    # The sample has had its say on the classifier's themes, on those that it taught, and on having none.
    errors[np.ix_(lessons.is_sampled, np.isin(lessons.themes, coder.voted_themes) | is_none)] = 0
    if sampled:
        errors[:, np.isin(lessons.themes, sampled.themes) | is_none] = 0
    return errors


def _from_examples(lessons: Lessons, sampled: Learnt | None, coder: Coder) -> Learnt | None:
    """Learn where the votes were wrong about the picked rows and the seeds, for the themes that no sample taught."""
    errors = _errors(lessons, sampled, coder)
    columns = np.flatnonzero(errors.any(axis=0))
    if not len(columns):
        return None

    texts, errors = lessons.texts, errors[:, columns]
    space = Space.of(coder.classifier)
    # Most edits leave the errors as they were, and then so is their regression.
    key = texts, errors.shape, errors.tobytes(), lessons.is_seed.tobytes()
    linear, held_out = space.memo.get("errors", key, lambda: _regression_of_errors(errors, lessons, space))
    return Learnt(
        themes=lessons.themes[columns],
        linear=linear,
        vote_weights=np.ones(len(columns)),
        thresholds=np.full(len(columns), HALFWAY),
        is_sampled=np.zeros(len(columns), bool),
        taught_keys=texts.keys,
        held_out=texts.best_clause(held_out + lessons.clause_votes[:, columns]),
    )


def _regression_of_errors(errors: Array, lessons: Lessons, space: Space) -> tuple[Linear, Array]:
    """Return a model in which a text that should follow the examples scores over a half, and its held-out scores."""
    texts = lessons.texts
    weights = np.append(np.ones(len(texts)), CORPUS_WEIGHT * space.usual_shares)
    points = space.points(texts.whole)
    kernel = space.kernel_with_the_usual(points)
    ridge = Ridge(space, points.followed_by(space.usual), kernel, weights, has_intercept=False)
    duals = ridge.solve(np.pad(errors, ((0, len(space.usual)), (0, 0))))
    owners = row_of_entries(texts.starts)
    fitted, held_out = ridge.scores(duals, space.points(texts.clauses), owners)

    def mean_on_examples(scores: Array) -> Array:
        return texts.best_clause(scores * errors[owners]).sum(axis=0) / np.square(errors).sum(axis=0)

    # A text follows if it scores nearly what an example would have scored, had it been left out. Examples that have
    # little in common score far better than that only by being in the regression, and then only near copies follow.
    as_fitted, as_left_out = mean_on_examples(fitted), mean_on_examples(held_out)
    to_follow_rows = PICKED_SHARE * np.maximum(as_left_out, as_fitted - as_left_out)
    to_follow_seeds = np.maximum(SEED_SHARE * as_fitted, PICKED_SHARE * as_left_out)
    has_only_seeds = ~errors[~lessons.is_seed].any(axis=0)
    needed = np.where(has_only_seeds, to_follow_seeds, to_follow_rows)
    scales = np.where(needed > 0, HALFWAY / np.maximum(needed, 1e-6), 0).astype(np.float32)
    return ridge.linear(duals * scales), held_out * scales


def _from_the_sample(
    lessons: Lessons, decisions: Decisions, kept: KeptTexts, reference: KeptTexts, coder: Coder
) -> Learnt | None:
    """Learn the themes that the sample was coded for, unless the votes alone agree with it about as well."""
    sample = [label for label in decisions.teaching_sample if label.weight > 0]
    places = kept.places([label.key for label in sample])
    unasked = [theme for label in sample for theme in label.unasked]
    is_in_the_sample = (lessons.targets + lessons.votes)[lessons.is_sampled].any(axis=0)
    is_met = is_in_the_sample | ~np.isin(lessons.themes, coder.voted_themes)
    columns = np.flatnonzero(is_met & (lessons.themes >= 0) & ~np.isin(lessons.themes, unasked))
    if not (sample and len(columns)) or (places < 0).any():
        return None
    learnt = _regression(lessons, columns, coder)

    truth = as_table([label.themes for label in sample], learnt.themes)
    weights = np.array([label.weight for label in sample])
    scores, is_voted, is_ruled = _scored(kept.take(places), learnt, coder)
    readings, read = None, ReadRows.of(decisions)
    if read and (kept.places(read.keys) >= 0).all():
        others, _, _ = _scored(kept.take(kept.places(read.keys)), learnt, coder)
        readings = read.readings([label.key for label in sample], scores.clip(0, 1), others.clip(0, 1), learnt.themes)
    thresholds = _thresholds(_Sample(truth, scores, is_ruled, weights, readings), reference, decisions, learnt, coder)
    margins = scores - thresholds
    by_votes = _found(is_voted, is_ruled, margins, coder.multi)
    by_learning = _found(margins > 0, is_ruled, margins, coder.multi)
    if not is_an_improvement(truth, by_votes, by_learning):
        return None
    return replace(learnt, thresholds=thresholds)


def _thresholds(sample: _Sample, reference: KeptTexts, decisions: Decisions, learnt: Learnt, coder: Coder) -> Array:
    """Set the thresholds that give each theme the share of the uncoded rows which the sample says that it has."""
    truth, scores, is_ruled, weights, readings = sample
    if len(reference):
        others, _, others_ruled = _scored(reference, learnt, coder)
        labelled, themes = decisions.taught_index.find(reference.keys)
        other_weights = reference.weights
    else:  # the sample stands for the rows by itself
        others, others_ruled, other_weights = scores, is_ruled, weights
        labelled, themes = np.empty(0, np.int64), []
    uncoded = Uncoded.of(np.maximum(others.clip(0, 1), others_ruled), other_weights)
    shares = estimate_shares(truth, np.maximum(scores.clip(0, 1), is_ruled), weights, uncoded, readings).estimate

    # Keywords and labels come after the threshold, so the texts that they settle are set aside first.
    settled = others_ruled.copy() if coder.multi else only_the_best(others_ruled, others)
    settled[labelled] = as_table(themes, learnt.themes)
    wanted = np.maximum(shares * uncoded.weight - other_weights @ settled, 0)
    is_free = np.ones(len(others), bool)
    is_free[labelled] = False
    if coder.multi:
        is_open = is_free[:, None] & ~others_ruled
        by_theme = zip(others.T, is_open.T, wanted, strict=True)
        thresholds = np.array([threshold(own[some], other_weights[some], count) for own, some, count in by_theme])
        return in_any_gap(thresholds, scores, truth)
    is_free &= ~others_ruled.any(axis=1)
    may_have_none = not truth.any(axis=1).all()
    return rival_thresholds(others[is_free], other_weights[is_free], wanted, may_have_none=may_have_none)


def _regression(lessons: Lessons, columns: Array, coder: Coder) -> Learnt:
    """Regress these columns on the texts and on the classifier's votes. The thresholds are still to be set."""
    texts = lessons.texts
    space = Space.of(coder.classifier)
    points = space.points(texts.whole)
    ridge = Ridge(space, points, points.kernel(points), np.ones(len(texts)), has_intercept=True)
    targets, votes = lessons.targets[:, columns], lessons.votes[:, columns].astype(np.float32)

    # By generalised least squares, a vote weighs as much as it says beyond what the texts do.
    vote_duals = ridge.solve(votes)
    agreed = (vote_duals * targets).sum(axis=0) + TRUST_IN_VOTES
    vote_weights = np.clip(agreed / ((vote_duals * votes).sum(axis=0) + TRUST_IN_VOTES), 0, 1)
    duals = ridge.solve(targets - vote_weights * votes)
    _, held_out = ridge.scores(duals, space.points(texts.clauses), row_of_entries(texts.starts))
    return Learnt(
        themes=lessons.themes[columns],
        linear=ridge.linear(duals),
        vote_weights=vote_weights,
        thresholds=np.full(len(columns), HALFWAY),
        is_sampled=np.ones(len(columns), bool),
        taught_keys=texts.keys,
        held_out=texts.best_clause(held_out + vote_weights * lessons.clause_votes[:, columns]).astype(np.float32),
    )


def _scored(texts: KeptTexts, learnt: Learnt, coder: Coder) -> tuple[Array, Array, Array]:
    """Return three tables of (texts, themes): the held-out scores, the votes, and the keywords' likely hits."""
    scores, votes = [], []
    for rows, _, block in coder.blocks(texts.clauses, texts.starts):
        scores.append(learnt.scores(block, texts.keys[rows]))
        votes.append(block.vote_table(learnt.themes))
    hits = likely_hits(texts.clauses, coder.rules, learnt.themes, coder.classifier.vocabulary)
    return texts.best_clause(np.vstack(scores)), texts.best_clause(np.vstack(votes)), texts.best_clause(hits)


def _found(passed: Array, is_ruled: Array, margins: Array, multi: bool) -> Array:
    """Return the themes that each text would get, from those that pass or have a keyword."""
    if multi:
        return passed | is_ruled
    return only_the_best(np.where(is_ruled.any(axis=1, keepdims=True), is_ruled, passed), margins)


def is_an_improvement(truth: Array, before: Array, after: Array) -> bool:
    """Say whether a coding agrees better with the sample than another, and mends more than one of its rows.

    The thresholds were fitted to these rows, so one is easily mended. The tables are (rows, themes).
    """
    n_mended = np.count_nonzero((after != truth).sum(axis=1) < (before != truth).sum(axis=1))
    return bool(n_mended > 1 and micro_f1(truth, after) > micro_f1(truth, before))


def _side_by_side(first: Learnt, second: Learnt) -> Learnt:
    """Join the columns of two layers that were learnt from the same texts."""
    linear = Linear(
        sparse.hstack([first.linear.words, second.linear.words], format="csr").sorted_indices(),
        np.hstack([first.linear.vectors, second.linear.vectors]),
        np.append(first.linear.intercepts, second.linear.intercepts),
    )
    return Learnt(
        themes=np.append(first.themes, second.themes),
        linear=linear,
        vote_weights=np.append(first.vote_weights, second.vote_weights),
        thresholds=np.append(first.thresholds, second.thresholds),
        is_sampled=np.append(first.is_sampled, second.is_sampled),
        taught_keys=first.taught_keys,
        held_out=np.hstack([first.held_out, second.held_out]),
    )
