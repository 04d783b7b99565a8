"""Themes in real feedback, with no option set, beside topic models and k-means that are given a number."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from common import SEEDS, ask_rival, corpus, embedded, print_table, run_sections
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from textshoal import TextClusterer, metrics

SIX = (
    "airline_complaints",
    "patient_feedback",
    "app_reviews",
    "restaurant_sentences",
    "restaurant_reviews",
    "bank_requests",
)
RIVAL_THEMES = 32


def merged_f1(cells: Any, labels: Any) -> float:
    """For each of people's codes, the F1 of its best union of themes; then the mean. -1 is no theme."""
    coded, labels = [set(cell.split("|")) - {""} for cell in cells], np.asarray(labels)
    sizes, scores = np.bincount(labels[labels >= 0]), []
    for code in set().union(*coded):
        truth = np.array([code in own for own in coded])
        if truth.sum() >= max(10, 0.01 * len(truth)):
            hits = np.bincount(labels[truth & (labels >= 0)], minlength=len(sizes))
            order = np.argsort(-hits / np.maximum(sizes, 1), kind="stable")
            scores.append(np.max(2 * hits[order].cumsum() / (sizes[order].cumsum() + truth.sum())))
    return float(np.mean(scores))


def rivals(texts: list[str], vectors: Any, seed: int) -> list[Any]:
    counts = CountVectorizer(stop_words="english", min_df=2).fit_transform(texts)
    nmf = NMF(RIVAL_THEMES, max_iter=400, random_state=seed).fit_transform(TfidfTransformer().fit_transform(counts))
    lda = LatentDirichletAllocation(RIVAL_THEMES, random_state=seed).fit_transform(counts)
    kmeans = KMeans(RIVAL_THEMES, n_init=1, random_state=seed).fit_predict(vectors)
    return [nmf.argmax(axis=1), lda.argmax(axis=1), kmeans]


def bertopic_labels(arguments: Any) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        question = {}
        for name in SIX:
            texts = corpus(arguments.data, name)["text"]
            np.save(path := Path(folder, f"{name}.npy"), embedded(texts))
            question[name] = {"texts": texts, "k": RIVAL_THEMES, "embeddings": str(path)}
        return ask_rival(arguments.bertopic, "bertopic_fit.py", corpora=question)


def themes(arguments: Any) -> None:
    """Merged F1, mean of 3 seeds; BERTopic runs once"""
    bertopic = bertopic_labels(arguments) if arguments.bertopic else {}

    def rows() -> Iterator[list[Any]]:
        for name in SIX:
            texts, truth = map(corpus(arguments.data, name).get, ("text", "label"))
            vectors, scores, counts = embedded(texts), [], []
            for seed in SEEDS:
                ours = [TextClusterer(embed=embed, random_state=seed).fit_predict(texts) for embed in (False, vectors)]
                scores.append([merged_f1(truth, labels) for labels in rivals(texts, vectors, seed) + ours])
                counts.append([labels.max() + 1 for labels in ours])
            nmf, lda, kmeans, words, with_vectors = np.mean(scores, axis=0).tolist()
            found = ", ".join(f"{count:.0f}" for count in np.mean(counts, axis=0))
            topics = merged_f1(truth, bertopic[name]["labels"]) if bertopic else "not run"
            yield [name, lda, nmf, words, topics, kmeans, with_vectors, found]

    header = ["", "LDA", "NMF", "textshoal", "BERTopic", "k-means on embeddings", "textshoal --embed", "themes found"]
    print_table(header, rows(), mean=True)


def sizes(arguments: Any) -> None:
    """Random reddit titles with automatic k, mean of 3 seeds"""
    texts, truth = map(corpus(arguments.data, "reddit_titles").get, ("text", "label"))
    order, rows = np.random.default_rng(0).permutation(len(texts)), []
    for count in (10_000, 20_000, 30_000, 60_000):
        some = [texts[row] for row in order[:count]]
        runs = [TextClusterer(random_state=seed).fit_predict(some) for seed in SEEDS]
        nmi = float(np.mean([metrics.nmi(truth[order[:count]], labels) for labels in runs]))
        rows.append([f"{count:,}", f"{np.mean([labels.max() + 1 for labels in runs]):.0f}", nmi])
    print_table(["titles", "themes found", "NMI"], rows)


if __name__ == "__main__":
    run_sections(__doc__, [themes, sizes], bertopic="the Python of an environment with BERTopic")
