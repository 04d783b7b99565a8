"""A model on next week's texts."""

import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from common import corpus, model_for, n_classes, print_table, run_sections, seconds, time_ratio

from textshoal import TextVectorizer, metrics
from textshoal.cli import run as jobs
from textshoal.cli.app import run


def held_out(arguments: Any) -> None:
    """Fitted on 80% of the rows: ACC"""
    rows = []
    for name in ("banking77", "news_t"):
        texts, truth = map(corpus(arguments.data, name).get, ("text", "label"))
        texts, test = np.array(texts, object), np.random.default_rng(0).random(len(texts)) < 0.2
        model = model_for(name, n_classes(truth)).fit(texts[~test])
        rows.append(
            [
                name,
                metrics.accuracy(truth[~test], model.labels_),
                metrics.accuracy(truth[test], model.predict(texts[test])),
            ]
        )
    print_table(["", "those rows", "the other 20%"], rows)


def new_stories(arguments: Any) -> None:
    """news_t with a fifth of its stories left out; the batch is those stories and a fifth of the other texts"""
    texts, truth = map(corpus(arguments.data, "news_t").get, ("text", "label"))
    texts, rows = np.array(texts, object), []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        left_out = np.isin(truth, rng.permutation(np.unique(truth))[: n_classes(truth) // 5])
        batch = left_out | (rng.random(len(truth)) < 0.2)
        model, new = model_for("news_t", n_classes(truth[~batch])).fit(texts[~batch]), left_out[batch]
        flagged, n_old = model.assign(texts[batch]).flags != "", model.n_clusters_
        labels = model.partial_fit(texts[batch]).labels_
        shares = (flagged[new], flagged[~new], labels[new] >= n_old, (labels[~new] >= 0) & (labels[~new] < n_old))
        rows.append([f"draw {seed + 1}", *(float(share.mean()) for share in shares)])
    print_table(
        ["", "assign: left-out flagged", "others flagged", "update: left-out in new clusters", "others in old ones"],
        rows,
        mean=True,
    )


def nothing_new(arguments: Any) -> None:
    """Fitted with automatic k on some rows, then given as many more from the same corpus"""
    rows = []
    for name, size in product(("banking77", "stackoverflow", "news_t"), (300, 4000)):
        texts = np.random.default_rng(0).permutation(np.array(corpus(arguments.data, name)["text"], object))
        model, later = model_for(name).fit(texts[:size]), texts[size : 2 * size]
        flagged, n_old = float(np.mean(model.assign(later).flags != "")), model.n_clusters_
        model.partial_fit(later)
        rows.append([name, size, flagged, len(model.new_clusters_), float(np.mean(model.labels_ >= n_old))])
    print_table(["", "rows", "assign: flagged", "update: new clusters", "share in them"], rows)


def speed(arguments: Any) -> None:
    """Speed"""
    for name in ("news_t", "banking77", "stackoverflow"):
        texts, truth = map(corpus(arguments.data, name).get, ("text", "label"))
        model = model_for(name, n_classes(truth)).fit(texts)
        vectorizer = TextVectorizer(pretokenized=model.pretokenized).fit(texts)
        ratio = time_ratio(partial(model.predict, texts), partial(vectorizer.transform, texts), 30)
        print(f"{name}: predict takes {ratio:.1f} times as long as turning the texts into word counts.")

    fit, times, report = seconds(model.fit, texts), [], jobs.write_report
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(jobs, "write_report", lambda *given: times.append(seconds(report, *given))),
    ):
        run(["cluster", str(arguments.data / "stackoverflow.csv.gz"), "-k", "20", "-o", folder, "--quiet"])
        size = Path(folder, "report.html").stat().st_size
    print(f"stackoverflow: the report takes {times[0] / fit:.2f} times as long as the fit, and is {size / 1e6:.1f} MB.")


if __name__ == "__main__":
    run_sections(__doc__, [held_out, new_stories, nothing_new, speed])
