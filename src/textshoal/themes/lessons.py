"""Detectors from coded rows. Only a random sample says how common a theme is, so the two kinds differ in the cut."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textshoal.discovery.detectors import Detectors
from textshoal.discovery.encoding import Encoded
from textshoal.runtime.arrays import Array, inverse, membership
from textshoal.themes.codeframe import Estimate
from textshoal.themes.ridge import Space
from textshoal.themes.rows import OTHER, RANDOM, SEED, Rows
from textshoal.themes.shares import estimate_shares

LOG_ODDS = 8.0  # for a unit of the regression's score
ENOUGH_ROWS = 5  # with fewer coded rows, a theme cannot be counted
MOST_CODED = 6000  # distinct texts to learn from; the time grows with the cube
SPACE_TEXTS, BACKGROUND_TEXTS = 10_000, 1500
BACKGROUND_WEIGHT = 100  # in rows, of all the uncoded texts together, which mostly lack any one theme
PICKED_CUT = 0.65  # of a picked row's held-out score; then most of its subject follows, and little else
SEED_CUT = 0.3  # of a name's own score, which is what a text scores that holds the name among other words


class Check(NamedTuple):
    """What a random sample says of a way of coding."""

    estimates: list[Estimate]
    agreement: float  # micro F1


def check_present(rows: Rows) -> Check:
    """Of the model as it is, which must not have learnt from the sample."""
    return _check(rows, _shares(rows, rows.present.astype(np.float64)), rows.present)


class Learner:
    """The detectors that it gives have the themes' columns for their clusters."""

    def __init__(
        self, rows: Rows, kinds: Array, seed: int, usual: Encoded | None = None, n_jobs: int | None = 1
    ) -> None:
        """`usual` stands for the texts that a model has seen before, since the rows may be only a few."""
        self.rows, self._kinds = rows, kinds
        distinct = rows.take(np.unique(rows.keys, return_index=True)[1])
        extra = [usual] if usual else []
        texts = Encoded.joined([distinct.texts.take(slice(SPACE_TEXTS)), *extra])
        self._space = Space.of(texts, kinds, np.random.default_rng(seed), n_jobs)
        uncoded = np.flatnonzero(~distinct.is_given)[:BACKGROUND_TEXTS]
        self._background = Encoded.joined([distinct.texts.take(uncoded), *extra])

    def from_picked(self, targets: Array) -> Detectors:
        """`targets` (rows, detectors) is true for each detector's examples."""
        n_examples, only_seeds = np.maximum(targets.sum(axis=0), 1), ~targets[self.rows.kinds != SEED].any(axis=0)
        followers = np.zeros((len(self._background), targets.shape[1]), bool)
        for _ in range(2):  # the second time, the uncoded texts that followed the examples are examples too
            detectors, fitted, held_out = self._fit(targets, followers)
            level, expected = ((scores * targets).sum(axis=0) / n_examples for scores in (fitted, held_out))
            # Examples that have little in common predict each other badly, and then only their near copies follow.
            cuts = PICKED_CUT * np.maximum(expected, level - expected)
            cuts = np.where(only_seeds, np.maximum(SEED_CUT * level, PICKED_CUT * expected), cuts)
            uncoded = detectors.margins(self._background, self._kinds)
            cuts = np.where(level > 0, [*map(_lowered_to_a_gap, uncoded.T, cuts)], 1)
            followers = uncoded > cuts
        return detectors.shifted(cuts, LOG_ODDS / np.maximum(level, 0.1))

    def from_random(self, multi: bool) -> tuple[Detectors, Check]:
        """Each theme's cut gives it as many rows as it is estimated to have."""
        rows = self.rows
        detectors, _, scores = self._fit(rows.given, None)
        others, shares = rows.kinds == OTHER, _shares(rows, np.maximum(np.clip(scores, 0, 1), rows.ruled))
        truth, weights = rows.given[rows.kinds == RANDOM], rows.weights
        settled = np.where(rows.is_given[:, None], rows.given, rows.ruled if multi else _first(rows.ruled, scores))
        wanted = np.maximum(shares[0] * weights[others].sum() - weights[others] @ settled[others], 0)
        free = others & ~rows.is_given & (multi | ~rows.ruled.any(axis=1))
        if multi:
            open_scores = np.where(rows.ruled, -1, scores)[free]
            cuts = np.array([_cut(own, weights[free], n) for own, n in zip(open_scores.T, wanted, strict=True)])
            found = (scores > cuts) | rows.ruled
        else:
            cuts = _rival_cuts(scores[free], weights[free], wanted, has_none=not truth.any(axis=1).all())
            found = _first(np.where(rows.ruled.any(axis=1, keepdims=True), rows.ruled, scores > cuts), scores - cuts)
        return detectors.shifted(cuts, np.full(len(cuts), LOG_ODDS)), _check(rows, shares, found)

    def _fit(self, targets: Array, followers: Array | None) -> tuple[Detectors, Array, Array]:
        """Every row's scores, as they are and with its own text left out. Copies of a text are one example.

        With `followers`, the uncoded texts take part, with those for their targets.
        """
        rows, coded = self.rows, np.flatnonzero(self.rows.kinds != OTHER)
        keys, first, text = np.unique(rows.keys[coded], return_index=True, return_inverse=True)
        means = membership(text, len(keys)).T @ targets[coded].astype(np.float32) / np.bincount(text)[:, None]
        rarity = (means * inverse(means.sum(axis=0))).max(axis=1)
        kept = np.sort(np.argsort(-np.minimum(rarity, 1 / 50).round(2), kind="stable")[:MOST_CODED])
        texts, means, weights = rows.texts.take(coded[first[kept]]), means[kept], np.ones(len(kept))
        if followers is not None and len(followers):
            texts, means = Encoded.joined([texts, self._background]), np.vstack([means, followers])
            weights = np.pad(weights, (0, len(followers)), constant_values=min(BACKGROUND_WEIGHT / len(followers), 1))
        detectors, left_out = self._space.fit(texts, means, weights)
        fitted, learnt = detectors.margins(rows.texts, self._kinds), np.isin(rows.keys, keys[kept])
        held_out = fitted.copy()
        held_out[learnt] = left_out[np.searchsorted(keys[kept], rows.keys[learnt])]
        return detectors, fitted, held_out


def _shares(rows: Rows, chances: Array) -> Array:
    sample, others = rows.kinds == RANDOM, rows.kinds == OTHER
    return estimate_shares(
        rows.given[sample], chances[sample], rows.weights[sample], chances[others], rows.weights[others]
    )


def _check(rows: Rows, shares: Array, found: Array) -> Check:
    sample, coded = rows.kinds == RANDOM, rows.kinds > SEED
    low, high = rows.weights[coded] @ rows.given[coded] + shares[1:] * rows.weights[rows.kinds == OTHER].sum()
    hits, n_found, n_coded = (one[sample].sum(axis=0) for one in (found & rows.given, found, rows.given))
    measures = low, high, hits * inverse(n_found), hits * inverse(n_coded), n_coded
    estimates = [Estimate(*row) for row in zip(*(column.tolist() for column in measures), strict=True)]
    thin = [replace(one, precision=None, recall=None) if one.n_coded < ENOUGH_ROWS else one for one in estimates]
    return Check(thin, 2 * hits.sum() / max(n_found.sum() + n_coded.sum(), 1))


def _lowered_to_a_gap(scores: Array, cut: float) -> float:
    """Where no text scores between a third and two thirds of the cut, those above stand apart and all follow."""
    return cut if ((cut / 3 < scores) & (scores < 2 * cut / 3)).any() else 2 * cut / 3


def _cut(scores: Array, weights: Array, wanted: float) -> float:
    """The score above which the rows weigh as near to `wanted` as they can."""
    values, kind = np.unique(-scores, return_inverse=True)
    if not len(values):
        return 0.5
    bounds = np.concatenate([[max(0.5, -values[0]) + 0.1], -values, [-values[-1] - 0.1]])
    at = np.abs(np.append(0, np.bincount(kind, weights).cumsum()) - wanted).argmin()
    return float(bounds[at] + bounds[at + 1]) / 2


def _rival_cuts(scores: Array, weights: Array, wanted: Array, has_none: bool) -> Array:
    """As `_cut`, where a text has only the theme that is furthest above its cut."""
    cuts, floor = np.zeros(len(wanted)), 0 if has_none else -2  # without the label (none), every text has a theme
    if not has_none:
        wanted = wanted * weights.sum() / max(wanted.sum(), 1e-9)
    margins = scores.T.copy()
    for _ in range(8):
        for theme, own in enumerate(scores.T):
            margins[theme] = floor
            cuts[theme] = _cut(own - margins.max(axis=0), weights, wanted[theme])
            margins[theme] = own - cuts[theme]
    return cuts + floor


def _first(allowed: Array, scores: Array) -> Array:
    """Only each row's best allowed theme."""
    return allowed & (np.arange(scores.shape[1]) == np.where(allowed, scores, -np.inf).argmax(axis=1, keepdims=True))
