"""Which column of a codeframe table is which, under the headings that people use or under none."""

import re
from collections.abc import Sequence

from textshoal.tables.cells import name_key

# A column's part goes to the first of its headings that the table has.
_HEADINGS = {
    "name": """name, code name, code label, label, subtheme, sub theme, subcode, sub code, subcategory, sub category,
        tag, tag name, theme name, code text, code, codes, theme, themes, topic, topics, category, categories, labels,
        tags, title, text, bezeichnung, nom, nombre""",
    "code": "code, code number, code no, code id, code value, number, no, value, id, #",
    "group": "group, net, net name, group name, code group, parent, parent code, category, theme, topic, folder",
    "description": "description, definition, memo, comment, notes, beschreibung",
    "keywords": "keywords, keyword, key words",
    "examples": "examples, example",
    "question": "question, questions",
}
HEADINGS = {part: [name.strip() for name in names.split(",")] for part, names in _HEADINGS.items()}
ALL_HEADINGS = sorted({name for names in HEADINGS.values() for name in names})
TITLE_ROWS = 10
CODE = re.compile(r"[A-Za-z]{0,3}-?\d+(?:[.-]\d+)*[a-z]?")
_NUMBERED = re.compile(r"(\d+(?:\.\d+)*)(?:\s*[-–=:.)]\s+|\s+)(\S.*)", re.DOTALL)

Row = dict[str, str]  # by part


def header_row(grid: Sequence[Sequence[str]]) -> int | None:
    """Find the row of headings, below any title. In a bare list, only the first row can be one."""
    filled = [at for at, row in enumerate(grid) if any(row)][:TITLE_ROWS]
    for at in filled:
        keys = [_key(cell) for cell in grid[at] if cell]
        n_known = sum(key in ALL_HEADINGS for key in keys)
        is_set_off = at == filled[0] or not any(grid[at - 1]) or n_known > 1
        if n_known and is_set_off and not any(map(CODE.fullmatch, keys)):
            return at
    return None


def by_heading(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Row] | None:
    """Name each row's cells by their parts, or return None if no column holds names."""
    free = {_key(name): at for at, name in reversed(list(enumerate(header))) if name}
    columns = {}

    def holds_codes(heading: str) -> bool:
        cells = [row[free[heading]] for row in rows if row[free[heading]]]
        return bool(cells) and sum(bool(CODE.fullmatch(cell)) for cell in cells) > len(cells) / 2

    for part, headings in HEADINGS.items():
        options = [heading for heading in headings if heading in free]
        if part == "name":
            options = [heading for heading in options if heading == "name" or not holds_codes(heading)]
        if part == "name" and not options and "code" in free and "description" in free:
            options = ["description"]
        if part == "code":
            options = [heading for heading in options if heading == "code" or holds_codes(heading)]
        if options:
            columns[part] = free.pop(options[0])
    if "name" not in columns:
        return None
    return [{part: row[at] for part, at in columns.items()} for row in rows]


def without_headings(grid: Sequence[Sequence[str]]) -> list[Row] | None:
    """Read a bare list of names, which may be numbered; or return None if the grid is no such list."""
    used = [at for at in range(len(grid[0])) if any(row[at] for row in grid)] if grid else []
    if len(used) == 2 and any(CODE.fullmatch(row[used[0]]) for row in grid):
        rows = [{"code": row[used[0]], "name": row[used[1]]} for row in grid]
        return rows if all(CODE.fullmatch(row["code"]) for row in rows if row["code"] and row["name"]) else None
    if len(used) != 1:
        return None
    names = [row[used[0]].lstrip("-*• ") for row in grid]
    numbered = [_NUMBERED.fullmatch(name) for name in names]
    if sum(map(bool, numbered)) <= max(sum(map(bool, names)) / 2, 1):
        return [{"name": name} for name in names]
    pairs = zip(names, numbered, strict=True)
    return [{"code": found[1], "name": found[2]} if found else {"code": "", "name": name} for name, found in pairs]


def _key(heading: str) -> str:
    return re.sub(r"[-_ ]+", " ", name_key(heading)).rstrip(".:")
