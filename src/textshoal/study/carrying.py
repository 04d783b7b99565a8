"""Carrying a sample's evidence to other rows, such as a later wave's, and checking that it holds there."""

from dataclasses import dataclass

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.study.estimates import ENOUGH_ROWS, Estimate, Members, not_coded_for, themes_and_nets, with_nets
from textshoal.study.rows import Rows
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.deciding import Coder
from textshoal.themes.decisions import Decisions
from textshoal.themes.error_rates import Check, Mistakes, carried_shares
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.labels import Label
from textshoal.themes.lessons import as_table
from textshoal.themes.readings import held_out_codings

ASSUMPTION = (
    "The intervals are carried over from a sample of other texts. They assume that the model finds and misses each "
    "theme here as often as it did there."
)


@dataclass(frozen=True)
class GradedSample:
    """A graded sample has what a person and the model gave each of its rows, as (rows, themes). It needs no rows."""

    codeframe: Codeframe
    truth: Array
    found: Array  # held out
    unsure: set[int]  # the themes that it was not coded for

    @classmethod
    def of(cls, decisions: Decisions, kept: KeptTexts, guides: dict[int, int], coder: Coder) -> "GradedSample | None":
        sample = sorted(decisions.sample, key=lambda label: label.row)
        places = kept.places([label.key for label in sample])
        if not sample or (places < 0).any():
            return None
        truth, found, is_counted = _graded(sample, kept.take(places), decisions.codeframe, coder)
        is_fair = is_counted & np.array([label.key not in guides for label in sample])
        unsure = not_coded_for(decisions, truth, found, coder.multi)
        return cls(decisions.codeframe, truth[is_fair], found[is_fair], unsure) if is_fair.any() else None

    def carried(self, sizes: Array, total: float, n_rows: float) -> dict[Members, Estimate]:
        """Estimate each theme and net from the model's `sizes`, in rows that weigh `total` and are worth `n_rows`."""
        truth, found = (with_nets(table, self.codeframe) for table in (self.truth, self.found))
        lows, highs = carried_shares(truth, found, sizes / max(total, 1e-9), n_rows)
        entries = zip(
            themes_and_nets(self.codeframe), lows.tolist(), highs.tolist(), truth.sum(axis=0).tolist(), strict=True
        )
        return {
            members: Estimate(low * total, high * total, None, None, n_coded)
            for members, low, high, n_coded in entries
            if n_coded >= ENOUGH_ROWS and self.unsure.isdisjoint(members)
        }

    def check(self, labels: list[Label], rows: Rows, coder: Coder) -> Check:
        """Compare the model's mistakes on some random rows of those in hand with its mistakes on the sample."""
        keys = [label.key for label in labels]
        texts = rows.kept_texts(set(keys), coder)
        truth, found, is_counted = _graded(labels, texts.take(texts.places(keys)), self.codeframe, coder)
        is_sure = ~np.isin(self.codeframe.ids, list(self.unsure))
        then = Mistakes.of(self.truth[:, is_sure], self.found[:, is_sure])
        return Check(then, Mistakes.of(truth[is_counted][:, is_sure], found[is_counted][:, is_sure]))


def _graded(labels: list[Label], texts: KeptTexts, codeframe: Codeframe, coder: Coder) -> tuple[Array, Array, Array]:
    codings = held_out_codings(texts, coder)
    truth = as_table([label.themes for label in labels], codeframe.ids)
    return truth, as_table(codings.themes_of(list(range(len(labels)))), codeframe.ids), codings.is_counted
