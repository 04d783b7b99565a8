"""The examples in the README and the docs run, page by page, and the references are complete."""

import inspect
import re
import shlex
from importlib.resources import files
from pathlib import Path

import pytest
from synthetic import GARDEN, about, read_csv, survey_file, write_csv

import textshoal

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.filterwarnings("ignore:One cluster holds")
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, command):
    if "--deck" in str(examples(page)):
        pytest.importorskip("pptx", reason="needs the deck extra")
    rows = read_csv(files("textshoal.study") / "synthetic_support.csv")
    labelled = [[*row.values(), row["topic"] if at % 8 == 0 else ""] for at, row in enumerate(rows)]
    write_csv("tickets.csv", [[*rows[0], "theme"], *labelled])
    write_csv(
        "week2.csv", [["message"], *([text] for text in [row["message"] for row in rows[:60]] + about(GARDEN, 20))]
    )
    survey_file("survey.csv", n_rows=150)
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        for line in code.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line, comments=True)
            assert (program, command(*arguments).status) == ("textshoal", 0), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_references_are_complete(command):
    python, commands = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("python.md", "command.md"))
    names = [*textshoal.__all__, *inspect.signature(textshoal.TextClusterer).parameters]
    assert [name for name in names if not re.search(rf"`(textshoal\.)?{name}\b", python)] == []
    helps = "".join(command(name, "--help").out for name in ("cluster", "assign", "update", "edit", "evaluate"))
    options = set(re.findall(r"--[a-z][a-z-]+[a-z]", helps))
    assert len(options) > 40
    assert sorted(option for option in options if option not in commands) == []
