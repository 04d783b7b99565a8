"""What the coded rows say. The tables, the report, the workbook, the app and Python all take it from here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from textshoal.findings import sentences
from textshoal.findings.changes import Change, find_changes
from textshoal.findings.observations import Observations
from textshoal.findings.scores import Scores, score_themes
from textshoal.findings.segmentation import Segmentation
from textshoal.findings.segments import Segment, compare_segments
from textshoal.findings.sentences import Sentence
from textshoal.findings.sentiment import tone_names
from textshoal.findings.timeline import Timeline, timeline
from textshoal.findings.tones import ThemeTones, count_tones, mean_sentiments
from textshoal.findings.variables import Overview, Variables
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import warn
from textshoal.themes.tones import Agreement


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
        From -1 to 1; NaN for a text that says nothing, or is not in English and nothing has taught its language.
    theme_sentiment : dict of int to float
        By id, the mean sentiment of the words that earned the theme.
    theme_tones : dict of int to ThemeTones
        By id, how many of the theme's texts are `positive`, `neutral` and `negative` about it.
    tones : list of dict of int to str
        For each text, the tone of each of its themes, by id.
    tone_agreement : Agreement or None
        If a random sample of these texts was given tones: the `share` of them that ours agree with, its 90% interval
        from `low` to `high`, and their number, `n_tones`.
    """

    summary: list[Sentence]
    changes: list[Change] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    scores: Scores | None = None
    sentiment: Array | None = None
    theme_sentiment: dict[int, float] = field(default_factory=dict)
    _timeline: Timeline | None = field(default=None, repr=False)
    theme_tones: dict[int, ThemeTones] = field(default_factory=dict)
    tone_agreement: Agreement | None = None
    _rows: Observations | None = field(default=None, repr=False)
    _ids: Sequence[int] = field(default=(), repr=False)

    @cached_property
    def tones(self) -> list[dict[int, str]]:
        """Return, for each text, the tone of each of its themes. It is empty if that was not asked for."""
        if self._rows is None or self._rows.theme_tones is None:
            return []
        themes = self._rows.themes
        entries = list(
            zip(np.array(self._ids)[themes.indices].tolist(), tone_names(self._rows.theme_tones), strict=True)
        )
        return [dict(entries[start:end]) for start, end in pairwise(themes.indptr.tolist())]


def find(
    overview: Overview, rows: Observations | None, variables: Variables, agreement: Agreement | None = None
) -> Findings:
    """Answer the questions. Without `rows`, only the themes' sizes are known."""
    summary = list(sentences.on_sizes(overview))
    if overview.model_use:
        summary.append(sentences.on_a_language_model(overview.model_use))
    names = {one.cluster: one.name for one in overview.clusters}
    if rows is None:
        return Findings(summary)
    columns = {
        name: Segmentation.of(cells, rows.weights * rows.in_base) for name, cells in rows.columns.segments.items()
    }
    changes = find_changes(rows, names, {name: one.numbers for name, one in columns.items() if not one.overlaps})
    found = Findings(
        summary=summary,
        changes=changes,
        segments=compare_segments(rows, names, columns, len(names)),
        scores=score_themes(rows, names, variables.score_best),
        sentiment=rows.sentiment,
        theme_sentiment=mean_sentiments(rows, list(names)),
        theme_tones=count_tones(rows, list(names)),
        tone_agreement=agreement,
        _timeline=timeline(rows),
        _rows=rows if variables.sentiment else None,
        _ids=list(names),
    )
    more: list[Sentence] = []
    if found.scores:
        more += sentences.on_scores(found.scores, variables.score or "score", names)
    if found._timeline:
        more += sentences.on_changes(changes, len(np.unique(rows.days[rows.days > 0])))
    for column in columns:
        more += sentences.on_segments(found.segments, column)
    if rows.sentiment is not None:
        more += sentences.on_tones(found.theme_tones, agreement, overview)
    if rows.n_foreign:
        warn(
            f"Until it is taught, `sentiment` can judge only English, so it is blank for {rows.n_foreign:,} of the "
            "texts; give a `score` column, or labels such as Food (-)."
        )
    return replace(found, summary=summary + more)
