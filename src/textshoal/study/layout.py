"""Which columns of the user's files are meant: those that were asked for, or else those that the model remembers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.findings.questions import Questions
from textshoal.runtime.progress import note, warn
from textshoal.study.model import Details
from textshoal.study.requests import Request
from textshoal.tables import dates, ratings
from textshoal.tables.cells import Chunk, name_key
from textshoal.tables.columns import fields_of, find_column, guess_text_column
from textshoal.tables.sources import Source

SOURCE_FILE = "source_file"


@dataclass(frozen=True)
class Layout:
    """A layout names the columns that a request means, as the files write them."""

    text: list[str]
    labels: str | None
    weight: str | None
    weight_kind: str
    questions: Questions

    @property
    def others(self) -> list[str | None]:
        """Return the columns that are not the text."""
        return [self.labels, self.weight, self.questions.date, self.questions.score, *self.questions.by]


def layout_of(first: Chunk, *, request: Request, sources: list[Source], usual: Details) -> Layout:
    """Find the columns in the first rows of the first file. `usual` names those to use if the file has them."""
    source = sources[0].name
    layout = Layout(
        text=[],
        labels=request.labels and find_column(request.labels, first.columns, source, "--labels"),
        weight=_weight(request, usual, first, source),
        weight_kind=request.weight_kind or usual.weight_kind,
        questions=_questions(request, usual.questions, list(first.columns), sources),
    )
    if first.n_rows == 0 and len(request.files) == 1 and not Path(request.files[0]).is_dir():
        raise TextshoalError(f"{source} has a header but no rows; if its one row is a text, give --header-row 0.")
    return replace(layout, text=_text_columns(request, usual, first, sources, layout.others))


def settled(questions: Questions, request: Request, orders: Sequence[Any], scales: Sequence[Any]) -> Questions:
    """Settle the dates' order and check the scale. A column that only the model asks for is skipped if it is bad."""
    if questions.date:
        is_open = not any(order in part for part in orders for order in ("dmy", "mdy"))
        given = request.date_order or (questions.date_order if is_open else None)
        try:
            order = dates.settle_order(orders, questions.date, given)
            questions = replace(questions, date_order=order if given or not is_open else None)
        except TextshoalError as error:
            _skip(error, request.date)
            questions = replace(questions, date=None)
    if questions.score:
        try:
            ratings.check_scale(scales, questions.score)
        except TextshoalError as error:
            _skip(error, request.score)
            questions = replace(questions, score=None)
    return questions


def remembered(details: Details, layout: Layout) -> Details:
    """Have a model's details remember the layout's columns. One that this file lacks is kept for the next."""
    usual, asked = details.questions, layout.questions
    dated = asked if asked.date else usual
    scored = asked if asked.score else usual
    has_new_segments = {*map(name_key, asked.by)} - {*map(name_key, usual.by)}
    questions = Questions(
        date=dated.date,
        date_order=dated.date_order,
        by=asked.by if has_new_segments else usual.by,
        score=scored.score,
        score_best=scored.score_best,
        sentiment=asked.sentiment,
    )
    return replace(
        details,
        text_columns=details.text_columns or layout.text,
        questions=questions,
        weight=layout.weight or details.weight,
        weight_kind=layout.weight_kind,
    )


def _weight(request: Request, usual: Details, first: Chunk, source: str) -> str | None:
    if request.weight:
        return find_column(request.weight, first.columns, source, "--weight")
    if not usual.weight:
        return None
    if name_key(usual.weight) in map(name_key, first.columns):
        note(f"The rows are weighted by the column {usual.weight[:80]!r}, as the model's were.")
        return find_column(usual.weight, first.columns, source, "--weight")
    warn(
        f"The model's rows were weighted by {usual.weight[:80]!r}, which {source} does not have, so each of these rows "
        "counts once; --weight names another column."
    )
    return None


def _text_columns(
    request: Request, usual: Details, first: Chunk, sources: list[Source], others: list[str | None]
) -> list[str]:
    source, fields = sources[0].name, fields_of(first)
    present = {name_key(name) for name in fields}
    if request.text:  # with several files, each may lack some
        return [
            name if len(sources) > 1 and name_key(name) not in present else find_column(name, fields, source, "--text")
            for name in request.text
        ]
    columns = [find_column(name, fields, source, "--text") for name in usual.text_columns if name_key(name) in present]
    missing = [name for name in usual.text_columns if name_key(name) not in present]
    if columns and missing:
        note(f"The model was fitted on the column {missing[0][:80]!r} too, which {source} does not have.")
    if columns:
        return columns
    guessed = guess_text_column(first, source, others)
    if len(first.columns) > 1:
        note(f"The texts are taken from the column {guessed[:80]!r}; --text chooses another.")
    return [guessed]


def _questions(request: Request, usual: Questions, columns: list[str], sources: list[Source]) -> Questions:
    source = sources[0].name
    present = {name_key(name) for name in columns}
    if len(sources) > 1:
        present.add(SOURCE_FILE)

    def found(given: Sequence[str | None], remembered: Sequence[str | None], option: str) -> list[str]:
        names = [name for name in given if name]
        if not names:
            for name in filter(None, remembered):
                if name_key(name) in present:
                    names.append(name)
                else:
                    note(f"The model's {option} column {name[:80]!r} is not in {source}, and is skipped.")
        exact = (
            name if option == "--by" and name == SOURCE_FILE else find_column(name, columns, source, option)
            for name in names
        )
        return list(dict.fromkeys(exact))

    date = found([request.date], [usual.date], "--date")
    score = found([request.score], [usual.score], "--score")
    if request.score_best and not (score or usual.score):
        raise TextshoalError("--score-best says which end of a scale is good; give --score too.")
    is_same_scale = name_key(request.score or usual.score) == name_key(usual.score)
    return Questions(
        date=date[0] if date else None,
        date_order=usual.date_order,
        by=found(request.by, usual.by, "--by"),
        score=score[0] if score else None,
        score_best=request.score_best or (usual.score_best if is_same_scale else "high"),
        sentiment=request.sentiment or usual.sentiment,
    )


def _skip(error: TextshoalError, given: str | None) -> None:
    if given:
        raise error
    warn(f"{error} It is skipped.")
