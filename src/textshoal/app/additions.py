"""How a later file would join a project: how it is read, which of its columns are which, and what it repeats."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from msgspec import Struct

from textshoal.app.answers import AdditionPreview
from textshoal.app.previews import Glance, glance_at, preview_of
from textshoal.app.repeats import Repeats, repeats_in
from textshoal.app.step import Step
from textshoal.app.table import Table
from textshoal.app.uploads import Files, read_tables
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import holding_messages
from textshoal.study.layout import SOURCE_FILE
from textshoal.study.project_state import Reading, Upload
from textshoal.tables.cells import name_key
from textshoal.tables.columns import fields_of, guess_text_column


class Choices(Struct, frozen=True, forbid_unknown_fields=True):
    """These are the user's choices for a later file. Any that is left out is worked out from the file."""

    reading: Reading | None = None
    columns: dict[str, str | None] = {}  # the file's column for some of the project's
    repeats: Literal["skip", "keep"] | None = None


@dataclass(frozen=True)
class Addition:
    upload: Upload
    columns: dict[str, str | None]
    tables: list[Table]  # of all the files, with the repeats
    repeats: Repeats
    messages: list[tuple[str, bool]]  # of reading them


def preview_addition(step: Step, files: Files, upload: Upload, choices: Choices) -> AdditionPreview:
    """Show a later file as the first was shown, with a guess at every column that it has renamed."""
    glance = _glance(step, files, upload, choices)
    columns = _matched(step, glance, step.setup.columns) | choices.columns
    found = AdditionPreview(preview_of(glance), glance.reading, columns)
    try:
        repeats = _addition(step, files, upload, glance, columns).repeats
    except TextshoalError as error:
        return replace(found, problem=str(error))
    return replace(found, n_repeats=int(repeats.rows.sum()), repeats_are_sure=repeats.are_sure, by_id=repeats.by_id)


def addition_of(step: Step, files: Files, upload: Upload, choices: Choices) -> Addition:
    """Read a later file beside the others. Of the columns that it has renamed, only a text is guessed."""
    glance = _glance(step, files, upload, choices)
    columns = _matched(step, glance, step.setup.text) | choices.columns
    return _addition(step, files, upload, glance, columns)


def _glance(step: Step, files: Files, upload: Upload, choices: Choices) -> Glance:
    """Read the file as the user says. Or else read it as the first file was, unless it fits better by itself."""
    setup = step.setup
    wanted = setup.text or setup.questions
    if choices.reading:
        return glance_at(files, upload, choices.reading, wanted)
    glances = []
    if setup.reading != Reading():
        with suppress(TextshoalError):
            glances.append(glance_at(files, upload, setup.reading, wanted))
    try:
        glances.append(glance_at(files, upload, Reading(), wanted))
    except TextshoalError:
        if not glances:
            raise
    known = {name_key(name) for name in step.table.corpus.columns}
    return max(glances, key=lambda one: len(known.intersection(map(name_key, one.first.columns))))


def _matched(step: Step, glance: Glance, guessed: list[str]) -> dict[str, str | None]:
    """Find the file's column for each of the project's. Those that may be `guessed` are looked for under new names."""
    setup, known = step.setup, step.table.corpus.columns
    own = {name_key(name): name for name in fields_of(glance.first)}
    found = {name: own.get(name_key(name)) for name in setup.columns if name != SOURCE_FILE or name in known}
    for upload in step.state.files:  # as an earlier file named them
        for theirs, ours in upload.matches.items():
            if ours in found and found[ours] is None and theirs not in known:
                found[ours] = own.get(name_key(theirs))

    in_order, taken = list(glance.first.columns), {*map(name_key, known), *map(name_key, found.values())}
    unknown = [name for name in in_order if name_key(name) not in taken]
    for name in guessed:
        in_its_place = in_order[known.index(name)] if name in known[: len(in_order)] else None
        if name in found and not found[name] and len(in_order) == len(known) and in_its_place in unknown:
            found[name] = in_its_place
            unknown.remove(in_its_place)
    if setup.text and not any(found[name] for name in setup.text):
        with suppress(TextshoalError):
            others = [name for name in in_order if name not in unknown] if unknown else found.values()
            found[setup.text[0]] = guess_text_column(glance.first, glance.name, others)
    return found


def _addition(step: Step, files: Files, upload: Upload, glance: Glance, columns: dict[str, str | None]) -> Addition:
    setup, state, fields = step.setup, step.state, fields_of(glance.first)
    chosen = [name for name in columns.values() if name]
    for name in chosen:
        if name not in fields:
            raise TextshoalError(f"{upload.name} has no column {name[:80]!r}; choose one that it has.")
        if chosen.count(name) > 1:
            raise TextshoalError(f"The column {name[:80]!r} is chosen twice; choose it only once.")
    if not any(columns.get(name) for name in [*setup.text, *setup.questions]):
        raise TextshoalError(f"It is not clear which column of {upload.name} holds the texts; choose it.")
    for earlier in state.files:
        if earlier.key == upload.key and (earlier.reading or setup.reading).sheet == glance.reading.sheet:
            raise TextshoalError(f"This is {earlier.name} again, and would count its texts twice; choose another file.")

    own = {name_key(name): name for name in fields}
    matches = {own[name_key(ours)]: "" for ours, theirs in columns.items() if not theirs and name_key(ours) in own}
    matches |= {theirs: ours for ours, theirs in columns.items() if theirs and theirs != ours}
    upload = replace(upload, reading=glance.reading, matches=matches)
    if upload.name in (earlier.name for earlier in state.files):
        upload = replace(upload, name=f"{len(state.files) + 1} {upload.name}")
    with holding_messages() as messages:
        tables = read_tables(files, replace(state, files=[*state.files, upload]))
    repeats = repeats_in(tables, len(step.table), [name for name, theirs in columns.items() if theirs])
    return Addition(upload, columns, tables, repeats, messages)
