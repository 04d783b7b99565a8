"""What the coded rows say. The tables, the report, the workbook, the app and Python all take it from here."""

from dataclasses import dataclass, field, replace

import numpy as np

from textshoal.findings import sentences
from textshoal.findings.changes import Change, find_changes
from textshoal.findings.observations import Observations
from textshoal.findings.questions import Overview, Questions
from textshoal.findings.scores import Scores, score_themes
from textshoal.findings.segments import Segment, compare_segments, number_segments
from textshoal.findings.sentences import Sentence
from textshoal.findings.timeline import Timeline, timeline
from textshoal.runtime.arrays import Array, row_of_entries
from textshoal.runtime.progress import warn


@dataclass(frozen=True)
class Findings:
    """What `analyse` gives. A part that was not asked for is empty, or None.

    Attributes
    ----------
    summary : list of Sentence
        The main findings in plain sentences; ``str`` gives each one's text.
    changes : list of Change
        Only those beyond chance, the strongest first.
    segments : list of Segment
        Every theme in every segment.
    scores : Scores or None
    sentiment : ndarray of shape (n_texts,) or None
        From -1 to 1; NaN for a text that says nothing or is not in English.
    theme_sentiment : dict of int to float
        By id, the mean sentiment of the words that earned the theme.
    """

    summary: list[Sentence]
    changes: list[Change] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    scores: Scores | None = None
    sentiment: Array | None = None
    theme_sentiment: dict[int, float] = field(default_factory=dict)
    _timeline: Timeline | None = field(default=None, repr=False)


def find(overview: Overview, rows: Observations | None, questions: Questions) -> Findings:
    """Answer the questions. Without `rows`, only the themes' sizes are known."""
    summary = list(sentences.on_sizes(overview))
    names = {one.cluster: one.name for one in overview.clusters}
    if rows is None:
        return Findings(summary)
    columns = {
        name: number_segments(cells, rows.weights * rows.in_base) for name, cells in rows.columns.segments.items()
    }
    changes = find_changes(rows, names, {name: segment_of for name, (_, segment_of) in columns.items()})
    found = Findings(
        summary,
        changes,
        compare_segments(rows, names, columns),
        score_themes(rows, names, questions.score_best),
        rows.sentiment,
        _theme_sentiment(rows, [*names]),
        timeline(rows),
    )
    more = [
        *(sentences.on_scores(found.scores, questions.score or "score", names) if found.scores else ()),
        *(sentences.on_changes(changes, len(np.unique(rows.days[rows.days > 0]))) if found._timeline else ()),
        *(one for column in columns for one in sentences.on_segments(found.segments, column)),
        *(sentences.on_sentiment(found.theme_sentiment, overview) if rows.sentiment is not None else ()),
    ]
    return replace(found, summary=summary + more)


def _theme_sentiment(rows: Observations, ids: list[int]) -> dict[int, float]:
    if rows.theme_sentiment is None or rows.sentiment is None:
        return {}
    if n_foreign := np.count_nonzero(np.isnan(rows.sentiment) & (np.diff(rows.themes.indptr) > 0)):
        warn(f"`sentiment` can judge only English, so it is blank for {n_foreign:,} of the texts.")
    weights = rows.weights[row_of_entries(rows.themes.indptr)] * np.isfinite(rows.theme_sentiment)
    totals, sizes = (
        np.bincount(rows.themes.indices, one, len(ids))
        for one in (weights * np.nan_to_num(rows.theme_sentiment), weights)
    )
    return {theme: round(float(total / size), 3) for theme, total, size in zip(ids, totals, sizes, strict=True) if size}
