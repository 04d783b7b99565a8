"""A whole table from Python: its open questions, its other columns, and every file that the command writes."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from textshoal.api.clusterer import TextClusterer
from textshoal.api.inputs import as_chunk, as_given
from textshoal.discovery.methods.checks import check_choice
from textshoal.discovery.settings import codes_in
from textshoal.errors import TextshoalError
from textshoal.findings.findings import Findings
from textshoal.outputs.folder import check_writers, deliver
from textshoal.outputs.respondents import respondents_table
from textshoal.outputs.results import Delivery
from textshoal.outputs.row_tables import row_tables
from textshoal.outputs.theme_tables import joint_tables, theme_tables
from textshoal.runtime.frames import as_frame, chosen_table
from textshoal.study.corpus import Corpus, corpus_of, in_memory, open_corpus
from textshoal.study.model import Details
from textshoal.study.model_file.survey import save_studies
from textshoal.study.requests import Request
from textshoal.study.runs import Question, assign_all, fit_all, update_all
from textshoal.study.studies import Studies, place_of
from textshoal.study.study import Study
from textshoal.tables.cells import Chunk
from textshoal.tables.dates import ORDERS
from textshoal.tables.sources import RESPONDENTS
from textshoal.themes.codeframe_reading.reading import read_codeframe


class Survey(BaseEstimator):
    """Code a table's open questions, and give the tables, the report, the workbook and the deck.

    It does what the command does, and its columns have the meanings of the command's options.

    Parameters
    ----------
    questions : list of str, optional
        The columns of the open questions. Each has its own themes and base.
    model : TextClusterer, optional
        Its parameters are those of every question's fit. If it is already fitted, `assign` and `partial_fit` use it.
    text : str or list of str, optional
        Instead of `questions`, the columns that are joined into one text.
    same_themes : list of list of str, optional
        The questions in each list share one codeframe.
    id, wave, date, score, weight : str, optional
        The columns of each row's id, wave, date, score and weight.
    by : list of str, optional
        The columns of segments.
    sentiment : bool, default=False
    score_best : {"high", "low"}, optional
    weight_kind : {"survey", "count"}, optional
    date_order : {"dmy", "mdy", "ymd"}, optional

    Attributes
    ----------
    models_ : dict of str to TextClusterer
        Each question's model. Edit it in place: the tables and files follow, and so do questions with the same themes.
    findings_ : dict of str to Findings
        Each question's findings, in the last table that was given.

    Examples
    --------
    >>> liked = ["the friendly staff", "very friendly staff", "a low price", "the price is low"]
    >>> disliked = ["parking is hard", "a long queue", "no parking", "the queue was long"]
    >>> survey = Survey(["liked", "disliked"], TextClusterer(2)).fit({"liked": liked, "disliked": disliked})
    >>> survey.to_frame("respondents")["disliked_themes"].nunique()
    2
    """

    def __init__(
        self,
        questions: Sequence[str] | None = None,
        model: TextClusterer | None = None,
        *,
        text: str | Sequence[str] | None = None,
        same_themes: Sequence[Sequence[str]] | None = None,
        id: str | None = None,
        wave: str | None = None,
        date: str | None = None,
        score: str | None = None,
        weight: str | None = None,
        by: Sequence[str] | None = None,
        sentiment: bool = False,
        score_best: str | None = None,
        weight_kind: str | None = None,
        date_order: str | None = None,
    ) -> None:
        self.questions = questions
        self.model = model
        self.text = text
        self.same_themes = same_themes
        self.id = id
        self.wave = wave
        self.date = date
        self.score = score
        self.weight = weight
        self.by = by
        self.sentiment = sentiment
        self.score_best = score_best
        self.weight_kind = weight_kind
        self.date_order = date_order

    def fit(self, data: Any, labels: Mapping[str, Any] | None = None) -> Self:
        """Find each question's themes.

        Parameters
        ----------
        data : table, dict of columns, path or list of paths
            A pandas or polars frame, or any files that the command reads.
        labels : dict, optional
            For some questions, what `TextClusterer.fit` takes as `y`.

        Returns
        -------
        self
        """
        parameters = (self.model or TextClusterer()).get_params(deep=False)
        table = [] if parameters["codeframe"] is None else read_codeframe(parameters["codeframe"])
        questions = self._read(data, Details("", []), parameters, labels, parameters["label_kind"])
        return self._take(fit_all(questions, parameters, table, self.same_themes or ()), questions, is_first_fit=True)

    def partial_fit(self, data: Any, labels: Mapping[str, Any] | None = None) -> Self:
        """Add a later table, as the command's `update` does. Without a fitted model, this is `fit`.

        Parameters
        ----------
        data, labels
            As for `fit`.

        Returns
        -------
        self
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(data, labels)
        studies = self._current()
        first = studies.studies[0]
        kind = self.model.label_kind if self.model else first.parameters["label_kind"]
        questions = self._read(data, first.model.details, first.parameters, labels, kind)
        return self._take(update_all(studies, questions), questions)

    def assign(self, data: Any, labels: Mapping[str, Any] | None = None) -> "Survey":
        """Code another table with the same themes. This survey stays as it is.

        Parameters
        ----------
        data
            As for `fit`.
        labels : dict, optional
            As for `fit`, on some random rows. They teach nothing, and check the intervals that are carried over.

        Returns
        -------
        Survey
            A new one, whose tables and files are of that table.
        """
        studies = self._current()
        first = studies.studies[0]
        questions = self._read(data, first.model.details, first.parameters, labels, "random")
        return copy(self)._take(assign_all(studies, questions), questions)

    @property
    def findings_(self) -> dict[str, Findings]:
        return {name: one.analysed.findings for name, one in zip(self.models_, self._delivery().results, strict=True)}

    def to_frame(self, table: str, question: str | None = None, library: str = "pandas") -> Any:
        """Return one of the tables that `write` writes.

        Parameters
        ----------
        table : str
            Its file's name without the suffix, such as "respondents", "banner", "clusters" or "waves".
        question : str, optional
            Needed for a question's own table, if there are several questions.
        library : {"pandas", "polars"}, default="pandas"

        Returns
        -------
        DataFrame
        """
        delivery = self._delivery()
        tables: dict[str, Any] = joint_tables(delivery)
        if delivery.is_survey:
            tables[RESPONDENTS] = respondents_table(delivery)
        if table not in tables:
            results = delivery.results[delivery.studies.place(question)]
            tables |= row_tables(results, for_workbook=False) | theme_tables(results)
        chosen = chosen_table(tables, table)
        if not isinstance(chosen, Chunk):
            chosen = Chunk.joined(list(delivery.corpus.workers.fetch(chosen.make, *chosen.parts)))
        return as_frame(chosen.columns, library)

    def write(
        self,
        folder: str | PathLike[str],
        format: str = "csv",
        *,
        deck: bool = False,
        deck_template: str | PathLike[str] | None = None,
    ) -> list[Path]:
        """Write what the command would: the tables, the report, the model, and if wanted the deck.

        Parameters
        ----------
        folder : path
        format : {"csv", "xlsx", "jsonl", "parquet", "sav"}, default="csv"
        deck : bool, default=False
        deck_template : path, optional
            A .pptx or .potx file whose design the deck takes. It implies `deck`.

        Returns
        -------
        list of Path
            The files that were written.
        """
        template = Path(deck_template) if deck_template else None
        request = Request([], Path(folder), format=format, deck=deck or bool(template), deck_template=template)
        check_writers(request)
        delivery = self._delivery()
        inputs = [
            path for path in [template, *(one.path for one in delivery.corpus.sources)] if path and path.is_file()
        ]
        draws = bool(delivery.results[0].study.settings.draw)
        return deliver(request, delivery.corpus, lambda: delivery, inputs, saves=True, draws=draws)[1]

    def save(self, path: str | PathLike[str]) -> None:
        """Write one model file for all the questions, for `load` or the command.

        Parameters
        ----------
        path : str or path
        """
        save_studies(Path(path), self._delivery().to_save if getattr(self, "_corpora", None) else self._current())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_studies") or bool(self.model and self.model.__sklearn_is_fitted__())

    @classmethod
    def _of(cls, studies: Studies) -> "Survey":
        return cls(studies.questions)._take(studies, [])

    def _take(self, studies: Studies, questions: Sequence[Question], *, is_first_fit: bool = False) -> Self:
        self._studies = studies
        self._corpora = [one.corpus for one in questions]
        self._is_first_fit = is_first_fit
        self._delivered: Delivery | None = None
        names = studies.questions or [", ".join(studies.studies[0].model.details.text_columns)]
        self.models_ = {name: TextClusterer._of(study) for name, study in zip(names, studies.studies, strict=True)}
        return self

    def _current(self) -> Studies:
        """Return the studies, with whatever has been done to `models_` since."""
        if not hasattr(self, "_studies"):
            if self.model and self.model.__sklearn_is_fitted__():
                return Studies.of(self.model._current_study())
            raise NotFittedError("This Survey is not fitted yet; call fit first, or load a saved model.")
        studies, models = self._studies, list(self.models_.values())
        edited = [at for at, one in enumerate(models) if _has_changed(one, studies.studies[at])]
        if len({studies.frames[at] for at in edited}) < len(edited):
            raise TextshoalError("Two questions that have the same themes were both edited; edit only one of them.")
        for at in edited:
            studies = studies.with_study(at, models[at]._current_study())
            self._delivered = None
        for one, study in zip(models, studies.studies, strict=True):
            if one._study is not study:
                one._take(study)
        self._studies = studies
        return studies

    def _delivery(self) -> Delivery:
        studies = self._current()
        if not getattr(self, "_corpora", None):
            raise TextshoalError(
                "This survey has no rows in hand; give it a table with `assign`, and use what that returns."
            )
        if self._delivered is None:
            pairs = zip(studies.studies, self._corpora, strict=True)
            own = [study if study.rows is corpus.rows else study.on(corpus.rows) for study, corpus in pairs]
            self._delivered = Delivery.of(replace(studies, studies=own), self._corpora, is_first_fit=self._is_first_fit)
        return self._delivered

    def _read(
        self,
        data: Any,
        usual: Details,
        parameters: Mapping[str, Any],
        labels: Mapping[str, Any] | None,
        label_kind: str,
    ) -> list[Question]:
        corpus = self._corpus(data, usual, parameters)
        corpora = [corpus.of_question(name) for name in corpus.layout.questions] or [corpus]
        names = corpus.layout.questions or corpus.layout.text[:1]
        if labels is not None and not isinstance(labels, Mapping):
            raise TextshoalError("`labels` must be a dict, with the labels of each question under its column's name.")
        given = {place_of(name, names): own for name, own in (labels or {}).items()}
        return [Question(own, as_given(given.get(at), own.rows, label_kind)) for at, own in enumerate(corpora)]

    def _corpus(self, data: Any, usual: Details, parameters: Mapping[str, Any]) -> Corpus:
        check_choice("`score_best`", self.score_best or "high", ("high", "low"))
        check_choice("`weight_kind`", self.weight_kind or "survey", ("survey", "count"))
        check_choice("`date_order`", self.date_order or "dmy", ORDERS)
        single = ("id", "wave", "date", "date_order", "score", "score_best", "weight", "weight_kind", "sentiment")
        request = Request(
            files=[],
            output=Path(),
            text=_names(self.text),
            questions=_names(self.questions),
            by=_names(self.by),
            missing=codes_in(parameters["missing"]),
            n_jobs=parameters["n_jobs"],
            **{name: getattr(self, name) for name in single},
        )
        if hasattr(data, "columns") or isinstance(data, Mapping):
            return corpus_of(as_chunk(data), "your table", request, usual)
        if not all(isinstance(one, str | PathLike) for one in (data if isinstance(data, list | tuple) else [data])):
            raise TextshoalError("`data` must be a pandas or polars frame, a dict of columns, or the paths of files.")
        with open_corpus(replace(request, files=_names(data)), usual) as corpus:
            return in_memory(corpus, corpus.workers.n_jobs)


def _has_changed(model: TextClusterer, study: Study) -> bool:
    parameters = model.get_params(deep=False)
    return model._study is not study or any(value is not study.parameters[name] for name, value in parameters.items())


def _names(names: Any) -> list[str]:
    if names is None:
        return []
    return [str(names)] if isinstance(names, str | PathLike) else [str(name) for name in names]
