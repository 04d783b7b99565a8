"""--labels with the few labels that people have, beside logistic regression on TF-IDF."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from common import corpus, embedded, n_classes, print_table, run_sections
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from textshoal import TextClusterer

DRAWS = range(3)


def five_of_each(truth: Any, classes: Any, seed: int) -> Any:
    rng, given = np.random.default_rng(seed), np.zeros(len(truth), bool)
    for name in classes:
        given[rng.permutation(np.flatnonzero(truth == name))[:5]] = True
    return given


def guided(texts: list[str], truth: Any, given: Any, **settings: Any) -> TextClusterer:
    return TextClusterer(**settings).fit(texts, np.where(given, truth, ""))


def accuracy(texts: list[str], truth: Any, draws: list[Any], **settings: Any) -> float:
    """On the rows that were not labelled."""
    models = [guided(texts, truth, given, **settings) for given in draws]
    names = [np.array([*(one.name for one in model.clusters_), ""])[model.labels_] for model in models]
    return float(np.mean([np.mean((found == truth)[~given]) for found, given in zip(names, draws, strict=True)]))


def regression(rows: Any, truth: Any, draws: list[Any]) -> float:
    models = [LogisticRegression(C=10, max_iter=300).fit(rows[given], truth[given]) for given in draws]
    return float(
        np.mean([model.score(rows[~given], truth[~given]) for model, given in zip(models, draws, strict=True)])
    )


def five_labels(arguments: Any) -> None:
    """Five labels a class: accuracy on the other rows, mean of 3 draws"""

    def rows() -> Iterator[list[Any]]:
        for name in ("stackoverflow", "banking77", "clinc150", "search_snippets"):
            texts, truth = map(corpus(arguments.data, name).get, ("text", "label"))
            draws = [five_of_each(truth, np.unique(truth), seed) for seed in DRAWS]
            rival = regression(TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts), truth, draws)
            yield [
                name,
                rival,
                accuracy(texts, truth, draws),
                accuracy(texts, truth, draws, embed=embedded(texts)),
            ]

    print_table(["", "logistic regression", "textshoal", "with embeddings"], rows(), mean=True)


def a_fifth_labelled(arguments: Any) -> None:
    """A fifth of the rows labelled: accuracy on the other rows, mean of 3 draws"""
    rows = []
    for name, columns in (("webkb", ("label", "university")), ("thai_truevoice", ("label", "action", "object"))):
        table = corpus(arguments.data, name)
        texts = table["text"]
        draws = [np.random.default_rng(seed).random(len(texts)) < 0.2 for seed in DRAWS]
        features = {"analyzer": "char_wb", "ngram_range": (1, 3)} if name.startswith("thai") else {}
        tfidf = TfidfVectorizer(sublinear_tf=True, min_df=2, **features).fit_transform(texts)
        rows += [
            [f"{name} by {column}", regression(tfidf, table[column], draws), accuracy(texts, table[column], draws)]
            for column in columns
        ]
    print_table(["", "logistic regression", "textshoal"], rows)


def missing_classes(arguments: Any) -> None:
    """banking77 with five labels a class, none for a quarter of the classes, and k = 77; mean of 3 draws"""
    texts, truth = map(corpus(arguments.data, "banking77").get, ("text", "label"))
    rows = []
    for title, embed in (("words only", False), ("with embeddings", embedded(texts))):
        recovered = []
        for seed in DRAWS:
            missing, named = np.split(
                np.random.default_rng(seed).permutation(np.unique(truth)), [n_classes(truth) // 4]
            )
            model = guided(texts, truth, five_of_each(truth, named, seed), n_clusters=n_classes(truth), embed=embed)
            new = [model.labels_ == one.cluster for one in model.clusters_ if one.name not in named]
            f1 = [
                max(2 * np.sum(own & (truth == name)) / (own.sum() + np.sum(truth == name)) for own in new)
                for name in missing
            ]
            recovered.append(np.sum(np.array(f1) >= 0.5))
        rows.append([title, f"{np.mean(recovered):.1f} of {len(missing)}"])
    print_table(["", "classes that come back as a new cluster (F1 of .5 or more)"], rows)


if __name__ == "__main__":
    run_sections(__doc__, [five_labels, a_fifth_labelled, missing_classes])
