"""The app on 100,000 titles, through its real server, beside the first release's command on the same file."""

import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
from common import FIRST_RELEASE, corpus, installed, print_table, run_sections, seconds

ROWS = 100_000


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
            time.sleep(0.1)
            waits.append(seconds(lambda: self.state.update(self.ask(""))))
        return waits


def speed(arguments: Any) -> None:
    """Each time over that of the first release's `cluster`; medians of 5"""
    texts = corpus(arguments.data, "reddit_titles")["text"]
    with tempfile.TemporaryDirectory() as folder:
        with (file := Path(folder, "titles.csv")).open("w", encoding="utf-8", newline="") as opened:
            rows = np.random.default_rng(0).permutation(len(texts))[:ROWS]
            csv.writer(opened).writerows([["text"], *([texts[row]] for row in rows)])
        old = installed(Path(folder), FIRST_RELEASE)
        reference = seconds(old, "cluster", file, "-o", Path(folder, "out"), repeats=2)
        command = [sys.executable, "-m", "textshoal", "app", Path(folder, "projects"), "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                times = _times(Client(server.stdout.readline().strip(), file))
            finally:
                server.terminate()
    rows = ([name, median(own), median(own) / reference] for name, own in times.items())
    print_table(["", "seconds", "ratio"], [["the first release's command", reference, 1.0], *rows])


def _times(client: Client) -> dict[str, list[float]]:
    client.do("configure", {"setup": {"text": ["text"]}})
    times = {"an answer during the run, at worst": [max(client.do("run", {}))]}
    for at, word in enumerate(["cat", "first time", "game*", "help", "new york"]):
        own = {"a page of texts": seconds(client.ask, "/texts", {"theme": at})}
        own["a search"] = seconds(client.ask, "/texts", {"search": word})
        own["a rename"] = seconds(client.do, "describe", {"theme": at, "name": f"Theme {at}"})
        own["a merge"] = seconds(client.do, "merge", {"themes": [at, at + 10]})
        rows = [one["row"] for one in client.ask("/texts", {"search": word})["rows"][:8]]
        own["a correction"] = seconds(client.do, "correct", {"rows": rows, "themes": [at]})
        own["learning from corrections"] = seconds(client.do, "learn", {})
        for name, taken in own.items():
            times.setdefault(name, []).append(taken)
    return times


if __name__ == "__main__":
    run_sections(__doc__, [speed])
