"""Rises, falls and spikes in a theme's share, beyond chance."""

import datetime
from collections.abc import Iterator, Mapping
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
    """The arrays are places among the distinct days."""

    z: float
    is_spike: bool
    before: Array
    after: Array


def find_changes(rows: Observations, names: Mapping[int, str], segments: Mapping[str, Array]) -> list[Change]:
    """The strongest first. `names` has the themes in order, and `segments` each row's segment as a number."""
    days, day_of = np.unique(np.append(rows.days, 0), return_inverse=True)
    days, day_of, changes = days[1:], day_of[:-1] - 1, []
    counts = rows.counts(day_of, len(days))
    for place, (theme, name) in enumerate(names.items()):
        own = counts.of_theme(place)
        for one in _changes_of(own, days, len(names)):
            x, n, x_after, n_after = (
                round(float(sums[side].sum()), 6)
                for side in (one.before, one.after)
                for sums in (own.themes, own.totals)
            )
            before, after = round(x / max(n, 1e-9), 6), round(x_after / max(n_after, 1e-9), 6)
            kind = "spike" if one.is_spike else "rise" if after > before else "fall"
            first, last = (datetime.date.fromordinal(days[at]) for at in one.after[[0, -1]])
            side = np.isin(day_of, one.before) + 2 * np.isin(day_of, one.after) - 1 if segments else day_of
            cause = next((by for by, of in segments.items() if _is_mix(rows, place, side, of, after - before)), "")
            changes.append(
                (one.z, Change(theme, kind, first, before, after, name, last, x, n, x_after, n_after, cause))
            )
    return [change for _, change in sorted(changes, key=lambda entry: -entry[0])]


def _changes_of(counts: Counts, days: Array, n_themes: int) -> Iterator[_Found]:
    """Binary segmentation: a step divides its stretch in two, and a spike is taken out of it."""
    stretches, spikes, levels = [np.arange(len(days))], list[Array](), list[Array]()
    while stretches:
        own = stretches.pop(0)
        has_room = len(own) > 1 and len(spikes) + len(levels) + len(stretches) < MOST_CHANGES
        z_step, at = _best_step(counts[own], STEP_CHANCE / n_themes) if has_room else (0, 0)
        z_spike, window = _best_spike(counts[own], days[own], SPIKE_CHANCE / n_themes) if has_room else (0, slice(0))
        is_brief = len(days) > 1 / SPIKE_SPAN  # a high first or last day is also a step, if the days are few
        if z_spike and z_spike > z_step + (-1e-6 if is_brief else 1e-6):
            spikes.append(own[window])
            stretches.append(np.delete(own, window))
        elif z_step:
            stretches += [own[:at], own[at:]]
        elif len(own):
            levels.append(own)
    levels.sort(key=lambda own: own[0])
    for before, after in pairwise(levels):
        # A later step may have taken most of what an earlier one seemed to be.
        if (z := abs(_z_between(counts, before, after))) > 3:
            yield _Found(z, False, before, after)
    for spike in spikes:
        around = next((own for own in levels if own[-1] > spike[0]), levels[-1])
        if (z := _z_between(counts, around, spike)) > 3:
            yield _Found(z, True, around, spike)


def _z_between(counts: Counts, before: Array, after: Array) -> float:
    summed = Counts(*(sums[after].sum(axis=0, keepdims=True) for sums in vars(counts).values()))
    return float(z_scores(summed, counts[np.append(before, after)])[0, 0])


def _best_step(counts: Counts, chance: float) -> tuple[float, int]:
    """Its z, or 0 if it could be chance; and its first day.

    Neighbouring splits give nearly the same z, so the chance of the largest is Siegmund's sum, not Bonferroni's. A
    split near either end must clear a higher bar, which leaves more of the chance for the middle.
    """
    before = Counts(*(sums.cumsum(axis=0)[:-1] for sums in vars(counts).values()))
    z, t = np.abs(z_scores(before, counts)[:, 0]), np.clip(before.totals[:, 0] / counts.totals.sum(), 1e-9, 1 - 1e-9)
    handicaps = -EDGE_HANDICAP * np.log(4 * t * (1 - t))
    bars = np.sqrt(np.maximum((z**2 - handicaps).max() + handicaps, 1))
    gaps = np.diff(np.log(t / (1 - t)))
    crossings = (
        bars[1:] * np.exp(-(bars[1:] ** 2) / 2) / np.sqrt(2 * np.pi) * gaps * np.exp(-0.583 * bars[1:] * gaps**0.5)
    )
    crossings = np.where(bars[1:] * gaps**0.5 > 3, 2 * ndtr(-bars[1:]), crossings)  # far apart, they are independent
    if bars.min() < 2 or 2 * ndtr(-bars[0]) + crossings.sum() > chance:
        return 0, 0
    # The likelihood's median misses the true day by less than its peak does.
    return float(z.max()), 1 + int(np.searchsorted(softmax((z**2 - handicaps) / 2).cumsum(), 0.5))


def _best_spike(counts: Counts, days: Array, chance: float) -> tuple[float, slice]:
    """Its z, or 0 if it could be chance; and its days."""
    lengths = [length for length in SPIKE_DAYS if length <= max(1, SPIKE_SPAN * (days[-1] - days[0]))]
    starts, ends = (
        np.tile(np.arange(len(days)), len(lengths)),
        np.searchsorted(days, np.add.outer(lengths, days).ravel()),
    )
    starts, ends = np.divmod(np.unique(starts * (len(days) + 1) + ends), len(days) + 1)
    running = (np.pad(sums.cumsum(axis=0), ((1, 0), (0, 0))) for sums in vars(counts).values())
    z = z_scores(Counts(*(sums[ends] - sums[starts] for sums in running)), counts)[:, 0]
    z[ends - starts >= len(days) / 2] = 0  # with so few dates it is a step
    best = z.argmax()
    return (float(z[best]) if ndtr(-z[best]) * len(z) < chance else 0), slice(starts[best], ends[best])


def _is_mix(rows: Observations, place: int, side: Array, segment_of: Array, change: float) -> bool:
    """Whether the change within segments, by Mantel and Haenszel's weights, is clearly less and could be nothing."""
    counts = rows.counts(np.where(side < 0, -1, 2 * segment_of + side), 2 * (segment_of.max() + 1)).of_theme(place)
    x, n, _, squares = (sums.reshape(-1, 2).T for sums in vars(counts).values())
    weights, pooled = n.prod(axis=0) * inverse(n.sum(axis=0)), x.sum(axis=0) * inverse(n.sum(axis=0))
    if not weights.any():
        return False
    weights, shares = weights / weights.sum(), x * inverse(n)
    within = np.sign(change) * weights @ (shares[1] - shares[0])
    error = np.sqrt(weights**2 @ (pooled * (1 - pooled) * (squares * inverse(n**2)).sum(axis=0)))
    return bool(within < abs(change) / 2 and within <= 2.5 * error and abs(change) - within > 2 * error)
