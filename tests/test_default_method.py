"""What a user should get from a fit."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from synthetic import SUBJECTS, about, planted

from textshoal import TextClusterer, TextshoalError, TextshoalWarning, TextVectorizer
from textshoal.discovery.methods.consensus.word_vectors import has_giants, text_vectors
from textshoal.metrics import accuracy, ari

TEXTS, TRUTH = planted()
pytestmark = pytest.mark.filterwarnings("ignore:One cluster holds")


def test_five_subjects_are_found_without_k():
    model = TextClusterer().fit(TEXTS)
    assert accuracy(TRUTH, model.labels_) == 1
    assert {
        frozenset(" ".join(one.keywords).split()) <= frozenset(SUBJECTS[TRUTH[TEXTS.index(one.examples[0])]])
        for one in model.clusters_
    } == {True}
    assert min(one.stability for one in model.clusters_) > 0.9


@pytest.mark.parametrize("method", ["consensus", "gsdmm", "gsdmm+", "narrow"])
@pytest.mark.parametrize("k", [1, 3, 30])
def test_exactly_k_clusters_largest_first(method, k):
    model = TextClusterer(k, method).fit(TEXTS)
    sizes = np.bincount(model.labels_).tolist()
    assert sizes == [one.size for one in model.clusters_] == sorted(sizes, reverse=True)
    assert len(sizes) == len({one.name for one in model.clusters_}) == k
    assert (model.predict(TEXTS) == model.labels_).all()
    assert len({one.group for one in model.clusters_}) <= 12


def test_blanks_and_odd_values():
    model = TextClusterer().fit(["lost card", None, float("nan"), 42, ""])
    assert model.flags_[[1, 2, 4]].tolist() == ["empty"] * 3
    assert (model.labels_ >= 0).tolist() == [True, False, False, True, False]


def test_a_text_of_function_words_is_set_aside():
    model = TextClusterer(5).fit([*TEXTS, "it is what it is"])
    assert (model.labels_[-1], model.flags_[-1]) == (-1, "no_known_words")
    assert np.isfinite(model.confidence_).all()
    assert sum(one.size for one in model.clusters_) == len(TEXTS)


def test_non_answers_change_nothing():
    silent = [
        "n/a",
        "No comment.",
        "don't know",
        "Nothing",
        "-",
        "N/A",
        "I don’t know, sorry",
        "keine Ahnung",
        "没有",
        "???",
    ] * 10
    model = TextClusterer().fit(TEXTS + silent)
    assert set(model.flags_[len(TEXTS) :]) == {"non_answer"}
    assert (model.labels_[: len(TEXTS)] == TextClusterer().fit(TEXTS).labels_).all()


@pytest.mark.parametrize("count", [1, 2, 5, 10])
@pytest.mark.parametrize("method", ["consensus", "gsdmm", "gsdmm+"])
def test_very_few_rows(count, method):
    assert TextClusterer(method=method).fit(TEXTS[:count]).labels_.min() == 0


def test_copies_are_counted_and_distort_nothing():
    model = TextClusterer(5).fit(TEXTS + TEXTS[:1] * 3000)
    assert accuracy(TRUTH, model.labels_[:200]) == 1
    assert set(model.labels_[200:]) == {0}
    examples = model.clusters_[0].examples
    assert model.clusters_[0].size == 3040
    assert len(set(examples)) == len(examples) > 1
    assert all(model.labels_[TEXTS.index(text)] == 0 for text in examples)


def test_every_row_the_same():
    (cluster,) = TextClusterer().fit(["The printer is broken"] * 50).clusters_
    assert set(cluster.keywords) == {"printer", "broken"}


def test_one_word_and_fifty_thousand_words_join_their_subject():
    huge = " ".join(np.random.default_rng(0).choice(SUBJECTS["parcel"], 50_000))
    for method in ("consensus", "gsdmm", "gsdmm+"):
        labels = TextClusterer(5, method).fit([*TEXTS, "courier", huge]).labels_
        assert labels[-1] == labels[-2] == labels[TRUTH.index("parcel")]


def test_many_tiny_themes_are_believed_when_their_words_divide_cleanly():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"t{row // 5}w{word}" for word in rng.permutation(9)[:4]) for row in range(100)]
    assert TextClusterer().fit(texts).n_clusters_ == 20


def test_the_vectorizer_skips_boilerplate():
    vectorizer = TextVectorizer()
    counts = vectorizer.fit_transform([f"{text}. Acme Widgets" for text in TEXTS])
    assert counts.sum() == TextVectorizer().fit_transform(TEXTS).sum()


def test_boilerplate_is_ignored():
    model = TextClusterer().fit(
        [f"Dear support team, {text}. Kind regards, Acme Widgets head office" for text in TEXTS]
    )
    assert accuracy(TRUTH, model.labels_) == 1
    assert not {"support", "team", "acme", "office"} & {
        word for one in model.clusters_ for word in " ".join(one.keywords).split()
    }


def test_names_show_one_real_form_and_phrases():
    invoices = [
        f"{form} {word}"
        for form in ("invoice", "invoices", "invoiced", "invoice")
        for word in ("wrong", "missing", "late")
    ]
    cards = [f"credit card {word} {number}" for word in ("stolen", "blocked", "expired") for number in range(4)]
    names = {one.keywords[0]: one.name for one in TextClusterer(2).fit(invoices + cards).clusters_}
    assert set(names) == {"invoice", "credit card"}
    assert names["invoice"].count("invoic") == 1


def test_a_giant_cluster_brings_a_warning():
    with pytest.warns(TextshoalWarning, match="One cluster holds .* try"):
        TextClusterer(5).fit(TEXTS + TEXTS[:1] * 1000)


def test_the_seed_alone_decides():
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    model = TextClusterer(12, n_jobs=1).fit(TEXTS)
    other = clone(model).set_params(n_jobs=2).fit(TEXTS)
    assert other.clusters_ == model.clusters_
    assert (other.confidence_ == model.confidence_).all()
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002
    assert ari(model.labels_, TextClusterer(12, random_state=1).fit(TEXTS).labels_) < 1
    script = f"from textshoal import TextClusterer; print(TextClusterer(12).fit({TEXTS!r}).labels_.tolist())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == str(model.labels_.tolist())


def test_a_text_between_two_subjects_is_doubtful():
    rows = TextClusterer(5).fit(TEXTS).assign(["courier parcel", "courier password"])
    assert rows.confidence[0] > 0.9 > rows.confidence[1]
    assert rows.second[0] == -1
    assert rows.second[1] not in (-1, rows.labels[1])


def test_min_size():
    texts = [*TEXTS, *about(["volcano", "lava", "ash", "crater", "magma"], 8)]
    assert min(one.size for one in TextClusterer(6).fit(texts).clusters_) == 8
    for k in (6, "auto"):
        assert min(one.size for one in TextClusterer(k, min_size=10).fit(texts).clusters_) >= 10
    with pytest.raises(TextshoalError, match="min_size"):
        TextClusterer(6, min_size=50).fit(texts)


def test_columns_weights_and_the_notebook_view():
    model = TextClusterer(5).fit(pd.Series(TEXTS, index=range(500, 700)), sample_weight=[101] + [1] * 199)
    assert model.clusters_[0].size == 140
    assert ari(model.labels_, TextClusterer(5).fit(pl.Series(TEXTS)).labels_) == 1
    assert "&lt;b&gt;" in model.rename({0: "<b>"})._repr_mimebundle_()["text/html"]


@given(
    st.lists(st.one_of(st.text(max_size=20), st.sampled_from(TEXTS[:9])), max_size=12),
    st.sampled_from(["auto", 2, 4]),
    st.sampled_from(["consensus", "gsdmm", "gsdmm+", "narrow"]),
)
def test_any_strings_give_labels_or_our_error(texts, k, method):
    try:
        model = TextClusterer(k, method, n_jobs=1).fit(texts)
    except TextshoalError as error:
        too_few = len(set(texts) & set(TEXTS)) < (1 if k == "auto" else k)
        assert too_few or (method == "narrow" and re.search("`narrow_|`method`", str(error)))
        return
    assert len(model.labels_) == len(texts)
    assert (model.predict(texts) == model.labels_).all()
    assert set(model.labels_) - {-1} == set(range(model.n_clusters_ if k == "auto" else k))
    assert np.isfinite(model.confidence_).all()


def test_a_much_repeated_text_gets_its_own_cluster_only_on_its_own_subject():
    texts, _ = planted()
    model = TextClusterer().fit(texts + ["The website is down"] * 60 + ["Website down today"] * 40 + texts[:1] * 50)
    assert np.flatnonzero(model.labels_ == model.labels_[200]).tolist() == list(range(200, 300))
    assert model.n_clusters_ == 6


def test_an_array_of_one_column_is_that_column():
    texts, _ = planted()
    assert TextClusterer(5).fit(np.array(texts, object)[:, None]).clusters_ == TextClusterer(5).fit(texts).clusters_


@pytest.mark.parametrize("n_pairs", [0, 20])
def test_broad_texts_whose_words_seldom_meet(n_pairs):
    texts = [f"w{at // 3} only{at}" for at in range(4500)] + [f"w{at} w{at + 50}" for at in range(n_pairs)]
    first, second = (text_vectors(TextVectorizer(pretokenized=True).fit_transform(texts))[1] for _ in range(2))
    assert np.isfinite(first).all() and (first == second).all()


@pytest.mark.parametrize(
    ("largest", "expected"),
    [([70], True), ([24, 24, 14], True), ([22, 14, 13, 12], True), ([12, 11, 10, 9], False), ([16, 8, 8], False)],
)
def test_most_texts_may_fall_into_one_cluster_of_a_chain_or_into_a_few(largest, expected):
    sizes = largest + [1] * (100 - sum(largest))
    assert has_giants(np.repeat(np.arange(len(sizes)), sizes)) == expected
