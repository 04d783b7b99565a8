"""Impact on a score, sentiment, changes over time and differences between segments."""

import datetime
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse, stats
from synthetic import column, planted, read_csv, write_csv

from textshoal import TextClusterer, TextshoalError, TextshoalWarning, analyse
from textshoal.findings.changes import find_changes
from textshoal.findings.observations import Columns, Counts, Observations
from textshoal.findings.scores import score_themes
from textshoal.findings.segmentation import Segmentation
from textshoal.findings.segments import compare_segments
from textshoal.findings.significance import z_scores
from textshoal.findings.timeline import timeline
from textshoal.tables.ratings import Scale

FIRST = datetime.date(2025, 1, 1)
NAMES = {at: str(at) for at in range(20)}
TEXTS, SUBJECTS = map(np.array, planted(200))


def observed(themes, weights=None, squares=None, **columns):
    weights = np.ones(len(themes)) if weights is None else weights
    table = sparse.csr_array(np.eye(20)[themes] if themes.ndim == 1 else themes.astype(float))
    return Observations(
        table, np.ones(len(themes), bool), weights, weights**2 if squares is None else squares, Columns(**columns)
    )


def differing(rows, cells):
    columns = {"by": Segmentation.of(cells.astype(str).astype(object), rows.weights)}
    return [one for one in compare_segments(rows, NAMES, columns, 20) if one.differs]


@pytest.fixture(scope="module")
def model():
    return TextClusterer(5).fit(TEXTS)


def test_z_is_the_root_of_the_g_statistic():
    x, n = np.array([[30.0], [12.0]]), np.array([[100.0], [150.0]])
    g = stats.chi2_contingency(np.hstack([x, n - x]), lambda_="log-likelihood").statistic
    assert z_scores(Counts(x, n, x, n), Counts(x, n, x, n))[:, 0] == pytest.approx([g**0.5, -(g**0.5)])


def test_random_columns_seldom_give_a_finding():
    rng, alarms = np.random.default_rng(0), []
    for _ in range(60):
        days, weights = FIRST.toordinal() + rng.integers(60, size=2000), rng.lognormal(0, 1, 2000) * 1000
        rows = observed(rng.choice(20, 2000, p=rng.dirichlet(np.ones(20))), weights, days=days)
        alarms.append(bool(find_changes(rows, NAMES, {}, 20) or differing(rows, rng.integers(5, size=2000))))
    assert np.mean(alarms) <= 0.1


@pytest.mark.parametrize(
    ("kind", "chances"),
    [("rise", [1] * 30 + [3] * 30), ("fall", [3] * 30 + [1] * 30), ("spike", [1] * 30 + [25] + [1] * 29)],
)
def test_a_planted_change_is_found_with_its_date_and_counts(kind, chances):
    rng = np.random.default_rng(0)
    themes = rng.integers(20, size=5000)
    days = np.where(themes == 7, rng.choice(60, 5000, p=np.divide(chances, sum(chances))), rng.integers(60, size=5000))
    (one,) = find_changes(observed(themes, days=FIRST.toordinal() + days), NAMES, {}, 20)
    first, last = (one.date - FIRST).days, (one.until - FIRST).days
    assert (one.cluster, one.kind) == (7, kind)
    assert abs(first - 30) <= 3
    during = (first <= days) & (days <= last)
    assert (one.size_after, one.base_after) == ((themes[during] == 7).sum(), during.sum())
    assert one.before == pytest.approx(np.mean(themes[~during] == 7), abs=1e-6)


def test_a_change_in_who_answered_is_told_from_a_real_one(model):
    rng = np.random.default_rng(0)
    channel = np.where(rng.random(1000) < np.where(SUBJECTS == "app", 0.9, 0.1), "phone", "web")
    late = rng.random(1000) < np.where(channel == "phone", 0.9, 0.35)
    dates, app = np.where(late, "2025-02-01", "2025-01-01"), model.labels_[SUBJECTS == "app"][0]
    found = analyse(model, TEXTS, date=dates, by={"noise": rng.integers(2, size=1000), "channel": channel})
    assert [(one.kind, one.explained_by) for one in found.changes if one.cluster == app] == [("rise", "channel")]
    assert any("only from a change in who answered" in str(one) for one in found.summary)
    late |= (SUBJECTS == "app") & (rng.random(1000) < 0.9)
    real = analyse(model, TEXTS, date=np.where(late, "2025-02-01", "2025-01-01"), by=rng.integers(2, size=1000))
    assert real.changes[0].explained_by == ""


def test_survey_weights_add_no_evidence_and_counts_do():
    rng = np.random.default_rng(0)
    themes, teams, weights = rng.integers(20, size=400), rng.integers(2, size=400), np.full(400, 500.0)
    assert not differing(observed(themes, weights), teams)
    assert differing(observed(themes, weights, weights), teams)


@pytest.mark.parametrize("multi", [False, True])
def test_impact_follows_its_definition_and_its_interval_holds(multi):
    rng = np.random.default_rng(0)
    themes = rng.random((1000, 20)) < 0.1 if multi else np.eye(20, dtype=bool)[rng.integers(20, size=1000)]
    themes[:, 1] |= themes[:, 0] & (rng.random(1000) < 0.7) & multi  # it only goes with the one that hurts
    weights, held = rng.uniform(0.5, 2, 1000), []
    effect = -2 * np.average(themes[:, 0], weights=weights)
    for _ in range(200):
        scores = rng.normal(7 - 2 * themes[:, 0])
        first, second, *_ = score_themes(observed(themes, weights, scores=scores), NAMES, "high", 20).themes
        held.append(first.impact_low <= effect <= first.impact_high)
    assert np.mean(held) == pytest.approx(0.9, abs=0.05)
    assert (first.verdict, second.verdict) == ("worse", "")
    assert first.mean_score == pytest.approx(np.average(scores, weights=weights * themes[:, 0]), abs=1e-4)
    without = np.average(scores, weights=weights * ~themes[:, 0])
    assert multi or first.impact == pytest.approx(np.average(scores, weights=weights) - without, abs=1e-4)


def test_scores_as_people_type_them():
    cells = [4, " 4.5 ", "4,5", "4/5", "9 - Very likely", "Good (4)", "4 out of 5", "★★★☆☆", "−1", "10 = best", "5."]
    assert Scale().scores(cells).tolist() == [4, 4.5, 4.5, 4, 9, 4, 4, 3, -1, 10, 5]
    assert np.isnan(Scale().scores(["", None, "n/a", "3-4", "Q5", datetime.date(2025, 4, 5)])).all()


def test_the_net_promoter_score_and_what_is_left_out(model):
    cells = np.resize(["10", "9 - Very likely", "8", "0", "", "see above"], 1000)
    with pytest.warns(TextshoalWarning, match="166 cells of 'score' hold no score"):
        scores = analyse(model, TEXTS, score=cells).scores
    assert (scores.nps, scores.mean, scores.n_scored, scores.n_left_out) == (25, 6.75, 668, 332)
    assert analyse(model, TEXTS, score=np.resize([1, 5], 1000)).scores.nps is None
    for wrong, words in ((["4/5", "8/10"], "one scale"), (["blue"], "holds a score")):
        with pytest.raises(TextshoalError, match=words):
            analyse(model, TEXTS, score=np.resize(wrong, 1000))
    with pytest.raises(TextshoalError, match="`by` must be a column"):
        analyse(model, TEXTS, by="region")


def test_sentiment_goes_with_the_words_that_earned_a_theme(command):
    texts = [
        "great food, slow service",
        "the food was not bad but the service was not good",
        "das Essen ist nicht gut",
        "",
    ]
    write_csv("in.csv", [["text", "id"], *([text, at] for at, text in enumerate(texts * 3 + TEXTS.tolist()))])
    write_csv("frame.csv", [["name", "keywords"], ["food", "food"], ["service", "service"]])
    command("cluster", "in.csv", "-o", "out", "--multi", "--codeframe", "frame.csv", "--sentiment")
    means = {row["name"]: float(row["sentiment"] or 0) for row in read_csv("out/clusters.csv")}
    assert means["food"] > 0.3
    assert means["service"] < -0.3
    signs = [(row["cluster_name"], float(row["sentiment"]) > 0) for row in read_csv("out/codings.csv")[:4]]
    assert sorted(signs) == [("food", True)] * 2 + [("service", False)] * 2
    assert column("out/assignments.csv", "sentiment")[2:4] == ["", ""]


def test_sentiment_says_when_it_cannot_judge_the_language(corpus):
    texts = corpus("de_sib200")[0][:200]
    with pytest.warns(TextshoalWarning, match="only English"):
        found = analyse(TextClusterer(3).fit(texts), texts, sentiment=True)
    assert np.isnan(found.sentiment).all()
    assert "only in English" in found.summary[-1].text


@pytest.mark.parametrize(("embed", "least"), [(False, 0.85), (True, 0.9)])
def test_sentiment_follows_peoples_ratings(embed, least, corpus, request):
    if embed:
        request.getfixturevalue("encoder")
    texts, ratings = (np.array(own[::8]) for own in corpus("app_reviews", "text", "rating"))
    judged = np.nan_to_num(analyse(TextClusterer(5, embed=embed).fit(texts), texts, sentiment=True).sentiment)
    good, bad = judged[ratings.astype(float) > 3], judged[ratings.astype(float) < 3]
    assert stats.mannwhitneyu(good, bad).statistic / len(good) / len(bad) > least


@pytest.mark.parametrize(
    ("days", "unit", "n_undated"),
    [
        (["1970-01-01", "2025-03-04", "2025-03-20"], "day", 1),
        (["2025-01-01", "2025-02-01", "2025-03-01"], "month", 0),
        (["1970-01-01", "1971-01-01", "1972-01-01"], "year", 0),
    ],
)
def test_the_periods_suit_the_dates(days, unit, n_undated):
    ordinals = np.array([datetime.date.fromisoformat(day).toordinal() for day in days])
    found = timeline(observed(np.zeros(3, int), days=ordinals))
    assert (found.unit, found.n_undated) == (unit, n_undated)


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    day = np.where((SUBJECTS == "app") & (rng.random(1000) < 0.4), 20, rng.integers(1, 29, 1000))
    team = np.where(rng.random(1000) < np.where(SUBJECTS == "card", 0.8, 0.4), "=North", "South")
    stars = np.where(SUBJECTS == "parcel", 5, rng.integers(1, 4, 1000))
    return pd.DataFrame(
        {
            "text": TEXTS,
            "day": [f"{one:02}/02/2025" for one in day],
            "team": team,
            "half": np.arange(1000) % 2,
            "stars": stars,
        }
    )


FLAGS = "--date", "day", "--by", "team", "--by", "half", "--score", "stars", "--score-best", "low", "-k", "5"


def test_the_command_and_python_find_the_same(survey, command, model):
    survey.to_csv("in.csv", index=False)
    run = command("cluster", "in.csv", "-o", "out", *FLAGS)
    found = analyse(
        model, survey.text, date=survey.day, by=survey[["team", "half"]], score=survey.stars, score_best="low"
    )
    assert all(str(one) in run.err for one in found.summary[1:])
    assert "lower is better" in run.err
    assert "association" in run.err
    assert f"hurt most by “{model.clusters_[model.labels_[SUBJECTS == 'parcel'][0]].name}”" in run.err
    assert column("out/changes.csv", "date")[0] == str(found.changes[0].date) == "2025-02-20"
    assert column("out/segments.csv", "differs") == [one.differs for one in found.segments]
    assert {one.column for one in found.segments if one.differs} == {"team"}
    assert [*map(float, column("out/clusters.csv", "impact"))] == [one.impact for one in found.scores.themes]


def test_a_model_remembers_its_columns_through_an_edit_and_a_file_that_lacks_them(survey, command):
    survey.to_csv("in.csv", index=False)
    command("cluster", "in.csv", "-o", "out", *FLAGS)
    assert "textshoal assign new.shoal" in command("edit", "out/model.shoal", "-o", "new.shoal", "--merge", "0,1").err
    survey[["text", "team"]].assign(day="soon").to_csv("later.csv", index=False)
    run = command("update", "new.shoal", "later.csv", "-o", "later")
    assert all(words in run.err for words in ("'stars' is not in later.csv", "'half' is not in", "reads as a date"))
    assert set(column("later/segments.csv", "column")) == {"team"}
    assert not Path("later/changes.csv").exists()
    assert "lower is better" in command("assign", "later/model.shoal", "in.csv", "-o", "fresh").err
    assert len(column("fresh/segments.csv", "column")) == 4 * 4
    assert column("fresh/changes.csv", "kind")[0] == "spike"


def test_two_files_are_compared_and_no_change_is_a_header_alone(survey, command):
    for name, rows in survey.assign(day="2025-01-01").groupby("team"):
        rows.to_csv(f"{name[-5:]}.csv", index=False)
    command("cluster", "North.csv", "South.csv", "-o", "out", "--by", "source_file", "--date", "day")
    assert {row["segment"] for row in read_csv("out/segments.csv") if row["differs"]} == {"North.csv", "South.csv"}
    assert Path("out/changes.csv").read_text("utf-8-sig").startswith("cluster,kind,date,before,after")
    assert read_csv("out/changes.csv") == []


@pytest.mark.parametrize("file_format", ["parquet", "jsonl"])
def test_the_findings_in_other_formats(file_format, survey, command):
    survey.to_csv("in.csv", index=False)
    command("cluster", "in.csv", "-o", "out", *FLAGS, "--sentiment", "--format", file_format)
    path = f"out/changes.{file_format}"
    table = pd.read_parquet(path) if file_format == "parquet" else pd.read_json(path, lines=True)
    assert str(table.date[0]).startswith("2025-02-20")


def test_the_workbook_holds_the_findings_with_charts(survey, command):
    survey.to_csv("in.csv", index=False)
    run = command("cluster", "in.csv", "-o", "out", *FLAGS, "--sentiment", "--format", "xlsx")
    book = openpyxl.load_workbook("out/assignments.xlsx")
    assert {"changes", "segments", "summary"} < set(book.sheetnames)
    sentences = [cell.value for cell in book["summary"]["A"][2:]]
    assert len(sentences) > 5
    assert all(sentence in run.err for sentence in sentences)
    assert sum("charts/chart" in name for name in zipfile.ZipFile("out/assignments.xlsx").namelist()) == 6
    assert not [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]


def test_the_summary_says_when_a_rise_did_not_last(model):
    rng = np.random.default_rng(0)
    days = rng.integers(180, size=len(TEXTS))
    own = SUBJECTS[0] == SUBJECTS
    days[own] = rng.integers(60, 130, size=own.sum())
    found = analyse(model, TEXTS, date=[FIRST + datetime.timedelta(day) for day in days.tolist()])
    assert any("rose from 0.0%" in one.text and "it fell to 0.0%" in one.text for one in found.summary)
