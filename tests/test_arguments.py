"""What Python callers pass, and what they are told."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.utils import get_tags
from synthetic import planted, planted_file

import textshoal as ts
from textshoal import TextClusterer, TextshoalError, TextshoalWarning, load

TEXTS, TRUTH = planted(12)
LABELS = TRUTH[:25] + [None] * 35


@pytest.mark.parametrize(
    "y", [dict(enumerate(TRUTH[:25])), np.array(LABELS)[:, None], pd.DataFrame({"y": LABELS})], ids=type
)
def test_labels_are_read_by_row(y):
    assert TextClusterer().fit(TEXTS, y).clusters_ == TextClusterer().fit(TEXTS, LABELS).clusters_


@pytest.mark.parametrize("y", [{"card": "a"}, {60: "a"}, set(range(60)), np.zeros((60, 2))], ids=type)
def test_labels_that_are_not_by_row_are_refused(y):
    with pytest.raises(TextshoalError, match=r"rows, from 0|an entry for each"):
        TextClusterer().fit(TEXTS, y)


def test_minus_one_brings_a_warning_where_it_looks_like_a_class():
    with pytest.warns(TextshoalWarning, match="as strings"):
        assert TextClusterer().fit(TEXTS, [-1, 0, 1] * 20).n_clusters_ == 2
    with warnings.catch_warnings(action="error"):
        assert TextClusterer().fit(TEXTS, ["-1", "0", "1"] * 20).n_clusters_ == 3
        assert TextClusterer().fit(TEXTS, [-1, 0, 1, 2] * 15).n_clusters_ == 3


@pytest.mark.parametrize("weights", [np.full((60, 1), 2), 2, [[2]] * 60], ids=type)
def test_weights_and_jobs_as_scikit_learn_takes_them(weights):
    assert [one.size for one in TextClusterer(5, n_jobs=-2).fit(TEXTS, sample_weight=weights).clusters_] == [24] * 5


def test_options_of_another_method_bring_a_warning(command):
    with pytest.warns(TextshoalWarning, match="ignores `alpha`, `n_iter`, `narrow_b`"):
        TextClusterer(5, alpha=1, n_iter=3, narrow_b=2).fit(TEXTS)
    with warnings.catch_warnings(action="error"):
        TextClusterer(5, "gsdmm", alpha=1, n_iter=3).fit(TEXTS)
    assert "ignores --n-iter;" in command("cluster", planted_file("in.csv"), "--n-iter", 3, "-o", "out").err


def test_two_themes_renamed_alike_bring_a_warning():
    with pytest.warns(TextshoalWarning, match="merge them"):
        TextClusterer(5).fit(TEXTS).rename({0: "Cards", 1: "cards "})


def test_what_labels_taught_survives_renaming_and_saving(tmp_path):
    model = TextClusterer().fit([*TEXTS, "courier password"], [*LABELS, None])
    promoted, rows = model.promoted_words_["card"], model.rows_to_label_.tolist()
    model.rename({"card": "Lost cards"}).save(tmp_path / "m.shoal")
    for one in (model, load(tmp_path / "m.shoal")):
        assert one.promoted_words_["Lost cards"] == promoted != []
        assert one.rows_to_label_.tolist() == rows != []


def test_errors_name_parameters_in_python_and_flags_in_the_command(command):
    with pytest.raises(TextshoalError, match="leave out `embed`"):
        TextClusterer(method="gsdmm", embed=True).fit(TEXTS)
    assert command("cluster", planted_file("in.csv"), "--method", "gsdmm", "--embed", "-o", "out").refuses(
        "out --embed"
    )
    assert command("cluster", "in.csv", "--jobs", 0, "-o", "out").refuses("--jobs must")


@pytest.mark.parametrize("estimator", [TextClusterer(), ts.TextVectorizer(), ts.TermSelector()], ids=repr)
def test_the_tags_of_the_estimators_on_texts(estimator):
    tags = get_tags(estimator).input_tags
    assert (tags.string, tags.one_d_array, tags.allow_nan, tags.two_d_array) == (True, True, True, False)
    estimator.fit(np.array([*TEXTS, np.nan], object))


def test_the_tags_say_when_labels_are_needed():
    estimators = [
        ts.SphericalKMeans(),
        TextClusterer(),
        ts.SphericalKMeans(seeded=True),
        TextClusterer(method="guided"),
    ]
    assert [get_tags(one).target_tags.required for one in estimators] == [False, False, True, True]
