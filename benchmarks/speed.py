"""Whole processes, beside the last release's and rivals' on the same files. Run it alone on the machine."""

import csv
import gzip
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from common import HERE, LAST_RELEASE, SEEDS, corpus, installed, n_classes, print_table, run_sections, seconds

K = 497
EMBEDDED = ("banking77", "stackoverflow")


@contextmanager
def titles_in_a_folder(data: Path) -> Iterator[tuple[Path, Path]]:
    with tempfile.TemporaryDirectory() as name:
        with gzip.open(data / "reddit_titles.csv.gz") as packed, Path(name, "titles.csv").open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        yield Path(name), Path(name, "titles.csv")


def medians(works: list[Callable[[], Any]], repeats: int) -> list[float]:
    """Of each one's seconds. They take turns, so that a slow spell of the machine falls on all."""
    return [*map(median, zip(*([seconds(work) for work in works] for _ in range(repeats)), strict=True))]


def warm(folder: Path) -> Callable[..., Any]:
    today = installed(folder)
    today("demo", "-o", folder / "demo")
    return today


def last_release(arguments: Any) -> None:
    """Seconds, and how many times as fast today's code is"""
    with titles_in_a_folder(arguments.data) as (folder, titles):
        runs = {folder / "then": installed(folder, LAST_RELEASE), folder / "now": installed(folder)}
        with (complaints := folder / "complaints.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(zip(["text", *corpus(arguments.data, "airline_complaints")["text"][:4000]]))

        def row(
            title: str, repeats: int, given: Callable[[Path], list[Any]], cache: str = "TEXTSHOAL_CACHE"
        ) -> list[Any]:
            def with_an_empty_cache(out: Path) -> None:
                runs[out](*given(out), **{cache: tempfile.mkdtemp(dir=folder)})

            then, now = medians([partial(with_an_empty_cache, out) for out in runs], repeats)
            return [title, then, now, then / now]

        rows = [
            row("The first demo", 5, lambda out: ["demo", "-o", out], cache="NUMBA_CACHE_DIR"),
            row("A warm demo", 15, lambda out: ["demo", "-o", out]),
            row("--multi --embed", 5, lambda out: ["cluster", complaints, "--multi", "--embed", "-o", out]),
            row(f"cluster -k {K}", 7, lambda out: ["cluster", titles, "--text", "text", "-k", K, "-o", out]),
            row("assign", 7, lambda out: ["assign", out / "model.shoal", titles, "-o", folder / "assigned"]),
        ]
    print_table(["", "then", "now", "ratio"], rows, digits=2)


def minibatch(arguments: Any) -> None:
    """pandas, TF-IDF and MiniBatchKMeans on reddit_titles, beside our command"""
    with titles_in_a_folder(arguments.data) as (folder, titles):
        ours = partial(warm(folder), "cluster", titles, "--text", "text", "-k", K, "-o", folder / "out")
        script, times = HERE / "rivals" / "minibatch_kmeans.py", []
        for seed in SEEDS:  # its time depends on when it happens to stop early
            theirs = partial(subprocess.run, [sys.executable, script, titles, str(K), str(seed)], check=True)
            times.append((seconds(ours), seconds(theirs)))
    print_table(["ours", "theirs"], times, digits=1)
    print(
        f"Of the medians, theirs is {median(one for _, one in times) / median(one for one, _ in times):.2f} times ours."
    )


def second_core(arguments: Any) -> None:
    """What `cluster` on reddit_titles gains from a second core, beside what two separate runs gain"""
    with titles_in_a_folder(arguments.data) as (folder, titles), ThreadPoolExecutor(2) as pool:
        today = warm(folder)

        def run(out: str, jobs: int = 1) -> None:
            today("cluster", titles, "--text", "text", "-k", K, "--jobs", jobs, "-o", folder / out)

        one, two, both = medians([partial(run, "a"), partial(run, "a", 2), lambda: [*pool.map(run, "ab")]], 3)
    print(f"We gain {one / two:.2f} times, and two runs {2 * one / both:.2f}: a share of {both / two / 2:.0%}.")


def embedding(arguments: Any) -> None:
    """`cluster --embed` with an empty cache, beside BERTopic with the same model: seconds"""
    if not arguments.bertopic:
        print("Not run: give --bertopic.")
        return
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        today = warm(folder)
        for title in EMBEDDED:
            columns, path = corpus(arguments.data, title), folder / f"{title}.csv"
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([text] for text in ["text", *columns["text"]])
            k, cache = str(n_classes(columns["label"])), str(folder / title)
            ours = seconds(
                partial(today, "cluster", path, "--embed", "-k", k, "-o", folder / "out", TEXTSHOAL_CACHE=cache)
            )
            script = HERE / "rivals" / "bertopic_whole.py"
            theirs = seconds(partial(subprocess.run, [arguments.bertopic, script, path, k], check=True))
            rows.append([title, theirs, ours, theirs / ours])
    print_table(["", "BERTopic", "textshoal", "ratio"], rows, digits=2)


if __name__ == "__main__":
    run_sections(
        __doc__,
        [last_release, minibatch, second_core, embedding],
        bertopic="the Python of an environment with BERTopic and sentence-transformers",
    )
