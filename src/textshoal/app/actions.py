"""What a user can do to a project. Each action takes one step to the next, and leaves the deciding to the study."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct

from textshoal.app.browsing import Filter, select_rows
from textshoal.app.step import LEAST_SAMPLE, Step
from textshoal.app.uploads import read_table, read_uploaded_codeframe
from textshoal.discovery.embedder import choose_embedder
from textshoal.discovery.encoding import label_key
from textshoal.discovery.settings import DEFAULTS, Settings
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note
from textshoal.study import cautions, editing, teaching
from textshoal.study.drawing import random_order
from textshoal.study.fitting import fit
from textshoal.study.project_file import key_of
from textshoal.study.project_state import Setup, Upload
from textshoal.study.study import Study
from textshoal.study.updating import update
from textshoal.themes import edits
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.codings import Codings, moved_rows
from textshoal.themes.definitions import by_name, combined, keywords_in
from textshoal.themes.labels import NO_THEME
from textshoal.themes.tones import TONES, ToneName

MOST_LISTED_MOVES = 20_000
Name = Annotated[str, Meta(max_length=200)]
Prose = Annotated[str, Meta(max_length=5000)]
Files = Callable[[str], bytes]  # gives a stored file by its key


class Action(Struct, tag_field="action", tag=str.lower, frozen=True, forbid_unknown_fields=True):
    is_slow: ClassVar[bool] = False  # so it runs in the background

    def label(self) -> str:
        return type(self).__name__

    def apply(self, step: Step, files: Files) -> Step:
        raise NotImplementedError


class Configure(Action, frozen=True):
    """Choose the columns and options. Those that the themes depend on can change only before a run."""

    setup: Setup

    def label(self) -> str:
        return "Choose columns"

    def apply(self, step: Step, files: Files) -> Step:
        state = replace(step.state, setup=self.setup)
        if step.study_if_run is None:
            return Step(state)
        fixed = ("text", "multi", "embed", "mask", "n_clusters", "reading", "count_non_answers")
        if any(getattr(step.state.setup, name) != getattr(self.setup, name) for name in fixed):
            raise TextshoalError("That would change the themes; start another project from this file instead.")
        table = read_table(files, state)
        return Step(state, table, step.study.on(table.rows))


class Run(Action, frozen=True):
    is_slow = True

    def label(self) -> str:
        return "Find the themes"

    def apply(self, step: Step, files: Files) -> Step:
        state, setup = step.state, step.state.setup
        if step.study_if_run or not setup:
            raise TextshoalError("A project is run once, after its columns are chosen; start another to run afresh.")
        themes = []
        if state.first_codeframe:
            rows = read_uploaded_codeframe(files, state.first_codeframe)
            themes = [combined([rows[number] for number in numbers]) for numbers in by_name(rows)]
        parameters = DEFAULTS | {"multi": setup.multi, "embed": setup.embed, "mask": setup.mask}
        parameters["count_non_answers"] = setup.count_non_answers
        if setup.n_clusters is not None:
            parameters["n_clusters"] = setup.n_clusters
        settings = Settings.of(parameters, labelled=bool(themes), embedded=setup.embed)
        table = read_table(files, state)
        study = fit(table.rows, parameters, settings, choose_embedder(setup.embed, None, None), themes)
        cautions.warn_of_a_fit(study, [theme.name for theme in themes])
        return Step(state, table, study)


class _Edit(Action, frozen=True):
    def edit(self, study: Study) -> Study:
        raise NotImplementedError

    def apply(self, step: Step, files: Files) -> Step:
        return Step(step.state, step.table, self.edit(step.study))


class Describe(_Edit, frozen=True):
    """Change what is written of a theme. Whatever is left out stays as it is."""

    theme: int
    name: Name | None = None
    description: Prose | None = None
    keywords: Prose | None = None

    def label(self) -> str:
        return "Rename" if self.description is None and self.keywords is None else "Edit a theme"

    def edit(self, study: Study) -> Study:
        theme = study.codeframe.find(self.theme)
        if self.description is not None:
            study = editing.describe(study, theme.id, self.description.strip())
        if self.keywords is not None:
            study = study.edited(edits.change, theme.id, keywords=tuple(keywords_in(self.keywords)))
        name = theme.name if self.name is None else " ".join(self.name.split())
        if name == theme.name:
            return study
        return study.edited(edits.rename, {theme.id: _unused(name, study.codeframe, but=theme.id)})


class Merge(_Edit, frozen=True):
    themes: list[int]

    def edit(self, study: Study) -> Study:
        return study.edited(edits.merge, self.themes)


class Drop(_Edit, frozen=True):
    themes: list[int]

    def edit(self, study: Study) -> Study:
        return study.edited(edits.drop, self.themes)


class Split(_Edit, frozen=True):
    theme: int

    def edit(self, study: Study) -> Study:
        return editing.split(study, self.theme, 2)


class Cut(_Edit, frozen=True):
    n_clusters: int

    def label(self) -> str:
        return f"Make {self.n_clusters} themes"

    def edit(self, study: Study) -> Study:
        return editing.cut(study, self.n_clusters)


class Group(_Edit, frozen=True):
    themes: list[int]
    name: Annotated[str, Meta(pattern=r"\S", max_length=200)]

    def edit(self, study: Study) -> Study:
        return study.edited(edits.group, self.themes, self.name.strip())


class Admit(_Edit, frozen=True):
    """Let the texts that would follow a new theme count in it."""

    theme: int

    def label(self) -> str:
        return "Accept the like texts"

    def edit(self, study: Study) -> Study:
        return study.edited(edits.change, self.theme, awaits_review=False)


class _OnRows(Action, frozen=True, kw_only=True):
    """An action on rows is for some rows by number, or for all that match a filter."""

    rows: list[int] | Filter

    def themes_by_row(self, step: Step) -> dict[int, list[int]]:
        """Return the chosen rows, with the themes that they have now."""
        rows = select_rows(step, self.rows).tolist() if isinstance(self.rows, Filter) else self.rows
        if not rows or not all(0 <= row < len(step.table) for row in rows):
            raise TextshoalError("Choose one text or more first.")
        return dict(zip(rows, step.codings.themes_of(rows), strict=True))


class Correct(_OnRows, frozen=True):
    """Give rows exactly these `themes`, or else each row's own with some added or removed. The model learns later."""

    themes: list[int] | None = None
    add: list[int] = []
    remove: list[int] = []

    def label(self) -> str:
        return "Code texts"

    def apply(self, step: Step, files: Files) -> Step:
        study = step.study
        added = [study.codeframe.find(theme).id for theme in (self.add if self.themes is None else self.themes)]
        if len(added) > 1 and not study.model.multi:
            raise TextshoalError("In this project a text has one theme; choose one.")
        keeps_its_own = self.themes is None and (study.model.multi or not added)
        given = {}
        for row, own in self.themes_by_row(step).items():
            kept = [theme for theme in own if theme not in self.remove] if keeps_its_own else []
            given[row] = kept + added
        return Step(step.state, step.table, teaching.corrected(study, given, step.tones_in_the_sample(given)))


class Tone(_OnRows, frozen=True):
    """Give rows a tone in one of their themes, or in all. That confirms their themes too."""

    tone: ToneName
    theme: int | None = None

    def label(self) -> str:
        return "Change a tone"

    def apply(self, step: Step, files: Files) -> Step:
        given = self.themes_by_row(step)
        value = next(value for value, name in TONES.items() if name == self.tone)
        shown = step.tones_in_the_sample(given)
        tones = {}
        for row, themes in given.items():
            tones[row] = shown.get(row, {}) | {theme: value for theme in themes if self.theme in (None, theme)}
        return Step(step.state, step.table, teaching.corrected(step.study, given, tones))


class Learn(Action, frozen=True):
    """Learn from all the coded rows. Those of the sample count as random, up to the first that was skipped."""

    is_slow = True

    def label(self) -> str:
        return "Learn from your coding"

    def apply(self, step: Step, files: Files) -> Step:
        if not step.codings.is_labelled.any():
            raise TextshoalError("There is nothing to learn from; code some texts first.")
        sample = step.coded_sample
        if 0 < len(sample) < LEAST_SAMPLE:
            note(f"Intervals need at least {LEAST_SAMPLE} texts of the sample, and {len(sample)} are coded.")
            sample = []
        after = _with_moves(step, teaching.learnt(step.study, sample))
        n_texts = len(after.study.model.decisions.index.keys)
        note(f"Learnt from {n_texts:,} coded texts. Other texts that moved: {len(after.state.moved_from):,}.")
        _note_tones(step, after)
        return after


class Found(_OnRows, frozen=True):
    """Make a new theme of these texts. Those like them are only offered."""

    is_slow = True
    name: Name

    def label(self) -> str:
        return "Make a new theme"

    def apply(self, step: Step, files: Files) -> Step:
        theme = step.study.codeframe.next_id
        name = _unused(" ".join(self.name.split()), step.study.codeframe)
        is_multi = step.study.model.multi
        given = {row: [*own, theme] if is_multi else [theme] for row, own in self.themes_by_row(step).items()}
        after = _with_moves(step, teaching.founded(step.study, name, given))
        note(f"Made the theme {name!r}.")
        _note_followers(after.study, [theme])
        return after


class Draw(Action, frozen=True):
    """Draw more rows for the random sample."""

    n_rows: Annotated[int, Meta(ge=1, le=5000)]

    def label(self) -> str:
        return "Draw a sample"

    def apply(self, step: Step, files: Files) -> Step:
        drawn = random_order(step.table.rows, step.study.settings.seed)[: len(step.state.sample) + self.n_rows]
        return Step(replace(step.state, sample=drawn), step.table, step.study)


class _WithFile(Action, frozen=True):
    is_slow = True
    name: str
    content: bytes

    @property
    def upload(self) -> Upload:
        return Upload(self.name, key_of(self.content))

    def with_this_file(self, files: Files) -> Files:
        own_key = self.upload.key
        return lambda key: self.content if key == own_key else files(key)


class Import(_WithFile, frozen=True):
    """Take in a codeframe table. Before the run, it becomes the codeframe that the run codes to."""

    only: bool = False

    def label(self) -> str:
        return "Import a codeframe"

    def apply(self, step: Step, files: Files) -> Step:
        upload = self.upload
        rows = read_uploaded_codeframe(self.with_this_file(files), upload)
        if step.study_if_run is None:
            note(f"The run will code to the {len(by_name(rows)):,} themes of {upload.name}.")
            return Step(replace(step.state, first_codeframe=upload), new_blobs={upload.key: self.content})
        study = editing.take_codeframe(step.study, rows, only=self.only, review=True)
        _note_followers(study, [theme for theme in study.codeframe.names if theme not in step.study.codeframe])
        return Step(step.state, step.table, study)


class Unlist(Action, frozen=True):
    """Have the run find the themes after all, and not code to a codeframe."""

    def label(self) -> str:
        return "Remove the codeframe"

    def apply(self, step: Step, files: Files) -> Step:
        if step.study_if_run:
            raise TextshoalError("This project has been run; import another codeframe to change its themes.")
        return Step(replace(step.state, first_codeframe=None))


class Append(_WithFile, frozen=True):
    """Add next month's file."""

    def label(self) -> str:
        return "Add a file"

    def apply(self, step: Step, files: Files) -> Step:
        upload, old, state = self.upload, step.study, step.state
        for earlier in state.files:
            if earlier.key == upload.key:
                raise TextshoalError(
                    f"This is {earlier.name} again, and would count its texts twice; choose another file."
                )
        if upload.name in (earlier.name for earlier in state.files):
            upload = replace(upload, name=f"{len(state.files) + 1} {upload.name}")
        state = replace(state, files=[*state.files, upload], sample=[], moved_from={})
        table = read_table(self.with_this_file(files), state)
        n_old = len(step.table)
        if len(table) == n_old:
            raise TextshoalError(f"{upload.name} has no rows; give a file with a text on each row.")

        study = update(old, table.rows.take(np.arange(len(table)) >= n_old)).on(table.rows)
        cautions.warn_of_estimates(study)
        new = [theme for theme in study.codeframe.names if theme not in old.codeframe]
        themes = "1 new theme" if len(new) == 1 else f"{len(new) or 'no'} new themes"
        note(f"Added {len(table) - n_old:,} texts, and found {themes}.")
        _note_earlier_texts(step.codings, study.codings[0], new)
        return Step(replace(state, new=new), table, study, {upload.key: self.content})


PageAction = (
    Configure
    | Run
    | Describe
    | Merge
    | Drop
    | Split
    | Cut
    | Group
    | Admit
    | Correct
    | Tone
    | Learn
    | Found
    | Draw
    | Unlist
)


def _with_moves(step: Step, study: Study) -> Step:
    """Make the next step, in which the rows that a learning moved are listed with the themes that they had."""
    rows = moved_rows(step.codings, study.codings[0])[:MOST_LISTED_MOVES].tolist()
    moved_from = dict(zip(rows, step.codings.themes_of(rows), strict=True))
    return Step(replace(step.state, moved_from=moved_from), step.table, study)


def _note_earlier_texts(before: Codings, after: Codings, new: list[int]) -> None:
    """Say what a later file did to the earlier texts, which `before` holds."""
    joined = np.unique(after.pairs.row[np.isin(after.pairs.theme, new) & (after.pairs.row < len(before))])
    if len(joined):
        note(f"Earlier texts that are in the new themes: {len(joined):,}.")
    moved = np.setdiff1d(moved_rows(before, after), joined)
    if n_moved := np.sum(moved < len(before)):
        note(f"{n_moved:,} of the earlier texts changed themes.")


def _note_tones(before: Step, after: Step) -> None:
    if before.tones is None or after.tones is None:
        return
    _, old, new = np.intersect1d(before.codings.pairs.keys, after.codings.pairs.keys, return_indices=True)
    n_changed = np.count_nonzero(np.nan_to_num(before.tones[old]) != np.nan_to_num(after.tones[new]))
    if n_changed:
        note(f"Other tones that changed: {n_changed:,}.")


def _note_followers(study: Study, new: list[int]) -> None:
    for theme in new:
        n_rows = len(teaching.followers(study, theme))
        if n_rows:
            note(f"Other texts that are like {study.codeframe[theme].name!r}: {n_rows:,}. None counts yet.")


def _unused(name: str, codeframe: Codeframe, but: int = -1) -> str:
    """Return the name, if it is fit for a theme and no theme `but` this one has it."""
    if not name or label_key(name) == NO_THEME:
        raise TextshoalError("Give the theme a name.")
    if any(label_key(theme.name) == label_key(name) for theme in codeframe.themes if theme.id != but):
        raise TextshoalError(f"Another theme is already called {name!r}; choose another name, or merge the two.")
    return name
