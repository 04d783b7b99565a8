"""Which of a corpus's words and pairs enter the vocabulary."""

from collections import Counter
from dataclasses import replace

import numpy as np

from textshoal.runtime.arrays import Array, number_distinct
from textshoal.text.analyser import CONTENT, IGNORED, PAIR, PIECE, Analyser
from textshoal.text.language import without_particles
from textshoal.text.options import TextOptions
from textshoal.text.tokens import Tokens
from textshoal.text.vocabulary import Vocabulary, pair_keys
from textshoal.text.word_counts import WordCounts
from textshoal.text.words import join_words, pieces

ENOUGH_TEXTS = 10_000  # pieces of words stand in for the evidence of more texts, and by now add only time
BOILERPLATE_SHARE = 0.8  # no subject is phrased alike so often
BOILERPLATE_LEAST_TEXTS = 10  # in fewer, that may be chance
LEAST_NEGATED, NEGATED_SHARE = 5, 0.25  # of a word's uses; the usual word has a twentieth
MOST_PAIRS = 40_000  # bounds the model


def word_vocabulary(tokens: Tokens, options: TextOptions) -> Vocabulary:
    """The words of any texts, with no pairs or pieces."""
    _, first, repeats = np.unique(tokens.hashes(), return_index=True, return_counts=True)
    return build_vocabulary(tokens.take(first), repeats=repeats, options=options, words_only=True)


def build_vocabulary(tokens: Tokens, *, repeats: Array, options: TextOptions, words_only: bool = False) -> Vocabulary:
    """From distinct texts, and how often each occurs."""
    analyser, min_df = options.analyser(tokens), options.min_df
    if not words_only:
        analyser = analyser.with_negated(_often_negated(tokens, repeats, analyser))
    counts = WordCounts.take(tokens, repeats, analyser, all_pairs=not words_only)
    no_pairs = np.empty((0, 2), np.int32)
    empty = Vocabulary(analyser, [], [], np.empty(0, np.int8), no_pairs, no_pairs)
    vocabulary, word_of = _with_words(empty, counts, min_df)
    if not analyser.pretokenized:
        vocabulary = replace(vocabulary, boilerplate=_boilerplate(vocabulary, counts, word_of))
    if words_only:
        return vocabulary
    vocabulary = _with_pairs(vocabulary, counts, word_of)
    return _with_pieces(vocabulary) if need_for_pieces(counts.n_texts) and not analyser.pretokenized else vocabulary


def need_for_pieces(n_texts: int) -> float:
    """From 1 for a few texts down to 0, so that no result jumps where the pieces go."""
    return max(1 - n_texts / ENOUGH_TEXTS, 0)


def extend_vocabulary(vocabulary: Vocabulary, counts: WordCounts, min_df: int | None) -> Vocabulary:
    """Add the new words of more texts, and the pairs that hold one. So an earlier text is counted as it was."""
    extended, word_of = _with_words(vocabulary, counts, min_df)
    if len(extended) == len(vocabulary):
        return vocabulary
    return _with_pairs(extended, counts, word_of, first_new=len(vocabulary))


def _often_negated(tokens: Tokens, repeats: Array, analyser: Analyser) -> list[str]:
    """Where it is common, "no problems" is a subject of its own; a stray "no refund" is still about refunds."""
    (terms, term_of), (at, _) = number_distinct(analyser.terms(tokens.forms)), analyser.negations_in(tokens)
    words, weights = term_of[tokens.ids], repeats[tokens.rows()]
    uses, negated = np.bincount(words, weights, len(terms)), np.bincount(words[at], weights[at], len(terms))
    return sorted(terms[term][1] for term in np.flatnonzero(negated >= np.maximum(LEAST_NEGATED, NEGATED_SHARE * uses)))


def _with_words(vocabulary: Vocabulary, counts: WordCounts, min_df: int | None) -> tuple[Vocabulary, Array]:
    """Also gives each form's feature number, or -1."""
    terms, term_of = number_distinct(vocabulary.analyser.terms(counts.forms))
    known = vocabulary.word_numbers
    numbers = np.array([known.get(term, -1) for term in terms], np.int32)
    common = np.flatnonzero((np.bincount(term_of, counts.holders) >= (min_df or 1)) & (numbers < 0)).tolist()
    new = sorted((place for place in common if terms[place][0] != IGNORED), key=terms.__getitem__)
    numbers[new] = len(vocabulary) + np.arange(len(new))
    shown = _commonest_forms(counts, numbers[term_of] - len(vocabulary), len(new))
    kinds = np.array([terms[place][0] for place in new])
    return _appended(vocabulary, [terms[place][1] for place in new], shown, kinds), numbers[term_of]


def _commonest_forms(counts: WordCounts, word_of: Array, n_words: int) -> list[str]:
    """For each word, from 0; negative ones are skipped. A tie goes to the shorter form, then by the alphabet."""
    forms, most, shown = np.flatnonzero(word_of >= 0), np.zeros(n_words), [""] * n_words
    np.maximum.at(most, word_of[forms], counts.uses[forms])
    forms = forms[counts.uses[forms] == most[word_of[forms]]]
    for word, form in zip(word_of[forms].tolist(), map(counts.forms.__getitem__, forms.tolist()), strict=True):
        if not shown[word] or (len(form), form) < (len(shown[word]), shown[word]):
            shown[word] = form
    # Only a noun that came with several particles surely had one.
    varied = np.bincount(word_of[word_of >= 0], minlength=n_words) > 1
    return [
        without_particles(form) if is_varied else form for form, is_varied in zip(shown, varied.tolist(), strict=True)
    ]


def _with_pairs(vocabulary: Vocabulary, counts: WordCounts, word_of: Array, first_new: int = 0) -> Vocabulary:
    halves = word_of[counts.pairs]
    usable = np.flatnonzero((halves >= 0).all(axis=1) & (halves >= first_new).any(axis=1))
    keys, pair_of = np.unique(pair_keys(*halves[usable].T), return_inverse=True)
    totals = np.bincount(pair_of, counts.pair_occurrences[usable])
    least = max(2, np.sort(totals)[-MOST_PAIRS] + 1 if len(totals) > MOST_PAIRS else 0)
    wanted = (totals >= least) & ~np.isin(keys, pair_keys(*vocabulary.halves.T))
    usable, pair_of = usable[wanted[pair_of]], pair_of[wanted[pair_of]]
    order = np.lexsort((-counts.pair_occurrences[usable], pair_of))
    commonest = usable[order[np.unique(pair_of[order], return_index=True)[1]]]
    shown = [
        join_words([counts.forms[first], counts.forms[second]]) for first, second in counts.pairs[commonest].tolist()
    ]
    return _appended(vocabulary, [""] * len(shown), shown, np.full(len(shown), PAIR), halves[commonest])


def _with_pieces(vocabulary: Vocabulary) -> Vocabulary:
    words = np.flatnonzero(vocabulary.kinds == CONTENT).tolist()
    sharers = Counter(piece for word in words for piece in set(pieces(vocabulary.terms[word])))
    shared = sorted(piece for piece, n_words in sharers.items() if n_words >= 2)
    return _appended(vocabulary, shared, [""] * len(shared), np.full(len(shared), PIECE))


def _boilerplate(vocabulary: Vocabulary, counts: WordCounts, word_of: Array) -> Array:
    """Pairs that nearly every text holds, unless the texts would be left with too little."""
    pairs = word_of[counts.pairs[counts.pair_holders >= BOILERPLATE_SHARE * counts.n_texts]]
    pairs = pairs[(pairs >= 0).all(axis=1)]
    content = np.append(vocabulary.kinds == CONTENT, False)[word_of]
    shared = np.bincount(word_of[content], counts.occurrences[content], len(vocabulary))
    shared[pairs] = 0
    enough_left = shared[shared >= 2].sum() >= counts.n_texts
    return pairs if enough_left and counts.n_texts >= BOILERPLATE_LEAST_TEXTS else pairs[:0]


def _appended(
    vocabulary: Vocabulary, terms: list[str], shown: list[str], kinds: Array, halves: Array | None = None
) -> Vocabulary:
    halves = np.full((len(terms), 2), -1) if halves is None else halves
    return replace(
        vocabulary,
        terms=vocabulary.terms + terms,
        shown=vocabulary.shown + shown,
        kinds=np.concatenate([vocabulary.kinds, kinds]).astype(np.int8),
        halves=np.concatenate([vocabulary.halves, halves]).astype(np.int32),
    )
