"""Everything that a fitted model knows, and its clusters as users see them."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from textshoal.common.arrays import Array, compact
from textshoal.common.progress import Sweep
from textshoal.model.cohesion import find_mixed
from textshoal.model.embedding import Embedder
from textshoal.model.keywords import Keyword, keywords_of
from textshoal.model.scorer import Leaves, Scorer
from textshoal.model.verdicts import Example, Tally, Verdicts
from textshoal.text.non_answers import FLAGS
from textshoal.text.vocabulary import Vocabulary

EXAMPLES = 5
BORDERLINE_EXAMPLES = 3
SETTLED_SHARE = 0.05  # of the texts, moved by the last sweep


@dataclass(frozen=True)
class Cluster:
    """A row of clusters.csv. `size` is a whole number unless rows had fractional weights."""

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
    """An entry for each text. `second` is the next-best cluster where that is close, and -1 elsewhere."""

    labels: Array
    names: Array
    confidence: Array
    flags: Array
    second: Array

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Naming:
    """Each leaf's cluster and its name. The last entry is for the leaf -1."""

    clusters: Array
    names: Array

    def assignments(self, verdicts: Verdicts) -> Assignments:
        labels, second = self.clusters[verdicts.leaf], self.clusters[verdicts.second]
        confidence, flags = verdicts.confidence.astype(np.float64), np.array(FLAGS)[verdicts.flags]
        return Assignments(labels, self.names[verdicts.leaf], confidence, flags, np.where(second == labels, -1, second))


@dataclass(frozen=True)
class Themes:
    vocabulary: Vocabulary
    scorer: Scorer
    embedder: Embedder | None
    owner: Array  # each leaf's cluster id
    leaf_groups: Array
    leaf_stability: Array
    tally: Tally
    names: dict[int, str]
    group_names: list[str]
    next_id: int
    history: list[Sweep] = field(default_factory=list)
    findings: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def ids(self) -> Array:
        return np.unique(self.owner)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(compact(self.owner), self.tally.sizes)

    @cached_property
    def sums(self) -> Leaves:
        """What each cluster's texts add up to, in the order of `ids`."""
        return self.scorer.leaves.grouped(compact(self.owner))

    @cached_property
    def keywords(self) -> list[list[Keyword]]:
        return keywords_of(self.sums, self.vocabulary)

    @cached_property
    def stability(self) -> Array:
        owner, volumes = compact(self.owner), self.scorer.leaves.volume + 1e-9
        return np.bincount(owner, self.leaf_stability * volumes) / np.bincount(owner, volumes)

    @cached_property
    def mixed(self) -> Array:
        """A cluster that labels define is what the user means, however its texts are worded."""
        labelled = self.scorer.leaves.base < len(self.findings.get("promoted_words", ()))
        return find_mixed(self.sums, self.scorer, self.stability) & ~np.isin(self.ids, self.owner[labelled])

    @cached_property
    def clusters(self) -> list[Cluster]:
        typical, total, clusters = self.examples(typical=True), max(self.sizes.sum(), 1e-9), list[Cluster]()
        for cluster, size, keywords in zip(self.ids.tolist(), self.sizes.tolist(), self.keywords, strict=True):
            leaves = np.flatnonzero(self.owner == cluster)
            volumes = self.scorer.leaves.volume[leaves] + 1e-9
            group = int(np.bincount(self.leaf_groups[leaves], volumes).argmax())
            clusters.append(
                Cluster(
                    cluster,
                    self.names[cluster],
                    int(size) if size.is_integer() else round(size, 6),
                    float(size / total),
                    [keyword.text for keyword in keywords],
                    [example.text for example in typical[cluster]],
                    group,
                    round(float(self.stability[len(clusters)]), 3),
                    self.group_names[group],
                    bool(self.mixed[len(clusters)]),
                )
            )
        return clusters

    def examples(self, *, typical: bool) -> dict[int, list[Example]]:
        """Each cluster's distinct examples. Typical ones come from different leaves first, to show its range."""
        ranked, turns = defaultdict(list), defaultdict[int, int](int)
        pool = [example for example in self.tally.examples if example.typical == typical]
        for example in sorted(pool, key=lambda one: one.rank):
            if typical or example.confidence < 0.9:
                ranked[int(self.owner[example.leaf])].append((turns[example.leaf], example))
                turns[example.leaf] += 1
        chosen: dict[int, list[Example]] = defaultdict(list)
        for cluster, entries in ranked.items():
            distinct: dict[str, Example] = {}
            for _, example in sorted(entries, key=lambda entry: entry[0]):
                distinct.setdefault(example.text.strip().casefold(), example)
            chosen[cluster] = list(distinct.values())[: EXAMPLES if typical else BORDERLINE_EXAMPLES]
        return chosen

    @property
    def settled(self) -> bool:
        return not self.history or self.history[-1].moved <= SETTLED_SHARE * self.scorer.n_texts

    @property
    def naming(self) -> Naming:
        names = [self.names[cluster] for cluster in self.owner.tolist()]
        return Naming(np.append(self.owner, -1).astype(np.int64), np.array([*names, ""], object))
