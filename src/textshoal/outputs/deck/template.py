"""The presentation that the slides go into: ours, or the user's own template without its slides."""

import io
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.util import Inches

from textshoal.errors import TextshoalError
from textshoal.outputs.charts import COLOURS
from textshoal.tables.streams import check_expansion

TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
MARGINAL = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
COVER = "E3ECF5"
WIDTH = Inches(13.333)
_THEME_COLOURS = {"dk2": "#17324d", **{f"accent{at}": colour for at, colour in enumerate(COLOURS[:6], 1)}}


def opened(template: Path | None) -> Any:
    if template is None:
        return _ours()
    try:
        with zipfile.ZipFile(template) as archive:
            check_expansion(sum(entry.file_size for entry in archive.infolist()), template, "The template")
        # A .potx differs from a .pptx only in the type that it declares.
        content = _changed(
            template, "[Content_Types].xml", lambda xml: xml.replace("template.main", "presentation.main")
        )
        deck = Presentation(content)
        slides = deck.slides._sldIdLst
        for slide in list(slides):
            deck.part.drop_rel(slide.rId)
            slides.remove(slide)
        for sections in deck.element.xpath("p:extLst/p:ext[*[local-name()='sectionLst']]"):  # they list those slides
            sections.getparent().remove(sections)
        content_layout(deck)
    except TextshoalError:
        raise
    except Exception as error:  # the errors of zips, XML and python-pptx share no base class
        raise TextshoalError(
            f"{template.name} is not a readable PowerPoint file; give a .pptx or .potx file."
        ) from error
    return deck


def title_layout(deck: Any) -> Any:
    for layout in deck.slide_layouts:
        if {PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.SUBTITLE}.intersection(_kinds(layout)):
            return layout if set(TITLES).intersection(_kinds(layout)) else content_layout(deck)
    return content_layout(deck)


def content_layout(deck: Any) -> Any:
    """Choose the layout that has a title at the top, and as little else as may be."""
    titled = [layout for layout in deck.slide_layouts if PP_PLACEHOLDER.TITLE in _kinds(layout)]
    if not titled:
        raise TextshoalError("The template has no layout with a title; add one in PowerPoint's Slide Master.")

    def rank(layout: Any) -> tuple[bool, int]:
        title = next(shape for shape in layout.placeholders if shape.placeholder_format.type in TITLES)
        return (title.top or 0) > deck.slide_height / 4, sum(kind not in MARGINAL for kind in _kinds(layout))

    return min(titled, key=rank)


def _kinds(layout: Any) -> list[Any]:
    return [shape.placeholder_format.type for shape in layout.placeholders]


def _ours() -> Any:
    """Widen the library's own template, and give it our colours and a title on the left."""
    saved = io.BytesIO()
    Presentation().save(saved)
    deck = Presentation(_changed(saved, "ppt/theme/theme1.xml", _with_our_colours))
    scale = WIDTH / (deck.slide_width or WIDTH)
    deck.slide_width = WIDTH
    for owner in [*deck.slide_layouts, deck.slide_master]:
        for shape in owner.placeholders:
            if shape.element.xpath("p:spPr/a:xfrm"):  # others take their place from the master
                shape.left, shape.width = round(shape.left * scale), round(shape.width * scale)
    title = deck.slide_master.placeholders[0]
    title.top, title.height = Inches(0.35), Inches(0.95)
    (style,) = deck.slide_master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
    style.set("algn", "l")
    style.find("{*}defRPr").attrib.update({"sz": "2600", "b": "1"})
    style.find("{*}defRPr/{*}solidFill/{*}schemeClr").set("val", "tx2")
    cover, subtitle = list(title_layout(deck).placeholders)[:2]
    subtitle.left, subtitle.width = cover.left, cover.width
    subtitle.element.find(".//{*}lvl1pPr").set("algn", "l")
    subtitle.top, subtitle.height = cover.top + cover.height, subtitle.height
    layout = title_layout(deck)
    layout.background.fill.solid()
    layout.background.fill.fore_color.rgb = RGBColor.from_string(COVER)
    subtitle.element.find(".//{*}lvl1pPr//{*}schemeClr").clear()
    subtitle.element.find(".//{*}lvl1pPr//{*}schemeClr").set("val", "tx2")
    return deck


def _with_our_colours(xml: str) -> str:
    for name, colour in _THEME_COLOURS.items():
        xml = re.sub(rf'(<a:{name}>\s*<a:srgbClr val=")\w+', rf"\g<1>{colour[1:].upper()}", xml)
    return xml


def _changed(package: Path | io.BytesIO, part: str, change: Callable[[str], str]) -> io.BytesIO:
    changed = io.BytesIO()
    with zipfile.ZipFile(package) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name).decode()) if name == part else old.read(name))
    return changed
