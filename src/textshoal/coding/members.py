"""A sample of each subcluster's texts, and the phrases in it. It depends on the texts alone, not on their order."""

from collections import Counter
from itertools import chain, groupby, islice
from zlib import crc32

import numpy as np

from textshoal.codeframe.mining import Member, find_phrases
from textshoal.codeframe.phrases import Phrases
from textshoal.coding.codings import Codings
from textshoal.fitting.settings import Settings
from textshoal.scoring.classifier import Classifier
from textshoal.scoring.encoding import Batch
from textshoal.text.privacy import masked
from textshoal.text.tokens import as_string
from textshoal.workers.threads import Handle, Workers

SAMPLE_TEXTS, LEAST_PER_PART = 15_000, 20
LONGEST = 600  # characters
SHARED_ROWS = 5  # a phrase in so many rows is no one's own text


def phrases_in(
    workers: Workers,
    batches: list[Handle],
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
    for one in chain.from_iterable(workers.fetch(_members, batches, codings, most=most, first_part=first_part)):
        repeats[one[:3]] += one.repeats
    members = [
        Member(part, key, masked(text) if settings.text.mask else text, count)
        for _, own in groupby(sorted(repeats.items()), key=lambda entry: entry[0][0])
        for (part, key, text), count in islice(own, most)
    ]
    return find_phrases(members, classifier, 2 if settings.keep_texts else SHARED_ROWS)


def _members(batch: Batch, codings: Codings, *, most: int, first_part: int) -> list[Member]:
    pairs = codings.pairs[codings.pairs.subcluster >= first_part]
    texts = [as_string(text)[:LONGEST] for text in map(batch.units.__getitem__, pairs.clause.tolist())]
    keys = np.fromiter((crc32(text.encode(errors="replace")) for text in texts), np.int64, len(texts))
    _, first, repeats = np.unique(
        (pairs.subcluster.astype(np.int64) << 32) + keys, return_index=True, return_counts=True
    )
    parts = pairs.subcluster[first]
    kept = np.arange(len(first)) - np.searchsorted(parts, parts) < most
    columns = parts[kept].tolist(), keys[first[kept]].tolist(), map(texts.__getitem__, first[kept].tolist())
    return [*map(Member, *columns, repeats[kept].tolist())]
