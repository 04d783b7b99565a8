"""The charts of one question's findings, as data. The workbook and the deck each draw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from textshoal.findings.banner import SMALL_BASE, Banner
from textshoal.findings.findings import Findings
from textshoal.findings.sentences import differences, wave_changes
from textshoal.findings.waves import WaveScore
from textshoal.study.study import Study
from textshoal.themes.results import Cluster, prominence

COLOURS = """#1f6fb2 #d9730d #2a8a5b #c2384f #7b56b5 #8a6236 #c94fa3 #0f8f9e #7d8a12 #5b6b7c #b8930a #3d4bc4""".split()
TONE_COLOURS = {"positive": "#2a8a5b", "neutral": "#b9c2ca", "negative": "#c2384f"}
MOST_LINES = 3  # over time; more get tangled
MOST_BARS, MOST_SERIES = 14, 5
MOST_GROUPED_BARS, MOST_GROUPS = 20, 6
VERDICT_COLOURS = {"better": "#2a8a5b", "": "#b9c2ca", "worse": "#c2384f"}
MOST_WAVES_AS_BARS = 3
SHARE = "0.0%"


@dataclass(frozen=True)
class Chart:
    title: str
    labels: Sequence[str]
    series: Sequence[tuple[str, Sequence[float | None]]]
    number_format: str = SHARE
    kind: Literal["bar", "stacked", "column", "line"] = "bar"
    bar_colours: Sequence[str] = ()  # one for each bar, in the place of the series's own
    most: float | None = None  # where its axis ends, so that several charts have one scale


def largest(study: Study) -> list[Cluster]:
    """List the themes from the largest, with the mixed and suggested ones last."""
    return sorted(study.themes, key=prominence)


def mark_of(one: Cluster) -> str:
    """Return the word that warns of a theme, if any does."""
    if one.suggested:
        return "suggested"
    return "mixed" if one.mixed else ""


def marked_name(one: Cluster) -> str:
    return f"{one.name} ({mark_of(one)})" if mark_of(one) else one.name


def sizes_chart(study: Study) -> Chart:
    themes = largest(study)[:MOST_BARS]
    skips = any(one.size > themes[-1].size for one in largest(study)[MOST_BARS:])
    title = "Largest themes, apart from mixed or suggested ones" if skips else "Largest themes"
    return Chart(title, [marked_name(one) for one in themes], [("share", [one.share for one in themes])])


def tones_chart(study: Study, findings: Findings) -> Chart:
    themes = [one for one in largest(study)[:MOST_BARS] if one.cluster in findings.theme_tones]
    series = [(tone, [getattr(findings.theme_tones[one.cluster], tone) for one in themes]) for tone in TONE_COLOURS]
    return Chart("Tone of the largest themes", [one.name for one in themes], series, "#,##0", "stacked")


def impact_chart(study: Study, findings: Findings) -> Chart | None:
    scores = findings.scores
    if not scores:
        return None
    strongest = sorted(scores.worst_first, key=lambda one: (not one.verdict, -abs(one.impact or 0)))[:MOST_BARS]
    shown = [one for one in scores.worst_first if one in strongest]
    title = f"Impact on the score, worst first ({'higher' if scores.best == 'high' else 'lower'} is better)"
    labels = [study.codeframe.names[one.cluster] for one in shown]
    colours = [VERDICT_COLOURS[one.verdict] for one in shown]
    # A spreadsheet would round a last 5 otherwise than the other pages do.
    impacts = [None if one.impact is None else round(one.impact, 3) for one in shown]
    return Chart(title, labels, [("impact", impacts)], "0.000", bar_colours=colours)


def time_chart(study: Study, findings: Findings) -> Chart | None:
    timeline = findings._timeline
    if not timeline:
        return None
    names, places = study.codeframe.names, {one.cluster: at for at, one in enumerate(study.themes)}
    shares = (timeline.counts / timeline.totals.clip(1e-9)[:, None]).astype(object)
    shares[timeline.is_thin] = None
    filled = np.flatnonzero(~timeline.is_thin)
    shown = slice(filled[0], filled[-1] + 1) if len(filled) else slice(None)
    ids = _first(study, [one.cluster for one in findings.changes], MOST_LINES)
    series = [(names[theme], shares[shown, places[theme]].tolist()) for theme in ids]
    title = f"Shares by {timeline.unit}, where there are enough texts"
    labels = [_period_label(date.fromisoformat(start), timeline.unit) for start in timeline.periods[shown]]
    return Chart(title, labels, series, kind="line")


def _period_label(start: date, unit: str) -> str:
    if unit == "year":
        return str(start.year)
    if unit in ("day", "week"):
        return f"{start.day} {start:%b %Y}"
    return f"{start:%b %Y}"


def waves_chart(study: Study, findings: Findings, column: str) -> Chart | None:
    """Chart the themes that changed and then the largest: as bars for a few waves, and as lines for more."""
    if not (findings.waves and findings._banner):
        return None
    waves = [at for at, head in enumerate(findings._banner.columns) if head.column == column and head.base]
    changed = [one.cluster for one in wave_changes(findings.waves)]
    if len(waves) <= MOST_WAVES_AS_BARS:
        return _across("Shares by wave", findings._banner, _first(study, changed, _n_groups(waves)), waves)
    bars = _across("Shares by wave", findings._banner, _first(study, changed, MOST_SERIES), waves)
    lines = [(name, [values[at] for _, values in bars.series]) for at, name in enumerate(bars.labels)]
    return Chart(bars.title, [name for name, _ in bars.series], lines, kind="line")


def wave_scores_chart(scores: Sequence[WaveScore], column: str) -> Chart:
    scored = [one for one in scores if one.mean is not None]
    labels = [f"{one.wave}{'*' if one.n_scored < SMALL_BASE else ''} (n={one.n_scored:,})" for one in scored]
    if any(one.nps is not None for one in scored):
        return Chart("Net Promoter Score by wave", labels, [("NPS", [one.nps for one in scored])], "+0;-0;0", "column")
    return Chart(f"Mean {column} by wave", labels, [(column, [one.mean for one in scored])], "0.00", "column")


def segments_chart(study: Study, findings: Findings, column: str) -> Chart | None:
    """Chart the themes and the segments that differ most, and then the largest."""
    banner, found = findings._banner, differences(findings.segments, column)
    heads = {
        at: head for at, head in enumerate(banner.columns if banner else []) if head.column == column and head.base
    }
    if not (banner and heads):
        return None
    differing = list(dict.fromkeys(one.segment for one in found))[: MOST_SERIES - 1]
    chosen = sorted(heads, key=lambda at: (heads[at].segment not in differing, -heads[at].base))[:MOST_SERIES]
    ids = _first(study, [one.cluster for one in found], _n_groups(chosen))
    which = f", in {len(chosen)} of {len(heads)} segments" if len(chosen) < len(heads) else ""
    return _across(f"Shares by {column}{which}", banner, ids, sorted(chosen))


def _n_groups(series: Sequence[int]) -> int:
    return min(MOST_GROUPED_BARS // max(len(series), 1), MOST_GROUPS)


def _first(study: Study, wanted: Sequence[int], count: int) -> list[int]:
    return list(dict.fromkeys([*wanted, *(one.cluster for one in largest(study))]))[:count]


def _across(title: str, banner: Banner, ids: Sequence[int], places: Sequence[int]) -> Chart:
    """Chart some of the banner's themes in some of its columns. A star marks a small base."""
    rows = {row.number: row for row in banner.rows if row.kind == "theme"}
    series = []
    for at in places:
        head = banner.columns[at]
        name = f"{head.segment[:40]}{'*' if head.is_small else ''} (n={head.base_unweighted:,})"
        series.append((name, [rows[theme].shares[at] for theme in ids]))
    return Chart(title, [rows[theme].name for theme in ids], series, kind="column")
