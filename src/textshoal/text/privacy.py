"""Hiding what could identify someone in texts that are passed on."""

import html
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Privacy:
    """Privacy says how much of people's texts may be stored or shown."""

    keep_texts: bool = True
    mask: bool = False

    def shown(self, text: str) -> str | None:
        """Return the text as it may be passed on, or None if it may not."""
        if not self.keep_texts:
            return None
        return masked(text) if self.mask else text
