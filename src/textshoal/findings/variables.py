"""The variables that findings are asked for, and the themes that they are about."""

from dataclasses import dataclass, field

from textshoal.themes.readings import Grade
from textshoal.themes.results import Cluster, Net


@dataclass(frozen=True)
class Variables:
    """The variables are the columns that the themes are set against, and whether tones are wanted."""

    date: str | None = None
    date_order: str | None = None
    by: list[str] = field(default_factory=list)
    score: str | None = None
    score_best: str = "high"
    sentiment: bool = False
    wave: str | None = None
    score_words: list[str] = field(default_factory=list)  # from the worst, if the scores are in words

    @property
    def need_rows(self) -> bool:
        return bool(self.date or self.by or self.score or self.sentiment or self.wave)


@dataclass(frozen=True)
class ModelUse:
    """This says how many texts a language model coded, and how well."""

    n_texts: int
    grade: Grade | None
    has_intervals: bool


@dataclass(frozen=True)
class Overview:
    """An overview lists the themes with their counts."""

    clusters: list[Cluster]
    nets: list[Net]
    named_nets: list[int]  # the groups that a person named
    base: float  # what the shares are of
    multi: bool
    is_weighted: bool
    new: list[int]  # the themes that the last update added
    general: list[int]  # the themes that have no subject, such as general praise
    model_use: ModelUse | None = None
