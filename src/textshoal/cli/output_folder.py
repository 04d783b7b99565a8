"""Keeping the user's files safe in the output folder."""

from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import warn
from textshoal.tables.sources import EARLIER


def refuse_to_overwrite(inputs: Iterable[Path], outputs: Sequence[Path]) -> None:
    existing = [output for output in outputs if output.exists()]
    for path in inputs:
        if any(path.samefile(output) or output.resolve() in path.resolve().parents for output in existing):
            raise TextshoalError(f"The input {path} would be overwritten; give -o another place.")


def refuse_to_replace(parts: Path) -> None:
    if parts.exists() and not (parts.is_dir() and all(path.name.startswith("part-") for path in parts.iterdir())):
        raise TextshoalError(f"{parts} holds files that are not earlier results; give -o another place.")


def holds_any(path: Path, files: list[Path]) -> bool:
    return any(file.resolve().is_relative_to(path.resolve()) for file in files)


def move_aside(stale: list[Path], folder: Path) -> None:
    """They would not match the new results, and may hold what those were told to hide."""
    if not stale:
        return
    aside = next(path for number in count(1) if not (path := folder / EARLIER / str(number)).exists())
    names = ", ".join(sorted(path.name for path in stale))
    try:
        aside.mkdir(parents=True)
        for path in stale:
            path.rename(aside / path.name)
    except OSError as error:
        warn(f"{folder} still holds {names} from an earlier run, which could not be moved ({error.strerror}).")
    else:
        warn(f"Moved {names} from an earlier run to {aside}.")
