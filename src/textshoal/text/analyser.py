"""From words as written to the terms that are counted."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress
from operator import not_
from typing import Any

from textshoal.text.language import lemmas, stems
from textshoal.text.stop_words import stop_words
from textshoal.text.tokens import Text, Tokens, tokenise
from textshoal.text.words import BREAK, is_unspaced

NORMALISATIONS = ("stem", "lemma", "none")
CONTENT, FUNCTION, PAIR, PIECE = range(4)  # the kinds of feature
IGNORED = -1
MOST_REMEMBERED = 300_000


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

    @staticmethod
    def function_words_of(languages: Sequence[str]) -> list[str]:
        return sorted(frozenset().union(*map(stop_words, languages)))

    def tokenise(self, texts: Sequence[Text]) -> Tokens:
        return tokenise(texts, self.pretokenized)

    def terms(self, forms: list[str]) -> list[tuple[int, str]]:
        """Each form's kind (CONTENT, FUNCTION or IGNORED) and term."""
        if len(self._memo) > MOST_REMEMBERED:
            self.__dict__["_memo"] = {}  # replaced, not cleared, because another thread may be reading it
        memo = self._memo
        known = list(map(memo.get, forms))
        new = list(compress(forms, map(not_, known)))
        fresh = self._fresh_terms(new)
        memo.update(zip(new, fresh, strict=True))
        unused = iter(fresh)
        return [term or next(unused) for term in known]

    def __getstate__(self) -> dict[str, Any]:
        return asdict(self)

    def _fresh_terms(self, forms: list[str]) -> list[tuple[int, str]]:
        function, unwanted = self._function_words, self._unwanted
        limited = self.mask or self.min_length > 1 or self.max_length is not None
        return [
            (IGNORED, "")
            if term in unwanted or (limited and not self._is_allowed(form))
            else (FUNCTION, form)
            if form in function
            else (CONTENT, term)
            for form, term in zip(forms, self._normalised(forms), strict=True)
        ]

    def _normalised(self, forms: list[str]) -> list[str]:
        if self.pretokenized or self.normalise == "none":
            return forms
        return (stems if self.normalise == "stem" else lemmas)(forms, self.languages)

    def _is_allowed(self, form: str) -> bool:
        if self.mask and ("@" in form or sum(map(str.isdigit, form)) >= 2):
            return False
        return (len(form) >= self.min_length or is_unspaced(form)) and len(form) <= (self.max_length or len(form))

    @cached_property
    def _memo(self) -> dict[str, tuple[int, str]]:
        return {}

    @cached_property
    def _function_words(self) -> frozenset[str]:
        return frozenset(self.function_words)

    @cached_property
    def _unwanted(self) -> frozenset[str]:
        own = self._normalised(self.tokenise(self.own_stop_words).forms)
        return frozenset(own if self.pretokenized else [*own, BREAK])
