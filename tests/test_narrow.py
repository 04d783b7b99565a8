"""The narrow-domain method, stage by stage, on corpora small enough to work out on paper."""

import numpy as np
import pytest
from synthetic import column, planted, planted_file

from textshoal import TermSelector, TextClusterer, TextshoalError, ThresholdKMeans
from textshoal.discovery.methods.narrow.fit import choose_threshold
from textshoal.discovery.methods.narrow.term_groups import evolve_groups, largest_groups

# f is in 4 texts; a, b and c in 2 each; x and y in 3 and 1. With a = 4, a pair is good if m > 0.75 * DFmin.
# Near f: a, b, c, x. Good: f-a, f-b, a-b, f-c (m = 2 each) and y's pairs, but not f-x (m = 1) or c-x (m = 1).
PAPER = [text.split() for text in ("f a b x", "f a b", "f c x y", "c f", "x")]


@pytest.mark.parametrize(
    ("model", "a", "candidates"), [(1, 4, "abcf"), (2, 4, "abcf"), (3, 4, "abcfx"), (1, 1, "abcfx")]
)
def test_frequent_words_and_candidates(model, a, candidates):
    selector = TermSelector(3, a, 2, model=model, search="exact").fit(PAPER)
    assert selector.frequent_words_ == ["f"]
    assert selector.candidates_ == list(candidates)


def test_model_1_takes_good_pairs_that_model_2_does_not():
    # p and q are each near f once, which is too few, but they are together twice.
    texts = [text.split() for text in ("f p q", "p q", "f g", "f g")]
    candidates = [TermSelector(2, 4, 2, model=model, search="exact").fit(texts).candidates_ for model in (1, 2)]
    assert candidates == [list("fgpq"), list("fg")]


def test_groups_of_b_terms():
    assert TermSelector(3, 4, 2, search="exact").fit(PAPER).terms_ == list("abcf")
    selector = TermSelector(3, 4, 3, search="exact").fit(PAPER)
    assert selector.terms_ == list("abf")
    assert selector.transform([["a", "a", "z"]]).toarray().tolist() == [[1, 0, 0]]


@pytest.mark.parametrize("size", [2, 3])
def test_every_genetic_group_is_valid_by_the_exact_rule(size):
    held = np.random.default_rng(0).random((40, 60)) < 0.15
    groups = evolve_groups(held, size, 30, np.random.default_rng(0))
    terms = sorted({term for group in groups for term in group})
    assert 20 <= len(terms) <= 30
    assert all(len(group) >= size and held[:, group].all(axis=1).sum() >= 2 for group in groups)
    assert (largest_groups(held)[terms] >= size).all()


def test_the_threshold_leaves_few_texts_beyond_it():
    assert choose_threshold(np.array([0] * 41 + [9] * 4 + [11] * 3)) == 8
    assert choose_threshold(np.array([0] * 38 + [9] * 7 + [11] * 3)) == 9


@pytest.mark.parametrize("seed", range(5))
def test_k_grows_until_no_text_is_beyond_the_threshold(seed):
    vectors = np.repeat(np.kron(np.eye(3), np.ones(4)), 3, axis=0)
    model = ThresholdKMeans(random_state=seed).fit(vectors)
    assert (model.n_clusters_, model.threshold_) == (3, 7)
    assert (model.predict(vectors) == model.labels_).all()
    assert ThresholdKMeans(2, random_state=seed).fit(vectors).n_clusters_ == 2
    assert ThresholdKMeans(threshold=0, random_state=seed).fit(np.eye(9)).n_clusters_ == 9


@pytest.mark.parametrize(
    ("texts", "settings", "words"),
    [
        (PAPER, {"narrow_j": 4}, "narrow_j"),
        ([["f", "a"], ["f", "b"], ["f"], ["a"], ["b"]], {"narrow_j": 2, "narrow_a": 4}, "good; lower a"),
        (PAPER, {"narrow_b": 5}, "narrow_b"),
        (["same words here"] * 9, {}, "identical.*`method`"),
    ],
)
def test_errors_name_the_setting(texts, settings, words):
    with pytest.raises(TextshoalError, match=words):
        TextClusterer(method="narrow", **settings).fit(texts)


def test_the_selected_terms_are_in_the_output(command):
    command("cluster", planted_file("in.csv"), "--method", "narrow", "-o", "out")
    assert column("out/terms.csv", "term") == TextClusterer(method="narrow").fit(planted(20)[0]).selected_terms_ != []
