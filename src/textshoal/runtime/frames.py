"""Turning columns into a pandas or polars frame. Neither library is needed until it is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from importlib import import_module
from typing import Any

from textshoal.errors import TextshoalError

LIBRARIES = ("pandas", "polars")


def as_frame(columns: Mapping[str, Sequence[Any]], library: str) -> Any:
    if library not in LIBRARIES:
        raise TextshoalError(f'`library` must be "pandas" or "polars", not {library!r}.')
    try:
        module = import_module(library)
    except ImportError as error:
        raise TextshoalError(f"A {library} frame needs that library; run pip install {library}.") from error
    options = {"strict": False} if library == "polars" else {}  # counts mix whole numbers with fractions
    return module.DataFrame({name: list(cells) for name, cells in columns.items()}, **options)


def as_columns(kind: type, entries: Sequence[Any]) -> dict[str, list[Any]]:
    """Turn some dataclasses of one kind into a column for each field."""
    return {field.name: [getattr(one, field.name) for one in entries] for field in fields(kind)}


def chosen_table(tables: Mapping[str, Any], name: str) -> Any:
    if name not in tables:
        raise TextshoalError(f"There is no table {name!r} here; choose one of: {', '.join(tables)}.")
    return tables[name]
