"""Finding words and phrases in any of their forms."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.text.analyser import Analyser
from textshoal.text.language import lemmas, stems, without_particles
from textshoal.text.stop_words import stop_words
from textshoal.text.tokens import Text, as_string
from textshoal.text.words import BREAK, is_unspaced, without_accents

LONGEST_QUERY = 300
_FOLDABLE = re.compile("[\u00e0-\u024f\u1e00-\u1eff’‘ʼ]")


def find_phrases(texts: Sequence[Text], owners: Array, phrases: Sequence[str], analyser: Analyser) -> Iterator[Array]:
    """For each phrase, the texts in which it starts. It may run on into the next text of the same owner."""
    tokens, wanted = analyser.tokenise(texts), analyser.tokenise(phrases)
    rows, languages = tokens.rows(), analyser.languages
    roots, wanted_roots = np.array(_roots(tokens.forms, languages), object), _roots(wanted.forms, languages)
    for phrase, words in zip(phrases, np.split(wanted.ids, wanted.indptr[1:-1]), strict=False):
        while len(words) and wanted.forms[words[-1]] == BREAK:
            words = words[:-1]
        if not len(words) or is_unspaced(phrase):  # there a word's bounds depend on what stands around it
            yield np.flatnonzero([phrase.casefold() in as_string(text).casefold() for text in texts])
            continue
        at = np.arange(max(len(rows) - len(words) + 1, 0))
        for offset, word in enumerate(words):
            is_form = np.any([own == root[word] for own, root in zip(roots, wanted_roots, strict=True)], axis=0)
            at = at[is_form[tokens.ids[at + offset]]]
        found = np.unique(rows[at[owners[rows[at]] == owners[rows[at + len(words) - 1]]]])
        for acronym in _acronyms(phrase, analyser):
            found = found[np.array([bool(acronym.search(as_string(texts[row]))) for row in found.tolist()], bool)]
        yield found


def _acronyms(phrase: str, analyser: Analyser) -> list[re.Pattern[str]]:
    """Return a pattern for each word, such as IT or US, that only its capitals tell from a function word."""
    words = re.findall(r"\w+", phrase)
    if len(words) > 1 and phrase.isupper():  # it is only typed in capitals
        return []
    common = stop_words("en").union(*map(stop_words, analyser.languages))
    acronyms = [word for word in words if len(word) > 1 and word.isupper() and word.lower() in common]
    return [re.compile(rf"\b{word}\b(?!['’][A-Z])") for word in acronyms]


def _roots(forms: list[str], languages: Sequence[str]) -> list[list[str]]:
    """Stems join "parked" to "parking", and lemmas "lost" to "lose"."""
    forms = [without_particles(form.casefold().removesuffix("'s")) for form in forms]
    roots = [stems(forms, languages)]
    with suppress(TextshoalError):  # some languages have no lemmas
        roots += [stems(lemmas(forms, languages), languages)] if languages else []
    return roots if "vi" in languages else [*roots, stems([*map(without_accents, forms)], languages)]


class TextIndex:
    """Whole words and phrases in many texts, whatever their case and accents. A star stands for the rest of a word."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._folded = _folded("\0".join(text.replace("\0", " ") for text in texts))
        self._ends = np.cumsum([len(text) + 1 for text in texts])

    def holding(self, query: str) -> Array:
        """Whether each text holds it. Quotation marks part it into phrases that must all be there."""
        found = np.ones(len(self._ends), bool)
        for pattern in _patterns(_phrases(query)):
            places = [match.start() for match in pattern.finditer(self._folded)]
            found &= np.bincount(np.searchsorted(self._ends, places, "right"), minlength=len(found)) > 0
        return found

    @staticmethod
    def spans_in(text: str, query: str) -> list[tuple[int, int]]:
        return spans_of(text, _phrases(query))


def spans_of(text: str, phrases: Sequence[str]) -> list[tuple[int, int]]:
    folded = _folded(text)
    return [match.span() for pattern in _patterns(phrases) for match in pattern.finditer(folded)]


def _phrases(query: str) -> list[str]:
    return re.split('["“”„]', query[:LONGEST_QUERY])


def _patterns(phrases: Sequence[str]) -> Iterator[re.Pattern[str]]:
    for phrase in filter(None, (" ".join(_folded(one).replace("\0", " ").split()).lstrip("* ") for one in phrases)):
        first, *rest = ({" ": r"\s+", "*": r"\w*"}.get(one, re.escape(one)) for one in re.sub(r"\*+", "*", phrase))
        starts, ends = (
            one.isalnum() and not (is_unspaced(one) or "가" <= one <= "힣") for one in (phrase[0], phrase[-1])
        )
        # The bound comes after the first letter, so that the search can skip to that letter.
        yield re.compile(first + r"(?<![^\W_].)" * starts + "".join(rest) + r"(?![^\W_])" * ends)


def _folded(text: str) -> str:
    """Letter for letter, so that places stay."""
    lower = text.replace("İ", "i").lower()
    return lower if lower.isascii() else _FOLDABLE.sub(lambda letter: _plain_letter(letter[0]), lower)


@cache
def _plain_letter(letter: str) -> str:
    plain = "'" if letter in "’‘ʼ" else without_accents(letter)
    return plain if len(plain) == 1 else letter
