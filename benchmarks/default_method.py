"""The default method's accuracy beside k-means and BERTopic. The first run embeds every corpus, which is slow."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from common import SEEDS, TEN, ask_rival, corpus, embedded, model_for, n_classes, print_table, run_sections, seconds
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.cluster import contingency_matrix

from textshoal import SentenceEncoder, TextClusterer, metrics

BY_MEANING = ("search_snippets", "agnews", "banking77", "clinc150")
TORCH = "sentence-transformers"
TIMED = ("news_t", "stackoverflow")


def fits(name: str, texts: list[str], k: Any, **settings: Any) -> list[TextClusterer]:
    return [model_for(name, k, random_state=seed, **settings).fit(texts) for seed in SEEDS]


def mean_score(truth: Any, labellings: list[Any], measure: Any = metrics.accuracy) -> float:
    return float(np.mean([measure(truth, labels) for labels in labellings]))


def kmeans(rows: Any, k: int) -> list[Any]:
    return [KMeans(k, n_init=1, random_state=seed).fit_predict(rows) for seed in SEEDS]


def confidence_gap(truth: Any, model: TextClusterer) -> float:
    """Accuracy of the more confident half of the texts, less that of the other half."""
    classes, clusters = (np.unique(labels, return_inverse=True)[1] for labels in (truth, model.labels_))
    matched = np.zeros((classes.max() + 1, clusters.max() + 1), bool)
    matched[linear_sum_assignment(contingency_matrix(classes, clusters), maximize=True)] = True
    lower, upper = np.array_split(matched[classes, clusters][np.argsort(model.confidence_, kind="stable")], 2)
    return float(upper.mean() - lower.mean())


def words(arguments: Any) -> None:
    """Words only, mean of 3 seeds"""

    def rows() -> Iterator[list[Any]]:
        for name in TEN:
            texts, truth = map(corpus(arguments.data, name).get, ("text", "label"))
            given, automatic = fits(name, texts, n_classes(truth)), fits(name, texts, "auto")
            yield [
                name,
                mean_score(truth, kmeans(TfidfVectorizer(stop_words="english").fit_transform(texts), n_classes(truth))),
                mean_score(truth, [model.labels_ for model in given]),
                mean_score(truth, [model.labels_ for model in automatic]),
                f"{np.mean([model.n_clusters_ for model in automatic]):.0f} ({n_classes(truth)})",
                float(np.mean([metrics.ari(given[seed - 1].labels_, given[seed].labels_) for seed in SEEDS])),
                float(np.mean([confidence_gap(truth, model) for model in given])),
            ]

    header = [
        "",
        "k-means on TF-IDF",
        "textshoal",
        "automatic k",
        "k found (true)",
        "ARI of two seeds",
        "confidence gap",
    ]
    print_table(header, rows(), mean=True)


def embeddings(arguments: Any) -> None:
    """With embeddings: ACC at the true k, mean of 3 seeds"""

    def rows() -> Iterator[list[Any]]:
        for name in TEN:
            texts, truth = map(corpus(arguments.data, name).get, ("text", "label"))
            vectors, k = embedded(texts), n_classes(truth)
            ours = [model.labels_ for model in fits(name, texts, k, embed=vectors)]
            yield [name, mean_score(truth, kmeans(vectors, k)), mean_score(truth, ours)]

    print_table(["", "k-means", "textshoal"], rows(), mean=True)


def models(arguments: Any) -> None:
    """Other embedding models, at the true k, mean of 3 seeds. It needs the sentence-transformers extra"""

    def rows(model: str, names: tuple[str, ...], measure: Any) -> Iterator[list[Any]]:
        for name in names:
            texts, truth = map(corpus(arguments.data, name).get, ("text", "label"))
            vectors = SentenceEncoder(f"sentence-transformers/{model}", backend=TORCH).encode(texts)
            ours = [one.labels_ for one in fits(name, texts, n_classes(truth), embed=vectors)]
            yield [name, mean_score(truth, ours, measure)]

    stronger, multilingual = "all-mpnet-base-v2", "paraphrase-multilingual-MiniLM-L12-v2"
    print_table([stronger, "ACC"], rows(stronger, BY_MEANING, metrics.accuracy), mean=True)
    print_table([multilingual, "NMI"], rows(multilingual, ("de_sib200", "zh_thucnews"), metrics.nmi))


def model_cost(arguments: Any) -> None:
    """The time to embed 1,000 texts of banking77 with all-mpnet-base-v2, over that with the default model"""
    texts, times = corpus(arguments.data, "banking77")["text"][::13], []
    for encoder in (SentenceEncoder("sentence-transformers/all-mpnet-base-v2", backend=TORCH), SentenceEncoder()):
        with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, TEXTSHOAL_CACHE=empty):
            encoder.encode(["loading the model is not timed"])
            times.append(seconds(encoder.encode, texts))
    print(f"{times[0] / times[1]:.1f} times.")


def run_bertopic(arguments: Any, names: tuple[str, ...]) -> dict[str, Any]:
    if not arguments.bertopic:
        print("Not run: give --bertopic.")
        return {}
    with tempfile.TemporaryDirectory() as folder:
        question = {}
        for name in names:
            texts, truth = map(corpus(arguments.data, name).get, ("text", "label"))
            np.save(path := Path(folder, f"{name}.npy"), embedded(texts))
            question[name] = {"texts": texts, "k": n_classes(truth), "embeddings": str(path)}
        return ask_rival(arguments.bertopic, "bertopic_fit.py", corpora=question)


def bertopic(arguments: Any) -> None:
    """BERTopic on the same embeddings, one run"""
    if answers := run_bertopic(arguments, TEN):
        rows = (
            [name, metrics.accuracy(corpus(arguments.data, name)["label"], answers[name]["labels"])] for name in TEN
        )
        print_table(["", "ACC"], rows, mean=True)


def speed(arguments: Any) -> None:
    """BERTopic's time to embed and fit, over that of a words-only fit"""
    for name, answer in run_bertopic(arguments, TIMED).items():
        texts, truth = map(corpus(arguments.data, name).get, ("text", "label"))
        with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, TEXTSHOAL_CACHE=empty):
            embedding = seconds(SentenceEncoder().encode, texts)
        ours = seconds(model_for(name, n_classes(truth)).fit, texts, repeats=2)
        whole, fit_alone = (embedding + answer["seconds"]) / ours, answer["seconds"] / ours
        print(f"{name}: {whole:.0f} times, or {fit_alone:.0f} for its fit alone.")


def groups(arguments: Any) -> None:
    """The coarse level with automatic k, words only, mean of 3 seeds"""
    rows = []
    for name, column in (("clinc150", "domain"), ("agnews", "label"), ("search_snippets", "label")):
        texts, truth = map(corpus(arguments.data, name).get, ("text", column))
        found = [
            np.array([*(one.group for one in model.clusters_), -1])[model.labels_]
            for model in fits(name, texts, "auto")
        ]
        count = f"{np.mean([labels.max() + 1 for labels in found]):.0f} ({n_classes(truth)})"
        rows.append([name, count, mean_score(truth, found), mean_score(truth, found, metrics.nmi)])
    print_table(["", "groups found (true)", "ACC", "NMI"], rows)


def languages(arguments: Any) -> None:
    """Other languages and survey answers: words only, true k, no language setting, mean of 3 seeds"""
    rows = []
    for name in ("thai_truevoice", "zh_thucnews", "de_sib200", "survey_problems"):
        texts, truth = map(corpus(arguments.data, name).get, ("text", "label"))
        ours = [model.labels_ for model in fits(name, texts, n_classes(truth))]
        characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), min_df=2).fit_transform(texts)
        rival = mean_score(truth, kmeans(characters, n_classes(truth)), metrics.nmi)
        rows.append([name, rival, mean_score(truth, ours, metrics.nmi), mean_score(truth, ours)])
    print_table(["", "k-means on character n-grams, NMI", "textshoal, NMI", "textshoal, ACC"], rows)


if __name__ == "__main__":
    run_sections(
        __doc__,
        [words, embeddings, bertopic, speed, groups, languages, models, model_cost],
        bertopic="the Python of an environment with BERTopic",
    )
