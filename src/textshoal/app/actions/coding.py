"""Coding texts, and learning from that."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, field

from textshoal.app.actions.base import Action, Name, unused
from textshoal.app.actions.notes import counted, note_coded, note_followers, note_tones
from textshoal.app.browsing import Filter, select_rows
from textshoal.app.step import LEAST_SAMPLE, Step
from textshoal.app.uploads import Files
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note
from textshoal.study import teaching
from textshoal.study.drawing import random_order
from textshoal.study.given_labels import Tones
from textshoal.study.project_file import ConflictError
from textshoal.study.study import Study
from textshoal.themes.codings import moved_rows
from textshoal.themes.tones import TONES, ToneName


class _Coding(Action, frozen=True, kw_only=True):
    """A coding is for some rows by number, or for all that match a filter.

    It gives them exactly these `themes`, or else each row's own with some added or removed. `was` has the themes that
    the user saw. If a person has given others since, only the user's own changes are made.
    """

    rows: list[int] | Filter
    themes: list[int] | None = None
    add: list[int] = field(default_factory=list)
    remove: list[int] = field(default_factory=list)
    was: list[int] | None = None

    def given(self, step: Step) -> dict[int, list[int]]:
        """Return the themes that each of the rows is to have."""
        is_multi = step.study.model.multi
        chosen = _present(step, self.add if self.themes is None else self.themes)
        if len(chosen) > 1 and not is_multi:
            raise TextshoalError("In this project a text has one theme; choose one.")
        rows = select_rows(step, self.rows).tolist() if isinstance(self.rows, Filter) else self.rows
        if not rows or not all(0 <= row < len(step.table) for row in rows):
            raise TextshoalError("Choose one text or more first.")
        keeps_its_own = self.themes is None and (is_multi or not chosen)
        given = {}
        for row, own in zip(rows, step.codings.themes_of(rows), strict=True):
            if keeps_its_own:
                given[row] = [theme for theme in own if theme not in self.remove] + chosen
            elif self.was is not None and step.codings.is_labelled[row]:
                given[row] = _reconciled(step, self.was, chosen, own)
            else:
                given[row] = chosen
        return given


class Correct(_Coding, frozen=True):
    """Code some texts. The model learns later."""

    def label(self) -> str:
        return "Code texts"

    def apply(self, step: Step, files: Files) -> Step:
        given = self.given(step)
        note_coded(step, given, "Coded")
        return _corrected(step, given, step.tones_in_the_sample(given))


class Found(_Coding, frozen=True):
    """Make a new theme, and give it to these texts beside any others. Texts like them are only offered."""

    is_slow = True
    name: Name

    def label(self) -> str:
        return "Make a new theme"

    def apply(self, step: Step, files: Files) -> Step:
        study = step.study
        theme, name = study.codeframe.next_id, unused(self.name, study.codeframe)
        given = {row: [*own, theme] if study.model.multi else [theme] for row, own in self.given(step).items()}
        after = _with_moves(step, teaching.with_new_theme(step.study_to_teach, name, given))
        note_coded(step, given, f"Made the theme {name!r}, with")
        note_followers(after.study, [theme])
        return after


class Tone(_Coding, frozen=True):
    """Give rows a tone in one of their themes, or in all. That confirms their themes too."""

    tone: ToneName
    theme: int | None = None

    def label(self) -> str:
        return "Change a tone"

    def apply(self, step: Step, files: Files) -> Step:
        given = self.given(step)
        value = next(value for value, name in TONES.items() if name == self.tone)
        shown = step.tones_in_the_sample(given)
        tones = {}
        for row, themes in given.items():
            tones[row] = shown.get(row, {}) | {theme: value for theme in themes if self.theme in (None, theme)}
        note_coded(step, given, f"Gave a {self.tone} tone to")
        return _corrected(step, given, tones)


class Learn(Action, frozen=True):
    """Learn from all the coded rows. Those of the sample count as random, up to the first that was skipped."""

    is_slow = True

    def label(self) -> str:
        return "Learn from your coding"

    def apply(self, step: Step, files: Files) -> Step:
        if not (step.codings.is_labelled.any() or step.study.model.decisions.pending):
            raise TextshoalError("There is nothing to learn from; code some texts first.")
        sample = [] if step.work.is_check else step.coded_sample
        if 0 < len(sample) < LEAST_SAMPLE:
            note(f"Intervals need at least {LEAST_SAMPLE} texts of the sample, and {len(sample)} are coded.")
            sample = []
        after = _with_moves(step, teaching.learnt(step.study_to_teach, sample))
        if step.work.is_check:  # rows that have been learnt from check nothing
            after = after.then(sample=[], is_check=False)
        texts = counted(len(after.study.model.decisions.index.keys), "coded text")
        note(f"Learnt from {texts}. Other texts that moved: {len(after.work.moved_from):,}.")
        note_tones(step, after)
        return after


class Draw(Action, frozen=True):
    """Draw more rows for the random sample; or, for a `check` of the carried intervals, from the last file alone."""

    n_rows: Annotated[int, Meta(ge=1, le=5000)]
    check: bool = False

    def label(self) -> str:
        return "Draw a sample"

    def apply(self, step: Step, files: Files) -> Step:
        order = np.array(random_order(step.table.rows, step.study.settings.seed), np.int64)
        n_before = len(step.work.sample) if self.check == step.work.is_check else 0
        if self.check:
            if not step.study.graded_sample:
                raise TextshoalError("There is no earlier sample to check; draw one from all the texts.")
            order = order[order >= step.table.start_of_the_last_file]
        return step.then(sample=order[: n_before + self.n_rows].tolist(), is_check=self.check)


def _present(step: Step, themes: Sequence[int]) -> list[int]:
    """Return the themes that these ids mean now, after any merge."""
    codeframe = step.study.codeframe
    return list(dict.fromkeys(codeframe.find(codeframe.heirs.get(theme, theme)).id for theme in themes))


def _reconciled(step: Step, was: Sequence[int], chosen: list[int], now: list[int]) -> list[int]:
    """Make the user's changes, from `was` to `chosen`, to a text that a person has coded as `now`."""
    codeframe = step.study.codeframe
    seen = {codeframe.heirs[theme] for theme in was if theme in codeframe.heirs}
    if set(now) in (seen, set(chosen)):
        return chosen
    if step.study.model.multi:
        return sorted((set(now) | (set(chosen) - seen)) - (seen - set(chosen)))
    names = codeframe.listed(now) or "having no theme"
    raise ConflictError(f"Another tab has meanwhile coded this text as {names}.")


def _corrected(step: Step, given: dict[int, list[int]], tones: Tones) -> Step:
    checking = step.work.sample if step.work.is_check else ()
    return step.then(teaching.corrected(step.study, given, tones, checking))


def _with_moves(step: Step, study: Study) -> Step:
    """Make the next step, in which the rows that a learning moved are listed with the themes that they had."""
    rows = moved_rows(step.codings, study.codings[0]).tolist()
    return step.then(study, moved_from=dict(zip(rows, step.codings.themes_of(rows), strict=True)))
