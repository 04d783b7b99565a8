"""Taking a part's first steps in another process, while this one is still reading the later parts."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any

from textshoal.runtime.shelf import Stored

Step = partial[Any]  # a function of one part, with its keyword arguments


class Ahead:
    """These are guesses at the steps that each part will go through. A wrong guess wastes only a process's idle time.

    `run` takes a step in another process. It returns None if that fails, or if the event is set before one is idle.
    """

    def __init__(
        self, steps: Sequence[Step], run: Callable[[Step, Stored, Event], Stored | None], n_processes: int
    ) -> None:
        self._steps = steps
        self._run = run
        self._threads = ThreadPoolExecutor(n_processes)
        self._stopped = Event()
        self._started: dict[Stored, tuple[Step, Future[Stored | None]]] = {}  # by the value that the step is given

    def add(self, part: Stored) -> None:
        self._threads.submit(self._take_steps, part)

    def stop(self) -> None:
        """Start no more steps. Those under way are finished."""
        self._stopped.set()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def result_of(self, step: Step, values: Sequence[Any]) -> Stored | None:
        """Return the result of this step on these values if it was started, after waiting for it."""
        value, *others = values
        if others or not isinstance(value, Stored) or value not in self._started:
            return None
        guess, result = self._started[value]
        if guess.func is step.func and guess.keywords == step.keywords:
            return result.result()
        return None

    def _take_steps(self, part: Stored) -> None:
        value: Stored | None = part
        for step in self._steps:
            if value is None or self._stopped.is_set():
                return
            value = self._take_step(step, value)

    def _take_step(self, step: Step, value: Stored) -> Stored | None:
        result = Future[Stored | None]()
        self._started[value] = step, result
        try:
            result.set_result(self._run(step, value, self._stopped))
        except BaseException:
            result.set_result(None)  # whoever waits for it then takes the step itself
            raise
        return result.result()
