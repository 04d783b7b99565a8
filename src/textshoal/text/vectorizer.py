"""The transformer from texts to counts."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from textshoal.common.arrays import Array, Matrix
from textshoal.text.analyser import CONTENT
from textshoal.text.estimator import TextTransformer
from textshoal.text.options import TextOptions, no_words_error
from textshoal.text.selection import word_vocabulary
from textshoal.text.tokens import as_texts, tokenise


class TextVectorizer(TextTransformer):
    """Texts to a sparse matrix of content-word counts, tokenised as `TextClusterer` does it."""

    def __init__(
        self,
        *,
        language: str | None = None,
        pretokenized: bool = False,
        stop_words: Sequence[str] | None = None,
        keep_stop_words: bool = False,
        normalise: str = "stem",
        min_df: int | None = None,
        min_length: int = 1,
        max_length: int | None = None,
    ) -> None:
        self.language = language
        self.pretokenized = pretokenized
        self.stop_words = stop_words
        self.keep_stop_words = keep_stop_words
        self.normalise = normalise
        self.min_df = min_df
        self.min_length = min_length
        self.max_length = max_length

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        texts = as_texts(X)
        options = TextOptions.of(self.get_params(), texts)
        tokens = tokenise(texts, options.pretokenized)
        self._vocabulary = word_vocabulary(tokens, options)
        self.languages_ = list(self._vocabulary.analyser.languages)
        self._columns = np.flatnonzero(self._vocabulary.kinds == CONTENT)
        if not len(self._columns):
            raise no_words_error()
        return self._vocabulary.count(tokens)[0][:, self._columns]

    def transform(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return self._vocabulary.count(self._vocabulary.analyser.tokenise(as_texts(X)))[0][:, self._columns]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each column's word, in its commonest written form."""
        check_is_fitted(self)
        return np.array(self._vocabulary.shown, object)[self._columns]
