"""From texts as they came to the units that are scored: their messages, or those messages' clauses."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress
from zlib import crc32

import numpy as np

from textshoal.discovery.encoding import Batch, with_clauses
from textshoal.runtime.arrays import sorted_distinct
from textshoal.runtime.workers import Handle, Workers
from textshoal.text.boilerplate import SAMPLE_TEXTS, find_blocks, messages_of
from textshoal.text.packed import PackedTexts
from textshoal.text.tokens import lengths_of


def learn_blocks(workers: Workers, batches: list[Handle], known: Sequence[int] | None) -> list[int] | None:
    """Return the `known` blocks of boilerplate and those of these texts. A model that reads texts whole has None."""
    if known is None:
        return None
    sample = _first_by_hash(list(chain.from_iterable(workers.fetch(_sampled, batches))))
    return sorted({*known, *find_blocks([text.decode() for text in sample])})


def as_units(batch: Batch, *, blocks: Sequence[int] | None, multi: bool) -> Batch:
    """Set the texts' boilerplate aside and, with several themes a text, cut what is left into clauses."""
    if blocks is not None:
        batch = replace(batch, messages=messages_of(batch.texts, frozenset(blocks)) or batch.messages)
    if multi:
        return with_clauses(batch)
    return batch


def describe_boilerplate(workers: Workers, batches: list[Handle]) -> str:
    """Say in a sentence how much was set aside. The sentence is empty if nothing was."""
    n_texts, kept, whole = np.sum([*workers.fetch(_measure, batches)], axis=0).tolist()
    if not n_texts:
        return ""
    texts = "1 text" if n_texts == 1 else f"{n_texts:,} texts"
    return (
        f"Signatures, quoted replies, markup and other recurring blocks were set aside in {texts}, and made up "
        f"{1 - kept / max(whole, 1):.0%} of their characters."
    )


def _sampled(batch: Batch) -> list[bytes]:
    """Return the texts of one part that could be among the first of all parts, by their hashes."""
    if isinstance(batch.texts, PackedTexts):
        return _first_by_hash(batch.texts.encoded())
    return _first_by_hash([text.encode("utf-8", "replace") for text in batch.texts if isinstance(text, str)])


def _first_by_hash(encoded: list[bytes]) -> list[bytes]:
    """Return the distinct texts with the least hashes."""
    keys = np.fromiter(map(crc32, encoded), np.int64, len(encoded))
    last_key = sorted_distinct(keys)[:SAMPLE_TEXTS].max(initial=0)
    return list(set(compress(encoded, (keys <= last_key).tolist())))


def _measure(batch: Batch) -> tuple[int, int, int]:
    """Count the texts that lost some boilerplate, and their characters after and before."""
    if batch.messages is None:
        return 0, 0, 0
    kept, whole = lengths_of(batch.messages), lengths_of(batch.texts)
    is_cut = kept < whole
    return int(is_cut.sum()), int(kept[is_cut].sum()), int(whole[is_cut].sum())
