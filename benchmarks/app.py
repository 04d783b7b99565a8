"""The app through its real server, beside the last release on the same files."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
from common import LAST_RELEASE, corpus, installed, print_table, run_sections, seconds

ROWS = 100_000
SEARCHES = ("cat", "first time", "game*", "help", "new york", "dog", "old man", "school*", "music", "last night")


class Client:
    def __init__(self, link: str, file: Path) -> None:
        self.url = f"{link}api/projects"
        self.url += "/" + self.ask(f"?name={file.name}", file.read_bytes())["id"]
        self.state = self.ask("")

    def ask(self, path: str, body: Any = None) -> Any:
        with urlopen(Request(self.url + path, json.dumps(body).encode() if isinstance(body, dict) else body)) as answer:
            return json.load(answer)

    def do(self, action: str, details: dict[str, Any]) -> list[float]:
        """How long each look at the project took while the action ran."""
        self.state, waits = self.ask(f"/actions?revision={self.state['revision']}", {"action": action, **details}), []
        while self.state["job"] and self.state["job"]["is_running"]:
            time.sleep(0.01)
            waits.append(seconds(lambda: self.state.update(self.ask(""))))
        return waits


@contextmanager
def serving(projects: Path, file: Path, **environment: str) -> Iterator[Client]:
    command = [sys.executable, "-m", "textshoal", "app", projects, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as server:
        try:
            yield Client(server.stdout.readline().strip(), file)
        finally:
            server.terminate()


def learning(arguments: Any) -> None:
    """Seconds to learn from 20 more corrections on 10,000 banking questions; medians of 5 rounds"""
    texts, truth = map(corpus(arguments.data, "banking77").get, ("text", "label"))
    chosen, rows = np.random.default_rng(0).permutation(len(texts))[:10_000], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (file := folder / "questions.csv").open("w", encoding="utf-8", newline="") as opened:
            csv.writer(opened).writerows([["text"], *([texts[row]] for row in chosen)])
        environments = _both_releases(folder)
        for multi in (False, True):
            times = []
            for environment in environments:
                with serving(folder / f"projects{len(times)}", file, **environment) as client:
                    client.do("configure", {"setup": {"text": ["text"], "multi": multi}})
                    client.do("run", {})
                    times.append(median(_round(client, truth[chosen], at) for at in range(5)))
            rows.append(["several themes a text" if multi else "one theme a text", *times, times[0] / times[1]])
    print_table(["", "the last release", "now", "ratio"], rows)


def _round(client: Client, truth: Any, at: int) -> float:
    """Give five texts of each of four subjects a theme, and time the learning."""
    for theme in range(4 * at, 4 * at + 4):
        rows = np.flatnonzero(truth == np.unique(truth)[theme])[:5].tolist()
        client.do("correct", {"rows": rows, "themes": [theme]})
    return seconds(client.do, "learn", {})


def speed(arguments: Any) -> None:
    """Seconds on 100,000 titles; medians of 10"""
    texts = corpus(arguments.data, "reddit_titles")["text"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (file := folder / "titles.csv").open("w", encoding="utf-8", newline="") as opened:
            rows = np.random.default_rng(0).permutation(len(texts))[:ROWS]
            csv.writer(opened).writerows([["text"], *([texts[row]] for row in rows)])
        with ExitStack() as stack:
            clients = [
                stack.enter_context(serving(folder / f"projects{at}", file, **environment))
                for at, environment in enumerate(_both_releases(folder))
            ]
            times = [{"an answer during the run, at worst": [_run(client)]} for client in clients]
            for at, word in enumerate(SEARCHES):  # they take turns, so that a slow spell of the machine falls on both
                for client, own in zip(clients, times, strict=True):
                    for step, taken in _steps(client, at, word).items():
                        own.setdefault(step, []).append(taken)
    then, now = ({step: median(taken) for step, taken in own.items()} for own in times)
    rows = ([name, then[name], now[name], then[name] / now[name]] for name in now)
    print_table(["", "the last release", "now", "ratio"], rows)


def _both_releases(folder: Path) -> list[dict[str, str]]:
    """Install and compile the last release. Return the environment for it, and then that for today's code."""
    installed(folder, LAST_RELEASE)("demo", "-o", folder / "demo")
    return [{"PYTHONPATH": str(folder / f"installed-{LAST_RELEASE}")}, {}]


def _run(client: Client) -> float:
    """Find the themes, and return the longest wait for an answer meanwhile."""
    client.do("configure", {"setup": {"text": ["text"]}})
    return max(client.do("run", {}))


def _steps(client: Client, theme: int, word: str) -> dict[str, float]:
    times = {"a page of texts": seconds(client.ask, "/texts", {"theme": theme})}
    times["a search"] = seconds(client.ask, "/texts", {"search": word})
    times["a rename"] = seconds(client.do, "describe", {"theme": theme, "name": f"Theme {theme}"})
    times["a merge"] = seconds(client.do, "merge", {"themes": [theme, theme + 10]})
    rows = [one["row"] for one in client.ask("/texts", {"search": word})["rows"][:8]]
    times["a correction"] = seconds(client.do, "correct", {"rows": rows, "themes": [theme]})
    times["learning from corrections"] = seconds(client.do, "learn", {})
    return times


if __name__ == "__main__":
    run_sections(__doc__, [speed, learning])
