"""Drawing rows at random for a person to code."""

from collections.abc import Set

import numpy as np

from textshoal.runtime.arrays import mix_bits
from textshoal.study.rows import Rows
from textshoal.study.study import Study
from textshoal.text.tokens import as_string


def random_order(rows: Rows, seed: int, drawn: Set[int] = frozenset()) -> list[int]:
    """Shuffle the rows, counted from 0. Blank rows are left out, and so are those `drawn` before."""
    is_open = ~rows.are_blank
    is_open[list(drawn)] = False
    numbers = np.flatnonzero(is_open)
    lots = mix_bits(mix_bits(numbers.astype(np.uint64)) + np.uint64(seed))
    return list(numbers[np.argsort(lots, kind="stable")].tolist())


def draw_rows(rows: Rows, n_rows: int, seed: int, drawn: Set[int] = frozenset()) -> list[tuple[int, str]]:
    """Draw some rows with their texts. They come in random order, so whoever stops early still has a random sample."""
    chosen = random_order(rows, seed, drawn)[:n_rows]
    texts = dict(zip(sorted(chosen), rows.texts_at(sorted(chosen)), strict=True))
    return [(row, as_string(texts[row])) for row in chosen]


def draw_more(study: Study) -> list[tuple[int, str]]:
    """Draw as many of the rows in hand as the study's settings ask for, beside those that its sample has."""
    rows, decisions, settings = study.rows_in_hand, study.model.decisions, study.settings
    if not settings.draw:
        return []
    is_of_these_rows = bool(decisions.sample) and decisions.sample_source == rows.fingerprint
    drawn = {label.row for label in decisions.sample} if is_of_these_rows else set()
    return draw_rows(rows, settings.draw, settings.seed, drawn)
