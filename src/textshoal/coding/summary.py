"""What a run's codings add up to: sizes, flags and examples. Summaries of parts add up too."""

from dataclasses import dataclass, replace

import numpy as np

from textshoal.coding.codings import Codings
from textshoal.common.arrays import Array, first_of_each_kind, row_hashes
from textshoal.scoring.encoding import Batch, Encoded
from textshoal.text.non_answers import FLAGS, WEAK
from textshoal.text.privacy import masked
from textshoal.text.tokens import as_string

TYPICAL_PER_PART = 3
BORDERLINE_PER_PART = 1
SHORT_EXAMPLE = 300
LONGEST_EXAMPLE = 2000


@dataclass(frozen=True)
class Example:
    subcluster: int
    text: str
    row: int  # in the input of the fit or update that it came from, from 0
    fit: float
    confidence: float
    typical: bool  # or else borderline
    key: int = 0  # a hash of its features, which settles ties whatever the order of the rows

    @property
    def rank(self) -> tuple[float, int]:
        return -self.fit * self.confidence if self.typical else self.confidence, self.key


@dataclass(frozen=True)
class Summary:
    sizes: Array  # of each subcluster, with the rows' weights
    flags: Array  # rows with each flag
    examples: list[Example]

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(
            self.sizes + other.sizes, self.flags + other.flags, best_examples(self.examples + other.examples)
        )


def summarise(
    batch: Batch, texts: Encoded, codings: Codings, first_row: int, *, n_parts: int, keep_texts: bool, mask: bool
) -> Summary:
    placed = np.flatnonzero(codings.subcluster >= 0)
    sizes = np.bincount(codings.subcluster[placed], None if batch.weights is None else batch.weights[placed], n_parts)
    summary = Summary(sizes.astype(np.float64), np.bincount(codings.flags, minlength=len(FLAGS)), [])
    if not keep_texts:
        return summary
    hashes = row_hashes(texts.features) >> np.uint64(11)  # small enough for any reader of JSON
    rows = placed[first_of_each_kind(hashes[placed])[0]]
    lengths = np.fromiter(map(len, batch.texts), np.int64, len(batch.texts))[rows]
    fit = (codings.fit[rows] * np.minimum(1, SHORT_EXAMPLE / np.maximum(lengths, 1)) ** 0.25).round(4)
    confidence, part = codings.confidence[rows].astype(np.float64).round(4), codings.subcluster[rows]
    doubt = np.where(codings.flags[rows] == WEAK, np.inf, confidence)  # a weak text is no borderline case
    for typical, rank, count in ((True, -fit * confidence, TYPICAL_PER_PART), (False, doubt, BORDERLINE_PER_PART)):
        order = np.lexsort((hashes[rows], rank, part))
        best = order[np.arange(len(order)) - np.searchsorted(part[order], part[order]) < count]
        for at in best[np.isfinite(rank[best])].tolist():
            text = as_string(batch.texts[rows[at]])
            text = masked(text) if mask else text
            text = text if len(text) <= LONGEST_EXAMPLE else text[:LONGEST_EXAMPLE] + "…"
            measures = float(fit[at]), float(confidence[at]), typical, int(hashes[rows[at]])
            summary.examples.append(Example(int(part[at]), text, first_row + int(rows[at]), *measures))
    return replace(summary, examples=best_examples(summary.examples))


def best_examples(examples: list[Example]) -> list[Example]:
    kept: dict[tuple[int, bool], dict[int | str, Example]] = {}
    for example in sorted(examples, key=lambda one: one.rank):
        same_kind = kept.setdefault((example.subcluster, example.typical), {})
        if len(same_kind) < (TYPICAL_PER_PART if example.typical else BORDERLINE_PER_PART):
            same_kind.setdefault(example.key or example.text.casefold(), example)
    return [example for same_kind in kept.values() for example in same_kind.values()]
