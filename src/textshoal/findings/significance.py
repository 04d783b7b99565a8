"""Whether two shares differ beyond chance."""

import numpy as np
from scipy.special import xlogy

from textshoal.findings.observations import Counts
from textshoal.runtime.arrays import Array, inverse

# The chance that a run on random data reports any finding of each kind, whatever the number of themes. Steps get the
# most because they are the hardest to see. The tests are cautious, so together they come to about 5%.
STEP_CHANCE = 0.08
SPIKE_CHANCE = 0.005
SEGMENT_CHANCE = 0.015
IMPACT_CHANCE = 0.005
WAVE_CHANCE = 0.015
WAVE_SCORE_CHANCE = 0.005

YATES_CORRECTION = 0.5


def z_scores(parts: Counts, whole: Counts) -> Array:
    """Measure how far each theme's share in each part is from its share in the rest of the `whole`.

    The result has the shape (parts, themes), and is the signed root of the G statistic, with Yates's correction.
    Survey weights are first divided by Kish's factor, of all rows or of the theme's own if that is larger, so that a
    few heavy rows cannot make a finding.
    """
    whole_themes = whole.themes.sum(axis=0)
    whole_total = whole.totals.sum(axis=0)
    factor_of_all = whole.total_squares.sum(axis=0) * inverse(whole_total)
    factor_of_theme = whole.theme_squares.sum(axis=0) * inverse(whole_themes)
    factor_in_part = parts.theme_squares * inverse(parts.themes)
    scale = inverse(np.maximum(np.maximum(factor_of_all, factor_of_theme), factor_in_part))

    return signed_root_g(parts.themes * scale, parts.totals * scale, whole_themes * scale, whole_total * scale)


def z_between(first: Counts, second: Counts) -> Array:
    """Measure how far each theme's share in some groups is from its share in as many others, which share no row.

    Each group counts as its effective base.
    """
    sizes = first.shares * first.effective
    return signed_root_g(
        sizes, first.effective, sizes + second.shares * second.effective, first.effective + second.effective
    )


def signed_root_g(observed: Array, part_size: Array, theme_size: Array, total: Array) -> Array:
    """Return the signed root of the G statistic of two-by-two tables, with Yates's correction."""
    expected = part_size * theme_size * inverse(total)
    excess = np.sign(observed - expected) * np.maximum(np.abs(observed - expected) - YATES_CORRECTION, 0)

    # Each cell of the two-by-two table has an expected count, which the excess raises or lowers.
    cells = (
        (expected, 1),  # in the part, with the theme
        (part_size - expected, -1),  # in the part, without it
        (theme_size - expected, -1),  # elsewhere, with it
        (total - part_size - theme_size + expected, 1),  # elsewhere, without it
    )
    g = np.zeros(excess.shape)
    for cell, sign in cells:
        seen = np.maximum(cell + sign * excess, 0)
        g += 2 * xlogy(seen, np.maximum(seen, 1e-300) / np.maximum(cell, 1e-300))
    return np.sign(excess) * np.sqrt(np.maximum(g, 0))
