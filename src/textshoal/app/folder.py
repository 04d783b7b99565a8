"""A folder of projects."""

import re
import secrets
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from textshoal.app.project import Project
from textshoal.errors import TextshoalError
from textshoal.study.project_file import SUFFIX, StorageError, Store, key_of
from textshoal.study.project_state import State, Upload, count_themes, decode_state

MOST_OPEN = 3


class UnknownProjectError(TextshoalError):
    pass


class Folder:
    """A project's id is its file's name, without the suffix."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._open: dict[str, Project] = {}
        self._lock = threading.Lock()

    def listing(self) -> list[dict[str, Any]]:
        """List the projects, the latest first."""
        files = sorted(self._files().items(), key=lambda entry: -entry[1].stat().st_mtime)
        return [{"id": name, "changed": path.stat().st_mtime, **_about(path)} for name, path in files]

    def get(self, name: str) -> Project:
        if (path := self._files().get(name)) is None:
            raise UnknownProjectError("There is no such project; it may have been deleted.")
        with self._lock:
            self._open[name] = self._open.pop(name) if name in self._open else Project(Store(path))
            for other, project in [*self._open.items()][:-MOST_OPEN]:
                if not (project.job and project.job.is_running):
                    del self._open[other]
            return self._open[name]

    def create(self, files: list[tuple[str, bytes]], state: State | None = None) -> str:
        uploads = [Upload(name, key_of(content)) for name, content in files]
        blobs = {upload.key: content for upload, (_, content) in zip(uploads, files, strict=True)}
        stem = re.sub(r"[^a-z0-9]+", "-", files[0][0].lower().rpartition(".")[0])[:40].strip("-") or "project"
        path = self.path / f"{stem}-{secrets.token_hex(3)}{SUFFIX}"
        Store.create(path, msgspec.json.encode(replace(state or State([]), files=uploads)), blobs)
        return path.stem

    def copy(self, name: str) -> str:
        """Start a new project with the same files and choices, which is not yet run."""
        store = self.get(name).store
        state = decode_state(store.head().state)
        return self.create([(one.name, store.blob(one.key)) for one in state.files], State([], state.setup))

    def delete(self, name: str) -> None:
        project = self.get(name)
        project.cancel()
        project.store.path.unlink()
        self._open.pop(name, None)

    def _files(self) -> dict[str, Path]:
        return {path.stem: path for path in self.path.glob(f"*{SUFFIX}")}


def _about(path: Path) -> dict[str, Any]:
    try:
        content = Store(path).head().state
        state = decode_state(content)
        n_themes = count_themes(content)
    except (StorageError, msgspec.MsgspecError) as error:
        return {"files": [path.name], "error": str(error)}
    return {"files": [one.name for one in state.files], "text": state.setup and state.setup.text, "n_themes": n_themes}
