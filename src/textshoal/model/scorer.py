"""The fitted scorer that every method ends in.

A text first goes to a base: a cluster as the fit, or an update, found it. It then goes to one of that base's few
leaves. The clusters that users see are sets of leaves, so merging, splitting and cutting never move a text's leaf.
"""

from dataclasses import dataclass
from functools import cached_property
from operator import add
from typing import Any

import numpy as np

from textshoal.common.arrays import (
    Array,
    Matrix,
    inverse,
    join_columns,
    membership,
    row_norms,
    scale_columns,
    scale_rows,
    sum_by_label,
    unit_vectors,
)
from textshoal.kernels.products import best_in_range
from textshoal.methods.linear import (
    by_feature,
    damped,
    dense_by_feature,
    dot,
    kernel_arrays,
    padded_by_feature,
    root_centroids,
)
from textshoal.methods.polish import EMBEDDING_WEIGHT
from textshoal.model.parts import Counted

STEER_WEIGHT = 4.0
KernelArrays = tuple[Array, Array, Array]


@dataclass(frozen=True)
class Leaves:
    """What the texts of each leaf add up to. Leaves of one base are neighbours."""

    base: Array
    mass: Matrix  # the sum of damped counts, each text's divided by the length of its weighted row
    volume: Array  # the same sum for a feature that every text holds once
    vectors: Array  # the sum of embeddings; it has no columns in a model without them
    counts: Array  # the number of texts, with repeats damped

    def __len__(self) -> int:
        return len(self.base)

    def __add__(self, other: "Leaves") -> "Leaves":
        return Leaves(self.base, *map(add, self.totals, other.totals))

    @property
    def totals(self) -> tuple[Matrix, Array, Array, Array]:
        return self.mass, self.volume, self.vectors, self.counts

    @classmethod
    def of(
        cls, features: Matrix, vectors: Array | None, weights: Array, leaf: Array, counts_for: Array, base: Array
    ) -> "Leaves":
        """Sum texts by their `leaf` (-1 for none). `weights` are the features', and `counts_for` the texts'."""
        amounts = counts_for * inverse(row_norms(weighted(features, weights)))
        vectors = np.zeros((len(leaf), 0), np.float32) if vectors is None else vectors
        volume = np.bincount(leaf[leaf >= 0], amounts[leaf >= 0], len(base)).astype(np.float64)
        # In double precision, so that the order of adding is lost in the rounding.
        members = membership(leaf, len(base), amounts).T.tocsr().astype(np.float64)
        vector_sums = membership(leaf, len(base), counts_for).T.astype(np.float64) @ vectors
        return cls(
            base,
            members @ damped(features),
            volume,
            vector_sums,
            np.bincount(leaf[leaf >= 0], counts_for[leaf >= 0], len(base)),
        )

    def rounded(self) -> "Leaves":
        volume, vectors, counts = (total.astype(np.float32) for total in self.totals[1:])
        return Leaves(
            self.base,
            self.mass.astype(np.float32).sorted_indices(),
            volume.astype(np.float64),
            vectors,
            counts.astype(np.float64),
        )

    def grouped(self, owner: Array) -> "Leaves":
        """The sums over the leaves of each owner, such as a base or a cluster. Owners are numbered from 0."""
        join = membership(owner, owner.max() + 1).T.tocsr()
        return Leaves(np.arange(join.shape[0]), *(join @ total for total in self.totals))


def weighted(features: Matrix, weights: Array) -> Matrix:
    rows = scale_columns(damped(features), weights)
    if not weights.all():
        rows = rows.copy()
        rows.eliminate_zeros()
    return rows


@dataclass(frozen=True)
class Scorer:
    weights: Array  # of each feature
    kind_weights: Array  # of each kind of feature, for those that an update adds
    n_texts: int  # distinct texts behind the weights
    leaves: Leaves
    gains: Array  # a factor on each base's score
    shrinkage: float
    steer: Array  # (the first few bases, features + dimensions + 1); it has no rows unless labels lead the scorer
    weak_below: Array  # for each base, the fit below which a text is weak
    floors: Array  # for each base, the score below which a text cannot join it; above 0 only for a repeated text
    temperature: float = 0.02

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached tables, which are larger than the scorer and quick to make again."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def n_bases(self) -> int:
        return len(self.gains)

    def rows(self, texts: Counted) -> tuple[Matrix, Array]:
        """Unit rows joined with their embeddings, and how much of each text the vocabulary covers, from 0 to 1."""
        rows = weighted(texts.features, self.weights)
        lengths = row_norms(rows)
        rows = scale_rows(rows, inverse(lengths))
        if texts.vectors is not None:
            return join_columns([rows, texts.vectors]), np.ones(len(lengths))
        return rows, lengths * inverse(np.sqrt(lengths**2 + texts.unknown * np.log(self.n_texts + 1) ** 2))

    def base_scores(self, rows: Matrix) -> Array:
        scores = dot(rows, self._centroids, self.n_bases)
        if (closed := np.flatnonzero(self.floors)).size:
            scores[:, closed] *= scores[:, closed] >= self.floors[closed] * self.gains[closed]
        if len(self.steer):
            steered = dot(rows, self._steer, len(self.steer)) + self.steer[:, -1]
            scores[:, : len(self.steer)] += STEER_WEIGHT * (steered - steered.max(axis=1, keepdims=True))
        return scores

    def place(self, rows: Matrix, bases: Array) -> tuple[Array, Array]:
        """Each row's leaf in its base, and its fit: the cosine with the base, less what the row itself could add.

        Discounting every text alike makes a training text's fit comparable with a new one's.
        """
        starts = np.searchsorted(self.leaves.base, np.arange(self.n_bases + 1))
        leaves, overlaps = np.empty(len(bases), np.int32), np.empty(len(bases))
        columns, leaf_scales, base_scales = self._leaf_table
        best_in_range(kernel_arrays(rows), columns, starts[bases], starts[bases + 1], leaf_scales, leaves, overlaps)
        return leaves, overlaps * base_scales[bases] * inverse(row_norms(rows))

    def cluster_scores(self, rows: Matrix, base_scores: Array, owner: Array) -> Array:
        """(rows, clusters), where `owner` numbers each leaf's cluster from 0. A cluster scores as its best leaf."""
        if np.array_equal(owner, self.leaves.base):
            return base_scores
        owners, bases = np.divmod(np.unique(owner.astype(np.int64) * self.n_bases + self.leaves.base), self.n_bases)
        if len(bases) == self.n_bases:
            scores, owner = np.take(base_scores, bases, axis=1), owners
        else:
            columns, leaf_scales, _ = self._leaf_table
            cosines = dot(rows, columns, len(self.leaves)) * leaf_scales
            best = np.maximum.reduceat(cosines, np.searchsorted(self.leaves.base, np.arange(self.n_bases)), axis=1)
            order = np.argsort(owner, kind="stable")
            base = self.leaves.base[order]
            scores, owner = base_scores[:, base] + (cosines[:, order] - best[:, base]), owner[order]
        if len(owner) == owner.max() + 1:
            return scores
        return np.maximum.reduceat(scores, np.searchsorted(owner, np.arange(owner.max() + 1)), axis=1)

    def probabilities(self, scores: Array, coverage: Array) -> Array:
        odds = scores - scores.max(axis=1, keepdims=True)
        odds *= (coverage / self.temperature).astype(np.float32)[:, None]
        odds = np.exp(np.maximum(odds, -60, out=odds), out=odds)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def discounted(self, probabilities: Array, fit: Array, leaf: Array) -> Array:
        """A weak text's chances, moved towards equal ones: the best of poor scores proves little."""
        limits = self.weak_below[self.leaves.base[leaf]]
        weak = np.flatnonzero(fit < limits)
        trust = np.maximum(fit[weak] * inverse(limits[weak]), 0)[:, None]
        probabilities[weak] = trust * probabilities[weak] + (1 - trust) / probabilities.shape[1]
        return probabilities

    def sums(self, leaves: Leaves) -> Matrix:
        """The summed rows behind these leaves, without the embeddings."""
        sums = scale_columns(leaves.mass, self.weights).copy()
        sums.eliminate_zeros()
        return sums

    @cached_property
    def _centroids(self) -> KernelArrays:
        bases = self.leaves.grouped(self.leaves.base)
        words = root_centroids(self.sums(bases), self.shrinkage * (self.floors == 0))
        return padded_by_feature(scale_rows(_joined(words, EMBEDDING_WEIGHT * unit_vectors(bases.vectors)), self.gains))

    @cached_property
    def _steer(self) -> KernelArrays:
        return dense_by_feature(self.steer[:, :-1].T)

    @cached_property
    def _leaf_table(self) -> tuple[KernelArrays, Array, Array]:
        sums = _joined(self.sums(self.leaves), self.leaves.vectors)
        base_lengths = row_norms(sum_by_label(sums, self.leaves.base, self.n_bases))
        return by_feature(sums), inverse(row_norms(sums)).astype(np.float32), inverse(base_lengths)


def _joined(words: Matrix, vectors: Array) -> Matrix:
    return join_columns([words, vectors]) if vectors.size else words
