"""Themes and codings as users see them, in Python and in the tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.runtime.arrays import Array
from textshoal.runtime.frames import as_frame
from textshoal.text.non_answers import FLAGS, ORDINARY
from textshoal.themes.codings import SOURCES, Codings, quotes_of

ROW_FLAGS = (*FLAGS, "no_theme")


@dataclass(frozen=True)
class Cluster:
    """A theme: a row of clusters.csv.

    Attributes
    ----------
    cluster : int
        Its id, which never changes.
    name : str
    size : float
        Its rows; a whole number unless they had fractional weights.
    share : float
        Of the rows that have a theme; with `multi`, of all that say something.
    keywords, examples : list of str
        The best first.
    group : int
        Its place on the coarse level.
    stability : float
        Its mean overlap with its best match in other runs, from 0 to 1.
    group_name : str
    mixed : bool
        Whether its texts have so little in common that the name fits only some.
    suggested : bool
        Whether it is a theme that the codeframe lacks.
    size_low, size_high : float or None
        From a random sample of coded rows: a 90% interval for the count that people would reach.
    precision, recall : float or None
        From that sample, cross-validated; None where it has under five rows of the theme.
    description : str
        A codeframe's, or a language model's.
    estimate : {"", "current", "carried", "too thinly coded", "out of date", "not coded for"}
        Whether a random sample speaks for the theme as it now is. A current one has an interval, a precision and a
        recall. One that is carried over from a sample of other rows has only an interval.
    size_is_current : bool
        False if the size counts rows as they were coded before an edit, because the model did not have them.
    code : str
        Its own number in your codeframe, if that has any.
    """

    cluster: int
    name: str
    size: float
    share: float
    keywords: list[str]
    examples: list[str]
    group: int
    stability: float
    group_name: str
    mixed: bool = False
    suggested: bool = False
    size_low: float | None = None
    size_high: float | None = None
    precision: float | None = None
    recall: float | None = None
    description: str = ""
    estimate: str = ""
    size_is_current: bool = True
    code: str = ""

    @property
    def _is_outside_its_interval(self) -> bool:
        if self.size_low is None or self.size_high is None:
            return False
        return not self.size_low <= self.size <= self.size_high


@dataclass(frozen=True)
class Net:
    """A group of themes, in which a text counts once: a row of groups.csv.

    Attributes
    ----------
    group : int
    group_name : str
    size, share : float
        As those of a `Cluster`.
    clusters : list of int
        Its themes' ids.
    size_low, size_high : float or None
        From a random sample of coded rows: a 90% interval for the count that people would reach.
    """

    group: int
    group_name: str
    size: float
    share: float
    clusters: list[int]
    size_low: float | None = None
    size_high: float | None = None


@dataclass(frozen=True)
class Coding:
    """One theme of one text: a row of codings.csv.

    Attributes
    ----------
    row : int
        The text's place, from 0.
    cluster : int
    cluster_name : str
    confidence : float
    source : {"model", "keyword", "label", "llm"}
    quote : str
        The words that earned the theme.
    """

    row: int
    cluster: int
    cluster_name: str
    confidence: float
    source: str
    quote: str


@dataclass(frozen=True)
class Assignments:
    """What `TextClusterer.assign` gives: an entry for each text.

    Attributes
    ----------
    labels : ndarray of int
        Its theme, or -1; with `multi`, its main theme.
    names : ndarray of str
        That theme's name.
    confidence : ndarray of float
        How clearly that theme beats the others, from 0 to 1.
    flags : ndarray of str
        "", "weak", "empty", "non_answer", "no_known_words" or "no_theme".
    second : ndarray of int
        The runner-up where it is close, or -1; with `multi`, its second theme.
    codings : list of Coding
        With `multi`, an entry for each text and theme.
    """

    labels: Array
    names: Array
    confidence: Array
    flags: Array
    second: Array
    codings: Sequence[Coding] = ()

    def __len__(self) -> int:
        return len(self.labels)

    def to_frame(self, library: str = "pandas") -> Any:
        """Return a table with a row for each text, under the column names of assignments.csv.

        Parameters
        ----------
        library : {"pandas", "polars"}, default="pandas"

        Returns
        -------
        DataFrame
        """
        columns = {
            "cluster": self.labels.tolist(),
            "cluster_name": self.names.tolist(),
            "confidence": self.confidence.tolist(),
            "flag": self.flags.tolist(),
            "second_cluster": self.second.tolist(),
        }
        if self.codings:
            columns["themes"] = [[] for _ in self.labels]
            for one in self.codings:
                columns["themes"][one.row].append(one.cluster_name)
        return as_frame(columns, library)


@dataclass(frozen=True)
class Naming:
    """A naming turns codings into rows with the themes' names."""

    names: Array  # by id; the last entry is for -1

    @classmethod
    def of(cls, names: Mapping[int, str]) -> "Naming":
        return cls(np.array([*(names.get(theme, "") for theme in range(max(names) + 1)), ""], object))

    def assignments(self, codings: Codings) -> Assignments:
        """Return each row's main theme, its second one and its flag."""
        places = codings.pairs.places()
        main, others = codings.pairs[places == 0], codings.pairs[places == 1]
        labels = np.full(len(codings), -1)
        labels[main.row] = main.theme
        confidence = np.zeros(len(codings))
        confidence[main.row] = main.confidence
        second = codings.second.astype(np.int64)
        second[others.row] = others.theme
        second[(second == labels) | (labels < 0)] = -1
        return Assignments(labels, self.names[labels], confidence, np.array(ROW_FLAGS)[row_flags(codings)], second)

    def table(self, batch: Batch, codings: Codings, first_row: int) -> dict[str, list[Any]]:
        """Return the columns of `Coding`, with the rows counted from `first_row`."""
        pairs = codings.pairs
        return {
            "row": (pairs.row + first_row).tolist(),
            "cluster": pairs.theme.tolist(),
            "cluster_name": self.names[pairs.theme].tolist(),
            "confidence": pairs.confidence.astype(np.float64).round(4).tolist(),
            "source": np.array(SOURCES)[pairs.source].tolist(),
            "quote": quotes_of(pairs, batch),
        }

    def names_by_row(self, codings: Codings) -> list[list[str]]:
        return codings.by_row(self.names[codings.pairs.theme].tolist())


def prominence(one: Cluster) -> tuple[bool, bool, float]:
    """Return what sorts themes from the largest, with the mixed and the suggested ones last."""
    return one.suggested, one.mixed, -one.size


def row_flags(codings: Codings) -> Array:
    """Return the place of each row's flag in `ROW_FLAGS`."""
    return np.where(~codings.has_a_theme & (codings.flags == ORDINARY), len(FLAGS), codings.flags)
