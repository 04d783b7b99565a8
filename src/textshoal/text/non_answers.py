"""Rows that say nothing: blanks, and survey answers such as "n/a" or "don't know"."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import regex

from textshoal.runtime.arrays import Array, offsets
from textshoal.text.tokens import Text, Tokens, as_string
from textshoal.text.words import BREAK, plain_text

FLAGS = ("", "weak", "empty", "non_answer", "no_known_words")
ORDINARY, WEAK, EMPTY, NON_ANSWER, NO_KNOWN_WORDS = range(len(FLAGS))

# As survey tools write for a question that was skipped or not shown.
MISSING_CODE = regex.compile(r"(?:[-−]\d{1,4}|9{1,3}[6-9]|77+|88+)(?:[.,]0{1,2})?")

_LONGEST, _LONGEST_CODE = 48, 7
_FILLER = frozenset(
    """i im am really sorry honestly just at all the this moment time right now much else so far further more other
    particular in that thanks thank you to have got there theres is its it um uh well""".split()
)
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}\p{Extended_Pictographic}]+")
_APOSTROPHES = str.maketrans("", "", "'’`´")


def silent_rows(texts: Sequence[Text], tokens: Tokens, pretokenized: bool) -> Array:
    """For each text EMPTY, NON_ANSWER or ORDINARY. Only texts whose every word could be in a non-answer are read."""
    lengths = np.diff(tokens.indptr)
    if pretokenized:
        return np.where(lengths == 0, EMPTY, ORDINARY).astype(np.uint8)
    parts = _phrase_parts()
    telling = ~tokens.forms_among(parts)
    is_a_word = np.fromiter(map(str.isalpha, tokens.forms), bool, len(tokens.forms))
    for at in np.flatnonzero(~is_a_word).tolist():
        form = tokens.forms[at]
        may_be_a_code = len(form) <= _LONGEST_CODE and form[:1].isdigit()
        telling[at] = not (form == BREAK or may_be_a_code or form.replace("'", "") in parts)
    flags = np.zeros(len(texts), np.uint8)
    known: dict[str, int] = {}
    for row in np.flatnonzero(np.diff(offsets(telling[tokens.ids])[tokens.indptr]) == 0).tolist():
        text = as_string(texts[row])
        if text not in known:
            known[text] = _flag(plain_text(text).lower().strip())
        flags[row] = known[text]
    return flags


def _flag(text: str) -> int:
    if not text:
        return EMPTY
    if all(MISSING_CODE.fullmatch(cell.strip()) for cell in text.split(" | ")):
        return NON_ANSWER
    words = _words(unicodedata.normalize("NFC", text))
    return NON_ANSWER if not words or (len(text) <= _LONGEST and _key(words) in _phrases()) else ORDINARY


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower().translate(_APOSTROPHES))


def _key(words: list[str]) -> str:
    return "".join([word for word in words if word not in _FILLER])


@cache
def _phrases() -> frozenset[str]:
    lines = files(__package__).joinpath("non_answers.txt").read_text(encoding="utf-8").splitlines()
    phrases = (phrase for line in lines if not line.startswith("#") for phrase in line.split(","))
    return frozenset(_key(_words(phrase)) for phrase in phrases) - {""}


@cache
def _phrase_parts() -> frozenset[str]:
    """Every run of letters in a non-answer, since a segmenter may cut it anywhere."""
    runs = (key[start:end] for key in _phrases() for end in range(len(key) + 1) for start in range(end))
    return _FILLER.union(runs)
