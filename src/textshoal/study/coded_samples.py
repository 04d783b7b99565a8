"""Labels from files: a column beside the texts, and samples that were drawn and coded."""

import unicodedata
from collections.abc import Sequence

from textshoal.errors import TextshoalError
from textshoal.study.corpus import Corpus
from textshoal.study.given_labels import Given
from textshoal.study.small_tables import read_columns
from textshoal.tables.cells import Chunk, as_strings
from textshoal.tables.sources import LABEL_SAMPLE
from textshoal.text.tokens import as_string

COLUMNS = ["row", "text", "label"]
COMPARED_LETTERS = 200
_LOST = ("", "#NAME?")  # as pandas saves "N/A", and Excel "- late"


def given_labels(corpus: Corpus, column_is_random: bool, samples: Sequence[str]) -> dict[int, Given]:
    """Return what each labelled row was given. A sample's label takes the place of the column's."""
    given: dict[int, Given] = {}
    if corpus.layout.labels:
        for own in corpus.workers.fetch(_cells, corpus.chunks, corpus.rows.first_rows, column=corpus.layout.labels):
            given |= {row: Given((cell,), column_is_random) for row, cell in own.items()}
    return given | labels_in(samples, corpus, "--coded")


def labels_in(samples: Sequence[str], corpus: Corpus, option: str) -> dict[int, Given]:
    """Return what each row was given in some files of random rows, which the `option` named."""
    coded: dict[int, list[str]] = {}
    for file in samples:
        for row, label in _read_sample(file, corpus, option):
            coded.setdefault(row, []).append(label)
    return {row: Given(tuple(cells), is_random=True) for row, cells in coded.items()}


def _cells(chunk: Chunk, first_row: int, *, column: str) -> dict[int, str]:
    return {row: cell for row, cell in enumerate(as_strings(chunk.column(column)), first_row) if cell.strip()}


def _read_sample(file: str, corpus: Corpus, option: str) -> list[tuple[int, str]]:
    """Return each coded row, from 0, with its label; but only if the rows are still those of the input."""
    entries = []
    for row, text, label in zip(*read_columns(file, {option: COLUMNS}, {"usual_sheet": LABEL_SAMPLE}), strict=True):
        number = row.strip().removesuffix(".0")
        if not label.strip():
            continue
        if not (number.isdecimal() and 0 < int(number[:18]) <= corpus.n_rows):
            raise _mismatch(file, row)
        entries.append((int(number) - 1, text, label))
    rows = sorted({row for row, _, _ in entries})
    originals = dict(zip(rows, corpus.rows.texts_at(rows), strict=True))
    for row, text, _ in entries:
        if not _is_a_copy(text, as_string(originals[row])):
            raise _mismatch(file, str(row + 1))
    return [(row, label) for row, _, label in entries]


def _is_a_copy(saved: str, original: str) -> bool:
    """Say whether a cell is the original text, as a spreadsheet may have saved it in a poorer encoding."""
    letters = _letters(original)
    if saved in _LOST or _letters(saved)[:COMPARED_LETTERS] == letters[:COMPARED_LETTERS]:
        return True
    plain = _ascii(letters)
    if 2 * len(plain) > len(letters):
        return _ascii(_letters(saved))[:COMPARED_LETTERS] == plain[:COMPARED_LETTERS]
    # Where most letters have become question marks, the words' lengths are all that is left.
    return "?" in saved and _with_question_marks(saved) == _with_question_marks(original)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFC", text))).casefold()


def _ascii(letters: str) -> str:
    return letters.encode("ascii", "ignore").decode()


def _with_question_marks(text: str) -> list[bytes]:
    return text.lstrip("'").encode("ascii", "replace").split()


def _mismatch(file: str, row: str) -> TextshoalError:
    return TextshoalError(
        f"Row {row[:20]!r} of {file} is not that row of the input; give the same files, in the same order, that the "
        "sample was drawn from."
    )
