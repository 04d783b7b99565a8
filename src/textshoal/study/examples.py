"""Choosing each theme's example texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from msgspec import Struct, structs

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.runtime.arrays import Array, compact, first_of_each_kind, offsets, row_hashes
from textshoal.runtime.workers import Handle, Workers
from textshoal.study.counts import Heirs
from textshoal.study.quotes import quotability, whole_quote
from textshoal.text.markup import readable
from textshoal.text.non_answers import WEAK
from textshoal.text.packed import PackedTexts
from textshoal.text.privacy import masked
from textshoal.text.tokens import Text, as_string, lengths_of
from textshoal.themes.codings import GENERAL_VOTE, Codings, Pairs, pair_keys, quotes_of

USUAL_EXAMPLES = 5
TYPICAL_PER_PART, BORDERLINE_PER_PART = 3, 1  # a theme nearly always has several parts
BORDERLINE_EXAMPLES = 3
SAYS_MORE = 0.1
SURE = 0.9  # a text with such confidence is no borderline case
NEAR_COPY = 0.6  # of two examples' words, those that they share
_CANDIDATE = np.dtype([("place", np.int64), ("part", np.int64), ("rank", np.float64), ("hash", np.uint64)])


class Example(Struct, frozen=True, gc=False):
    """An example is kept for its part, a theme and a subcluster, so that it can follow a split."""

    theme: int
    subcluster: int
    text: str  # the whole text, or whole sentences of a long one
    row: int  # in the input that it came from, from 0
    fit: float  # to its theme, times how well it suits a slide
    confidence: float
    typical: bool  # or else borderline
    key: int = 0  # a hash, which settles ties whatever the order of the rows
    clause: str = ""  # with several themes a text, the words that earned the theme

    @property
    def rank(self) -> tuple[float, int]:
        if self.typical:
            return -self.fit * self.confidence, self.key
        return self.confidence, self.key


@dataclass(frozen=True)
class Quoter:
    """A quoter turns some of a batch's pairs into examples. Its arrays have an entry for each pair."""

    batch: Batch
    pairs: Pairs
    hashes: Array  # of the clauses' words
    merits: Array
    confidence: Array
    first_row: int
    mask: bool

    @classmethod
    def of(cls, batch: Batch, units: Encoded, pairs: Pairs, first_row: int, mask: bool) -> "Quoter":
        hashes = row_hashes(units.features[pairs.clause]) >> np.uint64(11)  # small enough for any reader of JSON
        lengths = _lengths(batch.units, pairs.clause)
        text_lengths = _lengths(batch.messages or batch.texts, pairs.row) if batch.multi else lengths
        merits = pairs.fit * quotability(text_lengths, lengths)
        # A text that praises in one clause may complain in the next, so a general theme quotes those that say no more.
        says_more = (pairs.score == GENERAL_VOTE) & (lengths < text_lengths)
        merits = np.where(says_more, SAYS_MORE * merits, merits).round(4)
        return cls(batch, pairs, hashes, merits, pairs.confidence.astype(np.float64).round(4), first_row, mask)

    def distinct(self, kinds: Array) -> Array:
        """Return the places of the pairs that are the best of their kind with the same words."""
        order = np.argsort(-self.merits, kind="stable") if self.batch.multi else np.arange(len(kinds))
        firsts, _ = first_of_each_kind((self.hashes + kinds.astype(np.uint64))[order])
        return order[firsts]

    def examples(self, places: Array, *, typical: bool) -> list[Example]:
        pairs, examples = self.pairs[places], []
        clauses = quotes_of(pairs, self.batch)
        for at, place in enumerate(places.tolist()):
            row = int(pairs.row[at])
            text = readable(as_string(self.batch.texts[row]))
            clause = readable(clauses[at].removesuffix("…")) if self.batch.multi else None
            if self.mask:
                text, clause = masked(text), clause and masked(clause)
            quote = whole_quote(text, clause)
            example = Example(
                theme=int(pairs.theme[at]),
                subcluster=int(pairs.subcluster[at]),
                text=quote,
                row=self.first_row + row,
                fit=float(self.merits[place]),
                confidence=float(self.confidence[place]),
                typical=typical,
                key=int(self.hashes[place]),
                clause=clause if clause and clause in quote else "",
            )
            examples.append(example)
        return examples


def find_examples(workers: Workers, columns: Sequence[Sequence[Handle]], n_typical: int, mask: bool) -> list[Example]:
    """Find the most typical and the most borderline texts of each part of a theme.

    The `columns` are the batches, their units, their codings and their first rows. Only the winners are quoted.
    """
    by_batch = list(workers.fetch(_candidates_in, *columns, n_typical=n_typical))
    winners = []
    for kind, typical in enumerate((True, False)):
        joined = np.concatenate([own[kind] for own in by_batch])
        batches = np.repeat(np.arange(len(by_batch)), [len(own[kind]) for own in by_batch])
        best = _best(joined, _per_part(n_typical, typical))
        winners.append([joined["place"][best[batches[best] == at]] for at in range(len(by_batch))])
    return best_examples(chain.from_iterable(workers.fetch(_quoted, *columns, *winners, mask=mask)), n_typical)


def _candidates_in(batch: Batch, units: Encoded, codings: Codings, first_row: int, *, n_typical: int) -> list[Array]:
    """Return one batch's typical candidates, and its borderline ones."""
    pairs = codings.pairs
    quoter = Quoter.of(batch, units, pairs, first_row, mask=False)
    parts = pair_keys(pairs.theme, pairs.subcluster)
    part_numbers = compact(parts)
    distinct = quoter.distinct(part_numbers)
    doubt = np.where(codings.flags[pairs.row] == WEAK, np.inf, quoter.confidence)  # a weak text is no borderline case
    found: list[Array] = []
    for typical, rank in ((True, -quoter.merits * quoter.confidence), (False, doubt)):
        count = _per_part(n_typical, typical)
        best = distinct[lowest_of_each(part_numbers[distinct], rank[distinct], quoter.hashes[distinct], count)]
        found.append(np.rec.fromarrays([best, parts[best], rank[best], quoter.hashes[best]], _CANDIDATE))
    return found


def _best(candidates: Array, count: int) -> Array:
    """Return the places of each part's best few candidates. Of those with the same words, only the best counts."""
    parts, order = compact(candidates["part"]), np.argsort(candidates["rank"], kind="stable")
    firsts, _ = first_of_each_kind((candidates["hash"] + parts.astype(np.uint64))[order])
    distinct = order[firsts]
    return distinct[lowest_of_each(parts[distinct], candidates["rank"][distinct], candidates["hash"][distinct], count)]


def _quoted(
    batch: Batch, units: Encoded, codings: Codings, first_row: int, typical: Array, borderline: Array, *, mask: bool
) -> list[Example]:
    examples = []
    for places, is_typical in ((typical, True), (borderline, False)):
        quoter = Quoter.of(batch, units, codings.pairs[places], first_row, mask)
        examples += quoter.examples(np.arange(len(places)), typical=is_typical)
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
        chosen[theme] = varied(in_turn, count, near_copy)
    return chosen


def varied(examples: list[Example], count: int, near_copy: float) -> list[Example]:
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


def lowest_of_each(parts: Array, rank: Array, hashes: Array, count: int) -> Array:
    """Return the places of each part's `count` lowest finite ranks. The hashes settle ties."""
    # Most entries are ruled out by one quick sort of the parts and the rounded ranks.
    bits = (rank + 0.0).astype(np.float32).view(np.int32)  # adding 0 turns -0.0 into 0.0
    keys = (parts.astype(np.int64) << 32) + np.where(bits < 0, bits ^ 0x7FFFFFFF, bits)  # these sort as the floats do
    sizes = np.bincount(parts)
    last_wanted = np.sort(keys)[offsets(sizes)[:-1] + np.minimum(sizes, count) - 1]
    near = np.flatnonzero((keys <= last_wanted[parts]) & np.isfinite(rank))

    order = near[np.lexsort((hashes[near], rank[near], parts[near]))]
    return order[np.arange(len(order)) - np.searchsorted(parts[order], parts[order]) < count]


def _per_part(n_typical: int, typical: bool) -> int:
    if not typical:
        return BORDERLINE_PER_PART
    return n_typical if n_typical > USUAL_EXAMPLES else min(n_typical, TYPICAL_PER_PART)


def _lengths(texts: Sequence[Text], places: Array) -> Array:
    """Return the lengths of some of the texts. Those of a list are measured one by one, so only where wanted."""
    if isinstance(texts, PackedTexts):
        return texts.lengths()[places]
    return lengths_of([texts[place] for place in places.tolist()])
