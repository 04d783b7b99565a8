"""False alarms, power and coverage on planted data; and sentiment against people's ratings."""

import datetime
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from coding import from_sample
from common import SEEDS, corpus, print_table, run_sections
from sklearn.metrics import roc_auc_score

from textshoal import TextClusterer, analyse
from textshoal.findings.findings import find
from textshoal.findings.observations import Columns, Observations
from textshoal.findings.sentiment import tone_names
from textshoal.findings.variables import Variables
from textshoal.study.analysing import analyse_rows

RUNS, ROWS, FIRST = 1000, 5000, datetime.date(2025, 1, 1).toordinal()
SIGNS = {"positive": " (+)", "neutral": " (0)", "negative": " (-)"}


def planted(arguments: Any) -> None:
    """Of 1,000 runs: those with a finding in random columns, that date a change within a week, that hold an impact"""

    def rows() -> Iterator[list[Any]]:
        for multi in (False, True):
            fitted = TextClusterer(multi=multi).fit(corpus(arguments.data, "airline_complaints")["text"][:ROWS])
            theme, rng = min(fitted.clusters_, key=lambda one: abs(one.size - 0.05 * ROWS)), np.random.default_rng(0)
            results = [_one_run(fitted, theme.cluster, rng, is_weighted=bool(run % 2)) for run in range(RUNS)]
            yield ["--multi" if multi else "one theme", theme.size, *np.mean(results, axis=0).tolist()]

    print_table(["", "its texts", "false alarms", "spike", "doubling", "90% interval holds"], rows())


def _one_run(fitted: TextClusterer, theme: int, rng: np.random.Generator, is_weighted: bool) -> list[bool]:
    """As `analyse`, without coding the same texts again."""
    study = fitted._study

    def observed(columns: Columns, weights: Any = None) -> Observations:
        weights = np.ones(ROWS) if weights is None else weights
        return Observations.of(study.codings[0], weights, columns, None, ids=study.codeframe.ids, weight_kind="survey")

    days, by = rng.integers(60, size=ROWS), {str(n): rng.integers(n, size=ROWS).astype(str) for n in (2, 6)}
    weights = rng.lognormal(0, 0.7, ROWS) if is_weighted else None
    rows = observed(Columns(FIRST + days, rng.integers(11, size=ROWS) * 1.0, by), weights)
    null, own = find(study.overview, rows, Variables()), rows.themes[:, [theme]].toarray()[:, 0] > 0
    marks = [*(one.differs for one in null.segments), *(one.verdict for one in null.scores.themes)]
    results = [bool(null.changes or any(marks))]
    spiked = np.where(own & (rng.random(ROWS) < 0.3), 30, days)
    doubled = np.where(own, days % 30 + 30 * (rng.random(ROWS) < 2 / 3), days)
    for kind, changed in (("spike", spiked), ("rise", doubled)):
        found = find(study.overview, observed(Columns(FIRST + changed, rng.normal(7 - own, 2))), Variables())
        near = (one for one in found.changes if abs(one.date.toordinal() - FIRST - 30) <= 7)
        results.append(any((one.cluster, one.kind) == (theme, kind) for one in near))
    return [*results, found.scores.themes[theme].impact_low <= -own.mean() <= found.scores.themes[theme].impact_high]


def _tone_scores(arguments: Any, name: str, embed: bool, is_taught: bool, seed: int) -> list[float]:
    """Tone accuracy on the uncoded rows; how often the three tones agree there; and what the sample says of that."""
    texts, codes, cells = map(corpus(arguments.data, name).get, ("text", "label", "sentiment"))
    truth = [dict(zip(own.split("|"), cell.split("|"), strict=True)) for own, cell in zip(codes, cells, strict=True)]
    toned = ["|".join(code + SIGNS.get(tone, "") for code, tone in own.items()) for own in truth]
    model, coded = from_sample(texts, toned if is_taught else codes, seed, embed=embed)
    study = model._study
    analysed = analyse_rows(study, [Columns()], Variables(sentiment=True), "survey")
    judged, pairs, graded = analysed.sentiments[0], study.codings[0].pairs, analysed.findings.tone_agreement
    said = np.array(
        [truth[row].get(name) for row, name in zip(pairs.row, study.naming.names[pairs.theme], strict=True)]
    )
    said[np.isin(pairs.row, coded)] = None
    accuracy = (np.mean(judged.pairs[said == "positive"] > 0) + np.mean(judged.pairs[said == "negative"] < 0)) / 2
    agreed = (said == np.array(tone_names(judged.pair_tones)))[np.isin(said, list(SIGNS))].mean()
    return [accuracy, agreed, graded.share if graded else np.nan]


def tone(arguments: Any) -> None:
    """300 coded rows, with and without their tones; mean of the two restaurant files and 3 draws"""

    def rows() -> Iterator[list[Any]]:
        for embed, is_taught in product((False, True), repeat=2):
            names = ("restaurant_sentences", "restaurant_reviews")
            scores = [_tone_scores(arguments, name, embed, is_taught, seed) for name in names for seed in SEEDS]
            yield [embed, is_taught, *np.mean(scores, axis=0).tolist()]

    print_table(["embeddings", "taught", "tone accuracy", "three tones agree", "the sample says"], rows())


def sentiment(arguments: Any) -> None:
    """AUC, people's positive against their negative"""

    def whole(name: str, column: str, sign: int) -> Iterator[float]:
        table = corpus(arguments.data, name)
        truth = sign * (np.array([float(cell or 3) for cell in table[column]]) - 3)
        for embed in (False, True):
            judged = analyse(TextClusterer(embed=embed).fit(table["text"]), table["text"], sentiment=True).sentiment
            yield float(roc_auc_score(truth[truth != 0] > 0, np.nan_to_num(judged[truth != 0])))

    rows = [
        ["app_reviews", *whole("app_reviews", "rating", 1)],
        ["patient_feedback", *whole("patient_feedback", "sentiment", -1)],
    ]
    print_table(["", "words", "with embeddings"], rows)


if __name__ == "__main__":
    run_sections(__doc__, [planted, sentiment, tone])
