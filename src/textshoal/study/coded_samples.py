"""A sample that was drawn and coded, as labels on the rows that it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.errors import TextshoalError
from textshoal.study.corpus import Corpus
from textshoal.study.small_tables import read_columns
from textshoal.tables.sources import LABEL_SAMPLE
from textshoal.text.tokens import as_string
from textshoal.themes.drawing import first_rows

COLUMNS = ["row", "text", "label"]


def with_coded_samples(corpus: Corpus, files: Sequence[str]) -> Corpus:
    coded: dict[int, tuple[str, str, str]] = {}
    for file in files:
        columns = read_columns(file, {"--coded": COLUMNS}, {"usual_sheet": LABEL_SAMPLE})
        for row, text, label in (cells for cells in zip(*columns, strict=True) if cells[2].strip()):
            number = row.strip().removesuffix(".0")
            if not (number.isdecimal() and 0 < int(number[:18]) <= corpus.n_rows):
                raise _mismatch(file, row)
            coded[int(number) - 1] = text, label, file
    firsts = first_rows(corpus.workers, corpus.batches)
    return replace(corpus, batches=corpus.workers.keep(_labelled, corpus.batches, firsts, coded=coded))


def _labelled(batch: Batch, first_row: int, *, coded: Mapping[int, tuple[str, str, str]]) -> Batch:
    n_rows = len(batch.texts)
    labels, is_random = list(batch.labels or [""] * n_rows), np.zeros(n_rows, bool)
    for row, (text, label, file) in coded.items():
        if 0 <= (at := row - first_row) < n_rows:
            is_lost = text in ("", "#NAME?")  # as pandas saves "N/A", and Excel "- late"
            if not is_lost and _letters(text) != _letters(as_string(batch.texts[at])):
                raise _mismatch(file, str(row + 1))
            labels[at], is_random[at] = label, True
    return replace(batch, labels=labels, is_random=is_random if batch.is_random is None else batch.is_random)


def _letters(text: str) -> str:
    """What a text keeps when a spreadsheet saves it in any encoding."""
    return "".join(letter for letter in text if letter.isascii() and letter.isalpha())[:200].lower()


def _mismatch(file: str, row: str) -> TextshoalError:
    return TextshoalError(
        f"Row {row[:20]!r} of {file} is not that row of the input; give the same files, in the same order, that the "
        "sample was drawn from."
    )
