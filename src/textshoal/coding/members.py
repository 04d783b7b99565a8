"""A sample of each subcluster's texts, and the phrases in it. It depends on the texts alone, not on their order."""

from collections import Counter
from dataclasses import replace
from itertools import chain, groupby, islice

import numpy as np

from textshoal.codeframe.mining import Member, find_phrases
from textshoal.codeframe.phrases import Phrases
from textshoal.coding.codings import Codings
from textshoal.common.arrays import row_hashes
from textshoal.fitting.settings import Settings
from textshoal.scoring.classifier import Classifier
from textshoal.scoring.encoding import Batch, Encoded
from textshoal.text.privacy import masked
from textshoal.text.tokens import as_string
from textshoal.workers.threads import Handle, Workers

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
    repeats = Counter[tuple[int, int, str]]()
    for one in chain.from_iterable(
        workers.fetch(_members, batches, encoded, codings, most=most, first_part=first_part)
    ):
        repeats[one[:3]] += one.repeats
    members = [
        Member(part, key, masked(text) if settings.text.mask else text, count)
        for _, own in groupby(sorted(repeats.items()), key=lambda entry: entry[0][0])
        for (part, key, text), count in islice(own, most)
    ]
    found = find_phrases(members, classifier, 2 if settings.keep_texts else SHARED_ROWS)
    return replace(found, are_required=not settings.keep_texts)


def _members(batch: Batch, units: Encoded, codings: Codings, *, most: int, first_part: int) -> list[Member]:
    pairs = codings.pairs[codings.pairs.subcluster >= first_part]
    keys = (row_hashes(units.features)[pairs.clause] >> np.uint64(32)).astype(np.int64)
    distinct, kind = np.unique((pairs.subcluster.astype(np.int64) << 32) + keys, return_inverse=True)
    kept = (np.arange(len(distinct)) - np.searchsorted(distinct, distinct >> 32 << 32) < most)[kind]
    texts = (as_string(batch.units[at])[:LONGEST] for at in pairs.clause[kept].tolist())
    repeats = Counter(zip(pairs.subcluster[kept].tolist(), keys[kept].tolist(), texts, strict=True))
    return [Member(*entry, count) for entry, count in repeats.items()]
