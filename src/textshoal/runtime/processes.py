"""Other processes on this machine, for the work that holds the GIL: tokenising, hashing and writing rows.

They only ever save time. Whatever goes wrong in one, the caller does the task itself, and meets any error there.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any, cast

from textshoal.runtime.progress import holding_messages, note
from textshoal.runtime.workers import Result

MOST_PROCESSES = 3  # each takes some 400 MB
_ENDED = (OSError, EOFError, ValueError, pickle.UnpicklingError)


class Processes:
    """They start in the background, and import `module`. Nothing waits for them."""

    def __init__(self, count: int, module: str) -> None:
        self._all, self._idle = list[subprocess.Popen[bytes]](), SimpleQueue[subprocess.Popen[bytes]]()
        command = [sys.executable, "-P", "-m", __name__, module, str(gc.get_threshold()[0])]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with suppress(OSError):
            for _ in range(min(count, MOST_PROCESSES)):
                self._all.append(
                    subprocess.Popen(command, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, **pipes)
                )
                Thread(target=self._ask, args=(self._all[-1], int), daemon=True).start()

    def run(self, there: Callable[[], Result], here: Callable[[], Result]) -> Result:
        """`there` if a process is idle, and otherwise `here` on this thread."""
        try:
            answer = self._ask(self._idle.get_nowait(), there)
        except Empty:
            answer = None
        if answer is None:
            return here()
        for message in answer[1]:
            note(*message)
        return cast(Result, answer[0])

    def close(self) -> None:
        for process in self._all:
            with suppress(OSError), process:
                process.kill()

    def _ask(self, process: "subprocess.Popen[bytes]", work: Callable[[], Any]) -> Any:
        """A process that answers is idle again."""
        with suppress(*_ENDED):
            _send(work, cast(IO[bytes], process.stdin))
            answer = pickle.load(cast(IO[bytes], process.stdout))
            self._idle.put(process)
            return answer
        return None


def _send(value: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _serve(module: str, collect_after: str) -> None:
    """Until a task fails, or the caller closes the pipe."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no answer
    gc.set_threshold(int(collect_after))
    import_module(module)
    while True:
        with holding_messages() as messages:
            _send((pickle.load(sys.stdin.buffer)(), messages), answers)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
