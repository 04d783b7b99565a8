"""Files are written whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from textshoal.errors import TextshoalError

STAGING_PREFIX = ".textshoal-"


@contextmanager
def staged(folder: Path, merged: Container[str] = ()) -> Iterator[Path]:
    """Yield a hidden folder whose contents move into `folder` only if the block ends well.

    Earlier files stay until then. The hidden folder is made as any other is, so that the results get the permissions
    which `folder` hands down. A folder replaces any of its name, unless it is to be `merged` with it.
    """
    created = not folder.exists()
    staging = folder / (STAGING_PREFIX + secrets.token_hex(4))
    try:
        staging.mkdir(parents=True)
    except OSError as error:
        raise TextshoalError(f"The folder {folder} cannot be written ({error.strerror}); choose another.") from error
    try:
        yield staging
        _move_in(staging, folder, merged)
    except OSError as error:
        raise TextshoalError(
            f"The results could not be written to {folder} ({error.strerror or error}); free some space or choose "
            "another folder."
        ) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if created and folder.exists() and not any(folder.iterdir()):
            folder.rmdir()


def refuse_open_files(paths: Iterable[Path]) -> None:
    """Name a file that another program holds open. Windows lets nobody rename it, not even to its own name."""
    for path in paths:
        for file in path.rglob("*") if path.is_dir() else [path]:
            try:
                if file.is_file():
                    os.replace(file, file)
            except PermissionError as error:
                raise _in_use(file) from error


def _move_in(staging: Path, folder: Path, merged: Container[str]) -> None:
    """Put the staged entries in the place of any of the same names: all of them, or else none."""
    entries = []
    for entry in sorted(staging.iterdir()):
        entries += sorted(entry.glob("*/*")) if entry.name in merged else [entry]
    moves = [(entry, folder / entry.relative_to(staging)) for entry in entries]
    for entry, target in moves:
        if entry.is_file() and target.is_dir():
            raise TextshoalError(f"{target} is a folder, where a file must go; move it away.")
    refuse_open_files(target for _, target in moves)
    if len(entries) > 1 or any(entry.is_dir() for entry in entries):  # a single file is replaced in one step
        earlier = [(target, entry.with_name(f"{entry.name}.earlier")) for entry, target in moves if target.exists()]
        moves = earlier + moves
    done: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            os.replace(source, target)
            done.append((source, target))
    except BaseException as error:
        for source, target in reversed(done):
            os.replace(target, source)
        if isinstance(error, PermissionError):
            raise _in_use(folder / moves[len(done)][0].name) from error
        raise


def _in_use(path: Path) -> TextshoalError:
    return TextshoalError(
        f"{path} cannot be replaced, probably because it is open in Excel or another program, so nothing was changed; "
        "close it, and run this again."
    )
