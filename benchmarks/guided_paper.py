"""The experiments of the term-weighting paper. Every figure is GM × 100."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from common import corpus, n_classes, print_table, run_sections, save_figure, seconds
from sklearn.cluster import KMeans
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import normalize

from textshoal import CentroidClassifier, DistributionWeighting, SphericalKMeans, TextVectorizer
from textshoal.discovery.methods.guided.weighting import BASES
from textshoal.metrics import geometric_mean
from textshoal.runtime.threads import thread_map

TASKS = {
    "amazon": ("amazon", "label"),
    "webkb by type": ("webkb", "label"),
    "webkb by university": ("webkb", "university"),
    "20ng": ("20ng", "label"),
}
THAI = {f"thai by {column}": ("thai_truevoice", column) for column in ("label", "action", "object")}
PLAIN, SUPERVISED, UNSEEDED = (0, 0, 0), (-0.5, -1, 0.5), (-1, -0.5, 1)
RESTARTS = 100
PAPER = {
    "centroid": (91.15, 84.85, 95.80, 84.93),
    "seeded": (91.87, 80.52, 95.37, 83.65),
    "unseeded": (80.25, 66.91, 86.63, 71.81),
}


@cache
def counted(data: Path, name: str) -> Any:
    """The paper's preprocessing: no stop words or words under three letters, and stems."""
    return TextVectorizer(min_length=3, min_df=2).fit_transform(corpus(data, name)["text"])


@cache
def task(data: Path, title: str) -> tuple[Any, Any, list[tuple[Any, Any]]]:
    name, column = (TASKS | THAI)[title]
    truth = np.unique(corpus(data, name)[column], return_inverse=True)[1]
    return counted(data, name), truth, list(StratifiedKFold(5, shuffle=True, random_state=0).split(truth, truth))


def weighted(counts: Any, truth: Any, training: Any, exponents: Any, **settings: Any) -> tuple[Any, Any]:
    y = np.full(len(truth), -1)
    y[training] = truth[training]
    return DistributionWeighting(*exponents, **settings).fit_transform(counts, y), y


def score(data: Path, title: str, use: str, exponents: Any, n_folds: int = 5, **settings: Any) -> float:
    """On each fold's test part. Unseeded k-means clusters that part alone, as in the paper."""
    counts, truth, folds = task(data, title)

    def run(fold: tuple[Any, Any]) -> float:
        rows, y = weighted(counts, truth, fold[0], exponents, **settings)
        if use == "centroid":
            found = CentroidClassifier().fit(rows, y).predict(rows[fold[1]])
        elif use == "seeded":
            found = SphericalKMeans(seeded=True).fit_predict(rows, y)[fold[1]]
        else:
            found = SphericalKMeans(n_classes(truth), n_jobs=1).fit_predict(rows[fold[1]])
        return 100 * geometric_mean(truth[fold[1]], found)

    return float(np.mean(thread_map(run, folds[:n_folds], None)))


def best_of_100(data: Path, title: str) -> float:
    """The paper's way, on the first fold: the restart that matches the true labels best."""
    counts, truth, ((training, test), *_) = task(data, title)
    rows, k = weighted(counts, truth, training, UNSEEDED)[0][test], n_classes(truth)
    runs = thread_map(lambda seed: SphericalKMeans(k, 1, random_state=seed).fit_predict(rows), range(RESTARTS), None)
    return max(100 * geometric_mean(truth[test], labels) for labels in runs)


def main_table(arguments: Any) -> None:
    """The paper's Table 6, by 5-fold cross-validation"""

    def rows() -> Iterator[list[Any]]:
        for use, exponents in (("centroid", SUPERVISED), ("seeded", SUPERVISED), ("unseeded", UNSEEDED)):
            for name, own in (("plain TF-IDF", PLAIN), ("weighted", exponents)):
                yield [f"{use}, {name}", *(score(arguments.data, title, use, own) for title in TASKS | THAI)]
            if use == "unseeded":
                yield [
                    "unseeded, weighted, `tf=0.5`",
                    *(score(arguments.data, title, use, own, tf=0.5) for title in TASKS | THAI),
                ]
                yield ["unseeded, best of 100", *(best_of_100(arguments.data, title) for title in TASKS), "", "", ""]
            yield [f"{use}, paper" + ", best of 100" * (use == "unseeded"), *PAPER[use], "", "", ""]

    print_table(["", *TASKS, *THAI], rows(), digits=1)


def single_factors(arguments: Any) -> None:
    """The paper's Table 4: TF-IDF divided or multiplied by one deviation; centroid / seeded, mean of the four tasks"""

    def cell(exponents: Any, basis: str) -> str:
        means = (
            np.mean([score(arguments.data, title, use, exponents, 1, basis=basis) for title in TASKS])
            for use in ("centroid", "seeded")
        )
        return " / ".join(f"{mean:.1f}" for mean in means)

    rows = (
        [f"{sign} {factor}", *(cell(power * np.eye(3)[place], basis) for basis in BASES)]
        for place, factor in enumerate(("SD", "ACSD", "ICSD"))
        for sign, power in (("÷", -1), ("×", 1))
    )
    print_table(["", *BASES], rows)


def exponents(arguments: Any) -> None:
    """The paper's Table 5 for the centroid classifier: each exponent's count among the best 20 / worst 20 of 125"""
    searches = thread_map(
        lambda title: DistributionWeighting(search=True).fit(*task(arguments.data, title)[:2]), TASKS, None
    )
    ranked = np.array(
        sorted(searches[0].search_scores_, key=lambda grid: -sum(one.search_scores_[grid] for one in searches))
    )
    values = (-1, -0.5, 0, 0.5, 1)
    rows = (
        [
            factor,
            *(f"{np.sum(ranked[:20, place] == value)} / {np.sum(ranked[-20:, place] == value)}" for value in values),
        ]
        for place, factor in enumerate(("SD", "ACSD", "ICSD"))
    )
    print_table(["", *map(str, values)], rows)
    print(f"\nBest on average: {ranked[0].tolist()}")


def intention(arguments: Any) -> None:
    """The paper's Table 7: unseeded k-means on webkb, with weights from one labelling, scored against both"""
    titles, rows = ("webkb by type", "webkb by university"), []
    for title in titles:
        counts, truth, folds = task(arguments.data, title)
        found = [
            SphericalKMeans(n_classes(truth)).fit_predict(weighted(counts, truth, training, UNSEEDED)[0][test])
            for training, test in folds
        ]
        truths = (task(arguments.data, other)[1] for other in titles)
        rows.append(
            [
                title,
                *(
                    float(
                        np.mean(
                            [
                                100 * geometric_mean(other[test], labels)
                                for (_, test), labels in zip(folds, found, strict=True)
                            ]
                        )
                    )
                    for other in truths
                ),
            ]
        )
    print_table(["weights from", "against type", "against university"], rows, digits=1)


def sweeps(arguments: Any) -> None:
    """Unseeded k-means on the first fold, by the share of texts labelled and by k"""
    shares, multiples = (0.05, 0.1, 0.2, 0.4, 0.8), (1, 2, 3, 5)
    figure, (by_share, by_k) = plt.subplots(1, 2, figsize=(11, 3.4), sharey=True, layout="constrained")
    for colour, title in enumerate(TASKS):
        counts, truth, ((training, test), *_) = task(arguments.data, title)
        training = np.random.default_rng(0).permutation(training)
        for own, line in ((UNSEEDED, "-"), (PLAIN, ":")):
            sizes = [weighted(counts, truth, training[: int(share * len(truth))], own)[0][test] for share in shares]
            for axes, steps, trials in (
                (by_share, shares, [(rows, 1) for rows in sizes]),
                (by_k, multiples, [(sizes[-1], multiple) for multiple in multiples]),
            ):
                found = (SphericalKMeans(multiple * n_classes(truth)).fit_predict(rows) for rows, multiple in trials)
                axes.plot(
                    steps,
                    [100 * geometric_mean(truth[test], labels) for labels in found],
                    line,
                    color=f"C{colour}",
                    label=title if line == "-" else None,
                )
    by_share.set(xlabel="share of the texts labelled", ylabel="GM (dotted: plain TF-IDF)")
    by_k.set(xlabel="k, as a multiple of the number of classes", xticks=multiples)
    figure.legend(*by_share.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    save_figure(figure, "guided-sweeps.png")


def speed(arguments: Any) -> None:
    """Weighting and k-means on all of 20ng, beside scikit-learn's KMeans on the weighted matrix: k = 20, 10 restarts"""
    counts, truth, ((training, _), *_) = task(arguments.data, "20ng")
    rows = normalize(weighted(counts, truth, training, UNSEEDED)[0])
    SphericalKMeans(2, 1).fit(rows[:100])
    ours = seconds(lambda: SphericalKMeans(20, 10).fit(weighted(counts, truth, training, UNSEEDED)[0]))
    print(f"scikit-learn takes {seconds(KMeans(20, n_init=10, random_state=0).fit, rows) / ours:.1f} times as long.")


if __name__ == "__main__":
    run_sections(__doc__, [main_table, single_factors, exponents, intention, sweeps, speed])
