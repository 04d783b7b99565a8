"""Labels given for some rows."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import warn
from textshoal.text.tokens import is_missing


def is_blank(label: Any) -> bool:
    """Tell whether a label is None, NaN, an empty string, or -1, which is how scikit-learn marks an unlabelled row."""
    return is_missing(label) or (not label.strip() if isinstance(label, str) else bool(label == -1))


def warn_if_minus_one_is_a_class(labels: list[Any]) -> None:
    """Warn if -1 looks like a class: on a scale from -1 to 1 or wider, or where other rows are marked unlabelled."""
    numbers = {float(label) for label in labels if isinstance(label, Real) and not is_missing(label)}
    if -1 in numbers and (numbers <= {-1, 0, 1} or min(numbers) < -1 or any(map(is_missing, labels))):
        warn("Rows with the label -1 count as unlabelled; if -1 is a class, give the labels as strings, such as '-1'.")


def encode_labels(y: Iterable[Any] | None, n_rows: int) -> tuple[Array, Array]:
    """Return the sorted classes, and each row's class number or -1."""
    if y is None:
        raise TextshoalError("This estimator requires y to be passed, but the target y is None; label some rows.")
    values = np.asarray(y, dtype=None if isinstance(y, np.ndarray) else object).ravel()
    if len(values) != n_rows:
        raise TextshoalError(f"There are {n_rows} rows and {len(values)} labels; give None for an unlabelled row.")
    warn_if_minus_one_is_a_class(values.tolist())
    given = np.array([not is_blank(label) for label in values.tolist()])
    if not given.any():
        raise TextshoalError("No row has a label; label a few rows of each class.")
    codes = np.full(n_rows, -1, np.int32)
    classes, codes[given] = np.unique(values[given].tolist(), return_inverse=True)
    return classes, codes
