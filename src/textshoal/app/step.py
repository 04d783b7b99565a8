"""One step of a project, open in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from textshoal.app.table import Table
from textshoal.errors import TextshoalError
from textshoal.findings.sentiment import Sentiments
from textshoal.runtime.arrays import Array
from textshoal.runtime.memo import Memo
from textshoal.runtime.progress import holding_messages, note
from textshoal.study.analysing import Analysed, analyse_corpus
from textshoal.study.project_state import Setup, State, Work
from textshoal.study.studies import Studies, speaking_of
from textshoal.study.study import Study
from textshoal.themes.codings import Codings

LEAST_SAMPLE = 50  # coded rows; fewer teach, but are too few to set every theme's count by


@dataclass(frozen=True)
class Step:
    """A step is a state and, once the project has been run, each question's table and study.

    One question is in view, and `table`, `study` and `work` are its own.
    """

    state: State
    tables: list[Table] = field(default_factory=list)
    studies_if_run: Studies | None = None
    place: int = 0  # of the question in view
    new_blobs: Mapping[str, bytes] = field(default_factory=dict)  # the files that are still to be saved, by their keys
    memo: Memo = field(default_factory=Memo)

    def of_question(self, number: int) -> "Step":
        """Return this step with another question in view. They are numbered from 1."""
        if number == self.place + 1 or not self.tables:
            return self
        if not 1 <= number <= len(self.tables):
            raise TextshoalError(f"This project has no question {number}; give one from 1 to {len(self.tables)}.")
        return replace(self, place=number - 1)

    def then(self, study: Study | None = None, new_blobs: Mapping[str, bytes] | None = None, **changes: Any) -> "Step":
        """Make the next step, in which the question in view has this study, and these changes to its work."""
        studies = self.studies if study is None else self.studies.with_study(self.place, study)
        works = [replace(work, **changes) if at == self.place else work for at, work in enumerate(self.state.works)]
        return Step(replace(self.state, works=works), self.tables, studies, self.place, new_blobs or {}, self.memo)

    @property
    def setup(self) -> Setup:
        return self.state.setup or Setup()

    @property
    def is_run(self) -> bool:
        return self.studies_if_run is not None

    @property
    def studies(self) -> Studies:
        self._check_that_it_is_run()
        assert self.studies_if_run
        return self.studies_if_run

    def _check_that_it_is_run(self) -> None:
        if not self.is_run:
            raise TextshoalError("This project has no themes yet; run it first.")

    @property
    def study(self) -> Study:
        return self.studies.studies[self.place]

    @property
    def table(self) -> Table:
        self._check_that_it_is_run()
        return self.tables[self.place]

    @property
    def work(self) -> Work:
        self._check_that_it_is_run()
        return self.state.works[self.place]

    @property
    def study_to_teach(self) -> Study:
        """Return the study, with the texts that were coded under other questions that have the same themes."""
        study, frames = self.study, self.studies.frames
        for at, frame in enumerate(frames):
            if frame == frames[self.place] and at != self.place:
                study = study.with_model(study.model.with_texts_from(self.tables[at].rows))
        return study

    @property
    def codings(self) -> Codings:
        """Return the codings of the table's only part."""
        return self.study.codings[0]

    @property
    def analysed(self) -> Analysed:
        analysed, _ = self._analysis()
        return analysed

    def note_the_analyses(self) -> None:
        """Analyse every question now, and pass on what that has to say. A bad column is then refused at once."""
        for place in range(len(self.tables)):
            with speaking_of(self.studies.questions[place : place + 1]):
                _, messages = self.of_question(place + 1)._analysis()
                for message, is_warning in messages:
                    note(message, is_warning)

    def _analysis(self) -> tuple[Analysed, list[tuple[str, bool]]]:
        def analyse() -> tuple[Analysed, list[tuple[str, bool]]]:
            with holding_messages() as messages:
                return analyse_corpus(self.study, self.table.corpus), messages

        return self.memo.get(f"analysed {self.place}", (self.study, self.table), analyse)

    @property
    def tones(self) -> Array | None:
        """Return the tone of each of the codings' pairs, if the project has tones."""
        if not self.setup.sentiment:
            return None
        judged: Sentiments = self.analysed.sentiments[0]
        return judged.pair_tones

    def tones_in_the_sample(self, rows: Iterable[int]) -> dict[int, dict[int, int]]:
        """Return the tones shown for those of these rows that are in the sample. To accept such a row accepts them.

        Were only the changed tones kept, the sample would say that every tone is wrong.
        """
        tones, pairs = self.tones, self.codings.pairs
        found: dict[int, dict[int, int]] = {}
        if tones is not None:
            is_wanted = np.isin(pairs.row, np.intersect1d(list(rows), self.work.sample)) & np.isfinite(tones)
            for at in np.flatnonzero(is_wanted):
                found.setdefault(int(pairs.row[at]), {})[int(pairs.theme[at])] = int(tones[at])
        return found

    @property
    def sample_is_coded(self) -> Array:
        return self.codings.is_labelled[np.array(self.work.sample, np.int64)]

    @property
    def coded_sample(self) -> list[int]:
        """Return the sample's rows that were coded before the first one skipped. Only those are a random sample."""
        uncoded = np.flatnonzero(~self.sample_is_coded)
        return self.work.sample[: uncoded[0]] if len(uncoded) else self.work.sample

    @cached_property
    def skipped(self) -> list[int]:
        """Return the sample's rows that are not coded, though a later one was. A copy of a coded text is not one."""
        own = {(label.row, label.key) for label in self.study.model.decisions.pending}
        keys, sample = self.table.rows.keys, self.work.sample
        last = max((at for at, row in enumerate(sample) if (row, int(keys[row])) in own), default=0)
        return [row for row, is_coded in zip(sample[:last], self.sample_is_coded, strict=False) if not is_coded]

    @cached_property
    def to_code_again(self) -> list[int]:
        """Return the sample's rows that were coded before a theme was made or split."""
        latest = {label.key: label for label in self.study.model.decisions.by_people}  # pending ones come last
        keys = self.table.rows.keys[np.array(self.work.sample, np.int64)].tolist()
        return [row for row, key in zip(self.work.sample, keys, strict=True) if key in latest and latest[key].unsure]
