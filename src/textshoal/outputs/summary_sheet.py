"""The workbook's summary: the findings in sentences, and charts of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from textshoal.findings.findings import Findings
from textshoal.findings.variables import Variables
from textshoal.outputs.report.comparisons import comparisons
from textshoal.outputs.report.evidence import clipped
from textshoal.outputs.report.page import COLOURS, TONE_COLOURS
from textshoal.study.study import Study
from textshoal.tables.workbook import write_text

SUMMARY, FIGURES = "summary", "chart_data"
MOST_BARS, MOST_SERIES = 15, 5
CHART_ROWS, LINE_CHARACTERS = 22, 120


@dataclass(frozen=True)
class _Chart:
    title: str
    labels: Sequence[str]
    series: dict[str, Sequence[float | None]] = field(default_factory=dict)
    number_format: str = "0.0%"
    kind: str = "bar"
    is_of_tones: bool = False  # its bars are stacked, in the tones' colours


def add_summary(workbook: Any, *, study: Study, findings: Findings, variables: Variables) -> None:
    sheet, figures = workbook.add_worksheet(SUMMARY), workbook.add_worksheet(FIGURES)
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, LINE_CHARACTERS)
    sheet.fit_to_pages(1, 0)
    figures.set_column(0, 0, 40)
    write_text(sheet, 0, 0, "Summary", workbook.add_format({"bold": True, "font_size": 16}))
    wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
    for row, sentence in enumerate(findings.summary, 1):
        sheet.set_row(row, 8 + 15 * (1 + len(sentence.text) // LINE_CHARACTERS))
        write_text(sheet, row, 0, sentence.text, wrapped)
    top = 0
    for at, chart in enumerate(one for one in _charts(study, findings, variables) if one.labels):
        sheet.insert_chart(len(findings.summary) + 2 + at * CHART_ROWS, 0, _drawn(workbook, figures, top, chart))
        top += len(chart.labels) + 2


def _charts(study: Study, findings: Findings, variables: Variables) -> Iterator[_Chart]:
    names, places = study.codeframe.names, {one.cluster: at for at, one in enumerate(study.themes)}
    largest = sorted(study.themes, key=lambda one: (one.suggested, one.mixed, -one.size))[:MOST_BARS]
    yield _Chart("Largest themes", [one.name for one in largest], {"share": [one.share for one in largest]})
    if scores := findings.scores:
        strongest = sorted(scores.worst_first, key=lambda one: -abs(one.impact or 0))[:MOST_BARS]
        shown = [one for one in scores.worst_first if one in strongest]
        title = f"Impact on the score, worst first ({'higher' if scores.best == 'high' else 'lower'} is better)"
        yield _Chart(title, [names[one.cluster] for one in shown], {"impact": [one.impact for one in shown]}, "0.000")
    if timeline := findings._timeline:
        ids = [*dict.fromkeys([*(one.cluster for one in findings.changes), *(one.cluster for one in largest)])]
        shares = (timeline.counts / timeline.totals.clip(1e-9)[:, None]).astype(object)
        shares[timeline.is_thin] = None
        series = {names[theme]: shares[:, places[theme]].tolist() for theme in ids[:MOST_SERIES]}
        yield _Chart(f"Shares by {timeline.unit}, where there are enough texts", timeline.periods, series, kind="line")
    for one in comparisons(findings.segments, variables.by):
        rows = one.table[:8]
        series = {
            cells[0].segment: [cell.share for cell in cells] for cells in [*zip(*rows, strict=True)][:MOST_SERIES]
        }
        yield _Chart(
            f"By {clipped(one.column, 60)}, largest differences first", [row[0].cluster_name for row in rows], series
        )
    judged = [one.cluster for one in largest if one.cluster in findings.theme_tones]
    counts = {tone: [getattr(findings.theme_tones[theme], tone) for theme in judged] for tone in TONE_COLOURS}
    yield _Chart(
        "Tone of the largest themes", [names[theme] for theme in judged], {**counts}, "#,##0", is_of_tones=True
    )


def _drawn(workbook: Any, figures: Any, top: int, chart: _Chart) -> Any:
    """Its figures go to their sheet, and it refers to them there, so that no name is read as a formula."""
    style, bottom = workbook.add_format({"num_format": chart.number_format}), top + len(chart.labels)
    for column, name in enumerate([chart.title, *chart.series]):
        write_text(figures, top, column, clipped(name, 120), workbook.add_format({"bold": True}))
    for row, (label, *values) in enumerate(zip(chart.labels, *chart.series.values(), strict=True), top + 1):
        write_text(figures, row, 0, clipped(label, 80))
        figures.write_row(row, 1, values, style)
    drawn = workbook.add_chart({"type": "bar", "subtype": "stacked"} if chart.is_of_tones else {"type": chart.kind})
    colours = tuple(TONE_COLOURS.values()) if chart.is_of_tones else COLOURS
    for column, colour in enumerate(colours[: len(chart.series)], 1):
        look = (
            {"line": {"color": colour, "width": 2}} if chart.kind == "line" else {"fill": {"color": colour}, "gap": 50}
        )
        cells = {"name": [FIGURES, top, column], "categories": [FIGURES, top + 1, 0, bottom, 0]}
        cells["values"] = [FIGURES, top + 1, column, bottom, column]
        drawn.add_series(cells | _cached(chart, column - 1) | look)
    drawn.set_title({"name": [FIGURES, top, 0], "data": [clipped(chart.title, 120)], "name_font": {"size": 12}})
    drawn.set_legend({"none": len(chart.series) == 1 and chart.kind == "bar", "position": "bottom"})
    if chart.kind == "bar":
        drawn.set_y_axis({"reverse": True, "label_position": "low"})
    drawn.set_size({"width": 840, "height": 20 * (CHART_ROWS - 1)})
    return drawn


def _cached(chart: _Chart, place: int) -> dict[str, Any]:
    """Return a series's figures, for the chart to hold itself. A preview, or Protected View, reads only those."""
    name, values = list(chart.series.items())[place]
    return {
        "name_data": [clipped(name, 120)],
        "categories_data": [clipped(label, 80) for label in chart.labels],
        "values_data": list(values),
    }
