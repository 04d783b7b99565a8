"""The deck, the workbook's banner and the SPSS file, with awkward contents, and in LibreOffice."""

import io
import shutil
import subprocess
import zipfile
from itertools import combinations
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from synthetic import SUBJECTS, SURVEY_COLUMNS, about, survey_file, survey_rows, write_csv

pptx = pytest.importorskip("pptx", reason="needs the deck extra")
ASKED = ["--question", "liked", "--question", "disliked", "--id", "id", "--wave", "wave", "--by", "region"]
AWKWARD = [
    '=HYPERLINK("http://example.invalid","card")',
    "<a:t>parcel</a:t> & \x07co",
    "שירות הלקוחות איטי מאוד",
    "a very long name " * 12 + "indeed",
    "خدمة العملاء",
]


def texts_of(slide):
    return [shape.text_frame.text for shape in slide.shapes if shape.has_text_frame]


def check_layout(deck):
    """Nothing leaves its slide, and no two boxes overlap."""
    for slide in deck.slides:
        boxes = [(one.left, one.top, one.left + one.width, one.top + one.height) for one in slide.shapes if one.width]
        for left, top, right, bottom in boxes:
            assert 0 <= left < right <= deck.slide_width
            assert 0 <= top < bottom <= deck.slide_height
        for first, second in combinations(boxes, 2):
            overlap = np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])
            assert overlap.min() <= 1


def test_a_deck_has_every_part_and_opens_in_libreoffice_with_the_workbook(command, tmp_path):
    options = ["--score", "nps", "--weight", "weight", "--sentiment", "--multi", "--deck", "--format", "xlsx"]
    command("cluster", survey_file("in.csv"), *ASKED, *options, "-o", "out")
    deck = pptx.Presentation("out/deck.pptx")
    check_layout(deck)
    said = "\n".join(text for slide in deck.slides for text in texts_of(slide))
    parts = ("Findings", "Themes by net", "weighs most on", "rose to", "in “south”", "In their own words", "Method")
    assert [part for part in (*parts, "Net Promoter Score", "id r") if part not in said] == []
    assert not [shape for slide in deck.slides for shape in slide.shapes if shape.shape_type == 13]  # no pictures

    if not (shutil.which("soffice") and shutil.which("pdftotext")):
        pytest.skip("needs LibreOffice and pdftotext on the PATH")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    for name in ("deck.pptx", "assignments.xlsx"):
        subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", f"out/{name}"], check=True)
    slides, pages = (
        subprocess.check_output(["pdftotext", f"{name}.pdf", "-"], text=True).split("\f")[:-1]
        for name in ("deck", "assignments")
    )
    assert len(slides) == len(deck.slides)
    assert any("Effective base" in page and "Benjamini" in page for page in pages)
    assert not any("###" in page or "Err:" in page for page in pages)


def test_users_text_stays_text(command):
    pyreadstat = pytest.importorskip("pyreadstat", reason="needs the spss extra")
    names = dict(zip(SUBJECTS, AWKWARD, strict=True))
    frame = [["name", "keywords"], *([names[name], ", ".join(words)] for name, words in SUBJECTS.items())]
    rows = [[*row[:2], f"=1+{len(row[2])}", *row[3:6], f"=SUM(A1) {row[6]}", row[7]] for row in survey_rows(240)]
    options = [*ASKED, "--codeframe", write_csv("frame.csv", frame), "-k", 5, "--deck"]
    command("cluster", write_csv("in.csv", [SURVEY_COLUMNS, *rows]), *options, "--format", "sav", "-o", "a")
    deck = pptx.Presentation("a/deck.pptx")
    check_layout(deck)
    charts = [shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart]
    labels = {label for chart in charts for label in chart.plots[0].categories}
    assert {AWKWARD[0], "<a:t>parcel</a:t> & co", AWKWARD[2]} <= labels
    books = [openpyxl.load_workbook(io.BytesIO(one.part.chart_workbook.xlsx_part.blob)) for one in charts]
    command("assign", "a/model.shoal", "in.csv", "--format", "xlsx", "-o", "b")
    for book in [*books, openpyxl.load_workbook("b/assignments.xlsx")]:
        assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f" or cell.hyperlink]
    saved, about_it = pyreadstat.read_sav("a/respondents.sav")
    assert saved["liked"].tolist() == [row[6].rstrip() for row in rows]
    assert {f"liked: {AWKWARD[0]}", f"liked: {AWKWARD[2]}"} <= set(about_it.column_labels)


def test_sixty_themes_by_forty_segments_stay_readable(command):
    rng = np.random.default_rng(0)
    words = [["".join(rng.choice(list("bdfgklmnprt"), 4)) + "ax" for _ in range(6)] for _ in range(60)]
    rows = [[text, f"Store {rng.integers(1, 41)}"] for own in words for text in about(own, 30)]
    file = write_csv("in.csv", [["text", "store"], *rows])
    command("cluster", file, "-k", 60, "--by", "store", "--deck", "--format", "xlsx", "-o", "out")
    book = openpyxl.load_workbook("out/assignments.xlsx")
    assert book["clusters"].row_dimensions[2].height >= 5 * 15  # a line for each example
    sheet = [*book["banner"].values]
    assert next(row for row in sheet if "Total" in row)[2:] == tuple(
        f"Store {number}{'*' * (sum(row[1] == f'Store {number}' for row in rows) < 30)}" for number in range(1, 41)
    )
    assert next(row for row in sheet if "A" in row)[-1] == "AN"
    deck = pptx.Presentation("out/deck.pptx")
    check_layout(deck)
    for plot in (shape.chart.plots[0] for slide in deck.slides for shape in slide.shapes if shape.has_chart):
        assert len(plot.categories) <= 14
        assert len(plot.series) <= 5


@pytest.mark.parametrize("suffix", ["pptx", "potx"])
def test_a_template_gives_its_size_and_layouts_but_not_its_slides(command, suffix):
    template = pptx.Presentation()
    template.slides.add_slide(template.slide_layouts[0]).shapes.title.text = "Last year's secret"
    template.slide_layouts[5].name = "Our own"
    template.save("plain.pptx")
    with zipfile.ZipFile("plain.pptx") as old, zipfile.ZipFile(f"ours.{suffix}", "w") as new:
        for name in old.namelist():
            kind = b"template.main" if suffix == "potx" else b"presentation.main"
            new.writestr(name, old.read(name).replace(b"presentation.main", kind))
    command("cluster", survey_file("in.csv", n_rows=150), *ASKED, "--deck-template", f"ours.{suffix}", "-o", "out")
    deck = pptx.Presentation("out/deck.pptx")
    check_layout(deck)
    assert (deck.slide_width, deck.slides[1].slide_layout.name) == (template.slide_width, "Our own")
    with zipfile.ZipFile("out/deck.pptx") as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())


def test_a_template_that_is_no_presentation_is_refused_before_the_fit(command):
    file = survey_file("in.csv", n_rows=30)
    assert command("cluster", file, *ASKED, "--deck-template", file, "-o", "out").refuses("in.csv", "PowerPoint")
    assert not Path("out").exists()


def test_an_spss_file_keeps_its_labels_and_missing_values_through_a_run(command):
    pyreadstat = pytest.importorskip("pyreadstat", reason="needs the spss extra")
    import pandas as pd

    rows = survey_rows(200)
    frame = pd.DataFrame({"Q5": [str(row[7]) for row in rows], "age": [3, 1, 2, 9] * 50, "sat": [1, 4, 5, 99, 2] * 40})
    labels = {"age": {1: "Young", 2: "Middle", 3: "Old", 9: "Refused"}, "sat": {1: "Bad", 5: "Good", 99: "No idea"}}
    missing = {"age": [9], "sat": [99]}
    titles = {"Q5": "What went wrong?"}
    pyreadstat.write_sav(frame, "in.sav", column_labels=titles, variable_value_labels=labels, missing_ranges=missing)
    command("cluster", "in.sav", "--question", "Q5", "--by", "age", "--score", "sat", "--format", "sav", "-o", "out")
    assert [*dict.fromkeys(pd.read_csv("out/banner.csv")["segment"])] == ["Young", "Middle", "Old", "(blank)"]
    report = Path("out/report.html").read_text(encoding="utf-8")
    assert "What went wrong?" in report
    assert "is 3.00" in report
    saved, about_it = pyreadstat.read_sav("out/respondents.sav", user_missing=True)
    assert saved[["age", "sat"]].equals(frame[["age", "sat"]].astype(float))
    assert {name: about_it.variable_value_labels[name] for name in labels} == labels
    assert about_it.missing_ranges["sat"] == [{"lo": 99, "hi": 99}]
