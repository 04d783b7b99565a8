"""Charts that PowerPoint can edit. Each holds its figures in a workbook of its own."""

import io
from typing import Any

import xlsxwriter
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.oxml.ns import qn
from pptx.util import Pt

from textshoal.outputs.charts import SHARE, TONE_COLOURS, Chart
from textshoal.outputs.deck.text_boxes import Box, plain
from textshoal.tables.lengths import clipped
from textshoal.tables.workbook import write_text

LONGEST_LABEL = 60
MOST_DOTS = 16  # on a line; more are left unmarked
GRID = RGBColor(0xD9, 0xDE, 0xE4)
ACCENTS = [getattr(MSO_THEME_COLOR, f"ACCENT_{number}") for number in range(1, 7)]
_TYPES = {
    "bar": XL_CHART_TYPE.BAR_CLUSTERED,
    "stacked": XL_CHART_TYPE.BAR_STACKED,
    "column": XL_CHART_TYPE.COLUMN_CLUSTERED,
    "line": XL_CHART_TYPE.LINE_MARKERS,
}
_STACKED_COLOURS = {
    "net": MSO_THEME_COLOR.TEXT_2,
    "theme": MSO_THEME_COLOR.ACCENT_1,
    "no tone": "#e4e8ec",
    **TONE_COLOURS,
}


class _Figures(CategoryChartData):
    @property
    def xlsx_blob(self) -> bytes:
        """Write the chart's workbook. The library's own would make a formula of a name that starts with "="."""
        content = io.BytesIO()
        with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
            sheet, style = workbook.add_worksheet(), workbook.add_format({"num_format": self.number_format})
            sheet.set_column(0, 0, LONGEST_LABEL)
            for row, category in enumerate(self.categories, 1):
                write_text(sheet, row, 0, category.label)
            for column, series in enumerate(self, 1):
                write_text(sheet, 0, column, series.name)
                sheet.write_column(1, column, series.values, style)
        return content.getvalue()


def add_chart(slide: Any, chart: Chart, box: Box) -> None:
    figures = _Figures(chart.number_format)
    figures.categories = [clipped(plain(label), LONGEST_LABEL) for label in chart.labels]
    for name, values in chart.series:
        figures.add_series(
            clipped(plain(name), LONGEST_LABEL), [None if one is None else round(one, 6) for one in values]
        )
    frame = slide.shapes.add_chart(_TYPES[chart.kind], *box, figures)
    frame.element.xpath("p:nvGraphicFramePr/p:cNvPr")[0].set("descr", plain(chart.title))  # for a screen reader
    drawn = frame.chart
    drawn.font.size = Pt(12)
    drawn.font.color.theme_color = MSO_THEME_COLOR.TEXT_1
    drawn.has_title = False
    drawn.has_legend = len(chart.series) > 1 or chart.kind == "line"
    if drawn.has_legend:
        drawn.legend.position = XL_LEGEND_POSITION.BOTTOM
        drawn.legend.include_in_layout = False

    has_labels = chart.kind in ("bar", "column")
    _style_axes(drawn, chart, has_labels=has_labels)
    plot = drawn.plots[0]
    plot.vary_by_categories = False
    if chart.kind != "line":
        plot.gap_width = 45
        plot.overlap = 100 if chart.kind == "stacked" else 0
    for at, series in enumerate(plot.series):
        colour = _STACKED_COLOURS[series.name] if chart.kind == "stacked" else ACCENTS[at % len(ACCENTS)]
        if chart.kind == "line":
            _style_line(series, colour, has_dots=len(chart.labels) <= MOST_DOTS)
        else:
            _fill(series.format.fill, colour)
            series.invert_if_negative = False
            for place, own in enumerate(chart.bar_colours):
                point = series.points[place]
                _fill(point.format.fill, own)
                _keep_uninverted(point.format._element)
        if has_labels:
            series.data_labels.show_value = True
            series.data_labels.number_format = chart.number_format
            series.data_labels.font.size = Pt(11 if len(chart.labels) * len(chart.series) <= 16 else 9)


def _style_axes(drawn: Any, chart: Chart, *, has_labels: bool) -> None:
    categories, values = drawn.category_axis, drawn.value_axis
    categories.reverse_order = chart.kind in ("bar", "stacked")
    categories.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    categories.major_tick_mark = XL_TICK_MARK.NONE
    categories.format.line.color.rgb = GRID
    values.visible = values.has_major_gridlines = not has_labels
    if not has_labels:
        values.major_gridlines.format.line.color.rgb = GRID
        values.format.line.fill.background()
        values.major_tick_mark = XL_TICK_MARK.NONE
        most = max((one or 0 for _, own in chart.series for one in own), default=0)
        values.tick_labels.number_format = (
            "0%" if chart.number_format == SHARE and (chart.most or most) >= 0.08 else chart.number_format
        )
        values.tick_labels.number_format_is_linked = False
    if all((one or 0) >= 0 for _, own in chart.series for one in own):
        values.minimum_scale = 0
    values.maximum_scale = chart.most


def _keep_uninverted(point: Any) -> None:
    """Keep a bar's own colour when it is negative. PowerPoint would draw it white."""
    point.insert(1, point.makeelement(qn("c:invertIfNegative"), {"val": "0"}))


def _style_line(series: Any, colour: Any, *, has_dots: bool) -> None:
    series.smooth = False
    series.format.line.width = Pt(2.25)
    _fill(series.format.line.fill, colour)
    series.marker.style = XL_MARKER_STYLE.CIRCLE if has_dots else XL_MARKER_STYLE.NONE
    if has_dots:
        _fill(series.marker.format.fill, colour)
        _fill(series.marker.format.line.fill, colour)


def _fill(fill: Any, colour: Any) -> None:
    fill.solid()
    if isinstance(colour, str):
        fill.fore_color.rgb = RGBColor.from_string(colour[1:])
    else:
        fill.fore_color.theme_color = colour
