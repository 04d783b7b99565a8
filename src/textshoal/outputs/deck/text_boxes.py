"""Text on a slide, at a size that fits its box and in the direction of its script."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Emu, Pt

from textshoal.tables.lengths import n_lines

LETTER_WIDTH, LINE_HEIGHT = 0.54, 1.22  # of the font's size, with room for a wider font than ours
SMALLEST = 9
GAP = 0.7  # lines, between paragraphs
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def rows(self, start: float, end: float) -> "Box":
        """Return the part between two fractions of the height."""
        return Box(self.left, round(self.top + start * self.height), self.width, round((end - start) * self.height))


def plain(text: str) -> str:
    """Return a text on one line, without what XML cannot hold. Fonts may draw a mark that isolates as a box."""
    isolated = text.replace("\u2068", "").replace("\u2069”", "”\u200e")
    return " ".join(_UNWRITABLE.sub(" ", isolated).split())


def fitting_size(paragraphs: Sequence[str], box: Box, largest: int) -> int:
    """Return the largest size in points at which the paragraphs fit."""
    width, height = Emu(box.width).pt - 16, Emu(box.height).pt - 6
    for size in range(largest, SMALLEST, -1):
        lines = sum(n_lines(text, width / (LETTER_WIDTH * size)) for text in paragraphs) + GAP * (len(paragraphs) - 1)
        if lines * size * LINE_HEIGHT <= height:
            return size
    return SMALLEST


def add_text(slide: Any, paragraphs: Sequence[str], box: Box, largest: int, *, is_soft: bool = False) -> Any:
    frame = slide.shapes.add_textbox(*box).text_frame
    fill(frame, paragraphs, fitting_size(paragraphs, box, largest))
    if is_soft:
        for paragraph in frame.paragraphs:
            soften(paragraph)
    return frame


def fill(frame: Any, paragraphs: Sequence[str], size: int) -> None:
    frame.word_wrap = True
    for at, text in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
        run = paragraph.add_run()
        run.text = plain(text)
        run.font.size = Pt(size)
        if at:
            paragraph.space_before = Pt(GAP * size)


def soften(paragraph: Any) -> None:
    for run in paragraph.runs:
        run.font.color.theme_color = MSO_THEME_COLOR.TEXT_2


def set_direction(paragraph: Any) -> None:
    """Let a paragraph run from the right if its first letter does."""
    kinds = (unicodedata.bidirectional(letter) for letter in paragraph.text)
    if next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L":
        paragraph.alignment = PP_ALIGN.RIGHT
        paragraph._p.get_or_add_pPr().set("rtl", "1")


def add_bullet(paragraph: Any) -> None:
    properties = paragraph._p.get_or_add_pPr()
    properties.attrib.update({"marL": str(Pt(16)), "indent": str(-Pt(16))})
    properties.append(properties.makeelement(qn("a:buChar"), {"char": "•"}))
