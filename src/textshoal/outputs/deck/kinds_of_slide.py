"""The kinds of slide, as data."""

from dataclasses import dataclass

from textshoal.outputs.charts import Chart


@dataclass(frozen=True)
class Slide:
    title: str  # it states the finding
    subtitle: str
    footnote: str


@dataclass(frozen=True)
class Points(Slide):
    points: list[str]


@dataclass(frozen=True)
class Charted(Slide):
    chart: Chart


@dataclass(frozen=True)
class Quote:
    text: str
    source: str  # who said it
    tone: str


@dataclass(frozen=True)
class Quotes(Slide):
    quotes: list[Quote]
