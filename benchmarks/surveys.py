"""Surveys: false alarms, how often the intervals of nets, changes and later waves hold the truth, and time."""

import csv
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from coding import CODED_ROWS, load
from common import corpus, print_table, run_sections, time_ratio
from feedback import SIX
from scale import command

from textshoal import Survey, TextClusterer
from textshoal.findings.findings import Findings, find
from textshoal.findings.observations import Columns, Observations
from textshoal.findings.variables import Variables

RUNS, ROWS = 500, 3000
DRAWS = 4
THEMES_A_NET = 3


def _findings(study: Any, columns: Columns, weights: Any) -> Findings:
    """As `analyse`, without coding the same texts again."""
    rows = Observations.of(study.codings[0], weights, columns, None, ids=study.codeframe.ids, weight_kind="survey")
    return find(study.overview, rows, Variables(wave="wave"))


def random_columns(arguments: Any) -> None:
    """Of 500 runs with random waves, segments and scores, half weighted: any finding; any letter; changes' intervals"""

    def one_run(study: Any, rng: np.random.Generator, is_weighted: bool) -> list[float]:
        by = {str(n): rng.integers(n, size=ROWS).astype(str).astype(object) for n in (2, 6)}
        waves = rng.choice(["W1", "W2", "W3"], ROWS).astype(object)
        weights = rng.lognormal(0, 0.7, ROWS) if is_weighted else np.ones(ROWS)
        columns = replace(Columns(), scores=rng.integers(11, size=ROWS) * 1.0, segments=by, waves=waves)
        found = _findings(study, columns, weights)
        compared = [*found.segments, *found.group_segments, *found.waves, *found.group_waves, *found.wave_scores]
        has_a_finding = any(one.differs for one in compared) or any(one.verdict for one in found.scores.themes)
        has_a_letter = any(any(row.higher_than) for row in found._banner.rows)
        held = [
            np.mean([one.change_low <= 0 <= one.change_high for one in own if one.change is not None])
            for own in (found.waves, found.group_waves)
        ]
        return [has_a_finding, has_a_letter, has_a_finding or has_a_letter, *held]

    def rows() -> Iterator[list[Any]]:
        texts, rng = corpus(arguments.data, "airline_complaints")["text"][:ROWS], np.random.default_rng(0)
        for multi in (False, True):
            study = TextClusterer(multi=multi).fit(texts)._study
            results = [one_run(study, rng, bool(run % 2)) for run in range(RUNS)]
            yield ["--multi" if multi else "one theme", *np.mean(results, axis=0).tolist()]

    print_table(["", "a finding", "a letter", "either", "a theme's change holds", "a net's"], rows())


def _held(model: TextClusterer, codes: list[str], truth: Any) -> list[list[bool]]:
    """Say which themes' and which nets' intervals hold people's counts."""
    column = {one.cluster: codes.index(one.name) for one in model.clusters_ if one.name in codes}
    themes = [(one, [one.cluster]) for one in model.clusters_ if one.cluster in column]
    nets = [(net, net.clusters) for net in model.groups_ if len(net.clusters) > 1]
    return [
        [
            one.size_low <= truth[:, [column[theme] for theme in members]].any(axis=1).sum() <= one.size_high
            for one, members in own
            if one.size_low is not None
        ]
        for own in (themes, nets)
    ]


def later_waves(arguments: Any) -> None:
    """90% intervals that hold people's count: nets in the sampled wave; then a later wave, in which one code doubles"""

    def rows() -> Iterator[list[Any]]:
        for name in SIX:
            texts, _, codes, truth = load(arguments, name)
            frame = [{"name": code, "group": f"Net {at // THEMES_A_NET}"} for at, code in enumerate(codes)]
            held: list[list[bool]] = [[], [], []]
            for seed in range(DRAWS):
                rng = np.random.default_rng(seed)
                first, later = np.array_split(rng.permutation(len(texts)), 2)
                later = later[truth[later, seed] | (rng.random(len(later)) < 0.5)]
                labels = ["|".join(np.array(codes)[truth[row]]) or "(none)" for row in first[:CODED_ROWS]]
                model = TextClusterer(len(codes), multi=True, codeframe=frame, label_kind="random")
                model.fit([texts[row] for row in first], dict(enumerate(labels[: len(first) // 2])))
                assigned = Survey(model=model, text="text").assign({"text": [texts[row] for row in later]})
                carried = _held(assigned.models_["text"], codes, truth[later])
                for own, more in zip(held, [_held(model, codes, truth[first])[1], *carried], strict=True):
                    own += more
            yield [name, *(float(np.mean(own)) for own in held)]

    print_table(["", "nets", "themes, carried", "nets, carried"], rows(), mean=True)


def five_questions(arguments: Any) -> None:
    """The whole command's time for five questions of 1,400 answers, over its time for one"""
    texts = [text for text in corpus(arguments.data, "airline_complaints")["text"] if text][:7000]
    with tempfile.TemporaryDirectory() as folder:
        with (file := Path(folder, "survey.csv")).open("w", encoding="utf-8", newline="") as opened:
            rows = ([at % 3, at % 4, *texts[5 * at : 5 * at + 5]] for at in range(1400))
            csv.writer(opened).writerows([["wave", "region", *"abcde"], *rows])

        def run(questions: str) -> None:
            asked = [part for name in questions for part in ("--question", name)]
            options = ["--multi", "--sentiment", "--wave", "wave", "--by", "region", "--deck", "--format", "xlsx"]
            command("cluster", file, *asked, *options, "-o", Path(folder, questions))

        print(f"{time_ratio(partial(run, 'abcde'), partial(run, 'a'), 2):.1f}")


if __name__ == "__main__":
    run_sections(__doc__, [random_columns, later_waves, five_questions])
