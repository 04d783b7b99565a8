"""How a fit says what it is doing: through the `textshoal` logger, which the command shows."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from textshoal.errors import TextshoalWarning
from textshoal.runtime.cancelling import stop_if_cancelled

log = logging.getLogger("textshoal")
# On another machine nobody reads them, so notes and warnings are held back and travel with the result.
held_messages: ContextVar[list[tuple[str, bool]] | None] = ContextVar("held_messages", default=None)


def note(message: str, is_warning: bool = False) -> None:
    """Log a message or give a warning, unless this thread's messages are being held."""
    held = held_messages.get()
    if held is not None:
        held.append((message, is_warning))
    elif is_warning:
        warnings.warn(message, TextshoalWarning, stacklevel=3)
    else:
        log.info("%s", message)


@contextmanager
def holding_messages() -> Iterator[list[tuple[str, bool]]]:
    """Collect this thread's notes in a list instead of showing them, each with whether it is a warning."""
    messages: list[tuple[str, bool]] = []
    token = held_messages.set(messages)
    try:
        yield messages
    finally:
        held_messages.reset(token)


def warn(message: str) -> None:
    note(message, is_warning=True)


@dataclass(frozen=True)
class Sweep:
    """A sweep is one pass over the texts: how many clusters are alive after it, and how many texts it moved."""

    clusters: int
    moved: int


def report_sweep(stage: str, number: int, sweep: Sweep) -> None:
    stop_if_cancelled()
    log.debug("%s, sweep %d: %d texts moved, %d clusters remain", stage, number, sweep.moved, sweep.clusters)
