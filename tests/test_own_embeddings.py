"""Embeddings that the user brings, and their weight beside the words. None of this needs an extra."""

import numpy as np
import pytest
from scipy import sparse
from synthetic import planted

from textshoal import TextClusterer, TextshoalError, load
from textshoal.discovery.methods.consensus.trust import LEAST_WEIGHT, embedding_weight
from textshoal.discovery.methods.dataset import Dataset
from textshoal.metrics import accuracy
from textshoal.runtime.arrays import unit_rows, unit_vectors


def test_embeddings_count_for_less_the_less_they_tell():
    rng, labels = np.random.default_rng(0), np.arange(2000) % 4
    rows = unit_rows(
        sparse.csr_array(rng.random((2000, 40)) < 0.1 + 0.15 * (np.arange(40) % 4 == labels[:, None]), dtype="f")
    )
    weights = [
        embedding_weight(
            Dataset(rows, rows, np.ones(2000), unit_vectors(rng.normal(signal * np.eye(8)[labels]))), labels
        )
        for signal in (0, 3)
    ]
    assert weights[0] == LEAST_WEIGHT < 0.2 < weights[1]


class ByLength:
    def encode(self, texts):
        return np.array([[1.0, 0.0] if len(text) % 2 else [0.0, 1.0] for text in texts])


def test_an_array_or_an_encoder_of_ones_own(tmp_path):
    texts = [f"word{'x' * number}" for number in range(16)]
    vectors = ByLength().encode(texts)
    for embed in (vectors, ByLength()):
        model = TextClusterer(2, embed=embed, pretokenized=True).fit(texts)
        assert accuracy(vectors[:, 0], model.labels_) == 1
        model.save(tmp_path / "m.shoal")
        assert (load(tmp_path / "m.shoal", embed=ByLength()).predict(texts) == model.labels_).all()
        assert (load(tmp_path / "m.shoal").predict(texts, embeddings=vectors) == model.labels_).all()
    with pytest.raises(TextshoalError, match="embeddings="):
        load(tmp_path / "m.shoal").predict(texts)
    with pytest.raises(TextshoalError, match="one row for each"):
        TextClusterer(embed=vectors[1:]).fit(texts)


def test_a_large_corpus_embeds_only_its_sample():
    texts, truth = planted(200)
    seen = []

    class Counting:
        def encode(self, given):
            seen.extend(given)
            return np.eye(5)[[sorted(set(truth)).index(truth[texts.index(text)]) for text in given]]

    model = TextClusterer(5, embed=Counting(), sample_size=200).fit(texts)
    assert accuracy(truth, model.predict(texts)) == 1
    assert 100 < len(seen) < 300
