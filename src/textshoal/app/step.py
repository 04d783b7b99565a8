"""One step of a project, open in memory."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from textshoal.app.table import Table
from textshoal.errors import TextshoalError
from textshoal.findings.sentiment import Sentiments
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import holding_messages
from textshoal.study.analysing import Analysed, analyse_corpus
from textshoal.study.project_state import State
from textshoal.study.study import Study
from textshoal.themes.codings import Codings

LEAST_SAMPLE = 50  # coded rows; fewer teach, but are too few to set every theme's count by


@dataclass(frozen=True)
class Step:
    """A step is a state and, once the project has been run, its table and its study."""

    state: State
    table_if_run: Table | None = None
    study_if_run: Study | None = None
    new_blobs: dict[str, bytes] = field(default_factory=dict)  # the files that are still to be saved, by their keys

    @property
    def table(self) -> Table:
        if self.table_if_run is None:
            raise _not_run_yet()
        return self.table_if_run

    @property
    def study(self) -> Study:
        if self.study_if_run is None:
            raise _not_run_yet()
        return self.study_if_run

    @property
    def codings(self) -> Codings:
        """Return the codings of the table's only part."""
        return self.study.codings[0]

    @cached_property
    def analysed(self) -> Analysed:
        with holding_messages():
            return analyse_corpus(self.study, self.table.corpus)

    @property
    def tones(self) -> Array | None:
        """Return the tone of each of the codings' pairs, if the project has tones."""
        if not (self.state.setup and self.state.setup.sentiment):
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
            is_wanted = np.isin(pairs.row, np.intersect1d(list(rows), self.state.sample)) & np.isfinite(tones)
            for at in np.flatnonzero(is_wanted):
                found.setdefault(int(pairs.row[at]), {})[int(pairs.theme[at])] = int(tones[at])
        return found

    @property
    def coded_sample(self) -> list[int]:
        """Return the sample's rows that were coded before the first one skipped. Only those are a random sample."""
        is_coded = self.codings.is_labelled[np.array(self.state.sample, np.int64)]
        return self.state.sample[: int(np.argmin(np.append(is_coded, False)))]

    @cached_property
    def to_code_again(self) -> list[int]:
        """Return the sample's rows that were coded before a theme was made or split."""
        latest = {label.key: label for label in self.study.model.decisions.by_people}  # pending ones come last
        keys = self.table.rows.keys[np.array(self.state.sample, np.int64)].tolist()
        return [row for row, key in zip(self.state.sample, keys, strict=True) if key in latest and latest[key].unsure]


def _not_run_yet() -> TextshoalError:
    return TextshoalError("This project has no themes yet; run it first.")
