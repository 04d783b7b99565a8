"""The classifier's votes: the themes that it gives texts by their clusters alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.scores import BLOCK_ROWS, Scores, score
from textshoal.runtime.arrays import Array, row_of_entries, step_for_at_most
from textshoal.runtime.threads import blocks
from textshoal.text.non_answers import FLAGS, NON_ANSWER, ORDINARY
from textshoal.themes.codings import GENERAL_VOTE, LEFTOVER_VOTE, MODEL, VOTE, Pairs, best_of_each

CLOSE_SECOND = 0.25  # of the best theme's chance
CLEAR_CHANCE = 0.75  # a clause with no anchor word earns its cluster if that is three times as likely as all the rest


@dataclass(frozen=True)
class Block:
    """A block is a few texts, with the classifier's scores for their clauses."""

    scores: Scores
    starts: Array  # each text's first clause, and then the number of clauses
    theme_of: Array  # each subcluster's theme, or -1
    multi: bool
    takers: Array  # by a unit's flag, the theme that takes it for having no subject; or -1
    earlier_votes: Callable[["Block"], Pairs] | None = None  # only in a model of an earlier release

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def owners(self) -> Array:
        """Return each clause's text."""
        return row_of_entries(self.starts)

    @cached_property
    def flags(self) -> Array:
        """Return each text's flag. A text is ordinary if any of its clauses is."""
        flags = np.where(self.scores.flags < len(FLAGS), self.scores.flags, ORDINARY).astype(np.uint8)
        if len(flags) == len(self):
            return flags
        is_ordinary = np.minimum.reduceat(flags, self.starts[:-1]) == ORDINARY
        return np.where(is_ordinary, ORDINARY, np.maximum.reduceat(flags, self.starts[:-1])).astype(np.uint8)

    @cached_property
    def is_weak(self) -> Array:
        """Say which clauses fit even their best cluster poorly."""
        _, fit = self.scores.placement
        return (self.scores.flags == ORDINARY) & (fit < self.scores.classifier.weak_below[self.scores.cluster])

    @cached_property
    def votes(self) -> Pairs:
        """Return a pair for each clause and theme that the model gives it before anything is learnt."""
        votes = self.earlier_votes(self) if self.earlier_votes else self.cluster_votes
        if not len(self.general_votes):
            return votes
        votes = Pairs.joined([votes, self.general_votes])
        return votes[np.argsort(votes.clause, kind="stable")]

    @cached_property
    def general_votes(self) -> Pairs:
        """Return a pair for each clause that has no subject, if a theme takes its kind."""
        flags = self.scores.flags
        is_in_an_answer = (flags == NON_ANSWER) & (self.flags[self.owners] != NON_ANSWER)
        clauses = np.flatnonzero((self.takers[flags] >= 0) & ~is_in_an_answer)
        ones = np.ones(len(clauses))
        pairs = self.given(clauses, self.takers[flags[clauses]], GENERAL_VOTE * ones, ones, MODEL)
        return replace(pairs, fit=ones.astype(np.float32))

    @cached_property
    def cluster_votes(self) -> Pairs:
        """Return a pair for each clause and theme that its clusters give it. A dropped theme's have the theme -1."""
        if self.multi:
            return self._votes_by_anchor_words()
        subcluster, fit = self.scores.placement
        texts = np.flatnonzero(self.scores.flags == ORDINARY)
        return self.voted(texts, subcluster[texts], fit[texts], self._best_two[0][texts])

    @property
    def runners_up(self) -> Array:
        """With one theme a text, return each text's second-best theme where that is close, or -1."""
        return self._best_two[1]

    def vote_table(self, themes: Array) -> Array:
        """Return the votes as a table of (clauses, themes). The theme -1 is voted for where no other is."""
        votes = self.votes[self.votes.theme >= 0]
        table = np.zeros((len(self.owners), len(themes)), bool)
        columns = columns_of(votes.theme, themes)
        wanted = np.flatnonzero(columns >= 0)
        table[votes.clause[wanted], columns[wanted]] = True
        if (themes < 0).any():
            table[:, themes < 0] = (np.bincount(votes.clause, minlength=len(table)) == 0)[:, None]
        return table

    def voted(self, clauses: Array, subclusters: Array, fit: Array, confidence: Array) -> Pairs:
        """Make the votes of these clauses for these subclusters' themes."""
        scores = np.where(self.scores.classifier.is_leftover(subclusters), LEFTOVER_VOTE, VOTE)
        return self._pairs(clauses, self.theme_of[subclusters], subclusters, fit, scores, confidence, MODEL)

    def given(self, clauses: Array, themes: Array, scores: Array, confidence: Array, source: int) -> Pairs:
        """Make pairs of these clauses and themes, whatever the votes, and find each one's nearest subcluster."""
        subclusters, fit = (column[clauses] for column in self.scores.placement)
        with_subclusters = np.flatnonzero(np.isin(themes, self.theme_of))
        for some in blocks(len(with_subclusters), BLOCK_ROWS):
            at = with_subclusters[some]
            cosines = np.where(self.theme_of == themes[at, None], self.scores.by_subcluster(clauses[at]), -np.inf)
            subclusters[at] = cosines.argmax(axis=1)
            fit[at] = cosines[np.arange(len(at)), subclusters[at]]
        return self._pairs(clauses, themes, subclusters, fit, scores, confidence, source)

    def anchored(self) -> tuple[Array, Array, Array]:
        """Return the clause, the cluster and its chance for each use of an anchor word."""
        features = self.scores.texts.features
        clauses = row_of_entries(features.indptr)
        clusters, chances = (column[features.indices] for column in self.scores.classifier.anchors)
        found = (clusters >= 0) & (self.scores.flags[clauses] == ORDINARY)
        return clauses[found], clusters[found], chances[found]

    def _votes_by_anchor_words(self) -> Pairs:
        """Give a clause each cluster that it holds an anchor word of, or with none, a cluster that it clearly fits.

        A codeframe's theme has few anchors, since it was not found by its words, so any clause that fits it earns it.
        """
        scores, classifier = self.scores, self.scores.classifier
        clauses, clusters, chances = self.anchored()
        best = best_of_each(clauses * np.int64(classifier.n_clusters) + clusters, chances)
        subclusters, fit = scores.placed(clauses[best], clusters[best])
        anchored = self.voted(clauses[best], subclusters, fit, chances[best])
        if not classifier.n_added:
            return Pairs.joined([anchored, self._votes_by_fit(scores, clauses)])

        # The clusters of later updates only add votes, so that the first fit's themes keep their counts.
        as_fitted = self._votes_by_fit(
            scores.among_the_first(classifier.n_fitted), clauses[clusters < classifier.n_fitted]
        )
        later = self._votes_by_fit(scores, clauses)
        return Pairs.joined(
            [anchored, as_fitted, later[classifier.cluster_of[later.subcluster] >= classifier.n_fitted]]
        )

    def _votes_by_fit(self, scores: Scores, anchored: Array) -> Pairs:
        """Make the votes of the clauses that earn their best cluster by fitting it, if they are not `anchored`."""
        classifier, every = scores.classifier, np.arange(len(self.owners))
        subclusters, fit = scores.placement
        chance, _, _ = scores.own_and_rival(classifier.cluster_of, scores.cluster)
        is_clear = (chance >= CLEAR_CHANCE) & ~np.isin(every, anchored)
        fits = (scores.flags == ORDINARY) & (fit >= classifier.weak_below[scores.cluster])
        earns = fits & (is_clear | (scores.cluster < classifier.n_given))
        # An anchor's chance is over a half, and this kind of vote always ranks below it.
        return self.voted(every[earns], subclusters[earns], fit[earns], chance[earns] / 2)

    @cached_property
    def _best_two(self) -> tuple[Array, Array]:
        """Return the chance of each text's own theme, and its close runner-up or -1."""
        subclusters, _ = self.scores.placement
        confidence, rival, rival_chance = self.scores.own_and_rival(self.theme_of, self.theme_of[subclusters])
        return confidence, np.where(rival_chance >= CLOSE_SECOND * confidence, rival, -1)

    def _pairs(
        self, clauses: Array, themes: Array, subclusters: Array, fit: Array, score: Array, chance: Array, source: int
    ) -> Pairs:
        return Pairs(
            row=self.owners[clauses],
            clause=clauses.astype(np.int32),
            theme=themes.astype(np.int32),
            subcluster=subclusters.astype(np.int32),
            fit=fit.astype(np.float32),
            score=score.astype(np.float32),
            confidence=chance.astype(np.float32),
            source=np.full(len(clauses), source, np.int8),
        )


def scored(classifier: Classifier, clauses: Encoded) -> Scores:
    """Score some clauses. A label that led the fit has no say here, so a saved model gives the same votes."""
    return score(classifier, replace(clauses, codes=np.full(len(clauses), -1, np.int32)))


def block_ranges(starts: Array) -> Iterator[tuple[slice, slice]]:
    """Divide texts into blocks of about equally many clauses, and give each one's rows and clauses.

    There is always one block, even if it is empty.
    """
    n_texts, n_clauses = len(starts) - 1, int(starts[-1])
    n_blocks = max(step_for_at_most(BLOCK_ROWS, n_clauses), 1)
    firsts = np.unique(np.searchsorted(starts, np.arange(n_blocks) * n_clauses // n_blocks, "right") - 1)
    for first, end in pairwise([*firsts.tolist(), n_texts]):
        yield slice(first, end), slice(int(starts[first]), int(starts[end]))


def columns_of(wanted: Array, themes: Array) -> Array:
    """Return the place of each wanted id among `themes`, which may be in any order, or -1."""
    places = np.full(max(wanted.max(initial=0), themes.max(initial=0)) + 2, -1)
    places[themes] = np.arange(len(themes))
    return places[wanted]
