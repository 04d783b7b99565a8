"""Themes as a person writes them down: the rows of a codeframe table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from textshoal.discovery.encoding import label_key
from textshoal.themes.edits import distinct, joined_descriptions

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
    code: str | None = None
    question: str | None = None  # the survey's questions that it is for, joined by "|"; or blank for all

    @property
    def plain_name(self) -> str:
        """Return the name as words, for names such as FOOD#QUALITY or late_delivery."""
        return re.sub(r"[_#/|]+", " ", self.name)

    @property
    def texts(self) -> list[str]:
        """Return the texts that stand for the theme."""
        texts = [self.plain_name, self.description, ", ".join(self.keywords or ()), *(self.examples or ())]
        return [text for text in texts if text]

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.as_row()}

    def as_row(self) -> dict[str, str]:
        row = {
            "name": self.name,
            "description": self.description or "",
            "keywords": ", ".join(self.keywords or ()),
            "examples": "\n".join(" ".join(example.splitlines()) for example in self.examples or ()),
            "group": self.group or "",
        }
        return row if self.code is None else row | {"code": self.code}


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
        code=next((row.code for row in rows if row.code), None),
        question=rows[0].question,
    )


def keywords_in(cell: str) -> list[str]:
    return [keyword.strip() for keyword in _KEYWORD_GAP.split(cell) if keyword.strip()]
