"""Cutting a text into clauses, each of which mostly raises one subject."""

import regex

from textshoal.text.tokens import Text
from textshoal.text.words import is_unspaced

_CONJUNCTIONS = """and but however although though because while und aber weil obwohl et mais y pero porque aunque mas
    ma perché maar omdat men och но и ale""".split()
_GAP = regex.compile(
    r"((?<=[.!?;,:،؛؟।])(?<!\b(?:[A-Z]|[MD]rs?|Ms|e\.g|i\.e|vs)\.)\s+|(?<=[。！？；，])\s*|(?<!\d\s*)\n\s*"
    rf"|(?<!\d)\s[-–—|]+\s+|(?<=\p{{Thai}}) +(?=\p{{Thai}})|\s(?=(?i:{'|'.join(_CONJUNCTIONS)})\s))"
)
LEAST_WORDS = 2
CHARACTERS_PER_WORD = 3  # where there are no spaces
MOST_CLAUSES = 200  # the rest of a very long text is one piece


def split_clauses(text: Text) -> list[Text]:
    """At least one, each word for word as in the text. A scrap, such as "Well," or "and chips", joins its neighbour."""
    if not isinstance(text, str):
        return [text]
    first, *rest = _GAP.split(text, MOST_CLAUSES, concurrent=False)
    clauses = [first]
    for gap, piece in zip(rest[::2], rest[1::2], strict=True):
        if _is_scrap(piece) or _is_scrap(clauses[-1]):
            clauses[-1] += gap + piece
        else:
            clauses.append(piece)
    return [*clauses]


def _is_scrap(piece: str) -> bool:
    words = piece.split(maxsplit=LEAST_WORDS)
    if words and words[0].lower() in _CONJUNCTIONS:
        del words[0]
    return len(words) < LEAST_WORDS and not (len(piece) >= LEAST_WORDS * CHARACTERS_PER_WORD and is_unspaced(piece))
