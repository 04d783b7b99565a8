"""A project's downloads. They are written from the same study that the screens show."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path

from textshoal.app.actions import Files
from textshoal.app.step import Step
from textshoal.app.uploads import read_table
from textshoal.discovery.messages import describe_boilerplate
from textshoal.outputs.report.writing import write_report
from textshoal.outputs.results import Results
from textshoal.outputs.tables import WRITERS, write_chunk
from textshoal.outputs.theme_tables import codeframe_table
from textshoal.runtime.progress import holding_messages
from textshoal.runtime.scratch import scratch_folder
from textshoal.study.analysing import with_what_scores_taught
from textshoal.study.layout import remembered
from textshoal.study.model import Details
from textshoal.study.model_file.writing import save_study
from textshoal.tables.sources import ASSIGNMENTS, MODEL_FILE, REPORT_FILE

WORKBOOK, TABLES, CODEFRAME = f"{ASSIGNMENTS}.xlsx", "tables.zip", "codeframe.csv"
DOWNLOADS = (REPORT_FILE, WORKBOOK, TABLES, MODEL_FILE, CODEFRAME)


def export(step: Step, files: Files, name: str) -> bytes:
    """Return the content of one of the downloads."""
    study, corpus = step.study, step.table.corpus
    with scratch_folder() as temporary, holding_messages():
        folder = Path(temporary)
        if name == MODEL_FILE:
            save_study(
                folder / name, with_what_scores_taught(study.with_details(_with_the_columns(step)), step.analysed)
            )
        elif name == CODEFRAME:
            write_chunk(folder / name, codeframe_table(study), escape=True)
        elif name == REPORT_FILE:
            units, _ = study.parts
            write_report(
                folder / name, Results(study, corpus, step.analysed), describe_boilerplate(corpus.workers, units)
            )
        elif name == WORKBOOK:
            with_formats = read_table(files, step.state, for_workbook=True).corpus
            WRITERS["xlsx"](folder, Results(study, with_formats, step.analysed))
        else:
            WRITERS["csv"](folder, Results(study, corpus, step.analysed))
            return _zipped(folder, {f"llm/{name}": files(key) for name, key in step.state.exchanges.items()})
        return (folder / name).read_bytes()


def _with_the_columns(step: Step) -> Details:
    """Return the model's details, with the columns that the project has now and no others."""
    details, layout = step.study.model.details, step.table.corpus.layout
    return remembered(replace(details, text_columns=[], variables=layout.variables, weight=None), layout)


def _zipped(folder: Path, others: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.iterdir()):
            archive.write(path, path.name)
        for name, content in others.items():
            archive.writestr(name, content)
    return buffer.getvalue()
