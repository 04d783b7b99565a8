"""The names that a fit gives with no option set."""

import json
import sys
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import numpy as np
from common import corpus, print_table, run_sections, seconds
from feedback import SIX

from textshoal import TextClusterer
from textshoal.study import fitting

CORPORA = (*SIX, "banking77")


def members(texts: list[str], model: TextClusterer) -> Iterator[tuple[str, list[str]]]:
    for one in model.clusters_:
        yield one.name, [texts[row] for row in np.flatnonzero(model.labels_ == one.cluster)]


def naming_share(texts: list[str]) -> float:
    """Return the time to find the groups, top words, examples and names, over that of the fit, on one thread."""
    times = []

    def timed(step: str) -> Any:
        def run(*arguments: Any, work: Any = getattr(fitting, step)) -> Any:  # noqa: B008
            results = []
            times.append(seconds(lambda: results.append(work(*arguments))))
            return results[0]

        return patch.object(fitting, step, run)

    with timed("_named"):
        whole = seconds(TextClusterer(n_jobs=1).fit, texts)
    return sum(times) / whole


def phrases(arguments: Any) -> None:
    """Names that are a phrase of 2 to 6 words in the theme's texts; and naming's share of a fit's time"""

    def rows() -> Iterator[list[Any]]:
        for name in CORPORA:
            texts = corpus(arguments.data, name)["text"]
            found = [
                2 <= len(title.split()) <= 6 and any(title.lower() in text.lower() for text in own)
                for title, own in members(texts, TextClusterer().fit(texts))
            ]
            yield [name, float(np.mean(found)), naming_share(texts)]

    print_table(["", "phrases", "time"], rows(), mean=True)


def to_judge(arguments: Any) -> None:
    """For a reader to judge: 15 random themes of each corpus, each with 10 random members, as JSON Lines"""
    rng = np.random.default_rng(1)
    for name in CORPORA:
        texts = corpus(arguments.data, name)["text"]
        themes = [*members(texts, TextClusterer().fit(texts))]
        for title, own in (themes[at] for at in rng.permutation(len(themes))[:15]):
            some = [own[at][:400] for at in rng.permutation(len(own))[:10]]
            sys.stdout.write(json.dumps({"corpus": name, "name": title, "texts": some}, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    run_sections(__doc__, [phrases, to_judge])
