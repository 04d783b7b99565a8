"""Which rows of an added file the project already has."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textshoal.app.table import Table
from textshoal.runtime.arrays import Array, hash_strings, mix_bits
from textshoal.study.identities import NO_ID, copies_among
from textshoal.study.layout import SOURCE_FILE
from textshoal.tables.cells import name_key

TELLING_WORDS = 4  # two people often give the same shorter answer
LEAST_TELLING = 3
SURE_SHARE = 0.2  # of a file's telling rows; fewer may be alike by chance
WHOLE_SHARE = 0.9


@dataclass(frozen=True)
class Repeats:
    rows: Array  # of each of the file's rows: whether an earlier file has it
    are_sure: bool  # otherwise they may only be alike, and are counted unless the user says not
    by_id: bool = False

    @property
    def ranges(self) -> list[tuple[int, int]]:
        edges = np.flatnonzero(np.diff(self.rows, prepend=False, append=False)).tolist()
        return list(zip(edges[::2], edges[1::2], strict=True))


def repeats_in(tables: Sequence[Table], n_old: int, shared: Sequence[str]) -> Repeats:
    """Find the repeats among the rows from `n_old` on: by their ids, or by their texts and `shared` columns."""
    identities, layout = tables[0].rows.identities, tables[0].corpus.layout
    if identities and layout.variables.wave != SOURCE_FILE:
        old, new = identities[np.arange(n_old)], identities[np.arange(n_old, len(identities))]
        if (old.ids != NO_ID).any() and (new.ids != NO_ID).any():
            return Repeats(new.among(old, tables[0].rows.are_blank[n_old:]), are_sure=True, by_id=True)

    keys = _keys(tables, shared)
    is_match = copies_among(keys[n_old:], keys[:n_old])
    n_words = np.sum([[_n_words(text) for text in table.chunk.texts] for table in tables], axis=0)
    is_long = n_words >= TELLING_WORDS
    old_telling = is_long[:n_old] & _are_single(keys[:n_old])
    new_telling = is_long[n_old:] & _are_single(keys[n_old:])
    is_evidence = new_telling & np.isin(keys[n_old:], keys[:n_old][old_telling])
    n_evidence = int(is_evidence.sum())
    if n_evidence < max(LEAST_TELLING, SURE_SHARE * min(old_telling.sum(), new_telling.sum())):
        starts_alike = len(is_match) >= n_old and np.array_equal(keys[:n_old], keys[n_old : 2 * n_old])
        return Repeats(is_match, are_sure=starts_alike and len(np.unique(keys[:n_old])) >= LEAST_TELLING)
    if n_evidence >= WHOLE_SHARE * old_telling.sum():  # a cumulative file
        return Repeats(is_match, are_sure=True)
    return Repeats(is_match & _overlap(is_evidence, new_telling & ~is_match), are_sure=True)


def _keys(tables: Sequence[Table], shared: Sequence[str]) -> Array:
    """Hash each row's texts, with its date, score, wave and segments as they are read."""
    columns, variables = tables[0].columns, tables[0].corpus.layout.variables
    others = [(variables.date, columns.days), (variables.score, columns.scores), (variables.wave, columns.waves)]
    hashes = [table.rows.keys for table in tables]
    for name, cells in [*others, *columns.segments.items()]:
        if name in shared and cells is not None:
            hashes.append(hash_strings(name_key(str(cell)) for cell in cells.tolist()))
    keys = np.zeros(len(tables[0]), np.uint64)
    for own in hashes:
        keys = mix_bits(keys + own)
    return keys


def _n_words(text: str) -> float:
    """Count a text's words roughly, in a script without spaces too."""
    return max(len(text.split()), len(text.encode(errors="replace")) / 8)


def _are_single(keys: Array) -> Array:
    _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[places] == 1


def _overlap(is_evidence: Array, is_surely_new: Array) -> Array:
    """Say which rows lie among those that came before. Elsewhere, a common answer such as "none" is a new row."""
    first, last = np.flatnonzero(is_evidence)[[0, -1]]
    is_inside = np.ones(len(is_evidence), bool)
    if is_surely_new[:first].any():
        is_inside[:first] = False
    if is_surely_new[last:].any():
        is_inside[last + 1 :] = False
    return is_inside
