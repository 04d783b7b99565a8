"""Whether two shares differ beyond chance."""

import numpy as np
from scipy.special import xlogy

from textshoal.findings.observations import Counts
from textshoal.runtime.arrays import Array, inverse

# The chance that a run on random data reports any finding of each kind, whatever the number of themes. Steps get the
# most because they are the hardest to see. The tests are cautious, so together they come to about 5%.
STEP_CHANCE, SPIKE_CHANCE, SEGMENT_CHANCE, IMPACT_CHANCE = 0.08, 0.005, 0.015, 0.005


def z_scores(parts: Counts, whole: Counts) -> Array:
    """(parts, themes): how far each theme's share in a part is from its share in the rest of the `whole`.

    It is the signed root of the G statistic, with Yates's correction. Survey weights are first divided by Kish's
    factor, of all rows or of the theme's own if that is larger, so that a few heavy rows cannot make a finding.
    """
    x, n, x_squares, n_squares = (sums.sum(axis=0) for sums in vars(whole).values())
    factor = np.maximum(n_squares * inverse(n), x_squares * inverse(x))
    scale = inverse(np.maximum(factor, parts.theme_squares * inverse(parts.themes)))
    inside, size, x, n = parts.themes * scale, parts.totals * scale, x * scale, n * scale
    expected = size * x * inverse(n)
    excess = np.sign(inside - expected) * np.maximum(np.abs(inside - expected) - 0.5, 0)
    g = np.zeros(excess.shape)
    for sign, cell in ((1, expected), (-1, size - expected), (-1, x - expected), (1, n - size - x + expected)):
        seen = np.maximum(cell + sign * excess, 0)
        g += 2 * xlogy(seen, np.maximum(seen, 1e-300) / np.maximum(cell, 1e-300))
    return np.sign(excess) * np.sqrt(np.maximum(g, 0))
