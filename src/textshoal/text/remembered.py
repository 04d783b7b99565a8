"""Remembering what was worked out for each form of a word, since most forms come again in every part."""

from collections.abc import Callable
from itertools import compress
from typing import Generic, TypeVar

Value = TypeVar("Value")

MOST_REMEMBERED = 300_000


class ByForm(Generic[Value]):
    """This applies a function to a list of forms, but only to those that it has not met. No value may be None."""

    def __init__(self, function: Callable[[list[str]], list[Value]]) -> None:
        self._function = function
        self._known: dict[str, Value] = {}

    def take_over(self, other: "ByForm[Value]") -> None:
        """Remember all that another does, whose function gives the same values for those forms."""
        self._known = dict(other._known)

    def __call__(self, forms: list[str]) -> list[Value]:
        if len(self._known) > MOST_REMEMBERED:
            self._known = {}  # replaced, not cleared, because another thread may be reading it
        known = self._known
        found = list(map(known.get, forms))
        places = list(compress(range(len(forms)), [value is None for value in found]))
        new = [forms[place] for place in places]
        fresh = self._function(new)
        known.update(zip(new, fresh, strict=True))
        for place, value in zip(places, fresh, strict=True):
            found[place] = value
        return found  # type: ignore[return-value]
