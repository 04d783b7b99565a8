"""Time and memory at size, and the gain from more Dask workers. Run it alone on the machine."""

import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
from common import SEEDS, corpus, print_table, run_sections, time_ratio
from distributed import LocalCluster
from rivals.minibatch_kmeans import minibatch_kmeans
from sklearn.feature_extraction.text import CountVectorizer

from textshoal import TextClusterer, TextVectorizer, metrics
from textshoal.tables.read import ReadOptions, read_sources
from textshoal.tables.sources import Source

REDDIT = "reddit_titles.csv.gz"
K = 497
PLANTED_WORDS = "quokka zamboni marzipan kerning bodkin tarragon oboe plinth gusset ferrule lanyard trivet".split()


def command(*arguments: Any) -> tuple[float, float]:
    """The seconds that the whole command takes, and the peak GB of all its processes together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "textshoal", *map(str, arguments), "--quiet"])
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - start, peak / 1e9


def write_csv(path: Path, rows: Iterable[Iterable[str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(["text", "label"])
        csv.writer(file).writerows(rows)
    return path


def recombined(columns: dict[str, Any], times: int) -> Iterable[tuple[str, str]]:
    """Distinct rows: the first half of each title, with the second half of another from its forum."""
    rng, words, truth = np.random.default_rng(0), [text.split() for text in columns["text"]], columns["label"]
    for _ in range(times):
        partner = np.empty(len(truth), int)
        partner[np.argsort(truth, kind="stable")] = np.lexsort((rng.random(len(truth)), truth))
        for own, other, label in zip(words, map(words.__getitem__, partner.tolist()), truth.tolist(), strict=True):
            yield " ".join(own[: (len(own) + 1) // 2] + other[len(other) // 2 :]), label


def sizes(arguments: Any) -> None:
    """The whole command, from process start to the last file"""
    columns, rows = corpus(arguments.data, "reddit_titles"), []
    pairs = list(zip(columns["text"], columns["label"].tolist(), strict=True))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [
            (n, k, write_csv(folder / f"{n}.csv", pairs[:: len(pairs) // n][:n]))
            for n, k in ((1000, 20), (20_000, 100))
        ]
        files += [
            (len(pairs), K, arguments.data / REDDIT),
            (10 * len(pairs), K, write_csv(folder / "ten.csv", recombined(columns, 10))),
        ]
        for n, k, path in files:
            fit = command("cluster", path, "-k", k, "-o", folder / str(n))
            assign = command(
                "assign", folder / str(min(n, len(pairs))) / "model.shoal", path, "-o", folder / "assigned"
            )
            multi = command("cluster", path, "-k", k, "--multi", "-o", folder / "multi")
            rows.append([f"{n:,}", k, *fit, *assign, *multi])
        found = pd.read_csv(folder / str(len(pairs)) / "assignments.csv", usecols=["cluster"])["cluster"].to_numpy()
    print_table(
        ["texts", "k", "cluster, seconds", "peak GB", "assign, seconds", "peak GB", "--multi", "peak GB"],
        rows,
        digits=2,
    )

    results = [("textshoal", found)]
    results += [(f"MiniBatchKMeans, seed {seed}", minibatch_kmeans(arguments.data / REDDIT, K, seed)) for seed in SEEDS]
    print()
    print_table(
        ["reddit_titles, k = 497", "NMI", "largest cluster", "unassigned"],
        (
            [title, metrics.nmi(columns["label"], one), np.bincount(one + 1)[1:].max() / len(one), np.mean(one < 0)]
            for title, one in results
        ),
    )


def planted(arguments: Any) -> None:
    """A planted theme of 0.05% of reddit_titles: four of its twelve words, and two words of a real title"""
    texts, rng, rows = corpus(arguments.data, "reddit_titles")["text"], np.random.default_rng(0), []
    theme = [
        " ".join([*rng.permutation(PLANTED_WORDS)[:4], *texts[row].split()[:2]])
        for row in rng.integers(len(texts), size=len(texts) // 2000)
    ]
    for k in (K, "auto"):
        labels = TextClusterer(k).fit(theme + texts).labels_
        home = labels == np.bincount(labels[: len(theme)] + 1).argmax() - 1
        rows.append([k, home[: len(theme)].mean(), home[: len(theme)].sum() / home.sum()])
    print_table(["k", "share of the theme in one cluster", "share of that cluster that is the theme"], rows, digits=2)


def tokenising(arguments: Any) -> None:
    """From reddit_titles on disk to a count matrix"""
    path = arguments.data / REDDIT

    def ours() -> None:
        chunks = read_sources([Source(path, path.name)], ReadOptions())
        TextVectorizer().fit_transform([text for _, chunk in chunks for text in chunk.column("text")])

    def theirs() -> None:
        CountVectorizer(stop_words="english", min_df=2).fit_transform(pd.read_csv(path, keep_default_na=False)["text"])

    print(f"pandas and CountVectorizer take {time_ratio(theirs, ours, 3):.2f} times as long.")


def workers(arguments: Any) -> None:
    """reddit_titles in eight files, on single-threaded Dask workers"""
    columns, times = corpus(arguments.data, "reddit_titles"), []
    pairs = list(zip(columns["text"], columns["label"].tolist(), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        files = [write_csv(Path(folder, f"{part}.csv"), pairs[part::8]) for part in range(8)]
        for count in (1, 2):
            with LocalCluster(
                n_workers=count, threads_per_worker=1, dashboard_address=None, silence_logs=40
            ) as cluster:
                options = ("-k", K, "--jobs", count, "--scheduler", cluster.scheduler_address)
                times.append(command("cluster", *files, *options, "-o", Path(folder, "out"))[0])
    print(f"Two workers are {times[0] / times[1]:.2f} times as fast as one.")


if __name__ == "__main__":
    run_sections(__doc__, [sizes, planted, tokenising, workers])
