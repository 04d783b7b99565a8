"""Each theme's share by wave, with its change from the wave before; and the same for the score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri, stdtrit

from textshoal.errors import TextshoalError
from textshoal.findings.observations import Counts, Observations
from textshoal.findings.ordering import waves_in_order
from textshoal.findings.scores import nps_points
from textshoal.findings.segmentation import BLANK, Segmentation
from textshoal.findings.significance import WAVE_CHANCE, WAVE_SCORE_CHANCE, z_scores
from textshoal.runtime.arrays import Array, inverse, plain_count
from textshoal.runtime.progress import warn
from textshoal.themes.shares import LEVEL, wilson

MOST_WAVES = 120


@dataclass(frozen=True)
class Wave:
    """One theme in one wave: a row of waves.csv.

    Attributes
    ----------
    cluster : int
    cluster_name, wave : str
    size : float
    share : float or None
        Of the wave's `base`; None if nobody in the wave answered.
    change, change_low, change_high : float or None
        The share less that of the wave before, with its 90% interval. Waves with no answers are passed over.
    base : float
    differs : {"rise", "fall", ""}
        Whether the change is beyond chance, allowing for the number of themes and waves.
    wave_before : str
    """

    cluster: int
    cluster_name: str
    wave: str
    size: float
    share: float | None
    change: float | None
    change_low: float | None
    change_high: float | None
    base: float
    differs: str
    wave_before: str


@dataclass(frozen=True)
class WaveScore:
    """The score in one wave: a row of wave_scores.csv.

    Attributes
    ----------
    wave : str
    n_scored : int
    mean, change, change_low, change_high : float or None
        The mean score, and its change from the wave before with a 90% interval.
    nps, nps_change, nps_change_low, nps_change_high : float or None
        The same for the Net Promoter Score, on a scale of 0 to 10.
    differs : {"rise", "fall", ""}
        Whether the mean's change is beyond chance.
    """

    wave: str
    n_scored: int
    mean: float | None = None
    change: float | None = None
    change_low: float | None = None
    change_high: float | None = None
    nps: float | None = None
    nps_change: float | None = None
    nps_change_low: float | None = None
    nps_change_high: float | None = None
    differs: str = ""


def waves_of(rows: Observations, column: str) -> Segmentation:
    """List the waves in their natural order. A row with no wave is in none."""
    assert rows.columns.waves is not None
    found = Segmentation.of(rows.columns.waves, np.ones(len(rows.weights)), may_be_lists=False)
    if len(found.names) > MOST_WAVES:
        raise TextshoalError(
            f"The column {column!r} holds over {MOST_WAVES} waves, which is the limit; give it as `date`."
        )
    members = {name: found.rows_in(name) for name in found.names}
    if BLANK in members:
        warn(f"Rows that are in no wave, since their {column!r} is blank: {members.pop(BLANK).sum():,}.")
    days = rows.columns.days
    dated = {name: days[own & (days > 0)] for name, own in members.items()} if days is not None else {}
    middles = {name: float(np.median(own)) for name, own in dated.items() if len(own)}
    as_they_come = sorted(members, key=lambda name: members[name].argmax())
    return found.in_order(waves_in_order(as_they_come, rows.columns.ranks.get(column, {}), middles))


def compare_waves(rows: Observations, names: Mapping[int, str], waves: Segmentation, n_themes: int) -> list[Wave]:
    """Compare each wave with the one before. `names` has the themes in order, and `n_themes` are tested in all."""
    counts = rows.counts_in(waves.members)
    answered = np.flatnonzero(counts.totals[:, 0] > 0).tolist()
    least_z = -ndtri(WAVE_CHANCE / (n_themes * max(len(answered) - 1, 1)) / 2)
    earlier = dict(zip(answered[1:], answered, strict=False))
    changes = {at: _changes(counts[np.array([before, at])]) for at, before in earlier.items()}
    shares, found = counts.shares.round(6), []
    for place, (theme, name) in enumerate(names.items()):
        for at, wave in enumerate(waves.names):
            size, base = plain_count(counts.themes[at, place]), plain_count(counts.totals[at, 0])
            share = float(shares[at, place]) if at in answered else None
            one = Wave(theme, name, wave, size, share, None, None, None, base, "", "")
            if at in changes:
                change, low, high, z = changes[at][:, place].tolist()
                differs, before = _direction(change, abs(z) > least_z), waves.names[earlier[at]]
                one = replace(one, change=change, change_low=low, change_high=high, differs=differs, wave_before=before)
            found.append(one)
    return found


def scores_by_wave(rows: Observations, waves: Segmentation, *, has_nps: bool) -> list[WaveScore]:
    """Work out each wave's score, from all its rows that have one, whether or not they wrote anything."""
    scores = rows.columns.scores
    if scores is None:
        return []
    is_scored = np.isfinite(scores) & (rows.weights > 0)
    found: list[WaveScore] = []
    before = None
    for name in waves.names:
        own = waves.rows_in(name) & is_scored
        one = WaveScore(name, int(own.sum()))
        if own.any():
            one = replace(one, mean=round(float(np.average(scores[own], weights=rows.weights[own])), 4))
        if own.any() and has_nps:
            one = replace(one, nps=round(float(np.average(nps_points(scores[own]), weights=rows.weights[own])), 1))
        if own.any() and before is not None:
            one = _with_changes(one, rows, scores, (before, own), len(waves.names) - 1)
        if own.any():
            before = own
        found.append(one)
    return found


def _changes(pair: Counts) -> Array:
    """Return each theme's change between two waves, the ends of Newcombe's interval, and its z, as four rows."""
    shares = pair.shares.clip(0, 1)
    # Where a theme's rows are the heavy ones, its share is less sure than Kish's base says.
    squares = pair.theme_squares * (1 - shares) ** 2 + (pair.total_squares - pair.theme_squares) * shares**2
    own = shares * (1 - shares) * pair.totals**2 * inverse(squares.round(12))
    lows, highs = wilson(shares, np.where(own > 0, np.minimum(own, pair.effective), pair.effective))
    change = shares[1] - shares[0]
    low = change - np.hypot(shares[1] - lows[1], highs[0] - shares[0])
    high = change + np.hypot(highs[1] - shares[1], shares[0] - lows[0])
    return np.array([change, low, high, z_scores(pair[1:], pair)[0]]).round(6) + 0


def _with_changes(
    one: WaveScore, rows: Observations, scores: Array, pair: tuple[Array, Array], n_steps: int
) -> WaveScore:
    change, error, freedom = _difference(rows, scores, pair)
    one = replace(one, change=round(change, 4))
    if freedom < 1:
        return one
    half = float(stdtrit(freedom, (1 + LEVEL) / 2)) * error
    is_beyond_chance = abs(change) > stdtrit(freedom, 1 - WAVE_SCORE_CHANCE / n_steps / 2) * error + 1e-9
    one = replace(one, change_low=round(change - half, 4), change_high=round(change + half, 4))
    one = replace(one, differs=_direction(change, is_beyond_chance))
    if one.nps is None:
        return one
    change, error, _ = _difference(rows, nps_points(scores), pair)
    half = float(stdtrit(freedom, (1 + LEVEL) / 2)) * error
    low, high = round(change - half, 1), round(change + half, 1)
    return replace(one, nps_change=round(change, 1), nps_change_low=low, nps_change_high=high)


def _difference(rows: Observations, values: Array, pair: tuple[Array, Array]) -> tuple[float, float, float]:
    """Return the later mean less the earlier, its standard error, and the degrees of freedom of the smaller wave.

    A wave's scores are taken to vary at least as both waves' do, since a few people may agree by chance.
    """
    weights = [rows.weights[own] for own in pair]
    means = [np.average(values[own], weights=rows.weights[own]) for own in pair]
    residuals = [np.square(values[own] - mean) for own, mean in zip(pair, means, strict=True)]
    pooled = np.average(np.concatenate(residuals), weights=np.concatenate(weights))
    sizes = [rows.weights[own].sum() ** 2 / rows.squares[own].sum() for own in pair]
    variance = 0.0
    for own, squared, size in zip(pair, residuals, sizes, strict=True):
        variance += max(np.average(squared, weights=rows.squares[own]), pooled) / max(size - 1, 1)
    return float(means[1] - means[0]), float(np.sqrt(variance)), float(min(sizes) - 1)


def _direction(change: float, is_beyond_chance: bool) -> str:
    if not is_beyond_chance:
        return ""
    return "rise" if change > 0 else "fall"
