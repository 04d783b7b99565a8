"""Linear models, learnt from people's labels, that each say whether a whole text has a cluster."""

from dataclasses import dataclass, field, replace

import numpy as np

from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.linear import damped
from textshoal.runtime.arrays import Array, Matrix, scale_columns, unit_rows

# Content words, function words, pairs, pieces. There is no IDF: people's themes turn on common words.
KIND_WEIGHTS = np.array([1.0, 0.5, 0.3, 0.3])


@dataclass(frozen=True)
class Detectors:
    clusters: Array
    words: Matrix  # (features at the time, detectors)
    vectors: Array  # (dimensions, detectors)
    intercepts: Array
    replaces: Array = field(default_factory=lambda: np.empty(0, np.int64))  # clusters that only these now give
    removes: bool = False  # where they fire, they take the cluster away

    def margins(self, texts: Encoded, kinds: Array) -> Array:
        """(texts, detectors), as log-odds: a detector fires above 0."""
        margins = (word_rows(texts.features[:, : self.words.shape[0]], kinds) @ self.words).toarray() + self.intercepts
        if len(self.vectors) and texts.vectors is not None:
            margins += np.einsum("td,dk->tk", texts.vectors, self.vectors)  # BLAS would round by the batch
        return margins.astype(np.float32)

    def take(self, kept: Array) -> "Detectors":
        columns = self.clusters[kept], self.words[:, kept], self.vectors[:, kept], self.intercepts[kept]
        return Detectors(*columns, self.replaces, self.removes)

    def shifted(self, cuts: Array, scales: Array) -> "Detectors":
        """With margins of (score - cut) * scale."""
        words, vectors = scale_columns(self.words, scales), (self.vectors * scales).astype(np.float32)
        return replace(self, words=words, vectors=vectors, intercepts=(self.intercepts - cuts) * scales)


def word_rows(features: Matrix, kinds: Array) -> Matrix:
    return unit_rows(scale_columns(damped(features), KIND_WEIGHTS[kinds]))
