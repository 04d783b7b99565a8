"""CSV and its relatives: which character divides the cells, and whether quotation marks enclose them."""

import _csv
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note, warn
from textshoal.tables.cells import LONGEST_CELL, VALUE, too_long_error, value_columns
from textshoal.tables.header import has_known_name

DELIMITERS = ("\t", ";", ",", "|")
ONE_COLUMN = "\ud800"  # a lone surrogate, which no decoded file holds
SAMPLE_LINES = 5000
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " ", "none": ONE_COLUMN}
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]*', re.IGNORECASE)


@dataclass(frozen=True)
class _Reading:
    """How the first lines come out under one delimiter."""

    delimiter: str
    quoted: bool
    rows: list[list[str]]
    broken: bool

    @cached_property
    def width(self) -> int:
        return max(Counter(map(len, self.rows)).items(), key=lambda item: (item[1], item[0]), default=(1, 0))[0]

    @cached_property
    def regularity(self) -> float:
        return sum(len(row) == self.width for row in self.rows) / max(len(self.rows), 1)

    @cached_property
    def is_punctuation(self) -> bool:
        """In prose a space follows the mark."""
        later = [cell for row in self.rows for cell in row[1:] if cell]
        return self.delimiter != "\t" and sum(cell[0] == " " for cell in later) > 0.7 * len(later)

    def merit(self, wanted: Sequence[str]) -> tuple[bool, bool, float, int] | None:
        """None if this does not look like a table of several columns."""
        if not self.rows:
            return None
        first = self.rows[0]
        named = any(
            len(row) > 1 and has_known_name(row, wanted) and len(row) >= self.width - 1 for row in self.rows[:30]
        )
        if self.is_punctuation and not (len(first) > 1 and (has_known_name(first, wanted) or self.regularity == 1)):
            return None
        if len(first) == 1 and has_known_name(first, wanted) and not named:
            return None
        fits_header = len(first) > 1 and sum(len(row) <= len(first) for row in self.rows) >= 0.9 * len(self.rows)
        if not (named or (self.width > 1 and (self.regularity >= 0.6 or fits_header))):
            return None
        return named, len(first) > 1, self.regularity, self.width


def delimiter_named(name: str) -> str:
    delimiter = _NAMED.get(name.lower(), name)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise TextshoalError(f'--delimiter takes one character, "tab", or "none" for a single column, not {name!r}.')
    return delimiter


def read_rows(
    lines: Iterator[str], source: str, delimiter: str | None, quotes: bool, wanted: Sequence[str]
) -> Iterator[list[str]]:
    csv.field_size_limit(LONGEST_CELL)
    sample = list(islice(lines, SAMPLE_LINES))
    if sample and (declared := _SEP_LINE.fullmatch(sample[0])):
        delimiter, sample[0] = delimiter or declared[1], "\n"
    reading = _best_reading(sample, source, delimiter, quotes, wanted)
    # Some programs end a line with CR CR LF, which is no blank row.
    doubled = 0 < sample.count("\r\n") >= sum(line.endswith("\r") for line in sample) - 1 > 0
    reader, blanks, line = _reader(chain(sample, lines), reading.delimiter, reading.quoted), 0, 0
    unsure = True
    try:
        for row in reader:
            if unsure and reader.line_num > line + 1 and _may_hide_rows(row, reading):
                unsure, lines_in_doubt = False, f"{source}: lines {line + 1} to {reader.line_num} are one quoted text"
                if reading.width == 1:
                    note(f"{lines_in_doubt}; --no-quotes reads each line as a row.")
                else:
                    warn(f"{lines_in_doubt}, but look like rows; if they are, remove the marks that enclose them.")
            line = reader.line_num
            if not row:
                blanks += not doubled
                continue
            if blanks:  # empty lines at the end of a file are not rows
                yield from [[]] * blanks
                blanks = 0
            yield row
    except csv.Error as error:
        if "field larger" in str(error):
            raise too_long_error(source) from error
        # With several columns, ignoring the marks would cut every quoted text at its commas.
        other_way = ", or give --no-quotes to read each line as a row" * (reading.width == 1)
        raise TextshoalError(
            f"{source} has a stray or unclosed quotation mark in the row that starts on line {line + 1}; remove that "
            f"mark{other_way}."
        ) from error


def _may_hide_rows(row: list[str], reading: _Reading) -> bool:
    """Say whether a quoted text of several lines could be rows that two stray marks enclose."""
    lines = reading.delimiter.join(row).splitlines()
    if reading.width == 1:  # a file in which other texts have several lines was written by a program
        return len(lines) > 2 and sum("\n" in other[0] or "\r" in other[0] for other in reading.rows) == 1
    hidden = [re.split(f"{re.escape(reading.delimiter)}(?! )", line) for line in lines]  # in prose a space follows
    if any(len(cells) != reading.width for cells in hidden):
        return False
    others = [other for other in reading.rows[1:200] if other != row]
    numbers = (cells[at] for cells in hidden for at in value_columns(others) if at < reading.width and cells[at])
    return all(map(VALUE.fullmatch, numbers))


def is_tab_separated(lines: list[str]) -> bool:
    reading = _try(lines, "\t", quotes=True)
    return reading.width > 1 and reading.regularity >= 0.9 and len(reading.rows) > 1


def _best_reading(
    sample: list[str], source: str, delimiter: str | None, quotes: bool, wanted: Sequence[str]
) -> _Reading:
    if delimiter:
        return _try(sample, delimiter, quotes)
    readings = [_try(sample, option, quotes) for option in DELIMITERS if any(option in line for line in sample)]
    tables = [(merit, reading) for reading in readings if (merit := reading.merit(wanted))]
    tables.sort(
        key=lambda table: (table[0][0], not table[1].broken and table[1].quoted == quotes, table[0]), reverse=True
    )
    if (
        len(tables) > 1
        and tables[0][0] == tables[1][0]
        and tables[0][1].delimiter != "\t"
        and tables[1][1].quoted == quotes
    ):
        first, second = (reading.delimiter for _, reading in tables[:2])
        raise TextshoalError(f"Either {first!r} or {second!r} could divide the columns of {source}; give --delimiter.")
    if tables:
        return tables[0][1]
    whole = _try(sample, ONE_COLUMN, quotes)
    # One column may stand below a title of several quoted cells.
    return next((one for one in readings if whole.broken and one.quoted and not one.broken), whole)


def _try(sample: list[str], delimiter: str, quotes: bool) -> _Reading:
    """With quotation marks if they are well formed; without, if that alone gives a regular table."""
    rows: list[list[str]] = []
    reader = _reader(sample, delimiter, quotes)
    try:
        rows.extend(filter(None, reader))
    except csv.Error:
        if reader.line_num < SAMPLE_LINES and quotes:  # or else the sample merely ends inside a cell
            plain = _try(sample, delimiter, quotes=False)
            encloses = any(cell[:1] == cell[-1:] == '"' and len(cell) > 1 for row in plain.rows for cell in row)
            encloses |= any("\n" in cell for row in rows for cell in row)
            if plain.regularity == 1 and not encloses:
                return plain
            return _Reading(delimiter, True, rows if len(rows) > 2 else plain.rows, broken=True)
    if quotes and delimiter == "\t" and len(rows) < len(sample):
        # Tab-separated files are often unquoted, and then two stray marks would swallow the rows between them.
        plain = _try(sample, delimiter, quotes=False)
        if plain.regularity == 1 and plain.width > 1 and len(plain.rows) > len(rows):
            return plain
    return _Reading(delimiter, quotes, rows, broken=False)


def _reader(lines: Iterable[str], delimiter: str, quoted: bool) -> "_csv.Reader":
    return csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE, strict=True)
