"""False alarms, power and coverage on planted data; and sentiment against people's ratings."""

import datetime
from collections.abc import Iterator
from typing import Any

import numpy as np
from common import corpus, print_table, run_sections
from sklearn.metrics import roc_auc_score

from textshoal import TextClusterer, analyse
from textshoal.analysis.sentiment import judge
from textshoal.model import pipeline
from textshoal.model.inputs import as_batches

RUNS, ROWS, FIRST = 300, 5000, datetime.date(2025, 1, 1)


def fitted(arguments: Any, multi: bool) -> tuple[TextClusterer, list[str], int, Any]:
    """5,000 airline complaints, and the theme whose share is nearest to 5% with its rows."""
    texts = corpus(arguments.data, "airline_complaints")["text"][:ROWS]
    model = TextClusterer(multi=multi).fit(texts)
    theme = min(model.clusters_, key=lambda one: abs(one.share - 0.05)).cluster
    rows = [one.row for one in model.codings_ if one.cluster == theme] or np.flatnonzero(model.labels_ == theme)
    return model, texts, theme, np.isin(np.arange(ROWS), rows)


def dates(days: Any) -> list[datetime.date]:
    return [FIRST + datetime.timedelta(day) for day in days.tolist()]


def planted(arguments: Any) -> None:
    """Of 300 runs: those with a finding in random columns, that date a change within a week, that hold an impact"""

    def rows() -> Iterator[list[Any]]:
        for multi in (False, True):
            (model, texts, theme, own), rng, results = fitted(arguments, multi), np.random.default_rng(0), []
            for run in range(RUNS):
                days, weights = rng.integers(60, size=ROWS), rng.lognormal(0, 0.7, ROWS) if run % 2 else None
                columns = {"by": {"a": rng.integers(2, size=ROWS), "b": rng.integers(6, size=ROWS)}, "weight": weights}
                null = analyse(model, texts, date=dates(days), score=rng.integers(11, size=ROWS), **columns)
                marks = [*(one.differs for one in null.segments), *(one.verdict for one in null.scores.themes)]
                results.append([bool(null.changes or any(marks))])
                spiked = np.where(own & (rng.random(ROWS) < 0.3), 30, days)
                doubled = np.where(own, days % 30 + 30 * (rng.random(ROWS) < 2 / 3), days)
                for kind, changed in (("spike", spiked), ("rise", doubled)):
                    found = analyse(model, texts, date=dates(changed), score=rng.normal(7 - own, 2))
                    near = (one for one in found.changes if abs((one.date - FIRST).days - 30) <= 7)
                    results[-1].append(any((one.cluster, one.kind) == (theme, kind) for one in near))
                score = found.scores.themes[theme]
                results[-1].append(score.impact_low <= -own.mean() <= score.impact_high)
            yield ["--multi" if multi else "one theme", float(own.mean()), *np.mean(results, axis=0).tolist()]

    print_table(["", "its share", "false alarms", "spike", "doubling", "90% interval holds"], rows())


def _quotes(model: TextClusterer, texts: list[str], codes: Any, cells: Any) -> float:
    """Each of people's codes on a sentence, with the sentiment of the quote that earned it."""
    workers, batches = as_batches(texts, None, [*codes])
    settings = model._model.settings(model.get_params())
    coded = pipeline.assign(workers, batches, model._model, settings)
    judged = judge(coded.batches[0], coded.encoded[0], coded.codings[0], classifier=model._model.classifier).pairs
    pairs, naming = coded.codings[0].pairs, model._model.naming
    truth = [dict(zip(own.split("|"), cell.split("|"), strict=True)) for own, cell in zip(codes, cells, strict=True)]
    said = np.array([truth[row].get(name) for row, name in zip(pairs.row, naming.names[pairs.subcluster], strict=True)])
    kept = (said == "positive") | (said == "negative")
    return float(roc_auc_score(said[kept] == "positive", np.nan_to_num(judged[kept])))


def sentiment(arguments: Any) -> None:
    """AUC, people's positive against their negative"""

    def whole(name: str, column: str, sign: int) -> Iterator[float]:
        table = corpus(arguments.data, name)
        truth = sign * (np.array([float(cell or 3) for cell in table[column]]) - 3)
        for embed in (False, True):
            judged = analyse(TextClusterer(embed=embed).fit(table["text"]), table["text"], sentiment=True).sentiment
            yield float(roc_auc_score(truth[truth != 0] > 0, np.nan_to_num(judged[truth != 0])))

    def by_quote(name: str) -> Iterator[float]:
        texts, codes, cells = map(corpus(arguments.data, name).get, ("text", "label", "sentiment"))
        for embed in (False, True):
            yield _quotes(
                TextClusterer(multi=True, embed=embed, label_kind="random").fit(texts, codes), texts, codes, cells
            )

    rows = [
        ["app_reviews", *whole("app_reviews", "rating", 1)],
        ["patient_feedback", *whole("patient_feedback", "sentiment", -1)],
    ]
    rows += [[f"{name}, by quote", *by_quote(name)] for name in ("restaurant_sentences", "restaurant_reviews")]
    print_table(["", "words", "with embeddings"], rows)


if __name__ == "__main__":
    run_sections(__doc__, [planted, sentiment])
