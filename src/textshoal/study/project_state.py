"""What an app project is after one step. Its files and its model are large and change seldom, so it has their keys."""

import io
from dataclasses import dataclass, field, replace
from typing import Literal

from msgspec import json, structs

from textshoal.runtime.memo import Memo
from textshoal.study import compatibility, teaching
from textshoal.study.given_labels import shown_in_a_label
from textshoal.study.model import Model
from textshoal.study.model_file.entries import Entries
from textshoal.study.model_file.reading import model_in, reading
from textshoal.study.model_file.writing import classifier_entries, decision_entries
from textshoal.study.project_file import Store, key_of
from textshoal.study.rows import Rows
from textshoal.study.study import Study
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.labels import Label


@dataclass(frozen=True)
class Upload:
    name: str
    key: str


@dataclass(frozen=True)
class Reading:
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    quotes: bool = True


@dataclass(frozen=True)
class Setup:
    """The setup holds the command's options of the same names."""

    text: list[str] = field(default_factory=list)
    date: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    by: list[str] = field(default_factory=list)
    score: str | None = None
    score_best: Literal["high", "low"] = "high"
    sentiment: bool = False
    weight: str | None = None
    weight_kind: Literal["survey", "count"] = "survey"
    multi: bool = False
    embed: bool = False
    mask: bool = False
    n_clusters: int | None = None
    reading: Reading = field(default_factory=Reading)
    count_non_answers: bool = False


@dataclass(frozen=True)
class Errand:
    """An errand is what a language model has been asked to do, while some of its prompts wait for a reply."""

    task: Literal["draft", "code"]
    n_texts: int | None
    about: str
    waiting: list[str] = field(default_factory=list)  # the prompts' names
    n_answered: int = 0


@dataclass(frozen=True)
class State:
    files: list[Upload]
    setup: Setup | None = None  # None until the user has chosen
    first_codeframe: Upload | None = None  # a table of themes for the run to code to
    # The two parts of the model, by their keys; and the decisions that can change without anything being learnt.
    classifier: str | None = None
    decisions: str | None = None
    codeframe: Codeframe | None = None
    pending: list[Label] = field(default_factory=list)  # without their texts, which the files hold
    sample: list[int] = field(default_factory=list)  # rows drawn at random, in the order to code them
    moved_from: dict[int, list[int]] = field(default_factory=dict)  # rows that the last learning moved, and from where
    new: list[int] = field(default_factory=list)  # the themes that the last file brought
    messages: list[str] = field(default_factory=list)  # the step's notes and warnings
    errand: Errand | None = None
    exchanges: dict[str, str] = field(default_factory=dict)  # the key of each prompt and reply, by its file name


def decode_state(content: bytes) -> State:
    return json.decode(content, type=State)


def count_themes(content: bytes) -> int:
    """Count the themes in a step's state, without opening its model."""
    released = compatibility.released_step(content)
    if released and released.edits:
        return len(released.edits["names"])
    codeframe = decode_state(content).codeframe
    return len(codeframe.themes) if codeframe else 0


def with_study(state: State, study: Study, before: Study | None) -> tuple[State, dict[str, bytes]]:
    """Put a study into a state. Also return the parts of its model that differ from those of the study `before`."""
    model, blobs = study.model, {}
    if not (before and state.classifier and _has_the_same_classifier(model, before.model)):
        content = classifier_entries(model, study.parameters).as_bytes()
        state = replace(state, classifier=key_of(content))
        blobs[key_of(content)] = content
    if blobs or not (before and _has_learnt_the_same(model, before.model)):
        content = decision_entries(model).as_bytes()
        state = replace(state, decisions=key_of(content))
        blobs[key_of(content)] = content
    pending = [structs.replace(label, text=None) for label in model.decisions.pending]
    return replace(state, codeframe=model.codeframe, pending=pending), blobs


def open_study(store: Store, content: bytes, rows: Rows, memo: Memo) -> tuple[State, Study]:
    """Open a step that has themes. The `memo` holds the last model that was read, so that most undoing reads none."""
    state, released = decode_state(content), compatibility.released_step(content)

    def entries(key: str | None) -> Entries:
        return Entries.read(store.path, io.BytesIO(store.blob(key or "")))

    with reading(store.path):
        if released:
            model, parameters = model_in(compatibility.upgraded(entries(released.model), released.edits))
            study = teaching.corrected(Study.of(model, parameters, rows), released.as_themes(released.unlearnt))
            return replace(state, moved_from=released.as_themes(released.moved)), study
        keys = state.classifier, state.decisions
        model, parameters = memo.get("model", keys, lambda: model_in(entries(keys[0]) | entries(keys[1])))

    study = Study.of(
        replace(model, classifier=memo.get("classifier", keys[0], lambda: model.classifier)), parameters, rows
    )
    labelled = sorted(label.row for label in state.pending)
    texts = dict(zip(labelled, rows.texts_at(labelled), strict=True))
    pending = [structs.replace(one, text=shown_in_a_label(texts[one.row], study.privacy)) for one in state.pending]
    codeframe = state.codeframe or model.codeframe
    labels = *model.decisions.taught, *model.decisions.all_by_model, *pending
    decisions = replace(model.decisions, codeframe=codeframe, labels=labels)
    return state, replace(study, model=replace(study.model, decisions=decisions), memo=memo)


def remember_model(memo: Memo, state: State, study: Study) -> None:
    """Spare `open_study` from reading the model that was just saved."""
    memo.put("model", (state.classifier, state.decisions), (study.model, study.parameters))
    memo.put("classifier", state.classifier, study.model.classifier)


def _has_the_same_classifier(model: Model, other: Model) -> bool:
    return model.classifier is other.classifier and model.seen is other.seen


def _has_learnt_the_same(model: Model, other: Model) -> bool:
    is_same_layer = model.learnt is other.learnt and model.earlier_steps is other.earlier_steps
    has_same_texts = model.kept is other.kept and (
        model.reference is other.reference or not len(other.reference) + len(model.reference)
    )
    decisions, others = model.decisions, other.decisions
    has_same_labels = decisions.taught == others.taught and decisions.sampled_rows == others.sampled_rows
    has_same_labels = has_same_labels and decisions.all_by_model == others.all_by_model
    return is_same_layer and has_same_texts and has_same_labels and model.estimates is other.estimates
