"""An open project: its latest step in memory, and the one slow action that may be running on it."""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial

import msgspec

from textshoal.app.actions.base import Action
from textshoal.app.actions.running import Run
from textshoal.app.jobs import Job
from textshoal.app.step import Step
from textshoal.app.uploads import read_tables
from textshoal.app.wording import in_the_apps_terms
from textshoal.runtime.cancelling import stop_if_cancelled
from textshoal.runtime.memo import Memo
from textshoal.runtime.progress import holding_messages
from textshoal.runtime.threads import in_background
from textshoal.study.project_file import Head, StaleError, StorageError, Store
from textshoal.study.project_models import open_studies, remember_models, with_studies
from textshoal.study.project_state import count_themes, decode_state

MOST_NOTES = 60


class Project:
    """The file is the truth: memory follows it, and only after a step is saved."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.job: Job | None = None
        self.lock = threading.RLock()
        self._memo = Memo()

    @property
    def is_busy(self) -> bool:
        return self.job is not None and self.job.is_running

    def latest(self) -> tuple[Head, Step]:
        with self.lock:
            head = self.store.head()
            return head, self._memo.get("step", head.revision, lambda: self._open(head.state))

    def do(self, revision: int, action: Action, question: int = 1) -> None:
        """Do an action on one question, and save its step. A slow action only starts."""
        with self.lock:
            step = self._expect(revision).of_question(question)
            if not action.is_slow:
                self._save(revision, action.label(), self._applied(action, step))
                return
            tried = {"tried": msgspec.Raw(msgspec.json.encode(action.setup))} if isinstance(action, Run) else {}
            self.store.change_about(running=action.label(), **tried)
            self.job = Job(action.label(), lambda: self._run(revision, action, step), self._end_running)
            self.job.start()

    def move(self, revision: int, by: int) -> None:
        with self.lock:
            self._expect(revision)
            self.store.move(revision, by)

    def cancel(self) -> None:
        """Free the project at once. The work stops at its next task."""
        with self.lock:
            if self.job:
                self.job.cancel()
                self.job = None
            self._end_running()

    def _expect(self, revision: int) -> Step:
        head, step = self.latest()
        if self.is_busy:
            raise StaleError("The project is busy; wait for it, or cancel what it is doing.")
        if head.revision != revision:
            raise StaleError
        self.job = None
        return step

    def _run(self, revision: int, action: Action, step: Step) -> None:
        after = self._applied(action, step)
        with self.lock:
            stop_if_cancelled()
            self._save(revision, action.label(), after)
            self.job = None

    def _end_running(self) -> None:
        with suppress(StorageError):
            self.store.change_about(running=None)

    def _applied(self, action: Action, step: Step) -> Step:
        """Return the next step, with its messages and any new parts of its models ready to be saved."""
        with holding_messages() as said:
            after = action.apply(step, self.store.blob)
        messages = {in_the_apps_terms(message): is_warning for message, is_warning in said}
        lasting = [message for message, is_warning in messages.items() if is_warning or action.has_lasting_notes]
        notes = list(dict.fromkeys([*after.state.notes, *lasting]))[-MOST_NOTES:]
        state = replace(after.state, messages=list(messages), notes=notes)
        if not after.is_run:
            return replace(after, state=state)
        with in_background(partial(with_studies, state, after.studies, step.studies_if_run), None) as packed:
            for study in after.studies.studies:
                _ = study.themes  # a step whose figures cannot be worked out is never saved
            state, blobs = packed()
        return replace(after, state=state, new_blobs={**after.new_blobs, **blobs})

    def _save(self, revision: int, label: str, step: Step) -> None:
        self.store.commit(revision, label, msgspec.json.encode(step.state), step.new_blobs)
        self._memo.put("step", revision + 1, replace(step, place=0, new_blobs={}))
        if step.is_run:
            self._memo.put("tables", (step.state.files, step.state.setup), step.tables)
            remember_models(self._memo, step.state, step.studies)

    def _open(self, content: bytes) -> Step:
        state = decode_state(content)
        if not count_themes(content):
            return Step(state)
        with holding_messages():  # the user saw them when the files were first read
            tables = self._memo.get("tables", (state.files, state.setup), lambda: read_tables(self.store.blob, state))
            state, studies = open_studies(self.store, content, [table.rows for table in tables], self._memo)
        return Step(state, tables, replace(studies, questions=tables[0].corpus.layout.questions))
