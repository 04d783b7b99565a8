"""Choosing a project's columns and its codeframe, and running it."""

from dataclasses import replace

from textshoal.app.actions.base import Action, WithFile
from textshoal.app.actions.notes import note_changed_themes, note_followers
from textshoal.app.step import Step
from textshoal.app.uploads import Files, read_tables, read_uploaded_codeframe, request_of
from textshoal.discovery.settings import DEFAULTS
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note
from textshoal.study import editing
from textshoal.study.coded_samples import questions_of
from textshoal.study.project_models import with_setup
from textshoal.study.project_state import Setup, Work
from textshoal.study.runs import fit_all, rows_to_import
from textshoal.themes.definitions import by_name, combined

_FIXED_BY_THE_RUN = """text questions same_themes labels label_kind multi embed mask n_clusters reading
    count_non_answers""".split()
_PARAMETERS = "multi embed mask count_non_answers min_confidence label_kind".split()


class Configure(Action, frozen=True):
    """Choose the columns and options. Those that the themes depend on can change only before a run."""

    has_lasting_notes = True
    setup: Setup

    def label(self) -> str:
        return "Choose columns"

    def apply(self, step: Step, files: Files) -> Step:
        state = replace(step.state, setup=self.setup)
        if not step.is_run:
            return Step(state)
        if any(getattr(step.setup, name) != getattr(self.setup, name) for name in _FIXED_BY_THE_RUN):
            raise TextshoalError("That would change the themes; start another project from this file instead.")
        tables = read_tables(files, state)
        pairs = zip(step.studies.studies, tables, strict=True)
        studies = [with_setup(study, self.setup).on(table.rows) for study, table in pairs]
        after = Step(state, tables, replace(step.studies, studies=studies), step.place)
        after.note_the_analyses()
        return after


class Run(Action, frozen=True):
    """Find the themes: with this `setup`, or else with the one that was chosen before."""

    is_slow = True
    has_lasting_notes = True
    setup: Setup | None = None

    def label(self) -> str:
        return "Find the themes"

    def apply(self, step: Step, files: Files) -> Step:
        setup = self.setup or step.state.setup
        if step.is_run or not setup:
            raise TextshoalError("A project is run once, after its columns are chosen; start another to run afresh.")
        state, themes = replace(step.state, setup=setup), []
        if state.first_codeframe:
            rows = read_uploaded_codeframe(files, state.first_codeframe)
            for question in dict.fromkeys(row.question for row in rows):
                own = [row for row in rows if row.question == question]
                themes += [combined([own[number] for number in numbers]) for numbers in by_name(own)]
        parameters = DEFAULTS | {name: getattr(setup, name) for name in _PARAMETERS}
        parameters["missing"] = setup.missing or None
        if setup.n_clusters is not None:
            parameters["n_clusters"] = setup.n_clusters
        tables = read_tables(files, state)
        questions = questions_of([table.corpus for table in tables], request_of(setup))
        studies = fit_all(questions, parameters, themes, setup.same_themes)
        after = Step(replace(state, works=[Work()] * len(tables)), tables, studies)
        after.note_the_analyses()
        return after


class Import(WithFile, frozen=True):
    """Take in a codeframe table. Before the run, it becomes the codeframe that the run codes to."""

    only: bool = False

    def label(self) -> str:
        return "Import a codeframe"

    def apply(self, step: Step, files: Files) -> Step:
        upload = self.upload
        rows = read_uploaded_codeframe(self.with_this_file(files), upload)
        if not step.is_run:
            note(f"The run will code to the {len(by_name(rows)):,} themes of {upload.name}.")
            return Step(replace(step.state, first_codeframe=upload), new_blobs={upload.key: self.content})
        rows = rows_to_import(rows, step.studies, step.place)
        study = editing.take_codeframe(step.study, rows, only=self.only, review=True)
        note_changed_themes(step.study.codeframe, study.codeframe)
        note_followers(study, [theme for theme in study.codeframe.names if theme not in step.study.codeframe])
        return step.then(study)


class RemoveCodeframe(Action, frozen=True, tag="remove_codeframe"):
    """Have the run find the themes after all, and not code to a codeframe."""

    def label(self) -> str:
        return "Remove the codeframe"

    def apply(self, step: Step, files: Files) -> Step:
        if step.is_run:
            raise TextshoalError("This project has been run; import another codeframe to change its themes.")
        return Step(replace(step.state, first_codeframe=None, notes=[]))
