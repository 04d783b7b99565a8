"""The sentence-transformers back end, with real models. scripts/test_with_torch runs these."""

import numpy as np
import pytest

from textshoal import SentenceEncoder, TextClusterer, load
from textshoal.metrics import nmi, purity

# Synthetic, and no text is a translation of another.
SUBJECTS = {
    "delivery": (
        """my parcel has not arrived yet|the courier left the package in the rain|delivery was three days late|the
        driver went to the wrong address|tracking says delivered but nothing came|shipping takes far too long|the
        box arrived crushed|when will my package be delivered|the parcel was sent back to the depot|nobody rang the
        bell to deliver it""",
        """das Paket liegt seit Tagen im Lager|der Zusteller hat die Sendung beim Nachbarn abgegeben|die Lieferung
        ist immer noch nicht da|ich warte seit einer Woche auf das Päckchen|der Versand war sehr langsam|die Sendung
        ist auf dem Weg verloren gegangen|der Karton kam offen bei mir an|wo bleibt meine Bestellung|der Bote hat
        das Paket vor die Tür geworfen|der Liefertermin wurde schon wieder verschoben""",
    ),
    "login": (
        """I cannot log in to my account|the password reset link has expired|my account is locked|I forgot my
        username|the login code never comes|it says my password is wrong|signing in fails every time|how do I change
        my password|I was logged out and cannot get back in|two factor authentication does not work""",
        """die Anmeldung funktioniert seit gestern nicht|ich habe mein Kennwort vergessen|mein Zugang wurde
        gesperrt|das neue Passwort wird nicht angenommen|ich kann mich mit der E-Mail nicht einloggen|der
        Benutzername ist angeblich unbekannt|beim Login kommt immer ein Fehler|wie setze ich das Passwort zurück|ich
        komme nicht mehr in mein Konto|der Bestätigungscode für die Anmeldung ist ungültig""",
    ),
    "food": (
        """the soup was cold|our steak was tough and dry|the pizza tasted wonderful|too much salt in the pasta|the
        dessert was delicious|the fish did not taste fresh|I loved the homemade bread|the chicken was
        undercooked|the sauce had no flavour|the salad was wilted""",
        """das Schnitzel war sehr lecker|die Kartoffeln waren noch roh|der Kuchen ist viel zu süß|das Gemüse war
        verkocht|die Nudeln schmecken fantastisch|das Essen war zu scharf|der Braten war zart und saftig|die Pommes
        waren fettig und weich|der Reis war angebrannt|die Vorspeise hat uns gut geschmeckt""",
    ),
}


def test_the_back_ends_agree_on_long_and_empty_texts_too():
    texts = ["my card is lost", "", "  ", "Größe 你好 🙂", " ".join(f"word{at} parcel" for at in range(600))]
    first, second = (SentenceEncoder(backend=backend).encode(texts) for backend in ("onnx", "sentence-transformers"))
    assert (np.sum(first * second, axis=1) > 0.999).all()


@pytest.mark.parametrize("k", [3, "auto"])
def test_german_and_english_get_themes_by_subject_and_keep_them(k, tmp_path):
    rows = [
        (text, name) for name, own in SUBJECTS.items() for both in own for text in " ".join(both.split()).split("|")
    ]
    texts, subjects = zip(*rows, strict=True)
    model = TextClusterer(k, embed=True).fit(texts)
    assert purity(subjects, model.labels_) > 0.85
    assert nmi(np.arange(len(texts)) // 10 % 2, model.labels_) < 0.1
    model.save(tmp_path / "m.shoal")
    assert load(tmp_path / "m.shoal").predict(texts).tolist() == model.labels_.tolist()
