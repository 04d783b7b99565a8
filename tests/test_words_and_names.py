"""Reading texts, and naming themes, as a person would."""

import re
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from synthetic import GARDEN, SUBJECTS, about, column, planted, write_csv

from textshoal import TextClusterer, TextVectorizer, load, metrics
from textshoal.text.boilerplate import find_blocks, message_of

DATA = Path(__file__).parent / "data"
SIGNATURES = [
    "\n\nKind regards,\nAnna Berg\nNorthwind Customer Care",
    "\n\nBest wishes\nOmar Haddad\nContoso Ltd, Leeds",
]
REPLY = "We have received your request. An agent will be in touch within two working days. Do not answer this message."
ADDITIONS = {
    "signatures": lambda text, at: text + SIGNATURES[at % 2],
    "on one line": lambda text, at: f"{text}. " + " ".join(SIGNATURES[at % 2].split()) + f" telephone {at}",
    "quoted": lambda text, at: text + f"\n\nOn 3 May 2025, Desk wrote:\n> {REPLY}" * (at % 3 == 0),
    "unmarked": lambda text, at: text + f"\n\n{REPLY}\nReference {at}" * (at % 3 == 0),
    "opening": lambda text, at: f"{REPLY}\n" * (at % 3 == 0) + text,
}
OTHERS = about(SUBJECTS["parcel"], 20) + about(SUBJECTS["invoice"], 20)


def names(texts, k, **settings):
    model = TextClusterer(k, **settings).fit(texts)
    return [model.clusters_[label].name for label in model.labels_]


def words(*texts, **settings):
    return TextVectorizer(**settings).fit(texts).get_feature_names_out().tolist()


@pytest.mark.parametrize("addition", ADDITIONS)
def test_boilerplate_does_not_make_the_themes(addition, corpus, tmp_path):
    texts, labels = corpus("banking77")
    classes = ["exchange_rate", "change_pin", "terminate_account", "request_refund"]
    rows = [row for name in classes for row in np.flatnonzero(np.array(labels) == name)[:40]]
    mails = [ADDITIONS[addition](texts[row], at) for at, row in enumerate(rows)]
    model = TextClusterer().fit(mails)
    assert metrics.accuracy([labels[row] for row in rows], model.labels_) > 0.9
    model.save(tmp_path / "model.shoal")
    assert [load(tmp_path / "model.shoal").predict([mail])[0] for mail in mails[::40]] == model.labels_[::40].tolist()


def test_the_run_says_what_it_set_aside_and_keeps_each_text_whole(command):
    mails = [ADDITIONS["signatures"](text, at) for at, text in enumerate(planted(20)[0])]
    write_csv("in.csv", [["text"], *([mail] for mail in mails)])
    assert "set aside in 100 texts" in command("cluster", "in.csv", "-o", "out").err
    assert column("out/assignments.csv", "text") == mails
    assert "set aside in 100 texts" in Path("out/report.html").read_text(encoding="utf-8")
    assert "berg" not in load("out/model.shoal")._study.model.classifier.vocabulary.shown
    assert "set aside" not in command("cluster", "in.csv", "-o", "whole", "--keep-boilerplate").err
    assert "berg" in load("whole/model.shoal")._study.model.classifier.vocabulary.shown


def test_an_update_learns_a_new_signature():
    model = TextClusterer(5).fit(planted()[0])
    assert model.partial_fit([text + SIGNATURES[0] for text in planted(10, seed=3)[0]]).new_clusters_ == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("My card is lost again\r\n-- \r\nAnna", "My card is lost again"),
        ("My card is lost again\n\nFrom: Desk\nSent: Monday\nTo: Anna\n\nYour parcel", "My card is lost again"),
        ("My card is lost again\nAm 3.5.2025 schrieb Jo <jo@example.com>:\nIhr Paket", "My card is lost again"),
        ("> which card?\nThe blue one\n> when?\nToday", "The blue one\nToday"),
        ("FYI\nFrom: Anna\nSent: Monday\nTo: Desk\n\nMy card is lost", None),
        ("My train was cancelled again\nFrom: Leeds\nTo: York\nDate: 3 May\nPlease refund it", None),
        ("Mein Zug ist schon wieder ausgefallen\nVon: Köln\nNach: Bonn\nDatum: 3. Mai\nBitte erstatten", None),
        ("Mi vuelo fue cancelado otra vez\nDe: Lima\nA: Quito\nFecha: ayer\nQuiero un reembolso", None),
        ("The parcel never arrived at all\nFrom: our depot\nTo: my shop\nOrder: 12\nPlease resend", None),
        ("My card is lost again\nFrom: desk@example.com\nTo: Anna\nDate: Monday\nYour parcel", "My card is lost again"),
        ("My card is lost again\nFrom: Desk\nDate: Monday\nTo: Anna\nSubject: Parcel\nHello", "My card is lost again"),
        ("The wait was\n> 5 hours", None),
        ("Three things are wrong:\n- pay\n- parking", None),
        ("> all of it\n> is quoted", None),
    ],
)
def test_an_earlier_mail_is_known_by_its_form(text, message):
    assert message_of(text, set()) == (message or text)


def test_a_sentence_that_recurs_as_the_message_stays():
    complaints = [f"{text}." for text in about(GARDEN, 6)]
    assert not find_blocks([f"{first}\n{second}" for first in complaints for second in complaints])
    assert not find_blocks([f"{complaints[at % 2]}\n{name}" for at, name in enumerate(about(GARDEN, 40, seed=2))])
    assert not find_blocks([f"Order {at}. {complaints[at % 2]}" for at in range(100)])


def test_a_negation_parts_a_theme_from_its_opposite():
    price = ["the price is too high", "price went up again", "high price for this", "a fair price"]
    texts = [f"{no}problems with {the}delivery" for no in ("", "no ") for the in ("", "the ", "my ", "your ")] + price
    found = names(texts * 5, 3)
    assert [len(set(found[start : start + 4])) for start in (0, 4, 8)] == [1, 1, 1]
    assert [name.startswith("no problems") for name in found[:12:4]] == [False, True, False]


def test_a_stray_negation_leaves_a_text_with_its_subject():
    model = TextClusterer(5).fit(planted()[0])
    assert model.predict(["no parcel"]) == model.predict(["parcel"]) != -1


def test_what_is_one_word():
    assert words("crash in 2.4.1, (v4.2.1) and 4.2.1.") == ["2.4.1", "4.2.1", "crash", "v4.2.1"]
    assert words("배송이 늦어요", "배송은 늦어요", "배송을 늦어요") == ["늦어요", "배송"]
    assert len(words("KAPILAR kapılar İPTAL iptal", language="tr")) == 2
    assert words("ﾊﾞｯﾃﾘｰ", "バッテリー") == ["バッテリー"]
    assert words("école", "école", "ecole", language="fr") == ["école"]
    assert words("#WorldCup", "#NHSWaits2025") == ["2025", "cup", "nhs", "waits", "world"]


def test_a_word_in_capitals_amid_ordinary_case_is_a_subject():
    assert words("IT is slow") == words("slow, and so is IT.") == ["IT", "slow"]
    assert words("it is slow") == words("WHY IS IT SLOW") == words("It is NOT slow") == ["slow"]
    found = names(["IT is slow", "IT never answers", "better IT please"] * 4 + OTHERS, 3)
    assert len(set(found[:3])) == 1
    assert "IT" in found[0]


def test_other_spellings_get_the_same_theme():
    french = [f"l'école {word} livrée" for word in ("ferme", "ouvre", "change")]
    cup = [f"world cup {word}" for word in ("final", "goal", "match")]
    model = TextClusterer(2, language="fr").fit(french + cup)
    assert model.predict(["ecole", "livree", "#WorldCup", "#worldcup"]).tolist() == model.labels_[1:5].tolist()


def test_a_model_of_format_1_keeps_its_way_of_reading():
    model, texts = load(DATA / "format-1.shoal"), about(SUBJECTS["card"], 1)
    assert model.assign([f"late\n> {texts[0]}"]).labels == model.predict(texts)
    assert model.predict(["#StolenWallet"]) == -1
    assert all(one.name for one in model.split(0).clusters_)


def test_a_name_keeps_its_negation_and_the_commonest_spelling():
    rooms = [f"{start} room was not clean {end}" for start in ("the", "our", "my") for end in ("", "at all", "today")]
    assert "not clean" in names(rooms + OTHERS, 3)[0]
    assert names(["Colgate"] * 12 + ["Colgat"] + OTHERS, 3)[0] == "colgate"
    german = [f"{start} App funktioniert nicht" for start in ("Die", "Eure", "Meine", "Diese", "Ihre")]
    assert "nicht" in names([*german, "Das Paket ist spät", "Mein Paket ist weg"], 2, language="de")[0]


def test_a_code_names_a_theme_and_an_id_does_not():
    rng, codes = np.random.default_rng(0), ("404", "500", "403")
    others = iter([word for own in SUBJECTS.values() for word in own])
    texts = [f"{next(others)} {code} {rng.bytes(4).hex()}1" for code in codes for _ in range(15)]
    model = TextClusterer(3).fit(texts)
    assert all(code in model.clusters_[label].name for code, label in zip(codes, model.labels_[::15], strict=True))
    assert not [word for one in model.clusters_ for word in one.keywords if re.search(r"\w*\d\w{5}|\w{5}\d", word)]


@pytest.mark.parametrize(
    ("texts", "function_words"),
    [
        (
            [f"{word} saya yang ini dan itu sudah di sana" for word in ("paket", "kartu") * 20],
            "saya yang ini dan itu sudah di sana",
        ),
        ([f"我哋嘅{word}係咁嘅" for word in ("電話", "銀行") * 20], "我 哋 嘅 係 咁"),
        (
            [*planted(40)[0], *(f"el {word} de la casa que es para mi" for word in GARDEN[:6])],
            "el de la que es para mi",
        ),
    ],
)
def test_no_function_word_of_another_language_names_a_theme(texts, function_words):
    model = TextClusterer(2 if len(texts) < 100 else 6).fit(texts)
    shown = [phrase for one in model.clusters_ for phrase in (one.name, *one.keywords)]
    edges = {
        word
        for phrase in shown
        for own in [phrase.split() if phrase.isascii() else phrase]
        for word in (own[0], own[-1])
    }
    assert not edges & set(function_words.split())
    assert "other" not in shown


@pytest.mark.parametrize("name", ["bank_requests", "thai_truevoice"])
def test_names_are_distinct_phrases_of_the_themes_own_texts(name, corpus):
    texts = corpus(name)[0][:2500]
    model = TextClusterer(keep_texts=False).fit(texts)
    for edited in (model, TextClusterer().fit(texts).cut(50)):
        found = [
            (sum(one.name.lower() in texts[row].lower() for row in np.flatnonzero(edited.labels_ == one.cluster)), one)
            for one in edited.clusters_
            if not one.name.startswith("General ")
        ]
        assert np.mean([count > 0 and one.name != one.keywords[0] for count, one in found]) > 0.3
        assert np.mean([count > 0 for count, _ in found]) > (0.95 if edited is model else 0.7)
        assert len({frozenset(one.name.lower().split()) for one in edited.clusters_}) == edited.n_clusters_


def test_with_no_texts_a_name_is_shared_by_five(tmp_path):
    rare = ["tulip kept by Zed Quill", "a tulip kept by Zed Quill", *about(["tulip", *GARDEN[3:7]], 4)]
    TextClusterer(3, keep_texts=False).fit(rare + OTHERS).save(tmp_path / "model.shoal")
    assert b"by zed quill" not in zipfile.ZipFile(tmp_path / "model.shoal").read("model.json").lower()
    assert all(sum(name in text for text in rare + OTHERS) >= 5 for name in names(rare + OTHERS, 3, keep_texts=False))


def test_examples_are_as_many_as_asked_and_show_the_range(command):
    texts = [f"my card was lost at the station {at}" for at in range(40)] + about(SUBJECTS["card"], 30)
    write_csv("in.csv", [["text"], *([text] for text in texts)])
    command("cluster", "in.csv", "-o", "out", "-k", "1", "--examples", "12")
    for cell in column("out/clusters.csv", "examples"):
        assert len(set(cell.splitlines())) == 12
        assert Counter("station" in line for line in cell.splitlines())[True] <= 3
    command("assign", "out/model.shoal", "in.csv", "-o", "none", "--examples", "0")
    assert column("none/clusters.csv", "examples") == [""]
    assert command("cluster", "in.csv", "-o", "out", "--examples", "101").refuses("--examples", "100")
