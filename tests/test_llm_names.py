"""Names from a language model, against a small server that each test starts."""

import json
import threading
import zipfile
from pathlib import Path

import pytest
from chat import saying, serving
from synthetic import GARDEN, about, column, planted, planted_file, write_csv

from textshoal import TextClusterer, TextshoalWarning, load
from textshoal.llm import chat

KEY = "sk-not-a-real-key"
TEXTS = planted(20)[0]


def by_keyword(messages):
    return saying(
        json.dumps({"name": f"About {json.loads(messages[1])['keywords'][0]}", "description": "What they say."})
    )


@pytest.fixture
def server(monkeypatch):
    pytest.importorskip("openai", reason="needs the llm extra")
    monkeypatch.setenv(chat.KEY_VARIABLE, KEY)
    monkeypatch.setattr(chat, "RETRIES", 0)
    with serving(by_keyword) as server:
        yield server


def fit(server, texts=TEXTS, **settings):
    return TextClusterer(5, llm_url=server.url, llm_model="tiny", **settings).fit(texts)


def test_names_and_descriptions_arrive_and_neither_key_nor_address_is_kept(server, command):
    run = command("cluster", planted_file("in.csv"), "-o", "out", "-k", "5", *server.flags)
    assert "for each of 5 themes: its name, its keywords and up to 5 texts" in run.err
    assert all(name.startswith("About ") for name in column("out/assignments.csv", "cluster_name"))
    assert (
        column("out/clusters.csv", "description")
        == column("out/codeframe.csv", "description")
        == ["What they say."] * 5
    )
    assert [key for key, _ in server.requests] == [f"Bearer {KEY}"] * 5
    kept = (
        run.err
        + Path("out/report.html").read_text(encoding="utf-8")
        + zipfile.ZipFile("out/model.shoal").read("model.json").decode()
    )
    assert KEY not in kept
    assert server.url not in kept
    assert load("out/model.shoal").clusters_[0].description == "What they say."

    write_csv("new.csv", [["text"], *([text] for text in about(GARDEN, 30))])
    command("update", "out/model.shoal", "new.csv", "-o", "quiet")
    assert len(server.requests) == 5
    command("update", "out/model.shoal", "new.csv", "-o", "next", *server.flags)
    assert len(server.requests) == 6
    assert column("next/clusters.csv", "name")[5].startswith("About ")


def test_mask_and_no_texts_hold_and_a_persons_names_stay(server):
    fit(server, [f"{text} zed@example.com" for text in TEXTS], mask=True)
    assert all("zed@" not in body and "[e-mail]" in body for _, body in server.requests)
    server.requests.clear()
    model = fit(server, keep_texts=False, codeframe=["card"])
    assert len(server.requests) == 4
    assert not any(text in body for _, body in server.requests for text in TEXTS)
    assert [one.name for one in model.clusters_ if not one.suggested] == ["card"]


@pytest.mark.parametrize(
    ("answer", "words", "n_requests"),
    [
        ((429, "{}"), "rate limit", 5),
        ((401, json.dumps({"error": {"message": f"Wrong key {KEY}"}})), "refused the key", 1),
        ((307, ""), "status 307", 1),
        (None, "could not be reached", 1),
        ((200, "<html>"), "no usable name", 5),
        ((200, '{"choices": []}'), "no usable name", 5),
        *(
            (saying(reply), "no usable name", 5)
            for reply in (None, "", "I'm sorry, I can't.", "word " * 30, '{"name": 3}', KEY, "(none)", "<think>")
        ),
    ],
)
def test_a_failure_keeps_our_names_with_one_warning(answer, words, n_requests, server):
    server.answer = lambda _: answer
    with pytest.warns(TextshoalWarning, match=words) as warnings:
        model = fit(server)
    assert model.clusters_ == TextClusterer(5).fit(TEXTS).clusters_
    assert (len(warnings), len(server.requests)) == (1, n_requests)
    assert KEY not in str(warnings[0].message)


def test_a_silent_server_is_given_up(server, monkeypatch):
    monkeypatch.setattr(chat, "TIMEOUT", 0.1)
    release = threading.Event()
    server.answer = lambda _: release.wait(30) and None
    with pytest.warns(TextshoalWarning, match="did not answer"):
        fit(server)
    release.set()


def test_a_reply_is_only_ever_a_name(server, command):
    server.answer = lambda _: saying("```json\n" + json.dumps({"name": "=<script>\x1b[2J" + "x" * 200}) + "\n```")
    run = command("cluster", planted_file("in.csv"), "-o", "out", "-k", "5", *server.flags)
    assert "4 of 5 themes keep our own names" in run.err
    name = column("out/clusters.csv", "name")[0]
    assert name.startswith("'=<script>")
    assert len(name) <= 61
    assert "\x1b" not in run.err + name
    assert "=<script>" not in Path("out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "reply", ["I cannot log in", '{"name": "I cannot log in"}', "<think>Hm</think>I cannot log in"]
)
def test_a_name_is_not_taken_for_a_refusal(reply, server):
    server.answer = lambda _: saying(reply)
    with pytest.warns(TextshoalWarning, match="4 of 5"):
        assert fit(server).clusters_[0].name == "I cannot log in"


def test_half_an_address_is_refused_before_the_work(command):
    arguments = "cluster", planted_file("in.csv"), "-o", "out"
    assert command(*arguments, "--llm-model", "tiny").refuses("--llm-url and --llm-model")
    assert command(*arguments, "--llm-model", "tiny", "--llm-url", "localhost").refuses("--llm-url must be")
