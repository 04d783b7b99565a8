"""What a command asks for. This module is light, because `--help` imports it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textshoal.tables.sources import Source

STANDARD_INPUT = "(standard input)"  # stands for "-", which the parser would take for an option


@dataclass(frozen=True)
class Request:
    files: list[str]
    output: Path
    text: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    same_themes: list[list[str]] = field(default_factory=list)  # each list's questions share one codeframe
    labels: list[str] = field(default_factory=list)
    id: str | None = None
    wave: str | None = None
    missing: list[str] = field(default_factory=list)
    weight: str | None = None
    date: str | None = None
    date_order: str | None = None
    by: list[str] = field(default_factory=list)
    score: str | None = None
    score_best: str | None = None
    sentiment: bool = False
    weight_kind: str | None = None
    format: str = "csv"
    escape: bool = True
    scheduler: str | None = None
    n_jobs: int | None = None
    reading: dict[str, Any] = field(default_factory=dict)  # the fields of `tables.read.ReadOptions`
    reject_weak: bool = False
    label_kind: str = "picked"
    coded: list[str] = field(default_factory=list)
    model_coded: list[str] = field(default_factory=list)
    deck: bool = False
    deck_template: Path | None = None
    sources: list[Source] = field(default_factory=list)  # in the place of `files`, where each has choices of its own
    parameters: dict[str, Any] = field(default_factory=dict)  # those of `TextClusterer` that any command may set

    @property
    def has_labels(self) -> bool:
        return bool(self.labels or self.coded)
