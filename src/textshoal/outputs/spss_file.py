"""The rows as an SPSS file, with a labelled variable of 0 and 1 for each theme and net."""

import datetime
import math
import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.outputs.respondents import respondents_table
from textshoal.outputs.results import Delivery, Results
from textshoal.outputs.row_tables import row_tables
from textshoal.runtime.frames import as_frame
from textshoal.tables.cells import Chunk, as_text
from textshoal.tables.sources import ASSIGNMENTS
from textshoal.tables.spss import Labelled, readstat
from textshoal.themes.codings import Codings

# SPSS's limits, in bytes
LONGEST_NAME, LONGEST_LABEL, LONGEST_VALUE_LABEL, LONGEST_TEXT = 56, 255, 120, 32_767
MOST_MISSING = 3  # single values
MARKS = {0.0: "Not mentioned", 1.0: "Mentioned"}
_RESERVED = frozenset("all and by eq ge gt le lt ne not or to with".split())
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,17})?")  # 007 is an id, and stays text


@dataclass(frozen=True)
class _Variable:
    name: str
    label: str
    values: Sequence[Any]
    value_labels: dict[float, str] = field(default_factory=dict)
    missing: list[float] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        return all(isinstance(value, float) and (math.isnan(value) or value.is_integer()) for value in self.values)


def write_sav(path: Path, delivery: Delivery) -> None:
    corpus = delivery.corpus
    table = (
        respondents_table(delivery)
        if delivery.is_survey
        else row_tables(delivery.results[0], for_workbook=False)[ASSIGNMENTS]
    )
    rows = Chunk.joined(list(corpus.workers.fetch(table.make, *table.parts)))
    variables = [_of_a_column(name, corpus.titles.get(name, name), cells) for name, cells in rows.columns.items()]
    for results in delivery.results:
        variables += _marks(results, results.corpus.layout.text[0] if delivery.is_survey else "")

    named: dict[str, _Variable] = {}
    for one in variables:
        named[_allowed_name(one.name, {name.casefold() for name in named})] = one
    library = readstat()
    try:
        library.write_sav(
            as_frame({name: one.values for name, one in named.items()}, "pandas"),
            str(path),
            column_labels={name: _within(one.label, LONGEST_LABEL) for name, one in named.items()},
            variable_value_labels={name: one.value_labels for name, one in named.items() if one.value_labels},
            missing_ranges={name: one.missing for name, one in named.items() if 0 < len(one.missing) <= MOST_MISSING},
            variable_measure={name: "nominal" for name, one in named.items() if one.value_labels == MARKS},
            variable_format={name: "F8.0" for name, one in named.items() if one.is_whole and one.value_labels},
            row_compress=True,
        )
    except (library.ReadstatError, library.PyreadstatError) as error:
        raise TextshoalError(f"These rows cannot be written as an SPSS file ({error}); use --format csv.") from error


def _of_a_column(name: str, label: str, cells: Sequence[Any]) -> _Variable:
    """Make a variable of numbers or dates if every cell is one, and otherwise of text."""
    filled = [cell for cell in cells if isinstance(cell, Labelled) or as_text(cell)]
    if (
        filled
        and all(type(cell) is datetime.date or _is_a_plain_time(cell) for cell in filled)
        and len(set(map(type, filled))) == 1
    ):
        return _Variable(name, label, [cell or None for cell in cells])
    if filled and all(isinstance(cell, Labelled) or _PLAIN_NUMBER.fullmatch(as_text(cell)) for cell in filled):
        labelled = {cell.value: cell for cell in filled if isinstance(cell, Labelled)}
        labels = {
            float(value): _within(cell.label, LONGEST_VALUE_LABEL) for value, cell in labelled.items() if cell.label
        }
        missing = sorted(float(value) for value, cell in labelled.items() if not cell)
        values = [float(cell.value if isinstance(cell, Labelled) else as_text(cell) or "nan") for cell in cells]
        if len(missing) > MOST_MISSING:  # they cannot all be declared, and must not pass for answers
            values = [math.nan if value in missing else value for value in values]
        return _Variable(name, label, values, labels, missing)
    texts = [as_text(cell).replace("\0", " ").encode(errors="backslashreplace") for cell in cells]
    if max(map(len, texts), default=0) > LONGEST_TEXT:
        raise TextshoalError(
            f"An SPSS variable holds {LONGEST_TEXT:,} bytes, and a cell of {name!r} has more; use --format csv."
        )
    return _Variable(name, label, [text.decode() for text in texts])


def _is_a_plain_time(cell: Any) -> bool:
    return type(cell) is datetime.datetime and cell.tzinfo is None


def _marks(results: Results, question: str) -> Iterator[_Variable]:
    """Make each theme's and net's variable. It is missing for a row that is not in the base."""
    study = results.study
    parts = list(results.corpus.workers.fetch(copy, study.codings))
    codings = Codings.joined(parts, [0] * len(parts))
    start, before = (f"{_within(question, LONGEST_NAME - 16)}_", f"{question[:40]}: ") if question else ("", "")

    def variable(name: str, label: str, themes: Sequence[int]) -> _Variable:
        values = np.where(codings.is_in_base, 0.0, np.nan)
        values[codings.pairs.row[np.isin(codings.pairs.theme, themes)]] = 1
        return _Variable(start + name, before + label, values.tolist(), MARKS)

    for theme in study.codeframe.themes:
        yield variable(f"code_{theme.code}" if theme.code else f"theme_{theme.id}", theme.name, [theme.id])
    for net in study.nets:
        if len(net.clusters) > 1:
            yield variable(f"net_{net.group}", f"{net.group_name} (net)", net.clusters)


def _allowed_name(name: str, used: set[str]) -> str:
    plain = re.sub(r"[^A-Za-z0-9À-ÖØ-öø-ɏ_.]+", "_", name).strip("_.")
    if not plain[:1].isalpha() or plain.casefold() in _RESERVED:
        plain = f"v_{plain}"
    plain = _within(plain, LONGEST_NAME).rstrip("_.")
    options = (f"{plain}_{number}" if number > 1 else plain for number in range(1, len(used) + 2))
    return next(option for option in options if option.casefold() not in used)


def _within(text: str, n_bytes: int) -> str:
    return " ".join(text.replace("\0", " ").split()).encode(errors="replace")[:n_bytes].decode(errors="ignore")
