"""A project's file: a SQLite database of its steps and what they refer to. docs/app.md describes it."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct, json, structs

from textshoal.errors import TextshoalError

SUFFIX = ".textshoal"
FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"shol")
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE project (step INTEGER NOT NULL, revision INTEGER NOT NULL);
CREATE TABLE steps (number INTEGER PRIMARY KEY, label TEXT NOT NULL, state BLOB NOT NULL);
CREATE TABLE blobs (key TEXT PRIMARY KEY, step INTEGER NOT NULL, content BLOB NOT NULL);
INSERT INTO project VALUES (-1, 0);
COMMIT;
"""


class ConflictError(TextshoalError):
    """The project is not as the caller last saw it."""


class StaleError(ConflictError):
    """The project has moved on, or is about to. What the caller asked for may still be fine afterwards."""

    def __init__(self, message: str = "The project was changed in another tab, so this was not done; try it again."):
        super().__init__(message)


class StorageError(TextshoalError):
    """The file could not be read or written. It is as it was."""


@dataclass(frozen=True)
class Head:
    revision: int  # rises with every change, undoing too
    state: bytes
    undo: str | None  # the labels of the steps that can be undone and redone
    redo: str | None


class About(Struct, frozen=True):
    """This is what is known of a project apart from its steps, and is not undone with them."""

    name: str | None = None  # the user's own
    copy: int | None = None  # tells it from other projects whose first files have the same name
    running: str | None = None  # the label of a slow action that has started and not ended
    tried: Raw = Raw(b"null")  # the setup of the last run that was started, as JSON
    is_unreadable: bool = False  # its file has never been read


def key_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class Store:
    """Each call is one transaction, on a connection of its own, so any thread or process may make it."""

    path: Path

    @classmethod
    def create(cls, path: Path, state: bytes, blobs: Mapping[str, bytes]) -> "Store":
        """Make a project's file. It gets its name only once it is whole."""
        draft = cls(path.with_suffix(".draft"))
        try:
            os.close(os.open(draft.path, os.O_CREAT | os.O_EXCL, 0o600))
            with closing(sqlite3.connect(draft.path)) as database:
                database.executescript(_SCHEMA)
            draft.commit(0, "Start", state, blobs)
            draft.path.rename(path)
        except (OSError, sqlite3.Error) as error:
            raise StorageError(f"The project could not be saved ({error}); free some space, and try again.") from error
        finally:
            draft.path.unlink(missing_ok=True)
        return cls(path)

    def head(self) -> Head:
        with self._transaction() as database:
            step, revision = database.execute("SELECT step, revision FROM project").fetchone()
            labels = dict(database.execute("SELECT number, label FROM steps WHERE number - ? IN (0, 1)", [step]))
            (state,) = database.execute("SELECT state FROM steps WHERE number = ?", [step]).fetchone()
        return Head(revision, state, labels[step] if step else None, labels.get(step + 1))

    def about(self) -> About:
        with self._transaction() as database:
            return _about(database)

    def change_about(self, **fields: Any) -> None:
        with self._transaction(writes=True) as database:
            _change_about(database, **fields)

    def blob(self, key: str) -> bytes:
        with self._transaction() as database:
            return bytes(database.execute("SELECT content FROM blobs WHERE key = ?", [key]).fetchone()[0])

    def commit(self, revision: int, label: str, state: bytes, blobs: Mapping[str, bytes]) -> None:
        """Save a new step, in place of any that were undone. A blob belongs to the first step that needs it."""
        with self._transaction(revision) as database:
            database.execute("UPDATE project SET step = step + 1")
            (step,) = database.execute("SELECT step FROM project").fetchone()
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")  # an earlier release cannot read this step
            database.execute("DELETE FROM steps WHERE number >= ?", [step])
            database.execute("DELETE FROM blobs WHERE step >= ?", [step])
            database.execute("INSERT INTO steps VALUES (?, ?, ?)", [step, label, state])
            rows: Iterable[tuple[str, int, bytes]] = ((key, step, content) for key, content in blobs.items())
            database.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)", rows)
            _change_about(database, running=None, is_unreadable=False)

    def move(self, revision: int, by: int) -> None:
        """Move `by` -1 to undo a step, or by 1 to redo it."""
        with self._transaction(revision) as database:
            query = "UPDATE project SET step = step + ?1 WHERE step + ?1 IN (SELECT number FROM steps)"
            if not database.execute(query, [by]).rowcount:
                raise TextshoalError(f"There is nothing to {'undo' if by < 0 else 'redo'}.")

    @contextmanager
    def _transaction(self, revision: int | None = None, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
        """Open a transaction. With a `revision` it writes, if that is still the project's."""
        writes = writes or revision is not None
        if not self.path.is_file():  # SQLite would make one; and it takes no URI for a network drive
            raise StorageError(f"{self.path.name} is no longer in its folder; put it back.")
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database:
                database.execute("PRAGMA secure_delete = ON")
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                self._check_format(database)
                query = "UPDATE project SET revision = revision + 1 WHERE revision = ?"
                if revision is not None and not database.execute(query, [revision]).rowcount:
                    raise StaleError
                yield database
                database.execute("COMMIT")
        except sqlite3.Error as error:
            action = "saved, and is as it was" if writes else "read"
            raise StorageError(f"The project could not be {action} ({error}); check the disk.") from error

    def _check_format(self, database: sqlite3.Connection) -> None:
        kind, version = (
            database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
        )
        if kind != APPLICATION_ID:
            raise StorageError(f"{self.path.name} is not a textshoal project.")
        if version > FORMAT_VERSION:
            raise StorageError(f"{self.path.name} is in format {version}, newer than this textshoal reads; upgrade it.")


def _about(database: sqlite3.Connection) -> About:
    has_the_table = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'about'").fetchone()
    if not has_the_table:
        return About()
    return json.decode(database.execute("SELECT content FROM about").fetchone()[0], type=About)


def _change_about(database: sqlite3.Connection, **fields: Any) -> None:
    before = _about(database)
    after = structs.replace(before, **fields)
    if after != before:
        database.execute("CREATE TABLE IF NOT EXISTS about (content BLOB NOT NULL)")
        database.execute("DELETE FROM about")
        database.execute("INSERT INTO about VALUES (?)", [json.encode(after)])
