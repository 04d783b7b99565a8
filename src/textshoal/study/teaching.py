"""Teaching a fitted model by labels: typed as names beside some rows, or given one by one in the app."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from textshoal.discovery.encoding import label_key
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import note, warn
from textshoal.study.compatibility import ready_to_learn
from textshoal.study.given_labels import Answers, Tones, known_names, labels_on, warn_of_lists, with_reference
from textshoal.study.model import Model
from textshoal.study.rows import Rows
from textshoal.study.study import Study
from textshoal.text.privacy import Privacy, masked
from textshoal.themes import edits
from textshoal.themes.codeframe import Codeframe, as_an_id, quoted
from textshoal.themes.codings import Codings
from textshoal.themes.deciding import labelled_pairs
from textshoal.themes.decisions import Decisions
from textshoal.themes.labels import Label, with_moved_themes


def taught_by_names(model: Model, rows: Rows, answers: Answers, privacy: Privacy, keeps_ids: bool = False) -> Model:
    """Teach the model what was typed beside these rows. A name that it does not know founds a theme."""
    decisions, known = model.decisions, known_names(model.codeframe)
    ids, new_names = {}, []
    for name in sorted(answers.names, key=lambda name: (as_an_id(name) or 0) if keeps_ids else 0):
        stored = masked(name) if privacy.mask else name
        if label_key(stored) not in known:
            own_id = as_an_id(stored) if keeps_ids else None
            theme = max(own_id or 0, decisions.codeframe.next_id)  # an id is never used again
            known[label_key(stored)] = theme
            decisions = edits.add(decisions, stored, id=theme)
            new_names.append(stored)
        ids[label_key(name)] = known[label_key(stored)]
    warn_of_lists(new_names)
    if new_names:
        note(f"These labels name no theme so far, and found new ones: {quoted(new_names)}.")
    if len(answers.random_rows) == len(rows) < len(model.seen.keys):
        warn("A sample by itself teaches the model, but gives no intervals; give the whole file, with --coded.")

    labels = _with_the_themes_that_the_coder_lacked(answers.as_labels(rows, ids, privacy), decisions)
    labels = _in_their_parts(labels, model, rows)
    decisions = _reviewed(decisions, {theme for label in labels for theme in label.themes})
    return _taught(model, decisions.all_taught().with_taught(labels), rows, privacy)


def taught_by_a_model(study: Study, labels: Sequence[Label]) -> Study:
    """Teach the study a language model's labels on some of the rows in hand."""
    decisions = study.model.decisions.with_model_labels(labels)
    decisions = _reviewed(decisions, {theme for label in labels for theme in label.themes})
    return study.with_model(_taught(study.model, decisions, study.rows_in_hand, study.privacy))


def corrected(
    study: Study, themes: Mapping[int, Iterable[int]], tones: Tones | None = None, checking: Iterable[int] = ()
) -> Study:
    """Give these rows, and their copies, exactly these themes, and any `tones`. Nothing is learnt yet.

    The rows that are `checking` were drawn at random, to check intervals that are carried over.
    """
    tones = _with_earlier_tones(study, themes, tones or {})
    labels = labels_on(study.rows_in_hand, themes, study.privacy, frozenset(checking), tones)
    return study.edited(Decisions.with_pending, labels)


def checked(study: Study, answers: Answers) -> Study:
    """Give some random rows their themes, without learning from them, to check the intervals that are carried over."""
    if not study.graded_sample:
        raise TextshoalError("This model has no coded sample, so there is nothing to check; give these rows to update.")
    labels = answers.as_labels(study.rows_in_hand, answers.known_in(study.codeframe, "labels"), study.privacy)
    return study.edited(Decisions.with_pending, labels)


def with_new_theme(study: Study, name: str, themes: Mapping[int, Iterable[int]]) -> Study:
    """Add a theme with the next id, and teach these rows' themes. The texts that would follow it await review."""
    rows = study.rows_in_hand
    decisions = edits.add(study.model.decisions, name, awaits_review=True)
    decisions = decisions.with_taught(
        labels_on(rows, themes, study.privacy, tones=_with_earlier_tones(study, themes, {}))
    )
    return study.with_model(_taught(study.model, decisions, rows, study.privacy))


def learnt(study: Study, sample: Sequence[int] = ()) -> Study:
    """Learn from all the labels. The rows of the `sample` were drawn at random, and are all labelled."""
    rows = study.rows_in_hand
    decisions = study.model.decisions.all_taught()
    if sample:
        places = sorted(sample)
        by_key = decisions.index.by_key
        labels = labels_on(rows, dict.fromkeys(places, ()), study.privacy, frozenset(places))
        labels = [
            structs.replace(by_key[one.key], row=one.row, drawn_from=one.drawn_from, weight=one.weight)
            for one in labels
        ]
        unasked = {theme for label in labels for theme in label.unasked}
        decisions = _reviewed(decisions.with_taught(labels), decisions.codeframe.names.keys() - unasked)
    return study.with_model(_taught(study.model, decisions, rows, study.privacy))


def followers(study: Study, theme: int) -> Array:
    """Return the rows that would follow a theme which awaits review."""
    learnt_layer, rows = study.model.learnt, study.rows_in_hand
    if not (study.codeframe[theme].awaits_review and learnt_layer and theme in learnt_layer.themes):
        return np.empty(0, np.int64)

    def having(codings: Sequence[Codings]) -> Array:
        by_part = zip(codings, rows.first_rows, strict=True)
        return np.concatenate([first + part.pairs.row[part.pairs.theme == theme] for part, first in by_part])

    def find() -> Array:
        coder = replace(study.coder, awaiting_review=tuple(one for one in study.coder.awaiting_review if one != theme))
        return np.setdiff1d(having(rows.decided_once(coder)), having(rows.decided(study.coder)))

    found = rows.memo.get(f"followers of {theme}", study.coder, find)
    return found[~np.isin(rows.keys[found], study.model.decisions.index.keys)]


def _with_earlier_tones(study: Study, rows: Iterable[int], tones: Tones) -> Tones:
    """Add to the `tones` those that these rows' texts were given before."""
    keys, labels = study.rows_in_hand.keys, study.model.decisions.index.by_key
    found = {}
    for row in rows:
        earlier = labels.get(int(keys[row]))
        found[row] = dict(earlier.tones if earlier and earlier.giver == "person" else ()) | dict(tones.get(row, {}))
    return found


def _taught(model: Model, decisions: Decisions, rows: Rows, privacy: Privacy) -> Model:
    model = replace(model, decisions=decisions).with_texts_from(rows)
    if model.earlier_steps:
        model = ready_to_learn(model, rows)
    return with_reference(model, rows, privacy).relearnt()


def _reviewed(decisions: Decisions, themes: Iterable[int]) -> Decisions:
    """Let like texts follow these themes."""
    codeframe = decisions.codeframe
    changed = [structs.replace(codeframe[theme], awaits_review=False) for theme in themes]
    return decisions.with_codeframe(codeframe.with_themes(changed))


def _with_the_themes_that_the_coder_lacked(labels: list[Label], decisions: Decisions) -> list[Label]:
    """Mark the themes that a sample from a file was not coded for, as far as that can be told.

    If it never names a theme that was only suggested, or was made after the fit, its coder did not have that theme.
    """
    codeframe = decisions.codeframe
    named = {theme for label in [*labels, *decisions.sample] if label.drawn_from is not None for theme in label.themes}
    doubted = {theme for label in decisions.sample for theme in label.unsure}
    named_now = {theme for label in labels if label.drawn_from is not None for theme in label.themes}
    unasked = []
    parts: dict[int, list[int]] = {}
    for theme in codeframe.themes:
        is_later = theme.id >= codeframe.first_later_id or theme.is_suggested
        if not is_later or theme.id in named_now or (theme.id in named and theme.id not in doubted):
            continue
        origin = _origin(codeframe, theme.id, named_now)
        if origin is None:
            unasked.append(theme.id)
        else:
            parts.setdefault(origin, [origin]).append(theme.id)

    def doubtful(label: Label) -> Label:
        undivided = tuple(tuple(parts[theme]) for theme in label.themes if theme in parts)
        return structs.replace(label, unasked=tuple(unasked), undivided=undivided)

    return [label if label.drawn_from is None else doubtful(label) for label in labels]


def _in_their_parts(labels: list[Label], model: Model, rows: Rows) -> list[Label]:
    """Move each label from before a split to the part that its text is in: by an earlier label, or by its fit."""
    undivided = [label for label in labels if label.undivided]
    if not undivided:
        return labels
    coder, earlier = model.coder(), model.decisions.index.by_key
    texts = rows.kept_texts([label.key for label in undivided], coder)
    options = [(label.key, part) for label in undivided for parts in label.undivided for part in parts]
    places = texts.places([key for key, _ in options])
    pairs = labelled_pairs(texts.clauses, texts.starts, places, np.array([part for _, part in options]), coder)
    fit = dict(zip(options, pairs.fit.tolist(), strict=True))

    def moved(label: Label) -> Label:
        given = earlier[label.key].themes if label.key in earlier else ()
        moves: dict[int, int] = {}
        for parts in label.undivided:
            moves |= dict.fromkeys(parts, max(parts, key=lambda part: (part in given, fit[label.key, part])))
        return with_moved_themes(label, moves)

    return [moved(label) for label in labels]


def _origin(codeframe: Codeframe, theme: int, named: set[int]) -> int | None:
    """Return the theme that this one was split from and that the sample names, if there is one."""
    parent = codeframe[theme].parent
    while parent is not None and parent in codeframe and parent not in named:
        parent = codeframe[parent].parent
    return parent if parent in named else None
