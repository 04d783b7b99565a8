"""Other processes on this machine, for the work that holds the GIL: tokenising, hashing and writing rows.

They only ever save time. Whatever goes wrong in one, the caller does the task itself, and meets any error there.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import IO, Any, cast

from textshoal.runtime.progress import holding_messages, note
from textshoal.runtime.threads import thread_count
from textshoal.runtime.tuning import defer_numpy_tools, tune_process
from textshoal.runtime.workers import Result

MOST_PROCESSES = 3  # each takes some 400 MB
LOOK_AGAIN_SECONDS = 0.02
_ENDED = (OSError, EOFError, ValueError, pickle.UnpicklingError)


class Processes:
    """These processes start in the background, and import `module`. Nothing waits for them."""

    def __init__(self, count: int, module: str) -> None:
        self._all: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        command = [sys.executable, "-P", "-m", __name__, module]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        with suppress(OSError):
            for _ in range(min(count, MOST_PROCESSES)):
                process = subprocess.Popen(
                    command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
                self._all.append(process)
                # Calling `int` is a task that does nothing. The process counts as idle once it has answered that.
                Thread(target=self._ask, args=(process, int), daemon=True).start()

    def __len__(self) -> int:
        return len(self._all)

    def run(self, there: Callable[[], Result], here: Callable[[], Result]) -> Result:
        """Call `there` in another process if one is idle, and otherwise call `here` on this thread."""
        try:
            process = self._idle.get_nowait()
        except Empty:
            return here()
        return self._run_in(process, there, here)

    def run_when_idle(self, there: Callable[[], Result], stopped: Event) -> Result | None:
        """Wait for an idle process, and call `there` in it. Return None if that fails, or if `stopped` comes first."""
        while not stopped.is_set():
            with suppress(Empty):
                return self._run_in(self._idle.get(timeout=LOOK_AGAIN_SECONDS), there, lambda: None)
        return None

    def _run_in(
        self, process: "subprocess.Popen[bytes]", there: Callable[[], Result], otherwise: Callable[[], Result]
    ) -> Result:
        answer = self._ask(process, there)
        if answer is None:
            return otherwise()
        result, messages = answer
        for message, is_warning in messages:
            note(message, is_warning)
        return cast(Result, result)

    def close(self) -> None:
        for process in self._all:
            with suppress(OSError), process:
                process.kill()

    def _ask(self, process: "subprocess.Popen[bytes]", work: Callable[[], Any]) -> Any:
        """Send work to a process, and return its result and messages, or None if it has ended.

        A process that answers is idle again.
        """
        with suppress(*_ENDED):
            _send(work, cast(IO[bytes], process.stdin))
            answer = pickle.load(cast(IO[bytes], process.stdout))
            self._idle.put(process)
            return answer
        return None


_running: ContextVar[Processes | None] = ContextVar("processes", default=None)


@contextmanager
def spare_processes(n_jobs: int | None, module: str) -> Iterator[Processes]:
    """Start a process for each spare core. Inside another such block, lend the processes of that one."""
    if (running := _running.get()) is not None:
        yield running
        return
    with closing(Processes(thread_count(n_jobs) - 1, module)) as processes:
        token = _running.set(processes)
        try:
            yield processes
        finally:
            _running.reset(token)


def _send(value: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _serve(module: str) -> None:
    """Answer tasks from standard input, until one fails or the caller closes the pipe."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no answer
    tune_process()
    defer_numpy_tools()
    import_module(module)
    while True:
        _answer_next_task(answers)


def _answer_next_task(answers: IO[bytes]) -> None:
    """Read one task and send its answer. Neither stays in memory while the process waits for the next."""
    with holding_messages() as messages:
        work = pickle.load(sys.stdin.buffer)
        result = work()
        _send((result, messages), answers)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
