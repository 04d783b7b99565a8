"""A folder of projects."""

import re
import secrets
import threading
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import msgspec

from textshoal.app.answers import Listed
from textshoal.app.project import Project
from textshoal.errors import TextshoalError
from textshoal.study.project_file import SUFFIX, About, StorageError, Store, key_of
from textshoal.study.project_state import State, Upload, count_themes, decode_state

MOST_OPEN = 3
DELETED = "deleted"  # the folder that holds deleted projects, until they are restored or erased


class UnknownProjectError(TextshoalError):
    def __init__(self) -> None:
        super().__init__("There is no such project; it may have been deleted.")


class Folder:
    """A project's id is its file's name, without the suffix."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._open: dict[str, Project] = {}
        self._lock = threading.Lock()

    def listing(self, *, deleted: bool = False) -> list[Listed]:
        """List the projects, the latest first, but not those whose file could not be read."""
        listed = map(_listed, _files_in(self.path / DELETED if deleted else self.path).values())
        return sorted(filter(None, listed), key=lambda one: -one.changed)

    def get(self, name: str) -> Project:
        path = _find(name, self.path)
        with self._lock:
            self._open[name] = self._open.pop(name) if name in self._open else Project(Store(path))
            for other, project in [*self._open.items()][:-MOST_OPEN]:
                if not project.is_busy:
                    del self._open[other]
            return self._open[name]

    def create(self, files: list[tuple[str, bytes]]) -> str:
        uploads = [Upload(name, key_of(content)) for name, content in files]
        blobs = {upload.key: content for upload, (_, content) in zip(uploads, files, strict=True)}
        return self._create(State(uploads), blobs)

    def copy(self, name: str) -> str:
        """Start a new project with the same files and choices, which is not yet run."""
        store = self.get(name).store
        state = decode_state(store.head().state)
        blobs = {one.key: store.blob(one.key) for one in [*state.files, state.first_codeframe] if one}
        return self._create(State(state.files, state.setup, state.first_codeframe), blobs)

    def delete(self, name: str) -> None:
        """Move a project to the deleted ones."""
        project = self.get(name)
        project.cancel()
        (self.path / DELETED).mkdir(mode=0o700, exist_ok=True)
        path = project.store.path
        target = self.path / DELETED / path.name
        path.rename(target.with_stem(_new_id(name)) if target.exists() else target)
        self._open.pop(name, None)

    def restore(self, name: str) -> str:
        path = _find(name, self.path / DELETED)
        target = self.path / path.name
        return path.rename(target.with_stem(_new_id(name)) if target.exists() else target).stem

    def erase(self, name: str) -> None:
        """Remove a deleted project for good."""
        _find(name, self.path / DELETED).unlink()

    def remove_failed_uploads(self) -> None:
        for path in _files_in(self.path).values():
            with suppress(StorageError, OSError, msgspec.MsgspecError):
                if Store(path).about().is_unreadable:
                    path.unlink()

    def _create(self, state: State, blobs: dict[str, bytes]) -> str:
        path = self.path / f"{_new_id(state.files[0].name.rpartition('.')[0])}{SUFFIX}"
        taken = {one.name for one in self.listing()}
        store = Store.create(path, msgspec.json.encode(state), blobs)
        first = state.files[0].name
        if first in taken:
            store.change_about(copy=next(number for number in count(2) if f"{first} ({number})" not in taken))
        return path.stem


def name_of(about: About, state: State) -> str:
    first = state.files[0].name
    return about.name or (f"{first} ({about.copy})" if about.copy else first)


def _new_id(name: str) -> str:
    stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "project"
    return f"{stem}-{secrets.token_hex(3)}"


def _files_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in folder.glob(f"*{SUFFIX}")}


def _find(name: str, folder: Path) -> Path:
    path = _files_in(folder).get(name)
    if path is None:
        raise UnknownProjectError
    return path


def _listed(path: Path) -> Listed | None:
    listed = Listed(path.stem, path.stat().st_mtime, path.name, [path.name])
    try:
        about, content = Store(path).about(), Store(path).head().state
        state, n_themes = decode_state(content), count_themes(content)
    except (StorageError, msgspec.MsgspecError) as error:
        return replace(listed, error=str(error))
    if about.is_unreadable:
        return None
    return replace(
        listed,
        name=name_of(about, state),
        files=[one.name for one in state.files],
        text=(state.setup.text or state.setup.questions) if state.setup else None,
        n_themes=n_themes,
        unfinished=about.running,
    )
