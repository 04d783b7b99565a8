"""How a fit says what it is doing: through the `textshoal` logger, which the command shows."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from textshoal.errors import TextshoalWarning

log = logging.getLogger("textshoal")
# On another machine nobody reads them, so notes and warnings are held back and travel with the result.
held_messages: ContextVar[list[tuple[str, bool]] | None] = ContextVar("held_messages", default=None)


def note(message: str, is_warning: bool = False) -> None:
    if (held := held_messages.get()) is not None:
        held.append((message, is_warning))
    elif is_warning:
        warnings.warn(message, TextshoalWarning, stacklevel=3)
    else:
        log.info("%s", message)


@contextmanager
def holding_messages() -> Iterator[list[tuple[str, bool]]]:
    """This thread's notes go to the list instead, each with whether it is a warning."""
    token = held_messages.set(messages := list[tuple[str, bool]]())
    try:
        yield messages
    finally:
        held_messages.reset(token)


def warn(message: str) -> None:
    note(message, is_warning=True)


@dataclass(frozen=True)
class Sweep:
    """One pass over the texts: how many clusters are alive after it, and how many texts it moved."""

    clusters: int
    moved: int


def report_sweep(stage: str, number: int, sweep: Sweep) -> None:
    log.debug("%s, sweep %d: %d texts moved, %d clusters remain", stage, number, sweep.moved, sweep.clusters)
