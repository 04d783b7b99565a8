"""Counts of a corpus's words and word pairs."""

from dataclasses import dataclass

import numpy as np

from textshoal.runtime.arrays import Array, count_pairs
from textshoal.text.analyser import IGNORED, Analyser
from textshoal.text.tokens import Tokens


@dataclass(frozen=True)
class WordCounts:
    """Copies of one text count once, except in `uses` and `holders`."""

    n_texts: int
    forms: list[str]
    occurrences: Array  # of each form
    uses: Array  # the same, with copies
    holders: Array  # texts that hold a form's term, copies included; all of it is entered under one of its forms
    pairs: Array  # (pairs, 2): forms that stand side by side
    pair_occurrences: Array
    pair_holders: Array  # counted only for the pairs that may be boilerplate

    @classmethod
    def take(cls, tokens: Tokens, repeats: Array, analyser: Analyser, *, all_pairs: bool = True) -> "WordCounts":
        """Of distinct texts. Without `all_pairs`, only the pairs that may be boilerplate are counted."""
        tokens = analyser.with_negations(tokens)
        n_forms = len(tokens.forms)
        terms, first_form = analyser.terms(tokens.forms), dict[tuple[int, str], int]()
        stand_in = np.array([first_form.setdefault(term, form) for form, term in enumerate(terms)], np.int32)
        holders = repeats @ count_pairs(tokens.rows(), stand_in[tokens.ids], (len(tokens), n_forms)).sign()
        occurrences, common = np.bincount(tokens.ids, minlength=n_forms), max(len(tokens) / 2, 2)
        wanted = np.array([kind != IGNORED for kind, _ in terms], bool) & (all_pairs | (occurrences >= common))
        counted = wanted[tokens.ids]
        at = tokens.adjacent()
        at = at[counted[at] & counted[at + 1]]
        keys = tokens.ids[at].astype(np.int64) * n_forms + tokens.ids[at + 1]
        pairs, pair_occurrences = np.unique(keys, return_counts=True)
        pair_holders, rows = np.zeros_like(pair_occurrences), tokens.rows()
        for pair in np.flatnonzero(pair_occurrences >= common)[:1000]:
            pair_holders[pair] = len(np.unique(rows[at[keys == pairs[pair]]]))
        pairs = np.column_stack(np.divmod(pairs, max(n_forms, 1))).astype(np.int32)
        uses = np.bincount(tokens.ids, repeats[rows], n_forms)
        return cls(len(tokens), tokens.forms, occurrences, uses, holders, pairs, pair_occurrences, pair_holders)
