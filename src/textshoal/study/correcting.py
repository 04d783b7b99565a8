"""Changing a fitted model by what a person says: labels on its texts, or a revised codeframe."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from textshoal.discovery.encoding import NO_THEME, Batch, label_key
from textshoal.discovery.settings import Settings
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import log, note, warn
from textshoal.runtime.workers import Handle, Workers
from textshoal.study import pipeline
from textshoal.study.model import Model, Update
from textshoal.study.pipeline import Coded
from textshoal.study.seen import Seen
from textshoal.text.privacy import masked
from textshoal.themes import edits
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.codings import Coder, Codings, code
from textshoal.themes.corrections import Corrections, keys_of
from textshoal.themes.definitions import Definition
from textshoal.themes.drawing import count_rows
from textshoal.themes.labels import Labels, as_stored
from textshoal.themes.plan import seed_batch
from textshoal.themes.rows import Rows, rows_of
from textshoal.themes.rules import Rules
from textshoal.themes.tally import Tally
from textshoal.themes.teaching import taught, warn_of_estimates


def correct(workers: Workers, batches: list[Handle], model: Model, settings: Settings) -> Coded:
    """An update with labels. Rows that the model has counted before are counted afresh, and the others are added."""
    old, before = model.codeframe, pipeline.assign(workers, batches, model, settings)
    labels = pipeline.read_labels(workers, before.batches, [*old.names.values()])
    label_ids, new = _themes_of(labels, old, settings.text.mask)
    n_rows, in_file = sum(workers.fetch(count_rows, batches)), reduce(add, workers.fetch(Seen.of, batches))
    if labels.n_random and labels.rows.total() == n_rows < model.flag_counts.sum():
        warn("A sample by itself teaches the model, but gives no intervals; give the whole file, with --coded.")

    log.debug("Learning from the labels")
    rules, corrections = Rules.of(old), labels.corrections(label_ids)
    rules = replace(rules, corrections=rules.corrections | corrections, label_ids=label_ids)
    named = {label_ids[label_key(name)] for name in labels.names}
    ids = np.array(
        [theme for theme in [*old.ids, *new] if theme in named or not (labels.n_random and theme in old.suggested)]
    )
    with_words = _with_new_words(workers, replace(before, model=model), settings)
    frame = _taught(workers, with_words, rules, ids, new, settings, n_rows)
    estimates = frame.estimates

    # A model of format 1 has no keys, so only the number of rows can tell.
    is_known = model.seen.holds_most_of(in_file) if len(model.seen.keys) else n_rows == model.flag_counts.sum()
    seen = (model.seen if len(model.seen.keys) else in_file) if is_known else Seen()
    counted, fresh = (workers.keep(_rows_by_novelty, batches, seen=seen, fresh=fresh) for fresh in (False, True))
    n_fresh = sum(workers.fetch(count_rows, fresh))
    if n_fresh:
        frame = pipeline.update(workers, fresh, replace(model, codeframe=frame), settings).model.codeframe
        estimates = estimates if labels.n_random else {}
    others, other_flags = _counts_beside(workers, counted, model, settings)

    units, encoded = pipeline.encode_texts(workers, batches, frame)
    coder = replace(Coder.of(frame, settings.reject_weak), rules=rules)
    codings, summary = pipeline.code_all(workers, units, encoded, coder, settings)
    corrections = old.corrections | as_stored(corrections, workers, units, codings, frame.theme_of)
    frame = replace(frame, tally=others + summary.tally, corrections=corrections, estimates=estimates)
    if estimates is not old.estimates:
        frame = _with_other_rows(frame, others + Tally.empty(len(frame.theme_of)))
        warn_of_estimates(frame)
    sizes = dict(zip(old.ids.tolist(), old.sizes.tolist(), strict=True))
    added = {
        theme: size - sizes.get(theme, 0) for theme, size in zip(frame.ids.tolist(), frame.sizes.tolist(), strict=True)
    }
    n_moved = sum(map(len, workers.fetch(moved_rows, before.codings, codings, theme_of=frame.theme_of)))
    update = Update([*range(old.next_id, frame.next_id)], added, n_moved)
    details = replace(
        model.details, update=update, n_picked=labels.n_picked, n_random=labels.n_random, n_examples=settings.n_examples
    )
    shown = {frame.theme_of[one.subcluster] for one in summary.examples}
    examples = summary.examples + [one for one in model.examples if frame.theme_of[one.subcluster] not in shown]
    model = Model(frame, other_flags + summary.flags, examples, details, model.seen + in_file)
    return Coded(model, units, encoded, codings, before.codings)


def learn_again(workers: Workers, before: Coded, new: dict[int, Definition], settings: Settings) -> Coded:
    """As `correct`, for the very rows that the model counts. The labels are ids, the `new` among them."""
    old, batches, encoded = before.model.codeframe, before.batches, before.encoded
    ids = np.array([*old.ids, *new])
    label_ids = {str(theme): theme for theme in ids.tolist()} | {NO_THEME: -1}
    labels, n_rows = pipeline.read_labels(workers, batches, []), sum(workers.fetch(count_rows, batches))
    corrections = labels.corrections(label_ids)
    rules = replace(rules := Rules.of(old), corrections=rules.corrections | corrections, label_ids=label_ids)
    log.debug("Learning from the labels")
    frame = _taught(workers, before, rules, ids, new, settings, n_rows)
    coder = replace(Coder.of(frame, settings.reject_weak), rules=rules)
    codings, summary = pipeline.code_all(workers, batches, encoded, coder, settings)
    corrections = old.corrections | as_stored(corrections, workers, batches, codings, frame.theme_of)
    frame = replace(
        frame, tally=summary.tally, corrections=corrections, estimates=frame.estimates if labels.n_random else {}
    )
    model = replace(before.model, codeframe=frame, flag_counts=summary.flags, examples=summary.examples)
    return Coded(model, batches, encoded, codings, before.codings)


def moved_rows(before: Codings, after: Codings, *, theme_of: Array) -> Array:
    """The rows whose themes changed, though no person coded them."""
    keys = (
        (pairs.row.astype(np.int64) << 32) + theme_of[pairs.subcluster]
        for pairs in (before.by_theme(theme_of), after.by_theme(theme_of))
    )
    return np.setdiff1d(np.setxor1d(*keys) >> 32, np.flatnonzero(after.is_given))


def revise(model: Model, codeframe: Sequence[Definition], settings: Settings) -> Model:
    """Themes that the codeframe lacks stay, as suggestions. A row with a new name and an old theme's description and
    examples renames that theme."""
    frame, written = model.codeframe, dict(zip(model.codeframe.ids.tolist(), model.definitions, strict=True))
    rows = _matched(codeframe, written)
    new = dict(enumerate((one for one in codeframe if one not in rows.values()), frame.next_id))
    changed = {theme: one for theme, one in rows.items() if one.as_row() != written[theme].as_row()}
    frame = edits.rename(frame, {theme: one.name for theme, one in changed.items()})
    regrouped = {theme: one.group for theme, one in changed.items() if one.group not in ("", written[theme].group)}
    stored = {theme: one.as_stored(settings.keep_texts, settings.text.mask) for theme, one in (changed | new).items()}
    definitions = frame.definitions | {theme: stored[theme] for theme in changed}
    lacking = frozenset(written.keys() - rows.keys())
    if unlisted := lacking - frame.suggested:
        note(
            f"The codeframe lacks {len(unlisted)} of the model's themes, which stay as suggestions; drop any to end it."
        )
    frame = replace(frame, definitions=definitions, is_listed=True, suggested=lacking).grouped_as(regrouped)

    seeds = {
        one.name: [text for text in one.examples if text not in written[theme].examples]
        for theme, one in changed.items()
    }
    seeds = {name: texts for name, texts in seeds.items() if texts} | {one.name: one.seeds for one in new.values()}
    if seeds:
        embedder, workers = frame.classifier.embedder, Workers(settings.n_jobs)
        batch = seed_batch(seeds, frame.classifier.sums.vectors.shape[1] * bool(embedder and not embedder.encoder))
        before = pipeline.assign(workers, [batch], replace(model, codeframe=frame), settings)
        label_ids = {label_key(one.name): theme for theme, one in (changed | new).items()}
        new = {theme: stored[theme] for theme in new}
        before = _with_new_words(workers, replace(before, model=replace(model, codeframe=frame)), settings)
        frame = _taught(workers, before, Rules(label_ids=label_ids), np.array([*frame.ids, *new]), new, settings, 0)
    return replace(model, codeframe=frame)


def _themes_of(labels: Labels, frame: Codeframe, mask: bool) -> tuple[dict[str, int], dict[int, Definition]]:
    """Each label's theme, and the themes that new names found. A label may be an id."""
    known = {str(theme): theme for theme in (-1, *frame.names)} | {NO_THEME: -1}
    known |= {label_key(name): theme for theme, name in reversed(frame.names.items())}
    ids, new = {NO_THEME: -1}, dict[int, Definition]()
    for name in labels.names:
        shown = masked(name) if mask else name
        if label_key(shown) not in known:
            known[label_key(shown)] = frame.next_id + len(new)
            new[frame.next_id + len(new)] = Definition(shown)
        ids[label_key(name)] = known[label_key(shown)]
    labels.check([one.name for one in new.values()])
    return ids, new


def _with_new_words(workers: Workers, before: Coded, settings: Settings) -> Coded:
    frame = before.model.codeframe
    _, encoded, _, classifier = pipeline.learn_new_words(workers, before.batches, frame.classifier, settings)
    frame = replace(frame, classifier=replace(classifier, n_texts=frame.classifier.n_texts))
    return replace(before, model=replace(before.model, codeframe=frame), encoded=encoded)


def _taught(
    workers: Workers,
    before: Coded,
    rules: Rules,
    ids: Array,
    new: dict[int, Definition],
    settings: Settings,
    n_rows: int,
) -> Codeframe:
    frame = before.model.codeframe
    if len(frame.corrections.keys) and any(workers.fetch(_has_sample, before.batches)):
        # A sample must judge the model, and not the corrections that the same rows gave it earlier.
        coder = Coder.of(replace(frame, corrections=Corrections()), settings.reject_weak)
        before = replace(before, codings=workers.keep(code, before.batches, before.encoded, coder=coder, n_jobs=1))
    how = {"rules": rules, "analyser": frame.classifier.vocabulary.analyser, "ids": ids, "theme_of": frame.theme_of}
    parts = workers.keep(rows_of, before.batches, before.encoded, [n_rows] * len(before.encoded), before.codings, **how)
    return workers.call(
        taught,
        workers.gather(Rows.joined, parts),
        frame=frame,
        ids=ids,
        new=new,
        seed=settings.seed,
        n_jobs=settings.n_jobs,
    )


def _has_sample(batch: Batch) -> bool:
    return batch.is_random is not None and bool(batch.is_random.any())


def _rows_by_novelty(batch: Batch, *, seen: Seen, fresh: bool) -> Batch:
    return batch.take(np.flatnonzero(seen.may_hold(keys_of(batch.texts)) != fresh))


def _counts_beside(workers: Workers, counted: list[Handle], model: Model, settings: Settings) -> tuple[Tally, Array]:
    """The model's tally and flags without these of its rows."""
    n_counted, tally = sum(workers.fetch(count_rows, counted)), model.codeframe.tally
    if n_counted >= model.flag_counts.sum():
        return Tally.empty(0), np.zeros_like(model.flag_counts)
    if not n_counted:
        return tally, model.flag_counts
    theirs = pipeline.assign(workers, counted, model, settings).model
    return tally - theirs.codeframe.tally, np.maximum(model.flag_counts - theirs.flag_counts, 0)


def _with_other_rows(frame: Codeframe, others: Tally) -> Codeframe:
    """A sample speaks only for its own file; earlier rows count as they were coded."""
    sizes = dict(zip(frame.ids.tolist(), others.sizes(frame.place_of, len(frame.ids)).tolist(), strict=True))
    if frame.estimates and others.total:
        note("The intervals allow only for the doubt in this file's rows; earlier rows count as they were coded.")
    estimates = {
        theme: replace(one, size_low=one.size_low + sizes[theme], size_high=one.size_high + sizes[theme])
        for theme, one in frame.estimates.items()
    }
    return replace(frame, estimates=estimates)


def _matched(codeframe: Sequence[Definition], written: dict[int, Definition]) -> dict[int, Definition]:
    by_name = {label_key(one.name): theme for theme, one in reversed(written.items())}
    rows = {by_name[label_key(one.name)]: one for one in codeframe if label_key(one.name) in by_name}
    for theme, own in written.items():
        alike = (
            one
            for one in codeframe
            if (one.description and one.description == own.description)
            or set(one.examples) == set(own.examples) != set()
        )
        if theme not in rows and (renamed := next((one for one in alike if one not in rows.values()), None)):
            rows[theme] = renamed
    return rows
