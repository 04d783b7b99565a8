"""Threads for work that releases the GIL. Results come in the order of the tasks, whatever the thread count."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from textshoal.errors import TextshoalError
from textshoal.runtime.cancelling import cancellable

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_count(n_jobs: int | None) -> int:
    """Turn `n_jobs` into a number of threads. None and -1 mean every usable core, -2 all but one, and so on."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise TextshoalError(f"`n_jobs` must be a whole number from 1, or -1 for all cores, not {n_jobs!r}.")
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if n_jobs is None:
        return cores
    return max(cores + 1 + n_jobs, 1)


def stream_map(function: Callable[[Task], Result], tasks: Iterable[Task], n_jobs: int | None) -> Iterator[Result]:
    """Map a function over tasks on threads, lazily, holding only a few tasks at a time."""
    function, n_threads = cancellable(function), thread_count(n_jobs)
    if n_threads == 1:
        yield from map(function, tasks)
        return
    with ThreadPoolExecutor(n_threads) as pool:
        running: deque[Future[Result]] = deque()
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) > n_threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def thread_map(function: Callable[[Task], Result], tasks: Iterable[Task], n_jobs: int | None) -> list[Result]:
    """Map a function over tasks on threads, and return all the results."""
    function, tasks = cancellable(function), list(tasks)
    n_threads = min(thread_count(n_jobs), len(tasks))
    if n_threads <= 1:
        return [function(task) for task in tasks]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, tasks))


@contextmanager
def in_background(work: Callable[[], Result], n_jobs: int | None) -> Iterator[Callable[[], Result]]:
    """Start the work, and yield a function that waits for its result. With one thread, that function does the work."""
    if thread_count(n_jobs) == 1:
        yield work
        return
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(cancellable(work)).result


def blocks(n_rows: int, size: int) -> list[slice]:
    """Divide rows into consecutive ranges. Their size never follows the thread count, so neither do sums over them."""
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def serial_blas() -> AbstractContextManager[Any]:
    """Keep BLAS and OpenMP on one thread, because their rounding can depend on how they divide the work."""
    return _controller().limit(limits=1)
