"""Reading SPSS files. A value comes as its label, and one that the file declares missing comes blank."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError, missing_extra
from textshoal.tables.cells import Chunk, as_text, check_width, chunks_of

MOST_CELLS = 200_000_000


class Labelled(str):
    """A labelled value reads as its label, or as blank if it is missing. It keeps its number, for scores and SPSS."""

    label: str
    value: float

    def __new__(cls, label: str, value: float, is_missing: bool = False) -> "Labelled":
        labelled = super().__new__(cls, "" if is_missing else label or as_text(_plain(value)))
        labelled.label = label
        labelled.value = value
        return labelled

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.label, self.value, not self


def readstat() -> Any:
    try:
        import pandas  # noqa: F401  (pyreadstat writes only a frame)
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
        columns, about = library.read_sav(str(path), user_missing=True, encoding=encoding, output_format="dict")
    except TextshoalError:
        raise
    except (library.ReadstatError, library.PyreadstatError, ValueError, OverflowError) as error:
        raise TextshoalError(f"{source} is not a readable SPSS file; save it again, with no password.") from error
    labels, missing = about.variable_value_labels, about.missing_ranges
    cells = [_labelled(list(values), labels.get(name, {}), missing.get(name, [])) for name, values in columns.items()]
    titles = {name: title for name, title in about.column_names_to_labels.items() if title}
    for chunk in chunks_of(list(columns), zip(*cells, strict=True), source):
        yield replace(chunk, titles=titles)


def _labelled(values: list[Any], labels: dict[Any, str], missing: list[dict[str, Any]]) -> list[Any]:
    shown: dict[Any, Any] = {}
    for value in {value for value in values if as_text(value)}:
        is_missing = any(own["lo"] <= value <= own["hi"] for own in missing)
        if isinstance(value, int | float) and (is_missing or value in labels):
            shown[value] = Labelled(labels.get(value, ""), value, is_missing)
        else:
            shown[value] = "" if is_missing else labels.get(value, _plain(value))
    return [shown.get(value, "") for value in values]


def _plain(value: Any) -> Any:
    """SPSS holds every number as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e21 else value
