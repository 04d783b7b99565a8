"""The state of one Gibbs chain, and the schedule of its sweeps."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from textshoal.discovery.kernels import gibbs
from textshoal.discovery.methods.gsdmm.method import ChainSettings
from textshoal.runtime.arrays import Array, Matrix, document_frequency, offsets, row_of_entries, sum_by_label, with_data
from textshoal.runtime.progress import Sweep

ENTROPY_REFRESHES = 15
SHORT_TEXT_BITS = 900  # a base of more than 2^-900 needs no separate exponent


class Chain:
    """A chain holds texts, their clusters, and the clusters' counts in the form that the kernel samples from.

    `word_counts` (clusters, words) and `sizes` may also count texts that are held elsewhere. A text labelled -1 is
    not counted yet.
    """

    def __init__(
        self, counts: Matrix, labels: Array, word_counts: Matrix, sizes: Array, settings: ChainSettings, order: Array
    ) -> None:
        self.settings = settings
        lengths = np.asarray(counts.sum(axis=1), np.int64)
        self.beta = np.full(counts.shape[1], float(settings.beta))
        largest_factor = word_counts.sum() + 2 * lengths.sum() + len(self.beta) * max(settings.beta, 1) + 2
        self._longest_short = int(min(lengths.max(initial=0), SHORT_TEXT_BITS / np.log2(largest_factor)))
        self._order = _group_long_texts(order, lengths, self._longest_short)
        ordered = counts[self._order]
        self._texts: tuple[Array, Array, Array, Array] = (
            ordered.indptr.astype(np.int64),
            ordered.indices.astype(np.uint32),
            ordered.data.astype(np.uint32),
            lengths[self._order],
        )
        self._labels = labels[self._order].astype(np.int32)
        self.sizes = sizes.astype(np.int64)
        self._n_words = np.asarray(word_counts.sum(axis=1), np.int64)
        self._build_table(counts, (labels < 0).astype(np.float64) @ counts, word_counts.T.tocsr())

    def _build_table(self, counts: Matrix, uncounted: Array, by_word: Matrix) -> None:
        """Build each word's list of (cluster, count) entries, with room for every cluster that it could join."""
        used = np.diff(by_word.indptr).astype(np.int32)
        starts = offsets(np.minimum(used + document_frequency(counts), len(self.sizes)))
        entries = np.zeros((starts[-1], 2), np.uint32)
        word = row_of_entries(by_word.indptr)
        places = starts[word] + np.arange(by_word.nnz) - by_word.indptr[word]
        entries[places, 0], entries[places, 1] = by_word.indices, by_word.data
        self._table: tuple[Array, Array, Array] = (starts, used, entries)
        totals = np.bincount(word, by_word.data, len(used)) + uncounted
        possible = np.arange(totals.max() + 1)
        x_log_x = xlogy(possible, possible)
        c_log_c = np.bincount(word, x_log_x[by_word.data.astype(np.int64)], len(used)).astype(np.float64)
        self._word_stats = (totals, np.log(np.maximum(totals, 1)), c_log_c, x_log_x)

    @classmethod
    def from_labels(cls, counts: Matrix, labels: Array, settings: ChainSettings, order: Array) -> "Chain":
        sizes = np.bincount(labels[labels >= 0], minlength=settings.max_clusters)
        return cls(counts, labels, count_words(counts, labels, len(sizes)), sizes, settings, order)

    @classmethod
    def start(cls, counts: Matrix, settings: ChainSettings, rng: np.random.Generator) -> "Chain":
        """Start from random clusters or, adaptively, from random founders whom the other texts join one by one."""
        n_texts = counts.shape[0]
        if not settings.adaptive_init:
            labels = rng.integers(settings.max_clusters, size=n_texts)
            return cls.from_labels(counts, labels, settings, rng.permutation(n_texts))
        labels = np.full(n_texts, -1)
        founders = rng.permutation(n_texts)[: settings.max_clusters]
        labels[founders] = np.arange(len(founders))
        chain = cls.from_labels(counts, labels, settings, rng.permutation(n_texts))
        chain.admit(rng)
        return chain

    @property
    def labels(self) -> Array:
        labels = np.empty_like(self._labels)
        labels[self._order] = self._labels
        return labels

    def admit(self, rng: np.random.Generator) -> None:
        """Sample a cluster for each text that has none, with the plain beta. The others stay."""
        self._visit(np.where(self._labels < 0, rng.random(len(self._labels)), np.nan), refresh_every=0)

    def sweep(self, rng: np.random.Generator | None) -> int:
        """Resample every text or, without a generator, give it its most probable cluster. Returns the moves."""
        n_texts = len(self._labels)
        refresh_every = math.ceil(n_texts / ENTROPY_REFRESHES) if self.settings.entropy_weights else 0
        return self._visit(np.full(n_texts, -1.0) if rng is None else rng.random(n_texts), refresh_every)

    def run(self, rng: np.random.Generator) -> Iterator[Sweep]:
        """Run all the sweeps, of which the last is greedy."""
        for left in reversed(range(self.settings.n_iter)):
            moved = self.sweep(rng if left else None)
            self._close_gaps()
            yield Sweep(int(np.count_nonzero(self.sizes)), moved)

    def conditionals(self) -> Array:
        """Return each text's probability of each cluster, given all the other counted texts."""
        weights = np.empty((len(self._labels), len(self.sizes)))
        self._visit(np.zeros(len(weights)), 0, weights)
        probabilities = np.empty_like(weights)
        probabilities[self._order] = weights / weights.sum(axis=1, keepdims=True)
        return probabilities

    def entropies(self) -> Array:
        """Set beta to each word's entropy over the clusters, divided by the largest, and return it."""
        self._visit(np.full(len(self._labels), np.nan), refresh_every=len(self._labels))
        return self.beta.copy()

    def _visit(self, uniforms: Array, refresh_every: int, weights_out: Array | None = None) -> int:
        state = (self._table, self._word_stats, self.sizes, self._n_words, self._labels, self.beta)
        alpha = float(self.settings.alpha)
        refill = bool(self.settings.refill)
        out = np.empty((0, 0)) if weights_out is None else weights_out
        return gibbs.sweep(self._texts, self._longest_short, *state, alpha, refill, refresh_every, uniforms, out)

    def _close_gaps(self) -> None:
        """Move the empty clusters to the end, where the kernel does not loop over them."""
        alive = self.sizes > 0
        if alive[: np.count_nonzero(alive)].all():
            return
        order = np.argsort(~alive, kind="stable")
        new_numbers = np.argsort(order).astype(np.int32)
        gibbs.renumber(self._table, new_numbers)
        self._labels = new_numbers[self._labels]
        self.sizes = self.sizes[order]
        self._n_words = self._n_words[order]


def count_words(counts: Matrix, labels: Array, n_clusters: int) -> Matrix:
    """Count how often each cluster holds each word, as exact integers."""
    summed = sum_by_label(with_data(counts, counts.data.astype(np.float64)), labels, n_clusters)
    summed.sum_duplicates()
    return sparse.csr_array(summed, dtype=np.int64)


def _group_long_texts(order: Array, lengths: Array, longest_short: int) -> Array:
    """Let each long text follow the first of its length, whose cached row it can use.

    Sorting every text by length would be simpler, but it changes the accuracy by up to three points.
    """
    lengths = lengths[order]
    _, first, kind = np.unique(lengths, return_index=True, return_inverse=True)
    places = np.where(lengths > longest_short, first[kind], np.arange(len(order)))
    return order[np.argsort(places, kind="stable")]
