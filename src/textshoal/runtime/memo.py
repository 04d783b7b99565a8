"""Remembering slow results for as long as what they depend on stays the same."""

from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    """A memo holds the last value of each name, with the key that it was worked out for. A copy of it is empty."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[object, Any]] = {}

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        return Memo, ()

    def get(self, name: str, key: object, work: Callable[[], Value]) -> Value:
        """Return the value of this name for this key, and do the `work` only if the memo lacks it."""
        entry = self._entries.get(name)
        if entry is None or entry[0] != key:
            entry = (key, work())
            self._entries[name] = entry
        return entry[1]

    def put(self, name: str, key: object, value: object) -> None:
        self._entries[name] = (key, value)
