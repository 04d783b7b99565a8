"""What a study's random sample says of its present state: fresh estimates, carried ones, or none."""

from typing import TYPE_CHECKING

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.study.counts import Counts
from textshoal.study.estimates import (
    CARRIED,
    CURRENT,
    NOT_CODED_FOR,
    OUT_OF_DATE,
    TOO_THIN,
    Estimates,
    at_least_as_coded,
    estimate,
)
from textshoal.themes.error_rates import Check

if TYPE_CHECKING:
    from textshoal.study.study import Study


def estimates_of(study: "Study") -> Estimates | None:
    """Work the estimates out from the rows in hand. Failing that, take the saved ones if they are for this state."""
    decisions, saved = study.model.decisions, study.model.estimates
    if study.rows and decisions.sample:
        if decisions.sample_source != study.rows.fingerprint:
            return _carried_estimates(study)
        if not decisions.pending:
            return _estimates_from_the_sampled_rows(study)
    return saved if saved and saved.are_for(decisions, study.sizes) else None


def check_of(study: "Study") -> Check | None:
    """Compare the model's mistakes on the coded random rows of a later file with those on the sample."""
    rows, pending = study.rows, study.model.decisions.pending
    labels = [label for label in pending if rows and label.drawn_from == rows.fingerprint]
    if not (rows and labels and study.graded_sample):
        return None
    return study.graded_sample.check(labels, rows, study.coder)


def estimate_status(study: "Study", theme: int) -> str:
    """Say which kind of estimate a theme has, or why it has none. That is blank if no sample was ever coded."""
    estimates = study.estimates
    if estimates and theme in estimates.by_theme:
        return CARRIED if estimates.is_carried else CURRENT
    if estimates:
        graded = study.graded_sample if estimates.is_carried else None
        return TOO_THIN if graded and theme not in graded.unsure else NOT_CODED_FOR
    if study.model.estimates or study.model.decisions.sample_source is not None:
        return OUT_OF_DATE
    return ""


def _estimates_from_the_sampled_rows(study: "Study") -> Estimates | None:
    rows, decisions, earlier = study.rows_in_hand, study.model.decisions, study.earlier.counts
    if earlier.n_rows and len(decisions.sample) == len(rows):
        return None  # a sample by itself says nothing of the rows that it came from
    others, other_weight = _sizes_with_nets(study, earlier), earlier.tally.total
    found = rows.memo.get(
        "estimates",
        (study.coder, decisions.state, study.codeframe.members, others.tolist(), other_weight),
        lambda: estimate(rows, decisions, study.coder, study.model.guides, others, other_weight),
    )
    return Estimates.of(at_least_as_coded(found, rows, decisions), decisions.state, study.sizes, is_carried=False)


def _carried_estimates(study: "Study") -> Estimates | None:
    if not (study.graded_sample and study.sizes_are_current) or (study.check and study.check.has_failed):
        return None
    counts, weights = study.counts, study.rows_in_hand.weights
    n_rows = counts.n_rows * weights.mean() ** 2 / max(np.square(weights).mean(), 1e-300)  # Kish's number
    found = study.graded_sample.carried(_sizes_with_nets(study, counts), counts.tally.total, n_rows)
    return Estimates.of(found, study.model.decisions.state, study.sizes, is_carried=True)


def _sizes_with_nets(study: "Study", counts: Counts) -> Array:
    """Return the count of each theme, and then of each group of several."""
    nets = [number for number, members in study.codeframe.members.items() if len(members) > 1]
    return np.append(study.sizes_in(counts), study.group_sizes_in(counts)[nets])
