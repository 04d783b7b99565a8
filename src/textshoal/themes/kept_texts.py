"""The word counts and embeddings of the texts that teach. With them, a model can learn afresh without its rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Batch, Encoded
from textshoal.runtime.arrays import Array, offsets, spans, widened
from textshoal.text.non_answers import EMPTY
from textshoal.text.valence import valences


@dataclass(frozen=True, eq=False)
class KeptTexts:
    """Kept texts are distinct, and in the order of their keys. The order of their words is not kept."""

    keys: Array
    starts: Array  # each text's first clause, and then the number of clauses
    clauses: Encoded
    weights: Array  # how many rows each text stands for, where that matters
    valences: Array  # of each clause by the word list, which needs the order of the words

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def empty(cls, classifier: Classifier) -> "KeptTexts":
        features = sparse.csr_array((0, len(classifier.vocabulary)), dtype=np.float32)
        vectors = np.zeros((0, classifier.dimensions), np.float32) if classifier.embedder else None
        clauses = Encoded(features, np.empty(0, np.int32), np.empty(0, np.uint8), np.empty(0, np.int32), vectors)
        return cls(np.empty(0, np.uint64), np.zeros(1, np.int64), clauses, np.empty(0), np.empty(0, np.float32))

    @classmethod
    def of(cls, keys: Array, batch: Batch, clauses: Encoded, wanted: Array, languages: Sequence[str]) -> "KeptTexts":
        """Keep the first copy of each wanted text among a batch's rows, which have these keys and clauses."""
        rows = np.flatnonzero(np.isin(keys, wanted))
        rows = rows[np.unique(keys[rows], return_index=True)[1]]
        starts, units = batch.starts, batch.units
        kept = cls(keys, starts, clauses, np.ones(len(keys)), np.zeros(len(clauses))).take(rows)
        _, places = spans(starts[rows], starts[rows + 1])
        kept = replace(kept, valences=valences([units[at] for at in places.tolist()], kept.starts, languages))
        vectors = kept.clauses.vectors
        if vectors is not None:  # a model file holds them in half precision
            vectors = vectors.astype(np.float16).astype(np.float32)
        unled = np.full(len(kept.clauses), -1, np.int32)
        return replace(kept, clauses=replace(kept.clauses, codes=unled, vectors=vectors))

    @classmethod
    def joined(cls, parts: Sequence["KeptTexts"]) -> "KeptTexts":
        """Join some kept texts. Where several parts hold a text, the earliest part's copy stays."""
        keys = np.concatenate([part.keys for part in parts])
        starts = offsets(np.concatenate([np.diff(part.starts) for part in parts]))
        weights = np.concatenate([part.weights for part in parts])
        every = cls(
            keys,
            starts,
            Encoded.joined([part.clauses for part in parts]),
            weights,
            np.concatenate([part.valences for part in parts]),
        )
        return every.take(np.unique(keys, return_index=True)[1])

    def take(self, texts: Array) -> "KeptTexts":
        _, clauses = spans(self.starts[texts], self.starts[texts + 1])
        starts = offsets(np.diff(self.starts)[texts])
        return KeptTexts(
            self.keys[texts], starts, self.clauses.take(clauses), self.weights[texts], self.valences[clauses]
        )

    def only(self, keys: Collection[int]) -> "KeptTexts":
        is_wanted = np.isin(self.keys, np.array(list(keys), np.uint64))
        return self if is_wanted.all() else self.take(np.flatnonzero(is_wanted))

    def without_blanks(self) -> "KeptTexts":
        return self.take(np.flatnonzero(self.whole.flags != EMPTY))

    def places(self, keys: Sequence[int]) -> Array:
        """Return the place of each key, or -1 for a text that is not kept."""
        wanted = np.array(keys, np.uint64)
        return np.where(np.isin(wanted, self.keys), np.searchsorted(self.keys, wanted), -1)

    def widened(self, n_features: int) -> "KeptTexts":
        """Add empty columns for the words that the vocabulary has gained."""
        return replace(self, clauses=replace(self.clauses, features=widened(self.clauses.features, n_features)))

    @property
    def whole(self) -> Encoded:
        """Return each text with its clauses added up."""
        return self.clauses.summed(self.starts)

    def best_clause(self, values: Array) -> Array:
        """Turn a table of (clauses, columns) into one of (texts, columns), by each text's highest value."""
        return np.maximum.reduceat(values, self.starts[:-1]) if len(self) else values
