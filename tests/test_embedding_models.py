"""What an ONNX model declares, the cache, and a model that changes; on tiny models that the tests build."""

import json
import sqlite3
import sys
import threading
from contextlib import closing

import huggingface_hub
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from synthetic import SUBJECTS, planted

from textshoal import SentenceEncoder, TextClusterer, TextshoalError, TextshoalWarning, load
from textshoal.text.embedding import cache, encoder, hub, onnx_network

WORDS = ["[UNK]", "query", *(word for own in SUBJECTS.values() for word in own)]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 16)).astype(np.float32)
TEXT, TEXTS = "card lost stolen wallet", planted(10)[0]
STATES = TABLE[[WORDS.index(word) for word in TEXT.split()]]
POOLING, PROMPTS = "1_Pooling/config.json", {"prompts": {"q": "query "}, "default_prompt_name": "q"}
DENSE = {"modules.json": [{"path": "2_Dense", "type": "sentence_transformers.models.Dense"}]}


def tiny_model(folder, files=None, extra_input=None, pooled=False, table=TABLE):
    """A token's state is its row of `table`, plus its position's. The weights lie beside the graph."""
    ids = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["b", "t"])
        for name in filter(None, ["input_ids", extra_input])
    ]
    nodes = [helper.make_node("Gather", ["table", one.name], [f"{one.name}_rows"]) for one in ids]
    nodes.append(helper.make_node("Sum", [node.output[0] for node in nodes], ["last_hidden_state"]))
    nodes += [
        helper.make_node("ReduceMin", ["last_hidden_state"], ["sentence_embedding"], axes=[1], keepdims=0)
    ] * pooled
    outputs = [helper.make_tensor_value_info(node.output[0], TensorProto.FLOAT, None) for node in nodes[len(ids) :]]
    graph = helper.make_graph(nodes, "tiny", ids, outputs, [numpy_helper.from_array(table, "table")])
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx.data").unlink(missing_ok=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="model.onnx.data")
    words = {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(WORDS)}, "unk_token": "[UNK]"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": words}
    for name, content in {"tokenizer.json": tokenizer, **(files or {})}.items():
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    encoder._load.cache_clear()
    return str(folder)


def unit(vector):
    return pytest.approx(vector / np.linalg.norm(vector), abs=1e-5)


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({}, STATES.mean(axis=0)),
        ({"pooled": True, "files": DENSE}, STATES.min(axis=0)),
        ({"files": {POOLING: {"pooling_mode": "cls"}}}, STATES[0]),
        ({"files": {POOLING: {"pooling_mode": ["max"]}}}, STATES.max(axis=0)),
        ({"files": {POOLING: {"pooling_mode_lasttoken": True}}}, STATES[-1]),
        ({"files": {POOLING: {"pooling_mode_weightedmean_tokens": True}}}, np.arange(1, 5) @ STATES),
        ({"files": {"config.json": {"architectures": ["TinyForCausalLM"]}}}, STATES[-1]),
        ({"files": {"config_sentence_transformers.json": PROMPTS}}, STATES.sum(axis=0) + TABLE[1]),
        ({"files": {"config_sentence_transformers.json": {"truncate_dim": 4}}}, STATES.sum(axis=0)[:4]),
        ({"files": {"sentence_bert_config.json": {"max_seq_length": 2}}}, STATES[:2].sum(axis=0)),
        ({"files": {"tokenizer_config.json": {"model_max_length": 3}}}, STATES[:3].sum(axis=0)),
        ({"extra_input": "position_ids"}, (STATES + TABLE[:4]).sum(axis=0)),
    ],
)
def test_a_model_is_run_as_it_declares(how, expected, tmp_path):
    vectors = SentenceEncoder(tiny_model(tmp_path, **how)).encode(["", TEXT, "pin"])
    assert vectors[1] == unit(expected)
    assert np.isfinite(vectors).all()


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"files": DENSE}, "Dense layer"),
        ({"extra_input": "offsets"}, "input 'offsets'"),
        ({"extra_input": "position_ids", "files": {"config.json": {"model_type": "roberta"}}}, "positions"),
        ({"files": {POOLING: {"pooling_mode": ["cls", "mean"]}}}, "cls and mean"),
        ({"files": {POOLING: {"include_prompt": False}, "config_sentence_transformers.json": PROMPTS}}, "prompt"),
    ],
)
def test_what_cannot_be_run_rightly_names_the_other_back_end(how, cause, tmp_path):
    with pytest.raises(TextshoalError, match=f"{cause}.*sentence-transformers"):
        SentenceEncoder(tiny_model(tmp_path, **how)).encode([TEXT])


def test_the_cache_knows_weights_that_lie_beside_the_graph(tmp_path):
    assert SentenceEncoder(tiny_model(tmp_path)).encode(["card"])[0] == unit(TABLE[2])
    assert SentenceEncoder(tiny_model(tmp_path, table=-TABLE)).encode(["card"])[0] == unit(-TABLE[2])


@pytest.mark.parametrize("fault", ["locked", "no database", "a damaged vector", "no folder"])
def test_a_failing_cache_is_one_warning(fault, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "WAIT_SECONDS", 0)
    monkeypatch.setenv("TEXTSHOAL_CACHE", str(tmp_path / "cache"))
    (own := SentenceEncoder(tiny_model(tmp_path / "model"))).encode([TEXT])
    (path,) = (tmp_path / "cache").iterdir()
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("BEGIN EXCLUSIVE" if fault == "locked" else "UPDATE vectors SET vector = zeroblob(64)")
        if fault == "no database":
            path.write_bytes(b"?" * 5000)
        if fault == "no folder":
            monkeypatch.setenv("TEXTSHOAL_CACHE", str(path))
        with pytest.warns(TextshoalWarning, match="cannot be cached") as warnings:
            vectors = [own.encode([TEXT])[0] for _ in range(2)]
    assert vectors == [unit(STATES.sum(axis=0))] * 2
    assert len(warnings) == 1


def test_a_saved_model_takes_its_old_revision_or_says_so(tmp_path, monkeypatch):
    def snapshot(name, revision, allow_patterns, **_):
        assert [*huggingface_hub.utils.filter_repo_objects(["onnx/model.onnx.data"], allow_patterns=allow_patterns)]
        return commits[revision or max(commits)]

    def predict():
        encoder._load.cache_clear()
        return load(tmp_path / "m.shoal").predict(TEXTS).tolist()

    commits = {"a": tiny_model(tmp_path / "a")}
    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
    (model := TextClusterer(5, embed_model="some/tiny").fit(TEXTS)).save(tmp_path / "m.shoal")
    commits["b"] = tiny_model(tmp_path / "b", table=-TABLE)
    assert predict() == model.labels_.tolist()
    del commits["a"]
    with pytest.raises(TextshoalError, match=r"has changed.*revision a"):
        predict()
    commits["c"] = tiny_model(tmp_path / "c", table=np.vstack([TABLE[:-1], TABLE[:1]]))
    with pytest.warns(TextshoalWarning, match="differ from those of the fit"):
        predict()


def test_other_languages_get_a_multilingual_model_or_the_command_to_install_one(tmp_path, monkeypatch, caplog):
    german = ["Das Paket ist nicht da", "Mein Paket ist weg", "Die Karte ist gesperrt", "Meine Karte ist weg"] * 3
    models = {encoder.DEFAULT_MODEL: tiny_model(tmp_path / "english")}
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda name, **_: models[name])
    monkeypatch.setattr(
        SentenceEncoder, "is_english_only", lambda own: own._network and own.model == encoder.DEFAULT_MODEL
    )
    monkeypatch.setattr(onnx_network, "in_eight_bits", str)  # the stand-in has none of the real model's layers
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.warns(TextshoalWarning, match=r'pip install "\.\[sentence-transformers\]"'):
        assert TextClusterer(2, embed=True).fit(german).n_clusters_ == 2
    models[encoder.MULTILINGUAL_MODEL] = tiny_model(tmp_path / "other")
    with caplog.at_level("INFO", "textshoal"):
        TextClusterer(2, embed=True).fit(german)
    assert encoder.MULTILINGUAL_MODEL in caplog.text
    with pytest.raises(TextshoalError, match='"sentence-transformers" extra'):
        TextClusterer(2, embed_backend="sentence-transformers").fit(german)
    encoder._load.cache_clear()


@pytest.fixture
def hub_of(monkeypatch):
    """Puts a function in the place of the hub's, with no model loaded so far."""
    encoder._load.cache_clear()
    return lambda snapshot: monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)


def test_a_cached_model_needs_no_connection_and_may_be_named_without_its_publisher(tmp_path, hub_of):
    def snapshot(name, local_files_only=False, **_):
        assert local_files_only
        return {"sentence-transformers/tiny": folder}[name]

    folder = tiny_model(tmp_path)
    hub_of(snapshot)
    assert SentenceEncoder("tiny").encode([TEXT])[0] == unit(STATES.sum(axis=0))


def test_a_download_shows_its_progress_and_is_given_up_when_it_stalls(hub_of, monkeypatch, caplog):
    def snapshot(name, local_files_only=False, tqdm_class=None, **_):
        if local_files_only:
            raise FileNotFoundError
        tqdm_class(total=40 << 20, unit="B").update(10 << 20)
        is_over.wait()

    is_over = threading.Event()
    hub_of(snapshot)
    monkeypatch.setattr(hub, "STALL_SECONDS", 0.3)
    monkeypatch.setattr(hub, "LOOK_SECONDS", 0.05)
    with caplog.at_level("DEBUG", "textshoal"), pytest.raises(TextshoalError, match=r"Nothing has come.*proxy"):
        SentenceEncoder("some/tiny").encode([TEXT])
    is_over.set()
    assert "10 of 40 MB" in caplog.text
