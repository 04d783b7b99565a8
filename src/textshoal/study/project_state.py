"""What a project is after one step. Its files, model and codings are large and change seldom, so it has their keys."""

import io
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np

from textshoal.themes.codeframe import Codeframe, Estimate
from textshoal.themes.codings import Codings
from textshoal.themes.definitions import Definition
from textshoal.themes.pairs import Pairs


@dataclass(frozen=True)
class Upload:
    name: str
    key: str


@dataclass(frozen=True)
class Reading:
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    quotes: bool = True


@dataclass(frozen=True)
class Setup:
    """The command's options of the same names."""

    text: list[str] = field(default_factory=list)
    date: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    by: list[str] = field(default_factory=list)
    score: str | None = None
    score_best: Literal["high", "low"] = "high"
    sentiment: bool = False
    weight: str | None = None
    weight_kind: Literal["survey", "count"] = "survey"
    multi: bool = False
    embed: bool = False
    mask: bool = False
    n_clusters: int | None = None
    reading: Reading = field(default_factory=Reading)


@dataclass(frozen=True)
class Edits:
    """The part of a codeframe that can change without learning anything."""

    theme_of: list[int]
    group_of: list[int]
    names: dict[int, str]
    group_names: list[str]
    next_id: int
    definitions: dict[int, Definition]
    is_listed: bool
    suggested: frozenset[int]
    estimates: dict[int, Estimate]

    @classmethod
    def of(cls, frame: Codeframe) -> "Edits":
        values = {one.name: getattr(frame, one.name) for one in fields(cls)}
        return cls(**values | {name: values[name].tolist() for name in ("theme_of", "group_of")})

    def as_changes(self) -> dict[str, Any]:
        return vars(self) | {"theme_of": np.array(self.theme_of), "group_of": np.array(self.group_of, np.int32)}


@dataclass(frozen=True)
class State:
    files: list[Upload]
    setup: Setup | None = None  # None until the user has chosen
    model: str | None = None
    codings: str | None = None
    n_units: int = 0  # the texts or clauses that those codings refer to
    edits: Edits | None = None
    # The rows corrected since the model last learnt, each with a subcluster of each of its themes.
    unlearnt: dict[int, list[int]] = field(default_factory=dict)
    sample: list[int] = field(default_factory=list)  # rows drawn at random, in the order to code them
    moved: dict[int, list[int]] = field(default_factory=dict)  # by the last learning, with their subclusters before
    new: list[int] = field(default_factory=list)  # the themes that the last file brought
    messages: list[str] = field(default_factory=list)  # the step's notes and warnings

    def with_edits(self, frame: Codeframe) -> "State":
        return replace(self, edits=Edits.of(frame))


def pack_codings(codings: Codings) -> bytes:
    """Without the quotes, which the texts give again."""
    by_row = {name: getattr(codings, name) for name in ("second", "flags", "is_given")}
    np.savez(buffer := io.BytesIO(), **vars(codings.pairs), **by_row)
    return buffer.getvalue()


def unpack_codings(content: bytes) -> Codings:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        pairs = Pairs(*(arrays[one.name] for one in fields(Pairs)))
        return Codings(pairs, arrays["second"], arrays["flags"], arrays["is_given"], None)
