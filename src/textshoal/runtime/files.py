"""Files are written whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from textshoal.errors import TextshoalError

STAGING_PREFIX = ".textshoal-"


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder whose contents move into `folder` only if the block ends well.

    Earlier files stay until then.
    """
    created = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=STAGING_PREFIX, dir=folder))
    except OSError as error:
        raise TextshoalError(f"The folder {folder} cannot be written ({error.strerror}); choose another.") from error
    try:
        yield staging
        entries = sorted(staging.iterdir())
        for entry in entries:
            if entry.is_file() and (folder / entry.name).is_dir():
                raise TextshoalError(f"{folder / entry.name} is a folder, where a file must go; move it away.")
        for entry in entries:
            if entry.is_dir() and (folder / entry.name).exists():
                os.replace(folder / entry.name, staging / f"{entry.name}.earlier")
            os.replace(entry, folder / entry.name)
    except OSError as error:
        raise TextshoalError(
            f"The results could not be written to {folder} ({error.strerror or error}); free some space or choose "
            "another folder."
        ) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if created and folder.exists() and not any(folder.iterdir()):
            folder.rmdir()
