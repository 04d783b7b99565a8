"""Scripts, languages and the mess in real text."""

import pytest

from textshoal import TextClusterer, TextshoalError, TextVectorizer


def words_of(*texts, **settings):
    return set(TextVectorizer(**settings).fit(list(texts)).get_feature_names_out())


def test_chinese_needs_no_setting():
    model = TextClusterer(2).fit(["银行卡丢了", "银行卡被偷了", "退款太慢", "退款没收到"])
    assert model.labels_[0] == model.labels_[1] != model.labels_[2] == model.labels_[3]
    assert any("退款" in word for word in model.clusters_[model.labels_[2]].keywords)


def test_token_lists_are_taken_as_they_are():
    model = TextClusterer(2).fit([["猫", "粮"], ["车", "票"]])
    assert {word for one in model.clusters_ for word in one.keywords} == {"猫", "粮", "车", "票"}
    assert words_of(["The", "running", "a"]) == {"The", "running", "a"}


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Die Rechnung und die Rechnungen sind nicht bei mir", {"rechnung"}),
        ("fr", "La facture et les factures ne sont pas dans l'enveloppe", {"facture", "enveloppe"}),
        ("es", "La factura y las facturas no están en el correo", {"factura", "correo"}),
        ("pt", "A fatura e as faturas não estão com você", {"fatura"}),
        ("it", "La fattura e le fatture non sono nella busta", {"fattura", "busta"}),
        ("nl", "De rekening en de rekeningen zijn niet van mij", {"rekening"}),
        ("ru", "Карта и карты не у меня", {"карта"}),
        ("hi", "मेरा क्रेडिट कार्ड नहीं है", {"क्रेडिट", "कार्ड"}),
        ("th", "ผมจะจ่ายเงินครับ", {"จ่าย", "เงิน"}),
        ("ja", "カードを紛失しました", {"カード", "紛失"}),
    ],
)
def test_each_language_is_detected_and_analysed(language, text, expected):
    vectorizer = TextVectorizer().fit([text] * 3)
    assert vectorizer.languages_ == [language]
    assert set(vectorizer.get_feature_names_out()) == expected


def test_a_file_may_mix_languages():
    texts = ["the parcel is not in the box", "das Paket ist nicht in der Kiste", "退款太慢了"] * 5
    assert {"the", "das", "der", "了"}.isdisjoint(words_of(*texts))


def test_markup_addresses_and_symbols():
    text = "<p>C++ &amp; C# on iOS!</p> see https://example.com/a?b=1 @someone #Bug 😀 me@example.com"
    assert words_of(text) == {"c++", "c#", "ios", "see", "bug", "😀"}
    assert words_of("café", "cafe\u0301", "CAFÉ") == {"café"}


def test_text_options():
    text = "The mice were running to extraordinarily big banks"
    assert words_of(text, normalise="lemma", min_length=4, max_length=8, stop_words=["Bank"]) == {"mice", "running"}
    assert words_of("mouse mouse", "mice", normalise="lemma") == {"mouse"}
    assert "the" in words_of(text, keep_stop_words=True)
    assert words_of("big cat", "big dog", min_df=2) == {"big"}
    for language in ("klingon", "é1"):
        with pytest.raises(TextshoalError, match="not known"):
            words_of(text, language=language)
