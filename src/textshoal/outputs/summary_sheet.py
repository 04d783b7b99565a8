"""The workbook's summary: each question's findings in sentences, and charts of them."""

from typing import Any

from textshoal.outputs import charts
from textshoal.outputs.charts import COLOURS, TONE_COLOURS, Chart
from textshoal.outputs.results import Delivery, Results
from textshoal.tables.lengths import clipped
from textshoal.tables.workbook import A4, write_text

SUMMARY, FIGURES = "summary", "chart_data"
CHART_ROWS, LINE_CHARACTERS = 23, 120
CHARTS_A_PAGE = 2
LONGEST_TITLE, LONGEST_LABEL = 120, 50
_TYPES = {"stacked": {"type": "bar", "subtype": "stacked"}}


def add_summary(workbook: Any, sheet: Any, *, delivery: Delivery) -> None:
    figures = workbook.add_worksheet(FIGURES)
    figures.set_column(0, 0, 56)
    figures.set_column(1, charts.MOST_SERIES, 26)
    figures.fit_to_pages(1, 0)
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, LINE_CHARACTERS)
    sheet.set_paper(A4)
    sheet.set_margins(0.4, 0.4, 0.5, 0.5)
    sheet.set_print_scale(66)  # it leaves room for a wide font; a sheet fitted to the page loses its page breaks
    heading = workbook.add_format({"bold": True, "font_size": 16, "text_wrap": True, "valign": "top"})
    wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
    row, top, page_starts = 0, 0, []
    for results in delivery.results:
        title = clipped(results.corpus.title, 2 * LONGEST_TITLE) if delivery.is_survey else "Summary"
        sheet.set_row(row, 6 + 22 * (1 + 2 * len(title) // LINE_CHARACTERS))
        write_text(sheet, row, 0, title, heading)
        for sentence in results.analysed.findings.summary:
            row += 1
            sheet.set_row(row, 8 + 15 * (1 + len(sentence) // LINE_CHARACTERS))
            write_text(sheet, row, 0, sentence, wrapped)
        row += 2
        for at, chart in enumerate(_charts(results, with_wave_scores=results is delivery.results[0])):
            if at % CHARTS_A_PAGE == 1:  # the sentences take the first one's place
                page_starts.append(row)
            sheet.insert_chart(row, 0, _drawn(workbook, figures, top, chart), {"y_offset": 4})  # clear of a page break
            row += CHART_ROWS
            top += len(chart.labels) + 2
        page_starts.append(row)
    sheet.set_h_pagebreaks(page_starts[:-1])


def _charts(results: Results, *, with_wave_scores: bool) -> list[Chart]:
    study, findings, variables = results.study, results.analysed.findings, results.analysed.variables
    found = [
        charts.sizes_chart(study),
        charts.impact_chart(study, findings),
        charts.wave_scores_chart(findings.wave_scores, variables.score or "") if with_wave_scores else None,
        charts.waves_chart(study, findings, variables.wave or ""),
        charts.time_chart(study, findings),
        *(charts.segments_chart(study, findings, column) for column in variables.by if column != variables.wave),
        charts.tones_chart(study, findings),
    ]
    return [chart for chart in found if chart and chart.labels and chart.series]


def _drawn(workbook: Any, figures: Any, top: int, chart: Chart) -> Any:
    """Draw a chart. It refers to its figures on their own sheet, so that no name is read as a formula."""
    title, labels = clipped(chart.title, LONGEST_TITLE), [clipped(label, LONGEST_LABEL) for label in chart.labels]
    series = [(clipped(name, LONGEST_LABEL + 20), list(values)) for name, values in chart.series]
    style, bottom = workbook.add_format({"num_format": chart.number_format}), top + len(labels)
    for column, name in enumerate([title, *(name for name, _ in series)]):
        write_text(figures, top, column, name, workbook.add_format({"bold": True, "text_wrap": True}))
    for at, label in enumerate(labels):
        write_text(figures, top + 1 + at, 0, label)
        figures.write_row(top + 1 + at, 1, [values[at] for _, values in series], style)

    drawn = workbook.add_chart(_TYPES.get(chart.kind, {"type": chart.kind}))
    colours = list(TONE_COLOURS.values()) if chart.kind == "stacked" else COLOURS
    for column, ((name, values), colour) in enumerate(zip(series, colours, strict=False), 1):
        look: dict[str, Any] = (
            {"line": {"color": colour, "width": 2}} if chart.kind == "line" else {"fill": {"color": colour}, "gap": 50}
        )
        if chart.bar_colours:
            look["points"] = [{"fill": {"color": own}} for own in chart.bar_colours]
        cells = {
            "name": [FIGURES, top, column],
            "categories": [FIGURES, top + 1, 0, bottom, 0],
            "values": [FIGURES, top + 1, column, bottom, column],
        }
        # A preview, or Protected View, shows only the figures that the chart holds itself.
        drawn.add_series(cells | look | {"name_data": [name], "categories_data": labels, "values_data": values})
    drawn.set_title({"name": [FIGURES, top, 0], "data": [title], "name_font": {"size": 12}})
    drawn.set_legend({"none": len(series) == 1 and chart.kind != "line", "position": "bottom"})
    grid = {"major_gridlines": {"visible": True, "line": {"color": "#e1e6ec"}}, "num_format": chart.number_format}
    if chart.kind in ("bar", "stacked"):
        drawn.set_y_axis({"reverse": True, "label_position": "low"})
        drawn.set_x_axis(grid)
    else:
        drawn.set_x_axis({"label_position": "low"})
        is_never_negative = all(value is None or value >= 0 for _, values in series for value in values)
        drawn.set_y_axis(grid | {"min": 0} if is_never_negative else grid)  # a cut bar would overstate a difference
    # In pixels. A chart that left the first column would be printed on two pages.
    drawn.set_size({"width": 7 * LINE_CHARACTERS, "height": 20 * (CHART_ROWS - 1)})
    return drawn
