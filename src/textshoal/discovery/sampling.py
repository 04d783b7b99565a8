"""Which texts a fit learns from. The choice depends on the texts alone, not on their order or their parts."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from textshoal.discovery.encoding import Batch, Tokenised, label_key, tokenise_batch
from textshoal.discovery.settings import Settings
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, hash_strings, mix_bits
from textshoal.runtime.workers import Handle, Workers
from textshoal.text.analyser import Analyser
from textshoal.text.non_answers import ORDINARY
from textshoal.text.tokens import Tokens, as_string


@dataclass(frozen=True)
class DistinctTexts:
    """The distinct texts that a fit can use, by their sorted keys. Those of parts add up."""

    n_rows: int
    keys: Array
    repeats: Array
    labelled: Array
    first_keys: dict[str, int]  # the least key with each label

    def __add__(self, other: "DistinctTexts") -> "DistinctTexts":
        joined = {name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in _BY_KEY}
        order = np.argsort(joined["keys"], kind="stable")  # merges two sorted runs in one pass
        keys, repeats, labelled = (joined[name][order] for name in _BY_KEY)
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)])
        first_keys = dict(sorted([*self.first_keys.items(), *other.first_keys.items()], reverse=True))
        repeats = np.add.reduceat(repeats, starts)
        return DistinctTexts(self.n_rows + other.n_rows, keys[starts], repeats, labelled[starts], first_keys)


_BY_KEY = ("keys", "repeats", "labelled")


@dataclass(frozen=True)
class Sampling:
    keys: Array  # of the sampled texts, sorted
    repeated: Array  # the sorted keys of all the texts that occur more than once
    repeats: Array  # how often each of those occurs
    share: float  # of the usable rows, that the sampled texts stand for

    @property
    def is_whole(self) -> bool:
        return self.share == 1

    def rows(self, keys: Array) -> Array:
        """A part's first row with each sampled text."""
        distinct, first = np.unique(keys, return_index=True)
        return first[_places(self.keys, distinct) >= 0]

    def repeats_of(self, keys: Array) -> Array:
        return np.append(self.repeats, 1)[_places(self.repeated, keys)].astype(np.float64)


@dataclass(frozen=True)
class Drawn:
    """Each part's tokens and keys, and the sample's tokens. They stay with the workers."""

    parts: list[Handle]
    keys: list[Handle]
    sampling: Sampling
    tokens: Handle

    @property
    def repeats(self) -> Array:
        return self.sampling.repeats_of(self.sampling.keys)


def text_keys(part: Tokenised, batch: Batch | None = None) -> Array:
    """A hash of each row's tokens and label. With its batch, also of whatever else its embedding depends on."""
    keys = part.tokens.hashes()
    if part.labels is not None:
        keys += hash_strings([*map(label_key, part.labels)])
    if batch and (embeddings := batch.unit_embeddings) is not None:
        keys += mix_bits(np.ascontiguousarray(embeddings).view(np.uint32).sum(axis=1, dtype=np.uint64))
    elif batch:
        keys += hash_strings([as_string(text).strip() for text in batch.units])
    return keys


def count_distinct(part: Tokenised, keys: Array) -> DistinctTexts:
    labels = [(label, key) for label, key in zip(part.labels or (), keys.tolist(), strict=False) if label]
    labelled = np.zeros(len(keys), bool) if part.labels is None else np.array([*map(bool, part.labels)], bool)
    usable = np.flatnonzero(labelled | (part.flags == ORDINARY))
    distinct, first, repeats = np.unique(keys[usable], return_index=True, return_counts=True)
    return DistinctTexts(len(keys), distinct, repeats, labelled[usable[first]], dict(sorted(labels, reverse=True)))


def choose_sampling(texts: DistinctTexts, size: int, seed: int) -> Sampling:
    """Up to `size` distinct unlabelled texts and as many labelled ones, each as likely as one of its rows is."""
    keys, repeats = texts.keys, texts.repeats
    uniform = (mix_bits(keys + np.uint64(seed)) + 0.5) / 2.0**64
    waits = -np.log(uniform) / repeats  # the least of as many exponential draws as the text has rows
    waits[np.isin(keys, np.array([*texts.first_keys.values()], np.uint64))] = 0  # no name may go missing
    kinds = (np.flatnonzero(texts.labelled), np.flatnonzero(~texts.labelled))
    chosen = np.sort(np.concatenate([kind[np.argsort(waits[kind], kind="stable")[:size]] for kind in kinds]))
    share = repeats[chosen].sum() / repeats.sum() if len(keys) else 1
    return Sampling(keys[chosen], keys[repeats > 1], repeats[repeats > 1], float(share))


def _places(known: Array, keys: Array) -> Array:
    """Each key's place among the sorted `known` ones, or -1."""
    places = np.searchsorted(known, keys)
    return np.where((places < len(known)) & (np.append(known, np.uint64(0))[places] == keys), places, -1)


def draw_sample(
    workers: Workers, batches: list[Handle], settings: Settings, analyser: Analyser, embedded: bool
) -> Drawn:
    parts = workers.keep(tokenise_batch, batches, analyser=analyser)
    keys = workers.keep(text_keys, parts, *[batches] * embedded)
    distinct = reduce(add, workers.fetch(count_distinct, parts, keys))
    if distinct.n_rows == 0:
        raise TextshoalError("There are no texts; give at least one.")
    sampling = choose_sampling(distinct, settings.sample_size, settings.seed)
    tokens = workers.gather(_distinct_tokens, workers.keep(_sampled_tokens, parts, keys, sampling=sampling))
    return Drawn(parts, keys, sampling, tokens)


def _sampled_tokens(part: Tokenised, keys: Array, *, sampling: Sampling) -> tuple[Array, Tokens]:
    rows = sampling.rows(keys)
    return keys[rows], part.tokens.take(rows).trimmed()


def _distinct_tokens(parts: list[tuple[Array, Tokens]]) -> Tokens:
    keys, tokens = zip(*parts, strict=True)
    return Tokens.joined(tokens).take(np.unique(np.concatenate(keys), return_index=True)[1])
