"""Workers on one machine that keep their results on disk, so that memory need hold only a few parts at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import count, repeat
from pathlib import Path
from threading import Event
from typing import Any, Self

from textshoal.runtime.ahead import Ahead, Step
from textshoal.runtime.processes import Processes
from textshoal.runtime.shelf import Shelf, Stored
from textshoal.runtime.threads import stream_map
from textshoal.runtime.workers import Handle, Result, Workers

_Task = tuple[Sequence[Handle], Path | None]  # a part of each column, and where the result goes
_shelf_of_this_helper: list[Shelf] = []  # only another process has one


class DiskWorkers(Workers):
    """These workers keep results in `folder`, which must be private to this process because its files get unpickled."""

    def __init__(self, folder: Path, n_jobs: int | None, processes: Processes | None = None) -> None:
        super().__init__(n_jobs)
        self._processes = processes
        self._paths = map(folder.joinpath, map(str, count()))  # unlike a generator, safe to share between threads
        self._shelf = Shelf()
        self._ahead: Ahead | None = None

    def hold(self, parts: Iterable[Any], likely_steps: Sequence[Step] = ()) -> list[Handle]:
        """Put some parts on disk as they come, and return their handles.

        Meanwhile any other processes take the parts through the `likely_steps`, in case `keep` is asked for those.
        """
        stored = (self._shelf.store(part, next(self._paths)) for part in parts)
        if not self._processes:
            return list(stored)
        self._ahead = Ahead(likely_steps, self._run_ahead, len(self._processes))
        handles = []
        try:
            for handle in stored:
                handles.append(handle)
                self._ahead.add(handle)
        finally:
            self._ahead.stop()
        return handles

    def keep(self, function: Callable[..., Any], *columns: Sequence[Handle], **shared: Any) -> list[Handle]:
        return list(self._map(function, columns, shared, self._paths))

    def fetch(self, function: Callable[..., Result], *columns: Sequence[Handle], **shared: Any) -> Iterator[Result]:
        return self._map(function, columns, shared, repeat(None))

    def gather(self, function: Callable[..., Any], column: Sequence[Handle], **shared: Any) -> Handle:
        return function([self._shelf.load(value) for value in column], **shared)

    def in_this_process(self) -> Self:
        workers = copy(self)
        workers._processes = None
        return workers

    def call_aside(self, work: Callable[[], Result]) -> Result:
        if not self._processes:
            return work()
        return self._processes.run(partial(_run_there, self._for_others(work), ((), None)), work)

    def _map(
        self,
        function: Callable[..., Any],
        columns: Sequence[Sequence[Handle]],
        shared: dict[str, Any],
        targets: Iterator[Path | None],
    ) -> Iterator[Any]:
        """Call the function on each part. Store each result at the next target, or return it if that is None."""
        tasks = [(values, next(targets)) for values in zip(*columns, strict=True)]
        work = partial(function, **shared)
        here, processes = partial(_run, self._shelf, work), self._processes
        there = None
        if processes and len(tasks) > 1:
            there = partial(_run_there, self._for_others(work))

        def run(task: _Task) -> Any:
            values, target = task
            if target and self._ahead and (result := self._ahead.result_of(work, values)):
                return result
            if processes and there:
                return processes.run(partial(there, task), partial(here, task))
            return here(task)

        return stream_map(run, tasks, self.n_jobs if len(tasks) > 1 else 1)

    def _run_ahead(self, step: Step, part: Stored, stopped: Event) -> Stored | None:
        assert self._processes is not None
        task = (part,), next(self._paths)
        return self._processes.run_when_idle(partial(_run_there, self._for_others(step), task), stopped)

    def _for_others(self, work: Callable[..., Any]) -> Stored:
        return self._shelf.store_work(work, self._paths)


def _run(shelf: Shelf, work: Callable[..., Any], task: _Task) -> Any:
    values, target = task
    result = work(*map(shelf.load, values))
    return result if target is None else shelf.store(result, target)


def _run_there(work: Stored, task: _Task) -> Any:
    """Run a task in another process, which reads the work from disk."""
    if not _shelf_of_this_helper:
        _shelf_of_this_helper.append(Shelf())
    (shelf,) = _shelf_of_this_helper
    return _run(shelf, shelf.load_work(work), task)
