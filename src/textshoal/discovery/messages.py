"""From texts as they came to the units that are scored: their messages, or those messages' clauses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress
from zlib import crc32

import numpy as np

from textshoal.discovery.encoding import Batch, with_clauses
from textshoal.runtime.workers import Handle, Workers
from textshoal.text.boilerplate import SAMPLE_TEXTS, find_blocks, message_of


def learn_blocks(workers: Workers, batches: list[Handle], known: Sequence[int] | None) -> list[int] | None:
    """The `known` blocks and those of these texts. None stays None."""
    if known is None:
        return None
    return sorted({*known, *find_blocks(_first_by_hash(chain.from_iterable(workers.fetch(_sampled, batches))))})


def as_units(workers: Workers, batches: list[Handle], blocks: Sequence[int] | None, multi: bool) -> list[Handle]:
    return workers.keep(_as_units, batches, blocks=blocks, multi=multi)


def describe_boilerplate(workers: Workers, batches: list[Handle]) -> str:
    """A sentence, or nothing if nothing was set aside."""
    n_texts, kept, whole = np.sum([*workers.fetch(_measure, batches)], axis=0).tolist()
    return (
        f"Signatures, quoted replies and other recurring blocks were set aside in {n_texts:,} text{'s' * (n_texts > 1)}"
        f", and made up {1 - kept / max(whole, 1):.0%} of their characters."
    ) * bool(n_texts)


def _as_units(batch: Batch, *, blocks: Sequence[int] | None, multi: bool) -> Batch:
    if blocks is not None:
        keys = frozenset(blocks)
        messages = [message_of(text, keys) if isinstance(text, str) else text for text in batch.texts]
        batch = replace(batch, messages=None if messages == batch.texts else messages)
    return with_clauses(batch) if multi else batch


def _sampled(batch: Batch) -> list[str]:
    return _first_by_hash(text for text in batch.texts if isinstance(text, str))


def _first_by_hash(texts: Iterable[str]) -> list[str]:
    distinct = [*set(texts)]
    keys = np.array([crc32(text.encode("utf-8", "replace")) for text in distinct], np.int64)
    return [*compress(distinct, (keys <= np.sort(keys)[:SAMPLE_TEXTS].max(initial=0)).tolist())]


def _measure(batch: Batch) -> tuple[int, int, int]:
    pairs = [(len(own), len(text)) for own, text in zip(batch.messages or (), batch.texts, strict=False) if own != text]
    return len(pairs), sum(own for own, _ in pairs), sum(whole for _, whole in pairs)
