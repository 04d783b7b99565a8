"""GSDMM and GSDMM+, as in "An Enhanced Model-based Approach for Short Text Clustering"."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from textshoal.discovery.methods.checks import check_cluster_count, check_integer
from textshoal.discovery.methods.dataset import generator
from textshoal.discovery.methods.estimator import MatrixEstimator, whole_counts
from textshoal.discovery.methods.gsdmm.chain import Chain, count_words
from textshoal.discovery.methods.gsdmm.fit import tf_icf
from textshoal.discovery.methods.gsdmm.method import ChainSettings
from textshoal.discovery.methods.tree import build_tree, cut_tree, gram_matrix
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, Matrix, compact, largest_first
from textshoal.runtime.progress import Sweep, report_sweep


class _DirichletMixture(ClusterMixin, MatrixEstimator):
    max_clusters: int
    alpha: float
    beta: float
    n_iter: int
    random_state: Any

    def _sample(self, counts: Matrix, *, adaptive_init: bool, entropy_weights: bool, refill: bool) -> Chain:
        settings = ChainSettings(
            self.max_clusters, self.alpha, self.beta, self.n_iter, adaptive_init, entropy_weights, refill
        )
        if counts.nnz == 0:
            raise TextshoalError("The vocabulary is empty: every count is zero; keep more words when tokenising.")
        rng = generator(self.random_state)
        chain = Chain.start(counts, settings, rng)
        self.history_: list[Sweep] = []
        for sweep in chain.run(rng):
            self.history_.append(sweep)
            report_sweep("Sampling", len(self.history_), sweep)
        self.n_iter_ = self.n_iter
        return chain

    def _keep(self, counts: Matrix, labels: Array, word_prior: Array) -> None:
        self.labels_ = largest_first(labels)
        self.cluster_sizes_ = np.bincount(self.labels_)
        self.n_clusters_ = len(self.cluster_sizes_)
        self.word_counts_ = count_words(counts, self.labels_, self.n_clusters_)
        self._word_prior = word_prior

    def predict_proba(self, X: Any) -> Array:
        """Give the probability that each text, as one more text, would join each fitted cluster."""
        counts = whole_counts(self._rows(X, fitting=False))
        rows = np.arange(counts.shape[0])
        settings = ChainSettings(alpha=self.alpha)
        chain = Chain(counts, np.full(len(rows), -1), self.word_counts_, self.cluster_sizes_, settings, rows)
        chain.beta = self._word_prior.copy()
        return chain.conditionals()

    def predict(self, X: Any) -> Array:
        """Give each text its most probable cluster."""
        return self.predict_proba(X).argmax(axis=1).astype(np.int32)

    @property
    def word_distribution_(self) -> Array:
        """The posterior mean probability of each word in each cluster (Eq. 32). Being dense, it is built on request."""
        check_is_fitted(self)
        smoothed = self.word_counts_.toarray() + self._word_prior
        return smoothed / smoothed.sum(axis=1, keepdims=True)

    def top_words(self, vocabulary: Sequence[str] | None = None, n_words: int = 10) -> list[list[Any]]:
        """List each cluster's most probable words: entries of `vocabulary`, or column numbers without one."""
        check_is_fitted(self)
        top_words = []
        for cluster in range(self.n_clusters_):
            row = self.word_counts_[[cluster]]
            best = row.indices[np.lexsort((row.indices, -(row.data + self._word_prior[row.indices])))[:n_words]]
            top_words.append([column if vocabulary is None else vocabulary[column] for column in best.tolist()])
        return top_words


class GSDMM(_DirichletMixture):
    """The collapsed Gibbs sampler for the Dirichlet multinomial mixture, on a document-term count matrix.

    Parameters
    ----------
    max_clusters : int, default=500
        How many clusters the sampler starts with. Those that the data does not need die out.
    alpha : float, default=0.1
        The weight of an empty cluster; it may be 0.
    beta : float, default=0.1
        The weight of a word that a cluster lacks. A smaller one gives more and purer clusters.
    n_iter : int, default=20
        The number of sweeps, of which the last is greedy.
    random_state : int, RandomState, Generator or None, default=0
        The same seed gives the same result.

    Attributes
    ----------
    labels_ : ndarray of shape (n_texts,)
        Each row's cluster, from 0. The largest comes first.
    n_clusters_, n_iter_ : int
    cluster_sizes_ : ndarray of shape (n_clusters,)
    word_counts_ : sparse matrix of shape (n_clusters, n_words)
    history_ : list
        Each sweep's `clusters` and `moved`.

    References
    ----------
    .. [1] "An Enhanced Model-based Approach for Short Text Clustering", Algorithm 1 and Eq. 25.

    Examples
    --------
    >>> counts = [[2, 1, 0, 0], [1, 2, 0, 0], [0, 0, 2, 1], [0, 0, 1, 2]]
    >>> GSDMM(max_clusters=4, alpha=0).fit(counts * 5).cluster_sizes_.tolist()
    [10, 10]
    """

    def __init__(
        self, max_clusters: int = 500, alpha: float = 0.1, beta: float = 0.1, n_iter: int = 20, random_state: Any = 0
    ) -> None:
        self.max_clusters = max_clusters
        self.alpha = alpha
        self.beta = beta
        self.n_iter = n_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from `X`.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)
        y : ignored

        Returns
        -------
        self
        """
        counts = whole_counts(self._rows(X, fitting=True))
        chain = self._sample(counts, adaptive_init=False, entropy_weights=False, refill=True)
        self._keep(counts, chain.labels, chain.beta)
        return self


class GSDMMPlus(_DirichletMixture):
    """GSDMM with an adaptive start, word entropies in place of beta, and a TF-ICF merge.

    The merge is the paper's: it can end with fewer clusters than asked for, and on raw text it can put most texts in
    one. ``TextClusterer(method="gsdmm+")`` guards against both.

    Parameters
    ----------
    n_clusters : int, optional
        The number to merge down to. Without it, nothing is merged.
    max_clusters : int, default=500
        How many clusters the sampler starts with. Those that the data does not need die out.
    alpha : float, default=0.1
        The weight of an empty cluster; it may be 0.
    beta : float, default=0.01
        The weight of a word that a cluster lacks, until entropies take its place.
    n_iter : int, default=20
        The number of sweeps, of which the last is greedy.
    random_state : int, RandomState, Generator or None, default=0
        The same seed gives the same result.
    adaptive_init, entropy_weights, merge : bool, default=True
        Switches for the three additions.

    Attributes
    ----------
    labels_ : ndarray of shape (n_texts,)
        Each row's cluster, from 0. The largest comes first.
    n_clusters_, n_iter_ : int
    cluster_sizes_ : ndarray of shape (n_clusters,)
    word_counts_ : sparse matrix of shape (n_clusters, n_words)
    history_ : list
        Each sweep's `clusters` and `moved`.
    entropy_weights_ : ndarray of shape (n_words,)
        Each word's entropy over the clusters, as a share of the largest.
    fine_labels_ : ndarray of shape (n_texts,)
        The labels before the merge.

    References
    ----------
    .. [1] "An Enhanced Model-based Approach for Short Text Clustering", Algorithms 2 and 3, and Eq. 26 to 30.

    Examples
    --------
    >>> counts = [[2, 1, 0, 0], [1, 2, 0, 0], [0, 0, 2, 1], [0, 0, 1, 2]]
    >>> GSDMMPlus(2).fit(counts * 5).cluster_sizes_.tolist()
    [10, 10]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        max_clusters: int = 500,
        alpha: float = 0.1,
        beta: float = 0.01,
        n_iter: int = 20,
        random_state: Any = 0,
        *,
        adaptive_init: bool = True,
        entropy_weights: bool = True,
        merge: bool = True,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.alpha = alpha
        self.beta = beta
        self.n_iter = n_iter
        self.random_state = random_state
        self.adaptive_init = adaptive_init
        self.entropy_weights = entropy_weights
        self.merge = merge

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from `X`.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)
        y : ignored

        Returns
        -------
        self
        """
        counts = whole_counts(self._rows(X, fitting=True))
        n_clusters = check_cluster_count(self.n_clusters, counts.shape[0])
        if n_clusters and n_clusters > check_integer("max_clusters", self.max_clusters):
            raise TextshoalError(f"n_clusters ({n_clusters}) is above max_clusters; raise max_clusters.")
        chain = self._sample(
            counts, adaptive_init=self.adaptive_init, entropy_weights=self.entropy_weights, refill=False
        )
        plain_beta = np.full(counts.shape[1], float(self.beta))
        self.entropy_weights_ = chain.entropies()
        labels = self.fine_labels_ = compact(chain.labels)
        if self.merge and n_clusters:
            sizes = np.bincount(labels)
            gram = gram_matrix(tf_icf(count_words(counts, labels, len(sizes))))
            labels = cut_tree(build_tree(gram, sizes, power=0), n_clusters)[labels]
        self._keep(counts, labels, self.entropy_weights_ if self.entropy_weights else plain_beta)
        return self
