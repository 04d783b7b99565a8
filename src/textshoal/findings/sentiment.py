"""Each row's and each coding's sentiment and tone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.runtime.arrays import Array
from textshoal.text.non_answers import EMPTY, NON_ANSWER
from textshoal.text.valence import valences
from textshoal.themes.codings import Codings, pair_keys
from textshoal.themes.labels import LabelIndex
from textshoal.themes.opinions import opinions
from textshoal.themes.tones import TONES, ToneJudge


@dataclass(frozen=True)
class Sentiments:
    """Sentiments run from -1 to 1, and tones are -1, 0 or 1. Both are NaN for a text that cannot be judged."""

    rows: Array
    pairs: Array  # of the words that earned each of the codings' pairs
    row_tones: Array
    pair_tones: Array
    n_foreign: int  # texts with a theme, in a language that nothing has taught


def valences_in(batch: Batch, *, languages: Sequence[str]) -> Array:
    return valences(batch.units, batch.starts, languages)


def judge(
    batch: Batch,
    units: Encoded,
    codings: Codings,
    words: Array,
    keys: Array,
    first_row: int,
    *,
    by: ToneJudge,
    labels: LabelIndex,
) -> Sentiments:
    """Judge one part's rows, whose units have the valences `words`. A person's tone overrules the judge's."""
    starts, pairs, classifier = batch.starts, codings.pairs, by.classifier
    first = opinions(words, units, starts, classifier, by.from_scores)
    says_nothing = np.isin(units.summed(starts).flags, [EMPTY, NON_ANSWER])
    by_pair = by.sentiments(units, starts, first, pairs)
    by_pair[says_nothing[pairs.row]] = np.nan

    rows, themes, tones = labels.find_tones(keys, first_row)
    given = dict(zip(pair_keys(rows, themes).tolist(), tones.tolist(), strict=True))
    labelled = np.flatnonzero(np.isin(pairs.keys, list(given)))
    by_pair[labelled] = [given[key] for key in pairs.keys[labelled].tolist()]

    # A text moves from its first opinion as far as its themes have, on average.
    moves = np.nan_to_num(by_pair - np.nan_to_num(first.clauses[pairs.clause]))
    n_judged = np.bincount(pairs.row, np.isfinite(by_pair), len(codings))
    moved = np.nan_to_num(first.texts) + np.bincount(pairs.row, moves, len(codings)) / np.maximum(n_judged, 1)
    by_row = np.where(n_judged > 0, moved, first.texts).clip(-1, 1)
    by_row[says_nothing] = np.nan

    by_row, by_pair = by_row.round(3), by_pair.round(3)
    pair_tones = by.tones(by_pair)
    pair_tones[labelled] = by_pair[labelled]
    n_foreign = np.count_nonzero(np.isnan(by_row) & codings.has_a_theme & ~says_nothing)
    row_tones = by.tones(by_row)
    if not codings.multi:
        row_tones[pairs.row] = pair_tones
    return Sentiments(by_row, by_pair, row_tones, pair_tones, int(n_foreign))


def tone_names(tones: Array) -> list[str]:
    """Turn tones into words. A text that cannot be judged has an empty one."""
    return [TONES.get(tone, "") for tone in tones.tolist()]
