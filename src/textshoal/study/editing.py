"""The edits that need more than the decisions: splitting, cutting, and taking in a codeframe table."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from textshoal.discovery.discover import learn_words
from textshoal.runtime.progress import note
from textshoal.runtime.workers import Workers
from textshoal.study.cautions import warn_of_empty_themes, warn_of_names_with_a_tone, warn_that_no_text_matches
from textshoal.study.compatibility import ready_to_learn
from textshoal.study.fitting import seed_batch
from textshoal.study.model import Model
from textshoal.study.naming import with_names
from textshoal.study.rows import Rows
from textshoal.study.study import Study
from textshoal.study.summaries import drafted_definitions
from textshoal.text.analyser import CONTENT
from textshoal.themes import edits, splitting
from textshoal.themes.codeframe import Theme
from textshoal.themes.deciding import labelled_pairs
from textshoal.themes.decisions import Decisions
from textshoal.themes.definitions import Definition
from textshoal.themes.ending import end_suggested
from textshoal.themes.importing import description_fields, take_table
from textshoal.themes.labels import keys_of


def split(study: Study, theme: int | str, n_parts: int) -> Study:
    return with_names(study.edited(splitting.split, theme, n_parts, _leaves(study), study.model.classifier))


def cut(study: Study, n_themes: int) -> Study:
    return with_names(study.edited(splitting.cut, n_themes, _leaves(study), study.model.classifier))


def describe(study: Study, theme: int, description: str) -> Study:
    """Give a theme another description, which teaches it if the theme was made from its wording."""
    decisions = edits.change(study.model.decisions, theme, **description_fields(study.codeframe[theme], description))
    model = _with_seeds(study, decisions, [Definition("", description)])
    return study.with_model(model.with_decisions(decisions))


def take_codeframe(study: Study, table: Sequence[Definition], *, only: bool = False, review: bool = False) -> Study:
    """Apply a codeframe table. With `only`, the themes become exactly its rows.

    With `review`, the texts that would follow a new theme do not count until a person has seen them. That does not
    hold with `only`, since then every text is coded again.
    """
    old = study.model
    decisions = take_table(old.decisions, table, drafted_definitions(study), study.privacy)
    new = [theme for theme in decisions.codeframe.themes if theme.id not in old.codeframe]
    if review and not only:
        awaiting = [structs.replace(theme, awaits_review=True) for theme in new if theme.seeds]
        decisions = decisions.with_codeframe(decisions.codeframe.with_themes(awaiting))
    model = _with_seeds(study, decisions, table)

    n_lacking = sum(theme.is_suggested for theme in decisions.codeframe.themes)
    n_newly_lacking = sum(
        one.is_suggested and not old.codeframe[one.id].is_suggested for one in decisions.codeframe.themes
    )
    if only:
        decisions = end_suggested(decisions, model.kept, model.classifier, [theme.id for theme in new])
        if n_lacking:
            note(f"The codeframe lacks {n_lacking} of the themes. They have ended, and their texts are coded again.")
    elif n_newly_lacking:
        note(f"The codeframe lacks {n_newly_lacking} of the model's themes. They stay as suggestions until dropped.")

    if model.earlier_steps and (only or _seeds_in(decisions) - _seeds_in(old.decisions)):
        model = ready_to_learn(model.with_decisions(decisions), study.rows).relearnt()
    else:
        model = model.with_decisions(decisions)
    study = study.with_model(model)
    if only and study.rows:
        n_without = study.counts.tally.total - study.with_a_theme
        note(f"There are now {len(study.codeframe.themes)} themes. Texts that have none: {n_without:,.0f}.")
    _warn_of_empty(study, new)
    warn_of_names_with_a_tone(
        study, [one.id for one in study.codeframe.themes if one.name not in old.codeframe.names.values()]
    )
    return study


def _with_seeds(study: Study, decisions: Decisions, table: Sequence[Definition]) -> Model:
    """Keep the table's texts that teach in these decisions, and learn any new words in them."""
    model = study.model
    texts = [text for row in table for text in row.texts]
    wanted = decisions.keys - set(model.kept.keys.tolist())
    texts = [text for text, key in zip(texts, keys_of(texts).tolist(), strict=True) if key in wanted]
    if not texts:
        return model
    classifier = model.classifier
    has_own_embeddings = classifier.embedder is not None and classifier.embedder.encoder is None
    batch = seed_batch(texts, None, classifier.dimensions if has_own_embeddings else 0)
    seeds = Rows(Workers(study.settings.n_jobs), [batch])
    units = seeds.units(classifier.vocabulary.analyser.blocks, model.multi)
    classifier, _, _ = learn_words(seeds.workers, units, classifier, study.settings)
    if classifier is not model.classifier:
        model = model.with_classifier(classifier)
    return model.with_texts_from(seeds, wanted)


def _seeds_in(decisions: Decisions) -> set[int]:
    return {seed for theme in decisions.codeframe.themes for seed in theme.seeds}


def _leaves(study: Study) -> splitting.Leaves:
    model = study.model.with_texts_from(study.rows) if study.rows else study.model
    wanted = {(label.key, theme) for label in model.decisions.labels for theme in label.themes}
    wanted |= {(theme.name_seed, theme.id) for theme in model.codeframe.themes if theme.name_seed is not None}
    kept = set(model.kept.keys.tolist())
    entries = sorted(entry for entry in wanted if entry[0] in kept)
    texts = model.kept.places([key for key, _ in entries])
    themes = np.array([theme for _, theme in entries], np.int64)
    pairs = labelled_pairs(model.kept.clauses, model.kept.starts, texts, themes, study.coder)
    nearest = dict(zip(entries, pairs.subcluster.tolist(), strict=True))
    return splitting.Leaves.of(model.decisions, model.subcluster_sizes, nearest)


def _warn_of_empty(study: Study, new: Sequence[Theme]) -> None:
    """Warn of new themes that get no text. Without the rows, only a word that no text held can tell."""
    if study.rows and study.sizes_are_current:
        warn_of_empty_themes(study, [theme.id for theme in new])
        return
    classifier = study.model.classifier
    vocabulary = classifier.vocabulary
    is_unused = (vocabulary.kinds == CONTENT) & (classifier.sums.features.sum(axis=0) == 0)
    empty = []
    for theme in new:
        if theme.keywords and not theme.seeds and not study.codeframe[theme.id].subclusters:
            features, n_unknown = vocabulary.count(vocabulary.analyser.tokenise(theme.keywords))
            if (n_unknown + features @ is_unused).all():
                empty.append(theme.id)
    if empty:
        warn_that_no_text_matches(study, empty)
