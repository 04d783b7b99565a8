"""A tone for each text and theme: judged, taught by labels or by scores, corrected, and checked by a sample."""

import warnings
from collections import Counter

import numpy as np
import openpyxl
import pytest
from doors import App
from synthetic import column, planted, read_csv, write_csv

from textshoal import TextClusterer, TextshoalWarning, analyse, load
from textshoal.app import actions
from textshoal.themes.labels import without_tone
from textshoal.themes.tones import _left_out_errors

pytestmark = pytest.mark.filterwarnings("ignore::textshoal.TextshoalWarning")
SIGNS = {"positive": "+", "neutral": "0", "negative": "-"}
WORDS = {
    "en": (
        {"Food": ["the soup", "the pasta", "the dessert"], "Staff": ["the waiter", "the barman", "the hostess"]},
        {
            "positive": ["was wonderful", "was great"],
            "neutral": ["was there", "came at six"],
            "negative": ["was awful", "was bad"],
        },
    ),
    "fi": (
        {
            "Food": ["keitto ja leipä", "pasta ja leipä", "kakku ja leipä"],
            "Staff": ["tarjoilija ja kokki", "baarimikko ja kokki"],
        },
        {
            "positive": ["olivat ihania", "olivat mainioita"],
            "neutral": ["olivat siellä"],
            "negative": ["olivat kamalia", "olivat surkeita"],
        },
    ),
}
FRAME = [
    {"name": "Food", "keywords": "soup, pasta, dessert, leipä"},
    {"name": "Staff", "keywords": "waiter, barman, hostess, kokki"},
]


def reviews(language, count=200, seed=0):
    """Synthetic reviews of two sentences, and each one's tone in each theme."""
    subjects, feelings = WORDS[language]
    rng = np.random.default_rng(seed)
    texts, tones = [], []
    for _ in range(count):
        own = {name: str(rng.choice(list(feelings))) for name in subjects}
        texts.append(" ".join(f"{rng.choice(subjects[name])} {rng.choice(feelings[own[name]])}." for name in subjects))
        tones.append(own)
    return texts, tones


def cell(tones):
    return "|".join(f"{name} ({SIGNS[tone]})" for name, tone in tones.items())


def tones_by_name(model, texts, **options):
    names = {one.cluster: one.name for one in model.clusters_}
    found = analyse(model, texts, sentiment=True, **options).tones
    return [{names[theme]: tone for theme, tone in own.items()} for own in found]


def agreement(found, truth):
    return np.mean(
        [own.get(name) == tone for own, true in zip(found, truth, strict=True) for name, tone in true.items()]
    )


@pytest.mark.parametrize(
    ("label", "parts"),
    [
        ("Food (-)", ("Food", -1)),
        ("Food(+)", ("Food", 1)),
        ("Food ( 0 )", ("Food", 0)),
        ("Food (−)", ("Food", -1)),
        ("Food (hot)", ("Food (hot)", None)),
        ("(+)", ("(+)", None)),
        ("Type O (-)", ("Type O (-)", None)),
    ],
)
def test_a_label_may_carry_a_tone_unless_a_theme_has_that_very_name(label, parts):
    assert without_tone(label, {"type o (-)"}) == parts


def test_leaving_a_text_out_is_the_same_as_fitting_without_it():
    rng = np.random.default_rng(0)
    points, targets, texts = rng.normal(size=(12, 5)), rng.normal(size=12), np.arange(12) // 3
    inverse = np.linalg.inv(points @ points.T + np.eye(12))
    for text, errors in enumerate(_left_out_errors(inverse, inverse @ targets, texts).reshape(4, 3)):
        rest = texts != text
        weights = np.linalg.solve(points[rest].T @ points[rest] + np.eye(5), points[rest].T @ targets[rest])
        assert errors == pytest.approx(targets[~rest] - points[~rest] @ weights)


@pytest.mark.parametrize("options", [("--multi",), ()])
def test_every_output_has_the_same_weighted_counts(options, command):
    texts, truth = reviews("en")
    weights = np.random.default_rng(0).integers(1, 4, len(texts))
    write_csv("in.csv", [("text", "w"), *zip(texts, weights.tolist(), strict=True)])
    write_csv("frame.csv", [("name", "keywords"), *(row.values() for row in FRAME)])
    flags = ("--codeframe", "frame.csv", "-k", "2", "--sentiment", "--weight", "w", *options)
    run = command("cluster", "in.csv", "-o", "out", *flags)
    rows = read_csv("out/codings.csv" if options else "out/assignments.csv")
    counts = Counter()
    for at, row in enumerate(rows):
        counts[row["cluster_name"], row["tone"]] += weights[int(row["row"]) - 1 if options else at]
    themes = read_csv("out/clusters.csv")
    assert {(row["name"], tone): int(row[tone]) for row in themes for tone in SIGNS if int(row[tone])} == counts
    assert all(sum(int(row[tone]) for tone in SIGNS) == int(row["size"]) for row in themes)
    assert "Most praised" in run.out + run.err or "Most complained of" in run.out + run.err
    if options:
        assert np.mean([truth[int(row["row"]) - 1][row["cluster_name"]] == row["tone"] for row in rows]) > 0.95
        for row in themes:
            for tone in SIGNS:
                assert {truth[texts.index(text)][row["name"]] for text in row[f"{tone}_examples"].splitlines()} == {
                    tone
                }

    command("cluster", "in.csv", "-o", "book", *flags, "--format", "xlsx")
    header, *cells = openpyxl.load_workbook("book/assignments.xlsx")["clusters"].values
    assert [row[header.index("negative")] for row in cells] == [int(row["negative"]) for row in themes]


def test_labels_teach_the_tones_of_any_language_and_a_sample_grades_them(tmp_path):
    texts, truth = reviews("fi")
    with pytest.warns(TextshoalWarning, match="only English"):
        untaught = tones_by_name(TextClusterer(2, multi=True, codeframe=FRAME).fit(texts), texts)
    assert {tone for own in untaught for tone in own.values()} == {""}

    labels = {row: cell(truth[row]) for row in range(60)}
    model = TextClusterer(2, multi=True, codeframe=FRAME, label_kind="random").fit(texts, labels)
    assert [one.name for one in model.clusters_] == ["Food", "Staff"]
    graded = analyse(model, texts, sentiment=True).tone_agreement
    assert graded.n_tones == 120 and graded.low < graded.share <= graded.high and graded.share > 0.8
    model.save(tmp_path / "model.shoal")
    later, later_truth = reviews("fi", seed=1)
    assert agreement(tones_by_name(load(tmp_path / "model.shoal"), later), later_truth) > 0.9
    assert analyse(model, later, sentiment=True).tone_agreement is None


def test_a_sample_does_not_grade_the_tones_that_it_taught():
    texts = [f"{text} Visit {number * 7919}x." for number, text in enumerate(reviews("fi")[0])]
    labels = {row: cell(own) for row, own in enumerate(reviews("fi", 100, seed=5)[1])}
    model = TextClusterer(2, multi=True, codeframe=FRAME, label_kind="random").fit(texts, labels)
    assert analyse(model, texts, sentiment=True).tone_agreement.share < 0.5


@pytest.mark.parametrize("best", ["high", "low"])
def test_scores_teach_the_tones_and_a_later_file_needs_none(best, command):
    texts, truth = reviews("fi", 400)
    points = {"positive": 1, "neutral": 0, "negative": -1}
    scores = [3 + (1 if best == "high" else -1) * sum(map(points.get, own.values())) for own in truth]
    write_csv("in.csv", [("text", "stars"), *zip(texts, scores, strict=True)])
    write_csv("frame.csv", [("name", "keywords"), *(row.values() for row in FRAME)])
    write_csv("later.csv", [["text"], *([text] for text in texts)])
    flags = ("--codeframe", "frame.csv", "-k", "2", "--multi", "--sentiment", "--score", "stars", "--score-best", best)
    command("cluster", "in.csv", "-o", "out", *flags)
    command("assign", "out/model.shoal", "later.csv", "-o", "later")
    rows = read_csv("later/codings.csv")
    assert [row["tone"] for row in rows] == column("out/codings.csv", "tone")
    pairs = [(truth[int(row["row"]) - 1][row["cluster_name"]], row["tone"]) for row in rows]
    assert np.mean([true == found for true, found in pairs if true != "neutral"]) > 0.9


def test_a_persons_tone_holds_through_a_merge_and_a_change_of_themes():
    texts, _ = reviews("en")
    texts.append("the soup was wonderful. the waiter was there.")
    model = TextClusterer(2, multi=True, codeframe=FRAME).fit(texts)
    model.partial_fit(texts, {200: "Food (-)|Staff"})
    assert tones_by_name(model, texts)[200]["Food"] == "negative"
    assert tones_by_name(model.merge(["Staff", "Food"]), texts)[200] == {"Staff": "negative"}


def test_the_app_filters_corrects_and_learns_tones(tmp_path):
    texts, _ = reviews("en")
    texts += [f"the soup was sick at table {number}." for number in range(20)]
    app = App(tmp_path, texts, FRAME, multi=True, n_clusters=2, sentiment=True)
    food = app.themes["Food"]["cluster"]

    def rows(tone):
        return {one["row"] for one in app.rows(theme=food, tone=tone)}

    slang = set(range(200, 220))
    assert slang <= rows("negative")
    app.do(actions.Tone(rows=list(range(200, 208)), tone="positive", theme=food))
    assert slang & rows("positive") == set(range(200, 208))
    app.do(actions.Correct(rows=[200]))
    app.do(actions.Learn())
    app.reopen()
    assert slang <= rows("positive")
    counts = app.themes["Food"]["tones"]
    assert [counts[tone] for tone in SIGNS] == [len(rows(tone)) for tone in SIGNS]


def test_accepting_a_sampled_row_in_the_app_accepts_its_tones(tmp_path):
    app = App(tmp_path, reviews("en")[0], FRAME, multi=True, n_clusters=2, sentiment=True)
    app.do(actions.Draw(60))
    app.do(actions.Correct(rows=[one["row"] for one in app.rows(show="sample")]))
    app.do(actions.Learn())
    graded = app.step.analysed.findings.tone_agreement
    assert graded.n_tones == 120 and graded.share > 0.8


@pytest.mark.parametrize("kind", ["reversed", "unrelated"])
def test_scores_that_do_not_go_with_the_words_teach_no_tones(kind):
    texts = [f"{text} was {word}" for text in planted(30)[0] for word in ("wonderful", "terrible")]
    scores = [1, 5] * 150 if kind == "reversed" else [1, 1, 5, 5] * 75
    model = TextClusterer(5).fit(texts)
    with warnings.catch_warnings(record=True, action="always") as said:
        found = analyse(model, texts, score=scores, sentiment=True)
    assert found.tones == analyse(model, texts, sentiment=True).tones
    assert any("score_best" in str(one.message) for one in said) == (kind == "reversed")
