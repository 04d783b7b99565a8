"""Which columns of the user's files are meant: those that were asked for, or else those that the model remembers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from textshoal.errors import TextshoalError
from textshoal.findings.variables import Variables
from textshoal.runtime.progress import note, warn
from textshoal.study.model import Details
from textshoal.study.requests import Request
from textshoal.tables.cells import Chunk, name_key
from textshoal.tables.columns import fields_of, find_column, find_columns, guess_text_column, unread_twins
from textshoal.tables.dates import DateReading, settle_dates
from textshoal.tables.ratings import Scale, settle_scale
from textshoal.tables.sources import Source

SOURCE_FILE = "source_file"


@dataclass(frozen=True)
class Layout:
    """A layout names the columns that a request means, as the files write them, and says how their cells are read."""

    text: list[str]
    questions: list[str]  # if there are any, the text is one of them
    labels: list[str]
    id: str | None
    weight: str | None
    weight_kind: str
    variables: Variables
    missing: list[str]
    dates: DateReading = field(default_factory=DateReading)
    scale: Scale = field(default_factory=Scale)

    @property
    def others(self) -> list[str | None]:
        """Return the columns that are not the text."""
        variables = self.variables
        return [*self.labels, self.id, self.weight, variables.date, variables.score, variables.wave, *variables.by]


def layout_of(first: Chunk, *, request: Request, sources: list[Source], usual: Details) -> Layout:
    """Find the columns in the first rows of the first file. `usual` names those to use if the file has them."""
    source = sources[0].name
    if request.text and (request.questions or usual.questions):
        raise TextshoalError("--text joins columns into one text, and --question keeps them apart; give only one.")
    finder = _Finder(list(fields_of(first)), sources)
    labels = [entry.rpartition("=")[2] if request.questions or usual.questions else entry for entry in request.labels]
    layout = Layout(
        text=[],
        questions=_questions(request, usual, finder),
        labels=find_columns(labels, finder.columns, source, "--labels"),
        id=finder.one(request.id, usual.id, "--id"),
        weight=_weight(request, usual, finder),
        weight_kind=request.weight_kind or usual.weight_kind,
        variables=_variables(request, usual.variables, finder),
        missing=request.missing,
    )
    if first.n_rows == 0 and len(sources) == 1 and not sources[0].path.is_dir():
        raise TextshoalError(f"{source} has a header but no rows; if its one row is a text, give --header-row 0.")
    if layout.questions:
        return replace(layout, text=layout.questions[:1])
    layout = replace(layout, text=_text_columns(request, usual, first, sources, layout.others))
    _warn_of_twins(layout, first, source)
    return layout


def settled(layout: Layout, request: Request, dates: Counter[str], scores: Counter[str]) -> Layout:
    """Settle how the dates and scores are read. A column that only the model asks for is skipped if it is bad."""
    variables = layout.variables
    if variables.date:
        try:
            reading = settle_dates(dates, variables.date, request.date_order, variables.date_order)
            layout = replace(layout, dates=reading)
            variables = replace(variables, date_order=reading.order if reading.is_sure else None)
        except TextshoalError as error:
            _skip(error, request.date)
            variables = replace(variables, date=None)
    if variables.score:
        try:
            layout = replace(layout, scale=settle_scale(scores, variables.score, layout.missing, variables.score_words))
            variables = replace(variables, score_words=layout.scale.words)
        except TextshoalError as error:
            _skip(error, request.score)
            variables = replace(variables, score=None)
    return replace(layout, variables=variables)


def remembered(details: Details, layout: Layout) -> Details:
    """Have a model's details remember the layout's columns. One that this file lacks is kept for the next."""
    usual, asked = details.variables, layout.variables
    dated = asked if asked.date else usual
    scored = asked if asked.score else usual
    has_new_segments = {*map(name_key, asked.by)} - {*map(name_key, usual.by)}
    variables = Variables(
        date=dated.date,
        date_order=dated.date_order,
        by=asked.by if has_new_segments else usual.by,
        score=scored.score,
        score_best=scored.score_best,
        sentiment=asked.sentiment,
        wave=asked.wave or usual.wave,
        score_words=scored.score_words,
    )
    return replace(
        details,
        text_columns=layout.text if layout.questions else details.text_columns or layout.text,
        variables=variables,
        weight=layout.weight or details.weight,
        weight_kind=layout.weight_kind,
        id=layout.id or details.id,
        questions=layout.questions,
    )


@dataclass(frozen=True)
class _Finder:
    columns: list[str]  # and nested fields
    sources: list[Source]

    def has(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.columns)

    def one(self, given: str | None, usual: str | None, option: str) -> str | None:
        found = self.several([given] if given else [], [usual] if usual else [], option)
        return found[0] if found else None

    def several(self, given: Sequence[str], usual: Sequence[str], option: str) -> list[str]:
        """Find the columns that were given, or else those of the usual ones that are here."""
        source, names = self.sources[0].name, list(given)
        columns = [*self.columns, SOURCE_FILE] if option in ("--by", "--wave") else self.columns
        for name in [] if given else usual:
            if self.has(name) or (name == SOURCE_FILE and len(self.sources) > 1):
                names.append(name)
            else:
                note(f"The model's {option} column {name[:80]!r} is not in {source}, and is skipped.")
        return find_columns(names, columns if SOURCE_FILE in names else self.columns, source, option)


def _questions(request: Request, usual: Details, finder: _Finder) -> list[str]:
    source = finder.sources[0].name
    if request.questions or not any(map(finder.has, usual.questions)):
        return find_columns(request.questions or usual.questions, finder.columns, source, "--question")
    for name in usual.questions:
        if not finder.has(name) and len(finder.sources) == 1:
            warn(f"{source} does not have the question {name[:80]!r}, so nobody has answered it here.")
    return [finder.one(name, None, "--question") or name if finder.has(name) else name for name in usual.questions]


def _weight(request: Request, usual: Details, finder: _Finder) -> str | None:
    if request.weight or not usual.weight:
        return finder.one(request.weight, None, "--weight")
    if finder.has(usual.weight):
        note(f"The rows are weighted by the column {usual.weight[:80]!r}, as the model's were.")
        return finder.one(usual.weight, None, "--weight")
    warn(
        f"The model's rows were weighted by {usual.weight[:80]!r}, which {finder.sources[0].name} does not have, so "
        "each of these rows counts once; --weight names another column."
    )
    return None


def _text_columns(
    request: Request, usual: Details, first: Chunk, sources: list[Source], others: list[str | None]
) -> list[str]:
    source, fields = sources[0].name, fields_of(first)
    present = {name_key(name) for name in fields}
    if request.text:
        columns = []
        for name in request.text:
            is_in_a_later_file = len(sources) > 1 and name_key(name) not in present and not name.endswith("*")
            columns += [name] if is_in_a_later_file else find_columns([name], fields, source, "--text")
        return columns
    columns = [find_column(name, fields, source, "--text") for name in usual.text_columns if name_key(name) in present]
    lacking = [name for name in usual.text_columns if name_key(name) not in present]
    if columns and lacking:
        note(f"The model was fitted on the column {lacking[0][:80]!r} too, which {source} does not have.")
    if columns:
        return columns
    guessed = guess_text_column(first, source, others)
    if len(first.columns) > 1:
        note(f"The texts are taken from the column {guessed[:80]!r}; --text chooses another.")
    return [guessed]


def _warn_of_twins(layout: Layout, first: Chunk, source: str) -> None:
    """Say which columns are left unread, though they are named as the texts or the labels are."""
    for chosen, option in ((layout.text, "--text"), (layout.labels, "--labels")):
        twins = [name for name in unread_twins(chosen, first) if name not in (*layout.text, *layout.others)]
        if option == "--text":  # Q1 and Q2 are different questions
            twins = [name for name in twins if name.rpartition("_")[0] in chosen]
        if twins:
            stem = twins[0].rstrip("0123456789").rstrip("_. ")
            columns = "1 more column" if len(twins) == 1 else f"{len(twins):,} more columns"
            warn(
                f"{source} has {columns} called {stem[:60]!r}, which {'is' if len(twins) == 1 else 'are'} not read; "
                f'{option} "{stem[:60]}*" reads them all.'
            )


def _variables(request: Request, usual: Variables, finder: _Finder) -> Variables:
    score = finder.one(request.score, usual.score, "--score")
    if request.score_best and not (score or usual.score):
        raise TextshoalError("--score-best says which end of a scale is good; give --score too.")
    is_same_scale = name_key(request.score or usual.score) == name_key(usual.score)
    return Variables(
        date=finder.one(request.date, usual.date, "--date"),
        date_order=usual.date_order,
        by=finder.several(request.by, usual.by, "--by"),
        score=score,
        score_best=request.score_best or (usual.score_best if is_same_scale else "high"),
        sentiment=request.sentiment or usual.sentiment,
        wave=finder.one(request.wave, usual.wave, "--wave"),
        score_words=usual.score_words if is_same_scale else [],
    )


def _skip(error: TextshoalError, given: str | None) -> None:
    if given:
        raise error
    warn(f"{error} It is skipped.")
