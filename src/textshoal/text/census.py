"""Counts of a corpus's words and word pairs, which can be taken part by part and added up."""

from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from textshoal.common.arrays import Array, count_pairs, document_frequency, number_distinct, offsets
from textshoal.text.analyser import IGNORED, Analyser
from textshoal.text.tokens import Tokens


@dataclass(frozen=True)
class Census:
    """Copies of one text count once, except in `holders`."""

    n_texts: int
    forms: list[str]
    occurrences: Array  # of each form
    holders: Array  # texts that hold a form's term, copies included; all of it is entered under one of its forms
    pairs: Array  # (pairs, 2): forms that stand side by side
    pair_occurrences: Array
    pair_holders: Array  # counted only for the pairs that may be boilerplate

    @classmethod
    def take(cls, tokens: Tokens, analyser: Analyser, *, all_pairs: bool = True) -> "Census":
        """Without `all_pairs`, only the pairs that may be boilerplate are counted."""
        used = np.bincount(tokens.ids, minlength=len(tokens.forms)) > 0
        ids = (np.cumsum(used, dtype=np.int32) - 1)[tokens.ids]
        tokens = Tokens(list(compress(tokens.forms, used.tolist())), ids, tokens.indptr)
        n_forms = len(tokens.forms)
        terms, first_form = analyser.terms(tokens.forms), dict[tuple[int, str], int]()
        stand_in = np.array([first_form.setdefault(term, form) for form, term in enumerate(terms)], np.int32)
        holders = document_frequency(count_pairs(tokens.rows(), stand_in[tokens.ids], (len(tokens), n_forms)))

        tokens = tokens.take(tokens.distinct())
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
        return cls(len(tokens), tokens.forms, occurrences, holders, pairs, pair_occurrences, pair_holders)

    @classmethod
    def total(cls, parts: list["Census"]) -> "Census":
        if len(parts) == 1:
            return parts[0]
        forms, form_of = number_distinct(chain.from_iterable(part.forms for part in parts))
        renumbered = np.split(form_of.astype(np.int64), offsets(np.array([len(part.forms) for part in parts]))[1:-1])
        pairs = np.concatenate([new[part.pairs] for new, part in zip(renumbered, parts, strict=True)])
        keys, pair_of = np.unique(pairs[:, 0] * len(forms) + pairs[:, 1], return_inverse=True)

        def added(name: str, places: Array) -> Array:
            return np.bincount(places, np.concatenate([getattr(part, name) for part in parts]))

        return cls(
            sum(part.n_texts for part in parts),
            forms,
            added("occurrences", form_of),
            added("holders", form_of),
            np.column_stack(np.divmod(keys, max(len(forms), 1))),
            added("pair_occurrences", pair_of),
            added("pair_holders", pair_of),
        )
