"""What a release promised still holds, and what is public explains itself."""

import dataclasses
import doctest
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from surface import public_surface
from synthetic import planted

import textshoal
from textshoal import TextClusterer, load, metrics
from textshoal.discovery.settings import DEFAULTS

DATA = Path(__file__).parent / "data"
PUBLIC = [getattr(module, name) for module in (textshoal, metrics) for name in module.__all__ if name != "metrics"]


@pytest.mark.parametrize("release", sorted(DATA.glob("surface-*.json")), ids=lambda path: path.stem)
def test_a_release_keeps_working(command, release):
    then, now = json.loads(release.read_text(encoding="utf-8")), public_surface()
    assert {key: now["ordered"][key][: len(own)] for key, own in then["ordered"].items()} == then["ordered"]
    assert {key: own for key, own in then["names"].items() if not set(own) <= set(now["names"][key])} == {}
    added = (one for key, own in then["ordered"].items() if "/" not in key for one in now["ordered"][key][len(own) :])
    assert [one for one in added if "=" not in one] == []


@pytest.mark.parametrize("kind", ["guided", "narrow", "updated"])
def test_other_kinds_of_format_1_model_answer_as_they_did(kind):
    model, then = (
        load(DATA / f"format-1-{kind}.shoal"),
        json.loads((DATA / "format-1-kinds.json").read_text(encoding="utf-8"))[kind],
    )
    rows = model.assign(planted(6, seed=9)[0])
    assert rows.labels.tolist() == then.pop("labels")
    assert rows.confidence[rows.flags == ""] == pytest.approx(then.pop("confidence"), abs=1e-3)
    assert {name: getattr(model, name) for name in then} == then


def test_the_command_and_the_estimator_share_their_defaults():
    assert TextClusterer().get_params() == DEFAULTS


def test_the_demo_does_without_scikit_learn(tmp_path):
    script = "import sys; from textshoal.cli.app import run; print(run(['demo']), *sys.modules)"
    status, *modules = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert status == "0"
    assert "numba" in modules
    assert "sklearn" not in modules


@pytest.mark.parametrize(
    "thing", [one for one in PUBLIC if not one.__name__.startswith("Textshoal")], ids=lambda one: one.__name__
)
def test_docstrings_name_every_parameter_and_their_examples_run(command, thing, request):
    entries = re.findall(r"^(\w+(?:, \w+)*)(?: : .*)?$", inspect.getdoc(thing), re.MULTILINE)
    assert {name for name in inspect.signature(thing).parameters if name[0] != "_"} <= set(
        ", ".join(entries).split(", ")
    )
    if thing is textshoal.SentenceEncoder:
        request.getfixturevalue("encoder")
    (test, *_) = doctest.DocTestFinder(recurse=False).find(thing)
    failed, tried = doctest.DocTestRunner().run(test)
    assert not failed
    assert tried or dataclasses.is_dataclass(thing)
