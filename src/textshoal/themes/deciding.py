"""The one way that a text's themes are decided.

1. `theme_scores` gives each theme a score: the classifier's vote, revised by the learnt layer.
2. `above_threshold` or `best_theme` chooses among them.
3. `with_keywords` overrules that.
4. `with_labels` overrules all three. Only a language model's label yields to a keyword.

`decide` takes the first three steps. The last stands apart, so that a new label needs no other row to be scored again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.special import expit

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Batch, Encoded
from textshoal.discovery.scores import Scores
from textshoal.runtime.arrays import Array, offsets, spans
from textshoal.runtime.threads import thread_map
from textshoal.text.general import FLAG_OF, KINDS, N_UNIT_FLAGS
from textshoal.text.non_answers import EMPTY, NON_ANSWER, ORDINARY, WEAK
from textshoal.themes.codings import (
    KEYWORD,
    KEYWORD_OUTSIDE,
    LABEL,
    LLM,
    MODEL,
    VOTE,
    Codings,
    Pairs,
    best_of_each,
    pair_keys,
)
from textshoal.themes.keywords import Hits, Rule, find_hits, likely_hits
from textshoal.themes.labels import LabelIndex
from textshoal.themes.learnt import Learnt
from textshoal.themes.votes import Block, block_ranges, columns_of, scored

FOLLOWER = 2 * VOTE  # the least score of a text that follows a person's examples
CLEAR_MARGIN = 0.5  # by which a theme passes or fails where the learnt layer has no say
LOG_ODDS = 8.0  # for each unit by which a learnt score passes its threshold


class EarlierSteps(Protocol):
    """The first three steps as an earlier release took them, which a model of that release keeps until it is taught."""

    @property
    def are_votes(self) -> bool:
        """Say whether the model has since been taught, so that the steps now only stand for the classifier's votes."""

    def votes(self, block: Block) -> Pairs: ...

    def pairs(self, block: Block, hits: Hits) -> Pairs: ...

    def detects(self, texts: Encoded, classifier: Classifier) -> Array: ...


@dataclass(frozen=True)
class Coder:
    """A coder holds all that the first three steps need. Equal coders give equal codings."""

    classifier: Classifier
    subcluster_themes: tuple[int, ...]
    multi: bool
    takers: tuple[int, ...]  # the theme of each kind of text with no subject, or -1
    rules: tuple[Rule, ...] = ()
    learnt: Learnt | None = None
    awaiting_review: tuple[int, ...] = ()  # themes that the learnt layer may not give yet
    reject_weak: bool = False
    min_confidence: float = 0
    earlier_steps: EarlierSteps | None = None

    @cached_property
    def theme_of(self) -> Array:
        return np.array(self.subcluster_themes, np.int64)

    @cached_property
    def taker_of(self) -> Array:
        """Return, for each flag of a unit, the theme that takes it or -1."""
        themes = np.full(N_UNIT_FLAGS, -1)
        themes[[FLAG_OF[kind] for kind in KINDS]] = self.takers
        return themes

    @cached_property
    def voted_themes(self) -> Array:
        """Return the themes that can get a vote, and -1."""
        return np.union1d(self.theme_of, self.taker_of)

    @property
    def only_votes(self) -> bool:
        """Say whether each text simply has the theme of its nearest cluster."""
        rejects = self.reject_weak or self.min_confidence
        return not (self.multi or self.rules or self.learnt or rejects or self.earlier_steps)

    def block(self, clauses: Encoded, starts: Array) -> Block:
        return self.block_of(scored(self.classifier, clauses), starts)

    def blocks(self, clauses: Encoded, starts: Array) -> Iterator[tuple[slice, slice, Block]]:
        """Score many texts a few at a time. Each block comes after its rows and its clauses."""
        for rows, own in block_ranges(starts):
            yield rows, own, self.block(clauses.take(own), starts[rows.start : rows.stop + 1] - own.start)

    def block_of(self, scores: Scores, starts: Array) -> Block:
        block = Block(scores, starts, self.theme_of, self.multi, self.taker_of)
        if self.earlier_steps and self.earlier_steps.are_votes:
            return replace(block, earlier_votes=self.earlier_steps.votes)
        return block


def decide(
    batch: Batch, units: Encoded, *, coder: Coder, n_jobs: int | None = 1, kept_scores: dict[int, Scores] | None = None
) -> Codings:
    """Take the first three steps for a batch of texts. The `units` are their clauses, encoded.

    `kept_scores` holds each block's scores by its first row, for a caller that will decide the same rows again.
    """
    starts = batch.starts
    hits = find_hits(batch, coder.rules, coder.classifier.vocabulary.analyser)

    def decide_range(ranges: tuple[slice, slice]) -> Codings:
        rows, clauses = ranges
        known = {} if kept_scores is None else kept_scores
        if rows.start not in known:
            known[rows.start] = scored(coder.classifier, units.take(clauses))
        block = coder.block_of(known[rows.start], starts[rows.start : rows.stop + 1] - clauses.start)
        return decide_block(block, hits.within(clauses), coder)

    ranges = list(block_ranges(starts))
    return Codings.joined(thread_map(decide_range, ranges, n_jobs), [clauses.start for _, clauses in ranges])


def decide_block(block: Block, hits: Hits, coder: Coder, held_out_keys: Array | None = None) -> Codings:
    """Take the first three steps for a block. With the texts' keys, none is scored by what it taught itself."""
    if coder.earlier_steps and not coder.earlier_steps.are_votes:
        pairs = coder.earlier_steps.pairs(block, hits)
    else:
        scores = theme_scores(block, coder, held_out_keys)
        pairs = above_threshold(scores) if coder.multi else best_theme(scores)
        pairs = with_keywords(block, pairs, hits)
    return _with_flags(block, pairs, coder)


def theme_scores(block: Block, coder: Coder, held_out_keys: Array | None = None) -> Pairs:
    """Step 1: score the themes that each clause could have. A score above 0 passes the theme's threshold."""
    votes, learnt = block.votes, coder.learnt
    if learnt is None:
        return votes
    margins = learnt.scores(block, held_out_keys) - learnt.thresholds
    is_voted = block.vote_table(learnt.themes)
    is_awaiting = np.isin(learnt.themes, coder.awaiting_review)
    margins[:, is_awaiting] = np.where(is_voted[:, is_awaiting], CLEAR_MARGIN, -CLEAR_MARGIN)
    margins[block.flags[block.owners] == EMPTY] = -CLEAR_MARGIN
    parts = [_standing_votes(block, learnt, margins)]
    if learnt.is_sampled.any():
        parts.append(_sampled_pairs(block, learnt, margins))
    if not learnt.is_sampled.all():
        parts.append(_followers(block, learnt, margins, is_voted))
    return Pairs.joined(parts)


def _standing_votes(block: Block, learnt: Learnt, margins: Array) -> Pairs:
    """Return the votes that stand. A random sample replaces a theme's votes, and corrections can take some away."""
    votes = block.votes
    columns = columns_of(votes.theme, learnt.themes)
    taught = np.flatnonzero(columns >= 0)
    is_overruled = np.zeros(len(votes), bool)
    is_overruled[taught] = learnt.is_sampled[columns[taught]]
    if block.multi:
        is_overruled[taught] |= margins[votes.clause[taught], columns[taught]] <= 0
    return votes[~is_overruled]


def _sampled_pairs(block: Block, learnt: Learnt, margins: Array) -> Pairs:
    """Return the pairs that pass the thresholds which a random sample set."""
    clauses, columns = np.nonzero((margins > 0) & learnt.is_sampled)
    passed = margins[clauses, columns]
    leads = passed
    if not block.multi:
        leads = passed - _best_rival(np.where(learnt.is_sampled, margins, 0), clauses, columns)
    return block.given(clauses, learnt.themes[columns], passed, expit(LOG_ODDS * leads), MODEL)


def _followers(block: Block, learnt: Learnt, margins: Array, is_voted: Array) -> Pairs:
    """Return the pairs of the clauses that are so like a person's examples that they follow them."""
    clauses, columns = np.nonzero((margins > 0) & ~learnt.is_sampled & ~is_voted)
    passed = margins[clauses, columns]
    return block.given(clauses, learnt.themes[columns], FOLLOWER + passed, expit(LOG_ODDS * passed), MODEL)


def above_threshold(scores: Pairs) -> Pairs:
    """Step 2, with several themes a text: keep all that pass. A leftover cluster takes only a clause with no other."""
    passed = scores[scores.score > 0]
    is_leftover = passed.is_leftover
    return passed[~is_leftover | ~np.isin(passed.clause, passed.clause[~is_leftover])]


def best_theme(scores: Pairs) -> Pairs:
    """Step 2, with one theme a text: keep the best of those that pass."""
    if (np.diff(scores.row) > 0).all():
        return scores[scores.score > 0]
    best = scores[best_of_each(scores.row, scores.score)]
    return best[best.score > 0]


def with_keywords(block: Block, pairs: Pairs, hits: Hits) -> Pairs:
    """Step 3: give each text the themes whose keywords it holds."""
    if not len(hits.clause):
        return pairs
    ones = np.ones(len(hits.clause))
    ruled = block.given(hits.clause, hits.theme, ones, ones, KEYWORD)
    ruled.source[hits.is_outside] = KEYWORD_OUTSIDE
    if block.multi:
        return Pairs.joined([pairs[~(pairs.is_leftover & np.isin(pairs.clause, ruled.clause))], ruled])
    # Of several keywords, the model's own choice wins, or else the nearest theme. No fit is above 1.
    ruled = ruled[best_of_each(ruled.row, ruled.fit + 2 * np.isin(ruled.keys, pairs.keys))]
    return Pairs.joined([pairs[~np.isin(pairs.row, ruled.row)], ruled])


def with_labels(
    batch: Batch, units: Encoded, codings: Codings, keys: Array, first_row: int, *, labels: LabelIndex, coder: Coder
) -> Codings:
    """Step 4: give each labelled row its label's themes, and no others. Where the model agrees, its quote stays."""
    rows, given = labels.labels_of(keys, first_row)
    themes = [label.themes for label in given]
    if not len(rows):
        return codings
    is_labelled = np.zeros(len(codings), bool)
    is_labelled[rows] = True
    pair_rows = np.repeat(rows, [len(own) for own in themes])
    pair_themes = np.array([theme for own in themes for theme in own], np.int64)
    wanted = pair_keys(pair_rows, pair_themes)

    agreed = codings.pairs[np.isin(codings.pairs.keys, wanted)]
    agreed = replace(agreed, confidence=np.ones(len(agreed), np.float32), source=np.full(len(agreed), LABEL, np.int8))
    missed = ~np.isin(wanted, agreed.keys)
    added = labelled_pairs(units, batch.starts, pair_rows[missed], pair_themes[missed], coder)
    labelled = Pairs.joined([agreed, added]).ranked()
    by_a_person = np.zeros(len(codings), bool)
    by_a_person[rows] = [label.giver == "person" for label in given]
    labelled.source[~by_a_person[labelled.row]] = LLM

    # A language model overrules neither a person's keywords, nor their wish to count the non-answers.
    old = codings.pairs
    is_rule = np.isin(old.source, [KEYWORD, KEYWORD_OUTSIDE]) | (units.flags[old.clause] == NON_ANSWER)
    stands = ~is_labelled[old.row] | (is_rule & ~by_a_person[old.row])
    if codings.multi:
        labelled = labelled[~np.isin(labelled.keys, old.keys[stands])]
    else:
        labelled = labelled[~np.isin(labelled.row, old.row[stands])]
    pairs = Pairs.joined([old[stands], labelled])

    flags = codings.flags.copy()
    flags[is_labelled & (flags == WEAK)] = ORDINARY
    flags[labelled.row] = ORDINARY
    return replace(
        codings,
        pairs=pairs[np.argsort(pairs.row, kind="stable")],
        repeats=codings.repeats[~is_labelled[codings.repeats.row]],
        second=np.where(is_labelled, -1, codings.second),
        flags=flags,
        is_labelled=by_a_person,
    )


def labelled_pairs(units: Encoded, starts: Array, rows: Array, themes: Array, coder: Coder) -> Pairs:
    """Make a pair of each row and the theme beside it, with the clause that speaks most for that theme."""
    parts = []
    for some, _ in block_ranges(offsets(starts[rows + 1] - starts[rows])):
        owners, clauses = spans(starts[rows[some]], starts[rows[some] + 1])
        block = coder.block(units.take(clauses), offsets(np.bincount(owners, minlength=len(rows[some]))))
        every, ones = np.arange(len(clauses)), np.ones(len(clauses))
        pairs = block.given(every, themes[some][owners], ones, ones, LABEL)
        merits = pairs.fit
        if coder.learnt and coder.multi:
            columns = columns_of(pairs.theme, coder.learnt.themes)
            merits = np.where(columns >= 0, coder.learnt.scores(block)[every, columns], merits)
        if coder.rules and coder.multi:
            ruled, columns = np.unique(pairs.theme, return_inverse=True)
            hits = likely_hits(block.scores.texts, coder.rules, ruled, coder.classifier.vocabulary)
            merits = np.where(hits[every, columns], VOTE, merits)
        best = best_of_each(owners, merits)
        parts.append(replace(pairs[best], row=rows[some].astype(np.int32), clause=clauses[best].astype(np.int32)))
    return Pairs.joined(parts)


def _best_rival(margins: Array, texts: Array, columns: Array) -> Array:
    """Return, for each text and column, the text's highest margin in another column, or 0."""
    if margins.shape[1] < 2:
        return np.zeros(len(texts))
    second, first = np.partition(margins, -2, axis=1)[:, -2:].T
    return np.maximum(np.where(margins[texts, columns] == first[texts], second[texts], first[texts]), 0)


def _with_flags(block: Block, pairs: Pairs, coder: Coder) -> Codings:
    """Flag the rows, and leave out the pairs that are too doubtful. Only the classifier's vote can be a close call."""
    flags = block.flags.copy()
    flags[pairs.row] = ORDINARY
    second = np.full(len(block), -1)
    if not block.multi:
        by_vote = np.zeros(len(block), bool)
        by_vote[pairs.row[pairs.is_vote]] = True
        flags[by_vote & block.is_weak] = WEAK
        if coder.reject_weak:
            pairs = pairs[flags[pairs.row] != WEAK]
        second = np.where(by_vote, block.runners_up, -1)
    if coder.min_confidence:
        is_doubtful = pairs.confidence < coder.min_confidence
        if not block.multi:
            flags[pairs.row[is_doubtful]] = WEAK
        pairs = pairs[~is_doubtful]
    return Codings.of(block.multi, pairs, second.astype(np.int32), flags, np.zeros(len(block), bool))
