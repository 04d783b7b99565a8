"""The findings, from Python."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from textshoal.api.inputs import as_rows
from textshoal.discovery.methods.checks import check_choice
from textshoal.discovery.settings import codes_in
from textshoal.errors import TextshoalError
from textshoal.findings.findings import Findings
from textshoal.findings.observations import Columns
from textshoal.findings.variables import Variables
from textshoal.study.analysing import analyse_rows
from textshoal.tables import dates, ratings
from textshoal.tables.cells import as_text, code_key
from textshoal.text.tokens import as_texts, is_missing

if TYPE_CHECKING:
    from textshoal.api.clusterer import TextClusterer


def analyse(
    model: "TextClusterer",
    texts: Any,
    *,
    date: Any = None,
    by: Any = None,
    score: Any = None,
    score_best: str = "high",
    sentiment: bool = False,
    weight: Any = None,
    weight_kind: str = "survey",
    date_order: str | None = None,
    embeddings: Any = None,
    wave: Any = None,
) -> Findings:
    """Code the texts, and find what hurts the score, what changed and who says it.

    docs/findings.md describes the tests.

    Parameters
    ----------
    model : TextClusterer
        A fitted one. It is not changed.
    texts : sequence of str
        Those that it was fitted on, or others.
    date : sequence, optional
        A date for each text, as a date or as people write one.
    by : sequence, table or dict of sequences, optional
        Each text's segment; several columns by their names.
    score : sequence, optional
        Numbers, or cells such as "4/5" and "9 - Very likely". Blanks are left out.
    score_best : {"high", "low"}, default="high"
    sentiment : bool, default=False
        Give each text and theme a tone. Outside English, it needs `score` or labels such as "Food (-)" to learn from.
    weight : sequence of numbers, optional
    weight_kind : {"survey", "count"}, default="survey"
        Whether the weights are survey weights, or count identical rows.
    date_order : {"dmy", "mdy", "ymd"}, optional
        Needed only where the dates leave it open.
    embeddings : array of shape (n_texts, n_dimensions), optional
        Needed if the model was fitted on an array of your own.
    wave : sequence, optional
        Each text's wave. They are taken in their natural order.

    Returns
    -------
    Findings

    Examples
    --------
    >>> from textshoal import TextClusterer
    >>> texts = ["I lost my card", "my card was stolen", "the refund is late", "still no refund"]
    >>> analyse(TextClusterer(2).fit(texts), texts, score=["4/5", "5/5", "1/5", "2/5"]).scores.mean
    3.0
    """
    check_choice("`score_best`", score_best, ("high", "low"))
    check_choice("`weight_kind`", weight_kind, ("survey", "count"))
    check_choice("`date_order`", date_order or "dmy", dates.ORDERS)
    study, texts = model._current_study(), as_texts(texts)
    columns = _columns(len(texts), date, by, score, wave, date_order, codes_in(model.missing))
    rows = as_rows(texts, model.n_jobs, weight, embeddings, model.missing)
    by_part = [columns.take(own) for own in rows.by_part(np.arange(len(rows)))]
    variables = Variables(score=_name(score, "score"), score_best=score_best, sentiment=sentiment)
    if wave is not None:
        variables = replace(variables, wave=_name(wave, "wave"))
    return analyse_rows(study.on(rows), by_part, variables, weight_kind).findings


def _columns(
    n_texts: int, date: Any, by: Any, score: Any, wave: Any, date_order: str | None, missing: list[str]
) -> Columns:
    def cells(column: Any, parameter: str) -> list[str]:
        if isinstance(column, str) or not np.iterable(column) or len(values := list(column)) != n_texts:
            raise TextshoalError(f"`{parameter}` must be a column with an entry for each of the {n_texts} texts.")
        texts = ["" if is_missing(value) else as_text(_as_list(value)) for value in values]
        return [
            "" if parameter in ("by", "wave") and code_key(text) in map(code_key, missing) else text for text in texts
        ]

    days = scores = None
    if date is not None:
        own = cells(date, "date")
        days = dates.settle_dates(dates.count_dates(own), _name(date, "date"), date_order).days(own)
    if score is not None:
        own = cells(score, "score")
        scores = ratings.settle_scale(ratings.count_scores(own), _name(score, "score"), missing).scores(own)
    if by is not None and not (isinstance(by, Mapping) or hasattr(by, "columns")):
        by = {_name(by, "segment"): by}
    names = [] if by is None else getattr(by, "columns", by)
    segments = {str(name): np.array(cells(by[name], "by"), object) for name in names}
    return Columns(days, scores, segments, None if wave is None else np.array(cells(wave, "wave"), object))


def _as_list(value: Any) -> Any:
    """Turn a row's several segments into a plain list."""
    return list(value) if np.iterable(value) and not isinstance(value, str | bytes | Mapping) else value


def _name(column: Any, otherwise: str) -> str:
    return str(getattr(column, "name", None) or otherwise)
