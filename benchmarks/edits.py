"""Whether counts and estimates stay true through edits, on real feedback."""

import copy
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from coding import from_sample, load, table
from common import SEEDS, corpus, print_table, run_sections
from feedback import SIX

from textshoal import TextClusterer

N_WORDS, N_JOINED = 10, 300


def _counts(model: TextClusterer, texts: list[str]) -> Counter[int]:
    rows = model.assign(texts)
    return Counter([one.cluster for one in rows.codings] if model.multi else rows.labels[rows.labels >= 0].tolist())


def new_keyword(arguments: Any) -> None:
    """A new theme with one keyword: its size over the texts that hold the word, at worst of ten words"""

    def rows() -> Iterator[list[Any]]:
        for name in SIX:
            texts = corpus(arguments.data, name)["text"][:4000]
            uses = Counter(word for text in texts for word in set(text.lower().split()) if word.isalpha())
            ranked = [word for word, count in uses.most_common() if count >= 3]
            words = [ranked[at] for at in np.geomspace(40, len(ranked) - 1, N_WORDS).astype(int)]
            worst = []
            for multi in (False, True):
                model = TextClusterer(multi=multi).fit(texts)
                # With several themes a text, the codings say which rows the keyword itself gave.
                counter = TextClusterer(2, multi=True).fit(texts)
                ratios = []
                for word in words:
                    row = {"name": f"About {word}", "keywords": word}
                    size = copy.copy(model).set_codeframe([*model.codeframe_, row]).clusters_[-1].size
                    codings = copy.copy(counter).set_codeframe([row]).codings_
                    ratios.append(size / sum(one.source == "keyword" for one in codings))
                worst.append(float(max(ratios)))
            yield [name, *worst]

    print_table(["", "one theme a text", "several"], rows(), mean=True)


def joined_texts(arguments: Any) -> None:
    """With 300 coded rows, of the codes that three texts get apart, the share that they get when joined into one"""

    def rows() -> Iterator[list[Any]]:
        for name in SIX:
            texts, cells, _, _ = load(arguments, name)
            kept = []
            for embed in (False, True):
                model, coded = from_sample(texts, cells, 0, embed=embed)
                others = np.setdiff1d(np.arange(len(texts)), coded)
                triples = np.random.default_rng(0).choice(others, (N_JOINED, 3))
                apart = model.assign([texts[row] for row in triples.ravel()]).codings
                wanted = {(one.row // 3, one.cluster) for one in apart if one.source == "model"}
                joined = model.assign([" ".join(texts[row] for row in triple) for triple in triples]).codings
                kept.append(len(wanted & {(one.row, one.cluster) for one in joined}) / len(wanted))
            yield [name, *kept]

    print_table(["", "words", "with embeddings"], rows(), mean=True)


def after_an_update(arguments: Any) -> None:
    """The largest change in an old theme's count on the old rows, after an update with a tenth more of the same"""

    def rows() -> Iterator[list[Any]]:
        for name in SIX:
            texts = (
                np.random.default_rng(0).permutation(np.array(corpus(arguments.data, name)["text"], object)).tolist()
            )
            n_old = min(3000, len(texts) * 10 // 11)
            worst = []
            for multi in (False, True):
                model = TextClusterer(multi=multi).fit(texts[:n_old])
                before = _counts(model, texts[:n_old])
                after = _counts(model.partial_fit(texts[n_old : n_old + n_old // 10]), texts[:n_old])
                worst.append(max(abs(after[theme] - count) / count for theme, count in before.items()))
            yield [name, *worst]

    print_table(["", "one theme a text", "several"], rows(), mean=True)


def reported_precision(arguments: Any) -> None:
    """Reported precision and recall less their values on the uncoded rows, mean over themes and 3 draws of 300"""

    def gaps(model: TextClusterer, codes: list[str], truth: Any, coded: Any) -> Iterator[tuple[float, float]]:
        found, truth = (np.delete(one, coded, 0) for one in (table(model, codes), truth))
        for one in model.clusters_:
            if one.name in codes and one.precision is not None:
                given, true = found[:, codes.index(one.name)], truth[:, codes.index(one.name)]
                hits = np.sum(given & true)
                yield one.precision - hits / max(given.sum(), 1), one.recall - hits / true.sum()

    def rows() -> Iterator[list[Any]]:
        for name in SIX:
            texts, cells, codes, truth = load(arguments, name)
            steps: dict[str, list[tuple[float, float]]] = {"fit": [], "twice": [], "keyword": [], "merge": []}
            for seed in SEEDS:
                model, coded = from_sample(texts, cells, seed)
                labels = {row: cells[row] or "(none)" for row in coded.tolist()}
                steps["fit"] += gaps(model, codes, truth, coded)

                twice = TextClusterer(multi=True).fit(texts).partial_fit(texts, labels)
                steps["twice"] += gaps(
                    twice.set_params(label_kind="random").partial_fit(texts, labels), codes, truth, coded
                )

                loose = [{"name": one.name, "keywords": one.keywords[3:5]} for one in model.clusters_]
                steps["keyword"] += gaps(copy.copy(model).set_codeframe(loose), codes, truth, coded)

                first, second = [one.name for one in model.clusters_ if one.name in codes][:2]
                merged = truth.copy()
                merged[:, codes.index(first)] |= truth[:, codes.index(second)]
                steps["merge"] += gaps(model.merge([first, second]), codes, merged, coded)
            means = [float(gap) for own in steps.values() for gap in np.mean(own, axis=0)]
            yield [name, *means, float(np.mean(np.abs(steps["fit"])))]

    steps = ("a fit", "taught as picked first", "keywords added", "a merge")
    header = ["", *(f"{step}: {measure}" for step in steps for measure in ("precision", "recall"))]
    print_table([*header, "one theme's gap, either way"], rows(), mean=True)


if __name__ == "__main__":
    run_sections(__doc__, [new_keyword, joined_texts, after_an_update, reported_precision])
