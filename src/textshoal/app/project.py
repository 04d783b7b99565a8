"""An open project: its latest step in memory, and the one slow action that may be running on it."""

import io
import logging
import threading
from dataclasses import dataclass, field, replace

import msgspec

from textshoal.app.actions import Action, Context, Snapshot
from textshoal.app.uploads import read_corpus
from textshoal.app.work import Texts, Work
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import holding_messages, log
from textshoal.study.model_file import read_model, write_model
from textshoal.study.project_file import ConflictError, Head, Store, key_of
from textshoal.study.project_state import State, pack_codings, unpack_codings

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
        self._opened: tuple[int, Context] | None = None
        self._texts: tuple[object, Texts] | None = None
        self._base: tuple[object, Work] | None = None

    def latest(self) -> tuple[Head, Context]:
        with self.lock:
            head = self.store.head()
            if not self._opened or self._opened[0] != head.revision:
                self._opened = head.revision, self._open(msgspec.json.decode(head.state, type=State))
            return head, self._opened[1]

    def do(self, revision: int, action: Action) -> None:
        """A slow action only starts."""
        with self.lock:
            context = self._expect(revision)
            if not action.is_slow:
                self._save(revision, action.label(), _applied(action, context))
                return
            self.job = job = Job(action.label())
            job.thread = threading.Thread(target=self._run, args=(job, revision, action, context), daemon=True)
            job.thread.start()

    def move(self, revision: int, by: int) -> None:
        with self.lock:
            self._expect(revision)
            self.store.move(revision, by)

    def cancel(self) -> None:
        """The project is free at once. The work stops at its next message."""
        with self.lock:
            if job := self.job:
                job.is_running, self.job = False, None

    def _expect(self, revision: int) -> Context:
        head, context = self.latest()
        if self.job and self.job.is_running:
            raise ConflictError("The project is busy; wait for it, or cancel what it is doing.")
        if head.revision != revision:
            raise ConflictError("The project was changed in another tab, so this was not done; try it again.")
        self.job = None
        return context

    def _run(self, job: Job, revision: int, action: Action, context: Context) -> None:
        log.addFilter(job)
        try:
            with _one_at_a_time:
                log.debug("Starting")
                snapshot = _applied(action, context)
            with self.lock:
                log.debug("Saving")
                self._save(revision, job.label, snapshot)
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

    def _save(self, revision: int, label: str, snapshot: Snapshot) -> None:
        self.store.commit(revision, label, msgspec.json.encode(snapshot.state), snapshot.blobs)
        if snapshot.base:
            self._texts = _texts_key(snapshot.state), snapshot.base.texts
            self._base = _base_key(snapshot.state), snapshot.base
        self.latest()

    def _open(self, state: State) -> Context:
        if not (state.model and state.codings and state.edits and state.setup):
            return Context(self.store, state, None, None)
        if not self._texts or self._texts[0] != _texts_key(state):
            with holding_messages():  # the user saw them when the file was first read
                self._texts = _texts_key(state), Texts(read_corpus(self.store.blob, state))
        if not self._base or self._base[0] != _base_key(state):
            model, parameters = read_model(self.store.path, io.BytesIO(self.store.blob(state.model)))
            base = Work(self._texts[1], model, parameters, codings := unpack_codings(self.store.blob(state.codings)))
            # A later release may read a row more or less, or cut clauses otherwise.
            is_alike = (len(codings), state.n_units) == (len(base.texts), len(base.units.units))
            self._base = _base_key(state), base.with_codings(codings) if is_alike else base.recoded()
        base = replace(self._base[1].with_edits(state.edits), weight_kind=state.setup.weight_kind)
        self._base = _base_key(state), base
        return Context(self.store, state, base, base.corrected(state.unlearnt))


def _applied(action: Action, context: Context) -> Snapshot:
    """With its messages, and any new model and codings as blobs."""
    with holding_messages() as messages:
        snapshot = action.apply(context)
    state = replace(snapshot.state, messages=[message for message, _ in messages])
    if not (base := snapshot.base):
        return replace(snapshot, state=state)
    write_model(buffer := io.BytesIO(), base.model, base.parameters)
    model, codings = buffer.getvalue(), pack_codings(base.codings)
    state = replace(state.with_edits(base.frame), model=key_of(model), codings=key_of(codings))
    blobs = snapshot.blobs | {key_of(model): model, key_of(codings): codings}
    return Snapshot(replace(state, n_units=len(base.units.units)), base, blobs)


def _texts_key(state: State) -> object:
    return state.files, state.setup


def _base_key(state: State) -> object:
    return _texts_key(state), state.model, state.codings
