"""Themes as a person writes them down: the codeframe as a table."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from textshoal.discovery.encoding import NO_THEME, label_key
from textshoal.discovery.settings import MOST_CLUSTERS
from textshoal.errors import TextshoalError
from textshoal.tables.cells import as_text, name_key
from textshoal.tables.read import ReadOptions, read_sources
from textshoal.tables.sources import CODEFRAME, Source, find_sources
from textshoal.text.privacy import masked
from textshoal.text.tokens import is_missing

COLUMNS = ("name", "description", "keywords", "examples", "group")
_KEYWORD_GAP = re.compile(r"[,;，、\n]")


@dataclass(frozen=True)
class Definition:
    name: str
    description: str = ""
    keywords: list[str] = field(default_factory=list)  # rules that always hold
    examples: list[str] = field(default_factory=list)
    group: str = ""

    @property
    def seeds(self) -> list[str]:
        """Texts that stand for the theme."""
        name = re.sub(r"[_#/|]+", " ", self.name)
        return [name, *filter(None, [self.description, ", ".join(self.keywords)]), *self.examples]

    def as_stored(self, keep_texts: bool, mask: bool) -> "Definition":
        examples = [masked(text) if mask else text for text in self.examples if keep_texts]
        return replace(self, examples=examples)

    def as_row(self) -> dict[str, str]:
        examples = "\n".join(" ".join(example.splitlines()) for example in self.examples)
        return vars(self) | {"keywords": ", ".join(self.keywords), "examples": examples}


def read_codeframe(codeframe: Any, name: str | None = None) -> list[Definition]:
    """From a file, a pandas or polars table, or a list of names or of dicts."""
    is_file = isinstance(codeframe, str | PathLike)
    source = f"The codeframe {name or codeframe}" if is_file else "The codeframe"
    rows = [
        {name_key(str(key)): cell for key, cell in row.items()} if isinstance(row, Mapping) else {"name": row}
        for row in (_rows_in(Source(Path(codeframe), name or str(codeframe))) if is_file else _records(codeframe))
    ]
    if rows and not any("name" in row for row in rows):
        raise TextshoalError(f"{source} has no column `name`; its columns can be {', '.join(COLUMNS)}.")
    definitions = [one for one in map(definition_of, rows) if one != Definition("")]
    if not 0 < len(definitions) <= MOST_CLUSTERS:
        raise TextshoalError(f"{source} lists {len(definitions):,} themes; give from 1 to {MOST_CLUSTERS:,}.")
    uses = Counter(label_key(one.name) for one in definitions)
    for one in definitions:
        if not one.name:
            other = next(filter(None, one.as_row().values()))
            raise TextshoalError(f"{source} has a row with no name ({other[:60]!r}); name it or delete it.")
        if uses[label_key(one.name)] > 1:
            raise TextshoalError(f"{source} lists the name {one.name[:80]!r} more than once; give each theme one row.")
        if label_key(one.name) == NO_THEME:
            raise TextshoalError(f"{source} lists {NO_THEME}, which is the label for no theme; delete that row.")
    return definitions


def _rows_in(source: Source) -> Iterable[dict[str, Any]]:
    options = ReadOptions(usual_sheet=CODEFRAME, wanted=["name"])
    for _, chunk in read_sources(find_sources(source), options):
        yield from (dict(zip(chunk.columns, row, strict=True)) for row in zip(*chunk.columns.values(), strict=True))


def _records(table: Any) -> Iterable[Any]:
    if hasattr(table, "columns"):
        return (
            dict(zip(table.columns, row, strict=True)) for row in zip(*(table[n] for n in table.columns), strict=True)
        )
    if isinstance(table, Mapping | bytes) or not isinstance(table, Iterable):
        raise TextshoalError("The codeframe must be a file, a table, or a list of names or of dicts.")
    return table


def definition_of(row: Mapping[str, Any]) -> Definition:
    name, description, keywords, examples, group = (_text(row.get(column)) for column in COLUMNS)
    lists = ([*filter(None, map(str.strip, own))] for own in (_KEYWORD_GAP.split(keywords), examples.splitlines()))
    return Definition(" ".join(name.split()), description, next(lists), next(lists), " ".join(group.split()))


def _text(cell: Any) -> str:
    if isinstance(cell, list | tuple):
        return "\n".join(" ".join(_text(entry).splitlines()) for entry in cell)
    return "" if is_missing(cell) else as_text(cell).strip()
