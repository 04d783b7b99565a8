"""Putting a project's studies into a step's state and blobs, and opening them again."""

import io
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from textshoal.runtime.memo import Memo
from textshoal.study import compatibility, teaching
from textshoal.study.given_labels import shown_in_a_label
from textshoal.study.model import Model
from textshoal.study.model_file.entries import Entries
from textshoal.study.model_file.reading import model_in, reading
from textshoal.study.model_file.writing import classifier_entries, decision_entries
from textshoal.study.project_file import Store, key_of
from textshoal.study.project_state import Setup, State, Work, decode_state
from textshoal.study.rows import Rows
from textshoal.study.studies import Studies
from textshoal.study.study import Study
from textshoal.text.privacy import Privacy
from textshoal.themes.labels import Label


def with_studies(state: State, studies: Studies, before: Studies | None) -> tuple[State, dict[str, bytes]]:
    """Put the studies into a state. Also return the parts of their models that differ from those `before`."""
    works, blobs = [], dict[str, bytes]()
    for place, (work, study) in enumerate(zip(state.works, studies.studies, strict=True)):
        work, own = _with_study(work, study, before.studies[place] if before else None)
        works.append(work)
        blobs |= own
    return replace(state, works=works, frames=studies.frames), blobs


def open_studies(store: Store, content: bytes, rows: Sequence[Rows], memo: Memo) -> tuple[State, Studies]:
    """Open a step that has themes, on each question's rows.

    The `memo` holds the last models that were read, so that most undoing reads none.
    """
    state, released = decode_state(content), compatibility.released_step(content)
    if released:
        with reading(store.path):
            model, parameters = model_in(compatibility.upgraded(_entries(store, released.model), released.edits))
            study = teaching.corrected(Study.of(model, parameters, rows[0]), released.as_themes(released.unlearnt))
        work = Work(sample=released.sample, moved_from=released.as_themes(released.moved), new=released.new)
        return replace(state, works=[work], frames=[0]), Studies.of(study)
    setup = state.setup or Setup()
    studies = [with_setup(_open(store, work, rows, place, memo), setup) for place, work in enumerate(state.works)]
    return state, Studies(studies, [], state.frames)


def with_setup(study: Study, setup: Setup) -> Study:
    """Give a study those of the setup's options that can change after the run."""
    changes = {"missing": setup.missing or None, "min_confidence": setup.min_confidence}
    return study.with_parameters({**study.parameters, **changes})


def remember_models(memo: Memo, state: State, studies: Studies) -> None:
    """Spare `open_studies` from reading the models that were just saved."""
    for place, (work, study) in enumerate(zip(state.works, studies.studies, strict=True)):
        memo.put(f"model {place}", (work.classifier, work.decisions), (study.model, study.parameters))
        memo.put(f"classifier {place}", work.classifier, study.model.classifier)
        memo.put(f"memo {place}", None, study.memo)


def _with_study(work: Work, study: Study, before: Study | None) -> tuple[Work, dict[str, bytes]]:
    model, blobs = study.model, {}
    if not (before and work.classifier and _has_the_same_classifier(model, before.model)):
        content = classifier_entries(model, study.parameters).as_bytes()
        work = replace(work, classifier=key_of(content))
        blobs[key_of(content)] = content
    if blobs or not (before and _has_learnt_the_same(model, before.model)):
        content = decision_entries(model).as_bytes()
        work = replace(work, decisions=key_of(content))
        blobs[key_of(content)] = content
    pending = [structs.replace(label, text=None) for label in model.decisions.pending]
    return replace(work, codeframe=model.codeframe, pending=pending), blobs


def _open(store: Store, work: Work, rows: Sequence[Rows], place: int, memo: Memo) -> Study:
    with reading(store.path):
        model, parameters = memo.get(
            f"model {place}",
            (work.classifier, work.decisions),
            lambda: model_in(_entries(store, work.classifier) | _entries(store, work.decisions)),
        )
    classifier = memo.get(f"classifier {place}", work.classifier, lambda: model.classifier)
    study = Study.of(replace(model, classifier=classifier), parameters, rows[place])
    labels = *model.decisions.taught, *model.decisions.all_llm_labels, *_with_texts(work.pending, rows, study.privacy)
    decisions = replace(model.decisions, codeframe=work.codeframe or model.codeframe, labels=labels)
    return replace(study, model=replace(study.model, decisions=decisions), memo=memo.get(f"memo {place}", None, Memo))


def _entries(store: Store, key: str | None) -> Entries:
    return Entries.read(store.path, io.BytesIO(store.blob(key or "")))


def _with_texts(labels: Sequence[Label], questions: Sequence[Rows], privacy: Privacy) -> list[Label]:
    """Give labels their texts again. Where questions share their themes, a label may be on any one's answer."""
    numbers = sorted({label.row for label in labels})
    texts: dict[int, str | None] = {}
    for rows in questions if numbers else ():
        for key, text in zip(rows.keys[numbers].tolist(), rows.texts_at(numbers), strict=True):
            texts[key] = shown_in_a_label(text, privacy)
    return [structs.replace(label, text=texts.get(label.key)) for label in labels]


def _has_the_same_classifier(model: Model, other: Model) -> bool:
    return model.classifier is other.classifier and model.seen is other.seen


def _has_learnt_the_same(model: Model, other: Model) -> bool:
    is_same_layer = model.learnt is other.learnt and model.earlier_steps is other.earlier_steps
    has_same_texts = model.kept is other.kept and (
        model.reference is other.reference or not len(other.reference) + len(model.reference)
    )
    decisions, others = model.decisions, other.decisions
    has_same_labels = decisions.taught == others.taught and decisions.sample_source == others.sample_source
    has_same_labels = has_same_labels and decisions.all_llm_labels == others.all_llm_labels
    return is_same_layer and has_same_texts and has_same_labels and model.estimates is other.estimates
