"""What every method is given, and what it gives back."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from textshoal.discovery.methods.checks import check_integer
from textshoal.runtime.arrays import Array, Matrix, join_columns, membership, unit_rows
from textshoal.runtime.progress import Sweep
from textshoal.text.tokens import Tokens

USUAL_EMBEDDING_WEIGHT = 0.3  # of the embeddings' cosine, beside the words' 1; it varies some three times as much


@dataclass(frozen=True)
class Dataset:
    """A dataset holds distinct texts, in the forms that the methods use."""

    counts: Matrix  # content words
    rows: Matrix  # unit rows of weighted features, none negative
    weights: Array  # how much each text counts
    vectors: Array | None = None  # centred unit embeddings
    repeats: Array = field(default_factory=lambda: np.empty(0))  # how many rows each text stands for
    codes: Array = field(default_factory=lambda: np.empty(0))  # the number of each text's label, or -1
    words: Tokens | None = None  # the content words in order, for a method that needs them
    most_clusters: int | None = None  # a limit on an automatic number
    spare_clusters: float = 0  # of a working number, how many more to find, for the caller to choose among
    is_multilingual: bool = False
    embedding_weight: float = USUAL_EMBEDDING_WEIGHT

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: Array) -> "Dataset":
        vectors = None if self.vectors is None else self.vectors[rows]
        return Dataset(
            self.counts[rows],
            self.rows[rows],
            self.weights[rows],
            vectors,
            most_clusters=self.most_clusters,
            is_multilingual=self.is_multilingual,
        )


@dataclass(frozen=True)
class SelectedTerms:
    terms: list[str]
    settings: dict[str, int | float]  # as they were used, by the paper's names


@dataclass
class Clustering:
    """A method's clusters, numbered from 0 with none empty, and what the classifier needs to reproduce them."""

    labels: Array
    runs: list[Array]  # other attempts at the same clustering, which show how stable it is
    history: list[Sweep]
    shrinkage: float = 0  # see `root_centroids`; in units of the mean cluster's total
    words_only: bool = False  # leave phrases and function words out of the classifier
    emphasis: Array | None = None  # a factor for each feature's weight
    coefficients: Array | None = None  # (clusters, features + dimensions + 1): a linear model that leads the classifier
    n_repeated: int = 0  # the last so many clusters are much repeated texts, and take only near copies
    n_spare: int = 0  # it has so many clusters more than a reader wants
    selected: SelectedTerms | None = None
    embedding_weight: float = USUAL_EMBEDDING_WEIGHT


def memberships(members: list[Array]) -> Matrix:
    """Make unit rows whose dot product is the share of the clusterings that put two texts together."""
    return unit_rows(join_columns(*(membership(labels, labels.max() + 1) for labels in members)))


def generator(random_state: Any) -> np.random.Generator:
    """Make a generator of our own, so that NumPy's global one is never touched."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31))
    if isinstance(random_state, Integral):
        check_integer("The seed", random_state, 0)
    return np.random.default_rng(random_state)
