"""Choosing which kinds of text with no subject a fit sets apart, each for a theme of its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textshoal.discovery.settings import Settings
from textshoal.runtime.arrays import Array
from textshoal.text.general import FLAG_OF, N_UNIT_FLAGS, GeneralWords, Kind
from textshoal.text.general_words import QUALIFIERS
from textshoal.text.tokens import Tokens

FOUND_KINDS: tuple[Kind, ...] = ("praise", "complaint", "nothing")
# So many rows such as "nothing to improve" show that this was the question. Otherwise "Nothing" stays a non-answer.
LEAST_EXPLICIT, EXPLICIT_SHARE = 2, 0.002
EARNS_A_PLACE = 0.5  # of an even share of the rows, where the number of themes is given


def for_a_draft(tokens: Tokens, *, repeats: Array, languages: Sequence[str], settings: Settings) -> GeneralWords:
    """Choose the kinds for a fit that finds its own themes, from its distinct texts and how often each occurs.

    With a given number of themes, a kind is one of them only if it is about as large as the others.
    """
    words = replace(GeneralWords.of(languages), kinds=FOUND_KINDS, sets_filler_aside=True, are_idle=True)
    if not settings.multi:
        words = replace(words, filler=[word for word in words.filler if word not in QUALIFIERS])
    flags = words.flags(tokens, np.zeros(len(tokens), np.uint8))
    sizes = np.bincount(flags, repeats, N_UNIT_FLAGS)
    k = settings.n_clusters
    if np.count_nonzero(flags == 0) < max(k or 0, 2):  # too few texts have a subject, so tone is all that parts them
        return replace(words, kinds=(), sets_filler_aside=False, are_idle=False)

    least = settings.min_size if k is None else max(settings.min_size, EARNS_A_PLACE * sizes.sum() / k)
    kinds = [kind for kind in FOUND_KINDS if sizes[FLAG_OF[kind]] >= least]
    if sizes[FLAG_OF["nothing"]] < max(LEAST_EXPLICIT, EXPLICIT_SHARE * sizes.sum()) and "nothing" in kinds:
        kinds.remove("nothing")
    if k is not None:
        kinds = sorted(kinds, key=lambda kind: -sizes[FLAG_OF[kind]])[: k // 2]
    return replace(words, kinds=kinds, sets_filler_aside=k is None)
