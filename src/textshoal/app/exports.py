"""A project's downloads. They are written from the same studies that the screens show."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path

from textshoal.app.step import Step
from textshoal.app.table import Table
from textshoal.app.uploads import Files, read_tables
from textshoal.outputs.deck.writing import write_deck
from textshoal.outputs.report.writing import write_report
from textshoal.outputs.results import Delivery, Results
from textshoal.outputs.spss_file import write_sav
from textshoal.outputs.tables import WRITERS, write_chunk
from textshoal.outputs.theme_tables import codeframe_table
from textshoal.runtime.progress import holding_messages
from textshoal.runtime.scratch import scratch_folder
from textshoal.study.layout import remembered
from textshoal.study.model_file.survey import save_studies
from textshoal.study.study import Study
from textshoal.tables.sources import ASSIGNMENTS, DECK_FILE, MODEL_FILE, REPORT_FILE, RESPONDENTS

WORKBOOK, TABLES, CODEFRAME, SPSS = f"{ASSIGNMENTS}.xlsx", "tables.zip", "codeframe.csv", f"{RESPONDENTS}.sav"
DOWNLOADS = (REPORT_FILE, WORKBOOK, DECK_FILE, SPSS, TABLES, MODEL_FILE, CODEFRAME)


def export(step: Step, files: Files, name: str, template: bytes = b"", title: str | None = None) -> bytes:
    """Return the content of one of the downloads. A deck may take its design from a `template`."""
    with scratch_folder() as folder, holding_messages():
        path = folder / name
        if name == CODEFRAME:
            write_chunk(path, codeframe_table(step.study), escape=True)
        elif name == MODEL_FILE:
            saved = _delivery(step, step.tables).to_save
            studies = [_with_the_columns(*pair) for pair in zip(saved.studies, step.tables, strict=True)]
            save_studies(path, replace(saved, studies=studies))
        elif name == REPORT_FILE:
            write_report(path, replace(_delivery(step, step.tables), name=title))
        elif name == DECK_FILE:
            (folder / "That template").write_bytes(template)
            delivery = replace(_delivery(step, step.tables), name=title)
            write_deck(path, delivery, folder / "That template" if template else None)
        elif name == SPSS:
            write_sav(path, _delivery(step, step.tables))
        elif name == WORKBOOK:
            WRITERS["xlsx"](folder, _delivery(step, read_tables(files, step.state, for_workbook=True)))
        else:
            WRITERS["csv"](folder, _delivery(step, step.tables))
            return _zipped(folder, _exchanges(step, files))
        return path.read_bytes()


def _delivery(step: Step, tables: list[Table]) -> Delivery:
    steps = [step.of_question(number + 1) for number in range(len(tables))]
    results = [Results(one.study, table.corpus, one.analysed) for one, table in zip(steps, tables, strict=True)]
    return Delivery(step.studies, results)


def _with_the_columns(study: Study, table: Table) -> Study:
    """Have the model remember the columns that the project has now, and no others."""
    layout = table.corpus.layout
    details = replace(study.model.details, text_columns=[], variables=layout.variables, weight=None, id=None)
    return study.with_details(remembered(details, layout))


def _exchanges(step: Step, files: Files) -> dict[str, bytes]:
    """Return every prompt and reply, by its path among the tables."""
    found: dict[str, bytes] = {}
    for place, work in enumerate(step.state.works):
        folder = f"llm/{place + 1}" if len(step.state.works) > 1 else "llm"
        found |= {f"{folder}/{name}": files(key) for name, key in work.exchanges.items()}
    return found


def _zipped(folder: Path, others: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*.csv")):
            archive.write(path, path.relative_to(folder).as_posix())
        for name, content in others.items():
            archive.writestr(name, content)
    return buffer.getvalue()
