"""The map: cluster centres by t-SNE, and each text beside them by its own vector."""

import zlib

import numpy as np
from scipy.special import entr

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.methods.linear import softmax
from textshoal.discovery.names.groups import similarities
from textshoal.discovery.scores import Scores, score
from textshoal.outputs.report.evidence import Evidence
from textshoal.outputs.report.tsne_kernel import tsne_gradient
from textshoal.runtime.arrays import Array, inverse, membership, sorted_distinct
from textshoal.runtime.threads import serial_blas
from textshoal.study.model import ThemeMap
from textshoal.study.study import Study

LEAST_FOR_TSNE, MOST_FOR_EXACT = 13, 700
PERPLEXITY, STEPS = 25, 300
SAME_GROUP_DISTANCE = 0.6
OVERRULING_LEAD = 0.1
SKETCH_DIMENSIONS = 24
MAP_TEMPERATURE = 0.07  # of a text's best score: only close rivals draw it away from its cluster


def map_of(study: Study) -> ThemeMap:
    """Return the model's map if it is of these very themes, and otherwise lay them out."""
    themes, saved = study.codeframe.themes, study.model.theme_map
    numbers = [[theme.id, theme.group, *theme.subclusters] for theme in themes]
    key = zlib.crc32(b"|".join(np.array(own, "<i8").tobytes() for own in numbers))
    if saved and saved.key == key and len(saved.centres) == len(themes) and np.isfinite(saved.centres).all():
        return saved
    groups = [theme.group for theme in themes]
    centres = _cluster_centres(_theme_distances(study.theme_sums, groups, study.model.classifier), groups)
    return ThemeMap(key, [(x, y) for x, y in centres.tolist()])


def _theme_distances(sums: Sums, groups: list[int], classifier: Classifier) -> Array:
    with serial_blas():
        distances = np.sqrt(np.maximum(1 - similarities(sums, classifier), 0))
    return distances * np.where(np.equal.outer(groups, groups), SAME_GROUP_DISTANCE, 1)


def _cluster_centres(distances: Array, groups: list[int]) -> Array:
    """(clusters, 2), scaled so that a typical centre lies 1 from its nearest neighbour."""
    with serial_blas():
        centres = _on_a_circle(np.array(groups)) if len(groups) < LEAST_FOR_TSNE else _by_tsne(distances)
    gaps = _gaps(centres) + np.diag(np.full(len(centres), np.inf))
    return _spread(centres / max(np.median(gaps.min(axis=1)), 1e-9)) if len(centres) > 1 else centres


def text_positions(evidence: Evidence, study: Study, centres: Array) -> Array:
    """Put each point among the centres that draw it, then move it in the two ways that its theme varies most."""
    ids, sizes = study.codeframe.ids, study.sizes
    labels = np.array([evidence.texts[point][1][0] for point in evidence.points], np.int64)
    scores = score(study.model.classifier, evidence.units)
    with serial_blas():
        positions = _pulls(scores, labels, study.coder.theme_of, ids) @ centres
    used = sorted_distinct(scores.rows.indices)
    projection = np.random.default_rng(0).standard_normal((len(used), SKETCH_DIMENSIONS), np.float32)
    sketches = (scores.rows[:, used] @ projection).astype(np.float64)
    reaches = np.clip((sizes / max(sizes.mean(), 1e-9)) ** 0.35, 0.5, 1.4)
    for cluster, reach in zip(ids, reaches, strict=True):
        members = np.flatnonzero(labels == cluster)
        if len(members) > 2:
            own = sketches[members]
            axes = np.linalg.svd(own - own.mean(axis=0), full_matrices=False)
            offsets = axes.U[:, :2] * np.sqrt(len(members)) * (axes.S[:2] > 1e-4)
            positions[members] += np.tanh(offsets / 2) * 0.4 * reach
    return positions


def _pulls(scores: Scores, themes: Array, theme_of: Array, ids: Array) -> Array:
    """Say how strongly each theme's centre draws each text. Its own theme draws most, even against the scores."""
    voted = np.unique(theme_of)
    by_theme = np.zeros((len(themes), len(ids)), np.float32)
    by_theme[:, np.searchsorted(ids, voted[voted >= 0])] = scores.by_theme(theme_of)[:, voted >= 0]
    own = np.searchsorted(ids, themes)
    lead = np.where(by_theme.argmax(axis=1) == own, 0, OVERRULING_LEAD)
    by_theme[np.arange(len(own)), own] = by_theme.max(axis=1, initial=0) + lead
    return softmax(by_theme, inverse(MAP_TEMPERATURE * by_theme.max(axis=1).clip(0)))


def _on_a_circle(groups: Array) -> Array:
    """A few centres are easiest to read evenly spaced, with each group's side by side."""
    angles = 2 * np.pi * np.argsort(np.argsort(groups, kind="stable")) / len(groups)
    return np.column_stack([1.4 * np.sin(angles), np.cos(angles)])


def _by_tsne(distances: Array) -> Array:
    """Exact t-SNE (van der Maaten and Hinton, 2008). For so few points, importing scikit-learn's would take longer."""
    n, squares = len(distances), np.square(distances, dtype=np.float32)
    if n > MOST_FOR_EXACT:
        from sklearn.manifold import TSNE

        tsne = TSNE(learning_rate=n / 8, metric="precomputed", init="random", max_iter=300, random_state=0)
        return tsne.fit_transform(distances).astype(np.float64)
    np.fill_diagonal(squares, 1e3)
    squares -= squares.min(axis=1, keepdims=True)
    log_precisions = np.zeros((n, 1), np.float32)
    for step in (8 * 0.5 ** np.arange(14)).tolist():  # bisection, for each point's perplexity
        near = softmax(-squares, np.exp(log_precisions[:, 0]))
        is_wide = entr(near).sum(axis=1, keepdims=True) > np.log(min(PERPLEXITY, n / 3))
        log_precisions += np.where(is_wide, step, -step)
    near = (near + near.T) / np.float32(2 * n)
    points: Array = 1e-2 * np.random.default_rng(0).standard_normal((n, 2), np.float32)
    speed = np.zeros_like(points)
    pulls, pushes = np.empty((2, n, 2), np.float32)
    for step in range(STEPS):
        total = tsne_gradient(near, points[:, 0].copy(), points[:, 1].copy(), pulls, pushes)
        exaggeration = 4 if step < STEPS / 4 else 1
        speed = 0.8 * speed - n / 2 * (exaggeration * pulls - pushes / total)
        points = points + speed
    return points.astype(np.float64)


def _gaps(points: Array) -> Array:
    return np.hypot(*(axis - axis[:, None] for axis in points.T))


def _spread(centres: Array) -> Array:
    """Close the empty space between islands, and push apart any centres that would overlap."""
    centres = centres - centres.mean(axis=0)
    centres *= min(1, 0.55 * np.sqrt(len(centres)) / np.sqrt(np.square(centres).sum(axis=1).mean()))
    for step in range(60):
        if step % 20 == 0:  # they move slowly, so only these can meet
            first, second = np.nonzero(np.triu(_gaps(centres) < 3, 1))
            differences = membership(first, len(centres)) - membership(second, len(centres))
        apart = differences @ centres + 1e-6
        push = 0.3 * apart * np.maximum(1 / np.linalg.norm(apart, axis=1, keepdims=True) - 1, 0)
        centres += differences.T @ push
    return centres
