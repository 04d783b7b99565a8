"""Term weights from labels, and the guided method."""

import numpy as np
import pytest
from synthetic import SUBJECTS, column, planted, write_csv

import textshoal as ts
from textshoal.metrics import accuracy

TEXTS, TRUTH = planted()


def few_labels(truth, each=3, leave_out=()):
    return [name if truth[:at].count(name) < each and name not in leave_out else None for at, name in enumerate(truth)]


def names_of(model):
    return [model.clusters_[label].name for label in model.labels_]


@pytest.mark.parametrize("basis", ["tf", "ntf", "tfidf", "ntfidf"])
def test_weights_equal_the_papers_equations(basis):
    counts = np.random.default_rng(0).poisson(1.5, (30, 8)) + np.eye(30, 8)
    y = np.array([0] * 6 + [1] * 10 + [2] * 8 + [-1] * 6)
    idf = np.log10(1 + 30 / (counts > 0).sum(axis=0))
    values = (counts / counts.sum(axis=1, keepdims=True) if basis[0] == "n" else counts) * (
        idf if "idf" in basis else 1
    )
    classes = [values[y == name] for name in range(3)]
    deviations = (
        values[y >= 0].std(axis=0),
        np.mean([own.std(axis=0) for own in classes], axis=0),
        np.std([own.mean(axis=0) for own in classes], axis=0),
    )
    weighting = ts.DistributionWeighting(-0.5, -1, 0.5, tf=0.5, idf=2, basis=basis).fit(counts, y)
    np.testing.assert_allclose([weighting.sd_, weighting.acsd_, weighting.icsd_], deviations, rtol=1e-3, atol=1e-5)
    sd, acsd, icsd = (own + np.quantile(own[own > 0], 0.1) for own in deviations)
    np.testing.assert_allclose(
        weighting.transform(counts).toarray(), counts**0.5 * idf**2 * sd**-0.5 / acsd * icsd**0.5, rtol=1e-3
    )


def test_zero_deviations_and_unseen_words():
    counts, y = np.array([[1, 1, 0], [1, 0, 0], [1, 0, 2]]), ["a", "b", None]
    plain, shrunk = (
        ts.DistributionWeighting(basis="tf", shrinkage=amount).fit(counts, y).weights_ for amount in (0, 2)
    )
    assert np.isfinite([plain, shrunk]).all()
    assert plain[2] == 0 < min(plain[0], shrunk[2])


def test_the_papers_three_uses_and_the_search():
    y, counts = few_labels(TRUTH, 10), ts.TextVectorizer().fit_transform(TEXTS)
    weighting = ts.DistributionWeighting(search=True).fit(counts, y)
    rows = weighting.transform(counts)
    assert len(weighting.search_scores_) == 125
    assert weighting.search_scores_[weighting.exponents_] == max(weighting.search_scores_.values())
    assert ts.CentroidClassifier().fit(rows, y).predict(rows).tolist() == TRUTH
    seeded = ts.SphericalKMeans(seeded=True).fit(rows, y)
    assert seeded.classes_[seeded.labels_].tolist() == TRUTH
    assert ts.SphericalKMeans(7, n_init=10).fit(rows).objective_ >= ts.SphericalKMeans(7, n_init=1).fit(rows).objective_


def test_a_few_labels_name_the_clusters_and_are_kept():
    y = few_labels(TRUTH, 2)
    y[-1] = wrong = next(name for name in SUBJECTS if name != TRUTH[-1])
    model = ts.TextClusterer(method="guided").fit([*TEXTS, ""], [*y, "app"])
    assert names_of(model) == [*TRUTH[:-1], wrong, "app"]
    assert set(" ".join(model.promoted_words_["parcel"]).split()) & set(SUBJECTS["parcel"])
    assert len(model.rows_to_label_)
    assert all(y[row] is None for row in model.rows_to_label_)


def test_labels_that_cut_across_the_subjects_are_followed(tmp_path):
    moods = ["angry", "pleased"] * 100
    texts = [f"{text} {'awful' if mood == 'angry' else 'lovely'}" for text, mood in zip(TEXTS, moods, strict=True)]
    model = ts.TextClusterer().fit(texts, moods[:40] + [None] * 160)
    assert names_of(model) == moods
    assert model.promoted_words_["angry"][0] == "awful"
    model.save(tmp_path / "m.shoal")
    assert (
        ts.load(tmp_path / "m.shoal").partial_fit([f"{text} novel" for text in texts]).labels_ == model.labels_
    ).all()


def test_extra_clusters_are_the_unlabelled_subjects():
    model = ts.TextClusterer(5).fit(TEXTS, few_labels(TRUTH, leave_out=("card", "app", "login", "invoice")))
    assert accuracy(TRUTH, model.labels_) == 1
    assert names_of(model)[TRUTH.index("parcel")] == "parcel"


def test_spellings_of_a_label_are_one_and_a_single_example_is_enough():
    y = few_labels(TRUTH, 1)
    for row, spelling in zip(
        np.flatnonzero(np.array(TRUTH) == "card"), ["Lost  card", "Lost card", " lost CARD ", "Lost card"], strict=False
    ):
        y[row] = spelling
    assert names_of(ts.TextClusterer().fit(TEXTS, y)) == [name.replace("card", "Lost card") for name in TRUTH]


@pytest.mark.parametrize(
    ("k", "y", "words"),
    [
        ("auto", [None] * 200, "No row has a label"),
        ("auto", ["a"] + [""] * 199, "second name"),
        (2, TRUTH, "5 names"),
        (5, None, "needs labels"),
        (5, ["a"], "each of the 200"),
    ],
)
def test_clear_errors(k, y, words):
    with pytest.raises(ts.TextshoalError, match=words):
        ts.TextClusterer(k, "guided").fit(TEXTS, y)


def test_the_labels_option(command):
    write_csv("in.csv", [("text", "Theme"), *zip(TEXTS, few_labels(TRUTH, 2), strict=True)])
    assert "promoted most" in command("cluster", "in.csv", "--labels", "theme", "-o", "out").err
    assert column("out/assignments.csv", "cluster_name") == TRUTH
    assert all(column("out/clusters.csv", "promoted_words"))
    assert (
        [TEXTS[int(row) - 1] for row in column("out/label_next.csv", "row")]
        == column("out/label_next.csv", "text")
        != []
    )
