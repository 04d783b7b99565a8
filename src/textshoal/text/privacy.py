"""Hiding what could identify someone in texts that are passed on."""

import html

import regex

_AT = r"(?:[@＠﹫]|%40|\s?[\[(]at[\])]\s?)"
_EMAIL = regex.compile(rf"(?<![\w.%+'-])[\w.%+'-]+{_AT}[\w-]+(?:[.．][\w-]+)+")
_LONG_NUMBER = regex.compile(r"\+?\(?\d(?:(?:\s++|<br ?/?>|[\p{Pd}()./．（）−·]){0,3}\d){5,}")
_INVISIBLE = regex.compile(r"(?<=[!-~])\p{Cf}+")  # emoji and some scripts need theirs


def masked(text: str) -> str:
    """Without e-mail addresses, or numbers of six digits or more however they are spaced or escaped."""
    text = _INVISIBLE.sub("", html.unescape(text))
    return _LONG_NUMBER.sub("[number]", _EMAIL.sub("[e-mail]", text))


def masked_names(names: list[str]) -> list[str]:
    """Those that become alike are numbered."""
    hidden = [*map(masked, names)]
    return [
        f"{name} ({hidden[: at + 1].count(name)})" if hidden.count(name) > 1 else name for at, name in enumerate(hidden)
    ]
