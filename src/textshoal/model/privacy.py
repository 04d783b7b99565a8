"""Hiding what could identify someone in texts that are passed on."""

import regex

_EMAIL = regex.compile(r"(?<![\w.%+'-])[\w.%+'-]+(?:@|%40|&#64;|&#x40;|&commat;)[\w-]+(?:\.[\w-]+)+")
_LONG_NUMBER = regex.compile(r"\+?\(?\d(?:[\p{Zs}\p{Pd}()./]{0,3}\d){5,}")


def masked(text: str) -> str:
    """Without e-mail addresses, or numbers of six digits or more however they are spaced."""
    return _LONG_NUMBER.sub("[number]", _EMAIL.sub("[e-mail]", text))
