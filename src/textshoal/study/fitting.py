"""The first fit: from rows, and any codeframe and labels, to a study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from msgspec import structs

from textshoal.discovery.discover import Discovery, discover
from textshoal.discovery.draft import LEEWAY, Draft, draft_of_clauses, draft_of_texts
from textshoal.discovery.embedder import Embedder
from textshoal.discovery.encoding import Batch, label_key
from textshoal.discovery.given_themes import LEAST_LEFT, MOST_SUGGESTED
from textshoal.discovery.messages import learn_blocks
from textshoal.discovery.methods import agreement
from textshoal.discovery.names.phrases import Phrases
from textshoal.discovery.names.top_words import promoted_words
from textshoal.discovery.settings import Settings
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, rank_by_size
from textshoal.runtime.progress import log
from textshoal.runtime.threads import in_background, serial_blas
from textshoal.runtime.workers import Workers
from textshoal.study import naming
from textshoal.study.given_labels import Answers, Given, spellings, with_reference
from textshoal.study.llm_names import with_llm_names
from textshoal.study.model import Details, Model
from textshoal.study.phrase_sample import phrases_in
from textshoal.study.plan import Plan
from textshoal.study.rows import Rows
from textshoal.study.seen import Seen
from textshoal.study.study import Study
from textshoal.text.general import NAMES
from textshoal.text.privacy import Privacy, masked_names
from textshoal.themes.codeframe import ID_DIGITS, Codeframe, Group, Theme, as_an_id
from textshoal.themes.codings import Codings
from textshoal.themes.decisions import Decisions
from textshoal.themes.definitions import Definition
from textshoal.themes.importing import written_fields
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.labels import Label, keys_of, renumbered
from textshoal.themes.splitting import UNNAMED


def fit(
    rows: Rows,
    parameters: Mapping[str, Any],
    settings: Settings,
    embedder: Embedder | None,
    table: Sequence[Definition] = (),
    given: Mapping[int, Given] | None = None,
    awaits_a_sample: bool = False,
) -> Study:
    """Find the themes. The `settings` are those of the `parameters`, and `given` holds the labels by row.

    Nothing is said of the figures, since the caller may have more to teach; `cautions.warn_of_a_fit` does that.
    """
    answers = None if given is None else Answers.of(given, settings.multi, spellings(table))
    if settings.count_non_answers and settings.n_clusters and settings.n_clusters > max(len(table), 1):
        settings = replace(settings, n_clusters=settings.n_clusters - 1)  # they are one of the themes
    plan = Plan.of(table, answers, settings, awaits_a_sample)
    privacy = Privacy(settings.keep_texts, settings.text.mask)
    seeds = _seeds(rows, plan)
    discovery = _discover(rows, seeds, plan, answers, settings, embedder)

    labels = answers.as_labels(rows, plan.ids, privacy) if answers else []
    model = _first_model(discovery, plan, rows, seeds, labels, settings, privacy)
    if answers:
        details = replace(model.details, n_picked=answers.n_picked, n_random=len(answers.random_rows))
        model = replace(model, details=details)
    study = Study.of(replace(model, details=replace(model.details, method=settings.method.name)), parameters, rows)
    study = _named(_with_wanted_others(study, plan), plan)
    if settings.keep_ids:
        study = _with_their_own_ids(study)
    given_names = {*plan.ids, *map(label_key, _stored_names(plan, privacy))}
    found = [one.id for one in study.codeframe.themes if label_key(one.name) not in given_names and not one.takes]
    return with_llm_names(study, found)


def seed_batch(texts: Sequence[str], names: Sequence[str] | None, n_dimensions: int) -> Batch:
    """Make a batch of the texts that stand for some themes. Beside embeddings of the user's own, they get zeros."""
    embeddings = np.zeros((len(texts), n_dimensions), np.float32) if n_dimensions else None
    return Batch(list(texts), names, None, embeddings)


def _seeds(rows: Rows, plan: Plan) -> Batch | None:
    """Return the given themes' names, descriptions, keywords and examples. The guided method needs only the labels."""
    if plan.is_guided or not plan.themes:
        return None
    names, texts = zip(*((theme.name, text) for theme in plan.themes for text in theme.texts), strict=True)
    return seed_batch(texts, names, rows.workers.call(_own_dimensions, rows.batches[0]))


def _discover(
    rows: Rows, seeds: Batch | None, plan: Plan, answers: Answers | None, settings: Settings, embedder: Embedder | None
) -> Discovery:
    log.debug("Tokenising")
    workers = rows.workers
    blocks = learn_blocks(workers, rows.batches, None if settings.reads_texts_whole else [])
    parts = rows.units(blocks, settings.multi)
    if answers and plan.labels_lead:
        names = np.full(len(rows), "", object)
        names[list(answers.names_by_row)] = [own[0] for own in answers.names_by_row.values()]
        parts = workers.keep(_with_names, parts, rows.by_part(names))
    if seeds:
        parts = [*parts, seeds]
    discovery = discover(workers, parts, blocks, plan.settings(settings), embedder, plan.lead, lambda: rows.keys)

    classifier = discovery.classifier
    if plan.themes and not plan.is_guided:
        n_leftover = classifier.n_clusters - plan.n_seeded
        classifier = classifier.keeping_tables(n_given=plan.n_seeded, n_leftover=n_leftover)
    rows.remember_encoded(classifier.vocabulary, discovery.encoded[: len(rows.batches)])
    return replace(discovery, classifier=classifier)


def _first_model(
    discovery: Discovery,
    plan: Plan,
    rows: Rows,
    seeds: Batch | None,
    labels: list[Label],
    settings: Settings,
    privacy: Privacy,
) -> Model:
    """Make a model in which the given themes come first, and then a theme for each of the other clusters."""
    classifier, clustering = discovery.classifier, discovery.clustering
    codeframe = _first_codeframe(discovery, plan, settings, privacy)
    found = tuple(theme.id for theme in codeframe.themes[len(plan.themes) :])
    labels = [label if label.drawn_from is None else structs.replace(label, unasked=found) for label in labels]

    guides: dict[int, int] = {}
    if seeds and seeds.labels:
        numbers = zip(keys_of(seeds.texts).tolist(), (plan.ids[label_key(name)] for name in seeds.labels), strict=True)
        guides |= {key: number for key, number in numbers if number < plan.n_seeded}
    if plan.labels_lead:
        led = [label for label in labels if label.themes or plan.has_a_class_for_none]
        guides |= {label.key: label.themes[0] if label.themes else plan.n_seeded for label in led}

    promoted = [] if clustering.emphasis is None else promoted_words(classifier, clustering.emphasis)
    model = Model(
        classifier=classifier,
        multi=settings.multi,
        stability=agreement.stability(clustering.labels, clustering.runs)[classifier.cluster_of],
        subcluster_sizes=classifier.sums.counts,
        phrases=Phrases(),
        guides=guides,
        seen=Seen().with_rows(rows.keys, rows.identities),
        details=Details(
            method="",
            history=clustering.history,
            n_sampled=classifier.n_texts if discovery.is_sampled else None,
            promoted_words=dict(enumerate(promoted[: plan.n_seeded])),
            selected=clustering.selected,
        ),
        decisions=Decisions(codeframe).with_taught(labels),
        kept=KeptTexts.empty(classifier),
        reference=KeptTexts.empty(classifier),
    )
    if labels:
        model = with_reference(model.with_texts_from(rows), rows, privacy)
    if seeds:
        model = model.with_texts_from(Rows(Workers(), [replace(seeds, labels=None)]))
    return model.relearnt()


def _first_codeframe(discovery: Discovery, plan: Plan, settings: Settings, privacy: Privacy) -> Codeframe:
    draft = _draft(discovery, plan, settings)
    themes = []
    for number, (row, name) in enumerate(zip(plan.themes, _stored_names(plan, privacy), strict=True)):
        fields = {} if plan.is_guided else written_fields(row, privacy)
        themes.append(Theme(number, name, 0, draft.themes[number] if number < plan.n_seeded else (), **fields))
    if plan.n_others != 0:
        for subclusters in draft.themes[len(plan.lead.names) :]:
            themes.append(Theme(len(themes), UNNAMED, 0, subclusters, is_suggested=plan.is_listed))
    general = discovery.classifier.vocabulary.analyser.general
    if plan.is_draft and general:
        for kind in general.kinds:
            themes.append(Theme(len(themes), NAMES[kind], 0, takes=(kind,)))
    if settings.count_non_answers:
        themes.append(Theme(len(themes), NAMES["non_answer"], 0, takes=("non_answer",)))
    return Codeframe(tuple(themes), (Group(""),), len(themes), len(themes), plan.is_listed, draft.scraps)


def _draft(discovery: Discovery, plan: Plan, settings: Settings) -> Draft:
    """Choose among the clusters only where the user has left it to us which themes there are."""
    classifier, clustering = discovery.classifier, discovery.clustering
    n_clusters = classifier.n_clusters
    if not plan.is_draft or settings.n_clusters:
        return Draft.of(classifier, np.arange(n_clusters), np.ones(n_clusters, bool))
    with serial_blas():
        if clustering.n_spare:
            n_wanted = n_clusters - clustering.n_spare - clustering.n_repeated
            return draft_of_clauses(classifier, round(LEEWAY * n_wanted))
        return draft_of_texts(classifier, agreement.stability(clustering.labels, clustering.runs))


def _stored_names(plan: Plan, privacy: Privacy) -> list[str]:
    names = [row.name for row in plan.themes]
    return masked_names(names) if privacy.mask else names


def _with_wanted_others(study: Study, plan: Plan) -> Study:
    """Beside themes that were learnt, keep as themes only the clusters whose texts those have mostly left."""
    later = study.codeframe.themes[len(plan.themes) :]
    others = [theme for theme in later if theme.subclusters]
    if not (others and plan.has_learnt_themes):
        return study
    sizes = (
        study.sizes[[theme.id for theme in others]]
        * len(study.rows_in_hand)
        / max(study.rows_in_hand.weights.sum(), 1e-9)
    )
    whole = np.array([study.model.classifier.sums.counts[list(theme.subclusters)].sum() for theme in others])
    largest = np.argsort(-sizes, kind="stable")
    if plan.n_others is None:
        wanted = largest[sizes[largest] >= np.maximum(whole[largest] / 2, LEAST_LEFT)][:MOST_SUGGESTED]
    else:
        wanted = largest[: plan.n_others]
    kept = [*range(len(plan.themes)), *(others[at].id for at in sorted(wanted))]
    kept += [theme.id for theme in later if not theme.subclusters]
    ids = np.full(study.codeframe.next_id, -1)
    ids[kept] = np.arange(len(kept))
    return _renumbered(study, study.codeframe, ids)


def _by_size(study: Study, plan: Plan) -> Study:
    """Put the themes in groups, and number them from the largest down."""
    groups = [row.group or "" for row in plan.themes]
    study = _renumbered(study, naming.grouped(study, groups), rank_by_size(study.sizes))
    tally = study.counts.tally
    sizes = tally.sizes(tally.subclusters, len(study.model.classifier.sums))
    return study.with_model(replace(study.model, subcluster_sizes=sizes))


def _with_their_own_ids(study: Study) -> Study:
    """Give each theme whose code or name is a whole number that number for its id. The others follow."""
    own = [as_an_id(theme.code or theme.name) for theme in study.codeframe.themes]
    numbers = [number for number in own if number is not None]
    if not numbers or len(set(numbers)) < len(numbers):
        raise TextshoalError(
            f"`keep_ids` needs labels or codes that are different whole numbers of up to {ID_DIGITS} digits; "
            "leave it out."
        )
    later = count(max(numbers) + 1)
    return _renumbered(study, study.codeframe, np.array([next(later) if one is None else one for one in own]))


def _renumbered(study: Study, codeframe: Codeframe, ids: Array) -> Study:
    """Give each theme of the codeframe the id at its place in `ids`, or end it if that is -1."""
    new_ids = {old: new for old, new in enumerate(ids.tolist()) if new >= 0}
    themes = [structs.replace(codeframe[old], id=new) for old, new in new_ids.items()]
    themes.sort(key=lambda theme: theme.id)
    next_id = themes[-1].id + 1
    codeframe = replace(codeframe, themes=tuple(themes), next_id=next_id, first_later_id=next_id)
    old = study.model
    labels = tuple(renumbered(label, new_ids.get) for label in old.decisions.labels)
    promoted = {new_ids[theme]: words for theme, words in old.details.promoted_words.items()}
    model = replace(
        old,
        decisions=replace(old.decisions, codeframe=codeframe, labels=labels),
        details=replace(old.details, promoted_words=promoted),
        learnt=old.learnt and replace(old.learnt, themes=np.append(ids, -1)[old.learnt.themes]),
    )
    result = study.with_model(model)
    if not (old.learnt or study.coder.rules or (ids < 0).any()):  # then no row needs to be scored again
        rows = study.rows_in_hand
        rows.remember_decided(result.coder, rows.workers.keep(_with_ids, rows.decided(study.coder), ids=ids))
    return result


def _named(study: Study, plan: Plan) -> Study:
    """Group, number and name the themes. Phrases belong to subclusters, so they can be looked for meanwhile."""
    _ = study.codings  # both threads need these
    log.debug("Naming")
    with in_background(partial(phrases_in, study), study.settings.n_jobs) as phrases:
        study = _by_size(study, plan)
        _ = study.clusters  # these are slow to find, and are remembered
        study = study.with_model(replace(study.model, phrases=phrases()))
    return naming.with_names(study)


def _with_ids(codings: Codings, *, ids: Array) -> Codings:
    new_ids = np.append(ids, -1).astype(np.int32)
    return replace(
        codings,
        pairs=replace(codings.pairs, theme=new_ids[codings.pairs.theme]),
        repeats=replace(codings.repeats, theme=new_ids[codings.repeats.theme]),
        second=new_ids[codings.second],
    )


def _with_names(batch: Batch, names: Array) -> Batch:
    return replace(batch, labels=names.tolist())


def _own_dimensions(batch: Batch) -> int:
    return 0 if batch.embeddings is None else batch.embeddings.shape[1]
