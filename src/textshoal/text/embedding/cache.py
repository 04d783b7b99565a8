"""Vectors kept on disk between runs. The cache holds hashes of texts, never the texts."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self
from zlib import crc32

import numpy as np
from platformdirs import user_cache_path

from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import warn

WAIT_SECONDS = 5  # for another run to finish writing
KEYS_PER_QUERY = 500
_warned_of: set[Path] = set()


class EmbeddingCache:
    """One SQLite file for each model, in `TEXTSHOAL_CACHE` or the user's cache folder. A failure only warns."""

    def __init__(self, model_digest: str) -> None:
        self._path = Path(os.environ.get("TEXTSHOAL_CACHE") or user_cache_path("textshoal"), f"{model_digest}.sqlite")
        self._database: sqlite3.Connection | None = None
        with self._or_a_warning():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=WAIT_SECONDS)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, crc INTEGER)"
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def get(self, texts: list[str]) -> dict[str, Array]:
        """The vectors of those texts that are in the cache."""
        found = {}
        with self._or_a_warning():
            for start in range(0, len(texts), KEYS_PER_QUERY):
                wanted = {_key(text): text for text in texts[start : start + KEYS_PER_QUERY]}
                query = f"SELECT key, vector, crc FROM vectors WHERE key IN ({','.join('?' * len(wanted))})"
                for key, vector, crc in self._database.execute(query, [*wanted]) if self._database else ():
                    if not isinstance(vector, bytes) or crc32(vector) != crc:  # SQLite itself keeps no checksums
                        raise sqlite3.DatabaseError("a vector is damaged")
                    found[wanted[key]] = np.frombuffer(vector, np.float32)
        return found

    def put(self, vectors: dict[str, Array]) -> None:
        if self._database:
            with self._or_a_warning(), self._database:
                rows = ((_key(text), content := vector.tobytes(), crc32(content)) for text, vector in vectors.items())
                self._database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    @contextmanager
    def _or_a_warning(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.__exit__()
            if self._path not in _warned_of:
                _warned_of.add(self._path)
                warn(
                    f"Embeddings cannot be cached in {self._path} ({error}), so they are made afresh; delete that "
                    "file, or set TEXTSHOAL_CACHE to another folder."
                )


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
