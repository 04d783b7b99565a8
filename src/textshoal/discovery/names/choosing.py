"""Names for themes and groups."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, pairwise

from textshoal.discovery.names.top_words import TopWord
from textshoal.text.analyser import CONTENT, Analyser
from textshoal.text.stop_words import VAGUE_WORDS, negations
from textshoal.text.words import is_unspaced

LEAST_COVERED, WHOLE_SUBJECT = 0.2, 0.45  # of a theme's texts, that a phrase's or a single word's keyword must be in
GROUP_WORDS = 3
GROUP_SCORE = 0.4  # of the best keyword's


def theme_names(
    phrases: Sequence[Sequence[str]],
    keywords: Sequence[Sequence[TopWord]],
    taken: Iterable[str],
    analyser: Analyser,
    only_phrases: bool,
) -> list[str]:
    """A theme's best phrase. Where no keyword is in enough of its texts, one phrase would mislead: it gets a list."""
    options: list[tuple[Sequence[str], Sequence[str]]] = []
    for own, words in zip(phrases, keywords, strict=True):
        parts = [*_without_overlap(words)]
        lists = [", ".join(one.text for one in parts[:n_parts]) for n_parts in range(1, min(len(parts), 5) + 1)]
        is_one_word = bool(own) and " " not in own[0] and not is_unspaced(own[0])
        shares = (one.share for one in words if one.text not in VAGUE_WORDS)
        is_loose = max(shares, default=0) < (WHOLE_SUBJECT if is_one_word else LEAST_COVERED)
        options.append((lists[1:3][-1:] if is_loose and not only_phrases else own, lists))
    return _distinct(options, list(taken), analyser)


def group_names(keywords: Sequence[Sequence[TopWord]], analyser: Analyser) -> list[str]:
    """A group has several subjects, so its name is a list."""
    options: list[tuple[Sequence[str], Sequence[str]]] = []
    for own in keywords:
        parts = [*_without_overlap(own)]
        least = max(sum(one.score >= GROUP_SCORE * parts[0].score for one in parts[:GROUP_WORDS]), 2)
        lists = ([one.text for one in parts[:n_parts]] for n_parts in range(least, least + 3) if parts)
        options.append(([], [" & ".join(filter(None, [", ".join(words[:-1]), words[-1]])) for words in lists]))
    return _distinct(options, [], analyser)


def _distinct(
    options: Sequence[tuple[Sequence[str], Sequence[str]]], names: list[str], analyser: Analyser
) -> list[str]:
    """Each in turn gets a good name that is unlike the earlier ones, or else any that has other words than they."""
    n_taken, everything = len(names), [*names, *(name for good, spare in options for name in (*good, *spare))]
    words_of, used = dict(zip(everything, _meanings(everything, analyser), strict=True)), {*map(str.casefold, names)}
    earlier = {words_of[name] for name in names}
    for good, spare in options:
        clear = (one for one in good if not any(_is_near(words_of[one], other) for other in earlier))
        different = (one for one in (*good, *spare) if words_of[one] not in earlier)
        first = next(iter([*good, *spare]), "other")
        numbered = (f"{first} ({number})" if number > 1 else first for number in count(1))
        names.append(next(one for one in chain(clear, different, numbered) if one.casefold() not in used))
        used.add(names[-1].casefold())
        earlier.add(words_of.get(names[-1], frozenset()))
    return names[n_taken:]


def _without_overlap(keywords: Sequence[TopWord]) -> Iterator[TopWord]:
    seen: set[str] = set()
    for keyword in keywords:
        if seen.isdisjoint(keyword.words):
            seen.update(keyword.words)
            yield keyword


def _meanings(names: Sequence[str], analyser: Analyser) -> list[frozenset[str]]:
    """Each name's content terms, and whether it is negated."""
    tokens, not_words = analyser.tokenise(names), negations(analyser.languages)
    terms = [
        "not" if form in not_words else term * (kind == CONTENT and form not in VAGUE_WORDS)
        for form, (kind, term) in zip(tokens.forms, analyser.terms(tokens.forms), strict=True)
    ]
    ids, ends = tokens.ids.tolist(), tokens.indptr.tolist()
    return [frozenset(terms[form] for form in ids[start:end]) - {""} for start, end in pairwise(ends)]


def _is_near(words: frozenset[str], other: frozenset[str]) -> bool:
    """Whether the other has all of these words, or they add just one to its several."""
    if words.isdisjoint(other) or ("not" in words) != ("not" in other):
        return False
    return words <= other or (other < words and len(words) - 1 == len(other) > 1)
