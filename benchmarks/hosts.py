"""Dask on several hosts, each a network namespace of this machine. It needs Linux, root and iproute2."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from common import corpus, print_table, run_sections

HOSTS = {"scheduler": "10.213.0.1", "first": "10.213.0.2", "second": "10.213.0.3", "client": "10.213.0.4"}
ADDRESS = f"tcp://{HOSTS['scheduler']}:8786"
N_FILES, CODED_ROWS = 8, 300
COMPARED = ("clusters.csv", "codings.csv", "groups.csv", "banner.csv", "changes.csv", "segments.csv")


def _namespace(host: str) -> str:
    return f"shoal{os.getpid()}-{host}"


def _ip(*arguments: str) -> None:
    subprocess.run(["ip", *arguments], check=True)


@contextmanager
def network() -> Iterator[None]:
    """Make a namespace for each host, joined by a bridge that is in a namespace of its own."""
    switch = _namespace("switch")
    with ExitStack() as stack:
        for name in [switch, *map(_namespace, HOSTS)]:
            _ip("netns", "add", name)
            stack.callback(_ip, "netns", "delete", name)
        _ip("-n", switch, "link", "add", "bridge0", "up", "type", "bridge")
        for host, address in HOSTS.items():
            own = _namespace(host)
            _ip("-n", switch, "link", "add", f"to-{host}", "type", "veth", "peer", "name", "eth0", "netns", own)
            _ip("-n", switch, "link", "set", f"to-{host}", "master", "bridge0", "up")
            _ip("-n", own, "address", "add", f"{address}/24", "dev", "eth0")
            for link in ("lo", "eth0"):
                _ip("-n", own, "link", "set", link, "up")
        yield


@contextmanager
def on(host: str, module: str, *arguments: Any, **options: Any) -> Iterator[subprocess.Popen[str]]:
    command = ["ip", "netns", "exec", _namespace(host), sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def _sent_megabytes(host: str) -> float:
    path = "/proc/net/dev"
    lines = subprocess.check_output(["ip", "netns", "exec", _namespace(host), "cat", path], text=True).splitlines()
    return next(int(line.split()[9]) for line in lines if "eth0" in line) / 1e6


def _write_input(data: Path, folder: Path) -> list[Any]:
    """Write the complaints as several files, with a coded sample, and return the command's arguments."""
    table = corpus(data, "airline_complaints")
    (folder / "in").mkdir()
    for at, rows in enumerate(np.array_split(np.arange(len(table["text"])), N_FILES)):
        with (folder / "in" / f"{at}.csv").open("w", encoding="utf-8", newline="") as file:
            names = ("text", "airline", "date")
            csv.writer(file).writerows([names, *([table[name][row] for name in names] for row in rows)])
    drawn = np.random.default_rng(0).permutation(len(table["text"]))[:CODED_ROWS]
    with (folder / "sample.csv").open("w", encoding="utf-8", newline="") as file:
        coded = ([row + 1, table["text"][row], table["label"][row] or "(none)"] for row in drawn)
        csv.writer(file).writerows([["row", "text", "label"], *coded])
    findings = ["--by", "airline", "--date", "date", "--sentiment", "--deck"]
    return ["cluster", folder / "in", "--text", "text", "--multi", "--coded", folder / "sample.csv", *findings, "-q"]


def hosts(arguments: Any) -> None:
    """airline_complaints in 8 files, with --multi, a coded sample and findings"""
    with tempfile.TemporaryDirectory() as name, network(), ExitStack() as stack:
        folder = Path(name)
        job, quiet = _write_input(arguments.data, folder), {"stderr": subprocess.DEVNULL}
        stack.enter_context(
            on("scheduler", "dask", "scheduler", "--host", HOSTS["scheduler"], "--no-dashboard", **quiet)
        )

        def worker(host: str) -> subprocess.Popen[str]:
            options = ["--nthreads", 1, "--no-nanny", "--no-dashboard", "--host", HOSTS[host]]
            return stack.enter_context(on(host, "dask", "worker", ADDRESS, *options, **quiet))

        def run(out: str, *more: str, victim: Any = None, after: float = 0) -> list[Any]:
            start, sent = time.perf_counter(), sum(map(_sent_megabytes, HOSTS))
            with on("client", "textshoal", *job, "-o", folder / out, *more, stderr=subprocess.PIPE) as client:
                if victim:
                    time.sleep(after)
                    assert client.poll() is None, "the run ended before the worker was killed"
                    victim.kill()
                _, said = client.communicate()
                assert client.returncode == 0, said
            is_same = all(
                (folder / out / one).read_bytes() == (folder / "alone" / one).read_bytes() for one in COMPARED
            )
            return [time.perf_counter() - start, sum(map(_sent_megabytes, HOSTS)) - sent, is_same]

        rows = [["One machine", *run("alone")]]
        _, second = worker("first"), worker("second")
        run("warming", "--scheduler", ADDRESS)
        rows.append(["Two workers", *run("two", "--scheduler", ADDRESS)])
        for share in (0.45, 0.7):
            killed = run(f"killed{share}", "--scheduler", ADDRESS, victim=second, after=share * rows[1][1])
            rows.append([f"One killed at {share:.0%} of that time", *killed])
            second = worker("second")
            run("warming", "--scheduler", ADDRESS)
    print_table(["", "seconds", "MB sent", "the same tables"], rows, digits=1)


if __name__ == "__main__":
    run_sections(__doc__, [hosts])
