"""Cutting a run of non-space characters into words."""

import html
import re
import unicodedata

import regex
from icu4py.breakers import WordBreaker

BREAK = "."  # stands for any punctuation that a phrase may not cross
RULES = 2  # a saved model keeps the rules that cut its words; 1 are those of model format 1

_TAG = regex.compile(
    r"<(script|style)\b[^<>]*>[^<]*</\1>|<!--[^<>]*-->|</[a-z][a-z0-9]*>|<[a-z][a-z0-9]*\s[^<>=]*=[^<>]*>"
    r"|<(?:p|br|hr|b|i|u|a|em|strong|div|span|ul|ol|li|table|tbody|tr|td|th|h[1-6]|html|head|body|pre|code)\s*/?>",
    regex.IGNORECASE,
)
_ADDRESS = regex.compile(r"(?:https?://|www\.)[!-~]+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<!\w)@\w+")
_INVISIBLE = regex.compile(r"[\u00ad\u200c-\u200f\u202a-\u202e\u2060\ufeff\ufe0f\p{Emoji_Modifier}]")
_WORD = (
    r"(?<!\w)(?:[a-z]\+\+|[cfj]#|\.net)(?![a-z])|[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:'[\p{L}\p{M}]+)*"
    r"|\p{Extended_Pictographic}"
)
_VERSION = r"v?\d{1,4}+(?:\.\d{1,5}+){1,3}+"
_TOKEN = {
    rules: regex.compile(rf"({word})|[.,;:!?()\[\]{{}}|\"。、،؛؟।]+")
    for rules, word in {1: _WORD, 2: f"{_VERSION}|{_WORD}"}.items()
}
_HASHTAG = regex.compile(r"(?<![\w&/])#\w+")
_CAMEL_CASE = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu})|(?<=\p{Lu}{2})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\d{4})")
_REPEATED_MARK = re.compile(r"([.!?])\1+")
_HALF_WIDTH = re.compile("[\uff61-\uff9f]+")
_LATIN_MARKS = regex.compile(r"(?<=[a-z])\p{M}+")
_UNMARKED = str.maketrans({"ı": "i", "ł": "l", "đ": "d", "ø": "o", "ß": "ss", "œ": "oe", "æ": "ae"})
_POSSESSIVE = re.compile(r"[a-z0-9]+'s")  # a usual case, which needs none of the work below
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
_HAN = regex.compile(r"\p{Han}")
_ELISION = regex.compile(r"(?:[cdjlmnst]|qu|jusqu|lorsqu|un|dell|all|nell|dall|sull)'(?=\p{L}{2})")
# Full-width Latin letters and digits. NFKC would fold them too, but it breaks Thai.
_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2019: ord("'"), 0x02BC: ord("'")}


def plain_text(text: str) -> str:
    """Without HTML tags and entities."""
    if "&" in text:
        text = html.unescape(text)
    return _TAG.sub(" ", text) if "<" in text else text


def without_addresses(text: str, replacement: str) -> str:
    """Replace each URL, e-mail address and mention."""
    if "@" in text or "://" in text or "www." in text:
        return _ADDRESS.sub(replacement, text)
    return text


def wording(text: str) -> str:
    """Return a text without what takes an embedding model time and tells it nothing.

    That is its addresses, the repeats of a mark, and a closing stop or comma. Entities become their characters, and
    hashtags their words. A text that has nothing else stays as it is.
    """
    rest = without_addresses(html.unescape(text), " ")
    if "#" in rest:
        rest = _HASHTAG.sub(lambda tag: split_hashtags(tag[0]).removeprefix("#"), rest)
    rest = _REPEATED_MARK.sub(r"\1", rest).rstrip().rstrip(".,;:").strip()
    return rest or text


def split_hashtags(text: str) -> str:
    """#WorldCup becomes World Cup."""
    return _HASHTAG.sub(lambda tag: _CAMEL_CASE.sub(" ", tag[0]), text)


def without_accents(word: str) -> str:
    """Only Latin letters lose them."""
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _LATIN_MARKS.sub("", unicodedata.normalize("NFD", word))).translate(_UNMARKED)


def split_words(piece: str, rules: int) -> list[str]:
    """The words of a lower-case piece, with BREAK for punctuation. URLs, e-mail addresses and mentions go."""
    if _POSSESSIVE.fullmatch(piece):
        return [piece]
    if not piece.isascii():
        piece = unicodedata.normalize("NFC", _INVISIBLE.sub("", piece, concurrent=False))
        piece = piece.translate(_PLAIN_FORMS).replace("i̇", "i")
        if rules > 1:
            piece = _HALF_WIDTH.sub(lambda kana: unicodedata.normalize("NFKC", kana[0]), piece)
    piece = without_addresses(piece, ",")
    words = []
    for word in _TOKEN[rules].findall(piece, concurrent=False):  # handing over the GIL would cost more than the match
        if not word:
            words.append(BREAK)
        elif is_unspaced(word):
            words += WordBreaker(word, "en")
        elif "'" in word and (elided := _ELISION.match(word)):
            words += [elided[0][:-1], word[elided.end() :]]
        else:
            words.append(word)
    return words


def is_unspaced(word: str) -> bool:
    """Whether the word is in a script that is written without spaces."""
    return not word.isascii() and _UNSPACED.search(word, concurrent=False) is not None


def join_words(words: list[str]) -> str:
    """A phrase as its script writes it."""
    return ("" if all(map(is_unspaced, words)) else " ").join(words)


def pieces(term: str) -> list[str]:
    """Runs of four letters, which link compounds and misspellings; in Chinese and Japanese, single characters."""
    if _HAN.search(term, concurrent=False):
        return list(term)
    if any(map(str.isdigit, term)):
        return []
    marked = f"<{term[:40]}>"
    return [marked[start : start + 4] for start in range(len(marked) - 3)]
