"""Values in files, of which a process also keeps the latest in memory while they fit."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import IO, Any

from textshoal.errors import TextshoalError

MOST_HELD_BYTES = 128 << 20  # as pickles; in memory they take about twice that
MOST_SHARED = 4


class Shared:
    """A value of this class is large and never changes, so it travels to a process once, and keeps its tables there."""


@dataclass(frozen=True)
class Stored:
    """This handle stands for a value that is pickled in a file."""

    path: Path
    n_bytes: int


class Shelf:
    def __init__(self) -> None:
        self._lock = Lock()
        self._held: dict[Stored, Any] = {}  # the least lately used comes first
        self._shared: dict[Stored, Shared] = {}  # the same

    def store(self, value: Any, path: Path) -> Stored:
        with _writing(path) as file:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
            stored = Stored(path, file.tell())
        return self._hold(stored, value)

    def load(self, value: Any) -> Any:
        """Return what a handle stands for. Any other value stands for itself."""
        if not isinstance(value, Stored):
            return value
        found = self._held.get(value, self)
        if found is self:
            with value.path.open("rb") as file:
                found = pickle.load(file)
        self._hold(value, found)
        return found

    def store_work(self, work: Any, paths: Iterator[Path]) -> Stored:
        """Store a function with its arguments. Each `Shared` among those has a file of its own, written once."""

        def handle_of(value: Any) -> Stored | None:
            if not isinstance(value, Shared) or value is work:
                return None
            stored = next((stored for stored, shared in [*self._shared.items()] if shared is value), None)
            return self._hold_shared(stored or self.store_work(value, paths), value)

        path = next(paths)
        with _writing(path) as file:
            _Pickler(file, handle_of).dump(work)
            return Stored(path, file.tell())

    def load_work(self, stored: Stored) -> Any:
        def shared_of(own: Stored) -> Shared:
            shared = self._shared[own] if own in self._shared else self.load_work(own)
            self._hold_shared(own, shared)
            return shared

        with stored.path.open("rb") as file:
            return _Unpickler(file, shared_of).load()

    def _hold(self, stored: Stored, value: Any) -> Stored:
        with self._lock:
            self._held.pop(stored, None)
            self._held[stored] = value
            while sum(one.n_bytes for one in self._held) > MOST_HELD_BYTES:
                del self._held[next(iter(self._held))]
        return stored

    def _hold_shared(self, stored: Stored, shared: Shared) -> Stored:
        with self._lock:
            self._shared.pop(stored, None)
            self._shared[stored] = shared
            if len(self._shared) > MOST_SHARED:
                del self._shared[next(iter(self._shared))]
        return stored


class _Pickler(pickle.Pickler):
    def __init__(self, file: IO[bytes], handle_of: Callable[[Any], Stored | None]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._handle_of = handle_of

    def reducer_override(self, value: Any) -> Any:
        """Write a shared value as its handle. Unlike `persistent_id`, this is not called for each string."""
        stored = self._handle_of(value)
        return NotImplemented if stored is None else (_shared_at, (stored,))


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], shared_of: Callable[[Stored], Shared]) -> None:
        super().__init__(file)
        self._shared_of = shared_of

    def find_class(self, module: str, name: str) -> Any:
        return (
            self._shared_of if (module, name) == (__name__, _shared_at.__name__) else super().find_class(module, name)
        )


def _shared_at(stored: Stored) -> Shared:
    raise NotImplementedError("only a shelf can load this")


@contextmanager
def _writing(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("wb") as file:
            yield file
    except OSError as error:
        raise TextshoalError(
            f"Working files cannot be written in {path.parent} ({error.strerror}); free some space, or set TMPDIR."
        ) from error
