"""What the server answers. `scripts/page_types.py` writes the same shapes for the page, in `static/types.d.ts`."""

import datetime
from dataclasses import dataclass
from typing import Literal

from textshoal.findings.banner import BannerColumn, BannerRow
from textshoal.findings.changes import Change
from textshoal.findings.scores import ThemeScore
from textshoal.findings.segments import Segment
from textshoal.findings.tones import ThemeTones
from textshoal.findings.waves import Wave, WaveScore
from textshoal.study.project_state import Reading, Setup
from textshoal.themes.results import Cluster, Net


@dataclass(frozen=True)
class Refusal:
    error: str
    is_stale: bool = False  # it was asked of an earlier revision, and may do on the latest
    sheets: list[str] | None = None  # of a workbook that could not be read


@dataclass(frozen=True)
class Created:
    id: str


@dataclass(frozen=True)
class Listed:
    id: str
    changed: float  # in seconds since 1970
    name: str
    files: list[str]
    text: list[str] | None = None
    n_themes: int = 0
    unfinished: str | None = None  # the slow action that is running, or that was when the app stopped
    error: str | None = None


@dataclass(frozen=True)
class Listing:
    folder: str
    projects: list[Listed]
    deleted: list[Listed]
    most_bytes: int


@dataclass(frozen=True)
class Guesses:
    text: list[str]
    date: str | None
    score: str | None
    by: list[str]
    id: str | None
    wave: str | None
    weight: str | None
    other_texts: list[str]


@dataclass(frozen=True)
class Preview:
    columns: list[str]
    fields: list[str]  # the columns, and any that are nested in them
    titles: dict[str, str]
    rows: list[list[str]]
    n_rows: int
    sheets: list[str]
    guesses: Guesses
    messages: list[str]


@dataclass(frozen=True)
class AdditionPreview:
    preview: Preview
    reading: Reading
    columns: dict[str, str | None]  # the file's column for each of the project's
    problem: str | None = None
    n_repeats: int = 0
    repeats_are_sure: bool = False
    by_id: bool = False


@dataclass(frozen=True, kw_only=True)
class Theme(Cluster):
    rules: list[str]
    is_new: bool
    is_outside: bool  # its count lies outside its interval
    tones: ThemeTones | None
    n_following: int


@dataclass(frozen=True)
class Sample:
    size: int
    next: int  # the place of the first row that is not coded
    least: int
    again: int
    n_coded: int
    n_skipped: int
    n_used: int  # the random rows that the intervals rest on
    is_check: bool
    can_check: bool
    verdict: str | None  # of a check


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    shares_themes_with: list[str]


@dataclass(frozen=True)
class Fit:
    """A fit is what the page shows of the question in view."""

    question: int  # from 1
    questions: list[Question]
    n_rows: int
    base: float
    described_base: str
    is_weighted: bool
    n_without: int
    n_silent: int
    themes: list[Theme]
    nets: list[Net]
    group_sizes: list[float]
    segments: dict[str, list[str]]
    n_coded: int
    n_unlearnt: int
    n_moved: int
    sample: Sample


@dataclass(frozen=True)
class Job:
    label: str
    progress: str
    error: str | None
    is_running: bool


@dataclass(frozen=True)
class Project:
    name: str
    revision: int
    undo: str | None
    redo: str | None
    job: Job | None
    interrupted: str | None  # the slow action that was running when the app last stopped
    files: list[str]
    setup: Setup | None
    tried: Setup | None  # the setup of the last run that was started
    first_codeframe: str | None
    messages: list[str]
    notes: list[str]
    can_embed: bool
    can_write_deck: bool
    can_write_spss: bool
    fit: Fit | None


@dataclass(frozen=True)
class Text:
    row: int  # among all the project's rows, from 0
    number: int  # in its own file, as a spreadsheet shows it
    parts: list[tuple[str, int]]  # runs of the text, each with its mark
    themes: list[int]
    quotes: list[str]
    sources: list[str]
    tones: list[str]
    is_coded: bool
    code_again: bool
    flag: str
    facts: list[str]
    before: list[int] | None  # its themes before the last learning, if that moved it


@dataclass(frozen=True)
class Page:
    total: int
    counts: dict[int, int]
    rows: list[Text]


@dataclass(frozen=True)
class Merger:
    """A merger is one of those that asking for fewer themes would make."""

    into: int
    themes: list[int]
    named: list[int]  # those of the `themes` that a person has named or described


@dataclass(frozen=True)
class Said:
    text: str
    evidence: str


@dataclass(frozen=True, kw_only=True)
class DescribedChange(Change):
    text: str
    since: datetime.date  # the period whose texts show the change
    through: datetime.date | None


@dataclass(frozen=True)
class Timeline:
    unit: str
    periods: list[str]
    shares: dict[int, list[float | None]]  # of the themes that changed; a period with too few texts has none


@dataclass(frozen=True)
class Findings:
    summary: list[Said]
    impacts: list[ThemeScore] | None
    changes: list[DescribedChange] | None
    n_changes: int
    timeline: Timeline | None
    differences: dict[str, list[Segment]]
    n_differences: dict[str, int]
    sentiment: list[tuple[int, float]]
    tones: list[tuple[int, ThemeTones]]
    waves: list[Wave]
    group_waves: list[Wave]
    wave_scores: list[WaveScore]


@dataclass(frozen=True)
class Banner:
    columns: list[BannerColumn]  # the total, and then each segment
    small: list[bool]
    rows: list[BannerRow]
    method: str


@dataclass(frozen=True)
class Errand:
    task: Literal["draft", "code"]
    name: str
    prompt: str
    n_answered: int
    n_requests: int
    n_tokens: int


ANSWERS = (Refusal, Created, Listing, Preview, AdditionPreview, Project, Page, Merger, Findings, Banner, Errand)
