"""The rows that detectors learn from: every coded one, and a fair share of the others."""

from dataclasses import dataclass

import numpy as np

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.runtime.arrays import Array, row_of_entries
from textshoal.text.analyser import Analyser
from textshoal.text.non_answers import EMPTY
from textshoal.themes.codings import Codings
from textshoal.themes.corrections import keys_of
from textshoal.themes.rules import Rules

OTHER_ROWS = 30_000  # enough to place a cut to a tenth of a percent
OTHER, SEED, PICKED, RANDOM = range(4)  # a seed is a codeframe's name, description or example


@dataclass(frozen=True)
class Rows:
    """The tables have a column for each theme, in the order of their ids."""

    texts: Encoded
    keys: Array
    kinds: Array
    weights: Array  # how many rows each stands for
    given: Array  # (rows, themes): by its label, or by a person's coding of the same text
    is_given: Array
    ruled: Array  # (rows, themes): by a keyword
    present: Array  # (rows, themes): by the model as it is

    def take(self, rows: Array) -> "Rows":
        texts, *columns = vars(self).values()
        return Rows(texts.take(rows), *(column[rows] for column in columns))

    @classmethod
    def joined(cls, parts: list["Rows"]) -> "Rows":
        """In an order that does not depend on the file's."""
        texts, *columns = zip(*(vars(part).values() for part in parts), strict=True)
        rows = cls(Encoded.joined(texts), *map(np.concatenate, columns))
        return rows.take(np.lexsort((rows.weights, *rows.given.T, rows.kinds, rows.keys)))


def rows_of(
    batch: Batch,
    units: Encoded,
    n_rows: int,
    before: Codings | None = None,
    *,
    rules: Rules,
    analyser: Analyser,
    ids: Array,
    theme_of: Array | None = None,
) -> Rows:
    """`n_rows` is the size of the whole corpus, and 0 for a batch of seeds."""
    keys, texts = keys_of(batch.texts) if batch.keys is None else batch.keys, units.summed(batch.starts)

    def table(rows: Array, themes: Array) -> Array:
        found, known = np.zeros((len(keys), len(ids)), bool), np.isin(themes, ids)
        found[rows[known], np.searchsorted(ids, themes[known])] = True
        return found

    labelled, copies = rules.labelled(batch), rules.corrections.find(keys)
    is_coded, is_copy = (np.isin(np.arange(len(keys)), rows) for rows, _ in (labelled, copies))
    is_random = (False if batch.is_random is None else batch.is_random) & (texts.flags != EMPTY)
    kinds = np.where(is_coded, np.where(is_random, RANDOM, PICKED if n_rows else SEED), OTHER)
    given, (clauses, themes) = (
        np.where(is_coded[:, None], table(*labelled), table(*copies)),
        rules.keyword_hits(batch, analyser),
    )
    ruled = table(row_of_entries(batch.starts)[clauses], themes)
    present = np.zeros_like(given)
    if before and theme_of is not None:
        present = table(before.pairs.row, theme_of[before.pairs.subcluster])

    step, others = max(-(-n_rows // OTHER_ROWS), 1), np.flatnonzero(~is_coded & (texts.flags != EMPTY))
    weights = (np.ones(len(keys)) if batch.weights is None else batch.weights) * np.where(is_coded, 1, step)
    kept = np.append(np.flatnonzero(is_coded), others[np.argsort(keys[others], kind="stable")][::step])
    return Rows(texts, keys, kinds, weights, given, is_coded | is_copy, ruled, present).take(kept)
