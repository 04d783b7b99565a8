"""Term weights from labelled texts, as in "Document Clustering Using K-Means with Term Weighting as
Similarity-Based Constraints"."""

from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags

from textshoal.discovery.methods.checks import check_choice
from textshoal.discovery.methods.dataset import generator
from textshoal.discovery.methods.estimator import MatrixEstimator
from textshoal.discovery.methods.labels import encode_labels
from textshoal.discovery.methods.linear import dot_rows
from textshoal.errors import TextshoalError
from textshoal.metrics import geometric_mean
from textshoal.runtime.arrays import (
    Array,
    Matrix,
    document_frequency,
    inverse,
    row_of_entries,
    scale_columns,
    scale_rows,
    sum_by_label,
    unit_rows,
    values_at,
    with_data,
)

BASES = ("tf", "ntf", "tfidf", "ntfidf")
EXPONENT_GRID = tuple(product((-1.0, -0.5, 0.0, 0.5, 1.0), repeat=3))
SEARCH_FOLDS = 5
SMALL_DEVIATION = 0.1  # as a quantile of those above zero


@dataclass(frozen=True)
class Deviations:
    """These are the population standard deviations of each word's frequency: Eq. 3 to 6."""

    sd: Array  # over all the texts
    acsd: Array  # within a class, averaged over the classes
    icsd: Array  # of the classes' means

    @classmethod
    def of(cls, frequencies: Matrix, codes: Array) -> "Deviations":
        """Compute the deviations from the rows whose code is not -1."""
        values = with_data(frequencies, frequencies.data.astype(np.float64))
        sizes = np.bincount(codes[codes >= 0])
        means, squares = (
            scale_rows(sum_by_label(matrix, codes, len(sizes)), inverse(sizes)).tocsr()
            for matrix in (values, values * values)
        )
        n_classes = np.count_nonzero(sizes)
        shares = sizes / sizes.sum()
        within = squares - means * means
        own_squares = values_at(squares, row_of_entries(within.indptr), within.indices)
        acsd = with_data(within, _deviation(within.data, own_squares))
        mean_square = (means * means).sum(axis=0) / n_classes
        return cls(
            _deviation(shares @ squares - (shares @ means) ** 2, shares @ squares),
            acsd.sum(axis=0) / n_classes,
            _deviation(mean_square - (means.sum(axis=0) / n_classes) ** 2, mean_square),
        )

    def shrunk(self, sd_of_all: Array, evidence: Array, shrinkage: float) -> "Deviations":
        """Take SD from every row. Pull ACSD / SD and ICSD / SD towards the typical word's where evidence is thin."""
        trust = evidence / (evidence + shrinkage)
        seen = self.sd > 0

        def pulled(values: Array) -> Array:
            ratios = np.log(np.maximum(values * inverse(self.sd), 0.01))
            typical = np.median(ratios[seen]) if seen.any() else 0.0
            return sd_of_all * np.exp(typical + np.where(seen, trust, 0) * (ratios - typical))

        return Deviations(sd_of_all, pulled(self.acsd), pulled(self.icsd))

    def factors(self, exponents: tuple[float, ...]) -> Array:
        """Return sd^a * acsd^b * icsd^c (Eq. 11). Each is first raised by a small one of its kind, so none is zero."""
        factors = np.ones(len(self.sd))
        for values, exponent in zip((self.sd, self.acsd, self.icsd), exponents, strict=True):
            small = np.quantile(values[values > 0], SMALL_DEVIATION) if values.any() else 1
            factors *= (values + small) ** exponent
        return factors


class DistributionWeighting(OneToOneFeatureMixin, TransformerMixin, MatrixEstimator):
    """Turn counts into tf^tf * idf^idf * sd^sd * acsd^acsd * icsd^icsd, with the deviations learnt from labels.

    `y` holds None, "" or -1 for an unlabelled row. Each deviation is raised by the tenth percentile of those of its
    kind that are above zero, so a zero does no harm and a word seen once or twice cannot swamp the rest.

    Parameters
    ----------
    sd, acsd, icsd : float, default=-0.5, -1.0, 0.5
        The exponents of a word's standard deviation over all texts, within a class, and between classes.
    tf, idf : float, default=1.0
        The exponents of its count and of its inverse document frequency.
    basis : {"tf", "ntf", "tfidf", "ntfidf"}, default="ntfidf"
        What the deviations are of: counts, counts over the text's length, or either times IDF.
    shrinkage : float, default=0.0
        A word in this many labelled rows is trusted by half, and an unseen word is treated as a typical one. At
        0, a word in no labelled row gets the weight 0.
    search : bool, default=False
        Choose `sd`, `acsd` and `icsd` from 125 combinations, by the cross-validated GM of the centroid
        classifier.
    random_state : int, RandomState, Generator or None, default=0
        The same seed gives the same result.

    Attributes
    ----------
    idf_, sd_, acsd_, icsd_, weights_ : ndarray of shape (n_words,)
        Each word's statistics, and their product.
    exponents_ : tuple of float
        Those of sd, acsd and icsd.
    search_scores_ : dict
        After a search, the GM of each combination.

    References
    ----------
    .. [1] "Document Clustering Using K-Means with Term Weighting as Similarity-Based Constraints", Eq. 1 to 11.

    Examples
    --------
    >>> counts = [[2, 0, 1], [3, 0, 2], [0, 2, 2], [0, 3, 1]]
    >>> weights = DistributionWeighting().fit(counts, ["a", "a", "b", "b"]).weights_
    >>> int(weights.argmin())  # the word that both classes use
    2
    """

    def __init__(
        self,
        sd: float = -0.5,
        acsd: float = -1.0,
        icsd: float = 0.5,
        *,
        tf: float = 1.0,
        idf: float = 1.0,
        basis: str = "ntfidf",
        shrinkage: float = 0.0,
        search: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.sd = sd
        self.acsd = acsd
        self.icsd = icsd
        self.tf = tf
        self.idf = idf
        self.basis = basis
        self.shrinkage = shrinkage
        self.search = search
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from `X`.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)
        y : sequence
            A label for some rows, and None for the rest.

        Returns
        -------
        self
        """
        counts = self._rows(X, fitting=True)
        _, codes = encode_labels(y, counts.shape[0])
        check_choice("basis", self.basis, BASES)
        if not self.shrinkage >= 0:
            raise TextshoalError(f"shrinkage must be 0 or more, not {self.shrinkage!r}.")
        self.idf_ = np.log10(1 + counts.shape[0] / np.maximum(document_frequency(counts), 1))  # Eq. 2
        self.exponents_: tuple[float, ...] = (self.sd, self.acsd, self.icsd)
        if self.search:
            self.search_scores_ = dict(zip(EXPONENT_GRID, self._search(counts, codes).tolist(), strict=True))
            self.exponents_ = max(EXPONENT_GRID, key=lambda grid: (self.search_scores_[grid], grid == self.exponents_))
        deviations, known = self._deviations(counts, codes)
        self.sd_ = deviations.sd
        self.acsd_ = deviations.acsd
        self.icsd_ = deviations.icsd
        self.weights_ = self.idf_**self.idf * deviations.factors(self.exponents_) * known
        return self

    def transform(self, X: Any) -> Matrix:
        """Give the rows for `X`.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)

        Returns
        -------
        sparse matrix with a row for each text
        """
        counts = self._rows(X, fitting=False)
        return scale_columns(with_data(counts, counts.data**self.tf), self.weights_)

    def _deviations(self, counts: Matrix, codes: Array) -> tuple[Deviations, Array]:
        """Return the deviations in the chosen basis, and a mask of the words that may have a weight."""
        basis = scale_rows(counts, inverse(counts.sum(axis=1))) if self.basis.startswith("n") else counts
        basis = scale_columns(basis, self.idf_) if self.basis.endswith("idf") else basis
        deviations = Deviations.of(basis, codes)
        evidence = document_frequency(counts[codes >= 0])
        if not self.shrinkage:
            return deviations, evidence > 0
        sd_of_all = Deviations.of(basis, np.zeros_like(codes)).sd
        return deviations.shrunk(sd_of_all, evidence, self.shrinkage), np.ones(len(evidence), bool)

    def _search(self, counts: Matrix, codes: Array) -> Array:
        """Return the cross-validated GM of each combination in `EXPONENT_GRID`."""
        labelled = np.flatnonzero(codes >= 0)
        if len(labelled) < SEARCH_FOLDS:
            raise TextshoalError(f"The search needs at least {SEARCH_FOLDS} labelled rows; label more or turn it off.")
        folds = stratified_folds(codes, SEARCH_FOLDS, generator(self.random_state))
        plain = scale_columns(with_data(counts, counts.data**self.tf), self.idf_**self.idf)[labelled]
        predicted = np.empty((len(EXPONENT_GRID), len(labelled)), np.int32)
        for fold in range(SEARCH_FOLDS):
            training = np.where(folds == fold, -1, codes)
            held_out = folds[labelled] == fold
            deviations, known = self._deviations(counts, training)
            for number, exponents in enumerate(EXPONENT_GRID):
                rows = unit_rows(scale_columns(plain, deviations.factors(exponents) * known))
                centroids = unit_rows(sum_by_label(rows, training[labelled], codes.max() + 1))
                predicted[number, held_out] = dot_rows(rows[held_out], centroids).argmax(axis=1)
        return np.array([geometric_mean(codes[labelled], guesses) for guesses in predicted])


def stratified_folds(codes: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """Give each labelled row a fold, with each class spread evenly. The other rows get -1."""
    labelled = rng.permutation(np.flatnonzero(codes >= 0))
    folds = np.full(len(codes), -1)
    folds[labelled[np.argsort(codes[labelled], kind="stable")]] = np.arange(len(labelled)) % n_folds
    return folds


def _deviation(variance: Array, mean_square: Array) -> Array:
    """Return the root of a variance, or 0 where it is only the rounding error of a difference of squares."""
    return np.sqrt(np.where(variance > 1e-6 * mean_square, variance, 0))
