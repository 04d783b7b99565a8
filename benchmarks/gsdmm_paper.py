"""GSDMM and GSDMM+ against their paper, and their speed against tweetopic."""

from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from common import TOKENISED, ask_rival, corpus, n_classes, print_table, run_sections, save_figure, seconds
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer

from textshoal import GSDMM, GSDMMPlus, TextVectorizer, metrics
from textshoal.runtime.threads import thread_map

PAPER = {
    "GSDMM": (".778 / .895", ".778 / .892", ".797 / .901", ".829 / .934"),
    "GSDMM+": (".870 / .914", ".830 / .906", ".855 / .929", ".889 / .957"),
}


@cache
def counted(data: Path, name: str) -> tuple[Any, Any]:
    columns = corpus(data, name)
    return TextVectorizer(pretokenized=True).fit_transform(columns["text"]), columns["label"]


def scores(data: Path, name: str, method: str, n_seeds: int, **settings: Any) -> Any:
    """Mean ACC, NMI and number of clusters."""
    counts, truth = counted(data, name)

    def run(seed: int) -> tuple[float, float, int]:
        if method == "k-means":
            labels = KMeans(n_classes(truth), n_init=1, random_state=seed).fit_predict(
                TfidfTransformer().fit_transform(counts)
            )
        else:
            model = GSDMM() if method == "GSDMM" else GSDMMPlus(n_classes(truth))
            labels = model.set_params(random_state=seed, **settings).fit_predict(counts)
        return metrics.accuracy(truth, labels), metrics.nmi(truth, labels), n_classes(labels)

    return np.mean(thread_map(run, range(n_seeds), 1 if method == "k-means" else None), axis=0)


def pair(values: Any) -> str:
    return f"{values[0]:.3f} / {values[1]:.3f}".replace("0.", ".")


def table(arguments: Any) -> None:
    """ACC / NMI, mean of 10 seeds"""
    rows = []
    for method in ("k-means", "GSDMM", "GSDMM+"):
        rows.append([method, *(pair(scores(arguments.data, name, method, 10)) for name in TOKENISED)])
        rows += [[f"{method}, paper", *PAPER[method]]] if method in PAPER else []
    print_table(["", *TOKENISED], rows)


def ablations(arguments: Any) -> None:
    """GSDMM+ with one part switched off: ACC, mean of 3 seeds"""
    variants = {
        "GSDMM+": {},
        **{f"no {part.replace('_', ' ')}": {part: False} for part in ("adaptive_init", "entropy_weights", "merge")},
    }
    figure, axes = plt.subplots(figsize=(9, 3))
    for place, (variant, settings) in enumerate(variants.items()):
        accuracies = [scores(arguments.data, name, "GSDMM+", 3, **settings)[0] for name in TOKENISED]
        axes.bar_label(axes.bar(np.arange(4) + 0.21 * place, accuracies, 0.2, label=variant), fmt="%.2f", fontsize=8)
    axes.set(
        xticks=np.arange(4) + 0.31, xticklabels=TOKENISED, ylabel="ACC", ylim=(0, 1.2), yticks=np.arange(0, 1.1, 0.25)
    )
    axes.legend(ncols=4, loc="upper center", frameon=False)
    save_figure(figure, "gsdmm-ablations.png")


def sweeps(arguments: Any) -> None:
    """NMI and the number of clusters by alpha, beta and sweeps: mean of 2 seeds"""
    grids = {"alpha": (0, 0.01, 0.1, 0.5, 1), "beta": (0.005, 0.01, 0.05, 0.1, 0.2), "n_iter": (1, 2, 3, 5, 10, 20)}
    figure, axes = plt.subplots(2, 3, figsize=(12, 6), layout="constrained")
    for (top, bottom), (setting, values) in zip(axes.T, grids.items(), strict=True):
        for colour, name in enumerate(TOKENISED):
            for method, line in (("GSDMM", "--"), ("GSDMM+", "-")):
                unmerged = {"merge": False} if method == "GSDMM+" else {}
                found = np.array(
                    [scores(arguments.data, name, method, 2, **{setting: value}, **unmerged) for value in values]
                )
                top.plot(values, found[:, 1], line, color=f"C{colour}", label=f"{name}, {method}")
                bottom.plot(values, found[:, 2], line, color=f"C{colour}")
        top.set(ylabel="NMI")
        bottom.set(xlabel="sweeps" if setting == "n_iter" else setting, ylabel="clusters found")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    save_figure(figure, "gsdmm-sweeps.png")


def speed(arguments: Any) -> None:
    """500 clusters, 20 sweeps, one thread, warm"""
    rows = []
    for name in ("tweet", "news_t"):
        counts, truth = counted(arguments.data, name)
        plain, plus = (seconds(model.fit, counts, repeats=5) for model in (GSDMM(), GSDMMPlus(n_classes(truth))))
        rival = arguments.tweetopic and ask_rival(
            arguments.tweetopic, "tweetopic_fit.py", texts=corpus(arguments.data, name)["text"]
        )
        rows.append([name, plain, f"{plus / plain:.2f}×", f"{rival['seconds'] / plain:.0f}×" if rival else "not run"])
    print_table(["", "GSDMM, seconds", "GSDMM+ over GSDMM", "tweetopic over GSDMM"], rows)


if __name__ == "__main__":
    run_sections(__doc__, [table, ablations, sweeps, speed], tweetopic="the Python of an environment with tweetopic")
