"""The fitted model, and its themes as users see them."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.methods.dataset import SelectedTerms
from textshoal.discovery.methods.registry import GUIDED_METHOD
from textshoal.discovery.settings import Settings
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import Sweep
from textshoal.study.seen import Seen
from textshoal.text.non_answers import FLAGS, ORDINARY
from textshoal.themes.codeframe import Codeframe, Estimate
from textshoal.themes.codings import Codings
from textshoal.themes.definitions import Definition
from textshoal.themes.pairs import SOURCES
from textshoal.themes.summary import Example

NEAR_COPY = 0.6  # of two examples' words, those that they share
BORDERLINE_EXAMPLES = 3
SUGGESTIONS = 30
SETTLED_SHARE = 0.05  # of the texts, moved by the last sweep


@dataclass(frozen=True)
class Cluster:
    """A theme: a row of clusters.csv.

    Attributes
    ----------
    cluster : int
        Its id, which never changes.
    name : str
    size : float
        Its rows; a whole number unless they had fractional weights.
    share : float
        Of the rows that have a theme; with `multi`, of all that say something.
    keywords, examples : list of str
        The best first.
    group : int
        Its place on the coarse level.
    stability : float
        Its mean overlap with its best match in other runs, from 0 to 1.
    group_name : str
    mixed : bool
        Whether its texts have so little in common that the name fits only some.
    suggested : bool
        Whether it is a theme that the codeframe lacks.
    size_low, size_high : float or None
        From a random sample of coded rows: a 90% interval for the count that people would reach.
    precision, recall : float or None
        From that sample, cross-validated; None where it has under five rows of the theme.
    description : str
        A codeframe's, or a language model's.
    """

    cluster: int
    name: str
    size: float
    share: float
    keywords: list[str]
    examples: list[str]
    group: int
    stability: float
    group_name: str
    mixed: bool = False
    suggested: bool = False
    size_low: float | None = None
    size_high: float | None = None
    precision: float | None = None
    recall: float | None = None
    description: str = ""


@dataclass(frozen=True)
class Coding:
    """One theme of one text: a row of codings.csv.

    Attributes
    ----------
    row : int
        The text's place, from 0.
    cluster : int
    cluster_name : str
    confidence : float
    source : {"model", "keyword", "label"}
    quote : str
        The words that earned the theme.
    """

    row: int
    cluster: int
    cluster_name: str
    confidence: float
    source: str
    quote: str


@dataclass(frozen=True)
class Assignments:
    """What `TextClusterer.assign` gives: an entry for each text.

    Attributes
    ----------
    labels : ndarray of int
        Its theme, or -1; with `multi`, its main theme.
    names : ndarray of str
        That theme's name.
    confidence : ndarray of float
        How clearly that theme beats the others, from 0 to 1.
    flags : ndarray of str
        "", "weak", "empty", "non_answer", "no_known_words" or "no_theme".
    second : ndarray of int
        The runner-up where it is close, or -1; with `multi`, its second theme.
    codings : list of Coding
        With `multi`, an entry for each text and theme.
    """

    labels: Array
    names: Array
    confidence: Array
    flags: Array
    second: Array
    codings: Sequence[Coding] = ()

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Naming:
    """Each subcluster's theme and its name. The last entry is for the subcluster -1."""

    clusters: Array
    names: Array

    def assignments(self, codings: Codings) -> Assignments:
        pairs, (main, second) = codings.by_theme(self.clusters), np.full((2, len(codings)), -1)
        places, confidence = pairs.places(), np.zeros(len(codings))
        first, others = pairs[places == 0], pairs[places == 1]
        second[:], main[first.row], confidence[first.row] = codings.second, first.subcluster, first.confidence
        second[others.row] = others.subcluster
        labels, second = self.clusters[main], self.clusters[second]
        flags = np.array([*FLAGS, "no_theme"])[
            np.where((labels < 0) & (codings.flags == ORDINARY), len(FLAGS), codings.flags)
        ]
        return Assignments(
            labels, self.names[main], confidence, flags, np.where((second == labels) | (labels < 0), -1, second)
        )

    def table(self, codings: Codings) -> dict[str, list[Any]]:
        """The columns of `Coding`; empty with one theme a text."""
        pairs = codings.by_theme(self.clusters)[: None if codings.quotes else 0]
        themes = self.clusters[pairs.subcluster], self.names[pairs.subcluster]
        measures = pairs.confidence.astype(np.float64).round(4), np.array(SOURCES)[pairs.source]
        columns = pairs.row, *themes, *measures, np.array(codings.quotes or [], object)[pairs.clause]
        return {name: column.tolist() for name, column in zip(Coding.__dataclass_fields__, columns, strict=True)}

    def names_by_row(self, codings: Codings) -> list[list[str]]:
        names, pairs = [list[str]() for _ in range(len(codings))], codings.by_theme(self.clusters)
        for row, name in zip(pairs.row.tolist(), self.names[pairs.subcluster].tolist(), strict=True):
            names[row].append(name)
        return names


@dataclass(frozen=True)
class Update:
    new: list[int]  # ids
    added: dict[int, float]  # rows, by id; a correction may take some away
    n_moved: int | None = None  # after a correction: the other rows whose themes changed


@dataclass(frozen=True)
class Questions:
    """What to find besides the themes, and in which columns."""

    date: str | None = None
    date_order: str | None = None
    by: list[str] = field(default_factory=list)
    score: str | None = None
    score_best: str = "high"
    sentiment: bool = False


@dataclass(frozen=True)
class Details:
    """How the model came about."""

    method: str
    history: list[Sweep]
    n_sampled: int | None = None  # distinct texts, if the fit saw only a sample
    promoted_words: dict[int, list[str]] = field(default_factory=dict)  # by the id of each theme that labels define
    selected: SelectedTerms | None = None
    update: Update | None = None
    text_columns: list[str] = field(default_factory=list)
    n_picked: int = 0  # the last run's coded rows, of each kind
    n_random: int = 0
    n_examples: int = 5
    questions: Questions = field(default_factory=Questions)


@dataclass(frozen=True)
class Model:
    codeframe: Codeframe
    flag_counts: Array
    examples: list[Example]
    details: Details
    seen: Seen

    @property
    def classifier(self) -> Classifier:
        return self.codeframe.classifier

    @property
    def is_guided(self) -> bool:
        return self.details.method == GUIDED_METHOD

    @property
    def flags(self) -> dict[str, int]:
        return dict(zip(FLAGS, self.flag_counts.tolist(), strict=True))

    @property
    def settled(self) -> bool:
        history = self.details.history
        return not history or history[-1].moved <= SETTLED_SHARE * self.classifier.n_texts

    @property
    def naming(self) -> Naming:
        names = [self.codeframe.names.get(theme, "") for theme in self.codeframe.theme_of.tolist()]
        return Naming(np.append(self.codeframe.theme_of, -1).astype(np.int64), np.array([*names, ""], object))

    def settings(self, parameters: Mapping[str, Any]) -> Settings:
        """For new texts, from the parameters that the model was fitted with."""
        labelled, embedded = self.is_guided, bool(self.classifier.embedder)
        return Settings.of(parameters, labelled=labelled, embedded=embedded)

    @cached_property
    def clusters(self) -> list[Cluster]:
        frame, typical = self.codeframe, self.examples_by_theme(typical=True)
        return [
            Cluster(
                theme,
                frame.names[theme],
                int(size) if size.is_integer() else round(size, 6),
                float(size / max(frame.base, 1e-9)),
                [keyword.text for keyword in frame.keywords[at]],
                [example.text for example in typical[theme]],
                frame.groups[at],
                round(float(frame.stability[at]), 3),
                frame.group_names[frame.groups[at]],
                bool(frame.mixed[at]) and theme not in self.details.promoted_words,  # labels say what the user means
                theme in frame.suggested,
                *_rounded(frame.estimates.get(theme)),
                frame.definitions.get(theme, Definition("")).description or frame.descriptions.get(theme, ""),
            )
            for at, (theme, size) in enumerate(zip(frame.ids.tolist(), frame.sizes.tolist(), strict=True))
        ]

    @property
    def definitions(self) -> list[Definition]:
        """The themes as a codeframe. Found keywords are only a description, since a codeframe's keywords are rules."""
        own = (self.codeframe.definitions.get(one.cluster, Definition("")) for one in self.clusters)
        return [
            Definition(
                one.name,
                one.description or ", ".join(word[:100] for word in one.keywords),
                given.keywords,
                given.examples or [" ".join(example.splitlines()).strip() for example in one.examples],
                one.group_name,
            )
            for one, given in zip(self.clusters, own, strict=True)
        ]

    def examples_by_theme(self, *, typical: bool) -> dict[int, list[Example]]:
        """Distinct ones. Typical ones come from different subclusters first, to show the theme's range."""
        ranked, turns = defaultdict(list), defaultdict[int, int](int)
        for example in sorted((one for one in self.examples if one.typical == typical), key=lambda one: one.rank):
            if typical or example.confidence < 0.9:
                ranked[int(self.codeframe.theme_of[example.subcluster])].append((turns[example.subcluster], example))
                turns[example.subcluster] += 1
        chosen: dict[int, list[Example]] = defaultdict(list)
        near_copy = NEAR_COPY if self.classifier.vocabulary.analyser.rules > 1 else 1  # format 1 keeps its examples
        for theme, entries in ranked.items():
            in_turn = [example for _, example in sorted(entries, key=lambda entry: entry[0])]
            chosen[theme] = _varied(in_turn, self.details.n_examples if typical else BORDERLINE_EXAMPLES, near_copy)
        return chosen

    def rows_to_label(self) -> list[Example]:
        """Doubtful rows that stand for many others. After an update they are of several inputs, and mislead."""
        if not self.is_guided or self.details.update:
            return []
        sizes, is_shown = self.codeframe.part_sizes, self.codeframe.theme_of >= 0
        doubtful = (one for one in self.examples if not one.typical and one.confidence < 1 and is_shown[one.subcluster])
        return sorted(doubtful, key=lambda one: -(1 - one.confidence) * sizes[one.subcluster])[:SUGGESTIONS]


def _varied(examples: list[Example], count: int, near_copy: float) -> list[Example]:
    """The first `count`, but a near copy of an earlier one only where there are too few others."""
    chosen, spare, shown = dict[str, Example](), dict[str, Example](), list[set[str]]()
    for example in examples:
        if len(chosen) < count and (key := example.text.strip().casefold()) not in chosen:
            words = set(re.findall(r"\w+", key))
            if any(len(words & other) > near_copy * len(words | other) for other in shown):
                spare.setdefault(key, example)
            else:
                chosen[key] = example
                shown.append(words)
    return [*chosen.values(), *spare.values()][:count]


def _rounded(one: Estimate | None) -> tuple[Any, Any, Any, Any]:
    if one is None:
        return None, None, None, None
    precision, recall = (None if measure is None else round(measure, 3) for measure in (one.precision, one.recall))
    return math.floor(one.size_low + 1e-6), math.ceil(one.size_high - 1e-6), precision, recall
