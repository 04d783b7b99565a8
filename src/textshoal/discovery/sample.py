"""The distinct texts that a fit learns from, in the order of their keys."""

from dataclasses import dataclass, replace

import numpy as np

from textshoal.discovery.classifier import weighted
from textshoal.discovery.embedder import Embedder
from textshoal.discovery.encoding import Batch, Encoded
from textshoal.discovery.methods.dataset import Dataset
from textshoal.discovery.sampling import Drawn, Sampling
from textshoal.runtime.arrays import Array, first_of_each_kind, row_hashes, unit_rows
from textshoal.runtime.workers import Handle, Workers
from textshoal.text.non_answers import ORDINARY
from textshoal.text.tokens import Tokens
from textshoal.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Sample:
    """A sample holds the distinct texts that a fit learns from."""

    texts: Encoded
    repeats: Array  # how many rows each stands for
    places: Array  # among the sampled keys
    words: Tokens | None = None  # in order, for a method that needs them

    @property
    def text_weights(self) -> Array:
        """A repeated text counts for more than one, but cannot outweigh the rest."""
        return 1 + np.log(self.repeats)

    def dataset(self, vocabulary: Vocabulary, weights: Array, embedder: Embedder | None) -> Dataset:
        """Put the texts in the forms that the methods use, with `weights` on their features."""
        texts = self.texts.centred(embedder)
        return Dataset(
            counts=vocabulary.content(texts.features),
            rows=unit_rows(weighted(texts.features, weights)),
            weights=self.text_weights,
            vectors=texts.vectors,
            repeats=self.repeats,
            codes=texts.codes,
            words=self.words,
            is_multilingual=len(vocabulary.analyser.languages) > 1,
        )

    def take(self, rows: Array) -> "Sample":
        return Sample(self.texts.take(rows), self.repeats[rows], self.places[rows])


@dataclass(frozen=True)
class _SampledRows:
    keys: Array
    texts: Encoded
    hashes: Array  # of all that a fit sees of each text


def gather_sample(
    workers: Workers, drawn: Drawn, encoded: list[Handle], *batches: list[Handle], embedder: Embedder | None = None
) -> Handle:
    """Collect the sampled texts of all the parts. Given the batches and an `embedder`, also embed them."""
    rows = workers.keep(_sampled_rows, encoded, drawn.keys, *batches, sampling=drawn.sampling, embedder=embedder)
    return workers.gather(_distinct_sample, rows, sampling=drawn.sampling)


def _sampled_rows(
    encoded: Encoded, keys: Array, batch: Batch | None = None, *, sampling: Sampling, embedder: Embedder | None
) -> _SampledRows:
    """Return one part's sampled rows."""
    rows = sampling.rows(keys)
    texts = encoded.take(rows)
    if embedder and batch:
        texts = replace(texts, vectors=embedder.vectors([batch.units[row] for row in rows.tolist()], None))
    hashes = row_hashes(texts.features) + texts.codes.astype(np.uint64)
    if texts.vectors is not None:
        hashes += texts.vectors.view(np.uint32).sum(axis=1, dtype=np.uint64)
    return _SampledRows(keys[rows], texts, hashes)


def _distinct_sample(parts: list[_SampledRows], *, sampling: Sampling) -> Sample:
    """Join the parts into a sample. Texts that differ only in what is not counted, such as punctuation, become one."""
    filled = [part for part in parts if len(part.keys)]
    if not filled:
        filled = parts[:1]
    texts = Encoded.joined([part.texts for part in filled])
    _, first_with_key = np.unique(np.concatenate([part.keys for part in filled]), return_index=True)
    hashes = np.concatenate([part.hashes for part in filled])[first_with_key]
    usable = np.flatnonzero(((texts.flags == ORDINARY) | (texts.codes >= 0))[first_with_key])
    first, kind = first_of_each_kind(hashes[usable])
    places = usable[first]
    repeats = np.bincount(kind, sampling.repeats_of(sampling.keys)[usable])
    return Sample(texts.take(first_with_key[places]), repeats, places)


def with_words_in_order(sample: Sample, tokens: Tokens, *, vocabulary: Vocabulary) -> Sample:
    """Add each text's content words to the sample, for a method that needs their order."""
    return replace(sample, words=vocabulary.content_words(tokens.take(sample.places)))
