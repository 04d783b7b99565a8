"""The number of themes, and what may not disturb them: order, other columns, size, repeats and noise."""

import json

import numpy as np
import pytest
from synthetic import GARDEN, about, column, planted, read_csv, write_csv

from textshoal import TextClusterer, load
from textshoal.metrics import accuracy, ari, nmi

TEXTS, TRUTH = planted()
pytestmark = pytest.mark.filterwarnings("ignore:One cluster holds")


def gibberish(count, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join("".join(rng.choice([*"qwxzkjvbh"], 7)) for _ in range(4)) for _ in range(count)]


def some(values, count, seed=0):
    return [values[row] for row in np.random.default_rng(seed).permutation(len(values))[:count]]


@pytest.mark.parametrize("copies", [3, 15, 400])
def test_single_words_are_a_theme_each(copies):
    texts = ["pay", "parking", "management", "food", "hours"] * copies
    assert ari(texts, TextClusterer().fit_predict(texts)) == 1


@pytest.mark.parametrize("seed", range(3))
def test_brands_with_typos_are_a_theme_each(seed):
    brands = {"Colgate": "Colgat", "Sensodyne": "sensodine", "Oral-B": "oral b", "Aquafresh": "Aquafrsh"}
    brands |= {"Crest": "crest!", "Listerine": "Listerin", "Parodontax": "Paradontax"}
    rows = [
        (text, brand) for at, (brand, typo) in enumerate(brands.items()) for text in [brand] * (6 + 4 * at) + [typo]
    ]
    texts, truth = zip(*rows, strict=True)
    assert ari(truth, TextClusterer(random_state=seed).fit_predict(texts)) == 1


@pytest.mark.parametrize("count", [20, 200])
def test_log_lines_follow_their_templates(count):
    templates = [
        "Connection to {id} timed out after {n} ms",
        "User {n} failed to authenticate, session {id}",
        "Disk usage on volume {id} is at {n} percent",
        "Request {id} completed in {n} ms",
        "Worker {n} restarted, job {id} requeued",
    ]
    rng, truth = np.random.default_rng(0), templates * count
    texts = [line.format(id=f"{rng.integers(2**32):08x}", n=rng.integers(1, 500)) for line in truth]
    assert ari(truth, TextClusterer().fit_predict(texts)) == 1


@pytest.mark.parametrize(
    "name",
    """airline_complaints patient_feedback app_reviews restaurant_sentences restaurant_reviews bank_requests
    acl2020""".split(),
)
def test_real_feedback_gets_a_working_number(corpus, name):
    model = TextClusterer().fit(corpus(name)[0])
    assert 10 <= model.n_clusters_ <= 40
    assert model.clusters_[0].share < 0.15
    assert sum(one.share for one in model.clusters_ if one.mixed) < 0.3


def test_distinct_subjects_keep_their_own_number(corpus):
    subjects = ("card_arrival", "exchange_rate", "terminate_account", "passcode_forgotten")
    rows = list(zip(*corpus("banking77"), strict=True))
    texts, truth = zip(*(row for one in subjects for row in some([r for r in rows if r[1] == one], 40)), strict=True)
    assert accuracy(truth, TextClusterer().fit_predict(texts)) > 0.9


@pytest.mark.parametrize("k", ["auto", 20])
def test_fillers_swell_no_theme(corpus, k):
    texts = np.array(corpus("patient_feedback")[0], object)
    listed = texts == "Did not answer"
    assert set(TextClusterer(k).fit(texts).flags_[listed]) == {"non_answer"}
    texts[listed] = "Answer withheld by phone survey"
    labels = TextClusterer(k).fit_predict(texts)
    assert np.array_equal(labels == labels[listed][0], listed)


@pytest.mark.parametrize("k", [5, 12, "auto"])
def test_copies_draw_no_unrelated_rows(corpus, k, tmp_path):
    texts = some(corpus("banking77")[0], 600) + ["extra fee"] * 5000
    model = TextClusterer(k).fit(texts)
    assert k in ("auto", model.n_clusters_)
    assert model.clusters_[0].size >= 5000
    assert all("fee" in text.lower() or "extra" in text.lower() for text in np.array(texts)[model.labels_ == 0])
    model.save(tmp_path / "model.shoal")
    assert (load(tmp_path / "model.shoal").predict(texts) == model.labels_).all()


@pytest.mark.parametrize(
    "options", [{}, {"sample_size": 400}, {"method": "gsdmm+", "sample_size": 400}, {"method": "narrow"}], ids=str
)
def test_the_order_of_the_rows_changes_nothing(corpus, options):
    texts = np.array(some(corpus("airline_complaints")[0], 900) + ["so slow"] * 30, object)
    model, order = TextClusterer(**options).fit(texts), np.argsort(texts)
    other = TextClusterer(**options).fit(texts[order])
    assert (other.labels_ == model.labels_[order]).all()
    assert other.clusters_ == model.clusters_


def test_the_order_of_labelled_rows_changes_nothing():
    texts, labels = np.array(TEXTS, object), np.where(np.arange(200) < 30, TRUTH, "")
    forward, backward = (TextClusterer(8).fit(texts[::step], labels[::step]) for step in (1, -1))
    assert (forward.labels_ == backward.labels_[::-1]).all()


def test_other_columns_change_nothing(corpus, command):
    texts = corpus("airline_complaints")[0][:3000]
    for name, width in (("narrow", 0), ("wide", 400)):
        write_csv(f"{name}.csv", [["text", *range(width)], *([text, *"x" * width] for text in texts)])
        command("cluster", f"{name}.csv", "--text", "text", "-o", name)
    assert column("wide/assignments.csv", "cluster") == column("narrow/assignments.csv", "cluster")
    assert read_csv("wide/clusters.csv") == read_csv("narrow/clusters.csv")


@pytest.mark.parametrize("count", [2450, 4950, 9900, 30_000])
def test_a_few_more_rows_give_much_the_same(corpus, count):
    texts, truth = zip(*some(list(zip(*corpus("reddit_titles"), strict=True)), int(1.02 * count)), strict=True)
    fewer, more = TextClusterer().fit(texts[:count]), TextClusterer().fit(texts)
    assert fewer.n_clusters_ == pytest.approx(more.n_clusters_, rel=0.1)
    assert nmi(truth[:count], fewer.labels_) == pytest.approx(nmi(truth, more.labels_), abs=0.02)
    assert nmi(truth, more.labels_) > 0.22


def test_gibberish_is_doubtful_and_can_be_left_out(command):
    texts = TEXTS + gibberish(10)
    model = TextClusterer(5).fit(texts)
    assert set(model.flags_[200:]) == {"weak"}
    assert model.confidence_[200:].max() < 0.4
    assert model.predict_proba(texts).max(axis=1) == pytest.approx(model.confidence_, abs=1e-5)

    strict = TextClusterer(5, reject_weak=True).fit(texts)
    assert strict.labels_.tolist() == strict.predict(texts).tolist()
    assert np.flatnonzero(strict.labels_ < 0).tolist() == list(range(200, 210))

    write_csv("in.csv", [["text"], *zip(texts)])
    assert "in no count" in command("cluster", "in.csv", "-k", 5, "--reject-weak", "-o", "out").err
    assert column("out/clusters.csv", "size") == ["40"] * 5
    assert column("out/clusters.csv", "share") == ["0.2"] * 5
    with open("out/report.html", encoding="utf-8") as page:
        assert "10 fitted no theme well" in page.read()
    model.save("plain.shoal")
    for name, arguments in {"remembered": ["out/model.shoal"], "asked": ["plain.shoal", "--reject-weak"]}.items():
        command("assign", arguments[0], "in.csv", *arguments[1:], "-o", name)
        assert column(f"{name}/assignments.csv", "cluster")[200:] == ["-1"] * 10


def test_leftovers_are_marked_and_do_not_lead(command):
    rng = np.random.default_rng(0)
    leftovers = [" ".join(f"w{word}" for word in rng.integers(400, size=5)) for _ in range(120)]
    write_csv("in.csv", [["text"], *zip(TEXTS + about(GARDEN, 40) + leftovers)])
    run = command("cluster", "in.csv", "-k", 7, "--format", "jsonl", "-o", "out")
    with open("out/clusters.jsonl", encoding="utf-8") as table, open("out/report.html", encoding="utf-8") as page:
        clusters, report = [*map(json.loads, table)], page.read()
    assert [(one["cluster"], one["mixed"]) for one in clusters] == [(at, at == 0) for at in range(7)]
    assert run.err.index(f"(mixed) {clusters[0]['name']}") > run.err.index(clusters[6]["name"])
    assert report.index('href="#theme-0"') > report.index('href="#theme-6"')
    assert 'class="tag mixed"' in report
    assert [one.mixed for one in load("out/model.shoal").clusters_] == [one["mixed"] for one in clusters]
