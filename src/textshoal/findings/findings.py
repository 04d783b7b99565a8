"""What the coded rows say. The tables, the report, the workbook, the app and Python all take it from here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from textshoal.findings import sentences
from textshoal.findings.banner import Banner, banner, banner_columns, banner_segments
from textshoal.findings.changes import Change, find_changes
from textshoal.findings.observations import Observations
from textshoal.findings.scores import Scores, ThemeScore, score_themes
from textshoal.findings.segmentation import Segmentation
from textshoal.findings.segments import Segment, compare_segments
from textshoal.findings.sentences import Sentence
from textshoal.findings.sentiment import tone_names
from textshoal.findings.timeline import Timeline, timeline
from textshoal.findings.tones import ThemeTones, count_tones, mean_sentiments
from textshoal.findings.variables import Overview, Variables
from textshoal.findings.waves import Wave, WaveScore, compare_waves, scores_by_wave, waves_of
from textshoal.runtime.arrays import Array
from textshoal.runtime.frames import as_columns, as_frame, chosen_table
from textshoal.runtime.progress import warn
from textshoal.themes.tones import Agreement


@dataclass(frozen=True)
class Findings:
    """What `analyse` gives. A part that was not asked for is empty, or None.

    Attributes
    ----------
    summary : list of Sentence
        The main findings in plain sentences. Each is a string, and has its `text` and the section of its `evidence`.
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
    waves : list of Wave
        Every theme in every wave.
    wave_scores : list of WaveScore
    group_changes, group_segments, group_waves : list
        As `changes`, `segments` and `waves`, for each group of several themes. Their `cluster` is the group's number.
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
    waves: list[Wave] = field(default_factory=list)
    wave_scores: list[WaveScore] = field(default_factory=list)
    group_changes: list[Change] = field(default_factory=list)
    group_segments: list[Segment] = field(default_factory=list)
    group_waves: list[Wave] = field(default_factory=list)
    _banner: Banner | None = field(default=None, repr=False)

    def to_frame(self, table: str, library: str = "pandas") -> Any:
        """Return one part as a table.

        Parameters
        ----------
        table : str
            "summary", "scores", "banner", or the name of an attribute that is a list, such as "changes".
        library : {"pandas", "polars"}, default="pandas"

        Returns
        -------
        DataFrame
        """
        return as_frame(chosen_table(self._tables(), table), library)

    def _tables(self) -> dict[str, dict[str, list[Any]]]:
        tables = {
            "summary": as_columns(Sentence, self.summary),
            "scores": as_columns(ThemeScore, self.scores.themes if self.scores else []),
            "wave_scores": as_columns(WaveScore, self.wave_scores),
            "banner": banner_columns(self._banner),
        }
        for name, kind in (("changes", Change), ("segments", Segment), ("waves", Wave)):
            tables[name] = as_columns(kind, getattr(self, name))
            of_nets = as_columns(kind, getattr(self, f"group_{name}"))
            tables[f"group_{name}"] = {column.replace("cluster", "group"): own for column, own in of_nets.items()}
        return tables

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
    overview: Overview,
    rows: Observations | None,
    variables: Variables,
    agreement: Agreement | None = None,
    n_questions: int = 1,
) -> Findings:
    """Set the themes against the variables. Without `rows`, only the themes' sizes are known.

    A survey's questions share the chance of a false finding.
    """
    summary = list(sentences.on_sizes(overview))
    if overview.model_use:
        summary.append(sentences.on_a_language_model(overview.model_use))
    if rows is None:
        return Findings(summary)

    names = {one.cluster: one.name for one in overview.clusters}
    nets = [net for net in overview.nets if len(net.clusters) > 1]
    net_names = {net.group: net.group_name for net in nets}
    places = {theme: place for place, theme in enumerate(names)}
    by_net = rows.of_nets([[places[theme] for theme in net.clusters] for net in nets])
    n_themes = len(names) * n_questions
    columns = {
        name: Segmentation.of(cells, rows.weights * rows.in_base) for name, cells in rows.columns.segments.items()
    }
    mixes = {name: one.numbers for name, one in columns.items() if not one.overlaps}
    found = Findings(
        summary=summary,
        changes=find_changes(rows, names, mixes, n_themes),
        segments=compare_segments(rows, names, columns, n_themes),
        scores=score_themes(rows, names, variables.score_best, n_themes),
        sentiment=rows.sentiment,
        theme_sentiment=mean_sentiments(rows, list(names)),
        theme_tones=count_tones(rows, list(names)),
        tone_agreement=agreement,
        group_changes=find_changes(by_net, net_names, mixes, n_themes),
        group_segments=compare_segments(by_net, net_names, columns, n_themes),
        _timeline=timeline(rows),
        _rows=rows if variables.sentiment else None,
        _ids=list(names),
    )
    across = banner_segments(rows)
    if variables.wave:
        waves = waves_of(rows, variables.wave)
        across = {variables.wave: waves} | {name: own for name, own in across.items() if name != variables.wave}
        found = replace(
            found,
            waves=compare_waves(rows, names, waves, n_themes),
            group_waves=compare_waves(by_net, net_names, waves, n_themes),
            wave_scores=scores_by_wave(rows, waves, has_nps=bool(found.scores and found.scores.nps is not None)),
        )
    if across:
        found = replace(found, _banner=banner(rows, overview, across, n_questions))
    if rows.n_foreign:
        warn(
            f"Until it is taught, `sentiment` can judge only English, so it is blank for {rows.n_foreign:,} of the "
            "texts; give a `score` column, or labels such as Food (-)."
        )
    return replace(found, summary=[*summary, *_in_sentences(found, overview, rows, variables)])


def _in_sentences(found: Findings, overview: Overview, rows: Observations, variables: Variables) -> Iterator[Sentence]:
    score = variables.score or "score"
    if found.scores:
        yield from sentences.on_scores(found.scores, score, {one.cluster: one.name for one in overview.clusters})
    if not rows.in_base.any():
        return
    if variables.wave:
        yield from sentences.on_waves(found.waves, found.group_waves, found.wave_scores, score)
    if found._timeline:
        yield from sentences.on_changes(found.changes, len(np.unique(rows.days[rows.days > 0])), overview.is_weighted)
    for column in rows.columns.segments:
        yield from sentences.on_segments(found.segments, found.group_segments, column, overview.is_weighted)
    if rows.sentiment is not None:
        yield from sentences.on_tones(found.theme_tones, found.tone_agreement, overview)
