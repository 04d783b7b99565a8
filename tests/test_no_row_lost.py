"""Every row of data comes out exactly once and in order, or the run is refused with the cause."""

import csv
import datetime
import gzip
import io
import json
import tempfile
import zipfile
from importlib.resources import files
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import column, planted, read_csv, write_csv

from textshoal import TextshoalError
from textshoal.tables.cells import as_strings, column_names
from textshoal.tables.read import ReadOptions, read_sources
from textshoal.tables.sources import Source

pytestmark = pytest.mark.filterwarnings("ignore::textshoal.TextshoalWarning")
TEXTS = planted(2)[0]


def delimited(rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def workbook(rows, change=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    change(book)
    book.save(content := io.BytesIO())
    return content.getvalue()


def records(rows):
    return [dict(zip(rows[0], as_strings(row), strict=True)) for row in rows[1:]]


SHEETS = {
    "commas.csv": delimited,
    "semicolons.csv": lambda rows: delimited(rows, "cp1252", delimiter=";"),
    "quoted.csv": lambda rows: delimited(rows, "utf-8-sig", quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "unicode.tsv": lambda rows: delimited(rows, "utf-16", delimiter="\t"),
    "packed.csv.gz": lambda rows: gzip.compress(delimited(rows)),
    "book.xlsx": workbook,
}
FORMS = SHEETS | {
    "list.json": lambda rows: json.dumps(records(rows)).encode(),
    "lines.jsonl": lambda rows: "\n".join(map(json.dumps, records(rows))).encode(),
    "table.parquet": lambda rows: pd.DataFrame(records(rows)).to_parquet(),
}
COLUMNS = {
    "id": st.integers(1, 999),
    "ticket": st.integers(1, 999).map("T-{}".format),
    "closed": st.dates(datetime.date(2024, 1, 1), datetime.date(2025, 1, 1)),
    "score": st.integers(0, 10) | st.just(2.5),
    "kind": st.sampled_from(["question", "feedback", "Response", "bug report"]),
}
ODD_CELLS = st.sampled_from(["", "not yet", "not closed", "no score", "n/a", "comment", "Why?", "Response"])
WORDS = st.sampled_from(["How do I cancel it? ", "late, again ", 'a "good" one; ', "two\nlines ", "slow ", "Note: "])
TITLES = [[], [["Customer feedback, May 2025"]], [["Report"], ["Exported:", "2025-05-01"], []], [[], []]]


@st.composite
def tables(draw):
    """The rows to save, with or without a header, and the number of rows of data. Row i holds the mark @i@."""
    names = draw(st.lists(st.sampled_from(list(COLUMNS)), max_size=4, unique=True))
    at, rows, count = draw(st.integers(0, len(names))), [], draw(st.integers(6, 14))
    for number in range(count):
        is_odd = number == 0 or draw(st.integers(0, 9)) == 0
        row = [draw(COLUMNS[name] | ODD_CELLS if is_odd else COLUMNS[name]) for name in names]
        row.insert(at, f"{draw(WORDS)}@{number}@ {draw(WORDS)}".strip())
        rows += [[""] * len(row)] * (draw(st.integers(0, 7)) == 0) + [row]
    names.insert(at, draw(st.sampled_from(["message", "Details", "What could be better?"])))
    return [names, *rows], count


def marks_read(name, content):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        chunks = [chunk for _, chunk in read_sources([Source(path, name)], ReadOptions())]
    rows = (" ".join(as_strings(row)) for chunk in chunks for row in zip(*chunk.columns.values(), strict=True))
    return [row.split("@")[1::2] for row in rows if "@" in row]


@settings(max_examples=400)
@given(tables(), st.sampled_from(TITLES), st.sampled_from(list(FORMS)))
def test_every_row_comes_out_once_and_in_order(table, title, form):
    rows, count = table
    try:
        marks = marks_read(form, FORMS[form](title + rows if form in SHEETS else rows))
    except TextshoalError as error:
        assert ".csv" in form
        assert "could divide the columns" in str(error)
    else:
        assert marks == [[str(number)] for number in range(count)]


def demo_rows():
    return list(csv.reader(io.StringIO((files("textshoal.study") / "synthetic_support.csv").read_text("utf-8"))))


@pytest.mark.parametrize("rows", [demo_rows(), [["id", "text"], *enumerate(TEXTS)]], ids=["demo", "ten rows"])
def test_every_form_gives_the_same_result(command, rows):
    results = []
    for form, save in FORMS.items():
        for title in TITLES[:3] if form in ("commas.csv", "book.xlsx") else [[]]:
            Path(form).write_bytes(save(title + rows))
            assert command("cluster", form, "-o", "out").status == 0
            results.append((read_csv("out/assignments.csv"), read_csv("out/clusters.csv")))
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize(
    "first", ["T-1,How do I cancel my plan?,not yet,no idea", "T-1,Why?,not closed,no score", ",Response,,"]
)
def test_an_odd_first_row_is_kept(command, first):
    others = "".join(f"T-{number},{text},2025-01-02,3\n" for number, text in enumerate(TEXTS, 2))
    Path("in.csv").write_text(f"ticket,message,closed,score\n{first}\n{others}", encoding="utf-8")
    command("cluster", "in.csv", "-o", "out")
    assert column("out/assignments.csv", "message") == [first.split(",")[1], *TEXTS]


def test_a_skipped_row_is_named(command):
    write_csv("in.csv", [("StartDate", "Q1"), ("Start Date", "Why?"), *(("2025-01-02", text) for text in TEXTS)])
    assert "row 2 is skipped as more of a survey tool's header" in command("cluster", "in.csv", "-o", "out").err
    assert column("out/assignments.csv", "Q1") == TEXTS


def cluster_workbook(command, change):
    Path("in.xlsx").write_bytes(workbook([["id", "text"], *enumerate(TEXTS)], change))
    return command("cluster", "in.xlsx", "-o", "out")


def test_a_hidden_sheet_or_a_stray_cell_on_another_is_passed_over(command):
    def change(book):
        (lookup := book.create_sheet("Lookup", 0)).sheet_state = "hidden"
        for number in range(50):
            lookup.append([f"code {number}"])
        book.create_sheet("Notes")["AY1048576"] = "x"
        book.active = 1

    assert cluster_workbook(command, change).status == 0
    assert column("out/assignments.csv", "text") == TEXTS


@pytest.mark.parametrize("address", ["AY1048576", "XFD1048576", "A1048576"])
def test_a_stray_cell_is_refused_by_its_address(command, address):
    assert cluster_workbook(command, lambda book: book.active.__setitem__(address, "x")).refuses(address)


def test_an_extent_that_is_only_declared_or_formatted_is_read(command):
    cluster_workbook(command, lambda book: setattr(book.active["XFD1048576"], "number_format", "0.0"))
    assert b'ref="A1:XFD1048576"' in zipfile.ZipFile("in.xlsx").read("xl/worksheets/sheet1.xml")
    assert column("out/assignments.csv", "text") == TEXTS


def test_a_carriage_return_in_a_cell_is_no_escape_code(command):
    with xlsxwriter.Workbook("in.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", "lost\r\ncard", *TEXTS])
    command("cluster", "in.xlsx", "-o", "out")
    assert column("out/assignments.csv", "text")[0] == "lost\r\ncard"


def test_cells_that_read_as_blank_bring_a_warning(command):
    assert "merged cells, such as A3:A5" in cluster_workbook(command, lambda book: book.active.merge_cells("A3:A5")).err
    assert "no saved value" in cluster_workbook(command, lambda book: book.active.cell(3, 1, "=1+1")).err

    def add_title(book):
        book.active.insert_rows(1)
        book.active["A1"] = "Feedback in 2025"
        book.active.merge_cells("A1:B1")

    assert "Warning" not in cluster_workbook(command, add_title).err


@pytest.mark.parametrize("output", ["in/out", "in"])
def test_a_folder_holds_more_than_its_tables(command, output):
    for region, texts in (("north%20east", TEXTS[:6]), ("south", TEXTS[6:])):
        Path(f"in/region={region}").mkdir(parents=True)
        pd.DataFrame({"text": texts}).to_parquet(f"in/region={region}/part.parquet")
    Path("in/~$a.xlsx").write_bytes(b"\x05owner")
    Path("in/_delta_log").mkdir()
    Path("in/_delta_log/0.json").write_text('{"commitInfo": {}}')
    for _ in range(2):
        assert command("cluster", "in", "--by", "region", "-o", output).status == 0
        assert column(f"{output}/assignments.csv", "region") == ["north east"] * 6 + ["south"] * 4


def test_a_guess_at_an_older_encoding_is_named(command):
    rows = [["text"], *([f"le café était déjà froid, {text}"] for text in TEXTS)]
    Path("in.csv").write_bytes(delimited(rows) + "très cher\n".encode("cp1252"))
    assert "--encoding" in command("cluster", "in.csv", "-o", "out").err
    Path("in.csv").write_bytes(delimited(rows))
    assert "--encoding" not in command("cluster", "in.csv", "-o", "out").err


def test_rows_between_two_stray_marks_bring_a_warning(command):
    Path("in.csv").write_text('id,text\n1,lost card\n2,"never again\n3,late parcel\n4,screen is 15"\n5,no refund\n')
    assert "lines 3 to 5 are one quoted text, but look like rows" in command("cluster", "in.csv", "-o", "out").err


def test_repeated_names_are_numbered_around_those_in_use():
    assert column_names(["a", "a", "a_2", "a", ""]) == ["a", "a_3", "a_2", "a_4", "column_5"]


@pytest.mark.parametrize("options", [[], ["--text", "comment", "--text", "Message"]])
def test_files_may_name_their_texts_differently(command, options):
    write_csv("a.csv", [("id", "comment"), *enumerate(TEXTS[:5])])
    write_csv("b.csv", [("message", "id"), *zip(TEXTS[5:], range(5), strict=True)])
    command("cluster", "a.csv", "b.csv", *options, "-o", "out")
    command("cluster", write_csv("all.csv", [["text"], *zip(TEXTS)]), "-o", "one")
    assert read_csv("out/clusters.csv") == read_csv("one/clusters.csv")
    assert command("cluster", "a.csv", "b.csv", "--text", "comment", "-o", "out").refuses("b.csv", "'message'")
    assert command("cluster", "a.csv", "a.csv", "--text", "comment", "--text", "typo", "-o", "out").refuses("'typo'")


def test_a_nested_field_can_be_the_text(command):
    rows = [{"id": 1, "ticket": {"notes": [{"body": text, "by": "Ann"}]}} for text in TEXTS] + [{"ticket": None}]
    Path("in.json").write_text(json.dumps(rows), encoding="utf-8")
    assert command("cluster", "in.json", "--text", "ticket.body", "-o", "out").refuses("'ticket.notes.body'")
    command("cluster", "in.json", "--text", "Ticket.notes.body", "-o", "out")
    command("assign", "out/model.shoal", "in.json", "-o", "again")
    command("cluster", write_csv("all.csv", [["text"], *zip(TEXTS)]), "-o", "one")
    assert read_csv("out/clusters.csv") == read_csv("again/clusters.csv") == read_csv("one/clusters.csv")


def changed_workbook(old, new, change=lambda book: None):
    with (
        zipfile.ZipFile(io.BytesIO(workbook([["id", "text"], *enumerate(TEXTS)], change))) as book,
        zipfile.ZipFile("in.xlsx", "w") as changed,
    ):
        for name in book.namelist():
            changed.writestr(name, book.read(name).replace(old, new))
    return "in.xlsx"


def test_formats_that_cannot_be_read_lose_no_row(command):
    run = command("cluster", changed_workbook(b"workbookViewId", b"unheardOf"), "-o", "out", "--format", "xlsx")
    assert "written plainly" in run.err
    assert openpyxl.load_workbook("out/assignments.xlsx")["assignments"].max_row == 1 + len(TEXTS)


def test_a_duration_too_long_for_python_is_refused(command):
    path = changed_workbook(
        b"<v>9</v>", b"<v>1e15</v>", lambda book: setattr(book.active["A11"], "number_format", "[h]:mm")
    )
    assert command("cluster", path, "-o", "out").refuses("not a readable workbook")
