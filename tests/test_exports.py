"""What survey tools, help desks and shops export. Each gives a clean file's result, or a message with the cause."""

import datetime
import io
import json
import zipfile
import zlib
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from synthetic import column, planted, read_csv, write_csv
from test_reading import as_csv, read

from textshoal import TextClusterer, TextshoalError, TextshoalWarning, analyse, load
from textshoal.findings.segmentation import Segmentation
from textshoal.tables import dates, ratings

TEXTS, SUBJECTS = planted(12)


def themes(folder="out"):
    return [(row["name"], row["size"], row["keywords"]) for row in read_csv(f"{folder}/clusters.csv")]


@pytest.fixture
def clean(command):
    command("cluster", write_csv("clean.csv", [["text"], *zip(TEXTS)]), "-o", "clean")
    return themes("clean")


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, own in files.items():
            archive.writestr(name, own)
    return content.getvalue()


# Codes for no answer


@pytest.mark.parametrize("code", ["-99", "-66", "-9", "999", "-77.0", "−98", "-99 | -66"])
def test_a_code_for_no_answer_is_no_theme(command, clean, code):
    command("cluster", write_csv("in.csv", [["text"], *zip(TEXTS + [code] * 40)]), "-o", "out")
    assert themes() == clean
    assert set(column("out/assignments.csv", "flag")[60:]) == {"non_answer"}


def test_such_a_code_beside_an_answer_is_not_read(command, clean):
    write_csv("in.csv", [("a", "b"), *((text, "-99") if at % 2 else ("-66", text) for at, text in enumerate(TEXTS))])
    command("cluster", "in.csv", "--text", "a", "--text", "b", "-o", "out")
    assert themes() == clean


def test_other_codes_can_be_named_and_are_remembered(command, clean):
    texts = TEXTS + ["SKIPPED BY LOGIC", "0"] * 20
    rows = [("text", "rating", "team"), *((text, at % 6, "abc0"[at % 4]) for at, text in enumerate(texts))]
    options = "--missing", "-1,skipped by logic,0", "--score", "rating", "--by", "team"
    command("cluster", write_csv("in.csv", rows), *options, "-o", "out")
    run = command("assign", "out/model.shoal", "in.csv", "-o", "again")
    assert themes() == themes("again") == clean
    assert "from 83 rows" in run.err
    assert set(column("again/segments.csv", "segment")) == {"a", "b", "c", "(blank)"}
    assert set(load("out/model.shoal").assign(texts).flags[60:]) == {"non_answer"}
    assert set(TextClusterer(missing=["Skipped by logic", 0]).fit(texts).flags_[60:]) == {"non_answer"}


# Scores


def scores(cells, missing=(), usual=()):
    return ratings.settle_scale(ratings.count_scores(cells), "score", missing, usual).scores(cells)


@pytest.mark.filterwarnings("ignore::textshoal.TextshoalWarning")
@pytest.mark.parametrize("code", ["99", "-99", "9", "99 - Don't know", "6 = Not applicable", "-1", "98", "999.0"])
def test_a_code_among_scores_is_left_out(command, code):
    cells = [code if at % 6 == 0 else 1 + at % 5 for at in range(60)]
    run = command(
        "cluster",
        write_csv("in.csv", [("text", "stars"), *zip(TEXTS, cells, strict=True)]),
        "--score",
        "stars",
        "-o",
        "out",
    )
    assert "10 cells of 'stars' are taken for no answer" in run.err
    assert "is 3.00" in run.err
    assert "Promoter" not in run.err


@pytest.mark.parametrize(
    "values",
    [
        [0, 3, 5, 9],
        [2, 7, 9],
        [1, 2, 3, 4, 5, 9, 10],
        [-2, -1, 0, 1, 2],
        [-1, 0, 1],
        [45, 88, 99, 100],
        [-40, -12, 5, -3, -7],
    ],
)
def test_real_scores_are_not_taken_for_codes(values):
    assert scores(values).tolist() == values


def test_naming_the_codes_ends_the_guessing():
    assert scores([1, 3, 4, 5, 9, 0], missing=["0"]) == pytest.approx([1, 3, 4, 5, 9, np.nan], nan_ok=True)


@pytest.mark.parametrize("cell", ["5-Apr", "Apr-05", "04. Mai", "4/5/2025", datetime.datetime(2025, 4, 5), "4月5日"])
def test_scores_that_excel_made_dates_of_are_refused(cell):
    with pytest.raises(TextshoalError, match="Excel"):
        scores(["0/5", cell])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,200", "950"], [1200, 950]),
        (["$1,200.50", "80"], [1200.5, 80]),
        (["1.200", "950"], [1200, 950]),
        (["1,200,000", "3"], [1200000, 3]),
        (["1,200", "4,5"], [1.2, 4.5]),
        (["1.200", "3"], [1.2, 3]),
    ],
)
def test_the_column_says_what_a_comma_means(cells, expected):
    assert scores(cells).tolist() == expected


def test_a_comma_that_could_mean_either_is_refused():
    with pytest.raises(TextshoalError, match="thousands or decimals"):
        scores(["1,200", "3"])


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree, Disagree, Neither agree nor disagree, Agree, Strongly agree",
        "bad, good",
        "Very poor, Poor, Fair, Good, Very good, Excellent",
        "Extremely dissatisfied, Somewhat dissatisfied, Neutral, Somewhat satisfied, Extremely satisfied",
        "Not at all likely, Not very likely, Somewhat likely, Very likely",
        "Never, Rarely, Sometimes, Often, Always",
        "sehr unzufrieden, eher unzufrieden, teils-teils, zufrieden, sehr zufrieden",
        "Pas du tout d’accord, Pas d'accord, D'accord, Tout à fait d'accord",
    ],
)
def test_scores_in_words_are_read_in_order(scale):
    words = scale.split(", ")
    assert scores([*reversed(words), "Don't know"])[-2::-1].tolist() == [*range(1, len(words) + 1)]


def test_the_order_of_words_is_shown_and_holds_for_a_later_file(command):
    cells = ["Poor", "Fair", "Good"] * 20
    run = command(
        "cluster", write_csv("a.csv", [("text", "s"), *zip(TEXTS, cells, strict=True)]), "--score", "s", "-o", "out"
    )
    assert "1 Poor, 2 Fair, 3 Good" in run.err
    write_csv("b.csv", [("text", "s"), *((text, "good") for text in TEXTS)])
    assert "is 3.00" in command("assign", "out/model.shoal", "b.csv", "-o", "again").err


# Dates


def days(cells, order=None):
    reading = dates.settle_dates(dates.count_dates(cells), "day", order)
    return [datetime.date.fromordinal(day) if day else None for day in reading.days(cells).tolist()]


@pytest.mark.parametrize(
    "written",
    [
        "17/mar/25",
        "17/Mär/25 1:39 PM",
        "Montag, 17. März 2025 um 13:39",
        "17 de marzo de 2025",
        "lundi 17 mars 2025 à 13h39",
        "17 марта 2025 г.",
        "17. maaliskuuta 2025",
        "Mon, 17 Mar 2025 23:39:00 -0800",
        "Mon Mar 17 13:39:00 +0000 2025",
        "March 17th, 2025 at 1:39 PM",
        "17-Mar-25",
        "Mar 17, 25",
    ],
)
def test_dates_in_words(written):
    assert days([written, "15/abr/25"]) == [datetime.date(2025, 3, 17), datetime.date(2025, 4, 15)]


SPRING = [datetime.date(2025, 3, 1) + datetime.timedelta(day) for day in range(70)]


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y/%m/%d %H:%M", "%y.%m.%d", "%d-%m-%y", "%m/%d/%y"])
def test_a_short_year_is_found_at_either_end(form):
    assert days([day.strftime(form) for day in SPRING]) == SPRING


def test_a_few_dates_that_could_start_with_the_year_bring_a_warning():
    with pytest.warns(TextshoalWarning, match="ymd"):
        days(["25-03-17", "25-03-18"])
    assert days(["25-03-17"], "ymd") == [datetime.date(2025, 3, 17)]


@pytest.mark.parametrize("rest", ["%d/%m/%Y", "%m/%d/%Y %H:%M", "%Y-%m-%d"])
@pytest.mark.parametrize("made", [lambda day: day, str, lambda day: (day - datetime.date(1899, 12, 30)).days])
def test_days_that_excel_swapped_with_their_months_are_swapped_back(rest, made):
    cells = [made(datetime.date(2025, day.day, day.month)) if day.day <= 12 else day.strftime(rest) for day in SPRING]
    with pytest.warns(TextshoalWarning, match="swapped"):
        assert days(cells) == SPRING
    assert days([made(day) for day in SPRING]) == SPRING


def test_cells_that_are_no_date_are_counted():
    with pytest.warns(TextshoalWarning, match="2 cells of 'day' hold no date.*'last week'"):
        assert days(["2025-03-01", "last week", "last week", ""])[1:] == [None] * 3


# Headers

ANSWERS = [[text, str(at % 11), "Yes" if at % 2 else "No"] for at, text in enumerate(TEXTS)]
TICKS = [[str(900 + at), "Web" * (at % 2), "Shop" * (at % 3 > 0), "", text] for at, text in enumerate(TEXTS)]
TWO_ROWS = {
    "qualtrics": (["Q1", "Q2", "Q3"], ["Why?", "How likely are you to recommend us?", "Again?"], ANSWERS),
    "open questions": (
        ["Q1", "Q2"],
        ["What went well?", "Please say what did not"],
        [*zip(TEXTS, TEXTS[::-1], strict=True)],
    ),
    "an id": (
        ["Q4", "ResponseId"],
        ["Anything else", "Response ID"],
        [(text, f"R_{at}") for at, text in enumerate(TEXTS)],
    ),
    "tick list": (
        ["Respondent ID", "Where?", "", "", "Why?"],
        ["", "Web", "Shop", "Other (please specify)", "Open-Ended Response"],
        TICKS,
    ),
    "tick list alone": (["id", "Where?", "", "", "Why?"], ["", "Web", "Shop", "Phone", ""], TICKS),
    "long tick list": (
        ["id", "Where?", *[""] * 8, "Why?"],
        ["", *"ABCDEFGHI", ""],
        [[row[0], *"ABCDEFGHI", row[-1]] for row in TICKS],
    ),
    "tags": (["why", "score", "again"], ["#description +feedback", "#indicator+num", ""], ANSWERS),
    "one tag": (["why", "score", "again"], ["#description", "", ""], ANSWERS),
}


@pytest.mark.parametrize("kind", TWO_ROWS)
def test_a_survey_tools_second_row_is_a_header(tmp_path, kind):
    names, second, rows = TWO_ROWS[kind]
    header, *found = read(tmp_path, as_csv([names, second, *rows]))
    assert (header[0], found) == (names[0], [list(row) for row in rows])


@pytest.mark.parametrize(
    ("names", "first"),
    [
        (["Q1", "Q2", "Q3"], ["Why is it so slow?", "3", "No"]),
        (["Q1", "Q2", "Q3"], ["Why is it so slow?", "I would rather not say", "Maybe"]),
        (["Q1", "Q2", "Q3"], ["Why?", "", ""]),
        (["why", "score", "again"], ["#fail", "0", "No"]),
        (["why", "score", "again"], ["#fail #never", "", ""]),
        (["why", "score", ""], ["", "5", "Maybe"]),
    ],
)
def test_a_real_first_row_is_never_a_header(tmp_path, names, first):
    assert read(tmp_path, as_csv([names, first, *ANSWERS]))[1] == first


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "text", "score"], [1, "Late, again\nand cold, too", 5]],
        [["id", "text"], [1, "Late\nand cold, too"]],
        [["text", "score"], ["Late,cold\nand dear", 5]],
        [["text"], ["Late\nand cold"]],
    ],
)
def test_a_comment_of_two_lines_brings_no_warning(command, rows):
    others = [[{"id": at, "text": text, "score": 3}[name] for name in rows[0]] for at, text in enumerate(TEXTS)]
    assert "quoted" not in command("cluster", write_csv("in.csv", rows + others), "-o", "out").err


# Which column holds the texts


@pytest.mark.parametrize(
    "wrapped",
    [
        "{color:#ff0000}%s{color}",
        "{panel:title=Steps|borderStyle=dashed}%s{panel} !screen shot-2.png|width=300,height=20!",
        "15/Mar/25 10:12 AM;5b10a2844c20165700ede21g;[~accountid:557058:f58131cb-b67d] %s",
        "2025-03-15 10:12;557058:f58131cb;h2. %s [^trace.log]",
        "{quote}%s{quote} !image.jpg!",
    ],
)
def test_a_help_desks_markup_is_neither_read_nor_quoted(command, clean, wrapped):
    texts = [wrapped % text if at % 2 else text for at, text in enumerate(TEXTS)]
    command("cluster", write_csv("in.csv", [["text"], *zip(texts)]), "-o", "out")
    assert themes() == clean
    assert set("\n".join(column("out/clusters.csv", "examples")).split("\n")) <= set(TEXTS)
    assert column("out/assignments.csv", "text") == texts


def test_many_columns_of_one_name_are_pointed_out(command, clean):
    rows = [[at, *(text if place == at % 2 else "" for place in range(80))] for at, text in enumerate(TEXTS)]
    write_csv("in.csv", [["Issue id", *["Comment"] * 80], *rows])
    for options in ([], ["--text", "Comment"]):
        assert '--text "Comment*" reads them all' in command("cluster", "in.csv", *options, "-o", "out").err
    assert "Warning" not in command("cluster", "in.csv", "--text", "Comment*", "-o", "out").err
    assert themes() == clean


@pytest.mark.parametrize("reply", ["Developer Reply Text", "replyContent", "owner_answer", "Response from the owner"])
def test_a_companys_replies_are_not_taken_for_the_reviews(command, reply):
    rows = [(text, f"Dear customer {at}, " + " ".join(TEXTS[:at])) for at, text in enumerate(TEXTS)]
    assert (
        "column 'Review Text'"
        in command("cluster", write_csv("in.csv", [("Review Text", reply), *rows]), "-o", "out").err
    )


def test_the_wordy_columns_are_offered(command):
    rows = [[*["Agree", "Disagree"] * 20, text, other] for text, other in zip(TEXTS, TEXTS[::-1], strict=True)]
    write_csv("in.csv", [[*(f"Q{at}" for at in range(40)), "liked", "disliked"], *rows])
    assert command("cluster", "in.csv", "-o", "out").refuses("words: 'liked', 'disliked'")


@pytest.mark.parametrize(
    "rows",
    [
        [("id", "score"), *((at, at % 5) for at in range(30))],
        [("id",), *((f"R_{at}x",) for at in range(30))],
        [("id", "comment"), *((f"T-{at}", "") for at in range(30))],
        [("region", "Any comments"), *(("North East" if at % 2 else "South", "") for at in range(30))],
        [("when", "text"), *((f"2025-03-{at + 1:02} 10:00", "-99") for at in range(30))],
    ],
)
def test_a_table_without_text_is_refused(command, rows):
    assert command("cluster", write_csv("in.csv", rows), "-o", "out").refuses("No column holds text")


# Segments


def test_a_nested_field_can_be_any_column(command):
    records = [
        {"text": text, "via": {"channel": "web" if at % 2 else "mail"}, "csat": {"score": at % 5, "w": 2}}
        for at, text in enumerate(TEXTS)
    ]
    Path("in.json").write_text(json.dumps(records), encoding="utf-8")
    run = command(
        "cluster", "in.json", "--by", "via.channel", "--score", "csat.score", "--weight", "csat.w", "-o", "out"
    )
    assert "is 2.00" in run.err
    assert {(row["segment"], row["base"]) for row in read_csv("out/segments.csv")} == {("web", "60"), ("mail", "60")}


@pytest.mark.parametrize("joined", [json.dumps, repr, ", ".join, ";".join, "|".join, ",".join])
def test_each_item_of_a_list_is_a_segment(joined):
    tags = [["Web"], ["Web", "Shop"], ["Shop", "Phone"], ["Phone"], []] * 12
    model = TextClusterer(5).fit(TEXTS)
    for by in (tags, [joined(own) for own in tags]):
        found = analyse(model, TEXTS, by={"tags": by}).segments
        assert {one.segment: one.base for one in found} == {"Web": 24, "Shop": 24, "Phone": 24, "(blank)": 12}
    one = next(one for one in found if one.segment == "Web")
    others = model.labels_[["Web" not in own for own in tags]]
    assert one.share_elsewhere == pytest.approx(np.mean(others == one.cluster), abs=1e-6)


@pytest.mark.parametrize(
    ("cells", "n_segments"),
    [
        (["Paris, France", "Lyon, France", "Rome, Italy", "France"], 4),
        (["Yes, always", "Yes, sometimes", "Yes", "No"], 4),
        (["Zürich", "Zu\u0308rich", "ZÜRICH\u00a0", "\u200eZürich"], 1),
        (["Ａ１", "A1"], 1),
    ],
)
def test_values_are_neither_cut_up_nor_told_apart_by_their_form(cells, n_segments):
    segments = Segmentation.of(np.array(cells, object), np.ones(len(cells)))
    assert (len(segments.names), segments.overlaps) == (n_segments, False)


# Kinds of file

RECORDS = [{"id": str(at), "text": text} for at, text in enumerate(TEXTS)]
PAGES = [RECORDS[:25], RECORDS[25:], []]
TABLE = as_csv([("id", "text"), *enumerate(TEXTS)])
PACKED = {
    "one.zip": zipped(**{"export/Survey.CSV": TABLE, "__MACOSX/._Survey.CSV": "x", "README.txt": "About"}),
    "unnamed": zipped(**{"a.json": json.dumps(RECORDS)}),
    "pages.json": "".join(json.dumps({"tickets": page, "next_page": None, "count": 60}, indent=1) for page in PAGES),
    "lines.json": "\n".join(json.dumps({"data": page, "meta": {"has_more": True}}) for page in PAGES),
    "lines.jsonl": "\n".join(json.dumps(page) for page in PAGES),
    "lists.json": "".join(json.dumps(page) for page in PAGES),
    "records.json": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
}


@pytest.mark.parametrize("name", PACKED)
def test_zips_and_pages_are_read(tmp_path, name):
    assert read(tmp_path, PACKED[name], name) == read(tmp_path, TABLE)


def test_an_opendocument_sheet_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(one)}</table:table-row>" for one in ("text", "lost card"))
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f'<content><table:table table:name="One">{rows}</table:table></content>',
    }
    assert read(tmp_path, zipped(**parts), "in.ods") == [["text"], ["lost card"]]


def test_a_workbook_in_a_zip_is_read_and_a_record_with_a_list_is_no_page(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "text"], ["a1", "lost card"]):
        book.active.append(row)
    book.save(content := io.BytesIO())
    assert read(tmp_path, zipped(**{"a.xlsx": content.getvalue()}), "in.zip")[1] == ["a1", "lost card"]
    tickets = "\n".join(json.dumps({"id": at, "comments": RECORDS[:2]}) for at in range(3))
    assert len(read(tmp_path, tickets, "in.jsonl")) == 4


OTHER_KINDS = {
    "is a PDF": b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n",
    "is a picture": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40),
    "a picture, not": b"\xff\xd8\xff\xe0\0\x10JFIF\0" + bytes(40),
    "is a Word document": zipped(**{"[Content_Types].xml": "<a/>", "_rels/.rels": "<a/>", "word/document.xml": "<a/>"}),
    "rich-text": rb"{\rtf1\ansi lost card}",
    r"is a \.sqlite file": b"SQLite format 3\0" + bytes(40),
    "a zip of 2 files, such as 'a.csv'": zipped(**{"a.csv": TABLE, "b.csv": TABLE}),
    "holds no table": zipped(**{"a.png": "x"}),
    "another packed file": zipped(**{"a.csv": zipped(**{"b.csv": TABLE})}),
    "damaged": zipped(**{"a.csv": TABLE}).replace(zlib.crc32(TABLE.encode()).to_bytes(4, "little"), b"none"),
}


@pytest.mark.parametrize("words", OTHER_KINDS)
def test_another_kind_of_file_is_named(tmp_path, words):
    with pytest.raises(TextshoalError, match=words):
        read(tmp_path, OTHER_KINDS[words], "in.csv")


@pytest.mark.parametrize("start", ["BMW model", "MZ code", "ID3", "GIF name"])
def test_a_table_that_starts_as_such_a_file_does_is_read(tmp_path, start):
    assert read(tmp_path, f"{start},text\na,lost card\n")[0] == [start, "text"]


def test_a_zip_past_the_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr("textshoal.tables.streams.FREE_UNPACKED_BYTES", 1 << 20)
    monkeypatch.setattr("shutil.copyfileobj", None)
    with pytest.raises(TextshoalError, match="times its size"):
        read(tmp_path, zipped(**{"a.csv": "\n" * (1 << 21)}), "in.zip")


def test_the_codings_of_very_long_texts_stay_in_proportion(command):
    texts = [". ".join(planted(100, seed)[0]) + ". " + " ".join(planted(200, seed)[0]) for seed in range(6)]
    command("cluster", write_csv("in.csv", [["text"], *zip(texts)]), "--multi", "-o", "out")
    assert Path("out/codings.csv").stat().st_size < Path("in.csv").stat().st_size / 2


# Ids


def with_ids(path, rows, texts=TEXTS):
    return write_csv(path, [("ticket", "text"), *((f"{row:04}" if row % 2 else row, texts[row]) for row in rows)])


def total(folder):
    return sum(map(int, column(f"{folder}/clusters.csv", "size")))


@pytest.mark.parametrize(("rows", "n_seen"), [(range(60), 40), (range(59, 29, -1), 10), (range(40, 60), 0)])
def test_a_row_that_comes_again_is_counted_once(command, rows, n_seen):
    command("cluster", with_ids("a.csv", range(40)), "--id", "ticket", "-o", "out")
    write_csv("b.csv", [("Ticket", "text"), *((f"{row}.0", TEXTS[row] + " (edited)" * (row == 35)) for row in rows)])
    run = command("update", "out/model.shoal", "b.csv", "-o", "next")
    assert f"does not count again: {n_seen} of {len(rows)}" in run.err
    assert total("next") == 60
    assert sum(map(int, column("next/clusters.csv", "added"))) == 20
    command("update", "next/model.shoal", "b.csv", "-o", "last")
    assert total("last") == 60
    command("cluster", "a.csv", "b.csv", "--id", "ticket", "-o", "both")
    assert total("both") == 60
    model = TextClusterer().fit(TEXTS[:40], id=range(40)).partial_fit([TEXTS[row] for row in rows], id=rows)
    assert sum(one.size for one in model.clusters_) == 60


def test_the_same_text_under_a_new_id_is_a_new_row_and_ids_that_start_again_are_refused(command):
    command("cluster", with_ids("a.csv", range(30)), "--id", "ticket", "-o", "out")
    command("update", "out/model.shoal", with_ids("b.csv", range(30, 60), TEXTS[:30] * 2), "-o", "next")
    assert total("next") == 60
    assert command("update", "out/model.shoal", with_ids("c.csv", range(30), TEXTS[30:]), "-o", "x").refuses(
        "another text"
    )


def test_a_cumulative_file_without_ids_brings_a_warning(command):
    command("cluster", with_ids("a.csv", range(40)), "-o", "out")
    run = command("update", "out/model.shoal", with_ids("b.csv", range(60)), "-o", "next")
    assert "40 of these texts came before, and are counted again" in run.err
