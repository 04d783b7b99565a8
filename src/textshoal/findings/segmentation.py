"""From a column's cells to its segments. Where the cells are lists, a row is in each of its items' segments."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textshoal.runtime.arrays import Array, Matrix, count_pairs, number_distinct
from textshoal.tables.cells import name_key
from textshoal.tables.lists import is_list_mark, items_in, split_at

MOST_SEGMENTS = 200  # of a column; the rest are taken together
BLANK = "(blank)"


@dataclass(frozen=True)
class Segmentation:
    """A segmentation lists a column's segments, and says which rows are in each."""

    names: list[str]
    members: Matrix  # (rows, segments): 1 where the row is in the segment

    @classmethod
    def of(
        cls, cells: Array, weights: Array, *, may_be_lists: bool = True, most: int = MOST_SEGMENTS
    ) -> "Segmentation":
        """List the segments from the largest. Values that differ only in case, spaces or Unicode form are one."""
        values, value_of = number_distinct(cells.tolist())
        items = _items(values) if may_be_lists else [[value] for value in values]
        items = [[" ".join(item.split()) or BLANK for item in own or [""]] for own in items]
        sizes = Counter[str]()
        for own, size in zip(items, np.bincount(value_of, weights, len(values)).tolist(), strict=True):
            sizes.update(dict.fromkeys(own, size))
        totals, spellings = Counter[str](), dict[str, str]()
        for name in sorted(sizes, key=lambda name: (-sizes[name], name)):
            totals[spellings.setdefault(name_key(name), name)] += sizes[name]

        names = [name for name, size in totals.most_common(most) if size]
        places = {name_key(name): place for place, name in enumerate(names)}
        n_others = sum(size > 0 for size in totals.values()) - len(names)
        if n_others > 0:
            places |= {key: len(names) for key in spellings if key not in places}
            names.append(f"({n_others:,} others)")
        pairs = {(at, places[key]) for at, own in enumerate(items) for key in map(name_key, own) if key in places}
        owners, segments = np.array(sorted(pairs), np.int64).reshape(-1, 2).T
        return cls(names, count_pairs(owners, segments, (len(values), len(names)))[value_of])

    @cached_property
    def overlaps(self) -> bool:
        return bool((np.diff(self.members.indptr) > 1).any())

    @property
    def numbers(self) -> Array:
        """Return each row's segment, where they do not overlap. A row that is in none has no weight, and gets 0."""
        return (self.members @ np.arange(len(self.names))).astype(np.int64)

    def rows_in(self, name: str) -> Array:
        return self.members @ np.array([own == name for own in self.names], np.float32) > 0

    def in_order(self, names: Sequence[str]) -> "Segmentation":
        """Keep these segments, in this order."""
        return Segmentation(list(names), self.members[:, [self.names.index(name) for name in names]])


def _items(values: list[str]) -> list[list[str]]:
    mark = next((mark for mark in "|;," if is_list_mark(mark, values)), None)
    items = []
    for value in values:
        listed = items_in(value)
        if listed is None:
            listed = split_at(mark, value) if mark else [value]
        items.append(listed)
    return items
