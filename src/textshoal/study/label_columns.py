"""Labels that are spread over columns: names or codes in each, or a column of 0 and 1 for each theme."""

import json
from collections.abc import Mapping, Sequence

from textshoal.runtime.progress import note
from textshoal.tables.cells import code_key
from textshoal.themes.labels import NO_THEME

_YES = frozenset(["1", "x", "true", "yes", "y", "✓", "✔", "checked", "selected", "wahr", "ja", "oui", "vrai"])
_NO = frozenset(["0", "false", "no", "n", "unchecked", "not selected", "falsch", "nein", "non", "faux"])

CellsByRow = dict[int, tuple[str, ...]]


def are_marks(cells: Sequence[str]) -> bool:
    """Say whether a column holds only marks for yes and no."""
    return {code_key(cell) for cell in set(cells)} <= {"", *_YES, *_NO}


def cells_by_row(columns: Mapping[str, Sequence[str]], missing: Sequence[str] = ()) -> CellsByRow:
    """Return the labels of each row that has any. One column alone always holds names, even if they are 0 and 1."""
    if len(columns) > 1 and all(map(are_marks, columns.values())):
        return _from_marks(columns)
    blank = {"", *map(code_key, missing)}
    found: CellsByRow = {}
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        filled = tuple(cell for cell in cells if cell and code_key(cell) not in blank)
        if filled:
            found[row] = filled
    return found


def _from_marks(columns: Mapping[str, Sequence[str]]) -> CellsByRow:
    """A row of zeros was read and has no theme, unless most rows are so: then nobody has coded those yet."""
    found: CellsByRow = {}
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        keys = [code_key(cell) for cell in cells]
        names = [name for name, key in zip(columns, keys, strict=True) if key in _YES]
        if any(keys):
            found[row] = (json.dumps(names) if names else NO_THEME,)
    zeros = [row for row, cells in found.items() if cells == (NO_THEME,)]
    if len(zeros) <= len(found) / 2:
        return found
    note(f"{len(zeros):,} rows have 0 for every theme, and are taken as not yet coded.")
    return {row: cells for row, cells in found.items() if cells != (NO_THEME,)}
