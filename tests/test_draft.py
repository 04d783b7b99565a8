"""The first draft: tone and filler found no themes, scraps get none, and quotes are whole."""

import itertools
import re

import numpy as np
import pytest
from doors import names_by_row
from synthetic import SUBJECTS, column, planted, read_csv, write_csv

from textshoal import TextClusterer, TextshoalWarning, analyse, load
from textshoal.study.quotes import whole_quote
from textshoal.text.general import kind_of_name
from textshoal.text.general_words import BLAME, PRAISE, filler_words
from textshoal.text.stop_words import stop_words

pytestmark = pytest.mark.filterwarnings("ignore::textshoal.TextshoalWarning")
both_ways = pytest.mark.parametrize("multi", [False, True])
TEXTS, TRUTH = planted(30)


def partition(labels):
    return sorted(sorted(np.flatnonzero(labels == label).tolist()) for label in set(labels.tolist()))


def blocks(*sizes):
    return partition(np.repeat(np.arange(len(sizes)), sizes))


def shown_words(model):
    return {word for one in model.clusters_ for word in re.findall(r"\w+", " ".join([one.name, *one.keywords]))}


def mixed(rng, *parts):
    return " ".join(str(rng.choice(part.split("|"))) for part in parts).strip()


# Texts with no subject

GENERAL = {
    "General praise": [
        "@airline Thank you.",
        "Great!",
        "Really good, thanks",
        "not bad at all",
        "I can't thank you enough",
        "👍",
    ],
    "General complaint": [
        "Terrible.",
        "the worst experience ever",
        "not good enough",
        "I can't think of anything that was good",
        "Very disappointed",
        "So angry!!",
    ],
    "Nothing to improve": [
        "Nothing",
        "nothing really",
        "Nothing could be better",
        "No complaints",
        "I wouldn't change a thing",
        "Can't fault it",
        "Nothing, all good",
    ],
}


@both_ways
def test_texts_with_no_subject_have_a_general_theme(multi, tmp_path):
    extra = [(name, text) for name, own in GENERAL.items() for text in own]
    others = ["none", "n/a", "Nothing, but the parcel was late", "Great courier", "well, yes, ok"]
    texts = [text for _, text in extra] + others + TEXTS
    model = TextClusterer(multi=multi).fit(texts)
    names = names_by_row(model, texts)
    assert [list(own) for own in names[: len(extra)]] == [[name] for name, _ in extra]
    assert model.flags_[len(extra) :][:5].tolist()[:2] == ["non_answer", "non_answer"]
    parcel = names[len(extra) + len(others) + TRUTH.index("parcel")]
    assert [list(own) for own in names[len(extra) + 2 :][:3]] == [list(parcel), list(parcel), []]
    assert model.n_clusters_ == 5 + 3
    model.save(tmp_path / "model.shoal")
    assert load(tmp_path / "model.shoal").predict(texts).tolist() == model.labels_.tolist()


def test_a_bare_nothing_is_no_answer_where_nobody_speaks_of_improving():
    assert TextClusterer().fit(["Nothing", "nothing!", *TEXTS]).flags_[:2].tolist() == ["non_answer"] * 2


def test_a_clause_of_praise_comes_after_the_texts_subject():
    model = TextClusterer(multi=True).fit(["Really great. My parcel was late at the depot.", "Great!", *TEXTS])
    _, second = [one.cluster_name for one in model.codings_ if one.row == 0]
    assert second == "General praise"
    assert model.labels_[0] == model.labels_[2 + TRUTH.index("parcel")]


@pytest.mark.parametrize(("n_praise", "has_a_place"), [(1, False), (30, True)])
def test_a_given_number_of_themes_is_exact(n_praise, has_a_place):
    model = TextClusterer(6).fit(["Great, thanks!"] * n_praise + TEXTS)
    assert model.n_clusters_ == 6
    assert ("General praise" in [one.name for one in model.clusters_]) == has_a_place
    assert model.cut(4).n_clusters_ == 4
    assert ("General praise" in [one.name for one in model.clusters_]) == has_a_place


@both_ways
@pytest.mark.parametrize("options", [{}, {"n_clusters": 6}, {"codeframe": ["parcel", "card"]}])
def test_non_answers_can_be_counted(multi, options):
    texts = ["none", "n/a", "don't know", "", *TEXTS]
    model = TextClusterer(multi=multi, count_non_answers=True, **options).fit(texts)
    theme = next(one for one in model.clusters_ if one.name == "No answer")
    assert model.labels_[:4].tolist() == [theme.cluster] * 3 + [-1]
    assert theme.share == pytest.approx(3 / (len(TEXTS) + 3), rel=0.1)
    assert model.n_clusters_ == options.get("n_clusters", model.n_clusters_)


def test_a_later_run_can_count_the_non_answers(command):
    write_csv("in.csv", [["text"], ["n/a"], *([text] for text in TEXTS)])
    command("cluster", "in.csv", "-o", "first")
    command("assign", "first/model.shoal", "in.csv", "-o", "later", "--count-non-answers")
    assert [column(f"{run}/assignments.csv", "cluster_name")[0] for run in ("first", "later")] == ["", "No answer"]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("General praise", "praise"),
        ("Other positive comments", "praise"),
        ("Negative (general)", "complaint"),
        ("No complaints", "nothing"),
        ("Nothing to improve", "nothing"),
        ("Praise for staff", None),
        ("Other", None),
        ("Complaints handling", None),
    ],
)
def test_a_codeframe_row_may_be_named_for_texts_with_no_subject(name, kind):
    assert kind_of_name(name) == kind


@pytest.mark.parametrize("word", ["still", "instead", "much", "without", "another"])
def test_a_qualifier_weighs_as_a_subject_in_whole_texts_and_as_filler_in_clauses(word):
    texts = [f"really {text} {word}" if row % 3 else text for row, text in enumerate(planted(20)[0])]
    for multi in (False, True):
        vocabulary = TextClusterer(multi=multi).fit(texts)._study.model.classifier.vocabulary
        assert vocabulary.is_idle[vocabulary.shown.index(word)] == multi
        assert vocabulary.is_idle[vocabulary.shown.index("really")]


def test_a_codeframes_general_row_is_no_subject_to_praise_or_to_merge():
    texts = [*planted(30)[0], *GENERAL["General praise"] * 20]
    frame = [{"name": name, "examples": " ".join(words)} for name, words in SUBJECTS.items()]
    model = TextClusterer(6, codeframe=[*frame, {"name": "General praise", "examples": "great job"}]).fit(texts)
    summary = analyse(model, texts, sentiment=True).summary
    assert not any(one.startswith("Most praised") and "General praise" in one for one in summary)
    size = next(one.size for one in model.clusters_ if one.name == "General praise")
    assert ("General praise", size) in [(one.name, one.size) for one in model.cut(2).clusters_]


def test_a_codeframes_general_row_keeps_to_its_tone_and_any_other_is_warned_of():
    texts = ["Wonderful, thank you", "Awful.", *TEXTS]
    with pytest.warns(TextshoalWarning, match="either tone.*'Praise for the courier'") as caught:
        model = TextClusterer(codeframe=["General praise", "Praise for the courier", "card"]).fit(texts)
    assert not any("'General praise'" in str(one.message) for one in caught)
    assert ["General praise" in own for own in names_by_row(model, texts[:2])] == [True, False]


# Real feedback


@pytest.fixture(scope="module")
def patients(corpus):
    return corpus("patient_feedback")[0]


@pytest.fixture(scope="module")
def draft(patients):
    return TextClusterer(multi=True).fit(patients)


def test_a_draft_is_named_by_subjects_and_leaves_scraps_out(draft):
    subjects = [one for one in draft.clusters_ if not one.name.startswith(("General", "Nothing"))]
    no_subject = {*PRAISE["en"].split(), *BLAME["en"].split(), *filler_words(["en"])}
    assert 20 <= len(subjects) <= 37
    assert not any(one.name.split()[0].lower() in no_subject for one in subjects)
    assert np.mean([", " in one.name for one in subjects]) <= 0.15
    assert len({one.keywords[0] for one in subjects}) == len(subjects)
    assert draft._study.codeframe.scraps
    assert 0.02 < np.mean(draft.flags_ == "no_theme") < 0.25


def test_only_related_themes_share_a_group(draft):
    groups = {}
    for one in draft.clusters_:
        groups.setdefault(one.group, []).append(one)
    lone = [own[0] for own in groups.values() if len(own) == 1]
    assert 2 <= len(groups) - len(lone) <= 12
    assert all(one.group_name == one.name for one in lone)
    assert {"General praise", "Nothing to improve"} <= {one.name for one in lone}


def test_examples_are_whole_texts_or_whole_sentences(draft, patients):
    examples = [text for one in draft.clusters_ for text in one.examples]
    whole = set(patients)
    assert all(text in whole or any(len(other) > 300 and text in other for other in whole) for text in examples)
    assert np.mean([len(text.split()) <= 5 for text in examples]) < 0.15


@pytest.mark.parametrize(
    "filler",
    [
        "Patient chose not to comment",
        "No response recorded by staff",
        "Question skipped on the phone",
        "[left empty]",
        "Declined at time of call",
        "Information not collected",
    ],
)
def test_a_repeated_filler_that_is_on_no_list_stands_alone(filler, patients):
    texts = [filler if text.lower().startswith("did not answer") else text for text in patients[:3000]]
    labels = TextClusterer().fit(texts).labels_
    is_filler = np.array(texts) == filler
    assert is_filler.sum() > 100
    assert np.sum(labels[~is_filler] == labels[is_filler][0]) <= 3


@pytest.mark.parametrize(
    "sources",
    [
        (("restaurant_sentences", 1200, 3), ("patient_feedback", 300, 4)),
        (("airline_complaints", 1500, 3), ("app_reviews", 400, 1)),
        (("restaurant_sentences", 300, 3), ("app_reviews", 150, 3)),
        (("airline_complaints", 500, 3), ("app_reviews", 500, 2), ("restaurant_sentences", 500, 3)),
    ],
)
def test_a_clean_split_into_a_few_fields_does_not_hide_their_themes(sources, corpus):
    texts = []
    for name, n_texts, n_joined in sources:
        own = corpus(name)[0]
        texts += [". ".join(own[at * n_joined : (at + 1) * n_joined]) for at in range(n_texts)]
    assert TextClusterer().fit(texts).n_clusters_ >= 10


# Small and odd inputs


@pytest.mark.parametrize(
    ("word", "subject"),
    [
        ("problems", "delivery"),
        ("issues", "login"),
        ("delays", "shipping"),
        ("trouble", "parking"),
        ("errors", "billing"),
        ("damage", "packaging"),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_a_subject_and_its_denial_are_two_themes(word, subject, seed):
    having = [
        "{} with {}",
        "had {} with the {}",
        "constant {} with {}",
        "{} with my {} again",
        "lots of {} with {}",
        "serious {} with the {}",
    ]
    lacking = [
        "no {} with {}",
        "never any {} with {}",
        "had no {} with the {}",
        "never any {}",
        "no {} at all with {}",
        "never had any {} with my {}",
    ]
    price = [
        "price too high",
        "the price is high",
        "high price",
        "price went up",
        "lower the price",
        "price is too much",
    ]
    texts = [form.format(word, subject) for form in having + lacking] + price
    assert partition(TextClusterer(3, random_state=seed).fit(texts).labels_) == blocks(6, 6, 6)


@pytest.mark.parametrize("word", ["IT", "US", "WHO"])
def test_a_function_word_in_capitals_is_a_subject_even_alone(word):
    own = [word, f"better {word}", f"{word} is slow", word, f"the {word}", f"{word} support"]
    pay = ["pay", "better pay", "more pay", "low pay", "pay rise", "Pay"]
    parking = ["parking", "more parking", "free parking", "parking spaces", "better parking", "Parking"]
    labels = TextClusterer(3).fit((own + pay + parking) * 2).labels_
    assert partition(labels[:18]) == blocks(6, 6, 6)


LOGS = [
    "ERROR {time} payment request {id} failed with code 502 bad gateway from host web{n}",
    "ERROR {time} payment request {id} failed with code 504 timeout from host web{n}",
    "WARN {time} disk usage at {n}% on volume data{n}",
    "INFO {time} user {id} logged in from 10.0.{n}.{n}",
    "ERROR {time} connection to database db{n} refused after {n} retries",
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "twins", [("502 bad gateway", "504 timeout"), ("E1042 card expired", "E2207 insufficient funds")]
)
def test_log_lines_have_a_theme_for_each_template(seed, twins):
    rng = np.random.default_rng(seed)
    templates = [line.replace("502 bad gateway", twins[0]).replace("504 timeout", twins[1]) for line in LOGS]
    texts = [
        line.format(
            time=f"2025-03-{rng.integers(1, 29):02} {rng.integers(24):02}:{rng.integers(60):02}",
            id=rng.integers(10**5),
            n=rng.integers(1, 99),
        )
        for line in templates
        for _ in range(60)
    ]
    assert partition(TextClusterer(random_state=seed).fit(texts).labels_) == blocks(*[60] * 5)


FOREIGN = {
    "es": "la entrega llegó muy tarde|no puedo entrar en la cuenta|la factura es de otro mes|el paquete no ha llegado|"
    "me han cobrado la tarjeta|la aplicación se cierra",
    "de": "die Lieferung kam zu spät|ich kann die App nicht öffnen|die Rechnung ist falsch|"
    "ich habe die Karte verloren|das Paket ist nicht da|ich finde die Rechnung nicht",
    "fr": "le colis est en retard|je ne peux pas ouvrir le compte|la facture est fausse|"
    "je cherche le colis|le prix est trop haut|je ne trouve pas la carte",
    "it": "il pacco non è arrivato|non riesco ad aprire il conto|la fattura è sbagliata|"
    "ho perso la carta|il prezzo è troppo alto|non trovo il pacco",
}


@pytest.mark.parametrize("languages", list(itertools.combinations(FOREIGN, 2)))
def test_a_few_texts_in_other_languages_show_no_function_words(languages):
    foreign = [text for language in languages for text in FOREIGN[language].split("|")]
    model = TextClusterer().fit(planted(32)[0] + foreign)
    assert not shown_words(model) & frozenset().union(*map(stop_words, languages))


FILLED = {
    "de": (
        "Zug Verspätung|Ticket Automat|Klimaanlage Wagen|Anschluss verpasst",
        "gibt|geht|immer|ja schon|mal wieder|eben|wirklich|heute|ganz|gerade",
    ),
    "fr": (
        "train retard|billet guichet|climatisation wagon|correspondance ratée",
        "toujours|vraiment|encore|alors|donc|voilà|déjà|quand même|tout|aussi",
    ),
    "es": (
        "tren retraso|billete taquilla|aire vagón|conexión perdida",
        "siempre|pues|bastante|ahora|todavía|entonces|casi|además|hoy|aún",
    ),
}
JOINING = {"de": "und das ist nicht die", "fr": "et ce est pas le", "es": "y no es el que"}


@both_ways
@pytest.mark.parametrize("language", FILLED)
def test_filler_founds_no_theme_in_any_language_with_a_list(language, multi):
    subjects, filler = FILLED[language]
    rng = np.random.default_rng(0)
    texts = [f"{mixed(rng, filler, filler, subjects)} {JOINING[language]}" for _ in range(300)]
    texts += [f"{mixed(rng, filler, filler, filler)} {JOINING[language]}" for _ in range(150)]
    model = TextClusterer(multi=multi).fit(texts)
    assert not {one.name.split()[0].strip(",") for one in model.clusters_} & set(re.split(r"[| ]", filler))
    assert np.mean(model.labels_[300:] == -1) > 0.9


# Quotes

LONG = "We came on a Monday, with Dr. Adams. " * 6 + "The soup was hot, but the bread was stale! " + "It rained. " * 20


@pytest.mark.parametrize(
    ("text", "clause", "quote"),
    [
        ("Easy , and a dinner for two.", "and a dinner for two.", "Easy , and a dinner for two."),
        (LONG, "but the bread was stale!", "The soup was hot, but the bread was stale!"),
        (LONG, "The soup was hot,", "The soup was hot, but the bread was stale!"),
        (LONG, "We came on a Monday,", "We came on a Monday, with Dr. Adams."),
        ("很好。" * 100 + "汤很热，面包很硬。" + "下雨。" * 9, "面包很硬。", "汤很热，面包很硬。"),
        ("first line\n" * 30 + "cold soup, stale bread\nlast line", "stale bread", "cold soup, stale bread"),
        ("It rained. " * 500, None, ("It rained. " * 181).strip() + " It rained."),
    ],
)
def test_a_quote_is_a_whole_text_or_whole_sentences(text, clause, quote):
    assert whole_quote(text, clause) in (quote, quote.removesuffix(" It rained."))


def test_the_tables_have_plain_examples_and_the_report_marks_the_clause(command):
    texts = [f"{first}, and then {second}" for first, second in itertools.pairwise(TEXTS)]
    write_csv("in.csv", [["text"], *([text] for text in texts)])
    command("cluster", "in.csv", "-o", "out", "--multi", "-k", "5")
    examples = [text for row in read_csv("out/clusters.csv") for text in row["examples"].splitlines()]
    assert examples and set(examples) <= set(texts)
    quotes = set(column("out/codings.csv", "quote"))
    assert quotes.isdisjoint(texts)
    with open("out/report.html", encoding="utf-8") as report:
        marked = re.findall(r"<mark>([^<]+)</mark>", report.read().partition("<script")[0])
    assert len(marked) >= len(examples) and set(marked) <= quotes
