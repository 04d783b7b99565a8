"""Sentiment from -1 to 1, of English texts: by VADER's word list, joined with embeddings where there are any."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Batch, Encoded
from textshoal.runtime.arrays import Array, count_pairs, membership, row_of_entries
from textshoal.text.non_answers import EMPTY, NON_ANSWER
from textshoal.text.stop_words import LANGUAGES_WITH_STOP_WORDS, negations, stop_words
from textshoal.text.tokens import Tokens, tokenise
from textshoal.text.words import BREAK
from textshoal.themes.codings import Codings

NEGATED, NEGATION_REACH, HALFWAY = -0.74, 3, 15  # as in VADER (Hutto and Gilbert, 2014)
BARE_NEGATION = -1.0  # "does not load" is a complaint, though it has no word of feeling
EMBEDDING_SCALE = 5  # brings the cosines with the direction from blame to praise to about the words' range
# VADER was made from social media. It lacks the plain words of feedback, and counts some subjects as feelings.
_OWN_WORDS = {
    -1.5: """slow slowly slower late bug bugs buggy crashes crashed crashing freeze freezes freezing laggy lags glitch
    glitches glitchy expensive overpriced overcharged pricey bland stale soggy greasy cold undercooked overcooked
    noisy cramped unhelpful unusable unreliable unresponsive unprofessional unfriendly uninstall uninstalled
    uninstalling fix waited queue queues cancelled canceled delays understaffed faulty mediocre inattentive tasteless
    rubbish too""",
    1.5: """fast quick quickly prompt promptly speedy works reliable tasty attentive professional polite courteous
    affordable reasonable convenient intuitive smooth handy informative knowledgeable thorough cozy spacious""",
    0: """please pls help support care credit interest number party pay paid play playing share shared want wish hope
    yes ok okay like well pretty sure united emergency hand""",
}
_PRAISE = """This is excellent, I love it.|Very happy with the service.|Works perfectly every time.|The people were
kind and helpful.|Great value, highly recommended.|Quick and easy, thank you.|The best I have tried.|A wonderful
experience."""
_BLAME = """This is terrible, I hate it.|Very unhappy with the service.|It does not work at all.|The people were rude
and unhelpful.|A waste of money, avoid it.|Slow and difficult, please fix it.|The worst I have tried.|An awful
experience."""


@dataclass(frozen=True)
class Sentiments:
    """NaN for a text that says nothing, or is not in English."""

    rows: Array
    pairs: Array  # of the words that earned each of the codings' pairs


def can_judge(classifier: Classifier) -> bool:
    languages = classifier.vocabulary.analyser.languages
    return not languages or "en" in languages


def judge(batch: Batch, units: Encoded | None, codings: Codings, *, classifier: Classifier) -> Sentiments:
    """A text's sentiment does not depend on the other texts."""
    tokens, owners = tokenise(batch.units, pretokenized=False), row_of_entries(batch.starts)
    join = membership(owners, len(codings)).T
    valences, encoder = _valences(tokens), classifier.embedder and classifier.embedder.encoder
    by_unit, by_row = (sums / np.sqrt(sums**2 + HALFWAY) for sums in (valences, join @ valences))
    if encoder and classifier.embedder and units and units.vectors is not None:
        praise, blame = (
            classifier.embedder.vectors(" ".join(own.split()).split("|"), None) for own in (_PRAISE, _BLAME)
        )
        direction = praise.mean(axis=0) - blame.mean(axis=0)
        leanings = units.vectors @ direction * (EMBEDDING_SCALE / np.linalg.norm(direction))
        by_unit, by_row = (by_unit + np.tanh(leanings)) / 2, (by_row + np.tanh(join @ leanings / join.sum(axis=1))) / 2
    is_english = _are_english(tokens, owners, len(codings)) & can_judge(classifier)
    by_row[~is_english | np.isin(codings.flags, [EMPTY, NON_ANSWER])] = np.nan
    return Sentiments(
        by_row.round(3), np.where(np.isnan(by_row[owners]), np.nan, by_unit)[codings.pairs.clause].round(3)
    )


def _valences(tokens: Tokens) -> Array:
    """The sum for each text. A negation turns the next few words, up to a mark or "but"."""
    lexicon, rows, places = _lexicon(), tokens.rows(), np.arange(len(tokens.ids))
    valences = np.array([lexicon.get(form, 0.0) for form in tokens.forms])[tokens.ids]
    is_negation, is_stop = (_marks(tokens, words)[tokens.ids] for words in (negations(["en"]), {BREAK, "but"}))
    last, runs = np.maximum.accumulate(np.where(is_negation, places, 0)), np.cumsum(is_stop) + rows
    is_turned = is_negation[last] & (places - last <= NEGATION_REACH) & (runs == runs[last]) & ~is_negation
    valences = np.where(is_negation, BARE_NEGATION, np.where(is_turned, NEGATED * valences, valences))
    valences[last[is_turned & (valences != 0)]] = 0
    return np.bincount(rows, valences, len(tokens))


def _are_english(tokens: Tokens, owners: Array, n_texts: int) -> Array:
    """Unless it is mostly in another script, or has more of another language's function words."""
    counts, english = count_pairs(owners[tokens.rows()], tokens.ids, (n_texts, len(tokens.forms))), stop_words("en")
    is_word, is_latin = (
        np.array([(form[0].isalpha(), form[0] < "\u0250") for form in tokens.forms], bool).reshape(-1, 2).T
    )
    others = [counts @ _marks(tokens, stop_words(language) - english) for language in LANGUAGES_WITH_STOP_WORDS]
    in_script = counts @ (is_word & is_latin) >= counts @ (is_word & ~is_latin)
    return in_script & (np.max(others, axis=0) <= np.maximum(counts @ _marks(tokens, english), 1))


def _marks(tokens: Tokens, words: Container[str]) -> Array:
    return np.array([form in words for form in tokens.forms], bool)


@cache
def _lexicon() -> dict[str, float]:
    lines = files("vaderSentiment").joinpath("vader_lexicon.txt").read_text(encoding="utf-8").splitlines()
    words = {word: float(valence) for word, valence, *_ in (line.split("\t") for line in lines if line)}
    words = {word: valence for word, valence in words.items() if not word.isdigit() and len(word) > 2}
    emoji = dict.fromkeys("👍❤😍😊😀😁🙂👌👏💯", 2.0) | dict.fromkeys("👎😡😠😞😢😭🙁😒😤💩", -2.0)
    return words | emoji | {word: valence for valence, own in _OWN_WORDS.items() for word in own.split()}
