"""Adding rows to a study. Its clusters stay as they are, and texts that fit none of them may found new ones."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from textshoal.discovery.discover import learn_words
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.messages import learn_blocks
from textshoal.discovery.new_clusters import find_new_clusters
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import log, note, warn
from textshoal.runtime.workers import Handle
from textshoal.study import naming
from textshoal.study.compatibility import rows_seen
from textshoal.study.earlier import Earlier
from textshoal.study.given_labels import Answers, Given, spellings_in
from textshoal.study.llm_names import with_llm_names
from textshoal.study.model import Model, Update
from textshoal.study.phrase_sample import phrases_in
from textshoal.study.rows import Rows
from textshoal.study.seen import Seen
from textshoal.study.study import Study
from textshoal.study.teaching import taught_by_names
from textshoal.themes.codeframe import Theme
from textshoal.themes.codings import moved_rows
from textshoal.themes.deciding import Coder
from textshoal.themes.keywords import likely_hits
from textshoal.themes.splitting import UNNAMED

LEAST_REPEATS = 20


def update(study: Study, rows: Rows, given: Mapping[int, Given] | None = None, *, are_new: bool = False) -> Study:
    """Add rows, which are then the rows in hand. Labels on some of them teach the model.

    A row that the study has already counted is coded again, but not counted twice. It is known by its id or, if labels
    are given, by its text. A caller that has settled the repeats says that the rows `are_new`.
    """
    old = study.without_rows()
    model, answers, before = old.model, None, None
    is_seen = np.zeros(len(rows), bool) if are_new else _seen(old, rows, has_labels=given is not None)
    if given is not None:
        answers = Answers.of(given, model.multi, spellings_in(old.codeframe))
        before = old.on(rows).codings

    fresh = rows.take(~is_seen)
    has_new_rows = not is_seen.all() or not len(rows)
    if has_new_rows:
        model, sample = _with_new_words(old, fresh)
    if answers:
        model = taught_by_names(model, rows, answers, old.privacy, old.settings.keep_ids)
    result = _without(old, rows.take(is_seen)).with_model(model) if is_seen.any() else old.with_model(model)
    if has_new_rows:
        result = _with_new_clusters(result, fresh, sample)
    result = _with_account(replace(result, rows=rows), old, answers, before)

    found = [theme.id for theme in result.codeframe.themes if theme.id >= model.codeframe.next_id]
    return replace(with_llm_names(result, found), before=before)


def with_recounted_update(study: Study, updated: Study) -> Study:
    """Bring the account of an update up to date, for a study that was taught or given themes just after it."""
    account = updated.model.details.update
    assert account is not None
    gains = study.sizes_in(study.counts_in_hand) - study.sizes_in(updated.counts_in_hand)
    ids = study.codeframe.ids.tolist()
    added = {theme: account.added.get(theme, 0) + gain for theme, gain in zip(ids, gains.tolist(), strict=True)}
    new = [theme for theme in ids if theme in account.new or theme not in updated.codeframe]
    return study.with_details(replace(study.model.details, update=replace(account, new=new, added=added)))


def _seen(study: Study, rows: Rows, *, has_labels: bool) -> Array:
    """Say which rows the study has counted, and tell the user how many."""
    seen = study.model.seen
    if rows.identities and seen.identities:
        is_seen = rows.identities.among(seen.identities, rows.are_blank)
    elif has_labels:
        is_seen = rows_seen(seen, study.counts.n_rows, rows.keys)
    else:
        _warn_of_repeats(study, rows)
        return np.zeros(len(rows), bool)
    note(f"Rows that the model had already counted, and does not count again: {is_seen.sum():,} of {len(rows):,}.")
    return is_seen


def _warn_of_repeats(study: Study, rows: Rows) -> None:
    """Warn of a file that holds most of the texts that came only once before, as a cumulative export does."""
    keys, counts = np.unique(study.model.seen.keys, return_counts=True)
    n_again = np.count_nonzero(np.isin(keys[counts == 1], rows.keys))
    if n_again >= max(LEAST_REPEATS, np.count_nonzero(counts == 1) / 2):
        warn(
            f"{study.model.seen.matches(rows.keys).sum():,} of these texts came before, and are counted again; to "
            "count each row once, give `id` to the first fit and to every update."
        )


def _with_new_words(study: Study, rows: Rows) -> tuple[Model, Handle]:
    """Return the model with these rows' words and boilerplate, and the sample of their texts."""
    model = study.model
    classifier, vocabulary = model.classifier, model.classifier.vocabulary
    blocks = learn_blocks(rows.workers, rows.batches, vocabulary.analyser.blocks)
    if blocks != vocabulary.analyser.blocks:
        classifier = replace(classifier, vocabulary=vocabulary.with_blocks(blocks))
    classifier, encoded, sample = learn_words(rows.workers, rows.units(blocks, model.multi), classifier, study.settings)
    rows.remember_encoded(classifier.vocabulary, encoded)
    return replace(model.with_classifier(classifier), seen=model.seen.with_rows(rows.keys, rows.identities)), sample


def _without(study: Study, rows: Rows) -> Study:
    """Take these rows out of the earlier ones of a study that has none in hand."""
    earlier = study.earlier
    if len(rows) >= earlier.counts.n_rows:
        return replace(study, earlier=Earlier.none(study.model))
    if earlier.rows is None or rows.identities:  # with ids, a row's text may have changed
        return replace(study, earlier=replace(earlier, counts=earlier.counts - study.on(rows).counts, rows=None))
    is_gone = Seen().with_rows(rows.keys).matches(np.concatenate([held.keys for held in earlier.rows]))
    by_input = np.split(is_gone, np.cumsum([len(held) for held in earlier.rows])[:-1])
    left = [held.take(~gone) for held, gone in zip(earlier.rows, by_input, strict=True) if not gone.all()]
    return study.with_earlier_rows(tuple(left))


@dataclass(frozen=True)
class _HasATheme:
    """Says which texts a person's keywords or examples have given a theme, so that they found no other."""

    coder: Coder

    def __call__(self, texts: Encoded) -> Array:
        coder = self.coder
        themes = np.unique([theme for _, theme in coder.rules])
        found = likely_hits(texts, coder.rules, themes, coder.classifier.vocabulary).sum(axis=1) > 0
        if coder.learnt:
            found |= coder.learnt.recognises(texts, coder.classifier)
        if coder.earlier_steps:
            found |= coder.earlier_steps.detects(texts, coder.classifier)
        return found


def _with_new_clusters(study: Study, rows: Rows, sample: Handle) -> Study:
    """Add a theme for each new subject among the rows, the largest first."""
    log.debug("Looking for new themes")
    old, codeframe = study.model, study.codeframe
    classifier, stability = rows.workers.call(
        find_new_clusters,
        sample,
        classifier=old.classifier,
        settings=study.settings,
        has_a_theme=_HasATheme(study.coder),
    )
    n_old = len(old.classifier.sums)
    new_clusters = classifier.cluster_of[n_old:] - old.classifier.n_clusters
    if not len(new_clusters):
        return study
    themes: list[Theme] = []
    for cluster in np.argsort(-np.bincount(new_clusters, classifier.sums.counts[n_old:]), kind="stable"):
        subclusters = tuple((n_old + np.flatnonzero(new_clusters == cluster)).tolist())
        themes.append(Theme(codeframe.next_id + len(themes), UNNAMED, 0, subclusters, is_suggested=codeframe.is_listed))
    ids = [theme.id for theme in themes]
    labels = tuple(structs.replace(label, unasked=(*label.unasked, *ids)) for label in old.decisions.labels)
    model = replace(
        old,
        classifier=replace(classifier, vocabulary=old.classifier.vocabulary),  # another process gives back a copy
        stability=np.append(old.stability, stability[new_clusters]),
    ).with_decisions(replace(old.decisions, codeframe=codeframe.with_themes(themes), labels=labels))

    alone = Study.of(model, study.parameters, rows)
    sizes = alone.counts.tally.sizes(alone.counts.tally.subclusters, len(classifier.sums))
    phrases = old.phrases + phrases_in(alone, first_subcluster=n_old)
    model = replace(model, subcluster_sizes=np.append(old.subcluster_sizes, sizes[n_old:]), phrases=phrases)
    result = study.with_model(model)
    if study.sizes_are_current:  # a new subject is not looked for in rows that were counted before it came
        result = replace(result, earlier=replace(result.earlier, state=model.decisions.state))
    return naming.in_nearest_groups(naming.with_names(result), ids)


def _with_account(study: Study, old: Study, answers: Answers | None, before: list[Handle] | None) -> Study:
    """Note in the model's details what the update did."""
    codeframe = study.codeframe
    added = study.sizes_in(study.counts_in_hand)
    if answers or study.earlier.counts.n_rows < old.counts.n_rows:
        added = study.sizes - study.sizes_in(old.counts)
    details = replace(study.model.details, n_picked=0, n_random=0)
    n_moved = None
    if answers and before:
        n_moved = sum(map(len, study.rows_in_hand.workers.fetch(moved_rows, before, study.codings)))
        details = replace(details, n_picked=answers.n_picked, n_random=len(answers.random_rows))
    new = [theme.id for theme in codeframe.themes if theme.id not in old.codeframe]
    account = Update(new, dict(zip(codeframe.ids.tolist(), added.tolist(), strict=True)), n_moved)
    return study.with_details(replace(details, update=account))
