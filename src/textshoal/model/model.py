"""The fitted model, and its themes as users see them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from textshoal.codeframe.codeframe import Codeframe
from textshoal.coding.codings import Codings
from textshoal.coding.summary import Example
from textshoal.common.arrays import Array
from textshoal.common.progress import Sweep
from textshoal.fitting.settings import Settings
from textshoal.methods.dataset import SelectedTerms
from textshoal.methods.registry import GUIDED_METHOD
from textshoal.scoring.classifier import Classifier
from textshoal.text.non_answers import FLAGS

EXAMPLES = 5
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
        Of the rows that have a theme.
    keywords, examples : list of str
        The best first.
    group : int
        Its place on the coarse level.
    stability : float
        Its mean overlap with its best match in other runs, from 0 to 1.
    group_name : str
    mixed : bool
        Whether its texts have so little in common that the name fits only some.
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


@dataclass(frozen=True)
class Assignments:
    """What `TextClusterer.assign` gives: an entry for each text.

    Attributes
    ----------
    labels : ndarray of int
        Its theme, or -1.
    names : ndarray of str
        That theme's name.
    confidence : ndarray of float
        How clearly that theme beats the others, from 0 to 1.
    flags : ndarray of str
        "", "weak", "empty", "non_answer" or "no_known_words".
    second : ndarray of int
        The runner-up where it is close, or -1.
    """

    labels: Array
    names: Array
    confidence: Array
    flags: Array
    second: Array

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Naming:
    """Each subcluster's theme and its name. The last entry is for the subcluster -1."""

    clusters: Array
    names: Array

    def assignments(self, codings: Codings) -> Assignments:
        labels, second = self.clusters[codings.subcluster], self.clusters[codings.second]
        confidence, flags = codings.confidence.astype(np.float64), np.array(FLAGS)[codings.flags]
        return Assignments(
            labels, self.names[codings.subcluster], confidence, flags, np.where(second == labels, -1, second)
        )


@dataclass(frozen=True)
class Update:
    new: list[int]  # ids
    added: dict[int, float]  # rows, by id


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


@dataclass(frozen=True)
class Model:
    codeframe: Codeframe
    flag_counts: Array
    examples: list[Example]
    details: Details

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
        names = [self.codeframe.names[theme] for theme in self.codeframe.theme_of.tolist()]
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
                float(size / max(frame.sizes.sum(), 1e-9)),
                [keyword.text for keyword in frame.keywords[at]],
                [example.text for example in typical[theme]],
                frame.groups[at],
                round(float(frame.stability[at]), 3),
                frame.group_names[frame.groups[at]],
                bool(frame.mixed[at]) and theme not in self.details.promoted_words,  # labels say what the user means
            )
            for at, (theme, size) in enumerate(zip(frame.ids.tolist(), frame.sizes.tolist(), strict=True))
        ]

    def examples_by_theme(self, *, typical: bool) -> dict[int, list[Example]]:
        """Distinct ones. Typical ones come from different subclusters first, to show the theme's range."""
        ranked, turns = defaultdict(list), defaultdict[int, int](int)
        for example in sorted((one for one in self.examples if one.typical == typical), key=lambda one: one.rank):
            if typical or example.confidence < 0.9:
                ranked[int(self.codeframe.theme_of[example.subcluster])].append((turns[example.subcluster], example))
                turns[example.subcluster] += 1
        chosen: dict[int, list[Example]] = defaultdict(list)
        for theme, entries in ranked.items():
            distinct: dict[str, Example] = {}
            for _, example in sorted(entries, key=lambda entry: entry[0]):
                distinct.setdefault(example.text.strip().casefold(), example)
            chosen[theme] = list(distinct.values())[: EXAMPLES if typical else BORDERLINE_EXAMPLES]
        return chosen

    def rows_to_label(self) -> list[Example]:
        """Doubtful rows that stand for many others. After an update they are of several inputs, and mislead."""
        if not self.is_guided or self.details.update:
            return []
        doubtful, sizes = (
            (one for one in self.examples if not one.typical and one.confidence < 1),
            self.codeframe.part_sizes,
        )
        return sorted(doubtful, key=lambda one: -(1 - one.confidence) * sizes[one.subcluster])[:SUGGESTIONS]
