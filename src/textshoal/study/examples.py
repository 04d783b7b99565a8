"""Choosing each theme's example texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec import Struct, structs

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.runtime.arrays import Array, compact, first_of_each_kind, row_hashes
from textshoal.study.counts import Heirs
from textshoal.text.non_answers import WEAK
from textshoal.text.privacy import masked
from textshoal.text.tokens import as_string
from textshoal.themes.codings import Codings, Pairs, pair_keys, quotes_of

USUAL_EXAMPLES = 5
TYPICAL_PER_PART, BORDERLINE_PER_PART = 3, 1  # a theme nearly always has several parts
BORDERLINE_EXAMPLES = 3
SURE = 0.9  # a text with such confidence is no borderline case
NEAR_COPY = 0.6  # of two examples' words, those that they share
SHORT_EXAMPLE, LONGEST_EXAMPLE = 300, 2000  # characters


class Example(Struct, frozen=True, gc=False):
    """An example is kept for its part, a theme and a subcluster, so that it can follow a split."""

    theme: int
    subcluster: int
    text: str  # with several themes a text, the clause
    row: int  # in the input that it came from, from 0
    fit: float
    confidence: float
    typical: bool  # or else borderline
    key: int = 0  # a hash, which settles ties whatever the order of the rows

    @property
    def rank(self) -> tuple[float, int]:
        if self.typical:
            return -self.fit * self.confidence, self.key
        return self.confidence, self.key


def examples_in(
    batch: Batch, units: Encoded, codings: Codings, first_row: int, *, n_typical: int, mask: bool
) -> list[Example]:
    """Find the most typical and the most borderline texts of each part, among some rows."""
    hashes = row_hashes(units.features)[codings.pairs.clause] >> np.uint64(11)  # small enough for any reader of JSON
    parts = compact(pair_keys(codings.pairs.theme, codings.pairs.subcluster))
    distinct, _ = first_of_each_kind(hashes + parts.astype(np.uint64))
    pairs, hashes, parts = codings.pairs[distinct], hashes[distinct], parts[distinct]

    lengths = np.fromiter(map(len, batch.units), np.int64, len(batch.units))[pairs.clause]
    fit = (pairs.fit * np.minimum(1, SHORT_EXAMPLE / np.maximum(lengths, 1)) ** 0.25).round(4)
    confidence = pairs.confidence.astype(np.float64).round(4)
    doubt = np.where(codings.flags[pairs.row] == WEAK, np.inf, confidence)  # a weak text is no borderline case
    examples = []
    for typical, rank in ((True, -fit * confidence), (False, doubt)):
        best = _lowest_of_each(parts, rank, hashes, _per_part(n_typical, typical))
        chosen = pairs[best]
        examples += [
            Example(theme, subcluster, _shortened(masked(text) if mask else text), row, near, sure, typical, key)
            for theme, subcluster, text, row, near, sure, key in zip(
                chosen.theme.tolist(),
                chosen.subcluster.tolist(),
                _texts(chosen, batch),
                (first_row + chosen.row).tolist(),
                fit[best].tolist(),
                confidence[best].tolist(),
                hashes[best].tolist(),
                strict=True,
            )
        ]
    return examples


def best_examples(examples: Iterable[Example], n_typical: int) -> list[Example]:
    """Keep only the best few distinct examples of each part and kind."""
    kept: dict[tuple[int, int, bool], dict[int | str, Example]] = {}
    for example in sorted(examples, key=lambda one: one.rank):
        same_kind = kept.setdefault((example.theme, example.subcluster, example.typical), {})
        if len(same_kind) < _per_part(n_typical, example.typical):
            same_kind.setdefault(example.key or example.text.casefold(), example)
    return [example for same_kind in kept.values() for example in same_kind.values()]


def after_edit(examples: list[Example], heirs: Heirs) -> list[Example]:
    themes = np.array([example.theme for example in examples], np.int64)
    subclusters = np.array([example.subcluster for example in examples], np.int64)
    moved = zip(examples, heirs(themes, subclusters).tolist(), strict=True)
    return [structs.replace(example, theme=theme) for example, theme in moved if theme >= 0]


def by_theme(examples: Iterable[Example], count: int, near_copy: float, *, typical: bool) -> dict[int, list[Example]]:
    """Choose each theme's examples of one kind. They come from its parts in turn, to show its range."""
    ranked = defaultdict[int, list[tuple[int, Example]]](list)
    turns = Counter[tuple[int, int]]()
    for example in sorted((one for one in examples if one.typical == typical), key=lambda one: one.rank):
        if typical or example.confidence < SURE:
            ranked[example.theme].append((turns[example.theme, example.subcluster], example))
            turns[example.theme, example.subcluster] += 1
    chosen = defaultdict[int, list[Example]](list)
    for theme, entries in ranked.items():
        in_turn = [example for _, example in sorted(entries, key=lambda entry: entry[0])]
        chosen[theme] = _varied(in_turn, count, near_copy)
    return chosen


def _varied(examples: list[Example], count: int, near_copy: float) -> list[Example]:
    """Take the first `count`, but a near copy of an earlier one only where there are too few others."""
    chosen: dict[str, Example] = {}
    spare: dict[str, Example] = {}
    shown: list[set[str]] = []
    for example in examples:
        key = example.text.strip().casefold()
        if len(chosen) < count and key not in chosen:
            words = set(re.findall(r"\w+", key))
            if any(len(words & other) > near_copy * len(words | other) for other in shown):
                spare.setdefault(key, example)
            else:
                chosen[key] = example
                shown.append(words)
    return [*chosen.values(), *spare.values()][:count]


def _lowest_of_each(parts: Array, rank: Array, hashes: Array, count: int) -> Array:
    """Return the places of each part's `count` lowest finite ranks. The hashes settle ties."""
    by_hash = np.argsort(hashes)
    order = by_hash[np.argsort(((parts.astype(np.int64) << 32) + compact(rank))[by_hash], kind="stable")]
    best = order[np.arange(len(order)) - np.searchsorted(parts[order], parts[order]) < count]
    return best[np.isfinite(rank[best])]


def _per_part(n_typical: int, typical: bool) -> int:
    if not typical:
        return BORDERLINE_PER_PART
    return n_typical if n_typical > USUAL_EXAMPLES else min(n_typical, TYPICAL_PER_PART)


def _texts(pairs: Pairs, batch: Batch) -> list[str]:
    if batch.multi:
        return quotes_of(pairs, batch)
    return [as_string(batch.texts[row]) for row in pairs.row.tolist()]


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_EXAMPLE else text[:LONGEST_EXAMPLE] + "…"
