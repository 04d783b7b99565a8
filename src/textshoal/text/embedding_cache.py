"""Vectors kept on disk between runs. The cache holds hashes of texts, never the texts."""

import hashlib
import os
import sqlite3
from pathlib import Path
from typing import Self

import numpy as np
from platformdirs import user_cache_path

from textshoal.common.arrays import Array
from textshoal.common.progress import warn


class EmbeddingCache:
    """One SQLite file for each model, in `TEXTSHOAL_CACHE` or the user's cache folder."""

    def __init__(self, model_fingerprint: str) -> None:
        folder = Path(os.environ.get("TEXTSHOAL_CACHE") or user_cache_path("textshoal"))
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._database = _open(str(folder / f"{model_fingerprint}.sqlite"))
        except (OSError, sqlite3.Error):
            message = f"Embeddings cannot be cached in {folder}; set TEXTSHOAL_CACHE to a writable folder."
            warn(message)
            self._database = _open(":memory:")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def get(self, texts: list[str]) -> dict[str, Array]:
        """The vectors of those texts that are in the cache."""
        query = "SELECT vector FROM vectors WHERE key = ?"
        rows = ((text, self._database.execute(query, (_key(text),)).fetchone()) for text in texts)
        return {text: np.frombuffer(row[0], dtype=np.float32) for text, row in rows if row}

    def put(self, vectors: dict[str, Array]) -> None:
        with self._database:
            rows = ((_key(text), vector.tobytes()) for text, vector in vectors.items())
            self._database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)


def _open(path: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60)
    database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    return database


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
