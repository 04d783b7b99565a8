"""Fitting, assigning and updating for a whole corpus: for its texts, or for each of its questions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from textshoal.discovery.embedder import choose_embedder
from textshoal.discovery.settings import Settings
from textshoal.errors import RepliesNeededError, TextshoalError
from textshoal.study.assisted import assisted_fit, assisted_update, with_model_labels
from textshoal.study.cautions import warn_of_estimates
from textshoal.study.corpus import Corpus
from textshoal.study.given_labels import Answers, Given, spellings_in
from textshoal.study.layout import remembered
from textshoal.study.rows import Rows
from textshoal.study.seen import Seen
from textshoal.study.studies import Studies, frames_of, place_of, speaking_of
from textshoal.study.study import Study
from textshoal.study.teaching import checked, taught_by_names
from textshoal.tables.cells import name_key
from textshoal.themes.definitions import Definition


@dataclass(frozen=True)
class Question:
    """A question's corpus has its answers for the texts. Some of its rows may have labels."""

    corpus: Corpus
    given: Mapping[int, Given] | None = None
    model_coded: Mapping[int, Given] | None = None

    @property
    def names(self) -> list[str]:
        """Return its name, for messages; or none, if it is the only text and no survey's question."""
        return self.corpus.layout.text if self.corpus.layout.questions else []


def fit_all(
    questions: Sequence[Question],
    parameters: Mapping[str, Any],
    table: Sequence[Definition],
    same_themes: Sequence[Sequence[str]] = (),
) -> Studies:
    """Find each question's themes. Those that are to have the same ones are fitted together."""
    names = questions[0].corpus.layout.questions
    unanswered = [name for one in questions for name in one.names if one.corpus.rows.are_blank.all()]
    if unanswered:
        raise TextshoalError(f"Nobody answered the question {unanswered[0][:80]!r}; leave it out.")
    tables = [rows_for(table, names, place) for place in range(len(questions))]
    alike = [
        [name for name, other in zip(names, tables, strict=True) if other == own] for own in tables if own and names
    ]
    frames = frames_of(names, [*same_themes, *alike]) or [0]

    def fitted(frame: int) -> dict[int, Study]:
        places = [place for place, own in enumerate(frames) if own == frame]
        own_table = next((tables[place] for place in places if tables[place]), [])
        own = _with_its_own_folder(parameters, names, frame)
        with speaking_of([name for place in places for name in questions[place].names]):
            return dict(zip(places, _fit_together([questions[at] for at in places], own, own_table), strict=True))

    found = {place: study for own in _for_each(sorted(set(frames)), fitted) for place, study in own.items()}
    return _remembering(Studies([found[place] for place in range(len(questions))], names, frames), questions)


def assign_all(model: Studies, questions: Sequence[Question]) -> Studies:
    """Give a model other rows. Any labels teach nothing, and check the intervals that are carried over."""
    studies = _matched(model, questions[0].corpus.layout.questions, may_be_fewer=True)
    assigned = []
    for study, one in zip(studies.studies, questions, strict=True):
        with speaking_of(one.names):
            study = study.on(one.corpus.rows)
            if one.given:
                study = checked(study, _answers(one.given, study))
            warn_of_estimates(study)
        assigned.append(study)
    return _remembering(replace(studies, studies=assigned), questions)


def update_all(model: Studies, questions: Sequence[Question]) -> Studies:
    """Add rows to each question's study."""
    studies = _matched(model, questions[0].corpus.layout.questions, may_be_fewer=False)

    def updated(place: int) -> None:
        nonlocal studies
        one, study = questions[place], studies.studies[place]
        own = study.with_parameters(_with_its_own_folder(study.parameters, studies.questions, place))
        with speaking_of(one.names):
            tones = one.corpus.layout.variables.sentiment
            own = assisted_update(own, one.corpus.rows, one.given, one.model_coded, tones=tones)
        studies = studies.with_study(place, own.with_parameters(study.parameters))

    _for_each(range(len(questions)), updated)
    return _remembering(studies, questions)


def rows_for(table: Sequence[Definition], questions: Sequence[str], place: int) -> list[Definition]:
    """Return the rows of a codeframe that are for one question: those that name it, and those that name none."""
    named = {name_key(row.question) for row in table}
    is_from_another_survey = len(named) == 1 and not any(map(str.isdecimal, "|".join(named).split("|")))
    if not questions or (is_from_another_survey and not _names_any(table[0], questions)):
        return [replace(row, question=None) for row in table]

    def is_for_it(row: Definition) -> bool:
        is_one_name = name_key(row.question) in map(name_key, questions)
        named = [row.question] if is_one_name else (row.question or "").split("|")
        return not row.question or place in (place_of(name, questions) for name in named)

    return [replace(row, question=None) for row in table if is_for_it(row)]


def _names_any(row: Definition, questions: Sequence[str]) -> bool:
    names = [row.question or "", *(row.question or "").split("|")]
    return not {*map(name_key, names)}.isdisjoint(map(name_key, questions))


def rows_to_import(table: Sequence[Definition], studies: Studies, place: int) -> list[Definition]:
    """Return the rows of a codeframe that can edit one question. A table that is another question's is refused."""
    sharing = [at for at, frame in enumerate(studies.frames) if frame == studies.frames[place]]
    rows = next(filter(None, (rows_for(table, studies.questions, at) for at in [place, *sharing])), [])
    if not rows:
        raise TextshoalError(f"That codeframe is for the question {table[0].question!r}; choose that question first.")
    return rows


def _fit_together(
    questions: Sequence[Question], parameters: Mapping[str, Any], table: Sequence[Definition]
) -> list[Study]:
    first, *others = questions
    given, model_coded = (None, None) if others else (first.given, first.model_coded)
    embedder = choose_embedder(*(parameters[name] for name in ("embed", "embed_model", "n_jobs", "embed_backend")))
    settings = Settings.of(parameters, labelled=given is not None or bool(table), embedded=embedder is not None)
    rows = first.corpus.rows
    if others:
        rows = Rows(rows.workers, [batch for one in questions for batch in one.corpus.rows.batches])
    tones = first.corpus.layout.variables.sentiment
    pooled = assisted_fit(rows, parameters, settings, embedder, table, given, model_coded, tones=tones)
    if not others:
        return [pooled]

    shared = Studies([_own_part(pooled, one.corpus.rows) for one in questions], [], [0] * len(questions))
    for place, one in enumerate(questions):
        study = shared.studies[place]
        if one.given:
            study = study.with_model(
                taught_by_names(study.model, one.corpus.rows, _answers(one.given, study), study.privacy)
            )
        shared = shared.with_study(place, with_model_labels(study, one.model_coded))
    if any(one.given for one in questions):
        for study in shared.studies:
            warn_of_estimates(study)
    return shared.studies


def _own_part(pooled: Study, rows: Rows) -> Study:
    model = replace(pooled.model, seen=Seen().with_rows(rows.keys, rows.identities))
    return Study.of(model, pooled.parameters, rows)


def _answers(given: Mapping[int, Given], study: Study) -> Answers:
    return Answers.of(given, study.model.multi, spellings_in(study.codeframe))


def _matched(model: Studies, questions: list[str], *, may_be_fewer: bool) -> Studies:
    """Find each question's study: by its name, or in order if the names are new. A plain model serves them all."""
    if not questions:
        return model
    known = [name_key(name) for name in model.questions]
    if not known and (may_be_fewer or len(questions) == 1):
        places = [0] * len(questions)
    elif all(name_key(name) in known for name in questions) and (may_be_fewer or len(questions) == len(known)):
        places = [known.index(name_key(name)) for name in questions]
    elif len(questions) == len(known):
        places = list(range(len(known)))
    else:
        raise TextshoalError(
            f"The model has {max(len(known), 1)} question(s), and {len(questions)} were given; give `question` a "
            "column for each, in the model's order, or leave it out."
        )
    frames = [model.frames[place] for place in places]
    return Studies([model.studies[place] for place in places], questions, [frames.index(frame) for frame in frames])


def _remembering(studies: Studies, questions: Sequence[Question]) -> Studies:
    pairs = zip(studies.studies, questions, strict=True)
    return replace(
        studies, studies=[one.with_details(remembered(one.model.details, own.corpus.layout)) for one, own in pairs]
    )


def _with_its_own_folder(parameters: Mapping[str, Any], questions: Sequence[str], place: int) -> Mapping[str, Any]:
    if len(questions) < 2 or not parameters["llm_folder"]:
        return parameters
    return {**parameters, "llm_folder": Path(parameters["llm_folder"], str(place + 1))}


def _for_each(places: Sequence[int], work: Callable[[int], Any]) -> list[Any]:
    """Do each question's work. If some need a language model's replies, all their prompts are asked for at once."""
    results, needed = [], []
    for place in places:
        try:
            results.append(work(place))
        except RepliesNeededError as error:
            needed.append(error)
    if needed:
        raise RepliesNeededError(" ".join(map(str, needed)), [path for one in needed for path in one.prompts])
    return results
