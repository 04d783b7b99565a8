"""Workers on a Dask cluster. Every value is the result of a task, so whatever a lost worker held is made again."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError, missing_extra
from textshoal.runtime.progress import holding_messages, note
from textshoal.runtime.workers import Handle, Result, Workers
from textshoal.version import VERSION

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 30


@dataclass(frozen=True)
class _Held:
    """This holds a task's result, with the notes and warnings of all the tasks that led to it."""

    value: Any
    messages: list[tuple[str, bool]]


class DaskWorkers(Workers):
    """These workers are those of a Dask client. All must have this version of textshoal."""

    def __init__(self, client: Any) -> None:
        super().__init__()
        self.client = client
        self._said: set[tuple[str, bool]] = set()
        # A lambda travels by value, so a worker can run it whatever it has installed.
        versions = client.run(lambda: __import__("textshoal").__version__, on_error="return")
        for worker, version in versions.items():
            if version != VERSION:
                theirs = f"textshoal {version}" if isinstance(version, str) else "no textshoal that works"
                raise TextshoalError(f"The worker {worker} has {theirs}; install this one, {VERSION}, on every worker.")

    def check_can_write(self, folder: Path) -> None:
        for worker, can_write in self.client.run(os.access, str(folder), os.W_OK).items():
            if not can_write:
                raise TextshoalError(
                    f"The worker {worker} cannot see or write the output folder {folder.parent}; choose one that every "
                    "machine has under the same path."
                )

    def keep(self, function: Callable[..., Any], *columns: Sequence[Handle], **shared: Any) -> list[Handle]:
        # One task holds the shared arguments, so that a model travels to each worker once.
        # Dask advises scattering instead, but scattered data dies with its worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            bound = self.client.submit(_Bound(function, shared).unwrap, pure=False)
        name = function.__name__
        return list(self.client.map(_call, [bound] * len(columns[0]), *columns, pure=False, key=name))

    def fetch(self, function: Callable[..., Result], *columns: Sequence[Handle], **shared: Any) -> Iterator[Result]:
        from distributed import KilledWorker

        # Each future is popped as it is read, so that the cluster can let go of its result.
        futures = self.keep(function, *columns, **shared)[::-1]
        while futures:
            try:
                held = futures.pop().result()
            except KilledWorker as error:
                raise TextshoalError(
                    "One part of the input has killed every worker that tried it, most likely for lack of memory; "
                    "split the largest files, or give the workers more memory."
                ) from error
            for message, is_warning in held.messages:
                if (message, is_warning) not in self._said:
                    self._said.add((message, is_warning))
                    note(message, is_warning)
            yield held.value

    def gather(self, function: Callable[..., Any], column: Sequence[Handle], **shared: Any) -> Handle:
        return self.keep(function, [list(column)], **shared)[0]


class _Bound:
    """This wrapper hides arguments from Dask, which would otherwise take lists and dataclasses apart."""

    def __init__(self, function: Callable[..., Any], shared: dict[str, Any]) -> None:
        self._function = partial(function, **shared)

    def unwrap(self) -> Callable[..., Any]:
        return self._function


def _call(function: Callable[..., Any], *values: Any) -> _Held:
    """Run one task on a worker, and pass on the messages of the tasks that it builds on with its own."""
    with holding_messages() as messages:
        arguments = [_opened(value, messages) for value in values]
        result = function(*arguments)
        return _Held(result, list(dict.fromkeys(messages)))


def _opened(value: Any, messages: list[tuple[str, bool]]) -> Any:
    """Take a result, or a gathered list of results, out of its wrapping, and add its messages to `messages`."""
    if isinstance(value, _Held):
        messages.extend(value.messages)
        return value.value
    if type(value) is list and value and isinstance(value[0], _Held):
        return [_opened(one, messages) for one in value]
    return value


def connect(address: str) -> Any:
    """Return a client of the scheduler at `address`, once it has a worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise missing_extra("--scheduler", "dask") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TextshoalError(
            f"No Dask scheduler answers at {address}; check the address (tcp://HOST:8786) and that it is running."
        ) from error
    try:
        client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise TextshoalError(
            f"The scheduler at {address} has no workers; start one with: dask worker {address}"
        ) from error
    return client


def is_dask_collection(texts: Any) -> bool:
    return hasattr(texts, "__dask_graph__") and hasattr(texts, "to_delayed")


def partitions_of(collection: Any) -> tuple[Workers, list[Handle]]:
    """Return the current client's workers and the collection's partitions on them. Without a client, use threads."""
    import dask
    import distributed

    partitions = list(collection.to_delayed())
    try:
        client = distributed.get_client()
    except ValueError:
        return Workers(), list(dask.compute(*partitions, scheduler="threads"))
    return DaskWorkers(client), list(client.compute(partitions))
