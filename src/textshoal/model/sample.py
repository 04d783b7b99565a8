"""The distinct texts that a fit learns from, in the order of their keys."""

from dataclasses import dataclass, replace

import numpy as np

from textshoal.common.arrays import Array, first_of_each_kind, row_hashes, stack_rows, unit_rows
from textshoal.methods.space import Space
from textshoal.methods.term_selection import content_words
from textshoal.model.embedding import Embedder
from textshoal.model.parts import Batch, Counted, Prepared
from textshoal.model.sampling import Sampling
from textshoal.model.scorer import weighted
from textshoal.text.non_answers import ORDINARY
from textshoal.text.tokens import Tokens
from textshoal.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Sample:
    texts: Counted
    repeats: Array  # how many rows each stands for
    places: Array  # among the sampled keys
    words: Tokens | None = None  # in order, for the narrow method

    @property
    def counts_for(self) -> Array:
        """A repeated text counts for more than one, but cannot outweigh the rest."""
        return 1 + np.log(self.repeats)

    def space(self, vocabulary: Vocabulary, weights: Array) -> Space:
        features = self.texts.features
        return Space(
            vocabulary.content(features), unit_rows(weighted(features, weights)), self.counts_for, self.texts.vectors
        )

    def centred(self, embedder: Embedder | None) -> "Sample":
        return replace(self, texts=self.texts.centred(embedder))

    def take(self, rows: Array) -> "Sample":
        return Sample(self.texts.take(rows), self.repeats[rows], self.places[rows])


def sampled_tokens(part: Prepared, keys: Array, *, sampling: Sampling) -> tuple[Array, Tokens]:
    rows = sampling.rows(keys)
    return keys[rows], part.tokens.take(rows).trimmed()


def distinct_tokens(parts: list[tuple[Array, Tokens]]) -> Tokens:
    keys, tokens = zip(*parts, strict=True)
    return Tokens.joined(tokens).take(np.unique(np.concatenate(keys), return_index=True)[1])


def sampled_counts(
    counted: Counted, keys: Array, batch: Batch | None = None, *, sampling: Sampling, embedder: Embedder | None = None
) -> tuple[Array, Counted]:
    """A batch is given when only the sample is to be embedded."""
    rows = sampling.rows(keys)
    texts = counted.take(rows)
    if embedder and batch:
        texts = replace(texts, vectors=embedder.vectors([batch.texts[row] for row in rows.tolist()], None))
    return keys[rows], texts


def distinct_sample(parts: list[tuple[Array, Counted]], *, sampling: Sampling) -> Sample:
    """Texts that differ only in what is not counted, such as punctuation, become one."""
    keys, counted = zip(*([part for part in parts if len(part[0])] or parts[:1]), strict=True)
    unknown, flags, codes = (
        np.concatenate([getattr(part, name) for part in counted]) for name in ("unknown", "flags", "codes")
    )
    vectors = None if counted[0].vectors is None else np.vstack([part.vectors for part in counted])
    texts = Counted(stack_rows([part.features for part in counted]), unknown, flags, codes, vectors)
    texts = texts.take(np.unique(np.concatenate(keys), return_index=True)[1])
    usable = np.flatnonzero((texts.flags == ORDINARY) | (texts.codes >= 0))
    hashes = row_hashes(texts.features) + texts.codes.astype(np.uint64)
    if texts.vectors is not None:
        hashes += texts.vectors.view(np.uint32).sum(axis=1, dtype=np.uint64)
    first, kind = first_of_each_kind(hashes[usable])
    return Sample(
        texts.take(usable[first]), np.bincount(kind, sampling.repeats_of(sampling.keys)[usable]), usable[first]
    )


def with_words_in_order(sample: Sample, tokens: Tokens, *, vocabulary: Vocabulary) -> Sample:
    return replace(sample, words=content_words(vocabulary, tokens.take(sample.places)))
