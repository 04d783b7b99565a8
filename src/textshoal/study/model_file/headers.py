"""The JSON headers of a model file."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta, Struct

from textshoal.discovery.embedder import Identity
from textshoal.study.estimates import Estimates
from textshoal.study.examples import Example
from textshoal.study.model import Details, ThemeMap
from textshoal.text.analyser import Analyser
from textshoal.themes.decisions import Decisions
from textshoal.themes.readings import Grade

FORMAT = "textshoal-model"
FORMAT_VERSION = 3
ANY_COUNT = 2**62
Count = Annotated[int, Meta(ge=0, lt=ANY_COUNT)]


@dataclass(frozen=True)
class ModelHeader:
    format: str
    format_version: int
    written_by: str
    parameters: dict[str, bool | int | float | str | list[str] | None]
    multi: bool
    analyser: Analyser
    terms: list[str]
    shown: list[str]
    n_texts: Count
    shrinkage: float
    temperature: Annotated[float, Meta(gt=0)]
    n_given: Count
    n_leftover: Count
    n_added: Count
    embedding_weight: float
    embed_model: str | None
    embed_identity: Identity | None
    phrases: list[str]
    guides: dict[int, Count]


class DecisionsHeader(Struct):
    decisions: Decisions
    details: Details
    estimates: Estimates | None
    released_steps: list[tuple[bool, int]] | None
    scored: tuple[Count, Literal["high", "low"]] | None = None  # the rows whose scores taught it, and the good end
    grade: Grade | None = None
    theme_map: ThemeMap | None = None


class CountsHeader(Struct):
    state: str
    examples: list[Example]
