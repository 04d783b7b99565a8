"""What differs on Windows and a Mac, and what a run leaves behind."""

import mimetypes
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import pytest
from doors import App
from synthetic import planted, planted_file

from textshoal.runtime import scratch

WINDOWS = sys.platform == "win32"


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def open_in_excel(monkeypatch):
    """Holds a file open. Elsewhere than on Windows, renaming it is made to fail as it does there."""
    files, replace = [], os.replace

    def refusing(source, target):
        if any(Path(path).resolve() == Path(file.name).resolve() for path in (source, target) for file in files):
            raise PermissionError(13, "in use")
        replace(source, target)

    if not WINDOWS:
        monkeypatch.setattr(os, "replace", refusing)
    yield lambda path: files.append(Path(path).open("rb"))  # noqa: SIM115
    for file in files:
        file.close()


@pytest.mark.parametrize("name", ["clusters.csv", "report.html", "segments.csv"])
@pytest.mark.parametrize("is_opened_late", [False, True])
def test_a_table_that_is_open_changes_nothing_and_is_named(command, open_in_excel, monkeypatch, name, is_opened_late):
    command("cluster", planted_file("in.csv"), "--by", "subject", "-o", "out")
    before = contents("out")
    open_in_excel(f"out/{name}")
    if is_opened_late:
        for module in ("outputs.folder", "runtime.files"):
            monkeypatch.setattr(f"textshoal.{module}.refuse_open_files", lambda paths: None)
    assert command("cluster", "in.csv", "-k", 2, "--by", "id", "-o", "out").refuses(name, "open in Excel")
    assert contents("out") == before


@pytest.mark.skipif(WINDOWS, reason="Wine has no Windows permissions")
def test_results_are_staged_with_the_folders_own_permissions(command, monkeypatch):
    modes, replace = set(), os.replace
    monkeypatch.setattr(os, "replace", lambda old, new: modes.add(old.parent.stat().st_mode) or replace(old, new))
    command("cluster", planted_file("in.csv"), "-o", "out")
    assert modes == {Path("out").stat().st_mode}


def test_a_project_needs_no_uri_and_no_new_sqlite(tmp_path, monkeypatch):
    statements, connect = [], sqlite3.connect

    def watched(path, **options):
        assert "uri" not in options  # SQLite refuses one with a server's name
        database = connect(path, **options)
        database.set_trace_callback(statements.append)
        return database

    monkeypatch.setattr(sqlite3, "connect", watched)
    App(tmp_path / "a #1 100%", planted(8)[0]).rename(0, "Mine")
    assert any("UPDATE" in statement for statement in statements)
    assert not any("RETURNING" in statement for statement in statements)


def test_the_app_does_not_ask_the_system_for_its_files_types(tmp_path, monkeypatch):
    from textshoal.app.folder import Folder
    from textshoal.app.routes import build

    for suffix in (".js", ".css", ".svg", ".html"):
        mimetypes.add_type("text/plain", suffix)
    build(Folder(tmp_path), "token")
    found = [mimetypes.guess_type(name)[0] for name in ("a.js", "a.css", "a.svg", "a.html")]
    assert found == ["text/javascript", "text/css", "image/svg+xml", "text/html"]


def test_an_error_in_an_open_upload_is_the_one_that_is_shown(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(AssertionError, match="no column 'nothing'"):
        App(tmp_path / "projects", planted(8)[0], weight="nothing")
    assert not list(tmp_path.glob("textshoal-*"))


@pytest.mark.parametrize("ending", ["SIGHUP", "kill"])
def test_copies_of_the_texts_are_removed_then_or_at_the_next_start(tmp_path, monkeypatch, ending):
    if ending == "SIGHUP" and WINDOWS:
        pytest.skip("Windows has no such signal")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(tmp_path))
    start = "import signal; hasattr(signal, 'SIGHUP') and signal.signal(signal.SIGHUP, signal.SIG_DFL); "
    script = start + "from textshoal.cli.app import main; main()"
    arguments = [sys.executable, "-c", script, "cluster", "-", "-o", tmp_path / "out"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, env=environment) as process:
        while not list(tmp_path.glob("textshoal-*/input0")):
            assert process.poll() is None
            time.sleep(0.05)
        scratch.remove_abandoned_folders.__wrapped__()
        assert list(tmp_path.glob("textshoal-*/input0"))
        process.kill() if ending == "kill" else process.send_signal(signal.SIGHUP)
        process.wait()
    if ending == "kill":
        scratch.remove_abandoned_folders.__wrapped__()
    assert not list(tmp_path.glob("textshoal-*"))


def test_the_workbooks_charts_hold_their_own_figures(command):
    command("cluster", planted_file("in.csv"), "--by", "subject", "--format", "xlsx", "-o", "out")
    with zipfile.ZipFile("out/assignments.xlsx") as book:
        charts = [book.read(name).decode() for name in book.namelist() if name.startswith("xl/charts/")]
    assert "<c:v>Largest themes</c:v>" in charts[0]
    assert charts[0].count("<c:v>0.2</c:v>") == 5
    assert all(chart.count("<c:f>") == chart.count("Cache>") // 2 for chart in charts)
