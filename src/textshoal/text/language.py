"""Which languages a corpus is in, and how their words are reduced to stems."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import regex
import Stemmer

from textshoal.errors import TextshoalError
from textshoal.text.stop_words import LANGUAGES_WITH_STOP_WORDS, stop_words
from textshoal.text.tokens import Tokens

SAMPLE_TEXTS = 600
SAMPLE_WORDS = 40
LEAST_SHARE = 0.05
CLEAR_FUNCTION_SHARE = 0.2

# The script of every language with a stemmer, where it is not Latin.
_SCRIPTS = {"ar": "ARABIC", "fa": "ARABIC", "el": "GREEK", "hi": "DEVANAGARI", "ne": "DEVANAGARI", "hy": "ARMENIAN"}
_SCRIPTS |= {"ru": "CYRILLIC", "sr": "CYRILLIC", "ta": "TAMIL", "yi": "HEBREW"}
_ALIASES = {"nb": "no", "nn": "no", "yue": "zh", "wuu": "zh"}
# After one syllable, only those that seldom end a noun.
_PARTICLES = regex.compile(
    "(?:(?<=..)(?:에서|에게|으로|까지|부터|보다|처럼|이나|이랑|[이가은는을를에의도로와과만들])|(?<=.)(?:에서|으로|[은는을를에]))+$"
)
_AFTER_BACK_VOWEL = regex.compile("(?<=[aou][^eöü]{0,20})i")


def named_languages(language: str) -> list[str]:
    """The codes in a setting such as "de", "pt-BR" or "en,fr"."""
    codes = [code.strip().lower().replace("_", "-").split("-")[0] for code in language.split(",")]
    codes = [_ALIASES.get(code, code) for code in codes]
    for code in codes:
        if code not in LANGUAGES_WITH_STOP_WORDS and not (len(code) == 2 and (_has_stemmer(code) or _is_known(code))):
            raise TextshoalError(f"The language {code!r} is not known; give a two-letter code such as en, de or zh.")
    return codes


def detect_languages(tokens: Tokens) -> list[str]:
    """The languages of the corpus, the commonest first.

    One short text is too little to judge, so texts are pooled by their script and by whose function words they use.
    """
    pools: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
    for row in np.unique(np.linspace(0, len(tokens) - 1, SAMPLE_TEXTS).astype(int)):
        ids = tokens.ids[tokens.indptr[row] : tokens.indptr[row + 1]][:SAMPLE_WORDS]
        if words := [word for word in map(tokens.forms.__getitem__, ids.tolist()) if word[0].isalpha()]:
            pools[Counter(map(_script, words)).most_common(1)[0][0], _function_word_vote(words)].append(words)
    least = LEAST_SHARE * sum(map(len, pools.values()))
    found: Counter[str] = Counter()
    for (script, vote), texts in pools.items():
        # Texts without function words say little, unless their script has nothing better.
        voted = sum(len(other) for key, other in pools.items() if key[0] == script and key[1])
        if len(texts) >= least and (vote or voted < len(texts) / 4):
            found[_identify([word for words in texts for word in words], vote)] += len(texts)
    return [language for language, _ in found.most_common()] or ["en"]


def stems(words: list[str], languages: Sequence[str]) -> list[str]:
    """Each word's stem, by the first of the languages that is written in the word's script."""
    stemmers: dict[str, Stemmer.Stemmer] = {}
    for language in filter(_has_stemmer, languages):
        stemmers.setdefault(_SCRIPTS.get(language, "LATIN"), Stemmer.Stemmer(language, 0))
    # Short words stay whole: "ios" is no plural.
    stemmed, by_script = list(words), defaultdict(list)
    for at, word in enumerate(words):
        if len(word) > 3:
            by_script["LATIN" if word < "\u0250" else _script(word)].append(at)
    for script, places in by_script.items():
        if script in stemmers:
            for at, stem in zip(places, stemmers[script].stemWords([words[at] for at in places]), strict=True):
                stemmed[at] = stem
    return stemmed


def without_particles(word: str) -> str:
    """A Korean noun without the particles that are written on to it."""
    return _PARTICLES.sub("", word) if "가" <= word[-1] <= "힣" and len(word) < 20 else word


def with_turkish_vowels(word: str) -> str:
    """A capital I may be either letter. Vowel harmony settles it, and the stemmer needs that."""
    return _AFTER_BACK_VOWEL.sub("ı", word.replace("ı", "i"))


def lemmas(words: list[str], languages: Sequence[str]) -> list[str]:
    import simplemma

    try:
        return [simplemma.lemmatize(word, lang=tuple(languages)).lower() for word in words]
    except ValueError as error:
        raise TextshoalError(f"There are no lemmas for {', '.join(languages)}; use stems instead.") from error


def _identify(words: list[str], vote: str) -> str:
    # Loading the identifier takes most of a second, which plain English need not pay.
    if vote == "en" and sum(word in stop_words("en") for word in words) >= CLEAR_FUNCTION_SHARE * len(words):
        return "en"
    import py3langid

    language = py3langid.classify(" ".join(words[:2000]))[0]
    if len(words) < (10 if language in LANGUAGES_WITH_STOP_WORDS else 100) and _script(words[0]) == "LATIN":
        return vote or "en"  # on a few words the identifier names languages at random, rare ones above all
    return _ALIASES.get(language, language)


def _function_word_vote(words: list[str]) -> str:
    votes = Counter(language for word in words for language in _languages_of_function_words().get(word, ()))
    best = max(votes.values(), default=0)
    if best < min(2, len(words) / 4):
        return ""
    return "en" if votes["en"] == best else min(language for language in votes if votes[language] == best)


@cache
def _languages_of_function_words() -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language in LANGUAGES_WITH_STOP_WORDS:
        for word in stop_words(language):
            languages[word].append(language)
    return languages


def _script(word: str) -> str:
    if word[0] < "\u0250":
        return "LATIN"
    script = unicodedata.name(word[0], "?").split()[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA") else script


@cache
def _has_stemmer(language: str) -> bool:
    try:
        Stemmer.Stemmer(language)
    except (KeyError, UnicodeError):
        return False
    return True


def _is_known(language: str) -> bool:
    import py3langid

    return language in dict(py3langid.rank("a"))
