"""The two stages of the narrow-domain paper, as estimators."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from textshoal.common.arrays import Array, Matrix, with_data
from textshoal.methods.checks import check_cluster_count
from textshoal.methods.dataset import generator
from textshoal.methods.estimator import MatrixEstimator
from textshoal.methods.narrow.fit import grow_clusters, squared_distances
from textshoal.methods.narrow.method import SelectionSettings
from textshoal.methods.narrow.term_selection import select_terms
from textshoal.text.estimator import TextTransformer
from textshoal.text.options import TextOptions
from textshoal.text.selection import word_vocabulary
from textshoal.text.tokens import as_texts, tokenise


class TermSelector(TextTransformer):
    """Texts to binary vectors over a few significant terms.

    Words in more than `j` texts are frequent. Candidates come from the word pairs around them, by `model`: 1, good
    pairs among the words near a frequent one; 2, good pairs with a frequent word; 3, all the near words. A larger
    `a` makes fewer pairs good. A candidate is selected if it is in a group of `b` that two texts share, as found by
    the "genetic" or the "exact" `search`.

    Fitted: `terms_`, `frequent_words_`, `candidates_`, `groups_` (genetic only), `j_`, `a_`, `b_`, `n_words_`.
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
        texts = as_texts(X)
        options = TextOptions.of(self.get_params(), texts)
        tokens = tokenise(texts, options.pretokenized)
        self._vocabulary = word_vocabulary(tokens, options)
        words, shown = self._vocabulary.content_words(tokens), self._vocabulary.shown
        settings = SelectionSettings(self.j, self.a, self.b, self.model, self.search)
        found = select_terms(words, settings, generator(self.random_state))
        self.j_, self.a_, self.b_, self._columns = found.j, found.a, found.b, found.terms
        self.frequent_words_, self.candidates_, self.terms_ = (
            [shown[word] for word in stage] for stage in (found.frequent, found.candidates, found.terms)
        )
        self.groups_ = [tuple(shown[word] for word in group) for group in found.groups]
        self.n_words_ = len(np.unique(words.ids))
        return self

    def transform(self, X: Any) -> Matrix:
        check_is_fitted(self)
        counts = self._vocabulary.count(self._vocabulary.analyser.tokenise(as_texts(X)))[0][:, self._columns]
        return with_data(counts, np.ones_like(counts.data))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array(self.terms_, object)


class ThresholdKMeans(ClusterMixin, MatrixEstimator):
    """k-means on binary vectors that founds a cluster whenever a row lies farther than λ from every centre.

    Any value above 0 counts as 1, and distances are squared Euclidean. `threshold` is λ, chosen by the paper's rule
    if None. With `n_clusters`, seeds are added at the farthest row until there are that many, or no distinct row is
    left. This is one random run; `TextClusterer(method="narrow")` takes the consensus of many.

    Fitted: `labels_`, `cluster_centers_`, `n_clusters_`, `threshold_`.
    """

    def __init__(self, n_clusters: int | None = None, threshold: float | None = None, random_state: Any = 0) -> None:
        self.n_clusters = n_clusters
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        vectors = (self._rows(X, fitting=True).toarray() > 0).astype(np.float64)
        n_clusters = check_cluster_count(self.n_clusters, len(vectors))
        run = grow_clusters(vectors, n_clusters, self.threshold, generator(self.random_state))
        self.labels_, self.cluster_centers_, self.threshold_ = run
        self.n_clusters_ = len(self.cluster_centers_)
        return self

    def predict(self, X: Any) -> Array:
        vectors = (self._rows(X, fitting=False).toarray() > 0).astype(np.float64)
        return squared_distances(vectors, self.cluster_centers_).argmin(axis=1).astype(np.int32)
