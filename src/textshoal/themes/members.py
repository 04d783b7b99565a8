"""A sample of each subcluster's texts, and the phrases in it. It depends on the texts alone, not on their order."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import groupby, islice

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Batch, Encoded
from textshoal.discovery.names.mining import Member, find_phrases
from textshoal.discovery.names.phrases import Phrases
from textshoal.discovery.settings import Settings
from textshoal.runtime.arrays import Array, row_hashes, sorted_distinct
from textshoal.runtime.workers import Handle, Workers
from textshoal.text.privacy import masked
from textshoal.text.tokens import as_string
from textshoal.themes.codings import Codings

SAMPLE_TEXTS, LEAST_PER_PART = 12_000, 15
LONGEST = 600  # characters
SHARED_ROWS = 5  # a phrase in so many rows is no one's own text


def phrases_in(
    workers: Workers,
    batches: list[Handle],
    encoded: list[Handle],
    codings: list[Handle],
    classifier: Classifier,
    settings: Settings,
    first_part: int = 0,
) -> Phrases:
    """Of the subclusters from `first_part` on."""
    if first_part == len(classifier.sums):
        return Phrases()
    most = max(SAMPLE_TEXTS // (len(classifier.sums) - first_part), LEAST_PER_PART)
    keys, sampled, repeats = (
        workers.keep(_keys, encoded, codings),
        np.empty(0, np.int64),
        Counter[tuple[int, int, str]](),
    )
    for more in workers.fetch(_least_of_each, keys, most=most):
        sampled = _least_of_each(np.append(sampled, more), most=most)
    for counts in workers.fetch(_count_members, batches, codings, keys, sampled=sampled[sampled >> 32 >= first_part]):
        repeats.update(counts)
    members = [
        Member(part, key, masked(text) if settings.text.mask else text, count)
        for _, own in groupby(sorted(repeats.items()), key=lambda entry: entry[0][0])
        for (part, key, text), count in islice(own, most)
    ]
    found = workers.call_aside(partial(find_phrases, members, classifier, 2 if settings.keep_texts else SHARED_ROWS))
    return replace(found, are_required=not settings.keep_texts)


def _keys(units: Encoded, codings: Codings) -> Array:
    """For each pair, its subcluster in the high half and a hash of its text in the low half."""
    hashes = (row_hashes(units.features)[codings.pairs.clause] >> np.uint64(32)).astype(np.int64)
    return (codings.pairs.subcluster.astype(np.int64) << 32) + hashes


def _least_of_each(keys: Array, *, most: int) -> Array:
    keys = sorted_distinct(keys)
    return keys[np.arange(len(keys)) - np.searchsorted(keys, keys >> 32 << 32) < most]


def _count_members(batch: Batch, codings: Codings, keys: Array, *, sampled: Array) -> Counter[tuple[int, int, str]]:
    kept, units = np.append(sampled, -1)[np.searchsorted(sampled, keys)] == keys, batch.units
    texts = (as_string(units[at])[:LONGEST] for at in codings.pairs.clause[kept].tolist())
    return Counter(zip((keys[kept] >> 32).tolist(), (keys[kept] & 0xFFFFFFFF).tolist(), texts, strict=True))
