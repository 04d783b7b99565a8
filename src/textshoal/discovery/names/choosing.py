"""Names for themes and groups."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, pairwise
from typing import NamedTuple

from textshoal.discovery.names.top_words import TopWord
from textshoal.text.analyser import CONTENT, Analyser
from textshoal.text.stop_words import VAGUE_WORDS, negations
from textshoal.text.words import is_unspaced

LEAST_COVERED = 0.2  # of a theme's texts, that some top word must be in for a phrase to name it
WHOLE_SUBJECT = 0.3  # the same, for a single word to name it
LIST_WORDS = 3  # in the name of a theme that no phrase suits
MOST_LIST_WORDS = 5  # where shorter lists are taken
LEAST_GROUP_WORDS = 2
GROUP_WORDS = 3
EXTRA_GROUP_WORDS = 2  # where shorter lists are taken
GROUP_SCORE = 0.4  # of the best top word's


class _Options(NamedTuple):
    """These are the names that one theme or group could have, the best first."""

    good: Sequence[str]
    spare: Sequence[str]


def theme_names(
    phrases: Sequence[Sequence[str]],
    top_words: Sequence[Sequence[TopWord]],
    taken: Iterable[str],
    analyser: Analyser,
    only_phrases: bool,
) -> list[str]:
    """Name each theme by its best phrase, avoiding the names that are `taken`.

    Where no top word is in enough of a theme's texts, one phrase would mislead, so it gets a list of top words.
    """
    options = []
    for own_phrases, own_words in zip(phrases, top_words, strict=True):
        words = [one.text for one in _without_overlap(own_words)]
        lists = [", ".join(words[:length]) for length in range(1, min(len(words), MOST_LIST_WORDS) + 1)]
        if only_phrases or not _is_loose(own_phrases, own_words):
            good = own_phrases
        elif len(words) > 1:
            good = [", ".join(words[:LIST_WORDS])]
        else:
            good = []
        options.append(_Options(good, spare=lists))
    return _distinct(options, list(taken), analyser)


def _is_loose(phrases: Sequence[str], top_words: Sequence[TopWord]) -> bool:
    """Tell whether a theme's top words are each in too few of its texts for its best phrase to name it."""
    is_one_word = bool(phrases) and " " not in phrases[0] and not is_unspaced(phrases[0])
    needed = WHOLE_SUBJECT if is_one_word else LEAST_COVERED
    shares = (one.share for one in top_words if one.text not in VAGUE_WORDS)
    return max(shares, default=0) < needed


def group_names(top_words: Sequence[Sequence[TopWord]], analyser: Analyser) -> list[str]:
    """Name each group by a list of its top words, because a group has several subjects."""
    options = [_Options(good=[], spare=_group_lists(own)) for own in top_words]
    return _distinct(options, [], analyser)


def _group_lists(top_words: Sequence[TopWord]) -> list[str]:
    """Return the lists that could name a group, such as "card, pin & app", the shortest first."""
    parts = list(_without_overlap(top_words))
    if not parts:
        return []
    strong = [one for one in parts[:GROUP_WORDS] if one.score >= GROUP_SCORE * parts[0].score]
    shortest = max(len(strong), LEAST_GROUP_WORDS)
    lists = []
    for length in range(shortest, shortest + EXTRA_GROUP_WORDS + 1):
        *others, last = (one.text for one in parts[:length])
        lists.append(f"{', '.join(others)} & {last}" if others else last)
    return lists


def _distinct(options: Sequence[_Options], taken: list[str], analyser: Analyser) -> list[str]:
    """Choose a name from each set of options in turn, so that no two names are the same.

    The first choice is a good name that is unlike the earlier ones. The second is any name that has other words than
    they have. The last is a name with a number.
    """
    every_name = list(taken)
    for good, spare in options:
        every_name += [*good, *spare]
    words_of = dict(zip(every_name, _meanings(every_name, analyser), strict=True))
    used = {name.casefold() for name in taken}
    earlier = {words_of[name] for name in taken}
    names = []
    for good, spare in options:
        candidates = [*good, *spare]
        clear = (one for one in good if not any(_is_near(words_of[one], other) for other in earlier))
        different = (one for one in candidates if words_of[one] not in earlier)
        numbered = _numbered(candidates[0] if candidates else "other")
        name = next(one for one in chain(clear, different, numbered) if one.casefold() not in used)
        names.append(name)
        used.add(name.casefold())
        earlier.add(words_of.get(name, frozenset()))
    return names


def _numbered(name: str) -> Iterator[str]:
    """Yield "name", "name (2)", "name (3)" and so on."""
    yield name
    for number in count(2):
        yield f"{name} ({number})"


def _without_overlap(top_words: Sequence[TopWord]) -> Iterator[TopWord]:
    """Yield the top words that share no word with one that was yielded before."""
    seen: set[str] = set()
    for top_word in top_words:
        if seen.isdisjoint(top_word.words):
            seen.update(top_word.words)
            yield top_word


def _meanings(names: Sequence[str], analyser: Analyser) -> list[frozenset[str]]:
    """Return each name's content terms, with "not" among them if it is negated."""
    tokens = analyser.tokenise(names)
    not_words = negations(analyser.languages)
    terms = []
    for form, (kind, term) in zip(tokens.forms, analyser.terms(tokens.forms), strict=True):
        if form in not_words:
            terms.append("not")
        elif kind == CONTENT and form not in VAGUE_WORDS:
            terms.append(term)
        else:
            terms.append("")
    ids = tokens.ids.tolist()
    return [frozenset(terms[form] for form in ids[start:end]) - {""} for start, end in pairwise(tokens.indptr.tolist())]


def _is_near(words: frozenset[str], other: frozenset[str]) -> bool:
    """Tell whether the `other` name has all of these words, or they add just one to its several."""
    if words.isdisjoint(other) or ("not" in words) != ("not" in other):
        return False
    if words <= other:
        return True
    return len(other) > 1 and other < words and len(words) == len(other) + 1
