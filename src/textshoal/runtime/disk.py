"""Workers on one machine that keep their results on disk, so that memory holds only a few parts at a time."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import count, repeat
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.runtime.processes import Processes
from textshoal.runtime.threads import stream_map
from textshoal.runtime.workers import Handle, Result, Workers


@dataclass(frozen=True)
class _Stored:
    """This handle stands for a value that is pickled in a file."""

    path: Path


_Task = tuple[Sequence[Handle], Path | None]  # a part of each column, and where the result goes


class DiskWorkers(Workers):
    """These workers keep results in `folder`, which must be private to this process because its files get unpickled."""

    def __init__(self, folder: Path, n_jobs: int | None, processes: Processes | None = None) -> None:
        super().__init__(n_jobs)
        self._processes = processes
        self._paths = map(folder.joinpath, map(str, count()))  # unlike a generator, safe to share between threads

    def hold(self, value: Any) -> Handle:
        """Put a value on disk, and return its handle."""
        return _store(value, next(self._paths))

    def keep(self, function: Callable[..., Any], *columns: Sequence[Handle], **shared: Any) -> list[Handle]:
        return list(self._map(function, columns, shared, self._paths))

    def fetch(self, function: Callable[..., Result], *columns: Sequence[Handle], **shared: Any) -> Iterator[Result]:
        return self._map(function, columns, shared, repeat(None))

    def gather(self, function: Callable[..., Any], column: Sequence[Handle], **shared: Any) -> Handle:
        return function([_load(value) for value in column], **shared)

    def call_aside(self, work: Callable[[], Result]) -> Result:
        return self._processes.run(work, work) if self._processes else work()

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
        processes = self._processes
        if len(tasks) == 1 or not processes:
            n_jobs = self.n_jobs if len(tasks) > 1 else 1
            return stream_map(partial(_run, work), tasks, n_jobs)
        stored = self.hold(work)

        def run(task: _Task) -> Any:
            return processes.run(there=partial(_run_stored, stored, task), here=partial(_run, work, task))

        return stream_map(run, tasks, self.n_jobs)


def _run(work: Callable[..., Any], task: _Task) -> Any:
    values, target = task
    result = work(*map(_load, values))
    return result if target is None else _store(result, target)


def _run_stored(work: _Stored, task: _Task) -> Any:
    """Run a task in another process, which reads the work from disk."""
    return _run(_load_once(work), task)


def _store(value: Any, path: Path) -> _Stored:
    try:
        with path.open("wb") as file:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
    except OSError as error:
        raise TextshoalError(
            f"Working files cannot be written in {path.parent} ({error.strerror}); free some space, or set TMPDIR."
        ) from error
    return _Stored(path)


def _load(value: Handle) -> Any:
    if not isinstance(value, _Stored):
        return value
    with value.path.open("rb") as file:
        return pickle.load(file)


_load_once = lru_cache(maxsize=2)(_load)  # so that a model travels to each process, and builds its tables, once
