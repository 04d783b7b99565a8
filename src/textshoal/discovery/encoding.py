"""A corpus is worked on in parts. A part is a batch of texts, then tokenised, then encoded for scoring."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textshoal.discovery.embedder import Embedder
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    membership,
    offsets,
    row_of_entries,
    stack_rows,
    unit_vectors,
    widened,
)
from textshoal.tables.cells import name_key
from textshoal.text.analyser import CONTENT, Analyser
from textshoal.text.clauses import split_clauses
from textshoal.text.non_answers import NO_KNOWN_WORDS, ORDINARY, silent_rows
from textshoal.text.tokens import Text, Tokens
from textshoal.text.vocabulary import Vocabulary

_AROUND_A_MARK = re.compile(r" ?([:>/]) ?")


@dataclass(frozen=True)
class Batch:
    """Texts as they came."""

    texts: Sequence[Text]
    labels: Sequence[str] | None = None  # the names that lead a fit; "" where there is none
    weights: Array | None = None
    embeddings: Array | None = None
    messages: Sequence[Text] | None = None  # the texts without their boilerplate, if any has some
    clauses: Sequence[Text] | None = None  # with several themes a text
    clause_starts: Array | None = None

    @property
    def multi(self) -> bool:
        return self.clauses is not None

    @property
    def units(self) -> Sequence[Text]:
        """The units are what is tokenised and scored: the clauses if there are any, or else the messages."""
        return (self.messages or self.texts) if self.clauses is None else self.clauses

    @property
    def starts(self) -> Array:
        """Return each text's first unit, and then the number of units."""
        return np.arange(len(self.texts) + 1) if self.clause_starts is None else self.clause_starts

    @property
    def unit_embeddings(self) -> Array | None:
        return None if self.embeddings is None else self.embeddings[row_of_entries(self.starts)]

    def take(self, rows: Array) -> "Batch":
        """Return some of the rows, without their labels or clauses."""
        weights, embeddings = (None if column is None else column[rows] for column in (self.weights, self.embeddings))
        return Batch([self.texts[row] for row in rows.tolist()], None, weights, embeddings)


@dataclass(frozen=True)
class Tokenised:
    tokens: Tokens
    flags: Array
    labels: Sequence[str] | None


@dataclass(frozen=True)
class Encoded:
    features: Matrix
    unknown: Array
    flags: Array
    codes: Array  # the number of a row's given label, or -1
    vectors: Array | None = None

    def __len__(self) -> int:
        return len(self.flags)

    def take(self, rows: Array | slice) -> "Encoded":
        vectors = None if self.vectors is None else self.vectors[rows]
        return Encoded(self.features[rows], self.unknown[rows], self.flags[rows], self.codes[rows], vectors)

    @classmethod
    def joined(cls, parts: Sequence["Encoded"]) -> "Encoded":
        vectors = parts[0].vectors
        filled = [part.vectors for part in parts if part.vectors is not None and len(part)]
        if filled:
            vectors = np.vstack(filled)
        width = max(part.features.shape[1] for part in parts)  # older parts may have fewer features
        return cls(
            stack_rows([widened(part.features, width) for part in parts]),
            np.concatenate([part.unknown for part in parts]),
            np.concatenate([part.flags for part in parts]),
            np.concatenate([part.codes for part in parts]),
            vectors,
        )

    def summed(self, starts: Array) -> "Encoded":
        """Add up each text's clauses. The `starts` are its first clauses, as in `Batch`."""
        if len(starts) == len(self) + 1:
            return self
        join, firsts = membership(row_of_entries(starts), len(starts) - 1).T.tocsr(), starts[:-1]
        says_most, flags = np.minimum.reduceat(self.flags, firsts), np.maximum.reduceat(self.flags, firsts)
        flags[says_most == ORDINARY] = ORDINARY
        vectors = None if self.vectors is None else unit_vectors(join @ self.vectors)
        features = (join @ self.features).sorted_indices()
        return Encoded(features, np.add.reduceat(self.unknown, firsts), flags, self.codes[firsts], vectors)

    def centred(self, embedder: Embedder | None) -> "Encoded":
        """Return the texts with their embeddings as the classifier takes them."""
        if embedder is None or self.vectors is None:
            return replace(self, vectors=None)
        return replace(
            self, vectors=unit_vectors(self.vectors - embedder.centre) * self.vectors.any(axis=1, keepdims=True)
        )


def label_key(label: str) -> str:
    """Labels that differ only in case, spaces or Unicode form are one label, as are Cost: Price and Cost:Price."""
    return _AROUND_A_MARK.sub(r"\1", name_key(label))


def with_clauses(batch: Batch) -> Batch:
    by_text = [*map(split_clauses, batch.messages or batch.texts)]
    clauses = [clause for own in by_text for clause in own]
    return replace(batch, clauses=clauses, clause_starts=offsets(np.fromiter(map(len, by_text), np.int64)))


def tokenise_batch(batch: Batch, *, analyser: Analyser) -> Tokenised:
    """A text's labels do not say which of its clauses they are for, so clauses have none."""
    tokens = analyser.tokenise(batch.units)
    labels = None if batch.labels is None or batch.multi else [label.strip() for label in batch.labels]
    return Tokenised(tokens, silent_rows(batch.units, tokens, analyser.pretokenized), labels)


def encode(
    part: Tokenised,
    batch: Batch | None = None,
    *,
    vocabulary: Vocabulary,
    names: Sequence[str] = (),
    embedder: Embedder | None = None,
) -> Encoded:
    """With an `embedder`, the batch is embedded too, and a text then needs no known word."""
    features, unknown = vocabulary.count(part.tokens)
    n_words = features @ (vocabulary.kinds == CONTENT).astype(np.float32) + (unknown if embedder else 0)
    general = vocabulary.analyser.general
    flags = general.flags(part.tokens, part.flags) if general else part.flags
    flags = np.where((flags == ORDINARY) & (n_words == 0), NO_KNOWN_WORDS, flags).astype(np.uint8)
    codes = np.full(len(flags), -1, np.int32)
    if part.labels is not None and names:
        numbers = {label_key(name): number for number, name in enumerate(names)}
        codes[:] = [numbers.get(label_key(label), -1) if label else -1 for label in part.labels]
    encoded = Encoded(features, unknown, flags, codes)
    if embedder and batch:
        return replace(encoded, vectors=embedder.vectors(batch.units, batch.unit_embeddings))
    return encoded


def encode_batch(batch: Batch, *, vocabulary: Vocabulary, embedder: Embedder | None) -> Encoded:
    part = tokenise_batch(batch, analyser=vocabulary.analyser)
    return encode(part, batch, vocabulary=vocabulary, embedder=embedder)
