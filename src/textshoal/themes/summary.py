"""What a run's codings add up to: sizes, flags and examples. Summaries of parts add up too."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
from msgspec import Struct

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.runtime.arrays import Array, compact, first_of_each_kind, row_hashes
from textshoal.text.non_answers import FLAGS, WEAK
from textshoal.text.privacy import masked
from textshoal.text.tokens import Text, as_string
from textshoal.themes.codings import Codings
from textshoal.themes.tally import Tally

BORDERLINE_PER_PART = 1
SHORT_EXAMPLE = 300
LONGEST_EXAMPLE = 2000


class Example(Struct, frozen=True, gc=False):
    subcluster: int
    text: str  # with several themes a text, the clause
    row: int  # in the input of the fit or update that it came from, from 0
    fit: float
    confidence: float
    typical: bool  # or else borderline
    key: int = 0  # a hash, which settles ties whatever the order of the rows

    @property
    def rank(self) -> tuple[float, int]:
        return -self.fit * self.confidence if self.typical else self.confidence, self.key


@dataclass(frozen=True)
class Summary:
    tally: Tally
    flags: Array  # rows with each flag
    examples: list[Example]
    n_examples: int  # for each theme

    def __add__(self, other: "Summary") -> "Summary":
        examples = best_examples(self.examples + other.examples, self.n_examples)
        return Summary(self.tally + other.tally, self.flags + other.flags, examples, self.n_examples)


def summarise(
    batch: Batch, units: Encoded, codings: Codings, first_row: int, *, n_parts: int, n_examples: int, mask: bool
) -> Summary:
    weights = codings.is_counted * (1.0 if batch.weights is None else batch.weights)
    tally = Tally.of(codings.pairs.row, codings.pairs.subcluster, weights, n_parts)
    examples = _examples(batch, units, codings, first_row, n_examples, mask) if n_examples else []
    return Summary(tally, np.bincount(codings.flags, minlength=len(FLAGS)), examples, n_examples)


def best_examples(examples: list[Example], n_typical: int) -> list[Example]:
    kept: dict[tuple[int, bool], dict[int | str, Example]] = {}
    for example in sorted(examples, key=lambda one: one.rank):
        same_kind = kept.setdefault((example.subcluster, example.typical), {})
        if len(same_kind) < (_per_part(n_typical) if example.typical else BORDERLINE_PER_PART):
            same_kind.setdefault(example.key or example.text.casefold(), example)
    return [example for same_kind in kept.values() for example in same_kind.values()]


def _per_part(n_examples: int) -> int:
    """A theme nearly always has several subclusters."""
    return n_examples if n_examples > 5 else min(n_examples, 3)


def _examples(
    batch: Batch, units: Encoded, codings: Codings, first_row: int, n_typical: int, mask: bool
) -> list[Example]:
    hashes = row_hashes(units.features)[codings.pairs.clause] >> np.uint64(11)  # small enough for any reader of JSON
    distinct = first_of_each_kind(hashes + codings.pairs.subcluster.astype(np.uint64))[0]
    pairs, hashes, examples = codings.pairs[distinct], hashes[distinct], list[Example]()
    lengths = np.fromiter(map(len, batch.units), np.int64, len(batch.units))[pairs.clause]
    fit = (pairs.fit * np.minimum(1, SHORT_EXAMPLE / np.maximum(lengths, 1)) ** 0.25).round(4)
    confidence, part = pairs.confidence.astype(np.float64).round(4), pairs.subcluster
    doubt = np.where(codings.flags[pairs.row] == WEAK, np.inf, confidence)  # a weak text is no borderline case
    texts, by_hash = batch.units if batch.multi else batch.texts, np.argsort(hashes)
    for typical, rank, count in ((True, -fit * confidence, _per_part(n_typical)), (False, doubt, BORDERLINE_PER_PART)):
        order = by_hash[np.argsort(((part.astype(np.int64) << 32) + compact(rank))[by_hash], kind="stable")]
        best = order[np.arange(len(order)) - np.searchsorted(part[order], part[order]) < count]
        best = best[np.isfinite(rank[best])]
        shown = [_shown(texts[at], mask) for at in pairs.clause[best].tolist()]
        rows, *measures = (one.tolist() for one in (first_row + pairs.row[best], fit[best], confidence[best]))
        examples += map(Example, part[best].tolist(), shown, rows, *measures, repeat(typical), hashes[best].tolist())
    return best_examples(examples, n_typical)


def _shown(text: Text, mask: bool) -> str:
    text = masked(as_string(text)) if mask else as_string(text)
    return text if len(text) <= LONGEST_EXAMPLE else text[:LONGEST_EXAMPLE] + "…"
