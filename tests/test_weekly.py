"""Next week's texts: predicting, updating, editing and the model file."""

import copy
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from synthetic import GARDEN, SUBJECTS, about, column, planted, planted_file, read_csv, write_csv

from textshoal import TextClusterer, TextshoalError, load
from textshoal.metrics import accuracy
from textshoal.study.model_file import headers

TEXTS, TRUTH = planted()
LATER = planted(seed=1)[0]
DATA = Path(__file__).parent / "data"
pytestmark = pytest.mark.filterwarnings("ignore:One cluster holds")


@pytest.fixture(params=["consensus", "gsdmm", "gsdmm+", "narrow", "guided"])
def model(request):
    return TextClusterer(5, request.param).fit(TEXTS, TRUTH[:25] + [None] * 175 if request.param == "guided" else None)


def saved(model, folder):
    model.save(folder / "m.shoal")
    return load(folder / "m.shoal")


def test_a_text_does_not_depend_on_its_batch(model):
    texts = [f"{first} {second.split()[-1]}" for first, second in zip(LATER, TEXTS, strict=True)]
    batch, singly = model.assign(texts), [model.assign([text]) for text in texts]
    assert batch.labels.tolist() == [one.labels[0] for one in singly] == model.predict(texts[::-1])[::-1].tolist()
    assert batch.confidence.tolist() == [one.confidence[0] for one in singly]
    assert len(model.predict([])) == len(model.assign([])) == 0


def test_a_saved_model_is_the_same_model(model, tmp_path):
    loaded = saved(model, tmp_path)
    assert (loaded.predict(TEXTS) == model.labels_).all()
    assert (loaded.clusters_, loaded.get_params(), loaded.history_) == (
        model.clusters_,
        model.get_params(),
        model.history_,
    )


def test_probabilities_and_flags(model):
    texts = ["lost card", "zzz qqq", "the tulip and the compost in my greenhouse need a lawn update"]
    probabilities, rows = model.predict_proba(texts), model.assign(texts)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[0, rows.labels[0]] == pytest.approx(rows.confidence[0], abs=1e-5)
    assert rows.flags[1:].tolist() == ["no_known_words", "weak"]


def test_an_update_keeps_the_old_and_adds_one_cluster(model, tmp_path):
    model = saved(model.rename({1: "Mine"}), tmp_path)
    names, before = [one.name for one in model.clusters_], model.predict(LATER)
    model = saved(model.partial_fit(LATER + about(GARDEN, 30)), tmp_path)
    assert [one.name for one in model.clusters_[:-1]] == names
    assert model.new_clusters_ == [5]
    assert model.predict(about(GARDEN, 5, seed=9)).tolist() == [5] * 5
    assert np.mean(model.predict(LATER) == before) > 0.9
    assert sum(one.size for one in model.clusters_) == 430
    assert model.partial_fit(LATER + about(GARDEN, 2)).new_clusters_ == []


def test_edits_survive_saving_and_ids_are_never_reused(model, tmp_path):
    before = model.labels_.copy()
    model.rename({3: "Both"}).merge(["Both", 4])
    assert (model.labels_ == np.where(before == 4, 3, before)).all()
    model.split(0)
    assert [one.cluster for one in model.clusters_] == [0, 1, 2, 3, 5]
    assert set(model.labels_[before == 0]) == {0, 5}
    loaded = saved(model, tmp_path)
    assert loaded.clusters_ == model.clusters_
    assert (loaded.predict(TEXTS) == model.labels_).all()
    assert (np.array([0, 1, 2, 3, 5])[loaded.predict_proba(TEXTS).argmax(axis=1)] == model.labels_).all()


def test_cutting_and_splitting_find_the_subjects_inside():
    model = TextClusterer(3).fit(TEXTS)
    assert accuracy(TRUTH, copy.deepcopy(model).cut(5).labels_) > 0.95
    assert [len(set(copy.deepcopy(model).cut(k).predict(TEXTS))) for k in (1, 2, 20)] == [1, 2, 20]
    for edit, words in (
        (lambda: model.cut(999), "at most"),
        (lambda: model.merge([0, 9]), "no single cluster"),
        (lambda: model.rename({0: " "}), "blank"),
    ):
        with pytest.raises(TextshoalError, match=words):
            edit()


def test_the_commands_from_week_to_week(command):
    command("cluster", planted_file("one.csv", 40), "-o", "one")
    table = read_csv("one/clusters.csv")
    write_csv("named.csv", [("cluster", "name"), *((row["cluster"], f"=Theme {row['cluster']}") for row in table)])
    assert (
        command(
            "edit", "one/model.shoal", "-o", "m.shoal", "--names", "named.csv", "--rename", "2=Two", "--merge", "2,4"
        ).status
        == 0
    )
    write_csv("two.csv", [["text"], *([text] for text in LATER + about(GARDEN, 30))])
    before = Path("m.shoal").read_bytes()
    command("assign", "m.shoal", "two.csv", "-o", "assigned")
    assert set(column("assigned/assignments.csv", "cluster_name")) == {"'=Theme 0", "'=Theme 1", "Two", "'=Theme 3", ""}
    assert "New clusters: 1" in command("update", "m.shoal", "two.csv", "-o", "two").err
    assert column("two/clusters.csv", "status") == ["grew"] * 4 + ["new"]
    assert column("two/assignments.csv", "cluster")[-30:] == ["5"] * 30
    assert Path("m.shoal").read_bytes() == before
    assert command("update", "two/model.shoal", "two.csv", "-o", "two").refuses("overwritten")
    assert command("edit", "m.shoal", "-o", "m.shoal", "-k", 2).refuses("overwritten")


@pytest.mark.parametrize("version", range(1, headers.FORMAT_VERSION + 1))
def test_a_file_of_each_format_version_opens_whole(version):
    model, expected = (
        load(DATA / f"format-{version}.shoal"),
        json.loads((DATA / f"format-{version}.json").read_text(encoding="utf-8")),
    )
    assert [[one.cluster, one.name, one.size, one.examples] for one in model.clusters_] == expected["clusters"]
    assert model.predict(expected["texts"]).tolist() == expected["labels"]
    assert model.partial_fit(about(GARDEN, 30)).new_clusters_ == [expected["next_id"]]


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("member", "change", "words"),
    [
        ("model.json", lambda old: old.replace(b'"format_version": 1', b'"format_version": 99'), "upgrade"),
        ("model.json", lambda old: b"[]", "damaged"),
        ("weights.npy", lambda old: npy(np.ones(3, np.float32)), "damaged"),
        ("mass_indices.npy", lambda old: npy(np.load(io.BytesIO(old)) + 10**6), "damaged"),
        ("gains.npy", lambda old: npy(np.array([{}], object)), "damaged"),
    ],
)
def test_a_tampered_file_is_refused(tmp_path, member, change, words):
    with zipfile.ZipFile(DATA / "format-1.shoal") as source, zipfile.ZipFile(tmp_path / "m.shoal", "w") as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)) if name == member else source.read(name))
    with pytest.raises(TextshoalError, match=words):
        load(tmp_path / "m.shoal")


def test_cut_short_foreign_missing_and_oversized_files(tmp_path, monkeypatch):
    for content in ((DATA / "format-1.shoal").read_bytes()[:-200], b"text\nhello\n"):
        (tmp_path / "m.shoal").write_bytes(content)
        with pytest.raises(TextshoalError, match="damaged or is not"):
            load(tmp_path / "m.shoal")
    with pytest.raises(TextshoalError, match="cannot be read"):
        load(tmp_path / "nothing")
    monkeypatch.setattr("textshoal.study.model_file.entries.MOST_BYTES", 1000)
    with pytest.raises(TextshoalError, match="too large"):
        load(DATA / "format-1.shoal")


def test_new_files_are_read_by_the_columns_of_the_fit(command):
    write_csv("one.csv", [("subject", "body"), *(text.split(" and ") for text in TEXTS)])
    write_csv("two.csv", [("Subject", "Body"), ("courier", "zzz yyy xxx"), ("zzz", "password")])
    command("cluster", "one.csv", "--text", "subject", "--text", "body", "-o", "one")
    command("assign", "one/model.shoal", "two.csv", "-o", "two")
    assert len(set(column("two/assignments.csv", "cluster")) - {"-1"}) == 2


def test_one_text_that_comes_many_times_founds_a_cluster(model):
    model.partial_fit([*LATER, *["The website is unreachable"] * 10])
    assert model.new_clusters_ == [5]
    assert np.flatnonzero(model.labels_ == 5).tolist() == list(range(200, 210))


def test_more_of_the_same_founds_no_cluster(corpus):
    (texts,) = corpus("stackoverflow", "text")
    earlier, later = np.random.default_rng(0).permutation(np.array(texts, object))[:4000].reshape(2, -1)
    assert TextClusterer(20).fit(earlier).partial_fit(later).new_clusters_ == []


def test_a_small_model_learns_a_subject_from_a_large_batch():
    model = TextClusterer(5).fit(planted(6)[0]).partial_fit(planted(400, seed=3)[0] + about(GARDEN, 30))
    assert model.labels_[-30:].tolist() == [5] * 30


def test_edit_takes_names_from_any_sheet_and_overwrites_only_models(command):
    TextClusterer(5).fit(TEXTS).save("m.shoal")
    pd.DataFrame({"cluster": [0], "name": ["Mine"]}).to_excel("names.xlsx", index=False)
    for _ in range(2):
        assert command("edit", "m.shoal", "--names", "names.xlsx", "-o", "edited", "-q").status == 0
    assert load("edited").clusters_[0].name == "Mine"
    assert command("edit", "m.shoal", "-k", 3, "-o", "names.xlsx").refuses("not a model")


def test_names_go_only_to_the_themes_that_they_were_written_for(command):
    for name, seed in (("ours", 0), ("theirs", 1)):
        texts = [
            text for at, words in enumerate(SUBJECTS.values()) for text in about(words, 20 + (-at if seed else at))
        ]
        command("cluster", write_csv("in.csv", [["text"], *zip(texts)]), "-o", name)
    assert command("edit", "ours/model.shoal", "--names", "theirs/clusters.csv", "-o", "m.shoal").refuses("another fit")
    keywords = column("ours/clusters.csv", "keywords")[0]
    write_csv("names.csv", [("cluster", "name", "keywords"), ("0.0", "Ours", keywords)])
    assert command("edit", "ours/model.shoal", "--names", "names.csv", "-o", "m.shoal").status == 0
    assert load("m.shoal").clusters_[0].name == "Ours"


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("findings", {}),
        ("findings", 1.5),
        ("analyser", {"languages": [[]]}),
        ("analyser", {"min_length": "3"}),
        ("next_id", 2**70),
        ("scorer", {"n_texts": 2**70, "shrinkage": 0, "temperature": 1}),
        ("parameters", {"embed_model": [1]}),
        ("examples", [{"leaf": 0, "text": [], "row": 0, "fit": "", "confidence": 1, "typical": True}]),
        ("mass_indptr", lambda array: np.where(np.arange(len(array)) == 1, 10**9, 0)),
        ("leaf_groups", lambda array: array.astype(np.float32)),
    ],
)
def test_a_model_with_a_part_of_the_wrong_kind_is_refused(tmp_path, key, value):
    with zipfile.ZipFile(DATA / "format-1.shoal") as old, zipfile.ZipFile(tmp_path / "m.shoal", "w") as new:
        parts = {name: old.read(name) for name in old.namelist()}
        if callable(value):
            parts[f"{key}.npy"] = npy(value(np.load(io.BytesIO(parts[f"{key}.npy"]))))
        else:
            parts["model.json"] = json.dumps(json.loads(parts["model.json"]) | {key: value})
        for name, content in parts.items():
            new.writestr(name, content)
    with pytest.raises(TextshoalError, match="damaged"):
        load(tmp_path / "m.shoal")
