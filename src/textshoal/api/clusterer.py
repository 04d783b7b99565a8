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

from textshoal.api.inputs import as_given, as_rows, has_token_lists
from textshoal.api.notebook import cluster_table
from textshoal.discovery.embedder import choose_embedder
from textshoal.discovery.methods.registry import GUIDED_METHOD
from textshoal.discovery.settings import Settings, warn_of_unused
from textshoal.runtime.arrays import Array
from textshoal.runtime.dask_cluster import is_dask_collection
from textshoal.runtime.frames import as_columns, as_frame, chosen_table
from textshoal.runtime.progress import warn
from textshoal.study import editing
from textshoal.study.assisted import assisted_fit, assisted_update
from textshoal.study.by_row import assignments, chances, main_themes, moved
from textshoal.study.drawing import draw_more
from textshoal.study.model_file.survey import save_studies
from textshoal.study.studies import Studies
from textshoal.study.study import Study
from textshoal.study.summaries import definitions_of, rows_to_label
from textshoal.text.estimator import TextEstimator
from textshoal.themes import edits
from textshoal.themes.codeframe_reading.reading import read_codeframe
from textshoal.themes.results import Assignments, Cluster, Coding, Net

WEIGHTS = "sample_weight"  # what a model remembers as its weight column, if Python gave the weights


class TextClusterer(ClusterMixin, TextEstimator):
    """Find the themes in short texts.

    docs/methods.md describes the methods, and how the number of themes is chosen.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        Exactly this many themes, up to 2,000; or as many as suit the texts.
    method : {"consensus", "gsdmm", "gsdmm+", "narrow", "guided"}, default="consensus"
        The default suits almost everything. Labels given to `fit` make it "guided".
    embed : bool, str, array or encoder, default=False
        Sentence embeddings beside the words: True, a model's name, a row for each text, or any object with
        ``encode(texts)``.
    random_state : int, RandomState, Generator or None, default=0
        The same seed gives the same result.
    embed_model : str, optional
        A sentence model, by its Hugging Face name or its folder. It implies `embed`. If left out, an English or a
        multilingual one is chosen to suit the texts.
    min_size : int, default=1
        The fewest texts in a theme.
    sample_size : int, optional
        The most distinct texts to find the themes in: 150,000, or 50,000 with embeddings. Every row is still
        assigned.
    n_jobs : int, optional
        Threads to use; all cores by default, and -2 for all but one. The result does not depend on it.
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
    mask : bool, default=False
        Hide e-mail addresses and long numbers in what the model holds.
    keep_texts : bool, default=True
        Whether the model holds example texts.
    max_clusters : int, default=500
        For "gsdmm" and "gsdmm+": how many clusters the sampler starts with.
    alpha : float, default=0.1
        For those methods: the weight of an empty cluster.
    beta : float, optional
        For those methods: the weight of a word that a cluster lacks; 0.1 and 0.01 if left out.
    n_iter : int, default=20
        For those methods: the number of sweeps.
    narrow_j, narrow_a, narrow_b, narrow_model, narrow_search
        For "narrow": `j`, `a`, `b`, `model` and `search` of `TermSelector`.
    reject_weak : bool, default=False
        Give texts that fit their theme only weakly the label -1, and leave them out of the sizes.
    multi : bool, default=False
        Give a text every theme that it raises, or none. `codings_` then lists them.
    codeframe : path, table or list, optional
        The themes to code to: a table with the column `name`, and if wanted `description`, `keywords`, `examples` and
        `group`; or a list of names, or of dicts with those keys. Other themes that are found are marked `suggested`.
    label_kind : {"picked", "random"}, default="picked"
        How the labelled rows were chosen. A random sample also gives counts with intervals, precision and recall.
    draw : int, optional
        How many rows to draw at random for coding, as `label_sample_`.
    keep_boilerplate : bool, default=False
        Read signatures, quoted replies and other recurring blocks as part of the texts.
    examples : int, default=5
        How many example texts each theme gets, up to 100.
    llm_url, llm_model : str, optional
        A server that speaks the OpenAI protocol, and its model. It is sent each found theme's name, keywords and
        examples, and gives a name and a description. A key is taken from OPENAI_API_KEY. Neither is saved.
    embed_backend : {"onnx", "sentence-transformers"}, default="onnx"
        What runs the embedding model. The second takes any model of that library, and implies `embed`.
    count_non_answers : bool, default=False
        Make a theme of answers such as "n/a" and "don't know", so that they are in the base of the shares.
    llm_draft : bool, default=False
        Have a language model write the codeframe. Given one, it adds only what is lacking.
    llm_code : int or "all", optional
        How many distinct texts a language model reads and codes, with their tones.
    llm_folder : path, optional
        Where each prompt and reply is kept. With no `llm_url`, a fit raises `RepliesNeededError` until you have saved
        a reply beside each prompt.
    about : str, optional
        A sentence for the language model on what the texts are, and what the analysis is for.
    missing : list, optional
        Codes that mean no answer, in the texts and in the columns given to `analyse`.
    min_confidence : float, default=0.0
        Give a text a theme only with this confidence or more, as for routing. A keyword or a label always holds.
    keep_ids : bool, default=False
        Give each theme whose label or code is a whole number that number for its id.

    Attributes
    ----------
    labels_ : ndarray of shape (n_texts,)
        Each text's theme, or -1. This and the next three follow every edit, and are not saved.
    confidence_ : ndarray of shape (n_texts,)
        How clearly that theme beats the others, from 0 to 1.
    flags_ : ndarray of shape (n_texts,)
        "", "weak", "empty", "non_answer", "no_known_words" or "no_theme".
    second_ : ndarray of shape (n_texts,)
        The runner-up where it is close, or -1.
    codings_ : list of Coding
        With `multi`, an entry for each text and theme. It is not saved.
    codeframe_ : list of dict
        The themes as a codeframe, to change and give to `set_codeframe` or to another fit.
    label_sample_ : ndarray
        With `draw`, the rows to code, in random order.
    moved_ : ndarray
        After `partial_fit` with labels, the other rows whose themes changed.
    clusters_ : list of Cluster
        The themes, in order of id.
    groups_ : list of Net
        The groups of themes, from the largest.
    n_clusters_ : int
        The number of themes.
    history_ : list
        The `clusters` and `moved` of each last sweep.
    languages_ : list of str
        As given or detected.
    promoted_words_ : dict of str to list of str
        For each labelled theme, the words whose weight the labels raised most.
    rows_to_label_ : ndarray
        After a guided fit, the rows whose labels would help most.
    selected_terms_ : list of str
        The terms of the narrow method.
    new_clusters_ : list of int
        The ids that the last `partial_fit` added.

    References
    ----------
    .. [1] "An Enhanced Model-based Approach for Short Text Clustering".
    .. [2] "Document Clustering Using K-Means with Term Weighting as Similarity-Based Constraints".
    .. [3] Popova and Khodyrev, "Narrow-Domain Short Texts Clustering Algorithm".

    Examples
    --------
    >>> texts = ["I lost my card", "my card was stolen", "the refund is late", "still no refund"]
    >>> model = TextClusterer(2).fit(texts)
    >>> sorted(theme.keywords[0] for theme in model.clusters_)
    ['card', 'refund']
    >>> model.predict(["a new card"]).tolist() == model.labels_[:1].tolist()
    True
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
        multi: bool = False,
        codeframe: Any = None,
        label_kind: str = "picked",
        draw: int | None = None,
        keep_boilerplate: bool = False,
        examples: int = 5,
        llm_url: str | None = None,
        llm_model: str | None = None,
        embed_backend: str = "onnx",
        count_non_answers: bool = False,
        llm_draft: bool = False,
        llm_code: int | str | None = None,
        llm_folder: str | PathLike[str] | None = None,
        about: str | None = None,
        missing: Sequence[str | float] | None = None,
        min_confidence: float = 0.0,
        keep_ids: bool = False,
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
        self.multi = multi
        self.codeframe = codeframe
        self.label_kind = label_kind
        self.draw = draw
        self.keep_boilerplate = keep_boilerplate
        self.examples = examples
        self.llm_url = llm_url
        self.llm_model = llm_model
        self.embed_backend = embed_backend
        self.count_non_answers = count_non_answers
        self.llm_draft = llm_draft
        self.llm_code = llm_code
        self.llm_folder = llm_folder
        self.about = about
        self.missing = missing
        self.min_confidence = min_confidence
        self.keep_ids = keep_ids

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, *, model_coded: Any = None, id: Any = None) -> Self:
        """Find the themes.

        Parameters
        ----------
        X : sequence of str or of token lists
            Also a pandas or polars column, or a Dask series or bag. A missing value is an empty text.
        y : sequence or dict by row, optional
            A theme's name for a few rows, and None, "" or -1 for the rest. "(none)" says that a row has no theme.
            With `multi`, a list of names, or names joined by "|" or ";". A table holds labels in several columns, or
            a column of 0 and 1 for each theme.
        sample_weight : array of shape (n_texts,), optional
            How many times each row counts in sizes and shares. It does not move the clusters.
        model_coded : sequence or dict by row, optional
            As `y`, for random rows that a language model coded elsewhere.
        id : sequence, optional
            Each row's id. A row that comes again in `partial_fit` is then counted once.

        Returns
        -------
        self
        """
        embedder = choose_embedder(self.embed, self.embed_model, self.n_jobs, self.embed_backend)
        own_embeddings = self.embed if embedder and embedder.encoder is None else None
        rows = as_rows(X, self.n_jobs, sample_weight, own_embeddings, self.missing, id)
        given = as_given(y, rows, self.label_kind)
        parameters = self.get_params(deep=False)
        parameters["pretokenized"] = self.pretokenized or any(rows.workers.fetch(has_token_lists, rows.batches))
        table = [] if self.codeframe is None else read_codeframe(self.codeframe)
        settings = Settings.of(parameters, labelled=y is not None or bool(table), embedded=embedder is not None)
        warn_of_unused(parameters, settings.method)
        by_model = as_given(model_coded, rows, "random")
        study = assisted_fit(rows, parameters, settings, embedder, table, given, by_model, tones=True)
        return self._take_rows(study, X)

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        """Find the themes as `fit` does, and return `labels_`."""
        return self.fit(X, y, sample_weight).labels_

    def partial_fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        embeddings: Any = None,
        model_coded: Any = None,
        id: Any = None,
    ) -> Self:
        """Learn from more texts: old ids and names stay, and texts that fit nothing may found new themes.

        `labels_` then describes these texts. On a model that is not fitted, this is `fit`.

        Labels are corrections. Their texts keep those themes from then on, like texts follow, and a new name founds a
        theme. Texts that the model has already counted are then not counted again.

        Parameters
        ----------
        X, y, sample_weight, model_coded, id
            As for `fit`.
        embeddings : array of shape (n_texts, n_dimensions), optional
            Needed if the model was fitted on an array of your own.

        Returns
        -------
        self
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight, model_coded=model_coded, id=id)
        study = self._current_study()
        if study.model.details.weight and sample_weight is None:
            warn("The model's earlier rows were weighted, but each of these counts once; give `sample_weight`.")
        rows = as_rows(X, self.n_jobs, sample_weight, embeddings, self.missing, id)
        given, by_model = as_given(y, rows, self.label_kind), as_given(model_coded, rows, "random")
        return self._take_rows(assisted_update(study, rows, given, by_model, tones=True), X)

    def predict(self, X: Any, *, embeddings: Any = None) -> Array:
        """Give each text its theme. A text's result does not depend on the other texts.

        Parameters
        ----------
        X : sequence of str or of token lists
            Also a pandas or polars column, or a Dask series or bag. A missing value is an empty text.
        embeddings : array of shape (n_texts, n_dimensions), optional
            Needed if the model was fitted on an array of your own.

        Returns
        -------
        ndarray of shape (n_texts,)
            Ids, or -1.
        """
        return main_themes(self._on(X, embeddings))

    def predict_proba(self, X: Any, *, embeddings: Any = None) -> Array:
        """Give each text's chance of each theme.

        Parameters
        ----------
        X : sequence of str or of token lists
            Also a pandas or polars column, or a Dask series or bag. A missing value is an empty text.
        embeddings : array of shape (n_texts, n_dimensions), optional
            Needed if the model was fitted on an array of your own.

        Returns
        -------
        ndarray of shape (n_texts, n_clusters)
            In the order of `clusters_`. A text that cannot be clustered gets equal chances. With `multi`, each is
            the confidence of a theme that the text has, or 0.
        """
        return chances(self._on(X, embeddings))

    def assign(self, X: Any, *, embeddings: Any = None) -> Assignments:
        """Give each text its theme as `predict` does, with its name, confidence, flag and runner-up.

        Parameters
        ----------
        X : sequence of str or of token lists
            Also a pandas or polars column, or a Dask series or bag. A missing value is an empty text.
        embeddings : array of shape (n_texts, n_dimensions), optional
            Needed if the model was fitted on an array of your own.

        Returns
        -------
        Assignments
        """
        return assignments(self._on(X, embeddings))

    def rename(self, names: Mapping[int | str, str]) -> Self:
        """Rename themes, in place.

        Parameters
        ----------
        names : dict
            The new names, by id or by present name.

        Returns
        -------
        self
        """
        return self._take(self._current_study().edited(edits.rename, names))

    def merge(self, clusters: Iterable[int | str]) -> Self:
        """Merge themes, in place.

        Parameters
        ----------
        clusters : list of int or str
            Ids or names. The first takes in the others, and keeps its id and name.

        Returns
        -------
        self
        """
        return self._take(self._current_study().edited(edits.merge, clusters))

    def drop(self, clusters: int | str | Iterable[int | str]) -> Self:
        """Drop themes, in place. Their texts get no theme instead.

        Parameters
        ----------
        clusters : int, str or list of them
            Ids or names.

        Returns
        -------
        self
        """
        themes = list(clusters) if isinstance(clusters, Iterable) and not isinstance(clusters, str) else [clusters]
        return self._take(self._current_study().edited(edits.drop, themes))

    def set_codeframe(self, codeframe: Any, *, only: bool = False) -> Self:
        """Rename, describe, group and add themes, and give them keywords, in place.

        Rows of one name are merged. A column that the codeframe lacks changes nothing.

        Parameters
        ----------
        codeframe : path, table or list
            As the parameter `codeframe`; usually `codeframe_`, changed.
        only : bool, default=False
            End the themes that the codeframe lacks, and code their texts again. Otherwise they stay, as `suggested`.

        Returns
        -------
        self
        """
        study = self._current_study()
        return self._take(editing.take_codeframe(study, read_codeframe(codeframe, may_repeat=True), only=only))

    def split(self, cluster: int | str, n_parts: int = 2) -> Self:
        """Split a theme, in place. The largest part keeps the id and the name.

        Parameters
        ----------
        cluster : int or str
            An id or a name.
        n_parts : int, default=2

        Returns
        -------
        self
        """
        return self._take(editing.split(self._current_study(), cluster, n_parts))

    def cut(self, n_clusters: int) -> Self:
        """Change the number of themes in place, without fitting again.

        Parameters
        ----------
        n_clusters : int
            Fewer themes are unions of the present ones, and more are parts of them.

        Returns
        -------
        self
        """
        return self._take(editing.cut(self._current_study(), n_clusters))

    def to_frame(self, table: str = "clusters", library: str = "pandas") -> Any:
        """Return the themes, or the last texts' themes, as a table.

        Parameters
        ----------
        table : {"clusters", "groups", "codeframe", "assignments", "codings"}, default="clusters"
        library : {"pandas", "polars"}, default="pandas"

        Returns
        -------
        DataFrame
        """
        study = self._current_study()
        if table == "assignments" and study.rows is not None:
            return assignments(study).to_frame(library)
        rows = [row.as_row() for row in definitions_of(study)]
        tables = {
            "clusters": as_columns(Cluster, study.clusters),
            "groups": as_columns(Net, study.nets),
            "codeframe": {name: [row[name] for row in rows] for name in rows[0]},
        }
        if table == "codings" and study.rows is not None:
            tables["codings"] = as_columns(Coding, assignments(study).codings)
        return as_frame(chosen_table(tables, table), library)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model, for `load` or the command. docs/model-file.md says what it holds.

        Parameters
        ----------
        path : str or path
        """
        save_studies(Path(path), Studies.of(self._current_study()))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.method == GUIDED_METHOD
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_study")

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        if not hasattr(self, "_study"):
            return f"<pre>{html.escape(repr(self))}</pre>"
        return cluster_table(self.clusters_, self._study.base if self._study.model.multi else None)

    @classmethod
    def _of(cls, study: Study) -> Self:
        return cls(**study.parameters)._take(study)

    def _current_study(self) -> Study:
        """Return the study, with the parameters as they are now."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This TextClusterer is not fitted yet; call fit first, or load a saved model.")
        return self._study.with_parameters(self.get_params(deep=False))

    def _on(self, X: Any, embeddings: Any) -> Study:
        return self._current_study().on(as_rows(X, self.n_jobs, embeddings=embeddings, missing=self.missing))

    def _take_rows(self, study: Study, X: Any) -> Self:
        """Keep the study of a fit or an update, whose rows in hand are `X`."""
        if study.rows_in_hand.is_weighted and not study.model.details.weight:
            study = study.with_details(replace(study.model.details, weight=WEIGHTS))
        self.moved_ = moved(study)
        self.label_sample_ = np.array([row for row, _ in draw_more(study)], np.int64)
        self._collection = None
        self._take(study)
        if is_dask_collection(X):  # its rows are lost with the cluster, but the collection can give them again
            self._study = study.without_rows()
            self._collection = X
        return self

    def _take(self, study: Study) -> Self:
        """Keep a study, and set the fitted attributes from it."""
        self._study = study
        details, names = study.model.details, study.codeframe.names
        self.clusters_ = study.clusters
        self.groups_ = study.nets
        self.n_clusters_ = len(study.clusters)
        self.codeframe_ = [row.as_dict() for row in definitions_of(study)]
        self.history_ = details.history
        self.languages_ = list(study.model.classifier.vocabulary.analyser.languages)
        self.promoted_words_ = {names[theme]: own for theme, own in details.promoted_words.items() if theme in names}
        self.rows_to_label_ = np.array([one.row for one in rows_to_label(study)], np.int64)
        self.selected_terms_ = details.selected.terms if details.selected else []
        self.new_clusters_ = details.update.new if details.update else []
        if getattr(self, "_collection", None) is not None:
            study = study.on(as_rows(self._collection, self.n_jobs, missing=self.missing))
        if study.rows is not None:
            rows = assignments(study)
            self.labels_ = rows.labels
            self.confidence_ = rows.confidence
            self.flags_ = rows.flags
            self.second_ = rows.second
            self.codings_ = rows.codings
        return self
