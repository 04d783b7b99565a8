"""The estimator on texts."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from textshoal.common.arrays import Array
from textshoal.common.files import staged
from textshoal.common.progress import Sweep
from textshoal.common.workers import Handle, Workers
from textshoal.errors import TextshoalError
from textshoal.model import edit, storage
from textshoal.model.embedding import Embedder
from textshoal.model.fit import Scored, fit_parts, judge_parts
from textshoal.model.guidance import rows_to_label
from textshoal.model.inputs import as_batches, has_token_lists
from textshoal.model.notebook import cluster_table
from textshoal.model.parts import count_batch
from textshoal.model.predict import predict_part, probabilities_part
from textshoal.model.settings import Settings
from textshoal.model.themes import Assignments, Cluster, Themes
from textshoal.model.update import update_parts
from textshoal.model.verdicts import Verdicts
from textshoal.text.embeddings import DEFAULT_MODEL, SentenceEncoder
from textshoal.text.estimator import TextEstimator
from textshoal.text.options import TextOptions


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
        """`y` holds a name for a few rows and None for the rest. Weights count in sizes and shares only."""
        embedder = embedder_of(self)
        ready = self.embed if embedder and embedder.encoder is None else None
        workers, batches = as_batches(X, self.n_jobs, y, sample_weight, ready)
        text = TextOptions.of(self)
        text = replace(text, pretokenized=text.pretokenized or any(workers.fetch(has_token_lists, batches)))
        settings = Settings.of(self, text, labelled=y is not None, embedded=embedder is not None)
        return self._adopt(workers, fit_parts(workers, batches, settings, embedder))

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        return self.fit(X, y, sample_weight).labels_

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None, *, embeddings: Any = None) -> Self:
        """Learn from more texts: old ids and names stay, and texts that fit nothing may found new clusters.

        `labels_` then describes these texts. On a model that is not fitted, this is `fit`; only then is `y` taken.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight)
        if y is not None:
            raise TextshoalError("Labels are taken only by the first fit; fit again on all the texts to add some.")
        workers, batches = as_batches(X, self.n_jobs, None, sample_weight, embeddings)
        return self._adopt(workers, update_parts(workers, batches, self._fitted, settings_of(self)))

    def predict(self, X: Any, *, embeddings: Any = None) -> Array:
        """Each text's cluster id, or -1. A text's result does not depend on the other texts."""
        if self.reject_weak:
            return self.assign(X, embeddings=embeddings).labels
        workers, counted = self._count(X, embeddings)
        return np.concatenate(list(workers.fetch(predict_part, counted, themes=self._fitted)))

    def predict_proba(self, X: Any, *, embeddings: Any = None) -> Array:
        """(texts, clusters), in the order of `clusters_`. A text that cannot be clustered gets equal chances."""
        workers, counted = self._count(X, embeddings)
        return np.vstack(list(workers.fetch(probabilities_part, counted, themes=self._fitted)))

    def assign(self, X: Any, *, embeddings: Any = None) -> Assignments:
        """As `predict`, with names, confidence, flags and second-best clusters."""
        themes, (workers, counted) = self._fitted, self._count(X, embeddings)
        verdicts = judge_parts(workers, counted, themes.scorer, themes.embedder, themes.owner, self.reject_weak)
        return themes.naming.assignments(workers.call(_same, workers.gather(Verdicts.joined, verdicts)))

    def rename(self, names: Mapping[int | str, str]) -> Self:
        """Here and in the other edits, a cluster is given by its id or its name."""
        return self._become(edit.rename(self._fitted, names))

    def merge(self, clusters: Iterable[int | str]) -> Self:
        """The first cluster takes in the others, and keeps its id and name."""
        return self._become(edit.merge(self._fitted, clusters))

    def split(self, cluster: int | str, n_parts: int = 2) -> Self:
        """The largest part keeps the id and the name."""
        return self._become(edit.split(self._fitted, cluster, n_parts))

    def cut(self, n_clusters: int) -> Self:
        """Cut the tree at another number of clusters, without fitting again."""
        return self._become(edit.cut(self._fitted, n_clusters))

    def save(self, path: str | PathLike[str]) -> None:
        themes, target = self._fitted, Path(path)
        with staged(target.parent) as staging, (staging / target.name).open("wb") as file:
            storage.write_model(file, themes, saved_parameters(self))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.method == "guided"
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_themes")

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        return (
            cluster_table(self.clusters_) if self.__sklearn_is_fitted__() else f"<pre>{html.escape(repr(self))}</pre>"
        )

    @property
    def _fitted(self) -> Themes:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This TextClusterer is not fitted yet; call fit first, or load a saved model.")
        return self._themes

    def _count(self, X: Any, embeddings: Any) -> tuple[Workers, list[Handle]]:
        themes, (workers, batches) = self._fitted, as_batches(X, self.n_jobs, embeddings=embeddings)
        return workers, workers.keep(count_batch, batches, vocabulary=themes.vocabulary, embedder=themes.embedder)

    def _adopt(self, workers: Workers, scored: Scored) -> Self:
        self._verdicts: Verdicts = workers.call(_same, workers.gather(Verdicts.joined, scored.verdicts))
        return self._become(scored.themes)

    def _become(self, themes: Themes) -> Self:
        self._themes = themes
        self.clusters_: list[Cluster] = themes.clusters
        self.n_clusters_ = len(themes.ids)
        self.history_: list[Sweep] = themes.history
        self.languages_ = list(themes.vocabulary.analyser.languages)
        self.promoted_words_: dict[str, list[str]] = themes.findings.get("promoted_words", {})
        self.selected_terms_: list[str] = themes.findings.get("selected_terms", [])
        self.new_clusters_: list[int] = themes.findings.get("update", {}).get("new", [])
        # After an update the stored examples come from several batches, so their rows would mislead.
        suggest = themes.findings["method"] == "guided" and "update" not in themes.findings
        self.rows_to_label_ = np.array([one.row for one in rows_to_label(themes) if suggest], np.int64)
        if hasattr(self, "_verdicts"):
            rows = themes.naming.assignments(self._verdicts)
            self.labels_, self.confidence_, self.flags_, self.second_ = (
                rows.labels,
                rows.confidence,
                rows.flags,
                rows.second,
            )
        return self


def load(path: str | PathLike[str], *, embed: Any = None) -> TextClusterer:
    """A saved model. `embed` is the encoder, if the model was fitted with one of your own or its folder has moved."""
    themes, parameters = storage.read_model(Path(path))
    if themes.embedder and embed is not None:
        themes = replace(themes, embedder=replace(themes.embedder, encoder=embed))
    known = TextClusterer().get_params()
    return TextClusterer(**{name: value for name, value in parameters.items() if name in known})._become(themes)


def themes_of(model: TextClusterer) -> Themes:
    return model._fitted


def embedder_of(model: TextClusterer) -> Embedder | None:
    embed = model.embed
    if embed is None or isinstance(embed, bool | np.bool_ | str):
        name = embed if isinstance(embed, str) else model.embed_model
        if not (embed or name):
            return None
        name = str(Path(name).resolve()) if name and Path(name).is_dir() else name
        return Embedder(SentenceEncoder(name or DEFAULT_MODEL, model.n_jobs))
    return Embedder(embed if hasattr(embed, "encode") else None)


def settings_of(model: TextClusterer) -> Settings:
    """The settings of a fitted model."""
    themes = model._fitted
    return Settings.of(
        model,
        TextOptions.of(model),
        labelled=themes.findings["method"] == "guided",
        embedded=themes.embedder is not None,
    )


def saved_parameters(model: TextClusterer) -> dict[str, Any]:
    """Those that JSON can hold and that bear on the result."""
    parameters = model.get_params(deep=False)
    seed = parameters["random_state"]
    return parameters | {
        "embed": embedder_of(model) is not None,
        "embed_model": model.embed if isinstance(model.embed, str) else model.embed_model and str(model.embed_model),
        "random_state": seed if isinstance(seed, int | np.integer) else None,
        "stop_words": None if model.stop_words is None else sorted(map(str, model.stop_words)),
        "n_jobs": None,
    }


def _same(value: Any) -> Any:
    return value
