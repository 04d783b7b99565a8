"""A language model's labels, alone and beside a person's sample. DATA/model_labelled holds the model's labels."""

import csv
import json
import re
import tempfile
from collections.abc import Iterator
from typing import Any
from unittest import mock

import numpy as np
from coding import coding_scores, load, table
from common import SEEDS, print_table, run_sections
from feedback import SIX

from textshoal import RepliesNeededError, TextClusterer
from textshoal.study import llm_coding

FIVE = [name for name in SIX if name != "restaurant_reviews"]
CODED_BY_PEOPLE, READ = 150, 500


def _model_labels(arguments: Any, name: str) -> dict[int, str]:
    with (arguments.data / "model_labelled" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return {int(row["row"]) - 1: row["label"] for row in csv.DictReader(file)}


def _cell(codes: list[str], own: Any) -> str:
    return "|".join(np.array(codes)[own]) or "(none)"


def _clusterer(codes: list[str], **settings: Any) -> TextClusterer:
    return TextClusterer(len(codes), multi=True, codeframe=codes, label_kind="random", **settings)


def _intervals(model: TextClusterer, codes: list[str]) -> Any:
    by_name = {one.name: (one.size_low, one.size_high) for one in model.clusters_}
    return np.array([by_name[code] for code in codes], float).T


def model_labelled(arguments: Any) -> None:
    """500 model-labelled rows: alone, and with 150 of them coded by people too (mean of 3 draws)"""

    def rows() -> Iterator[list[Any]]:
        for name in FIVE:
            texts, _, codes, truth = load(arguments, name)
            read, sizes = _model_labels(arguments, name), truth.sum(axis=0)
            found = table(_clusterer(codes).fit(texts, model_coded=read), codes)
            _, macro, _ = coding_scores(*(np.delete(one, list(read), 0) for one in (truth, found)))
            results = []
            for seed in SEEDS:
                sample = np.random.default_rng(seed).permutation(list(read))[:CODED_BY_PEOPLE].tolist()
                coded = {row: _cell(codes, truth[row]) for row in sample}
                both, alone = _clusterer(codes).fit(texts, coded, model_coded=read), _clusterer(codes).fit(texts, coded)
                (low, high), (own_low, own_high) = _intervals(both, codes), _intervals(alone, codes)
                errors = [coding_scores(truth, table(model, codes))[2] for model in (both, alone)]
                held = np.mean((low <= sizes) & (sizes <= high))
                results.append([*errors, held, np.sum(high - low) / np.sum(own_high - own_low)])
            yield [name, float(macro), *np.mean(results, axis=0).tolist()]

    header = ["", "macro F1", "count error", "count error, people alone", "intervals hold", "width over people's alone"]
    print_table(header, rows(), mean=True)


def _read_as_people_would(texts: list[str], codes: list[str], truth: Any) -> float:
    """Run `llm_code`, answering each prompt with people's codes, and return the macro F1 on all the rows."""
    starts = {" ".join(text.split())[:1000]: _cell(codes, own) for text, own in zip(texts, truth, strict=True)}
    with tempfile.TemporaryDirectory() as folder:
        while True:
            try:
                model = _clusterer(codes, llm_code=READ, llm_folder=folder).fit(texts)
            except RepliesNeededError as needed:
                for path in needed.prompts:
                    asked = re.findall(r'^([a-z]{4}\d+): (".*")$', path.read_text(encoding="utf-8"), re.MULTILINE)
                    lines = [f"{key}: {starts.get(json.loads(text)[:1000], '(none)')}" for key, text in asked]
                    reply = path.with_name(path.name.replace(".prompt.", ".reply."))
                    reply.write_text("\n".join([*lines, "END"]), encoding="utf-8")
            else:
                return float(coding_scores(truth, table(model, codes))[1])


def doubtful_texts(arguments: Any) -> None:
    """Reading 500 texts, with people's codes in the place of the model's: macro F1 on all the rows"""

    def rows() -> Iterator[list[Any]]:
        for name in FIVE:
            texts, _, codes, truth = load(arguments, name)
            ours = _read_as_people_would(texts, codes, truth)
            with mock.patch.object(llm_coding, "RANDOM_SHARE", 1):
                yield [name, ours, _read_as_people_would(texts, codes, truth)]

    print_table(["", "random, then doubtful", "all random"], rows(), mean=True)


if __name__ == "__main__":
    run_sections(__doc__, [model_labelled, doubtful_texts])
