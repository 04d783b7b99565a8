"""Python's columns and Dask's collections, as rows and labels."""

from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from textshoal.discovery.embedder import checked_embeddings
from textshoal.discovery.encoding import Batch
from textshoal.discovery.methods.checks import check_choice
from textshoal.discovery.methods.labels import is_blank, warn_if_minus_one_is_a_class
from textshoal.discovery.settings import codes_in
from textshoal.errors import TextshoalError
from textshoal.runtime.dask_cluster import DaskWorkers, is_dask_collection, partitions_of
from textshoal.runtime.threads import blocks
from textshoal.runtime.workers import PART_ROWS, Workers
from textshoal.study.given_labels import Given
from textshoal.study.identities import Identities
from textshoal.study.label_columns import cells_by_row
from textshoal.study.rows import Rows
from textshoal.tables.cells import Chunk, column_names
from textshoal.tables.columns import with_non_answers
from textshoal.text.tokens import as_string, as_texts, is_missing
from textshoal.themes.labels import NO_THEME

LABEL_KINDS = ("picked", "random")
_SEVERAL = list | tuple | Set | np.ndarray


def as_rows(
    texts: Any, n_jobs: int | None, weights: Any = None, embeddings: Any = None, missing: Any = None, ids: Any = None
) -> Rows:
    if is_dask_collection(texts):
        if weights is not None or embeddings is not None or ids is not None:
            raise _not_with_dask()
        workers, partitions = partitions_of(texts)
        return Rows(workers, workers.keep(_batch_of, partitions, missing=codes_in(missing)))
    texts = with_non_answers(as_texts(texts), codes_in(missing))
    if isinstance(weights, Real):
        weights = [weights] * len(texts)
    if weights is not None:
        weights = _weights(_column(weights, "weights", len(texts)))
    if embeddings is not None:
        embeddings = checked_embeddings(embeddings, len(texts))
    parts = blocks(len(texts), PART_ROWS) or [slice(0, 0)]
    batches = [Batch(texts[part], weights=_rows(weights, part), embeddings=_rows(embeddings, part)) for part in parts]
    identities = None
    if ids is not None:
        cells = ["" if is_missing(cell) else cell for cell in _column(ids, "ids", len(texts))]
        chunk = Chunk({"id": cells}, len(texts), texts=[as_string(text) for text in texts])
        identities = Identities.of(chunk, column="id", wave=None)
    return Rows(Workers(n_jobs), batches, identities)


def as_chunk(table: Any) -> Chunk:
    """Turn a pandas or polars frame, or a dict of columns, into a chunk."""
    names = list(getattr(table, "columns", table))
    if len(set(names)) < len(names):
        raise TextshoalError("Two of the table's columns have the same name; rename one.")
    cells = [own.to_list() if hasattr(own, "to_list") else list(own) for own in (table[name] for name in names)]
    if len(set(map(len, cells))) != 1:
        raise TextshoalError("The table must have some columns, all of one length.")
    plain = ([_plain(cell) for cell in own] for own in cells)
    return Chunk(dict(zip(column_names(names), plain, strict=True)), len(cells[0]))


def _plain(cell: Any) -> Any:
    if is_missing(cell):
        return None
    if isinstance(cell, float) and cell.is_integer():  # pandas holds whole numbers with blanks so
        return int(cell)
    return cell.tolist() if isinstance(cell, np.ndarray | np.generic) else cell


def as_given(y: Any, rows: Rows, label_kind: str) -> dict[int, Given] | None:
    """Return what each labelled row was given, or None if there is no `y`."""
    check_choice("`label_kind`", label_kind, LABEL_KINDS)
    if y is None:
        return None
    if isinstance(rows.workers, DaskWorkers):
        raise _not_with_dask()
    if len(getattr(y, "columns", ())) > 1:
        columns = {str(name): [_name(value) for value in _column(y[name], "labels", len(rows))] for name in y.columns}
        return {row: Given(cells, label_kind == "random") for row, cells in cells_by_row(columns).items()}
    return {row: Given((cell,), label_kind == "random") for row, cell in enumerate(_labels(y, len(rows))) if cell}


def _not_with_dask() -> TextshoalError:
    return TextshoalError("Labels, weights, ids and ready embeddings cannot go with a Dask collection; use lists.")


def has_token_lists(batch: Batch) -> bool:
    return any(type(text) is list and text for text in batch.texts)


def _batch_of(partition: Any, *, missing: list[str]) -> Batch:
    return Batch(with_non_answers(as_texts(partition), missing))


def _rows(column: Any, part: slice) -> Any:
    return None if column is None else column[part]


def _column(values: Any, what: str, n_texts: int) -> list[Any]:
    if len(getattr(values, "shape", ())) == 2 and values.shape[1] == 1:
        values = np.asarray(values, object)[:, 0]
    entries = list(values) if isinstance(values, Iterable) and not isinstance(values, str | Mapping | Set) else None
    if entries and all(isinstance(entry, list | tuple) and len(entry) == 1 for entry in entries):
        entries = [entry for (entry,) in entries]
    if entries is None or len(entries) != n_texts or len(getattr(values, "shape", ())) > 1:
        raise TextshoalError(f"The {what} must be a list with an entry for each of the {n_texts} texts.")
    return entries


def _labels(y: Any, n_texts: int) -> list[str]:
    if isinstance(y, Mapping):
        if strays := [row for row in y if not (isinstance(row, Integral) and 0 <= int(row) < n_texts)]:
            raise TextshoalError(f"The keys of `y` must be rows, from 0 to {n_texts - 1}, not {strays[0]!r}.")
        y = [y.get(row) for row in range(n_texts)]
    labels = _column(y, "labels", n_texts)
    if any(isinstance(label, _SEVERAL) for label in labels):
        return [*map(_names, labels)]
    warn_if_minus_one_is_a_class(labels)
    return [*map(_name, labels)]


def _names(label: Any) -> str:
    if not isinstance(label, _SEVERAL):
        return _name(label)
    return "|".join(sorted(map(_name, label))) or NO_THEME


def _name(label: Any) -> str:
    if is_blank(label):
        return ""
    # A column of whole numbers with blanks comes from pandas as floats.
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)


def _weights(values: list[Any]) -> Any:
    try:
        weights = np.array(values, np.float64)
    except (TypeError, ValueError) as error:
        raise TextshoalError("The weights must be numbers.") from error
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise TextshoalError("The weights must be 0 or more, with none missing.")
    return weights
