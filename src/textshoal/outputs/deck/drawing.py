"""Drawing slides in a presentation, whatever its size and layouts."""

from copy import deepcopy
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_CONNECTOR, PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR
from pptx.util import Pt

from textshoal.outputs.charts import TONE_COLOURS
from textshoal.outputs.deck import text_boxes
from textshoal.outputs.deck.kinds_of_slide import Charted, Points, Quote, Quotes, Slide
from textshoal.outputs.deck.native_charts import add_chart
from textshoal.outputs.deck.template import MARGINAL, content_layout, title_layout
from textshoal.outputs.deck.text_boxes import Box, add_text, fitting_size

# In points, at the most
COVER_SIZE, TITLE_SIZE, TEXT_SIZE, SUBTITLE_SIZE, SOURCE_SIZE, FOOTNOTE_SIZE = 40, 26, 20, 14, 12, 11
QUOTE_SIZE = 22
# As fractions of the slide
LOWEST, LEAST_WIDTH = 0.925, 0.8
# As fractions of the room below the title
SUBTITLE_END, FOOTNOTE_START = 0.075, 0.905
FULL_BARS = 6  # fewer bars than this do not fill the room


def draw_cover(deck: Any, title: str, subtitle: str) -> None:
    slide = deck.slides.add_slide(title_layout(deck))
    _fill(slide.shapes.title, title, COVER_SIZE)
    below = next((one for one in slide.placeholders if one.placeholder_format.type == PP_PLACEHOLDER.SUBTITLE), None)
    if below is not None:
        _fill(below, subtitle, TEXT_SIZE)
    _remove_empty_placeholders(slide)


def draw(deck: Any, content: Slide) -> None:
    layout = content_layout(deck)
    slide = deck.slides.add_slide(layout)
    _fill(slide.shapes.title, content.title, TITLE_SIZE)
    _remove_empty_placeholders(slide)
    room = _room(deck, slide.shapes.title, layout)
    add_text(slide, [content.subtitle], room.rows(0, SUBTITLE_END), SUBTITLE_SIZE, is_soft=True)
    body = room.rows(SUBTITLE_END + 0.015, FOOTNOTE_START if content.footnote else 1)
    if isinstance(content, Points):
        for paragraph in add_text(slide, content.points, body, TEXT_SIZE).paragraphs:
            text_boxes.add_bullet(paragraph)
    elif isinstance(content, Charted):
        chart = content.chart
        n_bars = len(chart.labels) * (len(chart.series) if chart.kind == "bar" else 1)
        height = min((n_bars + 1) / FULL_BARS, 1) if chart.kind in ("bar", "stacked") else 1
        add_chart(slide, chart, body.rows(0, height))
    elif isinstance(content, Quotes):
        _draw_quotes(slide, content.quotes, body)
    if content.footnote:
        footnote = add_text(slide, [content.footnote], room.rows(FOOTNOTE_START, 1), FOOTNOTE_SIZE, is_soft=True)
        footnote.vertical_anchor = MSO_ANCHOR.BOTTOM
    for shape in layout.placeholders:
        if shape.placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER:
            number = deepcopy(shape.element)
            number.xpath("p:nvSpPr/p:cNvPr")[0].set("id", str(max(one.shape_id for one in slide.shapes) + 1))
            slide.shapes._spTree.append(number)


def _fill(placeholder: Any, text: str, largest: int) -> None:
    box = Box(placeholder.left, placeholder.top, placeholder.width, placeholder.height)
    text_boxes.fill(placeholder.text_frame, [text], fitting_size([text], box, largest))


def _remove_empty_placeholders(slide: Any) -> None:
    for shape in list(slide.placeholders):
        if not (shape.has_text_frame and shape.text_frame.text):
            shape.element.getparent().remove(shape.element)


def _room(deck: Any, title: Any, layout: Any) -> Box:
    """Return the room between the title and whatever the layout has at its foot."""
    top, height = title.top + title.height, deck.slide_height
    shapes = [*layout.shapes, *layout.slide_master.shapes]
    others = [one for one in shapes if not one.is_placeholder or one.placeholder_format.type in MARGINAL]
    bottom = min([round(LOWEST * height), *(one.top for one in others if (one.top or 0) > 0.8 * height)])
    width = max(title.width, round(LEAST_WIDTH * deck.slide_width))
    left = title.left if width == title.width else min(title.left, (deck.slide_width - width) // 2)
    return Box(left, top, width, max(bottom - top, height // 4))


def _draw_quotes(slide: Any, quotes: list[Quote], body: Box) -> None:
    """Draw the quotes two by two, each beside a rule in its tone's colour and above its source."""
    width, height = body.width // 2, body.height // 2
    cells = [
        Box(body.left + Pt(14) + at % 2 * width, body.top + at // 2 * height, width - Pt(30), height)
        for at in range(len(quotes))
    ]
    size = min(
        fitting_size([f"“{one.text}”"], cell.rows(0.05, 0.76), QUOTE_SIZE)
        for one, cell in zip(quotes, cells, strict=True)
    )
    for one, cell in zip(quotes, cells, strict=True):
        whole = cell.rows(0.05, 0.93)
        rule = slide.shapes.add_connector(
            MSO_CONNECTOR.STRAIGHT, whole.left - Pt(4), whole.top, whole.left - Pt(4), whole.top + whole.height
        )
        rule.shadow.inherit = False
        rule.line.width = Pt(3)
        if one.tone:
            rule.line.color.rgb = RGBColor.from_string(TONE_COLOURS[one.tone][1:])
        else:
            rule.line.color.theme_color = MSO_THEME_COLOR.ACCENT_1
        text_boxes.set_direction(add_text(slide, [f"“{one.text}”"], cell.rows(0.05, 0.76), size).paragraphs[0])
        source = " · ".join(filter(None, [one.source, one.tone]))
        add_text(slide, [source], cell.rows(0.76, 0.93), SOURCE_SIZE, is_soft=True).vertical_anchor = MSO_ANCHOR.BOTTOM
