"""Each row's themes. Every output reads these codings."""

from dataclasses import dataclass, replace

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Batch, Encoded
from textshoal.discovery.scores import BLOCK_ROWS, Scores, map_scores, score
from textshoal.runtime.arrays import Array, first_of_each_kind, offsets
from textshoal.runtime.threads import blocks, thread_map
from textshoal.text.non_answers import NO_KNOWN_WORDS, ORDINARY, WEAK
from textshoal.text.tokens import as_string
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.pairs import MODEL, Pairs
from textshoal.themes.rules import Rules
from textshoal.themes.steps import Block

CLOSE_SECOND = 0.25  # of the best theme's probability


@dataclass(frozen=True)
class Codings:
    """They hold subclusters, not themes, and so outlast any edit."""

    pairs: Pairs  # ranked
    second: Array  # for each row, a subcluster of the second-best theme where that is close, or -1
    flags: Array  # for each row
    is_given: Array  # for each row, whether a person coded it
    quotes: list[str] | None  # with several themes a text, each pair's clause

    def __len__(self) -> int:
        return len(self.flags)

    @classmethod
    def joined(cls, parts: list["Codings"]) -> "Codings":
        firsts = offsets(np.array([*map(len, parts)]))
        pairs = [replace(part.pairs, row=part.pairs.row + first) for part, first in zip(parts, firsts, strict=False)]
        quotes = None if parts[0].quotes is None else [quote for part in parts for quote in part.quotes or ()]
        second, flags, is_given = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("second", "flags", "is_given")
        )
        return cls(Pairs.joined(pairs), second, flags, is_given, quotes)

    @property
    def is_counted(self) -> Array:
        """Which rows could have a theme. With several themes a text, those are the base of the shares."""
        return np.isin(self.flags, [ORDINARY, NO_KNOWN_WORDS][: 1 + (self.quotes is not None)]) | np.isin(
            np.arange(len(self)), self.pairs.row
        )

    def by_theme(self, theme_of: Array) -> Pairs:
        """A pair for each row and theme, whose `clause` is its place among the quotes."""
        return replace(self.pairs, clause=np.arange(len(self.pairs))).one_each(theme_of)


@dataclass(frozen=True)
class Coder:
    """All that decides a text's themes."""

    classifier: Classifier
    theme_of: Array  # each subcluster's theme, or -1
    multi: bool
    reject_weak: bool
    rules: Rules
    suggested: frozenset[int]  # themes that take only the texts that have no other

    @classmethod
    def of(cls, frame: Codeframe, reject_weak: bool) -> "Coder":
        return cls(frame.classifier, frame.theme_of, frame.multi, reject_weak, Rules.of(frame), frame.suggested)

    @property
    def only_scores(self) -> bool:
        is_ruled = self.rules.keywords or len(self.rules.corrections.keys) or self.classifier.detectors
        return not (self.multi or self.reject_weak or is_ruled)


def code(batch: Batch, texts: Encoded, *, coder: Coder, n_jobs: int | None) -> Codings:
    """With several themes a text, `texts` are the batch's clauses."""
    starts, classifier = batch.starts, coder.classifier
    ruled, given = coder.rules.keyword_hits(batch, classifier.vocabulary.analyser), coder.rules.given(batch)

    def code_block(rows: slice) -> Codings:
        clauses = slice(starts[rows.start], starts[rows.stop])
        scores, own = score(classifier, texts.take(clauses)), starts[rows.start : rows.stop + 1] - clauses.start
        block = Block(scores, own, scores.texts.summed(own), coder.theme_of, coder.multi)
        flags, second = block.whole.flags, np.full(len(block.whole), -1, np.int32)
        first, second, flags = (block.by_anchor_words(), second, flags) if coder.multi else _best_theme(scores, coder)
        pairs = first
        for detectors in classifier.detectors:
            pairs = block.detected(pairs, detectors)
        if coder.rules.keywords:
            pairs = block.with_keywords(pairs, *_within(clauses, *ruled))
        if coder.multi and coder.suggested:
            listed = ~np.isin(coder.theme_of[pairs.subcluster], [-1, *coder.suggested])
            pairs = pairs[listed | ~np.isin(pairs.row, pairs.row[listed])]
        is_given = np.isin(np.arange(rows.start, rows.stop), given[0])
        if is_given.any():
            pairs = block.with_labels(pairs, *_within(rows, *given))
        if pairs is not first:  # a row that the centroids did not settle is neither weak nor a close call
            revised = is_given | (_outcomes(pairs, len(flags)) != _outcomes(first, len(flags)))
            second, flags = np.where(revised, -1, second), np.where(revised, block.whole.flags, flags)
            flags[pairs.row[revised[pairs.row]]] = ORDINARY
        pairs = replace(pairs, clause=pairs.clause + clauses.start).ranked()
        quotes = [as_string(batch.units[at]).strip() for at in pairs.clause.tolist()] if coder.multi else None
        return Codings(pairs, second, flags, is_given, quotes)

    return Codings.joined(thread_map(code_block, blocks(len(batch.texts), BLOCK_ROWS) or [slice(0, 0)], n_jobs))


def theme_ids(_: Batch, texts: Encoded, *, coder: Coder) -> Array:
    """For a coder that only scores, this is quicker: a text's subcluster matters only where a cluster is split."""
    classifier, theme_of = coder.classifier, coder.theme_of
    first_parts = np.searchsorted(classifier.cluster_of, np.arange(classifier.n_clusters))
    is_split = (theme_of != theme_of[first_parts][classifier.cluster_of]).any()
    parts = map_scores(lambda one: one.placement[0] if is_split else first_parts[one.cluster], classifier, texts)
    return np.where(texts.flags == ORDINARY, theme_of[np.concatenate(parts)], -1).astype(np.int64)


def theme_probabilities(batch: Batch, texts: Encoded, *, coder: Coder) -> Array:
    """(texts, themes). They add up to 1, except with several themes a text."""
    theme_of, ids = coder.theme_of, np.unique(coder.theme_of[coder.theme_of >= 0])
    chances = np.zeros((len(batch.texts), len(ids)))
    if not coder.multi:
        by_block = map_scores(lambda one: one.probabilities(theme_of)[:, -len(ids) :], coder.classifier, texts)
        chances = np.where((texts.flags == ORDINARY)[:, None], np.vstack(by_block, dtype=np.float64), 1)
        chances /= chances.sum(axis=1, keepdims=True)
    if coder.only_scores:
        return chances
    pairs = code(batch, texts, coder=coder, n_jobs=1).by_theme(theme_of)
    columns = np.searchsorted(ids, theme_of[pairs.subcluster])
    if not coder.multi:
        overruled = (pairs.source != MODEL) | (chances.argmax(axis=1)[pairs.row] != columns)
        pairs, columns = pairs[overruled], columns[overruled]
        chances[pairs.row] *= 1 - pairs.confidence[:, None].astype(np.float64)
    chances[pairs.row, columns] += pairs.confidence
    return chances


def _best_theme(scores: Scores, coder: Coder) -> tuple[Pairs, Array, Array]:
    """Each text's best subcluster, a close second, and its flag."""
    theme_of = first_of_each_kind(coder.theme_of)[1]  # in the clusters' order, which spares moving their scores
    a_part_of = np.append(np.unique(theme_of, return_index=True)[1], -1).astype(np.int32)
    (subcluster, fit), flags, rows = scores.placement, scores.texts.flags, np.arange(len(scores.texts))
    chances, own = scores.probabilities(theme_of), (rows, theme_of[subcluster])
    confidence, chances[own] = chances[own], -1
    chance = chances[rows, rival := chances.argmax(axis=1)]
    weak = (flags == ORDINARY) & (fit < scores.classifier.weak_below[scores.cluster])
    scored = (flags == ORDINARY) & ~(weak & coder.reject_weak)
    pairs = Pairs(rows, subcluster, confidence, fit.astype(np.float32), np.full(len(rows), MODEL), rows)
    second = a_part_of[np.where(scored & (chance >= CLOSE_SECOND * confidence), rival, -1)]
    return pairs[scored], second, np.where(weak, WEAK, flags).astype(np.uint8)


def _within(block: slice, places: Array, themes: Array) -> tuple[Array, Array]:
    inside = (block.start <= places) & (places < block.stop)
    return places[inside] - block.start, themes[inside]


def _outcomes(pairs: Pairs, n_rows: int) -> Array:
    return np.bincount(pairs.row, pairs.subcluster + 2.0 * pairs.confidence + pairs.source + 1, n_rows)
