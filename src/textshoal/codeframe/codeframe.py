"""The themes: which of a classifier's subclusters each one holds, and what it is called."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textshoal.codeframe.cohesion import find_mixed
from textshoal.codeframe.groups import group_clusters, similarities
from textshoal.codeframe.keywords import Keyword, keywords_of, name_clusters
from textshoal.common.arrays import Array, compact, rank_by_size
from textshoal.common.threads import serial_blas
from textshoal.scoring.classifier import Classifier, Sums


@dataclass(frozen=True)
class Codeframe:
    """The arrays have an entry for each subcluster, and the properties one for each theme, in the order of `ids`."""

    classifier: Classifier
    theme_of: Array
    group_of: Array
    part_stability: Array
    part_sizes: Array  # rows, with their weights
    names: dict[int, str]
    group_names: list[str]
    next_id: int

    @cached_property
    def ids(self) -> Array:
        return np.unique(self.theme_of)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(compact(self.theme_of), self.part_sizes)

    @cached_property
    def sums(self) -> Sums:
        return self.classifier.sums.grouped(compact(self.theme_of))

    @cached_property
    def keywords(self) -> list[list[Keyword]]:
        return keywords_of(self.sums, self.classifier.vocabulary)

    @cached_property
    def stability(self) -> Array:
        themes, weights = compact(self.theme_of), self.classifier.sums.totals + 1e-9
        return np.bincount(themes, self.part_stability * weights) / np.bincount(themes, weights)

    @cached_property
    def groups(self) -> list[int]:
        """A merged theme is in the group of most of its texts."""
        weights = self.classifier.sums.totals + 1e-9
        return [int(np.bincount(self.group_of, weights * (self.theme_of == theme)).argmax()) for theme in self.ids]

    @cached_property
    def mixed(self) -> Array:
        return find_mixed(self.sums, self.classifier, self.stability)

    def name_the_rest(self) -> "Codeframe":
        """In place, so that the keywords, which are slow to find, are found once."""
        unnamed = {
            theme: own for theme, own in zip(self.ids.tolist(), self.keywords, strict=True) if theme not in self.names
        }
        self.names.update(zip(unnamed, name_clusters([*unnamed.values()], self.names.values()), strict=True))
        return self


def first_codeframe(classifier: Classifier, sizes: Array, stability: Array, given: Sequence[str]) -> Codeframe:
    """A theme for each cluster, largest first. `sizes` are the subclusters'; `given` names the first clusters, and
    stays first in `names`."""
    cluster_of = classifier.cluster_of
    clusters, totals = classifier.sums.grouped(cluster_of), np.bincount(cluster_of, sizes)
    with serial_blas():
        ids, groups = rank_by_size(totals), group_clusters(similarities(clusters, classifier), totals)
    names = dict(zip(ids.tolist(), given, strict=False))
    group_names = name_clusters(keywords_of(clusters.grouped(groups), classifier.vocabulary))
    by_part = ids[cluster_of], groups[cluster_of], stability[cluster_of], sizes
    codeframe = Codeframe(classifier, *by_part, names, group_names, len(ids)).name_the_rest()
    for group in np.flatnonzero(np.bincount(groups) == 1):
        group_names[group] = names[ids[np.argmax(groups == group)]]
    return codeframe


def with_new_clusters(old: Codeframe, classifier: Classifier, added: Array, stability: Array) -> Codeframe:
    """New clusters get the next ids, largest first, and the group of the old theme that they are most like."""
    n_parts, n_themes = len(old.theme_of), len(old.ids)
    new = classifier.cluster_of[n_parts:] - old.classifier.n_clusters
    ranks = rank_by_size(np.bincount(new, added[n_parts:]))
    theme_of = np.concatenate([old.theme_of, old.next_id + ranks[new]])
    with serial_blas():
        cosines = similarities(classifier.sums.grouped(compact(theme_of)), classifier)
    groups = old.group_of[np.unique(old.theme_of, return_index=True)[1]][cosines[n_themes:, :n_themes].argmax(axis=1)]
    by_part = np.append(old.group_of, groups[ranks[new]]), np.append(old.part_stability, stability[new])
    sizes, naming = np.pad(old.part_sizes, (0, len(new))) + added, (dict(old.names), old.group_names)
    return Codeframe(classifier, theme_of, *by_part, sizes, *naming, old.next_id + len(ranks)).name_the_rest()
