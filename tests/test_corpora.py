"""Accuracy on public corpora. The benchmarks give the full figures; these guard them."""

import numpy as np
import pytest
from synthetic import GARDEN, about

from textshoal import GSDMM, GSDMMPlus, TermSelector, TextClusterer, TextVectorizer
from textshoal.metrics import accuracy, f_measure, nmi

pytestmark = pytest.mark.filterwarnings("ignore:One cluster holds")


@pytest.mark.parametrize(("model", "paper"), [(GSDMM(), (0.778, 0.895)), (GSDMMPlus(89), (0.870, 0.914))], ids=repr)
def test_the_samplers_match_their_paper(corpus, model, paper):
    texts, truth = corpus("tweet")
    counts = TextVectorizer(pretokenized=True).fit_transform(texts)
    runs = [model.set_params(random_state=seed).fit_predict(counts) for seed in range(10)]
    assert (
        np.mean([(accuracy(truth, labels), nmi(truth, labels)) for labels in runs], axis=0) > np.array(paper) - 0.015
    ).all()


@pytest.mark.parametrize(
    ("name", "method", "measure", "least"),
    [
        ("news_t", "consensus", accuracy, 0.87),
        ("stackoverflow", "consensus", accuracy, 0.82),
        ("clinc150", "consensus", accuracy, 0.63),
        ("survey_problems", "consensus", accuracy, 0.64),
        ("thai_truevoice", "consensus", nmi, 0.3),
        ("zh_thucnews", "consensus", nmi, 0.55),
        ("de_sib200", "consensus", nmi, 0.2),
    ],
)
def test_accuracy_at_the_true_k(corpus, name, method, measure, least):
    texts, truth = corpus(name)
    assert (
        measure(truth, TextClusterer(len(set(truth)), method, pretokenized=name == "news_t").fit_predict(texts)) > least
    )


def test_gsdmm_plus_does_not_collapse_on_raw_text(corpus):
    texts, truth = corpus("stackoverflow")
    published = GSDMMPlus(20).fit_predict(TextVectorizer().fit_transform(texts))
    ours = TextClusterer(20, "gsdmm+").fit_predict(texts)
    assert np.bincount(ours + 1).max() < 0.25 * len(texts) < np.bincount(published).max()
    assert accuracy(truth, ours) > 0.55


def test_threads_do_not_change_a_real_fit(corpus):
    one, two = (TextClusterer(n_jobs=jobs).fit(corpus("banking77")[0]) for jobs in (1, 2))
    assert one.clusters_ == two.clusters_
    assert (one.confidence_ == two.confidence_).all()


@pytest.mark.parametrize(("name", "least"), [("cstr_48", 0.8), ("acl2020_48", 0.7)])
def test_a_few_dozen_abstracts(corpus, name, least):
    texts, truth, draws = (np.array(cells, object) for cells in corpus(name, "text", "label", "draw"))
    rows = [draws == draw for draw in sorted(set(draws))]
    assert np.mean([f_measure(truth[own], TextClusterer(4).fit_predict(texts[own])) for own in rows]) > least
    assert 3 <= np.median([TextClusterer().fit(texts[own]).n_clusters_ for own in rows]) <= 8
    selectors = [TermSelector().fit(texts[own]) for own in rows]
    assert sum(0.01 <= len(selector.terms_) / selector.n_words_ <= 0.025 for selector in selectors) >= 18


@pytest.mark.parametrize(("labelling", "least"), [("label", 0.87), ("university", 0.88)])
def test_labels_choose_the_kind_of_grouping(corpus, labelling, least):
    texts, truth = corpus("webkb", "text", labelling)
    given = np.random.default_rng(0).random(len(texts)) < 0.2
    names = TextClusterer().fit(texts, np.where(given, truth, "")).assign(texts).names
    assert np.mean((names == np.array(truth))[~given]) > least


def test_left_out_stories_are_flagged_and_then_founded(corpus):
    texts, truth = (np.array(cells, object) for cells in corpus("news_t"))
    rng = np.random.default_rng(0)
    left_out = np.isin(truth, rng.permutation(np.unique(truth))[:30])
    batch = left_out | (rng.random(len(truth)) < 0.2)
    model, new = TextClusterer(122, pretokenized=True).fit(texts[~batch]), left_out[batch]
    flagged = model.assign(texts[batch]).flags != ""
    assert flagged[new].mean() > 0.7
    assert flagged[~new].mean() < 0.1
    founded = model.partial_fit(texts[batch]).labels_ >= 122
    assert founded[new].mean() > 0.7
    assert founded[~new].mean() < 0.1


def test_a_large_corpus_about_everything(corpus):
    texts, truth = corpus("reddit_titles")
    theme = about([word[::-1] for word in GARDEN], 225)
    labels = TextClusterer(497).fit(texts + theme).labels_
    assert nmi(truth, labels[: len(texts)]) > 0.28
    assert np.bincount(labels + 1).max() < 0.1 * len(texts)
    assert np.mean(labels[len(texts) :] == labels[-1]) > 0.9
    assert np.sum(labels == labels[-1]) < 1.3 * len(theme)
