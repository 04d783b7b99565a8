"""The narrow-domain paper's method on twenty draws of 48 abstracts from each of two corpora. Figures are FM."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from common import corpus, n_classes, print_table, run_sections, seconds, time_ratio
from sklearn.cluster import DBSCAN, KMeans, SpectralClustering
from sklearn.feature_extraction.text import TfidfVectorizer

from textshoal import TermSelector, TextClusterer, TextshoalError, ThresholdKMeans
from textshoal.metrics import f_measure

CORPORA = ("cstr_48", "acl2020_48")
RUNS_PER_DRAW = 50  # 1,000 for each corpus


@cache
def draws(data: Path, name: str) -> list[tuple[list[str], Any]]:
    columns = corpus(data, name)
    rows = (np.flatnonzero(columns["draw"] == draw) for draw in np.unique(columns["draw"]))
    return [([columns["text"][row] for row in own], columns["label"][own]) for own in rows]


def tfidf(texts: list[str]) -> Any:
    return TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts)


def paper_runs(vectors: Any, n_runs: int) -> list[Any]:
    dense = vectors.toarray()
    return [ThresholdKMeans(random_state=seed).fit_predict(dense) for seed in range(n_runs)]


def variants(arguments: Any) -> None:
    """One run of the paper's method: mean / least / best of 1,000 runs, and the terms selected"""
    options: dict[str, dict[str, Any]] = {"automatic": {}}
    options |= {
        f"a = {a}, {search}": {"a": a, "b": 2, "search": search}
        for a in (1, 2, 4, 6)
        for search in ("genetic", "exact")
    }
    options |= {f"model {model}, exact": {"a": 4, "b": 2, "model": model, "search": "exact"} for model in (2, 3)}

    def cells(name: str, settings: dict[str, Any]) -> list[str]:
        found, terms = [], []
        for texts, truth in draws(arguments.data, name):
            with suppress(TextshoalError):  # a setting may leave a draw with no terms
                vectors = TermSelector(**settings).fit_transform(texts)
                found += [f_measure(truth, labels) for labels in paper_runs(vectors, RUNS_PER_DRAW)]
                terms.append(vectors.shape[1])
        failed = f" ({20 - len(terms)} draws had none)" if len(terms) < 20 else ""
        return [f"{np.mean(found):.2f} / {min(found):.2f} / {max(found):.2f}", f"{np.mean(terms):.0f}{failed}"]

    rows = (
        [title, *(cell for name in CORPORA for cell in cells(name, settings))] for title, settings in options.items()
    )
    print_table(["", CORPORA[0], "terms", CORPORA[1], "terms"], rows)
    selectors = [TermSelector().fit(texts) for name in CORPORA for texts, _ in draws(arguments.data, name)]
    within = sum(0.01 <= len(selector.terms_) / selector.n_words_ <= 0.025 for selector in selectors)
    print(f"\nThe automatic settings select 1 to 2.5% of the vocabulary on {within} of {len(selectors)} draws.")


def rivals(arguments: Any) -> None:
    """Mean over the 20 draws"""

    def dbscan(texts: list[str]) -> Any:
        distances = np.clip(1 - (tfidf(texts) @ tfidf(texts).T).toarray(), 0, None)
        return DBSCAN(np.median(np.sort(distances)[:, 2]), min_samples=3, metric="precomputed").fit_predict(distances)

    spectral = SpectralClustering(4, affinity="precomputed", random_state=0)
    methods: dict[str, Callable[[list[str]], Any]] = {
        "DBSCAN": dbscan,
        "k-means on TF-IDF, k = 4": lambda texts: KMeans(4, n_init=10, random_state=0).fit_predict(tfidf(texts)),
        "spectral, k = 4": lambda texts: spectral.fit_predict((tfidf(texts) @ tfidf(texts).T).toarray()),
        "`--method narrow`": TextClusterer(method="narrow").fit_predict,
        "`--method narrow -k 4`": TextClusterer(4, "narrow").fit_predict,
        "the default": TextClusterer().fit_predict,
        "the default, `-k 4`": TextClusterer(4).fit_predict,
        "the default, `-k 4 --embed`": TextClusterer(4, embed=True).fit_predict,
    }

    def rows() -> Iterator[list[Any]]:
        for title, method in methods.items():
            found = (
                [f_measure(truth, method(texts)) for texts, truth in draws(arguments.data, name)] for name in CORPORA
            )
            yield [title, *(float(np.mean(own)) for own in found)]

    print_table(["", *CORPORA], rows())


def speed(arguments: Any) -> None:
    """Speed"""
    vectors = TermSelector().fit_transform(draws(arguments.data, CORPORA[0])[0][0])
    print(f"1,000 runs on 48 abstracts: {seconds(paper_runs, vectors, 1000):.1f} seconds.")
    texts, truth = map(corpus(arguments.data, "acl2020").get, ("text", "label"))
    rival = KMeans(n_classes(truth), n_init=10, random_state=0)
    for method, k in (("narrow", "auto"), ("narrow", n_classes(truth)), ("consensus", n_classes(truth))):
        ratio = time_ratio(partial(TextClusterer(k, method).fit, texts), lambda: rival.fit(tfidf(texts)), 10)
        print(f"All of acl2020, {method}, k = {k}: {ratio:.1f} times the time of TF-IDF and KMeans with 10 restarts.")


if __name__ == "__main__":
    run_sections(__doc__, [variants, rivals, speed])
