"""Other processes share the work on a large file, and change nothing in the result."""

import os
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Lock

import psutil
import pytest
from synthetic import planted_file

from textshoal import TextshoalWarning
from textshoal.runtime.ahead import Ahead
from textshoal.runtime.disk import DiskWorkers
from textshoal.runtime.processes import Processes
from textshoal.runtime.progress import warn

RUN = Processes.run


def run_there(processes, work):
    """Waits for a process, where a real run would do the work itself."""
    for _ in range(6000):
        if (result := RUN(processes, work, lambda: ...)) is not ...:
            return result
        time.sleep(0.01)
    pytest.fail("No process started.")


@pytest.mark.parametrize("options", [(), ("--multi", "--sentiment")])
def test_the_files_are_those_of_one_thread(command, monkeypatch, options):
    calls, lock = [], Lock()

    def always_there(processes, there, here):
        with lock:
            calls.append(there)
            return run_there(processes, there)

    monkeypatch.setattr("textshoal.tables.cells.PART_ROWS", 250)
    monkeypatch.setattr("textshoal.study.corpus.ROWS_FOR_PROCESSES", 0)
    monkeypatch.setattr(Processes, "run", always_there)
    for jobs in (1, 2):
        arguments = planted_file("in.csv", 200), "--sample-size", 300, "--jobs", jobs, *options
        assert command("cluster", *arguments, "-o", jobs).status == 0
        assert bool(calls) == (jobs == 2)
        assert command("assign", "1/model.shoal", "in.csv", "--jobs", jobs, "-o", f"{jobs}/again").status == 0
    for path in Path("1").rglob("*.*"):
        assert path.read_bytes() == Path("2", *path.parts[1:]).read_bytes(), path


@pytest.mark.parametrize("options", [(), ("--multi",)])
def test_the_steps_that_are_guessed_are_those_that_a_run_asks_for(command, monkeypatch, options):
    guessed, asked = [], []
    monkeypatch.setattr("textshoal.tables.cells.PART_ROWS", 250)
    monkeypatch.setattr("textshoal.study.corpus.ROWS_FOR_PROCESSES", 0)
    monkeypatch.setattr(Ahead, "add", lambda ahead, part: guessed.extend(ahead._steps))
    monkeypatch.setattr(Ahead, "result_of", lambda ahead, step, values: asked.append((step.func, step.keywords)))
    for start in (["cluster", planted_file("in.csv", 200), *options], ["assign", "cluster/model.shoal", "in.csv"]):
        guessed.clear()
        asked.clear()
        assert command(*start, "--jobs", 2, "-o", start[0]).status == 0
        assert guessed and all((step.func, step.keywords) in asked for step in guessed)


def noted(value, *, word):
    return [*value, (word, os.getpid())]


@pytest.mark.parametrize("asked", ["guessed", "another"])
def test_steps_are_taken_while_later_parts_are_read_and_a_wrong_guess_is_not_used(asked, tmp_path):
    def slowly_read():
        yield []
        for _ in range(6000):
            if len(list(tmp_path.iterdir())) >= 3:  # the part, the step and its result
                break
            time.sleep(0.01)
        yield []

    with closing(Processes(1, "textshoal")) as processes:
        workers = DiskWorkers(tmp_path, 1, processes)
        parts = workers.hold(slowly_read(), [partial(noted, word="guessed")])
        results = workers.in_this_process().keep(noted, parts, word=asked)
        (early,), (late,) = workers.fetch(list, results)
    assert early[0] == late[0] == asked
    assert (early[1] != os.getpid()) == (asked == "guessed")


def test_warnings_reach_the_caller():
    with closing(Processes(1, "textshoal")) as processes:
        assert run_there(processes, os.getpid) != os.getpid()
        with pytest.warns(TextshoalWarning, match="from afar"):
            run_there(processes, partial(warn, "from afar"))


@pytest.mark.parametrize("failure", [partial(int, "x"), partial(os._exit, 1)])
def test_a_task_that_fails_there_is_done_here(failure):
    with closing(Processes(1, "textshoal")) as processes:
        pid = run_there(processes, os.getpid)
        assert processes.run(failure, os.getpid) == os.getpid()
    assert not psutil.pid_exists(pid)


def test_no_process_is_needed(monkeypatch):
    monkeypatch.setattr("sys.executable", "no such program")
    with closing(Processes(1, "textshoal")) as processes:
        assert processes.run(int, os.getpid) == os.getpid()
