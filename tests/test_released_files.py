"""Models and projects that earlier releases saved, with the answers that those releases gave."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from doors import App, names_by_row
from synthetic import GARDEN, about

from textshoal import load
from textshoal.app import actions
from textshoal.app.folder import Folder

DATA = Path(__file__).parent / "data"
THEN = json.loads((DATA / "format-2-kinds.json").read_text(encoding="utf-8"))
every_kind = pytest.mark.parametrize("kind", ["sampled", "corrected", "listed"])
pytestmark = pytest.mark.filterwarnings("ignore::textshoal.TextshoalWarning")


def ids_by_row(model, texts):
    ids = {one.name: one.cluster for one in model.clusters_}
    return [sorted(ids[name] for name in names) for names in names_by_row(model, texts)]


@every_kind
def test_a_taught_model_of_format_2_answers_as_it_did_also_once_saved_again(kind, tmp_path):
    first = load(DATA / f"format-2-{kind}.shoal")
    first.save(tmp_path / "again.shoal")
    for model in (first, load(tmp_path / "again.shoal")):
        fields = (
            "cluster",
            "name",
            "size",
            "group_name",
            "suggested",
            "description",
            "size_low",
            "size_high",
            "precision",
        )
        assert [[getattr(one, name) for name in fields] for one in model.clusters_] == THEN[kind]["clusters"]
        assert ids_by_row(model, THEN["texts"]) == THEN[kind]["themes"]
    merged = [sorted({theme if theme != 1 else 0 for theme in own}) for own in THEN[kind]["themes"]]
    assert ids_by_row(first.merge([0, 1]), THEN["texts"]) == merged


@every_kind
@pytest.mark.parametrize("with_its_rows", [False, True])
def test_its_names_and_corrections_survive_the_next_teaching(kind, with_its_rows):
    model = load(DATA / f"format-2-{kind}.shoal")
    n_garden = sum("garden" in " ".join(row).lower() for row in names_by_row(model, THEN["rows"]))
    corrected = [THEN["rows"][row] for row in THEN[kind]["corrected"]]
    names, before, n_rows = (
        [one.name for one in model.clusters_],
        names_by_row(model, corrected),
        model._study.counts.n_rows,
    )
    texts = THEN["rows"] if with_its_rows else ["my parcel and my card"]
    model.partial_fit(texts, {len(texts) - 1: names[0]})
    assert [one.name for one in model.clusters_] == names
    assert names_by_row(model, corrected) == before
    assert model._study.counts.n_rows == n_rows + (not with_its_rows)
    assert sum("garden" in " ".join(row).lower() for row in names_by_row(model, THEN["rows"])) < 2 * n_garden
    garden = [{name.lower() for name in row} for row in names_by_row(model, about(GARDEN, 20, seed=4))]
    assert np.mean(["garden" in row for row in garden]) > 0.7


@pytest.mark.parametrize("version", [1, 2])
def test_a_project_of_each_format_can_be_worked_on_and_undone_into_its_old_steps(tmp_path, version):
    shutil.copy(DATA / f"project-{version}.textshoal", tmp_path / "old.textshoal")
    app = App.__new__(App)
    vars(app).update(path=tmp_path, name="old", marks=[0], n_steps=0, project=Folder(tmp_path).get("old"))
    before, coded = app.view(), app.rows(show="coded")
    assert before.sizes == json.loads((DATA / f"project-{version}.json").read_text(encoding="utf-8"))[-1]
    app.rename(0, "Renamed")
    app.reopen()
    assert sorted(app.view().sizes.values()) == sorted(before.sizes.values())
    app.do(actions.Learn())
    app.reopen()
    assert [(one["row"], sorted(one["themes"])) for one in app.rows(show="coded")] == [
        (one["row"], sorted(one["themes"])) for one in coded
    ]
    app.undo()
    assert app.view() == before
    with closing(sqlite3.connect(tmp_path / "old.textshoal")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_surveys_model_of_format_3_answers_as_it_did():
    then = json.loads((DATA / "format-3-survey.json").read_text(encoding="utf-8"))
    survey = load(DATA / "format-3-survey.shoal").assign(then["table"])
    for name in ("respondents", "banner"):
        assert survey.to_frame(name).to_dict("list") == then[name]
