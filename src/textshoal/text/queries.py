"""What a search finds. The report's `scripts/query.js` follows the same rule, and both are tested on the same cases.

A text must hold every word of the query, and every phrase that is in quotation marks. Case and accents do not matter.
A word outside quotation marks is also found with an English ending, behind a Hebrew or Arabic prefix, and inside a
hashtag. A star stands for any letters.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.text.words import is_unspaced, without_accents

LONGEST_QUERY = 300
SHORTEST_STEM = 3  # letters; a shorter word takes no ending, and is not looked for inside hashtags

_FOLDABLE = re.compile("[\u00e0-\u024f\u1e00-\u1eff’‘ʼ`´أإآ]")
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u0652"  # accents and vowel points
_MARK = re.compile(f"[{_MARKS}]")
_SPACED_LETTER = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]"
_HASHTAG = re.compile(r"#\w+")
_PREFIXES = {"א": "ובכלמשה", "ا": "وفبكلا"}  # by the script's first letter; up to three of them


@dataclass(frozen=True)
class _Term:
    whole: re.Pattern[str]
    in_hashtags: re.Pattern[str] | None


@dataclass(frozen=True)
class _Joined:
    """These are many strings as one, with a zero between each two."""

    whole: str
    ends: Array

    @classmethod
    def of(cls, strings: list[str]) -> "_Joined":
        return cls("\0".join(strings), np.cumsum([len(string) + 1 for string in strings]))

    def strings_at(self, places: list[int]) -> Array:
        """Return the number of the string that each place is in."""
        return np.searchsorted(self.ends, places, "right")

    def matching(self, pattern: re.Pattern[str]) -> Array:
        """Return the number of the string that each match is in."""
        return self.strings_at([match.start() for match in pattern.finditer(self.whole)])

    def matching_among(self, pattern: re.Pattern[str], numbers: Array) -> Array:
        """Return those of these strings that have a match."""
        starts, ends = np.append(0, self.ends)[numbers].tolist(), (self.ends[numbers] - 1).tolist()
        has_a_match = [bool(pattern.search(self.whole, start, end)) for start, end in zip(starts, ends, strict=True)]
        return numbers[np.array(has_a_match, bool)]


class TextIndex:
    """An index holds many texts as one string without marks, so that a search is one quick pass."""

    def __init__(self, texts: Sequence[str]) -> None:
        folded = _MARK.sub("", _folded("\0".join(text.replace("\0", " ") for text in texts)))
        self._texts = _Joined.of(folded.split("\0")[: len(texts)])
        hashtags = list(_HASHTAG.finditer(folded))
        self._hashtags = _Joined.of([tag[0] for tag in hashtags])
        self._row_of_hashtag = self._texts.strings_at([tag.start() for tag in hashtags])

    def holding(self, query: str) -> Array:
        """Say which texts the query finds."""
        found = np.ones(len(self._texts.ends), bool)
        for at, term in enumerate(_terms(query, may_meet_marks=False)):
            has_term = np.zeros(len(found), bool)
            if at == 0:
                has_term[self._texts.matching(term.whole)] = True
            else:  # the first word leaves few texts to read
                has_term[self._texts.matching_among(term.whole, np.flatnonzero(found))] = True
            if term.in_hashtags:
                has_term[self._row_of_hashtag[self._hashtags.matching(term.in_hashtags)]] = True
            found &= has_term
        return found


def found_in(text: str, query: str) -> list[tuple[int, int]]:
    """Return where a query's words and phrases stand in a text."""
    folded = _folded(text)
    spans = []
    for term in _terms(query, may_meet_marks=bool(_MARK.search(folded))):
        spans += [match.span() for match in term.whole.finditer(folded)]
        if term.in_hashtags:
            matches = (term.in_hashtags.search(folded, *tag.span()) for tag in _HASHTAG.finditer(folded))
            spans += [match.span() for match in matches if match]
    return spans


def spans_of(text: str, phrases: Sequence[str]) -> list[tuple[int, int]]:
    """Return where these very words and phrases stand in a text."""
    folded, spans = _folded(text), []
    for phrase in filter(None, map(_folded, phrases)):  # a pattern for each would be slow to compile
        start = folded.find(phrase)
        while start >= 0:
            end = start + len(phrase)
            if not (_is_inside_a_word(folded, start) or _is_inside_a_word(folded, end)):
                spans.append((start, end))
            start = folded.find(phrase, start + 1)
    return spans


def _is_inside_a_word(text: str, place: int) -> bool:
    return 0 < place < len(text) and _is_bound(text[place - 1]) and _is_bound(text[place])


def _terms(query: str, *, may_meet_marks: bool) -> Iterator[_Term]:
    for at, piece in enumerate(re.split('["“”„]', query[:LONGEST_QUERY])):
        is_quoted = at % 2 == 1
        for phrase in [_plain(piece)] if is_quoted else _plain(piece).split():
            if phrase.strip("* "):
                yield _term(phrase, is_exact=is_quoted, may_meet_marks=may_meet_marks)


def _term(phrase: str, *, is_exact: bool, may_meet_marks: bool) -> _Term:
    word = phrase.lstrip("* ")  # with nothing to bound it, the search finds the rest of the word by itself
    body = _letters(word) if is_exact else _with_endings(word)
    end = f"(?![{_MARKS}]*{_SPACED_LETTER})" if _is_bound(word[-1]) else ""
    prefixes = next((own for first, own in _PREFIXES.items() if ord(first) >> 8 == ord(word[0]) >> 8), None)
    if word != phrase or not _is_bound(word[0]):
        whole = body
    elif prefixes and not is_exact:
        whole = f"(?<![\\w{_MARKS}])(?:[{prefixes}][{_MARKS}]*){{0,3}}{body}"
    else:  # the bound comes after the first letters, so that the search can skip to those
        head = word[0] if may_meet_marks else re.split("[* ]", word[:-1] or word)[0]
        bound = f"(?<!{_SPACED_LETTER}.{{{len(head)}}})(?<![{_MARKS}].{{{len(head)}}})"
        whole = f"{re.escape(head)}{bound}[{_MARKS}]*{body.removeprefix(_letters(head))}"
    is_sought_in_hashtags = not is_exact and len(word) >= SHORTEST_STEM
    return _Term(re.compile(whole + end), re.compile(_letters(word)) if is_sought_in_hashtags else None)


def _with_endings(word: str) -> str:
    if not re.fullmatch(f"[a-z]{{{SHORTEST_STEM},}}", word):
        return _letters(word)
    stem, last = _letters(word[:-1]), word[-1]
    if last == "e":
        return f"{stem}(?:ing|{_letters(last)}(?:s|d|ly)?)"
    if last == "y":
        return f"{stem}(?:ie[sd]|ily|y(?:s|ed|ing)?)"
    return f"{stem}{_letters(last)}(?:e?s|{last}?(?:ed|ing)|ly)?"


def _letters(word: str) -> str:
    special = {" ": r"\s+", "*": rf"[\w{_MARKS}]*"}
    return "".join(special.get(letter) or f"{re.escape(letter)}[{_MARKS}]*" for letter in word)


def _is_bound(letter: str) -> bool:
    """Say whether a word that starts or ends with this letter has a space or a mark beside it."""
    return letter.isalnum() and not (is_unspaced(letter) or "가" <= letter <= "힣")


def _plain(phrase: str) -> str:
    """Fold a phrase, with one space between its words and no more than one star in a row or two in all."""
    plain = re.sub(r"\*+", "*", " ".join(_MARK.sub("", _folded(phrase)).replace("\0", " ").split()))
    first, *others = plain.split("*", 2)
    return "*".join([first, *(other.replace("*", "") for other in others)])


def _folded(text: str) -> str:
    """Lower a text and take off its accents, letter for letter, so that places stay."""
    lower = text.replace("İ", "i").lower()
    return _FOLDABLE.sub(lambda letter: _plain_letter(letter[0]), lower)


@cache
def _plain_letter(letter: str) -> str:
    if letter in "’‘ʼ`´":
        return "'"
    plain = "ا" if letter in "أإآ" else without_accents(letter)
    return plain if len(plain) == 1 else letter
