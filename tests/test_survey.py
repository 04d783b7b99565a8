"""Several questions, waves, nets and the banner. Every figure is recounted from respondents.csv."""

import json
import pickle
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import chi2_contingency
from synthetic import (
    GARDEN,
    SUBJECTS,
    SURVEY_COLUMNS,
    about,
    column,
    planted,
    read_csv,
    survey_file,
    survey_rows,
    write_csv,
)

from textshoal import Survey, TextClusterer, TextshoalError, analyse, load
from textshoal.cli.app import run
from textshoal.findings.ordering import waves_in_order

pytestmark = pytest.mark.filterwarnings("ignore::textshoal.TextshoalWarning")
QUESTIONS = ["liked", "disliked"]
ASKED = ["--question", "liked", "--question", "disliked"]
COLUMNS = ["--id", "id", "--wave", "wave", "--by", "region", "--by", "uses", "--score", "nps"]
GROUPS = {"card": "Money", "invoice": "Money", "login": "Online", "app": "Online", "parcel": "Orders"}
CODEFRAME = [["name", "keywords", "group"], *([name, ", ".join(SUBJECTS[name]), GROUPS[name]] for name in SUBJECTS)]


def table(path):
    return pd.read_csv(path, encoding="utf-8-sig", keep_default_na=False, na_values={"change": ""})


class Recount:
    """One question's answers, as anyone could read them from respondents.csv."""

    def __init__(self, folder, question, is_weighted):
        rows = table(folder / "respondents.csv")
        self.rows = rows[rows[f"{question}_in_base"] == 1]
        self.weights = self.rows["weight"].to_numpy() if is_weighted else np.ones(len(self.rows))
        self.themes = [set(cell.split("|")) for cell in self.rows[f"{question}_themes"]]

    def having(self, name):
        names = {theme for theme, group in GROUPS.items() if name in (theme, group)}
        return np.array([bool(names & own) for own in self.themes])

    def inside(self, name, segment):
        return np.array([segment in cell.split("; ") for cell in self.rows[name]])

    def share(self, name, rows=slice(None)):
        return np.average(self.having(name)[rows], weights=self.weights[rows])

    def effective(self, rows):
        return self.weights[rows].sum() ** 2 / np.square(self.weights[rows]).sum()


@pytest.fixture(scope="module", params=[False, True], ids=["unweighted", "weighted"])
def delivered(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    options = ["--codeframe", write_csv(folder / "frame.csv", CODEFRAME), "-k", 5, "--multi", "-o", folder / "out"]
    options += ["--weight", "weight"] if request.param else []
    options += ["--deck", "--format", "sav"]
    pytest.importorskip("pptx", reason="needs the deck extra")
    pytest.importorskip("pyreadstat", reason="needs the spss extra")
    assert run(list(map(str, ["cluster", survey_file(folder / "in.csv"), *ASKED, *COLUMNS, *options, "-q"]))) == 0
    return folder / "out", {name: Recount(folder / "out", name, request.param) for name in QUESTIONS}


def test_the_banner_and_the_nets_agree_with_a_recount(delivered):
    folder, recounts = delivered
    banner = table(folder / "banner.csv")
    assert len(banner) == 2 * 9 * 8
    for cell in banner.itertuples():
        own = recounts[cell.question]
        rows = own.inside(cell.column, cell.segment)
        assert cell.share == pytest.approx(own.share(cell.name, rows), abs=1e-6)
        bases = own.weights[rows].sum(), rows.sum(), own.effective(rows)
        assert (cell.base, cell.base_unweighted, cell.base_effective) == pytest.approx(bases, abs=1e-3)
    for number, own in enumerate(recounts.values(), 1):
        groups = table(folder / f"questions/{number}/groups.csv")
        expected = {name: own.weights[own.having(name)].sum() for name in set(GROUPS.values())}
        assert dict(zip(groups["group_name"], groups["size"], strict=True)) == pytest.approx(expected, abs=1e-3)


def test_the_letters_are_those_of_a_statistics_library(delivered):
    from statsmodels.stats.multitest import multipletests

    folder, recounts = delivered
    banner, n_letters = table(folder / "banner.csv"), 0
    for question, own in recounts.items():
        cells = banner[(banner["question"] == question) & (banner["name"] != "Orders")]  # a net of one theme
        tests = []
        for (name, heading), group in cells.groupby(["name", "column"]):
            for first, second in combinations(group.itertuples(), 2):
                sides = own.inside(heading, first.segment), own.inside(heading, second.segment)
                counts = []
                for rows in (sides[0] & ~sides[1], sides[1] & ~sides[0]):
                    counts.append(own.effective(rows) * np.array([own.share(name, rows), 1 - own.share(name, rows)]))
                low, high = sorted([first, second], key=lambda cell: cell.share)
                tests.append(
                    (chi2_contingency(counts, lambda_="log-likelihood").pvalue, (name, high.letter, low.letter))
                )
        passed = multipletests([chance for chance, _ in tests], 0.05 / len(recounts), "fdr_bh")[0]
        found = {(cell.name, cell.letter, low) for cell in cells.itertuples() for low in cell.higher_than.split()}
        assert found == {pair for (_, pair), passes in zip(tests, passed, strict=True) if passes}
        n_letters += len(found)
    assert n_letters > 3
    assert "Benjamini-Hochberg" in (folder / "report.html").read_text(encoding="utf-8")


def test_the_waves_agree_with_a_recount(delivered):
    from statsmodels.stats.proportion import confint_proportions_2indep

    folder, recounts = delivered
    waves, own = read_csv(folder / "questions/2/waves.csv"), recounts["disliked"]
    assert [row["wave"] for row in waves[:3]] == ["W1", "W2", "W10"]
    for row in waves:
        name, rows = row["cluster_name"], own.inside("wave", row["wave"])
        assert float(row["share"]) == pytest.approx(own.share(name, rows), abs=1e-6)
        if row["wave"] == "W1":
            assert row["change"] == ""
            continue
        before = own.inside("wave", row["wave_before"])
        assert float(row["change"]) == pytest.approx(own.share(name, rows) - own.share(name, before), abs=2e-6)
        sides = [(own.share(name, side) * own.effective(side), own.effective(side)) for side in (rows, before)]
        interval = confint_proportions_2indep(*sides[0], *sides[1], method="newcomb", alpha=0.1)
        slack = 1e-5 if np.ptp(own.weights) == 0 else 0.02  # ours is wider where a theme's rows are the heavy ones
        assert (float(row["change_low"]), float(row["change_high"])) == pytest.approx(interval, abs=slack)
    assert ("parcel", "W10", "rise") in {(row["cluster_name"], row["wave"], row["differs"]) for row in waves}

    everyone = table(folder / "respondents.csv")
    everyone["weight"] = everyone["weight"] if np.ptp(own.weights) else 1
    for row in read_csv(next(folder.rglob("wave_scores.csv"))):
        wave = everyone[everyone["wave"] == row["wave"]]
        assert float(row["mean"]) == pytest.approx(np.average(wave["nps"], weights=wave["weight"]), abs=1e-4)
        points = 100 * (wave["nps"] >= 9) - 100 * (wave["nps"] <= 6)
        assert float(row["nps"]) == pytest.approx(np.average(points, weights=wave["weight"]), abs=0.06)


def test_the_decks_charts_agree_with_a_recount(delivered):
    from pptx import Presentation

    folder, recounts = delivered
    n_checked = 0
    for slide in Presentation(folder / "deck.pptx").slides:
        texts = [shape.text_frame.text for shape in slide.shapes if shape.has_text_frame]
        question, _, kind = texts[1].partition("  ·  ") if "  ·  " in texts[1] else texts[1].partition(" · ")
        for chart in (shape.chart for shape in slide.shapes if shape.has_chart and question in recounts):
            own, plot = recounts[question], chart.plots[0]
            for series in plot.series:
                for label, value in zip(plot.categories, series.values, strict=True):
                    if kind.startswith("Shares by"):
                        expected = own.share(label, own.inside(kind.split()[2], series.name.split()[0]))
                    elif kind.startswith("Themes by net") and value is not None:
                        expected = own.share(label.split()[0])
                        assert label.endswith(f"{expected:.1%}")
                    else:
                        continue
                    assert value == pytest.approx(expected, abs=2e-6)
                    n_checked += 1
    assert n_checked == 2 * (7 + 3 * 15)


def test_the_spss_file_agrees_with_a_recount(delivered):
    import pyreadstat

    folder, recounts = delivered
    rows, about_it = pyreadstat.read_sav(folder / "respondents.sav")
    assert rows["id"].tolist() == column(folder / "respondents.csv", "id")
    marks = {name: about_it.column_names_to_labels[name] for name in about_it.variable_value_labels}
    assert len(marks) == 2 * 7
    for name, label in marks.items():
        question, theme = label.removesuffix(" (net)").split(": ")
        assert rows[name].dropna().tolist() == recounts[question].having(theme).tolist()
        assert about_it.variable_value_labels[name] == {0: "Not mentioned", 1: "Mentioned"}


def test_a_weighted_total_is_never_called_texts(delivered):
    folder, recounts = delivered
    own, report = recounts["liked"], (folder / "report.html").read_text(encoding="utf-8")
    is_weighted = np.ptp(own.weights) > 0
    assert (f"the {len(own.rows)} texts that say something" in report) != is_weighted
    assert f"{own.weights.sum():,.1f} texts" not in report
    assert ("weighted base" in report) or not is_weighted


@pytest.mark.parametrize(
    "waves",
    [
        ["W1", "W2", "W10"],
        ["Nov 2024", "Dec 2024", "Jan 2025"],
        ["Q4 2023", "Q1 2024", "Q3 2024"],
        ["2023 H2", "2024 H1", "2024 H2"],
        ["Q4 FY23", "Q1 FY24", "Q2 FY24"],
        ["Autumn 2023", "Spring 2024", "Summer 2024"],
        ["Baseline", "Midline", "Endline"],
        ["pre", "post"],
        ["9", "10", "11"],
        ["2024-12", "2025-01", "2025-02"],
        ["März 2024", "Oktober 2024", "Januar 2025"],
    ],
)
def test_waves_come_in_their_natural_order(waves):
    assert waves_in_order(waves[::-1], {}, {}) == waves_in_order(sorted(waves), {}, {}) == waves


def test_one_model_holds_every_question_and_remembers_the_columns(command):
    command("cluster", survey_file("1.csv", n_rows=300, waves=["W1"]), *ASKED, *COLUMNS, "--multi", "-o", "a")
    assert command("assign", "a/model.shoal", "1.csv", "-o", "same").status == 0
    for name in ("respondents.csv", "banner.csv"):
        assert Path("same", name).read_bytes() == Path("a", name).read_bytes()
    assert command("edit", "a/model.shoal", "--rename", "0=Ours", "-o", "m.shoal").refuses("--question", "liked")
    command("edit", "a/model.shoal", "--question", "disliked", "--rename", "0=Ours", "-o", "m.shoal")
    later = survey_rows(300, ["W1"]) + survey_rows(200, ["W2"], seed=1)
    said = command("update", "m.shoal", write_csv("2.csv", [SURVEY_COLUMNS, *later]), "-o", "b")
    assert "300 of 500" in said.err
    assert "Ours" in column("b/questions/2/clusters.csv", "name")
    assert "Ours" not in column("b/questions/1/clusters.csv", "name")
    sizes = [sum(map(float, column(f"b/questions/2/{name}.csv", "size"))) for name in ("clusters", "waves")]
    assert sizes[0] == sizes[1]


def test_questions_that_share_their_themes_keep_them_through_edits_and_updates(command):
    rows = survey_rows(300)
    command("cluster", survey_file("in.csv", n_rows=300), *ASKED, "--same-themes", "liked,disliked", "-k", 5, "-o", "a")
    command("edit", "a/model.shoal", "--question", "1", "--merge", "0,1", "--rename", "2=Ours", "-o", "m.shoal")
    later = [[*row[:-1], text] for row, text in zip(rows, about(GARDEN, 60), strict=False)]
    command("update", "m.shoal", write_csv("later.csv", [SURVEY_COLUMNS, *later]), "-o", "b")
    first, second = (read_csv(f"b/questions/{number}/clusters.csv") for number in (1, 2))
    assert {row["cluster"]: row["name"] for row in first} == {row["cluster"]: row["name"] for row in second}
    assert len(first) == 5
    assert [[row["size"] for row in own if row["cluster"] == "5"] for own in (first, second)] == [["0"], ["60"]]


def test_a_question_that_nobody_answered_is_named(command):
    blank = [[*row[:-1], ""] for row in survey_rows(150)]
    assert command("cluster", write_csv("blank.csv", [SURVEY_COLUMNS, *blank]), *ASKED, "-o", "a").refuses("disliked")
    silent = [[*row[:-1], "n/a"] for row in blank]
    assert command("cluster", write_csv("na.csv", [SURVEY_COLUMNS, *silent]), *ASKED, "-o", "a").refuses("disliked")
    command("cluster", survey_file("in.csv", n_rows=150), *ASKED, *COLUMNS, "-o", "a")
    later = command("assign", "a/model.shoal", "blank.csv", "--format", "xlsx", "-o", "b")
    assert later.status == 0
    assert "No text here has a theme" in Path("b/report.html").read_text(encoding="utf-8")


def test_a_wave_of_three_people_is_marked_and_finds_nothing(command):
    rows = survey_rows(300, ["W1"]) + [[*row[:-1], about(SUBJECTS["card"], 1)[0]] for row in survey_rows(3, ["W2"])]
    command("cluster", write_csv("in.csv", [SURVEY_COLUMNS, *rows]), "--text", "disliked", "--wave", "wave", "-o", "a")
    banner = table("a/banner.csv")
    assert set(banner["higher_than"]) == {""}
    assert dict(zip(banner["segment"], banner["is_small_base"].astype(bool), strict=True)) == {"W1": False, "W2": True}
    assert set(column("a/waves.csv", "differs")) == {""}


def coded(texts, subjects, rows):
    return [["row", "text", "label"], *([row + 1, texts[row], subjects[row]] for row in rows)]


def test_intervals_are_carried_to_a_later_wave_until_a_check_fails(command):
    texts, subjects = planted(120)
    write_csv("1.csv", [["text"], *zip(texts)])
    command("cluster", "1.csv", "--coded", write_csv("s.csv", coded(texts, subjects, range(200))), "-o", "a")
    later, truth = planted(80, seed=3)
    write_csv("2.csv", [["text"], *zip(later)])
    assert "assume" in command("assign", "a/model.shoal", "2.csv", "-o", "b").err
    for row in read_csv("b/clusters.csv"):
        assert (row["estimate"], row["precision"]) == ("carried", "")
        assert int(row["size_low"]) <= 80 <= int(row["size_high"]) < 130

    write_csv("good.csv", coded(later, truth, range(60)))
    assert "intervals stand" in command("assign", "a/model.shoal", "2.csv", "--coded", "good.csv", "-o", "c").err
    write_csv("bad.csv", coded(later, ["card"] * 60, range(60)))
    assert "code a new sample" in command("assign", "a/model.shoal", "2.csv", "--coded", "bad.csv", "-o", "d").err
    assert set(column("d/clusters.csv", "estimate")) == {"out of date"}


def test_a_net_has_an_interval_of_its_own(command):
    texts, subjects = planted(100)
    sample = write_csv("s.csv", coded(texts, subjects, range(150)))
    options = ["--coded", sample, "--codeframe", write_csv("frame.csv", CODEFRAME)]
    command("cluster", write_csv("in.csv", [["text"], *zip(texts)]), *options, "-o", "a")
    money = next(row for row in read_csv("a/groups.csv") if row["group_name"] == "Money")
    assert 170 < int(money["size_low"]) <= int(money["size"]) == 200 <= int(money["size_high"]) < 230


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_python_gives_the_commands_tables_and_files(command, library):
    command("cluster", survey_file("in.csv", n_rows=240), *ASKED, *COLUMNS, "--weight", "weight", "--multi", "-o", "a")
    frame = pd.read_csv("in.csv", keep_default_na=False) if library == "pandas" else pl.read_csv("in.csv")
    options = {"id": "id", "wave": "wave", "by": ["region", "uses"], "score": "nps", "weight": "weight"}
    survey = Survey(QUESTIONS, TextClusterer(multi=True), **options).fit(frame)
    survey.write("b")
    names = [sorted(path.relative_to(own) for path in Path(own).rglob("*.*")) for own in "ab"]
    assert names[0] == names[1]
    for name in ("banner.csv", "questions/2/waves.csv", "questions/1/clusters.csv"):
        assert Path("a", name).read_bytes() == Path("b", name).read_bytes()
    banner = survey.to_frame("banner", library=library)
    assert type(banner).__module__.startswith(library)
    assert list(banner["share"]) == pytest.approx(table("a/banner.csv")["share"].tolist())
    for name in ("assignments", "codings", "clusters", "groups", "waves", "segments"):
        assert len(survey.to_frame(name, "liked", library)) == len(read_csv(f"a/questions/1/{name}.csv"))

    survey.models_["liked"].rename({0: "Ours"})
    assert "Ours" in list(survey.to_frame("banner", library=library)["name"])
    survey.save("m.shoal")
    again = load("m.shoal").assign(frame).to_frame("respondents", library=library)
    assert list(again["liked_themes"]) == list(survey.to_frame("respondents", library=library)["liked_themes"])
    with pytest.raises(TextshoalError, match="liked"):
        survey.to_frame("clusters")


def test_a_models_results_become_frames_and_its_summary_is_strings():
    frame = pd.DataFrame(survey_rows(240), columns=SURVEY_COLUMNS)
    model = TextClusterer(5).fit(frame["disliked"])
    assert model.to_frame()["size"].tolist() == [one.size for one in model.clusters_]
    assert model.assign(frame["disliked"]).to_frame(library="polars")["cluster"].to_list() == model.labels_.tolist()
    found = analyse(model, frame["disliked"], wave=frame["wave"], by={"region": frame["region"]}, score=frame["nps"])
    assert found.to_frame("waves")["wave"].tolist()[:3] == ["W1", "W2", "W10"]
    assert json.loads(json.dumps(found.summary)) == "\n".join(found.summary).split("\n")
    assert [one.text for one in found.summary] == found.summary
    assert pickle.loads(pickle.dumps(found.summary))[-1].evidence == "segments"


def test_a_least_confidence_leaves_doubtful_texts_uncoded(command):
    texts = [*planted(30)[0], "card parcel", "login invoice"]
    write_csv("in.csv", [["text"], *zip(texts)])
    command("cluster", "in.csv", "-k", 5, "-o", "a")
    command("assign", "a/model.shoal", "in.csv", "--min-confidence", 0.9, "-o", "b")
    before, after = read_csv("a/assignments.csv"), column("b/assignments.csv", "cluster")
    assert after == [row["cluster"] if float(row["confidence"]) >= 0.9 else "-1" for row in before]
    assert 0 < after.count("-1") == len(texts) - sum(map(int, column("b/clusters.csv", "size")))
    assert load("a/model.shoal").set_params(min_confidence=0.9).predict(texts).tolist() == list(map(int, after))


def test_whole_number_labels_can_keep_their_ids(command):
    texts, subjects = planted(30)
    ids = dict(zip(SUBJECTS, [40, 7, 1001, 0, 12], strict=True))
    labels = [ids[subject] for subject in subjects]
    assert TextClusterer(keep_ids=True).fit(texts, labels).predict(texts).tolist() == labels
    file = write_csv("in.csv", [["text", "code"], *zip(texts, labels, strict=True)])
    command("cluster", file, "--labels", "code", "--keep-ids", "-o", "a")
    assert column("a/assignments.csv", "cluster") == list(map(str, labels))


def test_a_questions_codeframe_goes_back_to_that_question_alone(command):
    command("cluster", survey_file("in.csv", n_rows=150), *ASKED, "-o", "a")
    edit = ["edit", "a/model.shoal", "--codeframe", "a/questions/2/codeframe.csv", "-o", "m.shoal"]
    assert command(*edit, "--question", "liked").refuses("for the question 'disliked'")
    assert command(*edit, "--question", "disliked").status == 0
    renamed = write_csv("other.csv", [[*SURVEY_COLUMNS[:-2], "Q1", "Q2"], *survey_rows(150)])
    options = ["--question", "Q1", "--question", "Q2", "--codeframe", "a/questions/2/codeframe.csv"]
    assert command("cluster", renamed, *options, "-o", "b").status == 0
    assert set(column("a/questions/2/clusters.csv", "name")) <= set(column("b/questions/1/clusters.csv", "name"))


def test_no_interval_falls_below_what_a_person_has_coded():
    texts, subjects = planted(60)
    texts += about(GARDEN, 12)
    model = TextClusterer(5, multi=True).fit(texts).partial_fit(texts, dict.fromkeys(range(300, 312), "garden"))
    model.set_params(label_kind="random").partial_fit(texts, {**dict(enumerate(subjects[:150])), 300: "garden"})
    assert next(one for one in model.clusters_ if one.name == "garden").size_low >= 12
