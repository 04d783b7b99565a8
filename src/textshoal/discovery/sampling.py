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
    """These are the distinct texts that a fit can use, by their sorted keys. Those of several parts add up."""

    n_rows: int
    keys: Array
    repeats: Array
    labelled: Array
    first_keys: dict[str, int]  # the least key with each label

    def __add__(self, other: "DistinctTexts") -> "DistinctTexts":
        keys = np.concatenate([self.keys, other.keys])
        order = np.argsort(keys, kind="stable")  # merges two sorted runs in one pass
        keys = keys[order]
        repeats = np.concatenate([self.repeats, other.repeats])[order]
        labelled = np.concatenate([self.labelled, other.labelled])[order]
        is_new_key = np.ones(len(keys), bool)
        is_new_key[1:] = keys[1:] != keys[:-1]
        starts = np.flatnonzero(is_new_key)
        return DistinctTexts(
            n_rows=self.n_rows + other.n_rows,
            keys=keys[starts],
            repeats=np.add.reduceat(repeats, starts),
            labelled=labelled[starts],
            first_keys=_least_keys([*self.first_keys.items(), *other.first_keys.items()]),
        )


def _least_keys(labels_and_keys: list[tuple[str, int]]) -> dict[str, int]:
    """Return the least key that comes with each label."""
    return dict(sorted(labels_and_keys, reverse=True))  # a label's last entry is the one that stays


@dataclass(frozen=True)
class Sampling:
    """A sampling says which texts were chosen, and how often each text occurs."""

    keys: Array  # of the sampled texts, sorted
    repeated: Array  # the sorted keys of all the texts that occur more than once
    repeats: Array  # how often each of those occurs
    share: float  # of the usable rows, that the sampled texts stand for

    @property
    def is_whole(self) -> bool:
        return self.share == 1

    def rows(self, keys: Array) -> Array:
        """Find the first row with each sampled text, among a part's `keys`."""
        distinct, first = np.unique(keys, return_index=True)
        return first[self.holds(distinct)]

    def holds(self, keys: Array) -> Array:
        """Mark the keys of sampled texts."""
        return _places(self.keys, keys) >= 0

    def repeats_of(self, keys: Array) -> Array:
        """Return how many rows of the whole input have each of these keys."""
        return np.append(self.repeats, 1)[_places(self.repeated, keys)].astype(np.float64)


@dataclass(frozen=True)
class Drawn:
    """A drawn sample refers to each part's tokens and keys, and to its own tokens. They stay with the workers."""

    parts: list[Handle]
    keys: list[Handle]
    sampling: Sampling
    tokens: Handle

    @property
    def repeats(self) -> Array:
        return self.sampling.repeats_of(self.sampling.keys)


def text_keys(part: Tokenised, batch: Batch | None = None) -> Array:
    """Hash each row's tokens and label. Given the batch, also hash whatever else its embedding depends on."""
    keys = part.tokens.hashes()
    if part.labels is not None:
        keys += hash_strings([label_key(label) for label in part.labels])
    if not batch:
        return keys
    embeddings = batch.unit_embeddings
    if embeddings is None:
        keys += hash_strings([as_string(text).strip() for text in batch.units])
    else:
        keys += mix_bits(np.ascontiguousarray(embeddings).view(np.uint32).sum(axis=1, dtype=np.uint64))
    return keys


def count_distinct(part: Tokenised, keys: Array) -> DistinctTexts:
    """Count the copies of each text in one part that is labelled or ordinary."""
    if part.labels is None:
        labelled = np.zeros(len(keys), bool)
        first_keys = {}
    else:
        labelled = np.array([bool(label) for label in part.labels], bool)
        labels_and_keys = zip(part.labels, keys.tolist(), strict=False)
        first_keys = _least_keys([(label, key) for label, key in labels_and_keys if label])
    usable = np.flatnonzero(labelled | (part.flags == ORDINARY))
    distinct, first, repeats = np.unique(keys[usable], return_index=True, return_counts=True)
    return DistinctTexts(len(keys), distinct, repeats, labelled[usable[first]], first_keys)


def choose_sampling(texts: DistinctTexts, size: int, seed: int) -> Sampling:
    """Choose up to `size` distinct unlabelled texts and as many labelled ones.

    A text is as likely to be chosen as it is that one of its rows would be.
    """
    keys = texts.keys
    repeats = texts.repeats
    uniform = (mix_bits(keys + np.uint64(seed)) + 0.5) / 2.0**64
    waits = -np.log(uniform) / repeats  # the least of as many exponential draws as the text has rows
    waits[np.isin(keys, np.array([*texts.first_keys.values()], np.uint64))] = 0  # no name may go missing
    kinds = (np.flatnonzero(texts.labelled), np.flatnonzero(~texts.labelled))
    chosen = np.sort(np.concatenate([kind[_least(waits[kind], size)] for kind in kinds]))
    share = repeats[chosen].sum() / repeats.sum() if len(keys) else 1
    return Sampling(keys[chosen], keys[repeats > 1], repeats[repeats > 1], float(share))


def _least(values: Array, count: int) -> Array:
    """Return the places of the `count` least values, in no order. A tie goes to the earlier."""
    if len(values) <= count:
        return np.arange(len(values))
    limit = np.partition(values, count)[count]
    return np.append(np.flatnonzero(values < limit), np.flatnonzero(values == limit))[:count]


def _places(known: Array, keys: Array) -> Array:
    """Find each key's place among the sorted `known` ones, or -1 if it is not there."""
    places = np.searchsorted(known, keys)
    return np.where((places < len(known)) & (np.append(known, np.uint64(0))[places] == keys), places, -1)


def draw_sample(
    workers: Workers, batches: list[Handle], settings: Settings, analyser: Analyser, embedded: bool
) -> Drawn:
    """Tokenise every batch, and choose the texts that the fit will learn from."""
    parts = workers.keep(tokenise_batch, batches, analyser=analyser)
    key_columns = [parts, batches] if embedded else [parts]
    keys = workers.keep(text_keys, *key_columns)
    distinct = reduce(add, workers.fetch(count_distinct, parts, keys))
    if distinct.n_rows == 0:
        raise TextshoalError("There are no texts; give at least one.")
    sampling = choose_sampling(distinct, settings.sample_size, settings.seed)
    sampled = workers.keep(_sampled_tokens, parts, keys, sampling=sampling)
    tokens = workers.gather(_distinct_tokens, sampled)
    return Drawn(parts, keys, sampling, tokens)


def _sampled_tokens(part: Tokenised, keys: Array, *, sampling: Sampling) -> tuple[Array, Tokens]:
    rows = sampling.rows(keys)
    return keys[rows], part.tokens.take(rows).trimmed()


def _distinct_tokens(parts: list[tuple[Array, Tokens]]) -> Tokens:
    """Join the parts' tokens, with one row for each key, in the order of the keys."""
    _, first_with_key = np.unique(np.concatenate([keys for keys, _ in parts]), return_index=True)
    return Tokens.joined([tokens for _, tokens in parts]).take(first_with_key)
