"""Several themes a text, codeframes, coded rows and corrections."""

import copy
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import GARDEN, SUBJECTS, about, column, planted, read_csv, write_csv

from textshoal import TextClusterer, TextshoalError, TextshoalWarning, load
from textshoal.discovery.encoding import Batch, encode_batch
from textshoal.text.clauses import split_clauses
from textshoal.themes.learning import is_an_improvement
from textshoal.themes.ridge import RIDGE, Ridge, Space
from textshoal.themes.shares import Uncoded, estimate_shares

TEXTS, TRUTH = planted(40)
NAMES = list(SUBJECTS)
DATA = Path(__file__).parent / "data"


def several(count, seed=0):
    """Texts of one or two sentences on different subjects, the first subject commonest, and their subjects."""
    rng = np.random.default_rng(seed)
    subjects = [rng.choice(NAMES, 1 + at % 2, False, [0.4, 0.25, 0.15, 0.1, 0.1]).tolist() for at in range(count)]
    sentences = ([" ".join(rng.permutation(SUBJECTS[name])[:4]) for name in own] for own in subjects)
    return [". ".join(own) for own in sentences], subjects


MANY, THEMES = several(400)


def names_by_row(codings, n_rows):
    names = [set() for _ in range(n_rows)]
    for one in codings:
        names[one.row].add(one.cluster_name)
    return names


def sizes(model):
    return {one.name: one.size for one in model.clusters_}


def saved(model, folder):
    model.save(folder / "model.shoal")
    return load(folder / "model.shoal")


@pytest.fixture(scope="module")
def found():
    model = TextClusterer(5, multi=True).fit(MANY)
    return model.rename({int(model.predict([" ".join(words)])[0]): name for name, words in SUBJECTS.items()})


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("The food was cold and the waiter rude", ["The food was cold", "and the waiter rude"]),
        ("Well, great food, slow service.", ["Well, great food,", "slow service."]),
        ("I had fish and chips", None),
        ("Ask Dr. Jones about 2.4.1 today", None),
        ("call me 555\n867 5309 today", None),
        ("菜已经凉透了，服务员态度很差", ["菜已经凉透了，", "服务员态度很差"]),
        ("", None),
    ],
)
def test_clauses(text, clauses):
    assert split_clauses(text) == (clauses or [text])


@given(st.text("ab .,\n-and"))
def test_clauses_are_word_for_word_and_lose_no_word(text):
    clauses = split_clauses(text)
    assert all(clause in text for clause in clauses)
    assert [*filter(str.isalpha, "".join(clauses))] == [*filter(str.isalpha, text)]


def test_a_text_gets_every_theme_with_the_words_that_earned_it(found, tmp_path):
    assert names_by_row(found.codings_, len(MANY)) == [*map(set, THEMES)]
    assert all(set(one.quote.rstrip(".").split()) <= set(SUBJECTS[one.cluster_name]) for one in found.codings_)
    assert sizes(found) == Counter(name for own in THEMES for name in own)
    assert sum(one.share for one in found.clusters_) == pytest.approx(1.5)
    assert saved(found, tmp_path).assign(MANY).codings == found.codings_
    assert (found.predict_proba(MANY) > 0).sum() == 600
    assert found.assign(["zzz qqq", "n/a", ""]).labels.tolist() == [-1] * 3


def test_edits_count_a_text_once_without_the_texts(found, tmp_path):
    model = saved(found, tmp_path).merge(["card", "parcel"]).drop("login")
    assert sizes(model)["card"] == sum(bool({"card", "parcel"} & set(own)) for own in THEMES)
    rows = saved(model.split("app").cut(3), tmp_path).assign(MANY)
    assert Counter(one.cluster_name for one in rows.codings) == sizes(model)
    assert {*rows.flags[[own == ["login"] for own in THEMES]]} == {"no_theme"}
    with pytest.raises(TextshoalError, match="every cluster"):
        model.drop([one.cluster for one in model.clusters_])


def test_an_update_with_several_themes_finds_a_new_one(found):
    later = [f"{first}. {second}" for first, second in zip(about(GARDEN, 40), about(SUBJECTS["app"], 40), strict=True)]
    model = copy.deepcopy(found).partial_fit(later)
    assert Counter(one.cluster for one in model.codings_)[5] == 40
    assert sizes(model)["app"] == sizes(found)["app"] + 40


def test_the_files_of_a_run_with_several_themes(command):
    write_csv("in.csv", [["text", "w"], *([text, 2] for text in [*MANY, "n/a"])])
    write_csv("frame.csv", [["Name", "group"], *([name, "money" * (name in ("card", "invoice"))] for name in NAMES)])
    arguments = ["in.csv", "--multi", "--codeframe", "frame.csv", "--weight", "w"]
    assert "which weigh 800" in command("cluster", *arguments, "-o", "out").err
    assert "weighted base is 800" in Path("out/report.html").read_text(encoding="utf-8")
    codings, clusters = read_csv("out/codings.csv"), {row["name"]: row for row in read_csv("out/clusters.csv")}
    assert list(codings[0]) == ["row", "cluster", "cluster_name", "confidence", "source", "quote"]
    assert all(row["quote"] in MANY[int(row["row"]) - 1] for row in codings)
    themes = [set(cell.split("|")) - {""} for cell in column("out/assignments.csv", "themes")]
    assert themes == [*map(set, THEMES), set()]
    assert int(clusters["card"]["group_size"]) == 2 * sum(bool({"card", "invoice"} & own) for own in themes)
    assert (clusters["invoice"]["group_name"], clusters["app"]["base"]) == ("money", "800")

    assert command("assign", "out/model.shoal", "in.csv", "-o", "book", "--format", "xlsx").status == 0
    header, *rows = openpyxl.load_workbook("book/assignments.xlsx")["assignments"].values
    assert [{name for name in NAMES if row[header.index(name)] == 1} for row in rows] == themes


@pytest.mark.parametrize("multi", [False, True])
def test_a_codeframe_takes_its_texts_and_the_rest_are_suggested(multi):
    frame = pd.DataFrame(
        {
            "name": ["Cards", "Late parcel", "Sign-in", "Spaceships"],
            "description": ["lost or stolen wallet", None, None, None],
            "examples": [None, None, "reset my password\nmy account is locked", None],
        }
    )
    with pytest.warns(TextshoalWarning, match="No text matches 'Spaceships'"):
        model = TextClusterer(codeframe=frame, multi=multi).fit(TEXTS)
    own = {one.cluster: "suggested" if one.suggested else one.name for one in model.clusters_}
    expected = {"card": "Cards", "parcel": "Late parcel", "login": "Sign-in"}
    assert [*map(own.get, model.labels_)] == [expected.get(subject, "suggested") for subject in TRUTH]
    assert [*own.values()].count("suggested") == 2
    assert [one.suggested for one in model.partial_fit(about(GARDEN, 30)).clusters_][-1]


@pytest.mark.parametrize("multi", [False, True])
def test_a_keyword_always_holds_in_any_form(multi, tmp_path):
    frame = [*NAMES, {"name": "Rule", "keywords": "lose, on hold, fish and chips, child, 退款"}]
    model = saved(TextClusterer(codeframe=frame, multi=multi).fit(TEXTS), tmp_path)
    holding = [
        "LOSING it",
        "lost",
        "invoice tax vat, ON HOLD again",
        "we had fish and chips too",
        "children's",
        "我要退款啊",
    ]
    rows = model.assign([*holding, "app crash screen freeze android hold on", "close"])
    assert (rows.names == "Rule").tolist() == [True] * 6 + [False] * 2
    assert {one.source for one in rows.codings if one.cluster_name == "Rule"} == ({"keyword"} if multi else set())
    assert model.merge(["app", "Rule"]).assign(holding).names.tolist() == ["app"] * 6


def test_a_run_s_own_codeframe_can_be_changed_and_used_again(command):
    write_csv("in.csv", [["text"], *zip(TEXTS)])
    command("cluster", "in.csv", "-o", "out", "-k", 5)
    assert command("cluster", "in.csv", "-o", "again", "--codeframe", "out/codeframe.csv").status == 0
    assert column("again/assignments.csv", "cluster_name") == column("out/assignments.csv", "cluster_name")

    first, second, third, fourth, _ = rows = read_csv("out/codeframe.csv")
    first["name"], second["keywords"], third["group"], fourth["group"] = "=Mine", "zebra", "Ours", "ours"
    new = ["Garden", "", "", "\n".join(about(GARDEN, 3)), "Ours"]
    write_csv("frame.csv", [first, *(row.values() for row in rows[:4]), new])
    assert "lacks 1 of" in command("edit", "out/model.shoal", "-o", "e.shoal", "--codeframe", "frame.csv").err
    model = load("e.shoal")
    assert [(one.name, one.suggested) for one in model.clusters_[::4]] == [("=Mine", False), (rows[4]["name"], True)]
    assert [one.cluster for one in model.clusters_ if one.group_name == "Ours"] == [2, 3, 5]
    assert model.predict(["zebras", *about(GARDEN, 5, seed=3)]).tolist() == [1] + [5] * 5
    assert (model.predict(TEXTS) == load("out/model.shoal").predict(TEXTS)).all()

    assert command("edit", "e.shoal", "-o", "d.shoal", "--drop", "4,5").status == 0
    assert "Texts with no theme: 40" in command("assign", "d.shoal", "in.csv", "-o", "less").err
    assert column("less/clusters.csv", "size") == ["40"] * 4
    assert command("cluster", "in.csv", "-o", "last", "--codeframe", "less/codeframe.csv", "-k", 5).status == 0
    assert "'=Mine" in column("last/clusters.csv", "name")


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([["description", "keywords"], ["card", "pin"], ["app", "crash"]], ["no column `name`"]),
        ([["name"], ["card"], [" Card"]], ["'card'", "more than once"]),
        ([["name", "keywords"], ["card", ""], ["", "crash"]], ["no name", "crash"]),
        ([["name"]], ["0 themes"]),
        ([["name"], ["card"], ["parcel"]], ["'app'", "not in the codeframe"]),
    ],
)
def test_a_wrong_codeframe_is_refused(command, rows, words):
    write_csv("in.csv", [["text", "theme"], *zip(TEXTS, ["card", "app"] + [""] * 198, strict=True)])
    write_csv("frame.csv", rows)
    assert command("cluster", "in.csv", "-o", "out", "--codeframe", "frame.csv", "--labels", "theme").refuses(*words)


def test_a_label_that_lists_several_needs_multi(command):
    write_csv("in.csv", [["text", "theme"], *zip(TEXTS, ["card; refund", "app"] + [""] * 198, strict=True)])
    said = command("cluster", "in.csv", "-o", "out", "--labels", "theme").err
    assert "'card; refund' is taken as one theme; if it lists several, give --multi" in said
    assert "--draw 300" in said
    command("cluster", "in.csv", "-o", "out", "--labels", "theme", "--multi")
    assert sorted(column("out/clusters.csv", "name")) == ["app", "card", "refund"]


@pytest.mark.parametrize(("multi", "kind"), [(False, "picked"), (False, "random"), (True, "picked"), (True, "random")])
def test_rows_like_those_with_no_theme_get_none(multi, kind):
    labels = [name if name in ("card", "app") else "(None)" for name in TRUTH[:60]]
    model = TextClusterer(multi=multi, label_kind=kind).fit(TEXTS, dict(enumerate(labels)))
    names = np.array([one.name for one in model.clusters_] + [""])[model.labels_]
    right, named = names == [name if name in ("card", "app") else "" for name in TRUTH], np.isin(TRUTH, ["card", "app"])
    assert right[~named].mean() > 0.95
    assert right[named].mean() > 0.8
    assert {*model.flags_[model.labels_ < 0]} <= {"no_theme", "weak"}


def test_from_a_drawn_sample_to_counts_with_intervals(command):
    write_csv("in.csv", [["text"], *zip(MANY)])
    command("cluster", "in.csv", "-o", "out", "--multi", "--draw", 120)
    drawn = read_csv("out/label_sample.csv")
    assert [(row["text"], row["label"]) for row in drawn] == [(MANY[int(row["row"]) - 1], "") for row in drawn]
    assert len({row["row"] for row in drawn}) == 120
    coded = [[row["row"], row["text"], "; ".join(THEMES[int(row["row"]) - 1])] for row in drawn]
    coded[0][2] += "|Rare"
    write_csv("out/label_sample.csv", [["row", "text", "label"], *coded])
    truth, sample = Counter(name for own in THEMES for name in own), ["--coded", "out/label_sample.csv"]
    for run in (["cluster", "in.csv", "--multi"], ["update", "out/model.shoal", "in.csv"]):
        assert "Too thinly coded to count" in command(*run, "-o", "counts", *sample, "--draw", 50).err
        rows = {row["name"]: row for row in read_csv("counts/clusters.csv")}
        for name, count in truth.items():
            assert int(rows[name]["size_low"]) <= min(count, int(rows[name]["size"]))
            assert count <= int(rows[name]["size_high"]) < 1.3 * count
            assert min(float(rows[name]["precision"]), float(rows[name]["recall"])) > 0.8
        assert (rows["Rare"]["precision"], rows["Rare"]["base"]) == ("", "400")
        assert not set(column("counts/label_sample.csv", "row")) & {row["row"] for row in drawn}

    write_csv("in.csv", [["text"], *zip(MANY[::-1])])
    assert command("cluster", "in.csv", "-o", "other", "--multi", *sample).refuses("same order")
    command("cluster", "in.csv", "-o", "out", "--draw", 10)
    assert column("out/earlier/1/label_sample.csv", "label") == [row[2] for row in coded]


def test_learning_does_not_depend_on_the_order_of_the_rows():
    labels = [own if at < 80 else None for at, own in enumerate(THEMES)]
    first, second = (TextClusterer(multi=True, label_kind="random").fit(MANY[::by], labels[::by]) for by in (1, -1))
    assert [replace(one, examples=[]) for one in first.clusters_] == [
        replace(one, examples=[]) for one in second.clusters_
    ]


@pytest.mark.parametrize("has_intercept", [False, True])
def test_the_regression_and_its_held_out_scores_follow_their_equation(has_intercept):
    classifier = TextClusterer(2).fit(TEXTS[:40])._study.model.classifier
    texts, others = (
        encode_batch(Batch(own), vocabulary=classifier.vocabulary, embedder=None) for own in (TEXTS[:40], TEXTS[40:80])
    )
    space, rng = Space.of(classifier), np.random.default_rng(0)
    targets, weights = rng.random((40, 2)), rng.random(40) + 0.5

    def dense(points):
        return np.hstack([points.words.toarray(), points.nearness, np.full((40, 1), float(has_intercept))])

    def solve(weights):
        x = dense(space.points(texts))
        coefficients = np.linalg.solve(x.T * weights @ x + RIDGE * np.eye(x.shape[1]), x.T * weights @ targets)
        return dense(space.points(others)) @ coefficients

    points = space.points(texts)
    ridge = Ridge(space, points, points.kernel(points), weights, has_intercept=has_intercept)
    duals = ridge.solve(targets)
    fitted, held_out = ridge.scores(duals, space.points(others), np.arange(40))
    assert ridge.linear(duals).scores(others, classifier) == pytest.approx(solve(weights), abs=2e-3)
    assert fitted == pytest.approx(solve(weights), abs=1e-3)
    assert held_out[7] == pytest.approx(solve(weights * (np.arange(40) != 7))[7], abs=1e-3)


@pytest.mark.parametrize("noise", [0.1, 0.5, 100])
def test_intervals_hold_the_share_at_their_rate_and_good_scores_narrow_them(noise):
    rng = np.random.default_rng(0)
    truth = rng.random((3000, 1000)) < 0.2
    scores = np.clip(0.7 * truth + noise * rng.standard_normal(truth.shape), 0, 1)
    shares = estimate_shares(truth[:300], scores[:300], np.ones(300), Uncoded.of(scores[300:], np.ones(2700)))
    low, high = shares.low, shares.high
    assert 0.87 < np.mean((low <= truth[300:].mean(axis=0)) & (truth[300:].mean(axis=0) <= high)) < 0.99
    assert np.mean(high - low) < {0.1: 0.04, 0.5: 0.073, 100: 0.081}[noise]


@pytest.mark.parametrize("multi", [False, True])
def test_corrections_stick_teach_and_count_nothing_twice(command, multi):
    texts, subject = TEXTS + about(GARDEN, 30), np.array([*TRUTH, *["garden"] * 30])
    labels = ["Garden" * (200 <= at < 208) for at in range(230)]
    write_csv("in.csv", [["text", "fix"], *zip(texts, labels, strict=True)])
    command("cluster", "in.csv", "-o", "out", "-k", 3, "--no-texts", *["--multi"] * multi)
    said = command("update", "out/model.shoal", "in.csv", "-o", "fixed", "--labels", "fix").err
    before, after = (np.array(column(f"{name}/assignments.csv", "cluster_name")) for name in ("out", "fixed"))
    assert np.mean(after[subject == "garden"] == "Garden") > 0.8
    assert (after == before)[subject != "garden"].all()
    moved = [int(row) - 1 for row in column("fixed/moved.csv", "row")]
    assert set(np.flatnonzero(after != before)) - set(range(200, 208)) <= set(moved) <= set(range(208, 230))
    assert f"Other rows that moved: {len(moved)}." in said
    assert sum(load("fixed/model.shoal")._study.flags.values()) == 230
    assert texts[200].encode() not in zipfile.ZipFile("fixed/model.shoal").read("model.json")

    # A file of only the corrected rows, against what their words say.
    write_csv("few.csv", [["text", "fix"], [texts[0], "garden"], [texts[209], "(none)"]])
    assert command("update", "fixed/model.shoal", "few.csv", "-o", "last", "--labels", "fix").status == 0
    model = load("last/model.shoal")
    assert sum(model._study.flags.values()) == 230
    rows = model.partial_fit(planted(10, seed=3)[0]).assign([texts[0].upper(), texts[209], texts[200]])
    assert rows.names.tolist() == ["Garden", "", "Garden"]


def test_labels_on_new_rows_add_them_and_found_only_the_named_theme():
    model, later = TextClusterer(5).fit(TEXTS), about(GARDEN, 30) + planted(10, seed=4)[0]
    model.partial_fit(later, dict.fromkeys(range(8), "Garden"))
    assert (model.new_clusters_, sum(sizes(model).values()), sizes(model)["Garden"]) == ([5], 280, 30)
    assert set(model.moved_) == set(range(8, 30))


def test_a_model_of_format_1_can_be_corrected():
    model = load(DATA / "format-1.shoal").partial_fit(about(GARDEN, 20), dict.fromkeys(range(8), "Garden"))
    assert set(model.assign(about(GARDEN, 5, seed=7)).names) == {"Garden"}


def test_embeddings_of_ones_own_go_with_a_codeframe_and_labels():
    vectors = np.array([[name in own for name in NAMES] for own in THEMES], float)
    model = TextClusterer(multi=True, embed=vectors, codeframe=NAMES, label_kind="random")
    found = names_by_row(model.fit(MANY, dict(enumerate(THEMES[:100]))).codings_, len(MANY))
    assert np.mean([names == set(own) for names, own in zip(found, THEMES, strict=True)]) > 0.9
    assert model.set_codeframe([*model.codeframe_, "garden tulip"]).clusters_[-1].name == "garden tulip"


def test_a_rare_code_is_not_swollen(corpus):
    texts, labels = corpus("airline_complaints")
    truth, errors = Counter(filter(None, labels)), []
    for seed in range(4):
        rows = np.random.default_rng(seed).permutation(len(texts))[:300].tolist()
        with pytest.warns(TextshoalWarning, match="thinly coded.*Damaged Luggage"):
            model = TextClusterer(label_kind="random").fit(texts, {row: labels[row] or "(none)" for row in rows})
        assert sizes(model).get("Damaged Luggage", 0) < 3 * truth["Damaged Luggage"]
        errors.append(sum(abs(sizes(model).get(name, 0) - size) for name, size in truth.items()))
    assert np.mean(errors) < 0.15 * truth.total()


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_that_agrees_with_the_model_moves_nothing(corpus, seed):
    texts = corpus("bank_requests")[0]
    model = TextClusterer(label_kind="random", random_state=seed).fit(texts)
    before, rows = model.labels_, np.random.default_rng(0).permutation(len(texts))[:100].tolist()
    labels = {row: model.clusters_[before[row]].name if before[row] >= 0 else "(none)" for row in rows}
    labels[rows[0]] = model.clusters_[before[rows[0]] - 1].name
    for _ in range(2):  # the second time, the model holds these rows' labels
        with pytest.warns(TextshoalWarning, match="thinly"):
            model.partial_fit(texts, labels)
        assert len(model.moved_) == 0
        assert np.mean([one.size_low <= one.size <= one.size_high for one in model.clusters_]) >= 0.8


@pytest.mark.parametrize("n_rows", [50, 100, 200, 300])
@pytest.mark.parametrize(("n_mended", "is_better"), [(0, False), (1, False), (2, True)])
def test_learning_from_a_sample_must_mend_more_than_one_row(n_rows, n_mended, is_better):
    truth = np.eye(3, dtype=bool)[np.arange(n_rows) % 3]
    before = np.vstack([np.roll(truth[:10], 1, axis=1), truth[10:]])
    after = np.vstack([truth[:n_mended], before[n_mended:]])
    assert is_an_improvement(truth, before, after) == is_better


def test_a_count_outside_its_interval_gets_a_warning():
    labels = dict(enumerate(TRUTH[:100]))
    frame = [{"name": name, "keywords": "my" * (name == "card")} for name in NAMES]
    with pytest.warns(TextshoalWarning, match="outside the sample's interval for 'card'"):
        TextClusterer(codeframe=frame, label_kind="random").fit(TEXTS, labels)
