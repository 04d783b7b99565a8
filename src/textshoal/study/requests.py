"""What a command asks for. This module is light, because `--help` imports it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

STANDARD_INPUT = "(standard input)"  # stands for "-", which the parser would take for an option


@dataclass(frozen=True)
class Request:
    files: list[str]
    output: Path
    text: list[str] = field(default_factory=list)
    labels: str | None = None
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
    names: dict[str, str] = field(default_factory=dict)  # what to call a file, if not by its path
    parameters: dict[str, Any] = field(default_factory=dict)  # those of `TextClusterer` that any command may set

    @property
    def has_labels(self) -> bool:
        return bool(self.labels or self.coded)
