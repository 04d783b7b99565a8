"""Slow actions, which run in the background one after another, since each uses every core."""

import logging
import threading
from collections.abc import Callable

from textshoal.errors import TextshoalError
from textshoal.runtime.cancelling import Cancelled, cancelled_by, stop_if_cancelled
from textshoal.runtime.progress import log

_turns = threading.Condition()
_waiting: list["Job"] = []  # the first of them is at work


class Job:
    def __init__(self, label: str, work: Callable[[], None], on_failure: Callable[[], None]) -> None:
        self.label = label
        self.progress = "Waiting for another project"
        self.error: str | None = None
        self.is_running = True
        self.thread = threading.Thread(target=self._run, args=(work, on_failure), daemon=True)
        self._signal = threading.Event()

    def start(self) -> None:
        with _turns:
            _waiting.append(self)
            if len(_waiting) == 1:
                self.progress = "Starting"
        self.thread.start()

    def cancel(self) -> None:
        """Tell the work to stop, and let the next job start at once."""
        self._signal.set()
        self._end()

    def filter(self, record: logging.LogRecord) -> bool:
        """As a filter on the log, see the work's progress, and stop it there if it is cancelled."""
        if threading.current_thread() is self.thread:
            stop_if_cancelled()
            self.progress = record.getMessage()
        return True

    def _run(self, work: Callable[[], None], on_failure: Callable[[], None]) -> None:
        log.addFilter(self)
        try:
            with _turns:
                _turns.wait_for(lambda: self not in _waiting[1:])
            with cancelled_by(self._signal):
                log.debug("Starting")
                work()
        except Cancelled:
            pass
        except TextshoalError as error:
            self.error = str(error)
        except Exception as error:
            self.error = f"Something went wrong ({type(error).__name__}: {error}); the project is as it was."
            logging.getLogger(__name__).exception("%s failed", self.label)
        finally:
            log.removeFilter(self)
            if self.error and not self._signal.is_set():
                on_failure()
            self._end()

    def _end(self) -> None:
        with _turns:
            self.is_running = False
            if self in _waiting:
                _waiting.remove(self)
            _turns.notify_all()
