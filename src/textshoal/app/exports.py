"""A project's downloads. The command's own job writes them, from the model that the user can download too."""

import io
import zipfile
from dataclasses import replace

from textshoal.app.actions import Context
from textshoal.app.uploads import request_for
from textshoal.cli.run import apply_model
from textshoal.runtime.progress import holding_messages
from textshoal.study.model_file import write_model
from textshoal.tables.cells import Chunk
from textshoal.tables.sources import ASSIGNMENTS, MODEL_FILE, REPORT_FILE
from textshoal.tables.write import render, write_table
from textshoal.themes.definitions import COLUMNS

WORKBOOK, TABLES, CODEFRAME = f"{ASSIGNMENTS}.xlsx", "tables.zip", "codeframe.csv"
DOWNLOADS = (REPORT_FILE, WORKBOOK, TABLES, MODEL_FILE, CODEFRAME)


def export(context: Context, name: str) -> bytes:
    work, layout = context.fitted, context.fitted.texts.corpus.layout
    details = replace(work.model.details, text_columns=layout.text, questions=layout.questions)
    write_model(model := io.BytesIO(), replace(work.model, details=details), work.parameters)
    if name == MODEL_FILE:
        return model.getvalue()
    with request_for(context.store.blob, context.state) as request, holding_messages():
        if name == CODEFRAME:
            rows = [one.as_row() for one in work.model.definitions]
            chunk = Chunk({column: [row[column] for row in rows] for column in COLUMNS}, len(rows))
            write_table(path := request.output.with_name(name), COLUMNS, [render(chunk, "csv", True)], True)
            return path.read_bytes()
        (path := request.output.with_name(MODEL_FILE)).write_bytes(model.getvalue())
        paths = apply_model(replace(request, format="xlsx" if name == WORKBOOK else "csv"), path, update=False).paths
        if name != TABLES:
            return (request.output / name).read_bytes()
        with zipfile.ZipFile(tables := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for path in (path for path in paths if path.suffix == ".csv"):
                archive.write(path, path.name)
        return tables.getvalue()
