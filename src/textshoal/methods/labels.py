"""Labels given for some rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from textshoal.common.arrays import Array
from textshoal.errors import TextshoalError
from textshoal.text.tokens import is_missing


def is_blank(label: Any) -> bool:
    """None, NaN, an empty string, and the number -1, which is how scikit-learn marks an unlabelled row."""
    return is_missing(label) or (not label.strip() if isinstance(label, str) else bool(label == -1))


def encode_labels(y: Iterable[Any] | None, n_rows: int) -> tuple[Array, Array]:
    """The sorted classes, and each row's class number or -1."""
    if y is None:
        raise TextshoalError("This estimator requires y to be passed, but the target y is None; label some rows.")
    values = np.asarray(y, dtype=None if isinstance(y, np.ndarray) else object).ravel()
    if len(values) != n_rows:
        raise TextshoalError(f"There are {n_rows} rows and {len(values)} labels; give None for an unlabelled row.")
    given = np.array([not is_blank(label) for label in values.tolist()])
    if not given.any():
        raise TextshoalError("No row has a label; label a few rows of each class.")
    codes = np.full(n_rows, -1, np.int32)
    classes, codes[given] = np.unique(values[given].tolist(), return_inverse=True)
    return classes, codes
