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
    """`keep` and `fetch` call `function(a[i], b[i], ..., **shared)` for each part i of the columns a, b, ..."""

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def keep(self, function: Callable[..., Any], *columns: Sequence[Handle], **shared: Any) -> list[Handle]:
        """The results stay with the workers."""
        return list(self.fetch(function, *columns, **shared))

    def fetch(self, function: Callable[..., Result], *columns: Sequence[Handle], **shared: Any) -> Iterator[Result]:
        """The results come back, in order."""
        n_jobs = self.n_jobs if len(columns[0]) > 1 else 1
        return stream_map(lambda values: function(*values, **shared), zip(*columns, strict=True), n_jobs)

    def gather(self, function: Callable[..., Any], column: Sequence[Handle], **shared: Any) -> Handle:
        """One call of `function` on the list of all the parts' values. The result stays with the workers."""
        return function(list(column), **shared)

    def check_can_write(self, folder: Path) -> None:
        """Threads can write wherever the caller can."""

    def aside(self) -> Self:
        """The same workers, one part at a time, for work that goes on while the caller is busy."""
        workers = copy(self)
        workers.n_jobs = 1
        return workers

    def call_aside(self, work: Callable[[], Result]) -> Result:
        """For work that holds the GIL while another thread is busy."""
        return work()

    def call(self, function: Callable[..., Result], *values: Handle, **shared: Any) -> Result:
        return next(self.fetch(function, *([value] for value in values), **shared))
