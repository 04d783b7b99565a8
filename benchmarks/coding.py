"""Several themes a text on real feedback: found, from a random sample of coded rows, and from names alone."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from common import SEEDS, corpus, print_table, run_sections, time_ratio
from feedback import SIX
from scipy.stats import binomtest

from textshoal import TextClusterer

CODED_ROWS = 300


def load(arguments: Any, name: str) -> tuple[list[str], Any, list[str], Any]:
    """The texts, their label cells, and the codes on 10 rows and 1% of the rows with a (texts, codes) table."""
    texts, cells = map(corpus(arguments.data, name).get, ("text", "label"))
    coded = [set(cell.split("|")) - {""} for cell in cells]
    codes = sorted(set().union(*coded))
    truth = np.array([[code in own for code in codes] for own in coded])
    common = truth.sum(axis=0) >= max(10, 0.01 * len(texts))
    return texts, cells, np.array(codes)[common].tolist(), truth[:, common]


def table(model: TextClusterer, names: list[str]) -> Any:
    found, columns = np.zeros((len(model.labels_), len(names) + 1), bool), {name: at for at, name in enumerate(names)}
    for one in model.codings_:
        found[one.row, columns.get(one.cluster_name, -1)] = True
    if not model.multi:
        by_id = {one.cluster: columns.get(one.name, -1) for one in model.clusters_}
        found[np.arange(len(found)), [by_id.get(label, -1) for label in model.labels_]] = True
    return found[:, :-1]


def merged_f1(truth: Any, themes: Any) -> float:
    scores = []
    for code in truth.T:
        order = np.argsort(-themes[code].sum(axis=0) / np.maximum(themes.sum(axis=0), 1), kind="stable")
        unions = np.logical_or.accumulate(themes[:, order], axis=1)
        scores.append(np.max(2 * unions[code].sum(axis=0) / (unions.sum(axis=0) + code.sum())))
    return float(np.mean(scores))


def coding_scores(truth: Any, found: Any) -> list[float]:
    """Micro F1, macro F1 and the count error."""
    hits, true, given = (truth & found).sum(axis=0), truth.sum(axis=0), found.sum(axis=0)
    macro = np.mean(2 * hits / np.maximum(true + given, 1))
    return [2 * hits.sum() / (true + given).sum(), macro, np.abs(true - given).sum() / true.sum()]


def from_sample(texts: list[str], cells: Any, seed: int, **settings: Any) -> tuple[TextClusterer, Any]:
    rows = np.random.default_rng(seed).permutation(len(texts))[: min(CODED_ROWS, len(texts) // 2)]
    model = TextClusterer(**{"multi": True, "label_kind": "random"} | settings)
    return model.fit(texts, {row: cells[row] or "(none)" for row in rows.tolist()}), rows


def found_themes(arguments: Any) -> None:
    """No labels: merged F1, mean of 3 seeds; and the time of a fit over that of a plain one"""

    def rows() -> Iterator[list[Any]]:
        for name in SIX:
            texts, _, _, truth = load(arguments, name)
            scores, most = [], 0
            for embed in (False, True):
                models = [TextClusterer(multi=True, embed=embed, random_state=seed).fit(texts) for seed in SEEDS]
                tables = [table(model, [one.name for one in model.clusters_]) for model in models]
                scores.append(float(np.mean([merged_f1(truth, one) for one in tables])))
                most = max(most, *(model.n_clusters_ for model in models))
            fits = (lambda multi=multi, texts=texts: TextClusterer(multi=multi).fit(texts) for multi in (True, False))
            yield [name, *scores, most, time_ratio(*fits, repeats=2)]

    print_table(["", "words", "with embeddings", "most themes", "time"], rows(), mean=True)


def coded_rows(arguments: Any) -> None:
    """300 random coded rows: micro F1, macro F1 and count error on the other rows, mean of 3 draws"""

    def rows() -> Iterator[list[Any]]:
        for name in SIX:
            (texts, cells, codes, truth), scores = load(arguments, name), []
            for embed in (False, True):
                fits = (from_sample(texts, cells, seed, embed=embed) for seed in SEEDS)
                others = ((np.delete(one, rows, 0) for one in (truth, table(model, codes))) for model, rows in fits)
                scores += np.mean([coding_scores(*pair) for pair in others], axis=0).tolist()
            yield [name, *scores]

    measures = ["micro", "macro", "count error"]
    print_table(["", *measures, *(f"{one}, embeddings" for one in measures)], rows(), mean=True)


def intervals(arguments: Any) -> None:
    """10 samples, words: how often the 90% interval holds people's count, and its width over Wilson's for the sample"""

    def rows() -> Iterator[list[Any]]:
        for name in SIX:
            (texts, cells, codes, truth), held, widths = load(arguments, name), [], []
            for seed in range(10):
                model, rows = from_sample(texts, cells, seed)
                for one in (one for one in model.clusters_ if one.name in codes):
                    code, n_others = truth[:, codes.index(one.name)], len(texts) - len(rows)
                    low, high = binomtest(int(code[rows].sum()), len(rows)).proportion_ci(0.9, "wilson")
                    held.append(one.size_low <= code.sum() <= one.size_high)
                    widths.append([one.size_high - one.size_low, (high - low) * np.sqrt(n_others * len(texts))])
            yield [name, float(np.mean(held)), float(np.divide(*np.sum(widths, axis=0)))]

    print_table(["", "held", "width"], rows(), mean=True)


def names_alone(arguments: Any) -> None:
    """A codeframe of people's names for the codes, and nothing else: macro F1"""

    def rows() -> Iterator[list[Any]]:
        for name in SIX:
            texts, _, codes, truth = load(arguments, name)
            models = (TextClusterer(multi=True, codeframe=codes, embed=embed).fit(texts) for embed in (False, True))
            yield [name, *(float(coding_scores(truth, table(model, codes))[1]) for model in models)]

    print_table(["", "words", "with embeddings"], rows(), mean=True)


def corrections(arguments: Any) -> None:
    """Eight texts of a subject corrected into a new theme, in 6,000 rows cut into 20; 10 subjects each, words"""

    def rows() -> Iterator[list[Any]]:
        for name in ("banking77", "clinc150", "stackoverflow"):
            (texts, truth), rng = map(corpus(arguments.data, name).get, ("text", "label")), np.random.default_rng(0)
            some, results = rng.permutation(len(texts))[:6000], []
            texts, truth = [texts[row] for row in some], truth[some]
            for subject in rng.permutation(np.unique(truth))[:10]:
                model, own = TextClusterer(20).fit(texts), rng.permutation(np.flatnonzero(truth == subject))
                before, after = model.labels_, model.partial_fit(texts, dict.fromkeys(own[:8].tolist(), "New")).labels_
                results.append([np.mean(after[own[8:]] == 20), np.mean((after == before)[truth != subject])])
            yield [name, *np.mean(results, axis=0).tolist(), *np.min(results, axis=0).tolist()]

    print_table(["", "follow", "others stay", "least that follow", "least that stay"], rows(), mean=True)


if __name__ == "__main__":
    run_sections(__doc__, [found_themes, coded_rows, intervals, names_alone, corrections])
