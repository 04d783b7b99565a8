"""What a tool wrote around a person's words: Jira's markup, codes for no answer, and HTML."""

import html
import re

from textshoal.runtime.arrays import Array
from textshoal.text.non_answers import MISSING_CODE
from textshoal.text.packed import PackedTexts

_STAMP = re.compile(  # before each comment in an export: its date, and its writer's account
    r"(?:^|(?<= \| ))\d{1,4}[-/.]\w{1,4}[-/.]\d{1,4}[ T]\d\d?:\d\d[^;\n]{0,12};[^;\s]{1,128};"
)
_MACROS = "color|panel|code|noformat|quote|anchor|adf|expand|info|note|tip|warning"
_MARKUP = re.compile(
    rf"\{{(?:{_MACROS})(?::[^{{}}\n]{{0,200}})?\}}"
    r"|![^!\s|][^!\n|]{0,150}\.(?i:png|jpe?g|gif|bmp|svg|webp|mov|mp4)(?:\|[^!\n]{0,200})?!"
    r"|\[[~^][^\[\]\n]{1,200}\]"
)
_LINK = re.compile(r"\[([^\[\]|\n]{0,200})\|(?:https?|mailto):[^\[\]\s]{1,2000}\]")
_HEADING = re.compile(r"^h[1-6]\. ", re.MULTILINE)
_BREAK = re.compile(r"</?(?:br|p|div) ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,10};")


def without_markup(text: str) -> str:
    """Return the words that a person wrote, or the text as it is if it holds nothing else."""
    if not _may_hold_markup(text):
        return text
    own = _HEADING.sub("", _LINK.sub(r"\1", _MARKUP.sub(" ", _STAMP.sub("", text))))
    own = " | ".join(cell for cell in own.split(" | ") if not MISSING_CODE.fullmatch(cell.strip()))
    if own == text or not own.strip():
        return text
    return re.sub(" {2,}", " ", own).strip()


def readable(text: str) -> str:
    """Return a text as it should be quoted: without markup, and with "&" for "&amp;". A tag may be its subject."""
    text = without_markup(text)
    if "<" in text:
        text = _BREAK.sub(" ", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text


def could_hold_markup(texts: PackedTexts) -> Array:
    """Mark the texts that `without_markup` could change, by what its patterns need. Any of several lines is marked."""
    return (texts.count_any(b"{|;~^\n") > 0) | (texts.count_any(b"!") > 1) | texts.start_with_any(b"h")


def _may_hold_markup(text: str) -> bool:
    """Look for the characters that the patterns need, which is many times quicker than trying them."""
    if "{" in text or "|" in text or (";" in text and ":" in text):
        return True
    if "[" in text and ("[~" in text or "[^" in text):
        return True
    if "!" in text and "." in text and text.count("!") > 1:
        return True
    return (text[2:4] == ". " or "\n" in text) and _HEADING.search(text) is not None
