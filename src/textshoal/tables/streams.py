"""Opening a file as bytes or as lines of text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, cast

import chardet

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note
from textshoal.tables.cells import LONGEST_CELL, too_long_error

DETECTION_BYTES = 16 << 20
BLOCK_CHARACTERS = 1 << 18
FREE_UNPACKED_BYTES = 256 << 20
MOST_EXPANSION = 200


@contextmanager
def open_bytes(path: Path, source: str) -> Iterator[IO[bytes]]:
    """The file's content, unpacked if it is gzipped."""
    try:
        with path.open("rb") as file:
            packed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise TextshoalError(f"{source} is a damaged or unfinished gzip file; fetch it again.") from error
    except OSError as error:
        raise TextshoalError(f"{source} cannot be read ({error.strerror}); check its path and permissions.") from error


def check_expansion(unpacked: int, path: Path, source: str) -> None:
    if unpacked > max(FREE_UNPACKED_BYTES, MOST_EXPANSION * path.stat().st_size):
        raise TextshoalError(
            f"{source} unpacks to over {FREE_UNPACKED_BYTES >> 20} MB and over {MOST_EXPANSION} times its size, which "
            "is the limit; if it is sound, unpack or export it yourself first."
        )


def check_gzip(path: Path, source: str) -> None:
    with open_bytes(path, source) as file:
        while isinstance(file, gzip.GzipFile) and file.read(1 << 24):
            check_expansion(file.tell(), path, source)


@contextmanager
def open_text(path: Path, source: str, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    """Decoded strictly. Line ends are left as they are."""
    with open_bytes(path, source) as file:
        data = b"" if encoding else file.read(DETECTION_BYTES)
        encoding = encoding or chardet.detect(data, max_bytes=DETECTION_BYTES)["encoding"] or "utf-8"
        file.seek(0)
        try:
            name = codecs.lookup(encoding).name
            text = io.TextIOWrapper(file, "utf-8-sig" if name in ("utf-8", "ascii") else name, newline="")
        except LookupError as error:
            raise TextshoalError(f"The encoding {encoding!r} is not known; try utf-8, utf-16 or cp1252.") from error
        try:
            yield text
        except UnicodeError as error:
            raise TextshoalError(
                f"{source} is not all {encoding} text; name the right encoding with --encoding, such as cp1252."
            ) from error


def note_encoding(detected: str, source: str) -> None:
    """Almost any bytes are valid in the older encodings, so a wrong guess among them gives no error."""
    if not detected.startswith("utf-"):
        note(f"{source} is read as {detected}, not Unicode; if its letters look wrong, give --encoding.")


def lines_of(text: IO[str], source: str) -> Iterator[str]:
    """Read in blocks, so that a line without an end cannot fill the memory."""

    def next_block() -> str:
        block, rest = text.read(BLOCK_CHARACTERS), text.readline(LONGEST_CELL + 1)
        if len(rest) + len(block) - max(block.rfind("\n"), block.rfind("\r")) > LONGEST_CELL + 3:
            raise too_long_error(source)
        return block + rest

    return chain.from_iterable(io.StringIO(block, newline="") for block in iter(next_block, ""))
