"""Labels and codeframes in the shapes that agencies and coding tools write."""

import json
from pathlib import Path

import pandas as pd
import pytest
from synthetic import SUBJECTS, column, planted, read_csv, write_csv

from textshoal import TextClusterer, TextshoalError, load
from textshoal.themes.codeframe_reading.reading import read_codeframe

NAMES = {"card": "Lost card", "parcel": "Late parcel", "login": "Login", "invoice": "Bills, tax and fees", "app": "App"}
CODES = {name: str(101 + at) for at, name in enumerate(NAMES.values())}
ONE, TWO = planted(12), planted(12, seed=1)
TEXTS = [
    f"{first}. {second}" if at % 2 else first for at, (first, second) in enumerate(zip(ONE[0], TWO[0], strict=True))
]
LABELS = [
    sorted({NAMES[first], NAMES[second]} if at % 2 else {NAMES[first]})
    for at, (first, second) in enumerate(zip(ONE[1], TWO[1], strict=True))
]
N_CODED = 40


def given(folder="out"):
    found = [[] for _ in range(N_CODED)]
    for row in read_csv(f"{folder}/codings.csv"):
        if row["source"] == "label":
            found[int(row["row"]) - 1].append(row["cluster_name"])
    return [sorted(own) for own in found]


def numbered_frame():
    return write_csv("frame.csv", [("Code", "Label"), *((code, name) for name, code in CODES.items())])


def spread(own):
    return [*own, "", ""][:3]


SHAPES = {
    "json": (["tags"], lambda own: [json.dumps(own)]),
    "python": (["tags"], lambda own: [repr(own)]),
    "choices": (["tags"], lambda own: [json.dumps({"choices": own}) if len(own) > 1 else own[0]]),
    "commas": (["tags"], lambda own: [", ".join(own)]),
    "columns": (["Code 1", "Code 2", "Code 3"], spread),
    "ones": (list(CODES), lambda own: [int(name in own) for name in CODES]),
    "crosses": (list(CODES), lambda own: ["x" * (name in own) for name in CODES]),
}
NUMBERS = {
    "numbers": (["Code 1", "Code 2", "Code 3"], lambda own: spread([f"{CODES[name]}.0" for name in own])),
    "numbers in a cell": (["tags"], lambda own: [" ".join(CODES[name] for name in own)]),
    "numbers and commas": (["tags"], lambda own: [",".join(CODES[name] for name in own)]),
    "ones by number": (list(CODES.values()), lambda own: [int(name in own) for name in CODES]),
}


@pytest.mark.parametrize("shape", [*SHAPES, *NUMBERS])
def test_labels_in_any_shape_give_the_same_themes(command, shape):
    names, cells = (SHAPES | NUMBERS)[shape]
    rows = [[text, *(cells(LABELS[at]) if at < N_CODED else [""] * len(names))] for at, text in enumerate(TEXTS)]
    options = [part for name in names for part in ("--labels", name)]
    if shape in NUMBERS:
        options += ["--codeframe", numbered_frame()]
    assert (
        command("cluster", write_csv("in.csv", [["text", *names], *rows]), "--multi", *options, "-o", "out").status == 0
    )
    assert given() == LABELS[:N_CODED]


@pytest.mark.parametrize("names", [["label", "label2", "label 3"], ["Code 1", "Code 2", "Code 3"], list(CODES)])
def test_a_sample_may_spread_its_labels_too(command, names):
    cells = SHAPES["ones" if len(names) > 3 else "columns"][1]
    rows = [[f"{at + 1:E}", TEXTS[at], *cells(LABELS[at]), "checked by a colleague"] for at in range(N_CODED)]
    write_csv("sample.csv", [["row", "text", *names, "remark"], *rows])
    run = command(
        "cluster", write_csv("in.csv", [["text"], *zip(TEXTS)]), "--multi", "--coded", "sample.csv", "-o", "out"
    )
    assert "not read as labels: 'remark'" in run.err
    assert given() == LABELS[:N_CODED]


def test_a_second_column_of_codes_is_not_ignored_in_silence(command):
    write_csv(
        "in.csv",
        [
            ["text", "Code 1", "Code 2", "Code 3"],
            *([text, *spread(own)] for text, own in zip(TEXTS, LABELS, strict=True)),
        ],
    )
    run = command("cluster", "in.csv", "--multi", "--labels", "Code 1", "-o", "out")
    assert '--labels "Code*" reads them all' in run.err
    assert command("cluster", "in.csv", "--labels", "Code*", "-o", "out").refuses("more than once", "--multi")


def test_python_takes_a_table_of_labels():
    for names, cells in (SHAPES["columns"], SHAPES["ones"]):
        model = TextClusterer(multi=True).fit(TEXTS, pd.DataFrame(map(cells, LABELS), columns=names))
        assert [sorted(one.cluster_name for one in model.codings_ if one.row == row) for row in range(60)] == LABELS


def test_spellings_of_one_label_are_one_theme():
    spellings = ["Cost: Café", "Cost:Café", "cost : Cafe\u0301", "COST:\u00a0CAFÉ"]
    labels = [spellings[at % 4] if subject == "card" else subject for at, subject in enumerate(ONE[1])]
    assert TextClusterer().fit(ONE[0], labels).n_clusters_ == 5


QDC = """<?xml version="1.0" encoding="utf-8"?>
<CodeBook xmlns="urn:QDA-XML:codebook:1:0"><Codes>
<Code name="Price" isCodable="false"><Code name="Fees"><Description>Charges</Description></Code>
<Code name="Too dear"/></Code><Code name="Staff"><Code name="Manner"><Code name="Rude"/></Code></Code>
</Codes></CodeBook>"""
PLAIN = [("Fees", None), ("Too dear", None), ("Rude", None)]
GROUPED = [("Fees", "Price"), ("Too dear", "Price"), ("Rude", "Staff")]
FRAMES = {
    "Code,Label\n1,Fees\n2,Too dear\n3,Rude": PLAIN,
    "tag\nFees\nToo dear\nRude": PLAIN,
    "Code,Definition\nFees,Charges\nToo dear,\nRude,Manners": PLAIN,
    "Code;Description\n1;Fees\n2;Too dear\n3;Rude": PLAIN,
    "Fees\nToo dear\nRude": PLAIN,
    "1. Fees\n2. Too dear\n3. Rude": PLAIN,
    "1,Fees\n2,Too dear\n3,Rude": PLAIN,
    "Codeframe for Q5,\n,\nCode,Label\n1,Fees\n2,Too dear\n3,Rude": PLAIN,
    "group,name\nPrice,Fees\n,Too dear\nStaff,Rude": GROUPED,
    "Theme,Sub-theme\nPrice,\n,Fees\n,Too dear\nStaff,\n,Rude": GROUPED,
    "name\nPrice (NET)\nFees\nToo dear\n\nStaff (Net)\n\nRude": GROUPED,
    "Code,Label\n100,NET: Price\n101,Fees\n110,Level (Subnet)\n111,Too dear\n200,Staff NET\n201,Rude": GROUPED,
    "Code,Label\n,Price\n1,Fees\n2,Too dear\n,Staff\n3,Rude": GROUPED,
    QDC: GROUPED,
    "name\nPrice (NET)\nFees\n\nAnything else": [("Fees", "Price"), ("Anything else", None)],
    "name\nASP.NET\nNet profit\n24 hour service": [("ASP.NET", None), ("Net profit", None), ("24 hour service", None)],
    "name,group\nFees,Price\nToo dear,Price\nRude,": [("Fees", "Price"), ("Too dear", "Price"), ("Rude", None)],
    "name,group\nOther,Price\nOther,Staff": [("Price: Other", "Price"), ("Staff: Other", "Staff")],
}


@pytest.mark.parametrize("may_repeat", [False, True])
@pytest.mark.parametrize("content", FRAMES, ids=range(len(FRAMES)))
def test_codeframes_in_any_shape(tmp_path, content, may_repeat):
    (tmp_path / "frame.csv").write_text(content, encoding="utf-8")
    rows = read_codeframe(tmp_path / "frame.csv", may_repeat=may_repeat)
    assert [(row.name, row.group or None) for row in rows] == FRAMES[content]


@pytest.mark.parametrize(
    ("content", "words"),
    [("a b,c d\ne f,g h", "no column `name`"), ("code,name\n1,Fees\n01,Rude", "two themes"), (QDC[:-30], "REFI-QDA")],
    ids=["no names", "one code twice", "cut short"],
)
def test_a_codeframe_that_cannot_be_read_is_refused(tmp_path, content, words):
    (tmp_path / "frame.csv").write_text(content, encoding="utf-8")
    with pytest.raises(TextshoalError, match=words):
        read_codeframe(tmp_path / "frame.csv")


def test_a_codeframes_own_numbers_are_kept_through_edits(command):
    rows = [(CODES[name], name, ", ".join(SUBJECTS[subject])) for subject, name in NAMES.items()]
    write_csv("frame.csv", [("code", "name", "description"), *rows])
    command(
        "cluster",
        write_csv("in.csv", [["text"], *zip(TEXTS)]),
        "--multi",
        "--codeframe",
        "frame.csv",
        "-k",
        5,
        "-o",
        "out",
    )
    for table, name in (("clusters", "name"), ("codeframe", "name"), ("codings", "cluster_name")):
        assert {row[name]: row["code"] for row in read_csv(f"out/{table}.csv")} == CODES
    for row in read_csv("out/assignments.csv"):
        assert row["theme_codes"] == "|".join(CODES[name] for name in row["themes"].split("|"))

    Path("renamed.csv").write_text(
        Path(numbered_frame()).read_text(encoding="utf-8").replace("Login", "Passwords"), encoding="utf-8"
    )
    command("edit", "out/model.shoal", "--codeframe", "renamed.csv", "--merge", "App,Lost card", "-o", "edited.shoal")
    codes = {one.name: one.code for one in load("edited.shoal").clusters_}
    assert codes == {"Late parcel": "102", "Passwords": "103", "Bills, tax and fees": "104", "App": "105"}
    write_csv("more.csv", [("text", "c"), (TEXTS[0], "101"), (TEXTS[2], "103 - Passwords")])
    command("update", "edited.shoal", "more.csv", "--labels", "c", "-o", "next")
    assert column("next/assignments.csv", "themes") == ["App", "Passwords"]
