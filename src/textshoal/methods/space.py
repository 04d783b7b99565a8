"""What every method is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from textshoal.common.arrays import Array, Matrix, join_columns, membership, unit_rows
from textshoal.common.progress import Sweep


@dataclass(frozen=True)
class Space:
    """Distinct texts, in the forms that the methods use."""

    counts: Matrix  # content words
    rows: Matrix  # unit rows of weighted features, none negative
    weights: Array  # how much each text counts
    vectors: Array | None = None  # centred unit embeddings

    def __len__(self) -> int:
        return len(self.weights)


class Teacher(Protocol):
    """Carries a fit from the sample to all the texts, one part at a time."""

    @property
    def rounds(self) -> int: ...

    def label(self, counts: Matrix, earlier: Array | None, rng: np.random.Generator) -> Array:
        """Clusters for a part's texts, given those of the round before; -1 for a text that it cannot place."""

    def after_round(self, word_counts: Matrix, sizes: Array) -> "Teacher":
        """The teacher for the next round, from the clusters' counts over all the parts."""


@dataclass
class Outcome:
    """A method's clusters, numbered from 0 with none empty, and what the scorer needs to reproduce them."""

    labels: Array
    runs: list[Array]  # other attempts at the same clustering, which show how stable it is
    history: list[Sweep]
    shrinkage: float = 0  # see `root_centroids`; in units of the mean cluster's total
    words_only: bool = False  # leave phrases and function words out of the scorer
    emphasis: Array | None = None  # a factor for each feature's weight
    steer: Array | None = None  # (clusters, features + dimensions + 1): a linear model that leads the scorer
    teacher: Teacher | None = None  # without one, the scorer labels the texts beyond the sample
    findings: dict[str, Any] = field(default_factory=dict)


def memberships(members: list[Array], weights: Array | None = None) -> Matrix:
    """Unit rows whose dot product is the (weighted) share of the clusterings that put two texts together."""
    scales = np.ones(len(members)) if weights is None else np.sqrt(weights)
    blocks = [
        membership(labels, labels.max() + 1, np.full(len(labels), scale))
        for labels, scale in zip(members, scales, strict=True)
    ]
    return unit_rows(join_columns([*blocks]))
