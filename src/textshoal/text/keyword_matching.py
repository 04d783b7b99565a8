"""Finding a codeframe's keywords in any of their forms."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.text.analyser import Analyser
from textshoal.text.language import lemmas, stems, without_particles
from textshoal.text.stop_words import stop_words
from textshoal.text.tokens import Text, as_string
from textshoal.text.words import BREAK, is_unspaced, without_accents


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
