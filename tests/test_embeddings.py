"""Embeddings: the real model, arrays and encoders."""

import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest

from textshoal import SentenceEncoder, TextClusterer, TextshoalError, TextshoalWarning, load
from textshoal.metrics import accuracy
from textshoal.study.model_file.survey import read_studies
from textshoal.text.embedding import onnx_network
from textshoal.text.embedding.eight_bits import in_eight_bits
from textshoal.text.embedding.onnx_network import DEFAULT_MODEL

ANIMALS = [
    "my puppy barks",
    "the kitten sleeps",
    "a hamster nibbles",
    "our rabbit hops",
    "that pony gallops",
    "his dog growls",
]
MONEY = [
    "mortgage rates rose",
    "the loan was refused",
    "bank fees doubled",
    "taxes are due",
    "credit is costly",
    "debt keeps growing",
]


def test_the_real_model_joins_texts_that_share_no_word(encoder, tmp_path):
    model = TextClusterer(2, embed=True).fit([*ANIMALS, *MONEY, ""])
    assert accuracy([0] * 6 + [1] * 6 + [2], model.labels_) == 1
    model.save(tmp_path / "m.shoal")
    assert load(tmp_path / "m.shoal").predict(["terriers", "overdraft"]).tolist() == model.labels_[[0, 6]].tolist()


def test_vectors_are_cached_and_ignore_their_batch(encoder, monkeypatch, tmp_path):
    together = encoder.encode(MONEY)
    monkeypatch.setenv("TEXTSHOAL_CACHE", str(tmp_path))
    alone = np.vstack([encoder.encode([text]) for text in MONEY])
    np.testing.assert_allclose(alone, together, atol=1e-6)
    monkeypatch.delattr(onnx_network.OnnxNetwork, "embed")
    assert (encoder.encode(MONEY) == alone).all()


def test_eight_bits_stay_near_the_exact_vectors_whatever_the_batch_or_the_threads(encoder, monkeypatch, tmp_path):
    texts = [*MONEY, *ANIMALS, "!!! " * 300, "a"]
    together = SentenceEncoder(eight_bits=True, n_jobs=2).encode(texts)
    cosines = np.sum(together * encoder.encode(texts), axis=1)
    assert 0.96 < cosines.min() <= cosines.max() < 0.9999
    monkeypatch.setenv("TEXTSHOAL_CACHE", str(tmp_path))
    alone = np.vstack([SentenceEncoder(eight_bits=True, n_jobs=1).encode([text]) for text in texts])
    np.testing.assert_allclose(alone, together, atol=1e-6)
    with pytest.raises(TextshoalError, match="only for the default model"):
        SentenceEncoder("some/model", eight_bits=True).encode(["a"])


@pytest.mark.parametrize(("settings", "eight_bits"), [({"embed": True}, True), ({"embed_model": DEFAULT_MODEL}, False)])
def test_a_saved_model_keeps_its_encoder(settings, eight_bits, encoder, monkeypatch, tmp_path):
    TextClusterer(2, **settings).fit([*ANIMALS, *MONEY]).save(tmp_path / "m.shoal")
    used, encode = [], SentenceEncoder.encode
    monkeypatch.setattr(SentenceEncoder, "encode", lambda own, texts: used.append(own.eight_bits) or encode(own, texts))
    load(tmp_path / "m.shoal").predict(["terriers"])
    assert set(used) == {eight_bits}


def test_only_the_wording_is_embedded_unless_an_older_model_read_it_all(encoder, tmp_path):
    TextClusterer(2, embed=True).fit([*ANIMALS, *MONEY]).save(tmp_path / "m.shoal")
    embedder = read_studies(tmp_path / "m.shoal").studies[0].model.classifier.embedder
    texts = ["my card", "@bank my card", "my card https://bank.example/cards", "my ann@bank.example card"]
    texts += ["my card.", "my card... ", "my&nbsp;card,", "#myCard"]
    np.testing.assert_allclose(embedder.vectors(texts, None), embedder.vectors(texts[:1] * 8, None), atol=1e-6)
    assert not np.allclose(*embedder.vectors(["my card", "my card?"], None), atol=0.01)
    assert not np.allclose(*embedder.vectors(["@bank", "@zoo"], None), atol=0.01)

    older = replace(embedder, identity=replace(embedder.identity, reads_wording=False))
    np.testing.assert_allclose(older.vectors(texts, None), embedder.encoder.encode(texts), atol=1e-6)


def test_the_eight_bit_graph_differs_from_the_exact_one_only_in_its_products(encoder):
    path = onnx_network.download(DEFAULT_MODEL) / "onnx" / "model.onnx"
    exact, rounded = onnx.load(path).graph, onnx.load_from_string(in_eight_bits(path)).graph
    kept = {node.SerializeToString() for node in rounded.node}
    assert {node.op_type for node in exact.node if node.SerializeToString() not in kept} == {"MatMul", "Add"}
    assert (exact.input, exact.output) == (rounded.input, rounded.output)

    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in rounded.initializer}
    for tensor in exact.initializer:
        steps = arrays.get(f"{tensor.name}/steps")
        error = onnx.numpy_helper.to_array(tensor) - arrays[tensor.name] * (1 if steps is None else steps)
        assert (np.abs(error) <= (0 if steps is None else 0.501 * steps)).all()


def test_a_folder_works_and_another_language_brings_a_warning(encoder):
    folder = str(onnx_network.download(DEFAULT_MODEL))
    with pytest.warns(TextshoalWarning, match="is for English"):
        TextClusterer(2, embed_model=folder).fit(["银行卡丢了", "银行卡被偷了", "退款太慢", "退款没收到"])


def test_messages_say_what_to_do(monkeypatch, tmp_path):
    pytest.importorskip("onnxruntime", reason="needs the embed extra")
    with pytest.raises(TextshoalError, match=r"lacks model\.onnx"):
        SentenceEncoder(str(tmp_path)).encode(["a"])
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: (_ for _ in ()).throw(OSError("offline")))
    with pytest.raises(TextshoalError, match="`embed_model` a folder"):
        SentenceEncoder("some/model").encode(["a"])
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(TextshoalError, match='"embed" extra'):
        SentenceEncoder("some/model").encode(["a"])
