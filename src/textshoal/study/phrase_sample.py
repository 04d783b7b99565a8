"""A sample of each subcluster's texts, and the phrases in it. It depends on the texts alone, not on their order."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import groupby, islice

import numpy as np

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.discovery.names.mining import Member, find_phrases
from textshoal.discovery.names.phrases import Phrases
from textshoal.runtime.arrays import Array, row_hashes, sorted_distinct
from textshoal.study.study import Study
from textshoal.text.privacy import masked
from textshoal.text.tokens import as_string
from textshoal.themes.codings import Codings

SAMPLE_TEXTS, LEAST_PER_SUBCLUSTER = 12_000, 15
LONGEST = 600  # characters
LEAST_ROWS = 2
SHARED_ROWS = 5  # a phrase in so many rows is no one's own text

_Counted = Counter[tuple[int, int, str]]  # rows, by their subcluster, hash and text


def phrases_in(study: Study, first_subcluster: int = 0) -> Phrases:
    """Find the phrases that could name the subclusters from `first_subcluster` on, in the rows in hand."""
    classifier, settings, workers = study.model.classifier, study.settings, study.rows_in_hand.workers.aside()
    units, encoded = study.parts
    most = max(SAMPLE_TEXTS // (len(classifier.sums) - first_subcluster), LEAST_PER_SUBCLUSTER)
    keys = workers.keep(_keys, encoded, study.codings)
    sampled = np.empty(0, np.int64)
    for more in workers.fetch(_least_of_each, keys, most=most):
        sampled = _least_of_each(np.append(sampled, more), most=most)
    sampled = sampled[sampled >> 32 >= first_subcluster]

    repeats = _Counted()
    for counts in workers.fetch(_count_members, units, study.codings, keys, sampled=sampled):
        repeats.update(counts)
    members = [
        Member(subcluster, key, masked(text) if settings.text.mask else text, count)
        for _, own in groupby(sorted(repeats.items()), key=lambda entry: entry[0][0])
        for (subcluster, key, text), count in islice(own, most)
    ]
    least_rows = LEAST_ROWS if settings.keep_texts else SHARED_ROWS
    found = workers.call_aside(partial(find_phrases, members, classifier, least_rows))
    return replace(found, are_required=not settings.keep_texts)


def _keys(units: Encoded, codings: Codings) -> Array:
    """Make a key for each pair, with its subcluster in the high half and a hash of its text in the low half."""
    hashes = (row_hashes(units.features)[codings.pairs.clause] >> np.uint64(32)).astype(np.int64)
    return (codings.pairs.subcluster.astype(np.int64) << 32) + hashes


def _least_of_each(keys: Array, *, most: int) -> Array:
    """Return each subcluster's `most` least keys."""
    keys = sorted_distinct(keys)
    return keys[np.arange(len(keys)) - np.searchsorted(keys, keys >> 32 << 32) < most]


def _count_members(batch: Batch, codings: Codings, keys: Array, *, sampled: Array) -> _Counted:
    is_kept = np.append(sampled, -1)[np.searchsorted(sampled, keys)] == keys
    units = batch.units
    texts = (as_string(units[at])[:LONGEST] for at in codings.pairs.clause[is_kept].tolist())
    return Counter(zip((keys[is_kept] >> 32).tolist(), (keys[is_kept] & 0xFFFFFFFF).tolist(), texts, strict=True))
