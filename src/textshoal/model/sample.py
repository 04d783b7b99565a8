"""The rows that a fit learns from."""

from dataclasses import dataclass, replace

import numpy as np

from textshoal.common.arrays import Array, first_of_each_kind, offsets, row_hashes, stack_rows, unit_rows
from textshoal.methods.space import Space
from textshoal.methods.term_selection import content_words
from textshoal.model.embedding import Embedder
from textshoal.model.parts import Batch, Counted, Prepared, Sampling
from textshoal.model.scorer import weighted
from textshoal.text.non_answers import ORDINARY
from textshoal.text.tokens import Tokens
from textshoal.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Sample:
    texts: Counted
    repeats: Array  # how many rows each stands for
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
        return Sample(self.texts.take(rows), self.repeats[rows])


def sample_part(
    part: Prepared,
    counted: Counted,
    number: int,
    batch: Batch | None = None,
    *,
    sampling: Sampling,
    vocabulary: Vocabulary,
    embedder: Embedder | None = None,
    in_order: bool = False,
) -> Sample:
    """A batch is given when only the sample is to be embedded."""
    rows = sampling.rows(part, number)
    rows = rows[(counted.flags[rows] == ORDINARY) | (counted.codes[rows] >= 0)]
    texts = counted.take(rows)
    if embedder and batch:
        texts = replace(texts, vectors=embedder.vectors([batch.texts[row] for row in rows.tolist()], None))
    return Sample(texts, np.ones(len(rows)), content_words(vocabulary, part.tokens.take(rows)) if in_order else None)


def distinct_sample(parts: list[Sample]) -> Sample:
    """One row for each distinct text of all the parts."""
    parts = [part for part in parts if len(part.texts)] or parts[:1]
    columns = (np.concatenate([getattr(part.texts, name) for part in parts]) for name in ("unknown", "flags", "codes"))
    texts = Counted(stack_rows([part.texts.features for part in parts]), *columns)
    hashes = row_hashes(texts.features) + texts.codes.astype(np.uint64)
    if parts[0].texts.vectors is not None:
        vectors = np.vstack([part.texts.vectors for part in parts if part.texts.vectors is not None])
        texts, hashes = replace(texts, vectors=vectors), hashes + vectors.view(np.uint32).sum(axis=1, dtype=np.uint64)
    first, kind = first_of_each_kind(hashes)
    words = None
    if ordered := [part.words for part in parts if part.words is not None]:
        lengths = np.concatenate([np.diff(tokens.indptr) for tokens in ordered])
        words = Tokens(ordered[0].forms, np.concatenate([tokens.ids for tokens in ordered]), offsets(lengths)).take(
            first
        )
    return Sample(texts.take(first), np.bincount(kind).astype(np.float64), words)
