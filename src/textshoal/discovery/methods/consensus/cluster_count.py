"""Choosing the number of clusters, without labels. docs/methods.md gives the rule in words."""

import numpy as np
from scipy.special import softmax

from textshoal.discovery.methods import agreement
from textshoal.discovery.methods.dataset import Dataset
from textshoal.discovery.methods.linear import dot_rows
from textshoal.discovery.methods.tree import gram_matrix
from textshoal.runtime.arrays import Array, Matrix, document_frequency, row_norms, step_for_at_most, sum_by_label

MOST_AUTO_CLUSTERS = 500
SCORED_TEXTS = 3000  # enough to know a mean silhouette to about 0.005
READABLE = (10, 32)  # fewer themes hold several subjects each; more are a chore to read
TINY_CLUSTER = 70  # texts; fewer always look somewhat alike
TINY_CLUSTER_PENALTY = 20  # at this, four subjects of 40 texts are not cut into ways of phrasing
CLEAN_OVERLAP = 0.42  # of the cohesion; at their best cuts, distinct subjects lie below it and real feedback above
CLEAN_MARGIN = 0.1  # cohesion less overlap; with less, a cut parts off one corner and leaves the rest as it was
ANY_SILHOUETTE = 0.25  # Kaufman and Rousseeuw's bar for any structure
CLEAR_SILHOUETTE = 0.5  # and theirs for a reasonable one
TRUSTED_AGREEMENT = (0.55, 0.6)  # chains agree less than this on real feedback, and more on loose but true subjects
SILHOUETTE_NOISE = 0.02  # its relative spread between seeds
ROOM_FOR_THEMES = (25, 100)  # texts in a field, over which it comes to be worth dividing
TIGHT_COHESION = 0.4  # as of lines that a program wrote from templates
REAL_GAIN, LAST_GAIN = (
    0.05,
    4,
)  # a real split adds so much to the cohesion of its texts, and so many times any later one
LOOSE_COHESION = 0.25  # the texts of one request or one story are more alike than this
FEW_FIELDS, FIELD_OVERLAP = 3, 0.3  # more loose clusters than that are themes, unless they share so much
HIDDEN_THEMES = 0.18  # polishing parts some vague themes that the tree lumps together


def count_fine_clusters(data: Dataset, chains: list[Array]) -> int:
    """Return a number of fine clusters that is well above any number that could be chosen."""
    wanted = max(3 * agreement.natural_count(chains), np.sqrt(_evidence(data)), READABLE[1])
    return int(max(min(wanted, _evidence(data) / 2, len(data), MOST_AUTO_CLUSTERS), 2))


def working_count(data: Dataset) -> int:
    """Return a number of clusters for texts that have none of their own.

    Texts about everything need more than texts on one service.
    """
    texts_per_word = breadth(data.counts) * len(data) / max(data.counts.nnz, 1)  # one of so many holds a usual word
    return round(min(np.sqrt(len(data)), max(READABLE[1], texts_per_word / 2)))


def breadth(counts: Matrix) -> float:
    """Return the inverse Simpson index of the words: how many equally common ones would meet as often.

    It does not grow with the number of texts.
    """
    frequency = document_frequency(counts).astype(np.float64)
    return float(counts.nnz * (counts.nnz - 1) / max(frequency @ (frequency - 1), 1))


def measure_cuts(data: Dataset, joined: Matrix, fine: Array, merges: Array, most: int) -> Array:
    """Return each cut's number of clusters, silhouette in the `joined` rows, cohesion and overlap, as (4, cuts).

    Cohesion is a text's mean cosine, in words, with the rest of its cluster; overlap, with the nearest other cluster.
    """
    counts = np.unique(np.round(np.geomspace(2, most, 1 + int(20 * np.log(most / 2)))).astype(int))  # 5% apart
    scored = np.arange(0, len(data), step_for_at_most(SCORED_TEXTS, len(data)))
    own, other = _similarities(joined, data.weights, scored, fine, merges, counts)
    silhouette = (own - other) / np.maximum(1 - np.minimum(own, other), 1e-6)
    cohesion, overlap = _similarities(data.rows, data.weights, scored, fine, merges, counts)
    by_text = [silhouette, cohesion, overlap]
    return np.vstack([counts, np.average(by_text, axis=2, weights=data.weights[scored])])


def choose_count(data: Dataset, chains: list[Array], crispness: float, measures: Array) -> tuple[int, bool]:
    """Choose the number of clusters from the `measures` of the cuts, and say whether it is that of a clean cut.

    It is the best cut if that is clean. Otherwise it is the best readable cut, as far as the chains agree, or else
    the working number.
    """
    counts, silhouette, cohesion, overlap = measures
    doubt = TINY_CLUSTER_PENALTY * (1 - silhouette.max()) ** 2  # tiny clusters are believed where they divide cleanly
    merits = np.log(np.maximum(silhouette, 1e-4)) - doubt * np.maximum(counts / _evidence(data) - 1 / TINY_CLUSTER, 0)
    shared = overlap / np.maximum(cohesion, 1e-6)
    best = int(merits.argmax())
    # Themes that are each phrased in a few set ways look best cut into those, but the parts share their words.
    coarser = (silhouette >= CLEAR_SILHOUETTE) & (counts < counts[best]) & (shared < shared[best] - CLEAN_MARGIN)
    if coarser.any():
        best = int(np.argmax(coarser * silhouette / np.maximum(shared, 1e-2)))
    is_distinct = cohesion[best] - overlap[best] > CLEAN_MARGIN
    allowance = 1.0
    if is_distinct and silhouette[best] < CLEAR_SILHOUETTE:
        allowance += HIDDEN_THEMES * (1 - crispness)
    is_hollow = counts[best] == 2 and silhouette[best] < ANY_SILHOUETTE  # a few long texts can always be halved
    is_clean = is_distinct and shared[best] < CLEAN_OVERLAP and not is_hollow
    if is_clean and _parts_only_fields(counts[best], cohesion[best], shared[best]):
        room = np.interp(len(data) / counts[best], ROOM_FOR_THEMES, [0, 1])
        return round(float(counts[best] ** (1 - room) * working_count(data) ** room)), False
    if is_clean:
        return max(int(min(counts[best] * allowance, counts[-1])), _last_real_split(counts, cohesion, best)), True
    working = working_count(data)
    readable = counts >= min(READABLE[0], working, counts[-1])
    # The curve is flat here, so the middle of its top is steadier than its highest point.
    chances = softmax(merits[readable] / SILHOUETTE_NOISE)
    found = min(np.exp(chances @ np.log(counts[readable])) * allowance, counts[-1])
    trust = np.interp(agreement.mean_agreement(chains), TRUSTED_AGREEMENT, [0, 1])
    return round(float(found**trust * working ** (1 - trust))), False


def _parts_only_fields(count: int, cohesion: float, shared: float) -> bool:
    """Say whether a clean cut only parts a few broad fields, such as reviews of courses from those of a campus."""
    if cohesion >= LOOSE_COHESION:
        return False
    return count <= FEW_FIELDS or (count < READABLE[0] and shared > FIELD_OVERLAP)


def _last_real_split(counts: Array, cohesion: Array, best: int) -> int:
    """Return the count after which only noise is left to divide, if that is not far beyond the best cut.

    Two templates that share most of their words make a poor silhouette, though each is a theme.
    """
    gains = np.diff(cohesion) / np.diff(counts) * counts[1:]
    if cohesion[best] >= TIGHT_COHESION:
        for cut in np.flatnonzero((counts > counts[best]) & (counts <= 1.5 * counts[best]))[::-1]:
            later = gains[cut : cut + LAST_GAIN]
            if len(later) and gains[cut - 1] > max(REAL_GAIN, LAST_GAIN * later.max()):
                return int(counts[cut])
    return int(counts[best])


def _evidence(data: Dataset) -> float:
    """Count the texts, so that the first few copies of one count in full and further ones ever less."""
    return float(data.weights @ data.weights)


def _similarities(
    rows: Matrix, weights: Array, scored: Array, fine: Array, merges: Array, counts: Array
) -> tuple[Array, Array]:
    """Return each scored text's cosine with the rest of its cluster, and with the nearest other cluster.

    Both have the shape (cuts, scored texts).
    """
    sums = sum_by_label(rows, fine, len(merges) + 1, weights)
    dots = np.ascontiguousarray(dot_rows(rows[scored], sums).T)
    gram = gram_matrix(sums)
    squares = np.square(row_norms(rows[scored]))
    texts = np.arange(len(scored))
    own, other = np.empty((2, len(counts), len(scored)))
    owner = np.arange(len(gram))
    done = 0
    for cut in reversed(range(len(counts))):
        steps = max(len(gram) - counts[cut], 0)
        for kept, absorbed in merges[done:steps].tolist():
            dots[kept] += dots[absorbed]
            gram[kept] += gram[absorbed]
            gram[:, kept] += gram[:, absorbed]
            owner[owner == absorbed] = kept
        done = steps
        alive, labels = np.unique(owner, return_inverse=True)
        labels = labels[fine[scored]]
        cut_dots = dots[alive]
        lengths = np.diagonal(gram)[alive]
        with_self = cut_dots[labels, texts]
        own[cut] = (with_self - squares) / np.sqrt(np.maximum(lengths[labels] - 2 * with_self + squares, 1e-3))
        cut_dots /= np.sqrt(np.maximum(lengths, 1e-9), dtype=np.float32)[:, None]
        cut_dots[labels, texts] = -1
        other[cut] = cut_dots.max(axis=0)
    return own, other
