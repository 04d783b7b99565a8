"""Drawing rows at random for a person to code."""

from collections.abc import Set
from heapq import nsmallest
from itertools import chain

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.runtime.arrays import mix_bits
from textshoal.study.rows import Rows
from textshoal.study.study import Study
from textshoal.text.tokens import as_string


def draw_rows(rows: Rows, n_rows: int, seed: int, drawn: Set[int] = frozenset()) -> list[tuple[int, str]]:
    """Draw some rows, counted from 0, with their texts. Blank rows are left out, and so are those `drawn` before.

    They come in random order, so whoever stops coding early still has a random sample.
    """
    parts = rows.workers.fetch(_lots, rows.batches, rows.first_rows, n_rows=n_rows, seed=seed, drawn=drawn)
    return [(row, text) for _, row, text in nsmallest(n_rows, chain.from_iterable(parts))]


def draw_more(study: Study) -> list[tuple[int, str]]:
    """Draw as many of the rows in hand as the study's settings ask for, beside those that its sample has."""
    rows, decisions, settings = study.rows_in_hand, study.model.decisions, study.settings
    if not settings.draw:
        return []
    is_of_these_rows = bool(decisions.sample) and decisions.sampled_rows == rows.fingerprint
    drawn = {label.row for label in decisions.sample} if is_of_these_rows else set()
    return draw_rows(rows, settings.draw, settings.seed, drawn)


def _lots(batch: Batch, first_row: int, *, n_rows: int, seed: int, drawn: Set[int]) -> list[tuple[int, int, str]]:
    rows = range(first_row, first_row + len(batch.texts))
    lots = mix_bits(mix_bits(np.array(rows, np.uint64)) + np.uint64(seed))
    entries = zip(lots.tolist(), rows, map(as_string, batch.texts), strict=True)
    return nsmallest(n_rows, ((lot, row, text) for lot, row, text in entries if text.strip() and row not in drawn))
