"""Python's columns and Dask's collections, as batches."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from textshoal.common.dask_workers import is_dask_collection, partitions_of
from textshoal.common.threads import blocks
from textshoal.common.workers import PART_ROWS, Handle, Workers
from textshoal.errors import TextshoalError
from textshoal.methods.labels import is_blank
from textshoal.model.embedding import checked_embeddings
from textshoal.model.parts import Batch
from textshoal.text.tokens import as_texts


def as_batches(
    texts: Any, n_jobs: int | None, y: Any = None, weights: Any = None, embeddings: Any = None
) -> tuple[Workers, list[Handle]]:
    if is_dask_collection(texts):
        if y is not None or weights is not None or embeddings is not None:
            raise TextshoalError("Labels, weights and ready embeddings cannot go with a Dask collection; use lists.")
        workers, partitions = partitions_of(texts)
        return workers, workers.keep(_batch_of, partitions)
    texts = as_texts(texts)
    labels = None if y is None else [_name(label) for label in _column(y, "labels", len(texts))]
    if weights is not None:
        weights = _weights(_column(weights, "weights", len(texts)))
    if embeddings is not None:
        embeddings = checked_embeddings(embeddings, len(texts))
    parts = blocks(len(texts), PART_ROWS) or [slice(0, 0)]
    columns: tuple[Any, ...] = (texts, labels, weights, embeddings)
    return Workers(n_jobs), [Batch(*(_rows(column, part) for column in columns)) for part in parts]


def has_token_lists(batch: Batch) -> bool:
    return any(type(text) is list and text for text in batch.texts)


def _batch_of(partition: Any) -> Batch:
    return Batch(as_texts(partition))


def _rows(column: Any, part: slice) -> Any:
    return None if column is None else column[part]


def _column(values: Any, what: str, n_texts: int) -> list[Any]:
    entries = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else None
    if entries is None or len(entries) != n_texts:
        raise TextshoalError(f"The {what} must be a list with an entry for each of the {n_texts} texts.")
    return entries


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
