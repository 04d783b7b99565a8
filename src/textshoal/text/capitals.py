"""Function words in capitals amid ordinary case, such as IT and US, which are subjects and keep their case."""

import re
from functools import cache

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.text.stop_words import negations, stop_words

_MARK = "\u02c6"  # a letter that has no case, and so outlasts lowering
_CAPITALS = re.compile(rb"[A-Z](?<![\w\x80-\xff'@#./].)[A-Z]{1,2}(?![\w\x80-\xff'@])")
_ORDINARY_BEFORE = re.compile(rb"(?:^|\0|[a-z0-9.!?])[^\w\0]*\Z")
_ORDINARY_AFTER = re.compile(rb"[^\w\0]*[A-Z]?[a-z]")
_END = re.compile(rb"[^\w\0]*\0")
_LAST = re.compile(rb"(?<=[a-z] )[A-Z]+[^\w\0]*\0")


def marked(texts: bytes) -> bytes:
    """`texts` are UTF-8, each closed by a zero."""

    data, pieces, done = np.frombuffer(texts, np.uint8), [], 0
    is_capital = data - np.uint8(ord("A")) < 26
    # The pattern is tried only where a run of capitals starts as some function word does.
    starts = np.flatnonzero(is_capital[:-1] & is_capital[1:] & ~np.append(False, is_capital[:-2]))
    for start in starts[_first_two_letters()[data[starts], data[starts + 1]]].tolist():
        if (word := _CAPITALS.match(texts, start)) and word[0] in _function_words():
            before = texts[max(start - 4, 0) : start]
            is_amid_ordinary = _ORDINARY_AFTER.match(texts, word.end()) and _ORDINARY_BEFORE.search(before)
            is_whole_text = not texts[max(start - 1, 0) : start].strip(b"\0") and _END.match(texts, word.end())
            if is_amid_ordinary or is_whole_text or _LAST.match(texts, start):
                pieces.append(texts[done : word.end()])
                done = word.end()
    return _MARK.encode().join([*pieces, texts[done:]])


def restored(word: str) -> str:
    return word[:-1].upper() if word[-1] == _MARK and len(word) > 1 else word


@cache
def _first_two_letters() -> Array:
    """Return a table of two bytes, which is true where a function word of two or three letters starts with them."""
    table = np.zeros((256, 256), bool)
    for word in _function_words():
        if len(word) in (2, 3):
            table[word[0], word[1]] = True
    return table


@cache
def _function_words() -> frozenset[bytes]:
    """Those that people only stress, and AM, stay what they are."""
    words = stop_words("en") - negations(["en"]) - {*"all am and any are but is so the too very was why you".split()}
    return frozenset(word.upper().encode() for word in words)
