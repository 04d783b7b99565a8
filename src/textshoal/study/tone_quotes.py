"""The best quotes of each theme in each tone."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.findings.sentiment import Sentiments
from textshoal.runtime.arrays import Array, compact
from textshoal.study.examples import NEAR_COPY, Example, Quoter, lowest_of_each, varied
from textshoal.themes.codings import Codings
from textshoal.themes.tones import TONES

PER_TONE = 3
CANDIDATES = 3 * PER_TONE  # some will be near copies of others

ToneQuotes = dict[int, dict[str, list[Example]]]  # by theme and tone


def candidates_in(
    batch: Batch, units: Encoded, codings: Codings, first_row: int, judged: Sentiments, *, mask: bool
) -> list[tuple[int, Example]]:
    """Find some rows' quotes that are typical of a theme and clear in their tone, each with that tone."""
    is_judged = np.isfinite(judged.pair_tones)
    pairs, tones = codings.pairs[is_judged], judged.pair_tones[is_judged].astype(np.int64)
    strength = np.abs(judged.pairs[is_judged])
    clarity: Array = np.where(tones == 0, 1 - strength, strength)
    quoter = Quoter.of(batch, units, replace(pairs, fit=np.maximum(pairs.fit, 0) * clarity), first_row, mask)
    kinds = compact(pairs.theme.astype(np.int64) * len(TONES) + tones + 1)
    distinct = quoter.distinct(kinds)
    ranks = -(quoter.merits * quoter.confidence)[distinct]
    best = distinct[lowest_of_each(kinds[distinct], ranks, quoter.hashes[distinct], CANDIDATES)]
    return list(zip(tones[best].tolist(), quoter.examples(best, typical=True), strict=True))


def best_by_tone(candidates: Iterable[tuple[int, Example]], n_examples: int) -> ToneQuotes:
    found: ToneQuotes = {}
    for tone, example in sorted(candidates, key=lambda entry: (-entry[0], entry[1].rank)):
        found.setdefault(example.theme, {}).setdefault(TONES[tone], []).append(example)
    count = min(n_examples, PER_TONE)
    return {
        theme: {tone: varied(own[:CANDIDATES], count, NEAR_COPY) for tone, own in by_tone.items()}
        for theme, by_tone in found.items()
    }
