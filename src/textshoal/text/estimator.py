"""What the estimators on texts tell scikit-learn."""

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags


class TextEstimator(BaseEstimator):
    """An estimator that takes one column of strings, in which a missing value is an empty text."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        return tags


class TextTransformer(TransformerMixin, TextEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []  # strings go in, and counts come out
        return tags
