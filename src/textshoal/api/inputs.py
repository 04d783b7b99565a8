"""Python's columns and Dask's collections, as batches."""

from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from textshoal.discovery.embedder import checked_embeddings
from textshoal.discovery.encoding import NO_THEME, Batch
from textshoal.discovery.methods.checks import check_choice
from textshoal.discovery.methods.labels import is_blank, warn_if_minus_one_is_a_class
from textshoal.errors import TextshoalError
from textshoal.runtime.dask_cluster import is_dask_collection, partitions_of
from textshoal.runtime.threads import blocks
from textshoal.runtime.workers import PART_ROWS, Handle, Workers
from textshoal.text.tokens import as_texts

LABEL_KINDS = ("picked", "random")
_SEVERAL = list | tuple | Set | np.ndarray


def as_batches(
    texts: Any,
    n_jobs: int | None,
    y: Any = None,
    weights: Any = None,
    embeddings: Any = None,
    label_kind: str = "picked",
) -> tuple[Workers, list[Handle]]:
    if is_dask_collection(texts):
        if y is not None or weights is not None or embeddings is not None:
            raise TextshoalError("Labels, weights and ready embeddings cannot go with a Dask collection; use lists.")
        workers, partitions = partitions_of(texts)
        return workers, workers.keep(_batch_of, partitions)
    texts = as_texts(texts)
    labels = None if y is None else _labels(y, len(texts))
    if weights is not None:
        weights = _weights(
            [weights] * len(texts) if isinstance(weights, Real) else _column(weights, "weights", len(texts))
        )
    if embeddings is not None:
        embeddings = checked_embeddings(embeddings, len(texts))
    parts = blocks(len(texts), PART_ROWS) or [slice(0, 0)]
    check_choice("`label_kind`", label_kind, LABEL_KINDS)
    is_random = np.ones(len(texts), bool) if label_kind == "random" else None
    columns: tuple[Any, ...] = (texts, labels, weights, embeddings, is_random)
    return Workers(n_jobs), [Batch(*(_rows(column, part) for column in columns)) for part in parts]


def has_token_lists(batch: Batch) -> bool:
    return any(type(text) is list and text for text in batch.texts)


def _batch_of(partition: Any) -> Batch:
    return Batch(as_texts(partition))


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
    return "|".join(sorted(map(_name, label))) or NO_THEME if isinstance(label, _SEVERAL) else _name(label)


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
