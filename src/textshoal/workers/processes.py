"""Other processes on this machine, for the work that holds the GIL: tokenising, hashing and writing rows."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from threading import Semaphore, Thread
from typing import Any

from textshoal.common.progress import holding_messages, note
from textshoal.errors import TextshoalError
from textshoal.workers.threads import Result

MOST_PROCESSES = 3  # each takes some 400 MB


class Processes:
    """They start in the background, and import `module`. Nothing waits for them."""

    def __init__(self, count: int, module: str) -> None:
        count = min(count, MOST_PROCESSES)
        self._idle = Semaphore(0)
        context = multiprocessing.get_context("spawn")  # forking is unsafe beside threads
        self._pool = ProcessPoolExecutor(count, context, _prepare, (module, gc.get_threshold()))
        for _ in range(count):
            self._pool.submit(int).add_done_callback(self._on_start)

    def run(self, there: Callable[[], Result], here: Callable[[], Result]) -> Result:
        """`there` if a process is idle, and otherwise `here` on this thread."""
        if not self._idle.acquire(blocking=False):
            return here()
        try:
            result, messages = self._pool.submit(_with_messages, there).result()
        except BrokenProcessPool as error:
            raise TextshoalError(
                "A worker process was killed, most likely for lack of memory; try --jobs 1."
            ) from error
        finally:
            self._idle.release()
        for message in messages:
            note(*message)
        return result

    def close(self) -> None:
        self._pool.shutdown(wait=False)

    def _on_start(self, start: Future[int]) -> None:
        if not start.exception():  # without the process, threads do its work
            self._idle.release()


def _prepare(module: str, thresholds: tuple[int, int, int]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(*thresholds)
    import_module(module)
    gc.freeze()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _with_messages(work: Callable[[], Any]) -> tuple[Any, list[tuple[str, bool]]]:
    with holding_messages() as messages:
        return work(), messages
