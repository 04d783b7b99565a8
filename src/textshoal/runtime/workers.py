"""Where the parts of a corpus are worked on. These workers are threads, and keep their results in memory."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

from textshoal.runtime.threads import stream_map

Result = TypeVar("Result")
Handle: TypeAlias = Any  # stands for a value that the workers hold; a plain value stands for itself

PART_ROWS = 50_000


class Workers:
    """Workers apply a function to each part of a corpus.

    `keep` and `fetch` call `function(a[i], b[i], ..., **shared)` for each part i of the columns a, b, ...
    """

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def keep(self, function: Callable[..., Any], *columns: Sequence[Handle], **shared: Any) -> list[Handle]:
        """Call the function on each part, and leave the results with the workers."""
        return list(self.fetch(function, *columns, **shared))

    def fetch(self, function: Callable[..., Result], *columns: Sequence[Handle], **shared: Any) -> Iterator[Result]:
        """Call the function on each part, and bring the results back in order."""
        n_jobs = self.n_jobs if len(columns[0]) > 1 else 1
        return stream_map(lambda values: function(*values, **shared), zip(*columns, strict=True), n_jobs)

    def gather(self, function: Callable[..., Any], column: Sequence[Handle], **shared: Any) -> Handle:
        """Call the function once, on the list of all the parts' values, and leave the result with the workers."""
        return function(list(column), **shared)

    def check_can_write(self, folder: Path) -> None:
        """Raise an error if some worker cannot write in the folder. Threads can write wherever the caller can."""

    def aside(self) -> Self:
        """Return the same workers, taking one part at a time, for work that goes on while the caller is busy."""
        workers = copy(self)
        workers.n_jobs = 1
        return workers

    def in_this_process(self) -> Self:
        """Return the same workers without any other process, for kernels whose large tables threads can share."""
        return self

    def call_aside(self, work: Callable[[], Result]) -> Result:
        """Do work that holds the GIL while another thread is busy, in another process if the workers have one."""
        return work()

    def call(self, function: Callable[..., Result], *values: Handle, **shared: Any) -> Result:
        """Call the function once, on values that the workers hold, and bring the result back."""
        columns = [[value] for value in values]
        return next(self.fetch(function, *columns, **shared))
