"""The estimator on texts."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from textshoal.codeframe import edits
from textshoal.coding.codings import Codings, code, theme_ids, theme_probabilities
from textshoal.common.arrays import Array
from textshoal.errors import TextshoalError
from textshoal.fitting.settings import Settings, warn_of_unused
from textshoal.methods.registry import GUIDED_METHOD
from textshoal.model import pipeline, storage
from textshoal.model.inputs import as_batches, has_token_lists
from textshoal.model.model import Assignments, Model
from textshoal.model.notebook import cluster_table
from textshoal.scoring.embedder import choose_embedder
from textshoal.text.estimator import TextEstimator
from textshoal.workers.threads import Workers


class TextClusterer(ClusterMixin, TextEstimator):
    """Finds the themes in a sequence of strings or token lists. docs/python.md describes every parameter.

    Fitted, with an entry for each text: `labels_`, `confidence_`, `flags_`, `second_`.
    Fitted, and kept by `save`: `clusters_`, `n_clusters_`, `history_`, `languages_`, `promoted_words_` (guided),
    `selected_terms_` (narrow), `new_clusters_` (after `partial_fit`).
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        method: str = "consensus",
        embed: Any = False,
        random_state: Any = 0,
        *,
        embed_model: str | None = None,
        min_size: int = 1,
        sample_size: int | None = None,
        n_jobs: int | None = None,
        language: str | None = None,
        pretokenized: bool = False,
        stop_words: Sequence[str] | None = None,
        keep_stop_words: bool = False,
        normalise: str = "stem",
        min_df: int | None = None,
        min_length: int = 1,
        max_length: int | None = None,
        mask: bool = False,
        keep_texts: bool = True,
        max_clusters: int = 500,
        alpha: float = 0.1,
        beta: float | None = None,
        n_iter: int = 20,
        narrow_j: int | None = None,
        narrow_a: float | None = None,
        narrow_b: int | None = None,
        narrow_model: int = 1,
        narrow_search: str = "genetic",
        reject_weak: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.embed = embed
        self.random_state = random_state
        self.embed_model = embed_model
        self.min_size = min_size
        self.sample_size = sample_size
        self.n_jobs = n_jobs
        self.language = language
        self.pretokenized = pretokenized
        self.stop_words = stop_words
        self.keep_stop_words = keep_stop_words
        self.normalise = normalise
        self.min_df = min_df
        self.min_length = min_length
        self.max_length = max_length
        self.mask = mask
        self.keep_texts = keep_texts
        self.max_clusters = max_clusters
        self.alpha = alpha
        self.beta = beta
        self.n_iter = n_iter
        self.narrow_j = narrow_j
        self.narrow_a = narrow_a
        self.narrow_b = narrow_b
        self.narrow_model = narrow_model
        self.narrow_search = narrow_search
        self.reject_weak = reject_weak

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        embedder, parameters = choose_embedder(self.embed, self.embed_model, self.n_jobs), self.get_params(deep=False)
        ready = self.embed if embedder and embedder.encoder is None else None
        workers, batches = as_batches(X, self.n_jobs, y, sample_weight, ready)
        parameters["pretokenized"] = self.pretokenized or any(workers.fetch(has_token_lists, batches))
        settings = Settings.of(parameters, labelled=y is not None, embedded=embedder is not None)
        warn_of_unused(parameters, settings.method)
        return self._keep(workers, pipeline.fit(workers, batches, settings, embedder))

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        return self.fit(X, y, sample_weight).labels_

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None, *, embeddings: Any = None) -> Self:
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight)
        if y is not None:
            raise TextshoalError("Labels are taken only by the first fit; fit again on all the texts to add some.")
        workers, batches = as_batches(X, self.n_jobs, None, sample_weight, embeddings)
        settings = self._model.settings(self.get_params(deep=False))
        return self._keep(workers, pipeline.update(workers, batches, self._model, settings))

    def predict(self, X: Any, *, embeddings: Any = None) -> Array:
        if self.reject_weak:
            return self.assign(X, embeddings=embeddings).labels
        return np.concatenate(self._map(theme_ids, X, embeddings))

    def predict_proba(self, X: Any, *, embeddings: Any = None) -> Array:
        return np.vstack(self._map(theme_probabilities, X, embeddings))

    def assign(self, X: Any, *, embeddings: Any = None) -> Assignments:
        parts = self._map(code, X, embeddings, reject_weak=self.reject_weak, n_jobs=self.n_jobs)
        return self._model.naming.assignments(Codings.joined(parts))

    def rename(self, names: Mapping[int | str, str]) -> Self:
        return self._edit(edits.rename, names)

    def merge(self, clusters: Iterable[int | str]) -> Self:
        return self._edit(edits.merge, clusters)

    def split(self, cluster: int | str, n_parts: int = 2) -> Self:
        return self._edit(edits.split, cluster, n_parts)

    def cut(self, n_clusters: int) -> Self:
        return self._edit(edits.cut, n_clusters)

    def save(self, path: str | PathLike[str]) -> None:
        storage.save_model(Path(path), self._fitted, self.get_params(deep=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.method == GUIDED_METHOD
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        return cluster_table(self.clusters_) if hasattr(self, "_model") else f"<pre>{html.escape(repr(self))}</pre>"

    @property
    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This TextClusterer is not fitted yet; call fit first, or load a saved model.")
        return self._model

    def _map(self, function: Callable[..., Any], X: Any, embeddings: Any, **how: Any) -> list[Any]:
        model, (workers, batches) = self._fitted, as_batches(X, self.n_jobs, embeddings=embeddings)
        encoded = pipeline.encode_texts(workers, batches, model)
        return [
            *workers.fetch(function, encoded, classifier=model.classifier, theme_of=model.codeframe.theme_of, **how)
        ]

    def _edit(self, edit: Callable[..., Any], *arguments: Any) -> Self:
        return self._show(replace(self._fitted, codeframe=edit(self._fitted.codeframe, *arguments)))

    def _keep(self, workers: Workers, coded: pipeline.Coded) -> Self:
        self._codings = Codings.joined([*workers.fetch(copy, coded.codings)])
        return self._show(coded.model)

    def _show(self, model: Model) -> Self:
        """Set the fitted attributes."""
        self._model, details, names = model, model.details, model.codeframe.names
        self.clusters_, self.n_clusters_, self.history_ = model.clusters, len(model.clusters), details.history
        self.languages_ = list(model.classifier.vocabulary.analyser.languages)
        self.promoted_words_ = {names[theme]: own for theme, own in details.promoted_words.items() if theme in names}
        self.rows_to_label_ = np.array([one.row for one in model.rows_to_label()], np.int64)
        self.selected_terms_ = details.selected.terms if details.selected else []
        self.new_clusters_ = details.update.new if details.update else []
        if hasattr(self, "_codings"):
            rows = model.naming.assignments(self._codings)
            self.labels_, self.confidence_ = rows.labels, rows.confidence
            self.flags_, self.second_ = rows.flags, rows.second
        return self


def load(path: str | PathLike[str], *, embed: Any = None) -> TextClusterer:
    model, parameters = storage.read_model(Path(path))
    if model.classifier.embedder and embed is not None:
        classifier = replace(model.classifier, embedder=replace(model.classifier.embedder, encoder=embed))
        model = replace(model, codeframe=replace(model.codeframe, classifier=classifier))
    return TextClusterer(**parameters)._show(model)
