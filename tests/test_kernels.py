"""The other kernels against plain NumPy."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, special
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from textshoal.discovery.kernels.polish import polish_sweep
from textshoal.discovery.kernels.products import best_in_range, own_and_rival_chances
from textshoal.discovery.methods.linear import by_feature, dense_by_feature, dot, kernel_arrays, softmax, top
from textshoal.discovery.methods.partition import Partition
from textshoal.discovery.methods.tree import build_tree, gram_matrix
from textshoal.discovery.names import groups
from textshoal.discovery.scores import BLOCK_ROWS
from textshoal.outputs.report.layout import _by_tsne
from textshoal.outputs.report.tsne_kernel import tsne_gradient
from textshoal.runtime.arrays import best_in_groups, offsets, unit_rows, values_at, with_dense_columns
from textshoal.study.examples import lowest_of_each
from textshoal.text.runs import count_features, find_pairs
from textshoal.text.tokens import tokenise
from textshoal.text.words import BREAK, RULES, split_words
from textshoal.themes.votes import block_ranges


def random_rows(n, seed=0):
    return unit_rows(sparse.random_array((n, 20), density=0.5, format="csr", dtype=np.float32, rng=seed))


def test_products_and_their_best_entries():
    left, right = random_rows(9), random_rows(7, 1)
    expected = left.toarray() @ right.toarray().T
    np.testing.assert_allclose(dot(left, by_feature(right), 7), expected, atol=1e-6)
    np.testing.assert_allclose(dot(left, dense_by_feature(right.toarray().T), 7), expected, atol=1e-6)
    assert (top(expected, 3)[0] == np.argsort(-expected, axis=1)[:, :3]).all()


@pytest.mark.parametrize("width", [1, 7, 100])
def test_softmax(width):
    rng = np.random.default_rng(0)
    scores, sharpness = rng.normal(rng.normal(0, 5, (50, 1)), 1, (50, width)).astype(np.float32), np.arange(50) ** 2 / 9
    expected = special.softmax(scores * sharpness[:, None], axis=1)
    np.testing.assert_allclose(softmax(scores, sharpness), expected, rtol=1e-4, atol=1e-20)


def test_the_gram_matrix_and_joined_columns():
    rows = sparse.hstack([random_rows(30), sparse.eye_array(30)], format="csr", dtype=np.float32)
    np.testing.assert_allclose(gram_matrix(rows), (rows @ rows.T).toarray(), atol=1e-5)
    joined = with_dense_columns(rows, rows.toarray())
    assert (joined.toarray() == np.tile(rows.toarray(), 2)).all()
    assert joined.nnz == 2 * rows.nnz


@pytest.mark.parametrize("seed", range(5))
def test_average_linkage_is_scipys(seed):
    distances = np.random.default_rng(seed).uniform(0.8, 1.1, 66)
    expected = hierarchy.fcluster(hierarchy.linkage(distances, "average"), 1 - groups.RELATED, "distance")
    found = groups._by_average_linkage(1 - squareform(distances))
    assert (np.equal.outer(found, found) == np.equal.outer(expected, expected)).all()
    assert 1 < len(set(found)) < 12


@pytest.mark.parametrize("firsts", [[0, 0, 0], [0, 1, 2, 1, 4, 0, 1], list(range(131))])
def test_own_and_rival_chances(firsts):
    rng, themes = np.random.default_rng(0), np.unique(firsts)
    scores = rng.normal(size=(40, len(firsts))).astype(np.float32)
    sharpness, own = rng.uniform(0.1, 6, 40).astype(np.float32), rng.choice(themes, 40).astype(np.uint32)
    joins = np.uint32([(first, at) for at, first in enumerate(firsts) if first != at]).reshape(-1, 2)
    rivals, chances = np.empty(40, np.int32), np.empty((40, 2), np.float32)
    own_and_rival_chances(scores, sharpness, joins, own, rivals, chances)

    by_theme = np.column_stack([scores[:, np.equal(firsts, theme)].max(axis=1) for theme in themes])
    expected = special.softmax(by_theme * sharpness[:, None], axis=1)
    is_own = themes == own[:, None]
    others = np.where(is_own, 0, expected)
    np.testing.assert_allclose(chances.T, [expected[is_own], others.max(axis=1)], rtol=1e-4, atol=1e-20)
    assert (rivals == themes[others.argmax(axis=1)]).all()


def test_values_and_the_best_of_each_group():
    matrix, rng = random_rows(9) @ random_rows(20, 1), np.random.default_rng(0)
    rows, columns, scores = np.sort(rng.integers(9, size=60)), rng.integers(20, size=60), rng.integers(-1, 4, 60) / 3
    assert (values_at(matrix, rows, columns) == matrix.toarray()[rows, columns]).all()
    ranked = sorted(np.flatnonzero(scores > 0), key=lambda at: -scores[at])
    expected = [at for row in range(9) for at in [at for at in ranked if rows[at] == row][:2]]
    assert best_in_groups(rows, scores, 2).tolist() == expected


def test_best_in_range():
    left, right, rng = random_rows(30), random_rows(40, 1), np.random.default_rng(0)
    right.data *= rng.choice([-1, 1], right.nnz)
    starts, scales = rng.integers(35, size=30), rng.random(40).astype(np.float32)
    best, overlaps = np.empty(30, np.int32), np.empty(30)
    best_in_range(kernel_arrays(left), by_feature(right), starts, starts + 5, scales, best, overlaps)
    for x, start, choice, overlap in zip(left.toarray(), starts, best, overlaps, strict=True):
        columns = right.toarray()[start : start + 5]
        total = columns.sum(axis=0)
        assert choice == start + np.argmax(columns @ x * scales[start : start + 5])
        assert overlap == pytest.approx(x @ (np.sign(total) * np.maximum(abs(total) - abs(x), 0)), abs=1e-5)


@pytest.mark.parametrize("by_gain", [True, False])
def test_kmeans_sweep(by_gain):
    rows, labels = random_rows(40), np.arange(40) % 4
    found = Partition(rows, labels, 4).refine(1, by_gain=by_gain)
    dense = rows.toarray()
    for row, x in enumerate(dense):
        labels[row] = -1
        sums = np.array([dense[labels == cluster].sum(axis=0) for cluster in range(4)])
        lengths = np.linalg.norm(sums, axis=1)
        labels[row] = np.argmax(np.linalg.norm(sums + x, axis=1) - lengths if by_gain else sums @ x / lengths)
    assert (found.labels == labels).all()
    assert found.objective == pytest.approx(
        sum(np.linalg.norm(dense[labels == cluster].sum(axis=0)) for cluster in range(4))
    )


def test_polish_sweep():
    rows, rng = random_rows(30), np.random.default_rng(0)
    dense, weights = rows.toarray(), rng.uniform(1, 2, 30).astype(np.float32)
    labels, bonus = np.arange(30, dtype=np.int32) % 5, rng.uniform(0, 0.05, (30, 5)).astype(np.float32)
    held = np.eye(5)[labels]
    sums = (held * weights[:, None]).T @ dense
    roots = np.ascontiguousarray(np.sqrt(sums.T), np.float32)
    moved = polish_sweep(kernel_arrays(rows), np.arange(30), weights, labels, roots, sums.sum(axis=1), 0.5, bonus)
    for row, x in enumerate(dense):
        held[row] = 0
        sums = (held * weights[:, None]).T @ dense
        held[row, np.argmax(np.sqrt(sums) @ x / np.sqrt(sums.sum(axis=1) + 0.5) + bonus[row])] = 1
    assert labels.tolist() == held.argmax(axis=1).tolist()
    assert moved == np.sum(labels != np.arange(30) % 5) > 0
    np.testing.assert_allclose(np.square(roots.T), (held * weights[:, None]).T @ dense, atol=1e-4)


@pytest.mark.parametrize("power", [0, 0.6])
def test_merge_tree(power):
    sums, sizes = random_rows(12).toarray().astype(float), np.arange(1.0, 13)
    merges, alive = build_tree(sums @ sums.T, sizes, power), list(range(12))

    def cost(pair):
        a, b = pair
        cosine = sums[a] @ sums[b] / np.linalg.norm(sums[a]) / np.linalg.norm(sums[b])
        return (1 - cosine) * (sizes[a] * sizes[b] / (sizes[a] + sizes[b])) ** power

    for kept, absorbed in merges:
        assert (kept, absorbed) == min(itertools.combinations(alive, 2), key=cost)
        sums[kept] += sums[absorbed]
        sizes[kept] += sizes[absorbed]
        alive.remove(absorbed)


@given(st.lists(st.text('abAB1é猫 \t\n.,("!-', max_size=25), max_size=8))
def test_the_splitter_agrees_with_splitting_each_text(texts):
    def squeezed(words):
        return [word for before, word in zip([None, *words], words, strict=False) if not before == word == BREAK]

    tokens = tokenise(texts, pretokenized=False)
    for text, start, end in zip(texts, tokens.indptr[:-1], tokens.indptr[1:], strict=True):
        expected = [word for piece in text.lower().split() for word in split_words(piece, RULES)]
        assert squeezed([tokens.forms[at] for at in tokens.ids[start:end]]) == squeezed(expected)


@given(st.lists(st.lists(st.integers(-2, 5), max_size=8), max_size=6), st.sets(st.tuples(*[st.integers(0, 5)] * 2)))
def test_pairs_are_found_within_each_text(texts, known):
    numbers = {pair: 100 + place for place, pair in enumerate(sorted(known))}
    first, second = np.array(list(numbers), np.int32).reshape(-1, 2).T
    table = offsets(np.bincount(first, minlength=6)), second.copy(), np.array(list(numbers.values()), np.int32)
    ids = np.array([word for text in texts for word in text], np.int32)
    found = np.full(len(ids), -1, np.int32)
    find_pairs(ids, offsets(np.array([len(text) for text in texts])), table, found)
    assert found.tolist() == [numbers.get(tuple(text[at : at + 2]), -1) for text in texts for at in range(len(text))]


@given(st.lists(st.sampled_from([0, 1, 5, 60, 700]), max_size=5))
def test_features_are_counted_in_order(lengths):
    starts = offsets(np.array(lengths))
    ids, pairs = np.random.default_rng(0).integers(-2, 300, (2, starts[-1]), np.int32)
    room = np.sum(ids >= 0) + np.sum(pairs >= 0) + 1
    indptr, indices, data = np.empty(len(starts), np.int32), np.empty(room, np.int32), np.empty(room, np.float32)
    count_features(ids, pairs, starts, (indptr, indices, data))
    for text, (start, end) in enumerate(itertools.pairwise(starts)):
        numbers = np.append(ids[start:end], pairs[start:end])
        own = slice(indptr[text], indptr[text + 1])
        np.testing.assert_array_equal((indices[own], data[own]), np.unique(numbers[numbers >= 0], return_counts=True))


@given(
    st.lists(st.tuples(st.integers(0, 3), st.sampled_from([-1, -1 - 1e-12, -0.0, 0, 0.5, np.inf]))), st.integers(1, 3)
)
def test_the_lowest_ranks_of_each_part(entries, count):
    parts, ranks = np.array([part for part, _ in entries], np.int32), np.array([rank for _, rank in entries], float)
    hashes = np.random.default_rng(0).permutation(len(entries)).astype(np.uint64)
    ranked = sorted(np.flatnonzero(np.isfinite(ranks)), key=lambda at: (ranks[at], hashes[at]))
    expected = [at for part in range(4) for at in [at for at in ranked if parts[at] == part][:count]]
    assert lowest_of_each(parts, ranks, hashes, count).tolist() == expected


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=4), min_size=1, max_size=5), st.data())
def test_taking_rows_copies_their_tokens(texts, data):
    rows = data.draw(st.lists(st.integers(0, len(texts) - 1), max_size=8))
    taken = tokenise(texts, pretokenized=True).take(np.array(rows, int))
    found = [[taken.forms[at] for at in taken.ids[start:end]] for start, end in itertools.pairwise(taken.indptr)]
    assert found == [texts[row] for row in rows]


@given(st.text("cls1'-/", min_size=1, max_size=8))
def test_the_short_cut_for_compounds_agrees_with_the_word_pattern(piece):
    assert split_words(piece, RULES) == split_words(f"{piece}*", RULES)


@pytest.mark.parametrize("size", [4, 40])
def test_the_map_keeps_near_themes_together(size):
    groups = np.repeat(np.arange(4), size)
    distances = np.where(groups == groups[:, None], 0.5, 1) * (1 - np.eye(len(groups)))
    points = _by_tsne(distances)
    gaps = np.linalg.norm(points - points[:, None], axis=2) + np.diag(np.full(len(groups), np.inf))
    assert (groups[gaps.argmin(axis=1)] == groups).all()


def test_the_gradient_of_the_map():
    rng = np.random.default_rng(0)
    near, points = rng.random((20, 20), np.float32), rng.standard_normal((20, 2), np.float32)
    pulls, pushes = np.empty((2, 20, 2), np.float32)
    total = tsne_gradient(near, *points.T.copy(), pulls, pushes)
    apart = points[:, None] - points
    w = 1 / (1 + np.square(apart).sum(axis=2))
    assert total == pytest.approx(w.sum() - 20)
    assert pulls == pytest.approx(np.einsum("ij,ijd->id", near * w, apart), abs=1e-5)
    assert pushes == pytest.approx(np.einsum("ij,ijd->id", w * w, apart), abs=1e-5)


@pytest.mark.parametrize("shape", [(0, 3), (7, 0), (7, 5)])
def test_a_dense_table_is_joined_to_a_matrix(shape):
    rng = np.random.default_rng(0)
    left, right = (rng.integers(3, size=size).astype(np.float32) for size in [(shape[0], 4), shape])
    joined = with_dense_columns(sparse.csr_array(left), right)
    np.testing.assert_array_equal(joined.toarray(), np.hstack([left, right]))
    assert joined.data.all()


@pytest.mark.parametrize("lengths", [[], [1], [1] * 20_000, [200] * 100, [30_000, 1, 1], [1, 30_000]])
def test_blocks_hold_every_text_once_and_few_clauses(lengths):
    ranges = list(block_ranges(offsets(np.array(lengths, int))))
    assert ranges and [row for rows, _ in ranges for row in range(rows.start, rows.stop)] == list(range(len(lengths)))
    for rows, clauses in ranges:
        assert clauses.stop - clauses.start == sum(lengths[rows]) <= BLOCK_ROWS + max(lengths, default=0)
