"""Each theme's mean score, and its impact on the overall score."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.special import ndtri

from textshoal.findings.observations import Observations
from textshoal.findings.significance import IMPACT_CHANCE
from textshoal.runtime.arrays import Array, Matrix, inverse
from textshoal.runtime.threads import serial_blas
from textshoal.themes.shares import Z

LEAST_ROWS = 10  # the mean of fewer is too skewed for the test

# The Net Promoter Score is the percentage of promoters less that of detractors.
NPS_SCALE = range(11)
LOWEST_PROMOTER = 9
HIGHEST_DETRACTOR = 6


@dataclass(frozen=True)
class ThemeScore:
    """A theme's scores. All but the counts are None if no row of it has one.

    Attributes
    ----------
    cluster : int
    mean_score : float
    impact : float
        The overall mean less what it would be without the theme, allowing for a text's other themes. It is an
        association, and need not be a cause.
    impact_low, impact_high : float
        Its 90% interval.
    n_scored : int
    nps : float or None
        The Net Promoter Score, on a scale of 0 to 10.
    verdict : {"worse", "better", ""}
        Whether its scores differ beyond chance, allowing for the number of themes.
    """

    cluster: int
    mean_score: float | None
    impact: float | None
    impact_low: float | None
    impact_high: float | None
    n_scored: int
    nps: float | None
    verdict: str


@dataclass(frozen=True)
class Scores:
    """What a column of scores says.

    Attributes
    ----------
    mean : float
        Of all the rows with a score, with a theme or not.
    nps : float or None
    best : {"high", "low"}
    n_scored, n_left_out : int
        The rows with a score, and with a blank or no number.
    themes : list of ThemeScore
        In order of id.
    """

    mean: float
    nps: float | None
    best: str
    n_scored: int
    n_left_out: int
    themes: list[ThemeScore]

    @property
    def worst_first(self) -> list[ThemeScore]:
        """List the themes that have scores, starting with the one whose impact is worst."""
        scored = (one for one in self.themes if one.impact is not None)
        return sorted(scored, key=lambda one: one.impact or 0, reverse=self.best != "high")


class _Effects(NamedTuple):
    """An effect is how much higher a row scores for having a theme. Each array has an entry for each theme."""

    values: Array
    errors: Array  # standard errors
    plain_errors: Array  # what those would be if all rows varied alike


def score_themes(rows: Observations, names: Mapping[int, str], best: str, n_themes: int) -> Scores | None:
    """Work out each theme's mean score and impact, or return None if no row has a score.

    `names` has the themes in order, `best` says which end of the scale is good, and `n_themes` are tested in all.
    """
    all_scores = rows.columns.scores
    if all_scores is None:
        return None
    kept = np.flatnonzero(np.isfinite(all_scores) & (rows.weights > 0))
    if not len(kept):
        return None
    themes = rows.themes[kept]
    scores = all_scores[kept]
    weights = rows.weights[kept]
    sizes = weights @ themes
    n_scored = np.bincount(themes.indices, minlength=len(names))

    # A regression needs enough texts with several themes to tell each one's part.
    n_with_several = np.count_nonzero(np.diff(themes.indptr) > 1)
    estimate = _regression if n_with_several >= LEAST_ROWS else _against_the_rest
    with serial_blas():
        effects = estimate(themes, scores, weights, rows.squares[kept])
    verdicts = _verdicts(effects, n_scored, best, n_themes)

    is_nps = best == "high" and np.isin(scores, NPS_SCALE).all() and scores.max() >= LOWEST_PROMOTER
    points = nps_points(scores)
    means = _rounded((weights * scores) @ themes * inverse(sizes))
    theme_nps = _rounded((weights * points) @ themes * inverse(sizes))
    total = weights.sum()
    impacts = _rounded(effects.values * sizes / total)
    lows = _rounded((effects.values - Z * effects.errors) * sizes / total)
    highs = _rounded((effects.values + Z * effects.errors) * sizes / total)

    found = []
    for place, theme in enumerate(names):
        if n_scored[place]:
            one = ThemeScore(
                cluster=theme,
                mean_score=means[place],
                impact=impacts[place],
                impact_low=lows[place],
                impact_high=highs[place],
                n_scored=int(n_scored[place]),
                nps=round(theme_nps[place], 1) if is_nps else None,
                verdict=verdicts[place],
            )
        else:
            one = ThemeScore(
                theme, mean_score=None, impact=None, impact_low=None, impact_high=None, n_scored=0, nps=None, verdict=""
            )
        found.append(one)
    return Scores(
        mean=float(weights @ scores / total),
        nps=round(float(weights @ points / total), 1) if is_nps else None,
        best=best,
        n_scored=len(kept),
        n_left_out=int(np.isnan(all_scores).sum()),
        themes=found,
    )


def nps_points(scores: Array) -> Array:
    """Return what each score adds to the Net Promoter Score, which is their mean."""
    return np.select([scores >= LOWEST_PROMOTER, scores <= HIGHEST_DETRACTOR], [100.0, -100.0])


def _rounded(values: Array) -> list[float]:
    return (values.round(4) + 0).tolist()  # adding 0 turns -0.0 into 0.0


def _verdicts(effects: _Effects, n_scored: Array, best: str, n_themes: int) -> list[str]:
    """Call each theme "worse" or "better" if its effect is beyond chance, and "" if it is not."""
    least_z = -ndtri(IMPACT_CHANCE / n_themes / 2)
    bar = least_z * np.maximum(effects.errors, effects.plain_errors) + 1e-9
    is_beyond_chance = (np.abs(effects.values) > bar) & (n_scored >= LEAST_ROWS)
    is_worse = effects.values < 0 if best == "high" else effects.values > 0
    directions = np.where(is_worse, "worse", "better")
    return np.where(is_beyond_chance, directions, "").tolist()


def _against_the_rest(themes: Matrix, scores: Array, weights: Array, squares: Array) -> _Effects:
    """Estimate each theme's effect as its mean score less that of the other rows."""
    centred = scores - weights @ scores / weights.sum()
    variance = weights @ centred**2 / weights.sum()

    # Each sum has two rows: over the texts with the theme, and over those without it.
    moments = np.array([weights, weights * centred, squares, squares * centred, squares * centred**2])
    inside = moments @ themes
    outside = moments.sum(axis=1, keepdims=True) - inside
    sizes, totals, square_sums, first_moments, second_moments = np.stack([inside, outside], axis=1)
    sizes[sizes < 1e-9 * weights.sum()] = 0  # so little is the rounding error of the subtraction

    means = totals * inverse(sizes)
    leverage = square_sums * inverse(sizes**2)
    residuals = np.maximum(second_moments - 2 * means * first_moments + means**2 * square_sums, 0)
    spread = residuals * inverse(sizes**2) + leverage**2 * variance
    has_others = sizes[1] > 0
    return _Effects(
        values=(means[0] - means[1]) * has_others,
        errors=np.sqrt(spread.sum(axis=0)),
        plain_errors=np.sqrt(leverage.sum(axis=0) * variance),
    )


def _regression(themes: Matrix, scores: Array, weights: Array, squares: Array) -> _Effects:
    """Estimate the effects of all the themes at once, by weighted least squares with sandwich errors."""
    design = sparse.hstack([themes, np.ones((len(scores), 1))], format="csr")  # the last column is the intercept

    def gram(row_weights: Array) -> Array:
        return (design.T @ sparse.diags_array(row_weights) @ design).toarray()

    bread = linalg.pinvh(gram(weights))

    def sandwich_errors(row_variances: Array) -> Array:
        variances = (bread @ gram(squares * row_variances) * bread).sum(axis=1)
        return np.sqrt(np.maximum(variances, 0))[:-1]

    coefficients = bread @ (design.T @ (weights * scores))
    residuals = np.square(scores - design @ coefficients)
    variance = weights @ residuals / weights.sum()
    leverage = squares / weights * (themes @ inverse(weights @ themes))
    # A small theme fits its own rows too well, so what the fit took from them is given back.
    restored = residuals + np.minimum(leverage, 1) * variance
    return _Effects(values=coefficients[:-1], errors=sandwich_errors(restored), plain_errors=sandwich_errors(variance))
