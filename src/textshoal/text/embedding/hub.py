"""Fetching a model's files from the Hugging Face hub. A copy on this machine is tried first."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.runtime.cancelling import stop_if_cancelled
from textshoal.runtime.progress import log

PUBLISHER = "sentence-transformers"  # that library takes a name with no publisher for one of its own
STALL_SECONDS = 60
LOOK_SECONDS = 0.5


def fetch(
    model: str, revision: str | None, patterns: Sequence[str], is_whole: Callable[[Path], bool]
) -> tuple[str, Path]:
    """Return a model's full name, and the folder of its files that match the patterns."""
    from huggingface_hub import snapshot_download

    names = [model] if "/" in model else [f"{PUBLISHER}/{model}", model]
    for name in names:
        with suppress(Exception):  # the hub client's errors share no base class
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=[*patterns], local_files_only=True))
            if is_whole(folder):
                return name, folder
    failure = None
    for name in names:
        download = _Download(name, revision, patterns)
        failure = download.wait()
        if failure is None:
            return name, download.result.result()
    raise TextshoalError(
        f"The embedding model {model!r} is not a folder and could not be fetched from huggingface.co; check the name "
        "and the connection, or give `embed_model` a folder that holds the model."
    ) from failure


class _Download:
    """A download runs on a thread of its own, so that it can be watched, given up or cancelled."""

    def __init__(self, model: str, revision: str | None, patterns: Sequence[str]) -> None:
        self.result: Future[Path] = Future()
        self._model = model
        self._bars: list[Any] = []
        self._is_abandoned = False
        threading.Thread(target=self._run, args=(revision, patterns), daemon=True).start()

    def wait(self) -> BaseException | None:
        """Show the progress until the download ends, and return its error if it has one."""
        n_bytes, last_change = 0, time.monotonic()
        try:
            while not wait([self.result], LOOK_SECONDS).done:
                stop_if_cancelled()
                done, total = self._progress()
                if done != n_bytes:
                    n_bytes, last_change = done, time.monotonic()
                log.debug("Downloading %s: %s", self._model, _bar(done, total))
                if time.monotonic() - last_change > STALL_SECONDS:
                    raise TextshoalError(
                        f"Nothing has come from huggingface.co for {STALL_SECONDS} seconds, so {self._model!r} was not "
                        "fetched; check the connection and any proxy, or give `embed_model` a folder that holds it."
                    )
        finally:
            self._is_abandoned = True
        return self.result.exception()

    def _progress(self) -> tuple[int, int]:
        sizes = [(int(bar.n), int(bar.total or 0)) for bar in self._bars if getattr(bar, "unit", "") == "B"]
        return max(sizes, default=(0, 0))

    def _run(self, revision: str | None, patterns: Sequence[str]) -> None:
        from huggingface_hub import snapshot_download
        from tqdm import tqdm

        download = self

        class Silent(tqdm):
            def __init__(self, *arguments: Any, name: str = "", **options: Any) -> None:
                super().__init__(*arguments, **options | {"disable": False})
                download._bars.append(self)

            def display(self, *_: Any, **__: Any) -> bool:
                return False

            def close(self) -> None:
                self.disable = True

            def update(self, n: float | None = 1) -> None:
                if download._is_abandoned:
                    raise InterruptedError
                self.n += n or 0

        try:
            folder = snapshot_download(self._model, revision=revision, allow_patterns=[*patterns], tqdm_class=Silent)
            self.result.set_result(Path(folder))
        except Exception as error:
            self.result.set_exception(error)


def _bar(done: int, total: int) -> str:
    if not total:
        return "connecting"
    filled = min(20 * done // total, 20)
    return f"{'█' * filled}{'░' * (20 - filled)} {done >> 20} of {total >> 20} MB"
