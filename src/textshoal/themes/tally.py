"""How many rows have each set of subclusters. From that, any theme or group counts a text once, after any edit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from textshoal.runtime.arrays import Array, Matrix, count_pairs, membership, row_hashes, stack_rows, widened


@dataclass(frozen=True)
class Tally:
    sets: Matrix  # (distinct sets, subclusters); the empty set is for texts with no theme
    weights: Array

    def __add__(self, other: "Tally") -> "Tally":
        width = max(self.sets.shape[1], other.sets.shape[1])
        sets = stack_rows([widened(self.sets, width), widened(other.sets, width)])
        return Tally(sets, np.append(self.weights, other.weights))._merged()

    def __sub__(self, other: "Tally") -> "Tally":
        return self + Tally(other.sets, -other.weights)

    @classmethod
    def of(cls, rows: Array, subclusters: Array, weights: Array, n_parts: int) -> "Tally":
        """From pairs of a row and a subcluster, and each row's weight."""
        return cls(count_pairs(rows, subclusters, (len(weights), n_parts)).sign(), weights)._merged()

    @classmethod
    def empty(cls, n_parts: int) -> "Tally":
        return cls(sparse.csr_array((0, n_parts), dtype=np.float32), np.empty(0))

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    def sizes(self, labels: Array, n_labels: int) -> Array:
        """The rows with any subcluster of each label. -1 is no label."""
        held = (self.sets @ membership(labels, n_labels)).sign().astype(np.float64)
        return np.maximum(self.weights @ held, 0)

    def _merged(self) -> "Tally":
        _, first, kind = np.unique(row_hashes(self.sets), return_index=True, return_inverse=True)
        weights = np.bincount(kind, self.weights, len(first)).astype(np.float64)
        return Tally(self.sets[first[weights != 0]], weights[weights != 0])
