"""The themes: which of a classifier's subclusters each one holds, what it is called, and what people decided."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.encoding import label_key
from textshoal.discovery.names.choosing import group_names, theme_names
from textshoal.discovery.names.cohesion import find_mixed
from textshoal.discovery.names.groups import group_clusters, similarities
from textshoal.discovery.names.phrases import Phrases
from textshoal.discovery.names.top_words import TopWord, top_word_scores, top_words_of
from textshoal.runtime.arrays import Array, Matrix, largest_first, rank_by_size
from textshoal.runtime.threads import serial_blas
from textshoal.themes.corrections import Corrections
from textshoal.themes.definitions import Definition
from textshoal.themes.tally import Tally

_SLOW = ("sums", "top_word_scores", "keywords", "stability", "_is_loose")


@dataclass(frozen=True)
class Estimate:
    """What a random sample of coded rows says of a theme."""

    size_low: float
    size_high: float
    precision: float | None
    recall: float | None
    n_coded: int


@dataclass(frozen=True)
class Codeframe:
    """The arrays have an entry for each subcluster, and the properties one for each theme, in the order of `ids`."""

    classifier: Classifier
    theme_of: Array  # -1 for a subcluster whose texts get no theme
    group_of: Array
    part_stability: Array
    tally: Tally
    names: dict[int, str]
    group_names: list[str]
    next_id: int
    multi: bool = False
    definitions: dict[int, Definition] = field(default_factory=dict)  # of the themes that a person defined
    is_listed: bool = False  # whether a person gave a codeframe, so that any theme found later is only suggested
    suggested: frozenset[int] = frozenset()
    corrections: Corrections = field(default_factory=Corrections)
    estimates: dict[int, Estimate] = field(default_factory=dict)
    phrases: Phrases = field(default_factory=Phrases)
    descriptions: dict[int, str] = field(default_factory=dict)  # from a language model

    @cached_property
    def ids(self) -> Array:
        return np.unique(self.theme_of[self.theme_of >= 0])

    @cached_property
    def place_of(self) -> Array:
        """Each subcluster's theme, as a place in `ids`, or -1."""
        return np.where(self.theme_of < 0, -1, np.searchsorted(self.ids, self.theme_of))

    @cached_property
    def part_sizes(self) -> Array:
        return self.tally.sizes(np.arange(len(self.theme_of)), len(self.theme_of))

    @cached_property
    def sizes(self) -> Array:
        return self.tally.sizes(self.place_of, len(self.ids))

    @cached_property
    def group_sizes(self) -> Array:
        """For each group; a text counts once."""
        return self.tally.sizes(np.append(self.groups, -1)[self.place_of], len(self.group_names))

    @cached_property
    def with_a_theme(self) -> float:
        return float(self.tally.sizes(np.minimum(self.place_of, 0), 1)[0])

    @property
    def base(self) -> float:
        """What shares are of: the texts that have a theme or, with several themes a text, all that say something."""
        return self.tally.total if self.multi else self.with_a_theme

    @cached_property
    def sums(self) -> Sums:
        return self.classifier.sums.grouped(self.place_of)

    @cached_property
    def top_word_scores(self) -> Matrix:
        return top_word_scores(self.sums, self.classifier.vocabulary)

    @cached_property
    def keywords(self) -> list[list[TopWord]]:
        return top_words_of(self.sums, self.classifier.vocabulary, self.top_word_scores)

    @cached_property
    def stability(self) -> Array:
        weights = self.classifier.sums.totals + 1e-9
        return (np.bincount(self.place_of + 1, self.part_stability * weights) / self._by_place(weights))[1:]

    @cached_property
    def groups(self) -> list[int]:
        """A merged theme is in the group of most of its texts."""
        weights = self.classifier.sums.totals + 1e-9
        return [int(np.bincount(self.group_of, weights * (self.theme_of == theme)).argmax()) for theme in self.ids]

    @cached_property
    def mixed(self) -> Array:
        """A person's own theme is what they mean by it, however loose."""
        return self._is_loose & ~np.isin(self.ids, [*self.definitions])

    @cached_property
    def _is_loose(self) -> Array:
        return find_mixed(self.sums, self.classifier, self.stability)

    def name_the_rest(self) -> "Codeframe":
        """In place, so that the keywords, which are slow to find, are found once."""
        unnamed = [at for at in np.argsort(-self.sizes, kind="stable").tolist() if self.ids[at] not in self.names]
        phrases = self.phrases.best(self.place_of, self.classifier.sums, self.sums, self.top_word_scores)
        options = [phrases[at] for at in unnamed], [self.keywords[at] for at in unnamed]
        names = theme_names(
            *options, self.names.values(), self.classifier.vocabulary.analyser, self.phrases.are_required
        )
        self.names.update(sorted(zip(self.ids[unnamed].tolist(), names, strict=True)))
        return self

    def keeping_keywords(self, **changes: Any) -> "Codeframe":
        """`replace`, for changes that move no subcluster."""
        frame = replace(self, **changes)
        vars(frame).update((name, vars(self)[name]) for name in _SLOW if name in vars(self))
        return frame

    def grouped_as(self, groups: Mapping[int, str]) -> "Codeframe":
        """With these themes in the groups of these names, which may be new."""
        names, group_of = list(self.group_names), self.group_of.copy()
        for theme, name in groups.items():
            names += [name] * (label_key(name) not in map(label_key, names))
            group_of[self.theme_of == theme] = [*map(label_key, names)].index(label_key(name))
        return replace(self, group_of=group_of, group_names=names)

    def _by_place(self, values: Array) -> Array:
        return np.maximum(np.bincount(self.place_of + 1, values), 1e-12)


def first_codeframe(
    classifier: Classifier,
    tally: Tally,
    stability: Array,
    given: Sequence[Definition],
    shown: Array,
    phrases: Callable[[], Phrases],
) -> Codeframe:
    """A theme for each `shown` cluster, largest first. `given` defines the first clusters, and stays first in `names`.

    The phrases are asked for last, so that they can be found meanwhile.
    """
    cluster_of, ids, groups = classifier.cluster_of, np.full(len(shown), -1), np.zeros(len(shown), np.int32)
    place_of = np.where(shown, np.cumsum(shown) - 1, -1)[cluster_of]
    clusters = classifier.cluster_sums if shown.all() else classifier.sums.grouped(place_of)
    totals = tally.sizes(place_of, shown.sum())
    has_groups = any(one.group for one in given)
    with serial_blas():
        ids[shown], cosines = rank_by_size(totals), similarities(clusters, classifier)
        groups[shown] = _given_groups(given, totals) if has_groups else group_clusters(cosines, totals)
    definitions = dict(zip(ids.tolist(), given, strict=False))
    names = {theme: one.name for theme, one in definitions.items()}
    vocabulary = classifier.vocabulary
    titles = group_names(top_words_of(clusters.grouped(groups[shown]), vocabulary), vocabulary.analyser)
    by_part = ids[cluster_of], groups[cluster_of], stability[cluster_of], tally
    frame = Codeframe(classifier, *by_part, names, titles, len(totals), definitions=definitions)
    _ = frame.keywords, frame.mixed  # slow, and cached
    frame = frame.keeping_keywords(phrases=phrases()).name_the_rest()
    for group in np.flatnonzero(np.bincount(groups[shown]) == 1):
        titles[group] = names[ids[np.argmax(shown & (groups == group))]]
    for number, one in reversed([*zip(groups, given, strict=False)]):
        titles[number] = one.group or titles[number]
    return frame


def with_new_clusters(
    old: Codeframe, classifier: Classifier, added: Tally, stability: Array, phrases: Phrases
) -> Codeframe:
    """New clusters get the next ids, largest first, and the group of the old theme that they are most like.

    A group that a person made holds only what they put there.
    """
    n_parts, n_themes = len(old.theme_of), len(old.ids)
    new = classifier.cluster_of[n_parts:] - old.classifier.n_clusters
    ranks = rank_by_size(added.sizes(np.append(np.full(n_parts, -1), new), len(stability)))
    ids = range(old.next_id, old.next_id + len(ranks))
    with serial_blas():
        cosines = similarities(classifier.sums.grouped(np.append(old.place_of, n_themes + ranks[new])), classifier)
    groups = np.array(old.groups)[cosines[n_themes:, :n_themes].argmax(axis=1)]
    frame = replace(
        old,
        classifier=classifier,
        theme_of=np.append(old.theme_of, old.next_id + ranks[new]),
        group_of=np.append(old.group_of, groups[ranks[new]]),
        part_stability=np.append(old.part_stability, stability[new]),
        tally=old.tally + added,
        names=dict(old.names),
        next_id=ids.stop,
        suggested=old.suggested.union(ids if old.is_listed else ()),
        estimates={},
        phrases=old.phrases + phrases,
    ).name_the_rest()
    has_groups = any(one.group for one in old.definitions.values())
    return frame.grouped_as({theme: frame.names[theme] for theme in ids}) if has_groups else frame


def _given_groups(given: Sequence[Definition], sizes: Array) -> Array:
    """A theme that was put in no group has one to itself."""
    keys = [label_key(one.group or one.name) for one in given] + [f" {at}" for at in range(len(given), len(sizes))]
    return largest_first(np.array(keys), sizes)
