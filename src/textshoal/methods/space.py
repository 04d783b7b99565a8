"""What every method is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any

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

    def take(self, rows: Array) -> "Space":
        vectors = None if self.vectors is None else self.vectors[rows]
        return Space(self.counts[rows], self.rows[rows], self.weights[rows], vectors)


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
    n_repeated: int = 0  # the last so many clusters are much repeated texts, and take only near copies
    findings: dict[str, Any] = field(default_factory=dict)


def memberships(members: list[Array]) -> Matrix:
    """Unit rows whose dot product is the share of the clusterings that put two texts together."""
    return unit_rows(join_columns([membership(labels, labels.max() + 1) for labels in members]))
