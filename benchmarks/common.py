"""What the benchmarks share: the corpora, timing, and printing tables as Markdown."""

import argparse
import csv
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from textshoal import SentenceEncoder, TextClusterer, TextshoalWarning
from textshoal.text.words import wording

TOKENISED = ("tweet", "news_t", "news_s", "news_ts")
TEN = (*TOKENISED, "stackoverflow", "search_snippets", "agnews", "biomedical", "banking77", "clinc150")
LAST_RELEASE = "a86318f"
SEEDS = range(3)
HERE = Path(__file__).parent

warnings.simplefilter("ignore", TextshoalWarning)


def run_sections(description: str | None, sections: Sequence[Callable[[Any], None]], **rivals: str) -> None:
    """Each section is a function of the parsed arguments. `rivals` maps an option to its help."""
    names = [section.__name__ for section in sections]
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of NAME.csv.gz corpora")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    for rival, text in rivals.items():
        parser.add_argument(f"--{rival}", metavar="PYTHON", help=text)
    arguments = parser.parse_args()
    for section in sections:
        if section.__name__ in arguments.only:
            print(f"\n{section.__doc__}\n", flush=True)
            section(arguments)


def corpus(data: Path, name: str) -> dict[str, Any]:
    """Each column of a corpus: the texts as a list, the others as arrays."""
    csv.field_size_limit(10**7)
    with gzip.open(data / f"{name}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    return {name: list(cells) if name == "text" else np.array(cells) for name, cells in columns.items()}


def model_for(name: str, n_clusters: Any = "auto", **settings: Any) -> TextClusterer:
    return TextClusterer(n_clusters, pretokenized=name in TOKENISED, **settings)


def embedded(texts: Sequence[str]) -> Any:
    """The vectors that `--embed` gives the texts."""
    return SentenceEncoder(eight_bits=True).encode([wording(text) for text in texts])


def n_classes(labels: Any) -> int:
    return len(np.unique(labels))


def seconds(work: Callable[..., Any], *arguments: Any, repeats: int = 1) -> float:
    """The best of `repeats` times, by the clock."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def time_ratio(first: Callable[[], Any], second: Callable[[], Any], repeats: int) -> float:
    """The first's best time over the second's. They alternate, so that a slow spell of the machine falls on both."""
    times = [(seconds(first), seconds(second)) for _ in range(repeats)]
    return min(one for one, _ in times) / min(other for _, other in times)


def ask_rival(python: str, script: str, **question: Any) -> dict[str, Any]:
    """Run a script of rivals/ in its own environment. It reads one JSON file and prints one JSON line."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(question, file)
        file.flush()
        done = subprocess.run([python, HERE / "rivals" / script, file.name], check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout.splitlines()[-1])


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], digits: int = 3, mean: bool = False) -> None:
    def show(row: Sequence[Any]) -> None:
        print(
            "| " + " | ".join(f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )

    show(header)
    print("|---" * len(header) + "|")
    shown = []
    for row in rows:
        show(row)
        shown.append(row)
    if mean:
        columns = list(zip(*shown, strict=True))[1:]
        show(
            [
                "**mean**",
                *(float(np.mean(cells)) if all(isinstance(cell, float) for cell in cells) else "" for cells in columns),
            ]
        )


def save_figure(figure: Any, name: str) -> None:
    path = HERE.parent / "docs" / "images" / name
    figure.savefig(path, dpi=90, bbox_inches="tight")
    print(f"Wrote {path}")


def installed(folder: Path, commit: str | None = None) -> Callable[..., Any]:
    """The command of a commit, or of the working tree, installed in `folder` and run on this Python's dependencies."""
    source, target = HERE.parent, folder / f"installed-{commit}"
    if commit:
        subprocess.run(["git", "-C", source, "archive", "-o", folder / f"{commit}.zip", commit], check=True)
        shutil.unpack_archive(folder / f"{commit}.zip", source := folder / commit)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target, source]
    subprocess.run(pip, check=True, capture_output=True)

    def command(*arguments: Any, **environment: str) -> None:
        whole = [sys.executable, "-m", "textshoal", *map(str, arguments)]
        subprocess.run(
            whole, check=True, capture_output=True, env=os.environ | environment | {"PYTHONPATH": str(target)}
        )

    return command
