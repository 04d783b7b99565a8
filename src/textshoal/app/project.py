"""An open project: its latest step in memory, and the one slow action that may be running on it."""

import logging
import threading
from dataclasses import dataclass, field, replace

import msgspec

from textshoal.app.actions import Action
from textshoal.app.step import Step
from textshoal.app.uploads import read_table
from textshoal.errors import TextshoalError
from textshoal.runtime.memo import Memo
from textshoal.runtime.progress import holding_messages, log
from textshoal.study.project_file import ConflictError, Head, Store
from textshoal.study.project_state import count_themes, decode_state, open_study, remember_model, with_study

_one_at_a_time = threading.Lock()  # a slow action uses every core


class _CancelledError(Exception):
    pass


@dataclass
class Job:
    label: str
    progress: str = "Starting"
    error: str | None = None
    is_running: bool = True
    thread: threading.Thread | None = field(default=None, repr=False)

    def filter(self, record: logging.LogRecord) -> bool:
        """As a filter on the log, it sees the work's progress, and can stop it there."""
        if threading.current_thread() is self.thread:
            if not self.is_running:
                raise _CancelledError
            self.progress = record.getMessage()
        return True


class Project:
    """The file is the truth: memory follows it, and only after a step is saved."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.job: Job | None = None
        self.lock = threading.RLock()
        self._memo = Memo()

    def latest(self) -> tuple[Head, Step]:
        with self.lock:
            head = self.store.head()
            return head, self._memo.get("step", head.revision, lambda: self._open(head.state))

    def do(self, revision: int, action: Action) -> None:
        """Do an action and save its step. A slow action only starts."""
        with self.lock:
            step = self._expect(revision)
            if not action.is_slow:
                self._save(revision, action.label(), self._applied(action, step))
                return
            job = Job(action.label())
            job.thread = threading.Thread(target=self._run, args=(job, revision, action, step), daemon=True)
            self.job = job
            job.thread.start()

    def move(self, revision: int, by: int) -> None:
        with self.lock:
            self._expect(revision)
            self.store.move(revision, by)

    def cancel(self) -> None:
        """The project is free at once. The work stops at its next message."""
        with self.lock:
            if self.job:
                self.job.is_running = False
                self.job = None

    def _expect(self, revision: int) -> Step:
        head, step = self.latest()
        if self.job and self.job.is_running:
            raise ConflictError("The project is busy; wait for it, or cancel what it is doing.")
        if head.revision != revision:
            raise ConflictError("The project was changed in another tab, so this was not done; try it again.")
        self.job = None
        return step

    def _run(self, job: Job, revision: int, action: Action, step: Step) -> None:
        log.addFilter(job)
        try:
            with _one_at_a_time:
                log.debug("Starting")
                after = self._applied(action, step)
            with self.lock:
                log.debug("Saving")
                self._save(revision, job.label, after)
                self.job = None
        except _CancelledError:
            pass
        except TextshoalError as error:
            job.error = str(error)
        except Exception as error:
            job.error = f"Something went wrong ({type(error).__name__}: {error}); the project is as it was."
            logging.getLogger(__name__).exception("%s failed", job.label)
        finally:
            log.removeFilter(job)
            job.is_running = False

    def _applied(self, action: Action, step: Step) -> Step:
        """Return the next step, with its messages and any new parts of its model ready to be saved."""
        with holding_messages() as messages:
            after = action.apply(step, self.store.blob)
        state = replace(after.state, messages=[message for message, _ in messages])
        if after.study_if_run is None:
            return replace(after, state=state)
        _ = after.study.themes  # a step whose figures cannot be worked out is never saved
        state, blobs = with_study(state, after.study, step.study_if_run)
        return replace(after, state=state, new_blobs=after.new_blobs | blobs)

    def _save(self, revision: int, label: str, step: Step) -> None:
        self.store.commit(revision, label, msgspec.json.encode(step.state), step.new_blobs)
        self._memo.put("step", revision + 1, replace(step, new_blobs={}))
        if step.study_if_run:
            self._memo.put("table", (step.state.files, step.state.setup), step.table)
            remember_model(self._memo, step.state, step.study)

    def _open(self, content: bytes) -> Step:
        state = decode_state(content)
        if not count_themes(content):
            return Step(state)
        with holding_messages():  # the user saw them when the files were first read
            table = self._memo.get("table", (state.files, state.setup), lambda: read_table(self.store.blob, state))
            state, study = open_study(self.store, content, table.rows, self._memo)
        return Step(state, table, study)
