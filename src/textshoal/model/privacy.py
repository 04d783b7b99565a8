"""Hiding what could identify someone in texts that are passed on."""

import regex

_EMAIL = regex.compile(r"(?<![\w.%+'-])[\w.%+'-]+@[\w-]+(?:\.[\w-]+)+")
_LONG_NUMBER = regex.compile(r"\+?\(?\d(?:[ \u00a0().\-/]{0,2}\d){5,}")


def masked(text: str) -> str:
    """Without e-mail addresses, or numbers of six digits or more however they are spaced."""
    return _LONG_NUMBER.sub("[number]", _EMAIL.sub("[e-mail]", text))
