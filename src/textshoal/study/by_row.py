"""A study's rows in hand as whole arrays, in memory."""

from copy import copy
from dataclasses import replace

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.study.study import Study
from textshoal.themes.chances import theme_chances, voted_themes
from textshoal.themes.codings import Codings, moved_rows
from textshoal.themes.results import Assignments, Coding


def assignments(study: Study) -> Assignments:
    rows = study.rows_in_hand
    parts = list(rows.workers.fetch(copy, study.codings))
    result = study.naming.assignments(Codings.joined(parts, [0] * len(parts)))
    if not study.model.multi:
        return replace(result, codings=[])
    units, _ = study.parts
    tables = rows.workers.fetch(study.naming.table, units, study.codings, rows.first_rows)
    return replace(result, codings=[one for table in tables for one in map(Coding, *table.values())])


def main_themes(study: Study) -> Array:
    """Return each row's theme, or with several themes a text its main one."""
    if study.coder.only_votes and not study.model.decisions.labels:
        _, encoded = study.parts
        return np.concatenate(list(study.rows_in_hand.workers.fetch(voted_themes, encoded, coder=study.coder)))
    by_part = study.rows_in_hand.workers.fetch(study.naming.assignments, study.codings)
    return np.concatenate([part.labels for part in by_part])


def chances(study: Study) -> Array:
    _, encoded = study.parts
    workers = study.rows_in_hand.workers
    return np.vstack(
        list(workers.fetch(theme_chances, encoded, study.codings, coder=study.coder, ids=study.codeframe.ids))
    )


def moved(study: Study) -> Array:
    """Return the rows that nobody coded, and whose themes the last labels changed."""
    if study.before is None:
        return np.empty(0, np.int64)
    rows = study.rows_in_hand
    by_part = zip(rows.workers.fetch(moved_rows, study.before, study.codings), rows.first_rows, strict=True)
    return np.concatenate([own + first_row for own, first_row in by_part])
