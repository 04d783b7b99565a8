"""Rises, falls and spikes in a theme's share, beyond chance."""

import datetime
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, softmax

from textshoal.findings.observations import Counts, Observations
from textshoal.findings.significance import SPIKE_CHANCE, STEP_CHANCE, z_scores
from textshoal.runtime.arrays import Array, inverse

SPIKE_DAYS = (1, 3, 7, 31)
SPIKE_SPAN = 1 / 8  # of all the dates; a longer one is a rise and a fall
EDGE_HANDICAP = 5  # with it, a step a twentieth from the end needs a z of 4.7, where one in the middle needs 3.7
MOST_CHANGES = 6  # for one theme
LEAST_Z = 3  # of a change, once all the theme's other changes are known
TIE = 1e-6  # a step and a spike whose z differ by less are the same finding
LEAST_BAR = 2  # a step that clears no higher z is taken for chance
OVERSHOOT = 0.583  # Siegmund's correction for a walk that is seen only at intervals
FAR_APART = 3  # a bar times the root of a gap; beyond this, neighbouring splits are taken as independent

# A change comes from who answered if the change within segments is near nothing, and far from the whole change.
NEAR_NOTHING = 2.5  # standard errors
FAR_FROM_WHOLE = 2


@dataclass(frozen=True)
class Change:
    """A change in a theme's share that is beyond chance: a row of changes.csv.

    Attributes
    ----------
    cluster : int
    kind : {"rise", "fall", "spike"}
    date : datetime.date
        The first day of the new level, or of the spike.
    before, after : float
        The theme's share before that day and from it on; for a spike, around it and during it.
    cluster_name : str
    until : datetime.date
        The last day that `after` covers.
    size_before, base_before, size_after, base_after : float
        The counts behind those shares.
    explained_by : str
        A segment column, if the change comes only from a change in who answered.
    """

    cluster: int
    kind: str
    date: datetime.date
    before: float
    after: float
    cluster_name: str
    until: datetime.date
    size_before: float
    base_before: float
    size_after: float
    base_after: float
    explained_by: str


class _Found(NamedTuple):
    """A step or spike was found between two sets of days, which are given as places among the distinct days."""

    z: float
    is_spike: bool
    before: Array
    after: Array


def find_changes(
    rows: Observations, names: Mapping[int, str], segments: Mapping[str, Array], n_themes: int
) -> list[Change]:
    """Find every theme's rises, falls and spikes, and list them with the strongest first.

    `names` has the themes in order, and `segments` has each row's segment as a number, for each column.
    `n_themes` is how many are tested in all.
    """
    # 0 stands for no date. With one more of it the first distinct day is always 0, so undated rows get the place -1.
    days, day_of = np.unique(np.append(rows.days, 0), return_inverse=True)
    days = days[1:]
    day_of = day_of[:-1] - 1
    counts = rows.counts(day_of, len(days))
    changes = []
    for place, (theme, name) in enumerate(names.items()):
        own = counts.of_theme(place)
        for found in _changes_of(own, days, n_themes):
            size_before, base_before, before = _size_base_and_share(own, found.before)
            size_after, base_after, after = _size_base_and_share(own, found.after)
            if found.is_spike:
                kind = "spike"
            elif after > before:
                kind = "rise"
            else:
                kind = "fall"
            change = Change(
                cluster=theme,
                kind=kind,
                date=datetime.date.fromordinal(days[found.after[0]]),
                before=before,
                after=after,
                cluster_name=name,
                until=datetime.date.fromordinal(days[found.after[-1]]),
                size_before=size_before,
                base_before=base_before,
                size_after=size_after,
                base_after=base_after,
                explained_by=_explaining_column(rows, place, day_of, found, segments, after - before),
            )
            changes.append((found.z, change))
    return [change for _, change in sorted(changes, key=lambda entry: -entry[0])]


def _size_base_and_share(counts: Counts, places: Array) -> tuple[float, float, float]:
    """Return one theme's size, base and share over some days, rounded as they are written."""
    size = round(float(counts.themes[places].sum()), 6)
    base = round(float(counts.totals[places].sum()), 6)
    return size, base, round(size / max(base, 1e-9), 6)


def _explaining_column(
    rows: Observations, place: int, day_of: Array, found: _Found, segments: Mapping[str, Array], change: float
) -> str:
    """Name the first segment column whose changing mix explains the change, or return "" if none does."""
    if not segments:
        return ""
    side = np.full(len(day_of), -1)
    side[np.isin(day_of, found.before)] = 0
    side[np.isin(day_of, found.after)] = 1
    for column, segment_of in segments.items():
        if _is_mix(rows, place, side, segment_of, change):
            return column
    return ""


def _changes_of(counts: Counts, days: Array, n_themes: int) -> Iterator[_Found]:
    """Find one theme's changes by binary segmentation: a step divides its stretch, and a spike is taken out of it."""
    # A high first or last day is both a step and a spike. It is called a step only if the days are few.
    spike_handicap = -TIE if len(days) > 1 / SPIKE_SPAN else TIE
    stretches = [np.arange(len(days))]
    spikes: list[Array] = []
    levels: list[Array] = []
    while stretches:
        own = stretches.pop(0)
        if not len(own):
            continue
        if len(own) == 1 or len(spikes) + len(levels) + len(stretches) >= MOST_CHANGES:
            levels.append(own)
            continue
        z_step, at = _best_step(counts[own], STEP_CHANCE / n_themes)
        z_spike, window = _best_spike(counts[own], days[own], SPIKE_CHANCE / n_themes)
        if z_spike and z_spike > z_step + spike_handicap:
            spikes.append(own[window])
            stretches.append(np.delete(own, window))
        elif z_step:
            stretches += [own[:at], own[at:]]
        else:
            levels.append(own)
    levels.sort(key=lambda own: own[0])
    for before, after in pairwise(levels):
        # A later step may have taken most of what an earlier one seemed to be.
        z = abs(_z_between(counts, before, after))
        if z > LEAST_Z:
            yield _Found(z, is_spike=False, before=before, after=after)
    for spike in spikes:
        around = next((own for own in levels if own[-1] > spike[0]), levels[-1])
        z = _z_between(counts, around, spike)
        if z > LEAST_Z:
            yield _Found(z, is_spike=True, before=around, after=spike)


def _map_counts(function: Callable[[Array], Array], counts: Counts) -> Counts:
    """Apply a function to each of the four arrays of the counts."""
    return Counts(
        themes=function(counts.themes),
        totals=function(counts.totals),
        theme_squares=function(counts.theme_squares),
        total_squares=function(counts.total_squares),
    )


def _z_between(counts: Counts, before: Array, after: Array) -> float:
    """Return the z of a theme's share on the days `after`, against its share on the days `before`."""
    summed = _map_counts(lambda sums: sums[after].sum(axis=0, keepdims=True), counts)
    return float(z_scores(summed, counts[np.append(before, after)])[0, 0])


def _best_step(counts: Counts, chance: float) -> tuple[float, int]:
    """Find the best step, and return its z and the place of its first day. Both are 0 if it could be chance.

    Neighbouring splits give nearly the same z, so the chance of the largest is Siegmund's sum, not Bonferroni's. A
    split near either end must clear a higher bar, which leaves more of the chance for the middle.
    """
    before = _map_counts(lambda sums: sums.cumsum(axis=0)[:-1], counts)
    z = np.abs(z_scores(before, counts)[:, 0])
    share_before = np.clip(before.totals[:, 0] / counts.totals.sum(), 1e-9, 1 - 1e-9)
    handicaps = -EDGE_HANDICAP * np.log(4 * share_before * (1 - share_before))
    merits = z**2 - handicaps
    bars = np.sqrt(np.maximum(merits.max() + handicaps, 1))  # the z at which each split would equal the best

    # The first split may clear its bar by chance, and each later one may be the first to cross its own.
    later = bars[1:]
    gaps = np.diff(np.log(share_before / (1 - share_before)))
    if_near = later * np.exp(-(later**2) / 2) / np.sqrt(2 * np.pi) * gaps * np.exp(-OVERSHOOT * later * gaps**0.5)
    if_independent = 2 * ndtr(-later)
    crossings = np.where(later * gaps**0.5 > FAR_APART, if_independent, if_near)
    if bars.min() < LEAST_BAR or 2 * ndtr(-bars[0]) + crossings.sum() > chance:
        return 0, 0
    # The likelihood's median misses the true day by less than its peak does.
    median = int(np.searchsorted(softmax(merits / 2).cumsum(), 0.5))
    return float(z.max()), median + 1


def _best_spike(counts: Counts, days: Array, chance: float) -> tuple[float, slice]:
    """Find the best spike, and return its z and the places of its days. The z is 0 if it could be chance."""
    starts, ends = _spike_windows(days)

    def sum_in_windows(sums: Array) -> Array:
        running = np.pad(sums.cumsum(axis=0), ((1, 0), (0, 0)))
        return running[ends] - running[starts]

    z = z_scores(_map_counts(sum_in_windows, counts), counts)[:, 0]
    z[ends - starts >= len(days) / 2] = 0  # with so few dates it is a step
    best = z.argmax()
    window = slice(starts[best], ends[best])
    if ndtr(-z[best]) * len(z) < chance:
        return float(z[best]), window
    return 0, window


def _spike_windows(days: Array) -> tuple[Array, Array]:
    """Return the start and end of each distinct window that a spike could fill, as places among the days."""
    longest = max(1, SPIKE_SPAN * (days[-1] - days[0]))
    lengths = [length for length in SPIKE_DAYS if length <= longest]
    starts = np.tile(np.arange(len(days)), len(lengths))
    ends = np.searchsorted(days, np.add.outer(lengths, days).ravel())
    # Where dates are sparse, several lengths give one window. Each is packed into one number to drop the repeats.
    radix = len(days) + 1
    return np.divmod(np.unique(starts * radix + ends), radix)


def _is_mix(rows: Observations, place: int, side: Array, segment_of: Array, change: float) -> bool:
    """Tell whether the change within segments, by Mantel and Haenszel's weights, is clearly less and could be nothing.

    `side` is 0 for a row before the change, 1 for a row after it, and -1 for any other.
    """
    groups = np.where(side < 0, -1, 2 * segment_of + side)
    counts = rows.counts(groups, 2 * (segment_of.max() + 1)).of_theme(place)
    # These have a row for each side and a column for each segment.
    sizes = counts.themes.reshape(-1, 2).T
    bases = counts.totals.reshape(-1, 2).T
    squares = counts.total_squares.reshape(-1, 2).T

    weights = bases.prod(axis=0) * inverse(bases.sum(axis=0))
    if not weights.any():
        return False
    weights = weights / weights.sum()
    share_before, share_after = sizes * inverse(bases)
    within = np.sign(change) * weights @ (share_after - share_before)
    pooled = sizes.sum(axis=0) * inverse(bases.sum(axis=0))
    variances = pooled * (1 - pooled) * (squares * inverse(bases**2)).sum(axis=0)
    error = np.sqrt(weights**2 @ variances)
    is_clearly_less = within < abs(change) / 2 and abs(change) - within > FAR_FROM_WHOLE * error
    return bool(is_clearly_less and within <= NEAR_NOTHING * error)
