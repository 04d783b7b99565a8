"""A later file in the app: its own reading, its columns matched to the project's, and rows that came before."""

import io
import json
from urllib.parse import urlencode

import openpyxl
import pytest
from doors import as_csv
from serving import sizes
from synthetic import SURVEY_COLUMNS, planted, survey_rows, write_csv

HEADER = ["comment", "day", "region", "weight"]
SETUP = {"score": None, "weight": "weight"}


def month(number):
    texts = planted(20, seed=number)[0]
    texts[5::10] = ["Nothing"] * 10
    return [[text, f"2025-0{number}-{1 + at % 28:02}", ("north", "south")[at % 2], 2] for at, text in enumerate(texts)]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


class Project:
    def __init__(self, server, path, content, **setup):
        path.write_bytes(content)
        self.server, self.path = server, server.fitted(path, **SETUP | setup)

    def query(self, name, choices):
        revision = self.server.api("GET", self.path)["revision"]
        return urlencode({"name": name, "revision": revision} | ({"choices": json.dumps(choices)} if choices else {}))

    def preview(self, content, name="later.csv", **choices):
        return self.server.api("POST", f"{self.path}/files/preview?{self.query(name, choices)}", content)

    def add(self, content, name="later.csv", **choices):
        self.server.api("POST", f"{self.path}/files?{self.query(name, choices)}", content)
        state = self.server.settled(self.path)
        return state["fit"]["n_rows"], " ".join(state["messages"])

    def count(self, **wanted):
        return self.server.api("POST", f"{self.path}/texts", wanted)["total"]


@pytest.fixture
def january(server, tmp_path):
    return Project(server, tmp_path / "january.csv", as_csv([HEADER, *month(1)]))


def test_each_file_has_its_own_sheet_and_header_row(server, tmp_path):
    book = workbook(January=[["Feedback"], ["Printed on Monday"], HEADER, *month(1)], February=[HEADER, *month(2)])
    project = Project(server, tmp_path / "year.xlsx", book, reading={"sheet": "January", "header_row": 3})
    found = project.preview(book, "year.xlsx")
    assert (found["preview"]["sheets"], "again" in found["problem"]) == (["January", "February"], True)
    assert project.preview(book, "year.xlsx", reading={"sheet": "February"})["preview"]["n_rows"] == 100
    assert project.add(book, "year.xlsx", reading={"sheet": "February"})[0] == 200
    assert project.add(workbook(March=[HEADER, *month(3)]), "march.xlsx")[0] == 300
    assert project.add(as_csv([HEADER, *month(4)]))[0] == project.count(since="2025-01-01") == 400


def test_renamed_columns_are_matched_first(january):
    content = as_csv([["Your comment", "Submitted", "Area", "wt"], *month(2)])
    columns = january.preview(content)["columns"]
    assert columns == {"comment": "Your comment", "day": "Submitted", "weight": "wt", "region": "Area"}
    assert "no column" not in january.add(content, columns=columns)[1]
    assert january.count(since="2025-02-01", column="region", segment="north") == 50
    assert sum(sizes(january.server.api("GET", january.path)).values()) >= 2 * 180


def test_a_file_that_is_added_at_once_warns_of_what_it_lacks(january):
    said = january.add(as_csv([["Your comment", "Submitted", "Area", "wt"], *month(2)]))[1]
    for words in ("'Your comment' is taken", "no column 'day'", "no column 'region'", "each of its rows counts once"):
        assert words in said


def test_a_renamed_text_is_not_taken_for_another_question(server, tmp_path):
    rows = [
        [row[0], "a much longer answer to another question " + row[0][::-1], *row[1:]] for row in month(1) + month(2)
    ]
    project = Project(server, tmp_path / "in.csv", as_csv([["comment", "other", *HEADER[1:]], *rows[:100]]))
    project.add(as_csv([["Q1", "other", *HEADER[1:]], *rows[100:]]))
    assert project.count(search="longer") == 0


@pytest.mark.parametrize("with_columns", [True, False])
@pytest.mark.parametrize(
    ("rows", "n_repeats"),
    [
        (month(1) + month(2), 100),
        (month(2) + month(1)[::-1], 100),
        (month(1)[50:] + month(2), 50),
        (month(2), 0),
        (month(2) + [[row[0], *month(2)[0][1:]] for row in month(1)[:2]], 0),
    ],
    ids=["cumulative", "newest first", "overlapping", "new", "two alike"],
)
def test_rows_that_came_before_are_skipped_and_no_others(server, tmp_path, rows, n_repeats, with_columns):
    width, setup = (4, {}) if with_columns else (1, {"date": None, "by": [], "weight": None})
    project = Project(server, tmp_path / "in.csv", as_csv(row[:width] for row in [HEADER, *month(1)]), **setup)
    n_rows, said = project.add(as_csv(row[:width] for row in [HEADER, *rows]))
    assert n_rows == 100 + len(rows) - n_repeats
    assert (f"already has {n_repeats} of the" in said) == (n_repeats > 0)


def test_the_same_rows_saved_again_are_refused_unless_the_user_says_otherwise(january):
    again = workbook(Sheet1=[HEADER, *month(1)])
    found = january.preview(again, "again.xlsx")
    assert (found["n_repeats"], found["repeats_are_sure"]) == (100, True)
    with pytest.raises(AssertionError, match="would count its texts twice"):
        january.add(again, "again.xlsx")
    assert january.add(again, "again.xlsx", repeats="keep")[0] == 200


def test_with_an_id_an_edited_row_is_known_too(server, tmp_path):
    first = [[at, *row] for at, row in enumerate(month(1) + month(2))]
    project = Project(server, tmp_path / "in.csv", as_csv([["id", *HEADER], *first[:100]]), id="id")
    first[3][1] += " (edited)"
    assert project.add(as_csv([["id", *HEADER], *first]))[0] == 200


def test_questions_that_share_their_themes_learn_from_each_other_after_a_restart_too(server, tmp_path):
    file = write_csv(tmp_path / "in.csv", [SURVEY_COLUMNS, *survey_rows(200)])
    questions = ["liked", "disliked"]
    project = server.fitted(file, text=[], questions=questions, same_themes=[questions], date=None, score=None)
    server.do(project, "describe", theme=0, name="Ours")
    rows = [one["row"] for one in server.api("POST", f"{project}/texts", {"theme": 1})["rows"][:15]]
    revision = server.do(project, "correct", rows=rows, themes=[0])["revision"]
    for step in ("undo", "redo"):
        revision = server.api("POST", f"{project}/{step}?revision={revision}")["revision"]
    before = sizes(server.api("GET", f"{project}?question=2"))
    server.api("POST", f"{project}/actions?revision={revision}&question=2", {"action": "learn"})
    assert server.settled(project)["fit"]["n_unlearnt"] == 0
    assert sizes(server.api("GET", f"{project}?question=2"))["Ours"] > before["Ours"]
