"""Labels from files: columns beside the texts, and samples that were drawn and coded."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note
from textshoal.study.corpus import Corpus
from textshoal.study.given_labels import Given
from textshoal.study.label_columns import are_marks, cells_by_row
from textshoal.study.requests import Request
from textshoal.study.runs import Question
from textshoal.study.small_tables import read_whole
from textshoal.study.studies import place_of
from textshoal.tables.cells import Chunk, as_strings, name_key
from textshoal.tables.columns import find_column, find_columns
from textshoal.tables.sources import LABEL_SAMPLE
from textshoal.text.tokens import as_string
from textshoal.themes.codeframe import quoted

COLUMNS = ["row", "text", "label"]
COMPARED_LETTERS = 200
_LABEL_COLUMN = re.compile(r"(?:label|code|theme|tag)s?[ _.]?\d*")
_LOST = ("", "#NAME?")  # as pandas saves "N/A", and Excel "- late"


def questions_in(corpus: Corpus, request: Request) -> list[Question]:
    """Return each question of the corpus, with the labels that the request has for it."""
    return questions_of([corpus.of_question(name) for name in corpus.layout.questions] or [corpus], request)


def questions_of(corpora: Sequence[Corpus], request: Request) -> list[Question]:
    """Give each question's corpus the labels that the request has for it."""
    coded = _by_question(request.coded, corpora, "--coded")
    model_coded = _by_question(request.model_coded, corpora, "--model-coded")
    questions = []
    for place, own in enumerate(corpora):
        columns = _label_columns_of(place, request.labels, own)
        given = _column_labels(own, columns, request.label_kind == "random") | coded[place]
        has_labels = bool(given) or (request.has_labels and len(corpora) == 1)
        questions.append(Question(own, given if has_labels else None, model_coded[place]))
    return questions


def _label_columns_of(place: int, entries: Sequence[str], corpus: Corpus) -> list[str]:
    """Return one question's columns of labels. With several questions, each is given as QUESTION=COLUMN."""
    layout = corpus.layout
    if len(layout.questions) < 2:
        return layout.labels
    if not all("=" in entry for entry in entries):
        raise TextshoalError("With several questions, give --labels as QUESTION=COLUMN, such as Q5=Q5_code.")
    pairs = [entry.rpartition("=") for entry in entries]
    own = [column for question, _, column in pairs if place_of(question, layout.questions) == place]
    return find_columns(own, layout.labels, "The input", "--labels")


def _by_question(samples: Sequence[str], corpora: Sequence[Corpus], option: str) -> list[dict[int, Given]]:
    """Return what each row was given in some files of random rows. A file is for the question whose texts it has."""
    coded: list[dict[int, list[str]]] = [{} for _ in corpora]
    for file in samples:
        errors = []
        for place, corpus in enumerate(corpora):
            sheet = f"{LABEL_SAMPLE} {place + 1}" if corpus.layout.questions else LABEL_SAMPLE
            try:
                entries = _read_sample(file, corpus, option, sheet)
            except TextshoalError as error:
                errors.append(error)
                continue
            for row, cells in entries:
                coded[place].setdefault(row, []).extend(cells)
        if len(errors) == len(corpora):
            raise errors[0]
    return [{row: Given(tuple(cells), is_random=True) for row, cells in own.items()} for own in coded]


def _column_labels(corpus: Corpus, columns: Sequence[str], is_random: bool) -> dict[int, Given]:
    """Return what each labelled row was given in these columns."""
    if not columns:
        return {}
    parts = list(corpus.workers.fetch(_cells, corpus.chunks, columns=columns))
    whole = {name: [cell for part in parts for cell in part[name]] for name in columns}
    return {row: Given(cells, is_random) for row, cells in cells_by_row(whole, corpus.layout.missing).items()}


def _cells(chunk: Chunk, *, columns: Sequence[str]) -> dict[str, list[str]]:
    return {name: as_strings(chunk.column(name)) for name in columns}


def _read_sample(file: str, corpus: Corpus, option: str, sheet: str) -> list[tuple[int, tuple[str, ...]]]:
    """Return each coded row, from 0, with its labels; but only if the rows are still those of the input."""
    table = read_whole(file, COLUMNS[:2], {"usual_sheet": sheet})
    own = [find_column(name, table.columns, file, option) for name in COLUMNS[:2]]
    numbers, texts = (as_strings(table.columns[name]) for name in own)
    others = {name: as_strings(cells) for name, cells in table.columns.items() if name not in own}
    entries = []
    for at, cells in cells_by_row(_label_columns(others, file, option), corpus.layout.missing).items():
        entries.append((_row_number(numbers[at], corpus.n_rows, file), texts[at], cells))
    rows = sorted({row for row, _, _ in entries})
    originals = dict(zip(rows, corpus.rows.texts_at(rows), strict=True))
    for row, text, _ in entries:
        if not _is_a_copy(text, as_string(originals[row])):
            raise _mismatch(file, str(row + 1))
    return [(row, cells) for row, _, cells in entries]


def _label_columns(columns: dict[str, list[str]], file: str, option: str) -> dict[str, list[str]]:
    """Choose a sample's columns of labels: those that are named so, or else its columns of 0 and 1."""
    filled = [name for name, cells in columns.items() if any(map(str.strip, cells))]
    named = [name for name in columns if _LABEL_COLUMN.fullmatch(name_key(name))]
    marked = [name for name in columns if name not in named and are_marks(columns[name])]
    chosen = marked if set(named).isdisjoint(filled) and len(marked) > 1 else named
    if not chosen:
        find_column(COLUMNS[2], columns, file, option)  # raises, with the columns that there are
    unread = [name for name in filled if name not in chosen]
    if unread:
        note(f"{file}: these columns are not read as labels: {quoted(unread, 10)}.")
    return {name: columns[name] for name in chosen}


def _row_number(cell: str, n_rows: int, file: str) -> int:
    with suppress(ValueError):
        number = float(cell)
        if number.is_integer() and 0 < number <= n_rows:
            return int(number) - 1
    raise _mismatch(file, cell)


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
