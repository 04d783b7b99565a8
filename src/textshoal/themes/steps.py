"""The steps from scores to pairs: the centroids, then the detectors, then keywords, then people's labels."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from textshoal.discovery.detectors import Detectors
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.scores import Scores
from textshoal.runtime.arrays import Array, row_of_entries, spans
from textshoal.text.non_answers import EMPTY, ORDINARY
from textshoal.themes.pairs import KEYWORD, LABEL, MODEL, Pairs


@dataclass(frozen=True)
class Block:
    """Some texts, with the scores of their clauses."""

    scores: Scores
    starts: Array  # each text's first clause, and then their number
    whole: Encoded
    theme_of: Array
    multi: bool

    @property
    def owners(self) -> Array:
        return row_of_entries(self.starts)

    def by_anchor_words(self) -> Pairs:
        """A text has each cluster that it holds an anchor word of. With none, it has that of its best clause.

        A codeframe's theme has few anchors, since it was not found by its words, so any clause can earn it.
        """
        scores, classifier, owners = self.scores, self.scores.classifier, self.owners
        (part, fit), usable = scores.placement, scores.texts.flags == ORDINARY
        clause, feature = row_of_entries(scores.texts.features.indptr), scores.texts.features.indices
        cluster, chance = (column[feature] for column in classifier.anchors)
        found = np.flatnonzero((cluster >= 0) & usable[clause])
        clause, cluster, chance = clause[found], cluster[found], chance[found]
        # The quote is the clause that fits the cluster best, and not one that only mentions its word.
        best = _best_of_each(
            owners[clause] * np.int64(classifier.n_clusters) + cluster, scores.by_cluster[clause, cluster]
        )
        anchored = self._in_clusters(clause[best], cluster[best], chance[best])

        usable &= fit >= classifier.weak_below[scores.cluster]
        lacking = np.flatnonzero(usable & ~np.isin(owners, anchored.row))
        others = lacking[_best_of_each(owners[lacking], fit[lacking])]
        others = np.union1d(others, np.flatnonzero(usable & (scores.cluster < classifier.n_given)))
        chances = scores.probabilities(classifier.cluster_of)[others, scores.cluster[others]]
        return Pairs.joined([anchored, self._pairs(others, part[others], chances / 2, fit[others], MODEL)])

    def detected(self, pairs: Pairs, detectors: Detectors) -> Pairs:
        classifier = self.scores.classifier
        margins = detectors.margins(self.whole, classifier.vocabulary.kinds)
        fired = (margins > 0) & (self.whole.flags != EMPTY)[:, None]
        if not (self.multi or detectors.removes):
            fired &= np.arange(margins.shape[1]) == margins.argmax(axis=1, keepdims=True)
            margins -= np.where(fired, 0, margins).max(axis=1, keepdims=True, initial=0)  # the lead over the next
        (rows, columns), cluster = np.nonzero(fired), classifier.cluster_of[pairs.subcluster]
        clusters, k = detectors.clusters[columns], np.int64(classifier.n_clusters)
        stale = np.isin(pairs.row * k + cluster, rows * k + clusters)
        if detectors.removes:
            return pairs[~stale]
        stale |= np.isin(cluster, detectors.replaces)
        stale |= np.isin(pairs.row, rows) & (not self.multi)
        if self.multi:
            pair, clauses = spans(self.starts[rows], self.starts[rows + 1])
            by_clause = detectors.margins(self.scores.texts, classifier.vocabulary.kinds)
            clauses = clauses[_best_of_each(pair, by_clause[clauses, columns[pair]])]
        else:
            clauses = rows
        return Pairs.joined([pairs[~stale], self._in_clusters(clauses, clusters, expit(margins[rows, columns]))])

    def with_keywords(self, pairs: Pairs, clauses: Array, themes: Array) -> Pairs:
        """Each of the `clauses` holds a keyword of the theme beside it."""
        ruled = self._in_themes(clauses, themes, KEYWORD)
        agreed = np.isin(self._keys(pairs), self._keys(ruled))
        if self.multi:
            return Pairs.joined([pairs[~agreed], ruled.ranked().one_each(self.theme_of)])
        # Of several keywords, the model's own choice wins, or else the nearest theme.
        ruled = ruled[_best_of_each(ruled.row, ruled.fit + 2 * np.isin(self._keys(ruled), self._keys(pairs)))]
        return Pairs.joined([pairs[~np.isin(pairs.row, ruled.row)], ruled])

    def with_labels(self, pairs: Pairs, rows: Array, themes: Array) -> Pairs:
        """The rows get these themes and no others; -1 is none. Where the model agrees, its quote stays."""
        keys = (rows.astype(np.int64) << 32) + themes
        agreed = pairs[np.isin(self._keys(pairs), keys) & (self.theme_of[pairs.subcluster] >= 0)]
        agreed = replace(agreed, confidence=np.ones(len(agreed), np.float32), source=np.full(len(agreed), LABEL))
        missed = (themes >= 0) & ~np.isin(keys, self._keys(agreed))
        pair, clauses = spans(self.starts[rows[missed]], self.starts[rows[missed] + 1])
        given = self._in_themes(clauses, themes[missed][pair], LABEL)
        return Pairs.joined([pairs[~np.isin(pairs.row, rows)], agreed, given[_best_of_each(pair, given.fit)]])

    def _keys(self, pairs: Pairs) -> Array:
        return (pairs.row.astype(np.int64) << 32) + self.theme_of[pairs.subcluster]

    def _in_clusters(self, clauses: Array, clusters: Array, confidence: Array) -> Pairs:
        part, fit = self.scores.placed(clauses, clusters)
        return self._pairs(clauses, part, confidence, fit, MODEL)

    def _in_themes(self, clauses: Array, themes: Array, source: int) -> Pairs:
        cosines = np.where(self.theme_of == themes[:, None], self.scores.by_subcluster(clauses), -np.inf)
        return self._pairs(clauses, cosines.argmax(axis=1), np.ones(len(clauses)), cosines.max(axis=1), source)

    def _pairs(self, clauses: Array, parts: Array, confidence: Array, fit: Array, source: int) -> Pairs:
        measures = confidence.astype(np.float32), fit.astype(np.float32)
        return Pairs(self.owners[clauses], parts, *measures, np.full(len(clauses), source), clauses)


def _best_of_each(groups: Array, merits: Array) -> Array:
    """Where each group's highest merit is, in the order of the groups."""
    order = np.lexsort((-merits, groups))
    return order[np.unique(groups[order], return_index=True)[1]]
