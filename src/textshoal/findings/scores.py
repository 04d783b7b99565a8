"""Each theme's mean score, and its impact on the overall score."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.special import ndtri

from textshoal.findings.observations import Observations
from textshoal.findings.significance import IMPACT_CHANCE
from textshoal.runtime.arrays import Array, Matrix, inverse
from textshoal.runtime.threads import serial_blas
from textshoal.themes.shares import Z

LEAST_ROWS = 10  # the mean of fewer is too skewed for the test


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
        scored = (one for one in self.themes if one.impact is not None)
        return sorted(scored, key=lambda one: (one.impact or 0) * (1 if self.best == "high" else -1))


def score_themes(rows: Observations, names: Mapping[int, str], best: str) -> Scores | None:
    scores = rows.columns.scores
    if scores is None or not len(kept := np.flatnonzero(np.isfinite(scores) & (rows.weights > 0))):
        return None
    themes, y, w, squares = rows.themes[kept], scores[kept], rows.weights[kept], rows.squares[kept]
    sizes, n_scored = w @ themes, np.bincount(themes.indices, minlength=len(names))
    # A regression needs enough texts with several themes to tell each one's part.
    overlap = np.count_nonzero(np.diff(themes.indptr) > 1) >= LEAST_ROWS
    with serial_blas():
        effects, errors, plain_errors = (_regression if overlap else _against_the_rest)(themes, y, w, squares)
    bar = -ndtri(IMPACT_CHANCE / len(names) / 2) * np.maximum(errors, plain_errors) + 1e-9
    is_worse = effects < 0 if best == "high" else effects > 0
    verdicts = np.where((np.abs(effects) > bar) & (n_scored >= LEAST_ROWS), np.where(is_worse, "worse", "better"), "")
    is_nps = best == "high" and np.isin(y, np.arange(11)).all() and y.max() >= 9
    points = 100.0 * (y >= 9) - 100 * (y <= 6)
    impacts = np.array([effects, effects - Z * errors, effects + Z * errors]) * sizes / w.sum()
    table = np.vstack([(w * y) @ themes * inverse(sizes), impacts, (w * points) @ themes * inverse(sizes)]).round(4) + 0
    by_theme = zip(names, table.T.tolist(), n_scored.tolist(), verdicts.tolist(), strict=True)
    found = [
        ThemeScore(theme, mean, impact, low, high, n, round(nps, 1) if is_nps else None, verdict)
        if n
        else ThemeScore(theme, None, None, None, None, 0, None, "")
        for theme, (mean, impact, low, high, nps), n, verdict in by_theme
    ]
    nps = round(float(w @ points / w.sum()), 1) if is_nps else None
    return Scores(float(w @ y / w.sum()), nps, best, len(kept), int(np.isnan(scores).sum()), found)


def _against_the_rest(themes: Matrix, y: Array, w: Array, squares: Array) -> tuple[Array, Array, Array]:
    """Each theme's mean less that of the other rows; its standard error; and that if all rows varied alike."""
    y = y - w @ y / w.sum()
    moments = np.array([w, w * y, squares, squares * y, squares * y**2])
    inside, variance = moments @ themes, w @ y**2 / w.sum()
    n, total, q, qy, qyy = np.stack([inside, moments.sum(axis=1, keepdims=True) - inside], axis=1)
    n[n < 1e-9 * w.sum()] = 0
    means, leverage = total * inverse(n), q * inverse(n**2)
    spread = np.maximum(qyy - 2 * means * qy + means**2 * q, 0) * inverse(n**2) + leverage**2 * variance
    return (means[0] - means[1]) * (n[1] > 0), np.sqrt(spread.sum(axis=0)), np.sqrt(leverage.sum(axis=0) * variance)


def _regression(themes: Matrix, y: Array, w: Array, squares: Array) -> tuple[Array, Array, Array]:
    """The same, from weighted least squares on all the themes at once, with sandwich errors."""
    x = sparse.hstack([themes, np.ones((len(y), 1))], format="csr")

    def gram(weights: Array) -> Array:
        return (x.T @ sparse.diags_array(weights) @ x).toarray()

    bread = linalg.pinvh(gram(w))
    effects = bread @ (x.T @ (w * y))
    residuals = np.square(y - x @ effects)
    variance, leverage = w @ residuals / w.sum(), squares / w * (themes @ inverse(w @ themes))
    # A small theme fits its own rows too well, so what the fit took from them is given back.
    middles = gram(squares * (residuals + np.minimum(leverage, 1) * variance)), gram(squares * variance)
    errors, plain = (np.sqrt(np.maximum((bread @ middle * bread).sum(axis=1), 0))[:-1] for middle in middles)
    return effects[:-1], errors, plain
