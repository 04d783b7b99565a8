"""Texts that have no subject: those of general praise or complaint, and those that find nothing to improve."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from textshoal.runtime.arrays import Array, offsets
from textshoal.text import general_words as lists
from textshoal.text.non_answers import FLAGS, NO_KNOWN_WORDS, NON_ANSWER, ORDINARY
from textshoal.text.stop_words import negations, stop_words
from textshoal.text.tokens import Tokens, tokenise
from textshoal.text.words import BREAK

Kind = Literal["praise", "complaint", "nothing", "non_answer"]
KINDS: tuple[Kind, ...] = get_args(Kind)
NAMES: dict[Kind, str] = {
    "praise": "General praise",
    "complaint": "General complaint",
    "nothing": "Nothing to improve",
    "non_answer": "No answer",
}
# A unit's flag says which kind it is. Users never see the first three, since such a text is an ordinary one to them.
PRAISE, COMPLAINT, NOTHING = range(len(FLAGS), len(FLAGS) + 3)
FLAG_OF: dict[Kind, int] = {"praise": PRAISE, "complaint": COMPLAINT, "nothing": NOTHING, "non_answer": NON_ANSWER}
N_UNIT_FLAGS = NOTHING + 1
NEGATION_REACH = 3  # words

_NOTHING = frozenset("nothing nowt nichts nix rien nada niente nulla niets niks ничего".split())
_FAULTS = frozenset(
    """complaint complaints complain fault faults suggestion suggestions criticism criticisms beschwerden meckern
    auszusetzen redire queja quejas reclamar klachten""".split()
)
_IMPROVING = frozenset(
    """better improve improved improvement improvements improving differently verbessern besser améliorer mejorar
    melhorar migliorare verbeteren""".split()
)
_CHANGING = frozenset("change changed changing add different ändern changer cambiar mudar cambiare veranderen".split())
_ANYTHING = _NOTHING | {"anything", "thing"}
_UNABLE = frozenset("can't cant cannot couldn't couldnt could can".split())
_MODALS = _UNABLE | frozenset("would wouldn't should to need needs needed necessary required zu à a que da te".split())
_NEW_STATEMENT = frozenset(
    [BREAK, *"all everything everyone but it it's its they you me us as alles tout todo".split()]
)
_OWNERS = frozenset("my your our their his her".split())
_IN_NAMES = {
    "": "general other misc miscellaneous unspecified comment comments feedback remarks sentiment",
    "great": "positive positives compliment compliments gratitude satisfaction likes",
    "bad": "negative negatives complaint complaints criticism dissatisfaction dislikes",
}


@dataclass(frozen=True)
class GeneralWords:
    """A model keeps these lists, so that it goes on reading texts as it did when it was fitted."""

    languages: Sequence[str]
    praise: Sequence[str]
    blame: Sequence[str]
    filler: Sequence[str]
    kinds: Sequence[Kind] = ()  # the texts of these kinds are set apart, and join no cluster
    sets_filler_aside: bool = False  # a text of filler alone has no known words
    are_idle: bool = False  # the words weigh little in finding clusters, and name none

    @classmethod
    def of(cls, languages: Sequence[str]) -> "GeneralWords":
        praise = lists.words_of(lists.PRAISE, languages).union(lists.PRAISE_EMOJI)
        blame = lists.words_of(lists.BLAME, languages).union(lists.BLAME_EMOJI)
        return cls(languages, sorted(praise), sorted(blame), sorted(lists.filler_words(languages)))

    @cached_property
    def idle_words(self) -> frozenset[str]:
        if not self.are_idle:
            return frozenset()
        return self._general_words

    def flags(self, tokens: Tokens, flags: Array) -> Array:
        """Add the flags of the texts that are set apart to the `flags` that some texts have."""
        if not (self.kinds or self.sets_filler_aside):
            return flags
        wanted = {FLAG_OF[kind] for kind in self.kinds}
        if self.sets_filler_aside:
            wanted.add(NO_KNOWN_WORDS)
        is_subject = ~tokens.forms_among(self._without_subject)
        has_no_subject = np.diff(offsets(is_subject[tokens.ids])[tokens.indptr]) == 0
        flags = flags.copy()
        known: dict[tuple[bytes, int], int] = {}
        for row in np.flatnonzero((has_no_subject & (flags == ORDINARY)) | (flags == NON_ANSWER)).tolist():
            ids = tokens.ids[tokens.indptr[row] : tokens.indptr[row + 1]]
            key = ids.tobytes(), int(flags[row])
            if key not in known:
                words = [tokens.forms[form] for form in ids.tolist()]
                known[key] = self._flag(words) if flags[row] == ORDINARY else _flag_of_a_non_answer(words)
            if known[key] in wanted:
                flags[row] = known[key]
        return flags

    def tone_of(self, words: Sequence[str]) -> int:
        """Return 1 if the words only praise, -1 if they only blame, and otherwise 0."""
        is_negated = not self._negations.isdisjoint(words)
        is_superlative = is_negated and not _UNABLE.isdisjoint(words) and ("enough" in words or "happier" in words)
        tones = set()
        for at, word in enumerate(words):
            is_interjection = word == "well" and set(words[:at]) <= {BREAK, "oh"} and "done" not in words
            tone = 0 if is_interjection else self._tones.get(word, 0)
            tones.add(-tone if self._is_turned(words, at) and not is_superlative else tone)
        tones.discard(0)
        if not tones and not lists.THANKS.isdisjoint(words) and (is_superlative or not is_negated):
            return 1
        return tones.pop() if len(tones) == 1 else 0

    def _is_turned(self, words: Sequence[str], at: int) -> bool:
        """Say whether a negation governs a word, as in "not at all good", but not in "no, all good"."""
        if "anything" in words[:at] and BREAK not in words[:at]:  # as in "I can't think of anything that was good"
            return not self._negations.isdisjoint(words[:at])
        for before in range(at - 1, max(at - NEGATION_REACH, 0) - 1, -1):
            if words[before] in self._negations:
                return True
            if words[before] in _NEW_STATEMENT and words[before - 1] != "at":
                return False
        return False

    def _flag(self, words: Sequence[str]) -> int:
        """Return the flag of a text that has no subject, unless a word of improving or complaining is one."""
        if not self._negations.isdisjoint(words) and _finds_no_fault(set(words)):
            return NOTHING
        if not (_FAULTS | _IMPROVING | _CHANGING).isdisjoint(words):
            return ORDINARY
        tone = self.tone_of(words)
        if tone > 0 and words[0] in _NOTHING and "nothing" in self.kinds:
            return NOTHING
        if tone:
            return PRAISE if tone > 0 else COMPLAINT
        is_filler = all(word in self._general_words or word in self._function_words for word in words)
        return NO_KNOWN_WORDS if is_filler else ORDINARY

    @cached_property
    def _tones(self) -> dict[str, int]:
        return dict.fromkeys([*self.praise, *lists.MILD_PRAISE], 1) | dict.fromkeys(self.blame, -1)

    @cached_property
    def _negations(self) -> frozenset[str]:
        return negations(self.languages) | _NOTHING

    @cached_property
    def _general_words(self) -> frozenset[str]:
        return frozenset([*self.praise, *self.blame, *self.filler])

    @cached_property
    def _function_words(self) -> frozenset[str]:
        return self._negations.union([BREAK], lists.THANKS, *map(stop_words, self.languages))

    @cached_property
    def _without_subject(self) -> frozenset[str]:
        of_improving = _FAULTS | _IMPROVING | _CHANGING | _MODALS
        return self._general_words | self._function_words | lists.MILD_PRAISE | lists.CARRIERS | of_improving


def kind_of_name(name: str) -> Kind | None:
    """Say which kind of text a theme is for, if it has a name such as "Other positive comments"."""
    tokens = tokenise([name], pretokenized=False)
    words = [tokens.forms[form] for form in tokens.ids.tolist()]
    english = GeneralWords.of(["en"])
    if english._flag(words) != NOTHING:
        words = _in_plain_words(words)
    if not english._without_subject.issuperset(words):
        return None
    return next((kind for kind, flag in FLAG_OF.items() if flag == english._flag(words)), None)


def tone_of_name(name: str) -> int:
    """Return 1 for a name such as "Praise for staff", -1 for "Bad food", and 0 for one that has no tone."""
    if name.rstrip().endswith(("(+)", "(-)")):
        return 1 if name.rstrip().endswith("(+)") else -1
    tokens = tokenise([name], pretokenized=False)
    words = [tokens.forms[form] for form in tokens.ids.tolist()]
    return GeneralWords.of(["en"]).tone_of([word for word in _in_plain_words(words) if word not in lists.MILD_PRAISE])


def _in_plain_words(words: Sequence[str]) -> list[str]:
    """Put the words that only a theme's name uses for a tone into those that a text would use."""
    plain = {word: meaning for meaning, own in _IN_NAMES.items() for word in own.split()}
    return [plain.get(word, word) for word in words if plain.get(word, word)]


def _finds_no_fault(words: Collection[str]) -> bool:
    """Say whether some negated words are like "no complaints", "could not be better" or "nothing to change"."""
    if not _FAULTS.isdisjoint(words):
        return _OWNERS.isdisjoint(words)
    is_about_improving = not _IMPROVING.isdisjoint(words)
    is_about_any_change = not (_CHANGING.isdisjoint(words) or _ANYTHING.isdisjoint(words))
    return (is_about_improving or is_about_any_change) and not _MODALS.isdisjoint(words)


def _flag_of_a_non_answer(words: Sequence[str]) -> int:
    """A bare "Nothing" finds nothing to improve, but only where other texts show that this was the question."""
    return NON_ANSWER if _NOTHING.isdisjoint(words) and "suggestions" not in words else NOTHING
