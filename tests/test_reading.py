"""Files as people save them."""

import csv
import datetime
import gzip
import io
import json
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from synthetic import column, write_csv

from textshoal import TextshoalError, TextshoalWarning
from textshoal.tables import dates
from textshoal.tables.cells import Chunk
from textshoal.tables.read import ReadOptions, read_sources
from textshoal.tables.sources import Source

HEADER = ["id", "Comment", "score"]
ROWS = [
    ["007", "Le café était déjà froid, et très amer", "1"],
    ["008", 'La livraison "rapide" a été oubliée; voilà', "2"],
    ["009", "# Première ligne\net deuxième ligne à côté", "3"],
    ["010", "NA", "4"],
    ["011", "Où est passé le colis que j'ai commandé", "5"],
]


def as_csv(rows=(HEADER, *ROWS), **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def read(tmp_path, content, name="in.csv", **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    chunk = Chunk.joined([chunk for _, chunk in read_sources([Source(path, name)], ReadOptions(**options))])
    return [list(chunk.columns), *map(list, zip(*chunk.columns.values(), strict=True))]


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
FORMS = {
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "pipes": as_csv(delimiter="|"),
    "sep line": "sep=;\r\n" + as_csv(delimiter=";"),
    "byte-order mark": as_csv().encode("utf-8-sig"),
    "utf-16.txt": as_csv(delimiter="\t").encode("utf-16"),
    "windows": as_csv().encode("cp1252"),
    "lf": as_csv(lineterminator="\n"),
    "cr": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "cr cr lf": as_csv(lineterminator="\r\r\n"),
    "title": "Feedback, week 12\nExported today\n\n" + as_csv(),
    "padded title": "Feedback,,\n,,\n" + as_csv(),
    "blank lines around": "\n\n" + as_csv() + "\n\n",
    "trailing delimiter": as_csv([HEADER]) + as_csv([*row, ""] for row in ROWS),
    "qualtrics": as_csv([HEADER, ["Response ID", "What do you think?", "Score"], ['{"ImportId":"a"}'] * 3, *ROWS]),
    "two header rows": as_csv([HEADER, ["Response ID", "What do you think?", "Your score"], *ROWS]),
    "surveymonkey": as_csv([HEADER, ["", "Open-Ended Response", "Response"], *ROWS]),
    "packed.csv.gz": gzip.compress(as_csv().encode()),
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"count": 5, "tickets": RECORDS}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)) + "\n\n",
    "lines.json.gz": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "table.parquet": pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(tmp_path, form):
    assert read(tmp_path, FORMS[form], form if "." in form else "in.csv") == [HEADER, *ROWS]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "id,text,n\n1,a b,2\n\n,,\n3,c d\n",
            [["id", "text", "n"], ["1", "a b", "2"], [""] * 3, [""] * 3, ["3", "c d", ""]],
        ),
        (
            "text\nHi, my card\nHello, my pin\n\nno comma\n",
            [["text"], ["Hi, my card"], ["Hello, my pin"], [""], ["no comma"]],
        ),
        (
            'Why?\nslow, dear\n"late, again"\nrude, cold, dull\n',
            [["Why?"], ["slow, dear"], ["late, again"], ["rude, cold, dull"]],
        ),
        ('text\n"Great" they said\n5" nail\n', [["text"], ['"Great" they said'], ['5" nail']]),
        (",text,text\n0,a b,c\n1,d e,f\n", [["column_1", "text", "text_2"], ["0", "a b", "c"], ["1", "d e", "f"]]),
        ("Exported,2025-01-02\nid,text\n1,a b\n2,c d\n", [["id", "text"], ["1", "a b"], ["2", "c d"]]),
        (
            "my card was lost today\nthe parcel is late\n",
            [["text"], ["my card was lost today"], ["the parcel is late"]],
        ),
        ("".join(f"{n},a b\n" for n in range(5)), [["column_1", "column_2"], *([str(n), "a b"] for n in range(5))]),
    ],
    ids=[
        "blank and short rows",
        "one column",
        "a question",
        "stray quotes",
        "odd names",
        "narrow title",
        "no header",
        "no names",
    ],
)
def test_irregular_tables(tmp_path, content, expected):
    assert read(tmp_path, content) == expected


def test_extra_cells_are_kept_with_a_warning(tmp_path):
    with pytest.warns(TextshoalWarning, match="more cells"):
        assert read(tmp_path, "id,text\n1,a\n2,b,c\n3,d\n")[2] == ["2", "b", "c"]


def test_options_settle_what_is_ambiguous(tmp_path):
    assert read(tmp_path, "a,b;c\n1,2;3\n", delimiter=";") == [["a,b", "c"], ["1,2", "3"]]
    assert read(tmp_path, "a,b\nc,d\ne,f\n", header_row=2) == [["c", "d"], ["e", "f"]]
    assert read(tmp_path, "text\né\n".encode("cp850"), encoding="cp850") == [["text"], ["é"]]
    assert read(tmp_path, 'id,text\n1,"a\n2,b"\n', quotes=False)[1:] == [["1", '"a'], ["2", 'b"']]
    assert read(tmp_path, "one, two\n\nthree", "in.txt") == [["text"], ["one, two"], [""], ["three"]]


REFUSALS = {
    "--delimiter": ("a,b;c\n1,2;3\n", "in.csv", {}),
    "line 3; remove that mark.$": ('id,text\n1,"a, b"\n2,"open\n3,c\n', "in.csv", {}),
    "line 4.*--no-quotes": ('text\n"one\ntwo"\n"great" service\n', "in.csv", {}),
    "--encoding": ("text\né\n".encode("cp1252"), "in.csv", {"encoding": "utf-8"}),
    "is empty": ("", "in.csv", {}),
    "gzip": (gzip.compress(b"text\n" * 999)[:-12], "in.csv.gz", {}),
    "line 2": ('{"text": "a"}\n{"text": \n', "in.jsonl", {}),
    "workbook": (b"PK\x03\x04 nothing", "in.xlsx", {}),
    "Parquet": (b"PAR1 nothing", "in.parquet", {}),
    "characters, which is the limit": ("text\n" + "a" * 10_000_100, "in.csv", {}),
    "columns, which is the limit": ("text" + ",a" * 10_001 + "\n", "in.csv", {}),
    "levels deep": ('[{"text": ' + "[" * 150 + "]" * 150 + "}]", "in.json", {}),
    "100 levels": ("[" * 100_000, "in.json", {}),
    "times its size": (gzip.compress(b"\n" * (1 << 24)) * 17, "in.csv.gz", {}),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_refusals_name_the_cause(tmp_path, words):
    content, name, options = REFUSALS[words]
    with pytest.raises(TextshoalError, match=words):
        read(tmp_path, content, name, **options)


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in (["Report"], [], ["id", "text", "when"], ["007", "a b", datetime.date(2025, 1, 2)], [12, "c d", 1.5]):
        sheet.append(row)
    book.save(content := io.BytesIO())
    expected = [["id", "text", "when"], ["007", "a b", datetime.date(2025, 1, 2)], [12, "c d", 1.5]]
    assert (
        read(tmp_path, content.getvalue(), "in.xlsx")
        == read(tmp_path, content.getvalue(), "in.xlsx", sheet=" data")
        == expected
    )
    with pytest.raises(TextshoalError, match="Sheet, Data"):
        read(tmp_path, content.getvalue(), "in.xlsx", sheet="other")


def test_several_files_a_folder_and_standard_input(command, monkeypatch):
    write_csv("a.csv", [("Subject", "Body"), ("lost card", "it was stolen")])
    write_csv("b.csv", [("body ", "subject", "extra"), ("courier never came", "late parcel", "x")])
    assert command("cluster", "a.csv", "b.csv", "-o", "out").refuses("--text", "'Body', 'Subject'")
    command("cluster", "a.csv", "b.csv", "--text", " SUBJECT", "--text", "body", "-o", "out")
    assert column("out/assignments.csv", "Body") == ["it was stolen", "courier never came"]
    assert column("out/assignments.csv", "source_file") == ["a.csv", "b.csv"]
    assert {"card", "stolen", "courier", "parcel"} <= set(", ".join(column("out/clusters.csv", "keywords")).split(", "))

    Path("notes").mkdir()
    Path("notes/one.txt").write_bytes(b"lost card\nsecond line\n")
    Path("notes/two.txt.gz").write_bytes(gzip.compress(b"late parcel"))
    command("cluster", "notes", "-o", "out")
    assert column("out/assignments.csv", "text") == ["lost card\nsecond line", "late parcel"]

    for form in ("semicolons", "lines.jsonl", "list.json"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS[form].encode())))
        assert command("cluster", "-", "-o", "out").status == 0
        assert column("out/assignments.csv", "id") == [row[0] for row in ROWS]


@pytest.mark.parametrize(
    "written",
    [
        "2025-03-04",
        "2025-03-04T10:00:00Z",
        "4/3/2025 10:00",
        "04.03.25",
        "4 March 2025",
        "Mar 4, 2025 9:15 AM",
        "4. März 2025",
        "2025年3月4日",
        "20250304",
        45720,
        1741082400,
        datetime.datetime(2025, 3, 4, 9),
    ],
)
def test_dates_as_people_write_them(written):
    assert dates.DateReading().days([written, "soon", "1:" + "9" * 30]).tolist() == [
        datetime.date(2025, 3, 4).toordinal(),
        0,
        0,
    ]


def test_day_and_month_are_settled_by_the_column_or_asked_for():
    assert dates.settle_dates(dates.count_dates(["3/4/2025", "3/25/2025"]), "when", None).order == "mdy"
    with pytest.raises(TextshoalError, match="--date-order"):
        dates.settle_dates(dates.count_dates(["3/4/2025"]), "when", None)


@pytest.mark.parametrize(
    ("content", "n_rows"),
    [
        ("What could be better?,\n" + "the food was cold,\n" * 9 + "slow service,a note\n", 10),
        ("lost card\n" + "my parcel has not come for two weeks now\n" * 4, 5),
        ("spam\twin a big prize\nham\tsee you soon\n" * 4, 8),
        ("text,age,score\nlost card,unknown,not rated\n" + "late parcel,30,4\n" * 4, 5),
        ('id\ttext\n1\t"never again\n2\tlost card\n3\tscreen is 15"\n', 3),
    ],
    ids=["a stray note", "a short first text", "labels without a header", "words among numbers", "unquoted tabs"],
)
def test_no_row_of_data_is_taken_for_a_header_or_swallowed(tmp_path, content, n_rows):
    assert len(read(tmp_path, content)) == 1 + n_rows


def test_other_shapes_of_json_and_times_that_python_cannot_hold(tmp_path):
    assert read(tmp_path, pd.DataFrame(RECORDS).to_json(orient="split"), "in.json") == [HEADER, *ROWS]
    assert read(tmp_path, '{"1": "a", "2": "b"}', "in.json") == [["key", "text"], ["1", "a"], ["2", "b"]]
    pq.write_table(pa.table({"day": pa.array([3_000_000], pa.date32())}), content := io.BytesIO())
    assert read(tmp_path, content.getvalue(), "in.parquet")[1] == ["10183-09-21"]


def test_a_readme_does_not_hide_the_tables_beside_it(command):
    Path("exports").mkdir()
    Path("exports/README.md").write_text("About these files")
    write_csv("exports/jan.csv", [HEADER, *ROWS])
    command("cluster", "exports", "-o", "out")
    assert len(column("out/assignments.csv", "id")) == len(ROWS)


def test_error_cells_in_a_workbook_are_not_blanked_silently(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "text"], [1, "#N/A"], [2, "lost card"]):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    with pytest.warns(TextshoalWarning, match="error cells"):
        assert read(tmp_path, saved.getvalue(), "in.xlsx")[1:] == [[1, ""], [2, "lost card"]]


def test_lines_between_two_stray_quotes_in_one_column_get_a_note(command):
    Path("in.csv").write_text('text\nlost card\n"stolen card\nlate refund\nthe screen is 5"\nno refund\n')
    assert "lines 3 to 5 are one quoted text; --no-quotes" in command("cluster", "in.csv", "-o", "out").err
    assert "quoted" not in command("cluster", "in.csv", "-o", "out", "--no-quotes").err
    assert len(column("out/assignments.csv", "text")) == 5


def test_a_web_page_named_xls_is_refused(tmp_path):
    with pytest.raises(TextshoalError, match="web page"):
        read(tmp_path, "<html><table>\n<tr><td>lost card</td></tr>\n</table></html>", "export.xls")


def test_a_month_as_excel_shows_it():
    assert dates.DateReading().days(["Mar-25", "Ref-25"]).tolist() == [datetime.date(2025, 3, 1).toordinal(), 0]
