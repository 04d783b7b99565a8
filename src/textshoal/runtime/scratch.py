"""Temporary folders for copies of users' texts. One that a killed run left behind is removed by the next."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

from textshoal.errors import TextshoalError

PREFIX, LOCK = "textshoal-", ".lock"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a private folder. The system holds a lock beside it for as long as this process lives."""
    remove_abandoned_folders()
    folder = Path(tempfile.gettempdir(), PREFIX + secrets.token_hex(8))
    lock = FileLock(folder.with_suffix(LOCK), mode=0o600, thread_local=False)
    try:
        try:
            lock.acquire()
            folder.mkdir(mode=0o700)
        except OSError as error:
            raise TextshoalError(
                f"Working files cannot be written in {folder.parent} ({error.strerror}); free some space, or set "
                "TMPDIR."
            ) from error
        yield folder
    finally:
        _remove(folder, lock)


@cache
def remove_abandoned_folders() -> None:
    """Remove the folders whose process has ended. This is done once in a process."""
    for folder in Path(tempfile.gettempdir()).glob(PREFIX + "[0-9a-f]" * 16):
        with suppress(OSError):  # the folder is in use, or another user's
            lock = FileLock(folder.with_suffix(LOCK), mode=0o600)
            lock.acquire(blocking=False)
            _remove(folder, lock)


def _remove(folder: Path, lock: FileLock) -> None:
    """Remove what can be removed. Windows keeps a file that is still open, and that must not hide another error."""
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        folder.with_suffix(LOCK).unlink()
