"""Scoring a part, and what its rows add up to."""

from dataclasses import dataclass, replace

import numpy as np

from textshoal.common.arrays import Array, compact, first_of_each_kind, row_hashes
from textshoal.common.threads import blocks, thread_map
from textshoal.methods.linear import top
from textshoal.model.calibration import BLOCK_ROWS
from textshoal.model.embedding import Embedder
from textshoal.model.parts import Batch, Counted
from textshoal.model.privacy import masked
from textshoal.model.scorer import Scorer
from textshoal.text.non_answers import FLAGS, ORDINARY, WEAK
from textshoal.text.tokens import as_string

CLOSE_SECOND = 0.25  # of the best cluster's probability
TYPICAL_PER_LEAF = 3
BORDERLINE_PER_LEAF = 1
SHORT_EXAMPLE = 300
LONGEST_EXAMPLE = 2000


@dataclass(frozen=True)
class Verdicts:
    """An entry for each row. A row in no cluster has the leaf -1."""

    leaf: Array
    second: Array  # a leaf of the second-best cluster where that is close, or -1
    confidence: Array
    fit: Array
    flags: Array

    @classmethod
    def joined(cls, parts: list["Verdicts"]) -> "Verdicts":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__dataclass_fields__))


@dataclass(frozen=True)
class Example:
    leaf: int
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
class Tally:
    sizes: Array  # of each leaf, with the rows' weights
    flags: Array  # rows with each flag
    examples: list[Example]

    @property
    def by_flag(self) -> dict[str, int]:
        return dict(zip(FLAGS, self.flags.tolist(), strict=True))

    def __add__(self, other: "Tally") -> "Tally":
        sizes = np.pad(self.sizes, (0, len(other.sizes) - len(self.sizes))) + other.sizes
        return Tally(sizes, self.flags + other.flags, _best_examples(self.examples + other.examples))


def judge(
    texts: Counted,
    *,
    scorer: Scorer,
    embedder: Embedder | None,
    owner: Array,
    reject_weak: bool = False,
    n_jobs: int | None = 1,
) -> Verdicts:
    """`owner` is each leaf's cluster. A row's verdict depends on that row alone."""
    texts, owner = texts.centred(embedder), compact(owner)
    a_leaf_of = np.append(np.unique(owner, return_index=True)[1], -1).astype(np.int32)

    def judge_block(block: slice) -> Verdicts:
        part = texts.take(block)
        rows, coverage = scorer.rows(part)
        scores, given = scorer.base_scores(rows), part.codes >= 0
        leaf, fit = scorer.place(rows, np.where(given, part.codes, scores.argmax(axis=1)))
        scored, fit = (part.flags == ORDINARY) & ~given, fit * coverage
        probabilities = scorer.probabilities(scorer.cluster_scores(rows, scores, owner), coverage)
        probabilities = scorer.discounted(probabilities, fit, leaf)
        own = (np.arange(len(leaf)), owner[leaf])
        confidence, probabilities[own] = probabilities[own], -1
        (rival,), (chance,) = (column.T for column in top(probabilities, 1))
        weak = scored & (fit < scorer.weak_below[scorer.leaves.base[leaf]])
        scored &= ~(weak & reject_weak)
        return Verdicts(
            np.where(scored | given, leaf, -1),
            a_leaf_of[np.where(scored & (chance >= CLOSE_SECOND * confidence), rival, -1)],
            np.where(scored, confidence, given).astype(np.float32),
            fit.astype(np.float32),
            np.where(given, ORDINARY, np.where(weak, WEAK, part.flags)).astype(np.uint8),
        )

    return Verdicts.joined(thread_map(judge_block, blocks(len(texts), BLOCK_ROWS) or [slice(0, 0)], n_jobs))


def tally_part(
    batch: Batch, texts: Counted, verdicts: Verdicts, first_row: int, *, n_leaves: int, keep_texts: bool, mask: bool
) -> Tally:
    placed = np.flatnonzero(verdicts.leaf >= 0)
    sizes = np.bincount(verdicts.leaf[placed], None if batch.weights is None else batch.weights[placed], n_leaves)
    tally = Tally(sizes.astype(np.float64), np.bincount(verdicts.flags, minlength=len(FLAGS)), [])
    if not keep_texts:
        return tally
    hashes = row_hashes(texts.features) >> np.uint64(11)  # small enough for any reader of JSON
    rows = placed[first_of_each_kind(hashes[placed])[0]]
    lengths = np.fromiter(map(len, batch.texts), np.int64, len(batch.texts))[rows]
    fit = (verdicts.fit[rows] * np.minimum(1, SHORT_EXAMPLE / np.maximum(lengths, 1)) ** 0.25).round(4)
    confidence, leaf = verdicts.confidence[rows].astype(np.float64).round(4), verdicts.leaf[rows]
    doubt = np.where(verdicts.flags[rows] == WEAK, np.inf, confidence)  # a weak text is no borderline case
    for typical, rank, count in ((True, -fit * confidence, TYPICAL_PER_LEAF), (False, doubt, BORDERLINE_PER_LEAF)):
        order = np.lexsort((hashes[rows], rank, leaf))
        best = order[np.arange(len(order)) - np.searchsorted(leaf[order], leaf[order]) < count]
        for at in best[np.isfinite(rank[best])].tolist():
            text = as_string(batch.texts[rows[at]])
            text = masked(text) if mask else text
            text = text if len(text) <= LONGEST_EXAMPLE else text[:LONGEST_EXAMPLE] + "…"
            measures = float(fit[at]), float(confidence[at]), typical, int(hashes[rows[at]])
            tally.examples.append(Example(int(leaf[at]), text, first_row + int(rows[at]), *measures))
    return replace(tally, examples=_best_examples(tally.examples))


def _best_examples(examples: list[Example]) -> list[Example]:
    kept: dict[tuple[int, bool], dict[int | str, Example]] = {}
    for example in sorted(examples, key=lambda one: one.rank):
        same_kind = kept.setdefault((example.leaf, example.typical), {})
        if len(same_kind) < (TYPICAL_PER_LEAF if example.typical else BORDERLINE_PER_LEAF):
            same_kind.setdefault(example.key or example.text.casefold(), example)
    return [example for same_kind in kept.values() for example in same_kind.values()]
