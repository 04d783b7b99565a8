"""The estimators on matrices, and the measures."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from synthetic import SUBJECTS, planted

import textshoal as ts
from textshoal import metrics

TEXTS, TRUTH = planted()
COUNTS = ts.TextVectorizer().fit_transform(TEXTS)


def checks_that_do_not_apply(estimator):
    if isinstance(estimator, ts.CentroidClassifier):
        return {
            "check_classifiers_classes": "-1 marks an unlabelled row",
            **dict.fromkeys(
                ["check_classifiers_regression_target", "check_supervised_y_no_nan"],
                "any value is a label, and NaN is none",
            ),
            "check_supervised_y_2d": "a column of labels is taken without a warning",
        }
    if hasattr(estimator, "predict_proba"):
        sparse_checks = ["check_estimator_sparse_array", "check_estimator_sparse_matrix"]
        as_classifier = dict.fromkeys(sparse_checks, "they take whatever has predict_proba for a classifier")
        return as_classifier | checks_that_do_not_apply(ts.ThresholdKMeans())
    needs_counts = estimator.__sklearn_tags__().input_tags.positive_only
    return {"check_clustering": "its blobs have negative values, which are not counts"} if needs_counts else {}


@parametrize_with_checks(
    [
        ts.GSDMM(10, n_iter=3),
        ts.GSDMMPlus(2, 10, n_iter=3),
        ts.ConsensusClustering(2, n_jobs=1),
        ts.SphericalKMeans(3, 2),
        ts.ThresholdKMeans(),
        ts.MergeTree(),
        ts.DistributionWeighting(),
        ts.CentroidClassifier(),
    ],
    expected_failed_checks=checks_that_do_not_apply,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "estimator", [ts.GSDMM(), ts.GSDMMPlus(5), ts.ConsensusClustering(), ts.SphericalKMeans(5)], ids=repr
)
def test_a_cloned_and_pickled_pipeline_finds_the_subjects(estimator):
    pipeline = pickle.loads(pickle.dumps(clone(make_pipeline(ts.TextVectorizer(), estimator)).fit(TEXTS)))
    texts, truth = planted(seed=1)
    assert metrics.accuracy(truth, pipeline.predict(texts)) > 0.95


def test_gsdmm_describes_its_clusters():
    vectorizer = ts.TextVectorizer().fit(TEXTS)
    model = ts.GSDMM(alpha=0, n_iter=8).fit(COUNTS)
    assert {frozenset(words) for words in model.top_words(vectorizer.get_feature_names_out())} == set(
        map(frozenset, SUBJECTS.values())
    )
    np.testing.assert_allclose(model.word_distribution_.sum(axis=1), 1)
    np.testing.assert_allclose(model.predict_proba(COUNTS).sum(axis=1), 1)
    assert len(model.history_) == 8
    assert model.history_[0].moved > model.history_[-1].moved
    assert model.history_[-1].clusters == model.n_clusters_ == 5


def test_gsdmm_plus_switches():
    merged, unmerged = ts.GSDMMPlus(2).fit(COUNTS), ts.GSDMMPlus(2, merge=False).fit(COUNTS)
    assert merged.n_clusters_ == 2 < unmerged.n_clusters_
    assert 0 < merged.entropy_weights_.min() <= merged.entropy_weights_.max() == 1
    for switch in ("adaptive_init", "entropy_weights"):
        assert ts.GSDMMPlus(2, **{switch: False}).fit(COUNTS).history_ != merged.history_


def test_the_merge_tree_joins_fine_clusters():
    fine = [f"{subject}{at % 3}" for at, subject in enumerate(TRUTH)]
    tree = ts.MergeTree(5).fit(COUNTS, fine)
    assert metrics.accuracy(TRUTH, tree.labels_) == metrics.accuracy(fine, tree.cut(15)) == 1


@pytest.mark.parametrize(
    ("estimator", "counts", "words"),
    [
        (ts.GSDMM(beta=0), COUNTS, "beta must be above 0"),
        (ts.GSDMMPlus(201), COUNTS, "only 200 texts"),
        (ts.GSDMM(), np.zeros((3, 2)), "vocabulary is empty"),
    ],
)
def test_clear_errors(estimator, counts, words):
    with pytest.raises(ts.TextshoalError, match=words):
        estimator.fit(counts)


def test_measures_on_a_table_worked_by_hand():
    # Class a: 3 in cluster 0 and 1 in cluster 2. Class b: 1 in cluster 0 and 1 in cluster 1.
    found = metrics.evaluate(list("aaaabb"), [0, 0, 0, 2, 0, 1])
    assert found["acc"] == pytest.approx(4 / 6)
    assert found["purity"] == pytest.approx(5 / 6)
    assert found["macro_purity"] == pytest.approx((3 / 4 + 1 + 1) / 3)
    assert found["gm"] == pytest.approx(np.sqrt(5 / 6 * (8 / 9 + 2 / 3) / 2))
    assert found["fm"] == pytest.approx(4 / 6 * 3 / 4 + 2 / 6 * 2 / 3)
    assert found["fm_clusters"] == pytest.approx(4 / 6 * 3 / 4 + 1 / 6 * 2 / 3 + 1 / 6 * 2 / 5)


def test_similarities_equal_the_means_over_pairs():
    vectors, labels = np.random.default_rng(0).random((9, 4)), np.repeat([0, 1, 2], 3)
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines, same = unit @ unit.T, labels == labels[:, None]
    assert metrics.intra_similarity(vectors, labels) == pytest.approx(cosines[same & ~np.eye(9, dtype=bool)].mean())
    assert metrics.inter_similarity(vectors, labels) == pytest.approx(cosines[~same].mean())
