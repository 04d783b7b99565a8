"""Rows that say nothing: blanks, and survey answers such as "n/a" or "don't know"."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import regex

from textshoal.common.arrays import Array
from textshoal.text.tokens import Text

EMPTY, NON_ANSWER, NO_KNOWN_WORDS, WEAK = "empty", "non_answer", "no_known_words", "weak"
FLAG_TYPE = "<U14"

_LONGEST = 48
_FILLER = frozenset(
    "i im am really sorry honestly just at all the this moment time right now much else so far further more other "
    "particular in that thanks thank you to have got there theres is its it um uh well".split()
)
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}\p{Extended_Pictographic}]+")
_APOSTROPHES = str.maketrans("", "", "'’`´")


def silent_rows(texts: Sequence[Text], n_terms: Array, pretokenized: bool) -> Array:
    """For each text EMPTY, NON_ANSWER or "". Only texts with few content words (`n_terms`) are read."""
    flags = np.full(len(texts), "", FLAG_TYPE)
    verdicts: dict[str, str] = {}
    for row in np.flatnonzero(n_terms <= (0 if pretokenized else 3)).tolist():
        text = texts[row]
        if not isinstance(text, str):
            flags[row] = "" if text else EMPTY
        elif len(text) <= _LONGEST or text.isspace():
            if text not in verdicts:
                verdicts[text] = _verdict(text)
            flags[row] = verdicts[text]
    return flags


def _verdict(text: str) -> str:
    if not text.strip():
        return EMPTY
    words = _words(text)
    if not words or _key(words) in _phrases():
        return NON_ANSWER
    return ""


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower().translate(_APOSTROPHES))


def _key(words: list[str]) -> str:
    return "".join([word for word in words if word not in _FILLER])


@cache
def _phrases() -> frozenset[str]:
    lines = files(__package__).joinpath("non_answers.txt").read_text(encoding="utf-8").splitlines()
    phrases = (phrase for line in lines if not line.startswith("#") for phrase in line.split(","))
    return frozenset(_key(_words(phrase)) for phrase in phrases) - {""}
