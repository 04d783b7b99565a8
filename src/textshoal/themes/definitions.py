"""Themes as a person writes them down: the rows of a codeframe table."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from textshoal.discovery.encoding import label_key
from textshoal.discovery.settings import MOST_CLUSTERS
from textshoal.errors import TextshoalError
from textshoal.tables.cells import as_text, name_key
from textshoal.tables.read import ReadOptions, read_sources
from textshoal.tables.sources import CODEFRAME, Source, find_sources
from textshoal.text.tokens import is_missing
from textshoal.themes.edits import distinct, joined_descriptions
from textshoal.themes.labels import NO_THEME

COLUMNS = ("name", "description", "keywords", "examples", "group")
_KEYWORD_GAP = re.compile(r"[,;，、\n]")


@dataclass(frozen=True)
class Definition:
    """A definition is a row of a codeframe table. A cell is None if the table lacks its column."""

    name: str
    description: str | None = None
    keywords: list[str] | None = None
    examples: list[str] | None = None
    group: str | None = None

    @property
    def plain_name(self) -> str:
        """Return the name as words, for names such as FOOD#QUALITY or late_delivery."""
        return re.sub(r"[_#/|]+", " ", self.name)

    @property
    def texts(self) -> list[str]:
        """Return the texts that stand for the theme."""
        texts = [self.plain_name, self.description, ", ".join(self.keywords or ()), *(self.examples or ())]
        return [text for text in texts if text]

    def as_row(self) -> dict[str, str]:
        return {
            "name": self.name,
            "description": self.description or "",
            "keywords": ", ".join(self.keywords or ()),
            "examples": "\n".join(" ".join(example.splitlines()) for example in self.examples or ()),
            "group": self.group or "",
        }


def read_codeframe(codeframe: Any, name: str | None = None, *, may_repeat: bool = False) -> list[Definition]:
    """Read a codeframe from a file, a pandas or polars table, or a list of names or of dicts.

    A name may stand on several rows only if it `may_repeat`.
    """
    if isinstance(codeframe, str | PathLike):
        source = f"The codeframe {name or codeframe}"
        records = _rows_in(Source(Path(codeframe), name or str(codeframe)))
    else:
        source = "The codeframe"
        records = _records(codeframe)
    rows = [_with_plain_keys(record) for record in records]
    if rows and not any("name" in row for row in rows):
        raise TextshoalError(f"{source} has no column `name`; its columns can be {', '.join(COLUMNS)}.")
    definitions = [one for one in map(_definition, rows) if any(one.as_row().values())]
    if not 0 < len(definitions) <= MOST_CLUSTERS:
        raise TextshoalError(f"{source} lists {len(definitions):,} themes; give from 1 to {MOST_CLUSTERS:,}.")
    uses = Counter(label_key(one.name) for one in definitions)
    for one in definitions:
        if not one.name:
            other = next(cell for cell in one.as_row().values() if cell)
            raise TextshoalError(f"{source} has a row with no name ({other[:60]!r}); name it or delete it.")
        if uses[label_key(one.name)] > 1 and not may_repeat:
            raise TextshoalError(f"{source} lists the name {one.name[:80]!r} more than once; give each theme one row.")
        if label_key(one.name) == NO_THEME:
            raise TextshoalError(f"{source} lists {NO_THEME}, which is the label for no theme; delete that row.")
    return definitions


def by_name(table: Sequence[Definition]) -> list[list[int]]:
    """Return the numbers of the rows of each name, in the order that the names first come."""
    rows: dict[str, list[int]] = {}
    for number, row in enumerate(table):
        rows.setdefault(label_key(row.name), []).append(number)
    return list(rows.values())


def combined(rows: Sequence[Definition]) -> Definition:
    """Make one definition of all that these rows say. It has the first one's name."""
    return Definition(
        name=rows[0].name,
        description=joined_descriptions(row.description or "" for row in rows),
        keywords=list(distinct(keyword for row in rows for keyword in row.keywords or ())),
        examples=list(distinct(example for row in rows for example in row.examples or ())),
        group=next((row.group for row in rows if row.group), None),
    )


def keywords_in(cell: str) -> list[str]:
    return [keyword.strip() for keyword in _KEYWORD_GAP.split(cell) if keyword.strip()]


def _rows_in(source: Source) -> Iterable[dict[str, Any]]:
    options = ReadOptions(usual_sheet=CODEFRAME, wanted=["name"])
    for _, chunk in read_sources(find_sources(source), options):
        for row in zip(*chunk.columns.values(), strict=True):
            yield dict(zip(chunk.columns, row, strict=True))


def _records(table: Any) -> Iterable[Any]:
    if hasattr(table, "columns"):
        rows = zip(*(table[column] for column in table.columns), strict=True)
        return [dict(zip(table.columns, row, strict=True)) for row in rows]
    if isinstance(table, Mapping | bytes) or not isinstance(table, Iterable):
        raise TextshoalError("The codeframe must be a file, a table, or a list of names or of dicts.")
    return table


def _with_plain_keys(record: Any) -> dict[str, Any]:
    if isinstance(record, Mapping):
        return {name_key(str(key)): cell for key, cell in record.items()}
    return {"name": record}


def _definition(row: Mapping[str, Any]) -> Definition:
    cells = {column: _text(row[column]) for column in COLUMNS if column in row}
    keywords = examples = group = None
    if "keywords" in cells:
        keywords = keywords_in(cells["keywords"])
    if "examples" in cells:
        examples = [line.strip() for line in cells["examples"].splitlines() if line.strip()]
    if "group" in cells:
        group = " ".join(cells["group"].split())
    return Definition(" ".join(cells.get("name", "").split()), cells.get("description"), keywords, examples, group)


def _text(cell: Any) -> str:
    if isinstance(cell, list | tuple):
        return "\n".join(" ".join(_text(entry).splitlines()) for entry in cell)
    return "" if is_missing(cell) else as_text(cell).strip()
