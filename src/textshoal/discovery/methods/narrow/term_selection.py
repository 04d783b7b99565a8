"""Term selection, as in "Narrow-Domain Short Texts Clustering Algorithm"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from textshoal.discovery.methods.narrow.method import SelectionSettings
from textshoal.discovery.methods.narrow.term_groups import evolve_groups, largest_groups
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, Matrix, count_pairs, document_frequency
from textshoal.text.tokens import Tokens

MOST_TEXTS = 5000
MOST_FREQUENT_WORDS = 4
SHARE_RANGE = (0.01, 0.025)  # of the vocabulary
GENETIC_SHARE = 0.6  # of the exact method's terms; the paper's algorithm finds 50 to 70%
A_VALUES = (4, 5, 3, 6, 8, 2, 1.5, 1.25, 1)  # the paper's own first


@dataclass(frozen=True)
class Selection:
    """A selection records the settings that were used, and the feature numbers that each stage gave."""

    j: int
    a: float
    b: int
    frequent: Array
    candidates: Array
    terms: Array
    groups: list[tuple[int, ...]]


def select_terms(words: Tokens, settings: SelectionSettings, rng: np.random.Generator) -> Selection:
    """Select terms from texts of content words. Open settings are tried until 1 to 2.5% of the words are selected."""
    if len(words) > MOST_TEXTS:
        raise TextshoalError(f"The narrow method takes up to {MOST_TEXTS:,} texts; use the default `method` for more.")
    if len(np.unique(words.hashes())) < 2:
        raise TextshoalError(
            "The narrow method needs texts that differ, and these are identical; use the default `method`."
        )
    counts = count_pairs(words.rows(), words.ids, (len(words), len(words.forms)))
    n_words = np.count_nonzero(document_frequency(counts))
    least = max(np.ceil(SHARE_RANGE[0] * n_words), 2)
    most = max(np.floor(SHARE_RANGE[1] * n_words), 2)
    best, best_miss = None, np.inf
    for selection in _attempts(words, counts, settings, int(least), int(most), rng):
        miss = max(least / len(selection.terms), len(selection.terms) / most, 1)
        if miss < best_miss:
            best, best_miss = selection, miss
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
    """Yield the selection for each value of the settings that were left open."""
    frequency = document_frequency(counts)
    pairs = window_pairs(words)
    genetic = settings.search == "genetic"
    any_candidates = False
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
        for b in _group_sizes(settings, largest):
            exact = shared[largest >= b]
            if not genetic and len(exact):
                yield Selection(j, a, b, frequent, candidates, exact, [])
            elif len(exact):
                enough = round(GENETIC_SHARE * len(exact))
                if not (settings.a and settings.b):
                    enough = min(max(enough, min(least, len(exact))), most)
                groups = [tuple(shared[[*group]].tolist()) for group in evolve_groups(held, b, enough, rng)]
                if groups:
                    yield Selection(j, a, b, frequent, candidates, np.unique(np.concatenate(groups)), groups)
    if not any_candidates:
        raise TextshoalError(
            "No pair of words near the frequent words is good; lower a (`narrow_a`) or J (`narrow_j`)."
        )


def _group_sizes(settings: SelectionSettings, largest: Array) -> Sequence[int]:
    """List the values of b to try. `largest` has the size of each term's largest group."""
    if settings.b:
        return [settings.b]
    if settings.search == "genetic":
        return [2, 3]
    return range(2, largest.max(initial=1) + 1)


def _threshold(frequency: Array) -> int:
    """Find the lowest J that leaves fewer than five frequent words, or, if more tie for first place, just those."""
    ranked = np.append(np.sort(frequency)[::-1], np.zeros(MOST_FREQUENT_WORDS + 1, int))
    return int(max(min(ranked[MOST_FREQUENT_WORDS], ranked[0] - 1), 1))


def window_pairs(words: Tokens) -> Matrix:
    """Count how often two different words lie within a window of three, in a symmetric (words, words) matrix."""
    near = []
    for gap in (1, 2):
        at = words.adjacent(gap)
        near.append((words.ids[at], words.ids[at + gap]))
    first, second = np.concatenate(near, axis=1)
    pairs = count_pairs(first[first != second], second[first != second], (len(words.forms), len(words.forms)))
    return pairs + pairs.T


def candidate_words(pairs: Matrix, frequency: Array, frequent: Array, a: float, model: int) -> Array:
    """Return the set P of the paper's three models. A pair that occurs m times is good if m > DFmin - DFmin / a."""
    entries = pairs.tocoo()
    first, second = entries.coords
    rarer = np.minimum(frequency[first], frequency[second])
    good = a * entries.data > (a - 1) * rarer
    beside_frequent = np.isin(first, frequent)
    near = np.union1d(first[beside_frequent], second[beside_frequent])
    if model == 3:
        return near
    if model == 1:
        good &= np.isin(first, near) & np.isin(second, near)
    else:
        good &= beside_frequent
    return np.union1d(first[good], second[good])
