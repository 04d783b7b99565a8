"""The transformer from texts to counts."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from textshoal.runtime.arrays import Array, Matrix
from textshoal.text.analyser import CONTENT
from textshoal.text.estimator import TextTransformer
from textshoal.text.options import TextOptions, no_words_error
from textshoal.text.selection import word_vocabulary
from textshoal.text.tokens import as_texts, tokenise


class TextVectorizer(TextTransformer):
    """Turn texts into a sparse matrix of content-word counts, tokenised as `TextClusterer` does it.

    Parameters
    ----------
    language : str, optional
        A code such as "de", or several: "en,fr". Detected if left out.
    pretokenized : bool, default=False
        Split at spaces and take the words as they are. Token lists imply it.
    stop_words : list of str, optional
        More words to ignore, in any of their forms.
    keep_stop_words : bool, default=False
        Treat the language's function words like any others.
    normalise : {"stem", "lemma", "none"}, default="stem"
        How the forms of one word are joined.
    min_df : int, optional
        The fewest texts that a word must be in; 1 if left out.
    min_length : int, default=1
        The fewest characters in a word.
    max_length : int, optional
        The most characters in a word.

    Attributes
    ----------
    languages_ : list of str
        As given or detected.

    Examples
    --------
    >>> vectorizer = TextVectorizer().fit(["the cards are lost", "a card"])
    >>> vectorizer.get_feature_names_out().tolist()
    ['card', 'lost']
    >>> vectorizer.transform(["cards, cards"]).toarray().tolist()
    [[2.0, 0.0]]
    """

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
        """Learn from `X`.

        Parameters
        ----------
        X : sequence of str or of token lists
        y : ignored

        Returns
        -------
        self
        """
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        """As `fit`, then `transform`."""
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
        """Give the rows for `X`.

        Parameters
        ----------
        X : sequence of str or of token lists

        Returns
        -------
        sparse matrix with a row for each text
        """
        check_is_fitted(self)
        return self._vocabulary.count(self._vocabulary.analyser.tokenise(as_texts(X)))[0][:, self._columns]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each column's word, in its commonest written form."""
        check_is_fitted(self)
        return np.array(self._vocabulary.shown, object)[self._columns]
