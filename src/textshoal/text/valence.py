"""How favourable the words of an English text are, by VADER's word list and some plain words of feedback."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from textshoal.runtime.arrays import Array, count_pairs, row_of_entries
from textshoal.text import general_words
from textshoal.text.stop_words import LANGUAGES_WITH_STOP_WORDS, negations, stop_words
from textshoal.text.tokens import Text, Tokens, tokenise
from textshoal.text.words import BREAK

NEGATED, NEGATION_REACH = -0.74, 3  # as in VADER (Hutto and Gilbert, 2014)
BARE_NEGATION = -1.0  # "does not load" is a complaint, though it has no word of feeling
GENERAL_VALENCE = 2.0  # of a word of general praise that VADER lacks
FIRST_NOT_LATIN = "\u0250"
# VADER was made from social media. It lacks the plain words of feedback, and counts some subjects as feelings.
_OWN_WORDS = {
    -1.5: """slow slowly slower late bug bugs buggy crashes crashed crashing freeze freezes freezing laggy lags glitch
    glitches glitchy expensive overpriced overcharged pricey bland stale soggy greasy cold undercooked overcooked
    noisy cramped unhelpful unusable unreliable unresponsive unprofessional unfriendly uninstall uninstalled
    uninstalling fix waited queue queues cancelled canceled delays understaffed faulty mediocre inattentive tasteless
    rubbish too rudely rushed forgot dismissive condescending impolite unclear inconsistent inedible burnt lukewarm
    overrated overcrowded smelly filthy outdated clunky unorganised unorganized disorganised disorganized""",
    -0.7: """should shouldn't could barely hardly forever wait waiting until despite instead unless only even again
    finally eventually crowded loud tiny dry salty oily""",
    1.5: """fast quick quickly prompt promptly speedy works reliable tasty attentive professional polite courteous
    affordable reasonable reasonably convenient intuitive smooth handy informative knowledgeable thorough cozy cosy
    spacious accommodating welcoming reassuring listened inexpensive plentiful flavorful flavourful authentic
    responsive punctual tidy spotless seamless""",
    0: """please pls help support care credit interest number party pay paid play playing share shared want wish hope
    yes ok okay like well pretty sure united emergency hand friend friends special specials kind""",
}


def valences(units: Sequence[Text], starts: Array, languages: Sequence[str]) -> Array:
    """Return the sum of each unit's valences, or NaN for the units of a text that is not in English.

    `starts` holds each text's first unit, and `languages` those of the corpus.
    """
    if languages and "en" not in languages:
        return np.full(len(units), np.nan, np.float32)
    tokens, owners = tokenise(units, pretokenized=False), row_of_entries(starts)
    is_english = _are_english(tokens, owners, len(starts) - 1)
    return np.where(is_english[owners], _sums(tokens), np.nan).astype(np.float32)


def _sums(tokens: Tokens) -> Array:
    """Add up each unit's valences. A negation turns the next few words, up to a mark or "but"."""
    lexicon, rows = _lexicon(), tokens.rows()
    values = np.array([lexicon.get(form, 0.0) for form in tokens.forms])[tokens.ids]
    is_negation = tokens.are_among(negations(["en"]))
    is_stop = tokens.are_among({BREAK, "but"})

    places = np.arange(len(tokens.ids))
    last_negation = np.maximum.accumulate(np.where(is_negation, places, 0))
    runs = np.cumsum(is_stop) + rows
    is_in_reach = (places - last_negation <= NEGATION_REACH) & (runs == runs[last_negation])
    is_turned = is_negation[last_negation] & is_in_reach & ~is_negation
    values[is_turned] *= NEGATED
    values[is_negation] = BARE_NEGATION
    values[last_negation[is_turned & (values != 0)]] = 0
    return np.bincount(rows, values, len(tokens))


def _are_english(tokens: Tokens, owners: Array, n_texts: int) -> Array:
    """Take a text for English unless it is mostly in another script, or has more of another's function words."""
    counts = count_pairs(owners[tokens.rows()], tokens.ids, (n_texts, len(tokens.forms)))
    english = stop_words("en")
    is_word = np.array([form[0].isalpha() for form in tokens.forms], bool)
    is_latin = np.array([form[0] < FIRST_NOT_LATIN for form in tokens.forms], bool)
    in_script = counts @ (is_word & is_latin) >= counts @ (is_word & ~is_latin)
    others = [counts @ tokens.forms_among(stop_words(language) - english) for language in LANGUAGES_WITH_STOP_WORDS]
    return in_script & (np.max(others, axis=0) <= np.maximum(counts @ tokens.forms_among(english), 1))


@cache
def _lexicon() -> dict[str, float]:
    lexicon = dict.fromkeys([*general_words.PRAISE["en"].split(), *general_words.PRAISE_EMOJI], GENERAL_VALENCE)
    lexicon |= dict.fromkeys([*general_words.BLAME["en"].split(), *general_words.BLAME_EMOJI], -GENERAL_VALENCE)
    for line in files("vaderSentiment").joinpath("vader_lexicon.txt").read_text(encoding="utf-8").splitlines():
        word, _, rest = line.partition("\t")
        if len(word) > 2 and not word.isdigit():
            lexicon[word] = float(rest.partition("\t")[0])
    return lexicon | {word: valence for valence, own in _OWN_WORDS.items() for word in own.split()}
