"""Stopping work from another thread. The work looks for the signal between its tasks and its sweeps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_signal: ContextVar[Event | None] = ContextVar("signal", default=None)


class Cancelled(BaseException):
    """The work was told to stop. As with Ctrl-C, no handler of ordinary errors catches this."""


@contextmanager
def cancelled_by(signal: Event) -> Iterator[None]:
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)


def stop_if_cancelled() -> None:
    signal = _signal.get()
    if signal and signal.is_set():
        raise Cancelled


def cancellable(task: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let a task that may run on another thread stop when this thread's work is cancelled."""
    signal = _signal.get()
    if signal is None:
        return task

    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with cancelled_by(signal):
            stop_if_cancelled()
            return task(*arguments, **options)

    return run
