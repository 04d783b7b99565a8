"""Whole quotes: a text as it was written or, of a long one, the whole sentences that hold a clause."""

import numpy as np
import regex

from textshoal.runtime.arrays import Array

SLIDE_QUOTE = 300  # characters; a longer text is quoted by its sentences
LONGEST_QUOTE = 2000
FULL_THOUGHT = 60  # characters; a shorter text is seldom worth a place on a slide
_SENTENCE_END = regex.compile(
    r"(?<!\b(?:\p{Lu}|[MD]rs?|Ms|e\.g|i\.e|vs))[.!?؟।]+[\"”’)]*(?=\s|$)|[。！？]+[」』”]*|(?=\n)"
)


def whole_quote(text: str, clause: str | None = None) -> str:
    """Quote a text for the sake of one clause of it, or of all of it."""
    if clause is None or len(text) <= SLIDE_QUOTE:
        return _first_sentences(text, LONGEST_QUOTE)
    start = text.find(clause)
    if start < 0:  # boilerplate was cut out of the middle of it
        return _first_sentences(clause, LONGEST_QUOTE)
    end = start + len(clause)
    before = max(start - LONGEST_QUOTE, 0)
    first = max(
        (found.end() for found in _SENTENCE_END.finditer(text, before, start + 1) if found.end() <= start),
        default=before,
    )
    after = _SENTENCE_END.search(text, max(end - 1, first + 1), end + LONGEST_QUOTE)
    last = max(after.end(), end) if after else len(text)
    quote = text[first:last].strip()
    if len(quote) > LONGEST_QUOTE:
        return _first_sentences(clause, LONGEST_QUOTE)
    return quote


def quotability(text_lengths: Array, clause_lengths: Array) -> Array:
    """Rate from 0 to 1 how well each text suits a slide: a full thought, not too long, and mostly on its theme."""
    text_lengths = np.maximum(text_lengths, 1)
    fullness = np.minimum(1, text_lengths / FULL_THOUGHT)
    brevity = np.minimum(1, SLIDE_QUOTE / text_lengths) ** 0.25
    relevance = np.minimum(1, clause_lengths / text_lengths) ** 0.5
    return fullness * brevity * relevance


def _first_sentences(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    end = max(
        (found.end() for found in _SENTENCE_END.finditer(text, 0, longest + 1) if found.end() <= longest), default=0
    )
    return text[:end].strip() if text[:end].strip() else text[:longest] + "…"
