"""Counts and estimates that an edit, a sample or a later file used to make untrue."""

import copy
import io
import json
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from doors import App, names_by_row
from synthetic import GARDEN, SUBJECTS, about, column, planted, read_csv, write_csv

from textshoal import TextClusterer, TextshoalWarning, load
from textshoal.app import actions

TEXTS, TRUTH = planted(40)
NAMES = list(SUBJECTS)
both_ways = pytest.mark.parametrize("multi", [False, True])
quietly = pytest.mark.filterwarnings("ignore::textshoal.TextshoalWarning")


def sizes(model):
    return {one.name: one.size for one in model.clusters_}


def named(model):
    """Give each planted subject's theme that subject's name."""
    return model.rename({int(model.predict([" ".join(words)])[0]): name for name, words in SUBJECTS.items()})


def saved(model, folder):
    model.save(folder / "model.shoal")
    return load(folder / "model.shoal")


@pytest.fixture(scope="module")
def airline(corpus):
    texts, labels = corpus("airline_complaints")
    return texts[:4000], labels[:4000]


@pytest.fixture(scope="module")
def airline_models(airline):
    return {multi: TextClusterer(multi=multi).fit(airline[0]) for multi in (False, True)}


@pytest.fixture
def bank(corpus, tmp_path):
    """A project of real requests, with people's codes as its themes, and a drawn sample."""
    texts, cells = corpus("bank_requests")
    names = [name for name, _ in Counter("|".join(cells).split("|")).most_common(9) if name]
    app = App(tmp_path, texts, [{"name": name} for name in names], multi=True, n_clusters=len(names))
    app.do(actions.Draw(200))
    return app, [[name for name in cell.split("|") if name in names] for cell in cells]


# New themes


@both_ways
def test_a_new_keyword_takes_only_the_texts_that_hold_it(airline, airline_models, multi, tmp_path):
    texts, model = airline[0], airline_models[multi]
    for word in ("lounge", "voucher", "pilot", "wifi", "snow"):
        row = {"name": f"All about the {word}", "keywords": word}
        edited = copy.copy(model).set_codeframe([*model.codeframe_, row])
        holding = sum(word in text.lower() for text in texts)
        assert holding / 2 < edited.clusters_[-1].size <= holding
    for door in (copy.copy(model), saved(model, tmp_path)):
        with pytest.warns(TextshoalWarning, match="No text matches 'Periscope'"):
            door.set_codeframe([*model.codeframe_, {"name": "Periscope", "keywords": "periscope"}])
        assert door.predict(texts).tolist() == model.labels_.tolist()


@quietly
@both_ways
def test_a_rare_keyword_or_name_is_modest_in_a_fit_and_in_an_edit(airline, airline_models, multi):
    texts, model = airline[0], airline_models[multi]
    rows = [{"name": "Lounge", "keywords": "lounge"}, {"name": "Periscope", "keywords": "periscope"}]
    fitted = sizes(TextClusterer(multi=multi, codeframe=["late flight", "lost bag", *rows]).fit(texts))
    edited = sizes(copy.copy(model).set_codeframe([*model.codeframe_, "Lounge", "Periscope"]))
    assert [8 <= own["Lounge"] <= 24 and own["Periscope"] == 0 for own in (fitted, edited)] == [True, True]


def test_in_the_app_like_texts_follow_a_new_theme_only_once_accepted(corpus, tmp_path):
    app = App(tmp_path, corpus("patient_feedback")[0][:3000])
    hits = {one["row"] for one in app.rows(search="more staff")}
    assert "Other texts that are like" in app.do(actions.Found(rows=sorted(hits), name="Short of staff"))
    app.do(actions.Learn())
    theme = app.themes["Short of staff"]
    assert theme["size"] == len(hits) == sizes(app.downloaded_model())["Short of staff"]

    rejected, *offered = (one["row"] for one in app.rows(theme=theme["cluster"], show="following"))
    assert len(offered) + 1 == theme["n_following"] < 3 * len(hits)
    app.do(actions.Correct(rows=[rejected]))
    app.do(actions.Admit(theme["cluster"]))
    assert {one["row"] for one in app.rows(theme=theme["cluster"])} == hits.union(offered)


# Samples


def true_recall(app, truth, name):
    rows = [
        (name in found, name in truth[row])
        for row, found in enumerate(app.view().rows)
        if row not in app.step.work.sample
    ]
    return sum(found and true for found, true in rows) / sum(true for _, true in rows)


def test_a_sample_never_grades_a_model_that_has_learnt_from_it(bank):
    app, truth = bank
    sample = app.step.work.sample
    app.mark()
    app.label(None, {row: truth[row] for row in sample}, True)
    at_once = app.view()
    app.undo()
    app.label(None, {row: truth[row] for row in sample if row != sample[3]}, True)
    assert {status for status, *_ in app.view().estimates.values()} == {""}
    app.label(None, {sample[3]: truth[sample[3]]}, True)
    assert app.view() == at_once
    gaps = [one["recall"] - true_recall(app, truth, name) for name, one in app.themes.items() if one["recall"]]
    assert len(gaps) >= 6
    assert abs(np.mean(gaps)) < 0.06


@quietly
@both_ways
def test_an_example_that_many_rows_repeat_does_not_swell_its_interval(multi):
    repeated = " ".join(SUBJECTS["card"][:3])
    texts, truth = planted(150)
    texts, truth = [*texts, *[repeated] * 250], [*truth, *["card"] * 250]
    frame = [{"name": name, "examples": " ".join(words[:3])} for name, words in SUBJECTS.items()]
    middles = []
    for seed in range(4):
        labels = {row: truth[row] for row in np.random.default_rng(seed).permutation(len(texts))[:200].tolist()}
        model = TextClusterer(5, multi=multi, codeframe=frame, label_kind="random").fit(texts)
        model.partial_fit(texts, labels)
        middles += [(one.size_low + one.size_high) / 2 for one in model.clusters_ if one.name == "card"]
    assert np.mean(middles) == pytest.approx(400, abs=30)


@quietly
def test_rows_that_led_a_fit_do_not_grade_it():
    labels = dict(enumerate(TRUTH[:80]))
    model = TextClusterer().fit(TEXTS, labels).set_params(label_kind="random").partial_fit(TEXTS, labels)
    assert {(one.estimate, one.precision, one.recall) for one in model.clusters_} == {("current", None, None)}


def test_a_theme_that_the_sample_was_not_coded_for_has_no_figures_until_it_is(bank):
    app, truth = bank
    sample = app.step.work.sample
    app.label(None, {row: truth[row] for row in sample}, True)
    largest = max(app.themes.values(), key=lambda one: one["size"])
    app.split(largest["cluster"])
    app.do(actions.Learn())
    unsure = [one for one in app.themes.values() if one["estimate"] != "current"]
    assert [(one["estimate"], one["size_low"], one["recall"]) for one in unsure] == [("not coded for", None, None)] * 2
    again = [one["row"] for one in app.rows(show="again")]
    assert again == [row for row in sample if largest["name"] in truth[row]]
    app.do(actions.Correct(rows=again))
    app.do(actions.Learn())
    assert {one["estimate"] for one in app.themes.values()} == {"current"}

    app.do(actions.Found(rows=[one["row"] for one in app.rows(search="pin") if one["row"] not in sample], name="PIN"))
    app.do(actions.Learn())
    assert [name for name, one in app.themes.items() if one["estimate"] != "current"] == ["PIN"]
    assert app.overview["fit"]["sample"]["again"] == len(sample)


@both_ways
def test_a_sample_file_from_before_a_split_or_a_new_theme_does_not_speak_for_them(command, multi):
    write_csv("in.csv", [["text"], *zip(TEXTS)])
    named(TextClusterer(5, multi=multi).fit(TEXTS)).save("named.shoal")
    write_csv("sample.csv", [["row", "text", "label"], *((row + 1, TEXTS[row], TRUTH[row]) for row in range(90))])
    write_csv("frame.csv", [["name", "keywords"], *([name, ""] for name in NAMES), ["Tax", "vat"]])
    card = next(one.cluster for one in load("named.shoal").clusters_ if one.name == "card")
    command("edit", "named.shoal", "--codeframe", "frame.csv", "--split", card, "-o", "edited.shoal")
    assert "was not coded for" in command("update", "edited.shoal", "in.csv", "--coded", "sample.csv", "-o", "out").err
    rows = read_csv("out/clusters.csv")
    unsure = {row["name"] for row in rows if row["estimate"] == "not coded for" and not row["size_low"]}
    assert unsure == {"card", rows[-1]["name"], "Tax", *([] if multi else ["invoice"])}
    assert int(rows[-1]["size"]) > 0


@quietly
def test_estimates_follow_every_change_or_say_that_they_are_out_of_date(tmp_path):
    model = TextClusterer(multi=True, label_kind="random").fit(TEXTS, dict(enumerate(TRUTH[:100])))
    loose = [{"name": "card", "keywords": "parcel, courier, driver"}]

    def card(model):
        return next(one for one in model.clusters_ if one.name == "card")

    assert card(model).precision > 0.9
    assert card(copy.copy(model).set_codeframe(loose)).precision < 0.7
    assert card(copy.copy(model).merge(["card", "app"])).size_low > 60
    assert card(saved(model, tmp_path).rename({"app": "Ours"})).precision == card(model).precision
    for changed in (
        saved(model, tmp_path).set_codeframe(loose),
        saved(model, tmp_path).merge(["card", "app"]),
    ):
        assert (card(changed).estimate, card(changed).size_low, card(changed).precision) == ("out of date", None, None)
    assert not card(saved(model, tmp_path).set_codeframe(loose)).size_is_current
    later = card(copy.copy(model).partial_fit(planted(5, seed=2)[0]))
    assert (later.estimate, later.precision) == ("carried", None)
    assert later.size_low <= later.size == 45 <= later.size_high


def test_the_command_says_what_is_out_of_date(command):
    write_csv("in.csv", [["text", "label"], *zip(TEXTS, TRUTH[:100] + [""] * 100, strict=True)])
    command("cluster", "in.csv", "--labels", "label", "--label-kind", "random", "-o", "out")
    said = command("edit", "out/model.shoal", "--merge", "0,1", "-o", "merged.shoal").err
    assert "intervals, precision and recall are out of date" in said
    assert "The sizes are out of date" in said
    command("assign", "merged.shoal", "in.csv", "-o", "same")
    assert set(column("same/clusters.csv", "estimate")) == {"current"}
    command("assign", "merged.shoal", write_csv("later.csv", [["text"], *zip(planted(9, seed=3)[0])]), "-o", "later")
    assert set(column("later/clusters.csv", "estimate")) == {"carried"}
    assert "carried over from a sample of other texts" in Path("later/report.html").read_text(encoding="utf-8")


@quietly
@pytest.mark.parametrize("glue", [" but ", " and ", ". ", "; ", "\n", ", "])
def test_a_text_loses_no_theme_by_raising_more(glue):
    model = TextClusterer(multi=True, label_kind="random").fit(TEXTS, dict(enumerate(TRUTH[:100])))
    clauses = [" ".join(words[:3]) for words in SUBJECTS.values()]
    assert names_by_row(model, [*clauses, glue.join(clauses)]) == [*({name} for name in NAMES), set(NAMES)]


RUSSIAN = [
    f"{first} {second}"
    for first in "карта посылка пароль счёт экран".split()
    for second in "нет опять пропал сломан долго не_работает".split()
]


@pytest.mark.parametrize(
    "texts",
    [RUSSIAN, [f"ok {text}" for text in RUSSIAN], [f"{a}{b}问题" for a in "银快密发屏" for b in "行递码票幕单"]],
    ids=["Russian", "with a Latin word", "Chinese"],
)
def test_a_sample_is_refused_for_a_sorted_file_in_any_script(command, texts):
    write_csv("sample.csv", [["row", "text", "label"], *((row + 1, texts[row], "ab"[row // 6]) for row in range(12))])
    arguments = ["cluster", "in.csv", "--coded", "sample.csv", "-o", "out"]
    write_csv("in.csv", [["text"], *zip(sorted(texts, reverse=True))])
    assert command(*arguments).refuses("same order")
    write_csv("in.csv", [["text"], *zip(texts)])
    assert command(*arguments).status == 0
    Path("sample.csv").write_bytes(Path("sample.csv").read_text(encoding="utf-8").encode("cp1252", "replace"))
    assert command(*arguments).status == 0


def test_a_sample_may_use_names_from_before_a_renaming_or_a_merge(command):
    write_csv("in.csv", [["text"], *zip(TEXTS)])
    named(TextClusterer(5).fit(TEXTS)).rename({"card": "Cards"}).merge(["app", "login"]).save("m.shoal")
    write_csv("sample.csv", [["row", "text", "label"], *((row + 1, TEXTS[row], TRUTH[row]) for row in range(90))])
    command("update", "m.shoal", "in.csv", "--coded", "sample.csv", "-o", "out")
    assert sizes(load("out/model.shoal")) == {"Cards": 40, "app": 80, "parcel": 40, "invoice": 40}


def test_a_row_that_a_sample_lists_twice_gets_both_themes(command):
    write_csv("in.csv", [["text"], *zip(TEXTS)])
    rows = [[row + 1, TEXTS[row], TRUTH[row]] for row in range(60)]
    write_csv("sample.csv", [["row", "text", "label"], *rows, [1, TEXTS[0], "Other"]])
    command("cluster", "in.csv", "--coded", "sample.csv", "--multi", "-o", "out")
    assert set(column("out/assignments.csv", "themes")[0].split("|")) == {TRUTH[0], "Other"}
    assert command("cluster", "in.csv", "--coded", "sample.csv", "-o", "one").refuses("Row 1", "'Other'", "--multi")


def test_every_unknown_label_is_named_at_once(command):
    write_csv("in.csv", [["text", "label"], *zip(TEXTS, [*"vwxyz", "card"] + [""] * 194, strict=True)])
    write_csv("frame.csv", [["name"], *zip(NAMES)])
    run = command("cluster", "in.csv", "--labels", "label", "--codeframe", "frame.csv", "-o", "out")
    assert run.refuses("'v', 'w', 'x', 'y', 'z' are not in the codeframe")


# Edits


@both_ways
def test_the_fitted_attributes_agree_with_predict_after_every_edit(airline, airline_models, multi):
    texts, model = airline[0], copy.copy(airline_models[multi])
    for edit in (
        lambda: model.set_codeframe([*model.codeframe_, {"name": "Bags", "keywords": "bag, luggage"}]),
        lambda: model.merge([0, 1]),
        lambda: model.drop("Bags"),
        lambda: model.split(0, 3),
        lambda: model.cut(4),
    ):
        rows = edit().assign(texts)
        assert model.labels_.tolist() == rows.labels.tolist() == model.predict(texts).tolist()
        assert (model.confidence_.tolist(), model.codings_) == (rows.confidence.tolist(), rows.codings)


def test_the_app_s_confidence_after_a_cut_is_the_export_s(airline, tmp_path):
    app = App(tmp_path, airline[0][:1500], n_clusters=20)
    app.cut(4)
    exported = app.downloaded_table("assignments")
    doubtful = {
        at
        for at, row in enumerate(exported)
        if row["cluster"] != "-1" and (float(row["confidence"]) < 0.5 or row["flag"])
    }
    assert {one["row"] for one in app.rows(show="doubtful")} == doubtful != set()


@both_ways
def test_wrong_labels_that_are_put_right_leave_no_trace(airline, airline_models, multi):
    texts, model = airline[0], airline_models[multi]
    rows = [row for row, text in enumerate(texts) if "bag" in text][:10]
    wrong, right = (dict.fromkeys(rows, one.name) for one in model.clusters_[5:7])
    directly = copy.copy(model).partial_fit(texts, right)
    by_a_detour = copy.copy(model).partial_fit(texts, wrong)
    assert len(by_a_detour.moved_) > 0
    by_a_detour.partial_fit(texts, right)
    assert (by_a_detour.labels_.tolist(), by_a_detour.codings_) == (directly.labels_.tolist(), directly.codings_)


@quietly
def test_it_does_not_matter_whether_themes_are_merged_before_the_sample_or_after(airline):
    texts, labels = airline[0], dict(enumerate(label or "(none)" for label in airline[1][:300]))
    after = TextClusterer(label_kind="random").fit(texts, labels)
    before = copy.copy(after).merge(["Lost Luggage", "Damaged Luggage"]).partial_fit(texts, labels)
    assert after.merge(["Lost Luggage", "Damaged Luggage"]).clusters_ == before.clusters_


@both_ways
def test_a_later_file_moves_no_earlier_text(airline, tmp_path, multi):
    app = App(tmp_path, airline[0][:3000], multi=multi)
    app.do(actions.Correct(rows=list(range(200)), themes=[0]))
    before = app.view().rows
    said = app.add_file(airline[0][3000:3300])
    old_names = set().union(*before)
    assert [row & old_names for row in app.view().rows[:3000]] == before
    assert "earlier texts changed" not in said


@both_ways
def test_with_only_a_codeframe_is_the_whole_truth(airline, airline_models, multi, command):
    texts, labels = airline
    frame = {
        "Baggage": "bag, luggage, suitcase",
        "Late": "delay, late",
        "Cancelled": "cancel",
        "Service": "service, rude, agent",
        "Phone": "hold, call, phone",
        "Booking": "book, reservation, website",
        "Seats": "seat",
        "Gate": "gate, boarding",
    }
    airline_models[multi].save("m.shoal")
    write_csv("frame.csv", [["name", "keywords"], *frame.items()])
    assert "coded again" in command("edit", "m.shoal", "--codeframe", "frame.csv", "--only", "-o", "only.shoal").err
    model = load("only.shoal")
    rows = names_by_row(model, texts)
    assert {one.name for one in model.clusters_} == set(frame)
    assert np.mean([not names for names in rows]) < 0.35
    assert (
        np.mean(["Baggage" in names for names, label in zip(rows, labels, strict=True) if label == "Lost Luggage"])
        > 0.6
    )
    assert command("edit", "m.shoal", "--only", "-o", "x.shoal").refuses("--codeframe")


def test_with_only_texts_on_no_listed_subject_get_no_theme(tmp_path):
    app = App(tmp_path, TEXTS, n_clusters=5)
    app.take_codeframe([{"name": "Lost card"}, {"name": "Late parcel"}], only=True)
    expected = {"card": {"Lost card"}, "parcel": {"Late parcel"}}
    assert app.view().rows == [expected.get(subject, set()) for subject in TRUTH]


def test_rows_of_one_name_merge_in_an_edit_and_on_the_start_screen(command, tmp_path):
    command("cluster", write_csv("in.csv", [["text"], *zip(TEXTS)]), "-k", 5, "-o", "out")
    rows = read_csv("out/codeframe.csv")
    for row, name in zip(rows, ["Three", "three", " Three"], strict=False):
        row["name"] = name
    write_csv("frame.csv", [rows[0], *(row.values() for row in rows)])
    command("edit", "out/model.shoal", "--codeframe", "frame.csv", "-o", "m.shoal")
    assert [(one.size, one.suggested) for one in load("m.shoal").clusters_] == [(120, False), (40, False), (40, False)]

    table = [{"name": "Money", "keywords": ", ".join(SUBJECTS[name])} for name in ("card", "invoice")]
    app = App(tmp_path / "app", TEXTS, table)
    assert [(name, one["size"]) for name, one in app.themes.items() if not one["suggested"]] == [("Money", 80)]


@pytest.mark.parametrize("absent", ["description", "keywords", "examples", "group"])
def test_a_column_that_a_codeframe_lacks_changes_nothing(absent):
    row = {"name": "card", "description": "Ours", "keywords": ["vat"], "examples": ["my wallet"], "group": "Money"}
    model = named(TextClusterer(5).fit(TEXTS)).set_codeframe([row, *NAMES[1:]])
    before = model.codeframe_
    assert row in before
    assert model.set_codeframe([{key: one[key] for key in one if key != absent} for one in before]).codeframe_ == before


def test_what_a_person_wrote_outlasts_merging_and_renaming():
    rows = [{"name": name, "description": f"All on {name}", "group": f"{name} things"} for name in NAMES]
    model = named(TextClusterer(5).fit(TEXTS)).set_codeframe(rows).merge(["card", "app"]).rename({"login": "Sign-in"})
    themes = {one.name: one for one in model.clusters_}
    assert themes["card"].description == "All on card\nAll on app"
    assert themes["Sign-in"].group_name == "login things"


@pytest.mark.parametrize(
    "line", ["Please cancel my subscription.", "I would like to cancel.", "Cancel my plan today please"]
)
@both_ways
def test_a_keyword_is_found_in_a_line_that_recurs(line, multi):
    texts = [f"{text}\n{line}" for text in TEXTS[:76]] + ["cancel it"] * 3 + TEXTS[76:]
    model = TextClusterer(5, multi=multi).fit(texts)
    model.set_codeframe([{"name": "Leaving", "keywords": "cancel"}])
    assert sizes(model)["Leaving"] == 79
    assert all("cancel" in one.quote.lower() for one in model.codings_ if one.cluster_name == "Leaving")


@pytest.mark.parametrize(
    ("keyword", "holding", "others"),
    [
        ("IT", ["IT", "better IT", "IT is slow", "the IT desk"], ["it is slow", "It broke", "fix it", "its"]),
        ("IT support", ["IT support is slow"], ["does it support that", "IT is slow"]),
        ("US", ["shipping to the US"], ["help us"]),
        ("OUT OF STOCK", ["it was out of stock"], ["in stock"]),
        ("NHS", ["the nhs", "NHS"], ["hs"]),
    ],
)
def test_capitals_tell_an_acronym_from_a_function_word(keyword, holding, others):
    model = TextClusterer(5).fit(TEXTS + holding).set_codeframe([{"name": "Ours", "keywords": keyword}])
    assert (model.assign(holding + others).names == "Ours").tolist() == [True] * len(holding) + [False] * len(others)


# Later files


def test_a_model_remembers_its_weights(command):
    write_csv("in.csv", [["text", "W"], *([text, 3] for text in TEXTS)])
    write_csv("next.csv", [["w", "text"], *([2, text] for text in planted(10, seed=2)[0])])
    command("cluster", "in.csv", "--weight", "W", "--weight-kind", "count", "-k", 5, "-o", "out")
    for verb, size in (("assign", "20"), ("update", "140")):
        assert "weighted by the column 'W'" in command(verb, "out/model.shoal", "next.csv", "-o", verb).err
        assert column(f"{verb}/clusters.csv", "size") == [size] * 5
    assert load("update/model.shoal")._study.model.details.weight_kind == "count"
    write_csv("bare.csv", [["text"], *zip(TEXTS)])
    assert "each of these rows counts once" in command("update", "out/model.shoal", "bare.csv", "-o", "bare").err
    with pytest.warns(TextshoalWarning, match="sample_weight"):
        TextClusterer(5).fit(TEXTS, sample_weight=2).partial_fit(TEXTS)


@pytest.mark.parametrize("n_seen", [0, 1, 199, 201, 400])
def test_with_labels_a_text_that_was_counted_is_never_counted_again(command, n_seen):
    first, later = planted(80)[0], [f"{text} now" for text in planted(80, seed=1)[0]]
    command("cluster", write_csv("in.csv", [["text"], *zip(first)]), "-k", 5, "-o", "out")
    texts = first[:n_seen] + later[n_seen:]
    write_csv("next.csv", [["text", "label"], *zip(texts, ["0"] + [""] * 399, strict=True)])
    said = command("update", "out/model.shoal", "next.csv", "--labels", "label", "-o", "next").err
    assert f"does not count again: {n_seen} of 400" in said
    assert f"{800 - n_seen} texts" in said


def test_copies_beyond_those_that_were_counted_are_new_rows():
    model = TextClusterer(5).fit(TEXTS).partial_fit([TEXTS[0]] * 4, {0: "0"})
    assert sum(sizes(model).values()) == 203


# What is stored


@pytest.mark.parametrize("hiding", [{"keep_texts": False}, {"mask": True}])
def test_labels_and_examples_are_stored_as_privately_as_any_text(tmp_path, hiding):
    texts = [f"{text} ann{at}@example.org" for at, text in enumerate(TEXTS)]
    model = TextClusterer(label_kind="random", **hiding).fit(texts, dict(enumerate(TRUTH[:80])))
    model.set_codeframe([*model.codeframe_, {"name": "Ours", "examples": f"{about(GARDEN, 1)[0]} bob@example.org"}])
    model = saved(model, tmp_path)
    with zipfile.ZipFile(tmp_path / "model.shoal") as archive:
        stored = {name: archive.read(name) for name in archive.namelist()}
    labels = json.loads(stored["decisions.json"])["decisions"]["labels"]
    if "mask" in hiding:
        assert not any(b"@example" in content for content in stored.values())
        assert sorted(one["text"] for one in labels) == sorted(f"{text} [e-mail]" for text in TEXTS[:80])
    else:
        assert not any(text.encode() in content for text in [*TEXTS, *about(GARDEN, 1)] for content in stored.values())
        assert len(np.load(io.BytesIO(stored["kept_keys.npy"]))) < 100
        assert "reference_keys.npy" not in stored
    assert model.merge(["card", "app"]).assign(about(SUBJECTS["app"], 9, seed=5)).names.tolist() == ["card"] * 9


# Figures that must not flatter


@quietly
def test_a_copy_in_the_sample_is_not_graded_by_its_own_label():
    rng = np.random.default_rng(0)
    labels = {row + copy * len(TEXTS): str(rng.choice(NAMES)) for row in range(100) for copy in range(2)}
    model = TextClusterer(label_kind="random").fit(TEXTS * 2, labels)
    assert np.mean([one.precision for one in model.clusters_]) < 0.4


@quietly
def test_a_sample_of_a_later_file_leaves_the_earlier_rows_in_doubt():
    model = named(TextClusterer(5).fit(TEXTS)).set_params(label_kind="random")
    later, subjects = planted(20, seed=1)
    model.partial_fit(later, dict(enumerate(subjects[:90])))
    # Ten rows of the later file are uncoded, so any more doubt than that is about the 200 earlier ones.
    card = next(one for one in model.clusters_ if one.name == "card")
    assert card.size_low <= 60 <= card.size_high
    assert card.size_high - card.size_low > 10


@quietly
def test_saved_figures_are_marked_when_weak_texts_come_to_be_rejected(tmp_path):
    model = TextClusterer(label_kind="random").fit(TEXTS, dict(enumerate(TRUTH[:100])))
    again = saved(saved(model, tmp_path).set_params(reject_weak=True), tmp_path)
    assert {(one.estimate, one.size_is_current) for one in again.clusters_} == {("out of date", False)}


@quietly
def test_only_a_new_themes_last_description_teaches_it():
    def described(*descriptions):
        model = TextClusterer(5).fit(TEXTS)
        for description in descriptions:
            model.set_codeframe([{"name": "Mine", "description": description}])
        return model.labels_.tolist()

    assert described("courier driver depot", "tax receipt vat") == described("tax receipt vat")
    assert described("courier driver depot") != described("tax receipt vat")


def test_a_model_that_is_told_late_to_keep_no_texts_saves_none(tmp_path):
    model = TextClusterer().fit(TEXTS, dict(enumerate(TRUTH[:30])))
    model.set_params(keep_texts=False).save(tmp_path / "model.shoal")
    with zipfile.ZipFile(tmp_path / "model.shoal") as archive:
        stored = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".json")).decode()
    assert not any(text in stored for text in TEXTS)
