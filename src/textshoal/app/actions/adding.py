"""Adding a later file."""

from dataclasses import replace

import numpy as np

from textshoal.app.actions.base import WithFile
from textshoal.app.actions.notes import counted, note_earlier_texts
from textshoal.app.additions import Addition, Choices, addition_of
from textshoal.app.step import LEAST_SAMPLE, Step
from textshoal.app.table import Table
from textshoal.app.uploads import Files, read_tables, request_of
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import holding_messages, note, warn
from textshoal.study import cautions
from textshoal.study.coded_samples import questions_of
from textshoal.study.given_labels import Answers, spellings_in
from textshoal.study.project_state import Setup
from textshoal.study.studies import Studies, speaking_of
from textshoal.study.teaching import taught_by_names
from textshoal.study.updating import update


class Append(WithFile, frozen=True):
    """Add next month's file."""

    choices: Choices = Choices()

    def label(self) -> str:
        return "Add a file"

    def apply(self, step: Step, files: Files) -> Step:
        files, n_old = self.with_this_file(files), len(step.table)
        _refuse_to_lose_a_sample(step)
        addition = addition_of(step, files, self.upload, self.choices)
        upload, tables, messages = addition.upload, addition.tables, addition.messages
        self._warn_of_columns(addition, step.setup)
        if self._skips_repeats(addition):
            upload = replace(upload, skipped=addition.repeats.ranges)
            with holding_messages() as messages:
                tables = read_tables(files, replace(step.state, files=[*step.state.files, upload]))
        for message, is_warning in messages:
            note(message, is_warning)

        studies = _updated(step.studies, tables, n_old, step.setup)
        works = []
        for place, (old, study) in enumerate(zip(step.studies.studies, studies.studies, strict=True)):
            new = [theme for theme in study.codeframe.names if theme not in old.codeframe]
            with speaking_of(studies.questions[place : place + 1]):
                found = counted(len(new), "new theme") if new else "no new themes"
                note(f"Added {counted(len(tables[0]) - n_old, 'text')}, and found {found}.")
                note_earlier_texts(old.codings[0], study.codings[0], new)
                cautions.warn_of_estimates(study)
            works.append(replace(step.state.works[place], sample=[], is_check=False, moved_from={}, new=new))
        state = replace(step.state, files=[*step.state.files, upload], works=works)
        after = Step(state, tables, studies, step.place, {upload.key: self.content})
        after.note_the_analyses()
        return after

    def _warn_of_columns(self, addition: Addition, setup: Setup) -> None:
        for ours, theirs in addition.columns.items():
            if theirs is None:
                outcome = "each of its rows counts once" if ours == setup.weight else "that is blank in its rows"
                warn(f"{self.name} has no column {ours[:80]!r}, so {outcome}.")
            elif theirs in addition.upload.matches and ours not in self.choices.columns:
                warn(f"{self.name} has no column {ours[:80]!r}, so its column {theirs[:80]!r} is taken for that.")

    def _skips_repeats(self, addition: Addition) -> bool:
        """Decide whether the rows that came before are left out, and say so."""
        repeats, choice = addition.repeats, self.choices.repeats
        n_repeats, n_rows = int(repeats.rows.sum()), len(repeats.rows)
        if not n_repeats or not (repeats.are_sure or choice == "skip"):
            return False
        seen = f"The project already has {n_repeats:,} of the {n_rows:,} rows of {self.name}"
        if choice == "keep":
            warn(f"{seen}, and they are counted again.")
            return False
        if n_repeats == n_rows:
            raise TextshoalError(f"{seen}, and would count its texts twice; choose another file.")
        warn(f"{seen}, so those are skipped.")
        return True


def _refuse_to_lose_a_sample(step: Step) -> None:
    """Refuse while a coded sample is unused, since it is random only among the rows that it was drawn from."""
    for number in range(1, len(step.tables) + 1):
        own = step.of_question(number)
        decisions = own.study.model.decisions
        is_unused = decisions.pending and decisions.sample_source != own.table.rows.fingerprint
        if is_unused and not own.work.is_check and len(own.coded_sample) >= LEAST_SAMPLE:
            with speaking_of(step.studies.questions[number - 1 : number]):
                raise TextshoalError(
                    "Your coded sample would be lost; first press “Work out the counts”, under Sample."
                )


def _updated(studies: Studies, tables: list[Table], n_old: int, setup: Setup) -> Studies:
    """Add each question's rows from `n_old` on, with any labels that they have."""
    questions = questions_of([table.corpus for table in tables], request_of(replace(setup, label_kind="picked")))
    for place, (table, question) in enumerate(zip(tables, questions, strict=True)):
        with speaking_of(question.names):
            fresh = table.rows.take(np.arange(len(table)) >= n_old)
            study = update(studies.studies[place], fresh, are_new=True).on(table.rows)
            given = {row: own for row, own in (question.given or {}).items() if row >= n_old}
            if given:
                answers = Answers.of(given, study.model.multi, spellings_in(study.codeframe))
                study = study.with_model(taught_by_names(study.model, table.rows, answers, study.privacy))
        studies = studies.with_study(place, study)
    return studies
