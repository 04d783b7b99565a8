"""Checks on parameters. This module is light, because `--help` imports it."""

from numbers import Integral
from typing import Any

from textshoal.errors import TextshoalError


def check_integer(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise TextshoalError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise TextshoalError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def check_cluster_count(n_clusters: Any, n_texts: int) -> int | None:
    """Check the number of clusters that was asked for, and return it, or None for "auto"."""
    if n_clusters is None or (isinstance(n_clusters, str) and n_clusters == "auto"):
        return None
    if isinstance(n_clusters, bool) or not isinstance(n_clusters, Integral) or int(n_clusters) < 1:
        raise TextshoalError(f'The number of clusters must be "auto" or a whole number from 1, not {n_clusters!r}.')
    if int(n_clusters) > n_texts:
        raise TextshoalError(
            f"{n_clusters} clusters were asked for, but there are only {n_texts} texts (n_samples={n_texts}); "
            "ask for fewer."
        )
    return int(n_clusters)
