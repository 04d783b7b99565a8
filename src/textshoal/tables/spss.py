"""Reading SPSS files. A value comes as its label, and one that the file declares missing comes blank."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError, missing_extra
from textshoal.tables.cells import Chunk, as_text, check_width, chunks_of

MOST_CELLS = 200_000_000


class Labelled(str):
    """A labelled value reads as its label, and keeps its number for a column of scores and for an SPSS file."""

    value: float

    def __new__(cls, label: str, value: float) -> "Labelled":
        labelled = super().__new__(cls, label)
        labelled.value = value
        return labelled

    def __getnewargs__(self) -> tuple[Any, ...]:
        return str(self), self.value


def readstat() -> Any:
    try:
        import pyreadstat
    except ImportError as error:
        raise missing_extra("An SPSS file", "spss") from error
    return pyreadstat


def read_sav(path: Path, source: str, encoding: str | None) -> Iterator[Chunk]:
    library = readstat()
    try:
        _, about = library.read_sav(str(path), metadataonly=True, encoding=encoding, output_format="dict")
        check_width(about.number_columns, source)
        if (about.number_rows or 0) * about.number_columns > MOST_CELLS:
            raise TextshoalError(f"{source} has over {MOST_CELLS:,} cells, which is the limit; save fewer variables.")
        columns, about = library.read_sav(str(path), encoding=encoding, output_format="dict")
    except TextshoalError:
        raise
    except (library.ReadstatError, library.PyreadstatError, ValueError, OverflowError) as error:
        raise TextshoalError(f"{source} is not a readable SPSS file; save it again, with no password.") from error
    cells = [_labelled(values, about.variable_value_labels.get(name, {})) for name, values in columns.items()]
    titles = {name: title for name, title in about.column_names_to_labels.items() if title}
    for chunk in chunks_of(list(columns), zip(*cells, strict=True), source):
        yield replace(chunk, titles=titles)


def _labelled(values: list[Any], labels: dict[Any, str]) -> list[Any]:
    shown = {value: label if isinstance(value, str) else Labelled(label, value) for value, label in labels.items()}
    return [shown.get(value) or _plain(value) for value in values]


def _plain(value: Any) -> Any:
    """SPSS holds every number as a float."""
    if as_text(value) == "":
        return ""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e21 else value
