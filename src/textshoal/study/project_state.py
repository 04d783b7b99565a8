"""What an app project is after one step. Its files and its models are large and change seldom, so it has their keys."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import json

from textshoal.study import compatibility
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.labels import Label


@dataclass(frozen=True)
class Reading:
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    quotes: bool = True


@dataclass(frozen=True)
class Upload:
    name: str
    key: str
    reading: Reading | None = None  # without one of its own, it is read as the setup says
    matches: dict[str, str] = field(default_factory=dict)  # the project's name for some of its columns
    skipped: list[tuple[int, int]] = field(default_factory=list)  # ranges of rows that earlier files have


@dataclass(frozen=True)
class Setup:
    """The setup holds the command's options of the same names."""

    text: list[str] = field(default_factory=list)
    date: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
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
    count_non_answers: bool = False
    questions: list[str] = field(default_factory=list)
    same_themes: list[list[str]] = field(default_factory=list)
    id: str | None = None
    wave: str | None = None
    missing: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    label_kind: Literal["picked", "random"] = "picked"
    min_confidence: float = 0.0

    @property
    def columns(self) -> list[str]:
        """Return every column that it names, the texts first."""
        names = [*self.text, *self.questions, self.id, self.wave, self.date, self.score, self.weight, *self.by]
        return list(dict.fromkeys(name for name in names if name))


@dataclass(frozen=True)
class Errand:
    """An errand is what a language model has been asked to do, while some of its prompts wait for a reply."""

    task: Literal["draft", "code"]
    n_texts: int | None
    about: str
    waiting: list[str] = field(default_factory=list)  # the prompts' names
    n_answered: int = 0


@dataclass(frozen=True)
class Work:
    """This is the work on one question, or on the only text."""

    # The two parts of the model, by their keys; and the decisions that can change without anything being learnt.
    classifier: str | None = None
    decisions: str | None = None
    codeframe: Codeframe | None = None
    pending: list[Label] = field(default_factory=list)  # without their texts, which the files hold
    sample: list[int] = field(default_factory=list)  # rows drawn at random, in the order to code them
    is_check: bool = False  # those rows are of the last file alone, and check the intervals that are carried over
    moved_from: dict[int, list[int]] = field(default_factory=dict)  # rows that the last learning moved, and from where
    new: list[int] = field(default_factory=list)  # the themes that the last file brought
    errand: Errand | None = None
    exchanges: dict[str, str] = field(default_factory=dict)  # the key of each prompt and reply, by its file name


@dataclass(frozen=True)
class State:
    files: list[Upload]
    setup: Setup | None = None  # None until the user has chosen
    first_codeframe: Upload | None = None  # a table of themes for the run to code to
    works: list[Work] = field(default_factory=list)  # none until the project is run
    frames: list[int] = field(default_factory=list)  # as in `Studies`
    messages: list[str] = field(default_factory=list)  # the step's notes and warnings
    notes: list[str] = field(default_factory=list)  # those of this and earlier steps that are worth keeping


def decode_state(content: bytes) -> State:
    return json.decode(content, type=State)


def count_themes(content: bytes) -> int:
    """Count the themes in a step's state, without opening its models."""
    released = compatibility.released_step(content)
    if released and released.edits:
        return len(released.edits["names"])
    state = decode_state(content)
    own = (state.works[frame].codeframe for frame in set(state.frames))
    return sum(len(codeframe.themes) for codeframe in own if codeframe)
