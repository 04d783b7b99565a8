"""A corpus is worked on in parts. A part is a batch of texts, then tokenised, then encoded for scoring."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textshoal.common.arrays import Array, Matrix, unit_vectors
from textshoal.scoring.embedder import Embedder
from textshoal.text.analyser import CONTENT
from textshoal.text.non_answers import NO_KNOWN_WORDS, ORDINARY, silent_rows
from textshoal.text.tokens import Text, Tokens, tokenise
from textshoal.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Batch:
    """Texts as they came."""

    texts: Sequence[Text]
    labels: Sequence[str] | None = None  # "" where there is none
    weights: Array | None = None
    embeddings: Array | None = None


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

    def centred(self, embedder: Embedder | None) -> "Encoded":
        """With the embeddings as the classifier takes them."""
        if embedder is None or self.vectors is None:
            return replace(self, vectors=None)
        return replace(self, vectors=unit_vectors(self.vectors - embedder.centre))


def label_key(label: str) -> str:
    """Labels that differ only in case or spaces are one label."""
    return " ".join(label.split()).casefold()


def tokenise_batch(batch: Batch, *, pretokenized: bool) -> Tokenised:
    tokens = tokenise(batch.texts, pretokenized)
    labels = None if batch.labels is None else [label.strip() for label in batch.labels]
    return Tokenised(tokens, silent_rows(batch.texts, tokens, pretokenized), labels)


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
    flags = np.where((part.flags == ORDINARY) & (n_words == 0), NO_KNOWN_WORDS, part.flags).astype(np.uint8)
    codes = np.full(len(flags), -1, np.int32)
    if part.labels is not None and names:
        numbers = {label_key(name): number for number, name in enumerate(names)}
        codes[:] = [numbers.get(label_key(label), -1) if label else -1 for label in part.labels]
    encoded = Encoded(features, unknown, flags, codes)
    return replace(encoded, vectors=embedder.vectors(batch.texts, batch.embeddings)) if embedder and batch else encoded


def encode_batch(batch: Batch, *, vocabulary: Vocabulary, embedder: Embedder | None) -> Encoded:
    part = tokenise_batch(batch, pretokenized=vocabulary.analyser.pretokenized)
    return encode(part, batch, vocabulary=vocabulary, embedder=embedder)
