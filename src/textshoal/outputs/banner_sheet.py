"""The workbook's banner: a table for each question, laid out to be read and printed."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from textshoal.findings.banner import Banner, BannerColumn, BannerRow
from textshoal.findings.sentences import described_base
from textshoal.outputs.results import Delivery, Results
from textshoal.tables.lengths import clipped, n_lines
from textshoal.tables.workbook import A4, write_text

NAME_WIDTH, CELL_WIDTH = 46, 12  # in characters
LINE_HEIGHT = 15  # in points
COLUMNS_A_PAGE = 13
LONGEST_NAME, LONGEST_SEGMENT = 160, 60
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 13},
    "note": {"font_color": "#5a6675", "font_size": 9},
    "head": {"bold": True, "bg_color": "#1f4e79", "font_color": "#ffffff", "valign": "bottom"},
    "base": {"bg_color": "#f4f6f9", "font_color": "#5a6675", "num_format": "#,##0"},
    "weights": {"num_format": "#,##0.0"},
    "net": {"bold": True, "bg_color": "#e3ecf5"},
    "member": {"align": "left", "indent": 1},
    "row": {"top": 7, "top_color": "#c6cfda"},
    "cell": {"align": "center"},
    "share": {"num_format": "0.0%"},
    "letters": {"font_color": "#b3470a", "bold": True, "font_size": 9},
    "small": {"italic": True, "font_color": "#6b7683"},
    "first": {"left": 1, "left_color": "#c6cfda"},
}


def add_banner(workbook: Any, sheet: Any, *, delivery: Delivery) -> None:
    @cache
    def style(*looks: str) -> Any:
        chosen = {key: value for look in looks for key, value in _LOOKS.get(look, {}).items()}
        return workbook.add_format({"text_wrap": True, "valign": "top", **chosen})

    tables = [(one, one.analysed.findings._banner) for one in delivery.results if one.analysed.findings._banner]
    width = 1 + len(tables[0][1].columns)
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, NAME_WIDTH)
    sheet.set_column(1, width, CELL_WIDTH)
    sheet.freeze_panes(0, 1)
    sheet.set_landscape()
    sheet.set_paper(A4)
    sheet.set_margins(0.4, 0.4, 0.4, 0.4)
    sheet.set_print_scale(62)
    sheet.repeat_columns(0)
    sheet.set_v_pagebreaks(list(range(1 + COLUMNS_A_PAGE, width + 1, COLUMNS_A_PAGE)))
    writer, page_starts = _Writer(sheet, style, min(width, COLUMNS_A_PAGE)), []
    for results, banner in tables:
        writer.write_table(results, banner)
        page_starts.append(writer.row)
    sheet.set_h_pagebreaks(page_starts[:-1])
    if len(tables) == 1:
        sheet.repeat_rows(writer.heads_row, writer.heads_row + 2)
        sheet.freeze_panes(writer.heads_row + 3, 1)


@dataclass
class _Writer:
    """A writer fills the sheet from the top down."""

    sheet: Any
    style: Any
    last_column: int  # of a title or a note
    row: int = 0
    heads_row: int = 0

    def write_table(self, results: Results, banner: Banner) -> None:
        heads = [banner.total, *banner.columns]
        self._across(clipped(results.corpus.title, 300), "title")
        self._across(f"Shares of {described_base(results.in_hand.overview)}. A net counts each text once.", "note")
        self._heads(heads)
        self._bases("Unweighted base", [head.base_unweighted for head in heads], heads, "")
        if results.corpus.rows.is_weighted:
            self._bases("Weighted base", [head.base for head in heads], heads, "weights")
            self._bases("Effective base", [head.base_effective for head in heads], heads, "weights")
        for row in banner.shown_rows:
            self._shares(row, heads)
        self.row += 1
        self._across(banner.method, "note")
        self.row += 1

    def _across(self, text: str, look: str) -> None:
        scale = 1.4 if look == "title" else 0.9
        self.sheet.set_row(self.row, 4 + scale * _height(text, (NAME_WIDTH + CELL_WIDTH * self.last_column) / scale))
        self.sheet.merge_range(self.row, 0, self.row, self.last_column, "", self.style(look))
        write_text(self.sheet, self.row, 0, text, self.style(look))
        self.row += 1

    def _heads(self, heads: list[BannerColumn]) -> None:
        self.heads_row = self.row
        self.sheet.write_blank(self.row, 0, None, self.style("head"))
        height = 0.0
        # A heading is written again on each page that it runs on to.
        for (name, _), own in groupby(range(len(heads)), key=lambda at: (heads[at].column, at // COLUMNS_A_PAGE)):
            first, *others = (at + 1 for at in own)
            style, name = self.style("head", "cell", "first"), clipped(name, LONGEST_SEGMENT)
            if others:
                self.sheet.merge_range(self.row, first, self.row, others[-1], "", style)
            self._text(first, name, style)
            height = max(height, _height(name, CELL_WIDTH * (1 + len(others))))
        self.sheet.set_row(self.row, height)
        self.row += 1
        names = [clipped(head.segment, LONGEST_SEGMENT) + ("*" if head.is_small else "") for head in heads]
        self.sheet.set_row(self.row, max(_height(name, CELL_WIDTH - 2) for name in names))
        for cells in (names, [head.letter for head in heads]):
            self.sheet.write_blank(self.row, 0, None, self.style("head"))
            for at, cell in enumerate(cells):
                self._text(at + 1, cell, self.style("head", "cell", _edge(heads, at)))
            self.row += 1

    def _bases(self, name: str, bases: list[float], heads: list[BannerColumn], look: str) -> None:
        self._text(0, name, self.style("base"))
        for at, base in enumerate(bases):
            self.sheet.write_number(self.row, at + 1, base, self.style("base", look, "cell", _edge(heads, at)))
        self.row += 1

    def _shares(self, row: BannerRow, heads: list[BannerColumn]) -> None:
        kind = "net" if row.kind == "net" else ""
        name = clipped(row.name, LONGEST_NAME) + (" (net)" if kind else "")
        self.sheet.set_row(self.row, _height(name, NAME_WIDTH - 4))
        self._text(0, name, self.style("row", kind or ("member" if row.is_in_a_net else "")))
        for at, share in enumerate([row.total, *row.shares]):
            style = self.style("row", kind, "cell", "share", "small" if heads[at].is_small else "", _edge(heads, at))
            if share is None:
                self._text(at + 1, "–", style)
            else:
                self.sheet.write_number(self.row, at + 1, share, style)
        self.row += 1
        if any(row.higher_than):
            self.sheet.set_row(self.row, 0.85 * max(_height(letters, CELL_WIDTH) for letters in row.higher_than))
            self._text(0, "", self.style(kind))
            for at, letters in enumerate(["", *row.higher_than]):
                self._text(at + 1, letters, self.style(kind, "cell", "letters", _edge(heads, at)))
            self.row += 1

    def _text(self, column: int, text: str, style: Any) -> None:
        if text:
            write_text(self.sheet, self.row, column, text, style)
        else:
            self.sheet.write_blank(self.row, column, None, style)


def _edge(heads: list[BannerColumn], at: int) -> str:
    return "first" if at == 0 or heads[at].column != heads[at - 1].column else ""


def _height(text: str, width: float) -> float:
    """Return the height of a row that wraps this text, since a spreadsheet fits none to merged cells."""
    return LINE_HEIGHT * n_lines(text, width)
