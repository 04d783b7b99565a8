"""Which files an argument stands for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note, warn

TEXT_SUFFIXES = (".txt", ".text", ".md")
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".json", ".xlsx", ".xlsm", ".xls", ".ods", ".sav")
ASSIGNMENTS, REPORT_FILE, MODEL_FILE, EARLIER = "assignments", "report.html", "model.shoal", "earlier"
CODINGS, CODEFRAME, LABEL_SAMPLE, MOVED = "codings", "codeframe", "label_sample", "moved"
BANNER, RESPONDENTS, QUESTIONS, DECK_FILE = "banner", "respondents", "questions", "deck.pptx"
OUR_TABLES = (
    ASSIGNMENTS,
    "clusters",
    CODINGS,
    CODEFRAME,
    LABEL_SAMPLE,
    MOVED,
    "label_next",
    "terms",
    "changes",
    "segments",
    "groups",
    "waves",
    "wave_scores",
    "group_changes",
    "group_segments",
    "group_waves",
    BANNER,
    RESPONDENTS,
)
_BOOKKEEPING = ("_delta_log", "_spark_metadata", "_temporary", "_SUCCESS", "__MACOSX")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Source:
    path: Path
    name: str  # for messages
    partitions: tuple[tuple[str, str | None], ...] = ()  # columns that are in its folders' names, as in region=north
    reading: Mapping[str, Any] = field(default_factory=dict)  # the fields of `ReadOptions` that are this file's own
    matches: Mapping[str, str] = field(default_factory=dict)  # the name that some of its columns take
    skipped: Sequence[tuple[int, int]] = ()  # ranges of its rows of data, from 0, that are left out

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix


def find_sources(source: Source) -> list[Source]:
    """The file itself; a folder of text files as one source; or each table in a folder of tables."""
    if not source.path.exists():
        raise TextshoalError(f"There is no file {source.name}; check the path.")
    if not source.path.is_dir():
        return [source]
    files = files_in(source.path)
    texts, tables = ([file for file in files if file.suffix in kind] for kind in (TEXT_SUFFIXES, TABLE_SUFFIXES))
    if not texts and not tables:
        raise TextshoalError(f"The folder {source.name} holds no .txt files and no tables; give a file instead.")
    kind, chosen = ("text files", texts) if len(texts) > len(tables) else ("tables", tables)
    if others := len(files) - len(chosen):
        note(f"{source.name}: reading {len(chosen)} {kind}, and leaving {others} other file(s) alone.")
    if (source.path / "_delta_log").is_dir():
        warn(f"{source.name} is a Delta table, whose files may still hold deleted rows; if so, vacuum or export it.")
    return [source] if chosen is texts else tables


def files_in(folder: Path) -> list[Source]:
    """Without hidden files, Excel's lock files, other programs' logs and our own results."""
    files = []
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if (
            path.is_file()
            and not is_hidden(parts)
            and not any(map(is_our_result, [path, *path.parents[: len(parts) - 1]]))
        ):
            named = (map(unquote, part.split("=", 1)) for part in parts[:-1] if "=" in part[1:])
            partitions = tuple((name, None if value == _NO_PARTITION else value) for name, value in named)
            files.append(Source(path, str(path), partitions))
    return files


def is_hidden(parts: Iterable[str]) -> bool:
    """Say whether a path, given as its parts, is a hidden file, one of Excel's locks or another program's log."""
    return any(part.startswith((".", "~$")) or part in _BOOKKEEPING for part in parts)


def is_our_result(path: Path) -> bool:
    """Say whether this is a file or folder with one of our names, beside a report or in one of its questions."""
    is_table = path.stem in OUR_TABLES and path.suffix in ("", ".csv", ".xlsx", ".jsonl", ".parquet", ".sav")
    if is_table and path.parent.parent.name == QUESTIONS:
        return _is_our_report(path.parents[2] / REPORT_FILE)
    is_ours = is_table or path.name in (REPORT_FILE, MODEL_FILE, DECK_FILE, EARLIER)
    return is_ours and _is_our_report(path.parent / REPORT_FILE)


def _is_our_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b"<title>Themes in " in file.read(1024)
