"""Term selection, as in "Narrow-Domain Short Texts Clustering Algorithm"."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from textshoal.common.arrays import Array, Matrix, count_pairs, document_frequency, with_data
from textshoal.errors import TextshoalError
from textshoal.methods.term_groups import evolve_groups, largest_groups
from textshoal.methods.validation import check_choice, check_integer, generator
from textshoal.text.analyser import CONTENT
from textshoal.text.estimator import TextTransformer
from textshoal.text.options import TextOptions
from textshoal.text.selection import word_vocabulary
from textshoal.text.tokens import Tokens, as_texts, tokenise
from textshoal.text.vocabulary import Vocabulary

MOST_TEXTS = 5000
MOST_FREQUENT_WORDS = 4
SHARE_RANGE = (0.01, 0.025)  # of the vocabulary
GENETIC_SHARE = 0.6  # of the exact method's terms; the paper's algorithm finds 50 to 70%
A_VALUES = (4, 5, 3, 6, 8, 2, 1.5, 1.25, 1)  # the paper's own first


@dataclass(frozen=True)
class SelectionSettings:
    """None leaves a setting to the paper's rule."""

    j: int | None = None
    a: float | None = None
    b: int | None = None
    model: int = 1
    search: str = "genetic"

    def __post_init__(self) -> None:
        check_choice("The candidate model", self.model, (1, 2, 3))
        check_choice("The search", self.search, ("genetic", "exact"))
        check_integer("J", 0 if self.j is None else self.j, 0)
        check_integer("b", 2 if self.b is None else self.b, 2)
        if self.a is not None and not (isinstance(self.a, Real) and self.a >= 1):
            raise TextshoalError(f"a must be 1 or more, not {self.a!r}; the paper uses 4 to 6.")


@dataclass(frozen=True)
class Selection:
    """The settings that were used, and the feature numbers that each stage gave."""

    j: int
    a: float
    b: int
    frequent: Array
    candidates: Array
    terms: Array
    groups: list[tuple[int, ...]]


def content_words(vocabulary: Vocabulary, tokens: Tokens) -> Tokens:
    words = vocabulary.words(tokens)
    return words.keep(np.append(vocabulary.kinds == CONTENT, [False, False])[words.ids])


def select_terms(words: Tokens, settings: SelectionSettings, rng: np.random.Generator) -> Selection:
    """From texts of content words. Settings that are left open are tried until 1 to 2.5% of the words are selected."""
    if len(words) > MOST_TEXTS:
        raise TextshoalError(f"The narrow method takes up to {MOST_TEXTS:,} texts; use the default `method` for more.")
    if len(np.unique(words.hashes())) < 2:
        raise TextshoalError(
            "The narrow method needs texts that differ, and these are identical; use the default `method`."
        )
    counts = count_pairs(words.rows(), words.ids, (len(words), len(words.forms)))
    n_words = np.count_nonzero(document_frequency(counts))
    least, most = max(np.ceil(SHARE_RANGE[0] * n_words), 2), max(np.floor(SHARE_RANGE[1] * n_words), 2)
    best, best_miss = None, np.inf
    for selection in _attempts(words, counts, settings, int(least), int(most), rng):
        miss = max(least / len(selection.terms), len(selection.terms) / most, 1)
        best, best_miss = (selection, miss) if miss < best_miss else (best, best_miss)
        if miss == 1:
            break
    if best is None:
        raise TextshoalError(
            f"No group of {settings.b or 2} candidate terms occurs in two texts; lower b (`narrow_b`) or a "
            "(`narrow_a`), or use the default `method`."
        )
    return best


def _attempts(
    words: Tokens, counts: Matrix, settings: SelectionSettings, least: int, most: int, rng: np.random.Generator
) -> Iterator[Selection]:
    frequency, pairs = document_frequency(counts), window_pairs(words)
    genetic, any_candidates = settings.search == "genetic", False
    j = _threshold(frequency) if settings.j is None else settings.j
    frequent = np.flatnonzero(frequency > j)
    if not len(frequent):
        advice = f"set J (`narrow_j`) below {frequency.max()}"
        if frequency.max() <= 1:
            advice = "no J (`narrow_j`) suits texts that share no word, so use the default `method`"
        raise TextshoalError(f"No word is in more than J = {j} texts; {advice}.")
    for a in A_VALUES if settings.a is None else (settings.a,):
        candidates = candidate_words(pairs, frequency, frequent, a, settings.model)
        any_candidates |= bool(len(candidates))
        shared = candidates[frequency[candidates] >= 2]  # the others can be in no group
        held = counts[:, shared].toarray() > 0
        largest = largest_groups(held)
        for b in (settings.b,) if settings.b else (2, 3) if genetic else range(2, largest.max(initial=1) + 1):
            exact = shared[largest >= b]
            if not genetic and len(exact):
                yield Selection(j, a, b, frequent, candidates, exact, [])
            elif len(exact):
                enough = round(GENETIC_SHARE * len(exact))
                enough = enough if settings.a and settings.b else min(max(enough, min(least, len(exact))), most)
                groups = [tuple(shared[[*group]].tolist()) for group in evolve_groups(held, b, enough, rng)]
                if groups:
                    yield Selection(j, a, b, frequent, candidates, np.unique(np.concatenate(groups)), groups)
    if not any_candidates:
        raise TextshoalError(
            "No pair of words near the frequent words is good; lower a (`narrow_a`) or J (`narrow_j`)."
        )


def _threshold(frequency: Array) -> int:
    """The lowest J that leaves fewer than five frequent words, or, if more tie for first place, just those."""
    ranked = np.append(np.sort(frequency)[::-1], np.zeros(MOST_FREQUENT_WORDS + 1, int))
    return int(max(min(ranked[MOST_FREQUENT_WORDS], ranked[0] - 1), 1))


def window_pairs(words: Tokens) -> Matrix:
    """How often two different words lie within a window of three, as a symmetric (words, words) matrix."""
    near = [(words.ids[at], words.ids[at + gap]) for gap in (1, 2) for at in [words.adjacent(gap)]]
    first, second = np.concatenate(near, axis=1)
    pairs = count_pairs(first[first != second], second[first != second], (len(words.forms),) * 2)
    return pairs + pairs.T


def candidate_words(pairs: Matrix, frequency: Array, frequent: Array, a: float, model: int) -> Array:
    """The set P of the paper's three models. A pair that occurs m times is good if m > DFmin - DFmin / a."""
    entries = pairs.tocoo()
    first, second = entries.coords
    rarer = np.minimum(frequency[first], frequency[second])
    good, beside_frequent = a * entries.data > (a - 1) * rarer, np.isin(first, frequent)
    near = np.union1d(first[beside_frequent], second[beside_frequent])
    if model == 3:
        return near
    good &= np.isin(first, near) & np.isin(second, near) if model == 1 else beside_frequent
    return np.union1d(first[good], second[good])


class TermSelector(TextTransformer):
    """Texts to binary vectors over a few significant terms.

    Words in more than `j` texts are frequent. Candidates come from the word pairs around them, by `model`: 1, good
    pairs among the words near a frequent one; 2, good pairs with a frequent word; 3, all the near words. A larger
    `a` makes fewer pairs good. A candidate is selected if it is in a group of `b` that two texts share, as found by
    the "genetic" or the "exact" `search`.

    Fitted: `terms_`, `frequent_words_`, `candidates_`, `groups_` (genetic only), `j_`, `a_`, `b_`, `n_words_`.
    """

    def __init__(
        self,
        j: int | None = None,
        a: float | None = None,
        b: int | None = None,
        *,
        model: int = 1,
        search: str = "genetic",
        language: str | None = None,
        pretokenized: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.j = j
        self.a = a
        self.b = b
        self.model = model
        self.search = search
        self.language = language
        self.pretokenized = pretokenized
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        texts = as_texts(X)
        options = TextOptions.of(self, texts)
        tokens = tokenise(texts, options.pretokenized)
        self._vocabulary = word_vocabulary(tokens, options)
        words, shown = content_words(self._vocabulary, tokens), self._vocabulary.shown
        settings = SelectionSettings(self.j, self.a, self.b, self.model, self.search)
        found = select_terms(words, settings, generator(self.random_state))
        self.j_, self.a_, self.b_, self._columns = found.j, found.a, found.b, found.terms
        self.frequent_words_, self.candidates_, self.terms_ = (
            [shown[word] for word in stage] for stage in (found.frequent, found.candidates, found.terms)
        )
        self.groups_ = [tuple(shown[word] for word in group) for group in found.groups]
        self.n_words_ = len(np.unique(words.ids))
        return self

    def transform(self, X: Any) -> Matrix:
        check_is_fitted(self)
        counts = self._vocabulary.count(self._vocabulary.analyser.tokenise(as_texts(X)))[0][:, self._columns]
        return with_data(counts, np.ones_like(counts.data))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array(self.terms_, object)
