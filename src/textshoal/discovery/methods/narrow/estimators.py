"""The two stages of the narrow-domain paper, as estimators."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from textshoal.discovery.methods.checks import check_cluster_count
from textshoal.discovery.methods.dataset import generator
from textshoal.discovery.methods.estimator import MatrixEstimator
from textshoal.discovery.methods.narrow.fit import grow_clusters, squared_distances
from textshoal.discovery.methods.narrow.method import SelectionSettings
from textshoal.discovery.methods.narrow.term_selection import select_terms
from textshoal.runtime.arrays import Array, Matrix, with_data
from textshoal.text.estimator import TextTransformer
from textshoal.text.options import TextOptions
from textshoal.text.selection import word_vocabulary
from textshoal.text.tokens import as_texts, tokenise


class TermSelector(TextTransformer):
    """Turn texts into binary vectors over a few significant terms.

    Settings that are left out are tried until 1 to 2.5% of the words are selected.

    Parameters
    ----------
    j : int, optional
        Words in more texts than this are frequent.
    a : float, optional
        A larger one makes fewer word pairs good.
    b : int, optional
        A candidate is selected if it is in a group of this many that two texts share.
    model : {1, 2, 3}, default=1
        The candidates: good pairs among the words near a frequent one; good pairs with a frequent word; or all
        the near words.
    search : {"genetic", "exact"}, default="genetic"
        How groups are found.
    language : str, optional
        A code such as "de", or several: "en,fr". Detected if left out.
    pretokenized : bool, default=False
        Split at spaces and take the words as they are. Token lists imply it.
    random_state : int, RandomState, Generator or None, default=0
        The same seed gives the same result.

    Attributes
    ----------
    frequent_words_, candidates_, terms_ : list of str
        What each stage gave.
    groups_ : list of tuple
        The genetic search's groups.
    j_, a_, b_ : number
        The settings that were used.
    n_words_ : int
        The size of the vocabulary.

    References
    ----------
    .. [1] Popova and Khodyrev, "Narrow-Domain Short Texts Clustering Algorithm".

    Examples
    --------
    >>> texts = ["neural parser for trees", "neural parser of graphs", "a neural tagger"]
    >>> TermSelector(j=2, a=4, b=2, search="exact").fit(texts).terms_
    ['neural', 'parser']
    """

    def __init__(
        self,
        j: int | None = None,
        a: float | None = None,
        b: int | None = None,
        *,
        model: int = 1,
        search: str = "genetic",
        language: str | None = None,
        pretokenized: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.j = j
        self.a = a
        self.b = b
        self.model = model
        self.search = search
        self.language = language
        self.pretokenized = pretokenized
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from `X`.

        Parameters
        ----------
        X : sequence of str or of token lists
        y : ignored

        Returns
        -------
        self
        """
        texts = as_texts(X)
        options = TextOptions.of(self.get_params(), texts)
        tokens = tokenise(texts, options.pretokenized)
        self._vocabulary = word_vocabulary(tokens, options)
        words = self._vocabulary.content_words(tokens)
        shown = self._vocabulary.shown
        settings = SelectionSettings(self.j, self.a, self.b, self.model, self.search)
        found = select_terms(words, settings, generator(self.random_state))
        self.j_ = found.j
        self.a_ = found.a
        self.b_ = found.b
        self._columns = found.terms
        self.frequent_words_, self.candidates_, self.terms_ = (
            [shown[word] for word in stage] for stage in (found.frequent, found.candidates, found.terms)
        )
        self.groups_ = [tuple(shown[word] for word in group) for group in found.groups]
        self.n_words_ = len(np.unique(words.ids))
        return self

    def transform(self, X: Any) -> Matrix:
        """Give the rows for `X`.

        Parameters
        ----------
        X : sequence of str or of token lists

        Returns
        -------
        sparse matrix with a row for each text
        """
        check_is_fitted(self)
        counts = self._vocabulary.count(self._vocabulary.analyser.tokenise(as_texts(X)))[0][:, self._columns]
        return with_data(counts, np.ones_like(counts.data))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each column's term."""
        check_is_fitted(self)
        return np.array(self.terms_, object)


class ThresholdKMeans(ClusterMixin, MatrixEstimator):
    """k-means on binary vectors that founds a cluster whenever a row lies farther than λ from every centre.

    Any value above 0 counts as 1, and distances are squared Euclidean. This is one random run;
    ``TextClusterer(method="narrow")`` takes the consensus of many.

    Parameters
    ----------
    n_clusters : int, optional
        If given, seeds are added at the farthest row until there are this many, or no distinct row is left.
    threshold : float, optional
        λ; chosen by the paper's rule if left out.
    random_state : int, RandomState, Generator or None, default=0
        The same seed gives the same result.

    Attributes
    ----------
    labels_ : ndarray of shape (n_texts,)
        Each row's cluster, from 0.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    n_clusters_ : int
    threshold_ : float

    References
    ----------
    .. [1] Popova and Khodyrev, "Narrow-Domain Short Texts Clustering Algorithm".

    Examples
    --------
    >>> counts = [[2, 1, 0, 0], [1, 2, 0, 0], [0, 0, 2, 1], [0, 0, 1, 2]]
    >>> ThresholdKMeans(threshold=1).fit(counts).n_clusters_
    2
    """

    def __init__(self, n_clusters: int | None = None, threshold: float | None = None, random_state: Any = 0) -> None:
        self.n_clusters = n_clusters
        self.threshold = threshold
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
        vectors = (self._rows(X, fitting=True).toarray() > 0).astype(np.float64)
        n_clusters = check_cluster_count(self.n_clusters, len(vectors))
        run = grow_clusters(vectors, n_clusters, self.threshold, generator(self.random_state))
        self.labels_, self.cluster_centers_, self.threshold_ = run
        self.n_clusters_ = len(self.cluster_centers_)
        return self

    def predict(self, X: Any) -> Array:
        """Give each row the nearest centre's cluster.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)

        Returns
        -------
        ndarray of shape (n_texts,)
        """
        vectors = (self._rows(X, fitting=False).toarray() > 0).astype(np.float64)
        return squared_distances(vectors, self.cluster_centers_).argmin(axis=1).astype(np.int32)
