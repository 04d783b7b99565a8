"""The table with a row for each respondent, and all their questions' themes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textshoal.findings.sentiment import Sentiments, tone_names
from textshoal.outputs.results import Delivery
from textshoal.outputs.row_tables import RowTable, input_names
from textshoal.study.layout import SOURCE_FILE
from textshoal.tables.cells import Chunk
from textshoal.themes.codings import Codings
from textshoal.themes.results import Naming


def respondents_table(delivery: Delivery) -> RowTable:
    corpus, questions = delivery.corpus, delivery.studies.questions
    kinds = ["themes", "in_base", "tones"] if corpus.layout.variables.sentiment else ["themes", "in_base"]
    own = [f"{question}_{kind}" for kind in kinds for question in questions]
    if len(corpus.sources) > 1:
        own.append(SOURCE_FILE)
    inputs = input_names(corpus.columns, own)
    types = {inputs[name]: kind for name, kind in corpus.types.items()} | {
        f"{name}_in_base": "int64" for name in questions
    }
    make = _Respondents(inputs, own, questions, [one.study.naming for one in delivery.results], types)
    parts = [one.study.codings for one in delivery.results] + [one.analysed.sentiments for one in delivery.results]
    return RowTable([*inputs.values(), *own], make, (corpus.chunks, *parts))


@dataclass(frozen=True)
class _Respondents:
    inputs: dict[str, str]  # each input column's name in the output
    own: list[str]
    questions: list[str]
    namings: list[Naming]
    types: dict[str, Any]

    def __call__(self, chunk: Chunk, *parts: Any) -> Chunk:
        """Make the rows of one chunk, from each question's codings and then each one's sentiments."""
        own: dict[str, Any] = {SOURCE_FILE: chunk.sources}
        for at, (question, naming) in enumerate(zip(self.questions, self.namings, strict=True)):
            codings: Codings = parts[at]
            judged: Sentiments | None = parts[len(self.questions) + at]
            own[f"{question}_themes"] = ["|".join(names) for names in naming.names_by_row(codings)]
            own[f"{question}_in_base"] = codings.is_in_base.astype(np.int64).tolist()
            if judged:
                own[f"{question}_tones"] = ["|".join(tones) for tones in codings.by_row(tone_names(judged.pair_tones))]
        columns = {name: chunk.column(original) for original, name in self.inputs.items()}
        return Chunk(columns | {name: own[name] for name in self.own}, chunk.n_rows, types=self.types)
