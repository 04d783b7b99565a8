"""What comes out is what went in, whole or not at all."""

import csv
import datetime
import errno
import io
import json
import re
import tempfile
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import column, planted, planted_file, read_csv, write_csv

from textshoal.tables import workbook
from textshoal.tables.cells import Chunk
from textshoal.tables.read import ReadOptions, read_sources
from textshoal.tables.sources import Source
from textshoal.tables.write import render, write_table

ODD = [
    "007",
    "NA",
    "12345678901234567890",
    "2025-01-02",
    " é ",
    "-5",
    "+1.5e3",
    "<r>a</r>",
    "=1+1",
    "+x",
    "-",
    "@a",
    "'=b",
]
pytestmark = pytest.mark.filterwarnings("ignore:One cluster holds")


@pytest.fixture
def odd_file(command):
    return write_csv("in.csv", [("text", "cluster"), *zip(planted()[0], ODD, strict=False)])


@given(
    st.lists(
        st.tuples(*[st.text(st.characters(codec="utf-8") | st.sampled_from("=+-@'\",;\r\n\t1"), max_size=8)] * 2),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(["csv", "jsonl", "parquet"]),
)
def test_any_table_is_read_back_unchanged(rows, suffix):
    columns = dict(zip(("text", "note"), map(list, zip(*rows, strict=True)), strict=True))
    columns |= {name: ["1"] * len(rows) for name in ("cluster", "cluster_name", "confidence", "flag")}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"table.{suffix}")
        write_table(path, list(columns), [render(Chunk(columns, len(rows)), suffix, True)], True)
        ((_, chunk),) = read_sources([Source(path, "table")], ReadOptions())
    assert chunk.columns == columns


def test_csv_opens_in_excel_and_can_be_fed_back(command, odd_file):
    command("cluster", odd_file, "-o", "out")
    assert (
        Path("out/assignments.csv")
        .read_bytes()
        .startswith(b"\xef\xbb\xbftext,cluster_input,cluster,cluster_name,confidence,flag")
    )
    escaped = ODD[:8] + [f"'{cell}" for cell in ODD[8:]]
    assert column("out/assignments.csv", "cluster_input") == escaped
    command("cluster", "out/assignments.csv", "-o", "again")
    assert column("again/assignments.csv", "cluster_input") == escaped
    assert column("again/assignments.csv", "cluster") == column("again/assignments.csv", "cluster_input_2")
    command("cluster", odd_file, "-o", "raw", "--no-escape")
    assert column("raw/assignments.csv", "cluster_input") == ODD


def test_the_workbook(command, odd_file, monkeypatch):
    command("cluster", odd_file, "-o", "out", "--format", "xlsx")
    book = openpyxl.load_workbook("out/assignments.xlsx")
    assert book.sheetnames == ["clusters", "assignments", "codeframe", "groups", "summary", "chart_data"]
    sheet = book["assignments"]
    assert [(cell.value, cell.data_type) for cell in sheet["B"][1:]] == [(cell, "s") for cell in ODD]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:G14")
    assert sheet.column_dimensions["A"].width > 30
    assert command("edit", "out/model.shoal", "--names", "out/assignments.xlsx", "-o", "m.shoal").status == 0
    assert command(
        "cluster", write_csv("long.csv", [["text"], ["word " * 7000]]), "-o", "x", "--format", "xlsx"
    ).refuses("32,767")
    monkeypatch.setattr(workbook, "MOST_ROWS", 5)
    monkeypatch.setattr("textshoal.cli.run.fit_all", None)
    assert command("cluster", odd_file, "-o", "x", "--format", "xlsx").refuses("--format csv")


def test_typed_cells_keep_their_types(command):
    line = '{"text": "lost card", "price": 1.10, "big": 12345678901234567890, "tags": ["a"], "none": null'
    Path("in.jsonl").write_text(line + "}\n", encoding="utf-8")
    command("cluster", "in.jsonl", "-o", "out", "--format", "jsonl")
    assert Path("out/assignments.jsonl").read_text(encoding="utf-8").startswith(line + ', "cluster": 0')
    assert json.loads(Path("out/clusters.jsonl").read_text(encoding="utf-8"))["size"] == 1
    table = pa.table(
        {"text": ["lost card", None], "n": pa.array([7, None], pa.int16()), "day": [datetime.date(2025, 1, 2)] * 2}
    )
    pq.write_table(table, "in.parquet")
    command("cluster", "in.parquet", "-o", "out", "--format", "parquet")
    assert pq.read_table("out/assignments.parquet").select([0, 1, 2]).equals(table)
    assert pq.read_table("out/assignments.parquet")["cluster"].to_pylist() == [0, -1]


@pytest.mark.parametrize(
    ("failure", "status"), [(KeyboardInterrupt(), 130), (OSError(errno.ENOSPC, "No space left on device"), 2)]
)
def test_a_failed_run_leaves_the_earlier_results(command, monkeypatch, failure, status):
    command("cluster", planted_file("in.csv"), "-o", "out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}

    def fail(*_):
        raise failure

    monkeypatch.setattr("textshoal.outputs.folder.write_studies", fail)
    assert command("cluster", "in.csv", "-k", 2, "-o", "out").status == status
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_inputs_are_safe_and_a_bad_folder_is_reported_first(command):
    command("cluster", planted_file("in.csv"), "-o", "out")
    before = read_csv("out/assignments.csv")
    assert command("cluster", "out/assignments.csv", "-k", 2, "-o", "out").refuses("overwritten")
    assert read_csv("out/assignments.csv") == before
    assert command("cluster", "missing.csv", "-o", "in.csv/out").refuses("cannot be written")


def test_what_an_earlier_run_left_is_moved_aside(command):
    Path("out").mkdir()
    Path("out/terms.csv").write_text("the user's own")
    assert "earlier run" not in command("cluster", planted_file("in.csv"), "-o", "out").err
    Path("out/terms.csv").unlink()
    tables = Path("out/clusters.csv").read_bytes()
    assert (
        "clusters.csv, codeframe.csv, groups.csv from an earlier run"
        in command("cluster", "in.csv", "-o", "out", "--format", "xlsx").err
    )
    assert Path("out/earlier/1/clusters.csv").read_bytes() == tables

    command("assign", "out/model.shoal", "in.csv", "-o", "out", "--format", "xlsx")
    command("cluster", "in.csv", "-k", 2, "-o", "other")
    assert "Moved assignments.xlsx, model.shoal" in command("assign", "other/model.shoal", "in.csv", "-o", "out").err
    left = sorted(path.name for path in Path("out").iterdir())
    assert left == ["assignments.csv", "clusters.csv", "codeframe.csv", "earlier", "groups.csv", "report.html"]
    assert Path("out/earlier/2/model.shoal").exists()


def test_a_workbooks_cells_look_as_they_did(command):
    cells = [(501, "00000"), (0.125, "0.0%"), (datetime.timedelta(hours=26, minutes=5), "[h]:mm")]
    cells += [(datetime.datetime(2025, 1, 2), "d mmm yyyy"), (9.5, '"£"#,##0.00')]
    book = openpyxl.Workbook()
    book.active.append([None, "text", *"abcde"])
    for text in planted(2)[0]:
        book.active.append([None, text, *(value for value, _ in cells)])
        for cell, (_, number_format) in zip(book.active[book.active.max_row][2:], cells, strict=True):
            cell.number_format = number_format
    book.save("in.xlsx")
    command("cluster", "in.xlsx", "--date", "d", "--weight", "b", "-o", "out", "--format", "xlsx")
    row = openpyxl.load_workbook("out/assignments.xlsx")["assignments"][5]
    assert [(cell.value, cell.number_format) for cell in row[1:6]] == cells
    command("cluster", "in.xlsx", "-o", "plain")
    assert set(column("plain/assignments.csv", "c")) == {"26:05:00"}


def test_a_cell_is_measured_as_excel_measures_it(command):
    for count, fits in ((16_378, True), (16_379, False)):
        write_csv("in.csv", [["id", "text"], [1, "lost card! " + "😀" * count]])
        assert command("cluster", "in.csv", "-o", "out", "--format", "xlsx").refuses("32,767") != fits


@pytest.mark.parametrize(
    "private",
    [
        "555&nbsp;867&nbsp;5309",
        "555\t867\t5309",
        "555\r\n  867\n5309",
        "555<br>867<br>5309",
        "555\u200b867\u200b5309",
        "５５５．８６７．5309",
        "zed＠example.com",
        "zed&#64;example.com",
    ],
)
def test_mask_hides_however_it_is_written(command, private):
    texts, subjects = planted(8)
    labels = [f"zed{subject}@example.com" for subject in subjects[:20]] + [""] * 20
    write_csv("in.csv", [("text", "label"), *zip((f"{text} {private}" for text in texts), labels, strict=True)])
    command("cluster", "in.csv", "--labels", "label", "--mask", "-o", "out")
    page = Path("out/report.html").read_text(encoding="utf-8")
    shown = [page[: page.index("<script>")].split("</style>")[1], Path("out/clusters.csv").read_text(encoding="utf-8")]
    shown.append(zipfile.ZipFile("out/model.shoal").read("model.json").decode())
    assert not [text for text in shown if re.search(r"(?<![\d.])5309|\bzed", text)]
    assert len(set(column("out/clusters.csv", "name"))) == 5


@given(st.data(), st.integers(0, 4), st.integers(1, 3))
def test_rows_are_written_as_the_csv_module_writes_them(data, n_rows, n_columns):
    kinds = st.sampled_from([st.text(" ,\"\r\n'aé"), st.none() | st.integers(), st.floats(allow_nan=False)])
    columns = {
        str(at): data.draw(st.lists(data.draw(kinds), min_size=n_rows, max_size=n_rows)) for at in range(n_columns)
    }
    csv.writer(expected := io.StringIO()).writerows(zip(*columns.values(), strict=True))
    assert render(Chunk(columns, n_rows), "csv", escape=False).decode() == expected.getvalue()
