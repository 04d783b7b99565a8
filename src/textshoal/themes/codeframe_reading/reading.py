"""From a file, a table or a list, to definitions."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

from textshoal.discovery.encoding import label_key
from textshoal.discovery.settings import MOST_CLUSTERS
from textshoal.errors import TextshoalError
from textshoal.tables.cells import Chunk, as_text, code_key, unescaped
from textshoal.tables.read import ReadOptions, is_ours, read_sources
from textshoal.tables.sources import CODEFRAME, Source, find_sources
from textshoal.text.tokens import is_missing
from textshoal.themes.codeframe_reading import nets, qdc
from textshoal.themes.codeframe_reading.headings import ALL_HEADINGS, Row, by_heading, header_row, without_headings
from textshoal.themes.definitions import COLUMNS, Definition, keywords_in
from textshoal.themes.labels import NO_THEME

OURS = ("keywords", "examples")  # columns that other tools do not write
MOST_ROWS = 10 * MOST_CLUSTERS  # with headings, blank rows and several questions


def read_codeframe(codeframe: Any, name: str | None = None, *, may_repeat: bool = False) -> list[Definition]:
    """Read a codeframe from a file, a pandas or polars table, or a list of names or of dicts.

    A name may stand on several rows of one group only if it `may_repeat`.
    """
    if isinstance(codeframe, str | PathLike):
        source = f"The codeframe {name or codeframe}"
        rows = _in_a_file(Source(Path(codeframe), name or str(codeframe)))
    else:
        source = "The codeframe"
        rows = _in_python(codeframe)
    if rows is None:
        raise TextshoalError(f"{source} has no column `name`; its columns can be {', '.join(COLUMNS)} and code.")

    definitions = [_definition(row) for row in rows]
    # In a table that we wrote, every row is a theme, and rows are given one name in order to merge them.
    is_as_written = any(row.get("description") and row.get("group") and not row.keys().isdisjoint(OURS) for row in rows)
    if is_as_written:
        definitions = [one for one in definitions if any(one.as_row().values())]
    else:
        definitions = nets.under_their_headings(definitions)
        if any(row.get("group") and row["name"] for row in rows):
            definitions = nets.filled_down(definitions, source)
    definitions = nets.told_apart(definitions, source, may_merge=may_repeat and is_as_written)
    _check(definitions, source, may_repeat)
    return definitions


def _in_a_file(source: Source) -> list[Row] | None:
    sources = find_sources(source)
    if qdc.is_codebook(source):
        return qdc.read_codebook(source)
    options = ReadOptions(usual_sheet=CODEFRAME, wanted=ALL_HEADINGS, header_row=0, escape=False)
    chunks: list[Chunk] = []
    with closing(read_sources(sources, options)) as found:
        for _, chunk in found:
            chunks.append(chunk)
            if sum(one.n_rows for one in chunks) > MOST_ROWS:
                raise TextshoalError(f"The codeframe {source.name} has over {MOST_ROWS:,} rows, which is the limit.")
    table = Chunk.joined(chunks or [Chunk({}, 0)])
    grid = [[_text(cell) for cell in row] for row in zip(*table.columns.values(), strict=True)]
    if any(name != "text" and not name.startswith("column_") for name in table.columns):  # as in JSON
        return by_heading(list(table.columns), grid)
    at = header_row(grid)
    if at is None:
        return without_headings(grid) if grid else []
    rows = grid[at + 1 :]
    return by_heading(grid[at], [unescaped(row) for row in rows] if is_ours(grid[at]) else rows)


def _in_python(table: Any) -> list[Row] | None:
    if hasattr(table, "columns"):
        rows = zip(*(table[column] for column in table.columns), strict=True)
        return by_heading([str(column) for column in table.columns], [[_text(cell) for cell in row] for row in rows])
    if isinstance(table, Mapping | bytes) or not isinstance(table, Iterable):
        raise TextshoalError("The codeframe must be a file, a table, or a list of names or of dicts.")
    rows_by_part: list[Row] = []
    for record in table:  # each dict has its own keys, and one that it lacks changes nothing
        cells = record if isinstance(record, Mapping) else {"name": record}
        own = by_heading([str(key) for key in cells], [[_text(cell) for cell in cells.values()]])
        if own is None:
            return None
        rows_by_part += own
    return rows_by_part


def _definition(row: Row) -> Definition:
    def one_line(part: str) -> str | None:
        return " ".join(row[part].split()) if part in row else None

    examples = [line.strip() for line in row.get("examples", "").splitlines() if line.strip()]
    code = one_line("code")
    return Definition(
        name=one_line("name") or "",
        description=row.get("description"),
        keywords=keywords_in(row["keywords"]) if "keywords" in row else None,
        examples=examples if "examples" in row else None,
        group=one_line("group"),
        code=code and code.removesuffix(".0"),
        question=one_line("question"),
    )


def _text(cell: Any) -> str:
    if isinstance(cell, list | tuple):
        return "\n".join(" ".join(_text(entry).splitlines()) for entry in cell)
    return "" if is_missing(cell) else as_text(cell).strip()


def _check(definitions: Sequence[Definition], source: str, may_repeat: bool) -> None:
    most = max(Counter(one.question for one in definitions).values(), default=0)
    if not 0 < most <= MOST_CLUSTERS:
        raise TextshoalError(f"{source} lists {most:,} themes; give from 1 to {MOST_CLUSTERS:,}.")
    uses = Counter((label_key(one.name), one.question) for one in definitions)
    owners: dict[tuple[str, str | None], str] = {}
    for one in definitions:
        if not one.name:
            other = next(cell for cell in one.as_row().values() if cell)
            raise TextshoalError(f"{source} has a row with no name ({other[:60]!r}); name it or delete it.")
        if uses[label_key(one.name), one.question] > 1 and not may_repeat:
            raise TextshoalError(f"{source} lists the name {one.name[:80]!r} more than once; give each theme one row.")
        if label_key(one.name) == NO_THEME:
            raise TextshoalError(f"{source} lists {NO_THEME}, which is the label for no theme; delete that row.")
        if one.code and label_key(owners.setdefault((code_key(one.code), one.question), one.name)) != label_key(
            one.name
        ):
            raise TextshoalError(f"{source} gives the code {one.code[:20]!r} to two themes; give each its own.")
