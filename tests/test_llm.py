"""A language model drafts the codeframe and codes texts: by pasting, by a server, and in the app."""

import io
import re
import threading
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from chat import GROUPS, NAMES, answer_folder, reply_to, saying, serving, texts_in
from doors import App, names_by_row
from synthetic import GARDEN, about, column, planted, read_csv, write_csv
from synthetic import SUBJECTS as WORDS

from textshoal import RepliesNeededError, TextClusterer, TextshoalError, TextshoalWarning, load
from textshoal.app import actions
from textshoal.app.actions import assistant
from textshoal.llm import chat
from textshoal.themes.shares import Readings, Uncoded, estimate_shares

pytestmark = pytest.mark.filterwarnings("ignore::textshoal.TextshoalWarning")
TEXTS, SUBJECTS = planted(120)
TRUTH = [NAMES[subject] for subject in SUBJECTS]
FRAME = list(NAMES.values())
KEY = "sk-not-a-real-key"


def by_reading(messages):
    return saying(reply_to("\n\n".join(messages)))


@pytest.fixture
def server(monkeypatch):
    pytest.importorskip("openai", reason="needs the llm extra")
    monkeypatch.setenv(chat.KEY_VARIABLE, KEY)
    with serving(by_reading) as server:
        yield server


def asking(server, **settings):
    return TextClusterer(llm_url=server.url, llm_model="tiny", **settings)


def test_pasting_says_which_round_it_is_and_what_became_of_non_answers(command):
    write_csv("in.csv", [["text"], *zip(TEXTS), *[["n/a"]] * 40])
    write_csv("frame.csv", [["name"], *zip(FRAME)])
    said = []
    while (run := command("cluster", "in.csv", "-o", "out", "--codeframe", "frame.csv", "--llm-code", 300)).status:
        said += re.findall(r"round \d of \d", run.err)
        assert answer_folder("out/llm", lambda prompt: reply_to(prompt).replace("(none)", "Billing"))
    assert said == ["round 1 of 2", "round 2 of 2"]
    assert "now have a theme and count in the base: 40." in run.err


def test_pasting_gives_a_codeframe_and_codes_and_the_same_command_carries_on(command):
    write_csv("in.csv", [["text"], *zip(TEXTS)])
    arguments = "cluster", "in.csv", "-o", "out", "--multi", "--sentiment", "--llm-draft", "--llm-code", "500"
    pastes = []
    while (run := command(*arguments, "--about", "Tickets of a shop")).status == 3:
        assert "NAME.reply.txt" in run.err and not Path("out/clusters.csv").exists()
        pastes.append(answer_folder("out/llm"))
    assert run.status == 0 and pastes == [1, 2, 2, 1]
    assert all("Tickets of a shop" in path.read_text(encoding="utf-8") for path in Path("out/llm").glob("*.prompt.txt"))
    assert {row["name"]: row["group_name"] for row in read_csv("out/clusters.csv")} == {
        NAMES[key]: GROUPS[key] for key in NAMES
    }
    assert np.mean(np.array(column("out/assignments.csv", "themes")) == TRUTH) > 0.98
    read = [row for row in read_csv("out/codings.csv") if row["source"] == "llm"]
    assert 500 <= len(read) < 520 and {row["tone"] for row in read} == {"negative"}
    assert Counter(column("out/assignments.csv", "coded_by"))["llm"] == len(read)
    assert "size_low" not in read_csv("out/clusters.csv")[0]
    assert "No person&#39;s sample has checked it" in Path("out/report.html").read_text(encoding="utf-8")

    Path("out/llm").rename("elsewhere")
    assert command("assign", "out/model.shoal", "in.csv", "-o", "again").status == 0
    assert column("again/codings.csv", "cluster") == column("out/codings.csv", "cluster")


def test_a_reply_to_the_wrong_prompt_or_cut_short_is_asked_for_again(tmp_path):
    model = TextClusterer(5, codeframe=FRAME, llm_code=200, llm_folder=tmp_path)
    with pytest.raises(RepliesNeededError):
        model.fit(TEXTS)
    answer_folder(tmp_path, lambda prompt: reply_to(prompt)[:1000])
    with pytest.raises(RepliesNeededError) as needed:
        model.fit(TEXTS)
    assert 30 < len(texts_in(needed.value.prompts[0].read_text(encoding="utf-8"))) < 60
    first = min(tmp_path.glob("*.reply.txt")).read_text(encoding="utf-8")
    answer_folder(tmp_path, lambda _: first)
    for _ in range(3):
        try:
            model.fit(TEXTS)
        except RepliesNeededError:
            answer_folder(tmp_path)
    labels = model._study.model.decisions.used_llm_labels
    assert len({label.key for label in labels}) == 200
    assert all(model._study.codeframe[label.themes[0]].name == TRUTH[label.row] for label in labels)


def test_a_server_is_paid_once_and_nothing_keeps_its_key_or_unmasked_texts(server, command):
    write_csv("in.csv", [["text"], *([f"{text} zed@example.com"] for text in TEXTS)])
    arguments = "cluster", "in.csv", "-o", "out", "--llm-draft", "--llm-code", "all", "--mask"
    run = command(*arguments, *server.flags)
    assert "Sending to 127.0.0.1" in run.err and "masked texts, in about 6 requests" in run.err
    assert len(server.requests) == 7 and not any("zed@" in body for _, body in server.requests)
    assert column("out/assignments.csv", "cluster_name") == TRUTH
    assert command(*arguments, *server.flags).status == command(*arguments).status == 0
    assert len(server.requests) == 7
    assert not any(KEY.encode() in path.read_bytes() for path in Path("out").rglob("*.*"))
    assert load("out/model.shoal").get_params()["llm_code"] is None
    assert command(*arguments, "--no-texts").refuses("--llm-code", "--no-texts")
    assert command(*arguments[:4], "--llm-code", "some").refuses("--llm-code must be")


@pytest.mark.parametrize("trouble", ["refuses", "stalls", "truncates", "nonsense", "busy"])
def test_one_troubled_request_stops_no_other(trouble, server, monkeypatch, tmp_path):
    monkeypatch.setattr(chat, "TIMEOUT", 2)
    monkeypatch.setattr(chat, "RETRIES", 2 if trouble == "busy" else 0)
    release, statuses = threading.Event(), [429, 503]

    def answer(messages):
        if trouble == "busy" and statuses:
            return statuses.pop(), "{}"
        if trouble == "busy" or len(server.requests) != 1:
            return by_reading(messages)
        if trouble == "stalls":
            return release.wait(30) and None
        replies = {"truncates": saying(reply_to("\n\n".join(messages))[:333]), "nonsense": saying("Lorem ipsum")}
        return replies.get(trouble, (400, "{}"))

    server.answer = answer
    model = asking(server, codeframe=FRAME, llm_code="all", llm_folder=tmp_path).fit(TEXTS[:300])
    model.fit(TEXTS[:300])
    release.set()
    assert len(model._study.model.decisions.used_llm_labels) == 300
    assert len(server.requests) == (5 if trouble == "busy" else 4)


def test_a_server_that_refuses_the_key_costs_one_request(server):
    server.answer = lambda _: (401, "{}")
    with pytest.raises(TextshoalError, match="refused the key"):
        asking(server, n_clusters=5, codeframe=FRAME, llm_code="all").fit(TEXTS)
    assert len(server.requests) == 1


def test_an_azure_address_and_content_in_parts(server):
    server.answer = lambda messages: saying([{"type": "text", "text": reply_to("\n".join(messages))}])
    url = f"{server.url}/deployments/mine/chat/completions?api-version=2024-10-21"
    model = TextClusterer(llm_url=url, llm_model="mine", llm_draft=True).fit(TEXTS)
    assert sorted(one.name for one in model.clusters_) == sorted(FRAME)
    assert server.addresses == [("/v1/deployments/mine/chat/completions?api-version=2024-10-21", KEY)]


def test_given_a_codeframe_the_draft_is_only_of_what_it_lacks(server):
    model = asking(server, codeframe=[{"name": "Delivery", "keywords": "parcel, courier"}], llm_draft=True).fit(TEXTS)
    assert sorted(one.name for one in model.clusters_) == sorted(FRAME)
    assert next(row for row in model.codeframe_ if row["name"] == "Delivery")["keywords"] == ["parcel", "courier"]
    assert "courier" not in server.requests[0][1].partition("Random texts")[2]


def test_a_few_labels_do_not_set_every_count(server):
    frame = [{"name": NAMES[key], "description": " ".join(words)} for key, words in WORDS.items()]
    model = asking(server, codeframe=frame, llm_code=2).fit(TEXTS)
    assert model.assign(TEXTS).names.tolist() == TRUTH


def test_a_later_file_can_be_read_too(server):
    model = asking(server, llm_draft=True).fit(TEXTS).set_params(llm_draft=False, llm_code=30)
    model.partial_fit(planted(10, seed=3)[0] + about(GARDEN, 3))
    assert len(model._study.model.decisions.llm_label_by_key) == 30
    assert sum(model._study.model.details.update.added.values()) == np.sum(model.labels_ >= 0)


@pytest.mark.parametrize("multi", [False, True])
def test_a_models_labels_overrule_no_person_and_no_keyword(multi, tmp_path):
    frame = [{"name": name, "keywords": "vat" if name == "Billing" else ""} for name in FRAME]
    ruled = next(row for row, text in enumerate(TEXTS) if "vat" in text.split() and row > 1)
    read = dict(enumerate(TRUTH[:200])) | {0: "Billing", 1: "Billing", ruled: "Delivery"}
    model = TextClusterer(5, multi=multi, codeframe=frame).fit(TEXTS, {0: "Signing in"}, model_coded=read)
    model.save(tmp_path / "model.shoal")
    for one in (model, load(tmp_path / "model.shoal")):
        first, second, third = names_by_row(one, [TEXTS[0], TEXTS[1], TEXTS[ruled]])
        assert (first, second) == ({"Signing in"}, {"Billing"}) and "Billing" in third
        assert all(theme.size_low is None for theme in one.clusters_)


def test_a_model_that_codes_worse_than_our_learner_is_set_aside():
    sample = dict(enumerate(TRUTH[:100]))
    shuffled = dict(enumerate(np.random.default_rng(0).permutation(TRUTH)[:300].tolist()))
    settings = {"n_clusters": 5, "codeframe": FRAME, "label_kind": "random"}
    with pytest.warns(TextshoalWarning, match="set aside"):
        model = TextClusterer(**settings).fit(TEXTS, sample, model_coded=shuffled)
    assert model.clusters_ == TextClusterer(**settings).fit(TEXTS, sample).clusters_


def test_labels_from_elsewhere_come_as_a_sample_does(command):
    write_csv("in.csv", [["text"], *zip(TEXTS)])
    for name, count in (("model.csv", 300), ("mine.csv", 60)):
        write_csv(name, [["row", "text", "label"], *([row + 1, TEXTS[row], TRUTH[row]] for row in range(count))])
    run = command("cluster", "in.csv", "-o", "out", "--model-coded", "model.csv", "--coded", "mine.csv")
    assert "On 60 rows that a person coded too, it agreed with them at an F1 of 1.00" in run.err
    assert column("out/assignments.csv", "coded_by")[:300] == ["label"] * 60 + ["llm"] * 240
    assert Counter(column("out/assignments.csv", "coded_by"))["model"] >= 295
    assert all(int(row["size_low"]) <= 120 <= int(row["size_high"]) for row in read_csv("out/clusters.csv"))


def test_a_biased_models_labels_narrow_the_intervals_and_do_not_bias_them():
    rng, held, widths = np.random.default_rng(0), [], []
    for _ in range(300):
        truth = rng.random((5000, 1)) < 0.2
        read = np.where(truth, rng.random(truth.shape) < 0.95, rng.random(truth.shape) < 0.08)
        scores = (0.3 * truth + 0.7 * rng.random(truth.shape)).clip(0, 1)
        known = truth[:150], scores[:150], np.ones(150), Uncoded.of(scores[150:], np.ones(4850))
        both = estimate_shares(*known, Readings(read[:150], read[150:1000], scores[150:1000], np.ones(850)))
        alone = estimate_shares(*known)
        held.append(both.low[0] <= truth[150:].mean() <= both.high[0])
        widths.append((both.high - both.low) / (alone.high - alone.low))
    assert np.mean(held) >= 0.86
    assert np.mean(widths) < 0.85


def test_the_app_keeps_each_paste_and_changes_nothing_until_the_last(tmp_path):
    app = App(tmp_path, TEXTS, multi=True)

    def paste_all():
        n_pastes, before = 0, app.view()
        while errand := assistant.errand_view(app.step, app.project.store.blob):
            assert app.view() == before
            app.do(assistant.Answer(errand.name, reply_to(errand.prompt)))
            app.reopen()
            n_pastes += 1
        return n_pastes

    app.do(assistant.Ask("draft"))
    assert paste_all() == 1
    assert {name: one["group_name"] for name, one in app.themes.items()} == {NAMES[key]: GROUPS[key] for key in NAMES}
    app.do(assistant.Ask("code", 200))
    assert paste_all() == 2
    app.do(actions.Correct(rows=[0], themes=[]))
    app.do(actions.Merge([app.themes[name]["cluster"] for name in FRAME[:2]]))
    app.reopen()
    assert 198 <= sum(one["sources"] == ["llm"] for one in app.rows()) <= 205
    assert app.overview["fit"]["n_coded"] == 1
    assert names_by_row(app.downloaded_model(), TEXTS) == [
        {name for name, theme in app.themes.items() if theme["cluster"] in one["themes"]}
        for one in sorted(app.rows(), key=lambda one: one["row"])
    ]
    assert (
        sum(name.startswith("llm/") for name in zipfile.ZipFile(io.BytesIO(app.download("tables.zip"))).namelist()) == 6
    )


def test_the_app_sends_only_when_it_is_told_where(server, tmp_path):
    app = App(tmp_path, TEXTS, [{"name": name} for name in FRAME])
    app.do(assistant.Ask("code", 300))
    assert assistant.errand_view(app.step, app.project.store.blob).n_requests == 3
    assert not server.requests
    app.do(assistant.Send(server.url, "tiny"))
    assert len(server.requests) == 3 and app.step.work.errand is None
    assert server.url.encode() not in app.project.store.path.read_bytes()
