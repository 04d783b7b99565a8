"""What is not the message: quoted replies, known by their form, and blocks that recur word for word."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import groupby
from typing import NamedTuple

import numpy as np
import regex

from textshoal.text.markup import could_hold_markup, without_markup
from textshoal.text.packed import PackedTexts
from textshoal.text.tokens import Text

SAMPLE_TEXTS, LONGEST_SAMPLED = 5000, 20_000
LEAST_TEXTS, LEAST_SHARE = 5, 0.005  # people's own sentences recur too, but more seldom
RARER = 4  # the message is what varies: a block is in so many times more texts
USUAL = 0.8  # of the texts that hold a block, those where it stands beside a message
# Lengths, in bytes of letters. A sentence that opens a text or shares its line is often the message, unless it is long.
SHORTEST_MESSAGE, OWN_LINE, SAME_LINE, OPENING = 6, 15, 40, 60

_GAP = re.compile(r"([\r\n]\s*|[.!?][ \t]+|[。！？]| \| )")
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")
_ASCII_OTHERS = bytes(code for code in range(128) if not chr(code).isalpha())
_FROM = "From|Von|De|Da|Van|Från|Fra|Od|От|发件人|差出人"
_MAIL_FIELDS = """Subject Sent Cc Betreff Gesendet Objet Envoyé Asunto Enviado Assunto Oggetto Inviato Onderwerp
    Verzonden Ämne Skickat Emne Sendt Temat Předmět Тема Отправлено 主题 发送时间 件名 送信日時""".split()
_OF_A_MAIL = rf"(?:\*?(?:{'|'.join(_MAIL_FIELDS)})(?: el| le)? ?[:：]|\*?[\p{{L}} ]{{1,12}}[:：].{{0,200}}\w@\w)"
_EARLIER_MAIL = regex.compile(
    r"^(?:-- ?\r?$"  # the signature's delimiter, of RFC 3676
    # A journey also has a From, a To and a Date. A mail has an address, a subject or a time of sending too.
    rf"|(?:[-_]{{2,40}}+[^\n]{{0,40}}[-_]{{2}}\s{{1,4}})?(?=\*?(?:{_FROM}) ?[:：])"
    rf"(?=(?:.{{0,300}}\n){{0,5}}?{_OF_A_MAIL})"
    r".{2,210}\n"
    r"(?:\*?[\p{L} ]{1,12}[:：].{0,300}\n){2}"  # a mail's header
    r"|(?=.{0,120}\d{4}).{1,120}<[^<>@\s]{1,64}@[^<>\s]{1,64}>.{0,30}:\r?\n(?!\s*>))",  # who wrote the rest, and when
    regex.MULTILINE,
)
_QUOTED = regex.compile(r"(?:^.{1,200}:\r?\n\s{0,4})?^>(?! ?\d).*\n?(?:>.*\n?)*", regex.MULTILINE)


class _Segment(NamedTuple):
    """A line, or a sentence of one."""

    letters: bytes
    starts_line: bool


def message_of(text: str, blocks: Container[int]) -> str:
    """Return a text without its markup, its quoted replies and these blocks; or all of it, if no word is left."""
    text = _unquoted(without_markup(text))
    if not blocks or len(pieces := _GAP.split(text)) == 1:
        return text
    kept = [at for at in range(0, len(pieces), 2) if _key(_letters(pieces[at])) not in blocks]
    if 2 * len(kept) > len(pieces) or not any(_letters(pieces[at]) for at in kept):
        return text
    return "".join(piece for at in kept for piece in pieces[at : at + 2]).strip()


def messages_of(texts: Sequence[Text], blocks: Collection[int]) -> Sequence[Text] | None:
    """Return each text's message, or None if every text is all message."""
    if not isinstance(texts, PackedTexts):
        messages = [message_of(text, blocks) if isinstance(text, str) else text for text in texts]
        return None if messages == texts else messages
    if blocks:
        to_read: Iterable[tuple[int, str]] = enumerate(texts)
    else:
        rows = np.flatnonzero(could_hold_markup(texts)).tolist()  # a quoted reply has several lines
        to_read = ((row, texts[row]) for row in rows)
    changes = {row: message for row, text in to_read if (message := message_of(text, blocks)) != text}
    return texts.with_changes(changes) if changes else None


def find_blocks(texts: Sequence[str]) -> set[int]:
    """The keys of the lines and sentences that recur beside many different messages."""
    distinct = {tuple(_segments(_unquoted(without_markup(text[:LONGEST_SAMPLED])))) for text in texts}
    holders = Counter(key for own in distinct for key in {one.letters for one in own})
    least = max(LEAST_TEXTS, LEAST_SHARE * len(distinct))
    common = {letters for letters, count in holders.items() if count >= least}
    mixed = (own for own in distinct if len(own) > 1 and any(one.letters in common for one in own))
    votes = Counter(key for own in mixed for key in {*_beside_the_message(own, holders, least)})
    return {_key(key) for key, count in votes.items() if count >= max(least, USUAL * holders[key])}


def _beside_the_message(segments: Sequence[_Segment], holders: Counter[bytes], least: float) -> Iterator[bytes]:
    rarest = min(
        (holders[one.letters] for one in segments if len(one.letters) >= SHORTEST_MESSAGE), default=holders.total()
    )
    recurs = {one.letters for one in segments if holders[one.letters] >= max(least, RARER * rarest)}
    message, is_opening = sum(len(one.letters) for one in segments if one.letters not in recurs), True
    for is_block, own in groupby(segments, key=lambda one: one.letters in recurs):
        run = list(own)
        shortest = SAME_LINE if not run[0].starts_line else OWN_LINE if len(run) == 1 else 0
        is_long = sum(len(one.letters) for one in run) >= (OPENING if is_opening else shortest)
        if is_block and is_long and (message >= OWN_LINE or not is_opening):
            yield from (one.letters for one in run)
        is_opening &= is_block or sum(len(one.letters) for one in run) < SHORTEST_MESSAGE


def _unquoted(text: str) -> str:
    if "\n" not in text:
        return text
    earlier = _EARLIER_MAIL.search(text, concurrent=False)
    # A note of a few words, such as "see below", only passes the earlier mail on.
    own = text[: earlier.start()] if earlier and len(_letters(text[: earlier.start()])) >= OWN_LINE else text
    own = _QUOTED.sub("", own, concurrent=False) if ">" in own else own
    return own.strip() if len(own) < len(text) and _letters(own) else text


def _segments(text: str) -> Iterator[_Segment]:
    pieces, starts_line = ["\n", *_GAP.split(text)], False
    for gap, piece in zip(pieces[::2], pieces[1::2], strict=True):
        starts_line |= gap[:1] in ("\r", "\n")
        if letters := _letters(piece):
            yield _Segment(letters, starts_line)
            starts_line = False


def _letters(text: str) -> bytes:
    """A block is the same whatever its dates and numbers."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_OTHERS).lower()
    return _NOT_LETTERS.sub("", text, concurrent=False).lower().encode()


def _key(letters: bytes) -> int:
    """A hash, since signatures hold names; small enough for any reader of JSON."""
    return int.from_bytes(blake2b(letters, digest_size=6).digest())
