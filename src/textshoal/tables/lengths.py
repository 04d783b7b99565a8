"""How much room a text takes, for cutting it or for making room."""

import math
import textwrap
import unicodedata


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def n_lines(text: str, width: float) -> int:
    """Estimate how many lines a text takes where so many letters fit in one. An East Asian letter counts as two."""
    widened = "".join("xx" if unicodedata.east_asian_width(letter) in "WF" else letter for letter in text)
    return max(len(textwrap.wrap(widened, max(math.floor(width), 1))), 1)
