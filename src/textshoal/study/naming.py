"""Giving names and groups to the themes that nobody has named."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from textshoal.discovery.classifier import Sums
from textshoal.discovery.encoding import label_key
from textshoal.discovery.names.choosing import group_names, theme_names
from textshoal.discovery.names.groups import RELATED, group_clusters, relatedness
from textshoal.discovery.names.top_words import TopWord, top_words_of
from textshoal.runtime.arrays import largest_first
from textshoal.runtime.threads import serial_blas
from textshoal.study.model import Model
from textshoal.study.profiles import made_profiles
from textshoal.study.study import Study
from textshoal.themes.codeframe import Codeframe, Group
from textshoal.themes.decisions import Decisions
from textshoal.themes.splitting import UNNAMED


def grouped(study: Study, given: Sequence[str]) -> Codeframe:
    """Group a first fit's themes. `given` holds the group that a person put each of the first themes in, if any.

    Where a person made groups, a theme that is in none has one to itself. A group of one is still to be named.
    """
    codeframe, classifier, sums = study.codeframe, study.model.classifier, study.theme_sums
    if any(given):
        keys = [label_key(group or theme.name) for group, theme in zip(given, codeframe.themes, strict=False)]
        keys += [f" {theme.id}" for theme in codeframe.themes[len(given) :]]
        numbers = largest_first(np.array(keys), study.sizes)
    else:
        has_a_subject = np.flatnonzero([not theme.takes for theme in codeframe.themes])
        numbers = np.arange(len(sums)) + len(sums)
        with serial_blas():
            numbers[has_a_subject] = group_clusters(sums.take(has_a_subject), classifier)
        numbers = largest_first(numbers, study.sizes)
    top_words = top_words_of(sums.grouped(numbers), classifier.vocabulary)
    groups = [Group(name) for name in group_names(top_words, classifier.vocabulary.analyser)]
    for number in np.flatnonzero(np.bincount(numbers) == 1):
        groups[number] = Group(UNNAMED)
    for number, name in reversed(list(zip(numbers, given, strict=False))):
        if name:
            groups[number] = Group(name, is_given=True)
    themes = [
        structs.replace(one, group=number) for one, number in zip(codeframe.themes, numbers.tolist(), strict=True)
    ]
    return replace(codeframe, themes=tuple(themes), groups=tuple(groups))


def with_names(study: Study) -> Study:
    """Name the themes that have no name, the largest first. An unnamed group gets the name of its theme."""
    model, codeframe = study.model, study.codeframe
    unnamed = [theme for theme in codeframe.themes if theme.name == UNNAMED]
    unnamed.sort(key=lambda theme: -model.subcluster_sizes[list(theme.subclusters)].sum())

    found = study.found_profiles
    phrases: list[list[str]] = []
    if any(theme.subclusters for theme in unnamed):
        theme_of = study.coder.theme_of
        places = np.where(theme_of < 0, -1, np.searchsorted(found.ids, theme_of))
        phrases = model.phrases.best(places, model.classifier.sums, found.sums, found.word_scores)
    names = theme_names(
        [phrases[found.place(theme.id)] if theme.subclusters else [] for theme in unnamed],
        [
            found.top_words[found.place(one.id)] if one.subclusters else _labelled_words(model, one.id)
            for one in unnamed
        ],
        [theme.name for theme in codeframe.themes if theme.name != UNNAMED],
        model.classifier.vocabulary.analyser,
        model.phrases.are_required,
    )
    codeframe = codeframe.with_themes(structs.replace(one, name=name) for one, name in zip(unnamed, names, strict=True))
    lone = {
        theme.group: Group(theme.name) for theme in codeframe.themes if codeframe.groups[theme.group].name == UNNAMED
    }
    return study.edited(Decisions.with_codeframe, codeframe.with_groups(lone))


def in_nearest_groups(study: Study, new: Sequence[int]) -> Study:
    """Put each new theme in the group of the older found theme that it is most like, if they are related.

    A group that a person made holds only what they put there, so then a new theme gets a group to itself.
    """
    codeframe, found = study.codeframe, study.found_profiles
    old = np.flatnonzero(~np.isin(found.ids, new))
    with serial_blas():
        cosines = relatedness(found.sums, study.model.classifier)
    members = Counter(theme.group for theme in codeframe.themes if theme.id not in new)
    has_own_groups = any(codeframe.groups[number].is_given for number in members)
    for theme in new:
        if has_own_groups or cosines[found.place(theme), old].max(initial=0) < RELATED:
            codeframe, number = codeframe.with_group(codeframe[theme].name, is_given=False)
        else:
            number = codeframe[int(found.ids[old[cosines[found.place(theme), old].argmax()]])].group
        codeframe = codeframe.with_themes([structs.replace(codeframe[theme], group=number)])
    return study.edited(Decisions.with_codeframe, codeframe)


def _labelled_words(model: Model, theme: int) -> list[TopWord]:
    """Return the top words of the texts that are labelled with a theme."""
    classifier = model.classifier
    texts = model.kept.only({label.key for label in model.decisions.labels if theme in label.themes}).whole
    together = np.zeros(len(texts), np.int32)
    sums = Sums.of(texts.centred(classifier.embedder), classifier.weights, together, np.ones(len(texts)), 1).rounded()
    return made_profiles(classifier, np.array([theme]), sums).top_words[0]
