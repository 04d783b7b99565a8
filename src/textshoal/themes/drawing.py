"""Drawing rows at random for a person to code."""

from collections.abc import Sequence
from heapq import nsmallest
from itertools import chain

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.discovery.settings import Settings
from textshoal.runtime.arrays import mix_bits, offsets
from textshoal.runtime.workers import Handle, Workers
from textshoal.text.tokens import as_string


def draw_rows(workers: Workers, batches: Sequence[Handle], settings: Settings) -> list[tuple[int, str]]:
    """Rows, from 0, with their texts. Blank rows and coded ones are known already, and are not drawn.

    They come in random order, so whoever stops coding early still has a random sample.
    """
    if not (n := settings.draw):
        return []
    parts = workers.fetch(_lots, batches, first_rows(workers, batches), n=n, seed=settings.seed)
    return [(row, text) for _, row, text in nsmallest(n, chain.from_iterable(parts))]


def first_rows(workers: Workers, batches: Sequence[Handle]) -> list[int]:
    return offsets(np.array([*workers.fetch(count_rows, batches)]))[:-1].tolist()


def count_rows(batch: Batch) -> int:
    return len(batch.texts)


def _lots(batch: Batch, first_row: int, *, n: int, seed: int) -> list[tuple[int, int, str]]:
    lots = mix_bits(mix_bits(np.arange(len(batch.texts), dtype=np.uint64) + np.uint64(first_row)) + np.uint64(seed))
    entries = zip(lots.tolist(), map(as_string, batch.texts), batch.labels or [""] * len(lots), strict=True)
    unread = ((lot, first_row + at, text) for at, (lot, text, label) in enumerate(entries) if not label.strip())
    return nsmallest(n, (entry for entry in unread if entry[2].strip()))
