"""From words as written to the terms that are counted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from textshoal.runtime.arrays import Array, number_distinct
from textshoal.text.general import GeneralWords
from textshoal.text.language import lemmas, stems, with_turkish_vowels, without_particles
from textshoal.text.remembered import ByForm
from textshoal.text.stop_words import negations, stop_words
from textshoal.text.tokens import Text, Tokens, tokenise
from textshoal.text.words import BREAK, RULES, is_unspaced, without_accents

NORMALISATIONS = ("stem", "lemma", "none")
CONTENT, FUNCTION, PAIR, PIECE = range(4)  # the kinds of feature
IGNORED = -1
NEGATED = "not "  # starts the term of a negated word
NEGATION_GAP = 2  # function words, as in "not at all clean"


@dataclass(frozen=True)
class Analyser:
    """The text settings. Pretokenized texts get no stems or function words; the other settings still apply."""

    languages: Sequence[str] = ("en",)
    pretokenized: bool = False
    normalise: str = "stem"
    function_words: Sequence[str] = ()
    own_stop_words: Sequence[str] = ()
    min_length: int = 1
    max_length: int | None = None
    mask: bool = False  # leave out whatever could be part of an address or a long number
    rules: int = RULES
    negated: Sequence[str] = ()  # terms that count as another term after a negation
    blocks: Sequence[int] | None = None  # the keys of recurring blocks to set aside; None to read texts whole
    general: GeneralWords | None = None  # None where tone and filler are words like any others

    @staticmethod
    def function_words_of(languages: Sequence[str]) -> list[str]:
        return sorted(frozenset().union(*map(stop_words, languages)))

    def tokenise(self, texts: Sequence[Text]) -> Tokens:
        return tokenise(texts, self.pretokenized, self.rules)

    def negations_in(self, tokens: Tokens) -> tuple[Array, Array]:
        """The places of the content words that follow a negation, with only function words between; and its place."""
        before = np.flatnonzero(tokens.are_among(negations(self.languages)))
        ends = tokens.indptr[np.searchsorted(tokens.indptr, before, "right")] - 1
        near = np.unique(tokens.ids[np.minimum(before[:, None] + np.arange(NEGATION_GAP + 2), ends[:, None])])
        kinds, at = np.zeros(len(tokens.forms), np.int8), before + (before < ends)
        kinds[near] = [kind for kind, _ in self.terms([tokens.forms[form] for form in near.tolist()])]
        for _ in range(NEGATION_GAP):
            at = at + ((at < ends) & (kinds[tokens.ids[at]] == FUNCTION))
        found = (at > before) & (kinds[tokens.ids[at]] == CONTENT)
        at, first = np.unique(at[found], return_index=True)
        return at, before[found][first]

    def with_negations(self, tokens: Tokens) -> Tokens:
        """Each negated use of a `negated` term becomes a form such as "not clean"."""
        if not self.negated:
            return tokens
        wanted, (at, before) = frozenset(self.negated), self.negations_in(tokens)
        found = np.array(
            [term in wanted for _, term in self.terms([tokens.forms[one] for one in tokens.ids[at]])], bool
        )
        pairs = zip(tokens.ids[before[found]].tolist(), tokens.ids[at[found]].tolist(), strict=True)
        forms, numbers = number_distinct(f"{tokens.forms[first]} {tokens.forms[second]}" for first, second in pairs)
        ids = tokens.ids.copy()
        ids[at[found]] = len(tokens.forms) + numbers
        return Tokens(tokens.forms + forms, ids, tokens.indptr)

    def terms(self, forms: list[str]) -> list[tuple[int, str]]:
        """Each form's kind (CONTENT, FUNCTION or IGNORED) and term."""
        return self._terms(forms)

    def with_negated(self, negated: Sequence[str]) -> "Analyser":
        """Return an analyser for which these terms can be negated. It remembers the terms of the same plain forms."""
        analyser = replace(self, negated=negated)
        analyser._terms.take_over(self._terms)
        return analyser

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def fresh_terms(self, forms: list[str]) -> list[tuple[int, str]]:
        """As `terms`, for a caller that remembers them itself."""
        function, unwanted = self._function_words, self._unwanted
        limited = self.mask or self.min_length > 1 or self.max_length is not None
        words = [form.rpartition(" ")[2] for form in forms] if self.negated else forms
        return [
            (IGNORED, "")
            if term in unwanted or (limited and not self._is_allowed(word))
            else (FUNCTION, form)
            if form in function
            else (CONTENT, term if word == form else NEGATED + term)
            for form, word, term in zip(forms, words, self._normalised(words), strict=True)
        ]

    def _normalised(self, forms: list[str]) -> list[str]:
        if self.pretokenized or self.normalise == "none":
            return forms
        reduce = stems if self.normalise == "stem" else lemmas
        if self.rules == 1:
            return reduce(forms, self.languages)
        words = [form if form.isascii() else without_particles(form) for form in forms]
        terms = reduce([*map(with_turkish_vowels, words)] if "tr" in self.languages else words, self.languages)
        # In Vietnamese, accents are all that tell most words apart.
        return terms if "vi" in self.languages else [*map(without_accents, terms)]

    def _is_allowed(self, form: str) -> bool:
        if self.mask and ("@" in form or sum(map(str.isdigit, form)) >= 2):
            return False
        return (len(form) >= self.min_length or is_unspaced(form)) and len(form) <= (self.max_length or len(form))

    @cached_property
    def _terms(self) -> ByForm[tuple[int, str]]:
        return ByForm(self.fresh_terms)

    @cached_property
    def _function_words(self) -> frozenset[str]:
        dotted = [word.replace("ı", "i") for word in self.function_words] if self.rules > 1 else []
        return frozenset([*self.function_words, *dotted])

    @cached_property
    def _unwanted(self) -> frozenset[str]:
        own = self._normalised(self.tokenise(self.own_stop_words).forms)
        return frozenset(own if self.pretokenized else [*own, BREAK])
